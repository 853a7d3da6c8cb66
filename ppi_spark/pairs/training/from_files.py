"""The train step for pairs: corpora to a Parquet feature table, and that to a model."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_corpus import PairCorpus, read_pair_corpus
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.model import FORMAT_VERSION, PairModel
from ppi_spark.pairs.training.examples import Examples
from ppi_spark.pairs.training.fitting import ROUNDS, TREE_PARAMETERS, Recipe, fit
from ppi_spark.spark.boosting import Batch, Boosting
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet, write_parquet
from ppi_spark.text.rows import SparseRows
from ppi_spark.trees import Trees

TABLE_FILE = "pairs.parquet"
_ORIGIN = f"ppi-spark pair features {FORMAT_VERSION}".encode()


class FeatureTable(NamedTuple):
    examples: Examples
    origin: dict[str, Any]
    """The corpora and the models that the features were made with."""

    @classmethod
    def of(cls, files: Sequence[Location], recipe: Recipe, tally: Tally) -> "FeatureTable":
        corpora = [training_part(file, tally) for file in files]
        sources = [(corpus, False) for corpus in corpora] + [(corpus, True) for corpus in recipe.also]
        origin = {
            "corpora": [
                {"name": one.name, "sha256": _checksum(one), "auxiliary": also} for one, also in sources
            ],
            "own_mentions": recipe.own_mentions,
            "physical": recipe.physical,
            "tagger": recipe.tagger.fingerprint,
            "parser": recipe.parser.fingerprint,
        }
        return cls(recipe.examples(PairCorpus.joined(corpora)), origin)

    @classmethod
    def read(cls, file: Location) -> "FeatureTable":
        table = read_parquet(file)
        if _ORIGIN not in (table.schema.metadata or {}):
            raise InputError(f"{file} is not a feature table that this release's `train pairs` wrote")
        return cls(Examples.from_table(table), json.loads(table.schema.metadata[_ORIGIN]))

    def write(self, file: Location) -> None:
        table = self.examples.to_table().replace_schema_metadata({_ORIGIN: json.dumps(self.origin)})
        write_parquet([table], table.schema, file)


def training_part(file: Location, tally: Tally) -> PairCorpus:
    corpus = read_pair_corpus(file, tally)
    tally["documents in a corpus's Test folder left out"] += len(corpus.part(held_out=True).documents)
    return corpus.part(held_out=False)


def train_on_spark(
    table: FeatureTable, file: Location | None, out: Location, runner: Runner, workers: int | None
) -> PairModel:
    """The workers read the table from its file, or else from a passing copy beside the model."""
    shared = file or out.parent / f".{uuid.uuid4().hex}-{TABLE_FILE}"

    def grow(examples: Examples) -> Trees:
        boosting = Boosting([shared], _batch, len(examples.names), TREE_PARAMETERS, ROUNDS, stop_early=False)
        return boosting.distributed(runner, workers)

    if not file:
        table.write(shared)
    try:
        return fit(*table, grow)
    finally:
        if not file:
            shared.delete()


def _batch(table: pa.Table) -> Batch:
    examples = Examples.from_table(table)
    height, width = examples.measures.shape
    columns = np.tile(np.arange(width, dtype=np.int32), height)
    rows = SparseRows(np.arange(height + 1) * width, columns, examples.measures.ravel(), width)
    return Batch(rows, examples.labels, examples.weights, np.zeros(height, bool))


def _checksum(corpus: PairCorpus) -> str:
    """Of what was read, so that it is the same for a zip and for its folder."""
    return hashlib.sha256(json.dumps(corpus.sentences).encode()).hexdigest()

"""The train step for pairs: corpora to a Parquet feature table, and that to a model."""

import hashlib
import json
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_corpus import PairCorpus, read_pair_corpus
from ppi_spark.formats.corpora.pair_documents import read_pair_documents
from ppi_spark.formats.corpora.pair_events import read_pair_events
from ppi_spark.formats.decoding import preview
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.formats.opening import HEAD_BYTES, open_binary
from ppi_spark.formats.pmids import read_pmids
from ppi_spark.formats.reading import read_documents
from ppi_spark.pairs.model import FORMAT_VERSION, PairModel
from ppi_spark.pairs.training.examples import Examples
from ppi_spark.pairs.training.fitting import fit
from ppi_spark.pairs.training.learning import ROUNDS, TREE_PARAMETERS
from ppi_spark.pairs.training.recipe import AnyPairCorpus, Recipe
from ppi_spark.spark.boosting import Boosting, TrainingRows
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet, write_parquet
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store
from ppi_spark.text.rows import SparseRows
from ppi_spark.trees import Trees

TABLE_FILE = "pairs.parquet"
_ORIGIN = f"ppi-spark pair features {FORMAT_VERSION}".encode()


class FeatureTable(NamedTuple):
    examples: Examples
    origin: dict[str, Any]
    """The corpora and the models that the features were made with."""

    @classmethod
    def of(cls, corpora: Sequence[AnyPairCorpus], recipe: Recipe) -> "FeatureTable":
        roles = {"main": corpora, "teach": recipe.teach, "also": recipe.also}
        origin = {
            "corpora": [
                {"name": one.name, "sha256": _checksum(one), "role": role}
                for role, some in roles.items()
                for one in some
            ],
            "own_mentions": recipe.own_mentions,
            "physical": recipe.physical,
            "tagger": recipe.tagger.fingerprint,
            "parser": recipe.parser.fingerprint,
        }
        return cls(recipe.examples(corpora), origin)

    @classmethod
    def read(cls, file: Location) -> "FeatureTable":
        table = read_parquet(file)
        if _ORIGIN not in (table.schema.metadata or {}):
            raise InputError(f"{file} is not a feature table that this release's `train pairs` wrote")
        return cls(Examples.from_table(table), json.loads(table.schema.metadata[_ORIGIN]))

    def write(self, file: Location) -> None:
        table = self.examples.to_table().replace_schema_metadata({_ORIGIN: json.dumps(self.origin)})
        write_parquet([table], table.schema, file)


StoreReading = Callable[[Snapshot, Tally], AnyPairCorpus]
"""Gives the pairs that curators have decided."""


@dataclass(frozen=True)
class CorpusReader:
    texts: Mapping[str, str]
    """By PMID, for labelled records that have none."""
    excluded: set[str]
    tally: Tally
    of_store: StoreReading

    @classmethod
    def of(
        cls, articles: Sequence[Location], tests: Sequence[Location], tally: Tally, of_store: StoreReading
    ) -> "CorpusReader":
        texts = {
            str(row["pmid"]): f"{row['title']}\n{row['abstract'] or ''}"
            for file in articles
            for row in read_documents([file], Tally(), labelled=False)
            .select(["pmid", *TEXT_COLUMNS])
            .to_pylist()
        }
        return cls(
            texts,
            {str(pmid) for file in tests for pmid in read_pmids(file, Tally()).tolist()},
            tally,
            of_store,
        )

    def read(self, location: Location) -> AnyPairCorpus:
        """Labelled sentences in XML, texts with pairs of names in JSON lines, standoff files, or a store."""
        if location.is_folder():
            if Store(location).manifest_files():
                return self.of_store(Store(location).snapshot(), self.tally)
            if any(file.suffix in (".a1", ".ann") for file in location.list(recursive=True)):
                return read_pair_events(location, self.tally)
        elif location.exists():
            with open_binary(location) as stream:
                if preview(stream.read(HEAD_BYTES)).lstrip().startswith("{"):
                    return read_pair_documents(location, self.tally, self.texts)
        return read_pair_corpus(location, self.tally)

    def for_training(self, locations: Sequence[Location]) -> list[AnyPairCorpus]:
        corpora = []
        for whole in map(self.read, locations):
            allowed = whole.without(self.excluded)
            self.tally["documents left out: in an --exclude file"] += len(whole.documents) - len(
                allowed.documents
            )
            if isinstance(allowed, PairCorpus):
                self.tally["documents in a corpus's Test folder left out"] += len(
                    allowed.part(held_out=True).documents
                )
                allowed = allowed.part(held_out=False)
            corpora.append(allowed)
        return corpora


def train_on_spark(
    table: FeatureTable,
    precision: float,
    file: Location | None,
    out: Location,
    runner: Runner,
    workers: int | None,
) -> PairModel:
    """The workers read the table from its file, or else from a passing copy beside the model."""
    shared = file or out.parent / f".{uuid.uuid4().hex}-{TABLE_FILE}"

    def grow(examples: Examples) -> Trees:
        boosting = Boosting([shared], _batch, len(examples.names), TREE_PARAMETERS, ROUNDS, stop_early=False)
        return boosting.distributed(runner, workers)

    if not file:
        table.write(shared)
    try:
        return fit(table.examples, precision, table.origin, grow)
    finally:
        if not file:
            shared.delete()


def _batch(table: pa.Table) -> TrainingRows:
    examples = Examples.from_table(table)
    height, width = examples.measures.shape
    columns = np.tile(np.arange(width, dtype=np.int32), height)
    rows = SparseRows(np.arange(height + 1) * width, columns, examples.measures.ravel(), width)
    return TrainingRows(rows, examples.labels, examples.weights, np.zeros(height, bool))


def _checksum(corpus: AnyPairCorpus) -> str:
    """Of what was read, so that it is the same for a zip and for its folder."""
    if isinstance(corpus, PairCorpus):
        return hashlib.sha256(json.dumps(corpus.sentences).encode()).hexdigest()
    content = [
        (one.text, sorted(sorted(pair) for pair, label in one.labels.items() if label.true))
        for one in corpus.documents
    ]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()

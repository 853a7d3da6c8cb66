"""Labelled pairs with their features, in memory and as a table for Parquet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from ppi_spark.arrays import Flags, Floats, Integers, Singles, offsets_of
from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.pairs.candidates import corpus_candidates
from ppi_spark.pairs.features.grams import COLUMNS
from ppi_spark.pairs.features.measures import measures
from ppi_spark.pairs.features.views import views
from ppi_spark.pairs.model import AUXILIARY
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagger

AUXILIARY_WEIGHT = 0.5
KEY_COLUMNS = ["article", "label", "gram_columns", "gram_values"]


@dataclass(frozen=True)
class Examples:
    articles: NDArray[np.str_]
    labels: Flags
    grams: sparse.csr_matrix
    measures: Singles
    names: Sequence[str]
    """Those of the measures."""

    @classmethod
    def of(cls, corpus: PairCorpus, tagger: Tagger, parser: Parser, auxiliary: bool = False) -> "Examples":
        labels = corpus.labels()
        if not len(labels):
            raise InputError(f"{corpus.name} has no pairs")
        analysis = Analysis.of(corpus_candidates(corpus, tagger), parser)
        parts = [view.rows().to_scipy() for view in views(analysis)]
        for part in parts:
            part.sum_duplicates()
        found = dict(measures(analysis)) | {AUXILIARY: np.full(len(labels), auxiliary)}
        matrix = np.array(list(found.values()), np.float32).T
        return cls(corpus.articles(), labels, sum(parts[1:], parts[0]), matrix, list(found))

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(
            np.concatenate([part.articles for part in parts]),
            np.concatenate([part.labels for part in parts]),
            sparse.vstack([part.grams for part in parts], "csr"),
            np.concatenate([part.measures for part in parts]),
            parts[0].names,
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> "Examples":
        names = [name for name in table.column_names if name not in KEY_COLUMNS]
        columns, values = (
            pc.list_flatten(table[name]).to_numpy() for name in ("gram_columns", "gram_values")
        )
        offsets = offsets_of(pc.list_value_length(table["gram_columns"]).to_numpy())
        grams = sparse.csr_matrix((values, columns, offsets), (len(table), COLUMNS), copy=True)
        grams.check_format()
        matrix = np.array([table[name].to_numpy() for name in names], np.float32).T
        return cls(table["article"].to_numpy().astype(str), table["label"].to_numpy(), grams, matrix, names)

    def to_table(self) -> pa.Table:
        offsets = self.grams.indptr.astype(np.int64)
        lists = (
            pa.LargeListArray.from_arrays(offsets, items) for items in (self.grams.indices, self.grams.data)
        )
        return pa.table([self.articles, self.labels, *lists, *self.measures.T], [*KEY_COLUMNS, *self.names])

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Integers) -> "Examples":
        return Examples(
            self.articles[rows], self.labels[rows], self.grams[rows], self.measures[rows], self.names
        )

    def physical_only(self) -> "Examples":
        """A pair stays true only if its interaction word is one of binding, modifying or partnership."""
        word = self.measures[:, self.names.index("keyword_class")]
        return replace(self, labels=self.labels & (word > 0) & (word <= Cue.PARTNER))

    def flagged(self, name: str) -> Flags:
        return self.measures[:, self.names.index(name)] > 0

    @property
    def weights(self) -> Floats:
        return np.where(self.flagged(AUXILIARY), AUXILIARY_WEIGHT, 1)

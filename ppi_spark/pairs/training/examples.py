"""Labelled pairs with their features, in memory and as a table for Parquet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from ppi_spark.arrays import Flags, Floats, Floats32, Integers, offsets_of
from ppi_spark.pairs.features.every import AUXILIARY, Features
from ppi_spark.pairs.features.grams import COLUMNS, View
from ppi_spark.pairs.features.measures import Measured
from ppi_spark.pairs.syntax.analysis import Analysis

UNKNOWN = -1
KEYS = {"article": str, "label": bool, "weight": float, "bag": np.int64, "reaction": np.int8, "taught": bool}
"""What is known of a pair besides its features.

A `bag` holds the pairs of mentions that share one label: if it is true, at least one of them states it.
`reaction` is 1 for a reaction, 0 for mere binding, or UNKNOWN. `taught` pairs were chosen to teach something,
so they say nothing about the threshold.
"""
_GRAM_COLUMNS = ["gram_columns", "gram_values"]


@dataclass(frozen=True)
class Examples:
    keys: Mapping[str, NDArray[Any]]
    halves: sparse.csr_matrix
    """The n-grams of the surface views, and beside them those of the parsed ones."""
    measures: Floats32
    names: list[str]
    """Those of the measures."""

    @classmethod
    def of(
        cls, analysis: Analysis, articles: Any, labels: Any, bags: Any, reactions: Any = UNKNOWN
    ) -> "Examples":
        _, surface, parsed, measured = Features.of(analysis)
        halves = sparse.hstack([_summed(surface), _summed(parsed)], "csr")
        given = articles, labels, 1, bags, reactions, False
        keys: Measured = {
            name: np.broadcast_to(np.asarray(values, kind), len(analysis.outline.a))
            for (name, kind), values in zip(KEYS.items(), given, strict=True)
        }
        return cls(keys, halves, np.array([*measured.values()], np.float32).T, [*measured])

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        """No bag spans two of the parts."""
        keys = {name: np.concatenate([part.keys[name] for part in parts]) for name in KEYS}
        part = np.repeat(np.arange(len(parts)), [len(one) for one in parts])
        keys["bag"] = np.unique((part << 32) + keys["bag"], return_inverse=True)[1]
        grams = sparse.vstack([one.halves for one in parts], "csr")
        return cls(keys, grams, np.concatenate([one.measures for one in parts]), parts[0].names)

    @classmethod
    def from_table(cls, table: pa.Table) -> "Examples":
        names = [name for name in table.column_names if name not in (*KEYS, *_GRAM_COLUMNS)]
        columns, values = (pc.list_flatten(table[name]).to_numpy() for name in _GRAM_COLUMNS)
        offsets = offsets_of(pc.list_value_length(table["gram_columns"]).to_numpy())
        grams = sparse.csr_matrix((values, columns, offsets), (len(table), 2 * COLUMNS), copy=True)
        grams.check_format()
        keys = {name: table[name].to_numpy().astype(kind) for name, kind in KEYS.items()}
        return cls(keys, grams, np.array([table[name].to_numpy() for name in names], np.float32).T, names)

    def to_table(self) -> pa.Table:
        offsets = self.halves.indptr.astype(np.int64)
        lists = (
            pa.LargeListArray.from_arrays(offsets, items) for items in (self.halves.indices, self.halves.data)
        )
        columns = [*self.keys.values(), *lists, *self.measures.T]
        return pa.table(columns, [*self.keys, *_GRAM_COLUMNS, *self.names])

    def __len__(self) -> int:
        return len(self.measures)

    def take(self, rows: Integers | Flags) -> "Examples":
        keys = {name: values[rows] for name, values in self.keys.items()}
        return Examples(keys, self.halves[rows], self.measures[rows], self.names)

    def with_keys(self, **keys: NDArray[Any]) -> "Examples":
        return replace(self, keys={**self.keys, **keys})

    def as_auxiliary(self, weight: float) -> "Examples":
        measures = self.measures.copy()
        measures[:, self.names.index(AUXILIARY)] = 1
        return replace(self, measures=measures).with_keys(weight=self.weights * weight)

    @property
    def surface(self) -> sparse.csr_matrix:
        return self.halves[:, :COLUMNS]

    @cached_property
    def grams(self) -> sparse.csr_matrix:
        return self.surface + self.halves[:, COLUMNS:]

    @property
    def articles(self) -> NDArray[np.str_]:
        return self.keys["article"]

    @property
    def labels(self) -> Flags:
        return self.keys["label"]

    @property
    def weights(self) -> Floats:
        return self.keys["weight"]

    @property
    def measured(self) -> Measured:
        return dict(zip(self.names, self.measures.T, strict=True))

    def flagged(self, name: str) -> Flags:
        return self.measures[:, self.names.index(name)] > 0

    def in_true_bag(self) -> Flags:
        bag = self.keys["bag"]
        return (np.bincount(bag, self.labels) > 0)[bag]

    def best_of_bags(self, scores: NDArray[Any]) -> Integers:
        """The pair with the highest score in each bag."""
        order = np.argsort(-scores, kind="stable")
        return order[np.unique(self.keys["bag"][order], return_index=True)[1]]


def _summed(views: Sequence[View]) -> sparse.csr_matrix:
    parts = [view.rows().to_scipy() for view in views]
    for part in parts:
        part.sum_duplicates()
    return sum(parts[1:], parts[0])

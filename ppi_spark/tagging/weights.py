"""Rows of small integers, looked up by 32-bit keys."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ppi_spark.kernels import lean_kernel
from ppi_spark.text.tokens import Numbers
from ppi_spark.text.vocabulary import Vocabulary
from ppi_spark.vectors.lanes import FixedWidthMatrix, Lanes, load

WEIGHT_STEPS = 24
"""A stored weight is the real one times this, rounded."""

Keys = NDArray[np.int64]


@dataclass(frozen=True)
class WordTable:
    """A row of numbers for each of some keys, and a last row of zeros for all other keys."""

    keys: Vocabulary
    rows: np.ndarray

    @classmethod
    def build(cls, keys: Keys, rows: np.ndarray) -> "WordTable":
        return cls(Vocabulary(keys), np.concatenate([rows, np.zeros((1, *rows.shape[1:]), rows.dtype)]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "WordTable":
        return cls.build(arrays[f"{name}.keys"].astype(np.int64), arrays[f"{name}.rows"])

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.keys": self.keys.keys.astype(np.uint32), f"{name}.rows": self.rows[:-1]}

    def find(self, keys: Keys) -> Numbers:
        """The row of each key, in an array of any shape. The row of zeros is -1."""
        return self.keys.find(keys.ravel()).reshape(keys.shape)

    def __getitem__(self, keys: Keys) -> np.ndarray:
        return self.rows.take(self.find(keys), axis=0)


@lean_kernel
def weight_of(weights: FixedWidthMatrix, feature: int) -> Lanes:
    """The weights of a feature that `WordTable.find` gave."""
    return load(weights, min(np.uint64(np.uint32(feature)), np.uint64(len(weights.matrix) - 1)))

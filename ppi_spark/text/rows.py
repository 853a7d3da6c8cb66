"""Terms of a batch of documents, and sparse rows made of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32, offsets_of, owners
from ppi_spark.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Terms(NamedTuple):
    """A key for each occurrence of a term; document i has `keys[offsets[i]:offsets[i + 1]]`."""

    keys: NDArray[np.int64]
    offsets: NDArray[np.int64]


class SparseRows(NamedTuple):
    """A CSR matrix that needs no SciPy, whose import would slow every command's start.

    A row's columns are distinct but in no order.
    """

    offsets: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: Floats32
    width: int

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def stack(cls, parts: Sequence["SparseRows"]) -> "SparseRows":
        """The rows of all the parts, one part after another."""
        return cls(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.columns for part in parts]),
            np.concatenate([part.values for part in parts]),
            parts[0].width,
        )

    def to_scipy(self, dtype: type = np.float32) -> "csr_matrix":
        """A copy, as SciPy sorts in place. Give the type here: SciPy's `astype` sorts every row first."""
        from scipy.sparse import csr_matrix

        values: NDArray[Any] = self.values.astype(dtype)
        return csr_matrix((values, self.columns.copy(), self.offsets.copy()), shape=(self.height, self.width))

    def take(self, rows: NDArray[Any]) -> "SparseRows":
        """The rows with these numbers, in that order."""
        columns, offsets = take_runs(self.columns, self.offsets, rows)
        return SparseRows(offsets, columns, take_runs(self.values, self.offsets, rows)[0], self.width)

    def with_columns(self, columns: NDArray[Any]) -> "SparseRows":
        """Only these distinct columns, numbered in that order."""
        renumbered = np.full(self.width, -1, np.int32)
        renumbered[columns] = np.arange(len(columns))
        found = renumbered[self.columns]
        kept = np.flatnonzero(found >= 0)
        return SparseRows(np.searchsorted(kept, self.offsets), found[kept], self.values[kept], len(columns))

    def presence(self) -> "SparseRows":
        """A one in place of each value."""
        return self._replace(values=np.ones_like(self.values))

    def to_dense(self) -> Floats32:
        matrix = np.zeros((self.height, self.width), np.float32)
        matrix[owners(self.offsets), self.columns] = self.values
        return matrix

    def dot(self, weights: Floats32) -> Floats:
        return _dot(self.offsets, self.columns, self.values, weights)

    def column_sums(self, weights: Floats) -> Floats:
        """The sum of the rows, each times its weight."""
        return _column_sums(*self, weights)


def side_by_side(parts: Sequence[SparseRows]) -> SparseRows:
    """The same rows' columns from several matrices, one matrix after another."""
    if len(parts) == 1:
        return parts[0]
    firsts = offsets_of(np.array([part.width for part in parts])).tolist()
    shifted = [
        part._replace(columns=part.columns + first) for part, first in zip(parts, firsts, strict=False)
    ]
    interleaved = np.arange(len(parts) * parts[0].height).reshape(len(parts), -1).T.ravel()
    rows = SparseRows.stack(shifted).take(interleaved)
    return SparseRows(rows.offsets[:: len(parts)].copy(), rows.columns, rows.values, firsts[-1])


def take_runs(
    items: NDArray[Any], offsets: NDArray[np.int64], runs: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The items of some runs laid end to end, and their new offsets."""
    taken = offsets_of(np.diff(offsets)[runs])
    return _take_runs(items, offsets[:-1][runs], taken), taken


@kernel
def _take_runs(items: NDArray[Any], starts: NDArray[np.int64], offsets: NDArray[np.int64]) -> NDArray[Any]:
    taken = np.empty(offsets[-1], items.dtype)
    for run in range(len(starts)):
        source, target = items[starts[run] :], taken[offsets[run] : offsets[run + 1]]
        for at in range(len(target)):
            target[at] = source[at]
    return taken


@kernel
def _dot(
    offsets: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats32,
    weights: Floats32,
) -> Floats:
    sums = np.empty(len(offsets) - 1, np.float64)
    for row in range(len(sums)):
        total = 0.0
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            total += values[at] * weights[np.uint32(columns[at])]
        sums[row] = total
    return sums


@kernel
def _column_sums(
    offsets: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats32,
    width: int,
    weights: Floats,
) -> Floats:
    sums = np.zeros(width, np.float64)
    for row in range(len(weights)):
        if weights[row]:
            for at in range(offsets[row], offsets[row + 1]):
                sums[columns[at]] += weights[row] * values[at]
    return sums

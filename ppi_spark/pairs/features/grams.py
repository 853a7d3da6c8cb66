"""Hashed n-grams over runs of symbols: the form that every sparse feature of a pair takes."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO, Floats, Floats32, Integers, offsets_of
from ppi_spark.kernels import Offsets, lean_kernel
from ppi_spark.text.lexicon import Hashes
from ppi_spark.text.rows import SparseRows

COLUMN_BITS = 20
COLUMNS = 1 << COLUMN_BITS

GramColumns = NDArray[np.uint32]

_UNUSED_BITS = np.uint64(64 - COLUMN_BITS)
# Added to the symbols of the pair's own two names.
_A, _B = np.uint64(2), np.uint64(4)


class View(NamedTuple):
    """Pair p reads `symbols[starts[p]:stops[p]]`, with its own names at the places `a[p]` and `b[p]`."""

    name: str
    symbols: Hashes
    starts: Integers
    stops: Integers
    a: Integers
    b: Integers
    longest: int
    """N-grams up to this length are features."""
    whole: bool = False
    """Whether the whole run is one too."""

    @classmethod
    def of_bags(cls, name: str, symbols: Hashes, offsets: Integers) -> "View":
        """Symbols in no order: each is a feature by itself."""
        nowhere = np.full(len(offsets) - 1, -1)
        return cls(name, symbols, offsets[:-1], offsets[1:], nowhere, nowhere, 1)

    @classmethod
    def of_slots(cls, name: str, slots: Sequence[NDArray[Any]]) -> "View":
        """Each slot has one value for each pair."""
        symbols = np.column_stack([combined(slot, np.array(number)) for number, slot in enumerate(slots)])
        return cls.of_bags(name, symbols.ravel(), np.arange(len(symbols) + 1) * len(slots))

    def rows(self) -> SparseRows:
        """Each row has about unit length, so that a long run counts for no more than a short one."""
        offsets, columns = self._hashed()
        values = np.repeat(_scales(offsets), np.diff(offsets))
        return SparseRows(offsets, columns.view(np.int32), values, COLUMNS)

    def dot(self, weights: Floats32) -> Floats:
        """The rows times the weights, without making the rows."""
        offsets, columns = self._hashed()
        sums = np.empty(len(self.starts))
        _add_up(offsets, columns, weights, sums)
        return sums * _scales(offsets)

    def _hashed(self) -> tuple[Offsets, GramColumns]:
        spans = np.array([self.starts, self.stops, self.a, self.b], np.int64)
        sizes = spans[1] - spans[0]
        lengths = np.minimum(sizes, self.longest)
        counts = lengths * (2 * sizes - lengths + 1) // 2 + (self.whole & (sizes > self.longest))
        offsets = offsets_of(counts)
        columns, scratch = np.empty(offsets[-1], np.uint32), np.empty((2, sizes.max(initial=0)), np.uint64)
        salt = np.uint64(zlib.crc32(self.name.encode()))
        _hash_grams(self.symbols, spans, self.longest, self.whole, salt, scratch, columns)
        return offsets, columns


def combined(*parts: NDArray[Any]) -> Hashes:
    """One symbol for each combination of values."""
    symbols = parts[0].astype(np.uint64)
    for part in parts[1:]:
        symbols += _A
        symbols *= GOLDEN_RATIO
        symbols += part.astype(np.uint64, copy=False)
    return symbols


def _scales(offsets: Offsets) -> Floats32:
    return (1 / np.sqrt(np.maximum(np.diff(offsets), 1))).astype(np.float32)


@lean_kernel
def _extended(key: np.uint64, symbol: np.uint64) -> np.uint64:
    return ((key ^ (key >> np.uint64(29))) + symbol) * GOLDEN_RATIO


@lean_kernel
def _hash_grams(
    symbols: Hashes,
    spans: Offsets,
    longest: int,
    whole: bool,
    salt: np.uint64,
    scratch: Hashes,
    columns: GramColumns,
) -> None:
    """All of a run's n-grams grow by one symbol at a time, so that no hash waits for another."""
    run, keys, count = scratch[0], scratch[1], 0
    for pair in range(spans.shape[1]):
        start, a, b = spans[0, pair], spans[2, pair], spans[3, pair]
        size = spans[1, pair] - start
        for at in range(size):
            run[at] = symbols[start + at] + _A * np.uint64(start + at == a) + _B * np.uint64(start + at == b)
            keys[at] = salt
        for last in range(min(longest, size)):
            # Unsigned places spare Numba's check for negative ones, which would stop vectorising.
            for first in range(size - last):
                keys[first] = _extended(keys[first], run[np.uint64(first + last)])
                columns[np.uint64(count + first)] = keys[first] >> _UNUSED_BITS
            count += size - last
        if whole and size > longest:
            for at in range(longest, size):
                keys[0] = _extended(keys[0], run[at])
            columns[count] = keys[0] >> _UNUSED_BITS
            count += 1


@lean_kernel
def _add_up(offsets: Offsets, columns: GramColumns, weights: Floats32, sums: Floats) -> None:
    for row in range(len(sums)):
        total = 0.0
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            total += weights[columns[at]]
        sums[row] = total

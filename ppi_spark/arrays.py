"""Names for the kinds of NumPy array that every package passes around, and a few operations on them.

Runs of different lengths lie end to end in one array: run i is `items[offsets[i]:offsets[i + 1]]`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.integer]
Indices = NDArray[np.intp]
"""Places in another array."""
Ids = NDArray[np.int64]
"""Record ids: the PMID, or a negative number for an article that has none."""

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
"""Multiplying by it mixes a key into its high bits. Shipped models hold such hashes."""


def offsets_of(lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Where each run of these lengths starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each item, the number of the run that holds it."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: NDArray[Any], stops: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The numbers of all the ranges, laid end to end, and for each the range that it is from."""
    offsets = offsets_of(stops - starts)
    owner = owners(offsets)
    return np.arange(offsets[-1]) + (starts - offsets[:-1])[owner], owner


def distinct(*arrays: ArrayLike) -> NDArray[Any]:
    """The sorted values of some arrays, each once.

    `np.unique` and the set functions that call it use a hash table, which for a million ids is
    a hundred times slower than the sort that NumPy falls back on when it has to count.
    """
    return np.unique(np.concatenate(arrays), return_counts=True)[0]


def among(keys: NDArray[np.integer], ordered: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Whether each key is in a sorted array."""
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    return ordered[np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)] == keys

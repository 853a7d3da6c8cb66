"""Looking up and counting flags, such as one for each token. NumPy takes five to ten times as long."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers
from ppi_spark.kernels import Bytes, Offsets, lean_kernel

Byte = TypeVar("Byte", np.bool_, np.int8, np.uint8)


def looked_up(table: NDArray[Byte], rows: NDArray[np.int32]) -> NDArray[Byte]:
    """`table[rows]`, for values of one byte. No row is negative."""
    values = np.empty(len(rows), np.uint8)
    _look_up(table.astype(np.uint8), rows, values)
    return values.view(table.dtype)


def running_count(flags: Flags) -> Offsets:
    """For each place, and for the end, how many flags are set before it."""
    counts = np.empty(len(flags) + 1, np.int64)
    _count(flags, counts)
    return counts


def count_between(flags: Flags, a: Integers, b: Integers) -> Integers:
    """How many of the places after `a` and before `b` are flagged."""
    running = running_count(flags)
    return running.take(np.maximum(a + 1, b)) - running.take(a + 1)


@lean_kernel
def _look_up(table: Bytes, rows: NDArray[np.int32], values: Bytes) -> None:
    for at in range(len(rows)):
        values[at] = table[np.uint32(rows[at])]


@lean_kernel
def _count(flags: Flags, counts: Offsets) -> None:
    total = 0
    for at in range(len(flags)):
        counts[at] = total
        total += flags[at]
    counts[len(flags)] = total

"""A fixed set of term keys, and the counts of those terms in documents."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO, Floats32
from ppi_spark.kernels import kernel
from ppi_spark.text.rows import SparseRows, Terms

_SLOTS_PER_KEY = 3
_SIEVE_BITS_PER_KEY = 32


class Vocabulary:
    """Gives each of some distinct, non-negative keys a column: its place among them.

    Look-ups are quickest with the commonest keys first, as those then share cache lines.
    """

    def __init__(self, keys: NDArray[np.int64]) -> None:
        # Slots hold a column plus one; an empty slot thus leads to a key that no term has.
        self._entries = np.concatenate(([-1], keys)).astype(np.int64, copy=False)
        self.keys = self._entries[1:]

    @cached_property
    def table(self) -> tuple[NDArray[np.int64], NDArray[np.uint32], int]:
        """Made at the first look-up, so that a process that only passes a model on needs no kernel."""
        bits = (_SLOTS_PER_KEY * len(self._entries)).bit_length()
        return self._entries, _place(self._entries, bits), bits

    def __len__(self) -> int:
        return len(self.keys)

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[NDArray[np.int64]]]:
        return Vocabulary, (self.keys,)

    def find(self, keys: NDArray[np.int64]) -> NDArray[np.int32]:
        """The column of each key, or -1."""
        return _find(keys, *self.table)

    def count(self, terms: Terms) -> SparseRows:
        """How often each known term occurs in each document."""
        likely = Terms(*_sift(*terms, *self._sieve))
        return count_columns(self.find(likely.keys), likely.offsets, len(self))

    @cached_property
    def _sieve(self) -> tuple[NDArray[np.uint64], int]:
        """A bit for each key's hash. It fits the core's cache, and turns away nearly all unknown terms."""
        bits = (_SIEVE_BITS_PER_KEY * (len(self) + 1)).bit_length()
        taken = np.zeros(1 << bits, bool)
        taken[home_slots(self.keys, bits)] = True
        return np.packbits(taken, bitorder="little").view(np.uint64), bits


def count_columns(columns: NDArray[np.int32], offsets: NDArray[np.int64], width: int) -> SparseRows:
    """How often each column occurs in each run of `columns`, in which -1 stands for none."""
    return SparseRows(*_count(columns, offsets, width), width)


def home_slots(keys: Any, bits: int) -> Any:
    """Where one key, or each of an array, belongs in a table of 2 ** bits slots (Fibonacci hashing)."""
    return np.uint64(keys) * GOLDEN_RATIO >> np.uint64(64 - bits)


home_slot = kernel(home_slots)


@kernel
def column_of(key: int, keys: NDArray[np.int64], slots: NDArray[np.uint32], bits: int) -> int:
    """The column of one key, or -1. The other arguments are a `Vocabulary.table`."""
    slot = home_slot(key, bits)
    while slots[slot] and keys[slots[slot]] != key:
        slot = slot + np.uint64(1) & np.uint64(len(slots) - 1)
    return int(np.int64(slots[slot])) - 1


@kernel
def _place(keys: NDArray[np.int64], bits: int) -> NDArray[np.uint32]:
    slots = np.zeros(1 << bits, np.uint32)
    mask = np.uint64(len(slots) - 1)
    for entry in range(1, len(keys)):
        slot = home_slot(keys[entry], bits)
        while slots[slot]:
            slot = slot + np.uint64(1) & mask
        slots[slot] = entry
    return slots


@kernel
def _sift(
    keys: NDArray[np.int64], offsets: NDArray[np.int64], sieve: NDArray[np.uint64], bits: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    kept, kept_offsets = np.empty(len(keys) + 1, np.int64), np.empty(len(offsets), np.int64)
    size = np.uint64(0)
    kept_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            bit = home_slot(keys[at], bits)
            kept[size] = keys[at]
            size += sieve[bit >> np.uint64(6)] >> (bit & np.uint64(63)) & np.uint64(1)
        kept_offsets[row + 1] = size
    return kept[:size], kept_offsets


@kernel
def _find(
    sought: NDArray[np.int64], keys: NDArray[np.int64], slots: NDArray[np.uint32], bits: int
) -> NDArray[np.int32]:
    # The first two loops have no branch, so the core overlaps their cache misses.
    # Only the few keys whose slot is taken by another are left to probe.
    columns = np.empty(len(sought), np.int32)
    for at in range(len(sought)):
        columns[at] = slots[home_slot(sought[at], bits)]
    displaced = np.empty(len(sought), np.uint32)
    pending = np.uint64(0)
    for at in range(len(sought)):
        entry = np.uint32(columns[at])
        displaced[pending] = at
        pending += np.uint64((keys[entry] != sought[at]) & (entry != 0))
        columns[at] -= 1
    for at in displaced[:pending]:
        columns[at] = column_of(sought[at], keys, slots, bits)
    return columns


@kernel
def _count(
    found: NDArray[np.int32], found_offsets: NDArray[np.int64], width: int
) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats32]:
    offsets = np.zeros(len(found_offsets), np.int64)
    columns = np.empty(len(found) + 1, np.int32)
    values = np.empty(len(found), np.float32)
    # Counts stop at 65,535, far above any real text's, to keep this table small.
    seen = np.zeros(width + 1, np.uint16)
    size = np.uint64(0)
    for row in range(len(offsets) - 1):
        start = size
        seen[0] = 1
        for at in range(np.uint64(found_offsets[row]), np.uint64(found_offsets[row + 1])):
            entry = np.uint32(found[at] + 1)
            before = seen[entry]
            seen[entry] = before + (before < 0xFFFF)
            columns[size] = found[at]
            size += np.uint64(before == 0)
        for at in range(start, size):
            entry = np.uint32(columns[at] + 1)
            values[at] = seen[entry]
            seen[entry] = 0
        offsets[row + 1] = size
    return offsets, columns[:size], values[:size]

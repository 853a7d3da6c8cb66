"""Counts the documents that hold each term, by group, in a hash table of fixed size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Indices
from ppi_spark.kernels import kernel, lean_kernel
from ppi_spark.text.rows import Terms
from ppi_spark.text.vocabulary import home_slot
from ppi_spark.vectors.instructions import prefetch

GROUPS = 4

SLOT = np.dtype([("key", "i8"), ("last_document", "u4"), ("arrival", "u4"), ("counts", "u4", GROUPS)])
"""Half a cache line. `arrival` is how many other keys were first seen before this one."""

_EMPTY = -1
_FULLEST = 0.7
_LOOK_AHEAD = 96
_DRAINED_AT_ONCE = 1 << 16


class Counted(NamedTuple):
    keys: NDArray[np.int64]
    arrivals: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    """A row for each group."""


class DocumentCounter:
    """A table for at least so many keys, none of them negative. Drain it when it lacks `room`."""

    def __init__(self, keys: int) -> None:
        self._bits = bits = int(keys / _FULLEST + 1).bit_length()
        # Aligned, so that no slot straddles two cache lines.
        memory = np.empty((SLOT.itemsize << bits) + SLOT.itemsize, np.uint8)
        self._slots = memory[-memory.ctypes.data % SLOT.itemsize :][: SLOT.itemsize << bits].view(SLOT)
        self._slots["key"] = _EMPTY
        self._size = self._documents = 0

    @property
    def room(self) -> int:
        return int(_FULLEST * len(self._slots)) - self._size

    def add(self, terms: Terms, groups: NDArray[np.int8]) -> Indices:
        """Count documents, each in its group. Gives the places in `terms.keys` of the keys that are new."""
        self._require_room(terms.keys)
        new = _add(*terms, groups, self._slots, self._bits, self._documents, self._size)
        self._size += len(new)
        self._documents += len(groups)
        return new

    def merge(self, keys: NDArray[np.int64], counts: NDArray[np.uint32]) -> Indices:
        """As `add`, for what other counters have counted. One counter takes either, and not both."""
        self._require_room(keys)
        new = _merge(keys, counts, self._slots, self._bits, self._size)
        self._size += len(new)
        return new

    def drain(self) -> Iterator[Counted]:
        """Empty the table, a few keys at a time. After `add`, they are roughly in the order of hashes."""
        for first in range(0, len(self._slots), _DRAINED_AT_ONCE):
            keys, arrivals, counts, size = _drain(self._slots[first : first + _DRAINED_AT_ONCE])
            yield Counted(keys[:size], arrivals[:size], counts[:, :size])
        self._size = self._documents = 0

    def _require_room(self, keys: NDArray[np.int64]) -> None:
        if len(keys) > self.room:
            raise ValueError(f"{len(keys)} terms may not fit in {self.room} free slots")


@lean_kernel
def _find_slot(key: int, place: np.uint64, slots: NDArray[np.void]) -> np.uint64:
    """From a key's home slot on, the first that holds the key or nothing."""
    while slots[place]["key"] != key and slots[place]["key"] != _EMPTY:
        place = place + np.uint64(1) & np.uint64(len(slots) - 1)
    return place


@lean_kernel
def _take_slot(slot: np.void, key: int, arrival: int) -> None:
    slot["key"], slot["last_document"], slot["arrival"] = key, 0, arrival
    for group in range(GROUPS):
        slot["counts"][group] = 0


@kernel
def _add(
    keys: NDArray[np.int64],
    offsets: NDArray[np.int64],
    groups: NDArray[np.int8],
    slots: NDArray[np.void],
    bits: int,
    documents_before: int,
    size: int,
) -> Indices:
    new = np.empty(len(keys), np.int64)
    arrived = 0
    for document in range(len(groups)):
        number, group = documents_before + document + 1, np.uint64(groups[document])
        for at in range(offsets[document], offsets[document + 1]):
            prefetch(slots, home_slot(keys[np.uint64(min(at + _LOOK_AHEAD, len(keys) - 1))], bits))
            key = keys[np.uint64(at)]
            slot = slots[_find_slot(key, home_slot(key, bits), slots)]
            if slot["key"] == _EMPTY:
                _take_slot(slot, key, size + arrived)
                new[arrived] = at
                arrived += 1
            slot["counts"][group] += slot["last_document"] != number
            slot["last_document"] = number
    return new[:arrived]


@kernel
def _merge(
    keys: NDArray[np.int64], counts: NDArray[np.uint32], slots: NDArray[np.void], bits: int, size: int
) -> Indices:
    # Drained keys come in runs of like hashes. Hashed as before, they would crowd into one stretch of slots.
    homes = np.empty(len(keys), np.uint64)
    for at in range(len(keys)):
        homes[at] = home_slot(home_slot(keys[at], 48), bits)
    new = np.empty(len(keys), np.int64)
    arrived = 0
    for at in range(len(keys)):
        prefetch(slots, homes[min(at + _LOOK_AHEAD, len(keys) - 1)])
        slot = slots[_find_slot(keys[at], homes[at], slots)]
        if slot["key"] == _EMPTY:
            _take_slot(slot, keys[at], size + arrived)
            new[arrived] = at
            arrived += 1
        for group in range(GROUPS):
            slot["counts"][group] += counts[group, at]
    return new[:arrived]


@kernel
def _drain(slots: NDArray[np.void]) -> tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.uint32], int]:
    keys, arrivals = np.empty(len(slots), np.int64), np.empty(len(slots), np.uint32)
    counts = np.empty((GROUPS, len(slots)), np.uint32)
    size = 0
    for slot in slots:
        # An empty slot is copied and then written over, which spares a branch.
        keys[size], arrivals[size] = slot["key"], slot["arrival"]
        for group in range(GROUPS):
            counts[group, size] = slot["counts"][group]
        size += slot["key"] != _EMPTY
        slot["key"] = _EMPTY
    return keys, arrivals, counts, size

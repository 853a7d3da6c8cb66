"""Rows of small integers, looked up by 32-bit keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO
from ppi_spark.errors import InputError
from ppi_spark.kernels import Offsets, lean_kernel
from ppi_spark.text.tokens import Numbers
from ppi_spark.vectors.lanes import FixedWidthMatrix, Lanes, load

WEIGHT_STEPS = 24
"""A stored weight is the real one times this, rounded."""

Keys = NDArray[np.int64]
Pilots = NDArray[np.uint16]
Slots = NDArray[np.uint64]
"""Each has a key in its upper half, and that key's row in its lower."""

_HALF = np.uint64(32)
_SPREAD = np.uint64(0x85EBCA6B)
_EMPTY = np.uint64(0xFFFFFFFF)


@dataclass(frozen=True)
class WordTable:
    """A row of numbers for each of some keys, and a last row of zeros for all other keys."""

    keys: Keys
    rows: np.ndarray

    @classmethod
    def build(cls, keys: Keys, rows: np.ndarray) -> "WordTable":
        return cls(keys, np.concatenate([rows, np.zeros((1, *rows.shape[1:]), rows.dtype)]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "WordTable":
        return cls.build(arrays[f"{name}.keys"].astype(np.int64), arrays[f"{name}.rows"])

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}.keys": self.keys.astype(np.uint32), f"{name}.rows": self.rows[:-1]}

    def find(self, keys: Keys) -> Numbers:
        """The row of each key, in an array of any shape. The row of zeros is -1."""
        rows = np.empty(keys.shape, np.int32)
        _find(keys.ravel(), *self._index, rows.ravel())
        return rows

    def __getitem__(self, keys: Keys) -> np.ndarray:
        return self.rows.take(self.find(keys), axis=0)

    @cached_property
    def _index(self) -> tuple[Pilots, Slots]:
        """A perfect hash: the keys of a bucket share a number, its pilot, that leads each to its own slot.

        A look-up thus has no branch, and takes half the time of a `Vocabulary`'s, which is quicker to make.
        """
        size = 1 << (len(self.keys) * 5 // 4 + 1).bit_length()
        pilots, slots = np.zeros(size // 2, np.uint16), np.full(size, _EMPTY)
        buckets = self.keys & len(pilots) - 1
        # The fullest buckets are placed first, while there is much room.
        order = np.argsort(buckets - len(pilots) * np.bincount(buckets)[buckets])
        if not _place(self.keys, order, pilots, slots):
            raise InputError("the model's weights are damaged")
        return pilots, slots


@lean_kernel
def weight_of(weights: FixedWidthMatrix, feature: int) -> Lanes:
    """The weights of a feature that `WordTable.find` gave."""
    return load(weights, min(np.uint64(np.uint32(feature)), np.uint64(len(weights.matrix) - 1)))


@lean_kernel
def _slot(key: int, pilot: int, slots: Slots) -> np.uint64:
    mixed = (np.uint64(key) ^ np.uint64(pilot) * _SPREAD) * GOLDEN_RATIO
    return mixed >> _HALF & np.uint64(len(slots) - 1)


@lean_kernel
def _find(keys: Keys, pilots: Pilots, slots: Slots, rows: Numbers) -> None:
    for at in range(len(keys)):
        held = slots[_slot(keys[at], pilots[np.uint64(keys[at] & len(pilots) - 1)], slots)]
        rows[at] = np.int32(held) | -np.int32(np.int64(held >> _HALF) != keys[at])


@lean_kernel
def _place(keys: Keys, order: Offsets, pilots: Pilots, slots: Slots) -> bool:
    """Give each bucket the first pilot that puts all of its keys in empty slots. None parts equal keys."""
    first = at = 0
    while first < len(order):
        bucket = keys[order[first]] & len(pilots) - 1
        if at == len(order) or keys[order[at]] & len(pilots) - 1 != bucket:
            first = at
            continue
        slot = _slot(keys[order[at]], pilots[bucket], slots)
        if slots[slot] == _EMPTY:
            slots[slot] = np.uint64(keys[order[at]]) << _HALF | np.uint64(order[at])
            at += 1
        else:
            for placed in range(first, at):
                slots[_slot(keys[order[placed]], pilots[bucket], slots)] = _EMPTY
            at = first
            pilots[bucket] += 1
            if not pilots[bucket]:
                return False
    return True

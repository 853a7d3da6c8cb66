"""Records as one long list of named texts, as XML and tagged text hold them, and the ways to columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Indices, Integers


@dataclass(frozen=True)
class Fields:
    """The texts of `count` consecutive records, in the order of the file, each with its field and record."""

    numbers: Mapping[str, int]
    """The number by which `field` knows each name."""
    count: int
    field: Integers
    record: Integers
    text: pa.Array

    @classmethod
    def of(cls, records: Iterable[Iterable[tuple[str, str]]]) -> Self:
        """From each record's names and texts. Empty texts are left out."""
        numbers: dict[str, int] = {}
        field, record, texts, count = [], [], [], 0
        for count, pairs in enumerate(records, 1):
            for name, text in pairs:
                if text:
                    field.append(numbers.setdefault(name, len(numbers)))
                    record.append(count - 1)
                    texts.append(text)
        return cls(numbers, count, np.array(field, int), np.array(record, int), pa.array(texts, pa.string()))

    def find(self, name: str) -> Indices:
        """The positions of a field's texts."""
        return np.flatnonzero(self.field == self.numbers.get(name, -1))

    def only(self, keep: Flags) -> Self:
        return replace(self, field=self.field[keep], record=self.record[keep], text=self.text.filter(keep))

    def following(self, positions: Indices, name: str) -> pa.Array:
        """The text right after each position, where it is of that field and record; else null."""
        after = np.minimum(positions + 1, len(self.field) - 1)
        is_named = self.field[after] == self.numbers.get(name, -1)
        return self.text.take(
            pa.array(after, mask=~is_named | (self.record[after] != self.record[positions]))
        )

    def first(self, *names: str) -> pa.Array:
        """For each record, the first text of the first of these fields that it has; else null."""
        chosen = np.full(self.count, -1)
        for name in reversed(names):
            positions = self.find(name)[::-1]
            chosen[self.record[positions]] = positions
        return self.text.take(pa.array(chosen, mask=chosen < 0))

    def lists(self, positions: Indices, values: pa.Array | None = None) -> pa.ListArray:
        """For each record, its texts among these positions, or the `values` that stand for them."""
        offsets = np.searchsorted(self.record[positions], np.arange(self.count + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, self.text.take(positions) if values is None else values)

    def every(self, name: str) -> pa.ListArray:
        """For each record, its texts of a field; null if it has none."""
        positions = self.find(name)
        found = self.lists(positions)
        return pa.ListArray.from_arrays(found.offsets, found.values, mask=pa.array(~self.any(positions)))

    def joined(self, name: str, between: str = " ") -> pa.Array:
        """For each record, its texts of a field as one; null if it has none."""
        return pc.binary_join(self.every(name), between)

    def any(self, positions: Indices) -> Flags:
        """Which records own one of these positions."""
        return np.bincount(self.record[positions], minlength=self.count) > 0

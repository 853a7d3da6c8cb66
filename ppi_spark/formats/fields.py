"""Records as one long list of named texts, as XML and tagged text hold them, and the ways to columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Indices, Integers
from ppi_spark.formats.opening import plain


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
    def of(cls, records: Iterable[Sequence[tuple[str, str | None]]]) -> Self:
        """From each record's names and texts."""
        records = list(records)
        pairs = list(chain.from_iterable(records))
        names, texts = (pa.array([pair[at] for pair in pairs], pa.string()) for at in (0, 1))
        field = names.dictionary_encode()
        numbers = {name: number for number, name in enumerate(field.dictionary.to_pylist())}
        record = np.repeat(np.arange(len(records)), list(map(len, records)))
        return cls(numbers, len(records), field.indices.to_numpy(), record, texts.fill_null(""))

    def split(self, separator: str) -> Self:
        """With each part of a text as a text of its own, trimmed, and none that is empty."""
        parts = pc.split_pattern(self.text, separator)
        whole = pc.list_parent_indices(parts).to_numpy()
        text = pc.utf8_trim_whitespace(plain_texts(parts.flatten()))
        split = replace(self, field=self.field[whole], record=self.record[whole], text=text)
        return split.only(np.asarray(pc.not_equal(text, "")))

    def find(self, name: str) -> Indices:
        """The positions of a field's texts."""
        return self._positions.get(self.numbers.get(name, -1), np.empty(0, np.intp))

    @cached_property
    def _positions(self) -> dict[int, Indices]:
        order = np.argsort(self.field, kind="stable")
        ordered = self.field[order]
        runs = np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
        return {int(self.field[run[0]]): run for run in runs if len(run)}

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
        chosen = self.first_places(*names)
        return self.text.take(pa.array(chosen, mask=chosen < 0))

    def first_places(self, *names: str) -> Indices:
        """The positions of those texts, or -1."""
        chosen = np.full(self.count, -1)
        for name in reversed(names):
            positions = self.find(name)[::-1]
            chosen[self.record[positions]] = positions
        return chosen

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


def plain_texts(texts: pa.Array) -> pa.Array:
    """`plain` of each. Python sees only the few that are not printable ASCII."""
    odd = pc.invert(pc.ascii_is_printable(texts))
    return pc.replace_with_mask(texts, odd, pa.array(map(plain, texts.filter(odd).to_pylist()), pa.string()))

"""The dependency path between the two names of each pair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppi_spark.arrays import Flags, Integers, owners
from ppi_spark.kernels import Bytes, Offsets, kernel
from ppi_spark.pairs.syntax.outline import Outline, labels_among
from ppi_spark.tagging.parser import RELATIONS, Parser
from ppi_spark.text.flags import running_count


@dataclass(frozen=True)
class Paths:
    """Pair p's path is `units[offsets[p]:offsets[p + 1]]`, from `a` up to `top` and down to `b`."""

    head: Integers
    """For every unit of the outline, the unit that it depends on, or -1."""
    relation: Bytes
    units: Integers
    offsets: Offsets
    top: Integers
    """For each pair, the place in `units` of its path's highest unit."""

    @classmethod
    def of(cls, outline: Outline, parser: Parser) -> "Paths":
        """Parses the sentences with pairs. A bare list of names is one noun, which spares many errors."""
        tokens = outline.candidates.tagged.tokens
        first, last = outline.bare_lists
        lasts = np.flatnonzero(outline.is_name & (last == np.arange(len(outline))))
        # A list such as "A (B)" ends with its bracket, whose node then stands for the last name.
        depth, node = outline.brackets.depth, outline.token.copy()
        ends = lasts + ((depth[lasts] > depth[first[lasts]]) & outline.before(outline.tagged_as(")"))[lasts])
        node[lasts], node[ends] = node[ends], node[lasts]

        pos = np.zeros(len(tokens), np.uint8)
        pos[outline.token] = outline.pos
        sentences = tokens.sentence_of[outline.token[outline.a]]
        parse = parser.parse(tokens, pos, sentences, outline.first_token[first[lasts]], node[lasts] + 1)
        unit_of = np.empty(len(tokens) + 1, np.int32)
        unit_of[node], unit_of[-1] = np.arange(len(outline)), -1
        return cls.between(outline, unit_of[parse.head[node]].astype(np.int64), parse.relation[node])

    @classmethod
    def between(cls, outline: Outline, head: Integers, relation: Bytes) -> "Paths":
        last = outline.bare_lists.last
        return cls(head, relation, *_paths(head, last[outline.a], last[outline.b]))

    @property
    def first(self) -> Integers:
        """The place in `units` at which each path starts."""
        return self.offsets[:-1]

    @property
    def last(self) -> Integers:
        return self.offsets[1:] - 1

    def governors(self, steps: int) -> list[Integers]:
        """The highest unit of each path, and then those above it; -1 beyond the root."""
        head, found = np.append(self.head, -1), [self.units[self.top]]
        for _ in range(steps):
            found.append(head[found[-1]])
        return found

    def hangs_by(self, relations: str) -> Flags:
        """Whether each unit of the outline depends on its head by one of the relations."""
        return labels_among(RELATIONS, relations).take(self.relation)

    @cached_property
    def pair(self) -> Integers:
        """The pair of each place in `units`."""
        return owners(self.offsets)

    @cached_property
    def side(self) -> Integers:
        """For each place, -1 on the way up, 0 at the top and 1 on the way down."""
        return np.sign(np.arange(len(self.units)) - self.top[self.pair])

    @cached_property
    def is_conjunct(self) -> Flags:
        """Whether each place hangs from the next higher one as its equal: "A and B", or "A, a kinase"."""
        return self.hangs_by("conj appos")[self.units] & (self.side != 0)

    @cached_property
    def in_core(self) -> Flags:
        """Whether each place is left once every conjunct has taken the place of its head."""
        kept = np.ones(len(self.units), bool)
        places = np.flatnonzero(self.is_conjunct)
        kept[places - self.side[places]] = False
        kept[self.first] = kept[self.last] = True
        return kept

    @cached_property
    def core_length(self) -> Integers:
        return self.count(self.in_core)

    def count(self, flags: Flags) -> Integers:
        """How many places of each path are flagged."""
        return np.diff(running_count(flags)[self.offsets])


@kernel
def _paths(head: Integers, a: Integers, b: Integers) -> tuple[Integers, Offsets, Integers]:
    depth = np.zeros(len(head), np.int64)
    for unit in range(len(head)):
        above = head[unit]
        while above > unit:
            depth[unit] += 1
            above = head[above]
        if above >= 0:
            depth[unit] += 1 + depth[above]

    offsets, top = np.zeros(len(a) + 1, np.int64), np.empty(len(a), np.int64)
    for pair in range(len(a)):
        left, right = a[pair], b[pair]
        while left != right:
            if depth[left] >= depth[right]:
                left = head[left]
            else:
                right = head[right]
        top[pair] = offsets[pair] + depth[a[pair]] - depth[left]
        offsets[pair + 1] = top[pair] + 1 + depth[b[pair]] - depth[left]

    units = np.empty(offsets[-1], np.int64)
    for pair in range(len(a)):
        left, right = a[pair], b[pair]
        for place in range(offsets[pair], top[pair] + 1):
            units[place], left = left, head[left]
        for place in range(offsets[pair + 1] - 1, top[pair], -1):
            units[place], right = right, head[right]
    return units, offsets, top

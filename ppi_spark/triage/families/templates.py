"""Matches any number of templates in one pass over a sentence, by walking a trie."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.kernels import kernel
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import Vocabulary, column_of, count_columns
from ppi_spark.triage.families.skeletons import BARRIER, Skeletons

MOST_SKIPPED = 2
"""Elements of a sentence that a match may pass over between two of its own."""


class TemplateMatches(NamedTuple):
    """Document i has those from `offsets[i]` to `offsets[i + 1]`. `first` and `last` number elements."""

    template: NDArray[np.int32]
    first: NDArray[np.int32]
    last: NDArray[np.int32]
    offsets: NDArray[np.int64]


class TemplateMatcher:
    """Distinct templates, given as text such as `PROTEIN interact with PROTEIN`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = list(texts)
        words: dict[str, int] = {}
        edges: dict[int, int] = {}
        ends = []
        for text in self.texts:
            node = 0
            for word in text.split(" "):
                node = edges.setdefault(node << 32 | words.setdefault(word, len(words)), len(edges) + 1)
            ends.append(node)
        self._words = pa.array(list(words), pa.string())
        # The edge in column c leads to node c + 1; node 0 is the root.
        self._edges = Vocabulary(np.array(list(edges), np.int64))
        self._template_at = np.full(len(edges) + 1, -1, np.int32)
        self._template_at[ends] = np.arange(len(ends))
        self._has_edges = np.bincount(self._edges.keys >> 32, minlength=len(edges) + 1) > 0

    def __len__(self) -> int:
        return len(self.texts)

    def match(self, skeletons: Skeletons) -> TemplateMatches:
        """A template matches at most once at each last element."""
        own_word = pc.index_in(skeletons.words, self._words).fill_null(-1).to_numpy()
        trie = own_word, self._template_at, self._has_edges, *self._edges.table
        room = len(skeletons.elements)
        while True:
            found = np.empty((3, room), np.int32)
            offsets = _match(skeletons.elements, skeletons.offsets, *trie, found)
            if offsets[-1] <= room:
                template, first, last = found[:, : offsets[-1]]
                return TemplateMatches(template, first, last, offsets)
            room = offsets[-1]

    def count(self, skeletons: Skeletons) -> SparseRows:
        matches = self.match(skeletons)
        return count_columns(matches.template, matches.offsets, len(self))


@kernel
def _match(
    elements: NDArray[np.int32],
    documents: NDArray[np.int64],
    own_word: NDArray[np.int32],
    template_at: NDArray[np.int32],
    has_edges: Flags,
    keys: NDArray[np.int64],
    slots: NDArray[np.uint32],
    bits: int,
    found: NDArray[np.int32],
) -> NDArray[np.int64]:
    """Fills `found` as far as it has room, and counts every match regardless."""
    offsets = np.zeros(len(documents), np.int64)
    # A queue of partial matches: node, first element, last element. A node joins once an element.
    mask = 1
    while mask < (MOST_SKIPPED + 2) * len(template_at):
        mask = 2 * mask + 1
    partial = np.empty((mask + 1, 3), np.int64)
    reached_at = np.full(len(template_at), -1, np.int64)
    size = 0
    for document in range(len(documents) - 1):
        head = tail = 0
        for at in range(documents[document], documents[document + 1]):
            word = own_word[elements[at]]
            if elements[at] == BARRIER:
                head = tail = 0
            elif word >= 0:
                while head < tail and at - partial[head & mask, 2] > MOST_SKIPPED + 1:
                    head += 1
                newest = tail
                # The newest come first, so the tightest match is the one kept; `newest` is the root.
                for state in range(newest, head - 1, -1):
                    source = 0 if state == newest else partial[state & mask, 0]
                    node = column_of(source << 32 | word, keys, slots, bits) + 1
                    if node == 0 or reached_at[node] == at:
                        continue
                    reached_at[node] = at
                    first = at if state == newest else partial[state & mask, 1]
                    if has_edges[node]:
                        partial[tail & mask, 0], partial[tail & mask, 1] = node, first
                        partial[tail & mask, 2] = at
                        tail += 1
                    if template_at[node] >= 0:
                        if size < found.shape[1]:
                            found[0, size], found[1, size], found[2, size] = template_at[node], first, at
                        size += 1
        offsets[document + 1] = size
    return offsets

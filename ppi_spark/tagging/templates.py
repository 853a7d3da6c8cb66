"""The tagger's feature templates, and the key of the feature that each makes at a token.

A template names up to three attributes, each with the offset of its token: `lower-1 brief+0`.
"""

import itertools
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import GOLDEN_RATIO, Integers
from ppi_spark.kernels import Offsets, lean_kernel
from ppi_spark.tagging.attributes import TOKEN_ATTRIBUTES, WORD_ATTRIBUTES, Attributes
from ppi_spark.tagging.weights import Keys
from ppi_spark.text.tokens import Numbers, Tokens

REACH = 2
"""The furthest that a template looks to either side."""

_ATTRIBUTES = (*WORD_ATTRIBUTES, *TOKEN_ATTRIBUTES)
# Columns of a template's row: a salt, the number of parts, then each part's attribute and its offset.
_SALT, _PARTS, _ATTRIBUTE, _OFFSET, _WIDTH = 0, 1, 2, 5, 8


class Line(NamedTuple):
    """Sentences laid end to end with REACH gaps around each, so that looking aside is a plain shift."""

    token: Offsets
    """-1 in a gap."""
    word: Offsets
    """In a gap, one more than the last word."""

    @classmethod
    def of(cls, tokens: Tokens, sentences: Integers | slice = slice(None)) -> "Line":
        firsts, stops = tokens.sentence_offsets[:-1][sentences], tokens.sentence_offsets[1:][sentences]
        size = int((stops - firsts).sum()) + REACH * (len(firsts) + 1)
        line = cls(np.full(size, -1, np.int64), np.full(size, len(tokens.words), np.int64))
        _lay_out(firsts, stops, tokens.word, *line)
        return line

    def pieces(self, size: int) -> Iterator["Line"]:
        """Whole sentences, about so many tokens at a time."""
        gaps = np.flatnonzero(self.token < 0)[::REACH]
        cuts = gaps[np.diff(gaps // size, prepend=-1) > 0]
        for start, stop in itertools.pairwise(sorted({*cuts.tolist(), gaps[-1]})):
            yield Line(self.token[start : stop + REACH], self.word[start : stop + REACH])


class Templates(NamedTuple):
    of_one_word: Offsets
    """Those that look at a single word, so that their weights can be summed once for each word."""
    word_offsets: Offsets
    """Where each of those looks. Their own rows say 0."""
    of_context: Offsets
    context_attributes: list[int]

    @classmethod
    def parse(cls, names: Sequence[str]) -> "Templates":
        rows, one_word = np.zeros((len(names), _WIDTH), np.int64), np.zeros(len(names), bool)
        in_context: set[int] = set()
        for index, name in enumerate(names):
            attributes = [_ATTRIBUTES.index(attribute) for attribute in re.findall(r"(\w+)[-+]", name)]
            offsets = [int(offset) for offset in re.findall(r"[-+]\d", name)]
            rows[index, :_ATTRIBUTE] = zlib.crc32(name.encode()), len(attributes)
            rows[index, _ATTRIBUTE:] = *np.resize(attributes, 3), *np.resize(offsets, 3)
            one_word[index] = max(attributes) < len(WORD_ATTRIBUTES) and len(set(offsets)) == 1
            if not one_word[index]:
                in_context.update(attributes)
        word_offsets = rows[one_word, _OFFSET]
        rows[one_word, _OFFSET:] = 0
        return cls(rows[one_word], word_offsets, rows[~one_word], sorted(in_context))

    def word_keys(self, words: Attributes, start: int, stop: int) -> Keys:
        """A row for each one-word template, a column for each of some words."""
        keys = np.empty((len(self.of_one_word), min(stop, words.shape[1]) - start), np.int64)
        _mix_attributes(words, start, self.of_one_word, keys)
        return keys

    def context_keys(self, words: Attributes, tokens: Attributes, line: Line) -> Keys:
        """A row for each other template, a column for each place of the line but its outer gaps."""
        seen = np.empty((len(_ATTRIBUTES), len(line.token)), np.uint32)
        for attribute in self.context_attributes:
            if attribute < len(words):
                seen[attribute] = words[attribute].take(line.word)
            else:
                seen[attribute] = tokens[attribute - len(words)].take(line.token)
        keys = np.empty((len(self.of_context), max(len(line.token) - 2 * REACH, 0)), np.int64)
        _mix_attributes(seen, REACH, self.of_context, keys)
        return keys


@lean_kernel
def _lay_out(firsts: Offsets, stops: Offsets, words: Numbers, token: Offsets, word: Offsets) -> None:
    place = REACH
    for sentence in range(len(firsts)):
        for at in range(firsts[sentence], stops[sentence]):
            token[place], word[place] = at, words[at]
            place += 1
        place += REACH


@lean_kernel
def _mix(key: np.uint64, value: int) -> np.uint64:
    """Fold a value into a key. Only the upper half of the result is well mixed."""
    return (key ^ key >> np.uint64(32) ^ np.uint64(value)) * GOLDEN_RATIO


@lean_kernel
def _mix_attributes(attributes: Attributes, start: int, templates: Offsets, keys: Keys) -> None:
    for template in range(len(templates)):
        row = templates[template]
        salt, parts = np.uint64(row[_SALT]) * GOLDEN_RATIO, row[_PARTS]
        first = attributes[row[_ATTRIBUTE], start + row[_OFFSET] :]
        second = attributes[row[_ATTRIBUTE + 1], start + row[_OFFSET + 1] :]
        third = attributes[row[_ATTRIBUTE + 2], start + row[_OFFSET + 2] :]
        for at in range(keys.shape[1]):
            key = _mix(salt, first[at])
            key = _mix(key, second[at]) if parts > 1 else key
            key = _mix(key, third[at]) if parts > 2 else key
            keys[template, at] = key >> np.uint64(32)

"""Finds listed phrases among tokens, whatever their inflections and hyphens."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, distinct
from ppi_spark.kernels import Offsets, lean_kernel
from ppi_spark.text.lexicon import HASH_PRIME, Lexicon
from ppi_spark.text.tokens import Numbers, Tokens, tokenise
from ppi_spark.text.vocabulary import Vocabulary, column_of

_PRIME, _KEY_MASK = int(HASH_PRIME), (1 << 63) - 1


class Found(NamedTuple):
    """In the order of the text. Where two overlap, only the earlier is here, and of those the longer."""

    first: Integers
    sentence: Integers
    value: Integers

    def sentences(self, value: int, tokens: Tokens) -> Flags:
        """Whether each sentence has a phrase of that value."""
        return np.bincount(self.sentence[self.value == value], minlength=len(tokens.sentence_offsets) - 1) > 0


@dataclass(frozen=True)
class Phrases:
    """A word that is listed with a capital, such as `ChIP`, must be written so."""

    cased: pa.Array
    stems: pa.Array
    """The hashes of the phrases' words. A word's number is its place in the two together."""
    starts: Vocabulary
    """The keys of every phrase's first word, first two words, and so on."""
    values: Offsets
    """For each of those, the value of the phrase that ends there, or -1."""

    @classmethod
    def of(cls, listed: Iterable[tuple[str, int]]) -> "Phrases":
        """From patterns such as `{co,} locali{z,s}e` and their values. Of equal phrases, the last holds."""
        phrases = {phrase: value for pattern, value in listed for phrase in expanded(pattern)}
        tokens = tokenise(pa.array(phrases, pa.string()), split_sentences=False)
        words, capital = tokens.words, tokens.words.has_capital
        cased, stems = pa.array(words.cased_hash[capital]), pc.unique(words.stem_hash[~capital])
        kept = ~words.among("-")[tokens.word]
        key, sentence = _numbers(words, cased, stems)[tokens.word[kept]], tokens.sentence_of[kept]
        place = np.arange(len(key)) - np.searchsorted(sentence, sentence)
        for length in range(1, place.max() + 1):
            rows = np.flatnonzero(place == length)
            key[rows] = (key[rows - 1] * _PRIME + key[rows]) & _KEY_MASK
        starts = distinct(key)
        values = np.full(len(starts), -1)
        values[np.searchsorted(starts, key[np.diff(sentence, append=-1) != 0])] = list(phrases.values())
        return cls(cased, stems, Vocabulary(starts), values)

    def find(self, tokens: Tokens, searched: Flags | None = None) -> Found:
        """`searched` says in which texts to look."""
        number, is_hyphen = _numbers(tokens.words, self.cased, self.stems), tokens.words.among("-")
        first = tokens.where(self.starts.find(number) >= 0)
        if searched is not None:
            first = first[searched[tokens.text_of[first]]]
        sentence, value = tokens.sentence_of[first], np.full(len(first), -1)
        limit = tokens.sentence_offsets[sentence + 1]
        _follow(first, limit, tokens.word, number, is_hyphen, self.starts.table, self.values, value)
        return Found(first[value >= 0], sentence[value >= 0], value[value >= 0])


@lean_kernel
def _follow(
    first: Offsets,
    limit: Offsets,
    word: Numbers,
    number: Offsets,
    is_hyphen: Flags,
    starts: tuple[Any, ...],
    values: Offsets,
    found: Offsets,
) -> None:
    """Give each first token the value of the longest phrase from there, unless an earlier one covers it."""
    covered = 0
    for row in range(len(first)):
        token, key, is_free = first[row], 0, first[row] >= covered
        while token < limit[row] and number[word[token]]:
            key = (key * _PRIME + number[word[token]]) & _KEY_MASK
            start = column_of(key, *starts)
            if start < 0:
                break
            token += 1
            if values[start] >= 0:
                found[row], covered = values[start] if is_free else -1, max(covered, token)
            token += token < limit[row] and is_hyphen[word[token]]


def expanded(pattern: str) -> Iterator[str]:
    """Every phrase that a pattern stands for: `a {b,c}` gives `a b` and `a c`."""
    parts = [part.split(",") if odd % 2 else [part] for odd, part in enumerate(re.split("[{}]", pattern))]
    return map("".join, itertools.product(*parts))


def _numbers(words: Lexicon, cased: pa.Array, stems: pa.Array) -> Offsets:
    """Each word's number, from 1, or 0 if no phrase has it."""
    by_stem = pc.add(pc.index_in(words.stem_hash, stems), len(cased))
    return (pc.coalesce(pc.index_in(words.cased_hash, cased), by_stem, -1).to_numpy() + 1).astype(np.int64)

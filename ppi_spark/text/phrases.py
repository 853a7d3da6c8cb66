"""Finds listed phrases among tokens, whatever their inflections and hyphens."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, among, distinct
from ppi_spark.text.lexicon import HASH_PRIME, Hashes, Lexicon
from ppi_spark.text.tokens import Tokens, tokenise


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
    starts: Hashes
    """The sorted keys of every phrase's first word, first two words, and so on."""
    values: Integers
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
            key[rows] += key[rows - 1] * HASH_PRIME
        starts = distinct(key)
        values = np.full(len(starts), -1)
        values[np.searchsorted(starts, key[np.diff(sentence, append=-1) != 0])] = list(phrases.values())
        return cls(cased, stems, starts, values)

    def find(self, tokens: Tokens, searched: Flags | None = None) -> Found:
        """`searched` says in which texts to look."""
        number, is_hyphen = _numbers(tokens.words, self.cased, self.stems), tokens.words.among("-")
        first = np.flatnonzero(among(number, self.starts)[tokens.word])
        sentence = np.searchsorted(tokens.sentence_offsets, first, "right") - 1
        if searched is not None:
            kept = np.repeat(searched, np.diff(tokens.text_offsets))[sentence]
            first, sentence = first[kept], sentence[kept]
        value, stop, last = np.full(len(first), -1), first + 1, tokens.sentence_offsets[sentence + 1] - 1
        live, token, key = np.arange(len(first)), first, number[tokens.word[first]]
        while len(live):
            ending = self.values[np.searchsorted(self.starts, key)]
            value[live[ending >= 0]], stop[live[ending >= 0]] = ending[ending >= 0], token[ending >= 0] + 1
            token = token + 1 + is_hyphen[tokens.word.take(token + 1, mode="clip")]
            key = key * HASH_PRIME + number[tokens.word.take(token, mode="clip")]
            goes_on = among(key, self.starts) & (token <= last[live])
            live, token, key = live[goes_on], token[goes_on], key[goes_on]
        first, stop, sentence, value = (column[value >= 0] for column in (first, stop, sentence, value))
        free = first >= np.append(0, np.maximum.accumulate(stop))[:-1]
        return Found(first[free], sentence[free], value[free])


def expanded(pattern: str) -> Iterator[str]:
    """Every phrase that a pattern stands for: `a {b,c}` gives `a b` and `a c`."""
    parts = [part.split(",") if odd % 2 else [part] for odd, part in enumerate(re.split("[{}]", pattern))]
    return map("".join, itertools.product(*parts))


def _numbers(words: Lexicon, cased: pa.Array, stems: pa.Array) -> Hashes:
    """Each word's number, from 1, or 0 if no phrase has it."""
    by_stem = pc.add(pc.index_in(words.stem_hash, stems), len(cased))
    return (pc.coalesce(pc.index_in(words.cased_hash, cased), by_stem, -1).to_numpy() + 1).astype(np.uint64)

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
from ppi_spark.text.lexicon import HASH_PRIME, Hashes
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
        number, sentence = _numbered(tokens, np.flatnonzero(~words.among("-")[tokens.word]), cased, stems)
        key, place = number.copy(), np.arange(len(number)) - np.searchsorted(sentence, sentence)
        for length in range(1, place.max() + 1):
            rows = np.flatnonzero(place == length)
            key[rows] += key[rows - 1] * HASH_PRIME
        starts = distinct(key)
        values = np.full(len(starts), -1)
        values[np.searchsorted(starts, key[np.diff(sentence, append=-1) != 0])] = list(phrases.values())
        return cls(cased, stems, starts, values)

    def find(self, tokens: Tokens, searched: Flags | None = None) -> Found:
        """`searched` says in which texts to look."""
        kept = ~tokens.words.among("-")[tokens.word]
        token = np.flatnonzero(kept if searched is None else kept & searched[tokens.text_of])
        number, sentence = _numbered(tokens, token, self.cased, self.stems)
        number, sentence = np.append(number, np.uint64(0)), np.append(sentence, -1)
        opens = among(np.arange(len(self.cased) + len(self.stems) + 1, dtype=np.uint64), self.starts)
        first = np.flatnonzero(opens[number])
        value, stop = np.full(len(first), -1), first + 1
        live, key = np.arange(len(first)), number[first]
        for length in itertools.count(1):
            if not len(live):
                break
            ending = self.values[np.searchsorted(self.starts, key)]
            ended = live[ending >= 0]
            value[ended], stop[ended] = ending[ending >= 0], first[ended] + length
            following = first[live] + length
            key = key * HASH_PRIME + number[following]
            goes_on = among(key, self.starts) & (sentence[following] == sentence[following - 1])
            live, key = live[goes_on], key[goes_on]
        first, stop, value = first[value >= 0], stop[value >= 0], value[value >= 0]
        free = first >= np.append(0, np.maximum.accumulate(stop))[:-1]
        return Found(token[first[free]], sentence[first[free]], value[free])


def expanded(pattern: str) -> Iterator[str]:
    """Every phrase that a pattern stands for: `a {b,c}` gives `a b` and `a c`."""
    parts = [part.split(",") if odd % 2 else [part] for odd, part in enumerate(re.split("[{}]", pattern))]
    return map("".join, itertools.product(*parts))


def _numbered(tokens: Tokens, token: Integers, cased: pa.Array, stems: pa.Array) -> tuple[Hashes, Integers]:
    """For some tokens, the number of the word, from 1, or 0 if no phrase has it; and the sentence."""
    by_stem = pc.add(pc.index_in(tokens.words.stem_hash, stems), len(cased))
    of_word = pc.coalesce(pc.index_in(tokens.words.cased_hash, cased), by_stem, -1).to_numpy() + 1
    return of_word.astype(np.uint64)[tokens.word[token]], tokens.sentence_of[token]

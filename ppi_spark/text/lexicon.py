"""The distinct words of a batch. Work done here is done once a word, not once a token."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers, offsets_of
from ppi_spark.kernels import Bytes, Offsets, kernel, lean_kernel, string_array
from ppi_spark.text.alphabet import Alphabet, alphabet_of, read_character
from ppi_spark.text.normalise import LONGEST_SPELLING
from ppi_spark.text.stems import stem_words

Hashes = NDArray[np.uint64]

# FNV-1a. Shipped models hold these hashes, so a change here needs a new model format.
HASH_START = np.uint64(0xCBF29CE484222325)
HASH_PRIME = np.uint64(0x100000001B3)

_SIEVE = np.uint64(8192)
_TO_LOWER = np.array(list(bytes(range(256)).lower()), np.uint8)


@dataclass(frozen=True)
class Lexicon:
    """Words with Greek letters spelt out, accents dropped and plain marks: `κB` reads `kappaB`."""

    data: Bytes
    offsets: Offsets
    _matches: dict[tuple[str, bool], Flags] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of_spans(cls, data: Bytes, starts: Offsets, ends: Offsets, alphabet: Alphabet) -> "Lexicon":
        return cls(*_spell(data, starts, ends, alphabet.rows, alphabet.spellings))

    @classmethod
    def of(cls, words: Iterable[str]) -> "Lexicon":
        encoded = [word.encode() for word in words]
        data = np.frombuffer(b"".join(encoded), np.uint8)
        offsets = np.cumsum([0, *map(len, encoded)])
        return cls.of_spans(data, offsets[:-1], offsets[1:], alphabet_of(data))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def cased(self) -> pa.Array:
        return string_array(self.data, self.offsets)

    @property
    def lower(self) -> pa.Array:
        return string_array(self.lower_data, self.offsets)

    @property
    def stems(self) -> pa.Array:
        return string_array(*self._stem_buffers)

    @cached_property
    def lower_data(self) -> Bytes:
        return _TO_LOWER.take(self.data)

    @cached_property
    def cased_hash(self) -> Hashes:
        return _hash_words(self.data, self.offsets)

    @cached_property
    def lower_hash(self) -> Hashes:
        return _hash_words(self.lower_data, self.offsets)

    @cached_property
    def stem_hash(self) -> Hashes:
        return _hash_words(*self._stem_buffers)

    def stem_start_hash(self, letters: int) -> Hashes:
        data, offsets = self._stem_buffers
        return hash_spans(data, offsets[:-1], np.minimum(offsets[1:], offsets[:-1] + letters))

    @property
    def has_capital(self) -> Flags:
        return self.cased_hash != self.lower_hash

    def among(self, listed: str) -> Flags:
        """Whether each word, in any case, is one of those that `listed` has between spaces."""
        return are_listed(self.lower_hash, _hashes_of(listed))

    def matching(self, pattern: str, cased: bool = False) -> Flags:
        """Whether each word, in lower case or as `cased`, holds a pattern. Each is searched for only once."""
        if (pattern, cased) not in self._matches:
            found = np.asarray(pc.match_substring_regex(self.cased if cased else self.lower, pattern))
            found.flags.writeable = False
            self._matches[pattern, cased] = found
        return self._matches[pattern, cased]

    @cached_property
    def _stem_buffers(self) -> tuple[Bytes, Offsets]:
        return stem_words(self.lower_data, self.offsets)


def hash_words(words: Iterable[str]) -> Hashes:
    """What `Lexicon.lower_hash` holds for these words."""
    return Lexicon.of(words).lower_hash


@cache
def _hashes_of(listed: str) -> Hashes:
    return hash_words(listed.split())


def stem_hashes(words: Iterable[str]) -> Hashes:
    """What `Lexicon.stem_hash` holds for these words."""
    return Lexicon.of(words).stem_hash


@kernel
def are_listed(hashes: Hashes, listed: Hashes) -> Flags:
    """Whether each hash is one of a few. Its lowest bits rule nearly every other out."""
    sieve, found = np.zeros(_SIEVE, np.bool_), np.zeros(len(hashes), np.bool_)
    for one in listed:
        sieve[one % _SIEVE] = True
    for at in range(len(hashes)):
        if sieve[hashes[at] % _SIEVE]:
            for one in listed:
                found[at] |= hashes[at] == one
    return found


def first_fit(words: pa.Array, patterns: Sequence[str]) -> Integers:
    """For each word, the first of some patterns that it fits as a whole, or -1."""
    some = np.flatnonzero(pc.match_substring_regex(words, f"^(?:{'|'.join(patterns)})$"))
    words, fit = words.take(some), np.full(len(words), -1)
    # A word that fits one of them, and none before the last, needs no search for that.
    fit[some] = len(patterns) - 1
    for number, pattern in reversed(list(enumerate(patterns[:-1]))):
        fit[some[pc.match_substring_regex(words, f"^(?:{pattern})$")]] = number
    return fit


def spell_spans(data: Bytes, starts: Offsets, ends: Offsets) -> pa.Array:
    """The text of each stretch of `data`. One that ends before it starts is empty."""
    offsets = offsets_of(np.maximum(ends - starts, 0))
    out = np.empty(offsets[-1], np.uint8)
    _copy_spans(data, starts, offsets, out)
    return string_array(out, offsets)


@kernel
def _spell(
    data: Bytes, starts: Offsets, ends: Offsets, rows: NDArray[np.int32], spellings: Bytes
) -> tuple[Bytes, Offsets]:
    capacity = 0
    for word in range(len(starts)):
        # Only characters of two bytes or more are spelt out.
        capacity += LONGEST_SPELLING // 2 * (ends[word] - starts[word])
    out = np.empty(capacity, np.uint8)
    offsets = np.zeros(len(starts) + 1, np.int64)
    size = 0
    for word in range(len(starts)):
        at = starts[word]
        while at < ends[word]:
            row, at = read_character(data, starts[word], at, rows)
            place = 0
            while place < LONGEST_SPELLING and spellings[row, place]:
                out[size] = spellings[row, place]
                size += 1
                place += 1
        offsets[word + 1] = size
    return out[:size], offsets


def _hash_words(data: Bytes, offsets: Offsets) -> Hashes:
    return hash_spans(data, offsets[:-1], offsets[1:])


@kernel
def hash_spans(data: Bytes, starts: Offsets, ends: Offsets) -> Hashes:
    """The hash of each stretch of `data`."""
    hashes = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        value = HASH_START
        for at in range(np.uint64(starts[span]), np.uint64(ends[span])):
            value = (value ^ data[at]) * HASH_PRIME
        hashes[span] = value
    return hashes


@lean_kernel
def _copy_spans(data: Bytes, starts: Offsets, offsets: Offsets, out: Bytes) -> None:
    for span in range(len(starts)):
        source, target = np.uint64(starts[span]), np.uint64(offsets[span])
        for place in range(np.uint64(offsets[span + 1] - offsets[span])):
            out[target + place] = data[source + place]

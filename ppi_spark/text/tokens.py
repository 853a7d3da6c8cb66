"""The one tokeniser: runs of letters and digits, and single marks.

`IL-2`, `0.05` and `Kv1.3` stay whole. Every other hyphen, slash or stop is a token, so that a name
can be found inside `Bax/Bcl-2` or `p53-dependent`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO, Flags, Indices, Integers, ranges
from ppi_spark.formats.documents import document_text
from ppi_spark.kernels import Bytes, Offsets, kernel, lean_kernel, text_buffers
from ppi_spark.text.alphabet import DASH, DIGIT, LETTER, POINT, SPACE, alphabet_of, read_character
from ppi_spark.text.flags import looked_up
from ppi_spark.text.lexicon import HASH_PRIME, HASH_START, Hashes, Lexicon, spell_spans
from ppi_spark.text.sentences import find_sentences

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts. Tokens and sentences are numbered through the whole batch."""

    texts: pa.Array
    data: Bytes
    byte_start: Offsets
    byte_end: Offsets
    start: Numbers
    """Characters from the start of the token's own text."""
    end: Numbers
    glued: Flags
    """Whether the token touches the one before it."""
    word: Numbers
    """The token's row in `words`."""
    words: Lexicon
    sentence_offsets: Offsets
    """The first token of each sentence, then the number of tokens."""
    text_offsets: Offsets
    """The first sentence of each text, then the number of sentences."""

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def sentence_of(self) -> Numbers:
        return np.repeat(
            np.arange(len(self.sentence_offsets) - 1, dtype=np.int32), np.diff(self.sentence_offsets)
        )

    @property
    def text_firsts(self) -> Offsets:
        """The first token of each text, then the number of tokens."""
        return self.sentence_offsets[self.text_offsets]

    @cached_property
    def text_of(self) -> Numbers:
        return np.repeat(np.arange(len(self.texts), dtype=np.int32), np.diff(self.text_firsts))

    def where(self, words: Flags) -> Indices:
        """The tokens whose word is flagged."""
        return np.flatnonzero(looked_up(words, self.word))

    def sentences_with(self, tokens: Integers) -> Flags:
        """Whether each sentence has one of some tokens."""
        found = np.zeros(len(self.sentence_offsets) - 1, bool)
        found[self.sentence_of[tokens]] = True
        return found

    def of_sentences(self, sentences: Integers) -> tuple[Offsets, Offsets]:
        """The tokens of some sentences, and for each the place of its sentence among those."""
        return ranges(self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1])

    def span_text(self, first: Integers, stop: Integers) -> pa.Array:
        """The text, as written, of runs of one token or more."""
        return spell_spans(self.data, self.byte_start[first], self.byte_end[stop - 1])

    def covering(self, text: Integers, start: Integers, end: Integers) -> tuple[Numbers, Numbers]:
        """The runs of tokens that character spans touch. A span of white space gives an empty run."""
        texts, limits = np.array(text, np.int64), np.array([start, end], np.int64)
        first, stop = np.empty((2, len(texts)), np.int32)
        _first_past(self.end, self.text_firsts, texts, limits[0], first)
        _first_past(self.start, self.text_firsts, texts, limits[1] - 1, stop)
        return first, stop


def tokenise_documents(documents: pa.Table) -> Tokens:
    """Tokenise title + space + abstract. No sentence runs from the title into the abstract."""
    title_lengths = pc.utf8_length(documents["title"].fill_null(""))
    return tokenise(document_text(documents), breaks=title_lengths.to_numpy())


def tokenise(
    texts: pa.Array | pa.ChunkedArray, *, breaks: Integers | None = None, split_sentences: bool = True
) -> Tokens:
    """Tokenise texts, of which nulls are empty.

    `breaks` gives each text one character offset that no sentence crosses. Without
    `split_sentences` each text is one sentence of any length, or none if it has no token.
    """
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    data, offsets = text_buffers(texts)
    alphabet = alphabet_of(data[offsets[0] : offsets[-1]])
    breaks = np.zeros(len(texts), np.int64) if breaks is None else np.array(breaks, np.int64)
    byte_start, byte_end, start, end, glued, hashes, passages = _scan(
        data, offsets, breaks, alphabet.rows, alphabet.kinds
    )

    word, examples = _number_words(hashes)
    words = Lexicon.of_spans(data, byte_start[examples], byte_end[examples], alphabet)

    text_firsts = passages[::2]
    if split_sentences:
        sentences = find_sentences(words, word, glued, start, end, passages)
    else:
        sentences = text_firsts[np.diff(text_firsts, prepend=-1) > 0]
    text_offsets = np.searchsorted(sentences, text_firsts)
    return Tokens(texts, data, byte_start, byte_end, start, end, glued, word, words, sentences, text_offsets)


@lean_kernel
def _first_past(places: Numbers, firsts: Offsets, texts: Offsets, limits: Offsets, found: Numbers) -> None:
    """For each of some texts, the first of its tokens whose place is past a limit, by binary search."""
    for row in range(len(texts)):
        low, size = firsts[texts[row]], firsts[texts[row] + 1] - firsts[texts[row]]
        while size:
            low += (size + 1) // 2 * (places[low + (size - 1) // 2] <= limits[row])
            size //= 2
        found[row] = low


def _number_words(hashes: Hashes) -> tuple[Numbers, Offsets]:
    """Each token's word, counted in the order of the text, and each word's first token."""
    word, size = np.empty(len(hashes), np.int32), 1 << (len(hashes) // 8 + 1).bit_length()
    while True:
        examples = np.empty(size // 2, np.int64)
        count = _number(hashes, np.full(size, -1, np.int32), np.empty(size // 2, np.uint64), examples, word)
        if count >= 0:
            return word, examples[:count]
        size *= 4


@lean_kernel
def _number(hashes: Hashes, slots: Numbers, known: Hashes, examples: Offsets, word: Numbers) -> int:
    """How many words there are, or -1 if the table of `slots` is too small for them."""
    count, mask = 0, np.uint64(len(slots) - 1)
    for token in range(len(hashes)):
        slot = hashes[token] * GOLDEN_RATIO >> np.uint64(32) & mask
        while slots[slot] >= 0 and known[np.uint32(slots[slot])] != hashes[token]:
            slot = slot + np.uint64(1) & mask
        if slots[slot] < 0:
            if count == len(known):
                return -1
            slots[slot], known[count], examples[count] = count, hashes[token], token
            count += 1
        word[token] = slots[slot]
    return count


@kernel
def _scan(
    data: Bytes, offsets: Offsets, breaks: Offsets, rows: Numbers, kinds: Bytes
) -> tuple[Offsets, Offsets, Numbers, Numbers, Flags, Hashes, Offsets]:
    """The tokens, and the token offsets of each text's two passages: before and after its break."""
    # No token starts at a space, or at a small letter after another. Smaller arrays reuse freed memory.
    room = offsets[-1] - offsets[0] + len(offsets)
    for at in range(np.uint64(offsets[0] + 1), np.uint64(offsets[-1])):
        byte, before = data[at], data[at - np.uint64(1)]
        room -= (byte == 32) | (byte >= 97) & (byte <= 122) & (before >= 97) & (before <= 122)
    byte_start, byte_end = np.empty(room, np.int64), np.empty(room, np.int64)
    start, end = np.empty(room, np.int32), np.empty(room, np.int32)
    glued, hashes = np.empty(room, np.bool_), np.empty(room, np.uint64)
    passages = np.zeros(2 * len(breaks) + 1, np.int64)
    count = 0
    for text in range(len(breaks)):
        at, limit = offsets[text], offsets[text + 1]
        character, spaced = 0, True
        passages[2 * text + 1] = count
        while at < limit:
            row, after = read_character(data, offsets[text], at, rows)
            kind = kinds[row]
            character += 1
            if kind == SPACE:
                at, spaced = after, True
                continue
            byte_start[count], start[count], glued[count] = at, character - 1, not spaced
            if character <= breaks[text]:
                passages[2 * text + 1] = count + 1
            value = (HASH_START ^ np.uint64(row)) * HASH_PRIME
            at, spaced = after, False
            while at < limit and LETTER <= kind <= DIGIT:
                row, after = read_character(data, offsets[text], at, rows)
                if LETTER <= kinds[row] <= DIGIT:
                    kind = kinds[row]
                elif kinds[row] < DASH or not _joins(data, after, limit, kind, kinds[row]):
                    break
                value = (value ^ np.uint64(row)) * HASH_PRIME
                at = after
                character += 1
            byte_end[count], end[count], hashes[count] = at, character, value
            count += 1
        passages[2 * text + 2] = count
    return (
        byte_start[:count],
        byte_end[:count],
        start[:count],
        end[:count],
        glued[:count],
        hashes[:count],
        passages,
    )


@lean_kernel
def _joins(data: Bytes, at: int, limit: int, before: int, mark: int) -> bool:
    """Whether a mark stays in its word: `IL-2` and `0.05`, but not `Raf-14-3-3`."""
    after = at
    while after < limit and 48 <= data[after] <= 57:
        after += 1
    if mark == POINT:
        return after > at and before == DIGIT
    numbers_go_on = after + 1 < limit and data[after] == 45 and 48 <= data[after + 1] <= 57
    return after > at and before == LETTER and not numbers_go_on

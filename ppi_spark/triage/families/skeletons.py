"""Sentences reduced to what templates are made of: stems and entity types.

`We found that human RAD51 directly interacts with BRCA2 and p53 (Fig. 2)` becomes
`we find that PROTEIN interact with PROTEIN`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Indices, offsets_of
from ppi_spark.kernels import kernel
from ppi_spark.tagging.labels import ENTITY_TYPES, POS_TAGS
from ppi_spark.tagging.tagger import Tagged
from ppi_spark.text.flags import looked_up
from ppi_spark.text.rows import take_runs

ENTITY_NAMES = tuple(name.upper() for name in ENTITY_TYPES)
BARRIER = len(ENTITY_NAMES)
"""Stands for a negation or the end of a sentence. No template crosses one."""
_RESERVED = (*ENTITY_NAMES, "|")
_PROTEIN, _DNA = ENTITY_NAMES.index("PROTEIN"), ENTITY_NAMES.index("DNA")

_KEEP, _DROP, _OPEN, _CLOSE, _JOIN, _STOP = range(6)
_WORD_ROLES = {
    **dict.fromkeys("([{", _OPEN),
    **dict.fromkeys(")]}", _CLOSE),
    **dict.fromkeys(("and", "or"), _JOIN),
    **dict.fromkeys(("not", "no", "cannot", "never", "neither", "nor", "without", "fail", "unable"), _STOP),
}
_MODIFIERS = {"DT", "PDT", "JJ", "JJR", "JJS", "RB", "RBR", "RBS", "CD", "PRP$", "POS", "LS", "SYM"}
_IS_MODIFIER = np.array([tag in _MODIFIERS for tag in POS_TAGS])


class Skeletons(NamedTuple):
    """Document i is `elements[offsets[i]:offsets[i + 1]]`, and ends with a barrier."""

    elements: NDArray[np.int32]
    """Rows of `words`, which starts with the entity types and the barrier."""
    offsets: NDArray[np.int64]
    words: pa.Array

    @classmethod
    def stack(cls, parts: Sequence["Skeletons"]) -> "Skeletons":
        words, rows = _distinct([part.words for part in parts])
        firsts = offsets_of(np.array([len(part.words) for part in parts]))
        elements = [rows[first + part.elements] for first, part in zip(firsts, parts, strict=False)]
        offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
        return cls(np.concatenate(elements), offsets, words)

    def take(self, documents: Indices) -> "Skeletons":
        return Skeletons(*take_runs(self.elements, self.offsets, documents), self.words)


def skeletons_of(
    tagged: Tagged, every_sentence: bool = False, among: Flags | None = None
) -> tuple[Skeletons, NDArray[np.int32]]:
    """The skeletons, and for each element the first and the last token that it stands for.

    Every template holds an entity, so by default a sentence that names none is left empty.
    It then needs no parts of speech, which are the slowest tags. With `among`, only those sentences are read.
    """
    tokens, entities = tagged.tokens, tagged.entities
    if among is None:
        genes = tagged.genes
    else:
        entities = entities.where(among[tokens.sentence_of[entities.first]])
        genes = tagged.genes_in(np.flatnonzero(among))
    is_read = np.full(len(tokens.sentence_offsets) - 1, every_sentence)
    for spans in (entities, genes):
        is_read[tokens.sentence_of[spans.first]] = True
    is_modifier = looked_up(_IS_MODIFIER, tagged.pos_in(np.flatnonzero(is_read)).astype(np.int32))

    words, rows = _distinct([pa.array(_RESERVED), tokens.words.stems])
    element = rows[len(_RESERVED) :].take(tokens.word)
    role = looked_up(_roles(words), element)
    role[(role == _KEEP) & is_modifier | ~looked_up(is_read, tokens.sentence_of)] = _DROP
    stop = np.arange(1, len(tokens) + 1, dtype=np.int32)
    # The five types often call a bare name DNA, or miss it. Where a gene's name ends it, it is a protein.
    bare_name = (entities.type == _DNA) & np.isin(entities.stop, genes.stop, kind="table")
    for spans, types in ((genes, _PROTEIN), (entities, np.where(bare_name, _PROTEIN, entities.type))):
        element[spans.first], role[spans.first], stop[spans.first] = types, _KEEP, spans.stop
    elements, sources, sentence_offsets = _reduce(element, role, stop, tokens.sentence_offsets)
    return Skeletons(elements, sentence_offsets[tokens.text_offsets], words), sources


def _roles(words: pa.Array) -> NDArray[np.uint8]:
    """What becomes of each word. One without a letter is dropped, unless it has a role of its own."""
    plain = np.where(pc.match_substring_regex(words, "[a-z]").to_numpy(False), _KEEP, _DROP)
    own = pa.array(_WORD_ROLES.values()).take(pc.index_in(words, pa.array(list(_WORD_ROLES))))
    return own.fill_null(pa.array(plain)).to_numpy().astype(np.uint8)


def _distinct(words: list[pa.Array]) -> tuple[pa.Array, NDArray[np.int32]]:
    encoded = pa.concat_arrays(words).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


@kernel
def _reduce(
    element: NDArray[np.int32], role: NDArray[np.uint8], stop: NDArray[np.int32], sentences: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    # Merging into the end of the output as it grows leaves nothing for a second round to change.
    out = np.empty(len(element) + len(sentences), np.int32)
    sources = np.empty((len(out), 2), np.int32)
    offsets = np.zeros(len(sentences), np.int64)
    size = 0
    for sentence in range(len(sentences) - 1):
        start, token, end = size, sentences[sentence], sentences[sentence + 1]
        while token < end:
            if role[token] == _OPEN:
                token = _closing(role, token, end)
            elif role[token] != _DROP and role[token] != _CLOSE:
                new = BARRIER if role[token] == _STOP else element[token]
                after_join = size > start + 1 and role[sources[size - 1, 0]] == _JOIN
                if new < BARRIER and after_join and out[size - 2] == new:
                    size -= 1
                if size == start or out[size - 1] != new:
                    out[size], sources[size, 0] = new, token
                    size += 1
                sources[size - 1, 1] = stop[token] - 1
            token = stop[token]
        out[size], sources[size, 0], sources[size, 1] = BARRIER, end - 1, end - 1
        size += 1
        offsets[sentence + 1] = size
    return out[:size], sources[:size], offsets


@kernel
def _closing(role: NDArray[np.uint8], opening: int, end: int) -> int:
    """The bracket that closes this one, or this one itself if none does."""
    depth = 0
    for token in range(opening, end):
        depth += int(role[token] == _OPEN) - int(role[token] == _CLOSE)
        if depth == 0:
            return token
    return opening

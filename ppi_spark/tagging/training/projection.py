"""Carry a corpus's labels over to our tokens, as the set of labels that each token may have."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.tagged_text import TaggedText
from ppi_spark.kernels import Bytes
from ppi_spark.tagging.labels import (
    ENTITY_TYPES,
    OUTSIDE,
    POS_TAGS,
    Spans,
    labels_of_span,
)
from ppi_spark.tagging.training.crf import LabelSets
from ppi_spark.text.lexicon import hash_words
from ppi_spark.text.tokens import Numbers, Tokens, tokenise

ENTITY_LABELS = {name.lower(): number for number, name in enumerate(ENTITY_TYPES)}
GENE_LABELS = dict.fromkeys(("gene", "familyname", "geneorgeneproduct"), 0)
"""What corpora call the types, in lower case."""

ANY_LABEL = -1

_TAG_NAMES = {"-LRB-": "(", "-RRB-": ")"}
_MARK_TAGS = {"-": "HYPH", "/": "HYPH", "(": "(", "[": "(", ")": ")", "]": ")", ",": ","}
_PROTEIN = ENTITY_TYPES.index("protein")
_CELLS = ENTITY_TYPES.index("cell_line"), ENTITY_TYPES.index("cell_type")


@dataclass(frozen=True)
class Projection:
    """A corpus on our tokens. Each array has an entry for each labelled span."""

    corpus: TaggedText
    tokens: Tokens
    text: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    labels: list[str]

    @classmethod
    def of(cls, corpus: TaggedText) -> "Projection":
        passages = corpus.passages
        tokens = tokenise(
            pa.array([passage.text for passage in passages], pa.string()),
            breaks=np.array([passage.title_length for passage in passages]),
            split_sentences=not corpus.are_sentences,
        )
        if not len(tokens):
            raise InputError(f"{corpus.name}: has no text")
        spans = [span for passage in passages for span in passage.spans]
        text = np.repeat(np.arange(len(passages)), [len(passage.spans) for passage in passages])
        start, end = (np.array([span[side] for span in spans], np.int64) for side in (0, 1))
        return cls(corpus, tokens, text, start, end, [span.label for span in spans])

    @cached_property
    def covered(self) -> tuple[Numbers, Numbers]:
        return self.tokens.covering(self.text, self.start, self.end)

    def types(self, known: Mapping[str, int]) -> NDArray[np.int64]:
        """Each span's type, or -1."""
        return np.array([known.get(label.lower(), -1) for label in self.labels], np.int64)

    @cached_property
    def main_tokens(self) -> NDArray[np.int64]:
        """The token that stands for each span: its last that is not a mark, as in `IL-2-induced`."""
        first, stop = self.covered
        numbers = np.where(self.is_mark, -1, np.arange(len(self.tokens)))
        last_word = np.maximum.accumulate(numbers)[stop - 1]
        return np.where(last_word >= first, last_word, stop - 1)

    @cached_property
    def is_mark(self) -> Flags:
        is_word = pc.match_substring_regex(self.tokens.words.lower, r"[\pL\pN]")
        return ~is_word.to_numpy(zero_copy_only=False)[self.tokens.word]

    @cached_property
    def tag_sets(self) -> LabelSets:
        """The parts of speech that each span may have. GENIA gives some words two, and some none."""
        sets = {tag: _tag_set(_TAG_NAMES.get(tag, tag).split("|")) for tag in set(self.labels)}
        return np.array([sets[tag] for tag in self.labels], np.int64)


def head_of(corpus: TaggedText) -> str:
    """Which of the tagger's heads a corpus has labels for."""
    labels = [span.label for passage in corpus.passages for span in passage.spans]
    lower = {label.lower() for label in labels}
    if corpus.are_words:
        if sum(label in POS_TAGS for label in labels) > len(labels) / 2:
            return "pos"
    elif lower & GENE_LABELS.keys():
        return "genes"
    elif lower & ENTITY_LABELS.keys():
        return "entities"
    found, known = ", ".join(sorted(set(labels))[:8]) or "none", ", ".join([*ENTITY_LABELS, *GENE_LABELS])
    raise InputError(f"{corpus.name}: its labels ({found}) are not Penn parts of speech, nor any of {known}")


def allowed_tags(projection: Projection) -> LabelSets:
    """A word's tag goes to its main token. The other pieces may be any word that a compound holds."""
    tokens = projection.tokens
    allowed = np.where(projection.is_mark, _tag_set(["SYM"]), _tag_set(["NN", "JJ", "CD", "RB", "IN", "FW"]))
    for mark, tag in zip(hash_words(_MARK_TAGS), _MARK_TAGS.values(), strict=True):
        allowed[tokens.where(tokens.words.lower_hash == mark)] = _tag_set([tag])
    # Where several words make one token, as `IL - 2` does, the first decides.
    allowed[projection.main_tokens[::-1]] = projection.tag_sets[::-1]
    return np.where(allowed, allowed, ANY_LABEL)


def allowed_spans(projection: Projection, known: Mapping[str, int]) -> LabelSets:
    """Of mentions that overlap, the longest wins. One that a sentence's end cuts is left open."""
    tokens, types = projection.tokens, projection.types(known)
    firsts, stops = projection.covered
    allowed = np.full(len(tokens), 1 << OUTSIDE, np.int64)
    for span in np.argsort(firsts - stops, kind="stable"):
        first, stop = firsts[span], stops[span]
        if types[span] < 0 or first >= stop or (allowed[first:stop] != 1 << OUTSIDE).any():
            continue
        if tokens.sentence_of[first] != tokens.sentence_of[stop - 1]:
            allowed[first:stop] = ANY_LABEL
        else:
            allowed[first:stop] = 1 << labels_of_span(types[span], stop - first)
    return allowed


def allowed_entities_by_genes(projection: Projection, guesses: Bytes) -> LabelSets:
    """Entity labels for a corpus that marks only genes: a model's guesses, corrected by those genes.

    A gene that no guess touches is a protein. A guess that touches no gene is wrong if it is a
    protein with a name of its own, and otherwise may be right or wrong.
    """
    tokens, outside = projection.tokens, 1 << OUTSIDE
    genes = allowed_spans(projection, dict.fromkeys(GENE_LABELS, _PROTEIN))
    guessed = Spans.from_labels(guesses)
    allowed = 1 << guesses.astype(np.int64)
    has_capital = tokens.words.has_capital[tokens.word]
    for first, stop, kind in zip(guessed.first, guessed.stop, guessed.type, strict=True):
        if (genes[first:stop] == outside).all() and kind not in _CELLS:
            is_named = kind == _PROTEIN and has_capital[first:stop].any()
            allowed[first:stop] = outside if is_named else allowed[first:stop] | outside
    for first, stop in np.column_stack(projection.covered)[projection.types(GENE_LABELS) >= 0]:
        if (guesses[first:stop] == OUTSIDE).all():
            allowed[first:stop] = genes[first:stop]
    return allowed


def _tag_set(tags: Iterable[str]) -> int:
    return sum(1 << POS_TAGS.index(tag) for tag in set(tags) if tag in POS_TAGS)

"""KeyBT: find keywords, grow templates outwards from them, and keep the strong ones."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO, Flags, Floats, Indices, distinct, owners
from ppi_spark.text.vocabulary import count_columns
from ppi_spark.triage.families.skeletons import BARRIER, Skeletons
from ppi_spark.triage.families.statistics import TermCounts

KEYWORDS_PER_CLASS = 50
KEYWORD_CHI_SQUARE = 3.84
"""Significant at the 5% level."""
KEYWORD_SHARE = 0.02
"""A keyword is in this share of a class's documents. Rarer words make few templates."""
LONGEST_TEMPLATE = 7
FEWEST_DOCUMENTS = 3
TEMPLATES_PER_CLASS = 1000
WEAKEST_SCORE = 1.0


class ProposedTemplates(NamedTuple):
    keywords: list[str]
    candidates: list[str]
    """Templates whose matches are still to be counted, shortest first."""


def propose_templates(skeletons: Skeletons, labels: NDArray[Any]) -> ProposedTemplates:
    keywords = _keywords(skeletons, labels)
    return ProposedTemplates(skeletons.words.take(keywords).to_pylist(), _grow(skeletons, keywords))


def strong_templates(candidates: list[str], matches: TermCounts) -> Indices:
    """Which candidates to keep. One must outscore a template that it grew from, if it grew from any."""
    scores = matches.template_score()
    strength = dict(zip(candidates, np.abs(scores).tolist(), strict=True))
    rising: set[str] = set()
    for text in candidates:
        parents = [part for part in (text.partition(" ")[2], text.rpartition(" ")[0]) if part in strength]
        if not parents or any(part in rising and strength[text] > strength[part] for part in parents):
            rising.add(text)
    grown = np.array([text in rising for text in candidates], bool)
    return _extremes(scores, grown & (np.abs(scores) >= WEAKEST_SCORE), candidates, TEMPLATES_PER_CLASS)


def _keywords(skeletons: Skeletons, labels: NDArray[Any]) -> Indices:
    counts = TermCounts.of(count_columns(skeletons.elements, skeletons.offsets, len(skeletons.words)), labels)
    share = np.maximum(counts.positive / counts.positives, counts.negative / counts.negatives)
    eligible = (counts.chi_square() >= KEYWORD_CHI_SQUARE) & (share >= KEYWORD_SHARE)
    eligible[: BARRIER + 1] = False
    return _extremes(counts.ml(), eligible, skeletons.words.to_pylist(), KEYWORDS_PER_CLASS)


def _extremes(scores: Floats, eligible: Flags, names: list[str], each: int) -> Indices:
    """The highest positive scores and the lowest negative ones, in falling order. Names break ties."""
    ranked = np.array(sorted(np.flatnonzero(eligible), key=lambda row: (-scores[row], names[row])), np.intp)
    return np.concatenate((ranked[scores[ranked] > 0][:each], ranked[scores[ranked] < 0][-each:]))


def _grow(skeletons: Skeletons, keywords: Indices) -> list[str]:
    """Widen every keyword's window by one element at a time, for as long as the window recurs."""
    elements, document = skeletons.elements, owners(skeletons.offsets)
    words = np.array(skeletons.words.to_pylist(), object)
    starts = np.flatnonzero(np.isin(elements, keywords))
    candidates: list[str] = []
    for length in range(2, LONGEST_TEMPLATE + 1):
        # The last element of all is a barrier, so a window that starts at -1 is dropped like any other.
        starts = distinct(starts - 1, starts)
        windows = elements[starts[:, None] + np.arange(length)]
        whole = (windows != BARRIER).all(axis=1)
        starts, windows = starts[whole], windows[whole]
        hashes = (windows.astype(np.uint64) * GOLDEN_RATIO ** np.arange(length, dtype=np.uint64)).sum(axis=1)
        _, example, kind = np.unique(hashes, return_index=True, return_inverse=True)
        once_a_document = distinct(document[starts] << 32 | kind) & 0xFFFFFFFF
        recurs = np.bincount(once_a_document) >= FEWEST_DOCUMENTS
        templates = windows[example[recurs]]
        has_entity = (templates < BARRIER).any(axis=1)
        candidates += sorted(map(" ".join, words[templates[has_entity]]))
        starts = starts[recurs[kind]]
    return candidates

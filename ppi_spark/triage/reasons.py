"""Which stretches of an article moved its score, and by how much."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32, owners
from ppi_spark.formats.documents import document_text
from ppi_spark.kernels import kernel
from ppi_spark.text.normalise import normalise_with_origins
from ppi_spark.text.vocabulary import count_columns
from ppi_spark.text.words import word_spans
from ppi_spark.triage.families.family import ArticleBatch, Family, TemplateCounter, TextCounter

_PLACE = {"start": pa.int32(), "end": pa.int32()}
REASONS = pa.list_(
    pa.struct(
        _PLACE | {"text": pa.string(), "weight": pa.float32(), "kind": pa.string(), "template": pa.string()}
    )
)
"""`weight` is in log-odds; `kind` is "phrase" or "template"; `template` is null for a phrase."""
_CANDIDATES = pa.schema({"document": pa.int64(), **_PLACE, "weight": pa.float32(), "template": pa.string()})

LONGEST_PHRASE = 5
# A phrase takes in a neighbouring word whose contribution is at least this share of its strongest word's.
_NEIGHBOUR_SHARE = 0.3


class LinearFamily(NamedTuple):
    """A family, and a linear classifier's weight for each of its columns."""

    family: Family
    weights: Floats32

    def contributions(self, columns: NDArray[np.int32], offsets: NDArray[np.int64]) -> Floats:
        """What each occurrence of a term adds to its document's margin. Repeats split the term's total."""
        counts = count_columns(columns, offsets, self.family.width)
        each = self.family.weighting.apply(counts).values * self.weights[counts.columns] / counts.values
        return _look_up(columns, offsets, counts.offsets, counts.columns, each, counts.width)


def strongest_reasons(documents: pa.Table, families: Sequence[LinearFamily], limit: int) -> pa.Array:
    """A list of REASONS for each document. None repeats the words or the template of a stronger one."""
    articles, texts = ArticleBatch(documents), document_text(documents)
    found = pa.concat_tables([_phrases(texts, families), *_template_matches(articles, families)])
    found = found.take(np.lexsort((-np.abs(found["weight"]), found["document"]))).combine_chunks()
    rows, words = _distinct(found, texts.to_pylist(), limit)
    kept = found.take(np.array(rows, np.intp))
    kinds = pc.if_else(kept["template"].is_null(), "phrase", "template")
    columns = [kept["start"], kept["end"], words, kept["weight"], kinds, kept["template"]]
    reasons = pa.table(columns, schema=pa.schema(REASONS.value_type)).to_struct_array().combine_chunks()
    return pa.ListArray.from_arrays(np.searchsorted(kept["document"], np.arange(len(texts) + 1)), reasons)


def _distinct(found: pa.Table, texts: list[str], limit: int) -> tuple[list[int], list[str]]:
    """Each document's first few rows that repeat no earlier one, and their text."""
    starts, ends, templates = (found[name].to_numpy().tolist() for name in ("start", "end", "template"))
    bounds = np.searchsorted(found["document"], np.arange(len(texts) + 1)).tolist()
    chosen: dict[int, str] = {}
    for text, (first, stop) in zip(texts, pairwise(bounds), strict=True):
        seen: set[str] = set()
        matches: list[int] = []
        for row in range(first, stop):
            if len(seen) == limit:
                break
            start, end, template = starts[row], ends[row], templates[row]
            key = template or text[start:end].lower()
            # Phrases are grown apart, so only matches can overlap.
            if key in seen or (template and any(starts[old] < end and start < ends[old] for old in matches)):
                continue
            seen.add(key)
            chosen[row] = text[start:end]
            if template:
                matches.append(row)
    return list(chosen), list(chosen.values())


def _phrases(texts: pa.Array, families: Sequence[LinearFamily]) -> pa.Table:
    normalised, origins = normalise_with_origins(texts)
    words = word_spans(normalised, 1)
    contributions = np.zeros(len(words.starts))
    for linear in families:
        if isinstance(counter := linear.family.counter, TextCounter):
            keys, offsets = counter.terms.of(normalised)
            spans, own = (
                counter.terms.spans(normalised),
                linear.contributions(counter.vocabulary.find(keys), offsets),
            )
            _add_to_words(own, spans.starts, spans.ends, words.starts, words.ends, contributions)
    document = owners(words.offsets)
    first, last, weight = _grow_phrases(
        contributions, np.argsort(-np.abs(contributions), kind="stable"), document
    )
    start, end = origins[words.starts[first]], origins[words.ends[last] - 1] + 1
    return pa.table(
        [document[first], start, end, weight, pa.nulls(len(first), pa.string())], schema=_CANDIDATES
    )


def _template_matches(articles: ArticleBatch, families: Sequence[LinearFamily]) -> Iterator[pa.Table]:
    for linear in families:
        if isinstance(counter := linear.family.counter, TemplateCounter):
            skeletons, sources = articles.skeletons_and_sources
            matches, tokens = counter.templates.match(skeletons), articles.tagged.tokens
            weight = linear.contributions(matches.template, matches.offsets).astype(np.float32)
            start, end = tokens.start[sources[matches.first, 0]], tokens.end[sources[matches.last, 1]]
            names = pa.array(counter.templates.texts, pa.string()).take(matches.template)
            found = pa.table([owners(matches.offsets), start, end, weight, names], schema=_CANDIDATES)
            yield found.filter(weight != 0)


@kernel
def _look_up(
    sought: NDArray[np.int32],
    sought_offsets: NDArray[np.int64],
    offsets: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: Floats32,
    width: int,
) -> Floats:
    """For each row, the values of its `sought` columns, which must be stored in it. Column -1 gives 0."""
    found, dense_row = np.empty(len(sought), np.float64), np.zeros(width + 1, np.float64)
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            dense_row[columns[at] + 1] = values[at]
        for at in range(sought_offsets[row], sought_offsets[row + 1]):
            found[at] = dense_row[sought[at] + 1]
    return found


@kernel
def _add_to_words(
    contributions: Floats,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    word_starts: NDArray[np.int64],
    word_ends: NDArray[np.int64],
    word_contributions: Floats,
) -> None:
    """Add each term's contribution to the words that it covers, by the number of their characters in it."""
    first = 0
    for term in range(len(contributions)):
        if not contributions[term]:
            continue
        while first < len(word_ends) and word_ends[first] <= starts[term]:
            first += 1
        stop, letters = first, 0
        while stop < len(word_starts) and word_starts[stop] < ends[term]:
            letters += min(ends[term], word_ends[stop]) - max(starts[term], word_starts[stop])
            stop += 1
        for word in range(first, stop):
            covered = min(ends[term], word_ends[word]) - max(starts[term], word_starts[word])
            word_contributions[word] += contributions[term] * covered / letters


@kernel
def _grow_phrases(
    contributions: Floats, strongest_first: NDArray[np.int64], document: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats32]:
    """Grow a phrase from each strongest unused word. Gives their first and last words, and their weights."""
    firsts, lasts = np.empty(len(contributions), np.int64), np.empty(len(contributions), np.int64)
    weights = np.empty(len(contributions), np.float32)
    free = contributions != 0
    size = 0
    for centre in strongest_first:
        if not free[centre]:
            continue
        first, last, weight = centre, centre, contributions[centre]
        free[centre] = False
        for _ in range(LONGEST_PHRASE - 1):
            best, best_share = -1, _NEIGHBOUR_SHARE
            for word in (first - 1, last + 1):
                beside = 0 <= word < len(contributions) and free[word] and document[word] == document[centre]
                if beside and contributions[word] / contributions[centre] >= best_share:
                    best, best_share = word, contributions[word] / contributions[centre]
            if best >= 0:
                first, last, weight = min(first, best), max(last, best), weight + contributions[best]
                free[best] = False
        firsts[size], lasts[size], weights[size] = first, last, weight
        size += 1
    return firsts[:size], lasts[:size], weights[:size]

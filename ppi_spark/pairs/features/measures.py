"""The dense features of a pair, for the trees: distances, counts of cues, its path, and its rivals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Integers
from ppi_spark.pairs.candidates import numbered, numbered_unordered
from ppi_spark.pairs.syntax.analysis import KEYWORD_REACH, Analysis
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.outline import FINITE_VERBS, Outline
from ppi_spark.text.flags import count_between, running_count

Measures = Iterator[tuple[str, NDArray[Any]]]
Measured = dict[str, NDArray[Any]]

_PATH_CUES = (*list(Cue)[: Cue.REGULATE], Cue.PART, Cue.EXPRESS, Cue.COMPARE)
_TAGS_BETWEEN = {
    "verbs": FINITE_VERBS,
    "commas": ",",
    "conjunctions": "CC",
    "prepositions": "IN TO",
    "colons": ":",
    "brackets": "( )",
    "relatives": "WDT WP WP$ WRB",
}
_WORDS_BETWEEN = {"hyphen": "-", "slash": "/"} | {
    word: word for word in ("with", "between", "by", "of", "to", "in", "and", "or", "as")
}
_RELATIONS_ON_PATH = {
    "subjects": "nsubj nsubjpass",
    "objects": "dobj",
    "conjuncts": "conj",
    "appositions": "appos",
    "clauses": "advcl ccomp parataxis",
    "prepositions": "prep",
}


def measures(analysis: Analysis) -> Measures:
    yield from _of_names(analysis.outline)
    yield from _of_words(analysis.outline)
    yield from _of_keyword(analysis)
    yield from _of_path(analysis)


def _of_names(outline: Outline) -> Measures:
    candidates, a, b = outline.candidates, outline.a, outline.b
    mentions, (first, last) = candidates.mentions, outline.lists
    names, lists = running_count(outline.is_name), outline.lists_before
    yield "distance", b - a + 1
    yield "list_distance", np.maximum(first[b] - last[a], 0) + 1
    yield "sentence_length", outline.stop - outline.start
    yield "sentence_names", names[outline.stop] - names[outline.start]
    yield "sentence_lists", lists[outline.stop] - lists[outline.start]
    yield "names_between", count_between(outline.is_name, a, b)
    yield "lists_between", lists[b + 1] - lists[a + 1]
    yield "lists_before", lists[first[a]] - lists[outline.start]
    yield "lists_after", lists[outline.stop] - lists[b + 1]
    yield "units_before", a - outline.start
    yield "units_after", outline.stop - b
    for side, mention, unit in (("a", candidates.a, a), ("b", candidates.b, b)):
        yield f"{side}_list_size", names[last[unit] + 1] - names[first[unit]]
        yield f"{side}_list_place", names[unit] - names[first[unit]]
        yield f"{side}_bracket_depth", outline.brackets.depth[unit]
        yield f"{side}_nested_start", mentions.first[mention] - outline.first_token[unit]
        yield f"{side}_nested_end", outline.token[unit] + 1 - mentions.stop[mention]
        yield f"{side}_tokens", mentions.stop[mention] - mentions.first[mention]

    tokens = candidates.tagged.tokens
    opening = tokens.words.stem_start_hash(2)[tokens.word[mentions.first]]
    last_word = tokens.words.lower_hash[tokens.word[mentions.stop - 1]]
    yield "names_start_alike", opening[candidates.a] == opening[candidates.b]
    yield "names_end_alike", last_word[candidates.a] == last_word[candidates.b]


def _of_words(outline: Outline) -> Measures:
    a, b, start, stop = outline.a, outline.b, outline.start, outline.stop
    first, last = outline.lists
    before, after = np.maximum(first[a] - KEYWORD_REACH, start), np.minimum(last[b] + KEYWORD_REACH, stop)
    for cue in (*_PATH_CUES, Cue.NEGATE, Cue.CONTRAST):
        name, running = cue.name.lower(), running_count(outline.cue == cue)
        yield f"{name}_cues_between", running[b] - running[a]
        if cue <= Cue.PARTNER:
            yield f"{name}_cues_before", running[a] - running[before]
            yield f"{name}_cues_after", running[after] - running[b]
            yield f"{name}_cues_in_sentence", running[stop] - running[start]
    yield "keywords_between", count_between(outline.is_keyword, a, b)
    for name, tags in _TAGS_BETWEEN.items():
        yield f"{name}_between", count_between(outline.tagged_as(tags), a, b)
    for name, word in _WORDS_BETWEEN.items():
        yield f"{name}_between", count_between(outline.reads(word), a, b)
    yield "between_before", count_between(outline.reads("between"), before - 1, a)
    yield "respectively", count_between(outline.reads("respectively"), start - 1, stop)
    classes = _classes(outline)
    for side, unit in (("a", a), ("b", b)):
        yield f"class_before_{side}", outline.near(classes, first[unit] - 1)
        yield f"class_after_{side}", outline.near(classes, last[unit] + 1)


def _of_keyword(analysis: Analysis) -> Measures:
    outline, keyword = analysis.outline, analysis.keyword
    yield "keyword_class", analysis.keyword_cue
    yield "keyword_form", outline.near(outline.form, keyword)
    yield "keyword_after_a", (keyword >= 0) * (keyword - outline.a)
    yield "keyword_before_b", (keyword >= 0) * (outline.b - keyword)
    yield "negated", analysis.under_negation
    yield "speculated", analysis.speculated
    yield "aliases", analysis.aliases
    yield "same_entity", analysis.same_entity


def _of_path(analysis: Analysis) -> Measures:
    outline, paths = analysis.outline, analysis.paths
    units, core = paths.units, paths.in_core
    yield "path_length", np.diff(paths.offsets)
    yield "path_rise", paths.top - paths.first
    yield "path_fall", paths.last - paths.top
    yield "core_length", paths.core_length
    yield "core_words", paths.count(core & (outline.form[units] > 0))
    yield "core_names", paths.count(core & outline.is_name[units])
    yield "core_verbs", paths.count(core & outline.tagged_as(FINITE_VERBS)[units])
    yield "core_keywords", paths.count(core & outline.is_keyword[units])
    cues = outline.cue[units] * core
    for cue in _PATH_CUES:
        yield f"{cue.name.lower()}_cues_on_path", paths.count(cues == cue)
    for name, relations in _RELATIONS_ON_PATH.items():
        yield f"{name}_on_path", paths.count((paths.side != 0) & paths.hangs_by(relations)[units])
    for word in ("with", "by", "in"):
        yield f"{word}_on_path", paths.count(outline.reads(word)[units])
    top, above = paths.governors(1)
    yield "top_class", outline.cue[top]
    yield "top_form", outline.form[top]
    yield "class_above_top", outline.near(_classes(outline), above)
    for name, unit in (("a", units[paths.first]), ("b", units[paths.last]), ("top", top)):
        yield f"{name}_relation", paths.relation[unit]


def rival_measures(analysis: Analysis) -> Measures:
    """A name's partner is usually its nearest, and of two mentions of one gene only the nearer counts."""
    outline = analysis.outline
    candidates, apart = outline.candidates, ~outline.listed
    a, b, mentions = candidates.a, candidates.b, candidates.mentions
    gene = numbered(candidates.tagged.tokens.sentence_of[mentions.first], mentions.entity)
    repeats = np.bincount(gene)[gene]
    yield "a_repeats", repeats[a]
    yield "b_repeats", repeats[b]
    genes = numbered_unordered(gene[a], gene[b])
    for name, length in (("distance", outline.b - outline.a), ("path", analysis.paths.core_length)):
        yield f"{name}_over_shortest_of_genes", length - _least(length, genes, len(genes))[genes]
        shortest = _least(np.tile(length[apart], 2), np.append(a[apart], b[apart]), len(gene))
        yield f"{name}_over_shortest_of_a", np.where(apart, length - shortest[a], -1)
        yield f"{name}_over_shortest_of_b", np.where(apart, length - shortest[b], -1)


def _least(values: Integers, groups: Integers, count: int) -> Integers:
    least = np.full(count, np.iinfo(np.int64).max)
    np.minimum.at(least, groups, values)
    return least


def _classes(outline: Outline) -> Integers:
    """A unit's class of cue, or else its part of speech."""
    return np.where(outline.cue > 0, outline.cue, outline.pos + len(Cue) + 1)

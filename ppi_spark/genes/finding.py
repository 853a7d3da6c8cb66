"""Adds to the tagger's gene spans the names that it missed and that are safe to add."""

import numpy as np
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, among, ranges
from ppi_spark.genes.abbreviations import MAX_NAME_CHARACTERS, Definitions
from ppi_spark.genes.dictionary import SYNONYM, GeneDictionary
from ppi_spark.genes.keys import paired
from ppi_spark.genes.non_proteins import UNTAGGED, are_partners, without_tags
from ppi_spark.genes.spans import (
    Names,
    join_endings,
    listed_names,
    span_limits,
    token_shapes,
    with_late_endings,
)
from ppi_spark.tagging.labels import OTHER, Spans
from ppi_spark.text.flags import looked_up
from ppi_spark.text.tokens import Numbers, Tokens

# Three letters and then a digit make few words but genes' symbols.
_SYMBOL_LIKE = r"^[A-Za-z]{3,}-?\d\w*$"
_MOST_EXTRA_TOKENS = 3
_NOT_PART_OF_NAME = "protein gene antigen subunit isoform a as is in on or to by at an it be of no do induced"
_BREAKS = """
    , ; : ( ) / . and or but with from by in on at as is are was were has have can may that which the to
    expression levels cells
"""
_NAME_LIKE = r"^.+[A-Z\d]|^[A-Z][a-z]{2}$"


def find_names(tokens: Tokens, tagged: Spans, definitions: Definitions, dictionary: GeneDictionary) -> Names:
    kinds = np.full(len(tokens), UNTAGGED, np.int8)
    inside, span = ranges(tagged.first, tagged.stop)
    kinds[inside] = tagged.type[span]
    shapes = token_shapes(tokens)
    tagged = join_endings(tokens, shapes, tagged.where(tagged.type != OTHER))
    first, stop = tagged.first, tagged.stop
    if len(dictionary.keys):
        stop = _lengthened(tokens, tagged, dictionary)
        first = _with_prefixes(tokens, first, stop, dictionary)
    first, stop = without_tags(tokens, first, _with_last_bracket(tokens, first, stop))
    defined = _defined_genes(tokens, tagged, definitions, dictionary)
    first, stop = _with(first, stop, definitions.short_first[defined], definitions.short_stop[defined])
    words = _lone_names(tokens, first, stop, _safe_words(tokens, dictionary))
    first, stop = _with(first, stop, words, words + 1)
    named = tokens.end[stop - 1] - tokens.start[first] <= MAX_NAME_CHARACTERS
    first, stop = first[named], stop[named]
    whole = stop - first > 1
    whole[whole] = dictionary.has(tokens.span_text(first[whole], stop[whole]))
    names = listed_names(tokens, shapes, first, stop, whole, kinds)
    names = with_late_endings(tokens, names, definitions)
    return names.where(are_partners(tokens, names, kinds, definitions, dictionary))


def _with_last_bracket(tokens: Tokens, first: Numbers, stop: Numbers) -> Numbers:
    """Where each span ends once `alpha(v)beta` has taken in the `(3)` that touches it."""
    spans = np.flatnonzero((stop + 3 <= span_limits(tokens, first)) & (stop - first > 3))
    end, word, opens, closes = stop[spans], tokens.word, tokens.words.among("("), tokens.words.among(")")
    stop = stop.copy()
    stop[spans[closes[word[end - 2]] & tokens.glued[end] & opens[word[end]] & closes[word[end + 2]]]] += 3
    return stop


def _lengthened(tokens: Tokens, tagged: Spans, dictionary: GeneDictionary) -> Numbers:
    """Where each span ends once it takes in the rest of a listed name: `Fas` in `Fas ligand`."""
    limits = span_limits(tokens, tagged.first)
    is_word = tokens.words.matching(r"^\w")
    can_end = is_word & ~tokens.words.among(_NOT_PART_OF_NAME)
    stops = tagged.stop.copy()
    is_break, growing = tokens.words.among(_BREAKS), np.arange(len(tagged))
    for extra in range(1, _MOST_EXTRA_TOKENS + 1):
        growing = growing[tagged.stop[growing] + extra <= limits[growing]]
        growing = growing[~is_break[tokens.word[tagged.stop[growing] + extra - 1]]]
        spans = growing[can_end[tokens.word[tagged.stop[growing] + extra - 1]]]
        spans = spans[dictionary.has(tokens.span_text(tagged.first[spans], tagged.stop[spans] + extra))]
        stops[spans] = tagged.stop[spans] + extra
    return stops


def _with_prefixes(tokens: Tokens, first: Numbers, stop: Numbers, dictionary: GeneDictionary) -> Numbers:
    """Where each span starts once it takes in the start of a listed name: `WASP` in `N-WASP`."""
    spans = np.flatnonzero(tokens.glued[first] & (first - 2 >= np.append(0, stop[:-1])))
    spans = spans[tokens.words.among("-")[tokens.word[first[spans] - 1]] & tokens.glued[first[spans] - 1]]
    first = first.copy()
    first[spans[dictionary.has(tokens.span_text(first[spans] - 2, stop[spans]))]] -= 2
    return first


def _defined_genes(
    tokens: Tokens, tagged: Spans, definitions: Definitions, dictionary: GeneDictionary
) -> Flags:
    """Whether each long form was tagged, or names the same gene as its short form."""
    long = dictionary.find(tokens.span_text(definitions.long_first, definitions.long_stop))
    short = dictionary.find(tokens.span_text(definitions.short_first, definitions.short_stop))
    agree = among(paired(long.sought, long.gene), np.sort(paired(short.sought, short.gene)))
    tagged_spans = np.sort(paired(tagged.first, tagged.stop))
    defined = among(paired(definitions.long_first, definitions.long_stop), tagged_spans)
    defined[long.sought[agree & dictionary.coding[long.gene]]] = True
    return defined


def _safe_words(tokens: Tokens, dictionary: GeneDictionary) -> Flags:
    words = tokens.words.cased
    shaped = np.flatnonzero(pc.match_substring_regex(words, _SYMBOL_LIKE))
    hits = dictionary.find(words.take(shaped))
    safe = np.zeros(len(words), np.bool_)
    safe[shaped[hits.sought[(hits.kind < SYNONYM) & dictionary.coding[hits.gene]]]] = True
    return safe


def _lone_names(tokens: Tokens, first: Numbers, stop: Numbers, is_safe: Flags) -> Integers:
    """The tokens outside the spans whose word is safe, or stands as a whole name elsewhere in its text."""
    single = first[stop - first == 1]
    is_named = np.bincount(tokens.word[single], minlength=len(tokens.words)) > 0
    is_named[is_named] = pc.match_substring_regex(tokens.words.cased.filter(is_named), _NAME_LIKE)
    is_asked = looked_up(is_safe | is_named, tokens.word)
    is_asked[ranges(first, stop)[0]] = False
    asked = np.flatnonzero(is_asked)
    names, sought = (paired(tokens.text_of[some], tokens.word[some]) for some in (single, asked))
    return asked[is_safe[tokens.word[asked]] | among(sought, np.sort(names))]


def _with(
    first: Numbers, stop: Numbers, more_first: Integers, more_stop: Integers
) -> tuple[Numbers, Numbers]:
    """The spans, and those of some more that overlap nothing, in order."""
    free = np.append(first, np.iinfo(np.int32).max)[np.searchsorted(stop, more_first, "right")] >= more_stop
    free[1:] &= more_first[1:] >= np.maximum.accumulate(more_stop)[:-1]
    places = np.searchsorted(first, more_first[free])
    return np.insert(first, places, more_first[free]), np.insert(stop, places, more_stop[free])

"""Groups the mentions of a text that it says are one thing."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, among, ranges
from ppi_spark.genes.abbreviations import Definitions
from ppi_spark.genes.dictionary import SYMBOL, USUAL_NAME, GeneDictionary
from ppi_spark.genes.families import SHORT_NAME
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.spans import Names
from ppi_spark.text.tokens import Tokens

_NAMING = "called known termed named aka formerly designated referred alias dubbed"
_AROUND_NAMING = "( [ , also as to previously now otherwise originally which is protein ' \""


class Groups(NamedTuple):
    """Mentions of one thing in one text. A group's number is that of the mention that names it."""

    of_mention: Integers
    spellings: Integers
    """One mention for each distinct name in each text."""
    long_forms: pa.Array
    """What the text defines short names as, tagged or not."""
    long_form_group: Integers
    long_form_tagged: Flags


def group_names(tokens: Tokens, names: Names, definitions: Definitions, dictionary: GeneDictionary) -> Groups:
    text = tokens.text_of[names.first]
    keys = paired(text, names.keys)
    distinct, spellings, spelling_of = np.unique(keys, return_index=True, return_inverse=True)

    short_keys = name_keys(tokens.span_text(definitions.short_first, definitions.short_stop))
    short = _places(distinct, paired(tokens.text_of[definitions.long_first], short_keys))
    long_first, long_stop = definitions.long_first[short >= 0], definitions.long_stop[short >= 0]
    short = short[short >= 0]
    # In "inhibitor of NF-kB (IkB)" the mention before the bracket is only a part of the long form.
    long = _places(names.stop, long_stop)
    is_long = (long >= 0) & (names.first[long] <= long_first)

    leader: Integers = np.arange(len(distinct))
    renamed = np.append(_side_by_side(tokens, names, dictionary), _renamed(tokens, names))
    renamed = renamed[~among(renamed, np.sort(long[is_long]))]
    leader[spelling_of[renamed + 1]] = spelling_of[renamed]
    leader[spelling_of[long[is_long]]] = short[is_long]
    leader = _roots(leader)
    long_forms = tokens.span_text(long_first, long_stop)
    return Groups(spellings[leader][spelling_of], spellings, long_forms, spellings[leader][short], long >= 0)


def _side_by_side(tokens: Tokens, names: Names, dictionary: GeneDictionary) -> Integers:
    """The mentions that are followed by another name of one gene: `synaptotagmin 1 (p65)`, `TTK/Mps1`."""
    before = np.flatnonzero(names.first[1:] == names.stop[:-1] + 1)
    before = before[tokens.words.among("( /")[tokens.word[names.stop[before]]]]
    bare = (
        pc.replace_substring_regex(names.text.take(rows), "^h([A-Z][a-z])", r"\1")
        for rows in (before, before + 1)
    )
    one, other = map(dictionary.find, bare)
    _, row, other_row = np.intersect1d(
        paired(one.sought, one.gene), paired(other.sought, other.gene), return_indices=True
    )
    # A slash also joins two partners, which may share an old name. So one name must be the gene's own, and
    # the two must not be the symbols of two genes.
    is_own = (one.kind[row] <= USUAL_NAME) | (other.kind[other_row] <= USUAL_NAME)
    own, other_own = (paired(hits.sought, dictionary.taxon[hits.gene]) for hits in (one, other))
    are_two = (one.kind == SYMBOL) & np.isin(own, other_own[other.kind == SYMBOL])
    found = before[one.sought[row]]
    is_whole = tokens.end[names.stop[found + 1] - 1] - tokens.start[names.first[found + 1]] > SHORT_NAME
    is_bracketed = tokens.words.among("(")[tokens.word[names.stop[found]]]
    return found[is_bracketed | is_own & is_whole & ~np.isin(one.sought[row], one.sought[are_two])]


def _renamed(tokens: Tokens, names: Names) -> Integers:
    """The mentions that the next one is another name for: `A (also called B)`."""
    naming = tokens.where(tokens.words.among(_NAMING))
    after = np.searchsorted(names.first, naming)
    between = (after > 0) & (after < len(names.first))
    before = after[between] - 1
    before = before[names.stop[before] <= naming[between]]
    inside, gap = ranges(names.stop[before], names.first[before + 1])
    fits = tokens.words.among(f"{_NAMING} {_AROUND_NAMING}")[tokens.word[inside]]
    clear = np.bincount(gap[~fits], minlength=len(before)) == 0
    sentence = tokens.sentence_of[names.first]
    return before[clear & (sentence[before] == sentence[before + 1])]


def _roots(leader: Integers) -> Integers:
    """Where each chain of leaders ends. Two names that each define the other end at the first."""
    leader = np.where(leader[leader] == np.arange(len(leader)), np.minimum(leader, leader[leader]), leader)
    leader = leader[leader]
    return leader[leader]


def _places(ordered: Integers, sought: Integers) -> Integers:
    """Where each value is in a sorted array, or -1."""
    return np.where(among(sought, ordered), np.searchsorted(ordered, sought), -1)

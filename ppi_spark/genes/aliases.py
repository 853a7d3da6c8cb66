"""Groups the mentions of a text that it says are one thing."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Integers, among, ranges
from ppi_spark.genes.abbreviations import Definitions
from ppi_spark.genes.dictionary import GeneDictionary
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
    renamed = np.append(_bracketed(tokens, names, dictionary), _renamed(tokens, names))
    renamed = renamed[~among(renamed, np.sort(long[is_long]))]
    leader[spelling_of[renamed + 1]] = spelling_of[renamed]
    leader[spelling_of[long[is_long]]] = short[is_long]
    leader = _roots(leader)
    long_forms = tokens.span_text(long_first, long_stop)
    return Groups(spellings[leader][spelling_of], spellings, long_forms, spellings[leader][short], long >= 0)


def _bracketed(tokens: Tokens, names: Names, dictionary: GeneDictionary) -> Integers:
    """The mentions that are followed, in brackets, by another name of one gene: `synaptotagmin 1 (p65)`."""
    before = np.flatnonzero(names.first[1:] == names.stop[:-1] + 1)
    before = before[tokens.words.among("(")[tokens.word[names.stop[before]]]]
    one, other = (dictionary.find(names.text.take(rows)) for rows in (before, before + 1))
    return before[one.sought[among(paired(one.sought, one.gene), np.sort(paired(other.sought, other.gene)))]]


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

"""Finds the abbreviations that a text defines: `estrogen receptor (ER)`.

The rule is that of Schwartz and Hearst (2003): the short form's letters occur in order in the long
form, and its first letter starts a word.
"""

from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import Flags
from ppi_spark.genes.keys import Keys, name_keys, paired
from ppi_spark.kernels import Bytes, Offsets, kernel
from ppi_spark.tagging.labels import Spans
from ppi_spark.text.tokens import Numbers, Tokens

MAX_NAME_CHARACTERS = 200
"""Longer runs of text are neither gene names nor long forms."""

_MOST_SHORT_TOKENS = 5
_LONGEST_SHORT_FORM = 16


class Definitions(NamedTuple):
    """Runs of tokens, in the order of the text. The short form starts just after `long_stop`."""

    long_first: Numbers
    long_stop: Numbers
    short_stop: Numbers

    @property
    def short_first(self) -> Numbers:
        return self.long_stop + 1


def find_definitions(tokens: Tokens) -> Definitions:
    brackets = tokens.where(tokens.words.among("( ["))
    sentence = tokens.sentence_of[brackets]
    long_first, short_stop = _match(
        brackets,
        tokens.sentence_offsets[sentence],
        tokens.sentence_offsets[sentence + 1],
        tokens.word,
        tokens.words.among(") ] , ;"),
        tokens.words.lower_data,
        tokens.words.offsets,
    )
    found = (long_first >= 0) & (tokens.end[brackets - 1] - tokens.start[long_first] <= MAX_NAME_CHARACTERS)
    return Definitions(long_first[found], brackets[found].astype(np.int32), short_stop[found])


def at_first_use(tokens: Tokens, definitions: Definitions, tagged: Spans, in_body: Flags) -> Definitions:
    """Those of an abstract, and those at which a body first uses a name that its abstract does not define.

    A body has so many brackets that some fit by chance, as in "cells with an empty vector (CAV1)".
    """

    def keys(first: Numbers, stop: Numbers) -> Keys:
        return paired(tokens.text_of[first], name_keys(tokens.span_text(first, stop)))

    short, short_keys = definitions.short_first, keys(definitions.short_first, definitions.short_stop)
    used = tagged.where(in_body[tagged.first])
    name = np.unique(np.append(short_keys, keys(used.first, used.stop)), return_inverse=True)[1]
    first_use = np.full(len(name), len(tokens))
    np.minimum.at(first_use, name, np.append(short, used.first))
    kept = ~in_body[short] | (first_use[name[: len(short)]] == short)
    return Definitions._make(column[kept] for column in definitions)


@kernel
def _match(
    brackets: Offsets,
    floors: Offsets,
    ceilings: Offsets,
    word: Numbers,
    closes: Flags,
    data: Bytes,
    offsets: Offsets,
) -> tuple[Numbers, Numbers]:
    long_first = np.full(len(brackets), -1, np.int32)
    short_stop = np.zeros(len(brackets), np.int32)
    letters = np.empty(_LONGEST_SHORT_FORM + 1, np.uint8)
    for row in range(len(brackets)):
        stop, left = brackets[row] + 1, 0
        limit = min(stop + _MOST_SHORT_TOKENS + 1, ceilings[row])
        while stop < limit and not closes[word[stop]]:
            for at in range(offsets[word[stop]], offsets[word[stop] + 1]):
                # Digits are skipped, as a long form may spell them out or move them.
                if 97 <= data[at] <= 122 and left <= _LONGEST_SHORT_FORM:
                    letters[left] = data[at]
                    left += 1
            stop += 1
        if stop == limit or not 2 <= left <= _LONGEST_SHORT_FORM:
            continue
        token, floor = brackets[row], max(floors[row], brackets[row] - 2 * left - 5)
        while left and token > floor:
            token -= 1
            start = offsets[word[token]]
            for at in range(offsets[word[token] + 1] - 1, start - 1, -1):
                if left and data[at] == letters[left - 1] and (left > 1 or at == start):
                    left -= 1
        if not left:
            long_first[row], short_stop[row] = token, stop
    return long_first, short_stop

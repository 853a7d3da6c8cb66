"""Finds the mutation that a sentence ties to a pair, as in "the R93E mutant of A does not bind B"."""

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Integers, ranges
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.text.flags import count_between, running_count
from ppi_spark.text.tokens import Tokens

_LETTER = "[ACDEFGHIKLMNPQRSTVWY]"
_RESIDUE = "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)"
_NOTATION = rf"^(?:{_LETTER}\d{{2,4}}{_LETTER}|{_RESIDUE}-?\d+{_RESIDUE}|Delta-?[A-Z\d]\w*)$"
_WORDS = "mutant mutation mutate substitution deletion truncation truncate"
_REACH = 3
"""How far after the pair a mutation may stand, unless it is said to change the interaction."""
_UNNAMED = 100


def mutations_of(outline: Outline, keyword: Integers) -> Integers:
    """For each pair, the token that names its mutation, or -1. `R93E` is preferred to `mutant`."""
    token, is_notation = _mutation_tokens(outline)
    is_mutation = token >= 0
    rank = running_count(is_mutation)
    places, pair = ranges(rank[outline.start], rank[outline.stop])
    unit, a, b = np.flatnonzero(is_mutation)[places], outline.a[pair], outline.b[pair]

    end = np.maximum(outline.lists.last[b], keyword[pair])
    breaks = outline.reads("; whereas while although however")
    changes = (outline.cue == Cue.LOWER) | (outline.cue == Cue.RAISE) | outline.reads("lose lost")
    changed = (count_between(changes, end, unit) > 0) & (
        count_between(outline.tagged_as("CC"), end, unit) == 0
    )
    close = (unit - end <= _REACH) & (count_between(outline.tagged_as(", CC"), end, unit) == 0)
    tied = (close | changed) & (count_between(breaks, np.minimum(unit, a), np.maximum(unit, a)) == 0)
    cost = np.minimum(np.abs(unit - a), np.abs(unit - b)) + _UNNAMED * ~is_notation[unit]
    best = np.full(len(outline.a), np.iinfo(np.int64).max)
    np.minimum.at(best, pair[tied], ((cost << 32) + token[unit])[tied])
    return best.astype(np.int32)  # The low half: the token, or all ones where there was none.


def spelt_out(tokens: Tokens, token: Integers) -> pa.Array:
    """Each mutation as it is written, with the others of its mutant: `L22Q/W23S`."""
    is_notation, is_joint = tokens.words.matching(_NOTATION, cased=True), tokens.words.among("/ - + , :")
    edges = []
    for step in (-1, 1):
        edge, rows = token.copy(), np.flatnonzero(is_notation[tokens.word[token]])
        while len(rows):
            joint, other = (np.clip(edge[rows] + reach * step, 0, len(tokens) - 1) for reach in (1, 2))
            goes_on = is_joint[tokens.word[joint]] & is_notation[tokens.word[other]]
            rows = rows[goes_on & tokens.glued[joint] & tokens.glued[np.maximum(other, edge[rows])]]
            edge[rows] += 2 * step
        edges.append(edge)
    return tokens.span_text(edges[0], edges[1] + 1)


def _mutation_tokens(outline: Outline) -> tuple[Integers, Flags]:
    """For each unit, its token that tells of a mutation or else -1, and whether that is like `R93E`."""
    tokens = outline.candidates.tagged.tokens
    written = tokens.words.matching(_NOTATION, cased=True)[tokens.word[outline.token]]
    # S100B is a protein and T47D a cell line, but a mutation may be tagged as the end of a name.
    is_notation = written & ~(outline.is_name & (outline.first_token == outline.token))
    is_notation &= ~outline.before(outline.reads("cell"))
    lacks_part = outline.reads("lacking") & outline.tagged_as("VBG") & outline.after(outline.is_name)
    return np.where(is_notation | outline.reads(_WORDS) | lacks_part, outline.token, -1), is_notation

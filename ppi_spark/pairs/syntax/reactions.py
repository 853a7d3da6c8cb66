"""Which reaction a sentence names for a pair, and which partner its grammar makes the enzyme."""

import numpy as np

from ppi_spark.arrays import Flags, Integers, ranges
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.pairs.syntax.reaction_words import BINDING, UNNAMED, reaction_words
from ppi_spark.text.flags import count_between

# What counts against a word as the name of a pair's reaction, beside its distance in tokens.
_ENZYME_NOUN, _OTHER_SENTENCE = 15, 60


def nearest_reactions(outline: Outline, keyword: Integers, pairs: Integers) -> Integers:
    """For each of some pairs, the reaction that its text names nearest to its keyword, or else UNNAMED."""
    tokens = outline.candidates.tagged.tokens
    reaction, is_enzyme = reaction_words(tokens.words)
    centre = outline.token[np.where(keyword >= 0, keyword, outline.b)[pairs]]
    naming, text = tokens.where(reaction != BINDING), tokens.text_of[centre]
    rank = np.searchsorted(naming, tokens.text_firsts)
    places, pair = ranges(rank[text], rank[text + 1])
    token = naming[places]
    cost = np.abs(token - centre[pair]) + _ENZYME_NOUN * is_enzyme[tokens.word[token]]
    cost += _OTHER_SENTENCE * (tokens.sentence_of[token] != tokens.sentence_of[centre[pair]])
    best = np.full(len(centre), (1 << 62) + UNNAMED)
    np.minimum.at(best, pair, (cost << 8) + reaction[tokens.word[token]])
    return best & 0xFF


def b_acts(outline: Outline, keyword: Integers) -> Flags:
    """Whether each pair reads like "A is cleaved by B" or "A is a substrate of B"."""
    a, b = outline.a, outline.b
    agent = count_between(outline.reads("by"), np.clip(keyword, a, b), b) > 0
    substrate = outline.reads("substrate target") & outline.before(outline.reads("of for"))
    return agent | (count_between(substrate, a, b) > 0)

"""Which reaction a sentence names for a pair, and which partner its grammar makes the enzyme."""

import re

import numpy as np

from ppi_spark.arrays import Flags, Integers, ranges
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.pairs.syntax.reaction_words import BINDING, TYPE_NAMES, UNNAMED, reaction_words
from ppi_spark.text.flags import count_between

# What counts against a word as the name of a pair's reaction, beside its distance in tokens.
_ENZYME_NOUN, _OTHER_SENTENCE = 15, 60
_SECOND_VERB_REACH, _REMOVAL_REACH = 4, 8
_GROUPS = {
    "deubiquitination": "ubiquitin",
    "desumoylation": "sumo",
    "deneddylation": "nedd8",
    "dephosphorylation": "phosph",
    "deacetylation": "acetyl",
    "demethylation": "methyl",
    "depalmitoylation": "palmit",
}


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
    types = best & 0xFF
    undone = _removals(outline)[outline.sentence[outline.a[pairs]]]
    for row in np.flatnonzero(undone != BINDING):
        if TYPE_NAMES[types[row]] in ("modification", "cleavage", TYPE_NAMES[undone[row]].removeprefix("de")):
            types[row] = undone[row]
    return types


def _removals(outline: Outline) -> Integers:
    """For each sentence, the reaction of a phrase such as "removes ubiquitin chains from", or BINDING."""
    ends = np.flatnonzero(outline.reads("from"))
    verbs = np.flatnonzero(outline.reads("remove removal cleave cleavage strip detach deconjugate"))
    end = np.append(ends, len(outline))[np.searchsorted(ends, verbs)]
    near = (end - verbs <= _REMOVAL_REACH) & (end < outline.sentence_offsets[outline.sentence[verbs] + 1])
    phrases = outline.candidates.tagged.tokens.span_text(outline.token[verbs[near]], outline.token[end[near]])
    undone = np.full(len(outline.sentence_offsets), BINDING)
    for sentence, phrase in zip(outline.sentence[verbs[near]], phrases.to_pylist(), strict=True):
        named = (name for name, group in _GROUPS.items() if re.search(rf"(?i){group}(?!\w*ation)", phrase))
        undone[sentence] = TYPE_NAMES.index(next(named, "binding"))
    return undone


def second_reactions(outline: Outline) -> Integers:
    """For each pair that reads like "A binds B and cleaves it", the unit of that second verb, or else -1."""
    is_verb = (outline.cue == Cue.MODIFY) & outline.before(outline.reads("it them"))
    is_verb &= outline.reaction != BINDING
    joint = outline.reads("and to")
    joint |= outline.after(joint) & outline.tagged_as("RB") & (outline.cue != Cue.NEGATE)
    verbs = np.append(np.flatnonzero(is_verb & outline.after(joint)), len(outline))
    last = outline.bare_lists.last[outline.b]
    verb = verbs[np.searchsorted(verbs, last)]
    is_active = ~outline.listed & (count_between(outline.reads("by"), outline.a, outline.b) == 0)
    return np.where(is_active & (verb - last <= _SECOND_VERB_REACH) & (verb < outline.stop), verb, -1)


def b_acts(outline: Outline, keyword: Integers) -> Flags:
    """Whether each pair reads like "A is cleaved by B" or "A is a substrate of B"."""
    a, b = outline.a, outline.b
    agent = count_between(outline.reads("by"), np.clip(keyword, a, b), b) > 0
    substrate = outline.reads("substrate target") & outline.before(outline.reads("of for"))
    return agent | (count_between(substrate, a, b) > 0)

"""Which reaction a sentence names for a pair, and which partner its grammar makes the enzyme."""

import re
from functools import cache

import numpy as np
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, offsets_of, ranges
from ppi_spark.formats.interactions import TYPES
from ppi_spark.pairs.syntax.outline import Outline, count_between
from ppi_spark.text.lexicon import Lexicon

TYPE_NAMES = list(TYPES)
BINDING, UNNAMED = TYPE_NAMES.index("binding"), TYPE_NAMES.index("modification")

# What the words for a reaction contain, and then those for its enzymes. The first that fits decides.
_WORDS = {
    "dephosphorylation": ("dephosphoryl", "phosphatase"),
    "phosphorylation": ("phosphorylat", "kinase"),
    "deubiquitination": ("deubiquit[iy][nl]y?l?at", "deubiquit|^dubs?$"),
    "ubiquitination": ("ubiquit[iy][nl]y?l?at", "ubiquitin|^e3s?$"),
    "desumoylation": ("desumoylat", "desumoylase"),
    "sumoylation": ("sumoylat", "^sumo"),
    "deneddylation": ("deneddylat", "deneddylase"),
    "neddylation": ("neddylat", "^nedd8"),
    "deacetylation": ("deacetylat", "deacetylase"),
    "acetylation": ("acetylat", "acetyltransferase|acetylase"),
    "demethylation": ("demethylat", "demethylase"),
    "methylation": ("methylat", "methyltransferase|methylase|mtase"),
    "depalmitoylation": ("depalmitoylat", "depalmitoylase"),
    "palmitoylation": ("palmitoylat", "palmitoyl"),
    "myristoylation": ("myristoylat", "myristoyltransferase"),
    "farnesylation": ("farnesylat", "farnesyltransferase"),
    "geranylgeranylation": ("geranylat", "geranyltransferase|ggtase"),
    "deglycosylation": ("deglycosylat", "glycanase"),
    "glycosylation": ("(?:glycos|glcnac|fucos|sial|mannos)ylat", "glycosyltransferase"),
    "adp-ribosylation": ("ribosylat|parylat", "ribosyltransferase"),
    "hydroxylation": ("hydroxylat", "hydroxylase"),
    "cleavage": ("^cleav|^proteolys|^proteolyz", "protease|proteinase|peptidase"),
}
# What counts against a word as the name of a pair's reaction, beside its distance in tokens.
_ENZYME_NOUN, _OTHER_SENTENCE = 15, 60


def reaction_words(words: Lexicon) -> tuple[Integers, Flags]:
    """For each word, its reaction's place in TYPE_NAMES or else BINDING, and whether it names an enzyme."""
    anything = "|".join(pattern for both in _WORDS.values() for pattern in both)
    found = np.flatnonzero(pc.match_substring_regex(words.lower, anything))
    reactions = np.full((2, len(words)), [[BINDING], [0]])
    reactions[:, found] = np.reshape(
        [_reaction(word) for word in words.lower.take(found).to_pylist()], (-1, 2)
    ).T
    return reactions[0], reactions[1] > 0


def nearest_reactions(outline: Outline, keyword: Integers) -> Integers:
    """For each pair, the reaction that its text names nearest to its keyword, or else UNNAMED."""
    tokens = outline.candidates.tagged.tokens
    reaction, is_enzyme = reaction_words(tokens.words)
    centre = outline.token[np.where(keyword >= 0, keyword, outline.b)]
    naming = (reaction != BINDING)[tokens.word]
    rank, text = offsets_of(naming), tokens.text_of[centre]
    places, pair = ranges(rank[tokens.text_firsts[text]], rank[tokens.text_firsts[text + 1]])
    token = np.flatnonzero(naming)[places]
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


@cache
def _reaction(word: str) -> tuple[int, bool]:
    return next(
        (TYPE_NAMES.index(name), is_enzyme)
        for is_enzyme in (False, True)
        for name, patterns in _WORDS.items()
        if re.search(patterns[is_enzyme], word)
    )

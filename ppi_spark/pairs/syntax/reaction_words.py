"""The words that name a reaction, or an enzyme that carries it out."""

import re
from functools import cache

import numpy as np

from ppi_spark.arrays import Flags, Integers
from ppi_spark.formats.interactions import TYPES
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


def reaction_words(words: Lexicon) -> tuple[Integers, Flags]:
    """For each word, its place in TYPE_NAMES or else BINDING, and whether it names an enzyme."""
    anything = "|".join(pattern for both in _WORDS.values() for pattern in both)
    found = np.flatnonzero(words.matching(anything))
    reactions = np.full((2, len(words)), [[BINDING], [0]])
    reactions[:, found] = np.reshape([*map(_reaction, words.lower.take(found).to_pylist())], (-1, 2)).T
    return reactions[0], reactions[1] > 0


@cache
def _reaction(word: str) -> tuple[int, bool]:
    return next(
        (TYPE_NAMES.index(name), is_enzyme)
        for is_enzyme in (False, True)
        for name, patterns in _WORDS.items()
        if re.search(patterns[is_enzyme], word)
    )

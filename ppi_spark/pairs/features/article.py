"""What is known before a sentence is parsed: what triage thinks of its text, and if it speaks of contact."""

from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Floats, Integers
from ppi_spark.logistic import log_odds
from ppi_spark.pairs.references import self_words
from ppi_spark.pairs.syntax.cues import Cue, cues_of, is_among
from ppi_spark.pairs.syntax.reaction_words import BINDING, reaction_words
from ppi_spark.text.tokens import Tokens
from ppi_spark.triage.model import TriageModel

CONTACT_WORDS = """bait prey hybrid subunit component bound cocrystal structure interface gef gap scaffold
    anchor itself compete displace immunoprecipitates"""


@cache
def triage_screen() -> TriageModel:
    """The first stage of the shipped triage model, which adds little to the time of extraction.

    A store's scores come from any model and files have none, so only this gives every route the same rows.
    """
    return replace(TriageModel.load(), panel=None, titles=None)


def triage_margins(tokens: Tokens, texts: Integers) -> Floats:
    """The log-odds that each of some texts reports an interaction."""
    distinct, place = np.unique(texts, return_inverse=True)
    documents = pa.table(
        {"title": tokens.texts.take(distinct), "abstract": pa.nulls(len(distinct), pa.string())}
    )
    return log_odds(triage_screen().score(documents))[place]


def contact_sentences(tokens: Tokens) -> Flags:
    """Whether each sentence has a word of binding, modifying, complexes, partners or homodimers."""
    stems = tokens.words.stem_hash
    cues = cues_of(stems)
    telling = (cues > 0) & (cues <= Cue.PARTNER) | is_among(stems, CONTACT_WORDS)
    telling |= (reaction_words(tokens.words)[0] != BINDING) | self_words(tokens.words)
    return tokens.sentences_with(tokens.where(telling))

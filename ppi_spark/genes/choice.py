"""Picks one gene for each mention, or none if the evidence is weak or two genes share it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import Floats, Integers, offsets_of, ranges
from ppi_spark.genes.candidates import Candidates, Evidence
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.keys import paired
from ppi_spark.genes.species import NONE, UNLISTED, Settings

KIND, FORMAT_VERSION = "genes", 1
BIAS = "bias"

# In log odds. F1 is highest where a gene is taken once it is half as likely as that F1.
_BAR = -0.5
# A gene of the same species that comes this close to the best one makes the name ambiguous.
_MARGIN = 1.0


class Options(NamedTuple):
    """A row for each question and each gene that may answer it.

    The mentions of one thing in one text ask the same question, unless their species differ.
    """

    question: Integers
    gene: Integers
    organism: Integers
    text: Integers
    evidence: Evidence
    question_of_mention: Integers


def list_options(
    dictionary: GeneDictionary, candidates: Candidates, group: Integers, settings: Settings, taxon: int
) -> Options:
    """`group` has a row for each mention, and `taxon` is the default one."""
    alike = paired(paired(group, settings.named), settings.place)
    _, asker, question_of_mention = np.unique(alike, return_index=True, return_inverse=True)
    bounds = offsets_of(np.bincount(candidates.group, minlength=len(group)))
    row, question = ranges(bounds[group[asker]], bounds[group[asker] + 1])
    organism = dictionary.organism[candidates.gene[row]]
    share = settings.share(asker[question], organism)
    possible = (share > 0) & ((organism != UNLISTED) | (dictionary.taxon[candidates.gene[row]] == taxon))
    row, question, organism, share = row[possible], question[possible], organism[possible], share[possible]
    evidence = {name: values[row] for name, values in candidates.evidence.items()}
    evidence["species"] = np.log(share)
    text = settings.text[asker[question]]
    return Options(question, candidates.gene[row], organism, text, evidence, question_of_mention)


def choose_genes(options: Options, weights: Mapping[str, float]) -> Integers:
    """The gene of each mention, or NONE. `weights` are what each piece of evidence adds to the log odds."""
    question, organism = options.question, options.organism
    odds: Floats = np.full(len(question), weights[BIAS])
    for name, values in options.evidence.items():
        odds += weights[name] * values

    ranked = np.lexsort((-odds, question))
    winners = ranked[np.diff(question[ranked], prepend=NONE) > 0]
    chosen = np.full(len(options.question_of_mention), NONE)
    chosen[question[winners]] = winners
    close = (organism == organism[chosen[question]]) & (odds > odds[chosen[question]] - _MARGIN)
    is_clear = (np.bincount(question[close])[question[winners]] == 1) & (odds[winners] > _BAR)
    chosen[question[winners]] = np.where(is_clear, options.gene[winners], NONE)
    return chosen[options.question_of_mention]

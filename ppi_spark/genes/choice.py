"""Picks one gene for each mention, or none if the evidence is weak or two genes share it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import Flags, Floats, Floats32, Integers, offsets_of, ranges
from ppi_spark.genes.candidates import CandidateGenes, Evidence
from ppi_spark.genes.context import Signs
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.keys import paired
from ppi_spark.genes.organism_words import NONE, UNLISTED
from ppi_spark.genes.organisms import HUMAN
from ppi_spark.genes.species import HUMANS, MAMMAL_NUMBERS, MICE, YEAST, SpeciesEvidence
from ppi_spark.genes.spellings import best_of
from ppi_spark.model_folder import ModelFolder
from ppi_spark.trees import Trees

KIND, FORMAT_VERSION = "genes", 2
BIAS = "bias"

# A gene of the same species whose log odds come this close to the best one's makes the name ambiguous.
_MARGIN = 1.0
# Trees take 0 for a missing value, and no evidence is this far below it.
_SHIFT = 64
_LEAST_SHARE = 0.02


class Options(NamedTuple):
    """A row for each question and each gene that may answer it.

    The mentions of one thing in one text ask the same question, unless their species differ.
    """

    question: Integers
    gene: Integers
    organism: Integers
    text: Integers
    is_assumed: Flags
    """Whether nothing in the article names the gene's species."""
    is_local: Flags
    """Whether the gene's species is the one that the mention's own case, or else its sentence, points to."""
    is_literal: Flags
    evidence: Evidence
    question_of_mention: Integers


class Choices(NamedTuple):
    """A row for each mention."""

    option: Integers
    """The row of Options that was chosen, or NONE."""
    probability: Floats
    """That of the likeliest gene, chosen or not."""


def list_options(
    dictionary: GeneDictionary,
    candidates: CandidateGenes,
    group: Integers,
    settings: SpeciesEvidence,
    signs: Signs,
    cased: Integers,
    taxon: int,
) -> Options:
    """`group` and `cased` have a row for each mention, and `taxon` is the default one."""
    # Where a text writes one name both as `MDM2` and as `Mdm2`, the case tells human from mouse.
    in_both_cases = (best_of(cased == HUMANS, group) > 0) & (best_of(cased == MICE, group) > 0)
    local = np.where(in_both_cases & (cased != NONE), cased, settings.in_sentence)
    alike = paired(paired(paired(group, settings.named), settings.place), local)
    _, asker, question_of_mention = np.unique(alike, return_index=True, return_inverse=True)
    bounds = offsets_of(np.bincount(candidates.group, minlength=len(group)))
    row, question = ranges(bounds[group[asker]], bounds[group[asker] + 1])
    organism, mention = dictionary.organism[candidates.gene[row]], asker[question]

    possible = settings.share(mention, organism) > 0
    if taxon == HUMAN:
        # With the mouse's genes at hand, a name that only humans have is human.
        is_unclaimed = (best_of(possible, question) == 0) & dictionary.has_organism[MICE]
        possible |= _may_go_unnamed(settings, signs, mention, organism, is_unclaimed)
    possible &= ~_yields_to_yeast(settings, candidates, row, question, mention, organism)
    possible &= (organism != UNLISTED) | (dictionary.taxon[candidates.gene[row]] == taxon)
    row, question, mention, organism = (
        row[possible],
        question[possible],
        mention[possible],
        organism[possible],
    )

    is_local, text = organism == local[mention], settings.text[mention]
    evidence = {name: values[row] for name, values in candidates.evidence.items()}
    evidence |= _species_evidence(settings, signs, mention, organism, taxon)
    evidence["species in its place"] = is_local
    for name in ("names of its species", "names cased as its species'"):
        evidence[f"fewer {name}"] = best_of(evidence[name], question) - evidence[name]
    is_assumed = (settings.votes[text, organism] == 0) & (settings.named[mention] == NONE)
    gene, is_literal = candidates.gene[row], candidates.is_literal[row]
    return Options(
        question, gene, organism, text, is_assumed, is_local, is_literal, evidence, question_of_mention
    )


def _yields_to_yeast(
    settings: SpeciesEvidence,
    candidates: CandidateGenes,
    row: Integers,
    question: Integers,
    mention: Integers,
    organism: Integers,
) -> Flags:
    """Where only yeast is named, it may be the subject or the host of an assay. The text's names tell which.

    The corpora have too few articles on yeast for the trees to learn this.
    """
    text, fit = settings.text[mention], candidates.evidence["names of its species"][row]
    is_yeast = (organism == YEAST) & (settings.votes[text, YEAST] > 0)
    is_unnamed = (settings.votes[text, organism] == 0) & (settings.named[mention] == NONE)
    fit_of_yeast = best_of(fit * is_yeast, text)
    is_yeast_symbol = best_of(is_yeast & candidates.evidence["symbol"][row], question) > 0
    return is_unnamed & ((fit <= fit_of_yeast) | is_yeast_symbol & (fit < 2 * fit_of_yeast))


def _may_go_unnamed(
    settings: SpeciesEvidence, signs: Signs, mention: Integers, organism: Integers, is_unclaimed: Flags
) -> Flags:
    """A paper on human tumours may name only the mice that bear them; one on mutant mice, only patients."""
    text = settings.text[mention]
    is_human = (organism == HUMANS) & ((signs.grafts[text] > 0) | is_unclaimed)
    is_mouse = (organism == MICE) & ((signs.mutants[text] > 0) | (settings.votes[text, HUMANS] == 0))
    return (is_human | is_mouse) & settings.is_open[mention]


def _species_evidence(
    settings: SpeciesEvidence, signs: Signs, mention: Integers, organism: Integers, taxon: int
) -> Evidence:
    text = settings.text[mention]
    votes, is_human, is_mouse = settings.votes[text, organism], organism == HUMANS, organism == MICE
    human, mouse, grafts, mutants = (values[text] for values in signs)
    own_topic, other_topic = (
        human * is_human + mouse * is_mouse,
        np.maximum(human * ~is_human, mouse * ~is_mouse),
    )
    # Topics are learned for human and mouse alone, and say nothing against a third species that is named.
    other_topic *= is_human | is_mouse
    if taxon != HUMAN:
        # The user's word for the species outweighs a guess from the topic.
        own_topic, other_topic = np.maximum(own_topic, np.maximum(human, 0)), np.minimum(other_topic, 0)
    return {
        "species": np.log(settings.share(mention, organism).clip(_LEAST_SHARE)),
        "species beside the name": settings.named[mention] != NONE,
        "species named": np.log1p(votes),
        "other species named": np.log1p(settings.votes.sum(axis=1)[text] - votes),
        "other mammals named": np.log1p(
            settings.mammal_votes[text] - votes * np.isin(organism, MAMMAL_NUMBERS)
        ),
        "signs of mutant mice, for it": (mutants - grafts) * (1.0 * is_mouse - is_human),
        "topic of its species": own_topic,
        "topic of another species": other_topic,
    }


def log_odds(evidence: Evidence, model: ModelFolder) -> Floats:
    """Each stage's trees give a probability, and these multiply. An older model has only weights."""
    if weights := model.info.get("weights"):
        return weights[BIAS] + sum(weights[name] * evidence[name] for name in weights if name != BIAS)
    log_probability = np.zeros(len(evidence["species"]))
    for stage, names in model.info["stages"].items():
        trees = stage_trees(model, stage)
        margins = trees.margins(tree_rows(evidence, [names[column] for column in trees.columns]))
        log_probability -= np.logaddexp(0, -margins)
    return log_probability - np.log(-np.expm1(log_probability))


def stage_trees(model: ModelFolder, stage: str) -> Trees:
    return Trees.from_arrays({name.removeprefix(f"{stage}."): array for name, array in model.arrays.items()})


def tree_rows(evidence: Evidence, names: Sequence[str]) -> Floats32:
    return (np.array([evidence[name] for name in names], np.float32) + np.float32(_SHIFT)).T


def choose_genes(options: Options, odds: Floats, threshold: float) -> Choices:
    question, organism = options.question, options.organism
    # Of two species' genes that are both likely to be in the article, the local signs decide.
    is_preferred = options.is_local & (odds > 0)
    # A likely gene whose own symbol is written does not tie with one that no article is known to call so.
    is_own = options.is_literal
    rivals = np.unique(paired(question, organism), return_inverse=True)[1]
    own_odds = best_of(np.where(is_own, odds.clip(0), 0), rivals)
    is_weaker = ~is_own & ~options.evidence["usual name"] & (options.evidence["used for it"] == 0)
    odds = np.where((own_odds > 0) & is_weaker & (odds < own_odds + _MARGIN), -np.inf, odds)
    ranked = np.lexsort((-odds, ~is_preferred, question))
    winners = ranked[np.diff(question[ranked], prepend=NONE) > 0]
    chosen, probability = (
        np.full(len(options.question_of_mention), NONE),
        np.zeros(len(options.question_of_mention)),
    )
    chosen[question[winners]], probability[question[winners]] = winners, 1 / (1 + np.exp(-odds[winners]))
    close = (organism == organism[chosen[question]]) & (odds > odds[chosen[question]] - _MARGIN)
    is_clear = (np.bincount(question[close], minlength=len(chosen)) == 1) & (probability > threshold)
    return Choices(
        np.where(is_clear, chosen, NONE)[options.question_of_mention],
        probability[options.question_of_mention],
    )

"""Picks one gene for each mention, or none if the evidence is weak or two genes share it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import Flags, Floats, Floats32, Integers, offsets_of, ranges
from ppi_spark.genes.candidates import Candidates, Evidence, best_of
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.keys import paired
from ppi_spark.genes.organisms import HUMAN
from ppi_spark.genes.species import HUMANS, MICE, NONE, UNLISTED, Settings
from ppi_spark.model_folder import ModelFolder
from ppi_spark.trees import Trees

KIND, FORMAT_VERSION = "genes", 1
BIAS = "bias"

# A gene of the same species whose log odds come this close to the best one's makes the name ambiguous.
_MARGIN = 0.5
_LIKELY = 1.0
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
    candidates: Candidates,
    group: Integers,
    settings: Settings,
    topics: Floats,
    cased: Integers,
    taxon: int,
) -> Options:
    """`group` has a row for each mention, `topics` has one for each text, and `taxon` is the default one."""
    # Where a text writes one name both as `MDM2` and as `Mdm2`, the case tells human from mouse.
    in_both_cases = (best_of(cased == HUMANS, group) > 0) & (best_of(cased == MICE, group) > 0)
    local = np.where(in_both_cases & (cased != NONE), cased, settings.nearby)
    alike = paired(paired(paired(group, settings.named), settings.place), local)
    _, asker, question_of_mention = np.unique(alike, return_index=True, return_inverse=True)
    bounds = offsets_of(np.bincount(candidates.group, minlength=len(group)))
    row, question = ranges(bounds[group[asker]], bounds[group[asker] + 1])
    organism, mention = dictionary.organism[candidates.gene[row]], asker[question]
    share = settings.share(mention, organism)
    # Many papers on human or mouse genes name only the other animal, or only the host of an assay.
    may_be_unnamed = np.isin(organism, (HUMANS, MICE)) & settings.is_open[mention] & (taxon == HUMAN)
    possible = (share > 0) | may_be_unnamed
    possible &= (organism != UNLISTED) | (dictionary.taxon[candidates.gene[row]] == taxon)
    row, question, mention, organism, share = (
        one[possible] for one in (row, question, mention, organism, share)
    )

    text = settings.text[mention]
    votes, is_beside = settings.votes[text, organism], settings.named[mention] != NONE
    human, mouse, grafts, mutants = topics[text].T
    mouse_or_human = (organism == MICE) * 1.0 - (organism == HUMANS)
    own_topic = np.select([organism == HUMANS, organism == MICE], [human, mouse])
    if taxon != HUMAN:
        # The user's word for the species outweighs a guess from the topic.
        own_topic = np.where(votes == 0, np.maximum(own_topic, human), own_topic)
    evidence = {name: values[row] for name, values in candidates.evidence.items()}
    evidence |= {
        "species": np.log(share.clip(_LEAST_SHARE)),
        "species beside the name": is_beside,
        "species in its place": organism == local[mention],
        "species named": np.log1p(votes),
        "other species named": np.log1p(settings.votes.sum(axis=1)[text] - votes),
        "other mammals named": np.log1p(
            settings.mammal_votes[text] - votes * np.isin(organism, (HUMANS, MICE))
        ),
        "signs of mutant mice, for it": (mutants - grafts) * mouse_or_human,
        "topic of its species": own_topic,
        "topic of another species": np.maximum(human * (organism != HUMANS), mouse * (organism != MICE))
        * (taxon == HUMAN),
    }
    for name in ("names of its species", "names cased as its species'"):
        evidence[f"fewer {name}"] = best_of(evidence[name], question) - evidence[name]
    gene = candidates.gene[row]
    return Options(
        question,
        gene,
        organism,
        text,
        (votes == 0) & ~is_beside,
        organism == local[mention],
        evidence,
        question_of_mention,
    )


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
    is_preferred = options.is_local & (odds > _LIKELY)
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

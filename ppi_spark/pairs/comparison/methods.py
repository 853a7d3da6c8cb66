"""What every method gives for a corpus of labelled sentences, and how our own model gives it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.evaluation.metrics import average_precision
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.pairs.candidates import corpus_candidates
from ppi_spark.pairs.features.every import Features
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.training.fitting import fit
from ppi_spark.pairs.training.recipe import AnyPairCorpus, Recipe

PairScores = NDArray[np.floating]


class Verdicts(NamedTuple):
    scores: PairScores
    threshold: float
    importance: dict[str, float]
    """For each feature, the average precision that is lost when its values are shuffled."""
    model: PairModel | None = None


PairMethod = Callable[[PairCorpus, PairCorpus], Verdicts]
"""Learns from one corpus, where it also chooses its threshold, and scores another."""


def trained_for(recipe: Recipe, training: Sequence[AnyPairCorpus], test: AnyPairCorpus) -> PairModel:
    """Our model, from nothing of the test corpus's articles."""
    articles = test.every_article
    examples = recipe.without(articles).examples([corpus.without(articles) for corpus in training])
    return fit(examples, recipe.precision)


def verdicts_of(model: PairModel, recipe: Recipe, test: PairCorpus) -> Verdicts:
    analysis = Analysis.of(corpus_candidates(test, recipe.tagger), recipe.parser)
    features = Features.of(analysis, model.reads_context)
    measured = features.measured
    table = np.column_stack([model.gram_sums(features), *measured.values()])

    def score(table: NDArray[Any]) -> PairScores:
        return model.score(table[:, 0], dict(zip(measured, table.T[1:], strict=True)))

    lost = importance(score, table, ["all n-grams", *measured], test.labels())
    return Verdicts(score(table), model.threshold, lost, model)


def importance(
    score: Callable[[NDArray[Any]], PairScores], table: NDArray[Any], names: Sequence[str], labels: Flags
) -> dict[str, float]:
    if not labels.any():
        return {}
    whole, order = average_precision(labels, score(table)), np.random.default_rng(0).permutation(len(table))
    lost = {}
    for column, name in enumerate(names):
        shuffled = table.copy()
        shuffled[:, column] = table[order, column]
        lost[name] = whole - average_precision(labels, score(shuffled))
    return lost

"""Fits the two learners of the pair model, and finds out which sentences state a text's labels."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ppi_spark.arrays import Floats32
from ppi_spark.pairs.features.every import AUXILIARY
from ppi_spark.pairs.features.grams import COLUMNS
from ppi_spark.pairs.model import Learners
from ppi_spark.pairs.training.examples import UNKNOWN, Examples
from ppi_spark.trees import Sample, Trees

ROUNDS, REACTION_ROUNDS = 220, 120
TREE_PARAMETERS = {
    "learning_rate": 0.07,
    "max_depth": 6,
    "subsample": 0.8,
    "colsample_bytree": 0.3,
    "reg_lambda": 10,
    "max_bin": 32,
}
INVERSE_PENALTY = 0.7
MIN_ARTICLES = 2
"""An n-gram of fewer articles gets no weight."""
DOUBTFUL_WEIGHT = 0.3
"""Of a pair that counts as false because another of its bag states their label better."""
_LEAST_REACTIONS = 50


def with_bags_resolved(examples: Examples) -> Examples:
    """Of a true bag, the best pair stays true, and so do those that a first model believes."""
    bag, labels = examples.keys["bag"], examples.labels
    size = np.bincount(bag)[bag]
    if labels.all() or not (size[labels] > 1).any():
        return examples
    shared = examples.with_keys(weight=examples.weights / np.where(labels, size, 1))
    weights, bias = linear(shared, examples.grams, 0.3)
    margins = examples.grams @ weights + bias
    stated = margins > 0
    stated[examples.best_of_bags(margins)] = True
    doubted = np.where(labels & ~stated, DOUBTFUL_WEIGHT, 1)
    return examples.with_keys(label=labels & stated, weight=examples.weights * doubted)


def grow_trees(examples: Examples) -> Trees:
    return Trees.grow(Sample(examples.measures, examples.labels, examples.weights), TREE_PARAMETERS, ROUNDS)


def learn(examples: Examples, grow: Callable[[Examples], Trees] = grow_trees) -> Learners:
    return Learners(*linear(examples, examples.grams, INVERSE_PENALTY), grow(examples), examples.names)


def learn_reactions(examples: Examples) -> Trees | None:
    """Trees that tell a reaction from mere binding, if there are enough examples of both."""
    typed = examples.take(examples.labels & (examples.keys["reaction"] != UNKNOWN))
    reactions = typed.keys["reaction"]
    if np.bincount(reactions, minlength=2).min() < _LEAST_REACTIONS:
        return None
    parameters = TREE_PARAMETERS | {"max_depth": 4, "learning_rate": 0.1}
    return Trees.grow(Sample(typed.measures, reactions, typed.weights), parameters, REACTION_ROUNDS)


def linear(examples: Examples, grams: sparse.csr_matrix, inverse_penalty: float) -> tuple[Floats32, float]:
    """A weight for each column, and an intercept."""
    article = np.unique(examples.articles, return_inverse=True)[1]
    by_article = sparse.csr_matrix((np.ones(len(article), np.float32), (article, np.arange(len(article)))))
    columns = np.flatnonzero(np.bincount((by_article @ grams).indices) >= MIN_ARTICLES)
    # The last column gives auxiliary corpora an intercept of their own.
    auxiliary = sparse.csr_matrix(examples.flagged(AUXILIARY)[:, None])
    rows = sparse.hstack([grams[:, columns], auxiliary], "csr", np.float64)
    fitted = LogisticRegression(
        C=inverse_penalty, solver="liblinear", dual=True, tol=0.1, max_iter=1000, random_state=0
    )
    fitted.fit(rows, examples.labels, examples.weights)
    weights = np.zeros(COLUMNS, np.float32)
    weights[columns] = fitted.coef_[0, :-1]
    return weights, float(fitted.intercept_[0])

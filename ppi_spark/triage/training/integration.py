"""A linear SVM for a family, and the four ways of bringing families together."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats
from ppi_spark.text.rows import SparseRows, side_by_side
from ppi_spark.trees import Sample, Trees
from ppi_spark.triage.classifier import Classifier, FamilyRows, blend
from ppi_spark.triage.families.statistics import TermCounts
from ppi_spark.triage.settings import TriageSettings

ADABOOST_ROUNDS = 6
TREE_TERMS = 2000
"""Trees read each family's best so many, by chi-square. More gain nothing, and are far slower."""
TREE_ROUNDS = 400
TREE_PARAMETERS: dict[str, Any] = {
    "learning_rate": 0.06,
    "max_depth": 5,
    "max_bin": 16,
    "colsample_bytree": 0.2,
}

_SVM_TOLERANCE = 0.01

Integration = Callable[[FamilyRows, Floats, Floats, TriageSettings], list[Classifier]]
"""Fits classifiers on rows, labels and weights. They are then blended by their held-out margins."""


def fit_svm(rows: FamilyRows, labels: Floats, weights: Floats, settings: TriageSettings) -> Classifier:
    """One SVM over the families side by side. A row labelled 0.8 counts 0.8 for and 0.2 against."""
    from sklearn.svm import LinearSVC

    joined = side_by_side(list(rows.values()))
    coefficients, bias = np.zeros(joined.width, np.float32), 0.0
    if joined.width:
        # A row goes in once for each class that it has a share of.
        shares = np.array([labels, 1 - labels])
        is_irrelevant, example = np.nonzero(shares)
        weights = weights[example] * shares[is_irrelevant, example]
        svm = LinearSVC(C=settings.cost, dual=True, tol=_SVM_TOLERANCE, random_state=settings.seed)
        svm.fit(joined.take(example).to_scipy(np.float64), 1 - is_irrelevant, sample_weight=weights)
        coefficients, bias = svm.coef_[0].astype(np.float32), float(svm.intercept_[0])
    ends = np.cumsum([part.width for part in rows.values()])
    return Classifier(dict(zip(rows, np.split(coefficients, ends[:-1]), strict=True)), bias)


def stack(rows: FamilyRows, labels: Floats, weights: Floats, settings: TriageSettings) -> list[Classifier]:
    return [fit_svm({family: own}, labels, weights, settings) for family, own in rows.items()]


def concatenate(
    rows: FamilyRows, labels: Floats, weights: Floats, settings: TriageSettings
) -> list[Classifier]:
    """Divide each family by the range of its values. Subtracting the minimum too would only move the bias."""
    # The zeros that are not stored count too.
    ranges = {name: np.ptp(np.append(own.values, np.float32(0))) or 1 for name, own in rows.items()}
    scaled = {name: own._replace(values=own.values / ranges[name]) for name, own in rows.items()}
    svm = fit_svm(scaled, labels, weights, settings)
    return [Classifier({name: own / ranges[name] for name, own in svm.weights.items()}, svm.bias)]


def adaboost(rows: FamilyRows, labels: Floats, weights: Floats, settings: TriageSettings) -> list[Classifier]:
    """Each round keeps the family that errs least. Rounds vote with margins, or the ranking would be ties."""
    rounds, votes = list[Classifier](), list[float]()
    for _ in range(ADABOOST_ROUNDS):
        members = stack(rows, labels, weights, settings)
        mistakes = np.array([np.abs((member.margins(rows) > 0) - labels) for member in members])
        errors = mistakes @ weights / weights.sum()
        best = int(errors.argmin())
        if rounds and errors[best] >= 0.5:
            break
        error = np.clip(errors[best], 0.001, 0.499)
        rounds.append(members[best])
        votes.append(float(np.log((1 - error) / error) / 2))
        shifted = weights * np.exp(2 * votes[-1] * mistakes[best])
        weights = shifted * (weights.sum() / shifted.sum())
    return [blend(rounds, [vote / sum(votes) for vote in votes])]


def xgboost(rows: FamilyRows, labels: Floats, weights: Floats, settings: TriageSettings) -> list[Classifier]:
    columns = tree_columns({family: TermCounts.of(own, labels) for family, own in rows.items()})
    sample = Sample(tree_rows(rows, columns).to_scipy(), labels, weights)
    trees = Trees.grow(sample, TREE_PARAMETERS | {"seed": settings.seed}, TREE_ROUNDS)
    return [tree_classifier(trees, columns, tuple(rows))]


def tree_columns(statistics: Mapping[str, TermCounts]) -> NDArray[np.int32]:
    """The columns that trees may read, of the families side by side."""
    columns, first = [], 0
    for counts in statistics.values():
        width = len(counts.positive)
        columns.append(first + counts.select(np.arange(width), 0, TREE_TERMS))
        first += width
    return np.concatenate(columns).astype(np.int32)


def tree_rows(rows: FamilyRows, columns: NDArray[np.int32]) -> SparseRows:
    return side_by_side(list(rows.values())).with_columns(columns)


def tree_classifier(trees: Trees, columns: NDArray[np.int32], families: tuple[str, ...]) -> Classifier:
    """A classifier from trees that were grown on `tree_rows`."""
    return Classifier({}, trees=trees._replace(columns=columns[trees.columns]), tree_families=families)


BY_NAME: dict[str, Integration] = {
    integration.__name__: integration for integration in (stack, concatenate, adaboost, xgboost)
}

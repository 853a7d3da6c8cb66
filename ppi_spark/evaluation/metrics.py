"""Quality of yes-or-no decisions and of rankings.

Rows with equal scores always count as one step, so no figure depends on the order of the rows.
"""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ppi_spark.arrays import Floats

_BINS = 10


@dataclass(frozen=True)
class Confusion:
    """The four counts of a set of decisions. A ratio with nothing to count is 0."""

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn, self.tn + other.tn)

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return _ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def mcc(self) -> float:
        tp, fp, fn, tn = map(float, astuple(self))
        return _ratio(tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5)


def confusion(labels: ArrayLike, predicted: ArrayLike) -> Confusion:
    truth, said = np.asarray(labels, bool), np.asarray(predicted, bool)
    tn, fp, fn, tp = np.bincount(2 * truth + said, minlength=4).tolist()
    return Confusion(tp, fp, fn, tn)


@dataclass(frozen=True)
class Ranking:
    """Running counts of hits and misses at each distinct score, highest first."""

    scores: Floats
    tp: Floats
    fp: Floats
    positives: int
    negatives: int

    @property
    def precision(self) -> Floats:
        return self.tp / (self.tp + self.fp)

    def area_under(self, precision: Floats) -> float:
        """The mean over the relevant rows of a precision given at each step."""
        if not self.positives:
            return np.nan
        return float(np.diff(self.tp / self.positives, prepend=0) @ precision)


def ranking(labels: ArrayLike, scores: ArrayLike) -> Ranking:
    truth = np.asarray(labels, bool)
    negated, step = np.unique(-np.asarray(scores, np.float64), return_inverse=True)
    tp = np.bincount(step, weights=truth).cumsum(dtype=np.float64)
    fp = np.bincount(step, weights=~truth).cumsum(dtype=np.float64)
    return Ranking(-negated, tp, fp, int(truth.sum()), int((~truth).sum()))


def roc_auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a relevant row outranks an irrelevant one; NaN without both."""
    steps = ranking(labels, scores)
    if not steps.positives or not steps.negatives:
        return np.nan
    hits_above = steps.tp - np.diff(steps.tp, prepend=0) / 2
    return float(np.diff(steps.fp, prepend=0) @ hits_above / steps.positives / steps.negatives)


def average_precision(labels: ArrayLike, scores: ArrayLike) -> float:
    """The mean precision at the relevant rows; NaN if there are none."""
    steps = ranking(labels, scores)
    return steps.area_under(steps.precision)


def auc_ipr(labels: ArrayLike, scores: ArrayLike) -> float:
    """BioCreative's AUC iP/R: average precision, each raised to the best at any higher recall."""
    steps = ranking(labels, scores)
    return steps.area_under(np.maximum.accumulate(steps.precision[::-1])[::-1])


def measure(labels: ArrayLike, scores: ArrayLike, threshold: ArrayLike) -> dict[str, float]:
    """Every metric by name. The threshold is one number, or one for each row."""
    counts = confusion(labels, np.asarray(scores) >= np.asarray(threshold))
    return {
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
        "mcc": counts.mcc,
        "roc_auc": roc_auc(labels, scores),
        "average_precision": average_precision(labels, scores),
        "auc_ipr": auc_ipr(labels, scores),
    }


def calibration(labels: ArrayLike, probabilities: ArrayLike) -> tuple[Floats, Floats]:
    """The mean probability and the share of relevant rows, in each tenth of the range that has rows."""
    truth, claimed = np.asarray(labels, bool), np.asarray(probabilities, np.float64)
    _, place = np.unique(np.minimum(claimed * _BINS, _BINS - 1).astype(int), return_inverse=True)
    rows = np.bincount(place)
    return np.bincount(place, weights=claimed) / rows, np.bincount(place, weights=truth) / rows


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0

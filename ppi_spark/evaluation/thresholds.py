"""Three ways to choose the cut for `score >= cut`, from held-out scores."""

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats
from ppi_spark.evaluation.metrics import ranking
from ppi_spark.logistic import log_odds, probability

SOFTNESS = 0.3
"""How far from the cut, in log-odds, a row still counts as partly chosen."""
_CUTS = np.linspace(0.02, 0.9, 89)


def best_f1_threshold(labels: Flags, scores: NDArray[np.floating]) -> float:
    """The plain choice: halfway from the score with the best F1 down to the next."""
    steps = ranking(labels, scores)
    best = int(np.argmax(steps.tp / (steps.tp + steps.fp + steps.positives)))
    return float(steps.scores[best : best + 2].mean())


def smooth_f1_threshold(labels: Flags, probabilities: Floats) -> float:
    """The best F1 when a row close to the cut counts as partly chosen.

    F1 on a few hundred rows is jagged, and its highest spike is mostly luck.
    """
    chosen = probability((log_odds(probabilities) - log_odds(_CUTS)[:, None]) / SOFTNESS)
    f1 = 2 * (chosen @ labels) / (chosen.sum(axis=1) + labels.sum())
    return round(float(np.median(_CUTS[f1 >= f1.max() - 1e-3])), 3)


def expected_mcc_threshold(probabilities: Floats, weights: Floats) -> float:
    """The cut with the best MCC if the probabilities are right: far steadier than the best on the labels."""
    order = np.argsort(-probabilities)
    ranked, shares = probabilities[order], weights[order] / weights.sum()
    flagged, hits = np.cumsum(shares)[:-1], np.cumsum(shares * ranked)
    # MCC, but for a factor that is the same at every cut.
    quality = (hits[:-1] - flagged * hits[-1]) / np.sqrt(flagged * (1 - flagged))
    best = int(quality.argmax())
    return float(ranked[best : best + 2].mean())

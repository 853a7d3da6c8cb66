"""Probabilities and log-odds, logistic regression with a Gaussian prior, and Platt scaling."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_NEVER_CERTAIN = 1e-7
# However few or noisy the held-out articles, the ranking must neither turn over nor flatten into ties.
_LEAST_SLOPE = 0.25
_VAGUE_SPREAD = 100.0


def probability(margins: Floats) -> Floats:
    """SciPy's `expit`, without the import that would slow every command's start."""
    return np.exp(-np.logaddexp(0, -margins))


def log_odds(scores: NDArray[np.floating]) -> Floats:
    return log_odds_terms(scores).sum(axis=1)


def log_odds_terms(scores: NDArray[np.floating]) -> Floats:
    """The two terms of the log-odds as columns, log p and -log(1 - p), as beta calibration uses them.

    The first tells low scores apart, and the second high ones.
    """
    bounded = np.clip(scores.astype(np.float64), _NEVER_CERTAIN, 1 - _NEVER_CERTAIN)
    return np.column_stack((np.log(bounded), -np.log1p(-bounded)))


def fit_logistic(
    columns: "csr_matrix | Floats",
    labels: NDArray[Any],
    weights: Floats,
    means: Floats,
    spreads: Floats,
    lowest: Floats | None = None,
    tolerance: float = 1e-6,
) -> Floats:
    """The coefficients of a logistic regression with the highest posterior probability. Rows have `weights`.

    The prior of each coefficient is Gaussian, with `means` and the standard deviations `spreads`. `lowest`
    holds their lower bounds.
    """
    from scipy.optimize import Bounds, minimize

    # The search is in units of the prior's spreads, where it is well conditioned.
    def loss(point: Floats) -> tuple[float, Floats]:
        margins = columns @ (means + spreads * point)
        misfit = weights @ (np.logaddexp(0, margins) - labels * margins)
        gradient = spreads * (columns.T @ (weights * (probability(margins) - labels)))
        return misfit + point @ point / 2, gradient + point

    bounds = None if lowest is None else Bounds((lowest - means) / spreads, np.inf)
    found = minimize(loss, np.zeros(len(means)), jac=True, method="L-BFGS-B", bounds=bounds, tol=tolerance)
    return means + spreads * found.x


def fit_sigmoid(margins: Floats, labels: Floats, weights: Floats) -> tuple[Floats, float]:
    """Platt scaling of one or more columns of margins: a slope for each, and an intercept."""
    # Platt's targets fall just short of 0 and 1, which keeps the slopes finite when no article is misplaced.
    positives, negatives = labels.sum(), (1 - labels).sum()
    targets = labels * (positives + 1) / (positives + 2) + (1 - labels) / (negatives + 2)
    columns = np.column_stack((margins, np.ones(len(margins))))
    ones, spreads = np.ones(columns.shape[1]), np.full(columns.shape[1], _VAGUE_SPREAD)
    lowest = np.array([_LEAST_SLOPE, *[0] * (margins.shape[1] - 1), -np.inf])
    fitted = fit_logistic(columns, targets, weights / weights.mean(), ones, spreads, lowest, 1e-10)
    return fitted[:-1], float(fitted[-1])

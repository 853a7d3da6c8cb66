"""Fit a conditional random field to tokens whose labels may be known only in part.

CRFsuite and its peers need one label for every token. Corpora that cut words differently, or that
mark genes but not cells, give only a set of possible labels, so the likelihood here sums over them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats32
from ppi_spark.kernels import Offsets, kernel, lean_kernel
from ppi_spark.text.tokens import Numbers

LabelSets = NDArray[np.int64]
"""For each token, a bit for each label that it may have."""

# Probabilities and gradients under these are skipped, which leaves most labels of a token alone.
_UNLIKELY = np.float32(1e-7)
_SMALL_GRADIENT = 2e-3


@dataclass(frozen=True)
class TokenExamples:
    features: Numbers
    """A row of feature numbers for each token, with -1 for none."""
    feature_count: int
    allowed: LabelSets
    sentence_offsets: Offsets
    auxiliary: Flags
    """Sentences labelled by other conventions. A second set of weights takes up the difference."""


@dataclass(frozen=True)
class Schedule:
    epochs: int = 12
    rate: float = 0.1
    transition_rate: float = 0.1
    dropout: float = 0.3
    """The share of features hidden at each step, so that rare words lean on shape and context."""
    margin: float = 1.0
    """Added to the score of every wrong label, so that the right one learns to win clearly."""


def fit_crf(
    examples: TokenExamples, legal: Flags, schedule: Schedule, seed: int
) -> tuple[Floats32, Floats32]:
    """Feature weights and transitions, by AdaGrad, averaged over the later half of the epochs."""
    count = examples.feature_count
    weights = np.zeros((count * (1 + examples.auxiliary.any()), legal.shape[1]), np.float32)
    transitions = np.where(legal, 0, -np.inf).astype(np.float32)
    squares = np.full_like(weights, 0.1), np.full_like(transitions, 0.1)
    shifts = np.where(examples.auxiliary, count, 0)
    random = np.random.default_rng(seed)
    averaged = (schedule.epochs + 1) // 2
    weight_sum, transition_sum = np.zeros_like(weights[:count]), np.zeros_like(transitions)
    for remaining in reversed(range(schedule.epochs)):
        hidden = random.integers(256, size=examples.features.shape, dtype=np.uint8) < 256 * schedule.dropout
        _run_epoch(
            examples.features,
            hidden,
            examples.allowed,
            examples.sentence_offsets,
            random.permutation(len(shifts)),
            shifts,
            (weights, transitions),
            squares,
            (schedule.rate, schedule.transition_rate),
            schedule.margin,
        )
        if remaining < averaged:
            weight_sum += weights[:count]
            transition_sum += transitions
    weight_sum *= np.float32((1 - schedule.dropout) / averaged)
    transition_sum /= averaged
    return weight_sum, transition_sum


@kernel
def _run_epoch(
    features: Numbers,
    hidden: Flags,
    allowed: LabelSets,
    offsets: Offsets,
    order: Offsets,
    shifts: Offsets,
    parameters: tuple[Floats32, Floats32],
    squares: tuple[Floats32, Floats32],
    rates: tuple[float, float],
    margin: float,
) -> None:
    weights, transitions = parameters
    labels = weights.shape[1]
    active = np.empty(2 * features.shape[1], np.int64)
    moves = np.exp(transitions)
    for sentence in order:
        first, size = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        scores = np.zeros((size, labels), np.float32)
        for at in range(size):
            found = _list_active(features[first + at], hidden[first + at], shifts[sentence], active)
            for slot in range(found):
                row = weights[active[slot]]
                for label in range(labels):
                    scores[at, label] += row[label]

        gradient, move_gradient = chain_gradient(scores, moves, allowed[first : first + size], margin)

        for at in range(size):
            found = _list_active(features[first + at], hidden[first + at], shifts[sentence], active)
            for label in range(labels):
                if abs(gradient[at, label]) > _SMALL_GRADIENT:
                    for slot in range(found):
                        _step(weights, squares[0], active[slot], label, gradient[at, label], rates[0])
        for previous in range(labels + 1):
            for label in range(labels):
                if abs(move_gradient[previous, label]) > _SMALL_GRADIENT:
                    _step(transitions, squares[1], previous, label, move_gradient[previous, label], rates[1])
                    moves[previous, label] = np.exp(transitions[previous, label])


@lean_kernel
def _list_active(features: Numbers, hidden: Flags, shift: int, active: Offsets) -> int:
    count = 0
    for slot in range(len(features)):
        active[count] = features[slot]
        count += (features[slot] >= 0) & (not hidden[slot])
    if shift:
        for slot in range(count):
            active[count + slot] = active[slot] + shift
        count *= 2
    return count


@lean_kernel
def _step(
    values: Floats32, squares: Floats32, row: int, label: int, gradient: np.float32, rate: float
) -> None:
    squares[row, label] += gradient * gradient
    values[row, label] += np.float32(rate) * gradient / np.sqrt(squares[row, label])


@kernel
def chain_gradient(
    scores: Floats32, moves: Floats32, allowed: LabelSets, margin: float
) -> tuple[Floats32, Floats32]:
    """How the log likelihood of the allowed paths changes with each score and each transition.

    `moves` holds the exponentials of the transitions.
    """
    size, labels = scores.shape
    right, every = np.zeros((size, labels), np.float32), np.empty((size, labels), np.float32)
    boost = np.float32(np.exp(margin))
    for at in range(size):
        top = scores[at, 0]
        for label in range(labels):
            top = max(top, scores[at, label])
        for label in range(labels):
            odds = np.exp(max(scores[at, label] - top, np.float32(-25)))
            if allowed[at] >> label & 1:
                right[at, label] = every[at, label] = odds
            else:
                every[at, label] = odds * boost
    gradient, move_gradient = np.zeros((size, labels), np.float32), np.zeros(moves.shape, np.float32)
    if _add_marginals(right, moves, np.float32(1), gradient, move_gradient):
        _add_marginals(every, moves, np.float32(-1), gradient, move_gradient)
    return gradient, move_gradient


@kernel
def _add_marginals(
    odds: Floats32, moves: Floats32, sign: np.float32, of_labels: Floats32, of_moves: Floats32
) -> bool:
    """The forward-backward algorithm. False, and nothing added, if no path is possible."""
    size, labels = odds.shape
    forward, totals = np.zeros((size + 1, labels + 1), np.float32), np.zeros(size, np.float32)
    forward[0, labels] = 1
    for at in range(size):
        for previous in range(labels + 1):
            share = forward[at, previous]
            if share > _UNLIKELY:
                for label in range(labels):
                    forward[at + 1, label] += share * moves[previous, label]
        for label in range(labels):
            forward[at + 1, label] *= odds[at, label]
            totals[at] += forward[at + 1, label]
        if totals[at] < 1e-30:
            return False
        for label in range(labels):
            forward[at + 1, label] /= totals[at]

    backward, onward = np.ones(labels + 1, np.float32), np.empty(labels, np.float32)
    for at in range(size - 1, -1, -1):
        for label in range(labels):
            of_labels[at, label] += sign * forward[at + 1, label] * backward[label]
            onward[label] = odds[at, label] * backward[label] / totals[at]
        for previous in range(labels + 1):
            total = np.float32(0)
            if forward[at, previous] > _UNLIKELY:
                for label in range(labels):
                    flow = moves[previous, label] * onward[label]
                    of_moves[previous, label] += sign * forward[at, previous] * flow
                    total += flow
            backward[previous] = total
    return True

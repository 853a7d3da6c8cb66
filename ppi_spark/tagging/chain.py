"""A linear-chain model with 8-bit weights, and its decoder.

A token's score for a label is the sum of the weights of its features. Most features look at a
single word, so their weights are summed once for each distinct word, and not for each token.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ppi_spark.kernels import Bytes, Offsets, lean_kernel
from ppi_spark.tagging.attributes import Attributes
from ppi_spark.tagging.templates import REACH, Line, Templates
from ppi_spark.tagging.weights import WEIGHT_STEPS, WordTable, weight_of
from ppi_spark.text.tokens import Numbers
from ppi_spark.vectors.instructions import lowest_bit
from ppi_spark.vectors.lanes import (
    FixedWidthMatrix,
    Lanes,
    Matrix,
    above,
    add,
    as_rows,
    highest,
    load,
    maximum,
    store,
)

ILLEGAL = -(1 << 20)
"""The transition score of a label that must not follow another."""

# Lower than any sum of weights can make up for, and high enough not to overflow 16 bits with one.
_LOWEST_TRANSITION = -(1 << 14)
# A path is dropped once it is this far behind the best, as odds of e ** 9 to 1.
_BEAM = 9 * WEIGHT_STEPS
_USUALLY_LIVE = 4
# So many at a time keep their keys and scores in the core's cache.
_CHUNK_TOKENS = 4096
_CHUNK_WORDS = 1024
_WINDOW = 2 * REACH + 1


@dataclass(frozen=True)
class Chain:
    templates: Templates
    weights: WordTable
    """For each feature, a weight for each label."""
    transitions: Numbers
    """From the label of a row to that of a column. The last row is the start of a sentence."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str, templates: Sequence[str]) -> "Chain":
        weights = WordTable.from_arrays(arrays, name)
        return cls(Templates.parse(templates), weights, arrays[f"{name}.transitions"])

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {**self.weights.to_arrays(name), f"{name}.transitions": self.transitions}

    def decode(self, words: Attributes, tokens: Attributes, line: Line) -> Bytes:
        """The best label of each token on the line, and 0 for the other tokens."""
        labels = np.zeros(tokens.shape[1] - 1, np.uint8)
        word_scores, weights = self._word_scores(words), as_rows(self.weights.rows)
        transitions = as_rows(self.transitions.clip(_LOWEST_TRANSITION).astype(np.int16))
        for piece in line.pieces(_CHUNK_TOKENS):
            features = self.weights.find(self.templates.context_keys(words, tokens, piece))
            token = piece.token[REACH:-REACH]
            scores = as_rows(np.empty((len(token), self.transitions.shape[1]), np.int16))
            live = np.empty_like(token)
            _slide_window(word_scores, piece.word, scores)
            _add_features(features, np.zeros(len(features), np.int64), 1, weights, scores)
            _walk_forward(token, scores, transitions, live)
            _walk_back(token, scores.matrix, live, transitions.matrix, labels)
        return labels

    def _word_scores(self, words: Attributes) -> FixedWidthMatrix:
        """For each word and each place in the window, what it adds to each label of the middle token."""
        scores = np.zeros((words.shape[1] * _WINDOW, self.transitions.shape[1]), np.int16)
        places, weights = REACH + self.templates.word_offsets, as_rows(self.weights.rows)
        for start in range(0, words.shape[1], _CHUNK_WORDS):
            features = self.weights.find(self.templates.word_keys(words, start, start + _CHUNK_WORDS))
            _add_features(features, places, _WINDOW, weights, as_rows(scores[start * _WINDOW :]))
        return as_rows(scores)


@lean_kernel
def _add_features(
    features: Numbers, places: Offsets, step: int, weights: FixedWidthMatrix, scores: FixedWidthMatrix
) -> None:
    """Each column of features has `step` rows of scores. `places` says which of them a template adds to."""
    for template in range(len(features)):
        for column in range(features.shape[1]):
            row = column * step + places[template]
            store(scores, row, add(load(scores, row), weight_of(weights, features[template, column])))


@lean_kernel
def _slide_window(word_scores: FixedWidthMatrix, word: Offsets, scores: FixedWidthMatrix) -> None:
    """Sum for each token what the five words of its window add. Each word's rows are read once."""
    of_one = of_two = of_three = of_four = load(word_scores, 0)
    for place in range(len(word)):
        row = word[place] * _WINDOW
        of_five = add(of_four, load(word_scores, row + 4))
        of_four = add(of_three, load(word_scores, row + 3))
        of_three = add(of_two, load(word_scores, row + 2))
        of_two = add(of_one, load(word_scores, row + 1))
        of_one = load(word_scores, row)
        # The sums of the first few places are not whole yet, and are written over.
        store(scores, max(place - 4, 0), of_five)


@lean_kernel
def _walk_forward(
    token: Offsets, scores: FixedWidthMatrix, transitions: FixedWidthMatrix, live: Offsets
) -> None:
    """Viterbi's algorithm: each label's score becomes that of the best path to it, less the token's best.

    `live` gets a bit for each label within the beam.
    """
    # Each step waits for the one before it, so the two halves of the sentences are walked side by side.
    half = (len(token) + 1) // 2
    while half < len(token) and token[half] >= 0:
        half += 1
    early = late = load(transitions, len(transitions.matrix) - 1)
    for row in range(half):
        early = _step(row, early, token, scores, transitions, live)
        if half + row < len(token):
            late = _step(half + row, late, token, scores, transitions, live)


@lean_kernel
def _step(
    row: int,
    reached: Lanes,
    token: Offsets,
    scores: FixedWidthMatrix,
    transitions: FixedWidthMatrix,
    live: Offsets,
) -> Lanes:
    """From the best paths up to each label of a token, those up to each label of the next."""
    if token[row] < 0:
        return load(transitions, len(transitions.matrix) - 1)
    total = add(reached, load(scores, row))
    total = add(total, -highest(total))
    store(scores, row, total)
    left = live[row] = above(total, -_BEAM)
    reached = _through(lowest_bit(left), row, scores, transitions)
    # Taking the last live label again costs less than a branch that cannot be predicted.
    for _ in range(_USUALLY_LIVE - 1):
        left = left & left - 1 or left
        reached = maximum(reached, _through(lowest_bit(left), row, scores, transitions))
    while left := left & left - 1:
        reached = maximum(reached, _through(lowest_bit(left), row, scores, transitions))
    return reached


@lean_kernel
def _through(label: int, row: int, scores: FixedWidthMatrix, transitions: FixedWidthMatrix) -> Lanes:
    return add(load(transitions, label), scores.matrix[np.uint64(row), np.uint64(label)])


@lean_kernel
def _walk_back(token: Offsets, scores: Matrix, live: Offsets, transitions: Matrix, labels: Bytes) -> None:
    """From each sentence's end, take the live label that leads best to the one after it."""
    following = -1
    for row in range(len(token) - 1, -1, -1):
        if token[row] < 0:
            following = -1
            continue
        # The score and the label share one number, so that the best is found without a branch.
        left, best = live[row], ILLEGAL << 8
        while left:
            label = np.uint64(lowest_bit(left))
            score = scores[row, label] + (transitions[label, following] if following >= 0 else 0)
            best = max(best, (score << 8) + 0xFF - np.int64(label))
            left &= left - 1
        labels[token[row]] = following = ~best & 0xFF

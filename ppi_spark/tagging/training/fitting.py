"""From feature keys and possible labels to a small table of 8-bit weights."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats32
from ppi_spark.kernels import Offsets
from ppi_spark.tagging.training.crf import LabelSets, Schedule, TokenExamples, fit_crf
from ppi_spark.tagging.weights import WEIGHT_STEPS, Keys, WordTable
from ppi_spark.text.vocabulary import Vocabulary

_RAREST_FEATURE = 2
_SELECTION_EPOCHS = 2
_KEYS_AT_A_TIME = 1 << 16


def fit_weights(
    keys: NDArray[np.uint32],
    allowed: LabelSets,
    sentence_offsets: Offsets,
    auxiliary: Flags,
    legal: Flags,
    size: int,
    schedule: Schedule,
    seed: int,
) -> tuple[WordTable, Floats32]:
    """The weights of at most `size` features, commonest first, and the transitions in the same unit.

    A short fit picks the features worth keeping, and a full one fits only those.
    """

    def fit(kept: Keys, schedule: Schedule) -> tuple[Floats32, Floats32]:
        examples = TokenExamples(_numbered(keys, kept), len(kept), allowed, sentence_offsets, auxiliary)
        return fit_crf(examples, legal, schedule, seed)

    distinct, counts = np.unique(keys, return_counts=True)
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _RAREST_FEATURE)]
    kept, counts = distinct[common].astype(np.int64), counts[common]
    if len(kept) > size:
        weights, _ = fit(kept, dataclasses.replace(schedule, epochs=_SELECTION_EPOCHS))
        worth = np.linalg.norm(weights, axis=1) * np.log1p(counts)
        kept = kept[np.sort(np.argsort(-worth, kind="stable")[:size])]
    weights, transitions = fit(kept, schedule)
    rows = np.rint(weights * WEIGHT_STEPS).clip(-127, 127).astype(np.int8)
    return WordTable.build(kept, rows), np.rint(transitions * WEIGHT_STEPS)


def fit_classifier(
    keys: NDArray[np.uint32], allowed: LabelSets, labels: int, size: int, schedule: Schedule, seed: int
) -> WordTable:
    """Logistic regression, which is a chain of one token."""
    offsets, auxiliary = np.arange(len(keys) + 1), np.zeros(len(keys), bool)
    legal = np.ones((labels + 1, labels), bool)
    schedule = dataclasses.replace(schedule, transition_rate=0.0)
    return fit_weights(keys, allowed, offsets, auxiliary, legal, size, schedule, seed)[0]


def _numbered(keys: NDArray[np.uint32], kept: Keys) -> NDArray[np.int32]:
    vocabulary, flat = Vocabulary(kept), keys.ravel()
    numbers = np.empty(len(flat), np.int32)
    for start in range(0, len(flat), _KEYS_AT_A_TIME):
        part = slice(start, start + _KEYS_AT_A_TIME)
        numbers[part] = vocabulary.find(flat[part].astype(np.int64))
    return numbers.reshape(keys.shape)

"""What a team's decisions add to a finished model: a small linear layer over its score and the text."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32
from ppi_spark.logistic import log_odds_terms, probability
from ppi_spark.triage.families.family import Family


class Correction(NamedTuple):
    family: Family
    """Separate from the model's strings, which give no weight to words that only this team cares about."""
    weights: Floats32
    slopes: Floats
    """The weights of log p, which tells the model's low scores apart, and of -log(1 - p), for high ones.

    With two, a team can trust the model on what is off the subject, and still reorder the articles that
    it scores highly. Neither is negative, so the model's order is never reversed.
    """
    bias: float

    def apply(self, documents: pa.Table, scores: NDArray[np.floating]) -> Floats32:
        """The corrected probabilities, from the model's own."""
        text_margins = [rows.dot(self.weights) for rows in self.family.stream(documents)]
        margins = log_odds_terms(scores) @ self.slopes + np.concatenate([[], *text_margins]) + self.bias
        return probability(margins).astype(np.float32)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        own = {name: np.asarray(getattr(self, name)) for name in ("weights", "slopes", "bias")}
        return self.family.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Correction":
        family = Family.from_arrays("strings", arrays)
        weights, slopes = arrays["weights"].reshape(family.width), arrays["slopes"].reshape(2)
        return cls(family, weights, slopes, float(arrays["bias"]))

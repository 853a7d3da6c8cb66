"""The second reader: an encoder reads again the articles that the fast model puts on top."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Floats32, distinct
from ppi_spark.encoder.reader import Encoder
from ppi_spark.encoder.settings import SHIPPED
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally, has_abstract
from ppi_spark.logistic import log_odds, probability
from ppi_spark.model_folder import ModelFolder, fingerprint_of
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel

KIND = "rerank"
FORMAT_VERSION = 1
READ_AGAIN = "of them read again by the encoder"


class Mix(NamedTuple):
    """Which articles the encoder reads, and how its margin and the fast score make one probability."""

    cut: float
    fast_weight: float
    encoder_weight: float
    bias: float
    threshold: float

    def combine(self, fast_scores: NDArray[np.floating], margins: Floats) -> Floats:
        mixed = self.fast_weight * log_odds(fast_scores) + self.encoder_weight * margins
        return probability(mixed + self.bias)


@dataclass(frozen=True, eq=False)
class Reranker:
    """Scores like a TriageModel. Below the cut, and without an abstract, the fast score stands."""

    fast: TriageModel
    folder: ModelFolder

    @classmethod
    def load(cls, fast: TriageModel, location: Location | None = None) -> "Reranker":
        """The encoder in a folder, or the shipped one, if it was mixed with this fast model."""
        folder = ModelFolder.load(KIND, FORMAT_VERSION, location) if location else _shipped_folder()
        if folder.info["fast_model"] != identity(fast):
            raise InputError(
                f"{location or 'the shipped encoder'} was fitted beside another triage model. If yours is on "
                "the same subject, run `ppi-spark train rerank LABELLED --model MODEL --reuse "
                f"{location or SHIPPED} --out FOLDER`; if not, leave out --reuse. "
                "Then give that folder as --rerank-model"
            )
        return cls(fast, folder)

    def save(self, location: Location) -> None:
        self.folder.save(location)

    def score(self, documents: pa.Table, tally: Tally | None = None) -> Floats32:
        """The probability that each article is relevant. A team's correction has the last word."""
        scores = self.fast.uncorrected().score(documents, tally)
        read = is_read(documents, scores, self.mix.cut)
        if tally is not None:
            tally[READ_AGAIN] += int(read.sum())
        if read.any():
            margins = Encoder.of(self.folder).margins(documents.filter(read))
            scores[read] = self.mix.combine(scores[read], margins)
        return self.fast.correction.apply(documents, scores) if self.fast.correction else scores

    @property
    def mix(self) -> Mix:
        return Mix(**self.folder.info["mix"])

    @property
    def threshold(self) -> float:
        return self.fast.threshold if self.fast.correction else self.mix.threshold

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(f"{self.fast.fingerprint} {self.folder.fingerprint}".encode())

    @property
    def training_ids(self) -> NDArray[np.int64]:
        """The articles that either model learned from."""
        return distinct(self.fast.training_ids, self.folder.arrays["training_ids"])


@cache
def _shipped_folder() -> ModelFolder:
    """A program may score many tables, and need not read and check 30 MB for each."""
    return ModelFolder.load(KIND, FORMAT_VERSION)


def is_read(documents: pa.Table, fast_scores: NDArray[np.floating], cut: float) -> Flags:
    """The encoder learned from abstracts, and the fast model has a stage of its own for bare titles."""
    return (fast_scores >= cut) & has_abstract(documents)


def identity(fast: TriageModel) -> str:
    """Names one training of a fast model. Unlike its fingerprint, it outlives a team's correction."""
    return fingerprint_of(fast.held_out_scores[~np.isnan(fast.held_out_scores)].tobytes())

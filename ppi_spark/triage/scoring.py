"""Scores documents with a triage model, alone or with the encoder that reranks its top candidates."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Floats32, Ids
from ppi_spark.formats.batching import gathered, text_batches
from ppi_spark.formats.documents import Tally
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel

SCORED = "records scored"
RELEVANT = "of them relevant"

# The tagger pays once for each distinct word of a batch, so a batch is about one of NLM's files.
BATCH_BYTES = 48 << 20


class Scorer(Protocol):
    """A triage model, alone or with the encoder that reranks."""

    @property
    def threshold(self) -> float: ...

    @property
    def fingerprint(self) -> str: ...

    @property
    def training_ids(self) -> Ids: ...

    @property
    def folder(self) -> ModelFolder: ...

    def score(self, documents: pa.Table, tally: Tally | None = None) -> Floats32: ...


@dataclass(frozen=True)
class Triage:
    """What gives the scores, and the fast model that explains them. Without an encoder, they are one."""

    fast: TriageModel
    scorer: Scorer

    @classmethod
    def load(cls, model: Location | None, rerank: bool = False, encoder: Location | None = None) -> "Triage":
        fast = TriageModel.load(model)
        if not (rerank or encoder):
            return cls(fast, fast)
        return cls.reranked(fast, encoder)

    @classmethod
    def reranked(cls, fast: TriageModel, encoder: Location | None) -> "Triage":
        from ppi_spark.triage.rerank.model import Reranker

        return cls(fast, Reranker.load(fast, encoder))


def score_documents(documents: pa.Table, scorer: Scorer, tally: Tally) -> Floats32:
    """Each document's probability of being relevant."""
    batches = gathered(text_batches(documents), BATCH_BYTES)
    tally.update({SCORED: len(documents), RELEVANT: 0})  # The summary lists them in this order.
    scores = np.concatenate([np.empty(0, np.float32), *(scorer.score(batch, tally) for batch in batches)])
    tally[RELEVANT] += int(np.count_nonzero(scores >= scorer.threshold))
    return scores

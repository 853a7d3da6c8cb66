"""Fits the mix of a fast model and an encoder, on scores of articles that neither had learned from."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32, Ids
from ppi_spark.encoder.reader import Encoder
from ppi_spark.evaluation.metrics import auc_ipr, measure
from ppi_spark.evaluation.thresholds import expected_mcc_threshold
from ppi_spark.formats.documents import has_abstract
from ppi_spark.logistic import fit_sigmoid, log_odds
from ppi_spark.model_folder import ModelFolder
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.rerank.model import FORMAT_VERSION, KIND, Mix, Reranker, identity, is_read
from ppi_spark.triage.training.cascade import check_classes

LOST_SHARE = 0.04
"""Of the relevant articles, the share that the cut may keep from the encoder."""


def honest_fast_scores(fast: TriageModel, documents: pa.Table, labels: Floats) -> Floats:
    """The fast model's scores without hindsight: NaN where it has none, and for bare titles."""
    scores = _without_hindsight(documents, fast.training_ids, fast.held_out_scores, fast.uncorrected().score)
    scores[~has_abstract(documents)] = np.nan
    check_classes(labels[~np.isnan(scores)], "the abstracts that the triage model held out or never saw")
    return scores


def fit_mix(fast: TriageModel, encoder: ModelFolder, documents: pa.Table, labels: Floats) -> Reranker:
    """Join a fast model to the encoder in a folder. A mix that the folder holds already is replaced."""
    scores = honest_fast_scores(fast, documents, labels)
    relevant = scores[(labels == 1) & ~np.isnan(scores)]
    # A few easy labels would put the cut so high that the doubtful articles went unread.
    cut = min(float(np.quantile(relevant, LOST_SHARE, method="lower")), fast.uncorrected().threshold / 2)

    learned, held_out = encoder.arrays["training_ids"], encoder.arrays["held_out_margins"]
    margins = _without_hindsight(documents, learned, held_out, Encoder.of(encoder).margins)
    usable = ~np.isnan(scores + margins)
    documents = documents.filter(usable)
    labels, scores, margins = labels[usable], scores[usable], margins[usable]
    check_classes(labels, "the abstracts that both models held out or never saw")
    read, evenly = is_read(documents, scores, cut), np.ones(len(labels))
    columns = np.column_stack((log_odds(scores), margins))
    (fast_weight, encoder_weight), bias = fit_sigmoid(columns[read], labels[read], evenly[read])
    mix = Mix(cut, float(fast_weight), float(encoder_weight), bias, threshold=np.nan)
    combined = np.where(read, mix.combine(scores, margins), scores)
    mix = mix._replace(threshold=max(expected_mcc_threshold(combined, evenly), cut))
    quality = {
        "articles": len(labels),
        "relevant_below_cut": float(np.mean(relevant < cut)),
        "fast_auc_ipr": auc_ipr(labels, scores),
        **measure(labels, combined, mix.threshold),
    }
    info = encoder.info | {"fast_model": identity(fast), "mix": mix._asdict(), "held_out": quality}
    return Reranker(
        fast, ModelFolder.build(KIND, FORMAT_VERSION, info, encoder.arrays, Encoder.of(encoder).files)
    )


def _without_hindsight(
    documents: pa.Table,
    learned: Ids,
    held_out: Floats32,
    score: Callable[[pa.Table], NDArray[Any]],
) -> Floats:
    """A model's held-out score of each article that it learned from, and its plain score of the rest."""
    record_ids = documents["record_id"].to_numpy()
    seen = np.isin(record_ids, learned)
    scores = np.empty(len(documents))
    scores[seen] = held_out[np.searchsorted(learned, record_ids[seen])]
    scores[~seen] = score(documents.filter(~seen))
    return scores

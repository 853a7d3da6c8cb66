"""Trains the second reader from files, or fits a finished one to another fast model."""

import dataclasses
import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ppi_spark.encoder.settings import EncoderSettings
from ppi_spark.errors import SetupError
from ppi_spark.evaluation.metrics import auc_ipr
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.pmids import read_pmids
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.rerank.mixing import fit_mix, honest_fast_scores
from ppi_spark.triage.rerank.model import FORMAT_VERSION, KIND, Reranker
from ppi_spark.triage.training.examples import Role
from ppi_spark.triage.training.labelled import (
    DocumentReader,
    Labelled,
    describe_sources,
    read_labelled,
    read_unlabelled,
)

EXTRA = ("torch", "transformers", "onnx")


class EncoderFiles(NamedTuple):
    labelled: Sequence[Location]
    calibration: Sequence[Location] = ()
    """Labelled too, and like the articles to be scored."""
    unlabelled: Sequence[Location] = ()
    """On the same subject."""
    excluded: Sequence[Location] = ()
    """Articles that must not be learned from, even without their labels."""


def train_encoder(
    files: EncoderFiles, fast: TriageModel, settings: EncoderSettings, read: DocumentReader, tally: Tally
) -> Reranker:
    if missing := [name for name in EXTRA if not importlib.util.find_spec(name)]:
        raise SetupError(
            f"training an encoder needs {', '.join(missing)}: install ppi-spark with its extra, as in "
            '`pip install ".[rerank]"`, or give `--reuse shipped`'
        )
    articles = _read(files, read, tally)
    typical = articles.take(np.flatnonzero(articles.roles == Role.TYPICAL))
    # Labels that cannot be mixed on are refused now, and not after hours of training.
    honest_fast_scores(fast, typical.documents, typical.labels)
    return fit_mix(fast, _trained_folder(articles, files, settings), typical.documents, typical.labels)


def reuse_encoder(
    files: EncoderFiles, fast: TriageModel, folder: Location | None, read: DocumentReader, tally: Tally
) -> Reranker:
    encoder = ModelFolder.load(KIND, FORMAT_VERSION, folder)
    articles = _read(files, read, tally)
    typical = articles.take(np.flatnonzero(articles.roles == Role.TYPICAL))
    return fit_mix(fast, encoder, typical.documents, typical.labels)


def _read(files: EncoderFiles, read: DocumentReader, tally: Tally) -> Labelled:
    """One row for each article, in order of record id. An unlabelled one has the label NaN."""
    articles = read_labelled(files.labelled, files.calibration, read, tally)
    if files.unlabelled:
        others = read_unlabelled(files.unlabelled, articles, read, tally)
        articles = articles.with_background(others, np.full(len(others), np.nan))
    order = np.argsort(articles.record_ids)
    excluded = np.concatenate([[], *(read_pmids(file, Tally()) for file in files.excluded)])
    articles = articles.take(order[~np.isin(articles.record_ids[order], excluded)])
    tally["left out: excluded"] += len(order) - len(articles.labels)
    unlabelled = int(np.isnan(articles.labels).sum())
    tally.update({"labelled articles": len(articles.labels) - unlabelled, "unlabelled articles": unlabelled})
    return articles


def _trained_folder(articles: Labelled, files: EncoderFiles, settings: EncoderSettings) -> ModelFolder:
    from ppi_spark.encoder.training import train

    documents, labels, roles = articles
    typical, labelled = roles == Role.TYPICAL, ~np.isnan(labels)
    trained = train(documents, labels, typical, settings)
    held = ~np.isnan(trained.held_out)
    base = Path(settings.encoder).name if Path(settings.encoder).is_dir() else settings.encoder
    info = {
        "settings": dataclasses.asdict(settings) | {"encoder": base},
        "sources": describe_sources(files._asdict()),
        "encoder_auc_ipr": {
            "quantised": auc_ipr(labels[held], trained.held_out[held]),
            "pytorch": auc_ipr(labels[held], trained.held_out_exact[held]),
        },
    }
    arrays: dict[str, np.ndarray] = {
        "training_ids": articles.record_ids[labelled],
        "held_out_margins": trained.held_out[labelled].astype(np.float32),
    }
    return ModelFolder.build(KIND, FORMAT_VERSION, info, arrays, trained.encoder.files)

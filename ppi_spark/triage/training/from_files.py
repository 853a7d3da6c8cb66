"""Trains a triage model from labelled files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ppi_spark.formats.documents import Tally
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.settings import TriageSettings
from ppi_spark.triage.training.cascade import fit
from ppi_spark.triage.training.labelled import (
    DocumentReader,
    describe_sources,
    read_labelled,
    read_unlabelled,
)


class TrainingFiles(NamedTuple):
    labelled: Sequence[Location]
    calibration: Sequence[Location] = ()
    """Labelled too, and like the articles to be scored."""
    background: Sequence[Location] = ()
    """Unlabelled, and a cross-section of all that the model will meet."""


def train_on_files(
    files: TrainingFiles, settings: TriageSettings, read: DocumentReader, tally: Tally
) -> TriageModel:
    articles = read_labelled(files.labelled, files.calibration, read, tally)
    documents, labels, roles = articles
    tally.update({"relevant articles": int(labels.sum()), "irrelevant articles": int((1 - labels).sum())})
    if files.background:
        background = read_unlabelled(files.background, articles, read, tally)
        tally["background articles"] = len(background)
        screen_only = replace(settings, families=(settings.screen_family,), integration="stack")
        guesses = fit(documents, labels, screen_only, roles).score(background)
        documents, labels, roles = articles.with_background(background, guesses)
    model = fit(documents, labels, settings, roles)
    return replace(model, info={**model.info, "sources": describe_sources(files._asdict())})

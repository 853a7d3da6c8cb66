"""Measures a triage model, or trains and compares variants of the method."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Floats, Floats32, Ids, Indices
from ppi_spark.errors import InputError
from ppi_spark.evaluation.folds import document_splits
from ppi_spark.evaluation.report import Cell, Report, System, Table
from ppi_spark.evaluation.significance import s_test
from ppi_spark.progress import track
from ppi_spark.triage.scoring import Triage
from ppi_spark.triage.settings import TriageSettings
from ppi_spark.triage.training.cascade import fit
from ppi_spark.triage.training.examples import Corpus, Role
from ppi_spark.triage.training.labelled import Labelled


class TrainTestSplit(NamedTuple):
    train: Labelled
    test: Labelled


def evaluate_model(
    triage: Triage, test: Labelled | None, unlabelled: Sequence[tuple[str, pa.Table]]
) -> Report:
    """Quality on labelled articles, and the share flagged of each named set of unlabelled ones."""
    notes: list[str] = []
    systems, tables, fast, scorer = [], [], triage.fast, triage.scorer
    if test is not None:
        documents, labels, _ = test.take(unseen(test.documents, scorer.training_ids, "test articles", notes))
        if len(np.unique(labels)) < 2:
            raise InputError("the test articles are all of one class, so no ranking can be measured on them")
        scorers = {"model": scorer}
        if scorer is not fast:
            scorers["fast model alone"] = fast
        if fast.panel is not None:
            scorers[f"{fast.screen_family} alone"] = dataclasses.replace(fast, panel=None)
        systems = [System(name, labels, own.score(documents), own.threshold) for name, own in scorers.items()]
        systems.append(
            System("titles alone", labels, scorer.score(_titles_only(documents)), scorer.threshold)
        )
    if unlabelled:
        rows: list[list[Cell]] = []
        for name, given in unlabelled:
            kept = given.take(unseen(given, scorer.training_ids, f"articles of {name}", notes))
            flagged = (np.mean(scorer.score(own) >= scorer.threshold) for own in (kept, _titles_only(kept)))
            rows.append([name, len(kept), *(100 * float(share) for share in flagged), fast.drift(kept)])
        tables.append(
            Table("Unlabelled", ["File", "Articles", "% flagged", "% as bare titles", "Drift"], rows)
        )
    return Report(
        f"Triage model {scorer.fingerprint}, threshold {scorer.threshold:.3f}", systems, tables, notes
    )


def unseen(documents: pa.Table, training_ids: Ids, what: str, notes: list[str]) -> Indices:
    """The rows that were not trained on. `notes` gains a line if any were."""
    seen = np.isin(documents["record_id"].to_numpy(), training_ids)
    if seen.all():
        raise InputError(f"all {len(seen):,} {what} were in the training set, so none is left to measure on")
    if seen.any():
        notes.append(
            f"{seen.sum():,} of the {len(seen):,} {what} were in the training set, and are left out."
        )
    return np.flatnonzero(~seen)


def held_out_split(train: Labelled, test: Labelled, notes: list[str]) -> list[TrainTestSplit]:
    fresh = unseen(test.documents, train.record_ids, "test articles", notes)
    return [TrainTestSplit(train, test.take(fresh))]


def cross_validation_splits(labelled: Labelled, settings: TriageSettings) -> list[TrainTestSplit]:
    """Only the typical articles are ever tested on."""
    typical = labelled.roles == Role.TYPICAL
    splits = document_splits(labelled.record_ids, settings.folds, settings.seed, labelled.labels, typical)
    return [TrainTestSplit(*map(labelled.take, split)) for split in splits]


def try_variants(
    splits: Sequence[TrainTestSplit], variants: Mapping[str, TriageSettings]
) -> dict[str, System]:
    """Each variant's scores on all the splits' test articles. Its thresholds come from training alone."""
    scores: dict[str, list[Floats32]] = {name: [] for name in variants}
    thresholds: dict[str, list[Floats]] = {name: [] for name in variants}
    for train, test in splits:
        corpus = Corpus(train.documents)
        for name, settings in track(list(variants.items()), "Training variants"):
            model = fit(corpus, train.labels, settings, train.roles)
            scores[name].append(model.score(test.documents))
            thresholds[name].append(np.full(len(test.labels), model.threshold))
    labels = np.concatenate([test.labels for _, test in splits])
    return {
        name: System(name, labels, np.concatenate(scores[name]), np.concatenate(thresholds[name]))
        for name in variants
    }


def sign_tests(pairs: Sequence[tuple[System, System]]) -> Table:
    rows: list[list[Cell]] = [
        [first.name, second.name, *s_test(first.labels, first.decisions, second.decisions)]
        for first, second in pairs
    ]
    return Table("s-tests", ["First", "Second", "Only first right", "Only second right", "p"], rows)


def compare(
    splits: Sequence[TrainTestSplit], variants: Mapping[str, TriageSettings], notes: list[str]
) -> Report:
    first, *others = systems = list(try_variants(splits, variants).values())
    tables = [sign_tests([(other, first) for other in others])] if others else []
    return Report("Triage variants", systems, tables, notes)


def _titles_only(documents: pa.Table) -> pa.Table:
    return documents.drop_columns("abstract").append_column("abstract", pa.nulls(len(documents), pa.string()))

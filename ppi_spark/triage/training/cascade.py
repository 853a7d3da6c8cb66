"""Trains the cascade. Calibration, stacking and the threshold see only held-out articles."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from ppi_spark.arrays import Floats, Indices
from ppi_spark.errors import InputError
from ppi_spark.evaluation.folds import document_splits
from ppi_spark.evaluation.metrics import measure
from ppi_spark.evaluation.thresholds import expected_mcc_threshold
from ppi_spark.formats.documents import as_documents, has_abstract
from ppi_spark.logistic import fit_sigmoid, probability
from ppi_spark.progress import track
from ppi_spark.text.rows import SparseRows
from ppi_spark.triage.classifier import Classifier, blend
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.settings import TriageSettings
from ppi_spark.triage.training.examples import Corpus, FittedFamily, Role, TrainingSet
from ppi_spark.triage.training.integration import BY_NAME, Integration, fit_svm

FEWEST_OF_A_CLASS = 2
UNTYPICAL_WEIGHT = 0.4
"""The weight of an article that is not of the kind to be scored."""
TITLE_WEIGHT = 0.5
"""The model for bare titles learns from whole articles too, and from their titles at this weight."""


class _FittedStages(NamedTuple):
    """What is fitted on one set of examples. Each stage has one or more classifiers to blend."""

    fitted: Mapping[str, FittedFamily]
    stages: Mapping[str, list[Classifier]]

    def margins(self, stage: str, held: Indices) -> Floats:
        """A column for each of the stage's classifiers."""
        given = {name: own.title_rows if stage == "titles" else own.rows for name, own in self.fitted.items()}
        rows = {name: own.take(held) for name, own in given.items() if own is not None}
        return np.column_stack([member.margins(rows) for member in self.stages[stage]])


def fit(
    documents: pa.Table | Corpus,
    labels: ArrayLike,
    settings: TriageSettings | None = None,
    roles: ArrayLike | None = None,
    calibration_weights: Floats | float = 1.0,
) -> TriageModel:
    """Train on documents in memory, and calibrate by cross-validation. By default each `Role` is TYPICAL.

    If the documents are a sample, `calibration_weights` says for how many articles each one stands.
    """
    settings = settings or TriageSettings()
    corpus = documents if isinstance(documents, Corpus) else Corpus(documents)
    labels = np.asarray(labels, np.float64)
    roles = np.full(len(labels), Role.TYPICAL) if roles is None else np.asarray(roles)
    typical = roles == Role.TYPICAL
    testable = roles != Role.OTHER
    name = "the labelled articles" if testable.all() else "the calibration set"
    folds = min(settings.folds, check_classes(labels[typical], name))
    record_ids = as_documents(corpus.documents)["record_id"].to_numpy()
    examples = TrainingSet(
        record_ids,
        labels,
        fit_weights=np.where(typical, 1.0, UNTYPICAL_WEIGHT),
        calibration_weights=calibration_weights * typical.astype(np.float64),
        title_calibration_weights=calibration_weights * np.ones(len(labels)),
        has_abstract=has_abstract(corpus.documents),
        splits=document_splits(record_ids, folds, settings.seed, typical & (labels == 1), testable),
        fitters={name: corpus.fitter(name, labels, settings) for name in settings.needed_families},
    )
    return train(examples, settings)


def check_classes(labels: NDArray[Any], what: str) -> int:
    """The size of the rarer class, if it is enough to learn from."""
    positives, negatives = int(np.sum(labels == 1)), int(np.sum(labels == 0))
    if positives + negatives < len(labels):
        raise InputError(f"labels of {what} must be 0 or 1")
    if min(positives, negatives) < FEWEST_OF_A_CLASS:
        raise InputError(
            f"training needs both classes, at least {FEWEST_OF_A_CLASS} articles of each, but in {what} "
            f"{positives:,} are relevant and {negatives:,} irrelevant"
        )
    return min(positives, negatives)


def train(
    examples: TrainingSet, settings: TriageSettings, integrate: Integration | None = None
) -> TriageModel:
    """`integrate` stands in for the integration that the settings name."""
    integrate = integrate or BY_NAME[settings.integration]
    margins: dict[str, list[Floats]] = {}
    for fitting, held in track(list(examples.splits), "Fitting"):
        last = _fit_stages(examples, fitting, settings, integrate)
        for stage in last.stages:
            margins.setdefault(stage, []).append(last.margins(stage, held))
    if len(examples.splits) > 1:
        last = _fit_stages(examples, np.arange(len(examples.labels)), settings, integrate)

    held = np.concatenate([held for _, held in examples.splits])
    judged = examples.calibration_weights[held] > 0
    classifiers, scores = {}, {}
    for stage, parts in margins.items():
        columns, weights = np.concatenate(parts), _calibration_weights(examples, held, stage)
        used = weights > 0
        slopes, intercept = fit_sigmoid(columns[used], examples.labels[held[used]], weights[used])
        classifiers[stage] = blend(last.stages[stage], slopes.tolist(), intercept)
        scores[stage] = probability(columns[judged] @ slopes + intercept)
    return _cascade(examples, settings, last.fitted, classifiers, held[judged], scores)


def _calibration_weights(examples: TrainingSet, held: Indices, stage: str) -> Floats:
    """The screen and the panel are calibrated on articles with abstracts, if both classes have some."""
    if stage == "titles":
        return examples.title_calibration_weights[held]
    with_abstracts = examples.calibration_weights[held] * examples.has_abstract[held]
    has_both_classes = len(np.unique(examples.labels[held[with_abstracts > 0]])) > 1
    return with_abstracts if has_both_classes else examples.calibration_weights[held]


def _cascade(
    examples: TrainingSet,
    settings: TriageSettings,
    fitted: Mapping[str, FittedFamily],
    classifiers: Mapping[str, Classifier],
    held: Indices,
    scores: Mapping[str, Floats],
) -> TriageModel:
    """The model, with its gate, threshold and quality from each stage's scores of the held-out examples."""
    weights, screened = examples.calibration_weights[held], scores["screen"]
    gate = settings.gate * expected_mcc_threshold(screened, weights)
    final = np.where(screened >= gate, scores.get("panel", screened), screened)
    final = np.where(examples.has_abstract[held], final, scores.get("titles", final))
    threshold = expected_mcc_threshold(final, weights)
    quality = {"articles": len(held), **measure(examples.labels[held], final, threshold)}

    ids = np.unique(examples.record_ids)
    held_out_scores = np.full(len(ids), np.nan, np.float32)
    held_out_scores[np.searchsorted(ids, examples.record_ids[held])] = final
    return TriageModel(
        families={name: own.family for name, own in fitted.items()},
        screen=classifiers["screen"],
        titles=classifiers.get("titles"),
        panel=classifiers.get("panel"),
        gate=gate,
        threshold=threshold,
        term_documents=fitted[settings.screen_family].statistics.documents.astype(np.float32),
        training_ids=ids,
        held_out_scores=held_out_scores,
        info={"settings": dataclasses.asdict(settings), "held_out": quality},
    )


def _fit_stages(
    examples: TrainingSet, fitting: Indices, settings: TriageSettings, integrate: Integration
) -> _FittedStages:
    fitted = {name: fitter(fitting) for name, fitter in examples.fitters.items()}
    rows = {name: own.rows.take(fitting) for name, own in fitted.items()}
    labels, fit_weights, name = (
        examples.labels[fitting],
        examples.fit_weights[fitting],
        settings.screen_family,
    )
    if not rows[name].width:
        raise InputError(f"the labelled articles have too little text to learn from: no {name} recur in them")
    stages = {"screen": [fit_svm({name: rows[name]}, labels, fit_weights, settings)]}
    title_rows = fitted[name].title_rows
    if title_rows is not None and examples.has_abstract.any():
        both = {name: SparseRows.stack([rows[name], title_rows.take(fitting)])}
        weights = np.concatenate((fit_weights, fit_weights * TITLE_WEIGHT))
        stages["titles"] = [fit_svm(both, np.tile(labels, 2), weights, settings)]
    if settings.has_panel:
        chosen = {name: own for name, own in rows.items() if name in settings.families}
        stages["panel"] = integrate(chosen, labels, fit_weights, settings)
    return _FittedStages(fitted, stages)

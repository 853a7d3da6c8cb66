"""Trains a triage model from the tables that `features` wrote."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.errors import InputError
from ppi_spark.evaluation.draws import uniform_draws
from ppi_spark.pipeline.features import tables
from ppi_spark.pipeline.features.labels import FITTING, by_class
from ppi_spark.spark.boosting import Boosting, TrainingRows
from ppi_spark.storage import Location, parquet_parts
from ppi_spark.store.files import read_parquet, row_groups
from ppi_spark.trees import Trees
from ppi_spark.triage.classifier import Classifier
from ppi_spark.triage.families.weighting import Weighting
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.settings import TEXT_FAMILIES, TriageSettings
from ppi_spark.triage.training import integration
from ppi_spark.triage.training.cascade import train
from ppi_spark.triage.training.examples import FittedFamily, TrainingSet
from ppi_spark.triage.training.labelled import describe_sources

ROWS_IN_MEMORY = 30_000
"""The linear models and the calibration learn from at most so many rows of each class."""
IDS_REMEMBERED = 500_000
"""A model lists at most about so many ids of each class, of the articles that were counted for it."""


def train_on_features(
    folder: Location,
    settings: TriageSettings,
    grow: Callable[[Boosting], Trees] = Boosting.locally,
    device: str = "cpu",
) -> TriageModel:
    """Fit on the fitting rows, and calibrate on the validation rows, which shaped no feature."""
    description = tables.Description.read(folder)
    settings = _as_counted(settings, description, folder)
    files = parquet_parts(folder / tables.ROWS)
    rows = _rows_in_memory(folder, files, settings.seed)
    labels, held = rows["label"].to_numpy().astype(np.float64), rows["validation"].to_numpy()
    fitted = {name: _fitted(folder, description, name, rows, settings) for name in settings.needed_families}
    examples = TrainingSet(
        rows["record_id"].to_numpy(),
        labels,
        fit_weights=np.ones(len(rows)),
        calibration_weights=rows["weight"].to_numpy(),
        title_calibration_weights=rows["weight"].to_numpy(),
        has_abstract=rows["has_abstract"].to_numpy(),
        splits=[(np.flatnonzero(~held), np.flatnonzero(held))],
        fitters={name: lambda _, own=own: own for name, own in fitted.items()},
    )

    def boost(*_: object) -> list[Classifier]:
        """Trees read every row from the files, and not just those in memory."""
        panel = {name: own for name, own in fitted.items() if name in settings.families}
        columns = integration.tree_columns({name: own.statistics for name, own in panel.items()})
        prepare = partial(_tree_batch, {name: own.family.weighting for name, own in panel.items()}, columns)
        parameters = integration.TREE_PARAMETERS | {"random_state": settings.seed, "device": device}
        trees = grow(Boosting(files, prepare, len(columns), parameters, integration.TREE_ROUNDS))
        return [integration.tree_classifier(trees, columns, tuple(panel))]

    model = train(examples, settings, boost if settings.integration == "xgboost" else None)
    model = model.also_trained_on(_counted_ids(folder, description, settings.seed))
    [source] = describe_sources({"features": [folder / tables.DESCRIPTION]})
    return dataclasses.replace(model, info={**model.info, "sources": [source | description.articles]})


def _as_counted(
    settings: TriageSettings, description: tables.Description, folder: Location
) -> TriageSettings:
    """The settings, with the terms that the tables were made of. Training cannot choose others."""
    if missing := [name for name in settings.needed_families if name not in description.families]:
        raise InputError(
            f"{folder} has no {' or '.join(missing)}; add that to --families of `ppi-spark features`"
        )
    fixed = {name: description.settings[name] for name in ("max_terms", "min_documents")}
    fixed["string_length"] = description.string_length
    for name, value in fixed.items():
        if getattr(settings, name) not in (value, getattr(TriageSettings, name)):
            option = name.replace("_", "-")
            raise InputError(
                f"{folder} was made with --{option} {value}; give another to `ppi-spark features`"
            )
    return dataclasses.replace(settings, **fixed)


def _counted_ids(folder: Location, description: tables.Description, seed: int) -> NDArray[np.int64]:
    """The articles whose labels shaped the features, so that no evaluation takes them for unseen."""
    chance = IDS_REMEMBERED / description.sizes[FITTING]
    kept = [np.empty(0, np.int64)]
    for file in parquet_parts(folder / tables.COUNTED):
        counted = read_parquet(file)
        ids, labels, held = (counted[name].to_numpy() for name in ("record_id", "label", "validation"))
        kept.append(ids[~held & (uniform_draws(ids, f"remembered {seed}") < chance[labels])])
    return np.concatenate(kept)


def _rows_in_memory(folder: Location, files: list[Location], seed: int) -> pa.Table:
    """A bounded sample of the rows, weighted up to the whole."""
    sizes = np.zeros(4, np.int64)
    for file in files:
        keys = read_parquet(file, ["label", "validation"])
        sizes += np.bincount(keys["label"].to_numpy() + 2 * keys["validation"].to_numpy(), minlength=4)
    if not sizes.all():
        raise InputError(
            f"{folder} has {sizes[1]:,} relevant and {sizes[0]:,} irrelevant rows to fit on, and "
            f"{sizes[3]:,} and {sizes[2]:,} for validation; training needs some of each, "
            "so give `ppi-spark features` more labels or another --validation"
        )
    chance = np.minimum(1.0, ROWS_IN_MEMORY / by_class(sizes))
    sample = []
    for file in files:
        for table in row_groups(file):
            chances = chance[table["label"].to_numpy()]
            weights = pa.array(table["weight"].to_numpy() / chances)
            table = table.set_column(table.column_names.index("weight"), "weight", weights)
            sample.append(
                table.filter(uniform_draws(table["record_id"].to_numpy(), f"memory {seed}") < chances)
            )
    return pa.concat_tables(sample)


def _fitted(
    folder: Location, description: tables.Description, family: str, rows: pa.Table, settings: TriageSettings
) -> FittedFamily:
    selected = tables.read_selected(folder, family, description)
    width = len(selected.terms)
    titles = tables.row_counts(rows, f"{family}_title", width) if family in TEXT_FAMILIES else None
    counter = selected.counter(family, settings.string_length)
    return FittedFamily.of(
        counter, selected.statistics, settings, tables.row_counts(rows, family, width), titles
    )


def _tree_batch(
    weightings: Mapping[str, Weighting], columns: NDArray[np.int32], table: pa.Table
) -> TrainingRows:
    """Rows weigh the same here: the sample's balance suits trees, and calibration restores the store's."""
    rows = {
        name: own.apply(tables.row_counts(table, name, len(own.scales))) for name, own in weightings.items()
    }
    labels, validation = table["label"].to_numpy(), table["validation"].to_numpy()
    return TrainingRows(integration.tree_rows(rows, columns), labels, np.ones(len(table)), validation)

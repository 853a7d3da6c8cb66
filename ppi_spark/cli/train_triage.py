"""`ppi-spark train triage`."""

import dataclasses
from functools import partial
from typing import Annotated

from typer import Argument, Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.options import Engine, OptionalStore, OutFolder, Overwrite, Workers
from ppi_spark.cli.places import locations, optional_location
from ppi_spark.cli.triage_options import Calibration, MethodOptions
from ppi_spark.errors import InputError
from ppi_spark.storage import Location, claim_output


def train_triage(
    out: OutFolder,
    method: MethodOptions,
    engine: Engine,
    files: Annotated[
        list[str] | None, Argument(metavar="LABELLED...", help="Files of articles with a `label`.")
    ] = None,
    calibrate_on: Calibration = None,
    background: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Unlabelled articles on any subject, to teach the model what else there is."
        ),
    ] = None,
    store: OptionalStore = None,
    features: Annotated[
        str | None, Option(metavar="FOLDER", help="Train from the tables of `ppi-spark features` instead.")
    ] = None,
    distributed: Annotated[
        bool, Option("--distributed", help="Train XGBoost on Spark's workers. Needs --features.")
    ] = False,
    workers: Workers = None,
    device: Annotated[str, Option(help="XGBoost's device with --features: cpu or cuda.")] = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Train a model that ranks articles by your own labels."""
    if distributed and method.integration == MethodOptions.integration:
        method = dataclasses.replace(method, integration="xgboost")
    needs_trees = distributed or device != "cpu"
    problems = {
        "give either labelled files or --features": (
            bool(features) == bool(files or calibrate_on) or (features and background)
        ),
        "--distributed and --device train from feature tables; run `ppi-spark features` first": (
            needs_trees and not features
        ),
        "--distributed and --device are for --integration xgboost": (
            needs_trees and method.integration != "xgboost"
        ),
        "--workers needs --distributed": workers and not distributed,
    }
    if found := [problem for problem, holds in problems.items() if holds]:
        raise InputError(found[0])
    settings = method.settings()
    folder = claim_output(out, overwrite)

    from ppi_spark.formats.documents import Tally
    from ppi_spark.pipeline.features.tables import Description
    from ppi_spark.pipeline.features.training import train_on_features
    from ppi_spark.pipeline.inputs import load_documents
    from ppi_spark.spark.boosting import Boosting
    from ppi_spark.triage.training.from_files import TrainingFiles, train_on_files

    tally = Tally()
    if features:
        tables = Location.parse(features)
        # Without --families: the usual ones that the tables have, or else all that they have.
        counted = tuple(Description.read(tables).families)
        settings = method.settings(tuple(name for name in settings.families if name in counted) or counted)
        with engine.runner() as runner:
            on_spark = partial(Boosting.distributed, runner=runner, workers=workers)
            model = train_on_features(tables, settings, on_spark if distributed else Boosting.locally, device)
    else:
        given = TrainingFiles(locations(files), locations(calibrate_on), locations(background))
        model = train_on_files(
            given, settings, partial(load_documents, store=optional_location(store)), tally
        )
    model.save(folder)
    summary(f"Wrote a triage model to {folder}", tally)
    quality = model.info["held_out"]
    note(
        f"On {quality['articles']:,} held-out articles: AUC iP/R {quality['auc_ipr']:.3f}, ROC AUC "
        f"{quality['roc_auc']:.3f}, and MCC {quality['mcc']:.3f} at the threshold of {model.threshold:.3f}"
    )

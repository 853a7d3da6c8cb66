"""`ppi-spark evaluate triage`."""

import dataclasses
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import OptionalStore, Overwrite, ReportFolder, TriageOptions
from ppi_spark.cli.places import locations, optional_location, optional_output
from ppi_spark.cli.triage_options import Calibration, MethodOptions
from ppi_spark.errors import InputError

_VARIANTS = "Training variants"


def evaluate_triage(
    models: TriageOptions,
    method: MethodOptions,
    files: Annotated[
        list[str] | None, Argument(metavar="LABELLED...", help="The articles to test on.")
    ] = None,
    unlabelled: Annotated[
        list[str] | None, Option(metavar="FILE", help="Report what share of these articles the model flags.")
    ] = None,
    train: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Train on these instead of taking a model.", rich_help_panel=_VARIANTS),
    ] = None,
    calibrate_on: Calibration = None,
    cross_validate: Annotated[
        bool,
        Option("--cross-validate", help="Train and test on folds of LABELLED.", rich_help_panel=_VARIANTS),
    ] = False,
    variant: Annotated[
        list[str] | None,
        Option(
            metavar="SETTINGS",
            help="Also try this, as in 'families=unigrams,bigrams weighting=idf'.",
            rich_help_panel=_VARIANTS,
        ),
    ] = None,
    paper: Annotated[
        bool, Option("--paper", help="Run the experiments of Wang et al. (2008).", rich_help_panel=_VARIANTS)
    ] = False,
    store: OptionalStore = None,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure a triage model, or variants of the method, on a test set or by cross-validation."""
    trains = bool(train or calibrate_on or cross_validate)
    problems = {
        "give labelled files to test on": not files and (trains or not unlabelled),
        "--model, --rerank and --unlabelled measure a finished model": (
            trains and (unlabelled or models != TriageOptions())
        ),
        "the method's options need --train or --cross-validate": (
            not trains and (variant or paper or method != MethodOptions())
        ),
        "give either --train or --cross-validate": train and cross_validate,
        "give either --paper or --variant": paper and variant,
    }
    if found := [problem for problem, holds in problems.items() if holds]:
        raise InputError(found[0])
    settings = method.settings()
    variants = {"as given": settings} | {text: _changed(method, text).settings() for text in variant or []}
    folder = optional_output(out, overwrite)

    from ppi_spark.formats.documents import Tally
    from ppi_spark.papers.triage_experiments import paper_report
    from ppi_spark.pipeline.inputs import load_documents
    from ppi_spark.triage import evaluation as step
    from ppi_spark.triage.training.labelled import read_labelled

    tally, notes, read = Tally(), list[str](), partial(load_documents, store=optional_location(store))
    if trains:
        training = read_labelled(
            locations(files if cross_validate else train), locations(calibrate_on), read, tally
        )
        if cross_validate:
            splits = step.cross_validation_splits(training, settings)
        else:
            splits = step.held_out_split(training, read_labelled(locations(files), [], read, tally), notes)
        report = paper_report(splits, settings, notes) if paper else step.compare(splits, variants, notes)
    else:
        test = read_labelled(locations(files), [], read, tally) if files else None
        others = [(file.name, read([file], tally)) for file in locations(unlabelled)]
        report = step.evaluate_model(models.load(), test, others)
    report.show()
    if folder:
        dataclasses.replace(report, tested_on=[file.name for file in locations(files)]).write(folder)
    summary(f"Wrote the report to {folder}" if folder else "Evaluated", tally)


def _changed(method: MethodOptions, variant: str) -> MethodOptions:
    known, changes = dataclasses.asdict(method) | {"families": ""}, dict[str, Any]()
    for setting in variant.split():
        name, _, value = setting.partition("=")
        field = name.replace("-", "_")
        try:
            changes[field] = type(known[field])(value)
        except (KeyError, ValueError):
            names = ", ".join(known).replace("_", "-")
            raise InputError(f"--variant cannot set {setting!r}; give NAME=VALUE, of {names}") from None
    return dataclasses.replace(method, **changes)

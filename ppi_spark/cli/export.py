"""`ppi-spark export documents|articles|interactions|passages|methods`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Engine, Overwrite, StoreOption, Top
from ppi_spark.cli.places import open_snapshot, optional_output

if TYPE_CHECKING:
    from ppi_spark.filters.articles import Filters
    from ppi_spark.pipeline.export import TableName

FileOrFolder = Annotated[
    str | None,
    Option(
        "--out",
        metavar="OUT",
        help="A file, whose extension picks the format, or a folder for Parquet parts. "
        "Default: JSON lines on standard output.",
    ),
]
NightOption = Annotated[
    str | None,
    Option("--night", metavar="N", help="That night's list as it was published: a number, or latest."),
]


def export_documents(
    store: StoreOption,
    filters: FilterOptions,
    engine: Engine,
    out: FileOrFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the current record of every article."""
    _export(store, "documents", filters.filters(), engine, out, overwrite)


def export_articles(
    store: StoreOption,
    filters: FilterOptions,
    engine: Engine,
    out: FileOrFolder = None,
    relevant: Annotated[
        bool, Option("--relevant", help="Only those that reach the model's threshold.")
    ] = False,
    top: Top = None,
    night: NightOption = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the articles with their scores, best first."""
    wanted = filters.filters()
    if relevant and not night:
        threshold = open_snapshot(store).threshold
        wanted = replace(wanted, min_score=max(threshold, wanted.min_score or 0.0))
    _export(store, "articles", wanted, engine, out, overwrite, top, night)


def export_interactions(
    store: StoreOption,
    filters: FilterOptions,
    engine: Engine,
    out: FileOrFolder = None,
    top: Top = None,
    night: NightOption = None,
    overwrite: Overwrite = False,
) -> None:
    """Write each interacting pair with its sentence. --min-score and --top go by the pair's score."""
    _export(store, "interactions", filters.filters(), engine, out, overwrite, top, night)


def export_passages(
    store: StoreOption,
    filters: FilterOptions,
    engine: Engine,
    out: FileOrFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the paragraphs and legends of the full texts, each with its licence."""
    _export(store, "passages", filters.filters(), engine, out, overwrite)


def export_methods(
    store: StoreOption,
    filters: FilterOptions,
    engine: Engine,
    out: FileOrFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the detection methods of the articles that were searched for pairs, each with its sentence."""
    _export(store, "methods", filters.filters(), engine, out, overwrite)


def _export(
    store: str,
    table: "TableName",
    filters: "Filters",
    engine: Engine,
    out: str | None,
    overwrite: bool,
    top: int | None = None,
    night: str | None = None,
) -> None:
    from ppi_spark.formats.documents import Tally
    from ppi_spark.pipeline.export import Selection, export

    target, tally = optional_output(out, overwrite), Tally()
    snapshot = open_snapshot(store)
    with engine.runner_to_export(snapshot) as runner:
        export(snapshot, Selection(table, filters, top, night), target, runner, tally)
    summary(f"Exported {table} to {target or 'standard output'}", tally)

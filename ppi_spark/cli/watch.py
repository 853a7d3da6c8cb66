"""`ppi-spark watch`, and the same report at the end of `nightly`."""

from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import note
from ppi_spark.cli.options import Engine, Overwrite, StoreOption
from ppi_spark.cli.places import open_snapshot
from ppi_spark.storage import Location, claim_output

if TYPE_CHECKING:
    from ppi_spark.pipeline.watch import WatchReport
    from ppi_spark.spark.runner import Runner
    from ppi_spark.store.snapshot import Snapshot

Watched = Annotated[
    list[str] | None,
    Option(
        "--watch",
        metavar="NAME=LIST",
        help="A gene list to report on: repair=BRCA1,BRCA2 or kinases=kinases.txt. Repeat it for several.",
    ),
]


def watch(
    *,
    store: StoreOption,
    out: Annotated[str, Option(metavar="FOLDER", help="Gets a page and a CSV file for each list.")],
    watched: Watched = None,
    nights: Annotated[str, Option(metavar="RANGE", help="Such as 7, 3-7 or 3-latest.")] = "latest",
    overwrite: Overwrite = False,
    engine: Engine,
) -> None:
    """Report the new partners and the new evidence that some nights brought for lists of genes.

    The lists are those of --watch, or else those in the settings. It changes nothing in the store.
    """
    from ppi_spark.pipeline.watch import Watch, gene_lists, night_range

    if not watched:
        raise BadParameter("give --watch NAME=LIST, or --settings with a section [watch.lists]")
    folder = Location.parse(out)
    if folder.suffix in (".html", ".csv") or (folder.exists() and not folder.is_folder()):
        raise BadParameter(f"{folder} is a file, and --out takes a folder")
    lists, snapshot = gene_lists(watched), open_snapshot(store)
    span = night_range(nights, snapshot)
    stems = {name: f"nights-{span[0]}-{span[-1]}-watch-{name}" for name in lists}
    for stem in stems.values():
        for suffix in (".html", ".csv"):
            claim_output(folder / f"{stem}{suffix}", overwrite)
    with engine.runner_to_export(snapshot) as runner:
        watching = Watch(snapshot, lists, runner)
        for name, stem in stems.items():
            _note(watching.report(name, span, folder / f"{stem}.html"))


def report_nights(
    snapshot: "Snapshot", watched: list[str], folder: Location | None, runner: "Runner"
) -> None:
    """Call it after a night's commit: a fault in a gene list must not hold back the curators' list."""
    from ppi_spark.pipeline.watch import Watch, gene_lists
    from ppi_spark.pipeline.watch_log import FOLDER

    for report in Watch(snapshot, gene_lists(watched), runner).catch_up(folder or snapshot.root / FOLDER):
        _note(report)


def _note(report: "WatchReport") -> None:
    news = f"new partners: {report.partners:,}; older pairs with new evidence: {report.supported:,}"
    note(f"Watch {report.name} ({news}): {report.page}")

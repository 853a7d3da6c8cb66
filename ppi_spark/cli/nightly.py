"""`ppi-spark nightly`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import note, note_staged, summary
from ppi_spark.cli.options import (
    BaselineComplete,
    Engine,
    EveryArticle,
    Genes,
    Known,
    StoreOption,
    Taxon,
    TriageOptions,
    Verify,
)
from ppi_spark.cli.places import locations, optional_location
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

_DOWNLOADS = "Downloads"


def nightly(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A mirror's folder or URL, with baseline/ and updatefiles/.")
    ],
    store: StoreOption,
    models: TriageOptions,
    engine: Engine,
    out: Annotated[
        str | None, Option(metavar="FOLDER", help="Copy each night's digest and CSV files to this folder.")
    ] = None,
    pair_model: Annotated[
        str | None, Option(metavar="FOLDER", help="A pair model to use instead of the shipped one.")
    ] = None,
    genes: Genes = None,
    taxon: Taxon = None,
    known: Known = None,
    every_article: EveryArticle = False,
    baseline_complete: BaselineComplete = False,
    verify: Verify = False,
    connections: Annotated[
        int, Option(min=1, max=4, help="Downloads at once.", rich_help_panel=_DOWNLOADS)
    ] = 2,
    retries: Annotated[
        int, Option(min=0, help="Further tries of a request.", rich_help_panel=_DOWNLOADS)
    ] = 5,
    timeout: Annotated[
        float, Option(min=0.1, help="Seconds of silence before a try fails.", rich_help_panel=_DOWNLOADS)
    ] = 60,
) -> None:
    """Bring a store up to date with a mirror, and publish the list of what is new. Safe to rerun."""
    from ppi_spark.pipeline import nightly as step
    from ppi_spark.pipeline.extract import PairSources
    from ppi_spark.pipeline.mirror import Mirror
    from ppi_spark.store.runs import Run
    from ppi_spark.store.snapshot import Snapshot
    from ppi_spark.store.store import Store

    lists = optional_location(out)
    if lists and lists.exists() and not lists.is_folder():
        raise BadParameter(f"{lists} is a file, and --out takes a folder")
    if missing := [file for file in locations(known) if not file.exists()]:
        raise InputError(f"{missing[0]}: no such file")
    root, mirror = Location.parse(store), Mirror(source, connections, retries, timeout)
    # A store records a failed night, but a mistyped first run should leave nothing behind.
    if not (root.exists() or mirror.is_server or Location.parse(source).exists()):
        raise InputError(f"{mirror}: no such file or folder")
    pairs = PairSources(optional_location(pair_model), locations(genes), taxon, every_article)
    pairs = pairs.with_genes_of(Store(root).manifest())
    settings = {"source": mirror, **asdict(models), **pairs.settings, "baseline_complete": baseline_complete}
    with Run(Store(root), "nightly", settings, announced=True) as run, engine.runner() as runner:
        with run.step("load models"):
            triage = models.load()
            pairs.extractor  # noqa: B018 (a wrong path should stop the run before the long work)
        night = step.Nightly(mirror, triage, pairs, locations(known), baseline_complete, verify)
        failure = night.perform(run, runner)
        snapshot = Snapshot(root, run.after)
        published = snapshot.nights[len(run.before.nights) :]
        summary(f"Published night {published[0].number}" if published else "No new list", run.tally)
        note_staged(run.after)
        digests = step.deliver(snapshot, lists) if lists else [listed.digest for listed in published]
        for digest in digests:
            note(f"Digest: {digest}")
        if failure:
            raise failure

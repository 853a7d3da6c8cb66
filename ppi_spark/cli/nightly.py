"""`ppi-spark nightly`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import note, note_bare_names, note_staged, summary
from ppi_spark.cli.full_text import FULL_TEXT, PmcOptions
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
from ppi_spark.cli.places import optional_location
from ppi_spark.cli.watch import Watched, report_nights
from ppi_spark.errors import InputError, PpiSparkError
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.store.runs import Run

_DOWNLOADS = "Downloads"


def nightly(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A mirror's folder or URL, with baseline/ and updatefiles/.")
    ],
    store: StoreOption,
    models: TriageOptions,
    engine: Engine,
    *,
    out: Annotated[
        str | None, Option(metavar="FOLDER", help="Copy each night's digest and CSV files to this folder.")
    ] = None,
    pair_model: Annotated[
        str | None, Option(metavar="FOLDER", help="A pair model's folder, or `shipped`.")
    ] = None,
    genes: Genes = None,
    taxon: Taxon = None,
    known: Known = None,
    every_article: EveryArticle = None,
    baseline_complete: BaselineComplete = False,
    verify: Verify = False,
    full_text: Annotated[
        bool | None,
        Option(
            help="Also fetch and search the open-access text of relevant articles.", rich_help_panel=FULL_TEXT
        ),
    ] = None,
    pmc: PmcOptions,
    connections: Annotated[
        int, Option(min=1, max=4, help="Downloads at once.", rich_help_panel=_DOWNLOADS)
    ] = 2,
    retries: Annotated[
        int, Option(min=0, help="Further tries of a request.", rich_help_panel=_DOWNLOADS)
    ] = 5,
    timeout: Annotated[
        float, Option(min=0.1, help="Seconds of silence before a try fails.", rich_help_panel=_DOWNLOADS)
    ] = 60,
    watched: Watched = None,
) -> None:
    """Bring a store up to date with a mirror, and publish the list of what is new. Safe to rerun.

    The store remembers its models, --rerank, --genes, --taxon, --known, --all and --full-text. To go back to
    the default, give `shipped` for a model, `none` for files, --no-rerank, --no-all or --no-full-text.
    """
    from ppi_spark.pipeline.mirror import Mirror
    from ppi_spark.pipeline.models import ModelOptions, Models
    from ppi_spark.pipeline.nightly import Nightly
    from ppi_spark.store.runs import Run
    from ppi_spark.store.snapshot import Snapshot
    from ppi_spark.store.store import Store

    root, mirror = Location.parse(store), Mirror(source, connections, retries, timeout)
    given = ModelOptions(
        **asdict(models),
        pair_model=pair_model,
        genes=genes,
        taxon=taxon,
        every_article=every_article,
        known=known,
    )
    # A store records every failed night. These checks keep a mistyped first run from making a store at all.
    if not root.exists():
        _lists_folder(out)
        _ = Models(given).known_files
        if not (mirror.is_server or Location.parse(source).exists()):
            raise InputError(f"{mirror}: no such file or folder")
    settings = {
        "source": mirror,
        **asdict(given),
        "baseline_complete": baseline_complete,
        "full_text": full_text,
    }
    with Run(Store(root), "nightly", settings, scheduled=True) as run, engine.runner() as runner:
        lists, chosen = _lists_folder(out), Models(given, Snapshot(root, run.before))
        saved, fetching = run.before.settings, None
        if full_text or (full_text is None and (saved.full_text or pmc.full_text_from)):
            from ppi_spark.pipeline.full_text.fetching import Fetching

            fetching = Fetching(pmc.source(saved.full_text_from, retries, timeout), run.before)
        failure = Nightly(mirror, chosen, baseline_complete, verify, lists, fetching).perform(run, runner)
        _report(run, lists)
        note_bare_names(chosen)
        if watched:
            report_nights(run.snapshot, watched, lists, runner)
        _check(run, verify, failure)


def _lists_folder(out: str | None) -> Location | None:
    lists = optional_location(out)
    if lists and lists.exists() and not lists.is_folder():
        raise BadParameter(f"{lists} is a file, and --out takes a folder")
    return lists


def _report(run: "Run", lists: Location | None) -> None:
    from ppi_spark.pipeline.announce import deliver

    published = run.snapshot.nights[len(run.before.nights) :]
    summary(f"Published night {published[0].number}" if published else "No new list", run.tally)
    note_staged(run.after)
    if pmc := run.notes.get("full_text"):
        note(f"Some full texts must wait for the next run: {pmc['trouble']}")
    for digest in deliver(run.snapshot, lists) if lists else [night.digest for night in published]:
        note(f"Digest: {digest}")


def _check(run: "Run", verify: bool, failure: Exception | None) -> None:
    """Name what needs a person, and fail if articles have stopped arriving or decisions are damaged."""
    from ppi_spark.curation.decisions import DecisionLog
    from ppi_spark.pipeline.health import Health

    health, log = Health(run.snapshot), DecisionLog(run.store.location)
    stuck = health.of_source({"settings": run.settings, **run.notes})
    for problem in stuck + health.of_full_text(run.notes) + health.of_store():
        note(f"needs attention: {problem}")
    if failure:
        raise failure
    if verify:
        log.verify()
    log.upgrade()
    if stuck and (run.after.has_updates or len(run.after.nights) > 1):
        raise PpiSparkError(stuck[0])

"""`ppi-spark ingest`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ppi_spark.cli.console import note_staged, summary
from ppi_spark.cli.options import BaselineComplete, Engine, StoreOption, Verify
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.spark.runner import Runner
    from ppi_spark.store.manifest import Manifest
    from ppi_spark.store.runs import Run


def ingest(
    sources: Annotated[
        list[str],
        Argument(metavar="SOURCE...", help="Files of articles, or a mirror with baseline/ and updatefiles/."),
    ],
    store: StoreOption,
    engine: Engine,
    baseline_complete: BaselineComplete = False,
    verify: Verify = False,
) -> None:
    """Load NLM's files, or any file of articles, into a store. Files that it holds already are skipped."""
    from ppi_spark.curation.decisions import DecisionLog
    from ppi_spark.pipeline import ingest as step
    from ppi_spark.pipeline.repair import damaged_files, repair, unrepaired
    from ppi_spark.store.runs import Run
    from ppi_spark.store.sources import find_offers, named, plan
    from ppi_spark.store.store import Store

    root, given = Location.parse(store), [Location.parse(source) for source in sources]
    offers = [offer for source in given for offer in find_offers(source)]
    settings = {"sources": given, "baseline_complete": baseline_complete}
    with Run(Store(root), "ingest", settings) as run, engine.runner() as runner:
        with run.step("check"):
            damaged = damaged_files(root, run.before.data_paths if verify else [], runner)
            repaired = repair(root, run.before, damaged, partial(named, offers), runner, run.tally)
        with run.step("ingest"):
            new = plan(repaired, offers, run.tally)
            done = step.ingest(root, repaired, new, runner, run.tally, baseline_complete)
        run.commit(_scored_again(done.manifest, run, runner) if damaged else done.manifest)
        summary(f"Ingested into {root}" if run.changed else f"Nothing was added to {root}", run.tally)
        note_staged(run.after)
        if failure := done.failure or unrepaired(root, run.after, damaged):
            raise failure
        if verify:
            DecisionLog(root).verify()


def _scored_again(draft: "Manifest", run: "Run", runner: "Runner") -> "Manifest":
    """Scores are in the same files as their articles, so they are lost and made again with them."""
    from ppi_spark.pipeline.models import Models
    from ppi_spark.pipeline.score import score_store

    models = Models(snapshot=run.snapshot)
    return score_store(run.store.location, draft, models, runner, run.tally) if draft.scoring else draft

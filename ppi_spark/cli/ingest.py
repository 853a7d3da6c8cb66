"""`ppi-spark ingest`."""

from functools import partial
from typing import Annotated

from typer import Argument

from ppi_spark.cli.console import note_staged, summary
from ppi_spark.cli.options import BaselineComplete, Engine, StoreOption, Verify
from ppi_spark.storage import Location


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
    from ppi_spark.pipeline import ingest as step
    from ppi_spark.pipeline.repair import damaged_files, repair
    from ppi_spark.store.runs import Run
    from ppi_spark.store.sources import find_offers, named, plan
    from ppi_spark.store.store import Store

    root, given = Location.parse(store), [Location.parse(source) for source in sources]
    offers = [offer for source in given for offer in find_offers(source)]
    settings = {"sources": given, "baseline_complete": baseline_complete}
    with Run(Store(root), "ingest", settings) as run, engine.runner() as runner:
        with run.step("check"):
            damaged = damaged_files(root, run.before.all_segments if verify else [], runner)
            repaired = repair(root, run.before, damaged, partial(named, offers), runner, run.tally)
        with run.step("ingest"):
            new = plan(repaired.manifest, offers, run.tally)
            done = step.ingest(root, repaired.manifest, new, runner, run.tally, baseline_complete)
        run.commit(done.manifest)
        summary(f"Ingested into {root}" if run.changed else f"Nothing was added to {root}", run.tally)
        note_staged(run.after)
        if failure := done.failure or repaired.failure:
            raise failure

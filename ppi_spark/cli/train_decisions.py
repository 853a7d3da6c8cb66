"""`ppi-spark train decisions`."""

from typing import Annotated

from typer import Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.options import OutFolder, Overwrite, StoreOption
from ppi_spark.cli.places import open_snapshot
from ppi_spark.storage import Location, claim_output


def train_decisions(
    store: StoreOption,
    out: OutFolder,
    overwrite: Overwrite = False,
    base: Annotated[
        str | None,
        Option(metavar="FOLDER", help="The model to build on. Default: the one that scored the store."),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Write the new model even if held-out decisions show no gain.")
    ] = False,
) -> None:
    """Add the team's decisions to a triage model, if that ranks them better. The store stays as is."""
    from ppi_spark.curation.training import learn
    from ppi_spark.formats.documents import Tally
    from ppi_spark.triage.model import TriageModel

    target = claim_output(out, overwrite)
    snapshot, tally = open_snapshot(store), Tally()
    old = TriageModel.load(Location.parse(base) if base else snapshot.triage_model)
    new, report, is_better = learn(snapshot, old, tally)
    report.show()
    if not (is_better or force):
        old.save(target)
        summary(f"Kept the old model, and copied it to {target}", tally)
        note("Held-out decisions show no gain. Train again when there are more, or give --force.")
        return
    new.save(target)
    summary(f"Wrote the new model to {target}", tally)
    note(f"To rank the queue by it now: ppi-spark queue --store {snapshot.root} --model {target}")
    note(f'To switch to it, put model = "{target}" under [nightly] in the settings file.')

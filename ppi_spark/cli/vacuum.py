"""`ppi-spark vacuum`."""

from typing import Annotated

from typer import Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.options import StoreOption
from ppi_spark.storage import Location


def vacuum(
    store: StoreOption,
    keep_hours: Annotated[
        float, Option(min=0, help="Spare what was current or written this recently, for running readers.")
    ] = 24,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count what would be deleted.")] = False,
) -> None:
    """Reclaim the space of old baselines, old models' results and unfinished runs."""
    from ppi_spark.formats.documents import Tally
    from ppi_spark.store import vacuum as step
    from ppi_spark.store.store import Store

    tally = Tally()
    step.vacuum(Store(Location.parse(store)), keep_hours, dry_run, tally)
    summary("Nothing to delete" if not tally.total() else "Would delete" if dry_run else "Deleted", tally)
    if keep_hours:
        note(f"Files that were in use in the last {keep_hours:g} hours are spared; see --keep-hours.")

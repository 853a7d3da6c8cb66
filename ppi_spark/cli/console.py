"""What a command tells the user. It goes to standard error, which leaves standard output to results."""

import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ppi_spark.pipeline.models import Models
    from ppi_spark.storage import Location
    from ppi_spark.store.manifest import Manifest

_STARTED = time.perf_counter()


def note(message: str) -> None:
    print(message, file=sys.stderr)


def summary(headline: str, tally: Mapping[str, int] | None = None) -> None:
    """The closing summary: what was done, how long it took, and every count that is not zero."""
    note(f"{headline} ({time.perf_counter() - _STARTED:.1f} s)")
    note_counts(tally or {})


def wrote(what: str, out: "Location | None", tally: Mapping[str, int] | None = None) -> None:
    """The closing summary of a command that writes one result."""
    summary(f"Wrote {what} to {out or 'standard output'}", tally)


def best_of(written: int, total: int) -> str:
    return f"the best {written:,} of {total:,}" if written < total else f"{written:,}"


def note_counts(tally: Mapping[str, int]) -> None:
    for reason, count in tally.items():
        if count:
            note(f"{count:>12,}  {reason}")


def note_bare_names(models: "Models") -> None:
    """Say how to get gene ids, if the pairs have none."""
    from ppi_spark.genes.files import IDS_HINT

    if not models.has_genes:
        note(IDS_HINT)


def note_staged(manifest: "Manifest") -> None:
    if manifest.staged:
        note(
            f"The {manifest.staged[0].source.year} baseline does not show yet. It replaces the old one when "
            "it runs from file 0001 to its first update file, or when you give --baseline-complete."
        )

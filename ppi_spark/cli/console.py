"""What a command tells the user. It goes to standard error, which leaves standard output to results."""

import sys
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ppi_spark.store.manifest import Manifest

_STARTED = time.perf_counter()


def note(message: str) -> None:
    print(message, file=sys.stderr)


def summary(headline: str, tally: Mapping[str, int] | None = None) -> None:
    """The closing summary: what was done, how long it took, and every count that is not zero."""
    note(f"{headline} ({time.perf_counter() - _STARTED:.1f} s)")
    note_counts(tally or {})


def note_counts(tally: Mapping[str, int]) -> None:
    for reason, count in tally.items():
        if count:
            note(f"{count:>12,}  {reason}")


def note_staged(manifest: "Manifest") -> None:
    if manifest.staged:
        note(
            f"The {manifest.staged[0].source.year} baseline does not show yet. It replaces the old one when "
            "it runs from file 0001 to its first update file, or when you give --baseline-complete."
        )

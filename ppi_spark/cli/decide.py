"""`ppi-spark decide` and `ppi-spark export decisions`."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.options import Out, Overwrite, StoreOption
from ppi_spark.cli.places import locations, open_snapshot, optional_output
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

if TYPE_CHECKING:
    import pyarrow as pa


def decide(
    store: StoreOption,
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="FILE...", help="Downloads from a digest, or sheets with pmid and decision columns."
        ),
    ] = None,
    curator: Annotated[
        str | None, Option(metavar="NAME", help="Who decided, for rows that do not say. Default: your login.")
    ] = None,
    curated: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Articles that a database has curated: PMIDs, or a BioGRID or MITAB file."
        ),
    ] = None,
    repair: Annotated[
        bool, Option("--repair", help="Go on after a file of decisions is lost or damaged and has no backup.")
    ] = False,
) -> None:
    """Record curators' decisions in the store, and print any conflicts. Repeating a file is harmless."""
    from ppi_spark.curation.recording import record

    if not (files or curated or repair):
        raise InputError("give files of decisions, or --curated")
    snapshot = open_snapshot(store)
    if repair:
        _repair(snapshot.root)
    recorded, disputed, tally = record(snapshot.root, locations(files), curator, locations(curated))
    ids = recorded["record_id"].unique()
    stored = snapshot.lookup(ids, ["record_id"])
    tally["articles are not in the store; their decisions are kept"] = len(ids) - len(stored)
    conflicts = _print_conflicts(disputed)
    summary(f"Recorded {len(recorded):,} decisions in {snapshot.root}", tally)
    if conflicts:
        note(
            f"Conflicts: {conflicts:,}. Every side is kept; `ppi-spark queue --unsure` offers a second look."
        )


def export_decisions(
    store: StoreOption,
    out: Out = None,
    overwrite: Overwrite = False,
    history: Annotated[
        bool, Option("--history", help="Include decisions that their curator later revised or withdrew.")
    ] = False,
) -> None:
    """Write each curator's decisions, with the team's verdict on each article or pair."""
    from ppi_spark.curation.decisions import DecisionLog
    from ppi_spark.formats.writing import write_tables

    target = optional_output(out, overwrite)
    table = DecisionLog(open_snapshot(store).root).read().exported(history)
    summary(f"Wrote {write_tables([table], table.schema, target):,} decisions")


def _repair(store: Location) -> None:
    from ppi_spark.curation.decisions import DecisionLog

    for file, is_whole in DecisionLog(store).repair().items():
        outcome = "nothing is lost" if is_whole else "what it first recorded is lost; give those files again"
        note(f"Rebuilt {file}: {outcome}.")


def _print_conflicts(decisions: "pa.Table") -> int:
    """One line for each article or pair. Returns how many there are."""
    sides = defaultdict(list)
    for row in decisions.sort_by("record_id").to_pylist():
        subject = ", ".join(str(part) for part in (row["record_id"], row["pair_key"]) if part)
        sides[subject].append(f"{row['decision']} ({row['curator']})")
    for subject, said in sides.items():
        print(f"conflict on {subject}: {', '.join(said)}")
    return len(sides)

"""`ppi-spark decide` and `ppi-spark export decisions`."""

import getpass
from itertools import groupby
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
) -> None:
    """Record curators' decisions in the store, and print any conflicts. Repeating a file is harmless."""
    from ppi_spark.curation.decision_files import read_curated_pmids, read_decisions
    from ppi_spark.curation.decisions import DecisionLog, Decisions
    from ppi_spark.formats.documents import Tally

    if not (files or curated):
        raise InputError("give files of decisions, or --curated")
    snapshot, tally = open_snapshot(store), Tally()
    root = snapshot.root

    def unnamed() -> str:
        name = curator or getpass.getuser()
        tally[f"rows name no curator, and count as {name}'s"] += 1
        return name

    offers = [read_decisions(file, unnamed, tally) for file in _expanded(locations(files))]
    offers += [read_curated_pmids(file, file.name, tally) for file in locations(curated)]
    log, news = DecisionLog(root).append(offers)
    after = log.about(news["record_id"])
    before = Decisions(after.rows[: len(after.rows) - len(news)])
    tally.update(f"recorded as {decision}" for decision in news["decision"].to_pylist())
    tally.update(f"recorded under the name {name}" for name in news["curator"].to_pylist())
    ids = news["record_id"].unique()
    stored = snapshot.lookup(ids, ["record_id"])
    tally["articles are not in the store; their decisions are kept"] = len(ids) - len(stored)
    repeats = sum(len(offer.rows) for offer in offers) - len(news)
    tally["were recorded already, or are revised lower in their sheet"] = repeats
    tally["revise an earlier decision of the same curator"] = after.revised - before.revised
    conflicts = _print_conflicts(after.conflicts())
    summary(f"Recorded {len(news):,} decisions in {root}", tally)
    if conflicts:
        note(
            f"Conflicts: {conflicts:,}. Every side is kept; `ppi-spark queue --unsure` offers a second look."
        )


def export_decisions(
    store: StoreOption,
    out: Out = None,
    overwrite: Overwrite = False,
    history: Annotated[
        bool, Option("--history", help="Include decisions that their curator later revised.")
    ] = False,
) -> None:
    """Write each curator's decisions, with the team's verdict on each article."""
    from ppi_spark.curation.decisions import DecisionLog
    from ppi_spark.formats.writing import write_tables

    target = optional_output(out, overwrite)
    table = DecisionLog(open_snapshot(store).root).read().exported(history)
    summary(f"Wrote {write_tables([table], table.schema, target):,} decisions")


def _expanded(given: list[Location]) -> list[Location]:
    """A folder gives its files, less the lock that Excel keeps beside an open one."""
    files = [file for one in given for file in (one.list() if one.is_folder() else [one])]
    return [file for file in files if not file.name.startswith("~$")]


def _print_conflicts(decisions: "pa.Table") -> int:
    """One line for each article. Returns how many there are."""
    lines = [
        f"conflict on {record_id}: " + ", ".join(f"{row['decision']} ({row['curator']})" for row in rows)
        for record_id, rows in groupby(
            decisions.sort_by("record_id").to_pylist(), lambda row: row["record_id"]
        )
    ]
    for line in lines:
        print(line)
    return len(lines)

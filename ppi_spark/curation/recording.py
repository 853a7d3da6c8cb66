"""Records files or tables of decisions in a store, and accounts for every row."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.decision_files import read_curated_pmids, read_decisions
from ppi_spark.curation.decisions import DecisionLog, decisions_in
from ppi_spark.curation.verdicts import Decisions
from ppi_spark.formats.documents import Tally
from ppi_spark.storage import Location


class Recorded(NamedTuple):
    rows: pa.Table
    """The DECISIONS rows that were new."""
    conflicts: pa.Table
    """The decisions that conflict, on the articles of those rows."""
    tally: Tally


def record(
    store: Location,
    sources: Iterable[Location | pa.Table],
    curator: str | None = None,
    curated: Iterable[Location] = (),
) -> Recorded:
    """A source is a file, a folder or a table. If any of them is bad, nothing is recorded."""
    tally = Tally()
    sheets = [read_decisions(one, curator, tally) for source in sources for one in _expanded(source)]
    with_curated = sheets + [read_curated_pmids(file, tally) for file in curated]
    earlier, added = DecisionLog(store).append(with_curated)
    log, new = decisions_in(pa.concat_tables([earlier, added])), decisions_in(added).history
    after = log.about(new["record_id"])
    before = Decisions(after.history[: len(after.history) - len(new)])
    tally.update(f"recorded as {decision}" for decision in new["decision"].to_pylist())
    tally.update(f"recorded under the name {name}" for name in new["curator"].to_pylist())
    repeats = max(0, sum(len(sheet.rows) for sheet in with_curated) - len(new))
    tally["were recorded already, or are revised lower in their sheet"] = repeats
    tally["revise an earlier decision of the same curator"] = (
        len(new) - len(after.latest) + len(before.latest)
    )
    undated = [(sheet.rows.filter(pc.field("decided_at").is_null()), sheet.curator) for sheet in sheets]
    given = [*undated, (new.sort_by("decided_at"), "")]
    if ids := sorted({one for rows, name in given for one in _overruled(rows, name, log)}):
        listed = ", ".join(map(str, ids[:10])) + (" and more" if len(ids) > 10 else "")
        advice = "to change one, give its row a later decided_at"
        tally[f"articles keep their curator's later decision ({listed}); {advice}"] = len(ids)
    return Recorded(new, after.conflicts(), tally)


def _expanded(source: Location | pa.Table) -> list[Location | pa.Table]:
    """A folder gives its files, less the lock that Excel keeps beside an open one."""
    if not isinstance(source, Location):
        return [source]
    files = source.list() if source.is_folder() else [source]
    return [file for file in files if not file.name.startswith("~$")]


def _overruled(given: pa.Table, curator: str, log: Decisions) -> list[int]:
    """The articles whose given decision does not stand, because its curator has a later one."""

    def answers(rows: pa.Table) -> dict[tuple, str]:
        return {
            (row["record_id"], row["pair_key"], (row["curator"] or curator).lower()): row["decision"]
            for row in rows.drop_columns("decided_at").to_pylist()
        }

    latest = answers(log.about(given["record_id"]).latest)
    return [key[0] for key, answer in answers(given).items() if latest.get(key, answer) != answer]

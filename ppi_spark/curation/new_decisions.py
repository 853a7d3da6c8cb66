"""Finds which rows of a sheet are new decisions, and which are in the log already.

Curators hand in the same sheet many times as it grows, sometimes under a new file name. Its old rows must
not be recorded twice, and must not undo what their curator has decided since.

A row's *subject* is its article or pair. Its *answer* is its decision, note and correction.

- A row with a date is new unless the log has the same answer, by the same curator, for that date.
- A row without a date is new only if its answer has changed since the sheet was last handed in.
- A row that marks an article as curated is new unless the article has that mark.
"""

from collections import defaultdict
from datetime import UTC, datetime, time, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.decision_sheets import DecisionSheet, login_name
from ppi_spark.curation.log_files import DATED, DAY, FORMAT_1, LOGGED, REPEAT, UNDATED, as_logged
from ppi_spark.curation.verdicts import CURATED, WITHDRAWN, Row, Subject, subject_of

_WITHOUT_DATE = (UNDATED, REPEAT)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_STORED_PRECISION = timedelta(milliseconds=1)


def new_rows(sheet: DecisionSheet, log: pa.Table) -> pa.Table:
    """The LOGGED rows that a sheet adds to the log."""
    related = log.filter(pc.is_in(log["record_id"], sheet.rows["record_id"]))
    is_curated = pc.field("decision") == CURATED
    decisions = _new_decisions(sheet, sheet.rows.filter(~is_curated), related.filter(~is_curated), log)
    new = pa.Table.from_pylist(decisions + _withdrawn_from_login(sheet, log), LOGGED)
    if not len(curated := sheet.rows.filter(is_curated)):
        return new
    return pa.concat_tables([new, _newly_curated(sheet, curated, related.filter(is_curated))])


def _newly_curated(sheet: DecisionSheet, rows: pa.Table, logged: pa.Table) -> pa.Table:
    """One row for each article that is new: every release of a database repeats the last one's articles."""
    rows = rows.take(pc.index_in(rows["record_id"].unique(), rows["record_id"]))
    rows = rows.filter(pc.invert(pc.is_in(rows["record_id"], logged["record_id"])))
    for name, default in (("curator", sheet.curator), ("decided_at", sheet.saved_at)):
        filled = rows[name].fill_null(pa.scalar(default, rows[name].type))
        rows = rows.set_column(rows.column_names.index(name), name, filled)
    return as_logged(rows, {"sheet": sheet.name, "origin": DATED})


def _new_decisions(sheet: DecisionSheet, rows: pa.Table, related: pa.Table, log: pa.Table) -> list[Row]:
    """`related` is the part of the log that is about the sheet's articles."""
    logged: defaultdict[Subject, list[Row]] = defaultdict(list)
    for row in related.to_pylist():
        logged[subject_of(row)].append(row)
    given = _completed(rows, sheet)
    dated = [row for row in given if row["decided_at"]]
    undated = [row for row in given if not row["decided_at"]]
    if undated and _is_old_copy(sheet, undated, logged, log):
        undated = []
    former_names = _former_names(related, log) if undated else set()

    new = []
    for row in dated + undated:
        earlier = logged[subject_of(row)]
        if not row["decided_at"]:
            added = _add_undated(row | {"decided_at": sheet.saved_at}, earlier, former_names)
        elif row["decided_at"].astimezone().time() == time.min:
            added = _add_with_day(row, earlier, sheet.saved_at)
        else:
            added = _add_with_time(row, earlier)
        earlier += added
        new += added
    return new


def _completed(rows: pa.Table, sheet: DecisionSheet) -> list[Row]:
    """With the log's further columns. Of a curator's rows with one subject and time, only the last counts."""
    last = {}
    for row in rows.to_pylist():
        row |= {"sheet": sheet.name, "origin": DATED if row["decided_at"] else UNDATED}
        row |= {"unnamed": not row["curator"], "curator": row["curator"] or sheet.curator}
        last[subject_of(row), row["curator"].lower(), row["decided_at"]] = row
    return list(last.values())


def _add_with_time(row: Row, earlier: list[Row]) -> list[Row]:
    """What to log for a row that has a date and a time of day."""
    same_time = [old for old in earlier if old["decided_at"] == row["decided_at"]]
    own = _own_decisions(row, same_time)
    if _is_recorded(row, own):
        return []
    # A page of release 0.1.0 could download one click twice, with and without a name. The named one counts.
    same_click = [
        old
        for old in same_time
        if _is_click(row) and old["origin"] != UNDATED and _answer(old) == _answer(row)
    ]
    if row["unnamed"]:
        return [] if same_click else [row]
    return [*(old | {"decision": WITHDRAWN} for old in same_click if old["unnamed"] and not own), row]


def _add_with_day(row: Row, earlier: list[Row], saved_at: datetime) -> list[Row]:
    """What to log for a row that has a date but no time, and so was read as midnight."""
    midnight = row["decided_at"]
    that_day = [old for old in earlier if midnight <= old["decided_at"] < midnight + timedelta(days=1)]
    without_time = [old for old in that_day if old["decided_at"] == midnight or old["origin"] == DAY]
    if _is_recorded(row, _own_decisions(row, without_time)):
        return []
    # It takes the time of its curator's last saved row of that day, so that it overrules that row.
    times = [old["decided_at"] for old in _by_same_curator(row, that_day) if old.get("save")]
    last = max((one for one in times if one <= saved_at), default=midnight)
    return [row | {"decided_at": last, "origin": DAY}]


def _is_recorded(row: Row, own: list[Row]) -> bool:
    """Whether the row's answer is among its curator's decisions of the same date."""
    # A cell may be changed and changed back while its date stays, so only this sheet's last answer counts.
    from_this_sheet = [old for old in own if old["sheet"] == row["sheet"]]
    return _answer(row) in map(_answer, from_this_sheet[-1:] or own)


def _add_undated(row: Row, earlier: list[Row], former_names: set[str]) -> list[Row]:
    """What to log for a row that had no date, and has been given the time at which its sheet was saved."""
    now = datetime.now(UTC)
    own = _by_same_curator(row, earlier)
    own.sort(key=lambda old: old["decided_at"] if old["decided_at"] <= now else _LONG_AGO)
    previous = _last_handed_in(row, own, former_names)
    same_time = [old for old in own if abs(old["decided_at"] - row["decided_at"]) < _STORED_PRECISION]
    if _answer(row) in map(_answer, previous + same_time):
        return []
    if not (decisions := _own_decisions(row, own)):
        return [row]
    standing = decisions[-1]
    # A new note does not bring back a decision that its curator has since changed elsewhere.
    is_overruled = standing["decision"] != row["decision"]
    if is_overruled and any(old["decision"] == row["decision"] for old in previous):
        return []
    return [row | {"origin": REPEAT} if _answer(standing) == _answer(row) else row]


def _last_handed_in(row: Row, own: list[Row], former_names: set[str]) -> list[Row]:
    """What this row said the last time that its sheet was handed in, under this name or a former one."""
    undated = [old for old in own if old["origin"] in _WITHOUT_DATE]
    return (
        [old for old in undated if old["sheet"] == row["sheet"]][-1:]
        or [old for old in undated if old["sheet"] in former_names][-1:]
        # Format 1 did not note a row's sheet, so any of its rows may be this one.
        or [old for old in own if old["origin"] == FORMAT_1]
    )


def _former_names(related: pa.Table, log: pa.Table) -> set[str]:
    """The names that this sheet may have had: those of undated sheets most of whose articles it holds."""

    def articles_by_sheet(rows: pa.Table) -> dict[str, int]:
        undated = rows.filter(pc.field("origin").isin(_WITHOUT_DATE))
        counts = undated.group_by("sheet").aggregate([("record_id", "count_distinct")]).to_pydict()
        return dict(zip(counts["sheet"], counts["record_id_count_distinct"], strict=True))

    totals = articles_by_sheet(log)
    return {name for name, shared in articles_by_sheet(related).items() if 2 * shared > totals[name]}


def _is_old_copy(
    sheet: DecisionSheet, undated: list[Row], logged: defaultdict[Subject, list[Row]], log: pa.Table
) -> bool:
    """Whether the sheet has a new file name, but only answers that undated sheets have given before."""

    def was_given(row: Row) -> bool:
        own = _by_same_curator(row, logged[subject_of(row)])
        return any(old["origin"] in _WITHOUT_DATE and _answer(old) == _answer(row) for old in own)

    return not pc.any(pc.equal(log["sheet"], sheet.name)).as_py() and all(map(was_given, undated))


def _withdrawn_from_login(sheet: DecisionSheet, log: pa.Table) -> list[Row]:
    """A sheet that named no curator was logged under the login. If it returns with names, withdraw that."""
    if not sheet.name:
        return []
    unnamed = log.filter((pc.field("sheet") == sheet.name) & pc.field("unnamed"))
    if not (len(unnamed) and (login := login_name())):
        return []
    last = {subject_of(old): old for old in unnamed.to_pylist() if old["curator"] == login}
    standing = [old for old in last.values() if old["decision"] != WITHDRAWN]
    now_named = {
        (subject_of(row), row["decision"])
        for row in sheet.rows.to_pylist()
        if (row["curator"] or sheet.curator).lower() != login.lower()
    }
    if not all((subject_of(old), old["decision"]) in now_named for old in standing):
        return []
    return [old | {"decision": WITHDRAWN, "origin": DATED} for old in standing if not _is_click(old)]


def _is_click(row: Row) -> bool:
    """Whether a row was decided on a page. A page's times have milliseconds, and typed ones do not."""
    return row["origin"] in (DATED, FORMAT_1) and bool(row["decided_at"].microsecond)


def _answer(row: Row) -> tuple[str, str | None, str | None]:
    return row["decision"], row["note"], row["correction"]


def _by_same_curator(row: Row, logged: list[Row]) -> list[Row]:
    return [old for old in logged if old["curator"].lower() == row["curator"].lower()]


def _own_decisions(row: Row, logged: list[Row]) -> list[Row]:
    return [old for old in _by_same_curator(row, logged) if old["origin"] != REPEAT]

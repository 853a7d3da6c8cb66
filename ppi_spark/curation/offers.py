"""Tells the new decisions of a file from those that the log holds already."""

import getpass
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, time, timedelta
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.log_files import DATED, DAY, FORMAT_1, LOGGED, REPEAT, UNDATED, as_logged
from ppi_spark.curation.pair_keys import correction_fault, key_fault
from ppi_spark.curation.verdicts import ACCEPT, CLOCK_SLACK, CORRECT, CURATED, REJECT, UNSURE, WITHDRAWN
from ppi_spark.errors import InputError

Row = dict[str, Any]

_ON_AN_ARTICLE = (ACCEPT, REJECT, UNSURE, CURATED, WITHDRAWN)
_ON_A_PAIR = (ACCEPT, REJECT, UNSURE, CORRECT, WITHDRAWN)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class DecisionSheet(NamedTuple):
    """The DECISIONS rows of one file."""

    rows: pa.Table
    saved_at: datetime
    """The time of the rows that have none."""
    sheet: str = ""
    """The file's name."""
    curator: str = ""
    """The curator of the rows that name none."""


def check_rows(rows: pa.Table, place: Callable[[int], str]) -> None:
    """Raise InputError at the first of some DECISIONS rows that must not be recorded."""
    now = datetime.now(UTC)
    for number, row in enumerate(rows.to_pylist()):
        allowed = _ON_A_PAIR if row["pair_key"] else _ON_AN_ARTICLE
        if row["record_id"] is None:
            fault = "names no article"
        elif row["decision"] not in allowed:
            subject = "a pair" if row["pair_key"] else "an article"
            fault = f"{row['decision']!r} is not a decision on {subject}; write one of {', '.join(allowed)}"
        elif row["pair_key"] and (found := _pair_fault(row)):
            fault = found
        elif row["decided_at"] and row["decided_at"] > now + CLOCK_SLACK:
            fault = (
                f"{row['decided_at']:%Y-%m-%d %H:%M} UTC is in the future: it is now {now:%Y-%m-%d %H:%M} "
                "UTC. Mend the date, or add its time zone, such as +09:00"
            )
        else:
            continue
        raise InputError(f"{place(number)}: {fault}")


def news_in(offer: DecisionSheet, log: pa.Table) -> pa.Table:
    """The LOGGED rows that an offer adds to the log."""
    known = log.filter(pc.is_in(log["record_id"], offer.rows["record_id"]))
    is_curated = pc.field("decision") == CURATED
    answers = _Answers(offer, known.filter(~is_curated), log)
    news = pa.Table.from_pylist(
        [*answers.news(offer.rows.filter(~is_curated)), *_renamed(offer, log)], LOGGED
    )
    if not len(curated := offer.rows.filter(is_curated)):
        return news
    # Each release of a database repeats the last one's articles under another file name.
    curated = curated.take(pc.index_in(curated["record_id"].unique(), curated["record_id"]))
    curated = curated.filter(pc.invert(pc.is_in(curated["record_id"], known.filter(is_curated)["record_id"])))
    for name, default in (("curator", offer.curator), ("decided_at", offer.saved_at)):
        filled = curated[name].fill_null(pa.scalar(default, curated[name].type))
        curated = curated.set_column(curated.column_names.index(name), name, filled)
    return pa.concat_tables([news, as_logged(curated, {"sheet": offer.sheet, "origin": DATED})])


class _Answers:
    """Compares one file's rows with the logged rows on the same articles."""

    def __init__(self, offer: DecisionSheet, known: pa.Table, log: pa.Table) -> None:
        self._offer = offer
        self._copies = _earlier_copies(known, log) if offer.rows["decided_at"].null_count else set()
        self._is_new_name = (
            offer.rows["decided_at"].null_count and not pc.any(pc.equal(log["sheet"], offer.sheet)).as_py()
        )
        self._logged: defaultdict[tuple, list[Row]] = defaultdict(list)
        for row in known.to_pylist():
            self._logged[_subject(row)].append(row)

    def news(self, rows: pa.Table) -> Iterator[Row]:
        offer, lowest = self._offer, {}
        for row in rows.to_pylist():
            row |= {"sheet": offer.sheet, "origin": DATED if row["decided_at"] else UNDATED}
            row |= {"unnamed": not row["curator"], "curator": row["curator"] or offer.curator}
            # Of a curator's rows that have the same time, or none, the lowest in the sheet counts.
            lowest[_subject(row), row["curator"].lower(), row["decided_at"]] = row
        dated, undated = (
            [row for row in lowest.values() if row["origin"] == one] for one in (DATED, UNDATED)
        )
        is_old_copy = self._is_new_name and all(map(self._was_said, undated))
        for row in dated if is_old_copy else dated + undated:
            logged = self._logged[_subject(row)]
            news = self._dated(row, logged) if row["decided_at"] else self._undated(row, _own(row, logged))
            logged += news
            yield from news

    def _was_said(self, row: Row) -> bool:
        own = _own(row, self._logged[_subject(row)])
        return any(old["origin"] in (UNDATED, REPEAT) and _answer(old) == _answer(row) for old in own)

    def _dated(self, row: Row, logged: list[Row]) -> list[Row]:
        start = row["decided_at"]
        end = start + timedelta(days=start.astimezone().time() == time.min)
        that_day = [old for old in logged if start <= old["decided_at"] <= end]
        at_that_time = [
            old
            for old in that_day
            if old["decided_at"] == start or (old["origin"] == DAY and old["decided_at"] < end)
        ]
        own = [old for old in _own(row, at_that_time) if old["origin"] != REPEAT]
        # A cell may be changed and changed back while its date stays, so this sheet's last word counts.
        from_sheet = [old for old in own if old["sheet"] == row["sheet"]]
        if _answer(row) in map(_answer, from_sheet[-1:] or own):
            return []
        if start < end:
            # A bare date comes after what its curator recorded that day, before the sheet was saved.
            before = (old["decided_at"] for old in _own(row, that_day) if old.get("save"))
            last = max((one for one in before if one < end and one <= self._offer.saved_at), default=start)
            return [row | {"decided_at": last, "origin": DAY}]
        # A page of release 0.1.0 could hand over one click twice, with and without a name.
        twins = [
            old
            for old in at_that_time
            if _is_click(row) and old["origin"] != UNDATED and _answer(old) == _answer(row)
        ]
        if row["unnamed"]:
            return [] if twins else [row]
        return [*(old | {"decision": WITHDRAWN} for old in twins if old["unnamed"] and not own), row]

    def _undated(self, row: Row, own: list[Row]) -> list[Row]:
        """A sheet is given again as it grows, so only a row that has changed in it is a decision."""
        row["decided_at"], now = self._offer.saved_at, datetime.now(UTC)
        own = sorted(own, key=lambda old: old["decided_at"] if old["decided_at"] <= now else _LONG_AGO)
        standing = next((old for old in reversed(own) if old["origin"] != REPEAT), None)
        undated = [old for old in own if old["origin"] in (UNDATED, REPEAT)]
        said = (
            [old for old in undated if old["sheet"] == row["sheet"]][-1:]
            or [old for old in undated if old["sheet"] in self._copies][-1:]
            or [old for old in own if old["origin"] == FORMAT_1]
        )
        if _answer(row) in map(_answer, said):
            return []
        if any(_answer(old) == _answer(row) and _same_time(old, row) for old in own):
            return []
        is_overruled = standing and standing["decision"] != row["decision"]
        # A new note does not bring back an answer that its curator has since changed elsewhere.
        if is_overruled and any(old["decision"] == row["decision"] for old in said):
            return []
        return [row | {"origin": REPEAT} if standing and _answer(standing) == _answer(row) else row]


def _renamed(offer: DecisionSheet, log: pa.Table) -> list[Row]:
    """Withdraws what a sheet gave under the login, when it comes again with all of that under a name."""
    assumed = log.filter((pc.field("sheet") == offer.sheet) & pc.field("unnamed")) if offer.sheet else log[:0]
    if not len(assumed):
        return []
    login = getpass.getuser()
    last = {_subject(old): old for old in assumed.to_pylist() if old["curator"] == login}
    named = {
        (_subject(row), row["decision"])
        for row in offer.rows.to_pylist()
        if (row["curator"] or offer.curator).lower() != login.lower()
    }
    standing = [old for old in last.values() if old["decision"] != WITHDRAWN]
    if not all((_subject(old), old["decision"]) in named for old in standing):
        return []
    return [old | {"decision": WITHDRAWN, "origin": DATED} for old in standing if not _is_click(old)]


def _earlier_copies(known: pa.Table, log: pa.Table) -> set[str]:
    """The undated sheets most of whose articles are in the offered one, which may be a renamed copy."""

    def sizes(rows: pa.Table) -> dict[str, int]:
        undated = rows.filter(pc.field("origin").isin([UNDATED, REPEAT]))
        counts = undated.group_by("sheet").aggregate([("record_id", "count_distinct")]).to_pydict()
        return dict(zip(counts["sheet"], counts["record_id_count_distinct"], strict=True))

    whole = sizes(log)
    return {sheet for sheet, shared in sizes(known).items() if 2 * shared > whole[sheet]}


def _is_click(row: Row) -> bool:
    return row["origin"] in (DATED, FORMAT_1) and bool(row["decided_at"].microsecond)


def _subject(row: Row) -> tuple:
    return row["record_id"], row["pair_key"]


def _answer(row: Row) -> tuple:
    return row["decision"], row["note"], row["correction"]


def _own(row: Row, logged: list[Row]) -> list[Row]:
    return [old for old in logged if old["curator"].lower() == row["curator"].lower()]


def _same_time(logged: Row, offered: Row) -> bool:
    return abs((logged["decided_at"] - offered["decided_at"]).total_seconds()) < 0.001


def _pair_fault(row: Row) -> str | None:
    is_correction = row["decision"] == CORRECT
    return key_fault(row["pair_key"]) or (correction_fault(row["correction"]) if is_correction else None)

"""The decisions of one file, and the checks that they must pass before they are recorded."""

import getpass
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa

from ppi_spark.curation.pair_keys import correction_fault, key_fault
from ppi_spark.curation.verdicts import ACCEPT, CLOCK_SLACK, CORRECT, CURATED, REJECT, UNSURE, WITHDRAWN, Row
from ppi_spark.errors import InputError

_ON_AN_ARTICLE = (ACCEPT, REJECT, UNSURE, CURATED, WITHDRAWN)
_ON_A_PAIR = (ACCEPT, REJECT, UNSURE, CORRECT, WITHDRAWN)


class DecisionSheet(NamedTuple):
    """The DECISIONS rows of one file: a curator's spreadsheet, or a download from a page."""

    rows: pa.Table
    saved_at: datetime
    """When the file was saved. It is the time of the rows that have none."""
    name: str = ""
    """The file's name."""
    curator: str = ""
    """The curator of the rows that name none."""


def login_name() -> str | None:
    """Who is taken for the curator when none is named. A container's user may have no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return None


def check_rows(rows: pa.Table, place: Callable[[int], str]) -> None:
    """Raise InputError at the first of some DECISIONS rows that must not be recorded."""
    now = datetime.now(UTC)
    for number, row in enumerate(rows.to_pylist()):
        if fault := _fault(row, now):
            raise InputError(f"{place(number)}: {fault}")


def _fault(row: Row, now: datetime) -> str | None:
    subject, allowed = ("a pair", _ON_A_PAIR) if row["pair_key"] else ("an article", _ON_AN_ARTICLE)
    if row["record_id"] is None:
        return "names no article"
    if row["decision"] not in allowed:
        return f"{row['decision']!r} is not a decision on {subject}; write one of {', '.join(allowed)}"
    if row["pair_key"] and (fault := key_fault(row["pair_key"])):
        return fault
    if row["decision"] == CORRECT and (fault := correction_fault(row["correction"])):
        return fault
    if row["decided_at"] and row["decided_at"] > now + CLOCK_SLACK:
        return (
            f"{row['decided_at']:%Y-%m-%d %H:%M} UTC is in the future: it is now {now:%Y-%m-%d %H:%M} "
            "UTC. Mend the date, or add its time zone, such as +09:00"
        )
    return None

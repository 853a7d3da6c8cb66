"""Reads a column of times in any spelling that has one meaning."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from dateutil.parser import parse

from ppi_spark.errors import InputError

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_EXCEL_DAYS = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(1\d{9})(\d{3})?")
# dateutil fills what a text lacks from a default. If two defaults give one result, nothing was lacking.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)
# CST, BST and IST are left out: each names several zones.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9}
_ZONE_HOURS |= {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}


class _UnclearTimeError(Exception):
    """Says why a text has several meanings."""


def parse_times(texts: Sequence[str | None], place: Callable[[int], str]) -> list[datetime | None]:
    """A time without a zone is this machine's. One date like 15/3/2026 shows how to read 4/3/2026."""
    dates = [date for text in texts if (date := _DAY_AND_MONTH.search(text or ""))]
    orders = {int(date[1]) > 12 for date in dates if max(int(date[1]), int(date[3])) > 12}
    day_first = orders.pop() if len(orders) == 1 else None
    times = []
    for row, text in enumerate(texts):
        try:
            times.append(_time(text, day_first).astimezone(UTC) if text else None)
        except (_UnclearTimeError, ValueError, OverflowError, OSError) as error:
            fault = error if isinstance(error, _UnclearTimeError) else "is not a time"
            raise InputError(
                f"{place(row)}: {str(text)[:60]!r} {fault}; write it like 2026-03-15 14:30, or empty it"
            ) from None
    return times


def _time(text: str, day_first: bool | None) -> datetime:
    text = " ".join(text.split()).lstrip("'")
    if _EXCEL_DAYS.fullmatch(text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC) + timedelta(milliseconds=int(unix[2] or 0))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    text = _DAY_AND_MONTH.sub(lambda date: _year_first(date, day_first), text, count=1)
    # dateutil would read GMT+1 as POSIX does, an hour behind.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\(.*\)$", "", text)
    one, other = (parse(text, default=default, tzinfos=_zone) for default in _DEFAULTS)
    if one != other:
        raise _UnclearTimeError("lacks its day, month or year")
    return one


def _year_first(date: re.Match[str], day_first: bool | None) -> str:
    first, second = int(date[1]), int(date[3])
    if max(first, second) > 12 or first == second:
        day_first = first > 12
    elif day_first is None and date[2] == ".":
        day_first = True  # Nobody who writes dots puts the month first.
    elif day_first is None:
        raise _UnclearTimeError("could have its day or its month first")
    day, month = (first, second) if day_first else (second, first)
    year = int(date[4]) if len(date[4]) == 4 else 2000 + int(date[4])
    return datetime(year, month, day).date().isoformat()


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or not name:
        return offset
    if name not in _ZONE_HOURS:
        raise _UnclearTimeError(f"has the unclear time zone {name}, which needs an offset such as +01:00")
    return 3600 * _ZONE_HOURS[name]

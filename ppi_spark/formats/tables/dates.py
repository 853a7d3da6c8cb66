"""Days as exports and spreadsheets write them."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

_NAMED = {
    "%Y %b %d": r"^(\d{4})\W+([A-Za-z]{3})[a-z]*\W+(\d\d?)\b.*",
    "%d %b %Y": r"^(\d\d?)\W+([A-Za-z]{3})[a-z]*\W+(\d{4})\b.*",
    "%b %d %Y": r"^([A-Za-z]{3})[a-z]*\W+(\d\d?)\W+(\d{4})\b.*",
    "%Y %m %d": r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:\D.*)?$",
}
_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b.*"


def parse_days(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Null for anything but a whole date. 01/02/2024 counts only if the column shows which is the day."""
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.date32())
    texts = pc.unique(column)

    def days(pattern: str, order: str) -> pa.Array:
        fitting = pc.if_else(pc.match_substring_regex(texts, pattern), texts, None)
        parts = pc.replace_substring_regex(fitting, pattern, r"\1 \2 \3")
        return pc.strptime(parts, order, "s", error_is_null=True).cast(pa.date32())

    found = [days(pattern, order) for order, pattern in _NAMED.items()]
    day_first, month_first = days(_YEAR_LAST, "%d %m %Y"), days(_YEAR_LAST, "%m %d %Y")
    either = pc.coalesce(day_first, month_first)
    fitting = [one for one in (day_first, month_first) if one.null_count == either.null_count]
    is_clear = pc.equal(day_first, month_first).fill_null(True)
    found.append(fitting[0] if len(fitting) == 1 else pc.if_else(is_clear, either, None))
    return pc.coalesce(*found).take(pc.index_in(column, texts))

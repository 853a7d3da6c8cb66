"""Plain lists of PMIDs: one a line, or separated by commas, semicolons or spaces."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.tables.columns import parse_pmid
from ppi_spark.formats.tables.delimited import NumberedRow
from ppi_spark.formats.tables.sheets import Sheet

_PREFIX = re.compile(r"(?i)\b(?:pmids?|pubmed(?: id)?)\s*[:#]?\s*(?=\d)")
_BETWEEN = re.compile(r"[\s,;\"'\[\]]+")
_COMMENT = re.compile(r"(?:^|\s)#.*")


def list_rows(text: str) -> Iterable[NumberedRow]:
    for number, line in enumerate(text.split("\n"), 1):
        words = [line] if line.isdecimal() else _BETWEEN.split(_PREFIX.sub("", _COMMENT.sub("", line)))
        if any(words):
            yield NumberedRow(number, [word for word in words if word])


def is_pmid_list(first_rows: Sequence[NumberedRow]) -> bool:
    """Whether the first row holds nothing but PMIDs."""
    try:
        return bool(first_rows) and all(parse_pmid(cell) for cell in first_rows[0].cells if cell)
    except ValueError:
        return False


def pmid_list(rows: Sequence[NumberedRow], unit: str) -> Sheet:
    rows = [NumberedRow(number, [cell for cell in cells if cell]) for number, cells in rows]
    # Such rows may be a PMID beside a label or a year, or one number with thousands separators.
    short = next((row for row in rows if len(row.cells) > 1 and min(map(len, row.cells)) <= 4), None)
    if short and (len(rows) > 1 or len(short.cells) <= 3):
        raise InputError(
            f"{unit} {short.number}: {' '.join(short.cells)[:60]!r} may not be all PMIDs; "
            "put one PMID on each line, or add a header row such as pmid,label"
        )
    cells = pa.array([cell for row in rows for cell in row.cells], pa.string())
    return Sheet(pa.table({"pmid": cells}), unit, [row.number for row in rows for _ in row.cells])

"""People's tables, CSV, TSV or Excel, as columns of text that remember their row numbers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.opening import UnrecognisedFileError, read_head, read_text
from ppi_spark.formats.tables.columns import column_key
from ppi_spark.formats.tables.delimited import (
    HEADER_ROWS,
    NumberedRow,
    delimited_rows,
    leading_rows,
    separators,
)
from ppi_spark.formats.tables.workbooks import MAX_CELLS, WORKBOOK_MAGIC, read_workbook
from ppi_spark.storage import Location

MAX_COLUMNS = 1000

_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b[\W\d]*|sum:?", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[][\w/%°$€£]{1,8}[)\]]|:?-+:?|[–%$€£¥]|°C|[kmnµμ]?(?:g|l|m|s|M|Da|bp)|cm|kb|aa|h|min|days|years"
)
_FIGURE = re.compile(r"[\W\d]*")


@dataclass(frozen=True)
class Sheet:
    """A table, and where in its file each row came from."""

    table: pa.Table
    unit: str
    numbers: Sequence[int]
    left_out: Sequence[str] = ()
    """The rows of units or totals that are not in the table, in words."""
    header_number: int = 1

    def place(self, row: int) -> str:
        """Such as "hits.csv, row 7"."""
        return f"{self.unit} {self.numbers[row]}"


def read_sheet(location: Location, expected: Collection[str]) -> Sheet:
    """Read the table whose header has the most of the `expected` names, however they are spelled.

    Every column is text, and an empty cell is null. Rows above the header and empty rows are left out.
    """
    if not read_head(location).startswith(WORKBOOK_MAGIC):
        return text_sheet(read_text(location), location, expected)
    sheet, *others = workbook_sheets(read_workbook(location), location, expected)
    if others:
        raise InputError(
            f"{location}: {1 + len(others)} of its sheets hold such a table; save the one to read"
        )
    return sheet


def text_sheet(text: str, location: Location, expected: Collection[str]) -> Sheet:
    tries = {separator: leading_rows(text, separator) for separator in separators(text)}
    separator, header = _find_header(tries, location, expected)
    return rows_sheet(delimited_rows(text, separator, header, str(location)), f"{location}, row")


def workbook_sheets(
    tabs: dict[str, list[NumberedRow]], location: Location, expected: Collection[str]
) -> list[Sheet]:
    """Every tab whose header is as good as the best, such as one of included and one of excluded articles."""
    most = _fit(_find_header(tabs, location, expected)[1], expected)[0]
    sheets = []
    for name, rows in tabs.items():
        header = max(rows[:HEADER_ROWS], key=lambda row: _fit(row, expected), default=None)
        if header and _fit(header, expected)[0] >= min(most, 2):
            sheets.append(rows_sheet(rows[rows.index(header) :], f"{location}, sheet {name}, row"))
    return sheets


def _fit(row: NumberedRow, expected: Collection[str]) -> tuple[int, int, int]:
    """How much a row looks like the header: its expected names, then all its names, then its cells."""
    keys = {column_key(cell[:100]) for cell in row.cells[:MAX_COLUMNS]} - {""}
    return len(keys & {column_key(name) for name in expected}), len(keys), len(row.cells)


def _find_header(
    tries: dict[str, list[NumberedRow]], location: Location, expected: Collection[str]
) -> tuple[str, NumberedRow]:
    candidates = [(name, row) for name, rows in tries.items() for row in rows[:HEADER_ROWS]]
    if not candidates:
        raise UnrecognisedFileError(f"{location}: holds no rows")
    name, header = max(candidates, key=lambda candidate: _fit(candidate[1], expected))
    if not _fit(header, expected)[0]:
        start = " ".join(candidates[0][1].cells)[:80]
        raise UnrecognisedFileError(
            f"{location}: is in no known format, and has no header row with a column such as "
            f"{' or '.join(list(expected)[:3])}; it starts {start!r}"
        )
    return name, header


def check_shape(rows: int, columns: int, source: str) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: {rows:,} rows of {columns:,} columns are over the limit of "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        )


def rows_sheet(rows: Sequence[NumberedRow], unit: str) -> Sheet:
    """The first row is the header."""
    header = rows[0].cells
    check_shape(len(rows), len(header), f"{unit} {rows[0].number}")
    # Exports that were joined end to end repeat their header.
    body = [row for row in rows[1:] if row.cells != header]
    left_out = []
    if len(body) > 1 and _is_units(body[0]):
        left_out.append(f"a row of units: {unit} {body.pop(0).number}")
    if body and is_total(body[-1]):
        left_out.append(f"a row of totals: {unit} {body.pop().number}")
    columns: dict[str, pa.Array] = {}
    cells_by_column = zip_longest(header, *(row.cells[: len(header)] for row in body))
    for position, (name, *cells) in enumerate(cells_by_column, 1):
        if name or any(cells):
            unique = f"{name or 'column'} {position}" if not name or name in columns else name
            columns[unique] = pa.array([cell or None for cell in cells], pa.string())
    return Sheet(pa.table(columns), unit, [row.number for row in body], left_out, rows[0].number)


def _is_units(row: NumberedRow) -> bool:
    return len(row.cells) > 1 and all(_UNIT.fullmatch(cell) for cell in row.cells if cell)


def is_total(row: NumberedRow) -> bool:
    label, *figures = [cell for cell in row.cells if cell] or [""]
    return bool(_TOTAL.fullmatch(label)) and all(map(_FIGURE.fullmatch, figures))

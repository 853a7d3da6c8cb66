"""Splits CSV and TSV text into rows, and refuses quotes that would run two rows together."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppi_spark.errors import InputError
from ppi_spark.formats.opening import HEAD_BYTES, MAX_WHOLE_BYTES, tidy

HEADER_ROWS = 30
"""How far down a file its header may be."""

MAX_LINE_CHARACTERS = 4 << 20
FORMULA_STARTS = "=+-@"

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_QUOTE_ADVICE = "put the cell in quotes, and write each quote inside it twice"


class NumberedRow(NamedTuple):
    number: int
    cells: list[str]


def separators(text: str) -> str:
    """The separators to try. The tab is first because a lone column of titles may hold the others."""
    declared = re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE)
    return declared[1] if declared else "\t,;|"


def leading_rows(text: str, separator: str) -> list[NumberedRow]:
    """The first lines, each split on its own."""
    lines = text[:HEAD_BYTES].split("\n")[:HEADER_ROWS]
    return [
        NumberedRow(number, _split(line, separator)) for number, line in enumerate(lines, 1) if line.strip()
    ]


def delimited_rows(text: str, separator: str, header: NumberedRow, name: str) -> list[NumberedRow]:
    """The header, then every row that holds anything, numbered by the line on which it starts."""
    csv.field_size_limit(MAX_WHOLE_BYTES)
    lines = text.rstrip().split("\n")[header.number - 1 :]
    for number, line in enumerate(lines, header.number):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"{name}, row {number}: is over the limit of {MAX_LINE_CHARACTERS >> 20} MB")
    # Most programs that write TSV never quote, so there a quote is text.
    found: Iterator[NumberedRow]
    if separator == "\t" and _one_row_a_line(lines):
        found = (NumberedRow(number, _split_tabs(line)) for number, line in enumerate(lines, header.number))
    else:
        found = _quoted_rows(lines, separator, header.number, name)
    rows = [row for row in found if any(row.cells)]
    width = len(rows[0].cells)
    # R's write.table numbers the rows, and gives that column no title.
    if rows[1:] and all(row.cells[:-width] == [str(at)] for at, row in enumerate(rows[1:], 1)):
        return [rows[0], *(NumberedRow(number, cells[1:]) for number, cells in rows[1:])]
    for number, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"{name}, row {number}: has {len(cells)} cells but the header has {width}; "
                f"if a cell holds {separator!r}, {_QUOTE_ADVICE}"
            )
    return rows


def _one_row_a_line(lines: Sequence[str]) -> bool:
    tabs = lines[0].count("\t")
    # Web of Science ends its rows with one tab more than its header.
    if lines[0].startswith("PT\t"):
        return all(line.count("\t") >= tabs for line in lines[:-1] if line.strip())
    if not tabs:
        return not any(line.startswith('"') and line.count('"') % 2 for line in lines)
    return (
        all(line.count("\t") == tabs for line in lines[:-1] if line.strip()) and lines[-1].count("\t") <= tabs
    )


def _split_tabs(line: str) -> list[str]:
    cells = (cell.strip() for cell in line.split("\t"))
    return [_cell(cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell) for cell in cells]


def _split(line: str, separator: str) -> list[str]:
    return [_cell(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _cell(text: str) -> str:
    """Without what makes a spreadsheet take it for text: an apostrophe, or EBSCO's ="..."."""
    text = tidy(text)
    if text[:2] == '="' and text[-1] == '"' and text.count('"') == 2:
        return text[2:-1]
    return text[1:] if text[:1] == "'" and text[1:2] and text[1] in FORMULA_STARTS else text


def _quoted_rows(lines: Sequence[str], separator: str, first: int, name: str) -> Iterator[NumberedRow]:
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    try:
        for cells in reader:
            row = NumberedRow(first + done, [_cell(cell) for cell in cells])
            if reader.line_num > done + 1 and _hides_rows(row, lines[done : reader.line_num], separator):
                raise csv.Error(f"a quote opens here and closes in row {first + reader.line_num - 1}")
            yield row
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, row {first + done}: unbalanced quotes ({error}); {_QUOTE_ADVICE}"
        ) from None


def _hides_rows(row: NumberedRow, lines: Sequence[str], separator: str) -> bool:
    """Whether a cell of several lines is really whole rows between two stray quotes.

    It is if a later line has a row's width, and a number wherever this row has one. In a row without
    numbers, every line must have exactly that width.
    """
    pieces = [line.split(separator) for line in lines if line.strip()]
    width = len(row.cells)
    broken = next(column for column, cell in enumerate([*row.cells, "\n"]) if "\n" in cell)
    if broken == width:
        return False
    # The cell may hold separators, so columns after it are counted from the end.
    numeric = [at if at < broken else at - width for at, cell in enumerate(row.cells) if cell.isdecimal()]
    if not numeric:
        return all(len(cells) == width for cells in pieces)
    alike = [
        len(cells) >= width and all(cells[at].strip('" ').isdecimal() for at in numeric) for cells in pieces
    ]
    return alike[0] and any(alike[1:])

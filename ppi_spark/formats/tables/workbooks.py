"""Reads the cells of Excel and OpenDocument files as text."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppi_spark.errors import InputError
from ppi_spark.formats.opening import (
    MAX_WHOLE_BYTES,
    ZIP_MAGIC,
    UnrecognisedFileError,
    check_expansion,
    read_whole,
    tidy,
)
from ppi_spark.formats.tables.delimited import NumberedRow
from ppi_spark.storage import Location

MAX_CELLS = 50_000_000
_XLS_MAGIC = b"\xd0\xcf\x11\xe0"
WORKBOOK_MAGIC = ZIP_MAGIC, _XLS_MAGIC

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,10})"[^<>/]*+>')
_SHARED_TEXT = re.compile(rb' t="s"[^<>]*+>\s*<(?:\w+:)?v>(\d{1,10})<')
_END_OF_SHARED_TEXT = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')


class _Extent(NamedTuple):
    """Of the cells of a tab that hold anything."""

    rows: int
    columns: int
    text_bytes: int


def read_workbook(location: Location) -> dict[str, list[NumberedRow]]:
    """The rows of each tab that hold anything."""
    content = read_whole(location)
    try:
        return (_xls_rows if content.startswith(_XLS_MAGIC) else _zipped_rows)(content, location)
    except InputError:
        raise
    except Exception as error:  # A damaged file makes these readers raise almost anything.
        raise UnrecognisedFileError(
            f"{location}: not a readable workbook ({error}); unzip an archive first"
        ) from None


def _xls_rows(content: bytes, location: Location) -> dict[str, list[NumberedRow]]:
    """xlrd holds only the cells that exist, and each text once, so their sizes can be checked afterwards."""
    import xlrd

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, workbook.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ""
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    workbook = xlrd.open_workbook(file_contents=content, ragged_rows=True, logfile=io.StringIO())
    extents = []
    for tab in workbook.sheets():
        texts = (one for row in range(tab.nrows) for one in tab.row_values(row) if isinstance(one, str))
        extents.append(_Extent(tab.nrows, tab.ncols, sum(map(len, texts))))
    _check_extents(extents, location)
    return {tab.name: _rows((map(value, row) for row in tab.get_rows()), 0) for tab in workbook.sheets()}


def _zipped_rows(content: bytes, location: Location) -> dict[str, list[NumberedRow]]:
    """Calamine holds a whole rectangle of cells, and a text for each that shows it, so sizes come first."""
    from python_calamine import CalamineWorkbook

    _check_extents(_zipped_extents(content, location), location)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tabs = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names)
    return {tab.name: _rows(tab.to_python(), tab.start[0] if tab.start else 0) for tab in tabs}


def _check_extents(tabs: list[_Extent], location: Location) -> None:
    if sum(tab.rows * tab.columns for tab in tabs) > MAX_CELLS:
        rows, columns, _ = max(tabs, key=lambda tab: tab.rows * tab.columns)
        raise InputError(
            f"{location}: a sheet reaches row {rows:,} and column {columns:,}, which is over the "
            f"limit of {MAX_CELLS:,} cells; delete the unused rows and columns"
        )
    _check_bytes(sum(tab.text_bytes for tab in tabs), location)


def _check_bytes(size: int, location: Location) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(f"{location}: holds over the limit of {MAX_WHOLE_BYTES >> 20} MB; split it")


def _zipped_extents(content: bytes, location: Location) -> list[_Extent]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    check_expansion(len(content), size, location)
    _check_bytes(size, location)
    parts = {name.lower(): archive.read(name) for name in archive.namelist()}
    if any(name.endswith("workbook.bin") for name in parts):
        raise InputError(f"{location}: is a binary workbook (.xlsb); save it as .xlsx")
    return list(_opendocument_tabs(parts["content.xml"]) if "content.xml" in parts else _excel_tabs(parts))


def _excel_tabs(parts: dict[str, bytes]) -> Iterator[_Extent]:
    """A cell gives its own address, and may refer to a text that cells share."""
    lengths = [len(text) for text in _END_OF_SHARED_TEXT.split(parts.get("xl/sharedstrings.xml", b""))]
    for name, tab in parts.items():
        if name.startswith("xl/worksheets/") and (filled := _FILLED_CELL.findall(tab)):
            yield _Extent(
                max(int(row) for _, row in filled),
                max(map(_column_number, {letters for letters, _ in filled})),
                sum(lengths[use] for use in map(int, _SHARED_TEXT.findall(tab)) if use < len(lengths)),
            )


def _opendocument_tabs(content: bytes) -> Iterator[_Extent]:
    """A row or a cell may say that it is repeated."""
    for tab in content.split(b"</table:table>"):
        row = rows = columns = size = 0
        for line in tab.split(b"<table:table-row")[1:]:
            head, *cells = line.split(b"<table:table-cell")
            height, column = _repeats(head), 0
            row += height
            for cell in cells:
                column += (width := _repeats(cell))
                if b"value-type" in cell:
                    rows, columns, size = row, max(columns, column), size + height * width * len(cell)
        yield _Extent(rows, columns, size)


def _repeats(element: bytes) -> int:
    return int(found[1]) if (found := _REPEATS.search(element)) else 1


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(values: Iterable[Iterable[object]], rows_above: int) -> list[NumberedRow]:
    rows = (NumberedRow(number, [*map(_cell_text, row)]) for number, row in enumerate(values, rows_above + 1))
    return [row for row in rows if any(row.cells)]


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)

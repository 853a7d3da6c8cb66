"""Streams a few columns of a database's tab-separated release, which can run to gigabytes."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import decode, preview
from ppi_spark.formats.opening import (
    HEAD_BYTES,
    ZIP_MAGIC,
    UnrecognisedFileError,
    line_blocks,
    open_binary,
    open_zip,
    read_head,
)
from ppi_spark.formats.tables.columns import find_column
from ppi_spark.formats.tables.sheets import read_sheet
from ppi_spark.storage import Location

_MOST_LINES_ABOVE = 50
_NO_ROW = r"^(#|[\s\x1a]*$)"
_QUOTED = re.compile(r'(?<!\\)"(?:\\.|[^"\\])*+"')
_WORKBOOK_MEMBER = "[Content_Types].xml"


class ColumnLayout(NamedTuple):
    positions: dict[str, int]
    has_header: bool = True


Recognise = Callable[[list[str]], ColumnLayout | None]
"""Gives the layout of a table that starts with these cells, if it knows it."""
_Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def by_titles(
    cells: list[str], titles: Mapping[str, Sequence[str]], needed: Collection[str]
) -> ColumnLayout | None:
    """The layout of a header in which each needed column has one of its titles."""
    found = {name: find_column(cells, aliases) for name, aliases in titles.items()}
    positions = {name: cells.index(title) for name, title in found.items() if title}
    return ColumnLayout(positions) if set(needed) <= set(positions) else None


def find_start(head: bytes, recognise: Recognise) -> tuple[ColumnLayout, int, int] | None:
    """The layout of a tab-separated table, its width, and the number of lines above its rows."""
    # UTF-16 cannot be cut into lines before it is decoded, so it is read whole.
    if b"\0" in head:
        return None
    lines = [line.split("\t") for line in preview(head).split("\n")[:_MOST_LINES_ABOVE]]
    for above, cells in enumerate(lines):
        if layout := recognise(cells):
            # With no header, the rows start at the first line of their width, however odd that one looks.
            first_row = above + 1 if layout.has_header else [*map(len, lines)].index(len(cells))
            return layout, len(cells), first_row
    return None


def read_columns(location: Location, recognise: Recognise, titles: Collection[str]) -> Iterator[pa.Table]:
    """Tables of text with the layout's columns, in which `-` and empty cells are null.

    A copy that was saved again from a spreadsheet is read whole, and needs one of the `titles`.
    """
    if location.is_folder():
        raise InputError(f"{location}: is a folder; name the files in it")
    streamed = False
    with _members(location) as members:
        for name, opener in members.items():
            with opener() as stream:
                start = find_start(stream.read(HEAD_BYTES), recognise)
            if start:
                streamed = True
                with opener() as stream:
                    yield from _streamed(stream, name, *start)
    if not streamed:
        table = read_sheet(location, titles).table
        if not (layout := recognise(table.column_names)):
            raise UnrecognisedFileError(
                f"{location}: lacks columns; it has {', '.join(table.column_names[:8])}"
            )
        yield _tidied({name: table[position] for name, position in layout.positions.items()})


@contextmanager
def _members(location: Location) -> Iterator[dict[str, _Opener]]:
    """The files of a zip by name, or else the file itself. A workbook is a zip too, and gives none."""
    if not read_head(location).startswith(ZIP_MAGIC):
        yield {str(location): partial(open_binary, location)}
        return
    with open_zip(location) as archive:
        names = [] if _WORKBOOK_MEMBER in archive.namelist() else archive.namelist()
        yield {f"{location}, {name}": partial(archive.open, name) for name in names}


def _streamed(
    stream: IO[bytes], name: str, layout: ColumnLayout, width: int, skipped: int
) -> Iterator[pa.Table]:
    """Not a CSV parser: MITAB has quotes of its own inside cells, and gene_info has stray ones."""
    done = 0
    for _, block in line_blocks(stream, name):
        lines = pc.split_pattern(pa.array([decode(block, name)]), "\n").values
        numbers = np.arange(len(lines)) + done + 1
        done += len(lines)
        is_row = (numbers > skipped) & ~np.asarray(pc.match_substring_regex(lines, _NO_ROW))
        cells = _cells(lines.filter(is_row), width)
        widths = cells.value_lengths().to_numpy()
        for row in np.flatnonzero(widths != width)[:1]:
            raise InputError(f"{name}, row {numbers[is_row][row]}: has {widths[row]} cells and not {width}")
        starts = cells.offsets.to_numpy()[:-1]
        yield _tidied({column: cells.values.take(starts + at) for column, at in layout.positions.items()})


def _cells(lines: pa.Array, width: int) -> pa.Array:
    """MITAB allows a tab between quotes, which is looked for only in rows that seem too wide."""
    cells = pc.split_pattern(lines, "\t")
    too_wide = pc.greater(cells.value_lengths(), width)
    if not too_wide.true_count:
        return cells
    mended = [
        _QUOTED.sub(lambda quoted: quoted[0].replace("\t", " "), line)
        for line in lines.filter(too_wide).to_pylist()
    ]
    return pc.split_pattern(pc.replace_with_mask(lines, too_wide, pa.array(mended)), "\t")


def _tidied(columns: dict[str, pa.Array]) -> pa.Table:
    trimmed = {name: pc.utf8_trim(column, '" \xa0') for name, column in columns.items()}
    nothing = pa.array(["", "-"])
    table = pa.table(
        {name: pc.if_else(pc.is_in(text, nothing), None, text) for name, text in trimmed.items()}
    )
    return table.filter(pc.coalesce(*table.columns).is_valid())


def whole_numbers(text: pa.ChunkedArray, location: Location) -> pa.ChunkedArray:
    # Spreadsheets write `7157.0`.
    has_points = pc.any(pc.match_substring(text, ".")).as_py()
    try:
        return (pc.replace_substring_regex(text, r"\.0+$", "") if has_points else text).cast(pa.int64())
    except pa.ArrowInvalid:
        wrong = text.filter(pc.invert(pc.match_substring_regex(text, r"^\d{1,18}(\.0+)?$")))[0]
        raise InputError(f"{location}: {wrong.as_py()[:60]!r} stands where a numeric id should") from None


def column_of(rows: pa.Table, name: str) -> pa.ChunkedArray:
    """All null if the file lacks it."""
    return rows[name] if name in rows.column_names else pa.chunked_array([pa.nulls(len(rows), pa.string())])


def text_of(rows: pa.Table, name: str, missing: str = "") -> pa.ChunkedArray:
    return column_of(rows, name).fill_null(missing)

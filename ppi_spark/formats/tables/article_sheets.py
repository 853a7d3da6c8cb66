"""Finds the table of articles or the list of PMIDs in a text or a workbook, or refuses what is neither."""

import itertools
from collections.abc import Collection

import pyarrow.compute as pc

from ppi_spark.formats.field_names import names_of
from ppi_spark.formats.opening import HEAD_BYTES, UnrecognisedFileError, read_text
from ppi_spark.formats.tables.articles import WHAT_TO_EXPORT
from ppi_spark.formats.tables.columns import PMID_NAMES, column_key, find_column
from ppi_spark.formats.tables.pmid_lists import is_pmid_list, list_rows, pmid_list
from ppi_spark.formats.tables.sheets import Sheet, text_sheet, workbook_sheets
from ppi_spark.formats.tables.workbooks import read_workbook
from ppi_spark.storage import Location

_FIELD_TITLES = {
    column_key(name) for field in ("title", "abstract", "authors", "pmid", "doi") for name in names_of(field)
}
_TAGGED_LINE = r"^(?:[A-Z0-9 ]{2,4}- |%[A-Z0-9] )"
_ROWS_TO_JUDGE = 200
_MOST_LINES_ABOVE = 4


def article_sheets(location: Location, expected: Collection[str], is_workbook: bool) -> list[Sheet]:
    """`expected` are the names of which a header must have one."""
    if is_workbook:
        tabs = read_workbook(location)
        rows = next(iter(tabs.values()), [])
        if is_pmid_list(rows) and all(sum(map(bool, row.cells)) == 1 for row in rows):
            return [pmid_list(rows, f"{location}, row")]
    else:
        text = read_text(location)
        if is_pmid_list(list(itertools.islice(list_rows(text[:HEAD_BYTES]), 1))):
            return [pmid_list(list(list_rows(text)), f"{location}, line")]
    try:
        sheets = (
            workbook_sheets(tabs, location, expected)
            if is_workbook
            else [text_sheet(text, location, expected)]
        )
    except UnrecognisedFileError as error:
        raise UnrecognisedFileError(f"{error}. {WHAT_TO_EXPORT}") from None
    if not all(map(_has_an_article_in_each_row, sheets)):
        raise UnrecognisedFileError(
            f"{location}: is in no known format, as its rows are not an article each. {WHAT_TO_EXPORT}"
        )
    return sheets


def _has_an_article_in_each_row(sheet: Sheet) -> bool:
    """Not so where a line of prose, or of a record that runs down the page, has passed for a header."""
    rows = sheet.table.slice(0, _ROWS_TO_JUDGE)
    titles = [name for name in rows.column_names if column_key(name) in _FIELD_TITLES]
    if not len(rows) or len(titles) > 1:
        return True
    first = rows.column(0).fill_null("")
    below = {column_key(cell[:100].partition(":")[0]) for cell in first.to_pylist()}
    is_tagged = 2 * pc.sum(pc.match_substring_regex(first, _TAGGED_LINE)).as_py() > len(rows)
    is_lone, is_first = rows.num_columns == 1, sheet.header_number == 1
    if is_tagged or len(below & _FIELD_TITLES) > 1 or ("abstract" in below and (is_lone or not is_first)):
        return False
    if is_first or not is_lone or find_column(titles, PMID_NAMES):
        return True
    # A lone column under some other lines. A paper's text has a line "Abstract" too.
    return sheet.header_number <= 1 + _MOST_LINES_ABOVE and bool(find_column(titles, names_of("title")))

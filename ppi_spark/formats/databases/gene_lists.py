"""The entries of a gene list: typed, one on a line, or a column of a table. `genes.lists` resolves them."""

import re
from collections.abc import Callable, Iterable, Sequence

from ppi_spark.errors import InputError
from ppi_spark.formats.opening import read_head, read_text, tidy
from ppi_spark.formats.tables.columns import column_key
from ppi_spark.formats.tables.delimited import (
    HEADER_ROWS,
    NumberedRow,
    delimited_rows,
    leading_rows,
    separators,
)
from ppi_spark.formats.tables.sheets import is_total, rows_sheet
from ppi_spark.formats.tables.workbooks import WORKBOOK_MAGIC, read_workbook
from ppi_spark.storage import Location

MAX_SYMBOLS = 5000

DATE = re.compile(
    r"(?i)\d\d?[-. ]+(?P<month>[^\W\d]{3,4})\.?(?:[- ]\d{2,4})?|\d{4}-\d\d-\d\d|\d\d?([/.])\d\d?\2\d{2,4}"
    r"|(?P<first_month>jan|feb|mar|mrz|apr|aug|sep|oct|okt|nov|dec|dez)[- ]\d\d?"
)
"""What a spreadsheet makes of SEPT2 or MARCH1."""
ENSEMBL_ID = re.compile(r"(?i)(ENS[A-Z]*\d{11})(?:\.\d+)?")

_TITLE = re.compile(
    r"(?:hgnc|mgi|approved|official|external|gene|protein|ncbi|prey)*"
    r"(?:symbols?|g[eè]nes?|gen(?:name|symbol)?|proteins?|(?<=gene)(?:names?(?:primary)?|ids?)|(?<=protein)(?:names?|ids?))"
    r"|(?:ensembl|entrez|uniprot(?:kb)?|hgnc)(?:gene)?(?:ids?|accessions?)?(?:version)?|genestableid(?:version)?"
)
# These head the genes in some tables and other things in others. R calls a vector x, or V1.
_VAGUE_TITLE = re.compile(
    r"ids?|identifiers?|names?|features?|targets?|hits?|accessions?|entry|rownames?|x|v1|unnamed0|column1"
)
# Above a list, or above lists side by side.
_CAPTION = re.compile(r"(?:my|(?:up|down)(?:regulated)?|genes?\d?|list|candidates?)+")
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "-", "--", "---", "."}
_LOOKS_LIKE_FILE = re.compile(r"(?i)^\S*[/\\]\S*$|\.(txt|csv|tsv|xlsx?|ods|list|rnk|gz)$")
_BETWEEN = re.compile(r"[\t;|]|///|[\"'`]\s*,?\s+[\"'`]")
_FASTA_ID = re.compile(r"\b(?:sp|tr)\|([\w-]+)\|\w+")
_REMARK = re.compile(r"(?:^|\s)#(?!N/A).*|^\s*(?:[-*•]|\d+[.)]|\[\d+\])\s(?!(?:Sep|Mrz|Mär|Okt|Dez)\b)")
_NUMBER = re.compile(r"(?i)[-+−]?(?:\d[\d.,]*(?:e[-+]?\d+)?|\.\d+|inf)%?")
_SYMBOL = re.compile(r"(?=.*\d)(?=.*[^\W\d])[\w.:@/-]+|[A-Z][A-Z.@-]+|[A-Z][a-z]{2,3}")
_VERDICTS = {"up", "down", "yes", "no", "true", "false", "high", "low", "ns"}
_HEAD_THE_COLUMN = "head the genes' column `symbol` or `gene id`"
_LONGEST_FILE_NAME = 255


def read_gene_list(given: str) -> list[str]:
    """The entries of `TP53,MDM2`, or of the file of that name, in order. Missing values are left out."""
    location = Location.parse(given)
    is_file = len(location.name) < _LONGEST_FILE_NAME and location.exists() and not location.is_folder()
    if not is_file and _LOOKS_LIKE_FILE.search(given):
        raise InputError(f"{location}: no such file; give a file, or symbols between commas")
    cells = _file_cells(location) if is_file else given.splitlines()
    entries = [entry for cell in cells for entry in _entries(cell)]
    if not entries:
        raise InputError(f"{given!r} holds no gene symbols")
    check_list_size(entries, given[:80])
    return entries


def check_list_size(entries: Sequence[object], source: str) -> None:
    if len(entries) > MAX_SYMBOLS:
        raise InputError(
            f"{source}: is over the limit of {MAX_SYMBOLS:,} symbols; keep only the genes that you ask about"
        )


def looks_like_symbol(word: str) -> bool:
    """Whether a word has the shape of a symbol or an id, and not of a word of a name."""
    return bool(_SYMBOL.fullmatch(word)) and word.lower() not in _VERDICTS and not _NUMBER.fullmatch(word)


def _entries(cell: str) -> Iterable[str]:
    """A full name may hold spaces and commas, so only the gene files can say whether to split at those."""
    for part in _BETWEEN.split(_FASTA_ID.sub(r"\1", tidy(cell))):
        items = [item.strip(" \"'`[]") for item in part.split(",")]
        is_phrase = any(" " in item for item in items)
        for entry in [part.strip(" ,\"'`[]")] if is_phrase else items:
            if entry and entry not in _MISSING:
                yield entry


def _file_cells(location: Location) -> list[str]:
    if read_head(location).startswith(WORKBOOK_MAGIC):
        tabs = [rows for rows in read_workbook(location).values() if rows]
        rows = next((rows for rows in tabs if _header(rows)), tabs[0] if tabs else [])
        lines = ["\t".join(row.cells) for row in rows]
    else:
        text = read_text(location)
        lines = [_REMARK.sub("", line) for line in text.split("\n")]
        rows = _text_rows(text, lines, location)
    if header := _header(rows):
        return _headed_cells(rows[rows.index(header) :], location)
    has_caption = bool(lines and _CAPTION.fullmatch(column_key(lines[0][:100])))
    return _unheaded_cells(rows, location) or _without_figures(lines, location)[has_caption:]


def _without_figures(lines: list[str], location: Location) -> list[str]:
    """A number beside a name, or one with a fraction, shows that the lines are a table and not a list."""
    for number, line in enumerate(lines, 1):
        # A full name may end in ", 2".
        between = "[\t;]" if re.search(r"[a-z]{3} |, .* ", line) else "[\t,;]"
        cells = [cell.strip('" ') for cell in re.split(between, line) if cell.strip('" ')]
        figures = [cell.removesuffix(".0") for cell in cells if _NUMBER.fullmatch(cell)]
        if figures and (len(figures) < len(cells) or not all(map(str.isdecimal, figures))):
            raise InputError(f"{location}, row {number}: mixes names and numbers; {_HEAD_THE_COLUMN}")
    return lines


def _text_rows(text: str, lines: list[str], location: Location) -> list[NumberedRow]:
    """By the separator that gives a known header or, failing that, rows of equal width."""
    # R's write.table puts spaces between cells.
    is_spaced = re.search(r'" [-"\d]| -?\d+\.\d', text[:4096])
    tries = {one: leading_rows(text, one) for one in separators(text) + (" " if is_spaced else "")}
    headers = {one: header for one, rows in tries.items() if (header := _header(rows))}
    if not headers:
        text = "\n".join(lines)
        tries = {one: leading_rows(text, one) for one in sorted(tries, key=lambda one: one in ", ")}
        headers = dict([(one, top) for one, rows in tries.items() if (top := _top_of_table(rows))][:1])
    if not headers:
        return []
    separator, header = max(headers.items(), key=lambda item: len(item[1].cells))
    below = [row for row in tries[separator] if row.number > header.number]
    # R leaves out the title of its row names.
    may_have_row_names = len(header.cells) > 1 or any(row.cells[0].isdecimal() for row in below)
    if may_have_row_names and {len(row.cells) for row in below if row.cells[-1]} == {len(header.cells) + 1}:
        *above, rest = text.split("\n", header.number - 1)
        text = "\n".join([*above, f'""{separator}{rest}'])
    return delimited_rows(text, separator, header, str(location))


def _top_of_table(rows: Sequence[NumberedRow]) -> NumberedRow | None:
    """The first row of several cells, if those below it are all as wide, or all one wider."""
    rows = [row for row in rows if any(row.cells)]
    first = next((at for at, row in enumerate(rows) if any(row.cells[1:])), None)
    if first is None:
        return None
    extra = {len(row.cells) - len(rows[first].cells) for row in rows[first + 1 :]}
    is_table = extra in ({0}, {1}) or len(rows) == 1
    return rows[first] if is_table and first < len(rows) / 2 else None


def _header(rows: Sequence[NumberedRow]) -> NumberedRow | None:
    """The widest of the first rows that has a title for genes."""

    def has_title(row: NumberedRow, pattern: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(column_key(cell[:100])) for cell in row.cells)

    rows = [row for row in rows[:HEADER_ROWS] if not " ".join(row.cells).startswith("# ")]
    # Below the first gene, "protein" or "ID" is a value.
    starts = (row.cells[0] if row.cells else "" for row in rows)
    is_gene = [looks_like_symbol(cell) and cell.isupper() and len(cell) < 8 for cell in starts]
    first = [*is_gene, True].index(True)
    rows = rows[:first] + [
        row for row in rows[first : first + 1] if not any(map(_NUMBER.fullmatch, row.cells))
    ]
    titled = [row for row in rows if has_title(row, _TITLE)]
    titled = titled or [row for row in rows[:3] if has_title(row, _VAGUE_TITLE)]
    return max(titled, key=lambda row: sum(map(bool, row.cells)), default=None)


def _headed_cells(rows: Sequence[NumberedRow], location: Location) -> list[str]:
    """Each row's symbol or, where that is missing or became a date, its id or name."""
    table = rows_sheet(rows, f"{location}, row").table
    columns = {name: [cell or "" for cell in table[name].to_pylist()] for name in table.column_names}
    titled = [name for name in columns if _TITLE.fullmatch(column_key(name))]
    vague = [name for name in columns if _VAGUE_TITLE.fullmatch(column_key(name))]
    # Numbers under a vague title may be row numbers.
    vague = [name for name in vague if len(columns) == 1 or not _mostly(columns[name], _NUMBER.fullmatch)]
    if titled:
        twins = [name for name in columns if re.sub(r"[ ._]?\d$", "", name) == titled[0]]
        if any(columns[name] != columns[titled[0]] for name in twins):
            raise InputError(f"{location}: {' and '.join(twins)} could each be the genes; keep one column")
        vague = [name for name in vague if _mostly(columns[name], ENSEMBL_ID.fullmatch)]
    if not titled + vague:
        return _unheaded_cells(rows, location)

    def preference(name: str) -> tuple[bool, ...]:
        """Symbols come first, as they need no gene file."""
        cells, key = columns[name], column_key(name)
        is_id = _mostly(cells, ENSEMBL_ID.fullmatch) or re.search("uniprot|ids?$|accession|entry", key)
        is_phrase = _mostly(cells, lambda cell: " " in cell)
        return "symbol" not in key, is_phrase, bool(is_id), "gene" not in key

    chosen = [columns[name] for name in sorted(titled + vague, key=preference)]
    filled = ([cell for cell in row if cell and cell not in _MISSING] for row in zip(*chosen, strict=True))
    return [min(cells, key=lambda cell: bool(DATE.fullmatch(cell))) for cells in filled if cells]


def _unheaded_cells(rows: Sequence[NumberedRow], location: Location) -> list[str]:
    """The one column of symbols in a table with no known title. Nothing if the rows are no such table."""
    if not (top := _top_of_table(rows[:HEADER_ROWS])):
        return []
    below = [row.cells for row in rows if row.number > top.number and not is_total(row)]
    columns = [[cells[at] if at < len(cells) else "" for cells in below] for at in range(len(top.cells))]
    symbols = [at for at, cells in enumerate(columns) if _mostly(cells, looks_like_symbol)]
    has_figures = any(_mostly(cells, _NUMBER.fullmatch) for cells in columns)
    if len(symbols) == 1:
        first = top.cells[symbols[0]]
        others = [cell for at, cell in enumerate(top.cells) if at != symbols[0]]
        is_data = looks_like_symbol(first) and (
            any(map(_NUMBER.fullmatch, others)) if has_figures else first.isupper() or not first.isalpha()
        )
        return [first] * is_data + columns[symbols[0]]
    cells = [cell for row in [top.cells, *below] for cell in row if cell]
    is_plain_list = all(map(str.isdecimal, cells)) and all(len(cell) > 2 for cell in cells)
    has_header = len(symbols) > 1 and not any(map(looks_like_symbol, top.cells))
    if is_plain_list or not (has_header or any(map(_NUMBER.fullmatch, cells))):
        return []
    cause = "has several columns that could be the genes" if symbols else "mixes names and numbers"
    raise InputError(f"{location}, row {top.number}: {cause}; {_HEAD_THE_COLUMN}")


def _mostly(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    filled = [cell for cell in cells[:1000] if cell and cell not in _MISSING]
    return 2 * sum(bool(test(cell)) for cell in filled) > len(filled)

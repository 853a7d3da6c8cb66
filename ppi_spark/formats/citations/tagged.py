"""The tagged exports of databases and reference managers, which differ only in how a line starts."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.references import reference_sheet
from ppi_spark.formats.citations.tagged_lines import DASH, TaggedLines, check_one_format, tagged_lines
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.opening import read_text
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_TAG = "[A-Z][A-Z0-9]"


class Dialect(NamedTuple):
    layout: str
    """Its key in `field_names`."""
    first_line: str
    """A pattern for the start of a record, by which a file is known."""
    start: str
    width: int
    opening: str
    closing: str | None = None


DIALECTS = (
    Dialect("ris", f"TY  {DASH} ", rf"({_TAG})  {DASH}", 5, "TY", "ER"),
    Dialect("ris", f"TY {DASH} ", rf"({_TAG}) {DASH}(?!\S)", 4, "TY", "ER"),
    Dialect("wos", rf"PT [A-Z] *\n+{_TAG} ", rf"({_TAG})(?!\S)", 2, "PT", "ER"),
    Dialect("refworks", rf"RT [A-Z][a-z].*\n+{_TAG} ", rf"({_TAG}|PMID)(?!\S)", 2, "RT"),
    Dialect("enw", r"%0 \w.*\n+%\S ", r"%(\S)(?!\S)", 2, "0"),
    # Ovid numbers its records as <1>, and may end each with "Link to the Ovid Full Text".
    Dialect(
        "ovid", rf"<\d+> *\n+{_TAG}  {DASH}", rf"(<(?=\d+>|\d{{5}})|Link(?= t)|{_TAG}(?=  {DASH}))", 5, "<"
    ),
)


def first_record(text: str) -> tuple[int, Dialect] | None:
    """Where the first record of any dialect starts."""
    matches = ((re.search(f"(?m)^{dialect.first_line}", text), dialect) for dialect in DIALECTS)
    return min(((match.start(), dialect) for match, dialect in matches if match), default=None)


def read_tagged(location: Location, dialect: Dialect) -> Sheet:
    lines = tagged_lines(read_text(location), dialect.start, dialect.width)
    return reference_sheet(_fields(lines, dialect, location), dialect.layout, location)


def _fields(lines: TaggedLines, dialect: Dialect, location: Location) -> Fields:
    """Each line of a record is a text of its own, as EndNote lists keywords under one tag."""
    opens = lines.tagged(dialect.opening)
    opened = np.cumsum(opens)
    inside = opened > 0
    if dialect.closing:
        closes = lines.tagged(dialect.closing)
        # The end of the file is where a record could open.
        marks = np.append(opens[opens | closes], True)
        if len(wrong := np.flatnonzero(marks != (np.arange(len(marks)) % 2 == 0))):
            missing = (
                f"{dialect.closing} line; is the file cut off?" if wrong[0] % 2 else f"{dialect.opening} line"
            )
            raise InputError(f"{location}, record {wrong[0] // 2 + 1}: has no {missing}")
        inside = opened > np.cumsum(closes)
    check_one_format(lines.text.filter(~inside if dialect.closing else ~lines.has_own_tag), location)
    fields = Fields(lines.numbers, int(opens.sum()), lines.tag, opened - 1, lines.text)
    return fields.only(inside & np.asarray(pc.not_equal(lines.text, "")))

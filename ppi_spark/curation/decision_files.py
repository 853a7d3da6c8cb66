"""Reads decisions from the digest's download, or from any sheet with PMIDs and a column of answers."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.decisions import ACCEPT, CURATED, DECISIONS, REJECT, UNSURE, Offer
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.pmids import read_pmids
from ppi_spark.formats.tables.columns import (
    LABEL_NAMES,
    PMID_NAMES,
    find_column,
    label_column,
    parse_labels,
    parse_pmids,
)
from ppi_spark.formats.tables.sheets import Sheet, read_sheet
from ppi_spark.storage import Location

CURATOR_NAMES = ("curator", "reviewer", "screener")
TIME_NAMES = ("decided at",)
NOTE_NAMES = ("note", "notes", "comment", "comments")
_OWN_WORDS = {CURATED: CURATED} | dict.fromkeys((UNSURE, "maybe", "unclear", "?"), UNSURE)
_LABELS = {1: ACCEPT, 0: REJECT}


def read_decisions(location: Location, unnamed: Callable[[], str], tally: Tally) -> Offer:
    """`unnamed` gives any missing curator."""
    sheet = read_sheet(location, ("decision", "pmid", "record_id", *PMID_NAMES, *LABEL_NAMES))
    names = sheet.table.column_names
    answers = find_column(names, ["decision"]) or label_column(names)
    if not answers:
        raise InputError(
            f"{location}: has no column named decision; if these are articles that a database "
            "has curated, give the file to --curated"
        )
    decisions = _decisions(sheet.table[answers], sheet)
    columns = (_cells(sheet, aliases) for aliases in (["record_id"], CURATOR_NAMES, TIME_NAMES, NOTE_NAMES))
    pmids = parse_pmids(pa.array(_cells(sheet, PMID_NAMES), pa.string()), sheet.place).to_pylist()
    rows = []
    for row, decision, pmid, own_id, curator, time, note in zip(count(), decisions, pmids, *columns):
        if decision:
            place = sheet.place(row)
            record_id = pmid or _record_id(own_id, place)
            rows.append((record_id, decision, curator or unnamed(), time and _time(time, place), note))
    tally["rows skipped: no decision"] += len(decisions) - len(rows)
    table = pa.Table.from_pylist([dict(zip(DECISIONS.names, row, strict=True)) for row in rows], DECISIONS)
    saved_at = datetime.fromtimestamp(location.info().mtime_ns / 1e9, UTC)
    return Offer(table, min(saved_at, datetime.now(UTC)))


def read_curated_pmids(location: Location, database: str, tally: Tally) -> Offer:
    """Rows that say that a database has curated the articles of a file."""
    pmids = read_pmids(location, tally, label=1)
    constants = zip((CURATED, database, None, None), DECISIONS.types[1:], strict=True)
    columns = [pmids, *(pa.repeat(pa.scalar(*constant), len(pmids)) for constant in constants)]
    return Offer(pa.table(columns, schema=DECISIONS), datetime.now(UTC))


def _cells(sheet: Sheet, aliases: Sequence[str]) -> list[str | None]:
    name = find_column(sheet.table.column_names, aliases)
    return sheet.table[name].to_pylist() if name else [None] * len(sheet.table)


def _decisions(answers: pa.ChunkedArray, sheet: Sheet) -> list[str | None]:
    words = pc.utf8_lower(answers).to_pylist()
    others = pa.array([None if word in _OWN_WORDS else word for word in words], pa.string())
    labels = parse_labels(others, sheet.place).to_pylist()
    return [_OWN_WORDS.get(word) or _LABELS.get(label) for word, label in zip(words, labels, strict=True)]


def _record_id(text: str | None, place: str) -> int:
    if not (match := re.fullmatch(r"(-?[1-9][0-9]{0,14})(?:[.,]0+)?", text or "")):
        found = f"its record_id {text!r} is not a whole number" if text else "no record_id"
        raise InputError(f"{place}: has a decision but no PMID, and {found}")
    return int(match[1])


def _time(text: str, place: str) -> datetime:
    """A time without a zone is this machine's."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f"{place}: {text[:60]!r} is not a time such as 2026-03-15 14:30; mend or empty it"
        ) from None

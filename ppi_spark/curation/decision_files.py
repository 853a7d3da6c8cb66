"""Reads decisions from a page's download, or from any sheet with PMIDs and a column of answers."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.decision_sheets import DecisionSheet, check_rows, login_name
from ppi_spark.curation.decision_times import parse_times
from ppi_spark.curation.log_files import as_logged
from ppi_spark.curation.pair_keys import tidy_pair
from ppi_spark.curation.verdicts import (
    ACCEPT,
    CORRECT,
    CURATED,
    DECISIONS,
    REJECT,
    UNSURE,
    WITHDRAWN,
    Subject,
    subjects_of,
)
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.pmids import read_pmids
from ppi_spark.formats.tables.columns import (
    LABEL_NAMES,
    PMID_NAMES,
    as_text,
    column_key,
    find_column,
    label_column,
    parse_labels,
    parse_pmids,
)
from ppi_spark.formats.tables.sheets import Sheet, read_sheet
from ppi_spark.storage import Location

# These match a column's name without its case, spaces and punctuation.
_ROLE = "(?:bio)?(?:curator|reviewer|screener|annotator|assessor|rater|reader|coder|decider)s?"
_DONE = "(?:decided|decision|curated|curation|reviewed|review|screened|screening|assessed|checked|read)"
_PATTERNS = {
    "curator": f"(?:nameof(?:the)?)?{_ROLE}(?:(?:full|user)?name|initials|id|email|login)?\\d*|{_DONE}by"
    "|who|user(?:name)?|initials|yourname|person",
    "decided_at": f"{_DONE}(?:at|on|date|time|datetime)(?:utc)?|(?:date|time)(?:of)?{_DONE}|timestamp",
    "note": f"(?:{_ROLE}|{_DONE})?(?:note|comment|remark)s?",
    "record_id": "recordid",
    "pair_key": "pairkey",
    "correction": "correction",
}
_CITATION_COLUMNS = "title|journal|author|abstract|year|doi|volume|citation"
_MAY_BE_CURATOR = (
    "(?:full|first|last|given|family|sur)?names?|by|e?mail(?:address)?|login|member|student|expert"
)
_PREFERRED_NAMES = ("curator", "reviewer", "screener", "decided at", "note", "notes", "comment", "comments")
_OTHER_DECISIONS = {word: word for word in (CURATED, WITHDRAWN, CORRECT)}
_OTHER_DECISIONS |= dict.fromkeys((UNSURE, "maybe", "unclear", "?"), UNSURE)
_LABELS = {1: ACCEPT, 0: REJECT}


def read_decisions(source: Location | pa.Table, curator: str | None, tally: Tally) -> DecisionSheet:
    """`curator` decided the rows that name nobody. If no row names anyone, the default is the login."""
    now = datetime.now(UTC)
    if isinstance(source, Location):
        sheet = read_sheet(source, ("decision", "pmid", "record_id", *PMID_NAMES, *LABEL_NAMES))
        name, saved_at = source.name, min(now, datetime.fromtimestamp(source.info().mtime_ns / 1e9, UTC))
    else:
        texts = pa.table([as_text(column) for column in source.columns], source.column_names)
        sheet, name, saved_at = Sheet(texts, "the table, row", range(1, len(texts) + 1)), "", now
    columns = _columns(sheet, str(source) if name else "the table")
    answers = _answers(sheet.table[columns["decision"]], sheet)
    kept = [row for row, answer in enumerate(answers) if answer]
    tally["rows skipped: no decision"] += len(answers) - len(kept)
    tally.update(f"left out {row}" for row in sheet.left_out)
    sheet = Sheet(
        sheet.table.take(pa.array(kept, pa.int64())), sheet.unit, [sheet.numbers[at] for at in kept]
    )
    rows = _rows(sheet, columns, [answers[row] for row in kept])
    check_rows(rows, sheet.place)
    curator = tidy_name(curator)
    if unnamed := rows["curator"].null_count:
        if not curator:
            _check_one_curator(rows, sheet, columns)
            curator = login_name()
        if not curator:
            raise InputError(f"{sheet.place(0)}: names no curator, and there is no login; give --curator")
        tally[f"rows name no curator, and count as {curator}'s"] += unnamed
    return DecisionSheet(rows, saved_at, name, curator or "")


def read_curated_pmids(location: Location, tally: Tally) -> DecisionSheet:
    """Rows that mark the articles of a database's file as curated. The file's name stands as the curator."""
    articles = pa.table({"record_id": read_pmids(location, tally, label=1)})
    rows = as_logged(articles, {"decision": CURATED, "curator": location.name}).select(DECISIONS.names)
    return DecisionSheet(rows, datetime.now(UTC), location.name)


def _columns(sheet: Sheet, source: str) -> dict[str, str]:
    """The sheet's name for `pmid` and for each column of DECISIONS that it has."""
    names = sheet.table.column_names
    if not (answers := find_column(names, ["decision"]) or label_column(names)):
        raise InputError(
            f"{source}: has no column named decision; if these are articles that a database "
            "has curated, give the file to --curated"
        )
    found = {"decision": answers, "pmid": find_column(names, PMID_NAMES)}
    alike = [
        name for name in names if re.fullmatch(f"{re.escape(column_key(answers))}\\d*", column_key(name))
    ]
    if len(alike) > 1:
        raise InputError(f"{source}: {' and '.join(alike)} all hold decisions; give each decision a row")
    for column, pattern in _PATTERNS.items():
        matching = [name for name in names if re.fullmatch(pattern, column_key(name))]
        preferred = find_column(matching, _PREFERRED_NAMES)
        if len(matching) > 1 and not preferred:
            raise InputError(f"{source}: {' or '.join(matching)} could be the {column}; name one so")
        found[column] = preferred or next(iter(matching), None)
    found["decided_at"] = found["decided_at"] or _plain_date(sheet, found["pmid"] or found["record_id"])
    return {column: name for column, name in found.items() if name}


def _plain_date(sheet: Sheet, article: str | None) -> str | None:
    """The column with a name like `Date`, if it holds the dates of the decisions.

    Beside a title or a journal it is taken for the date of publication, unless some article has two dates.
    """
    names = sheet.table.column_names
    date = find_column(names, ("date", "date time", "time", "when", "day"))
    if not (date and article) or not any(re.search(_CITATION_COLUMNS, column_key(name)) for name in names):
        return date
    dates = sheet.table.group_by([article, date]).aggregate([])
    return date if len(dates) > len(dates[article].unique()) else None


def _answers(cells: pa.ChunkedArray, sheet: Sheet) -> list[str | None]:
    words = pc.utf8_lower(cells).to_pylist()
    others = pa.array([None if word in _OTHER_DECISIONS else word for word in words], pa.string())
    labels = parse_labels(others, sheet.place).to_pylist()
    return [
        _OTHER_DECISIONS.get(word) or _LABELS.get(label) for word, label in zip(words, labels, strict=True)
    ]


def _rows(sheet: Sheet, columns: dict[str, str], answers: Sequence[str | None]) -> pa.Table:
    def cells(column: str) -> list[str | None]:
        texts = sheet.table[columns[column]].to_pylist() if column in columns else [None] * len(answers)
        return [text or None for text in texts]

    pmids = parse_pmids(pa.array(cells("pmid"), pa.string()), sheet.place).to_pylist()
    ids = enumerate(zip(pmids, cells("record_id"), strict=True))
    pairs = [
        tidy_pair(key, correction if answer == CORRECT else None)
        for answer, key, correction in zip(answers, cells("pair_key"), cells("correction"), strict=True)
    ]
    content = {
        "record_id": [pmid or _record_id(own_id, sheet.place(row)) for row, (pmid, own_id) in ids],
        "decision": answers,
        "curator": [tidy_name(name) for name in cells("curator")],
        "decided_at": parse_times(cells("decided_at"), sheet.place),
        "note": cells("note"),
        "pair_key": [key for key, _ in pairs],
        "correction": [correction for _, correction in pairs],
    }
    return pa.table(content, DECISIONS)


def _check_one_curator(rows: pa.Table, sheet: Sheet, columns: dict[str, str]) -> None:
    """Rows without a curator go under the login, so refuse a sheet that may be several people's."""
    if rows["curator"].null_count < len(rows):
        place = sheet.place(rows["curator"].to_pylist().index(None))
        raise InputError(f"{place}: names no curator, as other rows do; fill it in, or give --curator")
    unread = sheet.table.drop_columns(list(columns.values()))
    for name in unread.column_names:
        if re.fullmatch(_MAY_BE_CURATOR, column_key(name)) and any(unread[name].to_pylist()):
            raise InputError(
                f"{sheet.place(0)}: if {name} says who decided, name it curator; if not, give --curator"
            )
    first_rows: dict[Subject, int] = {}
    for row, subject in enumerate(subjects_of(rows)):
        first = first_rows.setdefault(subject, row)
        if rows["decision"][first] == rows["decision"][row]:
            continue
        if differing := [name for name in unread.column_names if unread[name][first] != unread[name][row]]:
            raise InputError(
                f"{sheet.place(row)}: contradicts row {sheet.numbers[first]}. If {' or '.join(differing)} "
                "says who decided, name that column curator; if one person did, give --curator"
            )


def tidy_name(name: str | None) -> str | None:
    return " ".join(unicodedata.normalize("NFC", name or "").split()) or None


def _record_id(text: str | None, place: str) -> int:
    if not (match := re.fullmatch(r"(-?[1-9][0-9]{0,14})(?:[.,]0+)?", text or "")):
        found = f"its record_id {text!r} is not a whole number" if text else "no record_id"
        raise InputError(f"{place}: has a decision but no PMID, and {found}")
    return int(match[1])

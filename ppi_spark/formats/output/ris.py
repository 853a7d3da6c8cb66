"""Writes RIS, for EndNote, Zotero and other reference managers."""

import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.formats.field_names import names_of
from ppi_spark.formats.tables.columns import as_text, find_column

_VALUES = "title", "abstract", "journal", "journal_title", "doi", "volume", "issue", "issn"
_LISTS = "authors", "keywords", "urls", "notes"
_OTHERS = "pmid", "year", "pages", "score", "relevant", "retracted", "publication_types", "reference_type"
_SCORE_NOTE = "ppi-spark score: "
_AFTER_INITIALS = re.compile(r"(?<=\b[A-Z]), |(?<=\b[A-Z]{2}), |(?<=\b[A-Z]{3}), ")


def ris_text(articles: pa.Table) -> Iterator[str]:
    """A record for each article. The score goes in a note, where every reference manager shows it.

    Columns that RIS has no tag for go in its last custom field, each with its name.
    """
    found = {
        name: find_column(articles.column_names, [name, *names_of(name)]) for name in (*_VALUES, *_OTHERS)
    }
    found |= {name: find_column(articles.column_names, [name]) for name in _LISTS}
    names = {name: column for name, column in found.items() if column}
    others = [name for name in articles.column_names if name not in (*names.values(), *DOCUMENTS.names)]
    custom = [as_text(articles[name]).to_pylist() for name in others]
    for at, row in enumerate(articles.select(list(names.values())).rename_columns(list(names)).to_pylist()):
        own = [
            ("C8", f"{name}: {texts[at]}") for name, texts in zip(others, custom, strict=True) if texts[at]
        ]
        values = (*_tagged_values(row), *own)
        lines = (f"{tag}  - {' '.join(str(value).split())}\r\n" for tag, value in values if value)
        yield "".join(lines) + "ER  - \r\n\r\n"


def _tagged_values(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield "TY", kind if re.fullmatch("[A-Z]{3,7}", kind := str(row.get("reference_type"))) else "JOUR"
    row["journal_title"] = row.get("journal_title") or row.get("journal")
    yield from ((names_of(name, "ris")[0], row.get(name)) for name in _VALUES)
    lists = {name: _items(row.get(name)) for name in _LISTS}
    lists["authors"] = [
        _surname_first(name) for names in lists["authors"] for name in _AFTER_INITIALS.split(names)
    ]
    yield "M3", "; ".join(_items(row.get("publication_types")))
    yield "PY", row.get("year")
    yield from zip(("SP", "EP"), re.split("[-–]", str(row.get("pages") or ""), maxsplit=1), strict=False)
    if pmid := row.get("pmid"):
        yield from (("AN", pmid), ("DB", "PubMed"))
        lists["urls"] = list(dict.fromkeys([f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/", *lists["urls"]]))
    if row.get("retracted"):
        lists["notes"].append("RETRACTED")
    if isinstance(row.get("score"), float):
        verdict = {True: " (relevant)", False: " (not relevant)", None: ""}[row.get("relevant")]
        others = [note for note in lists["notes"] if not note.startswith(_SCORE_NOTE)]
        lists["notes"] = [*others, f"{_SCORE_NOTE}{row['score']:.4f}{verdict}"]
    yield from ((names_of(name, "ris")[0], item) for name in _LISTS for item in lists[name])


def _items(value: object) -> list[str]:
    return [str(item) for item in value if item] if isinstance(value, list) else str(value or "").split("; ")


def _surname_first(name: str) -> str:
    """PubMed's "Example AB" as "Example, A.B.", which managers would take for a Mr AB."""
    match = re.fullmatch(r"([^,]+) ([A-Z]{1,3})\.?", name.strip())
    return f"{match[1]}, {'.'.join(match[2])}." if match else name

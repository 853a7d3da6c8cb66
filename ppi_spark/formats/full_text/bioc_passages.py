"""The body of a full text in BioC, as PMC and PubTator write it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ppi_spark.formats.full_text.labels import licence_of, section_of
from ppi_spark.formats.full_text.passages import Article, Passage

Infons = Mapping[str, Any]

# Values of `section_type` and of `type`. The text of a `table` is its cells.
_NOT_TEXT_SECTIONS = ("ref", "review_info", "ack_fund", "auth_cont", "comp_int", "keyword")
_NOT_TEXT_TYPES = ("ref", "table", "footnote", "footnote_title")
_FIGURE_ID = re.compile(r"(?:.*[-._])?(?:f|fig|figure|g|t|tab|tbl|table)[-_]?0*(\d{1,2})", re.IGNORECASE)


def full_text(front: Infons, body: Iterable[tuple[Infons, str]]) -> Article:
    """The columns that a document's first passage gives, and the passages that follow its abstract."""
    year, pmc = str(front.get("year", "")), str(front.get("article-id_pmc") or "")
    return {
        "doi": str(front.get("article-id_doi") or "") or None,
        "pmc": f"PMC{pmc.removeprefix('PMC')}" if pmc else None,
        "year": int(year) if re.fullmatch("[0-9]{4}", year) else None,
        "licence": licence_of(str(front.get("license") or "")),
        "passages": _passages(body) or None,
    }


def _passages(body: Iterable[tuple[Infons, str]]) -> list[Passage]:
    passages: list[Passage] = []
    section, last_kind, last_id = "other", "", None
    for infons, written in body:
        kind, given = (str(infons.get(key) or "").lower() for key in ("type", "section_type"))
        text = " ".join(written.split())
        if not text or kind in _NOT_TEXT_TYPES or given in _NOT_TEXT_SECTIONS:
            continue
        if kind.startswith(("fig", "table")) or given in ("fig", "table"):
            name = "figure" if "fig" in kind + given else "table"
            number = _FIGURE_ID.fullmatch(str(infons.get("id", "")))
            goes_on = infons["id"] == last_id if "id" in infons else last_kind.endswith("title_caption")
            if goes_on and passages[-1].section == name:
                text = f"{passages.pop().text.rstrip('.')}. {text}"
            passages.append(Passage(name, number and f"{name.title()} {number[1]}", text))
        else:
            # Files from before 2018 have no `section_type`.
            if given or kind in ("title_1", "title"):
                section = section_of(given or text) or "other"
            passages.append(Passage(section_of(kind) or section, None, text))
        last_kind, last_id = kind, infons.get("id")
    return passages

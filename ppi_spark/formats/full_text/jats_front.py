"""What the front matter of a JATS article says, as the columns that MEDLINE's records have."""

import calendar
import datetime
import re

from lxml import etree
from lxml.etree import _Element as Element

from ppi_spark.formats.full_text.jats_text import paragraphs, text_of
from ppi_spark.formats.full_text.labels import licence_of
from ppi_spark.formats.full_text.passages import Article

_PUBLICATION_TYPES = {
    "research-article": "Journal Article",
    "brief-report": "Journal Article",
    "review-article": "Review",
    "systematic-review": "Systematic Review",
    "case-report": "Case Reports",
    "article-commentary": "Comment",
    "editorial": "Editorial",
    "letter": "Letter",
    "correction": "Published Erratum",
    "retraction": "Retraction of Publication",
    "preprint": "Preprint",
}
_MAIN_ABSTRACTS = (None, "abstract", "structured", "normal", "author")
# MEDLINE dates an article by its printed issue, if it has one.
_DATES = (
    "ppub",
    "epub",
    "epub-ppub",
    "pub",
    "publication",
    "original-publication",
    "epreprint",
    "collection",
)
_LINK = "{http://www.w3.org/1999/xlink}href"
_AUTHORS = etree.XPath("contrib-group/contrib[not(@contrib-type) or @contrib-type='author']")


def front_matter(article: Element, meta: Element) -> tuple[Article, list[Element]]:
    """The article's columns, and its abstracts other than the main one, such as a digest for lay readers."""
    ids = {one.get("pub-id-type"): (one.text or "").strip() for one in reversed(meta.findall("article-id"))}
    pmid, pmc = (
        ids.get("pmid", ""),
        re.search(r"\d+", ids.get("pmcid") or ids.get("pmc") or ids.get("pmc-uid", "")),
    )
    abstracts = sorted(
        meta.iterchildren("abstract"), key=lambda one: one.get("abstract-type") not in _MAIN_ABSTRACTS
    )
    title = (text_of(meta.find(f"title-group/{name}")) for name in ("article-title", "subtitle"))
    published, journal = _published(meta), _journal(article)
    is_preprint = "rxiv" in (journal["journal"] or "").lower()
    kind = "Preprint" if is_preprint else _PUBLICATION_TYPES.get(article.get("article-type", ""))
    links = {one.get("related-article-type") for one in meta.iterchildren("related-article")}
    columns = {
        "pmid": int(pmid) if re.fullmatch(r"[1-9][0-9]{0,14}", pmid) else None,
        "pmc": pmc and f"PMC{pmc[0]}",
        "doi": ids.get("doi") or None,
        "title": ": ".join(filter(None, title)),
        "abstract": (" ".join(paragraphs(abstracts[0])) or text_of(abstracts[0])) if abstracts else None,
        "published": published,
        "year": published and published.year,
        "authors": [name for name in map(_author, _AUTHORS(meta)) if name] or None,
        "publication_types": kind and [kind],
        "retracted": "retraction-forward" in links,
        "licence": _licence(meta),
    }
    return columns | journal, abstracts[1:]


def _journal(article: Element) -> Article:
    title = article.findtext("front/journal-meta//journal-title")
    short = article.findtext("front/journal-meta/journal-id[@journal-id-type='nlm-ta']") or title
    return {"journal": short and short.strip(), "journal_title": title and title.strip()}


def _published(meta: Element) -> datetime.date | None:
    """A missing month or day is the first, and a day past the month's end is its last."""
    dates = {one.get("pub-type") or one.get("date-type"): one for one in meta.iterchildren("pub-date")}
    for date in (*(dates[kind] for kind in _DATES if kind in dates), *dates.values()):
        year, month, day = (_number(date.findtext(part)) for part in ("year", "month", "day"))
        if year > 1:
            month = min(month, 12)
            return datetime.date(year, month, min(day, calendar.monthrange(year, month)[1]))
    return None


def _number(text: str | None) -> int:
    return max(int(found[1]), 1) if (found := re.fullmatch(r"\s*([0-9]{1,4})\s*", text or "")) else 1


def _author(contributor: Element) -> str:
    """`Smith JA`, or the name of a group."""
    name = next(contributor.iter("name", "string-name", "collab"), None)
    if name is None or name.tag == "collab":
        return "" if name is None else " ".join((name.text or "").split())
    parts = {part.tag: part.text or "" for part in name}
    initials = "".join(word[0] for word in re.findall(r"\w+", parts.get("given-names", "")))
    return f"{parts.get('surname', '').strip()} {initials}".strip() or text_of(name)


def _licence(meta: Element) -> str | None:
    """Before there was an element for it, the licence stood in the copyright statement."""
    licences = meta.findall("permissions/license") or meta.findall("license")
    statements = licences or meta.findall(".//copyright-statement")
    links = [link for one in statements for inner in one.iter("*") if (link := inner.get(_LINK))]
    words = [" ".join(one.itertext()) for one in statements]
    return licence_of(" ".join([*words, *links]))

"""Tells a file's format from its first bytes. Names are no guide: people save anything as .txt.

A new format is a member of `Format`, a line in one of the two tables below, and a reader in `reading`.
"""

import re
from enum import Enum, auto

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.tagged import Dialect, first_record
from ppi_spark.formats.databases.curated import is_curated
from ppi_spark.formats.decoding import preview
from ppi_spark.formats.opening import UnrecognisedFileError, plain, read_head
from ppi_spark.formats.tables.articles import HEADER_NAMES, WHAT_TO_EXPORT
from ppi_spark.formats.tables.columns import find_column
from ppi_spark.formats.tables.workbooks import WORKBOOK_MAGIC
from ppi_spark.storage import Location


class Format(Enum):
    PUBMED_XML = auto()
    ENDNOTE_XML = auto()
    JATS = auto()
    TAR = auto()
    BIOC_XML = auto()
    BIOC_JSON = auto()
    PUBTATOR = auto()
    NBIB = auto()
    BIBTEX = auto()
    JSON_LINES = auto()
    JSON = auto()
    PARQUET = auto()
    WORKBOOK = auto()
    CURATED = auto()
    """BioGRID or MITAB."""
    TEXT = auto()
    """A table or a list of PMIDs, if it is anything."""


_XML_ROOTS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedBookArticleSet"], Format.PUBMED_XML),
    **dict.fromkeys(["MedlineCitationSet", "BookDocumentSet"], Format.PUBMED_XML),
    **dict.fromkeys(["article", "pmc-articleset", "articles", "article-set", "OAI-PMH"], Format.JATS),
    "collection": Format.BIOC_XML,
    "xml": Format.ENDNOTE_XML,
}
_PLAIN_ROOT = re.compile(rb"(?:\s*<[?!][^<>]*>)*\s*<(article|pmc-articleset|PubmedArticleSet)[\s>]")
_BIOC_BODY = re.compile(r"""section_type["']|type["']\s*(?:>|:\s*")(?:front|title_1|fig_caption)\b""")
# As `ppi_spark.write` saves the articles of full texts.
_OWN_PASSAGES = r'\s*(?:null|\[\s*\{\s*"(?:section|label)")'
_TEXT_STARTS = {
    Format.BIOC_JSON: (
        rf'(?s)\A[\[{{].*?"(?:passages"\s*:(?!{_OWN_PASSAGES})|(?:documents|PubTator3)"\s*:\s*\[\s*\])'
    ),
    Format.JSON: r"\A(?:\[\s*\{|\{\s*\n)",
    Format.JSON_LINES: r'\A\{\s*"',
    Format.PUBTATOR: r"\A[^|\t\n]{1,100}\|[ta]\|",
    Format.NBIB: r"\A(?:OWN |STAT|TI  )- |(?m:^(?:PMID|PMC )[-–] )",
    Format.BIBTEX: r"(?m)^ *@[A-Za-z]+ *\{\s*[^\n=]*(?:,\s*[\w-]+\s*)?=",
}
# RTF, or a tagged line that has become a row of cells.
_SAVED_AGAIN = r'\A\{\\rtf|(?m:^"[A-Z][A-Z\d][A-Z ]{2}- |^(?:TY  |PMID)- \w+[,;]+$)'


def recognise(location: Location) -> Format | Dialect:
    head = read_head(location)
    if head.startswith(b"PAR1"):
        return Format.PARQUET
    if head.startswith(b"ustar", 257):
        return Format.TAR
    # These come in many small files, and decoding each file's head would add much to the time of reading.
    if root := _PLAIN_ROOT.match(head):
        return _XML_ROOTS[root[1].decode()]
    if is_curated(head):
        return Format.CURATED
    if head.startswith(WORKBOOK_MAGIC):
        return Format.WORKBOOK
    start = plain(preview(head)).lstrip()
    if not start:
        raise UnrecognisedFileError(f"{location}: is empty")
    if re.match(r"<[^\d]", start):
        return _xml_format(start, location)
    found = _text_format(start)
    if (found is Format.NBIB or isinstance(found, Dialect)) and re.search(_SAVED_AGAIN, start):
        raise InputError(
            f"{location}: a spreadsheet or a word processor has changed its lines; give it as it was exported"
        )
    # UTF-16 cannot be cut into lines before it is decoded.
    return Format.JSON if found is Format.JSON_LINES and b"\0" in head else found


def is_full_text(location: Location) -> bool:
    """Whether a file is JATS, a package, or BioC whose first articles have a body."""
    try:
        kind = recognise(location)
    except UnrecognisedFileError:
        return False
    if kind in (Format.BIOC_XML, Format.BIOC_JSON):
        return bool(_BIOC_BODY.search(preview(read_head(location))))
    return kind in (Format.JATS, Format.TAR)


def _text_format(start: str) -> Format | Dialect:
    """That of the first record. Databases put lines about themselves above it, but never a table's header."""
    matches = ((re.search(mark, start), kind) for kind, mark in _TEXT_STARTS.items())
    records: list[tuple[int, Format | Dialect]] = [(found.start(), kind) for found, kind in matches if found]
    records += filter(None, [first_record(start)])
    position, kind = min(records, key=lambda record: record[0], default=(0, Format.TEXT))
    above = start[:position]
    # An abstract may quote a record. Ovid's account of a search also says "title, abstract".
    header = above if above.count('"') % 2 else above.partition("\n")[0]
    return Format.TEXT if find_column(re.split(r"[\n\t,;|]", header), HEADER_NAMES) else kind


def _xml_format(start: str, location: Location) -> Format:
    root = re.search(r"<([A-Za-z][\w.:-]*)", re.sub(r"(?s)<!--.*?(?:-->|$)", "", start))
    name = root[1] if root else ""
    if name not in _XML_ROOTS or (name == "xml" and "<records" not in start):
        raise UnrecognisedFileError(
            f"{location}: starts with <{name}>, which is not the XML of PubMed, EndNote, JATS or BioC. "
            + WHAT_TO_EXPORT
        )
    return _XML_ROOTS[name]

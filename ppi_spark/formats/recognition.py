"""Tells a file's format from its first bytes. Names are no guide: people save anything as .txt."""

import re
from enum import Enum, auto

from ppi_spark.formats.databases.curated import is_curated
from ppi_spark.formats.decoding import preview
from ppi_spark.formats.opening import UnrecognisedFileError, plain, read_head
from ppi_spark.formats.tables.workbooks import WORKBOOK_MAGIC
from ppi_spark.storage import Location


class Format(Enum):
    PUBMED_XML = auto()
    BIOC_XML = auto()
    BIOC_JSON = auto()
    PUBTATOR = auto()
    NBIB = auto()
    RIS = auto()
    JSON_LINES = auto()
    JSON = auto()
    PARQUET = auto()
    WORKBOOK = auto()
    CURATED = auto()
    """BioGRID or MITAB."""
    TEXT = auto()
    """A table or a list of PMIDs, if it is anything."""


_TEXT_FORMATS = {
    Format.BIOC_JSON: r'(?s)[\[{].*?"(?:passages"\s*:|(?:documents|PubTator3)"\s*:\s*\[\s*\])',
    Format.JSON: r"\[\s*\{|\{\s*\n",
    Format.JSON_LINES: r'\{\s*"',
    Format.PUBTATOR: r"[^|\t\n]{1,100}\|[ta]\|",
    # Some databases put a few lines about themselves above the first record.
    Format.RIS: r"(?:[^\n]*\n){0,10}?TY  - ",
    Format.NBIB: r"(?:PMID|OWN |STAT|TI  |UI  )- ",
}
_XML_FORMATS = {
    **dict.fromkeys(["PubmedArticleSet", "PubmedBookArticleSet"], Format.PUBMED_XML),
    **dict.fromkeys(["MedlineCitationSet", "BookDocumentSet"], Format.PUBMED_XML),
    "collection": Format.BIOC_XML,
}
_XML_ROOT = re.compile(r"<([A-Za-z][\w.:-]*)")


def recognise(location: Location) -> Format:
    head = read_head(location)
    if head.startswith(b"PAR1"):
        return Format.PARQUET
    if is_curated(head):
        return Format.CURATED
    if head.startswith(WORKBOOK_MAGIC):
        return Format.WORKBOOK
    start = plain(preview(head)).lstrip()
    if not start:
        raise UnrecognisedFileError(f"{location}: is empty")
    if start.startswith("<"):
        return _xml_format(start, location)
    found = next((kind for kind, mark in _TEXT_FORMATS.items() if re.match(mark, start)), Format.TEXT)
    # UTF-16 cannot be cut into lines before it is decoded.
    return Format.JSON if found is Format.JSON_LINES and b"\0" in head else found


def _xml_format(start: str, location: Location) -> Format:
    root = _XML_ROOT.search(re.sub(r"(?s)<!--.*?(?:-->|$)", "", start))
    name = root[1] if root else ""
    if name not in _XML_FORMATS:
        raise UnrecognisedFileError(f"{location}: starts with <{name}>, so it is neither PubMed XML nor BioC")
    return _XML_FORMATS[name]

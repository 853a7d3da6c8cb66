"""Articles with mentions and relations, as PubTator and BioC files hold them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from ppi_spark.formats.documents import as_documents
from ppi_spark.formats.full_text.passages import FULL_TEXTS, Article

_PMID = re.compile(r"(?:PMID:? ?)?([1-9][0-9]{0,8})(?:\.0)?", re.IGNORECASE)
_OWN_ID = re.compile(r"-[0-9]{1,15}")
_GENE_ID = re.compile(r"\s*(?:(?:NCBI)?Gene:)?(\d+)(?:\(tax:\d+\))?\s*", re.IGNORECASE)
_MAX_SHIFT = 32


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    type: str
    identifier: str | None = None

    @property
    def gene_ids(self) -> list[int]:
        """The NCBI Gene ids that the identifier lists. Meaningful only if the mention is a gene."""
        found = map(_GENE_ID.fullmatch, re.split("[,;|]", self.identifier or ""))
        return [int(match[1]) for match in found if match]


class Relation(NamedTuple):
    """`a` and `b` are identifiers. A relation that we extracted also has its score and its two mentions."""

    type: str
    a: str
    b: str
    score: float | None = None
    mentions: tuple[Mention, ...] = ()


class AnnotatedDocument(NamedTuple):
    id: str
    title: str
    abstract: str
    mentions: list[Mention]
    relations: list[Relation]
    full_text: Article | None = None
    """The passages, ids and licence of a whole article."""

    @property
    def pmid(self) -> int | None:
        match = _PMID.fullmatch(self.id)
        return int(match[1]) if match else None

    @property
    def text(self) -> str:
        """What the offsets count in."""
        return f"{self.title} {self.abstract}"


def placed(mention: Mention, text: str) -> Mention:
    """Move a mention onto its own words if they are close by.

    Some files count bytes, or white space that is no longer there.
    """
    if not mention.text or text.startswith(mention.text, mention.start):
        return mention
    for distance in range(1, _MAX_SHIFT):
        for start in (mention.start - distance, mention.start + distance):
            if start >= 0 and text.startswith(mention.text, start):
                return mention._replace(start=start, end=start + len(mention.text))
    return mention


def documents_of(annotated: Sequence[AnnotatedDocument]) -> pa.Table:
    """DOCUMENTS, in the same order. An id that is no PMID is kept in the column `source_id`."""
    pmids = [document.pmid for document in annotated]
    own_ids = [int(document.id) if _OWN_ID.fullmatch(document.id) else None for document in annotated]
    columns = {
        "pmid": pa.array(pmids, pa.int64()),
        "record_id": pa.array(own_ids, pa.int64()),
        "title": pa.array([document.title for document in annotated], pa.string()),
        "abstract": pa.array([document.abstract for document in annotated], pa.string()),
    }
    if not all(pmid or own_id for pmid, own_id in zip(pmids, own_ids, strict=True)):
        columns["source_id"] = pa.array([document.id for document in annotated], pa.string())
    if any(document.full_text for document in annotated):
        for name in ("doi", "pmc", "year", "licence", "passages"):
            values = [(document.full_text or {}).get(name) for document in annotated]
            columns[name] = pa.array(values, FULL_TEXTS.field(name).type)
    return as_documents(pa.table(columns))

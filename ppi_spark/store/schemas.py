"""The tables that a store holds."""

import pyarrow as pa

from ppi_spark.formats.documents import DOCUMENTS, TEXT_COLUMNS
from ppi_spark.formats.interactions import KEYED_INTERACTIONS

REVISION_ID = "revision_id"
"""The key of one record as it stood in one source file. Every stored row has that of its record."""

_AFTER_TEXT = DOCUMENTS.get_field_index("abstract") + 1
ARTICLES = DOCUMENTS.insert(_AFTER_TEXT, pa.field("relevant", pa.bool_())).insert(
    _AFTER_TEXT, pa.field("score", pa.float32())
)

ARTICLE_FACTS = ["year", "retracted", "preprint_pmid", "paper_pmid"]
STORED_INTERACTIONS = pa.schema([*KEYED_INTERACTIONS, *map(DOCUMENTS.field, ARTICLE_FACTS)])

TEXT_AND_FACTS = [*TEXT_COLUMNS, "mesh", "pmid", "record_id", *ARTICLE_FACTS]
"""The columns of an article that extraction reads."""

MENTION_COUNTS = pa.schema(
    [
        ("record_id", pa.int64()),
        ("text", pa.string()),
        ("name", pa.string()),
        ("gene_id", pa.int64()),
        ("count", pa.int32()),
    ]
)
"""How often an article that was searched for pairs mentions a name. One that has none has a row of 0."""

TABLES = {
    "documents": DOCUMENTS,
    "articles": ARTICLES,
    "interactions": STORED_INTERACTIONS,
    "mention_counts": MENTION_COUNTS,
}
"""As users see them. `documents` is `articles` without the scores, and is read from the same files."""

SUPERSEDED = pa.schema([(REVISION_ID, pa.int64())])
"""The revisions that are not current: replaced, deleted, or themselves a deletion. It is sorted."""

STORED = {
    "articles": pa.schema([*ARTICLES, ("deleted", pa.bool_()), *SUPERSEDED]),
    "interactions": pa.schema([*STORED_INTERACTIONS, *SUPERSEDED]),
    "mention_counts": pa.schema([*MENTION_COUNTS, *SUPERSEDED]),
}
"""The kinds of file that a segment can have."""

PROMISING_SHARE = 0.25
"""Articles that reach this share of the threshold are searched for pairs, and are quick to read."""

ANNOUNCED = pa.schema(
    [("pmid", pa.int64()), ("reason", pa.string()), ("night", pa.int32()), ("record_id", pa.int64())]
)
"""Every article that a list has held, its night, and the `reason` if it is now retracted or deleted."""
RETRACTED, DELETED = "retracted", "deleted"


def kind_of(table: str) -> str:
    """The kind of file that holds one of TABLES."""
    return "articles" if table == "documents" else table

"""The tables that a store holds."""

import pyarrow as pa

from ppi_spark.formats.documents import DOCUMENTS, TEXT_COLUMNS
from ppi_spark.formats.full_text.passages import PASSAGES
from ppi_spark.formats.interactions import KEYED_INTERACTIONS, METHODS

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

TEXT_STATES = pa.schema(
    [
        *map(DOCUMENTS.field, ["pmid", "pmc", "doi", "version"]),
        ("licence", pa.string()),
        ("retracted", pa.bool_()),
        ("state", pa.string()),
        ("note", pa.string()),
        ("source", pa.string()),
        ("record_id", pa.int64()),
    ]
)
"""A row for each article whose full text was ingested or sought. `version` is the text's, not MEDLINE's."""
HELD, ABSENT, REFUSED, NO_BODY = "stored", "absent", "refused", "no body"

STORED_PASSAGES = pa.schema([*PASSAGES, *map(DOCUMENTS.field, ["pmc", "version"])])

TABLES = {
    "documents": DOCUMENTS,
    "articles": ARTICLES,
    "interactions": STORED_INTERACTIONS,
    "mention_counts": MENTION_COUNTS,
    "methods": METHODS,
    "passages": STORED_PASSAGES,
    "full_texts": TEXT_STATES,
}
"""As users see them. `documents` is `articles` without the scores, and is read from the same files."""

RESULTS = ("interactions", "mention_counts", "methods")
"""The tables that extraction makes."""
OF_FULL_TEXTS = ("passages", "full_texts")

SUPERSEDED = pa.schema([(REVISION_ID, pa.int64())])
"""The revisions that are not current: replaced, deleted, or themselves a deletion. It is sorted."""

COVERED = pa.schema([("record_id", pa.int64()), *SUPERSEDED])
"""The articles that take all of their RESULTS from a full text, and its revision. It is sorted."""

_ORIGIN = [
    ("fetched", pa.bool_()),  # From PMC, and not from a user's file
    ("stamp", pa.string()),  # The MD5 sum of PMC's metadata, or the stamp of the user's file
    ("record_sum", pa.int64()),  # Of the copy of the article's record
]

STORED = {
    "articles": pa.schema([*ARTICLES, ("deleted", pa.bool_()), *SUPERSEDED]),
    **{kind: pa.schema([*TABLES[kind], *SUPERSEDED]) for kind in (*RESULTS, "passages")},
    "full_texts": pa.schema([*TEXT_STATES, *_ORIGIN, *SUPERSEDED]),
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

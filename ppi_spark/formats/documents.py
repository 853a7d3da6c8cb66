"""The table of articles that every reader gives and every method takes."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError

Tally = Counter[str]
"""Counts by reason, for the closing summary and the run record."""

Place = Callable[[int], str]
"""Names a row for a message, such as "hits.csv, row 7"."""

MAX_TEXT_BYTES = 1 << 20
"""The longest title or abstract. MEDLINE's longest are a few dozen kilobytes."""

# What databases and programs write where there is no abstract. White space and punctuation are none either.
_PLACEHOLDERS = (
    "no abstract( is)?( available| provided| found)?",
    "(abstract )?(is )?(not |un)(available|provided|applicable)",
    "abstract available from the publisher",
    "n[./]?a|nan|none|null|nil|(?<=#)(name|value)",
)
_NO_ABSTRACT = re.compile(rf"[\W_]*+({'|'.join(_PLACEHOLDERS)})?[\W_]*+", re.IGNORECASE)
_LONGER_THAN_PLACEHOLDERS = r"^(?:[^A-Za-z]*[A-Za-z]){36}"
_STRINGS = pa.list_(pa.string())

DOCUMENTS = pa.schema(
    [
        ("pmid", pa.int64()),
        ("title", pa.string()),
        ("abstract", pa.string()),
        ("journal", pa.string()),
        ("journal_title", pa.string()),
        ("year", pa.int16()),
        ("published", pa.date32()),
        ("entered", pa.date32()),
        ("revised", pa.date32()),
        ("authors", _STRINGS),
        ("doi", pa.string()),
        ("pmc", pa.string()),
        ("languages", _STRINGS),
        ("publication_types", _STRINGS),
        ("mesh", _STRINGS),
        ("retracted", pa.bool_()),
        ("preprint_pmid", pa.int64()),
        ("paper_pmid", pa.int64()),
        ("version", pa.int16()),
        ("record_id", pa.int64()),
    ]
)
TEXT_COLUMNS = ["title", "abstract"]
_DEFAULTS = {"title": "", "retracted": False, "version": 1}


def as_documents(table: pa.Table, citation: Sequence[pa.ChunkedArray] = ()) -> pa.Table:
    """Give a table every DOCUMENTS column, followed by its own other columns.

    A missing title is empty, a blank or placeholder abstract is null, and `record_id` is filled in.
    `citation` has volumes and pages, which tell apart records that have nothing but the same title.
    """
    columns = {}
    for field in DOCUMENTS:
        given = field.name in table.column_names
        column = table[field.name].cast(field.type) if given else pa.nulls(len(table), field.type)
        columns[field.name] = column.fill_null(_DEFAULTS[field.name]) if field.name in _DEFAULTS else column
    columns["abstract"] = without_placeholders(columns["abstract"])
    columns["record_id"] = pc.coalesce(columns["pmid"], columns["record_id"])
    if columns["record_id"].null_count:
        known = [columns[name].to_pylist() for name in ("record_id", "doi", "title", "abstract")]
        rows = zip(*known, _citations(columns, citation), strict=True)
        ids = [id_ or stable_id(doi, title, abstract or cited) for id_, doi, title, abstract, cited in rows]
        columns["record_id"] = pa.array(ids, pa.int64())
    return pa.table(columns | {name: table[name] for name in table.column_names if name not in columns})


def _citations(columns: dict[str, pa.ChunkedArray], numbers: Sequence[pa.ChunkedArray]) -> list[str]:
    """Each record's year, journal, first author's first word, volume and first page."""
    authors = pc.binary_join(columns["authors"], " ")
    words = (
        pc.struct_field(pc.extract_regex(one, r"(?P<word>[\pL\pN]+)"), "word") for one in (authors, *numbers)
    )
    journal = pc.coalesce(columns["journal_title"], columns["journal"])
    parts = columns["year"].cast(pa.string()), journal, *words
    return pc.binary_join_element_wise(*parts, " ", null_handling="replace").to_pylist()


def without_placeholders(abstracts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """With null for "N/A" and its like, which a model would weigh as an abstract that says nothing."""
    if abstracts.null_count == len(abstracts):
        return abstracts
    # Arrow takes milliseconds to compile a pattern with Unicode's letters, so it only finds the suspects.
    is_short = pc.invert(pc.match_substring_regex(abstracts, _LONGER_THAN_PLACEHOLDERS))
    found = [*filter(_NO_ABSTRACT.fullmatch, pc.unique(abstracts.filter(is_short)).to_pylist())]
    return (
        pc.if_else(pc.is_in(abstracts, pa.array(found, abstracts.type)), None, abstracts)
        if found
        else abstracts
    )


def has_abstract(documents: pa.Table) -> Flags:
    return without_placeholders(documents["abstract"].cast(pa.large_string())).is_valid().to_numpy()


def check_text_sizes(documents: pa.Table, place: Place) -> None:
    """The models take memory in proportion to one article's text, so every reader bounds it."""
    for name in (name for name in TEXT_COLUMNS if name in documents.column_names):
        sizes = pc.binary_length(documents[name])
        if (pc.max(sizes).as_py() or 0) > MAX_TEXT_BYTES:
            row = pc.index(pc.greater(sizes, MAX_TEXT_BYTES), True).as_py()
            raise InputError(f"{place(row)}: the {name} is over the limit of {MAX_TEXT_BYTES >> 20} MB")


def stable_id(doi: str | None, title: str | None, abstract: str | None = None) -> int:
    """A key for a record without a PMID: negative, and short enough to survive a spreadsheet."""
    # A DOI alone will not do: the abstracts of a conference share their supplement's.
    identity = re.sub(r"\W+", "", "".join(filter(None, (doi, title) if doi else (title, abstract))).lower())
    digest = hashlib.blake2b(identity.encode(), digest_size=6).digest()
    return -1 - int.from_bytes(digest)


def document_text(documents: pa.Table) -> pa.Array:
    """Title, one space and abstract: the text that all offsets count in."""
    title, abstract = (documents[name].cast(pa.large_string()) for name in TEXT_COLUMNS)
    space = pa.scalar(" ", pa.large_string())
    return pc.binary_join_element_wise(title, abstract, space, null_handling="replace").combine_chunks()

"""The tables of full texts. A passage is a paragraph, a heading or a legend, but never the main abstract."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import offsets_of, owners
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import BATCH_ROWS, BATCH_TEXT_BYTES
from ppi_spark.formats.documents import DOCUMENTS, MAX_TEXT_BYTES, Place, as_documents

MAX_ARTICLE_CHARACTERS = 4_000_000
"""Some 600,000 words. The models take memory in proportion to one article's text."""
_TOO_LONG = f"the text is over the limit of {MAX_ARTICLE_CHARACTERS:,} characters"

SECTIONS = ("introduction", "methods", "results", "discussion", "figure", "table", "other")


class Passage(NamedTuple):
    section: str
    label: str | None
    """That of a figure or a table, such as `Figure 2`."""
    text: str


PASSAGE_LIST = pa.list_(pa.struct([(name, pa.string()) for name in Passage._fields]))

FULL_TEXTS = pa.schema([*DOCUMENTS, ("licence", pa.string()), ("passages", PASSAGE_LIST)])
"""One row for each article. `passages` is null where there is only an abstract."""

PASSAGES = pa.schema(
    [
        ("pmid", pa.int64()),
        ("passage", pa.int32()),
        *PASSAGE_LIST.value_type,
        ("licence", pa.string()),
        ("record_id", pa.int64()),
    ]
)
"""One row for each passage. `passage` is its position in its article, from 0."""

Article = dict[str, Any]
"""A row of FULL_TEXTS, which may lack any column."""


def full_texts(articles: Sequence[Article]) -> pa.Table:
    return as_documents(pa.Table.from_pylist(articles, FULL_TEXTS))


def full_text_batches(articles: Iterable[Article]) -> Iterator[pa.Table]:
    held: list[Article] = []
    size = 0
    for article in articles:
        held.append(article)
        size += _characters(article) + len(article.get("abstract") or "")
        if size >= BATCH_TEXT_BYTES or len(held) == BATCH_ROWS:
            yield full_texts(held)
            held, size = [], 0
    if held:
        yield full_texts(held)


def _characters(article: Article) -> int:
    return sum(len(passage.text) for passage in article.get("passages") or ())


def check_size(article: Article, name: str) -> None:
    if _characters(article) > MAX_ARTICLE_CHARACTERS:
        raise InputError(f"{name}: {_TOO_LONG}")
    for part in ("title", "abstract"):
        if len((article.get(part) or "").encode()) > MAX_TEXT_BYTES:
            raise InputError(f"{name}: the {part} is over the limit of {MAX_TEXT_BYTES >> 20} MB")


def has_passages(articles: pa.Table) -> bool:
    """A user's table may have some other column of that name."""
    return "passages" in articles.column_names and articles["passages"].type == PASSAGE_LIST


def as_passages(column: pa.ChunkedArray, place: Place) -> pa.ChunkedArray:
    """A user's column as PASSAGE_LIST if it lists structures with `section` and `text`, or else as it is."""
    kind = (
        column.type.value_type
        if pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
        else None
    )
    if not (
        kind and pa.types.is_struct(kind) and {"section", "text"} <= set(kind.names) <= set(Passage._fields)
    ):
        return column
    lists = column.combine_chunks()
    given = dict(
        zip(kind.names, (field.cast(pa.string()) for field in lists.flatten().flatten()), strict=True)
    )
    text, section = given["text"].fill_null(""), given["section"].fill_null("other")
    counts = lists.value_lengths().fill_null(0).to_numpy()
    offsets = offsets_of(counts)
    if len(wrong := np.flatnonzero(pc.invert(pc.is_in(section, pa.array(SECTIONS))))):
        raise InputError(
            f"{place(int(owners(offsets)[wrong[0]]))}: the section {section[wrong[0]].as_py()[:40]!r} "
            f"of a passage is not one of {', '.join(SECTIONS)}"
        )
    sizes = np.diff(offsets_of(pc.utf8_length(text).to_numpy())[offsets])
    if len(over := np.flatnonzero(sizes > MAX_ARTICLE_CHARACTERS)):
        raise InputError(f"{place(int(over[0]))}: {_TOO_LONG}")
    fields = section, given.get("label", pa.nulls(len(text), pa.string())), text
    passages = pa.StructArray.from_arrays(fields, Passage._fields)
    return pa.chunked_array(
        [pa.ListArray.from_arrays(offsets.astype(np.int32), passages, mask=pa.array(counts == 0))]
    )


def without_passages(articles: pa.Table) -> pa.Table:
    return articles.drop_columns("passages") if has_passages(articles) else articles


def numbered_passages(articles: pa.Table) -> pa.Table:
    """`document`, which is the article's row, then `passage`, `section`, `label` and `text`."""
    lists = (
        articles["passages"] if has_passages(articles) else pa.chunked_array([], PASSAGE_LIST)
    ).combine_chunks()
    counts = lists.value_lengths().fill_null(0).to_numpy()
    document = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    position = (np.arange(len(document)) - offsets_of(counts)[document]).astype(np.int32)
    return pa.table(
        [document, position, *lists.flatten().flatten()], ["document", "passage", *Passage._fields]
    )


def flat_passages(articles: pa.Table) -> pa.Table:
    """The PASSAGES of some FULL_TEXTS."""
    passages = numbered_passages(articles)
    for name in ("pmid", "licence", "record_id"):
        passages = passages.append_column(name, articles[name].take(passages["document"]))
    return passages.select(PASSAGES.names).cast(PASSAGES)


def with_passages(documents: pa.Table, passages: pa.Table) -> pa.Table:
    """The documents with a column `passages`, from the PASSAGES that have their `record_id`."""
    passages = passages.sort_by([("record_id", "ascending"), ("passage", "ascending")])
    ids, counts = np.unique(passages["record_id"].to_numpy(), return_counts=True)
    fields = [passages[name].combine_chunks().cast(pa.string()) for name in Passage._fields]
    lists = pa.ListArray.from_arrays(
        offsets_of(counts).astype(np.int32), pa.StructArray.from_arrays(fields, Passage._fields)
    )
    return documents.append_column("passages", lists.take(pc.index_in(documents["record_id"], pa.array(ids))))

"""Joins the tables of several files, and makes one row of an article that occurs more than once."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Indices
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import DOCUMENTS, Tally, stable_id
from ppi_spark.formats.full_text.joining import FROM_FULL_TEXT, shared_ids
from ppi_spark.formats.tables.columns import as_text, label_column, parse_labels

DUPLICATES = "merged: the same article again"
MAX_LISTED = 1000


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """One table with every column. A column whose types disagree becomes text."""
    fields: dict[str, set[pa.Field]] = {}
    for table in tables:
        for field in table.schema:
            fields.setdefault(field.name, set()).add(field)
    for name in (name for name, kinds in fields.items() if not _agree(kinds)):
        tables = [
            with_column(table, name, as_text(table[name])) if name in table.column_names else table
            for table in tables
        ]
    return pa.concat_tables(tables or [DOCUMENTS.empty_table()], promote_options="permissive")


def _agree(fields: set[pa.Field]) -> bool:
    try:
        pa.unify_schemas([pa.schema([field]) for field in fields], promote_options="permissive")
    except pa.ArrowException:
        return False
    return True


def with_column(table: pa.Table, name: str, column: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, column)


def merge_duplicates(documents: pa.Table, tally: Tally, labelled: bool) -> pa.Table:
    """One row for each article, where it first occurs.

    Each value comes from the best row that has one: with an abstract if any has, then a citation
    rather than a full text, then the latest.
    """
    documents = _linked_by_doi(documents)
    is_citation = np.ones(len(documents), bool)
    if FROM_FULL_TEXT in documents.column_names:
        documents, is_citation = (
            _linked_to_full_texts(documents),
            documents[FROM_FULL_TEXT].is_null().to_numpy(),
        )
    _, first, article = np.unique(documents["record_id"].to_numpy(), return_index=True, return_inverse=True)
    if len(first) == len(documents):
        return documents
    tally[DUPLICATES] += len(documents) - len(first)
    _check_labels(documents, article, tally, labelled)
    has_abstract = documents["abstract"].is_valid().to_numpy(zero_copy_only=False)
    worst_first = np.lexsort((documents["version"].to_numpy(), is_citation, has_abstract))
    in_order = np.argsort(first)
    columns = {}
    for name, column in zip(documents.column_names, documents.columns, strict=True):
        rows = worst_first[_has_value(column)[worst_first]]
        chosen = first.copy()
        chosen[article[rows]] = rows
        columns[name] = column.take(chosen[in_order])
    return pa.table(columns)


def _has_value(column: pa.ChunkedArray) -> Flags:
    """An empty title says nothing, and neither does the default of `retracted`."""
    if pa.types.is_string(column.type):
        column = pc.not_equal(column, "")
    filled = column.fill_null(False) if pa.types.is_boolean(column.type) else column.is_valid()
    return filled.to_numpy(zero_copy_only=False)


def _linked_by_doi(documents: pa.Table) -> pa.Table:
    """Give a record without a PMID that of another with the same DOI and title."""
    if not 0 < documents["pmid"].null_count < len(documents):
        return documents
    dois = pc.utf8_lower(documents["doi"])
    wanted = pc.unique(dois.filter(documents["pmid"].is_null())).drop_null()
    rows = pc.indices_nonzero(pc.is_in(dois, wanted)).to_pylist()
    candidates = documents.select(["doi", "title", "pmid"]).take(pa.array(rows, pa.int64())).to_pylist()
    keys = [(one["doi"].lower(), stable_id(None, one["title"])) for one in candidates]
    known = {key: one["pmid"] for key, one in zip(keys, candidates, strict=True) if one["pmid"]}
    found = np.zeros(len(documents), np.int64)
    found[rows] = [known.get(key, 0) for key in keys]
    pmids = pc.coalesce(documents["pmid"], pa.array(found, mask=found == 0))
    return with_column(
        with_column(documents, "pmid", pmids), "record_id", pc.coalesce(pmids, documents["record_id"])
    )


def _linked_to_full_texts(documents: pa.Table) -> pa.Table:
    for column in ("pmc", "doi"):
        documents = with_column(documents, "record_id", shared_ids(documents, column))
    ids = documents["record_id"]
    return with_column(documents, "pmid", pc.if_else(pc.greater(ids, 0), ids, None))


def _check_labels(documents: pa.Table, article: Indices, tally: Tally, labelled: bool) -> None:
    """Two labels for one article stop a command that uses labels, and are named by any other."""
    name = label_column(documents.column_names)
    if not name:
        return
    try:
        labels = parse_labels(documents[name], str).fill_null(-1).to_numpy()
    except InputError:
        return  # The column holds something else, and nobody asked for labels.
    torn = np.intersect1d(article[labels == 0], article[labels == 1])
    if len(torn):
        names = listed(documents.take(np.unique(article, return_index=True)[1][torn]))
        if labelled:
            raise InputError(f"labelled both relevant and irrelevant: {names}; keep one label for each")
        tally[f"labelled both relevant and irrelevant: {names}"] += len(torn)


def listed(documents: pa.Table) -> str:
    """Articles by PMID, or by title where there is none, for a message."""
    shown = documents.select(["pmid", "title"]).slice(0, MAX_LISTED).to_pylist()
    names = ", ".join(str(row["pmid"] or repr(row["title"][:60])) for row in shown)
    more = f" and {len(documents) - MAX_LISTED:,} more" if len(documents) > MAX_LISTED else ""
    return ("PMID " if shown[0]["pmid"] else "") + names + more

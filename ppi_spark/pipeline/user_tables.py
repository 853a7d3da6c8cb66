"""Runs a model on a caller's Arrow, pandas or Spark table, and gives the result as the same kind of table."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ppi_spark.arrays import Floats
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import DOCUMENTS, Tally
from ppi_spark.formats.full_text.passages import has_passages
from ppi_spark.formats.interactions import evidence_ids
from ppi_spark.formats.merging import with_column
from ppi_spark.formats.tables.articles import HEADER_NAMES, free_name, has_text
from ppi_spark.formats.tables.columns import column_key, parse_labels
from ppi_spark.formats.tables.in_memory import Articles, as_table, documents_in
from ppi_spark.spark.frames import Method, count_values, is_spark_frame, map_frame, sample_by_value
from ppi_spark.triage.scoring import Triage, score_documents

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_TRAINING_COLUMNS = {column_key(name) for name in (*HEADER_NAMES, "record_id", "doi")}
_MOST_LABEL_SPELLINGS = 100


def scored(articles: Any, triage: Triage, reasons: bool) -> Any:
    """The articles with their results after their own columns."""
    if is_spark_frame(articles):
        return map_frame(articles, partial(_with_scores, triage, reasons))
    if not isinstance(articles, pd.DataFrame):
        return _with_scores(triage, reasons, as_table(articles))
    # The user's own columns and index never pass through Arrow, so they keep their types.
    results = _scores(triage, reasons, articles).to_pandas().set_axis(articles.index)
    return pd.concat([articles.rename(columns=_moved(articles.columns, results.columns)), results], axis=1)


def findings(articles: Any, find: Method, keep: Sequence[str]) -> Any:
    """The rows that `find` gives for the articles, each with the `keep` columns of its article."""
    keep = [keep] if isinstance(keep, str) else keep
    if is_spark_frame(articles):
        return map_frame(articles, partial(_found, find, keep, numbered=False))
    found = _found(find, keep, as_table(articles), numbered=True)
    # With pandas' usual types, one missing id would turn a column of PMIDs into floats.
    whole = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype()}
    return found.to_pandas(types_mapper=whole.get) if isinstance(articles, pd.DataFrame) else found


def labelled_sample(
    frame: "DataFrame", label_column: str, most: int, seed: int, tally: Tally
) -> tuple[pa.Table, Floats, Floats]:
    """A sample to train on: up to about `most` documents of each class, their labels and their weights.

    A weight is the number of the frame's rows that the document stands for.
    """
    if label_column not in frame.columns:
        raise InputError(f"the articles have no column {label_column!r} of labels, only {frame.columns}")
    if most < 1:
        raise InputError("max_per_class must be 1 or more")
    counts = count_values(frame, label_column, _MOST_LABEL_SPELLINGS + 1)
    spellings = pa.array(list(counts), pa.string())
    parsed = parse_labels(spellings, lambda _: f"the column {label_column!r}").to_pylist()
    if len(counts) > _MOST_LABEL_SPELLINGS:
        raise InputError(f"the column {label_column!r} spells its labels in too many ways; write 1 or 0")
    label_of = {text: label for text, label in zip(counts, parsed, strict=True) if text and label is not None}
    sizes = np.array([sum(counts[text] for text in label_of if label_of[text] == own) for own in (0, 1)])
    tally["left out: no label"] += sum(counts.values()) - int(sizes.sum())

    chances = {text: min(1.0, most / int(sizes[label])) for text, label in label_of.items()}
    columns = [name for name in frame.columns if column_key(name) in _TRAINING_COLUMNS]
    sample = sample_by_value(frame, columns, label_column, chances, seed)
    documents = documents_in(sample.select(range(len(columns)))).select(DOCUMENTS.names)
    labels = np.array([label_of[text] for text in sample.column(len(columns)).to_pylist()], np.intp)
    weights = sizes[labels] / np.bincount(labels, minlength=2)[labels]
    # In order of id, so that the model does not depend on how the rows are partitioned.
    rows = np.lexsort((labels, documents["record_id"].to_numpy()))
    rows = rows[has_text(documents).to_numpy()[rows]]
    tally["left out of the sample: no text"] += len(documents) - len(rows)
    return documents.take(rows), labels[rows].astype(np.float64), weights[rows]


def _moved(own: Iterable[str], results: Iterable[str]) -> dict[str, str]:
    """New names for the user's columns that are named like a result."""
    return {name: free_name(name, [*own, *results]) for name in own if name in results}


def _scores(triage: Triage, reasons: bool, articles: Articles) -> pa.Table:
    documents = documents_in(articles)
    scores, blank = score_documents(documents, triage.scorer, Tally()), ~has_text(documents).to_numpy()
    results = {
        "score": pa.array(scores, mask=blank),
        "relevant": pa.array((scores >= triage.scorer.threshold) & ~blank),
    }
    return pa.table(results | ({"reasons": triage.fast.reasons(documents)} if reasons else {}))


def _with_scores(triage: Triage, reasons: bool, table: pa.Table) -> pa.Table:
    results = _scores(triage, reasons, table)
    table = table.rename_columns(_moved(table.column_names, results.column_names))
    return pa.table([*table.columns, *results.columns], table.column_names + results.column_names)


def _found(find: Method, keep: Sequence[str], table: pa.Table, numbered: bool) -> pa.Table:
    """`numbered` adds `document`, the article's position, which a Spark DataFrame does not have."""
    if missing := [name for name in keep if name not in table.column_names]:
        raise InputError(f"the articles have no column {missing[0]!r} to keep")
    documents = documents_in(table)
    documents = documents.select(DOCUMENTS.names + ["passages"] * has_passages(documents))
    # An article may occur twice, so its position stands in for its id while `find` runs.
    found = find(with_column(documents, "record_id", pa.array(np.arange(len(documents)))))
    rows = found["record_id"]
    found = with_column(found, "record_id", documents["record_id"].take(rows))
    if "evidence_id" in found.column_names:  # It was made from the position.
        found = with_column(found, "evidence_id", evidence_ids(found))
    found = found.add_column(0, "document", rows) if numbered else found
    for name in keep:
        found = found.append_column(free_name(name, found.column_names), table[name].take(rows))
    return found

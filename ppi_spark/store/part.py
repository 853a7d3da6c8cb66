"""Reads the rows of one segment. A part is small, so it can be sent to a task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ppi_spark.arrays import Flags, Ids, among, distinct
from ppi_spark.errors import InputError
from ppi_spark.formats.full_text.passages import PASSAGES, with_passages
from ppi_spark.formats.merging import with_column
from ppi_spark.storage import Location
from ppi_spark.store.files import highest, open_parquet, read_group
from ppi_spark.store.manifest import Extraction, Scoring, Segment
from ppi_spark.store.schemas import RESULTS, REVISION_ID, STORED, TABLES, kind_of
from ppi_spark.store.superseded import covered_ids, current_rows, rows_in_segment

ColumnNames = Sequence[str] | None

_EMPTY = {kind: schema.empty_table() for kind, schema in STORED.items()}


class Rows(NamedTuple):
    """Which rows of a table to read."""

    min_score: float = 0.0
    record_ids: Ids | None = None  # Sorted
    superseded_too: bool = False  # Among articles, that takes in the deletions, which score 0


CURRENT, EVERY_REVISION = Rows(), Rows(superseded_too=True)


@dataclass(frozen=True)
class Part:
    """A segment as of one commit. A reader gives all of a table's columns, or those named."""

    root: Location
    segment: Segment
    superseded: Location | None
    scoring: Scoring | None
    extraction: Extraction | None
    covered: Location | None = None  # None for full texts, which are what covers
    retracted: Sequence[int] = ()

    @property
    def rows(self) -> int:
        """How many articles are current."""
        return self.segment.current

    @property
    def is_full_text(self) -> bool:
        return "full_texts" in self.segment.files

    @property
    def holds_articles(self) -> bool:
        """Whether its records are the store's own, and not copies that go with full texts."""
        return self.segment.unjoined or not self.is_full_text

    @property
    def is_scored(self) -> bool:
        return bool(self.scoring and self.segment.has("articles", self.scoring.fingerprint))

    @property
    def is_extracted(self) -> bool:
        return self.has("interactions")

    def has(self, table: str) -> bool:
        """Whether it has a table's rows from the store's present models."""
        if table not in RESULTS:
            return self.is_scored if table == "articles" else kind_of(table) in self.segment.files
        extraction = self.extraction
        if not (extraction and self.segment.has(table, extraction.fingerprint)):
            return False
        return extraction.scoring in (None, self.scoring and self.scoring.fingerprint)

    def file(self, table: str) -> Location:
        """The file that holds a table's rows, current or not."""
        if not self.has(table):
            problem, command = (
                ("has not been scored", "score")
                if table == "articles"
                else ("has no pairs from the current models", "extract")
            )
            name = self.segment.source.name
            raise InputError(f"{name} {problem}; run `ppi-spark {command} --store {self.root}`")
        return self.root / self.segment.files[kind_of(table)].path

    def current_rows(self) -> Flags:
        return current_rows(self.superseded, self.segment)

    def is_covered(self, rows: pa.Table) -> Flags:
        """Whether each row's article takes its results from a full text, which is in another part."""
        ids = rows["record_id"].to_numpy()
        return among(ids, covered_ids(self.covered) if self.covered else ids[:0])

    def read(self, table: str, columns: ColumnNames = None, rows: Rows = CURRENT) -> pa.Table:
        """In the order of the source file."""
        columns = list(dict.fromkeys(columns or TABLES[table].names))
        groups = [*self.groups(table, list(dict.fromkeys([*columns, REVISION_ID])), rows)]
        found = pa.concat_tables(groups) if groups else _EMPTY[kind_of(table)]
        ids = found[REVISION_ID].to_numpy()
        if np.any(ids[1:] < ids[:-1]):
            return found.select(columns).take(np.argsort(ids, kind="stable"))
        return found.select(columns)

    def groups(self, table: str, columns: list[str], rows: Rows = CURRENT) -> Iterator[pa.Table]:
        """The same rows a few thousand at a time, in no set order. A row group with none is not read."""
        file = self.file(table)
        wanted = None if rows.record_ids is None else self.segment.in_range(rows.record_ids)
        if (wanted is not None and not len(wanted)) or not (self.rows or rows.superseded_too):
            return
        current = None if rows.superseded_too else self.current_rows()
        may_be_covered = bool(self.covered) and table in RESULTS
        retracted = self.retracted if "retracted" in columns and not rows.superseded_too else ()
        needs_ids = wanted is not None or may_be_covered or bool(retracted)
        keys = [REVISION_ID, *["record_id"] * needs_ids, *["score"] * bool(rows.min_score)]
        with open_parquet(file) as parquet:
            for group in range(parquet.num_row_groups):
                if rows.min_score and highest(parquet, group, "score") < np.float32(rows.min_score):
                    continue
                found = read_group(parquet, group, keys)
                keep = np.ones(len(found), bool) if current is None else current[rows_in_segment(found)]
                if rows.min_score:
                    # In the scores' own precision, so that a score shown as 0.7 passes 0.7.
                    keep &= found["score"].to_numpy() >= np.float32(rows.min_score)
                if wanted is not None:
                    keep &= among(found["record_id"].to_numpy(), wanted)
                if may_be_covered:
                    keep &= ~self.is_covered(found)
                if keep.any():
                    whole = read_group(parquet, group, columns)
                    if retracted:
                        flags = whole["retracted"].to_numpy() | np.isin(found["record_id"], retracted)
                        whole = with_column(whole, "retracted", pa.array(flags))
                    yield whole if keep.all() else whole.filter(keep)

    def documents(self, columns: ColumnNames = None) -> pa.Table:
        return self.read("documents", columns)

    def document_groups(self, columns: list[str]) -> Iterator[pa.Table]:
        return self.groups("documents", columns)

    def articles(self, columns: ColumnNames = None, min_score: float = 0.0) -> pa.Table:
        return self.read("articles", columns, Rows(min_score))

    def with_passages(self, documents: pa.Table) -> pa.Table:
        """Some of its current documents, with the column `passages` if it holds full texts."""
        if not self.is_full_text:
            return documents
        wanted = Rows(record_ids=distinct(documents["record_id"]))
        return with_passages(documents, self.read("passages", PASSAGES.names, wanted))

    def interactions_of(self, record_ids: ArrayLike) -> pa.Table:
        return self.read("interactions", rows=Rows(record_ids=distinct(np.asarray(record_ids, np.int64))))

    def lookup(self, record_ids: ArrayLike, columns: ColumnNames = None) -> pa.Table:
        """The current documents with these ids. `score` and `relevant` may be asked for."""
        table = "articles" if {"score", "relevant"}.intersection(columns or ()) else "documents"
        return self.read(table, columns, Rows(record_ids=distinct(np.asarray(record_ids, np.int64))))

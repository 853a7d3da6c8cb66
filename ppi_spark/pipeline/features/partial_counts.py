"""One family's counts of terms, as a task holds them in memory and hands them on.

A task writes its partial counts as one Parquet file, in which a row group holds one bucket of terms.
A bucket's task then sums its own row groups of every file, so nothing is shuffled.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ppi_spark.pipeline.features.labels import GROUP_NAMES
from ppi_spark.storage import Location
from ppi_spark.store.files import highest, open_parquet, read_group
from ppi_spark.text.counting import DocumentCounter
from ppi_spark.text.lexicon import spell_spans
from ppi_spark.text.normalise import Normalised
from ppi_spark.text.vocabulary import home_slots
from ppi_spark.text.words import span_keys
from ppi_spark.triage.families.text_terms import TextTerms

_BUCKET = pa.field("bucket", pa.int32())


def counts_schema(terms: TextTerms) -> pa.Schema:
    spelling = [] if terms.keys_spell else [("term", pa.string())]
    return pa.schema([("key", pa.int64()), *spelling, *((name, pa.uint32()) for name in GROUP_NAMES)])


def group_counts(table: pa.Table) -> NDArray[np.uint32]:
    return np.array([table[name].to_numpy() for name in GROUP_NAMES])


class _CountTable:
    """A hash table of counts, with the spellings of words in the order in which they arrived."""

    def __init__(self, terms: TextTerms, room: int) -> None:
        self.terms, self.counter, self.spellings = terms, DocumentCounter(room), list[pa.Array]()

    def drain(self) -> Iterator[pa.Table]:
        spelt, schema = (
            pa.concat_arrays(self.spellings or [pa.array([], pa.string())]),
            counts_schema(self.terms),
        )
        self.spellings.clear()
        for keys, arrivals, counts in self.counter.drain():
            spelling = [] if self.terms.keys_spell else [spelt.take(arrivals)]
            yield pa.table([keys, *spelling, *counts], schema=schema)


class PartialCounts:
    """Counts texts, and writes its table out whenever that fills."""

    def __init__(self, terms: TextTerms, room: int, buckets: int, writer: pq.ParquetWriter) -> None:
        self._table, self._writer = _CountTable(terms, room), writer
        self.rows = np.zeros(buckets, np.int64)
        """How many were written for each bucket."""

    @classmethod
    @contextmanager
    def open(cls, terms: TextTerms, room: int, buckets: int, file: Location) -> Iterator["PartialCounts"]:
        schema = counts_schema(terms).insert(0, _BUCKET)
        small = dict.fromkeys((_BUCKET.name, *GROUP_NAMES), "DELTA_BINARY_PACKED")
        options = {"use_dictionary": False, "column_encoding": small, "compression": "none"}
        with (
            file.publish() as path,
            pq.ParquetWriter(path, schema, write_statistics=[_BUCKET.name], **options) as writer,
        ):
            counts = cls(terms, room, buckets, writer)
            yield counts
            counts._write()

    def add(self, texts: Normalised, groups: NDArray[np.int8]) -> None:
        table, terms = self._table, self._table.terms
        spans = None if terms.keys_spell else terms.spans(texts)
        found = terms.of(texts) if spans is None else span_keys(texts, spans)
        if len(found.keys) > table.counter.room:
            self._write()
        if len(found.keys) > table.counter.room:  # One text is too long for even the empty table.
            table.counter = DocumentCounter(len(found.keys))
        new = table.counter.add(found, groups)
        if spans is not None:
            table.spellings.append(spell_spans(texts.data, spans.starts[new], spans.ends[new]))

    def _write(self) -> None:
        """A bucket is a range of hashes, so it drains as nearly one run."""
        for counts in self._table.drain():
            bucket_of = (home_slots(counts["key"].to_numpy(), 32) * len(self.rows) >> 32).astype(np.int32)
            counts = counts.add_column(0, _BUCKET, [bucket_of])
            sizes = np.bincount(bucket_of, minlength=len(self.rows))
            self.rows += sizes
            for bucket in np.flatnonzero(sizes):
                is_all = sizes[bucket] == len(counts)
                self._writer.write_table(counts if is_all else counts.filter(bucket_of == bucket))


def sum_bucket(
    terms: TextTerms, room: int, files: Sequence[Location], bucket: int, piece: int = 0, pieces: int = 1
) -> Iterator[pa.Table]:
    """One row for each of the bucket's terms, in no set order.

    If they are more than a table has `room` for, the bucket is read again for each half of them.
    """
    table = _CountTable(terms, room)
    for counts in _read_bucket(files, counts_schema(terms).names, bucket):
        if pieces > 1:
            counts = counts.filter(home_slots(counts["key"].to_numpy(), 40) % pieces == piece)
        if len(counts) > table.counter.room:
            del table
            for half in (piece, piece + pieces):
                yield from sum_bucket(terms, room, files, bucket, half, 2 * pieces)
            return
        new = table.counter.merge(np.array(counts["key"]), group_counts(counts))
        if not terms.keys_spell:
            table.spellings.append(counts["term"].take(new).combine_chunks())
    yield from table.drain()


def _read_bucket(files: Sequence[Location], columns: list[str], bucket: int) -> Iterator[pa.Table]:
    for file in files:
        with open_parquet(file) as parquet:
            for group in range(parquet.num_row_groups):
                if highest(parquet, group, _BUCKET.name) == bucket:
                    yield read_group(parquet, group, columns)

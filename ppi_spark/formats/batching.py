"""Cuts tables into batches that are bounded by bytes as well as by rows."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Integers
from ppi_spark.formats.documents import TEXT_COLUMNS

BATCH_ROWS = 8192
BATCH_TEXT_BYTES = 4 << 20
GENE_BATCH_BYTES = 12 << 20
"""Finding genes works much on each distinct word and name, and a larger batch has fewer for its size."""


def text_batches(documents: pa.Table, most: int = BATCH_TEXT_BYTES) -> Iterator[pa.Table]:
    """Consecutive slices that are small enough to hand to any model."""
    return bounded_slices(documents, text_sizes(documents), most)


def text_sizes(documents: pa.Table) -> Integers:
    return np.add(*(pc.binary_length(documents[name]).fill_null(0).to_numpy() for name in TEXT_COLUMNS))


def bounded_slices(documents: pa.Table, sizes: Integers, most: int) -> Iterator[pa.Table]:
    """Consecutive slices whose rows' `sizes` add up to `most` at most, unless one row alone is over it."""
    ends = np.cumsum(sizes, dtype=np.int64)
    start = 0
    while start < len(documents):
        limit = (ends[start - 1] if start else 0) + most
        stop = int(np.clip(np.searchsorted(ends, limit, "right"), start + 1, start + BATCH_ROWS))
        yield documents.slice(start, stop - start)
        start = stop


def gathered(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """Join consecutive tables until each holds at least `size` bytes."""
    held: list[pa.Table] = []
    total = 0
    for table in tables:
        held.append(table)
        total += table.nbytes
        if total >= size:
            yield pa.concat_tables(held)
            held, total = [], 0
    if held:
        yield pa.concat_tables(held)


def joined(tables: Iterable[pa.Table], schema: pa.Schema) -> pa.Table:
    """One table, which has `schema` even if there are no rows."""
    return pa.concat_tables(list(tables) or [schema.empty_table()])

"""Sums counts over any number of tasks, with no shuffle.

Each task writes its partial counts as one Parquet file, in which a row group holds one bucket of terms.
DuckDB then sums a bucket's row groups of every file, on disk if they do not fit in memory.
"""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ppi_spark.pipeline.features.job import part_size
from ppi_spark.pipeline.features.tables import part_file
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import open_parquet
from ppi_spark.store.part import Part

Count = Callable[[list[Part]], Iterable[tuple[int, pa.Table]]]
"""Gives tables of partial counts for some parts of a store, each with the number of its bucket."""

MEMORY_LIMIT = "400MB"
SUMMED_ROWS = 1 << 17
"""In each table of sums."""

_MOST_PARTS_ON_A_CLUSTER = 8
_BUCKET = pa.field("bucket", pa.int32())


def write_counts(
    count: Count, schema: pa.Schema, parts: list[Part], folder: Location, runner: Runner, description: str
) -> list[Location]:
    """Count the parts in a few tasks, so that each sums much by itself first. Gives the tasks' files."""
    shares = runner.divide(parts, part_size, tasks_per_slot=1, most_on_a_cluster=_MOST_PARTS_ON_A_CLUSTER)
    files = [part_file(folder, number) for number in range(len(shares))]
    tasks = [(file, [parts[number] for number in share]) for file, share in zip(files, shares, strict=True)]
    runner.map(partial(_write, count, schema), tasks, description)
    return files


def sum_bucket(
    files: Sequence[Location], schema: pa.Schema, keys: Sequence[str], bucket: int = 0
) -> Iterator[pa.Table]:
    """One row for each distinct value of the `keys`, with the sums of the other columns, in no set order.

    There is at least one table.
    """
    rows = pa.RecordBatchReader.from_batches(schema, _read_bucket(files, schema.names, bucket))
    columns = ", ".join(name if name in keys else f"sum({name})::bigint as {name}" for name in schema.names)
    with _database() as connection:
        batches = connection.from_arrow(rows).aggregate(columns, ", ".join(keys)).to_arrow_reader(SUMMED_ROWS)
        for batch in chain([next(batches, schema.empty_table())], batches):
            yield pa.table(batch).cast(schema)


@contextmanager
def _database() -> Iterator[duckdb.DuckDBPyConnection]:
    """On one core, as a task has."""
    with tempfile.TemporaryDirectory(prefix="ppi-spark-") as spill:
        config = {"threads": "1", "memory_limit": MEMORY_LIMIT, "temp_directory": spill}
        try:
            with duckdb.connect(config={**config}) as connection:
                yield connection
        except duckdb.Error as error:  # Such as a full disk
            raise OSError(f"the counts could not be summed: {str(error).splitlines()[0]}") from None


def _write(count: Count, schema: pa.Schema, task: tuple[Location, list[Part]]) -> None:
    file, parts = task
    options = {"use_dictionary": False, "write_statistics": [_BUCKET.name], "compression": "lz4"}
    with file.publish() as path, pq.ParquetWriter(path, schema.insert(0, _BUCKET), **options) as writer:
        for bucket, table in count(parts):
            if len(table):
                writer.write_table(table.add_column(0, _BUCKET, [np.full(len(table), bucket, np.int32)]))


def _read_bucket(files: Sequence[Location], columns: list[str], bucket: int) -> Iterator[pa.RecordBatch]:
    for file in files:
        with open_parquet(file) as parquet:
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            own = [number for number, group in enumerate(groups) if group.column(0).statistics.min == bucket]
            yield from parquet.iter_batches(row_groups=own, columns=columns, use_threads=False)

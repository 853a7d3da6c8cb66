"""DuckDB, which does the sorting, joining and grouping of more rows than memory holds."""

import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ppi_spark.errors import PpiSparkError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection
    from duckdb import DuckDBPyRelation as Relation

# Past this much, a sort or a join goes through temporary files.
MEMORY_LIMIT = "768MB"
BATCH_ROWS = 8192


def connect(**settings: Any) -> "Connection":
    """A database in memory. It downloads no extension, and writes only to the temporary folder."""
    import duckdb

    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": str(Path(tempfile.gettempdir(), f"ppi-spark-{uuid.uuid4().hex}")),
    }
    # Where Python runs no script, DuckDB would draw its own bar on standard output, among the results.
    return duckdb.connect(config=config | settings).execute("set enable_progress_bar = false")


@contextmanager
def database(**tables: pa.Table) -> Iterator["Connection"]:
    """A connection in bounded memory, which knows these tables by name."""
    import duckdb

    # Each thread needs memory of its own, so a large machine must not use them all.
    with connect(memory_limit=MEMORY_LIMIT, threads=min(4, pa.cpu_count())) as connection:
        for name, table in tables.items():
            connection.register(name, table)
        try:
            yield connection
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise OSError(f"{str(error).splitlines()[0]}; set TMPDIR to a folder with more room") from None


@contextmanager
def streamed(connection: "Connection", name: str, tables: Iterable[pa.Table]) -> Iterator[None]:
    """Inside the block, one query can stream `tables` as the table `name`. There must be at least one."""
    tables, failures = iter(tables), []
    first = next(tables)

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            for table in chain([first], tables):
                yield from table.to_batches(BATCH_ROWS)
        except (PpiSparkError, OSError) as error:
            failures.append(error)
            raise

    connection.register(name, pa.RecordBatchReader.from_batches(first.schema, batches()))
    try:
        yield
    except Exception:
        # DuckDB would report a damaged file in its own words, with a traceback inside.
        if failures:
            raise failures[0] from None
        raise


def tables_of(result: "Relation") -> Iterator[pa.Table]:
    """A query's rows, a few thousand at a time."""
    import duckdb

    try:
        yield from map(pa.table, result.to_arrow_reader(BATCH_ROWS))
    except (OSError, pa.ArrowException) as error:  # Arrow's stream carries only the words of DuckDB's error.
        raise duckdb.Error(str(error)) from None


def query(sql: str, values: Mapping[str, Any] | None = None, **tables: pa.Table) -> pa.Table:
    """The result of a query on tables in memory. Users' values go in `values`, never in `sql`."""
    with database(**tables) as connection:
        return connection.sql(sql, params=values).to_arrow_table()

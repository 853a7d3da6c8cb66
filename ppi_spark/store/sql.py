"""A store's current rows as views in DuckDB."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from ppi_spark import engine
from ppi_spark.storage import Location, attach
from ppi_spark.store.schemas import RESULTS, REVISION_ID, TABLES
from ppi_spark.store.snapshot import Snapshot

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection


def connect(snapshot: Snapshot, tables: Collection[str]) -> "Connection":
    """A connection with a view of each of these tables. They read the store's own files."""
    connection = engine.connect()
    attach(connection, snapshot.root)
    connection.execute("set parquet_metadata_cache = true")  # No file of a store ever changes.
    for table in tables:
        if files := snapshot.files(table):
            connection.execute(f"create view {table} as {_current_rows(snapshot, table, files)}")
        else:
            connection.register(table, TABLES[table].empty_table())
    return connection


def _current_rows(snapshot: Snapshot, table: str, files: list[Location]) -> str:
    columns = {name: f'stored."{name}"' for name in TABLES[table].names}
    if "retracted" in columns and (ids := ", ".join(map(str, snapshot.manifest.retracted))):
        columns["retracted"] += f" or stored.record_id in ({ids}) as retracted"
    rows = f"select {', '.join(columns.values())} from {_parquet(files)} as stored"
    if snapshot.superseded and snapshot.has_superseded_rows:
        rows += f" anti join {_parquet([snapshot.superseded])} as superseded using ({REVISION_ID})"
    if snapshot.covered and table in RESULTS:
        rows += f" anti join {_parquet([snapshot.covered])} as covered"
        rows += f" on stored.record_id = covered.record_id and stored.{REVISION_ID} != covered.{REVISION_ID}"
    return rows


def _parquet(files: Iterable[Location]) -> str:
    """A view takes no parameters, so the paths are quoted. A wildcard in one must match only itself."""
    paths = ["".join(f"[{c}]" if c in "*?[" and file.is_local else c for c in file.uri) for file in files]
    quoted = ", ".join("'" + path.replace("'", "''") + "'" for path in paths)
    return f"read_parquet([{quoted}], hive_partitioning = false)"

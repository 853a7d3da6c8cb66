"""Puts scored rows in order, best first. Ties break by `record_id`, so every run gives the same order."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark import engine
from ppi_spark.formats.batching import gathered

SMALL_BYTES = 32 << 20
"""Rows that take less than this are sorted before DuckDB would have started."""

_TIES = ("record_id", "a_start", "b_start")


def in_order(table: pa.Table) -> pa.Table:
    ties = [(name, "ascending") for name in _TIES if name in table.column_names]
    return table.take(pc.sort_indices(table, [("score", "descending"), *ties]))


def best_first(tables: Iterable[pa.Table], top: int | None = None) -> Iterator[pa.Table]:
    """Any number of rows, or the `top` ones, in bounded memory."""
    tables = gathered(tables, SMALL_BYTES)
    if (first := next(tables, None)) is None:
        return
    if first.nbytes < SMALL_BYTES:
        yield in_order(first)[:top]
        return
    ties = ", ".join(name for name in _TIES if name in first.column_names)
    sql = f"from unsorted order by score desc, {ties}" + ("" if top is None else f" limit {top:d}")
    with engine.database() as connection, engine.streamed(connection, "unsorted", chain([first], tables)):
        yield from (rows.cast(first.schema) for rows in engine.tables_of(connection.sql(sql)))

"""Runs functions of Arrow tables on a user's DataFrame, in a classic session or under Spark Connect."""

import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import pyarrow as pa

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame
    from pyspark.sql.types import StructType

Method = Callable[[pa.Table], pa.Table]

_METHODS_KEPT_BY_A_WORKER = 4


@dataclass(frozen=True)
class _Packed:
    """A method with its models. Spark Connect has no broadcast, so it is part of the query's plan."""

    digest: bytes
    content: bytes = field(compare=False)


def is_spark_frame(table: object) -> bool:
    """Whoever has one has imported PySpark, so it is not imported to find out."""
    return "pyspark.sql" in sys.modules and isinstance(table, sys.modules["pyspark.sql"].DataFrame)


def map_frame(frame: "DataFrame", method: Method) -> "DataFrame":
    """The method's rows for each batch of the frame. It is lazy, and needs no shuffle."""
    from pyspark.sql.pandas.types import to_arrow_schema
    from pyspark.sql.types import StructField, StructType

    content = pickle.dumps(method)
    packed = _Packed(hashlib.sha256(content).digest(), content)
    # A run on no rows gives the schema, and finds a missing column now instead of inside a task.
    given = to_arrow_schema(frame.schema)
    result = method(given.empty_table()).schema
    # Arrow's types lack what ML stages rely on: that a column holds vectors, and its metadata.
    own = {
        (column.name, kind): StructField(column.name, column.dataType, True, column.metadata)
        for column, kind in zip(frame.schema, given.types, strict=True)
    }
    columns = zip(spark_schema(result), result.types, strict=True)
    schema = StructType([own.get((column.name, kind), column) for column, kind in columns])
    return frame.mapInArrow(partial(_map_batches, packed), schema)


def spark_schema(schema: pa.Schema) -> "StructType":
    from pyspark.sql.pandas.types import from_arrow_schema

    return from_arrow_schema(schema)


def _map_batches(packed: _Packed, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield from _unpacked(packed)(pa.table(batch)).to_batches()


@lru_cache(_METHODS_KEPT_BY_A_WORKER)
def _unpacked(packed: _Packed) -> Method:
    return pickle.loads(packed.content)


def count_values(frame: "DataFrame", column: str, most: int) -> dict[str | None, int]:
    """How many rows have each value of a column, as text. Of more than `most` values, only so many."""
    counts = frame.groupBy(_column(column).cast("string")).count().limit(most)
    return {row[0]: row[1] for row in counts.collect()}


def sample_by_value(
    frame: "DataFrame", columns: Sequence[str], by: str, chances: Mapping[str, float], seed: int
) -> pa.Table:
    """The columns, then `by` as text, of rows drawn with the chance that is given for their value of `by`."""
    value = _column(by).cast("string")
    return frame.sampleBy(value, dict(chances), seed).select(*map(_column, columns), value).toArrow()


def _column(name: str) -> "Column":
    """Whatever its name holds: to Spark, a bare dot means a field of a struct."""
    from pyspark.sql.functions import col

    return col(f"`{name.replace('`', '``')}`")

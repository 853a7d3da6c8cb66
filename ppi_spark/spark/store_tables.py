"""A store's current rows as Spark DataFrames."""

import re
from typing import TYPE_CHECKING

import pyarrow as pa

from ppi_spark.storage import Location
from ppi_spark.store.schemas import REVISION_ID, STORED, SUPERSEDED, TABLES, kind_of
from ppi_spark.store.snapshot import Snapshot

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def to_spark(snapshot: Snapshot, spark: "SparkSession", table: str) -> "DataFrame":
    """Spark's own Parquet reader opens the store's files, so it skips columns and row groups as usual."""
    files = snapshot.files(table)
    if not files:
        return spark.createDataFrame(TABLES[table].empty_table())
    rows = _read(spark, files, STORED[kind_of(table)])
    if snapshot.superseded and snapshot.has_superseded_rows:
        # Even a year of MEDLINE's revisions is 100 MB of keys, and a broadcast spares shuffling the text.
        superseded = _read(spark, [snapshot.superseded], SUPERSEDED).hint("broadcast")
        rows = rows.join(superseded, REVISION_ID, how="left_anti")
    return rows.select(TABLES[table].names)


def _read(spark: "SparkSession", files: list[Location], schema: pa.Schema) -> "DataFrame":
    from pyspark.sql.pandas.types import from_arrow_schema

    reader = spark.read.schema(from_arrow_schema(schema)).option("parquet.page.verify-checksum.enabled", True)
    return reader.parquet(*map(_hadoop_path, files))


def _hadoop_path(file: Location) -> str:
    """Hadoop takes a bare path for one on its default filesystem, and reads wildcards in any."""
    path = f"file:{file.uri}" if file.is_local else file.uri.replace("s3://", "s3a://", 1)
    return re.sub(r"([*?\[\]{}\\])", r"\\\1", path)

"""A store's current rows as Spark DataFrames."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ppi_spark.spark.frames import spark_schema
from ppi_spark.storage import Location
from ppi_spark.store.manifest import ROW_BITS
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import COVERED, RESULTS, REVISION_ID, STORED, SUPERSEDED, TABLES, kind_of
from ppi_spark.store.snapshot import Snapshot

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame, SparkSession

MOST_MASKS = 64
"""A join needs a job of its own, which would double a small store's query. Masks are searched one by one."""

# Spark can read a byte as a number only by way of a character.
_ASCII_BITS = 7
_NO_CONNECTOR = re.compile(r"No FileSystem for scheme|Class org\.apache\.hadoop\.fs\.\S+ not found")


def to_spark(snapshot: Snapshot, spark: "SparkSession", table: str) -> "DataFrame":
    """Spark's own Parquet reader opens the store's files, so it skips columns and row groups as usual.

    A Spark with no connector for the store's bucket gets the same rows from Python tasks.
    """
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    parts = [part for part in snapshot.parts_of(table) if part.rows]
    if not parts:
        return spark.createDataFrame(TABLES[table].empty_table())
    try:
        rows = _read(spark, snapshot.files(table), STORED[kind_of(table)])
        _ = rows.schema  # Spark Connect would otherwise look for the files only when the query runs.
    except (Py4JError, PySparkException) as error:
        if not _NO_CONNECTOR.search(str(error)):
            raise
        return _read_in_python(spark, parts, table)
    revised = [part for part in parts if part.rows < part.segment.rows]
    if 0 < len(revised) <= MOST_MASKS:
        rows = rows.where(_is_current(revised))
    elif revised and snapshot.superseded:
        # Even a year of MEDLINE's revisions is 100 MB of keys, and a broadcast spares shuffling the text.
        superseded = _read(spark, [snapshot.superseded], SUPERSEDED).hint("broadcast")
        rows = rows.join(superseded, REVISION_ID, how="left_anti")
    if snapshot.covered and table in RESULTS:
        covered = _read(spark, [snapshot.covered], COVERED).toDF("article", "text_revision").hint("broadcast")
        is_other = (rows.record_id == covered.article) & (rows[REVISION_ID] != covered.text_revision)
        rows = rows.join(covered, is_other, how="left_anti")
    if "retracted" in TABLES[table].names and (retracted := snapshot.manifest.retracted):
        rows = rows.withColumn("retracted", rows.retracted | rows.record_id.isin(retracted))
    return rows.select(TABLES[table].names)


def _is_current(revised: list[Part]) -> "Column":
    """Looks each row up in a mask of its segment's superseded rows, which is part of the query's plan."""
    from pyspark.sql import functions as F

    masks = []
    for part in revised:
        superseded = ~part.current_rows()
        bits = np.pad(superseded, (0, -len(superseded) % _ASCII_BITS)).reshape(-1, _ASCII_BITS)
        masks += [part.segment.first_revision, np.packbits(bits, axis=1, bitorder="little").tobytes()]
    revision = F.col(REVISION_ID)
    row = revision.bitwiseAND((1 << ROW_BITS) - 1).cast("int")
    mask = F.try_element_at(F.create_map(*map(F.lit, masks)), revision - row)
    byte = F.substring(mask, (row / _ASCII_BITS).cast("int") + 1, F.lit(1))
    return ~F.getbit(F.ascii(byte.cast("string")), row % _ASCII_BITS).eqNullSafe(1)


def _read(spark: "SparkSession", files: list[Location], schema: pa.Schema) -> "DataFrame":
    reader = spark.read.schema(spark_schema(schema)).option("parquet.page.verify-checksum.enabled", True)
    return reader.parquet(*map(_hadoop_path, files))


def _read_in_python(spark: "SparkSession", parts: list[Part], table: str) -> "DataFrame":
    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for number in (number for batch in numbers for number in batch["id"].to_pylist()):
            for rows in parts[number].groups(table, TABLES[table].names):
                yield from rows.to_batches()

    return spark.range(len(parts), numPartitions=len(parts)).mapInArrow(read, spark_schema(TABLES[table]))


def _hadoop_path(file: Location) -> str:
    """Hadoop takes a bare path for one on its default filesystem, and reads wildcards in any."""
    path = f"file:{file.uri}" if file.is_local else file.uri.replace("s3://", "s3a://", 1)
    return re.sub(r"([*?\[\]{}\\])", r"\\\1", path)

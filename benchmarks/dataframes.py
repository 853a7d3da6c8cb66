"""What the API adds to an empty `mapInArrow` on a running session, for 200 records.

Usage: python -m benchmarks.dataframes ARTICLES. With SPARK_REMOTE set, it uses that Spark Connect server.
CPU seconds are those of this process and its children, so they leave a Connect server out.
"""

import os
import sys
import time
from collections.abc import Callable

import psutil
from pyspark.sql import DataFrame, SparkSession

import ppi_spark

RECORDS = 200


def cpu_seconds() -> float:
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def main(articles: str) -> None:
    builder = SparkSession.builder
    if "SPARK_REMOTE" not in os.environ:
        builder = builder.master("local[1]").config(map={"spark.driver.host": "127.0.0.1"})
    spark = builder.config("spark.ui.enabled", "false").getOrCreate()
    table = ppi_spark.read(articles).select(["pmid", "title", "abstract"]).slice(0, RECORDS)
    frame = spark.createDataFrame(table).coalesce(1)
    calls: dict[str, Callable[[DataFrame], DataFrame]] = {
        "empty": lambda rows: rows.mapInArrow(lambda batches: batches, rows.schema),
        **{name: getattr(ppi_spark, name) for name in ("score", "tag", "extract")},
    }
    for name, call in calls.items():
        for run in ("first", "second", "third"):
            clock, cpu = time.perf_counter(), cpu_seconds()
            call(frame).toArrow()
            print(
                f"{name:8} {run:7} {time.perf_counter() - clock:5.2f} s, {cpu_seconds() - cpu:5.2f} s of CPU"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

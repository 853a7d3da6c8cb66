"""The API on a running Spark session. With SPARK_REMOTE set, that is a Spark Connect server.

python -m benchmarks.dataframes api ARTICLES [CALL...]   200 records, beside an empty `mapInArrow`
python -m benchmarks.dataframes store STORE EXPORT       `to_spark`, beside `export articles --out EXPORT`

A session's first call imports and loads what later ones reuse. To time another as the first, name it alone.
CPU seconds are those of this process and its children, so they leave a Connect server out.
"""

import os
import sys
import time
from collections.abc import Callable
from importlib import import_module

import numpy as np
import psutil
from pyspark.ml import Transformer
from pyspark.sql import SparkSession

import ppi_spark

RECORDS = 200
REPEATS = 7
CONDITIONS = (
    "true",
    "score > 0.5",
    "year >= 2020 and title like '%protein%'",
    "abstract like '%two-hybrid%'",
)


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""

    def cpu() -> float:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    cpu_before, started = cpu(), time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started, cpu() - cpu_before


def show(name: str, seconds: float, cpu: float) -> None:
    print(f"{name:52} {seconds:5.2f} s, {cpu:5.2f} s of CPU")


def api(spark: SparkSession, articles: str, *names: str) -> None:
    table = ppi_spark.read(articles).select(["pmid", "title", "abstract"]).slice(0, RECORDS)
    frame = spark.createDataFrame(table).coalesce(1)

    calls = {
        "empty": lambda: frame.mapInArrow(lambda batches: batches, frame.schema),
        "score": lambda: ppi_spark.score(frame),
        "tag": lambda: ppi_spark.tag(frame),
        "extract": lambda: ppi_spark.extract(frame),
        "ArticleScorer": lambda: _stage("ArticleScorer").transform(frame),
        "EntityTagger": lambda: _stage("EntityTagger").transform(frame),
        "PairExtractor": lambda: _stage("PairExtractor").transform(frame),
    }
    for name in ("empty", *(names or list(calls)[1:])):
        for call in ("first", "second", "third"):
            show(f"{name}, {call} call", *timed(lambda own: own().toArrow(), calls[name]))


def _stage(name: str) -> Transformer:
    return getattr(import_module("ppi_spark.ml"), name)()


def store(spark: SparkSession, root: str, export: str) -> None:
    frames = {"to_spark": ppi_spark.open_store(root).to_spark(spark, "articles")}
    frames["export"] = spark.read.parquet(export)
    for condition in CONDITIONS:
        assert len({frame.where(condition).count() for frame in frames.values()}) == 1
        runs = [[timed(frame.where(condition).count) for frame in frames.values()] for _ in range(REPEATS)]
        for name, median in zip(frames, np.median(runs, axis=0), strict=True):
            show(f"{name}: {condition}", *median)


def main(topic: str, *arguments: str) -> None:
    builder = SparkSession.builder
    if "SPARK_REMOTE" not in os.environ:
        quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
        builder = builder.master("local[1]").config(map={"spark.driver.host": "127.0.0.1", **quiet})
    {"api": api, "store": store}[topic](builder.getOrCreate(), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])

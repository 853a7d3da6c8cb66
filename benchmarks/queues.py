"""The queue's time on a large store."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.harness import FILE_RECORDS, Bench
from ppi_spark.curation.decision_sheets import DecisionSheet
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.verdicts import ACCEPT, DECISIONS, REJECT
from ppi_spark.formats.writing import write_tables
from ppi_spark.storage import Location
from ppi_spark.store.store import Store


def run(bench: Bench) -> None:
    files = max(1, 4 * bench.records // FILE_RECORDS)
    _queue_speed(bench, bench.store(bench.make_mirror(files, updates=1) / "baseline"), files)


def _queue_speed(bench: Bench, store: Path, files: int) -> None:
    bench.command("nightly", bench.make_mirror(files, updates=1), "--store", store, cores=0)
    snapshot = Store(Location.parse(store)).snapshot()
    small = bench.scratch("100.jsonl")
    articles = snapshot.parts[0].documents()[:100]
    write_tables([articles], articles.schema, Location.parse(small))
    model = bench.scratch("model")
    read = next(snapshot.articles(["record_id"], snapshot.threshold))["record_id"].to_numpy()[:200]
    decide(store, read, read % 2 == 0)
    training_time = bench.command("train", "decisions", "--store", store, "--out", model).seconds

    def seconds(*arguments: object, suffix: str) -> float:
        """The best of three. Each is the day's first queue, which also draws the spot checks."""
        times = []
        for _ in range(3):
            shutil.rmtree(store / "audit", ignore_errors=True)
            times.append(bench.command(*arguments, "--out", bench.scratch(f"out.{suffix}")).seconds)
        return min(times)

    peer = "`score` on 100 articles", seconds("score", small, suffix="jsonl")
    size = f"{snapshot.manifest.count_current():,} records"
    team = "--curators", "A,B,C", "--curator", "A"
    for what, suffix, options in (
        ("the night's, as CSV", "csv", ()),
        ("the night's, as a page", "html", ()),
        ("the whole backlog, as CSV", "csv", ("--backlog",)),
        ("one of three shares of the backlog, as a page", "html", ("--backlog", *team)),
        ("the same with --species", "html", ("--backlog", *team, "--species", "human")),
        ("the same ranked by a new model", "html", ("--backlog", *team, "--model", model)),
    ):
        ours = seconds("queue", "--store", store, *options, suffix=suffix)
        bench.report(f"`queue` on {size}: {what}", ours, "s", *peer)
    bench.report(f"`train decisions` from 200 decisions on {size}", training_time, "s")


def decide(store: Path, record_ids: np.ndarray, accepted: np.ndarray) -> None:
    rows = [
        {"record_id": record_id, "decision": ACCEPT if yes else REJECT, "curator": "A"}
        for record_id, yes in zip(record_ids, accepted, strict=True)
    ]
    offer = DecisionSheet(pa.Table.from_pylist(rows, DECISIONS), datetime.now(UTC))
    DecisionLog(Location.parse(store)).append([offer])

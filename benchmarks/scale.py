"""Every Spark step at one size and at ten times that, on one core and on all."""

import os
from pathlib import Path

from benchmarks.harness import Bench, Timing
from benchmarks.inputs import SMALL


def run(bench: Bench) -> None:
    bench.store(bench.mirror_of(SMALL))
    large_mirror = bench.mirror_of(10 * bench.records)
    small, _ = _steps(bench, bench.mirror_of(bench.records))
    large, sizes = _steps(bench, large_mirror)
    for step, timing in large.items():
        usual = small[step]
        bench.report(f"`{step}`, ten times the records", timing.seconds, "s", "usual size", usual.seconds)
        for role in ("driver", "worker", "jvm"):
            if peak := getattr(timing, f"{role}_mib"):
                bench.report(
                    f"`{step}`, {role} memory", peak, "MiB", "usual size", getattr(usual, f"{role}_mib")
                )
    for name, size in sizes.items():
        bench.report(f"Disk: {name}", size / (10 * bench.records), "bytes a record")

    one = bench.command("nightly", large_mirror, "--store", bench.scratch("store"))
    rates = [10 * bench.records / timing.seconds for timing in (large["nightly"], one)]
    bench.report(
        f"First `nightly`, {os.cpu_count()} cores, with start-up", rates[0], "records/s", "one core", rates[1]
    )


def _steps(bench: Bench, mirror: Path) -> tuple[dict[str, Timing], dict[str, int]]:
    store, features = bench.scratch("store"), bench.scratch("features")
    genes = bench.data / "genes" / "Homo_sapiens.gene_info.gz"
    steps = {
        "ingest": [mirror],
        "score": [],
        "extract": ["--genes", genes],
        "features": ["--positives", mirror / "positives.txt", "--out", features, "--families", "strings"],
        "export network": ["--out", bench.scratch("network.parquet")],
        "train triage": ["--features", features, "--distributed", "--out", bench.scratch("model")],
        "export documents": ["--out", bench.scratch("parts")],
        "export articles": ["--out", bench.scratch("articles.parquet")],
    }
    timings = {
        step: bench.command(*step.split(), *more, "--store", store, cores=0) for step, more in steps.items()
    }
    timings["nightly"] = bench.command("nightly", mirror, "--store", bench.scratch("store"), cores=0)
    folders = {"source files": mirror / "baseline", "store": store, "feature tables": features}
    return timings, {
        name: sum(file.stat().st_size for file in folder.rglob("*.*")) for name, folder in folders.items()
    }

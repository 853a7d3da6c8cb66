"""Times every feature through every interface that has it, on a small input and a large one."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial

from benchmarks import ROOT
from benchmarks.catalogue import GROUPS, TIMED_APART, Feature
from benchmarks.harness import BIN, FILE_RECORDS, Bench, figure, print_row
from benchmarks.inputs import SMALL, Inputs
from benchmarks.peers import NAMES, Peers
from ppi_spark.cli.app import COMMANDS

COLUMNS = [
    "Feature",
    "Interface",
    "Small, s",
    "Large, s",
    "Records/s",
    "Times the peer",
    "Share of the floor",
]
NOISE = 0.2
"""A large input that adds less than this share to the small one's time gets no rate."""
ON_SPARK = """from pyspark.sql import SparkSession
builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
frame = builder.config("spark.driver.host", "127.0.0.1").getOrCreate().read.parquet("{articles}")
%s.write.parquet("{out}")"""


def run(bench: Bench, groups: list[str], only: str) -> None:
    timed = [feature.command for features in GROUPS.values() for feature in features]
    timed += [f"{name} " for name in TIMED_APART]
    if missing := [name for name in COMMANDS if not any(line.startswith(f"{name} ") for line in timed)]:
        raise LookupError(f"benchmarks/catalogue.py lacks {', '.join(missing)}")
    inputs = cache(partial(Inputs, bench))
    peers = Peers(inputs(min(bench.records, FILE_RECORDS)))
    features = [feature for group in groups for feature in GROUPS[group]]
    print_row(COLUMNS, header=True)
    for feature in features:
        small, large = inputs(SMALL), inputs(round(bench.records * (feature.share or 1)))
        for interface, command in _interfaces(feature):
            if not re.search(only, f"{feature.name} {interface}"):
                continue
            if interface == "command":
                bench.process(command(small))  # Compiles the kernels, which only a first run ever does.
            times = [
                min(bench.process(command(given)).seconds for _ in range(bench.repeats))
                for given in (small, large)
            ]
            # Taking off the small input's time leaves out start-up.
            extra = times[1] - times[0]
            rate = (large.records - SMALL) / extra if feature.share and extra > NOISE * times[0] else 0
            print_row([feature.name, interface, *map(figure, times), *_compared(rate, feature, peers)])
    print()
    print_row(["Peer or floor", "Records/s"], header=True)
    for name, label in NAMES.items():
        if name in vars(peers):
            print_row([label, figure(getattr(peers, name))])


def _interfaces(feature: Feature) -> Iterator[tuple[str, Callable[[Inputs], list[object]]]]:
    def words(inputs: Inputs) -> list[str]:
        return shlex.split(feature.command.format_map(inputs))

    def program(source: str, inputs: Inputs) -> list[object]:
        return [sys.executable, "-c", f"import ppi_spark as p\n{source.format_map(inputs)}"]

    yield "command", lambda inputs: [BIN / "ppi-spark", *words(inputs)]
    if feature.api:
        yield "API", partial(program, feature.api)
    if feature.on_spark:
        yield "API on Spark", partial(program, ON_SPARK % feature.on_spark)
    if (job := ROOT / "jobs" / f"{feature.command.split()[0]}.py").exists():
        submit = [BIN / "spark-submit", "--properties-file", "conf/local.conf", job]
        yield "spark-submit", lambda inputs: [*submit, *words(inputs)[1:]]


def _compared(rate: float, feature: Feature, peers: Peers) -> list[str]:
    peer, floor = feature.peer, feature.floor
    return [
        figure(rate) if rate else "",
        f"{rate / getattr(peers, peer):.1f}x {NAMES[peer]}" if rate and peer else "",
        f"{rate / getattr(peers, floor):.1%} of {NAMES[floor]}" if rate and floor else "",
    ]

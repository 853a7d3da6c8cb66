"""What every benchmark needs: made-up inputs, a way to time commands, and a table of results."""

import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks import ROOT

BIN = Path(sys.executable).parent
FILE_RECORDS = 30_000


@dataclass(frozen=True)
class Timing:
    """Seconds on the clock, and the most resident memory of each kind of process."""

    seconds: float
    driver_mib: int
    worker_mib: int
    jvm_mib: int


@dataclass
class Bench:
    """One run of the benchmarks. Inputs are made on first use, and kept in `work` for the next run."""

    work: Path
    data: Path
    records: int
    seed: int
    repeats: int = 1

    def make_mirror(self, files: int, records: int = FILE_RECORDS, updates: int = 0) -> Path:
        folder = self.work / f"mirror-{files}x{records}+{updates}-seed{self.seed}"
        if not (folder / "positives.txt").exists():
            sizes = "--files", files, "--records", records, "--updates", updates, "--seed", self.seed
            subprocess.run([sys.executable, "-m", "benchmarks.mirror", folder, *map(str, sizes)], check=True)
        return folder

    def mirror_of(self, records: int) -> Path:
        """A baseline in files of NLM's size, with `positives.txt` and `current.tsv`."""
        files = math.ceil(records / FILE_RECORDS)
        return self.make_mirror(files, records // files)

    def store(self, mirror: Path) -> Path:
        """A new store after a first `nightly`."""
        store = self.scratch("store")
        self.command("nightly", mirror, "--store", store, cores=0)
        return store

    def scratch(self, name: str) -> Path:
        """A path that does not exist yet. It is deleted when the topic ends."""
        folder = self.work / "scratch"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{time.time_ns()}-{name}"

    def command(self, *arguments: object, cores: int = 1) -> Timing:
        """Time `ppi-spark`, with it and its JVM held to that many cores (0 for all)."""
        return self.process([BIN / "ppi-spark", *arguments], cores)

    def process(self, command: list[object], cores: int = 1) -> Timing:
        allowed = sorted(os.sched_getaffinity(0))[: cores or None]
        environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        pinned = ["taskset", "--cpu-list", ",".join(map(str, allowed)), *map(str, command)]
        peaks, done = {"driver": 0, "worker": 0, "jvm": 0}, threading.Event()
        started = time.perf_counter()
        with psutil.Popen(
            pinned, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as run:
            watcher = threading.Thread(target=_watch, args=[run, peaks, done])
            watcher.start()
            complaint = run.communicate()[1].decode()
        seconds = time.perf_counter() - started
        done.set()
        watcher.join()
        if run.returncode:
            raise RuntimeError(f"{command} failed: {complaint[-2000:]}")
        return Timing(seconds, *peaks.values())

    def seconds(self, work: Callable[[], object], repeats: int = 0) -> float:
        """The best time of a function in this process, held to one core."""
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(allowed)[:1])
        try:
            return min(_elapsed(work) for _ in range(repeats or self.repeats))
        finally:
            os.sched_setaffinity(0, allowed)

    def report(self, what: str, ours: float, unit: str, peer: str = "", theirs: float | None = None) -> None:
        """One row of the results. The ratio is ours to theirs."""
        compared = (peer, figure(theirs), f"{ours / theirs:.2f}x") if theirs else ("", "", "")
        print_row([what, f"{figure(ours)} {unit}", *compared])


def print_row(cells: list[str], header: bool = False) -> None:
    print(f"| {' | '.join(cells)} |" + header * f"\n{'|---' * len(cells)}|", flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _elapsed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _watch(top: psutil.Process, peaks: dict[str, int], done: threading.Event) -> None:
    # Any process may end while it is being looked at.
    while not done.wait(0.5):
        with suppress(psutil.Error):
            for process in [top, *top.children(recursive=True)]:
                with suppress(psutil.Error, OSError, IndexError):
                    _note_peak(process, peaks)


def _note_peak(process: psutil.Process, peaks: dict[str, int]) -> None:
    role = (
        "jvm" if process.name() == "java" else "worker" if "pyspark.daemon" in process.cmdline() else "driver"
    )
    status = Path(f"/proc/{process.pid}/status").read_text()
    peaks[role] = max(peaks[role], int(status.partition("VmHWM:")[2].split()[0]) >> 10)

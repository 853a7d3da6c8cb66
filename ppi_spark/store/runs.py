"""The record that each run leaves in the store."""

import json
import os
import platform
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import distributions
from itertools import islice
from typing import Any

from ppi_spark import __version__
from ppi_spark.formats.documents import Tally
from ppi_spark.storage import Location, require_exclusive_create
from ppi_spark.store.manifest import FORMAT_VERSION, Manifest
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store

SUCCEEDED, UNFINISHED = "succeeded", "running, or killed"

# Records are numbered, so that a run with a wrong clock hides no later one. Format 1's have only a time.
_RECORD_NAME = re.compile(r"(?:(\d{8})-)?\d{8}T[\d.]+-\w+\.json")
_LIBRARIES = ("pyspark", "pyarrow", "numba", "numpy")


class Run:
    """One command's work on a store. Use it in a `with` block, and `commit` what it made.

    A `scheduled` run is on record from its start, so that even a killed one shows.
    Any other is recorded only if it commits or fails, so that repeating it changes nothing.
    """

    def __init__(
        self, store: Store, command: str, settings: Mapping[str, Any], scheduled: bool = False
    ) -> None:
        require_exclusive_create(store.location)
        self.store, self.settings = store, settings
        self.tally = Tally()
        self.before = self.after = store.manifest()
        self._scheduled = scheduled
        self.notes: dict[str, Any] = {}
        """What the next run, or `status`, should know."""
        started, number = datetime.now(UTC), max((n for n, _ in _record_files(store)), default=0) + 1
        self._file = (
            store.location / f"runs/{number:08}-{started:%Y%m%dT%H%M%S.%f}-{uuid.uuid4().hex[:6]}.json"
        )
        self._seconds: dict[str, float] = {}
        self._facts = {"command": command, "started": started.isoformat(" ", "seconds"), "settings": settings}

    @property
    def changed(self) -> bool:
        return self.after != self.before

    @property
    def snapshot(self) -> Snapshot:
        """The store as this run has left it so far."""
        return Snapshot(self.store.location, self.after)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self._seconds[name] = round(time.perf_counter() - started, 2)

    def commit(self, draft: Manifest) -> None:
        if draft != self.after:
            self.after = self.store.commit(draft)

    def __enter__(self) -> "Run":
        if self._scheduled:
            self._write(UNFINISHED)
        self.store.restore_copies(self.before)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error:
            # On a full disk the first error is the one to report.
            with suppress(OSError):
                self._write(f"failed: {str(error) or type(error).__name__}")
        elif self.changed or self._scheduled:
            self._write(SUCCEEDED)

    def _write(self, outcome: str) -> None:
        had = {segment.name for segment in self.before.all_segments}
        after = self.after
        record = {
            "format_version": FORMAT_VERSION,
            **self._facts,
            "outcome": outcome,
            "process": {"host": platform.node(), "id": os.getpid()},
            **self.notes,
            "commit": after.number if self.changed else None,
            "inputs": {s.source.name: s.source.md5 for s in after.all_segments if s.name not in had},
            "triage_model": after.scoring and after.scoring.fingerprint,
            "pair_model": after.extraction and after.extraction.extractor,
            "counts": +self.tally,
            "seconds": self._seconds,
            "versions": {"ppi-spark": __version__, "python": platform.python_version()} | _library_versions(),
        }
        self._file.write_bytes(json.dumps(record, indent=1, default=str).encode())


def _library_versions() -> dict[str, str]:
    """A PySpark that spark-submit brings from Spark's own folder is not installed, so it is left out."""
    return {name: found.version for name in _LIBRARIES for found in islice(distributions(name=name), 1)}


def runs_backwards(store: Store) -> Iterator[dict[str, Any]]:
    """The run records, the latest first. A damaged one must not hide the state of the store."""
    for _, file in reversed(_record_files(store)):
        with suppress(ValueError):
            yield json.loads(file.read_bytes())


def is_running(record: Mapping[str, Any]) -> bool:
    """Whether an unfinished run's process is still there. That of another machine cannot be seen."""
    import psutil

    process = record.get("process", {})
    if record["outcome"] != UNFINISHED or process.get("host") != platform.node():
        return False
    try:
        found = psutil.Process(process["id"])
        # A process that began after the run has only been given the same number.
        began_in_time = found.create_time() < datetime.fromisoformat(record["started"]).timestamp() + 2
        return began_in_time and found.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _record_files(store: Store) -> list[tuple[int, Location]]:
    names = ((_RECORD_NAME.fullmatch(file.name), file) for file in (store.location / "runs").list())
    return sorted((int(name[1] or 0), file) for name, file in names if name)

"""Says when a store needs a person."""

import shutil
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.store.manifest import BASELINE, UPDATE, Segment
from ppi_spark.store.runs import SUCCEEDED, UNFINISHED, is_running, runs_backwards
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.sources import Plan
from ppi_spark.store.store import Store

MOST_DAYS_WITHOUT_FILES = 7
# NLM's .md5 follows its file within minutes. One that the next night still lacks is overdue.
LONGEST_WAIT, MOST_RUNS_WAITING = timedelta(hours=20), 3
MOST_RUNS_WITHOUT_PMC = 3
LEAST_FREE_BYTES = 1 << 20
_MOST_RUNS_READ = 200


def source_notes(store: Store, plan: Plan) -> dict[str, Any]:
    """What a night's record says of its source. It counts how long a file has waited for its .md5."""
    notes: dict[str, Any] = {"source_trouble": plan.trouble, "waiting": None}
    if plan.waiting:
        before = _last_note(store, "waiting")
        if not before or before["file"] != plan.waiting:
            before = {"file": plan.waiting, "since": datetime.now(UTC).isoformat(" ", "seconds"), "runs": 0}
        notes["waiting"] = before | {"runs": before["runs"] + 1}
    return notes


def full_text_notes(store: Store, trouble: str | None) -> dict[str, Any]:
    """What a night's record says of PMC. It counts the nights in a row that had trouble."""
    if not trouble:
        return {"full_text": None}
    before = _last_note(store, "full_text")
    return {"full_text": {"trouble": trouble, "runs": before["runs"] + 1 if before else 1}}


def _last_note(store: Store, name: str) -> Any:
    records = islice(runs_backwards(store), _MOST_RUNS_READ)
    return next((record[name] for record in records if name in record), None)


@dataclass(frozen=True)
class Health:
    """Each problem is one sentence, with its remedy where there is one."""

    snapshot: Snapshot

    def problems(self) -> list[str]:
        night = self.last_night or {}
        return [*self._failed_runs(), *self.of_source(night), *self.of_full_text(night), *self.of_store()]

    @cached_property
    def last_night(self) -> dict[str, Any] | None:
        """The record of the last `nightly` that is not still running."""
        return next((record for record in self._records if record["command"] == "nightly"), None)

    def of_source(self, night: dict[str, Any]) -> list[str]:
        """Why new articles are not arriving, going by a night's record."""
        manifest = self.snapshot.manifest
        found = [night["source_trouble"]] if night.get("source_trouble") else []
        if waiting := night.get("waiting"):
            waited = datetime.now(UTC) - datetime.fromisoformat(waiting["since"])
            if waited >= LONGEST_WAIT or waiting["runs"] >= MOST_RUNS_WAITING:
                found.append(
                    f"{waiting['file']} has had no .md5 since {waiting['since']}, and holds back all updates"
                )
        is_server = str(night.get("settings", {}).get("source")).lower().startswith("http")
        if manifest.last_arrival and (len(manifest.nights) > 1 or (is_server and manifest.has_updates)):
            days = (date.today() - date.fromisoformat(manifest.last_arrival)).days
            if days >= MOST_DAYS_WITHOUT_FILES:
                found.append(
                    f"no new file has come for {days} days; check the source, and that `nightly` runs"
                )
            elif days < -1:
                found.append(f"the last file came on {manifest.last_arrival}, in the future; check the clock")
        return found

    def of_full_text(self, night: dict[str, Any]) -> list[str]:
        """A short outage needs nobody: the next night makes up for it."""
        pmc = night.get("full_text")
        if not pmc or pmc["runs"] < MOST_RUNS_WITHOUT_PMC:
            return []
        return [f"full texts have failed on {pmc['runs']} runs in a row: {pmc['trouble']}"]

    def of_store(self) -> list[str]:
        snapshot, manifest = self.snapshot, self.snapshot.manifest
        found = [*self._missing_baseline_files(), *DecisionLog(snapshot.root).problems()]
        if missing := snapshot.missing_files():
            found.append(f"{len(missing)} files are missing; `nightly` makes them again from their sources")
        if lost := snapshot.lost_lists():
            found.append(f"{min(lost)} is lost; restore it from a backup, or `nightly` makes it again")
        found += [f"some full texts of {path} are lost; `ingest` it again" for path in manifest.lost_texts]
        inputs = (manifest.settings.model, manifest.settings.encoder, *manifest.settings.genes)
        for path in (path for path in inputs if path and path.startswith("inputs/")):
            if not (snapshot.root / path).exists():
                found.append(f"the store's copy {snapshot.root / path} is gone; restore it from a backup")
        return found + _disk_problems(snapshot.root.uri) if snapshot.root.is_local else found

    @cached_property
    def _records(self) -> list[dict[str, Any]]:
        """The latest runs that have ended, back to the last night."""
        records = []
        for record in islice(runs_backwards(Store(self.snapshot.root)), _MOST_RUNS_READ):
            if record["outcome"] != UNFINISHED or not is_running(record):
                records.append(record)
                if record["command"] == "nightly":
                    break
        return records

    def _failed_runs(self) -> list[str]:
        """A later run of another command does not make up for a failed night."""
        last = {record["command"]: record for record in (*self._records[:1], self.last_night) if record}
        return [
            f"the last `{command}`, of {record['started']}, is on record as {record['outcome']}"
            for command, record in last.items()
            if record["outcome"] != SUCCEEDED
        ]

    def _missing_baseline_files(self) -> list[str]:
        manifest, found = self.snapshot.manifest, []
        is_unconfirmed = manifest.nights and manifest.complete_year != manifest.year
        if is_unconfirmed and (gap := _first_gap(manifest.segments)):
            found.append(
                f"the store lacks file {gap:04} of the {manifest.year} baseline, and so a part of MEDLINE; "
                "mend the mirror or, if that is meant, give --baseline-complete once"
            )
        if any(segment.source.folder == UPDATE for segment in manifest.staged):
            year, gap = manifest.staged[0].source.year, _first_gap(manifest.staged)
            found.append(f"the updates of {year} are held back, as that baseline lacks file {gap or 1:04}")
        return found


def _disk_problems(folder: str) -> list[str]:
    found = []
    if _is_read_only(folder):
        found.append(
            "the store's filesystem is read-only here, so a night can neither run nor say that it failed"
        )
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        found.append("the store's disk is full; `ppi-spark vacuum` reclaims what nothing uses")
    return found


def _first_gap(segments: list[Segment]) -> int | None:
    """The lowest number that is missing among a mirror's numbered files."""
    numbers = {segment.source.number or 0 for segment in segments if segment.source.year}
    if not any(segment.source.folder in (BASELINE, UPDATE) for segment in segments):
        return None
    return min(set(range(1, max(numbers))) - numbers, default=None)


def _is_read_only(folder: str) -> bool:
    """Whether the filesystem is. A user who may only read the store is no problem."""
    path = Path(folder).resolve()
    mounts = [one for one in psutil.disk_partitions(all=True) if path.is_relative_to(one.mountpoint)]
    own = max(reversed(mounts), key=lambda one: len(one.mountpoint), default=None)
    return bool(own and "ro" in own.opts.split(","))

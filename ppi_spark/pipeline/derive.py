"""The one routine that computes results from a store's segments: scores, pairs, methods and mentions."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from ppi_spark.formats.documents import Tally
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.store.files import once, write_parquet
from ppi_spark.store.manifest import ROW_BITS, DataFile, Manifest, Segment
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import REVISION_ID, STORED
from ppi_spark.store.snapshot import Snapshot

# Small segments are worked on together, so that a model's fixed cost for each call is paid once.
BATCH_BYTES = 32 << 20

Results = Mapping[str, Sequence[pa.Table]]
"""For each kind of file, tables of its rows. Each table starts a row group."""


@dataclass(frozen=True)
class Derivation:
    """Some kinds of file, and how to compute them. `compute` is sent to each worker once."""

    description: str
    kinds: tuple[str, ...]
    fingerprint: str
    compute: Callable[[list[Part], Tally], Results]

    def pending(self, snapshot: Snapshot) -> list[Part]:
        parts = snapshot.every_part
        return [p for p in parts if not all(p.segment.has(kind, self.fingerprint) for kind in self.kinds)]


def derive(snapshot: Snapshot, derivation: Derivation, runner: Runner, tally: Tally) -> Manifest:
    """The manifest, with these results for every segment. Work that an earlier run finished is reused."""
    manifest, pending = snapshot.manifest, derivation.pending(snapshot)
    if not pending:
        return manifest
    task = partial(_work_on, manifest.data_folder, runner.share(derivation))
    for counts in runner.map(task, _batches(pending), derivation.description, _size):
        tally.update(counts)
    files = partial(_files, manifest.data_folder, derivation)
    return manifest.with_segments(
        [replace(p.segment, files=p.segment.files | files(p.segment)) for p in pending]
    )


def _files(folder: str, derivation: Derivation, segment: Segment) -> dict[str, DataFile]:
    made_by = derivation.fingerprint
    return {
        kind: DataFile(f"{folder}/{kind}/{made_by}/{segment.name}.parquet", made_by)
        for kind in derivation.kinds
    }


def _size(parts: list[Part]) -> int:
    return sum(part.segment.size for part in parts)


def _batches(parts: list[Part]) -> list[list[Part]]:
    """They depend on the segments alone, so a rerun on any cluster finds the ones that were finished."""
    batches: list[list[Part]] = []
    room = -1
    for part in parts:
        if part.segment.size > room:
            batches.append([])
            room = BATCH_BYTES
        batches[-1].append(part)
        room -= part.segment.size
    return batches


def _work_on(folder: str, shared: Shared[Derivation], parts: list[Part]) -> dict[str, int]:
    derivation, root = shared.value, parts[0].root

    def work() -> dict[str, Any]:
        results = derivation.compute(parts, tally := Tally())
        for part in parts:
            for kind, file in _files(folder, derivation, part.segment).items():
                own = (
                    results[kind] if len(parts) == 1 else (_of(part.segment, rows) for rows in results[kind])
                )
                write_parquet(own, STORED[kind], root / file.path)
        return dict(tally)

    name = hashlib.blake2b(" ".join(part.segment.name for part in parts).encode(), digest_size=16).hexdigest()
    return once(root / f"{folder}/{derivation.kinds[0]}/{derivation.fingerprint}/{name}.json", work)


def _of(segment: Segment, rows: pa.Table) -> pa.Table:
    return rows.filter(rows[REVISION_ID].to_numpy() >> ROW_BITS == segment.first_revision >> ROW_BITS)

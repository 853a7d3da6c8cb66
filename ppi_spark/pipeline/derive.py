"""The one routine that computes results from a store's segments: scores, pairs, methods and mentions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ppi_spark.formats.documents import Tally
from ppi_spark.spark.runner import Runner, Shared, in_batches
from ppi_spark.store.files import marker_name, once, write_each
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
    batches = in_batches(pending, _size, BATCH_BYTES)
    for counts in runner.map(task, batches, derivation.description, lambda parts: _size(*parts)):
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


def _size(*parts: Part) -> int:
    return sum(part.segment.size for part in parts)


def _work_on(folder: str, shared: Shared[Derivation], parts: list[Part]) -> dict[str, int]:
    derivation, root = shared.value, parts[0].root

    def work() -> dict[str, Any]:
        results = derivation.compute(parts, tally := Tally())
        files = [_files(folder, derivation, part.segment) for part in parts]
        write_each(
            (tables, STORED[kind], root / own[kind].path)
            for kind in derivation.kinds
            for own, *tables in zip(files, *(_by_part(rows, parts) for rows in results[kind]), strict=True)
        )
        return dict(tally)

    name = marker_name(part.segment.name for part in parts)
    return once(root / f"{folder}/{derivation.kinds[0]}/{derivation.fingerprint}/{name}", work)


def _by_part(rows: pa.Table, parts: list[Part]) -> list[pa.Table]:
    if len(parts) == 1:
        return [rows]
    owners = rows[REVISION_ID].to_numpy() >> ROW_BITS
    order = np.argsort(owners, kind="stable")
    rows, own = rows.take(order), [part.segment.first_revision >> ROW_BITS for part in parts]
    starts, ends = (np.searchsorted(owners[order], own, side) for side in ("left", "right"))
    return [rows[start:end] for start, end in zip(starts, ends, strict=True)]

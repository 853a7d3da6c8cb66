"""Works out which rows are current, from their keys alone and one range of record ids at a time."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.revisions import current_rows
from ppi_spark.storage import Location
from ppi_spark.store import superseded
from ppi_spark.store.files import read_parquet
from ppi_spark.store.manifest import Manifest, Segment
from ppi_spark.store.schemas import REVISION_ID
from ppi_spark.store.superseded import Bits

RANGE_ROWS = 1_000_000
DELETED = "articles deleted"
RESTORED = "articles shown again"


@dataclass(frozen=True)
class IdRange:
    """Record ids from `lowest` to `highest`, and the segments that may hold some, in order."""

    lowest: int
    highest: int
    segments: list[Segment]
    new: frozenset[str]  # Names. Only the ids in these segments can change...
    every_id: bool  # ...unless a segment was taken away.


@dataclass(frozen=True)
class Flips:
    flips: dict[str, Bits]  # For each segment's name, the rows that appear or vanish
    tally: Tally


def id_ranges(segments: list[Segment], new: frozenset[str], every_id: bool, slots: int) -> list[IdRange]:
    """Ranges of about RANGE_ROWS rows that can change, and more ranges if that leaves cores idle.

    A range reads the keys of each segment that may hold its ids, and an update file may hold any.
    So a night's few ids get no more ranges than there are cores, however large the store is.
    """
    filled = [segment for segment in segments if segment.rows]
    changing = [segment for segment in filled if every_id or segment.name in new]
    if not changing:
        return []
    share = max(RANGE_ROWS, sum(segment.rows for segment in filled) // slots + 1)
    starts = sorted({*_range_starts(changing, RANGE_ROWS), *_range_starts(filled, share)})
    end = max(segment.id_quantiles[-1] for segment in filled) + 1
    ranges = []
    for lowest, after in pairwise([*starts, end]):
        inside = [segment for segment in filled if segment.may_hold(lowest, after - 1)]
        new_inside = new.intersection(segment.name for segment in inside)
        if new_inside or (every_id and inside):
            ranges.append(IdRange(lowest, after - 1, inside, new_inside, every_id))
    return ranges


def _range_starts(segments: list[Segment], rows_each: int) -> list[int]:
    marks = np.concatenate([segment.id_quantiles for segment in segments])
    rows = np.concatenate([np.full(len(s.id_quantiles), s.rows / len(s.id_quantiles)) for s in segments])
    order = np.argsort(marks)
    _, firsts = np.unique(np.cumsum(rows[order]) // rows_each, return_index=True)
    return marks[order][firsts].tolist()


def find_changes(root: Location, superseded_file: Location | None, ids: IdRange) -> Flips:
    keys_of = partial(_keys, root, superseded_file, ids)
    new = {s.name: keys_of(s) for s in ids.segments if s.name in ids.new}
    touched = None if ids.every_id else np.sort(pa.concat_tables(new.values())["record_id"].to_numpy())
    tables = [new[s.name] if s.name in new else keys_of(s, touched) for s in ids.segments]
    keys = pa.concat_tables(tables)
    record_id, deleted, was_shown, row = (
        keys[name].to_numpy() for name in ("record_id", "deleted", "shown", "row")
    )
    shown = current_rows(record_id, keys["version"].to_numpy(), deleted)

    owner = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    changed = np.flatnonzero(shown != was_shown)
    by_owner = np.split(row[changed], np.searchsorted(owner[changed], np.arange(1, len(tables))))
    flips = {
        segment.name: np.packbits(np.bincount(rows) > 0)
        for segment, rows in zip(ids.segments, by_owner, strict=True)
        if len(rows)
    }
    is_new = np.array([segment.name in new for segment in ids.segments])[owner]
    expected = distinct(record_id[was_shown | (is_new & ~deleted)])
    kept = int(among(record_id[shown], expected).sum())
    return Flips(flips, Tally({DELETED: len(expected) - kept, RESTORED: int(shown.sum()) - kept}))


def apply_changes(root: Location, manifest: Manifest, changes: list[Flips]) -> Manifest:
    flips = defaultdict(list)
    for change in changes:
        for name, bits in change.flips.items():
            flips[name].append(bits)
    return superseded.with_flips(root, manifest, flips)


def _keys(
    root: Location,
    superseded_file: Location | None,
    ids: IdRange,
    segment: Segment,
    touched: Ids | None = None,
) -> pa.Table:
    """In the order of the source file, which decides between two records of one article."""
    file = root / segment.files["articles"].path
    keys = read_parquet(file, ["record_id", "version", "deleted", REVISION_ID])
    record_id = keys["record_id"].to_numpy()
    wanted = (ids.lowest <= record_id) & (record_id <= ids.highest)
    if touched is not None:
        wanted &= among(record_id, touched)
    keys = keys.filter(wanted).sort_by(REVISION_ID)
    rows = superseded.rows_in_segment(keys)
    shown = superseded.current_rows(superseded_file, segment)[rows]
    return keys.append_column("row", pa.array(rows)).append_column("shown", pa.array(shown))

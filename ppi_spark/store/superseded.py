"""Reads and writes the table of revisions that are not current, and reads that of covered articles."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Ids
from ppi_spark.formats.batching import gathered
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet, row_groups, write_parquet
from ppi_spark.store.manifest import ROW_BITS, Manifest, Segment
from ppi_spark.store.schemas import REVISION_ID, SUPERSEDED

Bits = NDArray[np.uint8]
"""A packed bit for each row of a segment. Those past its end are 0."""

_GROUP_BYTES = 512 << 10
_ROW_MASK = (1 << ROW_BITS) - 1


def current_rows(file: Location | None, segment: Segment) -> Flags:
    """For each row of a segment, whether it is current."""
    if not file or segment.current in (0, segment.rows):
        return np.full(segment.rows, segment.current > 0)
    return ~_unpacked(_by_segment(file)[segment.first_revision], segment)


@lru_cache(2)
def covered_ids(file: Location) -> Ids:
    return read_parquet(file, ["record_id"])["record_id"].to_numpy()


def rows_in_segment(table: pa.Table) -> Ids:
    """The place of each row's record in its segment."""
    return table[REVISION_ID].to_numpy() & _ROW_MASK


def with_flips(root: Location, manifest: Manifest, flips: Mapping[str, Sequence[Bits]]) -> Manifest:
    """Write the table again. `flips` has, for a segment's name, the rows that appear or vanish."""
    old, segments = root / manifest.superseded if manifest.superseded else None, []

    def tables() -> Iterator[pa.Table]:
        for segment in sorted(manifest.segments + manifest.texts, key=attrgetter("first_revision")):
            changes = (_unpacked(bits, segment) for bits in flips.get(segment.name, ()))
            current = np.logical_xor.reduce([current_rows(old, segment), *changes])
            segments.append(replace(segment, current=int(np.count_nonzero(current))))
            yield pa.table([segment.first_revision + np.flatnonzero(~current)], schema=SUPERSEDED)

    path = f"{manifest.data_folder}/superseded/{uuid.uuid4().hex}.parquet"
    write_parquet(gathered(tables(), _GROUP_BYTES), SUPERSEDED, root / path)
    return replace(manifest.with_segments(segments), superseded=path)


def _unpacked(bits: Bits, segment: Segment) -> Flags:
    return np.unpackbits(bits, count=segment.rows).view(bool)


@lru_cache(2)
def _by_segment(file: Location) -> dict[int, Bits]:
    """One bit for each row, so that a process reads the table once and holds 5 MB for all of MEDLINE."""
    found: dict[int, Bits] = {}
    for table in row_groups(file):
        ids = table[REVISION_ID].to_numpy()
        for own in np.split(ids, np.flatnonzero(np.diff(ids >> ROW_BITS)) + 1):
            first, bits = int(own[0]) & ~_ROW_MASK, np.packbits(np.bincount(own & _ROW_MASK) > 0)
            # The table is sorted, so what an earlier row group gave for this segment is no longer.
            earlier = found.get(first, bits[:0])
            bits[: len(earlier)] |= earlier
            found[first] = bits
    return found

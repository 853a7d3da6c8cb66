"""Reads and writes the store's Parquet files, and remembers finished work."""

import hashlib
import json
import math
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ppi_spark.errors import DamagedError, InputError, MissingFileError
from ppi_spark.storage import Location
from ppi_spark.store.schemas import REVISION_ID, STORED

# Small enough that fetching one article reads little else.
ROW_GROUP_ROWS = 8192
_REPETITIVE = [
    "journal",
    "journal_title",
    "year",
    "version",
    "text",
    "name",
    "section",
    "licence",
    "source",
] + [f"{column}.list.element" for column in ("languages", "publication_types", "mesh")]
# Engines skip row groups by these columns. Statistics on text would only swell the footer.
_WITH_STATISTICS = [REVISION_ID, "record_id", "pmid", "score", "relevant", "year", "published", "entered"]
_WRITES_AT_ONCE = 4
_SEAL = b"CRC:"
_HAS_SOURCE = re.compile(rf"/data/\d+/({'|'.join(STORED)}|superseded|covered|announced)/|/nights/\d+-\w+/")


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: Location) -> None:
    """Each table starts a row group. The file appears only if every table was written."""
    _publish(_encoded(tables, schema), file)


def write_each(files: Iterable[tuple[Iterable[pa.Table], pa.Schema, Location]]) -> None:
    """As `write_parquet` for each. The next is encoded while the last few wait for the disk or bucket."""
    with ThreadPoolExecutor(_WRITES_AT_ONCE) as pool:
        writes: deque[Future[None]] = deque()
        for tables, schema, file in files:
            writes.append(pool.submit(_publish, _encoded(tables, schema), file))
            if len(writes) > _WRITES_AT_ONCE:
                writes.popleft().result()
        for write in writes:
            write.result()


def _encoded(tables: Iterable[pa.Table], schema: pa.Schema) -> memoryview:
    content = pa.BufferOutputStream()
    with pq.ParquetWriter(
        content,
        schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=_REPETITIVE,
        write_statistics=_WITH_STATISTICS,
        column_encoding={REVISION_ID: "DELTA_BINARY_PACKED"},
        write_page_checksum=True,
    ) as writer:
        for table in filter(len, tables):
            writer.write_table(table, ROW_GROUP_ROWS)
    return memoryview(content.getvalue())


def _publish(parquet: memoryview, file: Location) -> None:
    """Parquet has checksums only for pages. The footer's goes just before it, where no reader looks."""
    footer = parquet[-8 - int.from_bytes(parquet[-8:-4], "little") :]
    with file.publish() as partial, partial.open("wb") as stream:
        stream.writelines([parquet[: -len(footer)], _SEAL, zlib.crc32(footer).to_bytes(4), footer])


@contextmanager
def open_parquet(file: Location) -> Iterator[pq.ParquetFile]:
    try:
        with file.open() as stream:
            yield pq.ParquetFile(stream, metadata=_checked_footer(stream), page_checksum_verification=True)
    except (MissingFileError, pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, PermissionError | MemoryError):
            raise
        cause = "it is missing" if isinstance(error, MissingFileError) else str(error).strip()
        if _HAS_SOURCE.search(file.uri):
            remedy = "`nightly --verify` makes it again, as does `ingest --verify` with its source"
            raise DamagedError(f"{file} cannot be read: {cause}; {remedy}") from None
        raise InputError(f"{file} cannot be read: {cause}; restore it from a backup") from None


def read_parquet(file: Location, columns: list[str] | None = None) -> pa.Table:
    with open_parquet(file) as parquet:
        return _with_rows(parquet.read(columns), parquet.metadata.num_rows)


def row_groups(file: Location) -> Iterator[pa.Table]:
    """A file's rows, in the bounded batches in which they were written."""
    with open_parquet(file) as parquet:
        for group in range(parquet.num_row_groups):
            yield read_group(parquet, group, None)


def read_group(parquet: pq.ParquetFile, group: int, columns: list[str] | None) -> pa.Table:
    table = parquet.read_row_group(group, columns, use_threads=False)
    return _with_rows(table, parquet.metadata.row_group(group).num_rows)


def highest(parquet: pq.ParquetFile, group: int, column: str) -> float:
    """The most that a row group's statistics allow for a column of numbers."""
    place = next(at for at in range(parquet.metadata.num_columns) if parquet.schema.column(at).path == column)
    known = parquet.metadata.row_group(group).column(place).statistics
    return known.max if known and known.has_min_max else math.inf


def require_whole(file: Location) -> None:
    """Read every page, so that one without its checksum raises an error."""
    for _ in row_groups(file):
        pass


def is_whole(file: Location) -> bool:
    with suppress(InputError):
        require_whole(file)
        return True
    return False


def _with_rows(table: pa.Table, expected: int) -> pa.Table:
    """No checksum covers the count in a page's header."""
    if len(table) != expected:
        raise OSError(f"it gave {len(table)} rows of {expected}")
    return table


def _checked_footer(file: pa.NativeFile) -> pq.FileMetaData:
    """A table that another writer made has no seal, and is taken as it is."""
    end = file.size()
    length = 8 + int.from_bytes(file.read_at(4, max(0, end - 8)), "little")
    tail = file.read_at(min(end, 8 + length), max(0, end - length - 8))
    if tail.startswith(_SEAL) and tail[4:8] != zlib.crc32(tail[8:]).to_bytes(4):
        raise OSError("its footer has the wrong checksum")
    return pq.read_metadata(pa.BufferReader(tail))


def marker_name(inputs: Iterable[str]) -> str:
    """For the marker of one piece of work on several inputs."""
    return hashlib.blake2b(" ".join(inputs).encode(), digest_size=16).hexdigest() + ".json"


def once(marker: Location, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Do the work and record its answer last, or give the answer that an earlier run recorded.

    The marker's name must hold the checksum of the input and the fingerprint of the settings.
    Dataclasses in the answer come back as dictionaries.
    """
    with suppress(InputError, ValueError):  # It is missing, or damaged.
        return json.loads(marker.read_bytes())
    answer = json.dumps(work(), default=vars).encode()
    marker.write_bytes(answer)
    return json.loads(answer)

"""The files of the decision log: numbered Parquet files with checksums, and a note of the last number."""

import hashlib
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ppi_spark.curation.verdicts import DECISIONS
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

FORMAT_VERSION = 2
LOGGED = pa.schema(
    [
        *DECISIONS,
        ("sheet", pa.string()),  # The name of the file that the row came in.
        ("origin", pa.string()),
        ("unnamed", pa.bool_()),  # The file named no curator, so one was assumed.
        ("save", pa.int64()),  # The number of the file that first held the row.
    ]
)
# The values of `origin`, which say where a row's time came from.
DATED = "dated"  # It came with a date and a time.
DAY = "day"  # It came with only a date, and was given a time within that day.
UNDATED = "undated"  # It came with neither, and has the time at which its file was saved.
REPEAT = "repeat"  # Undated, and no decision: it only notes that this sheet too held the standing answer.
FORMAT_1 = "format 1"  # Release 0.1.0 logged it, and did not say.

_FORMAT_1_COLUMNS = pa.schema(list(DECISIONS)[:5])
_FORMAT_1_CHECKPOINT = 50
_CHECKSUM, _BLANK = b"ppi-spark sha256 ", b"0" * 64
_MOST_PROBES = 20


class BadFileError(InputError):
    """A file of the log is lost or damaged."""

    def __init__(self, file: Location, state: str) -> None:
        super().__init__(
            f"{file} is {state}. Restore it from a backup. Without one, run `ppi-spark decide --repair`, "
            "which keeps all that the other files hold, and give the curators' files to `decide` again"
        )


class LogFile(NamedTuple):
    """The LOGGED rows of the saves from `first` to `number`."""

    first: int
    number: int
    rows: pa.Table
    version: int = FORMAT_VERSION


@dataclass(frozen=True)
class LogFiles:
    store: Location

    def location(self, number: int) -> Location:
        return self.store / f"decisions/{number:08}.parquet"

    def read(self, number: int) -> LogFile:
        location = self.location(number)
        try:
            content = location.read_bytes()
        except InputError:
            if location.exists():
                raise
            raise BadFileError(location, "lost") from None
        try:
            return _decoded(content, number, location)
        except (pa.ArrowException, OSError, ValueError, KeyError):
            raise BadFileError(location, "damaged") from None

    def write(self, file: LogFile, replace: bool = False) -> None:
        self.location(file.number).write_bytes(_encoded(file), replace)

    def listed(self) -> list[int]:
        found = (re.fullmatch(r"(\d{8})\.parquet", file.name) for file in (self.store / "decisions").list())
        return [int(name[1]) for name in found if name]

    def last(self) -> int:
        """The number of the newest file, even if it is lost. A long log is too slow to list every time."""
        if noted := self.noted():
            for number in range(noted, noted + _MOST_PROBES):
                if not self.location(number + 1).exists():
                    return number
        return max([noted, *self.listed()])

    def noted(self) -> int:
        """The last number that a writer noted, or 0 if the note is missing or damaged."""
        try:
            content = self._note.read_bytes()
        except InputError:
            return 0
        number = content.partition(b" ")[0]
        return int(number) if number.isdigit() and content == _note_text(int(number)) else 0

    def note(self, number: int) -> None:
        self._note.write_bytes(_note_text(number))
        # This may have replaced the note of a quicker writer.
        if self.location(number + 1).exists():
            self.note(self.last())

    @property
    def _note(self) -> Location:
        """The file of the last number. It is outside the folder, so that the folder's loss shows too."""
        return self.store / "decisions.last"


def as_logged(rows: pa.Table, constants: Mapping[str, Any]) -> pa.Table:
    """A column that `rows` lack takes its constant, or else is null."""
    columns = [
        rows[field.name]
        if field.name in rows.column_names and field.name not in constants
        else pa.repeat(pa.scalar(constants.get(field.name), field.type), len(rows))
        for field in LOGGED
    ]
    return pa.table(columns, schema=LOGGED)


def _note_text(number: int) -> bytes:
    return b"%d %08x\n" % (number, zlib.crc32(b"%d" % number))


def _encoded(file: LogFile) -> bytes:
    """The footer holds the checksum of the whole file, taken with zeros in its own place."""
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, LOGGED, compression="zstd", store_schema=False) as writer:
        writer.write_table(file.rows)
        saves = {"first_save": str(file.first), "last_save": str(file.number)}
        writer.add_key_value_metadata(
            {"format_version": str(FORMAT_VERSION), **saves, "checksum": _CHECKSUM + _BLANK}
        )
    return _with_checksum(sink.getvalue().to_pybytes())


def _with_checksum(content: bytes) -> bytes:
    head, label, rest = content.rpartition(_CHECKSUM)
    tail = rest[len(_BLANK) :]
    return head + label + hashlib.sha256(head + label + _BLANK + tail).hexdigest().encode() + tail


def _decoded(content: bytes, number: int, location: Location) -> LogFile:
    is_checked = _with_checksum(content) == content
    if _CHECKSUM in content and not is_checked:
        raise ValueError("wrong checksum")
    parquet = pq.ParquetFile(pa.BufferReader(content))
    footer = parquet.metadata.metadata or {}
    version = int(footer[b"format_version"])
    if version == 1:
        rows = parquet.read(use_threads=False)
        rows.validate(full=True)
        if rows.schema != _FORMAT_1_COLUMNS or any(column.null_count for column in rows.columns[:4]):
            raise ValueError("wrong columns")
        first = number if number % _FORMAT_1_CHECKPOINT else 1
        return LogFile(first, number, as_logged(rows, {"origin": FORMAT_1, "save": number}), version)
    if is_checked and version != FORMAT_VERSION:
        raise InputError(f"{location} has format {version}; this release reads up to {FORMAT_VERSION}")
    if not is_checked or int(footer[b"last_save"]) != number:
        raise ValueError("no checksum, or another file's content")
    return LogFile(int(footer[b"first_save"]), number, parquet.read(use_threads=False))

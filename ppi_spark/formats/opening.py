"""Opens a user's file as bytes or as text, gzipped or not, and refuses one that would exhaust the memory."""

import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO, cast

from isal import igzip, isal_zlib

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import UnrecognisedFileError as UnrecognisedFileError
from ppi_spark.formats.decoding import decode
from ppi_spark.storage import Location

HEAD_BYTES = 1 << 16
MAX_WHOLE_BYTES = 512 << 20
"""The most that is read of a format that does not stream, counted after unzipping."""
MAX_LINES = 10_000_000
"""Of a text that is read whole."""
MAX_LINE_BYTES = 16 << 20
"""Of a text that is streamed."""
MAX_EXPANSION = 200
"""How many times its size a large file may unzip to. NLM's unzip to under 30 times theirs."""

ZIP_MAGIC = b"PK\x03\x04"

_BLOCK_BYTES = 2 << 20
_LARGE_BYTES = 32 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_XZ_MAGIC = b"\xfd7zXZ\0"
# The stubs of isal give its error as an instance.
_GZIP_FAULTS = EOFError, lzma.LZMAError, igzip.BadGzipFile, cast(type[Exception], isal_zlib.error)
# Each way of compressing has its own error. RuntimeError is for a password or a method that Python lacks.
_ZIP_FAULTS = zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError, RuntimeError


class _Unzipped(io.BufferedIOBase):
    """Reads a stream that unzips `file`, and watches how far it expands."""

    def __init__(self, stream: io.BufferedIOBase, file: BinaryIO, location: Location) -> None:
        self._stream, self._file, self._location = stream, file, location

    def read(self, size: int | None = -1) -> bytes:
        content = self._stream.read(size)
        check_expansion(self._file.tell(), self._stream.tell(), self._location)
        return content


def check_expansion(zipped: int, unzipped: int, location: Location) -> None:
    if unzipped > max(_LARGE_BYTES, zipped * MAX_EXPANSION):
        raise InputError(
            f"{location}: unzips to over the limit of {MAX_EXPANSION} times its size; "
            "if that is right, unzip it first"
        )


@contextmanager
def open_binary(location: Location) -> Iterator[BinaryIO]:
    """The file's content, unzipped if it starts as a gzip or an xz file does."""
    with location.open() as file:
        magic = file.read(len(_XZ_MAGIC))
        file.seek(0)
        if not magic.startswith((_GZIP_MAGIC, _XZ_MAGIC)):
            yield file
            return
        kind, unzip = ("xz", lzma.open) if magic == _XZ_MAGIC else ("gzip", igzip.open)
        try:
            yield cast(BinaryIO, _Unzipped(unzip(file), file, location))
        except _GZIP_FAULTS as error:
            raise InputError(f"{location}: the {kind} data is cut off or damaged: {error}") from None


@contextmanager
def open_zip(location: Location) -> Iterator[zipfile.ZipFile]:
    """Read the members inside the block, where any damage to them becomes an InputError."""
    with location.open() as file:
        try:
            yield zipfile.ZipFile(file)
        except _ZIP_FAULTS as error:
            raise InputError(f"{location}: the zip data is cut off, damaged or locked: {error}") from None


def read_head(location: Location) -> bytes:
    """Enough of the content to tell its format."""
    with open_binary(location) as stream:
        return stream.read(HEAD_BYTES)


def read_whole(location: Location) -> bytes:
    blocks: list[bytes] = []
    size = 0
    with open_binary(location) as stream:
        while block := stream.read(8 << 20):
            blocks.append(block)
            size += len(block)
            if size > MAX_WHOLE_BYTES:
                raise InputError(
                    f"{location}: is over the limit of {MAX_WHOLE_BYTES >> 20} MB for its format; "
                    "split it, or use PubMed XML, JSON lines or Parquet"
                )
    return b"".join(blocks)


def line_blocks(stream: IO[bytes], name: str) -> Iterator[tuple[int, bytes]]:
    """Whole lines, a few megabytes at a time. Each block comes with the number of its first line."""
    first, rest = 1, b""
    while more := stream.read(_BLOCK_BYTES):
        block, newline, rest = (rest + more).rpartition(b"\n")
        if newline:
            yield first, block.removesuffix(b"\r")
            first += block.count(b"\n") + 1
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(f"{name}, line {first}: is over the limit of {MAX_LINE_BYTES >> 20} MB")
    yield first, rest


def read_text(location: Location) -> str:
    """The whole of a file, with every line ending in a line feed."""
    text = decode(read_whole(location), location)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{location}: is over the limit of {MAX_LINES:,} lines for its format; split it")
    return text


def plain(text: str) -> str:
    """Typed text with plain spaces, and with accents composed whichever system saved it."""
    # Files that were joined end to end have byte-order marks in the middle.
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\ufeff", "").replace("\xa0", " "))


def tidy(text: str) -> str:
    return plain(text).strip()

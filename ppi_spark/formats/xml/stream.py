"""Streams chosen fields out of a long XML list of records, as Arrow arrays.

It never reads a DTD and knows only XML's own entities, so nothing is fetched and nothing expands.
"""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import xml_encoding
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.xml import markup, scan
from ppi_spark.formats.xml.markup import PADDING
from ppi_spark.formats.xml.paths import Layout
from ppi_spark.formats.xml.scan import MAX_DEPTH
from ppi_spark.formats.xml.survey import find_stops, lines_and_wide_text
from ppi_spark.formats.xml.text import copy_text
from ppi_spark.kernels import Bytes, string_array
from ppi_spark.vectors.byte_masks import WIDTH

CHUNK_BYTES = 1 << 20
BATCH_BYTES = 16 << 20
MAX_RECORD_BYTES = 64 << 20

_FAULTS = {
    markup.INCOMPLETE: "the XML stops in the middle; the file is cut off",
    markup.BAD_MARKUP: "broken XML markup",
    markup.MISMATCHED_TAG: "an end tag does not match its start tag",
    markup.BAD_ENTITY: "a stray & or an entity that XML itself does not define",
    markup.TOO_DEEP: f"elements are nested more than {MAX_DEPTH} deep",
    markup.BAD_CHARACTER: "a control character that XML forbids",
}
# What may stand around a root element. None of it can run on over a document if its end is missing.
_MISCELLANY = rb"(?:\s|\xef\xbb\xbf|<\?[^<]*?\?>|<!--(?:-?[^-])*+-->|<!DOCTYPE[^<>\[]*(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(_MISCELLANY + rb"<([\w:.-]++)[^<>]*?(/?)>", re.DOTALL)
_NO_MORE = re.compile(_MISCELLANY, re.DOTALL)


def stream_fields(stream: BinaryIO, name: str, layout: Layout) -> Iterator[Fields]:
    """Batches of whole records. Raises InputError, with the line, at the first fault."""
    batch = _TextBatch(0, 0)
    for chunk in _Scanner(stream, name, layout).chunks():
        if not batch.has_room(chunk):
            if batch.count:
                yield batch.as_fields(layout)
            batch = _TextBatch(max(BATCH_BYTES, len(chunk.data)), max(BATCH_BYTES // 16, len(chunk.hits)))
        batch.add(chunk)
    if batch.count:
        yield batch.as_fields(layout)


class _Chunk(NamedTuple):
    """Some whole records that have been checked."""

    data: Bytes
    hits: NDArray[np.int32]
    records: int


class _TextBatch:
    """Gathers the texts of one chunk after another."""

    def __init__(self, size: int, hits: int) -> None:
        self.text, self.ends = np.empty(size, np.uint8), np.empty(hits + 1, np.int32)
        self.field, self.record = np.empty(hits, np.uint8), np.empty(hits, np.int32)
        self.count = self.filled = self.ends[0] = 0

    def has_room(self, chunk: _Chunk) -> bool:
        size = self.ends[self.filled] + self.count + len(chunk.data)
        return size <= len(self.text) and self.filled + len(chunk.hits) <= len(self.field)

    def add(self, chunk: _Chunk) -> None:
        ends, field, record = self.ends[self.filled :], self.field[self.filled :], self.record[self.filled :]
        added = copy_text(chunk.data, chunk.hits, self.text, ends, field, record)
        record[:added] += self.count
        self.count, self.filled = self.count + chunk.records, self.filled + added

    def as_fields(self, layout: Layout) -> Fields:
        text = string_array(self.text, self.ends[: self.filled + 1])
        return Fields(layout.fields, self.count, self.field[: self.filled], self.record[: self.filled], text)


class _Scanner:
    """Feeds the kernel a chunk at a time, and keeps what is left of an unfinished record.

    `pending` is what has been read and not yet used, in UTF-8, with the kernel's PADDING after it.
    """

    def __init__(self, stream: BinaryIO, name: str, layout: Layout) -> None:
        self.stream, self.name, self.layout = stream, name, layout
        self.line, self.has_root = 1, False
        head = stream.read(max(CHUNK_BYTES, 256))
        encoding = xml_encoding(head)
        self.decoder = None if encoding == "utf-8" else codecs.getincrementaldecoder(encoding)()
        self.pending, self.stops = PADDING, np.empty(0, np.int32)
        self._append(head)

    def chunks(self) -> Iterator[_Chunk]:
        # Saved search results are often several whole documents, one after another.
        while root := self._next_root():
            while True:
                is_last, chunk = self._scan()
                yield chunk
                if is_last:
                    break
                if not self._read_more():
                    raise self._fault(_FAULTS[markup.INCOMPLETE], self._size())
            while b">" not in self.pending and self._read_more():
                pass
            end = re.match(rb"</%s\s*>" % re.escape(root), self.pending)
            if not end:
                raise self._fault(_FAULTS[markup.MISMATCHED_TAG], 0)
            self._consume(end.end())

    def _next_root(self) -> bytes | None:
        """Pass the prolog and the root's start tag. None at the end of the file."""
        while True:
            if found := _ROOT.match(self.pending):
                if found[1].decode() not in self.layout.roots:
                    raise self._fault(f"unexpected root element <{found[1].decode()}>", found.start(1))
                self._consume(found.end())
                self.has_root = True
                if not found[2]:
                    return found[1]
            elif len(self.pending) > BATCH_BYTES or not self._read_more():
                if self.has_root and _NO_MORE.fullmatch(self.pending, 0, self._size()):
                    return None
                raise self._fault("text after the root element" if self.has_root else "no root element", 0)

    def _scan(self) -> tuple[bool, _Chunk]:
        """Also says whether the root element ends after the chunk."""
        data = np.frombuffer(self.pending, np.uint8)
        if len(self.stops) < len(data) + WIDTH:
            self.stops = np.empty(len(data) + WIDTH + CHUNK_BYTES, np.int32)
        stops = self.stops[: find_stops(data, self.stops)]
        # A tag takes three bytes at least, and may give an element and an attribute.
        hits = np.empty((min(len(data) // 3, 2 * len(stops)), 4), np.int32)
        status, position, whole_bytes, whole_hits, records = scan.scan(
            data, stops, self.layout.paths, *scan.working_space(), hits
        )
        # Markup that has no tag after it may only be cut short.
        if status > markup.INCOMPLETE and self.pending.find(b"<", position + 1) >= 0:
            raise self._fault(_FAULTS[status], position)
        self._consume(whole_bytes)
        return status == markup.OK, _Chunk(data, hits[:whole_hits], records)

    def _read_more(self) -> bool:
        if self._size() >= MAX_RECORD_BYTES:
            raise self._fault(f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MB", 0)
        # Doubling keeps the rescans of a huge record linear.
        more = self.stream.read(min(max(CHUNK_BYTES, self._size()), MAX_RECORD_BYTES - self._size()))
        self._append(more)
        return bool(more)

    def _append(self, raw: bytes) -> None:
        more = self._decode(self.decoder, raw, self._size()).encode() if self.decoder else raw
        self.pending = b"".join([self.pending[: self._size()], more, PADDING])

    def _size(self) -> int:
        return len(self.pending) - len(PADDING)

    def _decode(self, decoder: codecs.IncrementalDecoder, raw: bytes, position: int) -> str:
        try:
            return decoder.decode(raw)
        except UnicodeDecodeError as error:
            raise self._fault(f"text that is not {error.encoding}", position + error.start) from None

    def _consume(self, size: int) -> None:
        """Pass some bytes, which must be UTF-8."""
        wide = np.empty(size + WIDTH, np.uint8)
        lines, kept = lines_and_wide_text(np.frombuffer(self.pending, np.uint8), size, wide)
        try:
            string_array(wide, np.array([0, kept])).validate(full=True)
        except pa.ArrowInvalid:
            # Arrow checks far faster than Python, but does not say where the fault is.
            self._decode(codecs.getincrementaldecoder("utf-8")(), self.pending, 0)
        self.line, self.pending = self.line + lines, self.pending[size:]

    def _fault(self, what: str, position: int) -> InputError:
        line = self.line + self.pending.count(b"\n", 0, position)
        near = self.pending[position : position + 40].rstrip(b"\0").decode(errors="replace")
        return InputError(f"{self.name}, line {line}: {what}" + (f", at {near!r}" if near else ""))

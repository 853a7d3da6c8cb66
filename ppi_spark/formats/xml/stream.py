"""Streams chosen fields out of a long XML list of records, as Arrow arrays.

It never reads a DTD and knows only XML's own entities, so nothing is fetched and nothing expands.
"""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import xml_encoding
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.xml import markup, scan
from ppi_spark.formats.xml.markup import PADDING
from ppi_spark.formats.xml.paths import Layout
from ppi_spark.formats.xml.scan import FIELD, MAX_DEPTH, RECORD
from ppi_spark.formats.xml.text import copy_text
from ppi_spark.kernels import string_array
from ppi_spark.vectors.byte_masks import WIDTH

CHUNK_BYTES = 1 << 20
BATCH_BYTES = 8 << 20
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
    held: list[tuple[NDArray[np.int32], pa.Array]] = []
    count = size = 0
    for hits, text, records in _Scanner(stream, name, layout).chunks():
        hits[:, RECORD] += count
        held.append((hits, text))
        count, size = count + records, size + text.nbytes + records
        if size >= BATCH_BYTES:
            yield _batch(layout, count, held)
            held, count, size = [], 0, 0
    if count:
        yield _batch(layout, count, held)


def _batch(layout: Layout, count: int, held: list[tuple[NDArray[np.int32], pa.Array]]) -> Fields:
    field, record = (np.concatenate([hits[:, column] for hits, _ in held]) for column in (FIELD, RECORD))
    return Fields(
        layout.fields, count, field.astype(np.int8), record, pa.concat_arrays(text for _, text in held)
    )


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
        self.pending = PADDING
        self._append(head)

    def chunks(self) -> Iterator[tuple[NDArray[np.int32], pa.Array, int]]:
        # Saved search results are often several whole documents, one after another.
        while root := self._next_root():
            while (found := self._scan())[0] == markup.INCOMPLETE:
                yield found[1:]
                if not self._read_more():
                    raise self._fault(_FAULTS[markup.INCOMPLETE], self._size())
            yield found[1:]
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

    def _scan(self) -> tuple[int, NDArray[np.int32], pa.Array, int]:
        data = np.frombuffer(self.pending, np.uint8)
        hits = np.empty((len(data) // 3 + 1, 4), np.int32)
        stack = np.zeros((MAX_DEPTH + 1, 4), np.int64)
        status, position, whole_bytes, whole_hits, records = scan.scan(data, self.layout.paths, stack, hits)
        if status > markup.INCOMPLETE:
            # Markup that has no tag after it may only be cut short.
            if self.pending.find(b"<", position + 1) >= 0:
                raise self._fault(_FAULTS[status], position)
            status = markup.INCOMPLETE
        try:
            string_array(data, np.array([0, whole_bytes])).validate(full=True)
        except pa.ArrowInvalid:
            # Arrow checks far faster than Python, but does not say where the fault is.
            self._decode(codecs.getincrementaldecoder("utf-8")(), self.pending, 0)
        characters, offsets = np.empty(whole_bytes + WIDTH, np.uint8), np.empty(whole_hits + 1, np.int64)
        filled = copy_text(data, hits[:whole_hits], characters, offsets)
        hits = hits[:filled].copy()
        text = string_array(characters[: offsets[filled]].copy(), offsets[: filled + 1])
        self._consume(whole_bytes)
        return status, hits, text, records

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
        self.line += scan.count_lines(np.frombuffer(self.pending, np.uint8), size)
        self.pending = self.pending[size:]

    def _fault(self, what: str, position: int) -> InputError:
        line = self.line + self.pending.count(b"\n", 0, position)
        near = self.pending[position : position + 40].rstrip(b"\0").decode(errors="replace")
        return InputError(f"{self.name}, line {line}: {what}" + (f", at {near!r}" if near else ""))

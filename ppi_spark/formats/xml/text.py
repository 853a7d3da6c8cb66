"""Copies out the text of the fields that `scan` has found."""

import numpy as np
from numpy.typing import NDArray

from ppi_spark.formats.xml import markup
from ppi_spark.formats.xml.markup import AMPERSAND, BANG, LESS, SPACE
from ppi_spark.formats.xml.scan import END, FIELD, RECORD, START
from ppi_spark.kernels import Bytes, lean_kernel
from ppi_spark.vectors.byte_masks import between, copy, first

_CDATA_END_LENGTH = len("]]>")


@lean_kernel
def copy_text(
    data: Bytes,
    hits: NDArray[np.int32],
    text: Bytes,
    ends: NDArray[np.int32],
    fields: Bytes,
    records: NDArray[np.int32],
) -> int:
    """Write each hit's text: no markup, references resolved, runs of white space as one space, trimmed.

    The first goes to `text` at `ends[0]`. Each hit that has text adds its end, its field and its record,
    and is counted. `text` needs room for the hits as they stand, and WIDTH bytes more.
    """
    written, filled = int(ends[0]), 0
    for hit in range(len(hits)):
        begin = written
        at, stop = int(hits[hit, START]), int(hits[hit, END])
        literal_until = 0  # Where the open CDATA section ends
        after_space = True
        while at < stop:
            # Most text needs no change, and is copied many bytes at a time.
            plain = min(_plain_bytes(data, at, after_space), stop - at) if at > literal_until else 0
            if plain:
                copy(data, at, text, written)
                at, written = at + plain, written + plain
                after_space = data[np.uint64(at - 1)] == SPACE
                continue
            character = int(data[np.uint64(at)])
            at += 1
            if at == literal_until + 1 and literal_until:
                at += _CDATA_END_LENGTH - 1
                continue
            if character == LESS and at > literal_until:
                if data[at] == BANG and data[at + 1] == markup.BRACKET:
                    literal_until = markup.skip_special(data, at - 1) - _CDATA_END_LENGTH
                    at += markup.CDATA_START_LENGTH - 1
                else:
                    at = _skip_markup(data, at - 1)
                continue
            if character == AMPERSAND and at > literal_until:
                at, character = markup.read_reference(data, at - 1)
                if character > 127:
                    written, after_space = _write_utf8(text, written, character), False
                    continue
            is_space = character <= SPACE
            text[np.uint64(written)] = max(character, SPACE)
            written += not (is_space & after_space)
            after_space = is_space
        written -= after_space and written > begin
        fields[np.uint64(filled)], records[np.uint64(filled)] = hits[hit, FIELD], hits[hit, RECORD]
        filled += written > begin
        ends[np.uint64(filled)] = written
    return filled


@lean_kernel
def _plain_bytes(data: Bytes, at: int, after_space: bool) -> int:
    """How many bytes, up to WIDTH, come before any markup, or white space other than a lone space."""
    spaces = between(data, at, SPACE, SPACE)
    odd_spaces = (spaces & (spaces << 1 | after_space)) | between(data, at, 0, SPACE - 1)
    return first(odd_spaces | between(data, at, LESS, LESS) | between(data, at, AMPERSAND, AMPERSAND))


@lean_kernel
def _skip_markup(data: Bytes, at: int) -> int:
    """Pass a tag, comment or instruction that `scan` has checked."""
    if data[at + 1] in (BANG, markup.QUESTION):
        return markup.skip_special(data, at)
    while data[at] != markup.GREATER:
        at = (
            markup.skip_past(data, at + 1, data[at], 1)
            if data[at] in (markup.QUOTE, markup.APOSTROPHE)
            else at + 1
        )
    return at + 1


@lean_kernel
def _write_utf8(text: Bytes, at: int, character: int) -> int:
    trailing = 1 + (character > 0x7FF) + (character > 0xFFFF)
    text[at] = (0xFF80 >> trailing & 0xFF) | character >> 6 * trailing
    for index in range(1, trailing + 1):
        text[at + index] = 0x80 | (character >> 6 * (trailing - index) & 0x3F)
    return at + trailing + 1

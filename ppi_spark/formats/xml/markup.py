"""Steps over one piece of XML. Each function returns the position after it, or minus a status.

The data ends in PADDING, whose zeros stop every search. Markup that the data's end cuts short thus looks
like a fault, and it is for the caller to tell the two apart.
"""

import numpy as np

from ppi_spark.kernels import Bytes, lean_kernel
from ppi_spark.vectors.byte_masks import WIDTH, between, first

_PADDING_LENGTH = 2 * WIDTH
PADDING = bytes(_PADDING_LENGTH)

# Why a scan stopped. INCOMPLETE is no fault while more input is to come.
OK, INCOMPLETE, BAD_MARKUP, MISMATCHED_TAG, BAD_ENTITY, TOO_DEEP, BAD_CHARACTER = range(7)

LESS, GREATER, SLASH, BANG, QUESTION, AMPERSAND, SEMICOLON, HASH, EQUALS, SPACE = b"<>/!?&;#= "
QUOTE, APOSTROPHE, BRACKET, DASH, LOWER_X, TAB, NEWLINE, RETURN = b"\"'[-x\t\n\r"
_TWO_DASHES, _CDATA_END, _INSTRUCTION_END = (int.from_bytes(end) for end in (b"--", b"]]>", b"?>"))
_CDATA_KEYWORD = int.from_bytes(b"[CDATA[")
CDATA_START_LENGTH = len("<![CDATA[")
_LONGEST_REFERENCE = 16
_ENTITY_NAMES = np.array([int.from_bytes(name) for name in (b"amp", b"lt", b"gt", b"quot", b"apos")])
_ENTITY_VALUES = np.frombuffer(b"&<>\"'", np.uint8)
_UPPER_A, _UPPER_Z, _LOWER_A, _LOWER_Z, _ZERO, _COLON, _DOT, _UNDERSCORE = b"AZaz0:._"
_DIGIT = np.array([int(chr(b), 16) if chr(b) in "0123456789abcdefABCDEF" else 99 for b in range(256)])


@lean_kernel
def special_bytes(data: Bytes, at: int) -> int:
    """The mask of the bytes that start a tag or a reference, or are forbidden."""
    allowed = between(data, at, TAB, NEWLINE) | between(data, at, RETURN, RETURN)
    forbidden = between(data, at, 0, SPACE - 1) & ~allowed
    return forbidden | between(data, at, LESS, LESS) | between(data, at, AMPERSAND, AMPERSAND)


@lean_kernel
def skip_text(data: Bytes, at: int, stop: int) -> int:
    """Go to the next `stop` or special byte."""
    while True:
        ends = special_bytes(data, at) | between(data, at, stop, stop)
        if ends:
            return at + first(ends)
        at += WIDTH


@lean_kernel
def skip_name(data: Bytes, at: int) -> int:
    """Only names in ASCII, as all of NLM's are. None starts with a digit, a dash or a dot."""
    if data[np.uint64(at)] < _UPPER_A:
        return at
    while True:
        inside = between(data, at, _UPPER_A, _UPPER_Z) | between(data, at, _LOWER_A, _LOWER_Z)
        inside |= between(data, at, _ZERO, _COLON) | between(data, at, DASH, _DOT)
        inside |= between(data, at, _UNDERSCORE, _UNDERSCORE)
        length = first(~inside)
        at += length
        if length < WIDTH:
            return at


@lean_kernel
def skip_spaces(data: Bytes, at: int) -> int:
    while 0 < data[np.uint64(at)] <= SPACE:
        at += 1
    return at


@lean_kernel
def skip_special(data: Bytes, at: int) -> int:
    """Pass a comment, a CDATA section or a processing instruction."""
    if data[at + 1] == QUESTION:
        is_named = skip_name(data, at + 2) > at + 2
        return skip_past(data, at + 2, _INSTRUCTION_END, 2) if is_named else -BAD_MARKUP
    if data[at + 2] == DASH and data[at + 3] == DASH:
        # Two dashes must end a comment. Otherwise one that was left open would hide all up to the next.
        end = skip_past(data, at + 4, _TWO_DASHES, 2)
        if end < 0 or end == len(data) - _PADDING_LENGTH:
            return min(end, -INCOMPLETE)
        return end + 1 if data[end] == GREATER else -BAD_MARKUP
    if _packed(data, at + 2, at + CDATA_START_LENGTH) == _CDATA_KEYWORD:
        return skip_past(data, at + CDATA_START_LENGTH, _CDATA_END, 3)
    return -BAD_MARKUP


@lean_kernel
def skip_past(data: Bytes, start: int, packed: int, length: int) -> int:
    """Pass the next run of `length` bytes that read as the big-endian number `packed`."""
    window = 0
    for at in range(start, len(data) - _PADDING_LENGTH):
        if data[at] < SPACE and data[at] not in (TAB, NEWLINE, RETURN):
            return -BAD_CHARACTER
        window = (window << 8 | data[at]) & ((1 << 8 * length) - 1)
        if window == packed:
            return at + 1
    return -INCOMPLETE


@lean_kernel
def read_reference(data: Bytes, at: int) -> tuple[int, int]:
    """Also returns the character meant. Only XML's own five entities exist, so nothing can expand."""
    end = at + first(between(data, at, SEMICOLON, SEMICOLON)) + 1
    if end > at + _LONGEST_REFERENCE:
        return -BAD_ENTITY, 0
    if data[at + 1] != HASH:
        name = _packed(data, at + 1, min(end - 1, at + 7))
        for entity in range(len(_ENTITY_NAMES)):
            if _ENTITY_NAMES[entity] == name:
                return end, int(_ENTITY_VALUES[entity])
        return -BAD_ENTITY, 0
    value, base = 0, 16 if data[at + 2] == LOWER_X else 10
    for byte in data[at + 2 + (base == 16) : end - 1]:
        if _DIGIT[byte] >= base:
            return -BAD_ENTITY, 0
        value = value * base + _DIGIT[byte]
    allowed = SPACE <= value < 0xD800 or 0xE000 <= value <= 0x10FFFF or value in (TAB, NEWLINE, RETURN)
    return end if allowed else -BAD_ENTITY, value


@lean_kernel
def _packed(data: Bytes, start: int, end: int) -> int:
    """Up to seven bytes as one big-endian number."""
    value = 0
    for byte in data[start:end]:
        value = value << 8 | byte
    return value

"""Checks the markup of some XML, and notes where the wanted fields lie.

Every fault that could change or hide a value is refused. Some that cannot, such as a stray `]]>` in text or
a repeat of an unwanted attribute, are let through.
"""

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO
from ppi_spark.formats.xml import markup
from ppi_spark.formats.xml.markup import AMPERSAND, BAD_MARKUP, GREATER, LESS, SLASH
from ppi_spark.formats.xml.paths import WantedElements
from ppi_spark.kernels import Bytes, Offsets, lean_kernel
from ppi_spark.vectors.byte_masks import WIDTH, between, differing, first, word

MAX_DEPTH = 256

# The columns of a hit: a wanted element, or attribute, and where its content lies.
FIELD, RECORD, START, END = range(4)
# The columns of the stack of open elements.
_NAME, _NAME_END, _NODE, _HIT = range(4)
# The columns of the table of start tags that were read before. Places in a tag count from its start.
_SEEN_AT, _PARENT, _LENGTH, _NAME_LENGTH, _OWN_NODE, _VALUE = range(6)
_SEEN_BITS = 11


def working_space() -> tuple[Offsets, NDArray[np.int32]]:
    """The stack and the table of tags for one call of `scan`."""
    return np.zeros((MAX_DEPTH + 1, 4), np.int64), np.zeros((1 << _SEEN_BITS, 8), np.int32)


@lean_kernel
def scan(
    data: Bytes,
    stops: NDArray[np.int32],
    paths: WantedElements,
    stack: Offsets,
    seen: NDArray[np.int32],
    hits: NDArray[np.int32],
) -> tuple[int, ...]:
    """Check the children of the root element, and note in `hits` where the wanted fields lie.

    Stops at the root's end tag (OK), or where it cannot go on. Returns that status, its position,
    and the bytes, hits and records that belong to whole children.
    """
    end = depth = found = records = whole_bytes = whole_hits = 0
    for stop in stops:
        at = int(stop)
        if at < end:
            continue  # It is inside the last piece of markup.
        if depth == 0:
            whole_bytes, whole_hits = at, found
        mark, top = data[np.uint64(at + 1)], np.uint64(depth)
        if data[np.uint64(at)] != LESS:
            end = markup.read_reference(data, at)[0] if data[at] == AMPERSAND else -markup.BAD_CHARACTER
        elif mark == SLASH:
            if depth == 0:
                return markup.OK, at, whole_bytes, whole_hits, records
            end = _end_tag(data, at + 2, stack[top, _NAME], stack[top, _NAME_END])
            if stack[top, _HIT] >= 0:
                hits[np.uint64(stack[top, _HIT]), END] = at
            depth -= 1
            records += depth == 0 and end > 0
        elif mark in (markup.BANG, markup.QUESTION):
            end = markup.skip_special(data, at)
        elif depth == MAX_DEPTH:
            end = -markup.TOO_DEEP
        else:
            end, name_end, node, value = _recalled_start_tag(data, at, paths, stack[top, _NODE], seen)
            hit = found if node >= 0 and paths.field[np.uint64(node)] >= 0 else -1
            if hit >= 0:
                found = _note(hits, found, paths.field[np.uint64(node)], records, end, end)
            if value > at:
                closing_quote = markup.skip_past(data, value, data[value - 1], 1) - 1
                found = _note(hits, found, paths.attribute_field[node], records, value, closing_quote)
            if end > 0 and data[np.uint64(end - 2)] == SLASH:
                records += depth == 0
            else:
                depth += 1
                top = np.uint64(depth)
                stack[top, _NAME], stack[top, _NAME_END] = at + 1, name_end
                stack[top, _NODE], stack[top, _HIT] = node, hit
        if end < 0:
            return -end, at, whole_bytes, whole_hits, records
    return markup.INCOMPLETE, len(data), whole_bytes, whole_hits, records


@lean_kernel
def _note(hits: NDArray[np.int32], found: int, field: int, record: int, start: int, end: int) -> int:
    row = np.uint64(found)
    hits[row, FIELD], hits[row, RECORD], hits[row, START], hits[row, END] = field, record, start, end
    return found + 1


# Like those of `markup`, the helpers below return the position after what they read, or minus a status.


@lean_kernel
def _recalled_start_tag(
    data: Bytes, at: int, paths: WantedElements, parent: int, seen: NDArray[np.int32]
) -> tuple[int, int, int, int]:
    """As `_start_tag`. Nearly every tag has stood before in the same place, and is then only compared."""
    length = first(between(data, at, GREATER, GREATER))
    key = word(data, max(at + length - 8, 0)) + np.uint64(length + WIDTH * parent)
    slot = key * GOLDEN_RATIO >> np.uint64(64 - _SEEN_BITS)
    length = seen[slot, _LENGTH]
    if length and seen[slot, _PARENT] == parent and _are_equal(data, at, seen[slot, _SEEN_AT], length):
        return (
            at + length,
            at + seen[slot, _NAME_LENGTH],
            int(seen[slot, _OWN_NODE]),
            at + seen[slot, _VALUE],
        )
    end, name_end, node, value = _start_tag(data, at + 1, paths, parent)
    seen[slot, _SEEN_AT], seen[slot, _PARENT], seen[slot, _OWN_NODE] = at, parent, node
    seen[slot, _LENGTH], seen[slot, _NAME_LENGTH], seen[slot, _VALUE] = (
        end - at,
        name_end - at,
        max(value - at, 0),
    )
    return end, name_end, node, value


@lean_kernel
def _start_tag(data: Bytes, at: int, paths: WantedElements, parent: int) -> tuple[int, int, int, int]:
    """Also returns the end of the name, the element's node (or -1), and where a wanted value starts."""
    start, name_end = at, markup.skip_name(data, at)
    if name_end == start:
        return -BAD_MARKUP, 0, -1, 0
    children = range(paths.first_child[parent], paths.first_child[parent + 1]) if parent >= 0 else range(0)
    node, wanted, seen = -1, 0, 0
    for child in children:
        if _spells(data, start, name_end, paths.words, paths.name[child]) and not paths.value[child]:
            node = child
            break
    at = name_end
    while True:
        at = markup.skip_spaces(data, at)
        if data[np.uint64(at)] == GREATER:
            return at + 1, name_end, node, wanted
        if data[np.uint64(at)] == SLASH and data[at + 1] == GREATER:
            return at + 2, name_end, node, wanted
        key = at
        at, key_end, value = _attribute(data, key)
        if at < 0:
            return at, 0, -1, 0
        for child in children:
            if (
                paths.attribute[child]
                and _spells(data, key, key_end, paths.words, paths.attribute[child])
                and _spells(data, start, name_end, paths.words, paths.name[child])
            ):
                bit = 1 << (child - paths.first_child[parent])
                if seen & bit:
                    return -BAD_MARKUP, 0, -1, 0  # The attribute is given twice.
                seen |= bit
                if not paths.value[child]:
                    wanted = value
                elif _spells(data, value, at - 1, paths.words, paths.value[child]) != paths.negated[child]:
                    node = max(node, child)


@lean_kernel
def _attribute(data: Bytes, start: int) -> tuple[int, int, int]:
    """Also returns where the name ends and where the value starts."""
    name_end = markup.skip_name(data, start)
    equals = markup.skip_spaces(data, name_end)
    opening = markup.skip_spaces(data, equals + 1)
    quote = data[np.uint64(opening)]
    if (
        name_end == start
        or data[np.uint64(equals)] != markup.EQUALS
        or quote not in (markup.QUOTE, markup.APOSTROPHE)
    ):
        return -BAD_MARKUP, 0, 0
    at = opening + 1
    while at > 0:
        at = markup.skip_text(data, at, quote)
        if data[np.uint64(at)] == quote:
            return at + 1, name_end, opening + 1
        at = markup.read_reference(data, at)[0] if data[at] == AMPERSAND else -BAD_MARKUP
    return at, 0, 0


@lean_kernel
def _end_tag(data: Bytes, at: int, name: int, name_end: int) -> int:
    if not _are_equal(data, at, name, name_end - name):
        return -markup.MISMATCHED_TAG
    end = at + name_end - name
    if data[np.uint64(end)] != GREATER:
        end = markup.skip_spaces(data, end)
    return end + 1 if data[np.uint64(end)] == GREATER else -markup.MISMATCHED_TAG


@lean_kernel
def _are_equal(data: Bytes, at: int, earlier: int, length: int) -> bool:
    while length > WIDTH and not differing(data, at, data, earlier):
        at, earlier, length = at + WIDTH, earlier + WIDTH, length - WIDTH
    return first(differing(data, at, data, earlier)) >= length


@lean_kernel
def _spells(data: Bytes, start: int, end: int, words: Bytes, spelling: int) -> bool:
    length = end - start
    return (
        first(differing(data, start, words, spelling)) == length and words[np.uint64(spelling + length)] == 0
    )

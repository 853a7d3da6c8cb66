"""Quick passes over all the bytes of some XML, which spare the slower steps its plain text."""

import numpy as np
from numpy.typing import NDArray

from ppi_spark.formats.xml.markup import NEWLINE, special_bytes
from ppi_spark.kernels import Bytes, lean_kernel
from ppi_spark.vectors.byte_masks import WIDTH, between, copy
from ppi_spark.vectors.instructions import count_bits, lowest_bit

_AT_ONCE = 6


@lean_kernel
def find_stops(data: Bytes, stops: NDArray[np.int32]) -> int:
    """Note where each tag, reference and forbidden character starts, and count them.

    The last is in the padding. `stops` needs a place for each byte, and WIDTH more.
    """
    found = 0
    for at in range(0, len(data) - 2 * WIDTH + 1, 2 * WIDTH):
        mask = special_bytes(data, at) | special_bytes(data, at + WIDTH) << WIDTH
        place, found = found, found + count_bits(mask)
        # Writing a few too many costs less than a loop whose length cannot be foreseen.
        while True:
            for step in range(_AT_ONCE):
                stops[np.uint64(place + step)] = at + lowest_bit(mask)
                mask &= mask - 1
            place += _AT_ONCE
            if not mask:
                break
    return found


@lean_kernel
def lines_and_wide_text(data: Bytes, size: int, wide: Bytes) -> tuple[int, int]:
    """Count the line feeds among the first `size` bytes, and copy them to `wide` without most of their ASCII.

    Also returns the copy's length. It is valid UTF-8 only if they are, since ASCII is kept after the rest.
    """
    lines = kept = 0
    was_wide = False
    for at in range(0, size, WIDTH):
        length = min(size - at, WIDTH)
        lines += count_bits(between(data, at, NEWLINE, NEWLINE) & (1 << length) - 1)
        is_wide = between(data, at, 0x80, 0xFF) != 0
        copy(data, at, wide, kept)
        kept += length * (is_wide | was_wide)
        was_wide = is_wide
    return lines, kept

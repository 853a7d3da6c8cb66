"""The vector steps, against plain loops."""

import sys

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppi_spark.vectors.byte_masks import WIDTH, between, copy, differing, first, word
from ppi_spark.vectors.instructions import count_bits


@numba.njit(boundscheck=True)
def look(data, at, low, high, target):
    copy(data, at, target, 1)
    mask = between(data, at, low, high)
    return mask, first(mask), count_bits(mask), differing(data, at, data, 0), word(data, at)


@given(st.binary(min_size=2 * WIDTH), st.integers(0, WIDTH), st.integers(0, 255), st.integers(0, 255))
def test_masks_agree_with_a_loop(content, at, one, other):
    low, high = sorted((one, other))
    window, target = content[at : at + WIDTH], np.zeros(WIDTH + 2, np.uint8)
    inside = [place for place, byte in enumerate(window) if low <= byte <= high]
    assert look(np.frombuffer(content, np.uint8), at, low, high, target) == (
        sum(1 << place for place in inside),
        min(inside, default=WIDTH),
        len(inside),
        sum(1 << place for place, byte in enumerate(window) if byte != content[place]),
        int.from_bytes(window[:8], sys.byteorder),
    )
    assert target.tobytes() == b"\0" + window + b"\0"


@pytest.mark.parametrize("at", [-1, 1])
def test_bounds_checks_cover_the_whole_width(at):
    with pytest.raises(IndexError):
        look(np.frombuffer(bytes(WIDTH), np.uint8), at, 0, 0, np.zeros(WIDTH + 2, np.uint8))

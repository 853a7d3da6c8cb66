"""The vector operations, against NumPy."""

import numpy as np
import pytest

from ppi_spark.kernels import kernel
from ppi_spark.vectors.lanes import above, add, as_rows, highest, load, maximum, store


@kernel
def combine(small, wide, row):
    total = maximum(add(add(load(small, row), load(wide, row)), -3), load(wide, 0))
    store(wide, row, total)
    return highest(total), above(total, -200)


@pytest.mark.parametrize("width", [8, 40])
def test_operations_match_numpy_and_keep_to_their_row(width):
    random = np.random.default_rng(width)
    small, wide = (
        random.integers(-128, 128, (9, width), np.int8),
        random.integers(-900, -130, (9, width), np.int16),
    )
    expected = wide.copy()
    for row in range(1, 8):
        expected[row] = np.maximum(small[row] + wide[row] - 3, wide[0])
        bits = sum(1 << int(lane) for lane in np.flatnonzero(expected[row] > -200))
        assert combine(as_rows(small), as_rows(wide), row) == (expected[row].max(), bits)
        assert wide.tolist() == expected.tolist()

"""From counts to feature values: TF times ML or IDF, in rows of about unit length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32
from ppi_spark.kernels import kernel
from ppi_spark.text.rows import SparseRows
from ppi_spark.triage.families.statistics import TermCounts

# A row's squared length gains this share of a usual row's, or a text with a single known term
# would count as much as a whole abstract that is full of them.
_PADDING_SHARE = 0.5
_LEAST_PADDING = 1e-12
_COUNTS_TOLD_APART = 256
_LOG_COUNTS = np.log(np.maximum(np.arange(_COUNTS_TOLD_APART), 1)).astype(np.float32)


class Weighting(NamedTuple):
    scales: Floats32
    """The ML or IDF of each column."""
    repeat_weight: float = 1.0
    """TF is 1 + this * ln(count)."""
    padding: float = _LEAST_PADDING
    """Added to a row's squared length before the row is divided by that length."""

    @classmethod
    def padded(cls, scales: Floats, statistics: TermCounts, repeat_weight: float) -> "Weighting":
        shares = statistics.documents / statistics.total
        padding = max(_PADDING_SHARE * float(shares @ scales**2), _LEAST_PADDING)
        return cls(scales.astype(np.float32), repeat_weight, padding)

    def apply(self, counts: SparseRows) -> SparseRows:
        """A stored count of zero gives a value of zero, as if it were left out."""
        frequencies = 1 + np.float32(self.repeat_weight) * _LOG_COUNTS
        frequencies[0] = 0
        values = _weigh(counts.offsets, counts.columns, counts.values, self.scales, frequencies, self.padding)
        return counts._replace(values=values)


@kernel
def _weigh(
    offsets: NDArray[np.int64],
    columns: NDArray[np.int32],
    counts: Floats32,
    scales: Floats32,
    frequencies: Floats32,
    padding: float,
) -> Floats32:
    values = np.empty(len(counts), np.float32)
    for row in range(len(offsets) - 1):
        start, end = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        squares = padding
        for at in range(start, end):
            count = min(np.uint32(counts[at]), np.uint32(_COUNTS_TOLD_APART - 1))
            value = frequencies[count] * scales[np.uint32(columns[at])]
            values[at] = value
            squares += value * value
        shrink = np.float32(1 / np.sqrt(squares))
        for at in range(start, end):
            values[at] *= shrink
    return values

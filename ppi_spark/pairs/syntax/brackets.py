"""Where each unit of some sentences stands among their brackets, which need not be balanced."""

from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import Flags, Integers
from ppi_spark.kernels import lean_kernel


class Brackets(NamedTuple):
    depth: Integers
    is_aside: Flags
    """Whether a unit is in brackets that enclose no name."""

    @classmethod
    def of(cls, opens: Flags, closes: Flags, is_name: Flags, opens_sentence: Flags) -> "Brackets":
        brackets = cls(np.zeros(len(opens), np.int64), np.zeros(len(opens), bool))
        _mark(opens, closes, is_name, opens_sentence, *brackets)
        return brackets


@lean_kernel
def _mark(
    opens: Flags, closes: Flags, is_name: Flags, opens_sentence: Flags, depths: Integers, aside: Flags
) -> None:
    depth, opened = 0, -1
    for unit in range(len(opens)):
        if opens_sentence[unit]:
            depth, opened = 0, -1
        if opens[unit]:
            depth, opened = depth + 1, unit
        elif is_name[unit]:
            opened = -1
        elif closes[unit]:
            if opened >= 0:
                for inside in range(opened, unit + 1):
                    aside[inside] = True
            depth, opened = max(depth - 1, 0), -1
        depths[unit] = depth

"""Keys under which the spellings of one name meet: `TNF-α`, `TNF alpha` and `TNFA`."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import GOLDEN_RATIO, Integers
from ppi_spark.kernels import Bytes, Offsets, kernel, text_buffers
from ppi_spark.text.lexicon import HASH_PRIME, HASH_START
from ppi_spark.text.normalise import SPACE, Normalised, normalise

Keys = NDArray[np.int64]

# Symbols shorten Greek letters as on the right. The last few words only pad a name.
_SHORTENED = {
    **{"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k"},
    **{"theta": "q", "zeta": "z", "subunit": " ", "isoform": " "},
}
_LONG = np.array(list(_SHORTENED), "S8").view(np.uint8).reshape(-1, 8)
_SHORT = np.frombuffer("".join(_SHORTENED.values()).encode(), np.uint8)
# Looking at three letters at once makes a hit rare, and so spares mispredicted branches.
_BY_START = np.full((32, 32, 32), -1, np.int8)
_BY_START[tuple(_LONG[:, :3].T & 31)] = np.arange(len(_LONG))


def canonical(names: pa.Array | pa.ChunkedArray) -> Normalised:
    """Lower-case letters, digits and spaces, with one letter for each Greek one."""
    return Normalised(*_shorten(*normalise(names), _BY_START, _LONG, _SHORT))


def name_keys(names: pa.Array | pa.ChunkedArray) -> Keys:
    """A hash of 62 bits that ignores case, spaces, marks and how Greek letters are written."""
    return _hash(*text_buffers(canonical(names).to_arrow()))


def cased_keys(names: pa.Array | pa.ChunkedArray) -> Keys:
    """A hash that ignores only spaces and marks, so `Cat` and `CAT` differ."""
    return _hash(*text_buffers(names))


def paired(first: Integers, second: Integers) -> Keys:
    """One key for two, in which their order counts."""
    mixed = first.astype(np.uint64) * GOLDEN_RATIO
    return (((mixed ^ mixed >> np.uint64(29)) * HASH_PRIME) ^ second.astype(np.uint64)).view(np.int64)


def unordered(first: Keys, second: Keys) -> Keys:
    """One key for two, whichever comes first."""
    return paired(np.minimum(first, second), np.maximum(first, second))


@kernel
def _shorten(
    data: Bytes, offsets: Offsets, by_start: NDArray[np.int8], long: Bytes, short: Bytes
) -> tuple[Bytes, Offsets]:
    out = np.empty(len(data), np.uint8)
    out_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for name in range(len(offsets) - 1):
        at, end = offsets[name], offsets[name + 1]
        while at < end:
            out[size] = data[at]
            row = by_start[data[at] & 31, data[at + 1] & 31, data[at + 2] & 31] if at + 2 < end else -1
            step = 0
            if row >= 0:
                while at + step < end and data[at + step] == long[row, step]:
                    step += 1
                if long[row, step]:
                    step = 0
                else:
                    out[size] = short[row]
            size += 1
            at += max(step, 1)
        out_offsets[name + 1] = size
    return out[:size], out_offsets


@kernel
def _hash(data: Bytes, offsets: Offsets) -> Keys:
    keys = np.empty(len(offsets) - 1, np.int64)
    for name in range(len(keys)):
        value, after_digit, parted = HASH_START, False, False
        for at in range(offsets[name], offsets[name + 1]):
            byte = data[at]
            digit = 48 <= byte <= 57
            if digit or 97 <= byte | 32 <= 122 or byte > 127:
                # CDK1/2 is not CDK12.
                if digit and after_digit and parted:
                    value = (value ^ np.uint64(SPACE)) * HASH_PRIME
                value = (value ^ np.uint64(byte)) * HASH_PRIME
                after_digit, parted = digit, False
            else:
                parted = True
        keys[name] = value >> np.uint64(2) ^ value & np.uint64(3)
    return keys

"""A row of 16-bit scores, one for each label, that a kernel holds in vector registers.

LLVM does not vectorise loops as short as a row of labels, so these few operations name its vector
instructions directly.
"""

from typing import Any, NamedTuple, NewType

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

from ppi_spark.vectors.instructions import as_bits, operation, repeated, vector_address

Lanes = NewType("Lanes", object)
Matrix = NDArray[np.int8] | NDArray[np.int16]

BLOCK = 8
"""The width of a row is a multiple of this."""

_SCORE = ir.IntType(16)


class FixedWidthMatrix(NamedTuple):
    """A matrix whose width is part of its type, so that a kernel is compiled for each width."""

    matrix: Matrix
    blocks: tuple[int, ...]
    """An item for each BLOCK of columns."""


def as_rows(matrix: Matrix) -> FixedWidthMatrix:
    return FixedWidthMatrix(matrix, (0,) * (matrix.shape[1] // BLOCK))


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        # LLVM takes a vector of any other size apart at every branch.
        self.register = ir.VectorType(_SCORE, 1 << (width - 1).bit_length())
        super().__init__(f"Lanes({width})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, lanes.register)


@operation
def load(_: Any, rows: Any, row: Any) -> Any:
    """`rows[row]`, widened to 16 bits."""
    lanes = _LanesType(BLOCK * len(rows[1]))

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = builder.load(_address(context, builder, rows, *arguments), align=1)
        return builder.sext(_resized(builder, stored, lanes.register.count), lanes.register)

    return lanes(rows, types.uintp), write


@operation
def store(_: Any, rows: Any, row: Any, lanes: Any) -> Any:
    """`rows[row] = lanes`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, rows, *arguments[:2])
        builder.store(_resized(builder, arguments[2], lanes.width), address, align=1)

    return types.void(rows, types.uintp, lanes), write


@operation
def add(_: Any, lanes: Any, other: Any) -> Any:
    """`lanes + other`, which is a row or one number."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addend = arguments[1] if other == lanes else repeated(builder, arguments[1], lanes.register.count)
        return builder.add(arguments[0], addend)

    return lanes(lanes, lanes if other == lanes else types.int16), write


@operation
def maximum(_: Any, lanes: Any, other: Any) -> Any:
    """`np.maximum(lanes, other)`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *arguments), *arguments)

    return lanes(lanes, lanes), write


@operation
def highest(_: Any, lanes: Any) -> Any:
    """`lanes.max()`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.vector.reduce.smax.v{lanes.width}i16"
        row = _resized(builder, arguments[0], lanes.width)
        reduce = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_SCORE, [row.type]), name)
        return builder.call(reduce, [row])

    return types.int16(lanes), write


@operation
def above(_: Any, lanes: Any, floor: Any) -> Any:
    """A number whose bit i says that `lanes[i] > floor`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floors = repeated(builder, arguments[1], lanes.register.count)
        bits = as_bits(builder, builder.icmp_signed(">", arguments[0], floors))
        return builder.and_(bits, bits.type((1 << lanes.width) - 1))

    return types.int64(lanes, types.int16), write


def _address(context: Any, builder: Any, kind: Any, rows: Any, row: Any) -> Any:
    matrix, width = kind[0], BLOCK * len(kind[1])
    at = builder.mul(row, row.type(width))
    return vector_address(context, builder, matrix, builder.extract_value(rows, 0), at, width)


def _resized(builder: Any, vector: Any, size: int) -> Any:
    """The first lanes of a vector, or all of them followed by zeros."""
    return builder.shuffle_vector(
        vector, vector.type(None), ir.VectorType(ir.IntType(32), size)([*range(size)])
    )

"""A row of 16-bit scores, one for each label, that a kernel holds in vector registers.

LLVM does not vectorise loops as short as a row of labels, so these few operations name its vector
instructions directly. They work on any processor, and only inside kernels.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, NewType, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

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


def _operation(define: Callable[..., Any]) -> Any:
    """`define` takes the types of the arguments. It gives the signature, and what writes the instructions."""
    return cast(Any, intrinsic(define))


@_operation
def load(_: Any, rows: Any, row: Any) -> Any:
    """`rows[row]`, widened to 16 bits."""
    lanes = _LanesType(BLOCK * len(rows[1]))

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        stored = builder.load(_address(context, builder, rows, *arguments), align=1)
        return builder.sext(_resized(builder, stored, lanes.register.count), lanes.register)

    return lanes(rows, types.uintp), write


@_operation
def store(_: Any, rows: Any, row: Any, lanes: Any) -> Any:
    """`rows[row] = lanes`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, rows, *arguments[:2])
        builder.store(_resized(builder, arguments[2], lanes.width), address, align=1)

    return types.void(rows, types.uintp, lanes), write


@_operation
def add(_: Any, lanes: Any, other: Any) -> Any:
    """`lanes + other`, which is a row or one number."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.add(
            arguments[0], arguments[1] if other == lanes else _spread(builder, arguments[1], lanes)
        )

    return lanes(lanes, lanes if other == lanes else types.int16), write


@_operation
def maximum(_: Any, lanes: Any, other: Any) -> Any:
    """`np.maximum(lanes, other)`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *arguments), *arguments)

    return lanes(lanes, lanes), write


@_operation
def highest(_: Any, lanes: Any) -> Any:
    """`lanes.max()`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.vector.reduce.smax.v{lanes.width}i16"
        row = _resized(builder, arguments[0], lanes.width)
        reduce = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_SCORE, [row.type]), name)
        return builder.call(reduce, [row])

    return types.int16(lanes), write


@_operation
def above(_: Any, lanes: Any, floor: Any) -> Any:
    """A number whose bit i says that `lanes[i] > floor`."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.icmp_signed(">", arguments[0], _spread(builder, arguments[1], lanes))
        bits = builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))
        return builder.and_(bits, bits.type((1 << lanes.width) - 1))

    return types.int64(lanes, types.int16), write


@_operation
def first_lane(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), write


def _address(context: Any, builder: Any, kind: Any, rows: Any, row: Any) -> Any:
    matrix, blocks = kind
    array = context.make_array(matrix)(context, builder, builder.extract_value(rows, 0))
    checked = getattr(config, "BOUNDSCHECK", False)
    first = cgutils.get_item_pointer(context, builder, matrix, array, [row, row.type(0)], boundscheck=checked)
    stored = ir.VectorType(ir.IntType(matrix.dtype.bitwidth), BLOCK * len(blocks))
    return builder.bitcast(first, stored.as_pointer())


def _resized(builder: Any, vector: Any, size: int) -> Any:
    """The first lanes of a vector, or all of them followed by zeros."""
    return builder.shuffle_vector(
        vector, vector.type(None), ir.VectorType(ir.IntType(32), size)([*range(size)])
    )


def _spread(builder: Any, number: Any, lanes: _LanesType) -> Any:
    first = builder.insert_element(lanes.register(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), first.type.count)(None))

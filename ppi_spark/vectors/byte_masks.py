"""Lets a kernel look at 32 bytes in one step. Bit i of a mask is the answer for the byte at `at + i`."""

from typing import Any

from llvmlite import ir
from numba import types

from ppi_spark.kernels import lean_kernel
from ppi_spark.vectors.instructions import as_bits, lowest_bit, operation, repeated, vector_address

WIDTH = 32
"""An array must hold this many bytes from every position that is looked at."""


@operation
def between(_: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """The mask of the bytes from `low` to `high`, both included."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = _load(context, builder, data, *arguments[:2])
        least, most = (repeated(builder, byte, WIDTH) for byte in arguments[2:])
        return as_bits(
            builder, builder.icmp_unsigned("<=", builder.sub(found, least), builder.sub(most, least))
        )

    return types.int64(data, types.intp, types.uint8, types.uint8), write


@operation
def differing(_: Any, data: Any, at: Any, other: Any, other_at: Any) -> Any:
    """The mask of the bytes that are not those of `other` from `other_at` on."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sides = _load(context, builder, data, *arguments[:2]), _load(context, builder, other, *arguments[2:])
        return as_bits(builder, builder.icmp_unsigned("!=", *sides))

    return types.int64(data, types.intp, other, types.intp), write


@operation
def copy(_: Any, data: Any, at: Any, target: Any, target_at: Any) -> Any:
    """Copy WIDTH bytes."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        found = _load(context, builder, data, *arguments[:2])
        builder.store(
            found, vector_address(context, builder, target, arguments[2], arguments[3], WIDTH), align=1
        )

    return types.void(data, types.intp, target, types.intp), write


@operation
def word(_: Any, data: Any, at: Any) -> Any:
    """Eight bytes as one number."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = builder.load(vector_address(context, builder, data, arguments[0], arguments[1], 8), align=1)
        return builder.bitcast(found, ir.IntType(64))

    return types.uint64(data, types.intp), write


@lean_kernel
def first(mask: int) -> int:
    """The place of a mask's first byte, or WIDTH if it has none."""
    return lowest_bit(mask | 1 << WIDTH)


def _load(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.load(vector_address(context, builder, kind, array, at, WIDTH), align=1)

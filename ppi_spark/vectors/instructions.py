"""The pieces from which vector operations are built, and the operations that need no vector."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def operation(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` takes the types of the arguments. It gives the signature, and what writes the instructions.

    Its first parameter is Numba's own, and the kernels that call it leave that out.
    """
    return cast(Callable[..., Any], intrinsic(define))


@operation
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, or 64 if none is."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), write


@operation
def count_bits(_: Any, bits: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), write


@operation
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start loading an item into the cache, to be written, and go on without waiting for it."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        for_writing, keep_near, is_data = word(1), word(3), word(1)
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [address, for_writing, keep_near, is_data])

    return types.void(array, at), write


def vector_address(context: Any, builder: Any, kind: Any, array: Any, at: Any, width: int) -> Any:
    """A pointer to `width` items of a contiguous array, from item `at`. It is checked if kernels are."""
    assert kind.layout == "C"
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for end in (at, builder.add(at, at.type(width - 1))):
            cgutils.do_boundscheck(context, builder, end, view.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.bitcast(builder.gep(view.data, [at]), vector.as_pointer())


def repeated(builder: Any, number: Any, width: int) -> Any:
    """A vector that has the number in every lane."""
    first = builder.insert_element(ir.VectorType(number.type, width)(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, width)(None))


def as_bits(builder: Any, flags: Any) -> Any:
    """A number whose bit i is flag i of a comparison."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))

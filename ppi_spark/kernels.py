"""Compiles Numba kernels, and hands them Arrow's buffers without a copy."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark import __version__
from ppi_spark.start_up import set_up_numba

set_up_numba()

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk where that is possible."""
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that neither makes nor returns an array, and is inlined into the kernels that call it.

    Numba then skips the reference counting that would cost more than a small helper's own work.
    Despite its underscore, `_nrt` is a documented option: see `numba.extending.register_jitable`.
    """
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Function, **options: Any) -> Function:
    # An upgrade leaves the old cache behind, and Numba would load it. Its files go by this name.
    function.__qualname__ += f"_{__version__.replace('.', '_')}"
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # Executors may import from a zip, or have no writable folder: they compile each time.
    if Path(__file__).is_file():
        with contextlib.suppress(RuntimeError):
            compiled.enable_caching()
    return cast(Function, compiled)


def text_buffers(strings: pa.Array | pa.ChunkedArray) -> tuple[Bytes, Offsets]:
    """UTF-8 bytes and offsets: string i is `data[offsets[i]:offsets[i + 1]]`. Nulls are empty.

    The offsets need not start at zero. Both arrays are read-only, so a kernel compiles only once.
    """
    strings = strings.cast(pa.large_string())
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    if strings.null_count:
        strings = strings.fill_null("")
    _, offset_buffer, data_buffer = strings.buffers()
    data = np.frombuffer(data_buffer or b"", np.uint8)
    offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, 8 * strings.offset)
    data.flags.writeable = offsets.flags.writeable = False
    return data, offsets


def string_array(data: Bytes, offsets: NDArray[np.integer]) -> pa.Array:
    """The inverse of `text_buffers`."""
    buffers = pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)

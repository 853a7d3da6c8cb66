"""Sets up the command's own process, which halves a small job's time. A library user's is left alone."""

import atexit
import ctypes
import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Imports make a few hundred thousand objects that last, and the default of 700 scans them again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": (-3, 32 << 20), "MALLOC_TRIM_THRESHOLD_": (-1, 256 << 20)}
"""By default glibc hands a batch's arrays back to the system, and the next batch faults every page in again.

For each of its variables: the number by which `mallopt` knows the same setting, and our value."""

_COMPILING = "Compiling the inner loops, which only a first run does. `ppi-spark prepare` does it ahead."

_is_command = False


def hasten_command() -> None:
    """Only for a process that is all ours: Arrow will not recognise pandas' tables unless it is asked to."""
    global _is_command
    _is_command = True
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows gives a pipe a code page with no Greek letters.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Python would collect everything once more just before the process ends.
    atexit.register(gc.freeze)
    _keep_freed_memory()
    import pyarrow as pa

    # Arrow imports pandas for its first array, only to see whether it was given a Series.
    with _as_if_missing("pandas"):
        pa.array([])


def set_up_numba() -> None:
    """Called when the first kernel is defined, since many commands need no Numba."""
    if not _is_command:
        return
    # Numba would load SciPy's BLAS with its first kernel, only to have it ready for `np.correlate`.
    with _as_if_missing("scipy.linalg"):
        import numba.np.arraymath  # noqa: F401
    from numba.core import event

    class Notice(event.Listener):
        is_due = sys.stderr.isatty()

        def on_start(self, event: object) -> None:
            if self.is_due:
                print(_COMPILING, file=sys.stderr)
            self.is_due = False

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Notice())


def _keep_freed_memory() -> None:
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for parameter, size in MALLOC_SETTINGS.values():
            mallopt(parameter, size)


@contextmanager
def _as_if_missing(module: str) -> Iterator[None]:
    """Inside the block, a library that probes for an optional module does not find it."""
    finder = _Refusal(module)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)


class _Refusal:
    """None in `sys.modules` will not do: Arrow is compiled, and takes that for the module."""

    def __init__(self, module: str) -> None:
        self._module = module

    def find_spec(self, name: str, *_: object) -> None:
        if name == self._module:
            raise ModuleNotFoundError(name=name)

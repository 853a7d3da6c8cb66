"""Files on a filesystem, by their absolute paths. `cloud` has the same functions."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ppi_spark.errors import InputError, SetupError
from ppi_spark.storage.files import FileInfo, partial_name

if TYPE_CHECKING:
    import pyarrow as pa

# How Linux, macOS, Windows and FUSE drivers say that a filesystem lacks an operation.
_CANNOT_WRITE = {errno.ENOSPC, errno.EROFS, errno.EACCES}
_UNSUPPORTED = {errno.EPERM, errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}


def info(path: str) -> FileInfo | None:
    # exists() also knows the errors that Windows gives for a name that no file can have.
    with suppress(FileNotFoundError):
        return _info(Path(path).stat()) if Path(path).exists() else None
    return None


def is_folder(path: str) -> bool:
    return Path(path).is_dir()


def open_file(path: str) -> "pa.NativeFile":
    import pyarrow as pa

    return pa.OSFile(path)


def walk(folder: str, recursive: bool) -> Iterator[tuple[str, FileInfo]]:
    """Each file's path below the folder. Another process may delete any of them meanwhile."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                with suppress(FileNotFoundError):
                    yield entry.name, _info(entry.stat())
            elif recursive and entry.is_dir():
                yield from ((f"{entry.name}/{name}", found) for name, found in walk(entry.path, True))


def delete(path: str) -> None:
    if is_folder(path):
        shutil.rmtree(path)
    else:
        Path(path).unlink(missing_ok=True)


def move(path: str, target: str) -> None:
    Path(path).replace(target)


@contextmanager
def publish(path: str, replace: bool) -> Iterator[Path]:
    target = Path(path)
    _nearest_folder(target.parent)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(partial_name() + target.suffix.lower())
    try:
        yield partial
        # After a power cut, a name must not point at bytes that never reached the disk.
        _flush(partial, os.O_RDWR)
        with suppress(OSError):  # A private file stays private when it is replaced.
            shutil.copymode(target, partial)
        (os.replace if replace else _link)(partial, target)
        if os.name == "posix":  # Windows cannot open a folder.
            _flush(target.parent, os.O_RDONLY)
    except OSError as error:
        if error.errno in _CANNOT_WRITE and error.filename in (None, str(partial)):
            raise OSError(error.errno, os.strerror(error.errno), path) from None
        raise
    finally:
        with suppress(OSError):  # It may be missing, or on a disk that is read-only.
            partial.unlink()


def require_exclusive_create(folder: str) -> None:
    first = _nearest_folder(Path(folder)) / partial_name()
    second = first.with_name(partial_name())
    try:
        first.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, folder) from None
    try:
        _link(first, second)
        second.unlink()
    finally:
        first.unlink()


def _link(file: Path, name: Path) -> None:
    """A hard link is the only portable way to give a whole file a name only if that name is free."""
    try:
        os.link(file, name)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        raise SetupError(
            f"{name.parent} is on a filesystem without hard links, so two runs could overwrite each "
            "other's commits; keep the store on a local disk, on NFS, or at an s3://, gs:// or abfss:// URI"
        ) from None


def _nearest_folder(path: Path) -> Path:
    nearest = next((folder for folder in (path, *path.parents) if folder.exists()), path)
    if not nearest.is_dir():
        raise InputError(f"cannot write in {path}: {nearest} is a file, not a folder")
    return nearest


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:  # Some network filesystems cannot flush a folder.
            raise
    finally:
        os.close(descriptor)


def _info(status: os.stat_result) -> FileInfo:
    return FileInfo(status.st_size, status.st_mtime_ns)

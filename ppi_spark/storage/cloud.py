"""Objects in S3, Google Cloud Storage and Azure, by their URIs. `disk` has the same functions."""

import io
import re
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import ObjectStore

from ppi_spark.errors import SetupError, StorageError
from ppi_spark.storage.clients import client
from ppi_spark.storage.files import FileInfo, partial_name

if TYPE_CHECKING:
    from obstore import ObjectMeta

_MOST_TRIES = 8
_SMALLEST_READ = 1 << 16
# The query of a URL may hold a signature.
_QUERY = re.compile(r"(?<=\w)\?[^\s\"')]+")


def info(uri: str) -> FileInfo | None:
    with _reaching(uri) as (bucket, key), suppress(FileNotFoundError):
        return _info(bucket.head(key)) if key else None
    return None


def is_folder(uri: str) -> bool:
    with _reaching(uri) as (bucket, key):
        return not key or bool(next(iter(bucket.list(key, chunk_size=1)), None))


def open_file(uri: str) -> pa.NativeFile:
    found = info(uri)
    if not found:
        raise FileNotFoundError(uri)
    return pa.PythonFile(io.BufferedReader(_Reader(uri, found.size), _SMALLEST_READ), "r")


def walk(folder: str, recursive: bool) -> Iterator[tuple[str, FileInfo]]:
    """Each object's path below the folder."""
    with _reaching(folder) as (bucket, key):
        objects = bucket.list(key).collect() if recursive else bucket.list_with_delimiter(key)["objects"]
    found = {one["path"].removeprefix(key).lstrip("/"): _info(one) for one in objects}
    # Other tools mark a folder with an empty object named `folder/`, which obstore lists as `folder`.
    folders = {"", *(str(parent) for name in found for parent in PurePosixPath(name).parents)}
    for name, file in found.items():
        may_be_marker = not file.size and not PurePosixPath(name).suffix
        if name not in folders and (not may_be_marker or info(f"{folder}/{name}")):
            yield name, file


def delete(uri: str) -> None:
    below = [] if info(uri) else [name for name, _ in walk(uri, recursive=True)]
    with _reaching(uri) as (bucket, key), suppress(FileNotFoundError):
        bucket.delete([f"{key}/{name}" for name in below] or key)


def move(uri: str, target: str) -> None:
    """Within one bucket."""
    with _reaching(uri) as (bucket, key):
        bucket.rename(key, _split(target)[1])


@contextmanager
def publish(uri: str, replace: bool) -> Iterator[Path]:
    if not replace:
        require_exclusive_create(uri.rpartition("/")[0])
    with tempfile.TemporaryDirectory(prefix="ppi-spark-") as folder:
        partial = Path(folder, partial_name() + PurePosixPath(uri).suffix.lower())
        yield partial
        with _reaching(uri) as (bucket, key):
            if replace:
                bucket.put(key, partial)
            elif not _create(bucket, key, partial.read_bytes()):
                raise FileExistsError(uri)


@cache
def require_exclusive_create(folder: str) -> None:
    probe = f"{folder}/{partial_name()}"
    with _reaching(probe) as (bucket, key):
        is_exclusive = _create(bucket, key, b"1") and not _create(bucket, key, b"2")
        with suppress(BaseError):  # A writer may have no right to delete.
            bucket.delete(key)
    if not is_exclusive:
        raise SetupError(
            f"the server of {folder} ignores If-None-Match, so two runs could overwrite each other's "
            "commits; upgrade it, or keep the store elsewhere"
        )


def _create(bucket: ObjectStore, key: str, content: bytes) -> bool:
    """Write an object unless its key is taken, and say whether it is this call's."""
    writer = uuid.uuid4().hex
    for tries in range(_MOST_TRIES):
        time.sleep(0.1 * tries)
        with suppress(AlreadyExistsError):
            bucket.put(key, content, mode="create", attributes={"writer": writer})
            return True
        # A request whose answer was lost is repeated, and then meets the object that it made.
        # If there is no object, the refusal was for another write under way, which may yet fail.
        with suppress(FileNotFoundError):
            return writer in bucket.get(key, options={"head": True}).attributes.values()
    raise StorageError(f"cannot write {key}: the server keeps saying that another write is under way")


@contextmanager
def _reaching(uri: str) -> Iterator[tuple[ObjectStore, str]]:
    """The client and the key of a URI. Whatever fails in the block becomes a StorageError of one line."""
    bucket, key = _split(uri)
    try:
        yield client(bucket), key
    except (BaseError, FileNotFoundError, ValueError) as error:
        cause = " ".join(str(error).partition("Debug source")[0].split())
        raise StorageError(f"{uri}: {_QUERY.sub('', cause)[:500]}") from None


def _split(uri: str) -> tuple[str, str]:
    scheme, _, bucket, *key = uri.split("/")
    return f"{scheme}//{bucket}", "/".join(key)


def _info(meta: "ObjectMeta") -> FileInfo:
    """To the millisecond, as the stamps of a store's source files have it."""
    return FileInfo(meta["size"], round(meta["last_modified"].timestamp() * 1000) * 10**6)


class _Reader(io.RawIOBase):
    """Unlike obstore's own reader, it fails with StorageError, which nobody takes for a damaged file."""

    def __init__(self, uri: str, size: int) -> None:
        self._uri, self._size, self._position = uri, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = max(0, min(len(buffer), self._size - self._position))
        if count:
            with _reaching(self._uri) as (bucket, key):
                buffer[:count] = memoryview(bucket.get_range(key, start=self._position, length=count))
        self._position += count
        return count

"""A file or a folder, wherever it is."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ppi_spark.errors import ConflictError, MissingFileError, require_extra
from ppi_spark.storage import disk
from ppi_spark.storage.addresses import canonical
from ppi_spark.storage.files import FileInfo, partial_name

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa


@dataclass(frozen=True, order=True)
class Location:
    """An absolute path or a bucket's URI. It holds no credentials, so it is safe to log and to ship."""

    uri: str

    @classmethod
    def parse(cls, given: "str | os.PathLike[str] | Location") -> "Location":
        """The location that a user means by a path, or by a `file://`, `s3://`, `gs://` or `abfss://` URI."""
        return cls(canonical(str(given)))

    def __str__(self) -> str:
        return self.uri

    def __truediv__(self, child: str) -> "Location":
        return Location(f"{self.uri.rstrip('/')}/{child}")

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        """The last extension, in lower case."""
        return Path(self.name).suffix.lower()

    @property
    def parent(self) -> "Location":
        folder = self.uri.rpartition("/")[0]
        return Location(folder if "/" in folder else f"{folder}/")  # A root is `/`, or `C:/`.

    @property
    def is_local(self) -> bool:
        return "://" not in self.uri

    def info(self) -> FileInfo:
        """A file's size, and its time of last change."""
        found = _backend(self).info(self.uri)
        if not found:
            raise MissingFileError(f"{self}: no such file")
        return found

    def exists(self) -> bool:
        return bool(_backend(self).info(self.uri)) or self.is_folder()

    def is_folder(self) -> bool:
        return _backend(self).is_folder(self.uri)

    def open(self) -> "pa.NativeFile":
        """A seekable binary file."""
        try:
            return _backend(self).open_file(self.uri)
        except FileNotFoundError:
            raise MissingFileError(f"{self}: no such file") from None

    def read_bytes(self) -> bytes:
        with self.open() as file:
            return file.read(file.size())

    def listing(self, recursive: bool = False, hidden: bool = False) -> "dict[Location, FileInfo]":
        """The files of a folder, in order of name. Empty if it is missing. Unfinished files are hidden."""
        files = sorted(_backend(self).walk(self.uri, recursive))
        return {self / name: info for name, info in files if hidden or "/." not in f"/{name}"}

    def list(self, recursive: bool = False) -> "list[Location]":
        return [*self.listing(recursive)]

    def delete(self) -> None:
        """Remove a file, or a folder with all that it holds, if it exists. This needs no free space."""
        _backend(self).delete(self.uri)

    def move(self, target: "Location") -> None:
        """Rename a file, within its filesystem or bucket."""
        _backend(self).move(self.uri, target.uri)

    @contextmanager
    def publish(self, replace: bool = True) -> Iterator[Path]:
        """Yield a local path to write. It becomes this file, whole, only if the block succeeds.

        Without `replace`, raise ConflictError if the name is taken, even by a writer racing this one.
        """
        try:
            with _backend(self).publish(self.uri, replace) as partial:
                yield partial
        except FileExistsError:
            raise ConflictError(f"{self} exists already") from None

    def write_bytes(self, content: bytes, replace: bool = True) -> None:
        with self.publish(replace) as partial:
            partial.write_bytes(content)


def _backend(location: Location) -> ModuleType:
    if location.is_local:
        return disk
    require_extra("cloud", f"{location.uri.partition(':')[0]}://", "obstore", "boto3")
    from ppi_spark.storage import cloud

    return cloud


def require_exclusive_create(folder: Location) -> None:
    """Refuse a place where two writers could both create one file. Call it before work that will commit."""
    _backend(folder).require_exclusive_create(folder.uri)


def attach(connection: "duckdb.DuckDBPyConnection", location: Location) -> None:
    """Let a DuckDB connection read the Parquet files under a location by their `uri`."""
    if not location.is_local and not connection.filesystem_is_registered("s3"):
        require_extra("cloud", "SQL on a bucket", "obstore", "fsspec")
        from ppi_spark.storage.sql_files import BucketFiles

        connection.register_filesystem(BucketFiles())


@contextmanager
def passing_folder(parent: Location) -> Iterator[Location]:
    """A hidden folder, deleted when the block ends."""
    folder = parent / partial_name()
    try:
        yield folder
    finally:
        folder.delete()


def claim_output(given: str | Location, overwrite: bool) -> Location:
    """Where a command will write. Call it before any work, so that a refusal is quick."""
    out = Location.parse(given)
    taken = bool(out.list(recursive=True)) if out.is_folder() else out.exists()
    if taken and not overwrite:
        raise ConflictError(f"{out} exists; give --overwrite to replace it")
    return out


def parquet_parts(folder: Location) -> list[Location]:
    """The files that a table's folder holds of ours. Any other file in it is the user's, and stays."""
    return [file for file in folder.list() if file.name.startswith("part-") and file.suffix == ".parquet"]

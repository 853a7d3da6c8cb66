"""Lets DuckDB read buckets through our own clients, so that it needs no extension and no second setup."""

from datetime import datetime
from typing import Any

import pyarrow as pa
from fsspec import AbstractFileSystem

from ppi_spark.storage import cloud
from ppi_spark.storage.addresses import CLOUD_SCHEMES


class BucketFiles(AbstractFileSystem):
    """As much of fsspec's interface as reading Parquet files by their whole URIs takes."""

    protocol = CLOUD_SCHEMES

    def open(self, path: str, mode: str = "rb", **options: Any) -> pa.NativeFile:
        if mode != "rb":
            raise PermissionError(f"{path}: SQL can only read from a bucket")
        return cloud.open_file(path)

    def glob(self, path: str, **options: Any) -> list[str]:
        return [path]

    def unstrip_protocol(self, name: str) -> str:
        return name

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        found = cloud.info(path)
        if not found:
            raise FileNotFoundError(path)
        return {"name": path, "type": "file", "size": found.size, "mtime": found.mtime}

    def modified(self, path: str) -> datetime:
        return self.info(path)["mtime"]

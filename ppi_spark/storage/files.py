"""What disks and buckets have in common."""

import uuid
from datetime import UTC, datetime
from typing import NamedTuple

PARTIAL_PREFIX = ".partial-"


class FileInfo(NamedTuple):
    size: int
    mtime_ns: int

    @property
    def mtime(self) -> datetime:
        return datetime.fromtimestamp(self.mtime_ns / 1e9, UTC)


def partial_name() -> str:
    """A new name for something unfinished, which listings hide."""
    return f"{PARTIAL_PREFIX}{uuid.uuid4().hex}"

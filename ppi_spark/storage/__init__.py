"""Files on a disk or in a cloud's bucket, written so that nobody ever sees half of one."""

from ppi_spark.storage.files import PARTIAL_PREFIX, FileInfo
from ppi_spark.storage.location import (
    Location,
    attach,
    claim_output,
    parquet_parts,
    passing_folder,
    require_exclusive_create,
)

__all__ = [
    "PARTIAL_PREFIX",
    "FileInfo",
    "Location",
    "attach",
    "claim_output",
    "parquet_parts",
    "passing_folder",
    "require_exclusive_create",
]

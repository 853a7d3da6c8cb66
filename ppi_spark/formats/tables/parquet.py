"""Reads a user's Parquet file in batches that are bounded by bytes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import gathered
from ppi_spark.formats.opening import MAX_WHOLE_BYTES, read_whole
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_BATCH_BYTES = 32 << 20
_SHEET_BYTES = 4 << 20
_BATCH_ROWS = 32_768
_PEEK_ROWS = 4096


def stream_parquet(location: Location) -> Iterator[Sheet]:
    with location.open() as file:
        source = file if file.read(4) == b"PAR1" else pa.BufferReader(read_whole(location))
        done = 0
        try:
            parquet = pq.ParquetFile(source)
            names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
            for group in range(parquet.num_row_groups):
                rows = _batch_rows(source, parquet.metadata, group)
                if not rows:
                    raise InputError(
                        f"{location}, row {done + 1}: may hold over the limit of {MAX_WHOLE_BYTES >> 20} MB"
                    )
                for batch in gathered(
                    map(pa.table, parquet.iter_batches(rows, [group], names)), _SHEET_BYTES
                ):
                    batch.validate(full=True)
                    yield Sheet(batch, f"{location}, row", range(done + 1, done + len(batch) + 1))
                    done += len(batch)
        except MemoryError:
            raise InputError(f"{location}: the rows after row {done} do not fit in memory") from None
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{location}: damaged Parquet after row {done}: {error}") from None


def _batch_rows(source: pa.NativeFile, metadata: pq.FileMetaData, group: int) -> int:
    """How many rows are safe to read at once. Parquet stores a repeated text once, and Arrow each time."""
    sizes = metadata.row_group(group)
    stored = 1 + sizes.total_byte_size // max(sizes.num_rows, 1)
    # A group's own metadata on its columns is not used: if that is damaged, Arrow ends the process.
    texts = [column for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    lists = [column.path for column in texts if column.max_repetition_level]
    single = [column.path for column in texts if not column.max_repetition_level]
    encoded = pq.ParquetFile(source, metadata=metadata, read_dictionary=single + lists)
    try:
        # A dictionary comes whole with the first rows, but a list may be long in any row.
        first = islice(encoded.iter_batches(1, [group], single), 1)
        every = encoded.iter_batches(_PEEK_ROWS, [group], lists) if lists else []
        peeks = ([sum(map(_most_bytes, one.columns)) for one in part] for part in (first, every))
        row_bytes = stored + sum(max(peek, default=0) for peek in peeks)
    except OSError:
        # Delta encodings cannot be read so, and damage shows later. No text is longer than its group.
        return min(_BATCH_ROWS, 1 + MAX_WHOLE_BYTES // (2 * sizes.total_byte_size + 1))
    return 0 if row_bytes > MAX_WHOLE_BYTES else min(_BATCH_ROWS, 1 + _BATCH_BYTES // row_bytes)


def _most_bytes(encoded: pa.Array) -> int:
    """Of one row, if each list were the longest, and each text the longest of its dictionary."""
    if pa.types.is_struct(encoded.type):
        return sum(map(_most_bytes, encoded.flatten()))
    if pa.types.is_nested(encoded.type):
        longest = (
            encoded.type.list_size
            if pa.types.is_fixed_size_list(encoded.type)
            else np.diff(encoded.offsets).max(initial=0)
        )
        return int(longest) * _most_bytes(encoded.values)
    if pa.types.is_dictionary(encoded.type):
        return pc.max(pc.binary_length(encoded.dictionary)).as_py() or 0
    return 0

"""Keeps passages in a temporary file while their articles are joined, so that memory stays level."""

import tempfile
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ppi_spark.formats.batching import bounded_slices
from ppi_spark.formats.full_text.passages import FULL_TEXTS, PASSAGE_LIST
from ppi_spark.formats.tables.articles import free_name

PLACE = "\0place in the spool"
"""A column that stands in for `passages`. No table of a user's has that name."""

_SCHEMA = pa.schema([FULL_TEXTS.field("passages")])
_IN_MEMORY_BYTES = _BATCH_BYTES = 32 << 20


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._starts = [0]

    def close(self) -> None:
        self._file.close()

    def add(self, passages: pa.ChunkedArray) -> pa.Array:
        """The PLACE of each article's passages, or null if it has none."""
        first = len(self._starts) - 1
        for article in pa.table([passages], _SCHEMA).to_batches(1):
            self._starts.append(self._starts[-1] + self._file.write(article.serialize()))
        return pa.array(first + np.arange(len(passages)), mask=passages.is_null().to_numpy())

    def restored(self, documents: pa.Table) -> Iterator[pa.Table]:
        """The documents with `passages` for PLACE, some hundreds of full texts at a time."""
        sizes = pa.array(np.diff(self._starts)).take(documents[PLACE]).fill_null(0).to_numpy()
        documents = documents.rename_columns(
            [
                free_name(name, documents.column_names) if name == "passages" else name
                for name in documents.column_names
            ]
        )
        for batch in bounded_slices(documents, sizes, _BATCH_BYTES) if len(documents) else [documents]:
            passages = [pa.nulls(0, PASSAGE_LIST), *map(self._read, batch[PLACE].to_pylist())]
            yield batch.drop_columns(PLACE).append_column("passages", pa.concat_arrays(passages))

    def _read(self, place: int | None) -> pa.Array:
        if place is None:
            return pa.nulls(1, PASSAGE_LIST)
        start, stop = self._starts[place : place + 2]
        self._file.seek(start)
        return pa.ipc.read_record_batch(pa.py_buffer(self._file.read(stop - start)), _SCHEMA)[0]

"""Writes results in the format that the output's extension names."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import PurePosixPath

import pyarrow as pa
from isal import igzip

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import gathered
from ppi_spark.formats.output.csv_text import csv_bytes, tsv_bytes
from ppi_spark.formats.output.json_text import json_lines
from ppi_spark.storage import Location

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")
ARTICLE_SUFFIXES = (*TABLE_SUFFIXES, ".json", ".ris")
ANNOTATION_SUFFIXES = (*TABLE_SUFFIXES, ".pubtator", ".xml", ".json", ".bioc")

_BATCH_BYTES = 4 << 20
_ROW_GROUP_BYTES = 16 << 20


def output_suffix(out: Location | None, known: Iterable[str] = ARTICLE_SUFFIXES) -> str:
    """The extension that picks the format. Call it before any work, so that a refusal is quick.

    Standard output, for which `out` is None, takes JSON lines.
    """
    if out is None:
        return ".jsonl"
    suffix = PurePosixPath(out.name.lower().removesuffix(".gz")).suffix
    if suffix not in known:
        raise InputError(
            f"{out}: this result cannot be written as {suffix or 'that'}; use {', '.join(known)}"
        )
    if out.suffix == ".gz" and suffix in (".xlsx", ".parquet", ".html"):
        raise InputError(f"{out}: a {suffix} file cannot be gzipped")
    return suffix


def write_tables(tables: Iterable[pa.Table], schema: pa.Schema, out: Location | None) -> int:
    """Write the columns of `schema`, holding one table at a time, and count the rows."""
    suffix = output_suffix(out, ARTICLE_SUFFIXES if "title" in schema.names else (*TABLE_SUFFIXES, ".json"))
    rows = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal rows
        for table in tables:
            rows += len(table)
            yield table.select(schema.names).cast(schema)

    if out and suffix == ".parquet":
        _write_parquet(counted(), schema, out)
    elif out and suffix == ".xlsx":
        from ppi_spark.formats.output.excel import write_excel

        with out.publish() as path:
            write_excel(_batches(counted()), schema, path)
    else:
        write_pieces(_pieces(_batches(counted()), schema, suffix), out)
    return rows


def write_annotations(
    batches: Iterable[tuple[pa.Table, pa.Table]], schema: pa.Schema, out: Location | None
) -> int:
    """Write mentions or pairs as a table, or within the text as PubTator or BioC, and count them.

    Each batch is some documents, and their rows of `schema`, keyed by `record_id`.
    """
    suffix = output_suffix(out, ANNOTATION_SUFFIXES)
    if suffix in TABLE_SUFFIXES:
        return write_tables((rows for _, rows in batches), schema, out)
    from ppi_spark.formats.output.annotating import annotated_text

    written = 0

    def counted() -> Iterator[tuple[pa.Table, pa.Table]]:
        nonlocal written
        for documents, rows in batches:
            written += len(rows)
            yield documents, rows

    write_pieces((text.encode() for text in annotated_text(counted(), suffix)), out)
    return written


def write_pieces(pieces: Iterable[bytes | pa.Buffer], out: Location | None) -> None:
    """Write a whole file or none of it, gzipped if its name says so."""
    with ExitStack() as stack:
        if out is None:
            file = sys.stdout.buffer
            stack.callback(file.flush)
        else:
            file = stack.enter_context(stack.enter_context(out.publish()).open("wb"))
            if out.suffix == ".gz":
                file = stack.enter_context(igzip.IGzipFile("", "wb", fileobj=file, mtime=0))
        for piece in pieces:
            file.write(memoryview(piece))


def _batches(tables: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    for table in tables:
        step = 1 + _BATCH_BYTES * len(table) // (table.nbytes + 1)
        yield from (batch for batch in table.to_batches(step) if len(batch))


def _pieces(batches: Iterable[pa.RecordBatch], schema: pa.Schema, suffix: str) -> Iterable[bytes | pa.Buffer]:
    if suffix == ".csv":
        return csv_bytes(batches, schema)
    if suffix in (".tsv", ".txt"):
        return tsv_bytes(batches, schema)
    if suffix == ".ris":
        from ppi_spark.formats.output.ris import ris_text

        return ("".join(ris_text(pa.table(batch))).encode() for batch in batches)
    lines = map(json_lines, batches)
    return _json_array(lines) if suffix == ".json" else lines


def _json_array(blocks: Iterable[pa.Buffer]) -> Iterator[bytes]:
    yield b"["
    for number, lines in enumerate(blocks):
        yield (b",\n" if number else b"\n") + lines.to_pybytes().rstrip().replace(b"\n", b",\n")
    yield b"\n]\n"


def _write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, out: Location) -> None:
    import pyarrow.parquet as pq

    with out.publish() as path, pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for table in gathered(tables, _ROW_GROUP_BYTES):
            writer.write_table(table)

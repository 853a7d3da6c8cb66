"""Builds a network of any size, and writes it. Evidence is shuffled by pair, so a hub gene spreads out."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import offsets_of
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import gathered
from ppi_spark.formats.interactions import NETWORK, NEW
from ppi_spark.formats.output.graphml import graphml_bytes
from ppi_spark.formats.output.mitab import mitab_bytes
from ppi_spark.formats.writing import TABLE_SUFFIXES, output_suffix, write_pieces, write_tables
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pairs.network import EDGES, EVIDENCE, edges_of, evidence_of, node_keys, ranked
from ppi_spark.pipeline.export import Selection
from ppi_spark.pipeline.extract import PairSources
from ppi_spark.pipeline.filters import Filters
from ppi_spark.pipeline.questions import Account, PairFinder, store_sources
from ppi_spark.spark.runner import Block, Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.files import row_groups, write_parquet
from ppi_spark.store.part import Part
from ppi_spark.store.snapshot import Snapshot

RECORDS_PER_BUCKET = 250_000
_GATHERED_BYTES = 16 << 20
_BLOCK_ROWS = 2000
_PACKING = pa.ipc.IpcWriteOptions(compression="zstd")
_NOVELTY = {
    True: "new pairs",
    False: "pairs that are curated already",
    None: "pairs that may be curated: `new` is empty",
}

PairsOf = Callable[[Part, Account], pa.Table]


def network_of_documents(
    documents: pa.Table, finder: PairFinder, min_score: float | None, account: Account
) -> Iterator[pa.Table]:
    """The NETWORK of articles that are in memory."""
    pairs = Filters(min_score=min_score).apply(finder.in_documents(documents, account), account.tally)
    evidence = evidence_of(pairs, account.tally)
    return ranked([edges_of(lambda _: [evidence], account.tally)])


def check_extracted_with(snapshot: Snapshot, given: PairSources, for_known: bool) -> None:
    """A store's pairs have their ids already, so other gene files or models would silently do nothing."""
    if not (used := snapshot.manifest.extraction):
        return
    # Beside --known, gene files may be there only to map the curated ids.
    named = replace(given, genes=[]) if for_known and used.genes else given
    if (named.model or named.genes or named.taxon) and (
        used.extractor != store_sources(snapshot, named).extractor.fingerprint
    ):
        raise InputError(
            f"the pairs of {snapshot.root} came from other gene files or models; leave out --genes, "
            f"--taxon and --model, or first give them to `ppi-spark extract --store {snapshot.root}`"
        )


@contextmanager
def network_of_store(
    snapshot: Snapshot, finder: PairFinder | None, filters: Filters, runner: Runner, account: Account
) -> Iterator[Iterator[pa.Table]]:
    """The NETWORK of the store's pairs, or of those that a finder extracts. Read it inside the block."""
    parts = [part for part in snapshot.parts if part.rows]
    # An error in a shuffle's first half would be retried, so a store that is behind is caught here.
    for part in parts:
        if not (finder or part.is_extracted):
            part.interactions()
    pairs_of = partial(_pairs, runner.share(finder) if finder else None, filters)
    buckets = 1 + sum(part.rows for part in parts) // RECORDS_PER_BUCKET
    with runner.scratch_folder(snapshot.root) as scratch:
        split, merge = partial(_split, pairs_of, buckets), partial(_merge, scratch, buckets)
        account.add(*runner.shuffle(split, merge, parts, buckets + 1, "Gathering", lambda part: part.rows))
        files = (scratch / f"{bucket}.parquet" for bucket in range(buckets))
        yield ranked(table for file in files for table in row_groups(file))


def network_suffix(out: Location | None) -> str:
    if out and out.name.lower().removesuffix(".gz").endswith(".mitab.txt"):
        return ".mitab"
    return output_suffix(out, (*TABLE_SUFFIXES, ".json", ".mitab", ".graphml"))


def write_network(
    network: Iterable[pa.Table],
    out: Location | None,
    known: KnownPairs | None,
    min_articles: int,
    account: Account,
) -> int:
    """Write the edges that have enough articles, marked as new or not, and count them."""
    schema, written = NETWORK.append(NEW) if known else NETWORK, 0

    def finished() -> Iterator[pa.Table]:
        nonlocal written
        for edges in network:
            enough = edges["articles"].to_numpy() >= min_articles
            account.tally["gene pairs left out: too few articles"] += int(np.sum(~enough))
            edges = edges.filter(enough)
            if known:
                edges = edges.append_column(NEW, known.is_new(edges))
                for count in edges[NEW.name].value_counts().to_pylist():
                    account.tally[_NOVELTY[count["values"]]] += count["counts"]
            written += len(edges)
            yield edges

    match network_suffix(out):
        case ".mitab":
            write_pieces(mitab_bytes(finished()), out)
        case ".graphml":
            write_pieces(graphml_bytes(finished(), schema, node_keys), out)
        case _:
            write_tables(finished(), schema, out)
    return written


def _pairs(finder: Shared[PairFinder] | None, filters: Filters, part: Part, account: Account) -> pa.Table:
    if finder:
        return finder.value.in_part(part, filters, account)
    return Selection("interactions", filters).from_part(part, account.tally)


def _split(pairs_of: PairsOf, buckets: int, parts: Iterator[Part]) -> Iterator[Block]:
    """The evidence by bucket, and then what was counted, in one more bucket."""
    account = Account()
    each = (evidence_of(pairs_of(part, account), account.tally) for part in parts)
    for evidence in gathered(each, _GATHERED_BYTES):
        bucket_of = evidence["pair"].to_numpy() % buckets
        evidence, offsets = evidence.take(np.argsort(bucket_of)), offsets_of(np.bincount(bucket_of))
        for bucket, (start, stop) in enumerate(pairwise(offsets)):
            for batch in evidence[start:stop].to_batches(_BLOCK_ROWS):
                yield bucket, _packed(batch)
    yield buckets, account.to_json()


def _merge(scratch: Location, buckets: int, bucket: int, blocks: Iterator[bytes]) -> Account:
    account = Account()
    if bucket == buckets:
        account.add(*map(Account.from_json, blocks))
        return account
    # The evidence is read twice, and a hub's may not fit in memory.
    with tempfile.TemporaryFile() as spill:
        sizes = [spill.write(block) for block in blocks]
        edges = edges_of(partial(_unpacked, spill, sizes), account.tally)
    write_parquet([edges], EDGES, scratch / f"{bucket}.parquet")
    return account


def _packed(batch: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema, options=_PACKING) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def _unpacked(spill: IO[bytes], sizes: list[int], columns: list[str]) -> Iterator[pa.Table]:
    spill.seek(0)
    options = pa.ipc.IpcReadOptions(included_fields=[EVIDENCE.get_field_index(name) for name in columns])
    tables = (pa.ipc.open_stream(spill.read(size), options=options).read_all() for size in sizes)
    return gathered(tables, _GATHERED_BYTES)

"""Exact counts of strings or words across a store.

A task sums in a table of bounded size, and sends it on as Arrow blocks, each for one bucket of keys.
A bucket's task adds its blocks up, and writes one file of the family's table and one of its best terms.
The driver picks the best of those, a few files at a time.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.formats.batching import gathered
from ppi_spark.formats.documents import document_text
from ppi_spark.pipeline.features.job import Job, part_size
from ppi_spark.pipeline.features.labels import FITTING, GROUP_NAMES, fitting_counts
from ppi_spark.pipeline.features.tables import SCRATCH, Selected, part_file, statistics_columns, write_part
from ppi_spark.spark.runner import Block, Runner
from ppi_spark.store.files import read_parquet
from ppi_spark.store.part import Part
from ppi_spark.text.counting import DocumentCounter
from ppi_spark.text.lexicon import spell_spans
from ppi_spark.text.normalise import normalised_chunks
from ppi_spark.text.strings import spell_strings
from ppi_spark.text.vocabulary import home_slots
from ppi_spark.triage.families.text_terms import TextTerms

TABLE_BITS = 23
"""256 MB."""
ARTICLES_PER_BUCKET = 40_000
"""A bucket then has no more distinct terms than so many articles do: under four million, in any store."""

_BLOCK_ROWS = 2048
_MERGE_BYTES = 48 << 20
_DRIVER_BYTES = 4 << 20
_WRITE_ROWS = 1 << 17


def count_text(job: Job, family: str, parts: list[Part], runner: Runner) -> tuple[Selected, int]:
    """Write the family's table. Gives its best terms, and how many it has in all."""
    terms = TextTerms(family, job.settings.string_length)
    # Each further character makes strings up to twice as varied.
    variety = 2 ** max(terms.string_length - 7, 0) if terms.keys_spell else 2
    buckets = max(runner.slots, math.ceil(job.sizes.sum() * variety / ARTICLES_PER_BUCKET))
    split, merge = partial(_split, job, terms, buckets), partial(_merge, job, terms)
    distinct = sum(runner.shuffle(split, merge, parts, buckets, f"Counting {family}", part_size))

    best = _schema(terms).empty_table()
    bests = (read_parquet(part_file(job.out / SCRATCH / family, bucket)) for bucket in range(buckets))
    for more in gathered(bests, _DRIVER_BYTES):
        best = _best(job, pa.concat_tables([best, more]))
    statistics = fitting_counts(_counts(best), job.sizes)
    return Selected(_spelt(terms, best), best["key"].to_numpy(), statistics), distinct


def _schema(terms: TextTerms) -> pa.Schema:
    spelling = [] if terms.keys_spell else [("term", pa.string())]
    return pa.schema([("key", pa.int64()), *spelling, *((name, pa.uint32()) for name in GROUP_NAMES)])


def _split(job: Job, terms: TextTerms, buckets: int, parts: Iterator[Part]) -> Iterator[Block]:
    # Words leave half the memory to their spellings. A small store does not need the whole table.
    bits = min(TABLE_BITS - (not terms.keys_spell), (4096 * int(job.sizes.sum())).bit_length())
    counter, spellings = DocumentCounter(bits), list[pa.Array]()
    for batch, groups in job.batches(parts):
        for texts in normalised_chunks(document_text(batch)):
            found = terms.of(texts)
            if len(found.keys) > counter.room:
                yield from _blocks(counter, spellings, terms, buckets)
            if len(found.keys) > counter.room:  # One text is too long for even the empty table.
                counter = DocumentCounter((2 * len(found.keys)).bit_length())
            new, groups = counter.add(found, groups[: texts.height]), groups[texts.height :]
            if not terms.keys_spell:
                spans = terms.spans(texts)
                spellings.append(spell_spans(texts.data, spans.starts[new], spans.ends[new]))
    yield from _blocks(counter, spellings, terms, buckets)


def _blocks(
    counter: DocumentCounter, spellings: list[pa.Array], terms: TextTerms, buckets: int
) -> Iterator[Block]:
    """Empty the counter and the spellings. A bucket is a range of hashes, so it drains as nearly one run."""
    spelt = pa.concat_arrays(spellings) if spellings else pa.array([], pa.string())
    spellings.clear()
    for slots in counter.drain():
        bucket_of = home_slots(slots["key"], 32) * buckets >> 32
        for bucket in np.flatnonzero(np.bincount(bucket_of.astype(np.intp))).tolist():
            own = slots.take(np.flatnonzero(bucket_of == bucket))
            spelling = [] if terms.keys_spell else [spelt.take(own["arrival"])]
            rows = pa.record_batch([own["key"], *spelling, *own["counts"].T], _schema(terms))
            for first in range(0, len(rows), _BLOCK_ROWS):
                yield bucket, rows.slice(first, _BLOCK_ROWS).serialize().to_pybytes()


def _merge(job: Job, terms: TextTerms, bucket: int, blocks: Iterator[bytes]) -> int:
    schema = _schema(terms)
    total = schema.empty_table()
    arrived = (pa.Table.from_batches([pa.ipc.read_record_batch(block, schema)]) for block in blocks)
    for more in gathered(arrived, _MERGE_BYTES):
        total = _summed(pa.concat_tables([total, more]), terms)

    def described(piece: pa.Table) -> pa.Table:
        return pa.table({"term": _spelt(terms, piece), **statistics_columns(_counts(piece), job.sizes)})

    pieces = (total.slice(first, _WRITE_ROWS) for first in range(0, len(total) or 1, _WRITE_ROWS))
    write_part(map(described, pieces), job.out / terms.family, bucket)
    write_part([_best(job, total)], job.out / SCRATCH / terms.family, bucket)
    return len(total)


def _summed(table: pa.Table, terms: TextTerms) -> pa.Table:
    """One row for each term. Sorting takes half the time and memory of Arrow's `group_by`."""
    if terms.keys_spell:
        identity = table["key"].to_numpy()
    else:
        identity = table["term"].combine_chunks().dictionary_encode().indices.to_numpy()
    order = np.argsort(identity)
    firsts = np.flatnonzero(np.diff(identity[order], prepend=-1))
    names = table.drop_columns(list(GROUP_NAMES)).take(order[firsts])
    sums = (np.add.reduceat(table[name].to_numpy()[order], firsts, dtype=np.uint32) for name in GROUP_NAMES)
    return pa.table([*names.columns, *sums], schema=table.schema)


def _best(job: Job, table: pa.Table) -> pa.Table:
    """By the fitting articles alone, so that the validation articles shape no feature."""
    fewest = job.settings.fewest_documents(int(job.sizes[FITTING].sum()))
    statistics = fitting_counts(_counts(table), job.sizes)
    return table.take(statistics.select(table["key"].to_numpy(), fewest, job.settings.max_terms))


def _counts(table: pa.Table) -> NDArray[np.uint32]:
    return np.array([table[name].to_numpy() for name in GROUP_NAMES])


def _spelt(terms: TextTerms, table: pa.Table) -> pa.Array:
    if terms.keys_spell:
        return spell_strings(table["key"].to_numpy(), terms.string_length)
    return table["term"].combine_chunks()

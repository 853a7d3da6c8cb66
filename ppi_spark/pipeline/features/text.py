"""Exact counts of strings or words across a store.

A task counts in a hash table of bounded size, and writes it out as partial counts whenever it fills.
A bucket's task sums those, and writes one file of the family's table and one of its best terms.
The driver picks the best of those, a file at a time.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.formats.documents import document_text
from ppi_spark.pipeline.features.job import Job
from ppi_spark.pipeline.features.labels import FITTING, GROUP_NAMES, fitting_counts
from ppi_spark.pipeline.features.partial_counts import sum_bucket, write_counts
from ppi_spark.pipeline.features.tables import SCRATCH, Selected, part_file, statistics_columns, write_part
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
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
"""A bucket then has under four million distinct terms, which are summed in memory."""
MOST_BUCKETS = 64
"""Unless there are more task slots. Each bucket's task opens every file of partial counts."""

_BEST = "best"


def count_text(job: Job, family: str, parts: list[Part], runner: Runner) -> tuple[Selected, int]:
    """Write the family's table. Gives its best terms, and how many it has in all."""
    terms = TextTerms(family, job.settings.string_length)
    # Each further character makes strings up to twice as varied.
    variety = 2 ** max(terms.string_length - 7, 0) if terms.keys_spell else 2
    buckets = max(runner.slots, min(math.ceil(job.sizes.sum() * variety / ARTICLES_PER_BUCKET), MOST_BUCKETS))
    count = partial(_count, job, terms, buckets)
    files = write_counts(
        count, _schema(terms), parts, job.out / SCRATCH / family, runner, f"Counting {family}"
    )
    distinct = sum(runner.map(partial(_sum, job, terms, files), range(buckets), f"Summing {family}"))

    best = _schema(terms).empty_table()
    for bucket in range(buckets):
        best = _best(job, best, read_parquet(part_file(job.out / SCRATCH / _BEST, bucket)))
    (job.out / SCRATCH).delete()
    statistics = fitting_counts(_counts(best), job.sizes)
    return Selected(_spelt(terms, best), best["key"].to_numpy(), statistics), distinct


def _schema(terms: TextTerms) -> pa.Schema:
    spelling = [] if terms.keys_spell else [("term", pa.string())]
    return pa.schema([("key", pa.int64()), *spelling, *((name, pa.uint32()) for name in GROUP_NAMES)])


def _count(job: Job, terms: TextTerms, buckets: int, parts: list[Part]) -> Iterator[tuple[int, pa.Table]]:
    # Words leave half the memory to their spellings. A small store does not need the whole table.
    bits = min(TABLE_BITS - (not terms.keys_spell), (4096 * int(job.sizes.sum())).bit_length())
    counter, spellings = DocumentCounter(bits), list[pa.Array]()
    for batch, groups in job.batches(parts):
        for texts in normalised_chunks(document_text(batch)):
            found = terms.of(texts)
            if len(found.keys) > counter.room:
                yield from _drained(counter, spellings, terms, buckets)
            if len(found.keys) > counter.room:  # One text is too long for even the empty table.
                counter = DocumentCounter((2 * len(found.keys)).bit_length())
            new, groups = counter.add(found, groups[: texts.height]), groups[texts.height :]
            if not terms.keys_spell:
                spans = terms.spans(texts)
                spellings.append(spell_spans(texts.data, spans.starts[new], spans.ends[new]))
    yield from _drained(counter, spellings, terms, buckets)


def _drained(
    counter: DocumentCounter, spellings: list[pa.Array], terms: TextTerms, buckets: int
) -> Iterator[tuple[int, pa.Table]]:
    """Empty the counter and the spellings. A bucket is a range of hashes, so it drains as nearly one run."""
    spelt = pa.concat_arrays(spellings) if spellings else pa.array([], pa.string())
    spellings.clear()
    for slots in counter.drain():
        bucket_of = home_slots(slots["key"], 32) * buckets >> 32
        for bucket in np.flatnonzero(np.bincount(bucket_of.astype(np.intp))).tolist():
            own = slots.take(np.flatnonzero(bucket_of == bucket))
            spelling = [] if terms.keys_spell else [spelt.take(own["arrival"])]
            yield bucket, pa.table([own["key"], *spelling, *own["counts"].T], schema=_schema(terms))


def _sum(job: Job, terms: TextTerms, files: list[Location], bucket: int) -> int:
    """Write the bucket's part of the family's table, and its best terms. Gives its number of terms."""
    schema = _schema(terms)
    best, distinct = schema.empty_table(), 0

    def described() -> Iterator[pa.Table]:
        nonlocal best, distinct
        for sums in sum_bucket(files, schema, ["key"] if terms.keys_spell else ["key", "term"], bucket):
            best, distinct = _best(job, best, sums), distinct + len(sums)
            yield pa.table({"term": _spelt(terms, sums), **statistics_columns(_counts(sums), job.sizes)})

    write_part(described(), job.out / terms.family, bucket)
    write_part([best], job.out / SCRATCH / _BEST, bucket)
    return distinct


def _best(job: Job, best: pa.Table, more: pa.Table) -> pa.Table:
    """The best terms of both. By the fitting articles alone, so that validation articles shape no feature."""
    fewest = job.settings.fewest_documents(int(job.sizes[FITTING].sum()))
    table = pa.concat_tables([best, more])
    statistics = fitting_counts(_counts(table), job.sizes)
    return table.take(statistics.select(table["key"].to_numpy(), fewest, job.settings.max_terms))


def _counts(table: pa.Table) -> NDArray[np.uint32]:
    return np.array([table[name].to_numpy() for name in GROUP_NAMES])


def _spelt(terms: TextTerms, table: pa.Table) -> pa.Array:
    if terms.keys_spell:
        return spell_strings(table["key"].to_numpy(), terms.string_length)
    return table["term"].combine_chunks()

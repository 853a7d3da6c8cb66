"""Exact counts of strings and words across a store, in one pass over its text.

Tasks write partial counts. A bucket's task sums those, and writes one file of its family's table and one
of its best terms. The driver picks the best of those, a file at a time.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.formats.batching import gathered
from ppi_spark.formats.documents import document_text
from ppi_spark.pipeline.features.job import Job, TaskParts, shares_of
from ppi_spark.pipeline.features.labels import FITTING, fitting_counts
from ppi_spark.pipeline.features.partial_counts import PartialCounts, counts_schema, group_counts, sum_bucket
from ppi_spark.pipeline.features.tables import SCRATCH, Selected, part_file, statistics_columns, write_part
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet
from ppi_spark.store.part import Part
from ppi_spark.text.normalise import normalised_chunks
from ppi_spark.text.strings import spell_strings
from ppi_spark.triage.families.text_terms import TextTerms

MOST_TERMS = {"strings": 5_800_000, "bigrams": 2_900_000, "unigrams": 700_000}
"""In one task's table, which then takes 256, 128 and 32 MB."""
ARTICLES_PER_BUCKET = 40_000
"""A bucket then has under four million distinct terms, which are summed in one go."""
MOST_BUCKETS = 64
"""Unless there are more task slots. Each bucket's task opens every file of partial counts."""

_TERMS_IN_AN_ARTICLE = 2000
_ROW_GROUP_BYTES = 2 << 20


class _TermBucket(NamedTuple):
    terms: TextTerms
    number: int
    rows: int
    """Of partial counts."""


def count_text(job: Job, parts: list[Part], runner: Runner) -> dict[str, tuple[Selected, int]]:
    """Write each text family's table. Gives its best terms, and how many it has in all."""
    settings = job.settings
    families = [TextTerms(name, settings.string_length) for name in settings.families if name in MOST_TERMS]
    if not families:
        return {}
    shares = shares_of(parts, runner, tasks_per_slot=1)
    widths = {terms: max(runner.slots, _buckets_for(job, terms)) for terms in families}
    written = runner.map(partial(_count, job, widths), shares, "Counting terms")
    buckets = [
        _TermBucket(terms, number, int(rows))
        for terms in families
        for number, rows in enumerate(np.sum([own[terms] for own in written], axis=0))
    ]
    sizes = runner.map(partial(_sum, job, len(shares)), buckets, "Summing terms", lambda bucket: bucket.rows)

    done = {}
    for terms in families:
        best, distinct = counts_schema(terms).empty_table(), 0
        for bucket, size in zip(buckets, sizes, strict=True):
            if bucket.terms == terms:
                more = read_parquet(part_file(_scratch(job, terms) / "best", bucket.number))
                best, distinct = _best(job, [best, more]), distinct + size
        statistics = fitting_counts(group_counts(best), job.sizes)
        done[terms.family] = Selected(_spelt(terms, best), best["key"].to_numpy(), statistics), distinct
        _scratch(job, terms).delete()
    return done


def _buckets_for(job: Job, terms: TextTerms) -> int:
    # Each further character makes strings up to twice as varied.
    variety = 2 ** max(terms.string_length - 7, 0) if terms.keys_spell else 2
    return min(math.ceil(job.sizes.sum() * variety / ARTICLES_PER_BUCKET), MOST_BUCKETS)


def _scratch(job: Job, terms: TextTerms) -> Location:
    return job.out / SCRATCH / terms.family


def _count(job: Job, buckets: dict[TextTerms, int], share: TaskParts) -> dict[TextTerms, NDArray[np.int64]]:
    """Write a file of partial counts for each family. Gives its number of rows in each bucket."""
    with ExitStack() as files:
        families = {}
        for terms, width in buckets.items():
            room = min(MOST_TERMS[terms.family], _TERMS_IN_AN_ARTICLE * int(job.sizes.sum()))
            file = part_file(_scratch(job, terms), share.task)
            families[terms] = files.enter_context(PartialCounts.open(terms, room, width, file))
        for batch, groups in job.batches(share.parts.values()):
            chunks = list(normalised_chunks(document_text(batch)))
            groups_of_chunks = np.split(groups, np.cumsum([texts.height for texts in chunks[:-1]], dtype=int))
            # One family at a time, so that its commonest terms stay in the cache.
            for counts in families.values():
                for texts, own in zip(chunks, groups_of_chunks, strict=True):
                    counts.add(texts, own)
    return {terms: counts.rows for terms, counts in families.items()}


def _sum(job: Job, tasks: int, bucket: _TermBucket) -> int:
    """Write the bucket's part of the family's table, and its best terms. Gives its number of terms."""
    terms, folder = bucket.terms, _scratch(job, bucket.terms)
    files = [part_file(folder, task) for task in range(tasks)]
    room = min(bucket.rows, MOST_TERMS["strings" if terms.keys_spell else "bigrams"])
    common, distinct = [], 0

    def described() -> Iterator[pa.Table]:
        nonlocal distinct
        for sums in gathered(sum_bucket(terms, room, files, bucket.number), _ROW_GROUP_BYTES):
            sums = _by_counts(sums)
            counts, distinct = group_counts(sums), distinct + len(sums)
            common.append(sums.filter(counts[FITTING].sum(axis=0) >= _fewest(job)))
            yield pa.table({"term": _spelt(terms, sums), **statistics_columns(counts, job.sizes)})

    write_part(described(), job.out / terms.family, bucket.number)
    write_part([_best(job, common)], folder / "best", bucket.number)
    return distinct


def _by_counts(sums: pa.Table) -> pa.Table:
    """Most terms are rare. With equal counts side by side, their statistics compress to nearly nothing."""
    digits = np.zeros(len(sums), np.uint16)
    for counts in group_counts(sums):
        digits = digits << 4 | np.minimum(counts, 15).astype(np.uint16)
    return sums.take(np.argsort(digits, kind="stable"))


def _best(job: Job, tables: list[pa.Table]) -> pa.Table:
    """By the fitting articles alone, so that validation articles shape no feature."""
    table = pa.concat_tables(tables)
    statistics = fitting_counts(group_counts(table), job.sizes)
    return table.take(statistics.select(table["key"].to_numpy(), _fewest(job), job.settings.max_terms))


def _fewest(job: Job) -> int:
    return job.settings.fewest_documents(int(job.sizes[FITTING].sum()))


def _spelt(terms: TextTerms, table: pa.Table) -> pa.Array:
    if terms.keys_spell:
        return spell_strings(table["key"].to_numpy(), terms.string_length)
    return table["term"].combine_chunks()

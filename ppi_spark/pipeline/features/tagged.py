"""Counts of entity types, keywords and template matches across a store, in one pass of the tagger."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Floats
from ppi_spark.pipeline.features.job import Job, part_size
from ppi_spark.pipeline.features.labels import FITTING, GROUP_NAMES, fitting_counts, whole_counts
from ppi_spark.pipeline.features.partial_counts import sum_bucket, write_counts
from ppi_spark.pipeline.features.tables import KEYWORDS, SCRATCH, Selected, statistics_columns, write_part
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.part import Part
from ppi_spark.tagging.labels import ENTITY_TYPES
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import count_columns
from ppi_spark.triage.families.family import ArticleBatch, EntityCounter, TemplateCounter
from ppi_spark.triage.families.keybt import ProposedTemplates, propose_templates, strong_templates
from ppi_spark.triage.families.skeletons import Skeletons
from ppi_spark.triage.families.templates import TemplateMatcher

KEYWORD_ARTICLES = 10_000
"""Keywords and candidate templates come from so many of each class, and are then counted in all."""

CountColumns = Callable[[ArticleBatch], SparseRows]
Sums = dict[str, NDArray[np.int64]]
"""For each counter: documents and occurrences, by group and column."""

_PARTIAL_COUNTS = pa.schema({"counter": pa.string(), "cell": pa.int64(), "total": pa.int64()})
"""A cell is a position in a counter's flattened sums."""


def count_tagged(job: Job, parts: list[Part], runner: Runner) -> dict[str, tuple[Selected, int]]:
    """Write the tables of entities, keywords and templates, as far as the settings ask for them."""
    families = job.settings.families
    counters: dict[str, CountColumns] = {"entities": EntityCounter()}
    widths = {"entities": len(ENTITY_TYPES)}
    if "templates" in families:
        keywords, candidates = _proposed_templates(job, parts, runner)
        counters[KEYWORDS] = partial(_count_stems, pa.array(keywords, pa.string()))
        counters["templates"] = TemplateCounter(TemplateMatcher(candidates))
        widths |= {KEYWORDS: len(keywords), "templates": len(candidates)}
    count = partial(_count, job, runner.share(counters))
    sums = _summed(write_counts(count, _PARTIAL_COUNTS, parts, job.out / SCRATCH, runner, "Tagging"), widths)
    (job.out / SCRATCH).delete()

    done = {}
    if "entities" in families:
        types, documents = pa.array(ENTITY_TYPES), sums["entities"][0]
        _write_terms(job, "entities", "term", types, documents)
        done["entities"] = Selected(types, None, fitting_counts(documents, job.sizes)), len(types)
    if "templates" in families:
        _write_terms(job, KEYWORDS, "keyword", pa.array(keywords, pa.string()), sums[KEYWORDS][0])
        done["templates"] = _write_templates(job, candidates, *sums["templates"]), len(candidates)
    return done


def _proposed_templates(job: Job, parts: list[Part], runner: Runner) -> ProposedTemplates:
    chances = np.append(KEYWORD_ARTICLES / job.sizes[FITTING], [0.0, 0.0])
    samples = runner.map(partial(_sample, job, chances), parts, "Finding keywords", part_size)
    skeletons, labels = zip(*itertools.chain(*samples), strict=True)
    return propose_templates(Skeletons.stack(skeletons), np.concatenate(labels))


def _sample(job: Job, chances: Floats, part: Part) -> list[tuple[Skeletons, NDArray[np.int8]]]:
    return [(ArticleBatch(batch).all_skeletons, groups) for batch, groups in job.batches([part], chances)]


def _count(
    job: Job, counters: Shared[Mapping[str, CountColumns]], parts: list[Part]
) -> Iterator[tuple[int, pa.Table]]:
    sums: Sums = {}
    for batch, groups in job.batches(parts):
        articles = ArticleBatch(batch)
        for name, counter in counters.value.items():
            sums[name] = sums.get(name, 0) + _by_group(counter(articles), groups)
    for name, own in sums.items():
        cells = np.flatnonzero(own)
        yield 0, pa.table([pa.repeat(name, len(cells)), cells, own.flat[cells]], schema=_PARTIAL_COUNTS)


def _by_group(counts: SparseRows, groups: NDArray[np.int8]) -> NDArray[np.int64]:
    members = [(groups == group).astype(np.float64) for group in range(len(GROUP_NAMES))]
    return np.array(
        [[rows.column_sums(own) for own in members] for rows in (counts.presence(), counts)], np.int64
    )


def _count_stems(stems: pa.Array, articles: ArticleBatch) -> SparseRows:
    tokens = articles.tagged.tokens
    columns = pc.index_in(tokens.words.stems, stems).fill_null(-1).to_numpy()[tokens.word]
    return count_columns(columns, tokens.text_firsts, len(stems))


def _summed(files: list[Location], widths: Mapping[str, int]) -> Sums:
    totals = pa.concat_tables(sum_bucket(files, _PARTIAL_COUNTS, ["counter", "cell"]))
    sums = {name: np.zeros((2, len(GROUP_NAMES), width), np.int64) for name, width in widths.items()}
    for name in sums:
        own = totals.filter(pc.equal(totals["counter"], name))
        sums[name].flat[own["cell"].to_numpy()] = own["total"].to_numpy()
    return sums


def _write_terms(job: Job, table: str, column: str, terms: pa.Array, documents: NDArray[np.int64]) -> None:
    write_part([pa.table({column: terms, **statistics_columns(documents, job.sizes)})], job.out / table)


def _write_templates(
    job: Job, candidates: list[str], documents: NDArray[np.int64], matches: NDArray[np.int64]
) -> Selected:
    kept = strong_templates(candidates, fitting_counts(matches, job.sizes))
    texts, whole = pa.array(candidates, pa.string()), whole_counts(matches, job.sizes)
    columns = {
        "template": texts,
        "positive_count": whole.positive.astype(np.int64),
        "negative_count": whole.negative.astype(np.int64),
        "score": whole.template_score(),
        "selected": np.isin(np.arange(len(texts)), kept),
        **statistics_columns(documents, job.sizes),
    }
    write_part([pa.table(columns).sort_by([("score", "descending")])], job.out / "templates")
    return Selected(texts.take(kept), None, fitting_counts(documents, job.sizes).take(kept))

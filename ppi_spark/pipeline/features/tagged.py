"""Counts of entity types, keywords and template matches across a store, in one pass of the tagger.

Templates are chosen only once all articles are counted. So the articles that will get a row keep their
counts of every candidate in a scratch file, and need not be tagged again.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Indices, owners
from ppi_spark.pipeline.features.job import Job, TaskParts, part_size, shares_of
from ppi_spark.pipeline.features.labels import FITTING, GROUP_NAMES, fitting_counts, whole_counts
from ppi_spark.pipeline.features.tables import (
    KEYWORDS,
    SCRATCH,
    Selected,
    part_file,
    row_columns,
    row_counts,
    statistics_columns,
    write_part,
)
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet
from ppi_spark.store.part import Part
from ppi_spark.tagging.labels import ENTITY_TYPES
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import count_columns
from ppi_spark.triage.families.family import ArticleBatch, EntityCounter
from ppi_spark.triage.families.keybt import ProposedTemplates, propose_templates, strong_templates
from ppi_spark.triage.families.skeletons import Skeletons, skeletons_of
from ppi_spark.triage.families.templates import TemplateMatcher

KEYWORD_ARTICLES = 10_000
"""Keywords and candidate templates come from so many of each class, and are then counted in all."""

TAGGED_FAMILIES = "entities", "templates"
_TASKS_PER_SLOT = 4
_SUMS, _ROWS = "sums", "tagged"


@dataclass(frozen=True)
class TaggedRows:
    """The counts that the tagging pass kept."""

    folder: Location
    columns: dict[str, tuple[int, Indices]]
    """For each family, how many columns were counted, and which of them are selected."""

    def of_part(self, number: int) -> dict[str, SparseRows]:
        table = read_parquet(part_file(self.folder, number))
        return {
            name: row_counts(table, name, width).with_columns(selected)
            for name, (width, selected) in self.columns.items()
        }


class _Counters:
    def __init__(self, proposed: ProposedTemplates) -> None:
        self.keywords = pa.array(proposed.keywords, pa.string())
        self.templates = TemplateMatcher(proposed.candidates)
        used = {word for text in proposed.candidates for word in text.split(" ")}
        self._is_in_template = np.array([*(word in used for word in proposed.keywords), False])
        self.widths = {
            "entities": len(ENTITY_TYPES),
            KEYWORDS: len(self.keywords),
            "templates": len(self.templates),
        }

    def __call__(self, articles: ArticleBatch) -> dict[str, SparseRows]:
        tokens = articles.tagged.tokens
        keyword_of_word = pc.index_in(tokens.words.stems, self.keywords).fill_null(-1).to_numpy()
        # Every candidate holds a keyword. Most sentences have none, so they need no genes or parts of speech.
        may_match = tokens.sentences_with(tokens.where(self._is_in_template[keyword_of_word]))
        keywords = tokens.where(keyword_of_word >= 0)
        columns, offsets = (
            keyword_of_word[tokens.word[keywords]],
            np.searchsorted(keywords, tokens.text_firsts),
        )
        return {
            "entities": EntityCounter()(articles),
            KEYWORDS: count_columns(columns, offsets, len(self.keywords)),
            "templates": self.templates.count(skeletons_of(articles.tagged, among=may_match)[0]),
        }


def count_tagged(
    job: Job, parts: list[Part], runner: Runner
) -> tuple[dict[str, tuple[Selected, int]], TaggedRows]:
    """Write the tables of entities, keywords and templates, as far as the settings ask for them."""
    families = job.settings.families
    has_templates = "templates" in families
    proposed = _proposed_templates(job, parts, runner) if has_templates else ProposedTemplates([], [])
    counters, shares = _Counters(proposed), shares_of(parts, runner, _TASKS_PER_SLOT)
    runner.map(partial(_count, job, runner.share(counters)), shares, "Tagging")
    sums = _summed(job, len(shares), counters.widths)

    done, columns = {}, {}
    if "entities" in families:
        types, documents = pa.array(ENTITY_TYPES), sums["entities"][0]
        _write_terms(job, "entities", "term", types, documents)
        done["entities"] = Selected(types, None, fitting_counts(documents, job.sizes)), len(types)
        columns["entities"] = len(types), np.arange(len(types))
    if has_templates:
        _write_terms(job, KEYWORDS, "keyword", counters.keywords, sums[KEYWORDS][0])
        candidates, (documents, matches) = proposed.candidates, sums["templates"]
        kept = strong_templates(candidates, fitting_counts(matches, job.sizes))
        done["templates"] = _write_templates(job, candidates, kept, documents, matches), len(candidates)
        columns["templates"] = len(candidates), kept
    return done, TaggedRows(job.out / SCRATCH / _ROWS, columns)


def _proposed_templates(job: Job, parts: list[Part], runner: Runner) -> ProposedTemplates:
    chances = np.append(KEYWORD_ARTICLES / job.sizes[FITTING], [0.0, 0.0])
    samples = runner.map(partial(_sample, job, chances), parts, "Finding keywords", part_size)
    skeletons, labels = zip(*itertools.chain(*samples), strict=True)
    return propose_templates(Skeletons.stack(skeletons), np.concatenate(labels))


def _sample(job: Job, chances: Floats, part: Part) -> list[tuple[Skeletons, NDArray[np.int8]]]:
    return [(ArticleBatch(batch).all_skeletons, groups) for batch, groups in job.batches([part], chances)]


def _count(job: Job, shared: Shared[_Counters], share: TaskParts) -> None:
    """Write the share's sums: documents and occurrences, by group and column."""
    counters, labels = shared.value, job.labels.value
    sums = np.zeros((2, len(GROUP_NAMES), sum(counters.widths.values())), np.int64)

    def rows(part: Part) -> Iterator[pa.Table]:
        for batch, groups in job.batches([part]):
            counts = counters(ArticleBatch(batch))
            sums[:] += np.concatenate([_by_group(own, groups) for own in counts.values()], axis=2)
            drawn = np.flatnonzero(labels.sampled(batch["record_id"].to_numpy(), job.row_chances))
            entities, templates = (row_columns(name, counts[name].take(drawn)) for name in TAGGED_FAMILIES)
            yield pa.table(entities | templates)

    for number, part in share.parts.items():
        write_part(rows(part), job.out / SCRATCH / _ROWS, number)
    write_part([pa.table({"total": sums.ravel()})], job.out / SCRATCH / _SUMS, share.task)


def _by_group(counts: SparseRows, groups: NDArray[np.int8]) -> NDArray[np.int64]:
    shape = len(GROUP_NAMES), counts.width
    cells = groups.astype(np.int64)[owners(counts.offsets)] * counts.width + counts.columns
    totals = [np.bincount(cells, weights, np.prod(shape)) for weights in (None, counts.values)]
    return np.array(totals, np.int64).reshape(2, *shape)


def _summed(job: Job, tasks: int, widths: dict[str, int]) -> dict[str, NDArray[np.int64]]:
    files = (part_file(job.out / SCRATCH / _SUMS, task) for task in range(tasks))
    total = np.reshape(
        sum(read_parquet(file)["total"].to_numpy() for file in files), (2, len(GROUP_NAMES), -1)
    )
    return dict(zip(widths, np.split(total, np.cumsum([*widths.values()])[:-1], axis=2), strict=True))


def _write_terms(job: Job, table: str, column: str, terms: pa.Array, documents: NDArray[np.int64]) -> None:
    write_part([pa.table({column: terms, **statistics_columns(documents, job.sizes)})], job.out / table)


def _write_templates(
    job: Job, candidates: list[str], kept: Indices, documents: NDArray[np.int64], matches: NDArray[np.int64]
) -> Selected:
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

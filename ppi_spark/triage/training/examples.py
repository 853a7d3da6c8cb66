"""Labelled articles as training sees them, with each family ready to be fitted on any part of them."""

import enum
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Ids, Indices
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import document_text
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import Vocabulary
from ppi_spark.triage.families.family import (
    ArticleBatch,
    EntityCounter,
    Family,
    FeatureCounter,
    TemplateCounter,
    TextCounter,
)
from ppi_spark.triage.families.keybt import propose_templates, strong_templates
from ppi_spark.triage.families.skeletons import Skeletons
from ppi_spark.triage.families.statistics import TermCounts
from ppi_spark.triage.families.templates import TemplateMatcher
from ppi_spark.triage.families.text_terms import TextTerms
from ppi_spark.triage.families.weighting import Weighting
from ppi_spark.triage.settings import TriageSettings

# With five columns, rows of unit length would hide how many entities there are.
_ENTITY_PADDING = 50.0


class Role(enum.IntEnum):
    """What a training document is for, besides fitting."""

    TYPICAL = 0
    """Like the articles to be scored, so it is held out in turn for calibration."""
    OTHER = 1
    """From another pool. It weighs less, and is never held out."""
    BACKGROUND = 2
    """Labelled by a model, with a probability. Held out, it helps to calibrate bare titles alone."""


class FittedFamily(NamedTuple):
    """A family fitted on some of the examples, and its rows for all of them."""

    family: Family
    statistics: TermCounts
    rows: SparseRows
    title_rows: SparseRows | None = None

    @classmethod
    def of(
        cls,
        counter: FeatureCounter,
        statistics: TermCounts,
        settings: TriageSettings,
        counts: SparseRows,
        title_counts: SparseRows | None = None,
    ) -> "FittedFamily":
        if isinstance(counter, EntityCounter):
            weighting = Weighting(np.ones(counts.width, np.float32), padding=_ENTITY_PADDING)
        else:
            scales = statistics.ml() if settings.weighting == "ml" else statistics.idf()
            weighting = Weighting.padded(scales, statistics, settings.repeat_weight)
        title_rows = None if title_counts is None else weighting.apply(title_counts)
        return cls(Family(counter, weighting), statistics, weighting.apply(counts), title_rows)


FamilyFitter = Callable[[Indices], FittedFamily]
"""Fits a family on the examples with these numbers, and reads no label of any other."""


@dataclass(frozen=True)
class TrainingSet:
    record_ids: Ids
    labels: Floats
    """1 or 0, or a probability where a model gave the label."""
    fit_weights: Floats
    """Each example's weight in fitting."""
    calibration_weights: Floats
    """For how many articles of the population each example stands. Zero leaves it out of calibration."""
    title_calibration_weights: Floats
    """The same, for the stage that scores titles alone."""
    has_abstract: Flags
    splits: Sequence[tuple[Indices, Indices]]
    """Examples to fit on, and examples held out. After several splits the model is fitted on all."""
    fitters: Mapping[str, FamilyFitter]


class TaggedCorpus(NamedTuple):
    entity_counts: SparseRows
    skeletons: Skeletons


class Corpus:
    """Documents in memory. What needs no label is worked out once, whatever is then fitted on them."""

    def __init__(self, documents: pa.Table) -> None:
        self.documents = documents
        self._counted = functools.lru_cache(3)(self._count)

    def fitter(self, family: str, labels: Floats, settings: TriageSettings) -> FamilyFitter:
        if family == "entities":
            return functools.partial(self._fit_entities, labels, settings)
        if family == "templates":
            return functools.partial(self._fit_templates, labels, settings)
        return functools.partial(self._fit_text, TextTerms(family, settings.string_length), labels, settings)

    @functools.cached_property
    def tagged(self) -> TaggedCorpus:
        entities, skeletons = [], []
        for articles in map(ArticleBatch, text_batches(self.documents)):
            entities.append(EntityCounter()(articles))
            skeletons.append(articles.all_skeletons)
        return TaggedCorpus(SparseRows.stack(entities), Skeletons.stack(skeletons))

    def _count(self, terms: TextTerms, fewest: int) -> tuple[NDArray[np.int64], SparseRows, SparseRows]:
        """The keys that occur at least so often, and their counts in the whole texts and in the titles."""
        texts = document_text(self.documents)
        counter = TextCounter.of_common(terms, texts, fewest)
        return counter.vocabulary.keys, counter.in_texts(texts), counter.in_texts(self.documents["title"])

    def _fit_text(
        self, terms: TextTerms, labels: Floats, settings: TriageSettings, fitting: Indices
    ) -> FittedFamily:
        fewest = settings.fewest_documents(len(fitting))
        keys, counts, title_counts = self._counted(terms, fewest)
        statistics = TermCounts.of(counts.take(fitting), labels[fitting])
        kept = statistics.select(keys, fewest, settings.max_terms)
        counter = TextCounter(terms, Vocabulary(keys[kept]))
        rows = counts.with_columns(kept), title_counts.with_columns(kept)
        return FittedFamily.of(counter, statistics.take(kept), settings, *rows)

    def _fit_entities(self, labels: Floats, settings: TriageSettings, fitting: Indices) -> FittedFamily:
        counts = self.tagged.entity_counts
        return FittedFamily.of(
            EntityCounter(), TermCounts.of(counts.take(fitting), labels[fitting]), settings, counts
        )

    def _fit_templates(self, labels: Floats, settings: TriageSettings, fitting: Indices) -> FittedFamily:
        skeletons = self.tagged.skeletons
        candidates = propose_templates(skeletons.take(fitting), labels[fitting]).candidates
        counts = TemplateMatcher(candidates).count(skeletons)
        own = counts.take(fitting)
        kept = strong_templates(candidates, TermCounts.of(own, labels[fitting], repeats=True))
        counter = TemplateCounter(TemplateMatcher([candidates[place] for place in kept]))
        statistics = TermCounts.of(own, labels[fitting]).take(kept)
        return FittedFamily.of(counter, statistics, settings, counts.with_columns(kept))

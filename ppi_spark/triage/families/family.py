"""A fitted family of features: what it counts in an article, and how it weighs the counts."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import document_text
from ppi_spark.tagging.labels import ENTITY_TYPES
from ppi_spark.tagging.tagger import Tagged, Tagger
from ppi_spark.text.normalise import normalised_chunks
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import Vocabulary, count_columns
from ppi_spark.triage.families.skeletons import Skeletons, skeletons_of
from ppi_spark.triage.families.templates import TemplateMatcher
from ppi_spark.triage.families.text_terms import TextTerms
from ppi_spark.triage.families.weighting import Weighting


@dataclass(frozen=True)
class ArticleBatch:
    """A batch of documents, with the tags and skeletons that families share. Each is made on first use."""

    documents: pa.Table

    @functools.cached_property
    def tagged(self) -> Tagged:
        return Tagger.load().tag_documents(self.documents)

    @functools.cached_property
    def skeletons_and_sources(self) -> tuple[Skeletons, NDArray[np.int32]]:
        return skeletons_of(self.tagged)

    @property
    def skeletons(self) -> Skeletons:
        """Only the sentences that name an entity are filled in, since no template matches another."""
        return self.skeletons_and_sources[0]

    @property
    def all_skeletons(self) -> Skeletons:
        """With every sentence filled in, for finding keywords."""
        return skeletons_of(self.tagged, every_sentence=True)[0]


@dataclass(frozen=True)
class TextCounter:
    """Counts the strings or words of a vocabulary."""

    terms: TextTerms
    vocabulary: Vocabulary

    @classmethod
    def of_common(cls, terms: TextTerms, texts: pa.Array, fewest: int) -> "TextCounter":
        """A counter of the terms that occur at least `fewest` times in the texts."""
        keys, times = np.unique_counts(
            np.concatenate([terms.of(own).keys for own in normalised_chunks(texts)])
        )
        return cls(terms, Vocabulary(keys[times >= fewest]))

    def __call__(self, articles: ArticleBatch) -> SparseRows:
        return self.in_texts(document_text(articles.documents))

    def in_texts(self, texts: pa.Array | pa.ChunkedArray) -> SparseRows:
        return SparseRows.stack(list(self._in_chunks(texts)))

    def stream(self, documents: pa.Table) -> Iterator[SparseRows]:
        """The counts of any number of documents, a few rows at a time."""
        for batch in text_batches(documents):
            yield from self._in_chunks(document_text(batch))

    def _in_chunks(self, texts: pa.Array | pa.ChunkedArray) -> Iterator[SparseRows]:
        return (self.vocabulary.count(self.terms.of(chunk)) for chunk in normalised_chunks(texts))


class EntityCounter:
    """Counts the mentions of each entity type."""

    def __call__(self, articles: ArticleBatch) -> SparseRows:
        tokens, entities = articles.tagged.tokens, articles.tagged.entities
        offsets = np.searchsorted(entities.first, tokens.text_firsts)
        return count_columns(entities.type.astype(np.int32), offsets, len(ENTITY_TYPES))


@dataclass(frozen=True)
class TemplateCounter:
    """Counts the matches of each template."""

    templates: TemplateMatcher

    def __call__(self, articles: ArticleBatch) -> SparseRows:
        return self.templates.count(articles.skeletons)


FeatureCounter = TextCounter | EntityCounter | TemplateCounter


class Family(NamedTuple):
    counter: FeatureCounter
    weighting: Weighting

    @property
    def width(self) -> int:
        return len(self.weighting.scales)

    def rows(self, articles: ArticleBatch) -> SparseRows:
        return self.weighting.apply(self.counter(articles))

    def stream(self, documents: pa.Table) -> Iterator[SparseRows]:
        """The rows of a text family, a few at a time, so that they stay in the core's cache."""
        assert isinstance(self.counter, TextCounter)
        return map(self.weighting.apply, self.counter.stream(documents))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {name: np.asarray(value) for name, value in self.weighting._asdict().items()}
        if isinstance(self.counter, TextCounter):
            arrays |= {
                "keys": self.counter.vocabulary.keys,
                "length": np.array(self.counter.terms.string_length),
            }
        if isinstance(self.counter, TemplateCounter):
            arrays["texts"] = np.array(self.counter.templates.texts, np.str_)
        return arrays

    @classmethod
    def from_arrays(cls, name: str, arrays: Mapping[str, NDArray[Any]]) -> "Family":
        counter: FeatureCounter = EntityCounter()
        width = len(ENTITY_TYPES)
        if "keys" in arrays:
            counter = TextCounter(TextTerms(name, int(arrays["length"])), Vocabulary(arrays["keys"]))
            width = len(counter.vocabulary)
        if "texts" in arrays:
            counter = TemplateCounter(TemplateMatcher(arrays["texts"].tolist()))
            width = len(counter.templates)
        # Kernels check no bounds, so `reshape` checks here that the lengths agree.
        scales = arrays["scales"].reshape(width)
        return cls(counter, Weighting(scales, float(arrays["repeat_weight"]), float(arrays["padding"])))

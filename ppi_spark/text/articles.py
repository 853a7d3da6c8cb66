"""Whole articles as tokens, in which the title with its abstract is one text and each passage another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, owners
from ppi_spark.formats.batching import BATCH_TEXT_BYTES, bounded_slices, text_batches, text_sizes
from ppi_spark.formats.documents import document_text
from ppi_spark.formats.full_text.passages import has_passages, numbered_passages
from ppi_spark.text.tokens import Tokens, tokenise

_TEXTS = pa.schema(
    [("document", pa.int32()), ("passage", pa.int32()), ("section", pa.string()), ("label", pa.string())]
)


@dataclass(frozen=True)
class ArticleTexts:
    tokens: Tokens
    texts: pa.Table
    """For each text: `document`, which is its article's row, `passage`, `section` and `label`."""

    @classmethod
    def of(cls, articles: pa.Table) -> "ArticleTexts":
        abstracts = _abstracts(len(articles)).append_column("text", document_text(articles))
        texts = pa.concat_tables([abstracts, numbered_passages(articles).cast(abstracts.schema)])
        order = np.argsort(texts["document"].to_numpy(), kind="stable")
        breaks = np.zeros(len(texts), np.int64)
        breaks[: len(articles)] = pc.utf8_length(articles["title"].fill_null(""))
        texts = texts.take(order)
        return cls(tokenise(texts["text"], breaks=breaks[order]), texts.drop_columns("text"))

    @classmethod
    def of_abstracts(cls, tokens: Tokens) -> "ArticleTexts":
        return cls(tokens, _abstracts(len(tokens.texts)))

    @cached_property
    def document(self) -> Integers:
        return self.texts["document"].to_numpy()

    @cached_property
    def text_of_sentence(self) -> Integers:
        return owners(self.tokens.text_offsets)

    def in_sections(self, *sections: str) -> Flags:
        """Whether each text is in one of them. A title counts as part of its abstract."""
        return pc.is_in(self.texts["section"], pa.array(sections)).to_numpy()

    def sentence_text(self, sentences: Integers) -> pa.Array:
        offsets = self.tokens.sentence_offsets
        return self.tokens.span_text(offsets[sentences], offsets[sentences + 1])


def article_batches(articles: pa.Table) -> Iterator[pa.Table]:
    """Consecutive slices that are small enough to hand to any model, passages and all."""
    if not has_passages(articles):
        return text_batches(articles)
    passages = numbered_passages(articles)
    sizes = np.bincount(passages["document"], pc.binary_length(passages["text"]), len(articles))
    return bounded_slices(articles, text_sizes(articles) + sizes.astype(np.int64), BATCH_TEXT_BYTES)


def _abstracts(count: int) -> pa.Table:
    return pa.table(
        [np.arange(count), pa.nulls(count), pa.repeat("abstract", count), pa.nulls(count)], _TEXTS.names
    ).cast(_TEXTS)

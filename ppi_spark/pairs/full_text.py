"""Pairs from the passages of full texts. Names are resolved in the whole article."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, offsets_of, ranges
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import INTERACTIONS, KEYED_INTERACTIONS, with_article_columns
from ppi_spark.formats.merging import with_column
from ppi_spark.genes.abbreviations import find_definitions
from ppi_spark.genes.organism_words import NONE, organisms_of_tokens
from ppi_spark.kernels import text_buffers
from ppi_spark.pairs.references import referring_sentences
from ppi_spark.tagging.tagger import Tagged
from ppi_spark.text.articles import ArticleTexts, article_batches
from ppi_spark.text.attribution import are_authors
from ppi_spark.text.lexicon import Lexicon, spell_spans
from ppi_spark.text.tokens import Tokens

if TYPE_CHECKING:
    from ppi_spark.pairs.extractor import Extractor

SEARCHED = "full texts searched for pairs"

Seen = Callable[[Tagged, pa.Table, pa.Table], Flags | None]
"""Gets each batch's tags and mentions, and all the articles. It may return the mentions to favour."""


def passage_pairs(
    extractor: "Extractor",
    articles: pa.Table,
    tally: Tally,
    schema: pa.Schema = KEYED_INTERACTIONS,
    seen: Seen | None = None,
) -> pa.Table:
    """The pairs of the articles' passages alone, with those of the articles' columns that `schema` has."""
    return with_article_columns(search_passages(extractor, articles, tally, seen=seen), articles, schema)


def search_passages(
    extractor: "Extractor",
    articles: pa.Table,
    tally: Tally,
    candidates: bool = False,
    seen: Seen | None = None,
) -> pa.Table:
    """The same as INTERACTIONS and `section`. The `document` of pairs and mentions is the article's row."""
    tables, rows = [], np.flatnonzero(articles["passages"].is_valid()).astype(np.int32)
    tally[SEARCHED] += len(rows)
    for batch in article_batches(articles.take(rows)):
        texts = ArticleTexts.of(batch)
        tokens = _only(
            texts.tokens, _telling_sentences(texts, extractor.worth_reading(texts.tokens, candidates))
        )
        tagged, mentions = extractor.tagger.tag(tokens), _mentions(extractor, batch, texts, tokens)
        text, article = tokens.text_of[mentions["first_token"]], rows[texts.document]
        favoured = (
            seen(tagged, with_column(mentions, "document", pa.array(article[text])), articles)
            if seen
            else None
        )
        mentions = with_column(mentions, "document", pa.array(text))
        pairs = extractor.pairs_of(tagged, mentions, tally, candidates, favoured, texts)
        sections = texts.texts["section"].take(pairs["document"])
        pairs = with_column(pairs, "document", pa.array(article[pairs["document"]]))
        tables.append(pairs.append_column("section", sections))
        rows = rows[len(batch) :]
    return joined(tables, INTERACTIONS.append(KEYED_INTERACTIONS.field("section")))


def _mentions(extractor: "Extractor", articles: pa.Table, texts: ArticleTexts, tokens: Tokens) -> pa.Table:
    """Those that may be partners. Each article is read as one text, so its abbreviations and species hold.

    The abstract has had its own search, and a methods section lists plasmids and antibodies.
    """
    firsts = np.searchsorted(texts.document, np.arange(len(articles) + 1))
    whole = replace(tokens, texts=tokens.texts.take(firsts[:-1]), text_offsets=tokens.text_offsets[firsts])
    mesh = articles["mesh"] if "mesh" in articles.column_names else None
    mentions = extractor.genes.mentions(extractor.tagger.tag(whole), mesh)
    last = mentions["end_token"].to_numpy() - 1
    return mentions.filter(
        ~texts.in_sections("abstract", "methods")[tokens.text_of[last]] & ~are_authors(tokens, last)
    )


def _telling_sentences(texts: ArticleTexts, claims: Flags) -> Flags:
    """Those that may hold a pair, which are the `claims`, and those that say what its names mean."""
    tokens, text = texts.tokens, texts.text_of_sentence
    referred_to = np.append(claims & referring_sentences(tokens), False)[1:]
    # The species of a methods section are those of its antibodies, sera and hosts.
    telling = (
        claims | referred_to | tokens.sentences_with(np.flatnonzero(organisms_of_tokens(tokens) != NONE))
    )
    telling &= ~texts.in_sections("methods")[text]
    defining = tokens.sentences_with(find_definitions(tokens).long_first)
    return telling | defining | texts.in_sections("abstract")[text]


def _only(tokens: Tokens, kept: Flags) -> Tokens:
    """The same texts, with the tokens of only some sentences. Offsets stay as they are."""
    firsts, stops = tokens.sentence_offsets[:-1][kept], tokens.sentence_offsets[1:][kept]
    token = ranges(firsts, stops)[0]
    word, words = tokens.word[token], tokens.words
    used = np.bincount(word, minlength=len(words)) > 0
    return replace(
        tokens,
        **{
            name: getattr(tokens, name)[token] for name in ("byte_start", "byte_end", "start", "end", "glued")
        },
        word=(np.cumsum(used, dtype=np.int32) - 1)[word],
        words=Lexicon(
            *text_buffers(spell_spans(words.data, words.offsets[:-1][used], words.offsets[1:][used]))
        ),
        sentence_offsets=offsets_of(stops - firsts),
        text_offsets=offsets_of(kept)[tokens.text_offsets],
    )

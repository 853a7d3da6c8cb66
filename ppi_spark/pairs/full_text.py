"""Pairs from articles, with the passages of those that have a full text."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Integers, offsets_of, ranges
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.full_text.passages import has_passages
from ppi_spark.formats.interactions import INTERACTIONS, KEYED_INTERACTIONS, with_section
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

Seen = Callable[[Tagged, pa.Table], Flags | None]
"""Gets each batch's tags and mentions. It may return the mentions to favour."""


def article_pairs(
    extractor: "Extractor",
    articles: pa.Table,
    tally: Tally,
    candidates: bool = False,
    seen: Seen | None = None,
) -> pa.Table:
    """INTERACTIONS and `section`: each article's pairs of its title and abstract, then of its passages.

    The `document` of pairs and mentions is the article's row.
    """
    tables = []
    for rows, texts, tagged, mentions in _batches(extractor, articles, tally, candidates):
        article = rows[mentions["document"]] if texts is None else rows[texts.document[mentions["document"]]]
        favoured = seen(tagged, with_column(mentions, "document", pa.array(article))) if seen else None
        pairs = extractor.pairs_of(tagged, mentions, tally, candidates, favoured, texts)
        text = pairs["document"].to_numpy()
        pairs = with_column(pairs, "document", pa.array(rows[texts.document[text] if texts else text]))
        tables.append(with_section(pairs, articles, texts.texts["section"].take(text) if texts else None))
    pairs = joined(tables, INTERACTIONS.append(KEYED_INTERACTIONS.field("section")))
    return pairs.sort_by("document") if len(tables) > 1 else pairs


def _batches(
    extractor: "Extractor", articles: pa.Table, tally: Tally, candidates: bool
) -> Iterator[tuple[Integers, ArticleTexts | None, Tagged, pa.Table]]:
    """Some articles' rows, their texts if they have passages, and the texts' tags and mentions."""
    rows = np.arange(len(articles), dtype=np.int32)
    if not has_passages(articles):
        yield rows, None, *extractor.mentions(articles)
        return
    is_whole = articles["passages"].is_valid().to_numpy()
    if not is_whole.all():
        yield rows[~is_whole], None, *extractor.mentions(articles.filter(~is_whole))
    rows = rows[is_whole]
    tally[SEARCHED] += len(rows)
    for batch in article_batches(articles.take(rows)):
        texts = ArticleTexts.of(batch)
        claims = extractor.worth_reading(texts.tokens, candidates)
        tokens = _only(texts.tokens, _telling_sentences(texts, claims))
        yield rows, texts, extractor.tagger.tag(tokens), _mentions(extractor, batch, texts, tokens)
        rows = rows[len(batch) :]


def _mentions(extractor: "Extractor", articles: pa.Table, texts: ArticleTexts, tokens: Tokens) -> pa.Table:
    """Those that may be partners. Each article is read as one text, so a name means one thing in all of it.

    A methods section lists plasmids and antibodies.
    """
    firsts = np.searchsorted(texts.document, np.arange(len(articles) + 1))
    whole = replace(tokens, texts=tokens.texts.take(firsts[:-1]), text_offsets=tokens.text_offsets[firsts])
    mesh = articles["mesh"] if "mesh" in articles.column_names else None
    in_body = np.repeat(~texts.in_sections("abstract"), np.diff(tokens.text_firsts))
    mentions = extractor.genes.mentions(extractor.tagger.tag(whole), mesh, in_body=in_body)
    last = mentions["end_token"].to_numpy() - 1
    text = tokens.text_of[last]
    kept = ~texts.in_sections("methods")[text] & ~(in_body[last] & are_authors(tokens, last))
    return with_column(mentions, "document", pa.array(text)).filter(kept)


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

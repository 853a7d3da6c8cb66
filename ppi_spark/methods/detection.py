"""The methods that each article uses, from its abstract and from its passages if it has any."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.formats.interactions import METHODS
from ppi_spark.methods.cues import (
    CONFOCAL,
    CUES,
    FLUORESCENCE_MICROSCOPY,
    METHOD_NUMBERS,
    find_cues,
    method_id,
)
from ppi_spark.methods.ontology import terms, with_descendants
from ppi_spark.text.articles import ArticleTexts, article_batches
from ppi_spark.text.attribution import Attribution

VERSION = f"2-{hashlib.sha256(CUES.read_bytes()).hexdigest()[:12]}"
"""Raise its number when a change of the code gives other rows, so that stores look again."""

# An article uses a method if the sentences that name it weigh 1 together.
_ON_NUCLEIC_ACIDS = 0.25
# An introduction and a discussion also name the methods of others, and those to come.
_IN_PASSING = 0.25


def find_methods(articles: pa.Table) -> pa.Table:
    """The METHODS of any number of articles, in the articles' order."""
    return joined(map(_methods, article_batches(articles)), METHODS)


def methods_of(articles: pa.Table, wanted: Sequence[str], tally: Tally) -> pa.Table:
    """The same, counted. Given some `wanted` terms, only they and those below them are kept."""
    found = find_methods(articles)
    tally["articles read"] += len(articles)
    tally["articles that name no method"] += len(articles) - len(found["record_id"].unique())
    kept = found.filter(pc.is_in(found["method"], pa.array(with_descendants(wanted)))) if wanted else found
    tally["filtered out: another method"] += len(found) - len(kept)
    return kept


def method_lists(articles: pa.Table) -> pa.Array:
    """The ids of each article's methods."""
    texts = articles.select([name for name in (*TEXT_COLUMNS, "passages") if name in articles.column_names])
    rows = pa.array(np.arange(len(articles)))
    found = find_methods(texts.append_column("pmid", rows).append_column("record_id", rows))
    offsets = np.searchsorted(found["record_id"], np.arange(len(articles) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, found["method"].combine_chunks())


def _methods(articles: pa.Table) -> pa.Table:
    texts = ArticleTexts.of(articles)
    cues = find_cues(texts.tokens)
    text = texts.text_of_sentence[cues.sentence]
    document = texts.document[text]
    # The kind of microscope is seldom named in the sentence that reports a colocalisation.
    is_confocal = np.isin(document, document[cues.method == CONFOCAL])
    method = np.where(is_confocal & (cues.method == FLUORESCENCE_MICROSCOPY), CONFOCAL, cues.method)
    # A protocol cites its source, and names columns and gels that served only to purify a protein.
    is_protocol = texts.in_sections("methods")[text]
    counts = cues.is_name | (cues.in_context & ~is_protocol)
    searched = np.bincount(text[counts & ~is_protocol], minlength=len(texts.texts)) > 0
    counts &= is_protocol | ~Attribution.of(texts, searched).is_cited(cues.sentence, cues.token)
    weight = counts.astype(float)
    weight[texts.in_sections("introduction", "discussion")[text]] *= _IN_PASSING
    weight[cues.on_nucleic_acids] *= _ON_NUCLEIC_ACIDS

    # A sentence counts once, however often it names the method.
    order = np.lexsort((cues.sentence, ~cues.in_context, ~cues.is_name, -weight))
    in_sentence = cues.sentence.astype(np.int64) * METHOD_NUMBERS + method
    order = order[np.sort(np.unique(in_sentence[order], return_index=True)[1])]
    keys = (document.astype(np.int64) * METHOD_NUMBERS + method)[order]
    _, best, group = np.unique(keys, return_index=True, return_inverse=True)
    best = order[best[np.bincount(group, weight[order], len(best)) >= 1]]

    sentence, source = cues.sentence[best], texts.texts.take(text[best])
    ids = [method_id(number) for number in method[best]]
    start = texts.tokens.start[texts.tokens.sentence_offsets[sentence]]
    title_length = pc.utf8_length(articles["title"]).take(source["document"])
    in_title = pc.and_(source["passage"].is_null(), pc.less(start, title_length))
    columns = {
        "method": ids,
        "name": [terms()[id_].name for id_ in ids],
        "section": pc.if_else(in_title, "title", source["section"]),
        "sentence": texts.sentence_text(sentence),
        "passage": source["passage"],
        **{name: articles[name].take(source["document"]) for name in ("pmid", "record_id")},
    }
    return pa.table(columns, METHODS)

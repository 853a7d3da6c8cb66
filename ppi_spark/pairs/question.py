"""A question about some genes: the pairs among them, or their pairs with any partner."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.formats.documents import Tally, document_text
from ppi_spark.formats.interactions import with_article_columns
from ppi_spark.genes.dictionary import SYNONYM
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.lists import AskedGene, is_identifier, resolve
from ppi_spark.genes.screen import Screen
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.tagging.tagger import Tagged, Tagger

COVERAGE = pa.schema(
    [
        ("asked", pa.string()),
        ("symbol", pa.string()),
        ("gene_id", pa.int64()),
        ("taxon", pa.int32()),
        ("articles", pa.int64()),
        ("articles_with_pairs", pa.int64()),
        ("note", pa.string()),
    ]
)

Counts = Counter[tuple[str, int]]
"""For a column of COVERAGE and a gene's place in the question, a number of articles. Counts add up."""

_NOT_ASKED = -1


class _Batch(NamedTuple):
    rows: NDArray[np.int64]
    """The places of `documents` among all that were given."""
    documents: pa.Table
    genes_mentioned: NDArray[np.int64]
    tagged: Tagged
    mentions: pa.Table
    is_asked: Flags


@dataclass(frozen=True)
class GeneQuestion:
    """A mention is of an asked gene if it has that id, or else goes by its symbol or by the name asked."""

    asked: list[AskedGene]
    both_partners: bool
    genes: GeneIndex
    screen: Screen

    @classmethod
    def of(cls, names: Sequence[str], both_partners: bool, genes: GeneIndex) -> "GeneQuestion":
        asked = resolve(names, genes)
        if both_partners and len(asked) < 2:
            raise InputError("--among needs two genes or more; for one gene, use --partners-of")
        known = genes.dictionary
        rows = np.flatnonzero(np.isin(name_keys(known.genes["symbol"]), _keys(asked, "symbol")))
        # A synonym of two letters gets an id only beside another name of its gene.
        enough = (known.name_kind < SYNONYM) | (pc.utf8_length(known.names).to_numpy() > 2)
        typed = pa.array([gene.asked for gene in asked if not is_identifier(gene.asked)], pa.string())
        spellings = pa.concat_arrays([typed, known.names.filter(np.isin(known.name_gene, rows) & enough)])
        return cls(asked, both_partners, genes, Screen.of(spellings))

    def genes_mentioned(
        self, documents: pa.Table, tagger: Tagger, tally: Tally, counts: Counts
    ) -> NDArray[np.int64]:
        """How many of the asked genes each article mentions."""
        found = np.zeros(len(documents), np.int64)
        for batch in self._tagged(documents, tagger, tally, counts):
            found[batch.rows] = batch.genes_mentioned
        return found

    def pairs(
        self, documents: pa.Table, extractor: Extractor, schema: pa.Schema, tally: Tally, counts: Counts
    ) -> pa.Table:
        """The pairs that were asked for. Only sentences that name enough of the genes are parsed."""
        tables = []
        for batch in self._tagged(documents, extractor.tagger, tally, counts):
            sentence = batch.tagged.tokens.sentence_of[batch.mentions["first_token"].to_numpy()]
            kept = np.bincount(sentence, batch.is_asked)[sentence] >= (2 if self.both_partners else 1)
            mentions, favoured = batch.mentions.filter(kept), batch.is_asked[kept]
            pairs = extractor.pairs_of(batch.tagged, mentions, tally, favoured=favoured)
            tables.append(with_article_columns(self._matching(pairs, tally, counts), batch.documents, schema))
        return joined(tables, schema)

    def coverage(self, counts: Counts) -> pa.Table:
        """A row for every asked gene, so that one which nobody wrote about shows as such."""
        rows = [
            gene._asdict() | {column: counts[column, place] for column in ("articles", "articles_with_pairs")}
            for place, gene in enumerate(self.asked)
        ]
        return pa.Table.from_pylist(rows, COVERAGE)

    def _tagged(self, documents: pa.Table, tagger: Tagger, tally: Tally, counts: Counts) -> Iterator[_Batch]:
        """The articles that pass the screen, with their gene mentions. It counts those of the asked genes."""
        passes = [self.screen.passes(document_text(batch)) for batch in text_batches(documents)]
        rows = np.flatnonzero(np.concatenate([np.empty(0, np.bool_), *passes]))
        mentioning = 0
        for batch in text_batches(documents.take(rows)):
            tagged = tagger.tag_documents(batch)
            mentions = self.genes.mentions(tagged, batch["mesh"])
            spans = (mentions[edge].to_numpy() for edge in ("first_token", "end_token"))
            places = self._places(mentions.append_column("text", tagged.tokens.span_text(*spans)), "")
            article, gene = _distinct(mentions["document"].to_numpy(), places)
            counts.update(("articles", place) for place in gene.tolist())
            found = np.bincount(article, minlength=len(batch))
            mentioning += int(np.count_nonzero(found))
            yield _Batch(rows[: len(batch)], batch, found, tagged, mentions, places != _NOT_ASKED)
            rows = rows[len(batch) :]
        tally["articles that mention an asked gene"] += mentioning
        tally["articles that mention none"] += len(documents) - mentioning

    def _matching(self, pairs: pa.Table, tally: Tally, counts: Counts) -> pa.Table:
        a, b = self._places(pairs, "a_"), self._places(pairs, "b_")
        wanted = (np.minimum if self.both_partners else np.maximum)(a, b) != _NOT_ASKED
        tally["pairs left out: not of the asked genes"] += int(np.sum(~wanted))
        claims = wanted & ~pairs["negated"].to_numpy()
        articles = np.tile(pairs["document"].to_numpy()[claims], 2)
        _, gene = _distinct(articles, np.append(a[claims], b[claims]))
        counts.update(("articles_with_pairs", place) for place in gene.tolist())
        return pairs.filter(wanted)

    def _places(self, table: pa.Table, prefix: str) -> NDArray[np.int32]:
        """For each mention, the place in `asked` of its gene, or _NOT_ASKED."""
        ids = pa.array([gene.gene_id or 0 for gene in self.asked], pa.int64())
        names = name_keys(table[f"{prefix}name"])
        by_name = (pc.index_in(names, pa.array(_keys(self.asked, field))) for field in ("symbol", "asked"))
        # A mention with an id has its symbol for a name, which hides the ambiguous name that was asked for.
        unresolved = pa.array(_keys(self.asked, "asked"), mask=ids.to_numpy() != 0)
        as_written = pc.index_in(name_keys(table[f"{prefix}text"]), unresolved)
        by_id = pc.index_in(table[f"{prefix}gene_id"], ids)
        return pc.coalesce(by_id, *by_name, as_written).fill_null(_NOT_ASKED).to_numpy()


def _keys(asked: Sequence[AskedGene], field: str) -> NDArray[np.int64]:
    return name_keys(pa.array([getattr(gene, field) for gene in asked], pa.string()))


def _distinct(articles: Integers, genes: NDArray[np.int32]) -> tuple[Integers, NDArray[np.int32]]:
    """Each article with each asked gene, once."""
    _, firsts = np.unique(paired(articles, genes), return_index=True)
    firsts = firsts[genes[firsts] != _NOT_ASKED]
    return articles[firsts], genes[firsts]

"""A question about some genes: the pairs among them, or their pairs with any partner."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Indices, Integers, among, distinct, ranges
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.formats.documents import Tally, document_text
from ppi_spark.formats.full_text.passages import numbered_passages
from ppi_spark.formats.interactions import with_article_columns
from ppi_spark.genes.dictionary import SYNONYM
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.keys import Keys, name_keys, paired
from ppi_spark.genes.lists import AskedGene, is_identifier, resolve
from ppi_spark.genes.screen import NameScreen

if TYPE_CHECKING:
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
        ("families", pa.string()),
        ("articles_by_family", pa.int64()),
        ("articles_not_searched", pa.int64()),
    ]
)
MENTIONING = "articles that mention an asked gene"

GeneCounts = Counter[tuple[str, int]]
"""For a column of COVERAGE and a gene's place in the question, a number of articles. Counts add up."""


class _AskedMentions(NamedTuple):
    """Some mentions, each with an asked gene that it stands for. A family can stand for several."""

    row: Indices
    gene: Indices
    by_family: Flags

    def flags(self, rows: int) -> Flags:
        return np.bincount(self.row, minlength=rows) > 0


@dataclass(frozen=True)
class GeneQuestion:
    """A mention is of an asked gene if it has its id, its symbol, the asked name, or its family's name."""

    asked: list[AskedGene]
    both_partners: bool
    genes: GeneIndex

    @classmethod
    def of(cls, names: Sequence[str], both_partners: bool, genes: GeneIndex) -> "GeneQuestion":
        asked = resolve(names, genes)
        if both_partners and len(asked) < 2:
            raise InputError("--among needs two genes or more; for one gene, use --partners-of")
        return cls(asked, both_partners, genes)

    def mentioned_in(self, documents: pa.Table, tagger: "Tagger", counts: GeneCounts) -> Flags:
        """Whether each article mentions any of the asked genes."""
        found = np.zeros(len(documents), bool)
        for rows, batch in self._screened(documents):
            tagged = tagger.tag_documents(batch)
            mentions = with_text(self.genes.mentions(tagged, batch["mesh"]), tagged)
            found[rows[self.count_mentions(mentions, "document", Tally(), counts)]] = True
        return found

    def pairs(
        self, documents: pa.Table, extractor: "Extractor", schema: pa.Schema, tally: Tally, counts: GeneCounts
    ) -> pa.Table:
        """Extract the pairs that were asked for. Only sentences that name one of the genes are parsed."""
        tables, before = [], tally[MENTIONING]
        for _, batch in self._screened(documents):
            pairs, written = self._search(batch, extractor, tally)
            self.count_mentions(written, "document", tally, counts)
            tables.append(
                with_article_columns(self.matching(pairs, "document", tally, counts), batch, schema)
            )
        tally["articles that mention none"] += len(documents) - (tally[MENTIONING] - before)
        return joined(tables, schema)

    def is_asked(self, mentions: pa.Table) -> Flags:
        """The mentions have `gene_id`, `name` and `text`."""
        return self._matches(mentions, "").flags(len(mentions))

    def asked_as(self, mentions: pa.Table) -> Iterator[tuple[int, str]]:
        """The row of each mention of an asked gene or of its family, with what the user called that gene."""
        found = self._matches(mentions, "")
        return zip(found.row.tolist(), (self.asked[gene].asked for gene in found.gene), strict=True)

    def count_mentions(self, mentions: pa.Table, article: str, tally: Tally, counts: GeneCounts) -> Integers:
        """Count the articles of each asked gene, and give those of any. `article` names their column."""
        found = self._matches(mentions, "")
        articles, direct = mentions[article].to_numpy()[found.row], ~found.by_family
        every, named = (
            _articles_by_gene(articles, found.gene),
            _articles_by_gene(articles[direct], found.gene[direct]),
        )
        counts.update({("articles", gene): count for gene, count in every.items()})
        counts.update({("articles_by_family", gene): count for gene, count in (every - named).items()})
        tally[MENTIONING] += len(mentioning := distinct(articles))
        return mentioning

    def matching(self, pairs: pa.Table, article: str, tally: Tally, counts: GeneCounts) -> pa.Table:
        """The pairs that answer the question. It counts each asked gene's articles among them."""
        a, b = self._matches(pairs, "a_"), self._matches(pairs, "b_")
        wanted = (np.logical_and if self.both_partners else np.logical_or)(
            a.flags(len(pairs)), b.flags(len(pairs))
        )
        tally["pairs left out: not of the asked genes"] += int(np.sum(~wanted))
        rows, genes = np.append(a.row, b.row), np.append(a.gene, b.gene)
        claims = (wanted & ~pairs["negated"].to_numpy())[rows]
        found = _articles_by_gene(pairs[article].to_numpy()[rows[claims]], genes[claims])
        counts.update({("articles_with_pairs", gene): count for gene, count in found.items()})
        return pairs.filter(wanted)

    def coverage(self, counts: GeneCounts, not_searched: int = 0) -> pa.Table:
        """A row for every asked gene, so that one which nobody wrote about shows as such."""
        rows = [
            gene._asdict()
            | {
                column: counts[column, place]
                for column in ("articles", "articles_with_pairs", "articles_by_family")
            }
            | {"families": ", ".join(self._families[place]) or None, "articles_not_searched": not_searched}
            for place, gene in enumerate(self.asked)
        ]
        return pa.Table.from_pylist(rows, COVERAGE)

    @cached_property
    def _families(self) -> list[list[str]]:
        """For each asked gene, the families and complexes that it is in."""
        known = self.genes.families
        known = known.filter(np.isin(known["gene_id"], [gene.gene_id or 0 for gene in self.asked]))
        names: dict[int | None, set[str]] = {}
        for row in known.to_pylist():
            names.setdefault(row["gene_id"], set()).add(row["famplex"])
        return [sorted(names.get(gene.gene_id, ())) for gene in self.asked]

    @cached_property
    def _sought(self) -> dict[str, pa.Array]:
        """For each way of matching, a key for every asked gene."""
        ids = pa.array([gene.gene_id or 0 for gene in self.asked], pa.int64())
        # A mention with an id has its symbol for a name, which hides an ambiguous name that was asked for.
        names: dict[str, Sequence[str | None]] = {
            "symbol": [gene.symbol for gene in self.asked],
            "typed": [gene.asked for gene in self.asked],
            "unresolved": [None if gene.symbol else gene.asked for gene in self.asked],
        }
        keys = {way: _keys(own) for way, own in names.items()}
        return {"id": ids} | {way: pa.array(own, mask=own == _keys([""])) for way, own in keys.items()}

    @cached_property
    def _family_keys(self) -> tuple[Keys, Indices]:
        """Sorted keys of family names, and the asked gene that each is for."""
        keys = _keys([name for names in self._families for name in names])
        genes = np.repeat(np.arange(len(self.asked)), [len(names) for names in self._families])
        return np.sort(keys), genes[np.argsort(keys)]

    def _matches(self, table: pa.Table, prefix: str) -> _AskedMentions:
        sought, names = self._sought, _column_keys(table[f"{prefix}name"])
        places = [pc.index_in(table[f"{prefix}gene_id"], sought["id"])]
        places += [pc.index_in(names, sought[way]) for way in ("symbol", "typed")]
        if sought["unresolved"].null_count < len(self.asked):
            places.append(pc.index_in(_column_keys(table[f"{prefix}text"]), sought["unresolved"]))
        direct = pc.coalesce(*places).fill_null(-1).to_numpy()
        rows = np.flatnonzero(direct >= 0)
        keys, genes = self._family_keys
        families = np.flatnonzero(among(names, keys) & table[f"{prefix}gene_id"].is_null().to_numpy())
        members, owner = ranges(*(np.searchsorted(keys, names[families], side) for side in ("left", "right")))
        by_family = np.arange(len(rows) + len(members)) >= len(rows)
        return _AskedMentions(
            np.append(rows, families[owner]), np.append(direct[rows], genes[members]), by_family
        )

    @cached_property
    def _screen(self) -> NameScreen:
        known = self.genes.dictionary
        rows = np.flatnonzero(np.isin(name_keys(known.genes["symbol"]), self._sought["symbol"].drop_null()))
        # A synonym of two letters gets an id only beside another name of its gene.
        enough = (known.name_kind < SYNONYM) | (pc.utf8_length(known.names).to_numpy() > 2)
        typed = [gene.asked for gene in self.asked if not is_identifier(gene.asked)]
        families = {name for names in self._families for name in names}
        families.update(gene.symbol for gene in self.asked if gene.symbol and not gene.gene_id)
        others = pa.array([*typed, *self.genes.family_spellings(families)], pa.string())
        return NameScreen.of(
            pa.concat_arrays([others, known.names.filter(np.isin(known.name_gene, rows) & enough)])
        )

    def _search(self, articles: pa.Table, extractor: "Extractor", tally: Tally) -> tuple[pa.Table, pa.Table]:
        """The pairs of the sentences that name an asked gene, and all the mentions."""
        from ppi_spark.pairs.full_text import article_pairs

        written = []

        def asked(tagged: "Tagged", mentions: pa.Table) -> Flags:
            written.append(with_text(mentions, tagged))
            return self.is_asked(written[-1])

        return article_pairs(extractor, articles, tally, seen=asked), pa.concat_tables(written)

    def _screened(self, documents: pa.Table) -> Iterator[tuple[Indices, pa.Table]]:
        """Batches of the articles that may mention an asked gene, with their places among the documents."""
        passes = [self._screen.passes(document_text(batch)) for batch in text_batches(documents)]
        screened = np.concatenate([np.empty(0, np.bool_), *passes])
        if len(passages := numbered_passages(documents)):
            screened[
                passages["document"].to_numpy()[self._screen.passes(passages["text"].combine_chunks())]
            ] = True
        rows = np.flatnonzero(screened)
        for batch in text_batches(documents.take(rows)):
            yield rows[: len(batch)], batch
            rows = rows[len(batch) :]


def with_text(mentions: pa.Table, tagged: "Tagged") -> pa.Table:
    """The mentions with `text`, as the article writes them."""
    spans = (mentions[edge].to_numpy() for edge in ("first_token", "end_token"))
    return mentions.append_column("text", tagged.tokens.span_text(*spans))


def _keys(names: Sequence[str | None]) -> Keys:
    return name_keys(pa.array(names, pa.string()))


def _column_keys(names: pa.ChunkedArray) -> Keys:
    """A store's names repeat, so each is keyed once."""
    encoded = pc.dictionary_encode(names.fill_null("").combine_chunks())
    return name_keys(encoded.dictionary)[encoded.indices.to_numpy()]


def _articles_by_gene(articles: Integers, genes: Indices) -> Counter[int]:
    firsts = np.unique(paired(articles, genes), return_index=True)[1]
    return Counter(genes[firsts].tolist())

"""The pairs of some articles or of a store's part that answer a gene question."""

import json
from dataclasses import dataclass, field, replace

import pyarrow as pa

from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.question import Counts, GeneQuestion
from ppi_spark.pipeline.extract import PairSources, extract_pairs
from ppi_spark.pipeline.filters import Filters
from ppi_spark.storage import Location
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import ARTICLE_FACTS, STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot


@dataclass
class Account:
    """What some work counted: rows by reason, and articles by asked gene."""

    tally: Tally = field(default_factory=Tally)
    counts: Counts = field(default_factory=Counts)

    def add(self, *others: "Account") -> None:
        for other in others:
            self.tally.update(other.tally)
            self.counts.update(other.counts)

    def to_json(self) -> bytes:
        return json.dumps([self.tally, list(self.counts.items())]).encode()

    @classmethod
    def from_json(cls, text: bytes) -> "Account":
        tally, counts = json.loads(text)
        return cls(Tally(tally), Counts({tuple(key): count for key, count in counts}))


@dataclass(frozen=True)
class PairFinder:
    """Extracts on the fly. With a question it looks at every article, whatever triage made of it."""

    extractor: Extractor
    question: GeneQuestion | None = None

    def in_documents(
        self, documents: pa.Table, account: Account, schema: pa.Schema = STORED_INTERACTIONS
    ) -> pa.Table:
        if self.question:
            return self.question.pairs(documents, self.extractor, schema, account.tally, account.counts)
        return extract_pairs(documents, self.extractor, account.tally, schema)

    def in_part(self, part: Part, filters: Filters, account: Account) -> pa.Table:
        """`filters.min_score` goes by the pair's score."""
        of_articles = replace(filters, min_score=None)
        columns = {*TEXT_COLUMNS, "mesh", "pmid", "record_id", *ARTICLE_FACTS, *of_articles.columns}
        pairs = self.in_documents(of_articles.apply(part.documents(sorted(columns)), account.tally), account)
        return Filters(min_score=filters.min_score).apply(pairs, account.tally)


def store_sources(snapshot: Snapshot, given: PairSources) -> PairSources:
    """What the store's own pairs came from, wherever the user names nothing else."""
    used = snapshot.manifest.extraction
    model = given.model or (Location(used.model) if used and used.model else None)
    return replace(given.with_genes_of(snapshot.manifest), model=model)

"""Finds the pairs that a user asks for, in some articles or in a store."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.databases.gene_lists import read_gene_list
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.question import GeneCounts, GeneQuestion
from ppi_spark.pipeline.models import Models
from ppi_spark.progress import track
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet, write_parquet
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import STORED_INTERACTIONS, TEXT_AND_FACTS
from ppi_spark.store.snapshot import Snapshot

if TYPE_CHECKING:
    from ppi_spark.pairs.extractor import Extractor

NOT_SEARCHED = "articles not searched, as triage ranks them low (--scan reads them too)"
# Enough to pay the fixed cost of matching names seldom, in a few dozen megabytes.
_PARTS_AT_ONCE = 32


@dataclass(frozen=True)
class PairSearch:
    """`tally` and `counts` fill as the pairs are read."""

    models: Models
    question: GeneQuestion | None = None
    filters: Filters = field(default_factory=Filters)
    scan: bool = False
    """Extract from every article afresh, in place of looking up a store's pairs."""
    tally: Tally = field(default_factory=Tally)
    counts: GeneCounts = field(default_factory=GeneCounts)

    @classmethod
    def of(
        cls,
        models: Models,
        among: Sequence[str],
        partners_of: Sequence[str],
        filters: Filters | None = None,
        scan: bool = False,
    ) -> "PairSearch":
        """Each entry of the two lists is genes between commas, or a file of them."""
        if among and partners_of:
            raise InputError("give --among or --partners-of, not both")
        names = [name for given in among or partners_of for name in read_gene_list(given)]
        question = GeneQuestion.of(names, bool(among), models.genes) if among or partners_of else None
        return cls(models, question, filters or Filters(), scan)

    def in_documents(self, documents: pa.Table, schema: pa.Schema = STORED_INTERACTIONS) -> pa.Table:
        """The documents have passed the filters already."""
        extractor = self.models.extractor
        if self.question:
            pairs = self.question.pairs(documents, extractor, schema, self.tally, self.counts)
        else:
            pairs = extractor.keyed_pairs(documents, self.tally, schema)
        return self.filters.of_pairs.apply(pairs, self.tally)

    def in_store(self, snapshot: Snapshot, runner: Runner) -> Iterator[pa.Table]:
        """A question scans only the parts from which nothing was extracted, and looks up the rest."""
        parts = [part for part in snapshot.every_part if part.rows]
        if not (question := self.question):
            for part in track(parts, "Reading pairs"):
                yield self.filters.on_pairs(part.read("interactions"), part.lookup, self.tally)
            return
        afresh = self.scan or not self.models.extracts_as_stored
        stored = [] if afresh else [part for part in parts if part.has("mention_counts")]
        scanned = [part for part in parts if afresh or not part.has("mention_counts")]
        for first in range(0, len(stored), _PARTS_AT_ONCE):
            yield self._look_up(question, snapshot, stored[first : first + _PARTS_AT_ONCE])
        if scanned:
            with runner.scratch_folder(snapshot.root) as scratch:
                shared = runner.share((question, self.models.extractor))
                task = partial(_scan, shared, self.filters, scratch)
                for tally, counts in runner.map(task, scanned, "Reading articles", lambda part: part.rows):
                    self.tally.update(tally)
                    self.counts.update(counts)
                yield from (read_parquet(_answer_file(scratch, part)) for part in scanned)

    def coverage(self) -> pa.Table | None:
        return self.question.coverage(self.counts, self.tally[NOT_SEARCHED]) if self.question else None

    def _look_up(self, question: GeneQuestion, snapshot: Snapshot, parts: list[Part]) -> pa.Table:
        tally, columns = self.tally, ["record_id", "text", "name", "gene_id"]
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            mentions = pa.concat_tables(pool.map(lambda part: part.read("mention_counts", columns), parts))
            held = sum(part.rows for part in parts if part.holds_articles)
            tally[NOT_SEARCHED] += held - len(mentions["record_id"].unique())
            mentions = self.filters.of_articles.on_pairs(
                mentions.filter(question.is_asked(mentions)), snapshot.lookup, tally
            )
            articles = question.count_mentions(mentions, "record_id", tally, self.counts)
            pairs = pa.concat_tables(pool.map(lambda part: part.interactions_of(articles), parts))
        pairs = question.matching(pairs, "record_id", tally, self.counts)
        return self.filters.of_pairs.apply(pairs, tally)


def _scan(
    shared: "Shared[tuple[GeneQuestion, Extractor]]", filters: Filters, scratch: Location, part: Part
) -> tuple[Tally, GeneCounts]:
    """The answer goes to a file, so that the driver holds one part's at a time."""
    (question, extractor), tally, counts = shared.value, Tally(), GeneCounts()
    documents = part.documents([*TEXT_AND_FACTS, *filters.of_articles.columns])
    documents = filters.of_articles.apply(documents.filter(~part.is_covered(documents)), tally)
    documents = part.with_passages(documents)
    pairs = question.pairs(documents, extractor, STORED_INTERACTIONS, tally, counts)
    pairs = filters.of_pairs.apply(pairs, tally)
    write_parquet([pairs], STORED_INTERACTIONS, _answer_file(scratch, part))
    return tally, counts


def _answer_file(scratch: Location, part: Part) -> Location:
    return scratch / f"{part.segment.name}.parquet"

"""A store from Python: its tables, SQL, Spark DataFrames, the network, the queue and decisions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ppi_spark.api.arguments import Path, Paths, gene_list, listed, locations
from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.tables.in_memory import as_table
from ppi_spark.pipeline.export import Selection, TableName
from ppi_spark.spark.runner import LocalRunner
from ppi_spark.storage import Location
from ppi_spark.store.schemas import TABLES
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store

# Each part is imported where it is used, so that a program waits only for what it needs.
if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection
    from pyspark.sql import DataFrame, SparkSession

    from ppi_spark.pipeline.pair_search import PairSearch


def open_store(store: Path) -> StoreReader:
    """A folder, or an s3://, gs:// or abfss:// URI."""
    return StoreReader(Store(Location.parse(store)).snapshot())


@dataclass(frozen=True)
class StoreReader:
    """The rows that were current when the store was opened, whatever is committed later."""

    snapshot: Snapshot

    def documents(self, filters: Filters | None = None) -> pa.Table:
        return joined(self.batches("documents", filters), TABLES["documents"])

    def articles(self, filters: Filters | None = None, top: int | None = None) -> pa.Table:
        """The documents with their scores, best first."""
        return joined(self.batches("articles", filters, top), TABLES["articles"])

    def interactions(self, filters: Filters | None = None, top: int | None = None) -> pa.Table:
        return joined(self.batches("interactions", filters, top), TABLES["interactions"])

    def passages(self, filters: Filters | None = None) -> pa.Table:
        """The paragraphs and legends of the full texts."""
        return joined(self.batches("passages", filters), TABLES["passages"])

    def methods(self, filters: Filters | None = None) -> pa.Table:
        """One row for each searched article and detection method."""
        return joined(self.batches("methods", filters), TABLES["methods"])

    def lookup(self, pmids: int | Iterable[int]) -> pa.Table:
        """The documents that the store has of these."""
        return self.snapshot.lookup(np.fromiter([pmids] if isinstance(pmids, int | str) else pmids, np.int64))

    def batches(
        self, table: TableName, filters: Filters | None = None, top: int | None = None
    ) -> Iterator[pa.Table]:
        """The same rows a part at a time, for a result that does not fit in memory."""
        selection = Selection(table, filters or Filters(), top)
        return (rows.select(selection.schema.names) for rows in selection.from_store(self.snapshot, Tally()))

    def sql(self, query: str, values: Mapping[str, Any] | None = None) -> pa.Table:
        """The result of one query. `values` holds what stands for each `$name` in it."""
        from ppi_spark.pipeline.sql import answer

        with answer(self.snapshot, query, values or {}) as rows:
            return rows.to_arrow_table()

    def connect(self) -> DuckDBPyConnection:
        """A DuckDB connection with a view of each table that the store has."""
        from ppi_spark.pipeline.sql import connect

        return connect(self.snapshot)

    def to_spark(self, spark: SparkSession, table: str) -> DataFrame:
        """A table's current rows. Spark reads the store's own files, and only what a query needs of them."""
        from ppi_spark.spark.store_tables import to_spark

        if table == "decisions":
            return spark.createDataFrame(self.decisions())
        if table not in TABLES:
            raise InputError(
                f"a store has no table {table!r}; its tables are {', '.join(TABLES)} and decisions"
            )
        return to_spark(self.snapshot, spark, table)

    def network(
        self,
        filters: Filters | None = None,
        *,
        among: Paths | None = None,
        partners_of: Paths | None = None,
        known: Paths = (),
        min_articles: int = 1,
        orthologues: bool = False,
        hedged: bool = False,
        accepted: bool = False,
        scan: bool = False,
    ) -> pa.Table:
        """One row for each pair of genes, best first, as `export network` gives."""
        from ppi_spark.pipeline.network import Network

        search = self._search(among, partners_of, filters, scan)
        network = Network(search, locations(known), min_articles, orthologues, hedged, accepted)
        return joined(network.of_store(self.snapshot, LocalRunner()), network.schema)

    def coverage(self, genes: Paths, filters: Filters | None = None, *, scan: bool = False) -> pa.Table:
        """For each gene, how many articles mention it, and how many have a pair with it."""
        search = self._search(None, genes, filters, scan)
        for _ in search.in_store(self.snapshot, LocalRunner()):
            pass
        return search.coverage()

    def queue(
        self,
        filters: Filters | None = None,
        *,
        backlog: bool = False,
        unsure: bool = False,
        curator: str | None = None,
        curators: Sequence[str] = (),
        reviews: bool = False,
        model: Path | None = None,
        known: Paths = (),
        top: int | None = None,
        spot_checks: int = 10,
    ) -> pa.Table:
        """The articles that wait for a decision, as `queue` gives: best first, and then the spot checks."""
        from ppi_spark.curation.queue import QUEUE
        from ppi_spark.pipeline.queues import QueueRequest

        ranker = None if model is None else str(model)
        request = QueueRequest(
            filters or Filters(), backlog, unsure, curator, curators, reviews, ranker, listed(known)
        )
        queue, _ = request.open(self.snapshot)
        return joined(queue.rows(top, queue.spot_checks(spot_checks)), QUEUE)

    def decisions(self, history: bool = False) -> pa.Table:
        """The decisions as they stand now, with the team's verdicts. `history` adds the revised ones."""
        from ppi_spark.curation.decisions import DecisionLog

        return DecisionLog(self.snapshot.root).read().exported(history)

    def decide(
        self,
        decisions: Paths | pa.Table | pd.DataFrame | Sequence[Mapping[str, Any]],
        curator: str | None = None,
    ) -> int:
        """Record files of decisions, or a table with `pmid` and `decision`. Returns how many were new."""
        from ppi_spark.curation.recording import record

        files = [decisions] if isinstance(decisions, str | os.PathLike) else decisions
        is_files = isinstance(files, list | tuple) and all(
            isinstance(one, str | os.PathLike) for one in files
        )
        sources = [Location.parse(str(one)) for one in files] if is_files else [as_table(decisions)]
        return len(record(self.snapshot.root, sources, curator).rows)

    def _search(
        self, among: Paths | None, partners_of: Paths | None, filters: Filters | None, scan: bool
    ) -> PairSearch:
        from ppi_spark.pipeline.models import Models
        from ppi_spark.pipeline.pair_search import PairSearch

        return PairSearch.of(
            Models(snapshot=self.snapshot), gene_list(among), gene_list(partners_of), filters, scan
        )

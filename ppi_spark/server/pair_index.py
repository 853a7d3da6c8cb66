"""A working copy of a snapshot's pairs, so that a gene question opens none of the store's many files."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ppi_spark import engine
from ppi_spark.arrays import Integers
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.pages.network import CITATION
from ppi_spark.pairs.question import GeneQuestion
from ppi_spark.pipeline.pair_search import NOT_SEARCHED, PairSearch
from ppi_spark.store import sql
from ppi_spark.store.schemas import STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot

_COPY = f"""
    set memory_limit = '{engine.MEMORY_LIMIT}';
    set preserve_insertion_order = false;
    create table pairs as from interactions;
    create table names as
        select row_number() over () as name_id, *
        from (select distinct text, name, gene_id from mention_counts);
    create table mentions as
        select name_id, record_id from mention_counts join names
        on (names.text, names.name, names.gene_id)
            is not distinct from (mention_counts.text, mention_counts.name, mention_counts.gene_id)
        order by name_id;
    create table citations as select {", ".join(CITATION)} from documents semi join pairs using (record_id);
"""


class PairIndex:
    """It lives in DuckDB, which moves it to the temporary folder where it outgrows a fixed memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._database = sql.connect(snapshot, ["documents", "interactions", "mention_counts"])
        self._database.execute(_COPY)
        self._names = self._query("from names")
        (searched,) = self._query("select count(distinct record_id) from mentions").columns[0].to_pylist()
        self._not_searched = snapshot.manifest.count_current() - searched

    def found_by(self, search: PairSearch) -> Iterator[pa.Table]:
        """The pairs that `search.in_store` gives, and the same counts."""
        question, tally, counts = search.question, search.tally, search.counts
        if not question:
            with self._database.cursor() as cursor:
                yield from (
                    pairs.cast(STORED_INTERACTIONS) for pairs in engine.tables_of(cursor.sql("from pairs"))
                )
            return
        tally[NOT_SEARCHED] += self._not_searched
        asked = self._names.filter(question.is_asked(self._names))
        mentions = self._query("from mentions join asked using (name_id)", asked=asked)
        articles = question.count_mentions(mentions, "record_id", tally, counts)
        yield question.matching(self.pairs_of(articles), "record_id", tally, counts)

    def mentions(self, question: GeneQuestion) -> bool:
        """Whether any searched article has one of the asked names."""
        return bool(np.any(question.is_asked(self._names)))

    def pairs_of(self, record_ids: Integers) -> pa.Table:
        return self._of_articles("pairs", record_ids).cast(STORED_INTERACTIONS)

    def citations(self, record_ids: Integers) -> pa.Table:
        return self._of_articles("citations", record_ids).cast(pa.schema(map(DOCUMENTS.field, CITATION)))

    def _of_articles(self, table: str, record_ids: Integers) -> pa.Table:
        wanted = pa.table({"record_id": pa.array(record_ids, pa.int64())})
        return self._query(f"from {table} semi join wanted using (record_id)", wanted=wanted)

    def _query(self, query: str, **tables: pa.Table) -> pa.Table:
        with self._database.cursor() as cursor:  # A connection serves one thread.
            for name, table in tables.items():
                cursor.register(name, table)
            return cursor.sql(query).to_arrow_table()

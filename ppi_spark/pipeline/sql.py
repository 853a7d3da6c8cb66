"""Users' SQL over a store's tables and its decisions."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.errors import InputError
from ppi_spark.store import sql
from ppi_spark.store.files import require_whole
from ppi_spark.store.schemas import TABLES
from ppi_spark.store.snapshot import Snapshot

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection
    from duckdb import DuckDBPyRelation as Relation

DECISIONS = "decisions"
_PLAIN_TYPE = re.compile(r"(BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DATE|VARCHAR)(\[\])?")


def connect(snapshot: Snapshot, names: Collection[str] | None = None) -> "Connection":
    """With the named tables, or with all those that the store has."""
    names = [*filter(snapshot.has, TABLES), DECISIONS] if names is None else names
    connection = sql.connect(snapshot, [name for name in names if name in TABLES])
    if DECISIONS in names:
        connection.register(DECISIONS, DecisionLog(snapshot.root).read().exported(history=False))
    return connection


@contextmanager
def answer(snapshot: Snapshot, query: str, values: Mapping[str, Any]) -> Iterator["Relation"]:
    """The rows of one query, to be read inside the block. Only the tables that it names are opened."""
    import duckdb

    names = {word.lower() for word in re.findall(r"\w+", query)}.intersection([*TABLES, DECISIONS])
    try:
        statements = duckdb.extract_statements(query)
        if len(statements) != 1 or statements[0].type.name not in ("SELECT", "EXPLAIN"):
            raise InputError("give one query, such as: select count(*) from articles")
        usable = [name for name in names if name == DECISIONS or snapshot.has(name)]
        with connect(snapshot, usable if names else None) as connection:
            yield connection.sql(query, params=values or None)
    except duckdb.Error as error:
        # A table that is yet to be computed, or a damaged file, has a better message than DuckDB's.
        files = [file for name in names - {DECISIONS} for file in snapshot.files(name)]
        if not isinstance(error, duckdb.ProgrammingError | duckdb.DataError) or ".parquet" in str(error):
            for file in files:
                require_whole(file)
        raise InputError(" ".join(str(error).partition("\nLINE ")[0].split())) from None


def for_files(result: "Relation") -> "Relation":
    """With only the types that every output format has. Others, such as times, become text."""
    from duckdb import SQLExpression

    if len({name.lower() for name in result.columns}) < len(result.columns):
        raise InputError("the query gives a column's name twice; rename one with `as`")
    columns = []
    for place, (name, kind) in enumerate(zip(result.columns, map(str, result.types), strict=True), 1):
        plain = kind if _PLAIN_TYPE.fullmatch(kind) else "DOUBLE" if kind.startswith("DECIMAL") else "VARCHAR"
        columns.append(SQLExpression(f"#{place}::{'BIGINT' if kind == 'HUGEINT' else plain}").alias(name))
    return result.select(*columns)

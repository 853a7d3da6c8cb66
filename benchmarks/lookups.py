"""Gene questions and SQL on a store, and on one of ten times its size."""

from functools import partial
from pathlib import Path

import duckdb
import pyarrow.compute as pc
import pyarrow.parquet as pq

import ppi_spark
from benchmarks.harness import BIN, FILE_RECORDS, Bench

HUBS = "TP53,MDM2,EGFR,AKT1,CTNNB1"
QUERIES = {
    "Counting": "select count(*) from articles",
    "Filtering by score": "select count(*), avg(score) from articles where score > 0.5 and year >= 2000",
    "Filtering by a word": "select count(*) from articles where contains(abstract, 'kinase')",
}
_PLAIN = "import duckdb, sys; duckdb.sql(sys.argv[1].replace('articles', repr(sys.argv[2]))).fetchall()"


def run(bench: Bench) -> None:
    genes = [f"--genes={bench.data / 'genes' / name}" for name in ("Homo_sapiens.gene_info.gz", "famplex")]
    files, small = max(1, bench.records // FILE_RECORDS), bench.scratch("store")
    bench.command(
        "nightly",
        bench.make_mirror(files - files // 5, updates=2 * (files // 5)),
        "--store",
        small,
        *genes,
        cores=0,
    )
    large = bench.scratch("store")
    bench.command("nightly", ten_copies(small, bench.scratch("copies")), "--store", large, *genes, cores=0)
    compare(bench, small, large)


def ten_copies(store: Path, folder: Path) -> Path:
    """A store's records and revisions, ten times over under other PMIDs. That is quicker to make than XML."""
    folder.mkdir()
    for number, part in enumerate(ppi_spark.open_store(store).snapshot.parts):
        rows = pq.read_table(part.file("documents").uri, filters=~pc.field("deleted"))
        rows = rows.drop_columns(["score", "relevant", "deleted", "revision_id", "record_id"])
        for copy in range(10):
            shifted = rows.set_column(0, "pmid", pc.add(rows["pmid"], copy * 9_000_000))
            pq.write_table(shifted, folder / f"{copy}-{number:03}.parquet", compression="zstd")
    return folder


def compare(bench: Bench, small: Path, large: Path) -> None:
    def seconds(*arguments: object) -> float:
        return min(bench.command(*arguments, cores=0).seconds for _ in range(3))

    question = "export", "network", "--partners-of", HUBS, "--store"
    bench.report(
        "A gene question, ten times the records",
        seconds(*question, large),
        "s",
        "usual size",
        seconds(*question, small),
    )

    plain = bench.scratch("parts")
    bench.command("export", "articles", "--store", large, "--out", plain, cores=0)
    ours, theirs = (
        ppi_spark.open_store(large).connect(),
        duckdb.connect().execute("set parquet_metadata_cache = true"),
    )
    theirs.execute(f"create view articles as from '{plain}/*.parquet'")
    for what, query in QUERIES.items():
        assert ours.sql(query).fetchall()[0][0] == theirs.sql(query).fetchall()[0][0]
        times = [bench.seconds(partial(_answer, connection, query), 3) for connection in (ours, theirs)]
        bench.report(f"{what}, on an open connection", times[0], "s", "a plain export", times[1])
        python = [BIN / "python", "-c", _PLAIN, query, f"{plain}/*.parquet"]
        whole = min(bench.process(python, cores=0).seconds for _ in range(3))
        bench.report(
            f"{what}, by `sql`",
            seconds("sql", query, "--store", large),
            "s",
            "Python and DuckDB alone",
            whole,
        )


def _answer(connection: duckdb.DuckDBPyConnection, query: str) -> None:
    connection.sql(query).fetchall()

"""`sql`, a DuckDB connection and `to_spark` give the rows that `export` gives."""

import json

import pytest
from made_up import deletion, exported, record, relevant

import ppi_spark


@pytest.fixture
def store(cli, mirror, tmp_path):
    store = tmp_path / "it's [a] year=1 store*"
    mirror.baseline(1, relevant(1), relevant(2), relevant(3), record(3, version=2), record(4))
    mirror.update(2, record(1), deletion(2), relevant(5), relevant(5), relevant(4))
    cli("nightly", mirror, "--store", store, "--no-spark")
    ppi_spark.open_store(store).decide([{"pmid": 5, "decision": "accept"}], curator="A")
    return store


def sql(cli, store, query, *options):
    return [json.loads(line) for line in cli("sql", query, "--store", store, *options).out.splitlines()]


def unordered(rows):
    return sorted(json.dumps(row, default=str) for row in rows)


@pytest.mark.parametrize("table", ["documents", "articles", "interactions", "decisions"])
def test_sql_gives_current_rows_only(cli, store, table):
    assert unordered(sql(cli, store, f"select * from {table}")) == unordered(exported(cli, table, store))


@pytest.mark.parametrize("table", ["documents", "articles", "interactions", "mention_counts", "decisions"])
def test_spark_gives_the_same_rows(store, spark, table, monkeypatch):
    opened = ppi_spark.open_store(store)
    expected = opened.connect().table(table).to_arrow_table().to_pylist()
    assert expected
    for most_masks in (64, 0):
        monkeypatch.setattr("ppi_spark.spark.store_tables.MOST_MASKS", most_masks)
        assert unordered(opened.to_spark(spark, table).toArrow().to_pylist()) == unordered(expected)


def test_spark_reads_only_the_columns_that_a_query_needs(store, spark, capfd):
    ppi_spark.open_store(store).to_spark(spark, "articles").where("score > 0.5").select("pmid").explain(
        "formatted"
    )
    plan = capfd.readouterr().out
    assert "ReadSchema: struct<pmid:bigint,score:float,revision_id:bigint>" in plan
    assert "GreaterThan(score" in plan or "score" in plan.partition("PushedFilters")[2].splitlines()[0]


def test_tables_join_and_a_value_stays_a_value(cli, store):
    query = "select pmid, sum(count) n from mention_counts join articles using (record_id)"
    query += " where text = $name group by 1 order by 1"
    assert sql(cli, store, query, "--param", "name=RAD51") == [{"pmid": 4, "n": 4}, {"pmid": 5, "n": 4}]
    assert sql(cli, store, query, "--param", "name=x' or true --") == []
    assert ppi_spark.open_store(store).sql(query, {"name": "RAD51"})["pmid"].to_pylist() == [4, 5]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_any_type_of_result_can_be_written(cli, store, tmp_path, suffix):
    query = "select count(*), sum(year), avg(score), 1.5, now(), now()::timestamp,"
    query += " {'a': 1}, interval 1 day, null, uuid(), list(pmid), 'x'::blob from articles"
    assert "Wrote 1 rows" in cli("sql", query, "--store", store, "--out", tmp_path / f"a.{suffix}").err


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("selec 1", "syntax error"),
        ("select nothing from articles", "nothing"),
        ("select * from papers", "papers"),
        ("copy articles to 'x.csv'", "give one query"),
        ("select 1; select 2", "give one query"),
        ("select title::int from articles", "Could not convert"),
        ("select pmid, pmid from articles", "twice"),
    ],
)
def test_a_bad_query_is_one_line(cli, store, query, message):
    [line] = cli("sql", query, "--store", store, code=3).err.splitlines()
    assert message in line


def test_a_table_that_is_behind_or_damaged_is_named(cli, store, mirror):
    mirror.update(3, relevant(6))
    cli("ingest", mirror, "--store", store, "--no-spark")
    assert sql(cli, store, "select count(*) n from documents") == [{"n": 5}]
    assert "run `ppi-spark score" in cli("sql", "from articles", "--store", store, code=3).err
    damaged = next(file for file in store.rglob("*0003*.parquet"))
    damaged.write_bytes(b"cut off")
    assert f"{damaged} cannot be read" in cli("sql", "from documents", "--store", store, code=3).err


def test_the_api_refuses_what_it_could_only_misread(store):
    opened = ppi_spark.open_store(store)
    assert (len(opened.lookup("45")), len(opened.lookup(4))) == (0, 1)
    for call in (lambda: opened.network(partners_of=[]), lambda: opened.articles(top=-1)):
        with pytest.raises(ppi_spark.PpiSparkError):
            call()


def test_the_api_has_the_queue_the_network_and_decisions(cli, store):
    opened = ppi_spark.open_store(store)
    assert opened.queue(backlog=True, spot_checks=0)["pmid"].to_pylist() == [4]
    assert opened.decisions().select(["pmid", "verdict"]).to_pylist() == [{"pmid": 5, "verdict": "accept"}]
    assert opened.network().to_pylist() == exported(cli, "network", store)
    assert opened.network(partners_of="RAD51") == ppi_spark.network(opened.documents(), partners_of=["RAD51"])
    assert opened.coverage(["RAD51", "TP53"])["articles"].to_pylist() == [2, 0]

"""`score`, `extract` and `export` on a store, against the same commands on files."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from made_up import Mirror, deletion, exported, record, relevant

from ppi_spark.errors import SetupError
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel

SAMPLE = Path(__file__).parents[2] / "examples" / "mirror"


def lines(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.fixture
def store(cli, tmp_path):
    cli("ingest", SAMPLE, "--store", tmp_path / "store", "--no-spark")
    cli("score", "--store", tmp_path / "store", "--no-spark")
    return tmp_path / "store"


def test_spark_gives_the_rows_that_files_give(cli, spark, tmp_path):
    store = tmp_path / "store"
    cli("ingest", SAMPLE, "--store", store)
    cli("extract", "--store", store, "--all")
    cli("score", "--store", store)
    for table, command in (("articles", "score"), ("interactions", "extract")):
        from_files = lines(cli(command, SAMPLE))
        stored = [{name: row[name] for name in from_files[0]} for row in exported(cli, table, store)]
        assert sorted(map(json.dumps, stored)) == sorted(map(json.dumps, from_files))
    cli("export", "articles", "--store", store, "--out", tmp_path / "parts")
    assert spark.read.parquet(str(tmp_path / "parts")).count() == 31


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_small_files_give_the_same_rows_together_as_alone(cli, tmp_path, monkeypatch, options):
    mirror = Mirror(tmp_path / "mirror")
    mirror.baseline(1, record(1), relevant(2), relevant(3))
    mirror.update(2)
    mirror.update(3, deletion(2), relevant(4), record(5), relevant(1))
    mirror.update(4, record(3))
    mirror.update(5, relevant(6))
    found = []
    for limit, markers in ((-1, 5), (1 << 20, 1)):
        monkeypatch.setattr("ppi_spark.pipeline.derive.BATCH_BYTES", limit)
        store = tmp_path / str(limit)
        cli("nightly", mirror, "--store", store, "--no-spark", *options)
        assert len(list(store.glob("data/0/interactions/*/*.json"))) == markers
        found.append([exported(cli, table, store) for table in ("articles", "interactions")])
    assert found[0] == found[1]
    assert {row["pmid"] for row in found[0][1]} == {1, 4, 6}


def test_only_a_large_store_is_exported_on_spark(cli, store, tmp_path, monkeypatch):
    def no_spark(master):
        raise SetupError("Spark was started")

    monkeypatch.setattr("ppi_spark.spark.tasks.start_spark", no_spark)
    export = "export", "articles", "--store", store, "--out", tmp_path / "parts", "--overwrite"
    assert "31  rows written" in cli(*export).err
    assert "Spark was started" in cli(*export, "--master", "local[1]", code=4).err
    monkeypatch.setattr("ppi_spark.cli.options.SMALL_STORE_ROWS", 11)
    assert "Spark was started" in cli(*export, code=4).err


def test_a_damaged_file_on_spark_is_one_line(cli, spark, tmp_path):
    mirror = Mirror(tmp_path / "mirror")
    mirror.write("baseline", 1, b"<PubmedArticleSet><a></b>")
    assert "0001.xml.gz, line 1: " in cli("ingest", mirror, "--store", tmp_path / "store", code=3).err


def test_the_sample_is_ranked_as_a_reader_would(cli, store):
    rows = exported(cli, "articles", store)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert {row["pmid"] % 100 for row in rows if not row["relevant"]} == {6, 7, 8, 9, 10, 12}
    assert {row["pmid"] % 100 for row in rows if row["relevant"]} >= {1, 2, 3, 4, 5, 13}


def test_top_and_thresholds(cli, store):
    rows = exported(cli, "articles", store)
    assert exported(cli, "articles", store, "--top", 3) == rows[:3]
    assert exported(cli, "articles", store, "--top", 99) == rows
    assert exported(cli, "articles", store, "--relevant") == [row for row in rows if row["relevant"]]
    for last in (2, 9):
        assert exported(cli, "articles", store, "--min-score", rows[last]["score"]) == rows[: last + 1]
    assert [row["pmid"] for row in exported(cli, "articles", store, "--word", "warfarin", "--top", 1)] == [
        990000010
    ]


def test_every_format_holds_the_same_rows_and_nothing_is_overwritten(cli, store, tmp_path):
    expected = [row["title"] for row in exported(cli, "articles", store)]
    for name in ("a.csv", "a.tsv", "a.parquet", "a.html"):
        cli("export", "articles", "--store", store, "--out", tmp_path / name)
        assert (
            "--overwrite" in cli("export", "articles", "--store", store, "--out", tmp_path / name, code=5).err
        )
    for name, delimiter in (("a.csv", ","), ("a.tsv", "\t")):
        rows = csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines(), delimiter=delimiter)
        assert [row["title"] for row in rows] == expected
    assert pq.read_table(tmp_path / "a.parquet")["title"].to_pylist() == expected
    assert expected[0] in (tmp_path / "a.html").read_text()


def test_pages_of_pairs_and_of_articles_show_the_stores_pairs(cli, store, tmp_path):
    cli("extract", "--store", store, "--no-spark")
    [best] = exported(cli, "interactions", store, "--top", 1)
    for table in ("interactions", "articles"):
        cli("export", table, "--store", store, "--out", tmp_path / f"{table}.html")
        assert best["sentence"] in (tmp_path / f"{table}.html").read_text()


def test_results_follow_revisions_deletions_and_versions(cli, tmp_path):
    mirror, store = Mirror(tmp_path / "mirror"), tmp_path / "store"

    def pmids_with_pairs():
        cli("ingest", mirror, "--store", store, "--no-spark")
        assert "run `ppi-spark score" in cli("export", "articles", "--store", store, code=3).err
        cli("extract", "--store", store, "--no-spark")
        found = {row["pmid"] for row in exported(cli, "interactions", store)}
        assert found == {row["pmid"] for row in exported(cli, "articles", store, "--relevant")}
        return found

    mirror.baseline(1, relevant(1), relevant(2), relevant(3), record(3, version=2))
    assert pmids_with_pairs() == {1, 2}
    mirror.update(2, record(1), deletion(2), deletion(3, version=2))
    assert pmids_with_pairs() == {3}


def test_pairs_chosen_by_an_old_model_never_show_beside_new_scores(cli, store, tmp_path):
    cli("extract", "--store", store, "--no-spark")
    # Pairs are sought down to a quarter of the threshold, which no article then reaches.
    replace(TriageModel.load(), threshold=4.0).save(Location.parse(tmp_path / "strict"))
    cli("score", "--store", store, "--no-spark", "--model", tmp_path / "strict")
    assert "run `ppi-spark extract" in cli("export", "interactions", "--store", store, code=3).err
    cli("extract", "--store", store, "--no-spark")
    assert exported(cli, "interactions", store) == []


def test_a_failed_export_leaves_the_earlier_folder_whole(cli, store, tmp_path):
    export = "export", "documents", "--store", store, "--out", tmp_path / "parts", "--overwrite", "--no-spark"
    cli(*export)
    before = {file: file.read_bytes() for file in (tmp_path / "parts").iterdir()}
    max(store.glob(f"data/0/articles/{TriageModel.load().fingerprint}/*.parquet")).write_bytes(b"cut off")
    cli(*export, code=3)
    assert {file: file.read_bytes() for file in (tmp_path / "parts").iterdir()} == before


def test_a_format_that_a_stores_pairs_lack_is_refused_before_the_extraction(cli, store, tmp_path):
    refused = cli("extract", "--store", store, "--no-spark", "--out", tmp_path / "pairs.pubtator", code=3)
    assert "cannot be written as .pubtator" in refused.err
    assert json.loads(cli("status", "--store", store, "--json").out)["pair_model"] is None

"""What `nightly` announces, and what survives when it fails."""

import csv
import errno
import json
import os
import shutil
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path

import pytest
from made_up import RELEVANT, deletion, exported, record, relevant

from ppi_spark.errors import SetupError
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet
from ppi_spark.store.store import Store
from ppi_spark.triage.model import TriageModel


def snapshot(store):
    return Store(Location.parse(store)).snapshot()


def lists(store):
    return [sorted(read_parquet(night.articles)["pmid"].to_pylist()) for night in snapshot(store).nights]


@pytest.fixture
def night(cli, mirror, store):
    """Run a night, and return the PMIDs on the latest list."""

    def run(*options, code=0):
        cli("nightly", mirror, "--store", store, "--no-spark", *options, code=code)
        return lists(store)[-1:] and lists(store)[-1]

    return run


@pytest.fixture
def other_model(tmp_path):
    model = TriageModel.load()
    replace(model, threshold=model.threshold * 0.99).save(Location.parse(tmp_path / "model"))
    return tmp_path / "model"


def test_only_what_is_new_is_announced(mirror, night, cli, store):
    mirror.baseline(1, relevant(1), record(2), record(3, "A study.", None))
    mirror.update(2, relevant(4))
    assert night() == []
    mirror.update(3, relevant(1), relevant(3), relevant(4, version=2), relevant(5), record(6))
    assert night() == [3, 5]
    assert {row["pmid"] for row in exported(cli, "interactions", store, "--night", "latest")} == {3, 5}
    mirror.update(4, deletion(5), record(3))
    assert night() == []
    mirror.update(5, relevant(5), relevant(3))
    assert night() == []
    assert [row["pmid"] for row in exported(cli, "articles", store, "--night", 2)] == [3, 5]


def test_a_preprint_and_its_paper_are_announced_once(mirror, night):
    mirror.baseline(1, record(1))
    night()
    preprint = {"types": ["Preprint"]}
    mirror.update(2, relevant(10, **preprint), relevant(20, **preprint))
    assert night() == [10, 20]
    mirror.update(
        3,
        relevant(11, links=[("UpdateOf", "bioRxiv. 2026", 10)]),
        relevant(20, **preprint, links=[("UpdateIn", "Made-up Lett", 21)]),
        relevant(21),
        relevant(30, **preprint),
        relevant(31, links=[("UpdateOf", "Res Sq. 2026", 30)]),
    )
    assert night() == [31]
    mirror.update(4, *(relevant(n, **preprint, links=[("UpdateIn", "Made-up Lett", 42)]) for n in (40, 41)))
    assert night() == [41]


def test_withdrawn_articles_are_reported_once(mirror, night, store, tmp_path):
    mirror.baseline(1, relevant(1))
    night()
    mirror.update(2, relevant(2), relevant(3), relevant(4))
    night()
    mirror.update(3, relevant(2, types=["Retracted Publication"]), deletion(1, 3))
    night()
    mirror.update(4, record(5))
    night("--out", tmp_path / "lists")
    files = sorted((tmp_path / "lists").glob("*-withdrawn.csv"))
    reports = [
        [(r["pmid"], r["reason"]) for r in csv.DictReader(f.read_text("utf-8-sig").splitlines())]
        for f in files
    ]
    assert reports == [[], [], [("2", "retracted"), ("3", "deleted")], []]
    assert b"has been retracted" in snapshot(store).nights[2].digest.read_bytes()


def test_failed_and_missed_nights_skip_nothing(mirror, night, cli, store):
    mirror.baseline(1, record(1))
    night()
    mirror.update(2, relevant(2))
    cli("ingest", mirror, "--store", store, "--no-spark")
    mirror.update(3, relevant(3))
    mirror.write("updatefiles", 4, b"damaged")
    night(code=3)
    assert {row["pmid"] for row in exported(cli, "articles", store)} == {1, 2, 3}
    assert "on record as failed" in cli("status", "--store", store).out
    mirror.update(4, relevant(4))
    night()
    assert lists(store) == [[], [2, 3, 4]]


def test_a_reissued_file_announces_nothing_of_the_backlog_or_of_a_list(mirror, night):
    mirror.baseline(1, record(1))
    mirror.update(2, relevant(2))
    night()
    mirror.update(3, relevant(3))
    night()
    mirror.update(2, relevant(2), record(4))
    mirror.update(3, relevant(3), relevant(5))
    assert night() == [5]


def test_a_first_load_that_failed_halfway_is_still_backlog(mirror, night):
    mirror.baseline(1, relevant(1))
    mirror.update(3, relevant(3))
    night(code=3)
    mirror.update(2, relevant(2))
    assert night() == []


def test_a_new_model_and_a_new_baseline_feed_the_backlog(mirror, night, other_model, cli, store):
    mirror.baseline(1, relevant(1), relevant(9))
    night()
    mirror.update(2, relevant(2))
    assert night("--model", other_model) == [2]
    mirror.baseline(1, relevant(1), relevant(2), relevant(3), year=27)
    night()
    assert {row["pmid"] for row in exported(cli, "documents", store)} == {1, 2, 9}
    mirror.update(2, relevant(1), relevant(2), relevant(4), year=27)
    night()
    assert lists(store) == [[], [2], [4]]
    assert {row["pmid"] for row in exported(cli, "interactions", store)} == {1, 2, 3, 4}


def entered(xml, day):
    when = f"<Year>{day.year}</Year><Month>{day.month}</Month><Day>{day.day}</Day>"
    history = f'<History><PubMedPubDate PubStatus="entrez">{when}</PubMedPubDate></History>'
    return xml.replace("</PubmedArticle>", f"<PubmedData>{history}</PubmedData></PubmedArticle>")


@pytest.mark.parametrize("switched_by", ["nightly", "ingest"])
def test_what_came_in_updates_is_announced_though_a_new_baseline_comes_first(
    mirror, night, cli, store, switched_by
):
    mirror.baseline(1, relevant(1), record(7))
    night()
    mirror.update(2, relevant(2))
    night()
    mirror.update(3, relevant(3), relevant(1), relevant(7), relevant(8))
    mirror.update(5, relevant(5))
    night(code=3)
    shutil.rmtree(mirror.root)
    mirror.baseline(1, *map(relevant, (1, 2, 3, 4, 5, 7)), year=27)
    mirror.update(2, relevant(3), relevant(2), relevant(6), year=27)
    if switched_by == "ingest":
        cli("ingest", mirror, "--store", store, "--no-spark")
        cli("vacuum", "--store", store, "--keep-hours", 0)
    assert night() == [3, 4, 5, 6, 7]
    assert not snapshot(store).manifest.retired


def test_what_entered_pubmed_while_no_night_ran_is_announced_from_the_new_baseline(mirror, night):
    mirror.baseline(1, relevant(5))
    night()
    today = date.today()
    new = entered(relevant(6), today), entered(relevant(5), today), entered(relevant(4), date(1999, 1, 1))
    mirror.baseline(1, *new, year=27)
    mirror.update(2, year=27)
    assert night() == [6]


def test_a_store_that_began_in_mid_year_does_not_announce_all_of_a_new_baseline(mirror, night):
    mirror.update(7, relevant(50))
    night()
    mirror.update(9, relevant(52))
    night(code=3)
    mirror.baseline(1, *map(relevant, (1, 2, 50, 51, 52)), year=27)
    mirror.update(2, year=27)
    assert night() == [51, 52]


def test_files_are_scored_as_they_are_read_together_or_alone(mirror, cli, tmp_path, monkeypatch):
    mirror.baseline(1, record(1), relevant(2), record(2), relevant(1), relevant(3), deletion(3))
    mirror.update(2, relevant(4))
    found = []
    for most in (-1, 1 << 20):
        monkeypatch.setattr("ppi_spark.pipeline.ingest.BATCH_BYTES", most)
        store = tmp_path / str(most)
        assert "6  records scored" in cli("nightly", mirror, "--store", store, "--no-spark").err
        assert len(list(store.glob("data/0/articles/*/*.parquet"))) == 2
        assert len(list(store.glob("data/0/articles/*/*.json"))) == (2 if most < 0 else 1)
        found.append(state(cli, store))
    cli("ingest", mirror, "--store", store := tmp_path / "in steps", "--no-spark")
    cli("nightly", mirror, "--store", store, "--no-spark")
    assert found[0] == found[1] == state(cli, store)
    assert [row["pmid"] for row in found[0][0][0] if row["relevant"]] == [1, 4]


def test_an_ordinary_night_starts_no_jvm_and_a_new_model_does(
    mirror, night, cli, store, other_model, monkeypatch
):
    mirror.baseline(1, relevant(1))
    night()
    mirror.update(2, relevant(2))

    def no_spark(master):
        raise SetupError("Spark was asked for")

    monkeypatch.setattr("ppi_spark.spark.tasks.start_spark", no_spark)
    monkeypatch.setattr("ppi_spark.pipeline.nightly.FEW_FILES", 1)
    for options in (["--master", "local"], ["--model", other_model], ["--all"]):
        cli("nightly", mirror, "--store", store, *options, code=4)
    cli("nightly", mirror, "--store", store)
    assert lists(store) == [[], [2]]


def test_a_file_without_its_checksum_waits(mirror, night):
    mirror.baseline(1, record(1))
    night()
    Path(f"{mirror.update(2, relevant(2))}.md5").unlink()
    assert night() == []
    mirror.update(3, relevant(3))
    night(code=3)
    mirror.update(2, relevant(2))
    assert night() == [2, 3]


def test_a_night_with_nothing_new_starts_no_jvm_and_rewrites_nothing(mirror, night, cli, store, monkeypatch):
    mirror.baseline(1, relevant(1))
    night()
    before = {file: file.stat().st_mtime_ns for file in store.rglob("*.*")}
    monkeypatch.setattr("ppi_spark.spark.tasks.SparkRunner.context", None)
    cli("nightly", mirror, "--store", store)
    [added] = set(store.rglob("*.*")) - set(before)
    assert added.parent.name == "runs"
    assert before == {file: file.stat().st_mtime_ns for file in before}


def state(cli, store):
    return [exported(cli, table, store) for table in ("articles", "interactions")], lists(store)


def test_a_disk_that_fills_at_any_write_leaves_the_last_good_state(mirror, night, cli, store, tmp_path):
    mirror.baseline(1, relevant(1), relevant(2))
    night()
    old = state(cli, store)
    shutil.copytree(store, tmp_path / "old")
    mirror.update(2, record(1), relevant(3), deletion(2))
    night()
    new = state(cli, store)
    publish = Location.publish
    for allowed in count():
        shutil.rmtree(store)
        shutil.copytree(tmp_path / "old", store)
        writes = count()

        def filling(*arguments, writes=writes, allowed=allowed, **options):
            if next(writes) >= allowed:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return publish(*arguments, **options)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Location, "publish", filling)
            assert "No space left" in cli("nightly", mirror, "--store", store, "--no-spark", code=7).err
        if state(cli, store) == new:
            break
        assert state(cli, store) == old
        night()
        assert state(cli, store) == new
    assert allowed > 10


def test_vacuum_reclaims_old_results_and_changes_no_row(mirror, night, other_model, cli, store):
    mirror.baseline(1, relevant(1))
    night()
    mirror.update(2, relevant(2))
    night("--model", other_model)
    (store / "data" / "0" / "notes.txt").write_text("Not the store's.")
    before, files = state(cli, store), set(store.rglob("*.*"))
    cli("vacuum", "--store", store)
    cli("vacuum", "--store", store, "--keep-hours", 0, "--dry-run")
    assert set(store.rglob("*.*")) == files
    cli("vacuum", "--store", store, "--keep-hours", 0)
    assert not list(store.glob(f"data/*/articles/{TriageModel.load().fingerprint}/*"))
    assert state(cli, store) == before
    assert (store / "data" / "0" / "notes.txt").exists()
    mirror.update(3, relevant(3))
    assert night() == [3]


def test_vacuum_works_on_a_disk_that_is_full(mirror, night, other_model, cli, store, monkeypatch):
    mirror.baseline(1, relevant(1))
    night()
    night("--model", other_model)
    before, publish = state(cli, store), Location.publish

    def used():
        return sum(file.stat().st_size for file in store.rglob("*") if file.is_file())

    def without_room(self, *arguments, full=used(), **options):  # noqa: B008
        if used() > full - 10_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return publish(self, *arguments, **options)

    monkeypatch.setattr(Location, "publish", without_room)
    assert "Deleted" in cli("vacuum", "--store", store, "--keep-hours", 0).err
    assert state(cli, store) == before


def test_a_run_that_a_vacuum_overtook_cannot_commit(mirror, night, cli, store, monkeypatch):
    mirror.baseline(1, relevant(1))
    night()
    mirror.update(2, relevant(2))
    commit = Store.commit

    def overtaken(self, draft):
        monkeypatch.setattr(Store, "commit", commit)
        cli("vacuum", "--store", store, "--keep-hours", 0)
        return commit(self, draft)

    monkeypatch.setattr(Store, "commit", overtaken)
    night(code=5)
    assert night() == [2]


def test_status_shows_the_run_and_warns_of_drift(mirror, night, cli, store):
    mirror.baseline(1, relevant(1), record(2))
    night()
    report = json.loads(cli("status", "--store", store, "--json").out)
    [run] = report["runs"]
    assert (report["articles"], report["warnings"], run["outcome"]) == (2, [], "succeeded")
    assert {"ingest", "score", "extract", "list"} <= set(run["seconds"])
    assert run["triage_model"] == TriageModel.load().fingerprint
    mirror.update(
        2,
        *(
            record(
                n,
                "Tidal mixing",
                "Ocean currents and seasonal rainfall in coastal regions. " * 3 + RELEVANT[0],
            )
            for n in range(3, 2500)
        ),
    )
    night()
    assert "drifted" in cli("status", "--store", store).out


def test_a_run_is_recorded_where_pyspark_is_not_an_installed_package(mirror, night, cli, store, monkeypatch):
    monkeypatch.setattr("ppi_spark.store.runs._LIBRARIES", ("numpy", "not-installed"))
    mirror.baseline(1, record(1))
    night()
    [run] = json.loads(cli("status", "--store", store, "--json").out)["runs"]
    assert set(run["versions"]) == {"ppi-spark", "python", "numpy"}


def test_two_stores_can_deliver_to_one_folder(mirror, cli, tmp_path):
    mirror.baseline(1, relevant(1))
    for name in "ab":
        cli("nightly", mirror, "--store", tmp_path / name, "--out", tmp_path / "lists", "--no-spark")
    assert len(list((tmp_path / "lists").glob("*.html"))) == 2


def test_status_passes_over_odd_files_among_the_run_records(mirror, night, cli, store):
    mirror.baseline(1, relevant(1))
    night()
    next((store / "runs").iterdir()).write_text("{cut")
    (store / "runs" / "mine.json").write_text("{}")
    assert json.loads(cli("status", "--store", store, "--json").out)["articles"] == 1

"""A store that release 0.1.0 wrote opens whole. `format_1/make.py` made it."""

import errno
import json
import shutil
import tarfile
from itertools import count
from pathlib import Path

import pytest
from made_up import Mirror, deletion, exported, relevant

from ppi_spark.storage import Location

EXPORTS = {
    "documents": ["export", "documents"],
    "articles": ["export", "articles"],
    "interactions": ["export", "interactions"],
    "decisions": ["export", "decisions", "--history"],
    "night-2": ["export", "articles", "--night", "2"],
    "queue": ["queue", "--spot-checks", "2"],
}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parent / "format_1" / "store.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def assert_as_before(cli, old, names=EXPORTS):
    for name in names:
        before = [json.loads(line) for line in (old / f"{name}.jsonl").read_text().splitlines()]
        now = [json.loads(line) for line in cli(*EXPORTS[name], "--store", old / "store").out.splitlines()]
        assert [{column: row[column] for column in before[0]} for row in now] == before, name


def test_every_table_has_the_rows_that_the_old_release_gave(cli, old, store):
    assert_as_before(cli, old)
    cli("vacuum", "--store", store, "--keep-hours", 0)
    assert not [file for file in (store / "data" / "0").rglob("*") if file.is_file()]
    assert_as_before(cli, old)
    assert len({row["evidence_id"] for row in exported(cli, "interactions", store)}) == 12


def test_the_old_files_stay_for_readers_that_are_running(cli, old, store):
    files = set(store.glob("data/0/*/**/*.parquet"))
    cli("vacuum", "--store", store)
    assert all(file.exists() for file in files)


def test_a_migration_that_stops_at_any_write_runs_again(cli, old, store):
    shutil.copytree(store, old / "untouched")
    publish = Location.publish
    for allowed in count(step=3):
        shutil.rmtree(store)
        shutil.copytree(old / "untouched", store)
        writes = count()

        def stopping(self, *arguments, writes=writes, allowed=allowed, **options):
            if next(writes) >= allowed:
                raise OSError(errno.EIO, "stopped")
            return publish(self, *arguments, **options)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Location, "publish", stopping)
            try:
                cli("export", "documents", "--store", store, code=7)
            except AssertionError:
                break
        assert_as_before(cli, old, ["articles", "interactions", "night-2"])
    assert allowed > 15


def test_nights_go_on_with_the_stores_own_model_and_announce_nothing_twice(cli, old, store):
    night = "nightly", old / "mirror", "--store", store, "--no-spark"
    model = json.loads(cli("status", "--store", store, "--json").out)["triage_model"]
    Mirror(old / "mirror").update(4, relevant(4), relevant(1), relevant(9), deletion(3, version=2))
    assert "is gone; restore it, or give --genes" in cli(*night, code=3).err
    assert "1  records scored" not in cli(*night, "--genes", old / "genes.tsv").err
    assert [row["pmid"] for row in exported(cli, "articles", store, "--night", "latest")] == [9]
    assert {row["pmid"] for row in exported(cli, "interactions", store)} == {1, 2, 3, 4, 5, 8, 9}
    assert json.loads(cli("status", "--store", store, "--json").out)["triage_model"] == model


@pytest.mark.parametrize("lost", ["documents", "scores", "pairs", "nights"])
def test_what_the_old_store_had_lost_is_made_again(cli, old, store, lost):
    for file in (store / "data" / "0" / lost).rglob("*0002*"):
        shutil.rmtree(file) if file.is_dir() else file.unlink()
    cli("nightly", old / "mirror", "--store", store, "--no-spark", "--genes", old / "genes.tsv")
    assert_as_before(cli, old, ["documents", "articles", "queue"])
    cli("status", "--store", store)

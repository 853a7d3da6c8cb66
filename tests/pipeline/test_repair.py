"""A store's damaged and missing files are found, and made again from their sources."""

import json
import shutil

import pyarrow.parquet as pq
import pytest
from made_up import deletion, exported, record, relevant

from ppi_spark.pipeline import repair


@pytest.fixture
def night(cli, mirror, store):
    """Two nights have run already."""

    def run(*options, code=0):
        return cli("nightly", mirror, "--store", store, "--no-spark", *options, code=code).err

    mirror.baseline(1, relevant(1), relevant(2), record(3))
    run()
    mirror.update(2, deletion(1), relevant(4))
    run()
    return run


@pytest.fixture
def rows(cli, store):
    return lambda: [exported(cli, table, store) for table in ("articles", "interactions")]


def flip_a_bit(file):
    """In the second column, which no night reads for its own work."""
    column, content = pq.read_metadata(file).row_group(0).column(1), bytearray(file.read_bytes())
    content[column.data_page_offset + column.total_compressed_size - 1] ^= 1
    file.write_bytes(content)


def latest_list(cli, store):
    return [row["pmid"] for row in exported(cli, "articles", store, "--night", "latest")]


@pytest.mark.parametrize("folder", ["documents", "scores", "pairs", "models"])
def test_missing_files_come_back_even_on_a_night_with_nothing_new(night, rows, cli, store, folder):
    before = rows()
    shutil.rmtree(store / "data" / "0" / folder)
    assert "No new list" in night()
    cli("vacuum", "--store", store, "--keep-hours", 0)
    assert rows() == before
    assert len(json.loads(cli("status", "--store", store, "--json").out)["nights"]) == 2


def test_status_tells_of_missing_files(night, cli, store):
    shutil.rmtree(store / "data" / "0" / "documents")
    assert "2 files are missing" in cli("status", "--store", store).out


def test_every_old_file_is_read_in_its_turn(night, rows, mirror, store, monkeypatch):
    monkeypatch.setattr(repair, "CHECKED_EACH_NIGHT", 1)
    before = rows()
    flip_a_bit(next(store.glob("data/0/documents/*0001*.parquet")))
    mirror.update(3)
    assert repair.RESTORED in night()
    assert rows() == before


def test_damage_that_stops_a_night_is_mended_in_that_night(night, mirror, cli, store, monkeypatch):
    monkeypatch.setattr(repair, "CHECKED_EACH_NIGHT", 0)
    next(store.glob("data/0/scores/*/*0001*shortlist.parquet")).write_bytes(b"cut off")
    mirror.update(3, relevant(2), relevant(5))
    assert " 2  records stored" in night()
    assert latest_list(cli, store) == [5]


@pytest.mark.parametrize("left", ["*.json", "*.parquet"])
def test_damage_to_what_an_uncommitted_run_left_is_not_trusted(night, mirror, cli, store, left):
    mirror.update(3, relevant(5))
    night()
    max((store / "manifests").iterdir()).unlink()
    next(store.glob(f"data/0/documents/*0003{left}")).write_bytes(b"{cut")
    night()
    assert latest_list(cli, store) == [5]


def test_the_record_of_what_was_announced_is_made_again_from_the_lists(night, mirror, cli, store):
    for ledger in store.glob("data/0/nights/*/ledger.parquet"):
        ledger.unlink()
    mirror.update(3, deletion(4))
    assert "1  announced articles since deleted" in night()


def test_the_remedy_that_a_reader_names_works(night, rows, cli, store):
    before = rows()
    flip_a_bit(next(store.glob("data/0/pairs/*/*0002*.parquet")))
    assert "nightly --verify" in cli("export", "interactions", "--store", store, code=3).err
    night("--verify")
    assert rows() == before


def test_without_the_source_the_list_is_still_made_and_the_file_is_named(night, mirror, cli, store, tmp_path):
    flip_a_bit(next(store.glob("data/0/documents/*0001*.parquet")))
    kept = shutil.move(mirror.root / "baseline", tmp_path / "kept")
    mirror.update(3, relevant(5))
    assert "ingest pubmed26n0001.xml.gz" in night(code=3)
    assert latest_list(cli, store) == [5]
    cli("ingest", kept, "--store", store, "--no-spark", "--verify")
    assert {row["pmid"] for row in exported(cli, "articles", store)} == {2, 3, 4, 5}


def test_a_users_own_file_keeps_its_place_in_the_order(cli, store, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    first.write_text('{"pmid": 1, "title": "Old"}\n{"pmid": 2, "title": "Two"}\n')
    second.write_text('{"pmid": 1, "title": "New"}\n')
    cli("ingest", first, second, "--store", store, "--no-spark")
    next(store.glob("data/0/documents/first*.parquet")).unlink()
    assert "first.jsonl" in cli("ingest", second, "--store", store, "--no-spark", "--verify", code=3).err
    cli("ingest", first, "--store", store, "--no-spark", "--verify")
    assert [row["title"] for row in exported(cli, "documents", store)] == ["Two", "New"]


def test_a_lost_list_is_named_and_the_queue_goes_on(night, cli, store):
    [lost] = store.glob("data/0/nights/00002*/articles.parquet")
    lost.unlink()
    assert f"only a backup can restore it: {lost}" in night("--verify")
    assert json.loads(cli("queue", "--store", store, "--spot-checks", 0).out)["pmid"] == 4
    assert "from a backup" in cli("export", "articles", "--store", store, "--night", 2, code=3).err


@pytest.mark.parametrize(("old", "new"), [("{", ""), ("crc32", "other"), ('"epoch": 0', '"epoch": 1')])
def test_a_damaged_manifest_is_named_with_a_remedy_that_works(night, rows, cli, store, old, new):
    before, last = rows(), max((store / "manifests").iterdir())
    last.write_text(last.read_text().replace(old, new))
    assert f"{last} is damaged; restore it" in cli("status", "--store", store, code=3).err
    last.unlink()
    night()
    assert rows() == before


def test_a_mistyped_mirror_leaves_no_store_behind(cli, store, tmp_path):
    assert "no such file or folder" in cli("nightly", tmp_path / "typo", "--store", store, code=3).err
    assert not store.exists()

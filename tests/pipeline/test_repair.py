"""A store's damaged and missing files are found, and made again from their sources."""

import errno
import json
import shutil

import pyarrow.parquet as pq
import pytest
from made_up import deletion, exported, record, relevant

from ppi_spark.pipeline import repair
from ppi_spark.storage import Location
from ppi_spark.store.store import Store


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


def stored(store, segment, kind="articles"):
    return store / Store(Location.parse(store)).manifest().segments[segment].files[kind].path


def flip_a_bit(file):
    """In the second column, which no night reads for its own work."""
    column, content = pq.read_metadata(file).row_group(0).column(1), bytearray(file.read_bytes())
    content[column.data_page_offset + column.total_compressed_size - 1] ^= 1
    file.write_bytes(content)


def latest_list(cli, store):
    return [row["pmid"] for row in exported(cli, "articles", store, "--night", "latest")]


@pytest.mark.parametrize(
    "folder",
    [
        "data/0/articles",
        "data/0/interactions",
        "data/0/mention_counts",
        "data/0/superseded",
        "data/0/announced",
        "inputs",
        "nights",
    ],
)
def test_missing_files_come_back_even_on_a_night_with_nothing_new(night, rows, cli, store, folder):
    before = rows()
    shutil.rmtree(store / folder)
    assert "No new list" in night()
    cli("vacuum", "--store", store, "--keep-hours", 0)
    assert rows() == before
    assert len(json.loads(cli("status", "--store", store, "--json").out)["nights"]) == 2


def test_status_tells_of_missing_files(night, cli, store):
    shutil.rmtree(store / "data" / "0" / "articles")
    assert "2 files are missing" in cli("status", "--store", store).out


def test_every_old_file_is_read_in_its_turn(night, rows, mirror, store, monkeypatch):
    monkeypatch.setattr(repair, "CHECKED_EACH_NIGHT", 1)
    before = rows()
    flip_a_bit(stored(store, 0))
    mirror.update(3)
    assert repair.RESTORED in night()
    assert rows() == before


def test_damage_that_stops_a_night_is_mended_in_that_night(night, mirror, cli, store, monkeypatch):
    monkeypatch.setattr(repair, "CHECKED_EACH_NIGHT", 0)
    stored(store, 0).write_bytes(b"cut off")
    mirror.update(3, relevant(2), relevant(5))
    assert " 2  records stored" in night()
    assert latest_list(cli, store) == [5]


@pytest.mark.parametrize("left", ["*.json", "*.parquet"])
def test_damage_to_what_an_uncommitted_run_left_is_not_trusted(night, mirror, cli, store, left):
    mirror.update(3, relevant(5))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "commit", lambda *_: store.read_bytes())
        night(code=7)
    for file in store.glob(f"data/0/articles/*/*0003{left}"):
        file.write_bytes(b"{cut")
    night()
    assert latest_list(cli, store) == [5]


def test_the_record_of_what_was_announced_is_made_again_from_the_lists(night, mirror, cli, store):
    shutil.rmtree(store / "data" / "0" / "announced")
    mirror.update(3, deletion(4))
    assert "1  announced articles since deleted" in night()


def test_the_remedy_that_a_reader_names_works(night, rows, cli, store):
    before = rows()
    flip_a_bit(stored(store, 1, "interactions"))
    assert "nightly --verify" in cli("export", "interactions", "--store", store, code=3).err
    night("--verify")
    assert rows() == before


def test_without_the_source_the_list_is_still_made_and_the_file_is_named(night, mirror, cli, store, tmp_path):
    flip_a_bit(stored(store, 0))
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
    stored(store, 0).unlink()
    assert "first.jsonl" in cli("ingest", second, "--store", store, "--no-spark", "--verify", code=3).err
    cli("ingest", first, "--store", store, "--no-spark", "--verify")
    assert [row["title"] for row in exported(cli, "documents", store)] == ["Two", "New"]


def queued(cli, store):
    return [
        json.loads(line)["pmid"]
        for line in cli("queue", "--store", store, "--spot-checks", 0).out.splitlines()
    ]


def test_a_lost_nights_folder_stops_nothing_and_is_made_again(night, mirror, cli, store, tmp_path):
    [lost] = store.glob("nights/00002*")
    shutil.rmtree(lost)
    assert queued(cli, store) == [4]
    assert str(lost) in cli("status", "--store", store, "--check", code=1).err
    mirror.update(3, relevant(4), relevant(5))
    night("--out", tmp_path / "lists")
    assert [[row["pmid"] for row in exported(cli, "articles", store, "--night", n)] for n in (2, 3)] == [
        [4],
        [5],
    ]
    assert "This list was lost" in next((tmp_path / "lists").glob("night-00002*.html")).read_text()
    cli("status", "--store", store, "--check")


def test_a_list_is_made_again_even_if_the_record_of_it_is_lost_too(night, mirror, cli, store):
    for folder in (*store.glob("nights/00002*"), store / "data"):
        shutil.rmtree(folder)
    mirror.update(3, relevant(4), relevant(5))
    night()
    assert [[row["pmid"] for row in exported(cli, "articles", store, "--night", n)] for n in (2, 3)] == [
        [4],
        [5],
    ]
    assert queued(cli, store) == [4, 5]


def test_a_restore_at_the_new_year_does_not_announce_the_old_backlog(night, mirror, cli, store):
    mirror.update(3, relevant(5))
    mirror.update(5, relevant(7))
    night(code=3)
    for folder in (store / "data", mirror.root):
        shutil.rmtree(folder)
    mirror.baseline(1, *map(relevant, (2, 4, 5, 6, 7)), year=27)
    mirror.update(2, relevant(8), year=27)
    night()
    assert latest_list(cli, store) == [5, 6, 7, 8]


def test_a_damaged_list_does_not_stop_its_delivery(night, store, tmp_path):
    next(store.glob("nights/00001*/articles.parquet")).write_bytes(b"cut off")
    night("--out", tmp_path / "lists")
    assert len(list((tmp_path / "lists").glob("*.html"))) == 2


@pytest.mark.parametrize("folder", ["manifests", "spare"])
@pytest.mark.parametrize("damage", [None, ("{", ""), ("crc32", "other"), ('"epoch": 0', '"epoch": 1')])
def test_losing_the_last_manifest_announces_nothing_twice(night, rows, store, tmp_path, folder, damage):
    night("--out", tmp_path / "lists")
    before, last = rows(), max((store / folder).iterdir())
    content = last.read_text()
    last.write_text(content.replace(*damage)) if damage else last.unlink()
    assert rows() == before
    assert "No new list" in night("--out", tmp_path / "lists")
    assert (last.read_text(), len(list((tmp_path / "lists").glob("*.html")))) == (content, 2)


def test_a_backup_without_the_data_folder_restores_everything(night, rows, mirror, cli, store, tmp_path):
    mirror.update(3, relevant(5), relevant(6), deletion(4))
    night("--all")
    (tmp_path / "decisions.csv").write_text("pmid,decision\n5,accept\n")
    cli("decide", tmp_path / "decisions.csv", "--store", store, "--curator", "A")
    before = rows(), exported(cli, "decisions", store), cli("queue", "--store", store).out
    for folder in ("manifests", "inputs", "nights", "decisions", "audit"):
        shutil.copytree(store / folder, tmp_path / "backup" / folder)
    shutil.rmtree(store)
    shutil.copytree(tmp_path / "backup", store)
    assert "No new list" in night()
    assert (rows(), exported(cli, "decisions", store), cli("queue", "--store", store).out) == before
    mirror.update(4, relevant(2), relevant(6), relevant(7))
    assert "since deleted" not in night()
    assert latest_list(cli, store) == [7]
    cli("status", "--store", store, "--check")


def test_the_queue_needs_no_write_to_the_store(night, cli, store, monkeypatch):
    def read_only(*arguments, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as patch:
        patch.setattr(Location, "publish", read_only)
        unrecorded = cli("queue", "--store", store).out
    assert '"spot_check":true' in unrecorded
    assert cli("queue", "--store", store).out == unrecorded


def test_a_mistyped_mirror_leaves_no_store_behind(cli, store, tmp_path):
    assert "no such file or folder" in cli("nightly", tmp_path / "typo", "--store", store, code=3).err
    assert not store.exists()

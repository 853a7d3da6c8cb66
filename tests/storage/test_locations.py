"""What a location does, the same on a disk and in each kind of bucket."""

import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bucket_server import Bucket, serving
from made_up import deletion, exported, relevant
from services import aws_settings, azurite, cloud_settings, free_port, google_settings, seaweedfs

from ppi_spark.errors import ConflictError, MissingFileError
from ppi_spark.storage import Location, attach, parquet_parts, require_exclusive_create


@contextmanager
def stand_in(uri, settings):
    with serving(Bucket()) as server, cloud_settings(settings(server.url)):
        yield Location.parse(uri)


PLACES = {
    "disk": contextmanager(lambda folder: (yield Location.parse(folder))),
    "s3": lambda folder: stand_in("s3://medline", aws_settings),
    "gs": lambda folder: stand_in("gs://medline", google_settings),
    "azurite": azurite,
    "seaweedfs": lambda folder: seaweedfs(folder, free_port()),
}


# CI meets SeaweedFS in the cluster's tests.
@pytest.fixture(
    scope="module", params=["disk", "s3", "gs", "azurite", pytest.param("seaweedfs", marks=pytest.mark.slow)]
)
def place(request, tmp_path_factory):
    with PLACES[request.param](tmp_path_factory.mktemp("place")) as location:
        yield location


@pytest.fixture
def folder(place):
    return place / uuid.uuid4().hex


@pytest.mark.parametrize("name", ["a.csv", "no suffix", "50% α & β #1+[x].csv", "%41.csv"])
@pytest.mark.parametrize("content", [b"", b"made up"])
def test_a_file_comes_back_as_it_was_written(folder, name, content):
    file = folder / name
    assert not file.exists() and not folder.exists() and not folder.list()
    file.write_bytes(content)
    assert (file.read_bytes(), file.is_folder(), folder.is_folder()) == (content, False, True)
    assert folder.list() == [file]
    assert file.info().size == len(content)


def test_a_missing_file_is_named(folder):
    for action in (Location.open, Location.info):
        with pytest.raises(MissingFileError, match="gone: no such file"):
            action(folder / "gone")


def test_a_file_is_read_from_any_place(folder):
    content = os.urandom(300_000)
    (folder / "file").write_bytes(content)
    with (folder / "file").open() as file:
        assert file.read_at(10, 299_995) == content[-5:]
        file.seek(7)
        assert (file.read(3), file.read(), file.read(1)) == (content[7:10], content[10:], b"")


def test_listing_moving_and_deleting_keep_to_their_folder(folder):
    for name in ("a/2", "a/1", "a/b/3", "a/.hidden/4", "ab/5"):
        (folder / name).write_bytes(b"made up")
    assert (folder / "a").list() == [folder / "a/1", folder / "a/2"]
    assert (folder / "a").list(recursive=True) == [folder / "a/1", folder / "a/2", folder / "a/b/3"]
    assert len((folder / "a").listing(recursive=True, hidden=True)) == 4
    (folder / "a/1").move(folder / "ab/1")
    (folder / "ab/5").delete()
    for _ in range(2):
        (folder / "a").delete()
    assert [*folder.listing(recursive=True, hidden=True)] == [folder / "ab/1"]


def test_a_failed_or_refused_write_leaves_the_file_and_nothing_else(folder):
    file = folder / "taken"
    require_exclusive_create(folder)
    file.write_bytes(b"first", replace=False)
    with pytest.raises(ConflictError):
        file.write_bytes(b"second", replace=False)
    with pytest.raises(ZeroDivisionError), file.publish() as partial:
        partial.write_bytes(b"third")
        raise ZeroDivisionError
    assert ([*folder.listing(hidden=True)], file.read_bytes()) == ([file], b"first")


def test_of_racing_writers_one_wins(folder):
    def wins(number):
        with suppress(ConflictError):
            (folder / "commit").write_bytes(bytes([number]), replace=False)
            return True

    with ThreadPoolExecutor(4) as pool:
        winners = [number for number, won in enumerate(pool.map(wins, range(8))) if won]
    assert bytes(winners) == (folder / "commit").read_bytes()


def test_duckdb_reads_parquet_files_by_their_uris(folder):
    files = [folder / f"part {number}.parquet" for number in range(2)]
    for file in files:
        with file.publish() as partial:
            pq.write_table(pa.table({"n": range(50_000)}), partial, row_group_size=10_000)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        for _ in range(2):
            attach(connection, folder)
        query = "select filename, sum(n) from read_parquet(?, filename = true) group by 1 order by 1"
        found = connection.execute(query, [[file.uri for file in files]]).fetchall()
    assert found == [(file.uri, sum(range(50_000))) for file in files]


def test_a_store_gives_the_same_rows_anywhere(folder, cli, mirror, tmp_path):
    mirror.baseline(1, relevant(1), relevant(2))
    mirror.update(2, relevant(3), deletion(2))
    for file in Location.parse(str(mirror)).list(recursive=True):
        (folder / f"mirror/{file.parent.name}/{file.name}").write_bytes(file.read_bytes())
    store = folder / "Ann's store"
    cli("nightly", folder / "mirror", "--store", store, "--out", folder / "lists", "--no-spark")
    (tmp_path / "sheet.csv").write_text("pmid,decision,curator\n1,accept,Ann\n")
    cli("decide", tmp_path / "sheet.csv", "--store", store)
    cli("vacuum", "--store", store, "--keep-hours", 0)
    cli("status", "--store", store, "--check")
    cli("queue", "--store", store, "--backlog", "--out", folder / "queue.csv")
    cli("export", "articles", "--store", store, "--out", folder / "parts", "--no-spark")

    assert [row["pmid"] for row in exported(cli, "articles", store)] == [1, 3]
    assert sum(pq.read_metadata(part.open()).num_rows for part in parquet_parts(folder / "parts")) == 2
    assert [edge["articles"] for edge in exported(cli, "network", store, "--partners-of", "RAD51")] == [2]
    query = "select decision from articles join decisions using (record_id)"
    assert json.loads(cli("sql", query, "--store", store).out) == {"decision": "accept"}

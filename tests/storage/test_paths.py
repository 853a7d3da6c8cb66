"""Paths and URIs as people type them, and disks of every kind."""

import errno
import ntpath
import os
from types import SimpleNamespace

import pytest

from ppi_spark.errors import InputError, SetupError
from ppi_spark.storage import Location, addresses, disk, require_exclusive_create


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("file:///data/a%20b", "/data/a b"),
        ("file://localhost/data", "/data"),
        ("file:/data", "/data"),
        ("/data/./a/../b/", "/data/b"),
        ("/data/12:30/s3:/x", "/data/12:30/s3:/x"),
        ("S3A://bucket/a//b/", "s3://bucket/a/b"),
        (" s3://bucket", "s3://bucket"),
        ("gcs://bucket/a", "gs://bucket/a"),
        ("abfs://box@lab.dfs.core.windows.net/a", "abfss://box@lab.dfs.core.windows.net/a"),
    ],
)
def test_a_location_has_one_spelling(typed, meant):
    assert Location.parse(typed).uri == meant
    assert Location.parse(meant).uri == meant


@pytest.mark.parametrize("name", ["HGNC:1100", "run:3/a.csv", "s3", "files/a", "gs-run/a"])
def test_a_name_that_is_no_uri_is_a_local_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Location.parse(name).uri == str(tmp_path / name)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("dbfs:/x", "/Volumes"),
        *((typed, "hdfs: locations") for typed in ("hdfs:/x", "hdfs://node:8020/x", "HDFS:///x")),
        ("wasbs://box@lab/x", "wasbs: locations"),
        *((typed, "start with s3://") for typed in ("s3:/x", "s3:x", "s3//x", "s3:///x", "s3:\\x", "s3://")),
        ("gs:/x", "start with gs://"),
        *((typed, "on this machine") for typed in ("file://host/x", "file://data", "file:x")),
        *((typed, "Windows path") for typed in ("C:\\Users\\me\\ranked.xlsx", "\\\\server\\share")),
        ("./s3://bucket/x", "in the middle"),
        ("https://me:secret@host/x", "https: locations"),
        ("s3://me:secret@bucket/x", "the environment"),
        ("abfss://box@lab.dfs.core.windows.net/x?sig=secret", "the environment"),
    ],
)
def test_what_is_not_a_local_path_never_becomes_one(typed, cause):
    with pytest.raises(InputError, match=cause) as raised:
        Location.parse(typed)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("typed", "folder"),
    [
        ("C:\\Users\\me\\ranked.xlsx", "C:/Users/me"),
        ("C:\\ranked.xlsx", "C:/"),
        ("file:///C:/Users/me/ranked.xlsx", "C:/Users/me"),
        ("\\\\server\\share\\ranked.xlsx", "//server/share"),
    ],
)
def test_paths_under_the_rules_of_windows(typed, folder, monkeypatch):
    monkeypatch.setattr(addresses, "os", SimpleNamespace(path=ntpath, sep="\\"))
    file = Location.parse(typed)
    assert (file.is_local, file.parent.uri, file.name, file.suffix) == (True, folder, "ranked.xlsx", ".xlsx")
    assert file.parent / file.name == file


def test_a_write_under_the_rules_of_windows(tmp_path, monkeypatch):
    """There, no folder can be opened, and only a file that is open for writing can be flushed."""

    def open_for_flush(path, access):
        assert path.is_file() and access == os.O_RDWR
        return os.open(path, access)

    monkeypatch.setattr(disk, "os", SimpleNamespace(**vars(os) | {"name": "nt", "open": open_for_flush}))
    Location.parse(tmp_path / "ranked.csv").write_bytes(b"made up")
    assert (tmp_path / "ranked.csv").read_bytes() == b"made up"


@pytest.mark.parametrize("number", [errno.EPERM, errno.ENOTSUP, errno.ENOSYS])
def test_a_filesystem_without_hard_links_is_found_out_and_can_still_take_results(
    tmp_path, monkeypatch, number
):
    def refuse(*paths):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(SetupError, match="without hard links"):
        require_exclusive_create(Location.parse(tmp_path / "new" / "store"))
    Location.parse(tmp_path / "ranked.csv").write_bytes(b"made up")
    assert [file.name for file in tmp_path.iterdir()] == ["ranked.csv"]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    file = tmp_path / "private.csv"
    file.touch(mode=0o600)
    Location.parse(file).write_bytes(b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)

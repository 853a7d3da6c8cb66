"""Servers that fail or cut corners, and the settings that reach them."""

import os
import ssl
import subprocess

import pyarrow.fs
import pytest
from bucket_server import Bucket, serving
from made_up import relevant
from services import SECRET, aws_settings, cloud_settings

from ppi_spark import errors
from ppi_spark.errors import ConflictError, SetupError, StorageError
from ppi_spark.storage import Location, require_exclusive_create


@pytest.fixture
def server():
    with serving(Bucket()) as bucket, cloud_settings(aws_settings(bucket.url) | {"AWS_MAX_ATTEMPTS": "2"}):
        yield bucket


@pytest.fixture
def folder(server, tmp_path):
    return Location.parse(f"s3://medline/{tmp_path.name}")


def test_a_server_that_ignores_the_condition_is_refused_before_any_commit(server, folder):
    server.ignores_conditions = True
    with pytest.raises(SetupError, match="ignores If-None-Match"):
        require_exclusive_create(folder)
    with pytest.raises(SetupError, match="ignores If-None-Match"):
        (folder / "commit").write_bytes(b"made up", replace=False)
    assert not server.objects


def test_a_night_on_such_a_server_stops_before_any_work(server, folder, cli, mirror):
    server.ignores_conditions = True
    mirror.baseline(1, relevant(1))
    assert "ignores If-None-Match" in cli("nightly", mirror, "--store", folder, code=4).err
    assert not server.objects


def test_the_server_is_probed_once(server, folder):
    require_exclusive_create(folder)
    server.requests.clear()
    (folder / "commit").write_bytes(b"made up", replace=False)
    assert [method for method, _ in server.requests] == ["PUT"]


@pytest.mark.parametrize("fault", [("PUT", 409, False), ("PUT", 503, True)], ids=["overlap", "lost answer"])
def test_a_commit_that_is_tried_again_is_no_conflict(server, folder, fault):
    require_exclusive_create(folder)
    server.faults = [fault]
    (folder / "commit").write_bytes(b"made up", replace=False)
    with pytest.raises(ConflictError):
        (folder / "commit").write_bytes(b"made up", replace=False)
    assert not server.faults


@pytest.mark.parametrize("status", [403, 503])
def test_a_failing_server_is_not_taken_for_a_missing_or_damaged_file(server, folder, status):
    (folder / "file").write_bytes(b"made up")
    for method, action in [("HEAD", Location.exists), ("GET", Location.read_bytes), ("GET", Location.list)]:
        server.faults = [(method, status, False)] * 2
        with pytest.raises(StorageError, match=str(status)) as raised:
            action(folder / "file")
        assert "\n" not in str(raised.value) and "?" not in str(raised.value)


def test_a_missing_bucket_is_not_an_empty_folder(server, folder):
    server.faults = [("GET", 404, False)]
    with pytest.raises(StorageError):
        folder.list()


def test_other_tools_folder_markers_are_not_files(server):
    server.objects = dict.fromkeys(["s/", "s/empty/", "s/v1.2/", "s/v1.2/a.json", "s/_SUCCESS"], (b"", {}))
    store = Location.parse("s3://medline/s")
    assert store.list(recursive=True) == [store / "_SUCCESS", store / "v1.2/a.json"]
    assert store.list() == [store / "_SUCCESS"]


def test_sizes_and_times_are_those_that_arrow_gave_for_the_stamps_of_old_stores(server, tmp_path):
    keys = {"access_key": "made-up", "secret_key": SECRET, "region": "us-east-1"}
    for folder, files in {
        "s3://medline/mirror": pyarrow.fs.S3FileSystem(endpoint_override=server.url, **keys),
        str(tmp_path): pyarrow.fs.LocalFileSystem(),
    }.items():
        (Location.parse(folder) / "a.xml").write_bytes(b"made up")
        [old] = files.get_file_info(pyarrow.fs.FileSelector(folder.removeprefix("s3://")))
        assert [*Location.parse(folder).listing().values()] == [(old.size, old.mtime_ns)]


def test_reads_and_writes_take_everything_from_one_profile(tmp_path):
    def openssl(*arguments):
        command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *arguments]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    openssl("-subj", "/CN=made up", "-keyout", "ca.key", "-out", "ca.pem")
    openssl(
        *("-subj", "/CN=server", "-keyout", "key.pem", "-out", "server.pem", "-CA", "ca.pem"),
        *("-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"),
        *("-addext", "basicConstraints=CA:FALSE"),
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "key.pem")
    settings = {"AWS_CONFIG_FILE": str(tmp_path / "config"), "AWS_PROFILE": "lab"}
    with serving(Bucket(), tls) as server, cloud_settings(settings):
        (tmp_path / "config").write_text(
            f"[profile lab]\nregion = eu-north-1\nendpoint_url = {server.url}\nmax_attempts = 2\n"
            f"ca_bundle = {tmp_path}/ca.pem\naws_access_key_id = lab\naws_secret_access_key = {SECRET}\n"
        )
        file = Location.parse("s3://medline/file")
        server.faults = [("PUT", 503, False), ("GET", 503, False)]
        file.write_bytes(b"made up")
        assert file.read_bytes() == b"made up"
        for _, headers in server.requests:
            assert "Credential=lab/" in headers["authorization"]
            assert "/eu-north-1/" in headers["authorization"]


def test_a_bucket_is_reached_in_its_own_region(server, folder):
    server.region = "ap-south-1"
    (folder / "file").write_bytes(b"made up")
    (folder / "file").read_bytes()
    assert all("/ap-south-1/" in headers["authorization"] for _, headers in server.requests[1:])


def test_a_server_that_has_gone_is_one_line(cli):
    with serving(Bucket()) as gone:
        settings = aws_settings(gone.url) | {"AWS_MAX_ATTEMPTS": "1"}
    with cloud_settings(settings):
        assert cli("status", "--store", "s3://medline/store", code=7).err.count("\n") == 1


def test_a_public_bucket_is_read_without_keys(server, folder):
    (folder / "file").write_bytes(b"made up")
    with cloud_settings({"AWS_ENDPOINT_URL": os.environ["AWS_ENDPOINT_URL"]}):
        assert (folder / "file").read_bytes() == b"made up"
    assert "authorization" not in server.requests[-1][1]


def test_a_missing_extra_is_one_line(server, cli, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    message = cli("status", "--store", "s3://medline/store", code=4).err
    assert message == "error: s3:// needs the cloud extra: pip install '.[cloud]'\n"

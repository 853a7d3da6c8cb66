"""`nightly` from a URL, against a faulty server on loopback."""

import threading
import time
from collections import defaultdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from made_up import Mirror, exported, record, relevant

SECOND = "/updatefiles/pubmed26n0002.xml.gz"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        faults = self.server.faults[self.path]
        fault = faults.pop(0) if faults else None
        if fault is None and self.path.endswith("/") and self.server.listed_time:
            return self.list_like_nlm()
        if fault is None:
            return super().do_GET()
        if fault == "maintenance":
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(b"<h1>Down for maintenance</h1><a href='/status.html'>Status</a>")
        if fault == "silent":
            return time.sleep(1)
        body = Path(self.translate_path(self.path)).read_bytes() if isinstance(fault, str) else b""
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "7" if fault == 429 else "")
        self.end_headers()
        self.wfile.write(body[:20] if fault == "cut off" else body[::-1])

    def list_like_nlm(self):
        names = sorted(file.name for file in Path(self.translate_path(self.path)).iterdir())
        lines = (f'<a href="{name}">{name}</a>   {self.server.listed_time}   19M\n' for name in names)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"<pre>{''.join(lines)}</pre>".encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    mirror = Mirror(tmp_path / "mirror")
    mirror.baseline(1, record(1))
    mirror.update(2, relevant(2))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=mirror.root)) as http:
        http.mirror, http.requests, http.faults, http.pauses = mirror, [], defaultdict(list), []
        http.listed_time = None
        http.url = f"http://reader:hunter2@127.0.0.1:{http.server_port}"
        monkeypatch.setattr("ppi_spark.download.time", SimpleNamespace(sleep=http.pauses.append))
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture
def night(cli, server, tmp_path):
    def run(*options, code=0):
        store = tmp_path / "store"
        outcome = cli("nightly", server.url, "--store", store, "--no-spark", *options, code=code)
        assert "hunter2" not in outcome.err + "".join(file.read_text() for file in store.rglob("*.json"))
        return {row["pmid"] for row in exported(cli, "documents", store)}, outcome.err

    return run


def test_every_passing_fault_is_outlasted_with_growing_pauses(server, night, tmp_path):
    server.faults[SECOND] = [503, 429, "cut off", "garbled", "silent"]
    assert night("--timeout", 0.5)[0] == {1, 2}
    assert server.pauses == [1, 7, 4, 8, 16]
    assert not list((tmp_path / "store" / "downloads").iterdir())


def test_a_lasting_fault_keeps_the_earlier_files_and_only_the_rest_is_fetched_again(server, night):
    server.faults[SECOND] = [500] * 3
    pmids, message = night("--retries", 2, code=6)
    assert pmids == {1}
    assert "pubmed26n0002.xml.gz: the server answered 500" in message
    server.requests.clear()
    assert night()[0] == {1, 2}
    assert server.requests == ["/baseline/", "/updatefiles/", f"{SECOND}.md5", SECOND]


@pytest.mark.parametrize("listed", [True, False])
def test_a_file_waits_for_its_checksum(server, night, listed):
    if listed:
        server.faults[f"{SECOND}.md5"] = [404]
    else:
        Path(f"{server.mirror.root}{SECOND}.md5").unlink()
    pmids, message = night()
    assert (pmids, "no .md5 yet" in message) == ({1}, True)
    server.mirror.update(2, relevant(2))
    assert night()[0] == {1, 2}


def test_a_file_that_the_server_reissues_is_noticed_and_asked_about_only_once(server, night):
    server.listed_time = "2025-12-15 10:00"
    night()
    server.listed_time = "2026-01-29 14:48"
    server.mirror.update(2, relevant(3))
    server.requests.clear()
    assert night()[0] == {1, 3}
    assert [path for path in server.requests if path.endswith(".gz")] == [SECOND]
    server.requests.clear()
    night()
    assert server.requests == ["/baseline/", "/updatefiles/"]


@pytest.mark.parametrize("fault", [404, "maintenance"])
@pytest.mark.parametrize("first_load", [True, False])
def test_a_folder_of_updates_that_cannot_be_listed_needs_a_person(
    server, night, cli, tmp_path, fault, first_load
):
    check = "status", "--store", tmp_path / "store", "--check"
    if not first_load:
        night()
    server.faults["/updatefiles/"] = [fault]
    assert "needs attention: http://127.0.0.1" in night(code=0 if first_load else 1)[1]
    assert "no update can be seen" in cli(*check, code=1).err
    night()
    cli(*check)


def test_a_lost_store_file_is_downloaded_again(server, night, tmp_path):
    night()
    for file in (tmp_path / "store").glob("data/0/articles/*/*0002*.parquet"):
        file.unlink()
    assert night()[0] == {1, 2}
    assert not list((tmp_path / "store" / "downloads").iterdir())


@pytest.mark.parametrize("address", ["http://", "http://[::1", "http://127.0.0.1:port/"])
def test_a_malformed_address(cli, tmp_path, address):
    assert "not a valid" in cli("nightly", address, "--store", tmp_path / "store", code=6).err


def test_an_address_with_no_mirror(server, cli, tmp_path):
    outcome = cli("nightly", f"{server.url}/nothing", "--store", tmp_path / "store", code=6)
    assert "/nothing lists no MEDLINE files" in outcome.err

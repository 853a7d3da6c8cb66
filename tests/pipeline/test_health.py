"""`status --check` and `nightly` say when a person is needed."""

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
import time_machine
from made_up import record, relevant


@pytest.fixture
def night(cli, mirror, store):
    def run(*options, code=0):
        return cli("nightly", mirror, "--store", store, "--no-spark", *options, code=code).err

    return run


@pytest.fixture
def check(cli, store):
    return lambda code: cli("status", "--store", store, "--check", code=code).err


@pytest.fixture
def running(mirror, night, check):
    mirror.baseline(1, record(1))
    night()
    mirror.update(2, relevant(2))
    assert "needs attention" not in night()
    check(0)


def in_days(days):
    return time_machine.travel(datetime.now(UTC) + timedelta(days=days))


@pytest.mark.parametrize(
    ("option", "code"), [("--known", 3), ("--model", 3), ("--genes", 3), ("--pair-model", 3)]
)
def test_a_failure_before_any_work_is_on_record_until_a_night_succeeds(
    running, night, check, cli, store, option, code
):
    night(option, store / "typo", code=code)
    cli("score", "--store", store, "--no-spark")
    assert "typo" in check(1)
    night()
    check(0)


def test_a_run_with_a_wrong_clock_hides_no_later_failure(running, night, check, store):
    with in_days(-9000):
        night("--known", store / "typo", code=3)
    check(1)
    night()
    with in_days(0.5):
        night()
    night("--known", store / "typo", code=3)
    check(1)


def test_a_checksum_that_never_arrives(running, mirror, night, check):
    Path(f"{mirror.update(3, relevant(3))}.md5").unlink()
    night()
    check(0)
    with in_days(1):
        assert "0003.xml.gz has had no .md5" in night(code=1)
        check(1)
        mirror.update(3, relevant(3))
        night()
        check(0)


def test_no_new_file_for_a_week_where_files_used_to_come(running, mirror, night, check):
    with in_days(6):
        night()
        check(0)
    with in_days(8):
        assert "no new file has come for 8 days" in check(1)
        assert "no new file" in night(code=1)
        mirror.update(3)
        night()
        check(0)


def test_a_store_that_was_loaded_once_may_rest(mirror, night, check):
    mirror.baseline(1, record(1))
    night()
    with in_days(30):
        night()
        check(0)


@pytest.mark.parametrize("folder", ["baseline", "update"])
def test_a_first_load_that_lacks_baseline_files(mirror, night, check, folder):
    getattr(mirror, folder)(3, record(1))
    assert "needs attention: the store lacks file 0001" in night()
    check(1)
    night("--baseline-complete")
    check(0)


def test_updates_that_wait_for_a_baseline_that_never_came(running, mirror, night, check):
    mirror.update(5, relevant(5), year=27)
    assert "updates of 2027 are held back" in night()
    check(1)


def test_a_running_night_is_no_problem_and_a_killed_one_is(running, check, store):
    file = max((store / "runs").iterdir())
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    for process, code in ((os.getpid(), 0), (ended.pid, 1)):
        run = json.loads(file.read_text())
        run["process"]["id"], run["outcome"] = process, "running, or killed"
        file.write_text(json.dumps(run))
        check(code)


def test_damaged_decisions_are_noticed(running, night, check, cli, store, tmp_path):
    (tmp_path / "decisions.csv").write_text("pmid,decision\n2,accept\n")
    cli("decide", tmp_path / "decisions.csv", "--store", store, "--curator", "A")
    [file] = (store / "decisions").glob("*.parquet")
    file.unlink()
    assert file.name in check(1)
    assert file.name in night("--verify", code=3)


def test_what_is_no_store_needs_a_person(check):
    assert "is not a store" in check(1)


def test_prometheus_text_has_a_type_and_one_number_for_each_gauge(running, night, cli, store):
    night("--known", store / "typo", code=3)
    text = cli("status", "--store", store, "--prometheus").out
    gauges = re.findall(r'# HELP (\w+) .+\n# TYPE \1 gauge\n\1\{store="[^"]+"\} ([\d.]+)\n', text)
    assert len(gauges) * 3 == text.count("\n")
    assert (
        dict(gauges).items() >= {"ppi_spark_problems": "1", "ppi_spark_last_nightly_succeeded": "0"}.items()
    )


@pytest.mark.parametrize(
    ("outer", "inner", "code"), [("rw", "ro,relatime", 1), ("ro", "rw,errors=remount-ro", 0)]
)
def test_a_filesystem_that_has_become_read_only(running, check, store, monkeypatch, outer, inner, code):
    mounts = {store.anchor: outer, str(store.resolve().parent): inner, f"{store}-other": "ro"}
    listed = [SimpleNamespace(mountpoint=path, opts=options) for path, options in mounts.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: listed)
    assert ("read-only" in check(code)) == bool(code)

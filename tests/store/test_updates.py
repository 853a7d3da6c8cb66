"""NLM's update rules, through `ingest` and `export`."""

import gzip
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import Mirror, article_set, deletion, exported, record

from ppi_spark.errors import ConflictError
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline import ingest as step
from ppi_spark.spark.runner import LocalRunner
from ppi_spark.storage import Location
from ppi_spark.store import segments, visibility
from ppi_spark.store.manifest import Segment, SourceFile
from ppi_spark.store.sources import find_offers, plan
from ppi_spark.store.store import Store


@pytest.fixture
def ingest(cli, store):
    return lambda *arguments, code=0: cli("ingest", *arguments, "--store", store, "--no-spark", code=code)


@pytest.fixture
def titles(cli, store):
    def current():
        rows = exported(cli, "documents", store)
        assert len({row["pmid"] for row in rows}) == len(rows)
        return {row["pmid"]: row["title"] for row in rows}

    return current


EVENTS = st.lists(st.tuples(st.integers(1, 8), st.integers(1, 3), st.booleans()), max_size=8)


@settings(max_examples=40)
@given(st.lists(EVENTS, min_size=1, max_size=4), st.randoms())
def test_any_history_in_any_order_of_arrival_matches_a_dictionary(history, random):
    alive, files = {}, []
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(visibility, "RANGE_ROWS", 5)
        for number, events in enumerate(history, 1):
            xml = []
            for at, (pmid, version, deleted) in enumerate(events):
                alive[pmid, version] = None if deleted else f"{number}.{at}"
                xml.append(
                    deletion(pmid, version=version)
                    if deleted
                    else record(pmid, f"{number}.{at}", version=version)
                )
            files.append(Location.parse(Mirror(folder).update(number, *xml)))
        store = Store(Location.parse(Path(folder, "store")))
        random.shuffle(files)
        for file in files:
            before, tally = store.manifest(), Tally()
            store.commit(
                step.ingest(
                    store.location, before, plan(before, find_offers(file), tally), LocalRunner(), tally
                ).manifest
            )
            assert min(tally.values()) >= 0
        rows = [row for part in store.snapshot().parts for row in part.documents().to_pylist()]
    expected = {pmid: title for (pmid, _), title in sorted(alive.items()) if title}
    assert sorted((row["pmid"], row["title"]) for row in rows) == sorted(expected.items())


def test_a_night_reads_each_old_file_once_however_large_the_store():
    def segment(name, rows, lowest, highest):
        return Segment(
            name, SourceFile(name), rows, rows, np.linspace(lowest, highest, 9, dtype=int).tolist()
        )

    baseline = [segment(f"b{n}", 30_000, 30_000 * n, 30_000 * n + 29_999) for n in range(1300)]
    updates = [segment(f"u{n}", 15_000, 5, 39_000_000) for n in range(300)]
    ranges = visibility.id_ranges(baseline + updates, frozenset({"u299"}), False, slots=1)
    assert sum(len(ids.segments) for ids in ranges) == 1600


def test_counts_are_right_and_recorded(mirror, ingest, store):
    mirror.baseline(1, record(1), record(2), record(3), record(3, version=2))
    ingest(mirror)
    mirror.update(2, record(1, "new"), record(4), record(4), deletion(2, 99), deletion(3, version=2))
    ingest(mirror)
    run = json.loads(sorted((store / "runs").iterdir())[-1].read_text())
    assert run["counts"] == {
        "files already in the store": 1,
        "files read": 1,
        "articles before": 3,
        "records stored": 3,
        "deletions listed": 3,
        "records replaced by a later record or version": 2,
        "articles deleted": 1,
        "articles now": 3,
    }
    assert list(run["inputs"]) == ["pubmed26n0002.xml.gz"]


GOOD = gzip.compress(article_set(*map(record, range(100, 400))))


@pytest.mark.parametrize(
    "damaged",
    [
        GOOD[: len(GOOD) // 2],
        GOOD[:-4],
        GOOD[:60] + b"xxxx" + GOOD[64:],
        b"",
        b"<html>Not found</html>",
        gzip.compress(article_set(record(100), "<PubmedArticle></Oops>")),
    ],
    ids=["cut off", "no trailer", "flipped bytes", "empty", "error page", "broken XML"],
)
def test_a_damaged_file_is_named_and_stops_the_files_after_it(mirror, ingest, titles, damaged):
    mirror.baseline(1, record(1, "kept"))
    mirror.write("updatefiles", 2, damaged)
    mirror.update(3, record(1, "later"))
    assert "pubmed26n0002.xml.gz" in ingest(mirror, code=3).err.splitlines()[-1]
    assert titles() == {1: "kept"}
    mirror.update(2, record(2, "mended"))
    ingest(mirror)
    assert titles() == {1: "later", 2: "mended"}


def test_a_wrong_checksum_stores_nothing(mirror, ingest, store):
    Path(f"{mirror.baseline(1, record(1))}.md5").write_text("0" * 32)
    assert "its .md5 file says 0000" in ingest(mirror, code=3).err
    assert not list(store.rglob("*.parquet"))


def test_a_gap_stops_a_mirror_but_not_files_named_one_by_one(mirror, ingest, titles):
    mirror.update(1339, record(1, "a"))
    after_gap = mirror.update(1341, record(2, "b"))
    assert "pubmed26n1340.xml.gz is missing" in ingest(mirror, code=3).err
    assert titles() == {1: "a"}
    ingest(after_gap)
    assert titles() == {1: "a", 2: "b"}


def test_a_gap_between_the_store_and_a_pruned_mirror(mirror, ingest):
    first = mirror.update(5, record(1))
    ingest(mirror)
    first.unlink()
    mirror.update(7, record(2))
    assert "pubmed26n0006.xml.gz is missing" in ingest(mirror, code=3).err


def test_the_same_command_again_changes_nothing_and_starts_no_jvm(mirror, ingest, cli, store, monkeypatch):
    file = mirror.baseline(1, record(1))
    ingest(mirror)
    before = {path: path.stat().st_mtime_ns for path in store.rglob("*")}
    os.utime(file, (0, 0))
    monkeypatch.setattr("ppi_spark.spark.tasks.SparkRunner.context", None)
    cli("ingest", mirror, "--store", store)
    assert {path: path.stat().st_mtime_ns for path in store.rglob("*")} == before


def test_a_reissued_file_takes_the_place_of_the_old_one(mirror, ingest, titles):
    mirror.baseline(1, record(1, "old"), record(2, "old"))
    mirror.update(2, record(3, "wrong"), deletion(1))
    ingest(mirror)
    mirror.update(2, record(2, "right"))
    ingest(mirror)
    assert titles() == {1: "old", 2: "right"}


def test_a_new_baseline_shows_only_when_complete(mirror, ingest, titles, tmp_path):
    old = mirror.baseline(1, record(1, "26"), record(2, "26"))
    ingest(mirror)
    new = Mirror(tmp_path / "new")
    new.baseline(1, record(1, "27"), year=27)
    assert "2027 baseline does not show yet" in ingest(new).err
    mirror.update(2, record(3, "26"))
    ingest(mirror)
    assert titles() == {1: "26", 2: "26", 3: "26"}
    new.baseline(2, record(3, "27"), year=27)
    new.update(3, record(4, "27"), year=27)
    ingest(new)
    assert titles() == {1: "27", 3: "27", 4: "27"}
    assert "would mix" in ingest(old, code=3).err
    assert "older baseline" in ingest(mirror).err


def test_the_user_may_say_that_a_baseline_is_complete(mirror, ingest, titles):
    ingest(mirror.baseline(1, record(1, "26")))
    ingest(mirror.baseline(1, record(2, "27"), year=27), mirror.baseline(3, record(3, "27"), year=27))
    assert "file 0002 is missing" in ingest(mirror, "--baseline-complete", code=3).err
    mirror.baseline(2, year=27)
    ingest(mirror, "--baseline-complete")
    assert titles() == {2: "27", 3: "27"}


def test_other_files_apply_in_the_order_of_ingestion_even_when_one_comes_back(ingest, titles, tmp_path):
    file = tmp_path / "mine.jsonl"
    for title in ("first", "second", "first"):
        file.write_text(json.dumps({"pmid": 1, "title": title, "abstract": "Made up."}) + "\n")
        ingest(file)
        assert titles() == {1: title}


def test_a_file_that_is_ingested_again_with_its_encoding_takes_the_place_of_the_guess(
    ingest, titles, tmp_path
):
    file = tmp_path / "mine.csv"
    file.write_text("title,abstract\nNF-κB,Made up.\n", "windows-1253")
    assert "a guess" in ingest(file).err
    for options in (["--encoding", "windows-1253"], []):
        ingest(file, *options)
        assert list(titles().values()) == ["NF-κB"]


def test_a_huge_file_is_cut_into_segments(mirror, ingest, titles, store, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_ROWS", 4)
    monkeypatch.setattr("ppi_spark.formats.batching.BATCH_ROWS", 2)
    mirror.baseline(1, *(record(n % 7 + 1, str(n)) for n in range(12)))
    ingest(mirror)
    assert len(Store(Location.parse(store)).snapshot().parts) == 3
    assert titles() == {n % 7 + 1: str(n) for n in range(12)}


def test_of_two_runs_at_once_only_one_commits(mirror, ingest, store):
    ingest(mirror.baseline(1, record(1)))
    opened = Store(Location.parse(store))
    seen_by_both = opened.manifest()
    opened.commit(seen_by_both)
    with pytest.raises(ConflictError, match="another run committed"):
        opened.commit(seen_by_both)


def test_a_later_format_is_refused(mirror, ingest, store, cli):
    ingest(mirror.baseline(1, record(1)))
    (store / "manifests" / "00000002.json").write_text('{"format_version": 3}')
    assert "store format 3" in cli("export", "documents", "--store", store, code=3).err


@pytest.mark.parametrize(
    ("kind", "word"),
    [("pubmed*.parquet", b"Walking"), ("pubmed*.parquet", b"record_id"), ("00000001.json", b"2026")],
    ids=["page", "footer", "manifest"],
)
def test_a_damaged_store_file_is_named(mirror, ingest, store, cli, kind, word):
    ingest(mirror.baseline(1, record(1)))
    for file in store.rglob(kind):
        content = bytearray(file.read_bytes())
        content[content.index(word)] ^= 1
        file.write_bytes(content)
    assert file.name in cli("export", "documents", "--store", store, code=3).err

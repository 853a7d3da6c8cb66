"""Recording decisions: the log, the files that it reads, and the command."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import article_set, relevant

from ppi_spark.curation import decisions
from ppi_spark.curation.decisions import DECISIONS, DecisionLog, Decisions, Offer
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

NOW = datetime(2026, 3, 2, tzinfo=UTC)
HEADER = "record_id,pmid,decision,curator,decided_at,note\n"


def rows(*decided):
    fields = [(*first, NOW + timedelta(minutes=minute), None) for *first, minute in decided]
    return pa.Table.from_pylist([dict(zip(DECISIONS.names, row, strict=True)) for row in fields], DECISIONS)


def plain_verdicts(decided):
    latest = {}
    for record_id, decision, curator, _ in sorted(decided, key=lambda row: row[3]):
        latest.setdefault(record_id, {})[curator.lower()] = decision
    verdicts = {}
    for record_id, by_curator in latest.items():
        said = set(by_curator.values()) - {"unsure"}
        verdicts[record_id] = (
            "curated" if "curated" in said else "conflict" if len(said) > 1 else max(said or {"unsure"})
        )
    return verdicts


@given(
    st.lists(
        st.tuples(
            st.integers(-2, 2),
            st.sampled_from(["accept", "reject", "unsure", "curated"]),
            st.sampled_from("AaB"),
            st.integers(0, 3),
        )
    )
)
def test_verdicts_match_a_plain_reading(decided):
    verdicts = Decisions(rows(*decided)).verdicts.to_pydict()
    assert dict(zip(*verdicts.values(), strict=True)) == plain_verdicts(decided)


def test_racing_curators_lose_nothing_across_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr(decisions, "CHECKPOINT_EVERY", 7)
    log = DecisionLog(Location.parse(tmp_path))
    with ThreadPoolExecutor(6) as pool:
        list(
            pool.map(
                lambda n: log.append([Offer(rows((n, "accept", "A", 0), (0, "reject", "B", 0)), NOW)]),
                range(1, 31),
            )
        )
    assert sorted(log.read().rows["record_id"].to_pylist()) == list(range(31))


def test_a_missing_damaged_or_newer_file_is_never_passed_over(tmp_path):
    log = DecisionLog(Location.parse(tmp_path))
    for number in (1, 2):
        log.append([Offer(rows((number, "accept", "A", 0)), NOW)])
    first = tmp_path / "decisions" / "00000001.parquet"
    pq.write_table(pq.read_table(first).replace_schema_metadata({"format_version": "2"}), first)
    with pytest.raises(InputError, match=r"00000001\.parquet is not in format 1"):
        log.read()
    first.write_bytes(first.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"00000001\.parquet"):
        log.read()
    first.unlink()
    with pytest.raises(InputError, match=r"00000001\.parquet"):
        log.read()


@pytest.fixture
def desk(cli, tmp_path):
    """Records a file's text, and has the standing decisions as `.standing()`."""
    store = tmp_path / "store"
    (tmp_path / "articles.xml").write_bytes(article_set(relevant(1)))
    cli("ingest", tmp_path / "articles.xml", "--store", store, "--no-spark")

    def decide(text, *options, code=0):
        (tmp_path / "given.csv").write_text(text, "utf-8")
        return cli("decide", *options, tmp_path / "given.csv", "--store", store, code=code)

    def standing(*options):
        exported = map(json.loads, cli("export", "decisions", "--store", store, *options).out.splitlines())
        return [tuple(row[name] for name in ("record_id", "decision", "curator", "note")) for row in exported]

    decide.standing, decide.store = standing, store
    return decide


def test_an_older_download_does_not_undo_a_newer_one(desk):
    monday = HEADER + "1,1,accept,A,2026-03-02T09:00:00.123Z,'=b\n-77,,unsure,A,2026-03-02T09:01:00Z,<i>\n"
    desk(HEADER + "1,1,reject,a,2026-03-03T09:00:00Z,\n")
    assert "1  revise an earlier decision" in desk(monday).err
    assert "2  were recorded already" in desk(monday).err
    assert desk.standing() == [(-77, "unsure", "A", "<i>"), (1, "reject", "a", None)]
    assert (1, "accept", "A", "=b") in desk.standing("--history")


def test_conflicts_are_reported_and_both_sides_kept(desk):
    assert desk("pmid,decision\n1,accept\n2,accept\n3,unsure\n", "--curator", "A").out == ""
    outcome = desk("pmid,decision\n1,reject\n2,accept\n3,reject\n", "--curator", "B")
    assert outcome.out == "conflict on 1: accept (A), reject (B)\n"
    assert len(desk.standing()) == 6
    assert desk("3\n4\n", "--curated").out == "conflict on 3: unsure (A), reject (B), curated (given.csv)\n"


def test_a_sheet_as_people_type_it(desk):
    sheet = "Screening, March\n\nPubMed ID;Include;Comments\nPMID: 1;Yes;κB\n2.0;no;\n\n3;Maybe;\n4;;later\n"
    assert "1  rows skipped: no decision" in desk(sheet, "--curator", "A").err
    desk(sheet, "--curator", "A")
    assert desk.standing("--history") == [
        (1, "accept", "A", "κB"),
        (2, "reject", "A", None),
        (3, "unsure", "A", None),
    ]


def test_an_export_restores_another_stores_decisions(desk, cli, tmp_path):
    desk(HEADER + "-77,,reject,A,2026-03-02T09:01:00.500Z,-1 allele\n")
    desk("5\n", "--curated")
    before = desk.standing()
    cli("export", "decisions", "--store", desk.store, "--out", tmp_path / "all.csv")
    Location.parse(desk.store / "decisions").delete()
    cli("decide", tmp_path / "all.csv", "--store", desk.store)
    assert desk.standing() == before == [(-77, "reject", "A", "-1 allele"), (5, "curated", "given.csv", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pmid,decision\n1,accept\n2,perhaps\n", "row 3: 'perhaps'"),
        ("pmid,decision\n1,accept\n,reject\n", "row 3: has a decision but no PMID"),
        (HEADER + "-1.2E+14,,accept,A,,\n", "row 2: has a decision but no PMID, and its record_id"),
        (HEADER + "1,1,accept,A,02/03/2026,\n", "row 2: '02/03/2026' is not a time"),
        ("pmid\n1\n", "give the file to --curated"),
    ],
)
def test_a_bad_file_is_named_and_none_of_it_recorded(desk, text, message):
    assert message in desk(text, code=3).err
    assert desk.standing() == []


@pytest.mark.parametrize("answers", ["accept reject", "accept reject accept", "reject accept reject"])
def test_a_sheets_last_row_on_an_article_stands_however_often_it_is_given(desk, cli, tmp_path, answers):
    desk("pmid,decision,curator\n1,accept,A\n")
    desk("pmid,decision,curator\n" + "".join(f"1,{answer},A\n" for answer in answers.split()))
    for _ in range(2):
        assert [row[1] for row in desk.standing()] == answers.split()[-1:]
        assert "Recorded 0" in cli("decide", tmp_path / "given.csv", "--store", desk.store).err


def test_an_empty_folder_or_excels_lock_records_nothing(desk, cli, tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "~$decisions.xlsx").write_bytes(b"\x09Example A" + bytes(155))
    assert "Recorded 0" in cli("decide", tmp_path / "inbox", "--store", desk.store).err


def test_a_folder_of_sheets_without_times_given_again_reverses_nothing(desk, cli, tmp_path):
    (tmp_path / "inbox").mkdir()
    for day, (name, decision) in enumerate([("mon.csv", "accept"), ("fri.csv", "reject")], 1):
        (tmp_path / "inbox" / name).write_text(f"pmid,decision,curator\n1,{decision},A\n")
        os.utime(tmp_path / "inbox" / name, (day * 86_400, day * 86_400))
        cli("decide", tmp_path / "inbox", "--store", desk.store)
    for again in ("inbox", "inbox/mon.csv"):
        cli("decide", tmp_path / again, "--store", desk.store)
    assert [row[1] for row in desk.standing("--history")] == ["accept", "reject"]
    assert [row[1] for row in desk.standing()] == ["reject"]

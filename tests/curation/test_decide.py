"""`decide`, on downloads and on sheets as people keep them."""

import json
import os
from datetime import UTC, datetime

import pytest
from made_up import article_set, relevant

from ppi_spark.curation.decision_times import parse_times
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

HEADER = "record_id,pmid,decision,curator,decided_at,note\n"


@pytest.fixture
def desk(cli, tmp_path):
    """Records a file's text, and has the standing decisions as `.standing()`."""
    store = tmp_path / "store"
    (tmp_path / "articles.xml").write_bytes(article_set(relevant(1)))
    cli("ingest", tmp_path / "articles.xml", "--store", store, "--no-spark")

    def decide(text, *options, code=0, name="given.csv", saved=None):
        (tmp_path / name).write_text(text, "utf-8")
        if saved:
            os.utime(tmp_path / name, (datetime(2026, 3, saved, tzinfo=UTC).timestamp(),) * 2)
        return cli("decide", *options, tmp_path / name, "--store", store, code=code)

    def standing(*options):
        exported = map(json.loads, cli("export", "decisions", "--store", store, *options).out.splitlines())
        return [tuple(row[name] for name in ("record_id", "decision", "curator", "note")) for row in exported]

    decide.standing, decide.store = standing, store
    return decide


def test_an_older_download_does_not_undo_a_newer_one(desk):
    monday = HEADER + "1,1,accept,A,2026-03-02T09:00:00.123Z,'=b\n-77,,unsure,A,2026-03-02T09:01:00Z,<i>\n"
    desk(HEADER + "1,1,reject,a,2026-03-03T09:00:00Z,\n")
    summary = desk(monday).err
    assert "1  revise an earlier decision" in summary
    assert "keep their curator's later decision (1)" in summary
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


def test_an_export_restores_lost_decisions(desk, cli, tmp_path):
    desk(HEADER + "-77,,reject,A,2026-03-02T09:01:00.500Z,-1 allele\n")
    desk("5\n", "--curated")
    before = desk.standing()
    cli("export", "decisions", "--store", desk.store, "--out", tmp_path / "all.csv")
    Location.parse(desk.store / "decisions").delete()
    assert "00000002.parquet is lost" in cli("export", "decisions", "--store", desk.store, code=3).err
    cli("decide", "--repair", tmp_path / "all.csv", "--store", desk.store)
    assert desk.standing() == before == [(-77, "reject", "A", "-1 allele"), (5, "curated", "given.csv", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pmid,decision\n1,accept\n2,perhaps\n", "row 3: 'perhaps'"),
        ("pmid,decision\n1,accept\n,reject\n", "row 3: has a decision but no PMID"),
        (HEADER + "-1.2E+14,,accept,A,,\n", "row 2: has a decision but no PMID, and its record_id"),
        (HEADER + "1,1,accept,A,02/03/2026,\n", "row 2: '02/03/2026' could have its day or its month first"),
        (HEADER + "1,1,accept,A,2072-03-02,\n", "is in the future"),
        ("pmid,decision,curator\n1,accept,Ann\n1,reject,\n", "row 3: names no curator"),
        ("pmid,decision,Name\n1,accept,Ann\n2,reject,Bob\n", "if Name says who decided"),
        ("pmid,decision,Desk\n1,accept,Ann\n1,reject,Bob\n", "If Desk says who decided"),
        ("pmid,decision,Reviewer 1,Reviewer 2\n1,accept,Ann,Bob\n", "could be the curator"),
        ("pmid,decision,decision\n1,accept,reject\n", "all hold decisions"),
        ("pmid,decision\n1,correct\n", "not a decision on an article"),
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


def answers(desk):
    return {record_id: decision for record_id, decision, *_ in desk.standing()}


@pytest.mark.parametrize("name", ["given.csv", "given (2).csv"])
@pytest.mark.parametrize("overruled_by", ["a download", "another sheet", "a withdrawal"])
@pytest.mark.parametrize("note", ["", "a new note"])
def test_a_growing_sheet_does_not_bring_back_an_overruled_answer(desk, name, overruled_by, note):
    sheet = "pmid,decision,curator,note\n942,accept,A,\n943,reject,A,"
    desk(sheet, saved=1)
    later = {
        "a download": HEADER + "943,943,accept,A,2026-03-02T09:00:00Z,\n",
        "another sheet": "pmid,decision,curator\n943,accept,A\n950,accept,A\n",
        "a withdrawal": HEADER + "943,943,withdrawn,A,2026-03-02T09:00:00Z,\n",
    }
    desk(later[overruled_by], name="later.csv", saved=3)
    before = answers(desk)
    assert "later decision (943)" in desk(f"{sheet}{note}\n944,accept,A,\n", name=name).err
    assert answers(desk) == before | {944: "accept"}
    assert before.get(943) != "reject"


def test_a_sheet_that_first_only_agreed_does_not_overrule_later(desk):
    desk(HEADER + "1,1,reject,A,2026-03-01T09:00:00Z,\n", name="monday.csv")
    assert "Recorded 0" in desk("pmid,decision,curator\n1,reject,A\n", saved=2).err
    desk(HEADER + "1,1,accept,A,2026-03-03T09:00:00Z,\n", name="wednesday.csv")
    desk("pmid,decision,curator\n1,reject,A\n2,reject,A\n")
    assert answers(desk) == {1: "accept", 2: "reject"}


@pytest.mark.parametrize("way", ["edited", "edited under one date", "a sheet a day"])
def test_a_curator_can_change_an_answer_and_change_it_back(desk, way):
    for day, answer in enumerate(["accept", "reject", "accept", "reject"], 1):
        date = "2026-03-01" if way == "edited under one date" else ""
        other = 10 + day if way == "a sheet a day" else 10
        name = "sheet.csv" if way.startswith("edited") else f"sheet {day}.csv"
        desk(HEADER + f"1,1,{answer},A,{date},\n{other},,accept,A,,\n", name=name, saved=day)
        assert answers(desk)[1] == answer


def test_a_copy_of_an_old_sheet_reverses_nothing_and_says_so(desk):
    sheet = "pmid,decision,curator\n1,accept,A\n2,accept,A\n"
    desk(sheet, saved=1)
    desk(sheet.replace("1,accept", "1,reject"), saved=2)
    assert "later decision (1)" in desk(sheet, name="Copy of given.csv", saved=3).err
    assert answers(desk) == {1: "reject", 2: "accept"}


@pytest.mark.parametrize(("more", "cell"), [("", ""), (",Title", ",A title")])
def test_a_column_named_date_orders_the_decisions(desk, more, cell):
    rows = f"1,accept,A,2026-03-05{cell}\n1,reject,A,2026-03-02{cell}\n"
    desk(f"pmid,decision,curator,Date{more}\n{rows}")
    assert answers(desk) == {1: "accept"}


def test_an_articles_own_date_is_not_the_decisions(desk):
    desk(HEADER + "1,1,accept,A,2026-03-02T09:00:00Z,\n", name="download.csv")
    desk("pmid,Title,Date,decision,curator\n1,A title,2019-05-01,reject,A\n", saved=3)
    assert answers(desk) == {1: "reject"}


def test_a_date_without_a_time_corrects_that_days_click_once(desk):
    noon = datetime(2026, 3, 2, 12, 0, 0, 500_000).astimezone().isoformat()
    desk(HEADER + f"1,1,accept,A,{noon},\n", name="download.csv")
    correction = HEADER + "1,1,reject,A,2026-03-02,\n"
    desk(correction, saved=4)
    assert answers(desk) == {1: "reject"}
    assert "Recorded 0" in desk(correction, saved=5).err


def test_a_sheet_given_again_with_a_name_leaves_nothing_under_the_login(desk):
    sheet = "pmid,decision\n1,accept\n2,reject\n"
    desk(sheet, saved=1)
    desk(sheet, "--curator", "Ann", saved=1)
    assert desk.standing() == [(1, "accept", "Ann", None), (2, "reject", "Ann", None)]


def test_a_user_without_a_login_name_is_asked_for_one_and_can_give_it(desk, monkeypatch):
    def no_such_user():
        raise KeyError("getpwuid(): uid not found: 1000650000")

    desk("pmid,decision\n1,accept\n", "--curator", "Ann")
    monkeypatch.setattr("getpass.getuser", no_such_user)
    grown = "pmid,decision\n1,accept\n2,reject\n"
    assert "give --curator" in desk(grown, code=3).err
    desk(grown, "--curator", "Ann")
    assert desk.standing() == [(1, "accept", "Ann", None), (2, "reject", "Ann", None)]


@pytest.mark.parametrize(
    "column",
    ["Curator name", "Reviewer's name", "Screened by", "annotator_id", "Name of curator", "Initials"],
)
def test_a_column_of_curators_under_any_usual_name(desk, column):
    outcome = desk(f"pmid,decision,{column},Reviewer comments\n1,accept,Ann,\n1,reject,Bob,no data\n")
    assert outcome.out == "conflict on 1: accept (Ann), reject (Bob)\n"
    assert desk.standing()[1] == (1, "reject", "Bob", "no data")


@pytest.mark.parametrize("names", [["Ann", ""], ["", "Ann"]])
def test_a_click_that_a_page_of_0_1_0_downloaded_with_and_without_a_name_counts_once(desk, names):
    header = "\ufeffrecord_id,pmid,decision,curator,decided_at,note,title\r\n"
    for name in names * 2:
        desk(header + f'1,1,accept,"{name}",2026-03-02T09:00:00.123Z,"","A title"\r\n', name=f"by {name}.csv")
    assert desk.standing() == [(1, "accept", "Ann", None)]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "3/15/2026 14:30",
            "15/03/2026 14:30:00",
            "3/15/26 2:30 PM",
            "15.03.2026 14:30",
            "15-03-2026 14:30",
        ),
        *("15 Mar 2026 14:30", "March 15th, 2026 at 2:30pm", "15-Mar-26 14:30", "Sun, 15 Mar 2026 14:30"),
        *("2026/03/15 14:30", "2026-3-15 14:30", "2026.03.15 14:30", "20260315T1430", "46096.6041666667"),
    ],
)
def test_a_local_time_in_any_clear_spelling(text):
    assert parse_times([text], str) == [datetime(2026, 3, 15, 14, 30).astimezone()]


@pytest.mark.parametrize(
    "text",
    [
        *("4 Mar 2026 14:30 UTC", "2026-03-04 15:30 CET", "2026-03-04 09:30 -0500", "1772634600"),
        *("Wed Mar 04 2026 15:30:00 GMT+0100 (Central European Standard Time)", "04.03.2026 15:30 GMT+1"),
    ],
)
def test_a_time_with_its_zone(text):
    assert parse_times([text], str) == [datetime(2026, 3, 4, 14, 30, tzinfo=UTC)]


@pytest.mark.parametrize(
    "text",
    ["3/4/2026", "3/4/26 9:00", "4 Mar", "March 2026", "14:30", "7", "31/02/2026", "2026-03-04 9:00 CST"],
)
def test_an_unclear_time_is_refused(text):
    with pytest.raises(InputError, match="write it like"):
        parse_times([text], str)


def test_a_column_shows_the_order_of_its_days_and_months():
    assert parse_times(["3/4/2026", "3/15/2026"], str)[0] == datetime(2026, 3, 4).astimezone()
    assert parse_times(["3/4/2026", "15/3/2026"], str)[0] == datetime(2026, 4, 3).astimezone()
    with pytest.raises(InputError, match="day or its month first"):
        parse_times(["3/4/2026", "15/3/2026", "3/15/2026"], str)

"""Deciding on a digest in headless Chromium, through to the store. All articles are made up."""

import hashlib
import json
from itertools import count

import pytest
from made_up_pages import articles, downloaded, press, states

from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.recording import record
from ppi_spark.storage import Location


@pytest.fixture
def hand_in(tmp_path):
    """Download and record a page's decisions, and give those that stand. `.rows()` gives them as a table."""
    store, numbers = Location.parse(tmp_path / "store"), count()

    def hand_in(page):
        file = tmp_path / f"download {next(numbers)}.csv"
        with page.expect_download() as download:
            page.click("#download")
        download.value.save_as(file)
        record(store, [Location.parse(file)])
        return sorted(tuple(row[name] for name in ("record_id", "curator", "decision")) for row in rows_of())

    def rows_of():
        return hand_in.rows().to_pylist()

    hand_in.rows = lambda: DecisionLog(store).read().on_articles
    return hand_in


def give_name(page, name, button="#switch"):
    if page.is_hidden("#who"):
        page.click("#curator")
    page.fill("#name", name)
    page.click(button)


def test_keys_decide_and_decisions_survive_a_reload(show):
    page = show(articles())
    press(page, "arjn")
    page.keyboard.type("a rare yeast")
    press(page, ["Enter", "u", "a", "z", "Control+a"])
    page.reload()
    assert states(page) == ["accept", "reject", "", "unsure", ""]
    assert page.text_content("h2") == "Made-up article 3"
    assert page.text_content("#progress-text") == "3 of 5 decided, 3 to download"
    assert [(row["pmid"], row["decision"], row["curator"], row["note"]) for row in downloaded(page)] == [
        ("1", "accept", "Ann", ""),
        ("2", "reject", "Ann", ""),
        ("4", "unsure", "Ann", "a rare yeast"),
    ]
    assert page.text_content("#progress-text") == "3 of 5 decided"


@pytest.mark.parametrize("act", ["double click", "click and space", "held enter", "held key"])
def test_one_act_decides_one_article(show, act):
    page = show(articles())
    if act == "double click":
        page.click("#reject", click_count=3)
    elif act == "click and space":
        page.click("#reject")
        press(page, ["Space", "Space", "Enter"])
    else:
        page.focus("#reject")
        for _ in range(4):
            page.keyboard.down("Enter" if act == "held enter" else "r")
    assert states(page) == ["reject", "", "", "", ""]


def test_keys_after_the_last_article_decide_nothing(show):
    page = show(articles(3))
    press(page, "jjjjarr")
    assert states(page) == ["", "", "accept"]
    assert page.text_content("#empty") == "End of the list. Still to decide on this page: 2."
    press(page, "z")
    assert (states(page), page.is_disabled("#undo")) == (["", "", ""], True)


def test_pages_of_one_desk_share_decisions_and_other_desks_do_not(show):
    monday, tuesday = show(articles(2), "monday"), show(articles(3), "tuesday")
    press(monday, "a")
    press(tuesday, "jjr")
    assert states(show(articles(3), "wednesday")) == ["accept", "", "reject"]
    assert states(show(articles(3), "other", desk="another team")) == ["", "", ""]


def test_the_download_holds_no_formula(show):
    page = show(articles(2, title=['=HYPERLINK("x"), κ', " +1"]), curator="@team")
    page.fill("#note", "-2+3")
    press(page, ["Enter", "a", "a"])
    first, second = downloaded(page)
    assert (first["title"], first["note"], first["curator"]) == ('\'=HYPERLINK("x"), κ', "'-2+3", "'@team")
    assert second["title"] == "' +1"


def test_without_storage_the_page_warns_and_still_downloads(show):
    page = show(articles(), before="Storage.prototype.setItem = () => { throw new Error('full') }")
    assert page.is_hidden("#unsaved")
    press(page, "a")
    assert page.is_visible("#unsaved")
    assert [row["pmid"] for row in downloaded(page)] == ["1"]


def test_a_download_has_the_decisions_of_articles_that_the_page_no_longer_lists(show):
    press(show(articles(4), "monday"), "arar")
    tuesday = show(articles(3, first=3), "tuesday", curator="")
    assert "4 to download" in tuesday.text_content("#progress-text")
    assert [(row["pmid"], row["curator"]) for row in downloaded(tuesday)] == [
        (pmid, "Ann") for pmid in "1234"
    ]


def test_a_page_asks_for_the_name_and_shares_it_with_the_other_open_page(show, hand_in):
    one, other = (show(articles(), name, curator="") for name in ("one", "other"))
    press(one, ["a", "Escape"])
    assert states(one) == [""] * 5
    press(one, "a")
    give_name(one, "  ")
    assert one.is_visible("#who")
    give_name(one, " Ann  Lee ")
    other.wait_for_selector("#curator:text-is('Ann Lee')")
    press(other, "jr")
    one.wait_for_selector("#list li[data-decision=reject]")
    assert hand_in(one) == hand_in(other) == [(1, "Ann Lee", "accept"), (2, "Ann Lee", "reject")]


def test_two_people_at_one_browser_keep_their_own_notes_and_undo(show):
    page = show(articles())
    page.fill("#note", "Ann's note")
    press(page, ["Enter", "a", "k"])
    give_name(page, "Bob")
    assert (states(page)[0], page.input_value("#note"), page.is_disabled("#undo")) == ("", "", True)
    press(page, "rzzjr")
    page.reload()
    said = [(row["pmid"], row["curator"], row["decision"], row["note"]) for row in downloaded(page)]
    assert said == [("1", "Ann", "accept", "Ann's note"), ("2", "Bob", "reject", "")]


def test_a_corrected_name_takes_its_decisions_notes_and_undo_along(show, hand_in):
    page = show(articles(), curator="Anm")
    page.fill("#note", "mine")
    press(page, ["Enter", "a"])
    hand_in(page)
    press(page, "ru")
    give_name(page, "Ann", "#rename")
    press(page, "z")
    assert hand_in(page) == [(1, "Ann", "accept"), (2, "Ann", "reject")]
    assert "mine" in hand_in.rows()["note"].to_pylist()
    give_name(page, "Anm", "#rename")
    assert hand_in(page) == [(1, "Anm", "accept"), (2, "Anm", "reject")]


def test_an_undo_after_a_download_withdraws_the_decision_whichever_file_comes_first(show, hand_in, tmp_path):
    page = show(articles())
    press(page, "ar")
    hand_in(page)
    press(page, "z")
    assert hand_in(page) == [(1, "Ann", "accept")]
    other = Location.parse(tmp_path / "other")
    for number in (1, 0):
        record(other, [Location.parse(tmp_path / f"download {number}.csv")])
    assert DecisionLog(other).read().on_articles["record_id"].to_pylist() == [1]


def test_a_recorded_unsure_waits_on_the_second_look_and_an_undo_brings_it_back(show, hand_in):
    first = show(articles(2))
    press(first, "uu")
    hand_in(first)
    page = show(articles(2), "unsure", second_look=True, decisions=hand_in.rows())
    assert (states(page), page.text_content("#progress-text")) == (["", ""], "0 of 2 decided")
    press(page, "ua")
    assert (states(page), hand_in(page)[1]) == (["unsure", "accept"], (2, "Ann", "accept"))
    press(page, "z")
    assert (states(page), hand_in(page)[1]) == (["unsure", ""], (2, "Ann", "unsure"))


def test_what_a_page_of_0_1_0_left_in_the_browser_is_downloaded(show, hand_in):
    key = f"ppi-spark/{hashlib.sha256(b'd ann').hexdigest()[:12]}/77"
    entry = json.dumps({"decision": "accept", "curator": "", "time": "2026-03-02T09:00:00.123Z"})
    page = show(articles(), before=f"localStorage.setItem('{key}', '{entry}')")
    assert hand_in(page) == [(77, "Ann", "accept")]


def test_an_undo_withdraws_a_decision_that_a_newer_page_shows_as_recorded(show, hand_in):
    first = show(articles(2))
    press(first, "ar")
    hand_in(first)
    page = show(articles(2), "newer", decisions=hand_in.rows())
    press(page, "z")
    assert (states(page), hand_in(page)) == (["accept", ""], [(1, "Ann", "accept")])

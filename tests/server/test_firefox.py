"""Whole jobs in Firefox, on files and on the server. All articles are made up."""

import os
import shutil

import pytest
from made_up import exported
from made_up_pages import articles

from ppi_spark.pages.digest import Digest

marionette = pytest.importorskip("marionette_driver")
pytestmark = pytest.mark.slow


class Firefox:
    def __init__(self, program, folder):
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        preferences = {
            "browser.download.dir": str(self.downloads),
            "browser.download.folderList": 2,
            "browser.download.alwaysOpenPanel": False,
            "security.fileuri.strict_origin_policy": True,
        }
        self.driver = marionette.marionette.Marionette(
            bin=program, headless=True, prefs=preferences, port=0, gecko_log=str(folder / "firefox.log")
        )
        self.driver.start_session()
        self.driver.set_window_rect(width=1360, height=1100)
        self.driver.timeout.implicit = 60

    def open(self, address):
        """In a new tab, which it returns."""
        tab = self.driver.open("tab", focus=True)["handle"]
        self.driver.switch_to_window(tab)
        self.driver.navigate(str(address))
        return tab

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def press(self, keys):
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def run(self, script):
        return self.driver.execute_script(script, sandbox=None)

    def until(self, condition):
        marionette.Wait(self.driver, timeout=60).until(lambda _: condition())

    def states(self):
        return self.run("return [...document.querySelectorAll('#list li')].map(row => row.dataset.decision)")

    def download(self, button):
        for file in self.downloads.iterdir():
            file.unlink()
        self.find(button).click()
        self.until(
            lambda: (
                [file.stat().st_size > 0 and file.suffix != ".part" for file in self.downloads.iterdir()]
                == [True]
            )
        )
        return next(self.downloads.iterdir())


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = os.environ.get("PPI_SPARK_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("there is no firefox on PATH; install it, or set PPI_SPARK_FIREFOX")
    browser = Firefox(program, tmp_path_factory.mktemp("firefox"))
    yield browser
    browser.driver.quit()
    browser.driver.cleanup()


@pytest.fixture
def standing(cli, store):
    def standing(*files):
        if files:
            cli("decide", *files, "--store", store)
        rows = exported(cli, "decisions", store)
        return sorted((row["pmid"], row["pair_key"] or row["note"] or "", row["decision"]) for row in rows)

    return standing


def digest(folder, name, table):
    file = folder / name / "digest.html"
    file.parent.mkdir()
    file.write_text(Digest(name, table, desk=str(folder), curator="Zoë").html(), "utf-8")
    return file


def test_a_download_holds_the_decisions_of_a_page_that_is_gone(firefox, tmp_path, standing):
    monday = digest(tmp_path, "monday", articles(3))
    firefox.open(monday.as_uri())
    firefox.press(f"nβ; 100% = sure{marionette.keys.Keys.ENTER}aruz")
    monday.unlink()
    firefox.open(digest(tmp_path, "tuesday", articles(3, first=2)).as_uri())
    assert firefox.states() == ["reject", "", ""]
    firefox.press("ja")
    assert standing(firefox.download("#download")) == [
        (1, "β; 100% = sure", "accept"),
        (2, "", "reject"),
        (4, "", "accept"),
    ]


def test_an_undo_withdraws_what_another_page_has_downloaded(firefox, tmp_path, standing):
    first = firefox.open(digest(tmp_path, "monday", articles(3)).as_uri())
    firefox.press("ar")
    firefox.open(digest(tmp_path, "tuesday", articles(3, first=4)).as_uri())
    assert len(standing(firefox.download("#download"))) == 2
    firefox.driver.switch_to_window(first)
    firefox.press("z")
    assert standing(firefox.download("#download")) == [(1, "", "accept")]


def test_a_page_warns_when_other_pages_cannot_see_its_decisions(firefox, tmp_path):
    firefox.open(digest(tmp_path, "monday", articles(3000)).as_uri())
    decide = "ledger.change(article, {decision: 'accept', open: false})"
    for count, warns in ((1500, False), (3000, True)):
        firefox.run(
            f'window.eval("for (const article of page.articles.slice(0, {count})) {decide}; showDecisions()")'
        )
        assert firefox.find("#unsaved").is_displayed() == warns
    assert len(firefox.download("#download").read_text("utf-8").splitlines()) == 3001
    assert not firefox.find("#unsaved").is_displayed()


def test_a_pair_goes_from_a_nights_page_to_the_store(firefox, store, standing):
    firefox.open(max(store.glob("nights/*/digest.html")).as_uri())
    firefox.find(".pair-choices [data-decision=correct]").click()
    firefox.press(f"Ann{marionette.keys.Keys.ENTER}")
    firefox.find("[name=type] option:nth-child(4)").click()
    firefox.find("#correcting .primary").click()
    assert [row[2] for row in standing(firefox.download("#download"))] == ["correct"]


def test_the_served_queue_and_network(firefox, serve, standing):
    client = serve()
    firefox.open(client.base_url.join("/queue?curator=Ann"))
    firefox.press("aruz")
    firefox.until(lambda: firefox.find("#progress-text").text == "2 of 5 decided, all saved")
    assert sorted(row[2] for row in standing()) == ["accept", "reject"]
    firefox.find("#query").send_keys(f"SMAD4{marionette.keys.Keys.ENTER}")
    firefox.find("#drawing .link")
    starts = {kind: firefox.download(f"#{kind}").read_bytes()[:200] for kind in ("svg", "png", "csv")}
    assert b"<svg" in starts["svg"] and starts["png"].startswith(b"\x89PNG") and b"," in starts["csv"]
    firefox.find(".pair-choices [data-decision=reject]").click()
    firefox.press(f"Ann{marionette.keys.Keys.ENTER}")
    firefox.find("#saving a").click()
    assert firefox.find("#blank").text == "No pair was found."
    assert (5, "smad2|smad4", "reject") in standing()

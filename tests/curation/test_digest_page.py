"""The digest in headless Chromium. All articles are made up."""

import csv
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from ppi_spark.formats.documents import as_documents
from ppi_spark.pages.digest import Digest

MARKUP = '</script><img src=x onerror="window.ran=1"><!--<script> &amp; {{ 7 * 7 }} \u2028'


def articles(count=5, **columns):
    plain = {
        "pmid": list(range(1, count + 1)),
        "title": [f"Made-up article {number}" for number in range(1, count + 1)],
        "abstract": ["ABC1 binds XYZ2."] * count,
        "score": np.linspace(0.99, 0.3, count),
    }
    return as_documents(pa.table(plain | columns))


def interaction(record_id, a, b, **fields):
    ends = {f"{side}_{name}": value for side, values in (("a", a), ("b", b))
            for name, value in zip(("name", "start", "end"), values, strict=True)}  # fmt: skip
    return {"record_id": record_id, "score": 0.9, "negated": False, "speculated": False, **ends, **fields}


@pytest.fixture
def show(browse, tmp_path):
    def open_digest(table, name="digest", before=None, **fields):
        path = tmp_path / f"{name}.html"
        path.write_text(
            Digest(**{"title": "Digest", "desk": "d", "articles": table, **fields}).html(), "utf-8"
        )
        return browse(path, before)

    return open_digest


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def listed(page):
    return page.eval_on_selector_all("#list li", "rows => rows.map(row => Number(row.dataset.id))")


def states(page):
    return page.eval_on_selector_all("#list li", "rows => rows.map(row => row.dataset.decision)")


def test_markup_stays_text_wherever_it_comes_from(show):
    table = articles(
        1,
        **{name: [MARKUP] for name in ("title", "abstract", "journal", "doi")},
        authors=[[MARKUP]],
        reasons=[[{"start": 3, "end": 14, "text": MARKUP, "weight": 1.0}]],
    )
    earlier = {"curator": MARKUP, "decision": "unsure", "note": MARKUP, "decided_at": datetime.now(UTC)}
    page = show(
        table,
        title=MARKUP,
        notices=[MARKUP],
        curator=MARKUP,
        interactions=pa.Table.from_pylist([interaction(1, (MARKUP, 0, 5), ("B", 9, 20))]),
        decisions=pa.Table.from_pylist([{"record_id": 1, **earlier}]),
    )
    page.fill("#note", MARKUP)
    page.reload()
    for place in ("h1", "#notices p", "h2", ".abstract", "#list .title", "#list .source", ".reasons mark"):
        assert page.text_content(place) == MARKUP
    assert page.input_value("#note") == page.input_value("#curator") == MARKUP
    assert page.text_content(".earlier li").count(MARKUP) == 2
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None


def test_highlights_count_unicode_characters_and_may_overlap(show):
    title, abstract = "𝛼-Actinin 🧬 study", "𝛽-Catenin binds ABC1 tightly."
    text = f"{title} {abstract}"

    def span(part):
        return text.index(part), text.index(part) + len(part)

    reasons = [
        dict(zip(("start", "end", "text", "weight"), (*span(part), part, weight), strict=True))
        for part, weight in (("binds AB", 0.5), ("study 𝛽", -0.2))
    ]
    start, end = span("𝛼-Actinin")
    pair = interaction(1, ("CTNNB1", *span("𝛽-Catenin")), ("ABC1", *span("ABC1")))
    page = show(
        articles(1, title=[title], abstract=[abstract], reasons=[reasons]),
        proteins=pa.table({"record_id": [1], "start": [start], "end": [end]}),
        interactions=pa.Table.from_pylist([pair]),
    )

    def marked(style):
        return "".join(page.locator(f":is(h2, .abstract) mark.{style}").all_text_contents())

    assert (page.text_content("h2"), page.text_content(".abstract")) == (title, abstract)
    assert (marked("for"), marked("against")) == ("binds AB", "study𝛽")
    assert (marked("protein"), marked("partner")) == ("𝛼-Actinin", "𝛽-CateninABC1")
    assert page.get_attribute(".citation a", "href") == "https://pubmed.ncbi.nlm.nih.gov/1/"


def test_keys_decide_and_decisions_survive_a_reload(show):
    page = show(articles(), curator="Example A")
    press(page, "arjn")
    page.keyboard.type("a rare yeast")
    press(page, ["Enter", "u", "a", "z", "Control+a"])
    page.reload()
    assert states(page) == ["accept", "reject", "", "unsure", ""]
    assert page.text_content("h2") == "Made-up article 3"
    assert page.text_content("#progress-text") == "3 of 5 decided, 3 to download"
    assert [(row["pmid"], row["decision"], row["curator"], row["note"]) for row in downloaded(page)] == [
        ("1", "accept", "Example A", ""),
        ("2", "reject", "Example A", ""),
        ("4", "unsure", "Example A", "a rare yeast"),
    ]
    assert page.text_content("#progress-text") == "3 of 5 decided"


def test_two_people_at_one_browser_keep_their_own_decisions(show):
    page = show(articles(), curator="Example A")
    press(page, "a")
    page.fill("#curator", "Example B")
    press(page, ["Enter", "r"])
    assert [row["curator"] for row in downloaded(page)] == ["Example A", "Example B"]


def test_a_held_key_decides_one_article(show):
    page = show(articles())
    for _ in range(3):
        page.keyboard.down("r")
    assert states(page) == ["reject", "", "", "", ""]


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


def test_marks_and_filters(show):
    table = articles(
        abstract=["yeast kinase", None, "mouse kinase", "kinase of yeast", "other words"],
        retracted=[True, False, False, False, False],
        publication_types=[None, [], ["Journal Article", "Review"], ["Journal Article"], None],
    )
    pairs = [
        interaction(4, ("A", 0, 4), ("B", 5, 7), new=False),
        interaction(5, ("A", 0, 4), ("B", 5, 7), new=True, negated=True),
    ]
    page = show(
        table, marks={"curated": table["pmid"].to_numpy() == 5}, interactions=pa.Table.from_pylist(pairs)
    )
    labels = ["retracted", "title only", "review", "known pair", "already curated"]
    assert page.locator("#list .mark").all_text_contents() == labels
    page.fill("#search", "Kinase yeast")
    assert listed(page) == [1, 4]
    page.select_option("#mark", "-retracted")
    assert listed(page) == [4]
    page.fill("#search", '"yeast kinase"')
    assert (listed(page), page.text_content("#count")) == ([], "0 of 5 articles match")
    page.fill("#search", "")
    page.select_option("#mark", "")
    page.select_option("#least", "0.75")
    press(page, ["Escape", "r"])
    page.select_option("#state", "undecided")
    assert listed(page) == [2]
    press(page, "z")
    assert (page.text_content("h2"), states(page)[0]) == ("Made-up article 1", "")


def test_a_long_list_is_drawn_in_parts_searched_whole_and_says_so(show):
    page = show(articles(5000), total=12_345)
    assert page.text_content("#extent") == "Only the best 5,000 of 12,345 articles are on this page"
    assert page.text_content("#count") == "5,000 articles; the first 100 are listed"
    page.eval_on_selector("#more", "button => button.scrollIntoView()")
    page.wait_for_selector("#list li[data-id='200']", state="attached")
    page.fill("#search", "4999")
    assert listed(page) == [4999]


def test_an_empty_digest_says_so(show):
    page = show(articles().slice(0, 0))
    press(page, "ajzd")
    assert page.is_visible("#empty")
    assert page.text_content("#progress-text") == "0 of 0 decided"


def test_a_mail_preview_without_scripts_lists_the_best(chromium, tmp_path):
    path = tmp_path / "digest.html"
    path.write_text(Digest("Digest", articles(60, title=[MARKUP] * 60), "d").html(), "utf-8")
    with chromium.new_context(offline=True, java_script_enabled=False) as profile:
        page = profile.new_page()
        page.goto(path.as_uri())
        assert page.locator("noscript a").all_text_contents() == [MARKUP] * 50

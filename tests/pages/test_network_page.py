"""The network page in a real browser, offline."""

import csv
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pyarrow as pa
import pytest
from made_up_networks import claim, hub, page

MARKUP = "=</script><img src=x onerror=alert(1)>"
ROWS = [
    *(claim(pmid, "TP53", "MDM2", year=2000 + pmid) for pmid in range(1, 7)),
    claim(7, "MDM2", "TP53", "did not bind", negated=True, figure="Figure 3", methods=["MI:0018"]),
    claim(8, "ATM", "TP53", "𝛼 phosphorylates", type="phosphorylation", enzyme="a", score=0.99),
    claim(9, "TP53", "NF-κB", b_kind="complex", score=0.7, cited=True),
    claim(10, "TP53", MARKUP, score=0.6, title=MARKUP),
    claim(11, "TP53", "TP53", score=0.75, b_start=100, b_end=104),
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """It has every mark, as a watch's page does."""
    made = page(ROWS, ["TP53,NOSUCH1"])
    edges = made.network.edges.append_column("new", pa.array([False, True, None, False, False]))
    edges = edges.append_column("news", pa.array(["new evidence"] * 4 + ["new partner"]))
    made = replace(made, network=made.network._replace(edges=edges), notices=["A notice."], not_searched=9)
    return saved(made, tmp_path_factory.mktemp("small"))


def saved(made, folder):
    (folder / "network.html").write_text(made.html(), "utf-8")
    return folder / "network.html"


def listed(tab):
    return tab.locator("#rows button").all_text_contents()


def labels(tab):
    return tab.locator("#drawing text").all_text_contents()


def downloaded(tab, kind):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=kind).click()
    return download.value.path()


def from_question_to_figure(tab):
    assert listed(tab)[:2] == ["TP53 – MDM2", "TP53 – ATM"]
    assert tab.locator("#drawing .asked text").all_text_contents() == ["TP53"]
    assert tab.locator("#drawing .group text").all_text_contents() == ["NF-κB"]
    assert [tab.locator(f"#drawing .{mark}").count() for mark in ("disputed", "new", "head")] == [1, 1, 1]
    assert "NOSUCH1" in tab.inner_text("#coverage")

    tab.locator("#drawing .phosphorylation .head").click()
    assert sorted(tab.locator("#evidence mark").all_text_contents()) == ["ATM", "TP53"]
    assert "phosphorylation by ATM" in tab.inner_text("#evidence")
    tab.locator("#drawing .box", has_text="MDM2").click()
    denial = tab.inner_text("#evidence .denied")
    assert all(fact in denial for fact in ("did not bind", "Figure 3", "two hybrid", "2020", "PMID 7"))
    tab.get_by_role("button", name="Show 3 more articles").click()
    assert tab.locator("#evidence .shown li").count() == 6

    tab.fill("#search", "nf-kappaB")
    assert sorted(labels(tab)) == ["NF-κB", "TP53"]
    tab.fill("#search", "")
    tab.fill("#least", str(float(tab.locator("#rows .score").nth(1).inner_text())))
    assert listed(tab) == ["TP53 – MDM2", "TP53 – ATM"]
    assert tab.inner_text("#count") == "2 pairs drawn. The filters hide 3."
    tab.fill("#least", "0")
    tab.select_option("#mark", "disputed")
    assert listed(tab) == ["TP53 – MDM2"]
    tab.select_option("#mark", "only cited")
    assert listed(tab) == ["TP53 – NF-κB"]
    tab.select_option("#mark", "")

    tab.click("#by-pair")
    assert listed(tab)[:2] == [f"TP53 – {MARKUP}", "TP53 – ATM"]
    tab.get_by_role("button", name="TP53 – ATM").press("ArrowUp")
    assert tab.inner_text("#evidence h2") == f"TP53 – {MARKUP}"
    assert not tab.locator("img").count()

    with downloaded(tab, "CSV").open(encoding="utf-8-sig", newline="") as lines:
        rows = [*csv.DictReader(lines)]
    assert {rows[0]["a_name"], rows[0]["b_name"]} == {"TP53", f"'{MARKUP}"}
    assert (rows[2]["articles"], rows[2]["articles_against"], rows[2]["pmids"]) == (
        "6",
        "1",
        "6; 5; 4; 3; 2; 1",
    )
    texts = {text.text for text in ElementTree.parse(downloaded(tab, "SVG")).iterfind(".//{*}text")}
    assert {*labels(tab), "disputed", "5 pairs drawn."} <= texts
    png = downloaded(tab, "PNG").read_bytes()
    assert png.startswith(b"\x89PNG") and len(png) > 20_000


def test_a_researcher_goes_from_a_question_to_a_figure(browse, small):
    from_question_to_figure(browse(small))


def test_a_hub_stays_readable_and_says_what_it_hides(browse, tmp_path):
    tab = browse(saved(page(hub(2000), ["HUB1,SMALL1"]), tmp_path))
    assert tab.inner_text("#count") == "50 pairs drawn. 1,953 weaker pairs only in the table."
    assert {"P1", "P47", "Q3", "+1,953 more"} <= {*labels(tab)}
    boxes = tab.locator("#drawing rect").evaluate_all("all => all.map((one) => one.getBoundingClientRect())")
    assert min(box["height"] for box in boxes) >= 17
    for one, other in combinations(boxes, 2):
        assert any(
            a[end] <= b[start]
            for a, b in ((one, other), (other, one))
            for start, end in (("left", "right"), ("top", "bottom"))
        )

    tab.get_by_role("button", name="HUB1 – P150", exact=True).click()
    assert "P150" in tab.locator("#drawing .chosen text").all_text_contents()
    tab.fill("#search", "P1999")
    assert tab.inner_text("#evidence h2") == "HUB1 – P1999"
    tab.fill("#search", "ZZ9")
    assert tab.inner_text("#blank") == "No pair passes the filters."


def test_a_page_with_no_pair_still_gives_the_coverage(browse, tmp_path):
    tab = browse(saved(page([], ["TP53"]), tmp_path))
    assert tab.inner_text("#blank") == "No pair was found."
    assert "pairs for 0 of 1 gene" in tab.inner_text("#coverage")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 1360), ("light", 390)])
def test_it_passes_the_accessibility_check(browse, small, scheme, width):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    tab = browse(small)
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 1200})
    tab.click("#reading summary")
    results = axe.run(tab)
    assert not results.violations_count, results.generate_report()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_a_filter_on_a_type_draws_that_type(browse, tmp_path):
    rows = [claim(pmid, "PLK3", "TP53", "binds") for pmid in (1, 2)]
    rows.append(claim(3, "PLK3", "TP53", "phosphorylates", type="phosphorylation", enzyme="a"))
    (tmp_path / "a.html").write_text(page(rows).html(), "utf-8")
    tab = browse(tmp_path / "a.html")
    assert not tab.locator("#drawing .head").count()
    tab.select_option("#type", "phosphorylation")
    assert tab.locator("#drawing .phosphorylation .head").count() == 1

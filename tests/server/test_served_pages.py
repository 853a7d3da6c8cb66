"""Whole jobs on the served pages, in Chromium. All articles are made up."""

import pytest
from made_up import Mirror, exported
from made_up_pages import press
from made_up_team import binding, night

from ppi_spark.server.access import Access
from ppi_spark.server.secrets import Secrets

SECRET = "a made-up secret of Ann"


@pytest.fixture
def visit(chromium):
    """Open a page of a server. A script error, or a request to anywhere else, fails the test."""
    profile, faults = chromium.new_context(viewport={"width": 1360, "height": 1100}), []
    profile.set_default_timeout(60_000)
    profile.on("weberror", lambda event: faults.append(event.error))
    profile.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    profile.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))

    def open_page(client, path, before=""):
        tab = profile.new_page()
        tab.add_init_script(before)
        tab.goto(str(client.base_url.join(path)))
        return tab

    yield open_page
    profile.close()
    assert not faults


def standing(client):
    rows = client.get("/api/decisions").json()["decisions"]
    return sorted((row["pmid"], row["pair_key"] or "", row["decision"], row["curator"]) for row in rows)


def search(tab, query):
    tab.fill("#query", query)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def saved(tab):
    tab.wait_for_selector("text=all saved")


def test_a_curator_signs_in_and_decides_articles_and_pairs(serve, visit, cli, store):
    client = serve(Access(secrets=Secrets({"Ann": SECRET})))
    client.headers["Authorization"] = f"Bearer {SECRET}"
    tab = visit(client, "/articles?ids=1,3,4")
    for secret, then in (("a guess", "text=nobody's secret"), (SECRET, "#article h2")):
        tab.fill("#secret", secret)
        tab.keyboard.press("Enter")
        tab.wait_for_selector(then)
    assert (tab.inner_text("#curator"), tab.is_disabled("#curator")) == ("Ann", True)
    tab.click(".pair-choices >> text=Correct")
    tab.fill("[name=b]", "SMAD3")
    tab.select_option("[name=type]", "ubiquitination")
    tab.select_option("[name=enzyme]", "a")
    tab.click("text=Save the correction")
    press(tab, "a")
    tab.click(".pair-choices >> text=Reject", click_count=2)
    press(tab, "ruz")
    saved(tab)
    assert standing(client) == [
        (1, "", "accept", "Ann"),
        (1, "mdm2|tp53", "correct", "Ann"),
        (3, "", "reject", "Ann"),
        (3, "brca1|tp53", "reject", "Ann"),
    ]
    (edge,) = exported(cli, "network", store, "--accepted")
    assert (edge["a_name"], edge["b_name"], edge["types"]) == ("MDM2", "SMAD3", ["ubiquitination"])
    assert "uniprotkb:P00004" in client.get("/accepted.mitab").text

    tab.evaluate("localStorage.clear()")
    tab.reload()
    press(tab, "kk")
    assert tab.inner_text(".pair-choices .about") == "TP53 → SMAD3, ubiquitination, by MDM2"
    tab.click("#bar >> text=Queue")
    assert tab.inner_text("#extent") == "3 articles, best first"


def test_a_researcher_finds_a_gene_and_rejects_its_evidence(serve, visit):
    client = serve()
    tab = visit(client, "/")
    search(tab, "p53")
    assert (tab.inner_text("h1"), tab.locator("#rows tr").count()) == ("Partners of TP53", 2)
    tab.click("#rows >> text=BRCA1")
    tab.click(".pair-choices >> text=Reject")
    tab.fill("#name", "Bo")
    tab.keyboard.press("Enter")
    with tab.expect_navigation():
        tab.click("text=Draw again")
    assert tab.locator("#rows tr").count() == 1
    search(tab, "PMID 3")
    tab.click(".pair-choices [aria-pressed=true]")
    saved(tab)
    assert standing(client) == []
    search(tab, "beta catenin site")
    assert tab.locator("#article mark.found").all_inner_texts() == ["β", "catenin", "site"]


def test_decisions_outlive_the_server_and_a_wrong_clock(serve, visit):
    first = serve(team=["Ann"])
    tab = visit(first, "/queue", "const now = Date.now; Date.now = () => now() + 3600e3;")
    with tab.expect_navigation():
        tab.click("text=Queue of Ann")
    press(tab, "a")
    saved(tab)
    first.stop()
    press(tab, "rr")
    tab.wait_for_selector("#trouble:has-text('2 decisions not saved')")
    assert tab.inner_text("#progress-text") == "3 of 5 decided, 2 not saved"
    tab.close()
    second = serve(port=first.base_url.port)
    saved(visit(second, "/network"))
    assert sorted(row[2:] for row in standing(second)) == [("accept", "Ann"), *[("reject", "Ann")] * 2]


def test_markup_in_a_query_an_article_or_a_name_stays_text(serve, visit, store):
    markup = "</script><img src=x onerror=document.title='run'>"
    Mirror(store.parent / "mirror").update(
        3, binding(6, "CRY1", "COP1").replace("domain.", markup.replace("<", "&lt;"))
    )
    night(store.parent)
    client = serve()
    said = {"record_id": 6, "pair_key": "COP1|CRY1", "curator": markup, "note": markup}
    client.post(
        "/api/decisions", json=[said | {"decision": "correct", "correction": {"a": markup}}]
    ).raise_for_status()
    for path in (
        "/articles?ids=6",
        "/network?partners_of=CRY1",
        f"/search?q={markup}",
        f"/queue?curator={markup}",
    ):
        tab = visit(client, path)
        assert (tab.locator("img").count(), "onerror" in tab.inner_text("body")) == (0, True), path


@pytest.mark.parametrize(
    ("scheme", "width"), [("light", 1360), ("dark", 1360), pytest.param("light", 390, marks=pytest.mark.slow)]
)
def test_every_page_passes_the_accessibility_check(serve, visit, browse, store, scheme, width):
    axe, client = pytest.importorskip("axe_playwright_python.sync_playwright").Axe(), serve(team=["Ann"])
    decision = {"record_id": 2, "pair_key": "MDM2|TP53", "decision": "accept", "curator": "Ann"}
    client.post("/api/decisions", json=[decision])

    def check(tab):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 1400})
        results = axe.run(tab)
        assert not results.violations_count, results.generate_report()
        assert tab.evaluate("document.documentElement.scrollWidth") <= width

    for path in ("/", "/status", "/sign-in", "/queue", "/network?partners_of=TP53", "/queue?curator=Ann"):
        check(tab := visit(client, path))
    tab.click("#help summary")
    press(tab, "arukk")
    check(tab)
    tab.click(".pair-choices >> text=Correct")
    check(tab)
    check(browse(max(store.glob("nights/*/digest.html"))))

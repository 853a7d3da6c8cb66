"""The digest in headless Chromium. All articles are made up."""

import json
from datetime import UTC, datetime

import lxml.html
import pyarrow as pa
import pytest
from made_up import article_set, record, relevant
from made_up_pages import articles, interaction, listed, press, states

from ppi_spark.pages.digest import PROTEINS, Digest

MARKUP = '</script><img src=x onerror="window.ran=1"><!--<script> &amp; {{ 7 * 7 }} \u2028'


def proteins(*mentions):
    return pa.Table.from_pylist([dict(zip(PROTEINS.names, one, strict=False)) for one in mentions], PROTEINS)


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
        interactions=pa.Table.from_pylist([interaction(1, (MARKUP, 0, 5), ("B", 9, 20), MARKUP)]),
        decisions=pa.Table.from_pylist([{"record_id": 1, **earlier}]),
    )
    page.fill("#note", MARKUP)
    page.reload()
    for place in (
        "h1",
        "#notices p",
        "h2",
        ".abstract",
        "#list .title",
        "#list .source",
        ".reasons mark",
        ".sentence",
    ):
        assert page.text_content(place) == MARKUP
    assert page.input_value("#note") == page.text_content("#curator") == MARKUP
    assert page.text_content(".recorded li").count(MARKUP) == 2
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
    pair = interaction(1, ("CTNNB1", *span("𝛽-Catenin")), ("ABC1", *span("ABC1")), text)
    page = show(
        articles(1, title=[title], abstract=[abstract], reasons=[reasons]),
        proteins=proteins((1, start, end, "ACTN1")),
        interactions=pa.Table.from_pylist([pair]),
    )

    def marked(style):
        return "".join(page.locator(f":is(h2, .abstract) mark.{style}").all_text_contents())

    assert (page.text_content("h2"), page.text_content(".abstract")) == (title, abstract)
    assert (marked("for"), marked("against")) == ("binds AB", "study𝛽")
    assert (marked("protein"), marked("partner")) == ("𝛼-Actinin", "𝛽-CateninABC1")
    assert page.get_attribute(".citation a", "href") == "https://pubmed.ncbi.nlm.nih.gov/1/"


def test_marks_and_filters(show):
    table = articles(
        abstract=["yeast kinase", None, "mouse kinase", "kinase of yeast", "other words"],
        retracted=[True, False, False, False, False],
        publication_types=[None, [], ["Journal Article", "Review"], ["Journal Article"], None],
    )
    pairs = [
        interaction(4, ("A", 0, 4), ("B", 5, 7), new=False),
        interaction(5, ("A", 0, 4), ("B", 5, 7), new=True, negated=True, interacts=False),
    ]
    page = show(
        table, marks={"curated": table["pmid"].to_numpy() == 5}, interactions=pa.Table.from_pylist(pairs)
    )
    labels = ["retracted", "title only", "review", "known pair", "article scores low", "already curated"]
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


@pytest.fixture
def searchable(show):
    texts = [
        "ATM binds beta-catenin in Crohn’s disease.",
        "In contrast, treatment was rare, as are arrays of CDK12 kinases.",
        "The androgen receptor binds H-Ras and NF-κB.",
        "Amphiregulin, IL-2 and β-catenin bind CDK1/2 and WAS.",
    ]
    table = articles(
        4,
        first=121,
        title=["T"] * 4,
        abstract=texts,
        doi=["10.1000/x(1).22", None, None, None],
        authors=[[f"Example {letter}" for letter in "ABCDEFGH"] + ["Løkke-Müller Z"], [], [], []],
    )
    mentions = proteins((121, 2, 5, "ATM", 472), (123, 6, 23, "AR", 367, "P10275"), (124, 2, 14, "AREG", 374))
    return show(table, proteins=mentions, synonyms={472: ["TEL1"], 367: ["NR3C4"], 374: ["AR", "SDGF"]})


def test_search_finds_whole_words_and_genes_in_any_spelling(searchable):
    expected = {
        (121,): [
            "ATM",
            "atm",
            "TEL1",
            "472",
            "GeneID: 472",
            "Crohn's",
            "“binds beta-catenin”",
            "lokke-muller",
        ],
        (122,): ["kinase", "treat*", "CDK12", "PMID 122", "pmid:122", "https://pubmed.ncbi.nlm.nih.gov/122/"],
        (123,): ["AR", "Ras", "HRAS", "NR3C4", "P10275", "androgen receptor", "NF-kappaB", "NF-kB", "123"],
        (124,): ["AREG", "SDGF", "IL2", "WAS", "CDK1"],
        (121, 124): ["β-catenin", "beta catenin", "PMIDs 121, 124"],
        (): ["treat", "PMID 472", "ATM Ras", "(q+)+$"],
    }
    expected[121,] += ["10.1000/x(1).22", "doi:10.1000/X(1).22", "https://doi.org/10.1000/x(1).22"]
    for ids, queries in expected.items():
        for query in queries:
            searchable.fill("#search", query)
            assert tuple(listed(searchable)) == ids, query
    for query, found in {"NR3C4": "androgen receptor", "NF-kappaB": "NF-κB", "Ras": "Ras"}.items():
        searchable.fill("#search", query)
        assert "".join(searchable.locator("#article mark.found").all_text_contents()) == found


def test_a_page_of_pairs_shows_each_sentence_and_filters_by_the_pairs_score(show):
    sentence = "Akt phosphorylates p53."
    akt = {"a_text": "Akt", "a_gene_id": 207, "a_taxon": 9606, "a_uniprot": "P31749", "enzyme": "a"}
    pairs = [
        interaction(1, ("AKT1", 2, 5), ("TP53", 21, 24), sentence, sentence_start=2, score=score, **akt)
        | {"record_id": record_id, "type": "phosphorylation", "mutation": "S15A"}
        for record_id, score in ((2, 0.95), (2, 0.6), (1, 0.55))
    ]
    table = articles(2, title=["T"] * 2, abstract=[sentence] * 2).take([1, 0])
    page = show(table, interactions=pa.Table.from_pylist(pairs), of_pairs=True)
    assert page.text_content("#extent") == "3 pairs in 2 articles, best first"
    assert page.locator("#list .score").all_text_contents() == ["0.95", "0.55"]
    page.select_option("#least", "0.9")
    assert (listed(page), page.text_content(".sentence"), page.locator(".pairs li").count()) == (
        [2],
        sentence,
        1,
    )
    assert page.locator(".sentence mark").all_text_contents() == ["Akt", "p53"]
    for fact in ("phosphorylation by AKT1", "mutation S15A", "AKT1: human, gene 207, P31749"):
        assert fact in page.text_content(".pairs li")
    assert page.text_content(".standing strong") == "Article score 0.30: the model calls it not relevant"


def test_a_keyboard_reaches_the_pairs_and_scrolls_and_a_menu_decides_nothing(show):
    pair = pa.Table.from_pylist([interaction(1, ("A", 0, 4), ("B", 5, 7))])
    page = show(articles(2, abstract=["Many made-up words. " * 400] * 2), interactions=pair)
    press(page, ["ArrowDown"])
    page.wait_for_function("document.querySelector('#article').scrollTop > 0")
    press(page, ["Tab", "Tab"])
    assert page.locator(".pairs li:focus").count() == 1
    assert page.locator("mark.pointed").count() == 2
    page.focus("#state")
    press(page, "uar")
    assert page.text_content("#progress-text") == "0 of 2 decided"


def test_a_phone_can_list_decide_and_undo(show):
    page = show(articles(abstract=["Many made-up words. " * 400] * 5))
    page.set_viewport_size({"width": 360, "height": 700})
    page.tap("#toggle")
    page.tap("#list li[data-id='3']")
    box = page.locator("#reject").bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    assert states(page) == ["", "", "reject", "", ""]
    page.reload()
    page.tap("#undo")
    assert (states(page), page.text_content("h2")) == ([""] * 5, "Made-up article 3")
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [360, 700]


@pytest.fixture
def small_store(cli, tmp_path):
    (tmp_path / "articles.xml").write_bytes(article_set(relevant(1), record(2)))
    cli("ingest", tmp_path / "articles.xml", "--store", tmp_path / "store", "--no-spark")
    for command in ("score", "extract"):
        cli(command, "--store", tmp_path / "store", "--no-spark")
    return tmp_path / "store"


def page_data(path):
    return json.loads(lxml.html.parse(path).find(".//script[@id='data']").text)


def test_an_article_that_extraction_passed_over_says_so(cli, browse, small_store, tmp_path):
    cli("export", "articles", "--store", small_store, "--out", tmp_path / "all.html")
    page = browse(tmp_path / "all.html")
    assert "not searched" not in page.text_content("#article")
    press(page, "j")
    assert "so the store has no pairs for it" in page.text_content(".pairs")


def test_a_damaged_log_leaves_a_page_with_a_notice(cli, small_store, tmp_path):
    (small_store / "decisions").mkdir()
    (small_store / "decisions" / "00000001.parquet").write_bytes(b"rubble")
    cli("score", tmp_path / "articles.xml", "--store", small_store, "--out", tmp_path / "page.html")
    assert "00000001.parquet is damaged" in (tmp_path / "page.html").read_text("utf-8")


def test_a_page_holds_what_its_command_says_that_it_wrote(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("ppi_spark.pipeline.digest.DIGEST_LIMIT", 3)
    file, out = tmp_path / "articles.xml", tmp_path / "page.html"
    with_a_pair = record(9, "A survey of rural hospitals.", "RAD51 binds BRCA2.")
    file.write_bytes(article_set(*(record(pmid, "Two-hybrid screens.") for pmid in range(1, 5)), with_a_pair))
    assert "Wrote the best 3 of 5 articles" in cli("score", file, "--out", out).err
    assert len(page_data(out)["articles"]) == 3
    assert "Wrote 1 pair" in cli("extract", file, "--out", out, "--overwrite").err
    assert [(one["pmid"], len(one["pairs"])) for one in page_data(out)["articles"]] == [(9, 1)]
    file.write_bytes(article_set(record(1, "Made up.", "We measured RAD51, BRCA2, TP53 and MDM2 in mice.")))
    assert "Wrote 3 pairs" in cli("extract", file, "--candidates", "--out", out, "--overwrite").err
    assert [pair["flags"] for pair in page_data(out)["articles"][0]["pairs"]] == [["below the threshold"]] * 3
    assert "Wrote 0 pairs" in cli("extract", file, "--out", out, "--overwrite").err
    assert page_data(out)["articles"] == []


def test_a_stores_page_knows_the_synonyms_of_its_gene_files(cli, tmp_path):
    store, genes = tmp_path / "store", tmp_path / "made_up.gene_info"
    columns = (
        "#tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene"
    )
    gene = "9606 5888 RAD51 - MADEUP1 - 15 - recombinase protein-coding"
    genes.write_text(f"{columns}\n{gene}\n".replace(" ", "\t"))
    (tmp_path / "articles.xml").write_bytes(article_set(record(1, "Made up.", "Human RAD51 binds BRCA2.")))
    cli("ingest", tmp_path / "articles.xml", "--store", store, "--no-spark")
    cli("score", "--store", store, "--no-spark")
    cli("extract", "--store", store, "--all", "--genes", genes, "--no-spark")
    for table in ("articles", "interactions"):
        cli("export", table, "--store", store, "--out", tmp_path / f"{table}.html")
        found = {one["name"]: one for one in page_data(tmp_path / f"{table}.html")["genes"]}
        assert found["RAD51"]["ids"] == ["5888"]
        assert "MADEUP1" in found["RAD51"]["synonyms"]

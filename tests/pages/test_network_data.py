"""What a network page holds."""

import csv
import json
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_networks import claim, hub, page

EXAMPLES = Path(__file__).parents[2] / "examples"

CLAIMS = st.lists(
    st.tuples(
        st.integers(1, 5),
        st.permutations(["AA1", "BB2", "CC3"]),
        st.sampled_from(["", "negated", "speculated", "cited"]),
        st.booleans(),
    ),
    max_size=12,
    unique_by=str,
)


def written(edge):
    """Each sentence's two names, as its spans cut them out."""
    return [[one["text"][start:end] for start, end in one["spans"]] for one in edge["evidence"]]


@settings(max_examples=15)
@given(CLAIMS)
def test_an_edge_has_every_sentence_of_its_pair_the_right_way_round(claims):
    rows = [
        claim(pmid, a, b, f"v{n}", type="cleavage", enzyme="a" if acts else "b", retracted=pmid == 5)
        | ({flag: True} if flag else {})
        for n, (pmid, (a, b, _), flag, acts) in enumerate(claims)
    ]
    data = page(rows).data()
    standing = [row for row in rows if not row["retracted"]]
    stated = [row for row in standing if not (row["negated"] or row["speculated"])]
    assert len(data["edges"]) == len({frozenset((row["a_name"], row["b_name"])) for row in stated})
    for edge in data["edges"]:
        names = [data["genes"][edge[side]]["name"] for side in "ab"]
        own = {row["evidence_id"]: row for row in standing if {row["a_name"], row["b_name"]} == {*names}}
        assert sorted(one["id"] for one in edge["evidence"]) == sorted(own)
        assert written(edge) == [names] * len(own)
        for one in edge["evidence"]:
            row = own[one["id"]]
            assert one["claim"] == f"cleavage by {row[row['enzyme'] + '_name']}"
            assert (one["stance"] == "denied") == row["negated"]


def test_what_is_shown_comes_before_what_is_cited_and_a_retraction_takes_the_preprint():
    (edge,) = page(
        [
            claim(1, "AA1", "BB2", score=0.99, cited=True, section="introduction"),
            claim(2, "AA1", "BB2", score=0.6, figure="Figure 2", methods=["MI:0018"]),
            claim(3, "AA1", "BB2", retracted=True, preprint_pmid=4),
            claim(4, "AA1", "BB2"),
        ]
    ).data()["edges"]
    assert [(one["record"], one["stance"], one["place"], one["methods"]) for one in edge["evidence"]] == [
        ("2", "shown", "Figure 2", ["two hybrid"]),
        ("1", "cited", "introduction", []),
    ]


def test_a_full_page_cuts_the_longest_lists_and_says_so():
    denial = claim(9, "HUB1", "P1", "does not bind", negated=True)
    data = page([*hub(30), denial], most_edges=20, most_sentences=61).data()
    assert data["notices"] == ["This page holds the best 20 of 33 pairs. Write a table to get them all."]
    assert sum(len(edge["evidence"]) for edge in data["edges"]) == 61
    assert [one["stance"] for one in data["edges"][0]["evidence"]] == ["shown"] * 3 + ["denied"]
    assert data["edges"][0]["sentences"] == 17


def test_genes_of_one_name_are_told_apart():
    rows = [claim(1, "CDK1", "AA1", a_gene_id=19, a_taxon=9606), claim(2, "CDK1", "AA1")]
    genes = {gene["label"]: gene["asked"] for gene in page(rows, ["AA1"]).data()["genes"]}
    assert genes == {"CDK1 (human)": False, "CDK1 (no id)": False, "AA1": True}


def test_the_demo_page_has_the_tables_edges_from_files_and_from_a_store(cli, store, tmp_path):
    genes = "--genes", EXAMPLES / "genes.gene_info"
    question = "--partners-of", "TP53,MDM2,BRCA1", "--known", EXAMPLES / "curated.tab3.txt"
    cli("nightly", EXAMPLES / "mirror", "--store", store, "--no-spark", *genes)
    for source in (("--store", store), (EXAMPLES / "mirror", *genes)):
        for name in ("network.csv", "network.html"):
            cli("export", "network", *source, *question, "--out", tmp_path / name, "--overwrite")
        html = (tmp_path / "network.html").read_text("utf-8")
        data = json.loads(re.search(r'type="application/json">(.*?)</script>', html)[1])
        with (tmp_path / "network.csv").open(encoding="utf-8-sig", newline="") as lines:
            table = [(row["a_name"], row["b_name"], float(row["score"])) for row in csv.DictReader(lines)]
        names, edges = [gene["name"] for gene in data["genes"]], data["edges"]
        assert [(names[edge["a"]], names[edge["b"]], edge["score"]) for edge in edges] == table
        assert len(edges) >= 20
        assert all(any(edge[mark] for edge in edges) for mark in ("new", "articles_against", "enzymes"))
        assert all(article["title"] for article in data["articles"].values())
        assert [gene["asked"] for gene in data["coverage"]] == ["TP53", "MDM2", "BRCA1"]

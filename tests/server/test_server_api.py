"""The server's API, on a made-up store."""

import re
from pathlib import Path

import pytest
from made_up import Mirror, exported
from made_up_team import binding, build, night

from ppi_spark.server import answers, live


def edges(client, **query):
    found = client.get("/api/network", params=query).raise_for_status().json()["edges"]
    return {(edge["a_name"], edge["b_name"]): sorted(edge["pmids"]) for edge in found}


def pmids(client, path="/api/articles", **query):
    return sorted(row["pmid"] for row in client.get(path, params=query).raise_for_status().json()["articles"])


def save(client, *decisions):
    return client.post("/api/decisions", json=[{"curator": "Ann"} | one for one in decisions])


def test_the_search_box_tells_genes_pairs_ids_and_words_apart(serve):
    client = serve()
    cases = {
        "p53": ("partners_of", "p53"),
        "tumor protein p53": ("partners_of", "tumor protein p53"),
        "P00002": ("partners_of", "P00002"),
        "gene:2": ("partners_of", "gene:2"),
        "TP53 MDM2": ("among", "TP53,MDM2"),
        "tp53-mdm2": ("among", "tp53,mdm2"),
        "Fas ligand and FAS": ("among", "Fas ligand,FAS"),
        " PMID: 3, 4": ("ids", "3,4"),
        "https://pubmed.ncbi.nlm.nih.gov/3/": ("ids", "3"),
        "https://doi.org/10.1000/a-b": ("doi", "10.1000/a-b"),
        "PMCID: pmc13901": ("pmc", "PMC13901"),
        '"TP53"': ("words", '"TP53"'),
        "TP53 hip replacement": ("words", "TP53 hip replacement"),
        "../mirror/genes.txt": ("words", "../mirror/genes.txt"),
        "1" * 300 + "x": ("words", "1" * 300 + "x"),
    }
    assert {q: tuple(client.get("/api/search", params={"q": q}).json().values()) for q in cases} == cases
    assert client.get("/search", params={"q": "TP53 MDM2"}).headers["location"] == "/network?among=TP53,MDM2"


def test_the_network_is_that_of_the_command(serve, cli, store):
    client = serve()
    correction = {"decision": "correct", "pair_key": "BRCA1|BARD1", "correction": {"a": "p53"}}
    save(
        client, {"record_id": 1, "decision": "reject", "pair_key": "TP53|MDM2"}, {"record_id": 4} | correction
    )
    for query in ({}, {"partners_of": "TP53"}, {"among": "BRCA1,p53"}, {"accepted": "true"}):
        options = [
            f"--{name.replace('_', '-')}={value}".removesuffix("=true") for name, value in query.items()
        ]
        assert client.get("/api/network", params=query).json()["edges"] == exported(
            cli, "network", store, *options
        )
    assert edges(client, partners_of="TP53") == {
        ("TP53", "MDM2"): [2],
        ("TP53", "BRCA1"): [3],
        ("TP53", "BARD1"): [4],
    }


def test_a_gene_list_is_never_taken_for_a_file(serve, tmp_path):
    (tmp_path / "private.txt").write_text("MDM2\n")
    answer = serve().get("/api/network", params={"partners_of": tmp_path / "private.txt"})
    assert "MDM2" not in answer.text


def test_words_are_whole_and_spelt_any_way(serve, monkeypatch):
    client, everyone = serve(), [1, 2, 3, 4, 5]
    cases = {
        "beta-catenin": everyone,
        "Β catenin SMAD2": [5],
        "βcatenin smad2": [5],
        '"site 3"': [3],
        "immunoprecip*": everyone,
        "immunoprecip": [],
        "hip walking": list(range(20, 30)),
        "'); drop table articles; (.*": [],
    }
    assert {words: pmids(client, words=words) for words in cases} == cases
    assert client.get("/api/articles", params={"words": "site", "top": 2}).json()["total"] == 5
    monkeypatch.setattr(answers, "SMALL_STORE", 0)
    assert (pmids(client, words="hip"), len(pmids(client, words="hip", everywhere=True))) == ([], 10)
    assert "Search every article" in client.get("/articles?words=hip").text


def test_a_saved_decision_is_in_the_store_and_leaves_the_queue(serve, cli, store):
    client = serve(team=["Ann", "Bo"])
    shares = [pmids(client, "/api/queue", curator=name) for name in ("Ann", "Bo")]
    assert sorted(shares[0] + shares[1]) == [1, 2, 3, 4, 5]
    decision = {"record_id": 2, "decision": "accept", "decided_at": "2026-01-02T03:04:05.678Z"}
    for _ in range(2):
        assert save(client, decision).json() == {"saved": 1}
    assert [row["pmid"] for row in exported(cli, "decisions", store, "--history")] == [2]
    assert client.get("/api/decisions").json()["decisions"] == exported(cli, "decisions", store)
    assert (pmids(client, "/api/queue"), pmids(client, decided_by="ann")) == ([1, 3, 4, 5], [2])


def test_a_bad_decision_is_named_and_nothing_is_saved(serve):
    client, pair = serve(), {"decision": "correct", "pair_key": "a|b"}
    cases = {
        "decision 2: 'correct' is not a decision on an article": {"decision": "correct"},
        "body.1.decision": {"decision": "curated"},
        "body.1.record_id": {"record_id": 10**30},
        "body.1.pair": {"pair": "a|b"},
        "is in the future": {"decided_at": "2999-01-01T00:00:00Z"},
        "needs its curator": {"curator": " "},
        "is not two names": {"pair_key": "TP53"},
        "needs its correction": pair,
        "unknown type 'glue'": pair | {"correction": {"type": "glue"}},
        "has 'sentence'": pair | {"correction": {"sentence": "x"}},
    }
    good = {"record_id": 1, "decision": "accept"}
    for cause, bad in cases.items():
        answer = save(client, good, good | bad)
        assert (answer.status_code, cause in answer.json()["error"]) == (400, True), answer.text
    assert client.get("/api/decisions").json() == {"decisions": []}


def test_a_save_that_fails_says_so(serve, store):
    client = serve()
    (store / "decisions").write_text("in the way")
    assert save(client, {"record_id": 1, "decision": "accept"}).status_code >= 400
    (store / "decisions").unlink()
    assert save(client, {"record_id": 1, "decision": "accept"}).json() == {"saved": 1}


def test_a_new_night_shows_without_a_restart(serve, store, monkeypatch):
    monkeypatch.setattr(live, "PATIENCE_SECONDS", 60)
    client = serve()
    assert edges(client, partners_of="SMAD4") == {("SMAD2", "SMAD4"): [5]}
    Mirror(store.parent / "mirror").update(3, binding(6, "SMAD3", "SMAD4"), binding(5, "CRY1", "COP1"))
    night(store.parent)
    assert edges(client, partners_of="SMAD4") == {("SMAD3", "SMAD4"): [6]}
    assert 6 in pmids(client, "/api/queue") and 6 in pmids(client, night="latest")
    assert client.get("/api/status").json()["nights"][-1]["night"] == 3


def test_stores_without_genes_or_scores_are_served_too(serve, cli, store, tmp_path):
    client = serve(root=build(tmp_path / "bare", with_genes=False))
    assert client.get("/api/search?q=BARD1").json()["kind"] == "partners_of"
    assert list(edges(client, partners_of="BARD1").values()) == [[4]]
    cli("ingest", store.parent / "mirror", "--store", tmp_path / "raw", "--no-spark")
    client = serve(root=tmp_path / "raw")
    assert list(edges(client, partners_of="BARD1").values()) == [[4]]
    codes = [client.get(path).status_code for path in ("/", "/status", "/articles?words=BARD1", "/queue")]
    assert codes == [200, 200, 200, 400]
    assert "has not been scored" in client.get("/queue").text


@pytest.mark.parametrize(
    "path",
    ["/articles", "/articles?ids=x", "/articles?night=9", "/articles?words=-", "/queue?top=0", "/nowhere"],
)
def test_a_bad_address_gets_a_page_that_says_why(serve, path):
    answer = serve().get(path)
    assert answer.status_code in (400, 404) and "This page cannot be shown" in answer.text


def test_the_manual_has_every_route_and_parameter(serve):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "server.md").read_text("utf-8")
    described = serve().get("/api/openapi.json").json()
    routes = {
        f"{method.upper()} {path}": route
        for path, own in described["paths"].items()
        for method, route in own.items()
    }
    assert set(routes) == set(re.findall(r"`((?:GET|POST|DELETE) /api/\w+)`", manual))
    names = {one["name"] for route in routes.values() for one in route.get("parameters", [])}
    names.update(described["components"]["schemas"]["Decision"]["properties"])
    assert [name for name in names if f"`{name}`" not in manual] == []

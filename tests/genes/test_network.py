import io
import math
import zipfile
from collections import Counter, defaultdict

import networkx
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_genes import HUMAN, biogrid, gene_files, hgnc, mitab_row, saved

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.databases.curated import physical_pmids
from ppi_spark.formats.interactions import NETWORK
from ppi_spark.formats.output.graphml import graphml_bytes
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pairs.network import MOST_PMIDS, SCORE_TERMS, as_human, network_of, node_keys
from ppi_spark.pipeline import network as step
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS

IDS = {symbol: id_ for id_, symbol, *_ in HUMAN}


def pair(a, b, pmid=1, **more):
    row = {
        "pmid": pmid,
        "record_id": pmid,
        "sentence": f"{a} binds {b}.",
        "score": 0.5,
        "type": "binding",
        "year": 2000 + pmid % 99,
    }
    row |= {"negated": False, "speculated": False, "retracted": False, "a_start": 0, "b_start": 9}
    for side, name in (("a", a), ("b", b)):
        known = {"gene_id": IDS[name], "symbol": name, "taxon": 9606} if name in IDS else {}
        row |= {f"{side}_{column}": value for column, value in {"name": name, **known}.items()}
    return row | more


def table(rows):
    return pa.Table.from_pylist(rows, STORED_INTERACTIONS)


def network(*rows, pieces=1, tally=None):
    tables = (table(rows[first::pieces]) for first in range(pieces))
    return joined(network_of(tables, Counter() if tally is None else tally), NETWORK)


def edge_score(best, plain, hedged=0, against=0):
    terms = 1, math.log((0.001 + best) / (1.001 - best)), math.log1p(plain), math.log1p(hedged)
    terms += (against / (plain + hedged + against),)
    log_odds = sum(term * weight for term, weight in zip(terms, SCORE_TERMS.values(), strict=True))
    return pytest.approx(1 / (1 + math.exp(-log_odds)), abs=2e-6)


def test_what_an_article_shows_ranks_above_what_it_cites():
    cited, shown = pair("A1", "B1", score=0.99, cited=True), pair("A1", "C1", score=0.4, cited=False)
    assert network(cited, shown)["cited"].to_pylist() == [False, True]
    (edge,) = network(cited, pair("A1", "B1", 2, sentence="We saw it.")).to_pylist()
    assert (edge["sentence"], edge["pmids"]) == ("We saw it.", [2, 1])


def test_denials_lower_a_score_and_two_weak_claims_are_far_from_certain():
    def score(*rows):
        return network(*rows)["score"][0].as_py()

    claim, denials = (
        pair("A1", "B1", score=0.9),
        [pair("A1", "B1", pmid, negated=True) for pmid in range(2, 7)],
    )
    assert (
        score(claim, *denials) < score(claim, denials[0]) < score(claim) < score(claim, pair("A1", "B1", 2))
    )
    assert score(pair("A1", "B1", 1), pair("A1", "B1", 2)) < 0.8
    assert not len(network(claim | {"speculated": True}, claim | {"negated": True}))


def test_an_edge_gathers_both_orders_and_shows_its_best_plain_statement():
    (edge,) = network(
        pair("MDM2", "TP53", 1, score=0.5),
        pair("TP53", "MDM2", 1, score=0.75, sentence="Best.", type="cleavage"),
        pair("TP53", "MDM2", 5, score=0.875, speculated=True),
        pair("TP53", "MDM2", 7, negated=True),
        pair("TP53", "MDM2", 9, retracted=True),
    ).to_pylist()
    expected = {
        "a_symbol": "TP53",
        "b_gene_id": 2,
        "score": edge_score(0.75, 1, 1, 1),
        "articles": 2,
        "pmids": [1, 5],
    }
    expected |= {
        "articles_hedged": 1,
        "articles_against": 1,
        "pmids_against": [7],
        "types": ["binding", "cleavage"],
    }
    expected |= {"first_year": 2001, "last_year": 2005, "pmid": 1, "sentence": "Best.", "speculated": False}
    assert {name: edge[name] for name in expected} == expected


def test_partners_without_an_id_meet_by_name():
    edges = network(pair("Zorp-1α", "TP53", 1), pair("TP53", "ZORP1 alpha", 2), pair("Zorp1", "ZORP-1", 3))
    assert edges.select(["a_gene_id", "b_gene_id", "articles"]).to_pylist() == [
        {"a_gene_id": 1, "b_gene_id": None, "articles": 2}
    ]


@pytest.mark.parametrize("links", [(2, None), (None, 1), (2, 1)])
def test_a_preprint_and_its_paper_count_once_whichever_has_the_link(links):
    preprint, paper = pair("A1", "B1", 1, paper_pmid=links[0]), pair("A1", "B1", 2, preprint_pmid=links[1])
    (edge,) = network(preprint, paper).to_pylist()
    assert (edge["articles"], edge["score"], edge["first_year"], edge["pmids"]) == (
        1,
        edge_score(0.5, 1),
        2001,
        [2],
    )
    assert len(network(preprint)) == 1
    assert len(network(preprint, paper | {"retracted": True})) == 0


def test_a_hub_counts_every_article_and_lists_a_few():
    edges = network(
        *(pair("TP53", name, pmid) for name in ("X1", "MDM2") for pmid in range(1, 100 * len(name)))
    )
    assert edges["articles"].to_pylist() == [399, 199]
    assert len(edges["pmids"][0]) == MOST_PMIDS


def test_two_preprints_and_their_paper_count_once():
    preprints = [pair("A1", "B1", pmid, paper_pmid=3) for pmid in (1, 2)]
    assert network(*preprints, pair("A1", "B1", 3))["articles"].to_pylist() == [1]
    assert network(*preprints)["articles"].to_pylist() == [1]


def test_a_hub_that_is_read_in_pieces_gives_the_same_edge():
    rows = [pair("TP53", "MDM2", pmid, score=pmid % 97 / 9700) for pmid in range(1, 1001)]
    # The preprints rank low in the first piece, and what links them comes in the last.
    rows[-1] |= {"preprint_pmid": 1}
    rows[-2] |= {"preprint_pmid": 2, "retracted": True}
    edges = network(*rows, pieces=4)
    counted = [row for row in rows if row["pmid"] not in (1, 2, 999)]
    counted.sort(key=lambda row: (-row["score"], -row["pmid"]))
    (edge,) = edges.to_pylist()
    assert edge["articles"] == 997
    assert edge["score"] == edge_score(counted[0]["score"], 997)
    assert edge["pmids"] == [row["pmid"] for row in counted[:MOST_PMIDS]]
    assert (edge["first_year"], edge["last_year"]) == (2000, 2098)


partners = st.sampled_from(["TP53", "MDM2", "SMAD2", "Zorp1", "Zorp2"])
scores = st.sampled_from([0.25, 0.5, 0.75])
pairs = st.builds(pair, partners, partners, st.integers(1, 6), score=scores, negated=st.booleans())


@given(st.lists(pairs, max_size=40))
def test_the_network_is_that_of_a_plain_reference(rows):
    best, denying = defaultdict(dict), defaultdict(set)
    for row in rows:
        key = frozenset((row["a_name"], row["b_name"]))
        if row["negated"]:
            denying[key].add(row["pmid"])
        elif len(key) == 2:
            best[key][row["pmid"]] = max(best[key].get(row["pmid"], 0), row["score"])
    expected = {
        key: (len(found), edge_score(max(found.values()), len(found), 0, len(denying[key] - found.keys())))
        for key, found in best.items()
    }
    tally = Counter()
    edges = network(*rows, pieces=3, tally=tally).to_pylist()
    found = {frozenset((edge["a_name"], edge["b_name"])): (edge["articles"], edge["score"]) for edge in edges}
    assert found == expected
    assert tally["denials, which count against an edge"] == sum(row["negated"] for row in rows)


def test_a_homodimer_is_an_edge_of_a_gene_with_itself():
    (edge,) = network(pair("TP53", "TP53", b_start=0), pair("MDM2", "MDM2")).to_pylist()
    assert (edge["a_name"], edge["b_name"]) == ("TP53", "TP53")


def test_orthologues_merge_into_the_human_pair():
    mouse = pair("Trp53", "Zorp1", 2, a_gene_id=22, a_symbol="Trp53", a_taxon=10090)
    human = pa.table(
        {"gene_id": [22], "human_gene_id": [1], "human_symbol": ["TP53"], "human_uniprot": ["P00001"]}
    )
    (edge,) = network(*as_human(table([pair("TP53", "Zorp1"), mouse]), human).to_pylist()).to_pylist()
    assert (edge["a_name"], edge["a_taxon"], edge["b_name"], edge["articles"]) == ("TP53", 9606, "Zorp1", 2)


AWKWARD = 'A <b> & "B"|(C):\tD\x01'


def written(tmp_path, name):
    edges = network(
        pair("TP53", "MDM2", 1, sentence=AWKWARD),
        pair("TP53", "MDM2", 2, score=0.25),
        pair("TP53", "Z(1)", 3),
    )
    assert step.write_network([edges], NETWORK, Location.parse(tmp_path / name)) == 2
    return tmp_path / name


def test_graphml_opens_in_networkx(tmp_path):
    graph = networkx.read_graphml(written(tmp_path, "network.graphml"))
    assert sorted(name for _, name in graph.nodes(data="name")) == ["MDM2", "TP53", "Z(1)"]
    assert graph.nodes["1"] == {"name": "TP53", "gene_id": 1, "symbol": "TP53", "taxon": 9606}
    edge = graph.edges["2", "1"]
    assert (edge["articles"], edge["score"], edge["sentence"]) == (
        2,
        edge_score(0.5, 2),
        AWKWARD.replace("\x01", " "),
    )


@given(st.text(min_size=1), st.text(), st.sampled_from([None, 7]))
def test_any_name_and_sentence_stay_one_value(name, sentence, pmid):
    edges = network(pair("TP53", "Zorp1", sentence=sentence, b_name=f"Zorp{name}") | {"pmid": pmid})
    graph = networkx.parse_graphml(b"".join(graphml_bytes([edges], NETWORK, node_keys)))
    assert (len(graph.nodes), len(graph.edges)) == (2, 1)


def novelty(files, gene_tables, *asked, tally=None):
    known = KnownPairs.load(files, GeneIndex.load(gene_tables), Counter() if tally is None else tally)
    return known.is_new(table([pair(*names) for names in asked])).to_pylist()


def test_biogrid_marks_physical_pairs_only(tmp_path):
    rows = (1, 2, "TP53", "MDM2", "physical", 1), (3, 4, "SMAD2", "SMAD3", "genetic", 2)
    file = saved(tmp_path, "biogrid", biogrid(*rows, (999, 13, "BRCA1", "BARD1", "physical", 3)))
    asked = {("MDM2", "TP53"): False, ("SMAD2", "SMAD3"): True, ("BRCA1", "BARD1"): False}
    asked |= {("Mdm-2", "TP53"): False, ("Zorp1", "TP53"): None}
    assert novelty([file], [], *asked) == list(asked.values())


def with_cells(row, **cells):
    """A MITAB row with some cells changed: `c12` is the twelfth."""
    values = row.removesuffix("\n").split("\t")
    return "\t".join(cells.get(f"c{at}", value) for at, value in enumerate(values, 1)) + "\n"


@pytest.mark.parametrize(
    ("cells", "is_new"),
    [
        ({}, False),
        ({"c1": '"entrez gene/locuslink":"1"', "c2": "entrez gene/locuslink:2(identity)"}, False),
        ({"c21": 'psi-mi:"MI:0326"(protein)', "c22": 'psi-mi:"MI:0327"(peptide)'}, False),
        ({"c28": 'comment:"a \\"tab\\"\there"'}, False),
        ({"c22": 'psi-mi:"MI:0250"(gene)'}, True),
        ({"c12": 'psi-mi:"MI:2286"(functional association)'}, True),
        ({"c12": 'psi-mi:"MI:2399"(made up)'}, True),
    ],
)
def test_a_mitab_row_counts_only_if_two_proteins_touch(tmp_path, cells, is_new):
    row = with_cells(mitab_row("entrez gene/locuslink:1", "entrez gene/locuslink:2"), **cells)
    assert novelty([saved(tmp_path, "known", row)], [], ("TP53", "MDM2")) == [is_new]


@pytest.mark.parametrize(("system", "is_new"), [("Two-hybrid", False), ("Affinity Capture-RNA", True)])
def test_a_protein_that_binds_a_genes_rna_is_no_curated_pair(tmp_path, system, is_new):
    header, row = biogrid((1, 2, "TP53", "MDM2", "physical", 1)).splitlines()
    file = saved(tmp_path, "biogrid", f"{header}\tExperimental System\n{row}\t{system}\n")
    assert novelty([file], [], ("TP53", "MDM2")) == [is_new]


def test_an_odd_first_row_of_a_file_with_no_header_is_read_too(tmp_path):
    odd = with_cells(mitab_row("entrez gene/locuslink:1", "entrez gene/locuslink:2"), c10="9606")
    file = saved(tmp_path, "known", "IntAct\n" + odd + mitab_row("uniprotkb:P00003", "uniprotkb:P00004"))
    assert novelty([file], [], ("TP53", "MDM2")) == [False]


@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
def test_damage_anywhere_in_a_zip_is_named_or_harmless(tmp_path, method):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        archive.writestr("biogrid.txt", biogrid((1, 2, "TP53", "MDM2", "physical", 3)))
    outcomes = set()
    for place in range(4, content.tell(), 5):
        damaged = bytearray(content.getvalue())
        damaged[place] ^= 0xFF
        try:
            outcomes.add(tuple(physical_pmids(saved(tmp_path, "known.zip", bytes(damaged)), Counter())))
        except InputError as error:
            outcomes.add("known.zip" in str(error))
    assert outcomes == {(3,), True}


def test_a_total_is_no_row_and_a_file_of_no_rows_is_refused(tmp_path):
    file, tally = saved(tmp_path, "biogrid", biogrid((1, 2, "", "", "", 3))), Counter()
    assert novelty([file], [], ("TP53", "MDM2"), tally=tally) == [True]
    assert +tally == {"curated rows left out: neither physical nor genetic": 1}
    with pytest.raises(InputError, match="has a header and no rows"):
        novelty([saved(tmp_path, "empty", biogrid())], [], ("TP53", "MDM2"))


def test_intact_is_mapped_through_hgnc_and_doubt_is_never_called_new(tmp_path):
    rows = [
        mitab_row("uniprotkb:P00001-2", "uniprotkb:P00002-PRO_0000001"),
        mitab_row("uniprotkb:Q99998", "uniprotkb:Q99999", ("BRCA1", "BARD1")),
        mitab_row("uniprotkb:P00003", "uniprotkb:A0A0A0A0A0"),
        mitab_row("uniprotkb:P00006", "uniprotkb:Q77777", taxa=(9606, 11676)),
        mitab_row("uniprotkb:P00006", 'chebi:"CHEBI:1"', taxa=(9606, -2)),
    ]
    file, tally = saved(tmp_path, "intact", "".join(rows)), Counter()
    asked = ("TP53", "MDM2"), ("BARD1", "BRCA1"), ("SMAD2", "SMAD4"), ("TNF", "FAS")
    assert novelty([file], [saved(tmp_path, "hgnc", hgnc(HUMAN))], *asked, tally=tally) == [
        False,
        False,
        None,
        True,
    ]
    assert [count for reason, count in tally.items() if "could not be mapped" in reason] == [2]
    for without_accessions in (gene_files(tmp_path), []):
        assert novelty([file], without_accessions, *asked) == [None, False, None, None]

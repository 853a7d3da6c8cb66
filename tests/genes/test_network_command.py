"""`export network` and `evaluate genes` with the shipped models."""

import csv
import json

import pytest
from made_up import IRRELEVANT, Mirror, article_set, deletion, exported, record
from made_up_genes import FAMPLEX, biogrid, gene_files, saved

ASSAYS = (
    "Using a yeast two-hybrid screen, we identified a binding partner. Co-immunoprecipitation and GST "
    "pull-down assays confirmed the interaction in vitro and in vivo, and mapped it to the N-terminal domain."
)
RECORDS = [
    record(
        1, "MDM2 interacts with p53.", ASSAYS, types=["Preprint"], links=[("UpdateIn", "Made-up Lett", 2)]
    ),
    record(2, "MDM2 interacts with p53.", ASSAYS),
    record(3, "TP53 binds to MDM2.", ASSAYS),
    record(4, "BRCA1 interacts with BARD1.", ASSAYS, types=["Retracted Publication"]),
    record(5, "Smad4 interacts with Smad2.", ASSAYS),
    record(6, IRRELEVANT[0], f"{IRRELEVANT[1] * 6} DPC4 binds to Smad3. {IRRELEVANT[1] * 6}"),
    record(7, IRRELEVANT[0], f"{IRRELEVANT[1]} BRCA1 was not tested."),
]


@pytest.fixture
def genes(tmp_path):
    return "--genes", gene_files(tmp_path)[0]


@pytest.fixture
def articles(tmp_path):
    return saved(tmp_path, "articles.xml", article_set(*RECORDS))


@pytest.fixture
def store(cli, tmp_path, genes):
    mirror = Mirror(tmp_path / "mirror")
    mirror.baseline(1, *RECORDS[::2], record(9, "FAS interacts with TNF.", ASSAYS))
    mirror.update(2, *RECORDS[1::2], deletion(9))
    cli("ingest", mirror, "--store", tmp_path / "store", "--no-spark")
    cli("extract", "--store", tmp_path / "store", "--no-spark", *genes)
    return tmp_path / "store"


def from_files(cli, *arguments):
    return [json.loads(line) for line in cli("export", "network", *arguments).out.splitlines()]


def counts(edges):
    return {f"{edge['a_name']} {edge['b_name']}": edge["articles"] for edge in edges}


def test_files_give_a_network_with_new_pairs_marked(cli, articles, genes, tmp_path):
    known = saved(tmp_path, "biogrid.txt", biogrid((2, 1, "MDM2", "TP53", "physical", 3)))
    edges = from_files(cli, articles, *genes, "--known", known)
    assert counts(edges) == {"TP53 MDM2": 2, "SMAD2 SMAD4": 1, "SMAD3 SMAD4": 1}
    assert [edge["new"] for edge in edges] == [False, True, True]
    assert counts(from_files(cli, articles, *genes, "--min-articles", 2)) == {"TP53 MDM2": 2}


def test_without_gene_files_partners_come_out_by_name(cli, articles):
    edges = from_files(cli, articles, "--partners-of", "p53")
    assert [({edge["a_name"], edge["b_name"]}, edge["a_gene_id"]) for edge in edges] == [
        ({"MDM2", "p53"}, None)
    ]


def test_a_store_gives_the_network_of_its_current_relevant_articles(cli, store, spark):
    edges = exported(cli, "network", store, "--no-spark")
    assert counts(edges) == {"TP53 MDM2": 2, "SMAD2 SMAD4": 1}
    assert exported(cli, "network", store) == edges
    assert counts(exported(cli, "network", store, "--no-spark", "--word", "smad2")) == {"SMAD2 SMAD4": 1}


def test_a_scan_reads_what_triage_passed_over_and_covers_every_gene(cli, store, tmp_path, spark):
    asked = "--scan", "--among", "smad3, DPC4, SMAD4, BRCA1, FAS, CAP, NOSUCH1"
    edges = exported(cli, "network", store, *asked, "--coverage", tmp_path / "coverage.csv")
    assert counts(edges) == {"SMAD3 SMAD4": 1}
    with (tmp_path / "coverage.csv").open(encoding="utf-8-sig") as file:
        rows = [
            (row["symbol"] or row["note"], row["articles"], row["articles_with_pairs"])
            for row in csv.DictReader(file)
        ]
    assert rows == [
        ("SMAD3", "1", "1"),
        ("SMAD4", "2", "1"),
        ("BRCA1", "2", "0"),
        ("FAS", "0", "0"),
        ("ambiguous: could be SORBS1, CAP1", "0", "0"),
        ("unknown symbol", "0", "0"),
    ]
    partners = exported(cli, "network", store, "--partners-of", "5", "--scan", "--no-spark")
    assert counts(partners) == {"SMAD2 SMAD4": 1, "SMAD3 SMAD4": 1}


def test_a_question_looks_up_what_was_extracted_and_scans_only_the_rest(cli, store, tmp_path, monkeypatch):
    def ask():
        coverage = "--coverage", tmp_path / "coverage.jsonl", "--overwrite"
        edges = exported(cli, "network", store, "--partners-of", "DPC4", "--no-spark", *coverage)
        gene = json.loads((tmp_path / "coverage.jsonl").read_text())
        return counts(edges), gene["articles"], gene["articles_with_pairs"], gene["articles_not_searched"]

    with monkeypatch.context() as patch:
        patch.setattr("ppi_spark.pairs.extractor.Extractor.load", None)
        assert ask() == ({"SMAD2 SMAD4": 1}, 1, 1, 2)
    later = saved(tmp_path, "later.xml", article_set(record(8, "SMAD4 binds to Smad3.", None), deletion(5)))
    cli("ingest", later, "--store", store, "--no-spark")
    assert ask() == ({"SMAD3 SMAD4": 1}, 1, 1, 2)


@pytest.mark.parametrize("suffix", ["jsonl", "pubtator", "html"])
def test_a_question_on_a_store_writes_the_pairs_of_every_part(cli, store, tmp_path, suffix):
    out = tmp_path / f"answer.{suffix}"
    run = cli("extract", "--store", store, "--partners-of", "SMAD4", "--scan", "--no-spark", "--out", out)
    assert "Wrote 2 pairs" in run.err
    assert all(text in out.read_text() for text in ("Smad4 interacts with Smad2.", "DPC4 binds to Smad3."))


@pytest.mark.parametrize("asked", ["CCL5", "RANTES"])
def test_a_question_finds_a_gene_under_either_of_two_names(cli, tmp_path, asked):
    file = saved(tmp_path, "one.xml", article_set(record(1, "CCL5 (RANTES) binds to CCR5.", None)))
    (edge,) = from_files(cli, file, "--partners-of", asked)
    assert {edge["a_name"], edge["b_name"]} == {asked, "CCR5"}


def test_options_that_could_do_nothing_are_refused(cli, store, articles, tmp_path):
    mouse = gene_files(tmp_path)[1]
    assert "other gene files" in cli("export", "network", "--store", store, "--genes", mouse, code=3).err
    known = saved(tmp_path, "biogrid.txt", biogrid((2, 1, "MDM2", "TP53", "physical", 3)))
    marked = exported(cli, "network", store, "--no-spark", "--genes", mouse, "--known", known)
    assert [edge["new"] for edge in marked] == [False, True]
    assert "two genes or more" in cli("export", "network", articles, "--among", "TP53", code=3).err
    assert ".graphml" in cli("export", "network", articles, "--out", tmp_path / "network.ris", code=3).err
    cli("ingest", articles, "--store", tmp_path / "bare", "--no-spark")
    assert "ppi-spark extract" in cli("export", "network", "--store", tmp_path / "bare", code=3).err


def test_evaluation_counts_each_article_and_gene_once(cli, genes, tmp_path):
    lines = ["99000001|t|MDM2 binds TP53 and TP53.", "99000001|a|So does it."]
    labels = (11, 15, "TP53", "Gene", 1), (34, 36, "it", "Gene", 7), (26, 28, "So", "FamilyName", 8)
    lines += ["\t".join(map(str, (99000001, *label))) for label in labels]
    corpus = saved(tmp_path, "corpus.pubtator", "\n".join(lines) + "\n")
    row = next(line for line in cli("evaluate", "genes", corpus, *genes).out.splitlines() if "9606" in line)
    assert row.split()[1:] == ["9606", "2", "0.500", "0.500", "0.500"]


def test_an_ambiguous_name_is_sought_as_typed_even_where_the_text_settles_it(cli, genes, tmp_path):
    file = saved(tmp_path, "one.xml", article_set(record(1, "ZORP9 (SORBS1) interacts with MDM2.", None)))
    assert list(counts(from_files(cli, file, *genes, "--partners-of", "ZORP9"))) == ["MDM2 SORBS1"]


def test_a_gene_question_says_when_the_gene_files_have_no_families(cli, articles, genes, tmp_path):
    question = "extract", articles, "--partners-of", "TP53"
    coverage = cli(*question, *genes).err
    assert "TP53 (TP53, human, gene " in coverage
    assert "not found without FamPlex" in coverage
    assert "FamPlex" not in cli(*question).err
    groundings, relations = (saved(tmp_path, name, text) for name, text in FAMPLEX.items())
    assert "FamPlex" not in cli(*question, *genes, "--genes", groundings, "--genes", relations).err

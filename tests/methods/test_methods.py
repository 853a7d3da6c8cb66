import gzip
import json
import re
from importlib.resources import files

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_jats import STUDY

import ppi_spark
from ppi_spark.errors import InputError
from ppi_spark.methods.cues import parse_method
from ppi_spark.methods.evaluation import score_methods
from ppi_spark.methods.ontology import table_of, with_descendants
from ppi_spark.text.phrases import Phrases
from ppi_spark.text.tokens import tokenise


def methods(abstract="", **sections):
    passages = [{"section": name, "text": text} for name, text in sections.items()]
    found = ppi_spark.find_methods([{"title": "A study", "abstract": abstract, "passages": passages}])
    return " ".join(method[3:] for method in found["method"].to_pylist())


@pytest.mark.parametrize(
    ("abstract", "expected"),
    [
        ("A yeast 2-hybrid screen and co-IPs found partners.", "0018 0019"),
        ("A was coimmunoprecipitated with B, as GST pull-downs confirmed.", "0019 0096"),
        ("We used a bacterial two-hybrid system.", "0014"),
        ("The crystal structure of the A-B complex.", "0114"),
        ("The crystal structure of lysozyme.", ""),
        ("Serum levels were measured by ELISA.", ""),
        ("Binding of A to B was measured by ELISA.", "0411"),
        ("Chromatin immunoprecipitation showed that A binds there.", ""),
        ("NMR shows how A binds DNA.", ""),
        ("A and B colocalised, as confocal microscopy showed.", "0663"),
        ("Binding was seen by equilibrium dialysis.", "1086"),
        ("A was previously shown to bind B in a two-hybrid screen.", ""),
        ("Do not fret about binding.", ""),
        ("A phosphorylates B in vitro.", "0424"),
        ("A phosphorylates B in cells.", ""),
        ("In vitro translated A was cleaved in cells.", ""),
        ("Levels by ELISA were associated with survival.", ""),
        ("A bound to B on streptavidin beads, as blotting with anti-A showed.", "0096"),
        ("A binds B, which was purified by affinity chromatography.", ""),
        ("A and B colocalised.", "0416"),
        ("A and B colocalised. We used a confocal microscope.", "0663"),
        ("We used a confocal microscope.", ""),
        ("A colocalised with a Golgi marker.", ""),
        ("The crystal structure of the A-B complex (PDB 1ABC).", ""),
        ("The DNA-binding domain was seen by NMR.", ""),
    ],
)
def test_the_methods_of_an_abstract(abstract, expected):
    assert methods(abstract) == expected


def test_a_full_text_needs_more_than_a_passing_word():
    assert methods(results="We ran a two-hybrid screen.", methods="Surface plasmon resonance") == "0018 0107"
    assert not methods(introduction="A two-hybrid screen found B [3].", discussion="BioID may tell.")
    assert not methods(methods="The complex was purified by gel filtration. " * 3)
    assert not methods(results="Binding was poor after gel filtration.")
    assert methods(results="They coeluted in gel filtration.") == "0071"


def test_a_pair_gets_no_assay_from_a_reaction_or_a_technique_out_of_context():
    abstracts = [
        "CDK2 phosphorylates BRCA1 in vitro.",
        "CDK2 is known to phosphorylate BRCA1.",
        "BRCA1 binds BARD1. The cell cycle was followed by flow cytometry.",
    ]
    pairs = ppi_spark.extract([{"title": "A study", "abstract": abstract} for abstract in abstracts])
    assert pairs["methods"].to_pylist() == [["MI:0424"], [], []]


def test_the_command_and_the_api_agree_and_the_filter_follows_the_ontology(tmp_path, cli):
    file = tmp_path / "a.xml"
    file.write_text(STUDY)

    def rows(command, *options):
        return [json.loads(line) for line in cli(command, file, *options).out.splitlines()]

    found = rows("methods")
    assert found == ppi_spark.find_methods(ppi_spark.read(file)).drop_columns("document").to_pylist()
    assert [(row["pmid"], row["name"], row["section"]) for row in found] == [
        (71, "two hybrid", "results"),
        (71, "coimmunoprecipitation", "figure"),
        (71, "pull down", "figure"),
        (71, "protein kinase assay", "results"),
    ]
    assert [row["method"] for row in rows("methods", "--method", "MI:0004")] == ["MI:0019", "MI:0096"]
    assert [row["b_text"] for row in rows("extract", "--method", "protein complementation assay")] == [
        "BARD1"
    ]
    assert [len(rows("score", "--method", name)) for name in ("co-IP", "nmr")] == [1, 0]
    assert "is not a method" in cli("methods", file, "--method", "MI:0915", code=InputError.exit_code).err


@pytest.mark.parametrize("given_as", ["MI:0018", "mi:18", " 0018", "Two-Hybrid", "yeast two-hybrid", "y2h"])
def test_ways_to_name_a_method(given_as):
    assert parse_method(given_as) == "MI:0018"


@pytest.mark.parametrize(
    ("given_as", "method"), [("gel filtration", "MI:0071"), ("elisa", "MI:0411"), ("FACS", "MI:0054")]
)
def test_a_technique_needs_no_context_to_be_asked_for(given_as, method):
    assert parse_method(given_as) == method


def test_the_shipped_terms_are_the_ontologys(data):
    obo = gzip.decompress((data / "curated" / "psi-mi.obo.gz").read_bytes()).decode()
    assert files("ppi_spark.methods").joinpath("terms.tsv").read_text("utf-8") == table_of(obo)
    assert {"MI:0397", "MI:2215"} < with_descendants(["MI:0018"])


def test_a_parent_or_a_child_counts_but_not_a_sibling():
    found, labelled = {1: {"MI:0019", "MI:0107"}, 2: {"MI:0007"}}, {1: {"MI:0006"}, 2: {"MI:0006"}}
    assert score_methods(found, labelled, exact=False) == pytest.approx((1 / 3, 1 / 2, 0.4))
    assert score_methods(found, labelled, exact=True) == (0, 0, 0)


WORDS = st.lists(st.sampled_from(["ab", "cd", "ef"]), min_size=1, max_size=3).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=4, unique=True), st.lists(WORDS, max_size=5))
def test_phrases_are_found_as_a_regular_expression_finds_them(phrases, pieces):
    text, longest_first = "-".join(pieces), sorted(phrases, key=len, reverse=True)
    expected, end = [], 0
    for found in re.finditer(f"(?=({'|'.join(longest_first)}))", text.replace("-", " ")):
        expected += [(found.start(), phrases.index(found[1]))] if found.start() >= end else []
        end = max(end, found.end(1))
    tokens = tokenise(pa.array([text]))
    ours = Phrases.of((phrase, value) for value, phrase in enumerate(phrases)).find(tokens)
    assert list(zip(tokens.start[ours.first], ours.value, strict=True)) == expected

import json

import pytest
from made_up_genes import HUMAN, MOUSE, gene_info
from made_up_jats import STUDY

import ppi_spark
from ppi_spark.errors import InputError
from ppi_spark.text.figures import panels_of, references


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    file = tmp_path_factory.mktemp("study") / "a.xml"
    file.write_text(STUDY)
    return file


def pairs(*passages, model=None, abstract="Cells grew."):
    passages = [dict(zip(("section", "text", "label"), passage, strict=False)) for passage in passages]
    return ppi_spark.extract(
        [{"title": "A study", "abstract": abstract, "passages": passages}], model
    ).to_pylist()


def test_each_pair_has_its_section_figure_and_methods(study, cli):
    rows = [json.loads(line) for line in cli("extract", study).out.splitlines()]
    assert [[row[name] for name in ("a_text", "section", "figure", "cited", "methods")] for row in rows] == [
        ["FAS", "abstract", None, False, []],
        ["SMAD2", "introduction", None, True, []],
        ["BRCA1", "results", None, False, ["MI:0018"]],
        ["MDM2", "results", "Figure 2B", False, ["MI:0019"]],
        ["CDK1", "results", None, False, ["MI:0424"]],
    ]
    (article,) = ppi_spark.read(study).to_pylist()
    for row in rows[1:]:
        text = article["passages"][row["passage"]]["text"]
        assert text[row["b_start"] : row["b_end"]] == row["b_text"]
        assert text[row["sentence_start"] : row["sentence_end"]] == row["sentence"]


def test_every_route_gives_the_same_pairs(study, cli, tmp_path):
    articles = ppi_spark.read(study)
    found = ppi_spark.extract(articles)
    assert ppi_spark.extract(articles.drop_columns("passages")).equals(found[:1])
    ids = found["evidence_id"].to_pylist()
    assert list(ppi_spark.extract(articles.to_pandas())["evidence_id"]) == ids
    for name in ("saved.parquet", "saved.jsonl"):
        ppi_spark.write(articles, tmp_path / name)
        assert [
            json.loads(row)["evidence_id"] for row in cli("extract", tmp_path / name).out.splitlines()
        ] == ids
    asked = cli("extract", study, "--partners-of", "TP53").out
    assert json.loads(asked)["evidence_id"] == ids[3]
    assert "4  pairs of full texts left out" in cli("extract", study, "--out", tmp_path / "a.pubtator").err


@pytest.mark.slow
def test_a_spark_frame_of_full_texts(study, spark):
    articles = ppi_spark.read(study)
    for find in (ppi_spark.extract, ppi_spark.find_methods):
        expected = find(articles).drop_columns("document").to_pylist()
        assert find(spark.createDataFrame(articles)).toArrow().to_pylist() == expected


@pytest.mark.parametrize(
    ("section", "text", "cited"),
    [
        ("results", "MDM2 binds TP53 [12].", True),
        ("results", "MDM2 binds TP53 (12, 13).", True),
        ("results", "MDM2 binds TP53 (Li and Wu, 2004).", True),
        ("results", "We previously showed that MDM2 binds TP53.", True),
        ("results", "MDM2 is known to bind TP53 (Figure 1A).", True),
        ("results", "MDM2 binds TP53 [12], so we looked further.", True),
        ("results", "MDM2 binds TP53.", False),
        ("results", "MDM2 binds TP53 (1-200).", False),
        ("results", "As in earlier work [3], we found that MDM2 binds TP53.", False),
        ("results", "Consistent with previous reports [3], MDM2 binds TP53 (Fig. 2).", False),
        ("results", "Cells grow [3]. MDM2 binds TP53.", False),
        ("introduction", "MDM2 binds TP53.", True),
        ("introduction", "Here we report a screen. MDM2 binds TP53.", False),
        ("discussion", "Cells grow [3]. MDM2 binds TP53.", True),
    ],
)
def test_shown_or_cited(section, text, cited):
    assert [row["cited"] for row in pairs((section, text))] == [cited]


def test_abbreviations_and_species_hold_for_the_whole_article(tmp_path):
    (tmp_path / "genes").write_text(gene_info(HUMAN, 9606) + gene_info(MOUSE, 10090).partition("\n")[2])
    model = ppi_spark.load_extractor(genes=tmp_path / "genes")
    defined = ("methods", "We bought tumor necrosis factor (TuNeF).")
    (row,) = pairs(defined, ("results", "We found that TuNeF interacts with MDM2."), model=model)
    assert (row["a_gene_id"], row["b_gene_id"]) == (6, 2)
    mice = ("introduction", "We studied mice. The mice were old.")
    reagents = ("methods", "Human serum, human antibodies and human cells were bought from humans.")
    (row,) = pairs(mice, reagents, ("results", "Mdm2 binds p53."), model=model)
    assert (row["a_gene_id"], row["b_gene_id"]) == (102, 101)


def test_a_legend_gives_its_panel_and_a_paragraph_only_the_methods_that_fit():
    legend = "Partners. (A) A pull-down assay. (B, C) MDM2 binds TP53. Surface plasmon resonance."
    (row,) = pairs(("figure", legend, "Figure 4"))
    assert (row["figure"], row["methods"]) == ("Figure 4B,C", ["MI:0107"])
    (row,) = pairs(
        ("results", "We ran kinase assays and co-IPs. BioID saw more [2]. We saw that MDM2 binds TP53.")
    )
    assert row["methods"] == ["MI:0019"]


def test_an_author_is_no_partner_and_a_section_must_be_a_known_one():
    assert {row["b_text"] for row in pairs(("results", "MDM2 binds TP53 (Ras and Src, 1994)."))} == {"TP53"}
    with pytest.raises(InputError, match="position 0: the section 'Results'"):
        pairs(("Results", "MDM2 binds TP53."))


def test_figures_and_panels():
    sentence = "See Figs. 2a–c, Supplementary Fig. 3 and S4B Fig, as Figure 1, a model, does."
    assert [str(one) for one in references(sentence)] == [
        "Figure 2A,B,C",
        "Figure S3",
        "Figure S4B",
        "Figure 1",
    ]
    assert panels_of(["Title.", "a Blot.", "E. coli grew.", "(B and C) Gels.", "More."]) == [
        "",
        "A",
        "A",
        "BC",
        "BC",
    ]

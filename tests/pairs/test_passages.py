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
        ("results", "We found that MDM2, which is known to move [3], binds TP53 (Fig. 2).", False),
        ("results", "We used MDM2, which is known to move [3] and to bind TP53 [4].", True),
        ("introduction", "We have found that the recently cloned MDM2 binds TP53.", False),
        ("results", "The recently described binding of MDM2 to TP53 is weak.", True),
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


def model_of(folder, **species):
    taxa = {"human": 9606, "mouse": 10090, "fly": 7227}
    for name, genes in species.items():
        (folder / name).write_text(gene_info(genes, taxa[name]))
    return ppi_spark.load_extractor(genes=folder)


def partners(rows):
    return [(row["a_gene_id"], row["b_gene_id"]) for row in rows]


def test_a_name_means_one_gene_in_the_abstract_and_the_body(tmp_path):
    hosts = ("results", "We used mouse fibroblasts, from old mice. In these mouse cells, Mdm2 binds p53.")
    late = (
        "results",
        "In HeLa cells too, MDM2 binds p53. Cells with an empty mock dummy matrix (MDM2) grew.",
    )
    article = {"abstract": "Mdm2 binds p53."}
    human = pairs(hosts, late, model=model_of(tmp_path, human=HUMAN), **article)
    assert partners(human) == [(2, 1)] * 3
    both = pairs(hosts, late, model=model_of(tmp_path, human=HUMAN, mouse=MOUSE), **article)
    assert partners(both) == [(102, 101)] * 3


def test_remarks_on_homologues_do_not_make_the_species(tmp_path):
    model = model_of(tmp_path, human=HUMAN, fly=[(301, "corp", "Mdm2", "corp"), (302, "p53", "-", "p53")])
    claim = ("results", "MDM2 binds p53.")
    remarks = ("introduction", "Its homologue in Drosophila is known. " * 9)
    assert partners(pairs(remarks, claim, model=model)) == [(2, 1)]
    subject = ("results", "We fed Drosophila well. " * 9)
    assert partners(pairs(subject, claim, model=model)) == [(301, 302)]


def test_articles_with_and_without_passages_keep_their_order():
    whole = {"title": "MDM2 binds TP53.", "passages": [{"section": "results", "text": "CDK2 binds RB1."}]}
    rows = ppi_spark.extract(
        [whole, {"title": "Cells.", "abstract": "RAD51 binds BRCA2."}, whole]
    ).to_pylist()
    assert [(row["document"], row["a_text"], row["passage"]) for row in rows] == [
        *((0, "MDM2", None), (0, "CDK2", 0), (1, "RAD51", None), (2, "MDM2", None), (2, "CDK2", 0))
    ]


def test_a_legend_gives_its_panel_and_a_paragraph_only_the_methods_that_fit():
    legend = "Partners. (A) A pull-down assay. (B, C) MDM2 binds TP53. Surface plasmon resonance."
    (row,) = pairs(("figure", legend, "Figure 4"))
    assert (row["figure"], row["methods"]) == ("Figure 4B,C", ["MI:0107"])
    (row,) = pairs(
        ("results", "We ran kinase assays and co-IPs. BioID saw more [2]. We saw that MDM2 binds TP53.")
    )
    assert row["methods"] == ["MI:0019"]


def test_a_method_passes_to_no_other_pair_and_to_no_hedged_claim():
    abstract = (
        "A two-hybrid screen showed that MDM2 binds TP53. We went on to co-immunoprecipitation. "
        "CDK2 binds RB1. MDM2 binds TP53 tightly. TP53 may interact with ATM."
    )
    methods = [row["methods"] for row in pairs(abstract=abstract)]
    assert methods == [["MI:0018"], ["MI:0019"], ["MI:0018", "MI:0019"], []]


def test_data_that_are_not_shown_have_no_figure():
    text = "Cells grew (Fig. 2A). MDM2 binds TP53. CDK2 binds RB1 (data not shown)."
    assert [row["figure"] for row in pairs(("results", text))] == ["Figure 2A", None]


def test_an_author_is_no_partner_and_a_section_must_be_a_known_one():
    assert {row["b_text"] for row in pairs(("results", "MDM2 binds TP53 (Ras and Src, 1994)."))} == {"TP53"}
    text = "Ras and Src (1994) saw that MDM2 binds TP53 (2001-2050)."
    named = ppi_spark.extract(
        [{"title": "A", "passages": [{"section": "results", "text": text}]}], candidates=True
    )
    assert [(row["a_text"], row["b_text"]) for row in named.to_pylist()] == [("MDM2", "TP53")]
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

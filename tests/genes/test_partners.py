"""Kinds of partner, accessions and orthologues, on made-up files that follow each source's layout."""

import lzma
from pathlib import Path

import pyarrow as pa
import pytest
from made_up_genes import (
    FAMPLEX,
    HUMAN,
    ORTHOLOGUES,
    UNIPROT,
    gene_files,
    gene_info,
    hgnc,
    saved,
    tabbed,
    tagged,
)

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import as_documents
from ppi_spark.genes.files import find_gene_files
from ppi_spark.genes.index import GeneIndex
from ppi_spark.storage import Location
from ppi_spark.tagging.tagger import Tagger


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genes")
    gene_files(folder)
    for name, text in {
        **FAMPLEX,
        "hom.rpt": ORTHOLOGUES,
        "uniprot.tsv": UNIPROT,
        "README": "Made up.",
    }.items():
        saved(folder, name, text)
    return Location.parse(folder)


@pytest.fixture(scope="module")
def index(folder):
    return GeneIndex.load([folder])


def rows(index, text, *columns, **options):
    found = index.mentions(tagged(text), **options).select(columns or ["name"])
    return [row[0] if len(row) == 1 else row for row in zip(*found.to_pydict().values(), strict=True)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("{GST}-{MDM2} and {FLAG-BRCA1} bind {BARD1-GFP} in {GST} pull-downs", ["MDM2", "BRCA1", "BARD1"]),
        ("{Myc}-{BRCA1} and {HA}-tagged {p53} raise a {CAT} reporter", ["BRCA1", "TP53"]),
        ("the {Myc}-{Zorp} heterodimer", ["Myc", "Zorp"]),
        ("{Myc}-{Zorp} forms where {Myc} is high", ["Myc", "Zorp", "Myc"]),
        ("in <allergic rhinitis> ({AR}), {AR} raises {TNF}", ["TNF"]),
        ("<zorp disease> ({ZD}) is caused by the {ZD} gene", ["ZD", "ZD"]),
        ("{p53}, a [zorp exchange factor], binds the [zorp kinase] {CDK2}", ["TP53", "CDK2"]),
        ("{5S ribosomal RNA}, {Cu(II}), {serine139}, [type I] with {beta} bind {3xHA}-{MDM2}", ["MDM2"]),
        ("we {ran} an {IP} of {MDM2}", ["MDM2"]),
        ("its SH2 domains bind, {C-SH2} best, and so does {N-ZORP}", ["N-ZORP"]),
        ("[zorp kinase C] ([ZKC]) {delta} binds {MDM2}", ["ZKC delta", "MDM2"]),
        ("{zorp protein} ({ZP}) {beta-catenin}", ["ZP", "ZP", "beta-catenin"]),
        ("{HPV16} and {miR-21} and the {SH3} domain of {MDM2}", ["MDM2"]),
        (
            "{dynamin} {I-syndapin I} and {zorpin alpha(v)beta}(3)",
            ["dynamin I", "syndapin I", "zorpin alpha(v)beta(3)"],
        ),
    ],
)
def test_what_is_a_partner(index, text, names):
    assert rows(index, text) == names


def test_rna_genes_are_given_only_when_asked_for(index):
    assert rows(index, "{miR-21} binds {p53}", "kind", rna=True) == ["RNA", "protein"]


def test_a_family_or_a_complex_is_one_node_with_no_gene(index):
    text = "{Smads}, the {zorp complex}, {Smad2/3} and [glorps]"
    assert rows(index, text, "name", "kind", "famplex", "gene_id") == [
        ("SMAD", "family", "SMAD", None),
        ("ZORPC", "complex", "ZORPC", None),
        ("SMAD2", "protein", None, 3),
        ("SMAD3", "protein", None, 4),
        ("glorps", "family", None, None),
    ]
    assert [index.family_named(name) for name in ("smad", "TP53")] == ["SMAD", None]
    assert sorted(index.family_spellings(["ZORPC"])) == ["ZC, the", "ZORPC", "zorp complex"]


def test_members_are_found_through_subfamilies_and_orthologues(index):
    members = index.families.group_by("famplex", use_threads=False).aggregate([("gene_id", "list")])
    assert dict(zip(*members.to_pydict().values(), strict=True)) == {
        "RSMAD": [3, 4],
        "SMAD": [3, 4, 5],
        "ZORPC": [1, 2, 101, 102],
    }


def test_without_famplex_a_family_still_gets_no_single_gene(tmp_path):
    genes = [(1, "AKT1", "AKT|PKB", "AKT kinase 1"), (2, "APC", "-", "APC regulator")]
    index = GeneIndex.load([saved(tmp_path, "genes", gene_info(genes, 9606))])
    found = rows(index, "{AKT}, {APC/C} and {AKT1}", "kind", "gene_id", "famplex")
    assert found == [("family", None, None), ("complex", None, None), ("protein", 1, None)]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("{ZORK}/{hGlip1} binds", [1, 1]),
        ("{BLAT2} binds", [3]),
        ("{glorpin} and {glorpins}", [4, None]),
        ("the yeast {Zap23p}", [201]),
        ("{ZORK} is a homologue of the Drosophila gene", [1]),
    ],
)
def test_names_that_several_genes_share(tmp_path, text, ids):
    human = [(1, "ZORK", "GLIP1|BLAT2", "zork"), (2, "SNARF", "HGLIP1", "snarf"), (3, "BLAT2", "-", "blat 2")]
    species = {
        9606: [*human, (4, "GLP", "-", "glorpin")],
        559292: [(201, "ZAP23", "-", "zap")],
        7227: [(301, "fuzz", "Zap23p|ZORK", "fuzz")],
    }
    files = [saved(tmp_path, str(taxon), gene_info(genes, taxon)) for taxon, genes in species.items()]
    assert rows(GeneIndex.load(files), text, "gene_id") == ids


def test_a_family_takes_no_name_that_says_more(tmp_path):
    names = "eZF2B,FPLX,EZF2B,,,,\nglorpase,FPLX,GLORP,,,,\n"
    relations = "HGNC,TP53,partof,FPLX,EZF2B\nHGNC,MDM2,isa,FPLX,GLORP\n"
    index = GeneIndex.load(
        [saved(tmp_path, "grounding_map.csv", names), saved(tmp_path, "relations.csv", relations)]
    )
    assert rows(index, "{eZF2B}", "famplex") + rows(index, "{eZF2beta}", "famplex") == ["EZF2B", None]
    assert rows(index, "[glorpase] ([GLP])", "famplex") == ["GLORP"] * 2
    assert rows(index, "[glorpase] ({GLP2})", "famplex") == [None] * 2


def test_a_gene_with_several_human_orthologues_has_none(index):
    assert index.orthologues.to_pydict() == {
        "gene_id": [101, 301],
        "human_gene_id": [1, 1],
        "human_symbol": ["TP53"] * 2,
        "human_uniprot": ["Q00001"] * 2,
    }


def test_an_id_has_a_confidence_and_says_if_its_species_was_assumed(index):
    columns = "uniprot", "species_assumed"
    assert rows(index, "{p53} binds {Zorp}", *columns) == [("Q00001", True), (None, None)]
    assert rows(index, "mouse {Mdm2}", *columns) == [("Q00101", False)]
    sure, unknown = rows(index, "human {TP53} binds {Zorp}", "id_confidence")
    assert sure > 0.8
    assert unknown is None


@pytest.mark.parametrize(
    "content",
    [
        tabbed([["P99991", "P99991_HUMAN", "1; 2", *[""] * 19], ["Q00001", "P53_HUMAN", "1", *[""] * 19]]),
        lzma.compress(tabbed([["entrez", "uniprot"], [1, "A0A000"], [1, "Q00001"]]).encode()),
        UNIPROT.replace("\n", "\r\n").encode("utf-8-sig"),
        hgnc(HUMAN).replace("P00001", "Q00001"),
    ],
    ids=["idmapping_selected", "two columns", "from Windows", "HGNC"],
)
def test_swiss_prots_accession_comes_first(folder, tmp_path, content):
    index = GeneIndex.load([folder / "human.gene_info", saved(tmp_path, "mapping", content)])
    assert rows(index, "{p53}", "uniprot") == ["Q00001"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["human.gene_info", "relations.csv"], "needs both grounding_map.csv and relations.csv"),
        (["uniprot.tsv"], "no gene_info or HGNC file"),
    ],
)
def test_files_that_are_of_no_use_alone_are_refused(folder, names, message):
    with pytest.raises(InputError, match=message):
        GeneIndex.load([folder / name for name in names])


def test_a_folder_gives_its_gene_files_and_hides_no_damaged_one(folder, tmp_path):
    assert len(find_gene_files([str(folder)])) == len(folder.list()) - 1
    with pytest.raises(InputError, match="holds no gene file"):
        find_gene_files([tmp_path])
    saved(tmp_path, "Mus_musculus.gene_info", "<html>Not found</html>")
    with pytest.raises(InputError, match="Mus_musculus"):
        GeneIndex.load([Location.parse(tmp_path)])


def test_a_gene_model_from_0_1_0_still_gives_ids(folder):
    index = GeneIndex.load([folder, Location.parse(Path(__file__).parent / "model_from_0_1_0")])
    assert rows(index, "{p53} binds {Smad4}, {PKC} and mouse {Mdm2}", "gene_id")[2:] == [None, 102]
    assert rows(index, "{p53} binds {Smad4}", "gene_id") == [1, 5]


def test_the_shipped_models_on_real_gene_files(data):
    names = "Homo_sapiens", "Mus_musculus", "Saccharomyces_cerevisiae"
    files = [*(data / "genes" / f"{name}.gene_info.gz" for name in names), data / "genes" / "famplex"]
    cases = {
        "Grb2 binds Sos.": ["GRB2", "SOS"],
        "Synaptotagmin 1 (p65) binds syntaxin 1A in human neurons.": ["SYT1", "SYT1", "STX1A"],
        "Amphiregulin (AR) binds EGFR.": ["AREG", "AREG", "EGFR"],
        "IL-33 binds its receptor ST2 on human mast cells.": ["IL33", "IL1RL1"],
        "RAD54 binds RAD51 in human cells.": ["RAD54L", "RAD51"],
        "The APC/C binds CDC20 and calmodulin.": ["APC_C", "CDC20", "CALM"],
        "Hdm2 binds p53 in mouse fibroblasts.": ["MDM2", "Trp53"],
        "MDM2 binds p53 in yeast. Mutants of MDM2 grew in yeast.": ["MDM2", "TP53", "MDM2"],
        "AKT1 binds PtdIns(3,4,5)P3 in COS-7.": ["AKT1"],
        "In Drosophila, Hippo binds Salvador.": ["Hippo", "Salvador"],
    }
    documents = as_documents(pa.table({"title": ["A study."] * len(cases), "abstract": list(cases)}))
    found = (
        GeneIndex.load(find_gene_files(files)).mentions(Tagger.load().tag_documents(documents)).to_pylist()
    )
    assert [[row["name"] for row in found if row["document"] == n] for n in range(len(cases))] == [
        *cases.values()
    ]

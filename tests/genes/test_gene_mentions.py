"""Spans are given in braces, so that these tests do not move with the tagger's weights."""

import pickle
import re
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_genes import HUMAN, gene_files, gene_info, hgnc, saved, tagged

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import as_documents
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.keys import name_keys
from ppi_spark.genes.organisms import parse_taxon
from ppi_spark.genes.screen import NameScreen
from ppi_spark.genes.species import named_taxa
from ppi_spark.tagging.labels import Spans
from ppi_spark.text.normalise import normalise
from ppi_spark.text.tokens import tokenise


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return gene_files(tmp_path_factory.mktemp("genes"))


@pytest.fixture(scope="module")
def index(files):
    return GeneIndex.load(files)


def column(index, text, name="gene_id"):
    return index.mentions(tagged(text))[name].to_pylist()


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("{p53} binds {Mdm-2} and {DPC4}", [1, 2, 5]),
        ("{TNF-α}, {TNF alpha} and {TNFA}", [6, 6, 6]),
        ("{hSmad4}, {pSmad2} and {phospho-Smad3 protein}", [5, 3, 4]),
        ("{beta1 integrin} and {IGF-II}", [21, 22]),
        ("{ß1 integrin} and {integrin ß1}", [21, 21]),
        ("{Smad2/3} binds {Smad4}", [3, 4, 5]),
        ("{Smad2}/3 and {Smad-2}, -3 and -4", [3, 4, 3, 4, 5]),
        ("{Smad2} and 3 other proteins", [3]),
        ("{CDK1/2}", [19, 20]),
        ("{BRCA1/BARD1} and {Smad3-Smad4}", [12, 13, 4, 5]),
        ("{Fas} ligand binds {Fas}", [15, 14]),
        ("BRCA1 binds {BARD1}", [12, 13]),
        ("the cat sat on {p53}", [1]),
        ("{ZORP9} binds {p53}", [None, 1]),
        ("{catalase} (CTL) binds {p53}; CTL too", [7, 7, 1, 7]),
        ("{CDK1}/{2} in {12} tests", [19, 20]),
        ("{wtp53}, {BRCA1V600E} and {tumour necrosis factor}", [1, 12, 6]),
        ("{sorbin and SH3 domain containing 1} ({ZORP9}) binds {p53}", [10, 10, 1]),
        ("{CAT} binds {PKC}", [7, None]),
        ("computed axial tomography ({CAT})", []),
    ],
)
def test_names(index, text, ids):
    assert column(index, text) == ids


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("in mice, {p53} binds {Mdm2}", [101, 102]),
        ("human {MDM2} binds mouse {p53} in mice", [2, 101]),
        ("{Cdk1} binds {Cln2p} in yeast", [201, 202]),
        ("in a yeast two-hybrid screen, {CDK1} bound {p53}", [19, 1]),
        ("{p53} of patients, made in E. coli", [1]),
        ("{CAT} of E. coli", [None]),
        ("{Cdk1} of fission yeast", [None]),
        ("rat {p53} binds {Mdm2}", [None, None]),
        ("in Arabidopsis, {CRY1} binds {COP1}", [None, None]),
        ("{AtCOP1} binds {CRY1}", [None, None]),
        ("{COP1} binds {HY5}", [None, None]),
        ("{mMdm2} binds {p53}", [102, 1]),
        ("{mMdm2} of rice", [None]),
        ("unlike human {CRY1}, {CRY1} of seedlings binds {COP1}", [8, None, None]),
        ("{mouse double minute 2} ({MDM2}) binds {p53}", [2, 2, 1]),
        ("{MDM2} binds {p53} in a mouse xenograft", [2, 1]),
        ("{MDM2} binds {p53} in a yeast assay", [2, 1]),
        ("{CDK1} and {CLN2} act in yeast", [201, 202]),
        ("HIV {gp120} binds {p53}", [None, 1]),
        ("{TNF} of patients with Salmonella, Salmonella and Salmonella", [6]),
        ("HIV-1 {Tat} binds {p53}; {Tat} is small", [None, 1, None]),
    ],
)
def test_species(index, text, ids):
    assert column(index, text) == ids


def test_the_default_taxon_serves_only_where_no_species_is_named(files):
    mouse = GeneIndex.load(files, 10090)
    assert mouse.mentions(tagged("{p53}")).select(["gene_id", "symbol", "taxon"]).to_pylist() == [
        {"gene_id": 101, "symbol": "Trp53", "taxon": 10090}
    ]
    assert column(mouse, "{p53} in HeLa cells") == [1]
    assert GeneIndex.load(files[2:]).taxon == 559292
    with pytest.raises(InputError, match="no genes of taxon 7227"):
        GeneIndex.load(files, 7227)


def test_a_plant_has_its_own_genes_once_its_file_is_loaded(files, tmp_path):
    cress = saved(tmp_path, "cress", gene_info([(301, "CRY1", "-", "cryptochrome 1")], 3702))
    batch = tagged(
        "{CRY1} in plants, seedlings of Arabidopsis", "{CRY1} in seedlings", "{CRY1} in tomato", "{CRY1}"
    )
    for taxon, ids in {9606: [301, None, None, 8], 3702: [301, 301, None, 301]}.items():
        assert GeneIndex.load([*files, cress], taxon).mentions(batch)["gene_id"].to_pylist() == ids


def test_crops_and_unlisted_species_get_their_own_ids(tmp_path):
    genes = {4081: 401, 42: 402, 43: 403}
    files = [
        saved(tmp_path, str(taxon), gene_info([(id_, "CRY1", "-", "-")], taxon))
        for taxon, id_ in genes.items()
    ]
    batch = tagged("{CRY1} in tomato seedlings", "{CRY1}")
    for taxon, default in genes.items():
        assert GeneIndex.load(files, taxon).mentions(batch)["gene_id"].to_pylist() == [401, default]


def test_each_sentence_may_be_about_another_mammal(index):
    tokens = tokenise(pa.array(["A study. In patients, p53 is lost. In mice, p53 is kept."]))
    first = np.flatnonzero(tokens.words.cased.to_numpy(zero_copy_only=False)[tokens.word] == "p53").astype(
        np.int32
    )
    batch = SimpleNamespace(tokens=tokens, partners=Spans(first, first + 1, np.zeros(2, np.uint8)))
    assert index.mentions(batch)["gene_id"].to_pylist() == [1, 101]


def test_mesh_settles_the_species_where_the_text_names_none(index):
    batch = tagged("{p53}", "{p53}", "{p53} in patients", "{CRY1}")
    mesh = pa.chunked_array([[["Animals", "Mice, Knockout"], None, ["Mice"], ["Arabidopsis Proteins"]]])
    assert index.mentions(batch, mesh)["gene_id"].to_pylist() == [101, 1, 1, None]


def test_without_gene_files_names_that_the_text_equates_are_unified():
    text = "{zorp kinase 1} (ZK1) binds {Abc1} (also called {Xyz2}), {Smad2/3}, {XYZ-2} and ZK1"
    mentions = GeneIndex.load().mentions(tagged(text))
    assert mentions["name"].to_pylist() == ["ZK1", "ZK1", "Abc1", "Abc1", "Smad2", "Smad3", "Abc1", "ZK1"]
    assert mentions["entity"].to_pylist() == [0, 0, 2, 2, 4, 5, 2, 0]
    assert mentions["gene_id"].null_count == len(mentions)


def test_a_gene_in_two_files_is_not_ambiguous(files, tmp_path):
    both = GeneIndex.load([files[0], saved(tmp_path, "hgnc.txt", hgnc(HUMAN))])
    assert column(both, "{DPC4} and {LFS1}") == [5, 1]


def test_the_fingerprint_follows_the_content(index, files, tmp_path):
    assert pickle.loads(pickle.dumps(index)).fingerprint == GeneIndex.load(files[::-1]).fingerprint
    changed = saved(tmp_path, "human", gene_info(HUMAN, 9606).replace("DPC4", "DPC5"))
    indexes = index, GeneIndex.load(files, 10090), GeneIndex.load(files[:1]), GeneIndex.load([changed])
    assert len({one.fingerprint for one in indexes}) == 4


PIECES = "{p53} {Smad2} {Smad2/3} {CAP} {Fas} {TNF-α} {C/EBP} {hMdm2} {a/1/-/b} BRCA1 ligand 3 -4 / ( ) , and"
texts = st.lists(st.sampled_from([*PIECES.split(), "nude", "mice", "yeast", "two", "called", "é", " ", " "]))
texts = texts.map(" ".join) | texts.map("".join).filter(lambda text: not re.search(r"[\w}]\{|\}\w", text))


@given(st.lists(texts, max_size=4))
def test_mentions_never_overlap_nor_depend_on_the_batch(index, batch):
    together = index.mentions(tagged(*batch))
    bounds = np.column_stack([together["first_token"], together["end_token"]])
    assert (bounds[:, 0] < bounds[:, 1]).all()
    assert (np.diff(bounds.ravel()) >= 0).all()
    for name in ("gene_id", "name"):
        assert together[name].to_pylist() == [value for text in batch for value in column(index, text, name)]


def plain_key(name):
    text = normalise(pa.array([name])).to_arrow()[0].as_py()
    text = re.sub("alpha|beta|subunit", lambda match: {"subunit": " "}.get(match[0], match[0][0]), text)
    return re.sub(r"(?<=\d) +(?=\d)", ".", text).replace(" ", "")


names = st.lists(st.sampled_from(["a", "α", "alpha", "alp", "B", "beta", "1", "2", "-", " ", "subunit"]))


@given(st.lists(names.map("".join), min_size=2, max_size=30))
def test_keys_are_equal_just_when_a_plain_reading_is(spellings):
    pairs = set(zip(name_keys(pa.array(spellings)).tolist(), map(plain_key, spellings), strict=True))
    assert len(pairs) == len({key for key, _ in pairs}) == len({plain for _, plain in pairs})


@pytest.mark.parametrize(
    ("name", "text", "passes"),
    [
        ("SMAD3", "It binds Smad2/3.", True),
        ("MDM2", "hMdm-2 levels", True),
        ("CLN2", "Cln2p", True),
        ("TNFA", "of TNF-α", True),
        ("IKKB", "IKKα/β", True),
        ("IKKB", "IKKß", True),
        ("IGF2", "IGF-II", True),
        ("p53", "wtp53", True),
        ("BRAF", "BRAFV600E", True),
        ("tumor necrosis factor", "tumour necrosis factors", True),
        ("EGFR", "the EGF receptor", True),
        ("AT1", "at 37 degrees", False),
        ("integrin subunit beta 1", "β1 integrin", True),
        ("CAT", "a catalogue of locations", False),
        ("TP53", "", False),
    ],
)
def test_the_screen_passes_every_form_of_a_name(name, text, passes):
    assert NameScreen.of(pa.array([name])).passes(pa.array([text])).tolist() == [passes]


@given(st.lists(st.text(max_size=12), max_size=3), st.lists(st.text(max_size=30), max_size=3))
def test_the_screen_passes_any_name_that_stands_as_a_word(listed, around):
    found = [name for name in listed if plain_key(name)]
    texts = pa.array([f"{text} , {name} ." for name in found for text in around], pa.string())
    assert NameScreen.of(pa.array(listed, pa.string())).passes(texts).all()


def test_named_taxa_reads_text_and_mesh():
    titles = ["Mice and rats", "A yeast two-hybrid screen", "Nothing"]
    documents = as_documents(pa.table({"title": titles, "mesh": [None, ["Plant Extracts"], ["Humans"]]}))
    groups = parse_taxon("mammals"), parse_taxon("animals")
    assert named_taxa(documents).to_pylist() == [[10090, 10116, *groups], [], [9606, *groups]]


def test_species_are_known_by_name_and_number():
    assert [parse_taxon(name) for name in ("Mouse", "Mus musculus", "4932", 42)] == [10090, 10090, 559292, 42]
    with pytest.raises(InputError, match="unknown species"):
        parse_taxon("unicorn")


def test_a_name_of_very_many_genes_is_not_listed(tmp_path):
    genes = [(number, f"LOC{number}", "-", "hypothetical protein") for number in range(1, 300)]
    dictionary = GeneIndex.load([saved(tmp_path, "genes", gene_info(genes, 9606))]).dictionary
    assert dictionary.find(pa.array(["hypothetical protein", "LOC7"])).gene.tolist() == [6]


def test_an_overlong_span_is_no_name(index):
    assert column(index, f"{{{'Abc' * 70}}} (also called {{p53}})", "name") == ["TP53"]


def test_a_class_of_proteins_is_no_mention(index):
    mentions = index.mentions(tagged("{p53} binds the {E3 ubiquitin ligase} {MDM2} and {ubiquitin}."))
    assert mentions["name"].to_pylist() == ["TP53", "MDM2", "ubiquitin"]

"""PubTator and BioC. The small texts are made up."""

import json

import pyarrow as pa
import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.annotated import Mention, documents_of
from ppi_spark.formats.documents import as_documents
from ppi_spark.formats.reading import read_annotated
from ppi_spark.formats.writing import write_annotations
from ppi_spark.storage import Location

DOCUMENTS = as_documents(
    pa.table(
        {"pmid": [7, None], "title": ["κ & <Abc1>", "No PMID"], "abstract": ["It\tbinds\x01\nDef2.", None]}
    )
)
SUFFIXES = [".pubtator", ".xml", ".json", ".xml.gz"]


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "corpus").write_text(text)
        return read_annotated(Location.parse(tmp_path / "corpus"))

    return from_text


def round_trip(rows, out):
    table = pa.Table.from_pylist(rows)
    batches = [(DOCUMENTS.slice(0, 0), table.slice(0, 0)), (DOCUMENTS, table)]
    assert write_annotations(batches, table.schema, Location.parse(out)) == len(rows)
    return read_annotated(Location.parse(out))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_mentions_come_back_on_their_words(tmp_path, suffix):
    mentions = [Mention(5, 9, "Abc1", "protein", "11"), Mention(21, 25, "Def2", "protein", "12")]
    rows = [{"record_id": 7, **one._asdict(), "gene_id": int(one.identifier)} for one in mentions]
    found = round_trip(rows, tmp_path / f"out{suffix}")
    assert found[0].mentions == mentions
    assert [found[0].text[one.start : one.end] for one in mentions] == ["Abc1", "Def2"]
    assert documents_of(found)["record_id"] == DOCUMENTS["record_id"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("negated", "kind"), [(False, "PPI"), (True, "Negated_PPI")])
def test_pairs_become_relations(tmp_path, suffix, negated, kind):
    a = {"a_start": 5, "a_end": 9, "a_text": "Abc1", "a_name": "ABC1", "a_gene_id": 11}
    b = {"b_start": 21, "b_end": 25, "b_text": "Def2", "b_name": "DEF2", "b_gene_id": None}
    pair = {"record_id": 7, **a, **b, "score": 0.9, "interacts": not negated, "negated": negated}
    first, second = round_trip([pair], tmp_path / f"out{suffix}")
    assert [one.identifier for one in first.mentions] == ["11", "DEF2"]
    assert [relation[:3] for relation in first.relations] == [(kind, "11", "DEF2")]
    assert not second.mentions


def test_gene_ids_as_the_corpora_write_them():
    identifiers = ["5,6", "5(Tax:10090);7", "-", None, "D003866"]
    assert [Mention(0, 1, "x", "Gene", one).gene_ids for one in identifiers] == [[5, 6], [5, 7], [], [], []]


def test_bioc_offsets_that_count_bytes_are_moved_onto_the_words(read):
    annotation = {"text": "Abc1", "infons": {"type": "Gene"}, "locations": [{"offset": 105, "length": 4}]}
    passages = [{"text": "T\n", "offset": 0}, {"text": "κκ Abc1", "offset": 100, "annotations": [annotation]}]
    (document,) = read(json.dumps({"id": "1", "passages": passages}))
    assert document.mentions == [Mention(5, 9, "Abc1", "Gene")]


def test_a_full_text_gives_its_title_and_abstract_and_no_false_pmid(read):
    parts = [("TITLE", "A title"), ("ABSTRACT", "One."), ("ABSTRACT", "Two."), ("INTRO", "The body.")]
    passages = [
        {"infons": {"section_type": kind, "article-id_pmc": "55"}, "text": text} for kind, text in parts
    ]
    (document,) = read(json.dumps([{"documents": [{"id": "55", "passages": passages}]}]))
    assert (document.id, document.pmid, document.text) == ("PMC55", None, "A title One. Two.")


def test_xml_entities_are_never_opened(read, tmp_path):
    (tmp_path / "other").write_text("from another file")
    (document,) = read(
        f'<!DOCTYPE collection [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
        "<collection><document><id>1</id><passage><text>A &e; B</text></passage></document></collection>"
    )
    assert document.title == "A &e; B"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1|t|A\n1|a|B\nstray words\n", "line 3: not a title"),
        ("1|t|A\n2\t0\t1\tA\tGene\n", "line 2: no title line"),
        (
            '{"documents": [{"passages": []}, {"id": "2"}]}',
            "document 2: not valid BioC: 'passages' is missing",
        ),
        ("<collection><document></collection>", "broken XML.*line 1"),
        ("title\nA\n", "neither PubTator nor BioC"),
    ],
)
def test_faults_are_placed(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_one_real_corpus_is_the_same_in_three_formats(data):
    names = "pubtator/ncbi_disease_nine.txt", "bioc/ncbi_disease_nine.xml", "bioc/ncbi_disease_nine.json"
    pubtator, xml, as_json = (
        read_annotated(Location.parse(data / "medline/formats" / name)) for name in names
    )
    assert pubtator == xml == as_json


@pytest.mark.parametrize(
    ("name", "kind", "counts"),
    [
        ("biored_dev.pubtator.gz", "GeneOrGeneProduct", (100, 1087, 1162)),
        ("bc6pm_relations_train.json.gz", "Gene", (597, 8833, 760)),
    ],
)
def test_real_corpora_have_their_published_counts(data, name, kind, counts):
    corpus = read_annotated(Location.parse(data / "end_to_end" / name))
    genes = [(document, one) for document in corpus for one in document.mentions if one.type == kind]
    assert (len(corpus), len(genes), sum(len(document.relations) for document in corpus)) == counts
    # A few texts spell out one member of a list, such as "receptors 1a, 5a".
    assert sum(document.text[one.start : one.end] != one.text for document, one in genes) <= 21


@pytest.mark.parametrize("key", ["NCBI_Gene", "NCBI Gene", "Identifier"])
def test_a_gene_id_is_found_under_each_of_ncbi_s_keys(read, key):
    annotation = {"infons": {key: "7"}, "text": "Abc1", "locations": [{"offset": 0, "length": 4}]}
    [document] = read(json.dumps({"id": "1", "passages": [{"text": "Abc1", "annotations": [annotation]}]}))
    assert document.mentions[0].gene_ids == [7]

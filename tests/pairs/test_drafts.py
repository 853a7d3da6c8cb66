"""The draft record, read back by a parser of MITAB 2.7's grammar that shares no code with the writer."""

import gzip
import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_genes import HUMAN, hgnc
from made_up_jats import BODY, article, section

from ppi_spark.errors import InputError
from ppi_spark.formats.databases.curated import physical_pmids
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import TYPES
from ppi_spark.pairs.mutants import mutant_of
from ppi_spark.pipeline.models import ModelOptions, Models
from ppi_spark.pipeline.network import Network
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS

PART = r'(?:"(?:\\"|[^"])*"|[^|():\t"]+)'
FIELD = re.compile(rf"({PART})(?::({PART}))?(?:\(({PART})\))?(?:\||$)")
FREE_COLUMNS = (7, 35)
# The branch of the vocabulary that the specification gives each column.
BRANCHES = {6: "0001", 11: "0190", 16: "0500", 17: "0500", 18: "0495", 19: "0495", 20: "0313", 21: "0313"}


def fields(cell):
    found = [] if cell == "-" else list(FIELD.finditer(cell))
    assert "".join(field[0] for field in found) in (cell, "" if cell == "-" else cell), cell
    return [tuple(part.strip('"') for part in field.groups() if part) for field in found]


def read_mitab(file):
    rows = [line.split("\t") for line in file.read_text("utf-8").splitlines() if not line.startswith("#")]
    assert {len(row) for row in rows} <= {42}
    return [[cell if at in FREE_COLUMNS else fields(cell) for at, cell in enumerate(row)] for row in rows]


def pair(pmid=1, **more):
    row = {
        "pmid": pmid,
        "record_id": pmid or -5,
        "evidence_id": f"{pmid}_e",
        "sentence": "A binds B.",
        "score": 0.5,
    }
    row |= {
        "a_name": "A",
        "b_name": "B",
        "a_gene_id": 1,
        "b_gene_id": 2,
        "type": "binding",
        "sentence_start": 0,
    }
    row |= {"a_start": 0, "a_end": 1, "b_start": 8, "b_end": 9}
    return row | dict.fromkeys(("negated", "speculated", "retracted"), False) | more


def drafts(folder, *pairs):
    network = Network(PairSearch(Models(ModelOptions())), [])
    network.write([pa.Table.from_pylist(pairs, STORED_INTERACTIONS)], Location.parse(folder / "a.mitab"))
    return read_mitab(folder / "a.mitab")


@pytest.fixture
def record(tmp_path, cli):
    mutant = section("More results", "The R93E mutation in BARD1 abolished its binding to BRCA1.")
    (tmp_path / "a.xml").write_text(article(BODY + mutant, doi="10.1000/a(1)"))
    (tmp_path / "hgnc").write_text(hgnc(HUMAN))
    cli("export", "network", tmp_path / "a.xml", "--genes", tmp_path / "hgnc", "--out", tmp_path / "a.mitab")
    return {row[4][0][1]: row for row in read_mitab(tmp_path / "a.mitab")}


def test_a_full_text_gives_a_draft_of_its_record(record):
    assert list(record)[-1] == "SMAD2"
    assert ("caution", "cited: the article gives this to earlier work") in record["SMAD2"][27]
    bound, kinase = record["TP53"], record["CRY1"]
    assert bound[:3] == [
        [("uniprotkb", "P00001")],
        [("uniprotkb", "P00002")],
        [("entrez gene/locuslink", "1")],
    ]
    assert (bound[6], bound[8]) == (
        [("psi-mi", "MI:0019", "coimmunoprecipitation")],
        [("doi", "10.1000/a(1)")],
    )
    assert {("text-mining",), ("figure legend", "Figure 2B")} < set(bound[27])
    assert [kinase[at][0][2] for at in (11, 16, 17)] == [
        "phosphorylation reaction",
        "enzyme target",
        "enzyme",
    ]
    assert record["BRCA1"][36:38] == [[], [("mutation disrupting interaction", "93-93", "R93E")]]


def test_every_term_is_in_its_columns_branch_of_the_vocabulary(record, tmp_path, data):
    obo = gzip.decompress((data / "curated" / "psi-mi.obo.gz").read_bytes()).decode()
    stanzas = re.findall(r"(?m)^id: (MI:\d+)\nname: (.*)\n((?:.+\n)*)", obo)
    names = {id_: name for id_, name, _ in stanzas}
    parents = {id_: re.findall(r"(?m)^is_a: (\S+)", rest) for id_, _, rest in stanzas}

    def is_below(id_, top):
        return id_ == f"MI:{top}" or any(is_below(parent, top) for parent in parents[id_])

    others = [pair(pmid, type=kind, a_kind="family", b_kind="complex") for pmid, kind in enumerate(TYPES, 1)]
    for row in [*record.values(), *drafts(tmp_path, *others)]:
        for column, top in BRANCHES.items():
            ((_, id_, name),) = row[column]
            assert (names[id_], is_below(id_, top)) == (name, True)
        assert {field[0] for at in (27, 36, 37) for field in row[at]} <= set(names.values())
    assert read_mitab(data / "genes" / "intact_10075675.mitab.txt")[0][8] == [("pubmed", "10075675")]


def test_one_row_for_each_article_pair_and_method(tmp_path):
    rows = drafts(
        tmp_path,
        pair(1, methods=["MI:0018", "MI:0019"], figure="Figure 1"),
        pair(1, methods=["MI:0019"], figure="Figure 2"),
        pair(1),
        pair(1, methods=["MI:0096"], cited=True),
        pair(1, methods=["MI:0107"], speculated=True),
        pair(2),
        pair(3, methods=["MI:0018"], negated=True),
        pair(4, methods=["MI:0018"], retracted=True),
    )
    assert [(row[8][0][1], row[6][0][1]) for row in rows] == [
        ("1", "MI:0018"),
        ("1", "MI:0019"),
        ("2", "MI:0110"),
    ]
    assert ("figure legend", "Figure 1; Figure 2") in rows[1][27]
    assert len({row[13][0] for row in rows}) == 3
    assert not len(physical_pmids(Location.parse(tmp_path / "a.mitab"), Tally()))  # A draft is not curation.


def test_one_stray_sentence_does_not_decide_the_type(tmp_path):
    stray = pair(type="phosphorylation", enzyme="a", score=0.9, figure="Figure 1")
    (row,) = drafts(tmp_path, stray, pair(score=0.8), pair(score=0.7))
    assert (row[11][0][2], row[16][0][2]) == ("association", "unspecified role")
    assert ("comment", "types: binding; phosphorylation") in row[27]


@pytest.mark.parametrize(
    ("mutation", "feature"), [("L22Q/W23S", ("22-22,23-23", "L22Q/W23S")), ("lacking", ("?-?",))]
)
def test_a_feature_has_every_position_and_no_plain_word(tmp_path, mutation, feature):
    sentence = f"A {mutation} did not bind B."
    mutant = pair(sentence=sentence, mutation=mutation, b_start=len(sentence) - 2, b_end=len(sentence) - 1)
    assert drafts(tmp_path, mutant)[0][36] == [("mutation disrupting interaction", *feature)]


def test_a_family_goes_by_famplex_and_no_pairs_give_no_rows(tmp_path):
    (row,) = drafts(tmp_path, pair(None, b_gene_id=None, b_famplex="NFkappaB", b_kind="complex"))
    assert (row[1], row[21][0][2], row[8]) == ([("famplex", "NFkappaB")], "complex", [("ppi-spark", "-5")])
    assert drafts(tmp_path) == []
    with pytest.raises(InputError, match="no rows"):
        physical_pmids(Location.parse(tmp_path / "a.mitab"), Tally())


@given(st.lists(st.tuples(st.text(), st.text()), min_size=20, max_size=20))
@settings(max_examples=4)
def test_any_name_and_sentence_stay_one_value(tmp_path, texts):
    pairs = (
        pair(n, b_gene_id=None, b_name=f"Z{name}", sentence=text, figure=text)
        for n, (name, text) in enumerate(texts, 1)
    )
    assert [(len(row[1]), len(row[27])) for row in drafts(tmp_path, *pairs)] == [(1, 6)] * 20


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The R93E mutant of Abc does not bind Def.", ("a", "disrupting")),
        ("Abc bound Def, but Def R93E failed to.", ("b", "disrupting")),
        ("Abc binding to Def was reduced by R93E.", (None, "decreasing")),
        ("Abc bound Def but not its R93E mutant.", (None, "disrupting")),
        ("Abc R93E still bound Def.", None),
        ("R93E did not disrupt the binding of Abc to Def.", None),
        ("K1A, but not R93E, abolished the binding of Abc to Def.", None),
        ("Abc R93E bound Def, whereas K1A abolished binding.", None),
        ("R93E enhanced the binding of Abc to Def.", None),
    ],
)
def test_a_mutation_counts_only_if_it_is_said_to_harm_the_binding(sentence, expected):
    a, b = sentence.index("Abc"), sentence.index("Def")
    row = pair(sentence=sentence, mutation="R93E", a_start=a, a_end=a + 3, b_start=b, b_end=b + 3)
    mutant = mutant_of(row)
    assert (mutant and (mutant.side, mutant.effect.split()[1])) == expected

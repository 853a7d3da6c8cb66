"""RIS and nbib. All the records are made up."""

import datetime
from collections import Counter

import pytest
import rispy

from ppi_spark.errors import InputError
from ppi_spark.formats.output.results import with_results
from ppi_spark.formats.reading import read_documents
from ppi_spark.formats.writing import write_tables
from ppi_spark.storage import Location

NBIB = """
PMID- 101
DP  - 2016 Feb 30
TI  - [Not Available].
TT  - Un titre
      sur deux lignes.
LID - 10.1000/one [doi]
AB  - First line
      AB - not a tag.

AU  - Example AB
PT  - Retracted Publication
TA  - J Made Up
MH  - *Actins/metabolism
CIN - J Made Up. 2017. PMID: 999
PMID- 102
DP  - Winter 2016-2017
BTI - A book
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "export").write_text(text)
        return read_documents([Location.parse(tmp_path / "export")], Counter())

    return from_text


def test_nbib_fields(read):
    first, second = read(NBIB).to_pylist()
    expected = {
        "pmid": 101,
        "title": "Un titre sur deux lignes.",
        "abstract": "First line AB - not a tag.",
        "published": datetime.date(2016, 2, 29),
        "doi": "10.1000/one",
        "authors": ["Example AB"],
        "mesh": ["Actins"],
        "journal": "J Made Up",
        "retracted": True,
    }
    assert {name: first[name] for name in expected} == expected
    assert (second["title"], second["abstract"], second["year"]) == ("A book", None, 2016)


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        ("AN  - 123\nDP  - NLM", 123),
        ("C5  - 123\nDB  - Embase", 123),
        ("C2  - 123\nDB  - Scopus", 123),
        ("C2  - 123\nDP  - NLM", None),
        ("L2  - https://www.ncbi.nlm.nih.gov/pubmed/123", 123),
        ("N1  - Cited by 4\nPMID: 123", 123),
        ("AN  - PMID:123", 123),
        ("AN  - 123\nDB  - CINAHL", None),
        ("AN  - 623456789\nDB  - Embase\nMedline", None),
        ("AB  - A reply to PMID: 123", None),
    ],
)
def test_where_ris_holds_a_pmid(read, lines, pmid):
    assert read(f"TY  - JOUR\nTI  - A title\n{lines}\nER  - \n")["pmid"].to_pylist() == [pmid]


def test_a_publication_type_marks_a_retracted_article(read):
    types = ["Journal Article; Retracted Publication", "Retracted", "Retraction of Publication", ""]
    sheet = "title,Document Type\n" + "".join(f"Title {n},{kind}\n" for n, kind in enumerate(types))
    assert read(sheet)["retracted"].to_pylist() == [True, True, False, False]
    assert read("TY  - JOUR\nTI  - A\nM3  - Retracted\nER  - \n")["retracted"].to_pylist() == [True]


def test_ris_text_runs_over_lines_and_labels_come_from_screening_notes(read):
    text = "DB: X\nTY  - JOUR\nT1  - A\ntitle\nN2  - One.\nN2  - Two.\nN1  - ASReview_irrelevant\nER  -"
    assert read(text).select(["title", "abstract", "label"]).to_pylist() == [
        {"title": "A title", "abstract": "One. Two.", "label": 0}
    ]


@pytest.mark.parametrize(
    "middle", ["TY  - JOUR\nTI  - B\n", "TY  - JOUR\nTI  - B\nTY  - JOUR\nTI  - C\nER  - \n"]
)
def test_a_ris_record_without_its_end_is_named(read, middle):
    with pytest.raises(InputError, match="record 2: has no ER line"):
        read(f"TY  - JOUR\nTI  - A\nER  - \n{middle}")


def test_ris_output_suits_reference_managers_and_reads_back(read, tmp_path):
    documents = read(
        "pmid,title,abstract,Authors,year,pages,doi,Mine\n"
        '5,"A title\nER  - ",Text.,"Example AB, Sample C.",2020,1-9,10.1/a,kept\n,No PMID,,,,,,\n'
    )
    scored = with_results(documents, {"score": [0.91234, 0.1], "relevant": [True, False]})
    write_tables([scored], scored.schema, Location.parse(tmp_path / "out.ris"))
    first, second = rispy.load(tmp_path / "out.ris", encoding="utf-8")
    assert first["authors"] == ["Example, A.B.", "Sample, C."]
    assert (first["title"], first["start_page"], first["year"]) == ("A title ER -", "1", "2020")
    assert first["notes"] == ["ppi-spark score: 0.9123 (relevant)"]
    assert first["custom8"] == "Mine: kept"
    assert "accession_number" not in second
    assert (
        read_documents([Location.parse(tmp_path / "out.ris")], Counter())["record_id"]
        == documents["record_id"]
    )


def test_real_nbib_and_ris_of_one_search_agree(data):
    nbib, ris = (
        read_documents(
            [Location.parse(data / "medline" / "formats" / kind / f"blue-light.{kind}")], Counter()
        )
        for kind in ("nbib", "ris")
    )
    abstracts = dict(zip(ris["pmid"].to_pylist(), ris["abstract"].to_pylist(), strict=True))
    shared = [row for row in nbib.to_pylist() if row["pmid"] in abstracts]
    assert len(shared) > 50
    assert all(str(row["abstract"]).split() == str(abstracts[row["pmid"]]).split() for row in shared)


def test_nbib_s_other_abstract_stands_in_if_it_is_in_english(tmp_path):
    (tmp_path / "a.nbib").write_text(
        "PMID- 1\nTI  - A\nOAB - Autre.\nOABL- fre\nOAB - Other.\nOABL- eng\n\n"
        "PMID- 2\nTI  - B\nOAB - Autre.\nOABL- fre\n\nPMID- 3\nTI  - C\nAB  - Own.\nOAB - Other.\n"
    )
    documents = read_documents([Location.parse(tmp_path / "a.nbib")], Counter())
    assert documents["abstract"].to_pylist() == ["Other.", None, "Own."]

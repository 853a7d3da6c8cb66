import pyarrow as pa
import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.own_pmids import linked_pmids
from ppi_spark.formats.tables.columns import find_column, parse_labels, parse_pmids
from ppi_spark.formats.tables.dates import parse_days


def place(row):
    return f"row {row}"


@pytest.mark.parametrize(
    "spelling",
    [
        *("12345678", " 12345678.0", "PMID: 12345678", "pubmed:12345678", "１２３４５６７８", 12345678.0),
        *("12,345,678", "12.345.678", "12\u00a0345\u00a0678", "1.2345678E+07"),
        "https://www.ncbi.nlm.nih.gov/pubmed/12345678",
    ],
)
def test_pmid_spellings(spelling):
    assert parse_pmids(pa.array([spelling, None]), place).to_pylist() == [12345678, None]


def test_words_for_no_pmid():
    assert parse_pmids(pa.array(["n/a", "NaN", "0", "#N/A"]), place).null_count == 4
    assert parse_pmids(pa.array([float("nan"), 5.0]), place).to_pylist() == [None, 5]


@pytest.mark.parametrize("wrong", ["1.23E+07", "PMC1234567", "12.5", "-5", "12; 13", "10.1000/1", "9" * 12])
def test_what_is_not_surely_a_pmid_is_refused_with_its_row(wrong):
    with pytest.raises(InputError, match="row 1: "):
        parse_pmids(pa.array(["1", wrong]), place)


def test_a_note_gives_a_pmid_only_if_it_names_just_one():
    notes = ["PMID: 5 | PMCID: PMC6", "Comment on PMID: 5 and PMID: 6", "PMCID: PMC6", None]
    notes += ["follow-up of PMID: 111", "See https://pubmed.ncbi.nlm.nih.gov/111/", "Read in May. PMID: 7"]
    assert linked_pmids(pa.array(notes)).to_pylist() == [5, None, None, None, None, None, 7]


@pytest.mark.parametrize(
    "labels",
    [
        [1, 0, None],
        [1.0, -1.0, float("nan")],
        [True, False, None],
        ["Yes", "NO", ""],
        ["TRUE", "false", "n/a"],
        ["relevant", "Not relevant", "maybe"],
        ["include", "exclude", " "],
        ["accept", "reject", "?"],
    ],
)
def test_label_spellings(labels):
    assert parse_labels(pa.array(labels), place).to_pylist() == [1, 0, None]


@pytest.mark.parametrize("labels", [["1", "2"], ["0", "-1"], ["1", "0.5"]])
def test_a_doubtful_label_is_refused_with_its_row(labels):
    with pytest.raises(InputError, match="row 1: "):
        parse_labels(pa.array(labels), place)


def test_the_earliest_alias_wins_whatever_its_case():
    assert find_column(["Entrez_UID", " PubMed ID"], ["pmid", "pubmed id", "entrez uid"]) == " PubMed ID"


@pytest.mark.parametrize(
    ("texts", "days"),
    [
        (
            ["2024/3/15", "15 March 2024", "Mar 15, 2024", "2024 Mar 15", "2024-03-15T10:00"],
            ["2024-03-15"] * 5,
        ),
        (["15/03/2024", "01/02/2024"], ["2024-03-15", "2024-02-01"]),
        (["03/15/2024", "01/02/2024"], ["2024-03-15", "2024-01-02"]),
        (["01/02/2024", "2.2.2024", "Mar 2024", "2024"], ["None", "2024-02-02", "None", "None"]),
    ],
)
def test_a_day_is_read_unless_it_could_be_two(texts, days):
    assert [str(day) for day in parse_days(pa.array(texts)).to_pylist()] == days

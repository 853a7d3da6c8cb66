"""Exports and gene lists as other programs and locales save them. All are made up."""

from collections import Counter

import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.databases.gene_lists import read_gene_list
from ppi_spark.formats.reading import read_documents
from ppi_spark.storage import Location

RECORDS = {
    "ris": "TY  - JOUR\nTI  - One\nER  - \n",
    "nbib": "PMID- 7\nTI  - Two\n",
    "enw": "%0 Journal Article\n%T Three\n",
    "bibtex": "@article{a,\ntitle = {Four}}\n",
}


@pytest.fixture
def save(tmp_path):
    def saved(text):
        (tmp_path / "a").write_text(text, "utf-8")
        return str(tmp_path / "a")

    return saved


def articles(path):
    return read_documents([Location.parse(path)], Counter()).to_pylist()


@pytest.mark.parametrize(("first", "second"), [(a, b) for a in RECORDS for b in RECORDS if a != b])
def test_two_formats_in_one_file_lose_no_record(save, first, second):
    with pytest.raises(InputError, match="changes to another format"):
        articles(save(f"{RECORDS[first]}\n{RECORDS[second]}"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TY  - JOUR,,\nTI  - One,,\nER  - ,,\n", "a spreadsheet"),
        ('PMID- 7\nTI  - One\n"AB  - It binds, we show."\n', "a spreadsheet"),
        ("{\\rtf1\nTY  - JOUR\\par\nTI  - One\\par\nER  - \\par\n}", "a word processor"),
        ('{"title": {"0": "One", "1": "Two"}}', "one object for each article"),
        ('{"title": ["One", "Two"], "pmid": [7, 8]}', "one object for each article"),
        ("Scopus\n\nLi X, Ti\nOne\nABSTRACT: It binds.\n", "not an article each"),
    ],
)
def test_what_would_be_misread_is_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        articles(save(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Titel;Résumé;Jahr\nOne;It binds.;2020\n", {"abstract": "It binds.", "year": 2020}),
        ('"pmid"\t"title"\n"1"\t7\t"One"\n', {"pmid": 7}),
        ("| title |\n|---|\n| One |\n", {}),
        ("title,abstract\nOne,#NAME?\n", {"abstract": None}),
        ("title\n<![CDATA[One]]><!-- a remark -->\n", {}),
        (
            "longDBName,an,title,source,contributors,docTypes\nMEDLINE,7,One,Cell,Li X,Review\n",
            {"pmid": 7, "journal": "Cell", "authors": ["Li X"], "publication_types": ["Review"]},
        ),
        ('{"title": "One", "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/7"}}', {"pmid": 7}),
        (
            '{"title": "One", "externalIds": {"PubMed": "7"}, "journal": {"pages": "1"}}',
            {"pmid": 7, "journal": None},
        ),
        (
            '[{"title": "One", "container-title": "Cell", "issued": {"date-parts": [[2020, 1]]}}]',
            {"journal": "Cell", "year": 2020},
        ),
        (
            "@article{a,\ntitle={One},\nfile={a, b},\nABSTRACT={{\\textbeta}-actin, \\upalpha, $p<0.05$},\n}",
            {"abstract": "β-actin, α, p<0.05"},
        ),
    ],
)
def test_no_field_is_lost(save, text, expected):
    (article,) = articles(save(text))
    assert article == article | {"title": "One"} | expected


@pytest.mark.parametrize(
    "text",
    [
        "Gen\nTP53\nMDM2\n",
        "My genes\nTP53\nMDM2\n",
        "Up\tDown\nTP53\tMDM2\nNA\n",
        '[1] "TP53"\n[2] "MDM2"\n',
        "Bait\tPrey\tPreyGene\nFAS\tP04637\tTP53\nFAS\tQ00987\tMDM2\n",
    ],
)
def test_a_heading_is_no_gene(save, text):
    assert read_gene_list(save(text)) == ["TP53", "MDM2"]


def test_two_columns_of_genes_under_one_title_are_refused(save):
    with pytest.raises(InputError, match="could each be the genes"):
        read_gene_list(save("Gene,Gene\nTP53,MDM2\n"))


def test_long_bibtex_values_keep_their_text_and_their_lines(save):
    long = "It binds, as we show\nin this made-up abstract"
    text = f"@string{{j = {{{long}}}}}\n@article{{a, title = j, abstract = {{If x={{{long}}}.}}}}\n"
    (article,) = articles(save(text))
    assert article["abstract"] == f"If x={article['title']}." == f"If x={' '.join(long.split())}."
    with pytest.raises(InputError, match="line 5: a broken"):
        articles(save(text + "@article{b, title = {"))

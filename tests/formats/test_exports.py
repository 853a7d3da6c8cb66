"""The exports of databases and reference managers. The small ones here are made up."""

import csv
import lzma
from collections import Counter

import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.merging import DUPLICATES
from ppi_spark.formats.reading import read_documents
from ppi_spark.formats.tables.in_memory import documents_in
from ppi_spark.storage import Location

ARTICLE = {"pmid": 90000001, "title": "Abc1 binds Déf2", "abstract": "It does so in vitro.", "year": 2020}
ARTICLE |= {"journal": "J Made Up", "doi": "10.5555/a_1"}
RECORDS = {
    "RIS with one space": "TY - JOUR\nTI - {title}\nAB - {abstract}\nPM - {pmid}\nPY - {year}\n"
    "JO - {journal}\n"
    "DO - https://doi.org/{doi}\nER -\n",
    "Web of Science": "FN Clarivate\nVR 1.0\nPT J\nAU Example, A\nTI Abc1 binds\n   Déf2\nSO J Made\n   Up\n"
    "AB {abstract}\nPY {year}\nDI {doi}\nUT MEDLINE:{pmid}\nER\n\nEF\n",
    "Web of Science's table": "PT\tTI\tSO\tAB\tPY\tDI\tPM\nJ\t{title}\t{journal}\t{abstract}\t"
    "{year}\t{doi}\t{pmid}\t\n",
    "enw": "%0 Journal Article\n%T {title}\n%J {journal}\n%D {year}\n%R {doi}\n%M {pmid}\n%W NLM\n"
    "%X {abstract}\n",
    "RefWorks": "RT Journal Article\nSR Electronic\nT1 {title}\nJF {journal}\nYR {year}\nAB {abstract}\n"
    "DO {doi}\nPMID {pmid}\n",
    "Ovid": "Search Strategy:\n1 bind.mp. [mp=title, abstract, name]\n\n<1>\nDB  - Ovid MEDLINE(R)\n"
    "UI  - {pmid}\n"
    "TI  - {title}\nSO  - {journal}. 1(2):3-4, 2020 Jan.\nYR  - {year}\nDO  - {doi}\nAB  - It does so\n"
    "      in vitro.\nLink to the Ovid Full Text or citation: http://ovid.example/\n",
    "PMC": "\nPMC - PMC9\nPMID- {pmid}\nDP  - {year}\nTI  - {title}\nLID - {doi} [doi]\nAB  - {abstract}\n"
    "TA  - {journal}\n",
    "BibTeX": "Scopus\n@string{{j = {{{journal}}}}}\n@ARTICLE{{key,\n"
    " Title = {{{{Abc1}} binds D{{\\'e}}f2}},\n"
    ' abstract = "It does so\n \\textit{{in vitro}}.", journal = j, year = {year}, doi = {{10.5555/a\\_1}},\n'
    " funding_text 1={{A}}, funding_text 1={{B}}, pubmed_id={{{pmid}}}}}\n",
    "Europe PMC": "SOURCE,EXTERNAL_ID,DOI,PUBLICATION_YEAR,TITLE,JOURNAL,ABSTRACT\n"
    "MED,{pmid},{doi},{year},{title},{journal},{abstract}\n",
    "OpenAlex": "display_name,doi,publication_year,ids.pmid,primary_location.source.display_name,abstract\n"
    "{title},https://doi.org/{doi},{year},https://pubmed.ncbi.nlm.nih.gov/{pmid},{journal},{abstract}\n",
    "EBSCO": "Article Title,Journal Title,Publication Date,DOI,Abstract,PMID\n"
    '{title},{journal},="Jun{year}",{doi},{abstract},="{pmid}"\n',
    "a user's titles": "Title of paper;Abstract;Periodical Full;Pub Year;Item DOI;PMID\n"
    "{title};{abstract};{journal};{year};{doi};{pmid}\n",
}
ENDNOTE_XML = (
    "<xml><records><record><contributors><authors><author>Example, A.</author></authors><secondary-authors>"
    "<author>Editor, B.</author></secondary-authors></contributors><titles><title><style>Abc1 </style>"
    "<style>binds Déf2</style></title><secondary-title>{journal}</secondary-title></titles><dates>"
    "<year>{year}"
    "</year></dates><accession-num>{pmid}</accession-num><abstract>{abstract}</abstract>"
    "<electronic-resource-num>{doi}</electronic-resource-num>"
    "<remote-database-provider>NLM</remote-database-provider></record></records></xml>"
).format(**ARTICLE)


@pytest.fixture
def read(tmp_path):
    def from_content(content, tally=None):
        (tmp_path / "export").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_documents([Location.parse(tmp_path / "export")], Counter() if tally is None else tally)

    return from_content


def ris(*records):
    return "".join(f"TY  - JOUR\n{lines}\nER  - \n" for lines in records)


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("cp1252", "\r\n"), ("utf-16", "\r\n")])
def test_every_layout_gives_the_same_article(read, kind, encoding, line_end):
    text, tally = RECORDS[kind].format(**ARTICLE).replace("\n", line_end), Counter()
    assert read((text * 2).encode(encoding), tally).select(list(ARTICLE)).to_pylist() == [ARTICLE]
    assert +tally == {DUPLICATES: 1}


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
def test_endnote_xml(read, pack):
    documents = read(pack(ENDNOTE_XML.encode()))
    assert documents.select([*ARTICLE, "authors"]).to_pylist() == [ARTICLE | {"authors": ["Example, A."]}]


def test_latex_gives_pubmeds_text(read):
    abstract = r"NF-$\kappa$B and Ca$^{2+}$ in 5% or 6\% of R&D, p \textless{} 0.05, M\"uller, $5 or $6."
    documents = read(
        f"@article{{a, title={{A}}, abstract={{{abstract}}}, \n% mine\nauthor={{B, C. and D, E.}}}}"
    )
    assert (
        documents["abstract"][0].as_py() == "NF-κB and Ca2+ in 5% or 6% of R&D, p < 0.05, Müller, $5 or $6."
    )
    assert documents["authors"][0].as_py() == ["B, C.", "D, E."]


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        ("DB  - Ovid MEDLINE(R) <2020>\nID  - 123", 123),
        ("DB  - Ovid MEDLINE(R)\nAN  - 123\nID  - 4", 123),
        ("DB  - PubMed\nID  - 4", None),
        ("L2  - http://ovid.example/ovidweb.cgi?T=JS&D=medp&NEWS=N&AN=123", 123),
        ("L2  - http://ovid.example/ovidweb.cgi?T=JS&D=emed19&NEWS=N&AN=123", None),
        ("U1  - 123 [PMID]\nU1  - PMC9 [PMCID]", 123),
        ("C3  - PUBMED 123,EMBASE 456", 123),
        ("PM  - 123 (http://example.org/)", 123),
        ("M2  - PMID: 123", 123),
        ("UR  - https://example.org/?id=citation_1 https://europepmc.org/abstract/MED/123", 123),
        ("M1  - Sample, B. (2015). A cited paper. https://pubmed.ncbi.nlm.nih.gov/123", None),
        ("N1  - Cited By: 2\nReferences: Sample, B., A cited paper. PMID: 123", None),
        ("N1  - Comment in: J Made Up. 2017. PMID: 123", None),
    ],
)
def test_a_record_takes_only_its_own_pmid(read, lines, pmid):
    assert read(ris(f"TI  - A title\n{lines}"))["pmid"].to_pylist() == [pmid]


@pytest.mark.parametrize("tag", ["PY", "T2", "SP", "VL", "AU"])
def test_a_title_alone_does_not_make_two_records_one(read, tag):
    assert len(read(ris(*(f"TI  - Editorial\n{tag}  - {value}" for value in (1990, 1991, 1990))))) == 2


@pytest.mark.parametrize(
    "marked",
    [
        "<h4>Aim</h4>We saw <i>Na</i><sub>V</sub>1 bind &#946;-catenin.<h4>Results</h4>So p &lt; 0.05 & n>3.",
        '<jats:sec><jats:title>Aim</jats:title><jats:p id="a">We saw <jats:italic>NaV1</jats:italic> bind '
        "&beta;-catenin.</jats:p></jats:sec><jats:p>So p < 0.05 &amp; n>3.</jats:p>",
        "&lt;p&gt;We saw Na<inf>V</inf>1 bind &amp;#x3b2;-catenin.&lt;br/&gt;So p < 0.05 & n>3.&lt;/p&gt;",
    ],
)
def test_markup_gives_the_text_of_pubmeds_xml(read, marked):
    expected = ["We saw NaV1 bind β-catenin. So p < 0.05 & n>3."]
    assert read(ris(f"TI  - A\nAB  - {marked}"))["abstract"].to_pylist() == expected
    assert read(f"title\tabstract\nA\t{marked}")["abstract"].to_pylist() == expected
    assert documents_in([{"title": "A", "abstract": marked}])["abstract"].to_pylist() == expected


@pytest.mark.parametrize("text", ["a<b and c>d", "Apc<Min> mice,  p <0.05", "<LOD in R&D; &para", "<script>"])
def test_what_only_looks_like_markup_stays(read, text):
    assert read(f"title\n{text}")["title"].to_pylist() == [text]


def test_rayyans_reviewers_must_agree(read):
    votes = [
        '"A"=>"Included"',
        '"A"=>"Excluded", "B"=>"Excluded"',
        '"A"=>"Included", "B"=>"Excluded"',
        '"A"=>"Maybe"',
    ]
    export = ris(*(f"TI  - T{n}\nN1  - RAYYAN-INCLUSION: {{{vote}}}" for n, vote in enumerate(votes)))
    assert read(export)["label"].to_pylist() == [1, 0, None, None]
    assert read("title,asreview_label\nA,1\nB,0\nC,")["label"].to_pylist() == [1, 0, None]


@pytest.mark.parametrize(
    "quoted", ["TY  - JOUR\nTI  - B\nER  - ", "PMID- 5", "@article{a, title={B}, year=1}"]
)
def test_a_table_may_quote_a_record(read, quoted):
    assert read(f'My hits\ntitle,abstract\nA,"It says\n{quoted}"\n')["title"].to_pylist() == ["A"]


@pytest.mark.parametrize(
    "content",
    [
        "1. J Made Up. 2020;1:1-9.\n\nA title.\n\nExample A.\n\nAn abstract.\n\nPMID: 123\n",
        "1: Example A. A title. J Made Up. 2020. PMID: 123.\n",
        "A paper\nExample A\n\nAbstract\nIt binds.\nIntroduction\nMore.\n",
        "Title:\nA title\nAuthors:\nExample A\nAbstract:\nIt binds.\n",
        '"TITLE","A title"\n"AUTHOR NAMES","Example A"\n"ABSTRACT","It binds."\n',
        "XY  - 1\nAB  - \nAD  - A place\nZZ  - More\n",
        "<html><body>Too many requests</body></html>",
        '{"name": "A"}',
    ],
)
def test_an_unknown_layout_is_refused_with_what_to_export(read, content):
    with pytest.raises(InputError, match=r"Citation manager.*RIS"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("PT J\nTI A\nER\nPT J\nTI B", "record 2: has no ER line"),
        ("@article{a, title={A}}\n@article{b, title={B {, year=1}", "line 2: a broken BibTeX entry"),
        (ENDNOTE_XML[:-20], "broken XML"),
        (f"%0 Book\n%T {'x' * (1 + 2**20)}", "record 1: the title is over the limit"),
    ],
    ids=range(4),
)
def test_a_broken_export_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_real_exports_give_their_counts(data):
    with (data / "exports/index.tsv").open() as index:
        files = [row for row in csv.DictReader(index, delimiter="\t") if row["with_abstract"].isdecimal()]
    assert len(files) > 40
    for file in files:
        documents = read_documents(
            [Location.parse(data / "exports" / file["file"])], tally := Counter(), False
        )
        assert len(documents) + tally[DUPLICATES] == int(file["records"]), file
        assert all(documents["title"].to_pylist()), file
        if not tally[DUPLICATES]:
            assert len(documents["abstract"].drop_null()) == int(file["with_abstract"]), file

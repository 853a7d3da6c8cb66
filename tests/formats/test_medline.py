"""The MEDLINE reader, against lxml and on made-up records."""

import contextlib
import gzip
import io
import re
from collections import Counter
from datetime import date
from xml.sax.saxutils import escape

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree
from made_up import article_set, deletion, record

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.medline import NO_PMID, stream_medline
from ppi_spark.formats.xml import stream

PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)


def read(xml, tally=None):
    tables = stream_medline(io.BytesIO(xml), "test.xml", Counter() if tally is None else tally)
    return [row for table in tables for row in table.to_pylist()]


def one(*arguments, **more):
    [row] = read(article_set(record(1, *arguments, **more)))
    return row


def texts(element, path):
    found = (re.sub(r"[ \t\r\n]+", " ", node.xpath("string()")).strip(" ") for node in element.xpath(path))
    return [text for text in found if text]


def abstract(sections):
    text = " ".join(sections)
    words = "".join(filter(str.isalnum, text.lower()))
    return None if words in ("", "na", "noabstract", "noabstractavailable", "notavailable") else text


def reference(xml):
    """The plain, slow way."""
    for child in etree.fromstring(xml, PARSER).xpath("*"):
        if child.tag == "DeleteCitation":
            yield from ({"pmid": int(pmid), "deleted": True} for pmid in texts(child, "PMID"))
            continue
        [citation] = child.xpath("self::MedlineCitation | MedlineCitation | BookDocument")
        [article] = citation.xpath("Article | self::BookDocument")
        titles = texts(article, "ArticleTitle")
        real = [title for title in titles if title.lower().strip("[].") != "not available"]
        titles = real + texts(article, "VernacularTitle") + titles + texts(article, "Book/BookTitle") + [""]
        dois = texts(child, "*/ArticleIdList/ArticleId[@IdType='doi']")
        dois += texts(article, "(. | Book)/ELocationID[@EIdType='doi'][not(@ValidYN='N')]")
        dates = texts(article, "(Journal/JournalIssue | Book)/PubDate/*[self::Year or self::MedlineDate]")
        authors = article.xpath("(. | Book)/AuthorList[not(@Type='editors')]/Author[not(@ValidYN='N')]")
        english = texts(citation, "OtherAbstract[not(@Language!='eng')]/AbstractText")
        yield {
            "pmid": int(citation.findtext("PMID")),
            "version": int(citation.find("PMID").get("Version", 1)),
            "title": titles[0],
            "abstract": abstract(texts(article, "Abstract/AbstractText")) or abstract(english),
            "year": int(re.search(r"\d{4}", dates[0])[0]),
            "doi": dois[0] if dois else None,
            "pmc": next(iter(texts(child, "*/ArticleIdList/ArticleId[@IdType='pmc']")), None),
            "authors": [
                " ".join(texts(author, "LastName | CollectiveName | Initials")) for author in authors
            ],
            "languages": texts(article, "Language"),
            "publication_types": texts(article, "PublicationType | PublicationTypeList/PublicationType"),
            "mesh": texts(citation, "MeshHeadingList/MeshHeading/DescriptorName"),
            "deleted": False,
        }


def assert_same_as_lxml(xml):
    rows = read(xml)
    for row, expected in zip(rows, reference(xml), strict=True):
        assert {name: row[name] for name in expected} == expected
    return len(rows)


def test_every_real_file_reads_as_lxml_reads_it(data):
    folders = data / "medline" / "nlm", data / "medline" / "efetch"
    files = [file for folder in folders for file in folder.rglob("*.xml*") if file.suffix != ".md5"]
    rows = sum(
        assert_same_as_lxml(gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes())
        for file in files
    )
    assert len(files) == 98
    assert rows > 38_658


PLAIN = st.text(
    st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"]) | st.sampled_from(" \n\t<&>]'\"")
)
PIECE = st.one_of(
    PLAIN.map(escape),
    PLAIN.map(lambda text: "".join(f"&#x{ord(c):X};" if ord(c) % 2 else f"&#{ord(c)};" for c in text)),
    PLAIN.map(lambda text: f"<![CDATA[{text.replace(']]>', '')}]]>"),
    st.sampled_from(
        [
            "<!-- a <b> -->",
            "<?note a>b ?>",
            "<br/>",
            "<br />",
            f"<{'n' * 64}>  </{'n' * 64}>",
            "&quot;&apos;",
            "<![CDATA[]]>",
        ]
    ),
)
MARKUP = st.recursive(
    PIECE,
    lambda inner: st.lists(inner, max_size=3).map(
        lambda parts: f'<i a=\'>"/\' b = "&lt;">{"".join(parts)}</i >'
    ),
)


@given(st.lists(st.lists(MARKUP, max_size=4).map("".join), min_size=1, max_size=3), st.integers(1, 300))
def test_any_markup_at_any_chunk_size(fragments, chunk):
    xml = article_set(*(record(n + 1, text, text) for n, text in enumerate(fragments)), deletion(7, 8))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "CHUNK_BYTES", chunk)
        patch.setattr(stream, "BATCH_BYTES", 100)
        assert_same_as_lxml(xml)


SAMPLE = article_set(record(1, "a <i x='1'>&amp;&#955;</i><![CDATA[<]]><!--c-->"), deletion(2))


@settings(max_examples=600)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(SAMPLE)),
            st.integers(0, 9),
            st.binary(max_size=2)
            | st.sampled_from([b"<", b">", b"&", b"'", b"/", b"<!", b"<![", b"]]>", b"<?"]),
        ),
        min_size=1,
        max_size=3,
    )
)
@example([(len(SAMPLE) - 3, 9, b"")])
def test_damaged_input_is_read_or_refused_and_never_crashes(edits):
    xml = bytearray(SAMPLE)
    for at, cut, inserted in edits:
        xml[at : at + cut] = inserted
    with contextlib.suppress(InputError):
        assert len(read(bytes(xml))) <= 2


def test_every_cut_off_file_is_refused():
    for size in range(len(SAMPLE.rstrip())):
        with pytest.raises(InputError, match=r"test\.xml"):
            read(SAMPLE[:size])


def test_inline_markup_keeps_all_text_and_spaces():
    row = one(
        "Loss of <i>ABC1</i> lowers Ca<sup>2+</sup>",
        "<i>a</i> <i>b</i></AbstractText><AbstractText/><AbstractText>c",
    )
    assert (row["title"], row["abstract"]) == ("Loss of ABC1 lowers Ca2+", "a b c")


@pytest.mark.parametrize(
    ("published", "expected"),
    [
        ("<MedlineDate>Winter 2016-2017</MedlineDate>", date(2016, 1, 1)),
        ("<MedlineDate>1998 Dec-1999 Jan</MedlineDate>", date(1998, 12, 1)),
        ("<Year>2020</Year><Month>Feb</Month><Day>31</Day>", date(2020, 2, 29)),
        ("<Year>1865</Year><Month>07</Month><Day>4</Day>", date(1865, 7, 4)),
        ("<Year>2019</Year><Season>Jul-Aug</Season>", date(2019, 7, 1)),
        ("<Year>2019</Year><Season>Summer</Season>", date(2019, 1, 1)),
        ("", None),
    ],
)
def test_dates(published, expected):
    [row] = read(article_set(record(1).replace("<Year>2026</Year>", published)))
    assert (row["published"], row["year"]) == (expected, expected and expected.year)


@pytest.mark.parametrize("title", ["", "[Not Available]."])
def test_vernacular_title_stands_in(title):
    xml = record(1, title).replace("</Article>", "<VernacularTitle>Über Zellen</VernacularTitle></Article>")
    assert read(article_set(xml))[0]["title"] == "Über Zellen"


@pytest.mark.parametrize("marks", ['EIdType="doi" ValidYN="N"', 'ValidYN="N" EIdType="doi"'])
def test_what_nlm_marks_as_invalid_is_left_out(marks):
    [row] = read(
        article_set(
            f"""<MedlineCitation><PMID>1</PMID><Article>
            <ELocationID {marks}>10.1/wrong</ELocationID><ELocationID EIdType="doi">10.1/right</ELocationID>
            <AuthorList><Author ValidYN="Y"><LastName>Example</LastName></Author>
            <Author ValidYN="N"><LastName>Exmaple</LastName></Author></AuthorList>
            </Article></MedlineCitation>"""
        )
    )
    assert (row["doi"], row["authors"]) == ("10.1/right", ["Example"])


def test_links():
    assert one(links=[("RetractionIn", "Made-up Lett", 9)])["retracted"]
    assert one(links=[("RetractedandRepublishedIn", "Made-up Lett", 9)])["retracted"]
    assert not one(links=[("RetractedandRepublishedFrom", "Made-up Lett", 9)])["retracted"]
    assert one(types=["Retracted Publication"])["retracted"]
    assert not one(types=["Retraction of Publication"], links=[("RetractionOf", "Made-up Lett", 9)])[
        "retracted"
    ]
    assert one(links=[("UpdateOf", "bioRxiv. 2025 Jan 1", 9)])["preprint_pmid"] == 9
    assert one(links=[("UpdateOf", "Cochrane Database Syst Rev. 2020", 9)])["preprint_pmid"] is None
    assert one(types=["Preprint"], links=[("UpdateIn", "Made-up Lett", 9)])["paper_pmid"] == 9
    assert one(links=[("UpdateIn", "Made-up Lett", 9)])["paper_pmid"] is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_encodings(encoding):
    xml = (
        article_set(record(1, "Größe"))
        .decode()
        .replace('"1.0"', f'"1.0" encoding="{encoding.removesuffix("-sig")}"')
    )
    assert read(xml.encode(encoding))[0]["title"] == "Größe"


@pytest.mark.parametrize("declared", ["UTF-16", "zlib", "no-such"])
def test_a_declared_encoding_that_cannot_be_right_is_ignored(declared):
    xml = article_set(record(1, "Größe")).replace(b'"1.0"', f'"1.0" encoding="{declared}"'.encode())
    assert read(xml)[0]["title"] == "Größe"


def test_documents_saved_one_after_another():
    xml = article_set(record(1)) + b"<PubmedArticleSet/>" + article_set(record(2))
    assert [row["pmid"] for row in read(xml)] == [1, 2]


def test_an_element_without_a_pmid_is_counted():
    tally = Counter()
    assert len(read(article_set("<Error>busy</Error>", record(1)), tally)) == 1
    assert tally[NO_PMID] == 1


@pytest.mark.parametrize(
    ("title", "message"),
    [
        ("&secret;", "line 5: a stray &"),
        ("<i>a</b>", "line 5: an end tag does not match"),
        ("<i>" * 300 + "</i>" * 300, "nested more than 256"),
        ("\x00", "control character"),
    ],
)
def test_faults_name_their_line(title, message):
    xml = article_set(record(1), record(2, title))
    xml = xml.replace(b"?>\n", b'?>\n<!DOCTYPE PubmedArticleSet [<!ENTITY secret "boo">]>\n')
    with pytest.raises(InputError, match=message):
        read(xml)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"TITLE", b"<![ a word that would be lost ]]>"),
        (b"TITLE", b"<![CDATA[a block of \0\0\0]]>"),
        (b"TITLE", b"<!- lost -->"),
        (b"TITLE", b"<!-- left open, so this is lost <!-- another -->"),
        (b"TITLE", b"<? lost ?>"),
        (b"TITLE", b"a dose <5/>"),
        (b'Version="1"', b'Version="1" Version="2"'),
        (b'Version="1"', 'Vers\u2028ion="2"'.encode()),
        (b'Version="1"', b'Version="1" Note="\xff"'),
        (b"?>", b">"),
        (b"?>", b"?><!-- left open"),
    ],
)
def test_a_fault_that_could_hide_a_value_is_refused(old, new):
    first = article_set(record(1, "TITLE")).replace(old, new, 1)
    with pytest.raises(etree.XMLSyntaxError):
        etree.fromstring(first, PARSER)
    with pytest.raises(InputError, match=r"test\.xml, line"):
        read(first + b"<!-- The next file -->" + article_set(record(2)))


@pytest.mark.parametrize(
    ("own", "language", "expected"),
    [
        ("Own.", "", "Own."),
        ("", "", "Other."),
        ("", 'Language="eng"', "Other."),
        ("", 'Language="ger"', None),
    ],
)
def test_another_abstract_in_english_stands_in(own, language, expected):
    others = (
        '<OtherAbstract Language="fre" Type="Publisher"><AbstractText>Autre.</AbstractText></OtherAbstract>'
        f'<OtherAbstract Type="PIP" {language}><AbstractText>Other.</AbstractText></OtherAbstract>'
    )
    xml = record(1, "A title", own).replace("</Article>", f"</Article>{others}")
    assert read(article_set(xml))[0]["abstract"] == expected


def test_bytes_that_are_not_utf8():
    with pytest.raises(InputError, match="line 3: text that is not utf-8"):
        read(article_set(record(1, "XX")).replace(b"XX", b"\xe9e"))


@pytest.mark.parametrize("gap", [1, 32, 64])
def test_the_halves_of_a_character_do_not_join_across_plain_text(gap):
    for shift in range(32):
        with pytest.raises(InputError, match="text that is not utf-8"):
            read(article_set(record(1, "XX")).replace(b"XX", b"a" * shift + b"\xc3" + b"a" * gap + b"\xa9"))


def test_tags_that_end_alike_are_not_taken_for_one_another():
    start = '<Author Note="the same long beginning" ValidYN='
    marks = ['"Y" End="the same ending"', '"N" End="the same ending"'] * 2
    authors = "".join(f"{start}{mark}><LastName>{n}</LastName></Author>" for n, mark in enumerate(marks))
    article = f"<Article><AuthorList>{authors}</AuthorList></Article>"
    xml = f"<MedlineCitation><PMID>1</PMID>{article}</MedlineCitation>"
    assert read(article_set(xml))[0]["authors"] == ["0", "2"]


def test_a_pmid_must_be_a_number():
    with pytest.raises(InputError, match="the PMID '12a' is not a number"):
        read(article_set(record("12a")))


def test_a_record_has_one_pmid():
    with pytest.raises(InputError, match="PMID 2 is the second of its record"):
        read(article_set(record(1).replace("</PMID>", "</PMID><PMID>2</PMID>")))


def test_a_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(stream, "MAX_RECORD_BYTES", 2 << 20)
    with pytest.raises(InputError, match="line 3: a record is over the limit of 2 MB"):
        read(article_set(record(1, "a" * (9 << 20))))

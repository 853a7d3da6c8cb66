import gzip
import io
import json
import re
import tarfile

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from made_up import article_set, record
from made_up_jats import DOCTYPE, STUDY, article, cite, figure, section

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.full_text import jats, spool
from ppi_spark.formats.full_text.jats import parse_jats
from ppi_spark.formats.full_text.labels import licence_of, section_of, tidy_label
from ppi_spark.formats.full_text.passages import flat_passages, with_passages
from ppi_spark.formats.reading import read_documents, stream_articles
from ppi_spark.storage import Location


def passages(xml):
    (row,) = parse_jats(xml.encode(), "a.xml").to_pylist()
    return [tuple(passage.values()) for passage in row["passages"]]


def read(tmp_path, files, tally=None):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return pa.concat_tables(stream_articles([Location.parse(tmp_path)], Tally() if tally is None else tally))


def package(**members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(f"PMC000xxxxxx/{name.replace('_', '.')}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (f"It binds BRCA1{cite(12)}.", "It binds BRCA1 [12]."),
        (f"BRCA1<sup>{cite(1)},{cite(3)}–{cite(5)}</sup> binds", "BRCA1 [1,3–5] binds"),
        (f"BRCA1{cite('<sup>12</sup>')}and", "BRCA1 [12] and"),
        (f"It binds BRCA1.<sup>{cite(12)}</sup> Next", "It binds BRCA1 [12]. Next"),
        (f"BRCA1 [{cite(1)}, {cite(2)}] and BARD1 ({cite(3)}).", "BRCA1 [1,2] and BARD1 [3]."),
        (f"BRCA1 {cite('[1]')}, {cite('[2]')}.", "BRCA1 [1,2]."),
        (f"Li et al.{cite(4)} saw it", "Li et al. [4] saw it"),
        (f"BRCA1 ({cite('Li et al., 2004')}, {cite(2005)}).", "BRCA1 (Li et al., 2004, 2005)."),
        (f"BRCA1{cite('Li 2004')}", "BRCA1 Li 2004"),
        ('BRCA1<xref ref-type="fn" rid="f">2</xref> and Ca<sup>2+</sup>', "BRCA1 and Ca2+"),
        ("<italic>a</italic> <italic>b</italic>\n\t c<!-- no --><?page 2?>", "a b c"),
        ("TGF-&beta; &amp; &#x3ba;B", "TGF-β & κB"),
        (
            "K<inline-formula><tex-math>\\usepackage{x}</tex-math><mml:math><mml:mi>d</mml:mi>"
            "<mml:annotation>\\mathrm</mml:annotation></mml:math></inline-formula> is"
            "<disp-formula><mml:math><mml:mn>1</mml:mn></mml:math></disp-formula>low",
            "Kd is low",
        ),
    ],
)
def test_the_text_of_a_paragraph(written, text):
    assert passages(DOCTYPE + article(f"<p>{written}</p>")) == [("other", None, text)]


def test_passages_keep_their_section_and_label_and_leave_out_references_and_reviews():
    cells = "<table><tr><td><p>x</p></td></tr></table>"
    table = f"<table-wrap><label>Table 1</label><caption><p>Strains.</p></caption>{cells}</table-wrap>"
    body = "<p>Opening.</p><sec><title>2. Results</title>" + section(
        "Methods of escape",
        f"Before{figure('FIG. S2', 'Title', 'Legend.')}after.",
        f"{table}<list><list-item><p>Item</p></list-item></list>",
    )
    back = (
        "<back><ack><p>Thanks</p></ack><ref-list><ref-list><p>Inner</p></ref-list><p>Cited</p></ref-list></back>"
        f"<floats-group>{figure('Figure 3', 'Floating', 'Too.')}</floats-group>"
        "<sub-article><body><p>Reviewer</p></body></sub-article>"
    )
    assert passages(article(f"{body}</sec>", back=back)) == [
        ("introduction", None, "Opening."),
        ("results", None, "2. Results"),
        ("results", None, "Methods of escape"),
        ("results", None, "Before after."),
        ("figure", "Figure S2", "Title. Legend."),
        ("table", "Table 1", "Strains."),
        ("results", None, "Item"),
        ("figure", "Figure 3", "Floating. Too."),
    ]


@pytest.mark.parametrize(
    ("tidy", "written", "expected"),
    [
        (section_of, "III. Results and Discussion", "results"),
        (section_of, "STAR★Methods", "methods"),
        (section_of, "Patients and methods", "methods"),
        (section_of, "EXPERIMENTAL PROCEDURES", "methods"),
        (section_of, "Experimental evolution of yeast", None),
        (section_of, "Concluding remarks", "discussion"),
        (tidy_label, "S3 Fig", "Figure S3"),
        (tidy_label, "Supplementary Table 2.", "Table S2"),
        (tidy_label, "Figure 1 - Figure Supplement 2.", "Figure 1—figure supplement 2"),
        (tidy_label, "Extended Data Fig. 4 |", "Extended Data Figure 4"),
        (licence_of, "See http://creativecommons.org/licenses/by-nc/2.5/", "CC BY-NC 2.5"),
        (licence_of, "https://creativecommons.org/publicdomain/zero/1.0/", "CC0"),
        (licence_of, "a Creative Commons Attribution Non-Commercial License", "CC BY-NC"),
        (licence_of, "Creative Commons Attribution. It bars no one, but not for commercial use.", "CC BY-NC"),
        (licence_of, "CC BY. It does not allow commercial use or derivative works.", "CC BY-NC-ND"),
        (licence_of, "All rights\n reserved", "All rights reserved"),
    ],
)
def test_publishers_spellings(tidy, written, expected):
    assert tidy(written) == expected


def test_the_front_matter_reads_as_medline_does():
    meta = (
        '<contrib-group><contrib contrib-type="author"><name><surname>Roe</surname><given-names>Jo-Ann B.'
        "</given-names></name></contrib>"
        '<contrib contrib-type="editor"><name><surname>Ed</surname></name></contrib>'
        '</contrib-group><pub-date pub-type="epub"><day>31</day><month>2</month><year>2024</year></pub-date>'
        '<permissions><license xlink:href="https://creativecommons.org/licenses/by/4.0/"/></permissions>'
        '<abstract abstract-type="graphical"><p>A picture.</p></abstract>'
    )
    (row,) = parse_jats(article(meta=meta, pmid=7, pmc=123).encode(), "a.xml").to_pylist()
    assert (row["record_id"], row["pmc"], row["authors"]) == (7, "PMC123", ["Roe JAB"])
    assert (str(row["published"]), row["licence"]) == ("2024-02-29", "CC BY 4.0")
    assert (row["abstract"], row["passages"]) == ("Cells grew.", None)


BARE = STUDY.removeprefix(DOCTYPE)


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "\ufeff" + STUDY.replace("><", ">\r\n<")},
        {"a.xml": STUDY.replace('"1.0"', '"1.0" encoding="UTF-16"').encode("utf-16")},
        {"a.xml": f"\n<!-- saved -->{BARE}"},
        {"a.xml.gz": gzip.compress(f"<pmc-articleset>{BARE}{BARE}</pmc-articleset>".encode())},
        {"a.xml": f'<OAI-PMH xmlns="urn:oai"><metadata>{BARE}</metadata></OAI-PMH>'},
        {"a.tar.gz": package(PMC1_nxml=STUDY, PMC1_jpg="")},
        {"PMC1.1/PMC1.1.xml": STUDY, "PMC1.1/PMC1.1.json": "{", "PMC1.1/data.csv": "title\nx"},
    ],
    ids=["text", "utf-16", "comment", "set", "oai", "package", "bucket"],
)
def test_every_wrapping_gives_the_same_row(tmp_path, files):
    assert read(tmp_path, files).to_pylist() == parse_jats(STUDY.encode(), "a.xml").to_pylist()


def test_a_set_is_cut_at_any_block(monkeypatch):
    content = f"<pmc-articleset>\n{''.join(article('<p>x</p>', pmid=n) for n in (1, 2, 3))}</pmc-articleset>"
    for size in (7, 100, 333):
        monkeypatch.setattr(jats, "_BLOCK_BYTES", size)
        assert parse_jats(content.encode(), "a.xml")["pmid"].to_pylist() == [1, 2, 3]


@pytest.mark.parametrize("ids", [{"pmid": 5}, {"pmcid": "PMC50"}, {"doi": "10.1000/ABC"}])
def test_a_full_text_joins_its_record_and_counts_once(tmp_path, ids):
    listed = '<ArticleId IdType="doi">10.1000/abc</ArticleId><ArticleId IdType="pmc">PMC50</ArticleId>'
    cited = record(5).replace(
        "</PubmedArticle>",
        f"<PubmedData><ArticleIdList>{listed}</ArticleIdList></PubmedData></PubmedArticle>",
    )
    files = {"a.xml": article_set(cited), "b.xml": article("<p>Body.</p>", **ids), "c.xml": article(**ids)}
    (row,) = read(tmp_path, files).to_pylist()
    assert (row["record_id"], row["title"][:7], row["passages"][0]["text"]) == (5, "Walking", "Body.")
    assert "passages" not in read_documents([Location.parse(tmp_path)], Tally()).column_names


def test_the_abstracts_of_a_supplement_stay_apart(tmp_path):
    assert len(read(tmp_path, {f"{n}.xml": article(title=f"Talk {n}", doi="10.1/s") for n in "ab"})) == 2


def test_passages_come_back_from_the_spool_and_from_flat_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(spool, "_BATCH_BYTES", 1)
    files = {f"{n}.xml": article(f"<p>{n}</p>" * (n - 1), pmid=9 - n) for n in (1, 2, 3)}
    articles = read(tmp_path, files)
    assert flat_passages(articles)["text"].to_pylist() == ["2", "3", "3"]
    assert with_passages(articles.drop_columns("passages"), flat_passages(articles)).equals(articles)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (article("<sec>" * 300 + "</sec>" * 300), "nested more than 256 deep"),
        (article("<p>" + "long " * 900_000 + "</p>"), "over the limit of 4,000,000 characters"),
        (article("<p>x</p>" * 4_500_000), "over the limit of 32 MB"),
        (STUDY[:-30], "cut off"),
        (f"<pmc-articleset>{BARE}", "cut off"),
        (DOCTYPE + article("\n<p>a</b>"), "line 4: broken XML"),
        ("<article><h1>A web page</h1></article>", "not JATS"),
        ("<pmc-articleset><Reply error='none'/></pmc-articleset>", "holds no JATS"),
    ],
    ids=["deep", "long", "large", "cut", "set cut", "broken", "html", "empty"],
)
def test_a_refusal_names_the_file_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"^a.xml.*{cause}"):
        parse_jats(content.encode(), "a.xml")


def test_the_deepest_article_that_parses_is_read():
    nested = "<p>a<list><list-item>" * 84 + "</list-item></list></p>" * 84
    assert len(passages(article(nested))) == 84


def test_no_dtd_or_entity_is_opened(tmp_path):
    (tmp_path / "own.dtd").write_text("<!ENTITY broken")
    (tmp_path / "own.txt").write_text("private")
    assert passages(f'<!DOCTYPE article SYSTEM "{tmp_path}/own.dtd">' + article("<p>x</p>"))
    for definition in (f'SYSTEM "{tmp_path}/own.txt"', '"words"'):
        with pytest.raises(InputError, match="no entity is expanded"):
            passages(f"<!DOCTYPE article [<!ENTITY own {definition}>]>" + article("<p>&own;</p>"))


def test_a_package_may_hold_bioc_too(tmp_path):
    parts = {"front": "A title", "abstract": "An abstract.", "paragraph": "The body."}
    nodes = (
        f'<passage><infon key="type">{kind}</infon><text>{text}</text></passage>'
        for kind, text in parts.items()
    )
    bioc = f'<?xml version="1.0"?>\n<collection><document><id>9</id>{"".join(nodes)}</document></collection>'
    (alone,) = read(tmp_path / "one", {"a.xml": bioc}).to_pylist()
    packed = read(tmp_path / "two", {"a.tar.gz": package(a_xml=bioc, b_xml=STUDY)}).to_pylist()
    assert (len(packed), alone["passages"][0]["text"]) == (2, "The body.")
    assert alone in packed


def test_a_package_names_a_bad_member_and_goes_on_but_not_if_it_is_cut_off(tmp_path):
    tally, content = Tally(), package(bad_xml=STUDY[:-30], good_xml=STUDY)
    assert len(read(tmp_path, {"a.tar.gz": content}, tally)) == 1
    assert [reason for reason in tally if re.match("article refused.*bad.xml.*cut off", reason)]
    for length in (3072, 3100, 4000):
        with pytest.raises(InputError, match="cut off"):
            read(
                tmp_path,
                {"a.tar.gz": gzip.decompress(package(a_xml=STUDY.ljust(2560), b_xml=STUDY))[:length]},
            )


@given(st.data())
def test_damage_is_refused_or_harmless(data):
    start = data.draw(st.integers(0, len(STUDY)))
    damaged = (
        STUDY[:start]
        + data.draw(st.text('<>/&"p1 ', max_size=3))
        + STUDY[start + data.draw(st.integers(0, 40)) :]
    )
    try:
        assert len(parse_jats(damaged.encode(), "a.xml")) == 1
    except InputError as error:
        assert str(error).startswith("a.xml")


@pytest.mark.parametrize("typed", [True, False])
def test_the_body_of_a_bioc_file(tmp_path, typed):
    rows = [
        ("TITLE", "front", "A title"),
        ("ABSTRACT", "abstract", "An abstract."),
        ("RESULTS", "title_1", "Results"),
        ("RESULTS", "paragraph", "Seen."),
        ("FIG", "fig_title_caption", "Title"),
        ("FIG", "fig_caption", "Legend."),
        ("TABLE", "table", "a\tb"),
        ("REF", "ref", "Cited"),
    ]
    nodes = [
        {"infons": {"type": kind} | ({"section_type": name, "id": "F2"} if typed else {}), "text": text}
        for name, kind, text in rows
    ]
    nodes[0]["infons"] |= {"article-id_pmid": "7", "article-id_pmc": "70", "license": "CC BY"}
    (row,) = read(tmp_path, {"a.json": json.dumps({"id": "70", "passages": nodes})}).to_pylist()
    assert (row["pmid"], row["pmc"], row["licence"], row["abstract"]) == (7, "PMC70", "CC BY", "An abstract.")
    assert [tuple(one.values()) for one in row["passages"]] == [
        ("results", None, "Results"),
        ("results", None, "Seen."),
        ("figure", "Figure 2" if typed else None, "Title. Legend."),
    ]


def letters(text):
    return re.sub(r"[\W\d_]+", "", text)


def plain_paragraphs(content):
    """The letters of each paragraph of the body and of every legend, by XPath."""
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    skipped = "self::sub-article or self::table or self::ref-list or self::fn-group"
    not_text = (
        "self::tex-math or self::disp-formula or self::table or self::object-id or "
        "self::label or self::title or self::permissions or "
        "self::attrib or self::alt-text or self::array or self::term or self::chem-struct-wrap or "
        "self::element-citation or self::mixed-citation or starts-with(local-name(), 'annotation') or "
        "self::xref[@ref-type = 'fn' or @ref-type = 'table-fn' or @ref-type = 'aff']"
    )
    own_text = etree.XPath(f".//text()[count(ancestor::p) = $depth][not(ancestor::*[{not_text}])]")
    for paragraph in root.xpath(
        f"(//body//p | //fig//p | //table-wrap/caption/p)[not(ancestor::*[{skipped}])]"
    ):
        text = "".join(own_text(paragraph, depth=paragraph.xpath("count(ancestor-or-self::p)")))
        if not text.strip().startswith("DOI:"):
            yield letters(text)


@pytest.mark.parametrize(
    ("archive", "step"),
    [
        ("mixed", 12),
        *(pytest.param(name, 1, marks=pytest.mark.slow) for name in ("mixed", "pmc2025", "elife")),
    ],
)
def test_real_articles_have_the_paragraphs_and_legends_of_a_plain_reference(data, archive, step):
    with tarfile.open(data / "full_text" / f"{archive}.tar.xz", "r|xz") as tar:
        files = ((member.name, tar.extractfile(member).read()) for member in tar if member.isfile())
        for name, content in (file for number, file in enumerate(files) if number % step == 0):
            (row,) = parse_jats(content, name).to_pylist()
            ours = "\n".join(letters(passage["text"]) for passage in row["passages"] or ())
            assert not [text for text in plain_paragraphs(content) if text not in ours], name

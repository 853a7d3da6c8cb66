"""Any file in. All the articles here are made up."""

import contextlib
import gzip
import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import article_set, record

from ppi_spark.errors import InputError
from ppi_spark.formats import opening, reading
from ppi_spark.formats.documents import DOCUMENTS, as_documents
from ppi_spark.formats.merging import DUPLICATES
from ppi_spark.formats.pmids import read_pmids
from ppi_spark.formats.reading import (
    LOOKED_UP,
    NO_TEXT,
    REVISED,
    TITLE_ONLY,
    read_documents,
    stream_changes,
)
from ppi_spark.formats.tables.in_memory import documents_in
from ppi_spark.storage import Location

ROWS = [
    {"pmid": 11111111, "title": "Abc1 binds Déf2", "abstract": "It does, in “vitro”."},
    {"pmid": 22222222, "title": "A second title", "abstract": "More text."},
]


def each(template):
    return "".join(template.format(**row) for row in ROWS)


def pubmed(*records):
    return f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>"


ARTICLE = (
    "<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{title}</ArticleTitle>"
    "<Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
)
BIOC = [
    {"id": str(row["pmid"]), "passages": [{"text": row["title"]}, {"text": row["abstract"]}]} for row in ROWS
]
TYPED = {
    "csv": "PMID,Title,Abstract\n" + each('{pmid},{title},"{abstract}"\n'),
    "tsv": "pmid\ttitle\tabstract\n" + each("{pmid}\t{title}\t{abstract}\n"),
    "nbib": each("PMID- {pmid}\nTI  - {title}\nAB  - {abstract}\n\n"),
    "ris": each("TY  - JOUR\nTI  - {title}\nAB  - {abstract}\nAN  - {pmid}\nDP  - NLM\nER  - \n\n"),
    "pubtator": each("{pmid}|t|{title}\n{pmid}|a|{abstract}\n\n"),
    "json": json.dumps(ROWS, indent=1, ensure_ascii=False),
    "bioc json": json.dumps({"documents": BIOC}, ensure_ascii=False),
    "bioc lines": "\n".join(map(json.dumps, BIOC)),
}
WRITTEN = {
    "jsonl": "\n".join(map(json.dumps, ROWS)),
    "xml": pubmed(each(ARTICLE)),
    "bioc xml": "<collection>"
    + each(
        "<document><id>{pmid}</id><passage><text>{title}</text></passage>"
        "<passage><text>{abstract}</text></passage></document>"
    )
    + "</collection>",
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="export.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Location.parse(tmp_path / name)

    return write


def read(*files, tally=None, **options):
    return read_documents(files, Counter() if tally is None else tally, **options)


def essentials(documents):
    return documents.select(["pmid", "title", "abstract"]).to_pylist()


@pytest.mark.parametrize("kind", TYPED | WRITTEN)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_format_is_known_by_its_content(save, kind, pack, encoding):
    documents = read(save(pack((TYPED | WRITTEN)[kind].encode(encoding))))
    assert essentials(documents) == ROWS
    assert documents.schema.names[: len(DOCUMENTS)] == DOCUMENTS.names


@pytest.mark.parametrize("kind", TYPED)
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_windows_and_old_mac_files_give_the_same_rows(save, kind, line_end):
    assert essentials(read(save(TYPED[kind].replace("\n", line_end).encode("cp1252")))) == ROWS


@pytest.mark.parametrize("units", ["-,,", "-,(text),kDa", ",-,%"])
def test_a_row_of_units_is_no_article(save, units):
    tally = Counter()
    assert essentials(read(file := save(TYPED["csv"].replace("\n", f"\n{units}\n", 1)), tally=tally)) == ROWS
    assert +tally == {f"skipped: a row of units: {file}, row 2": 1}


@pytest.mark.parametrize("first", ["[Hepatitis].,", "[Cancer],2020", "[A title in German],"])
def test_a_translated_title_is_no_unit(save, first):
    assert len(read(save(f"title,year\n{first}\nB,2021"))) == 2


@pytest.mark.parametrize("footer", ["Total,,", ",Total: 2,", "Grand total,2,40.5%"])
def test_a_row_of_totals_is_no_article(save, footer):
    tally = Counter()
    assert essentials(read(file := save(TYPED["csv"] + footer), tally=tally)) == ROWS
    assert +tally == {f"skipped: a row of totals: {file}, row 4": 1}


@pytest.mark.parametrize("last", ["Total hip replacement,", "Total,An abstract."])
def test_an_article_may_be_called_total(save, last):
    assert len(read(save(f"title,abstract\nA,B\n{last}"))) == 2


@pytest.mark.parametrize("kind", ["csv", "nbib", "ris"])
def test_exports_that_were_joined_end_to_end_with_their_marks(save, kind):
    tally = Counter()
    assert essentials(read(save(TYPED[kind].encode("utf-8-sig") * 2), tally=tally)) == ROWS
    assert +tally == {DUPLICATES: 2}


def test_parquet_keeps_the_types_of_its_own_columns(tmp_path):
    table = pa.Table.from_pylist(ROWS).append_column("weight", pa.array([0.5, None]))
    pq.write_table(table.set_column(0, "pmid", table["pmid"].cast(pa.float64())), tmp_path / "data")
    documents = read(Location.parse(tmp_path / "data"))
    assert essentials(documents) == ROWS
    assert documents["weight"].to_pylist() == [0.5, None]


def test_a_folder_is_read_whole_and_strangers_are_named(save):
    save(TYPED["ris"], "hits/a.ris")
    save("title,note\nA third title,mine\n", "hits/b.csv")
    folder, tally = save("Searched on a Monday.", "hits/README").parent, Counter()
    documents = read(folder, tally=tally)
    assert documents["note"].to_pylist() == [None, None, "mine"]
    assert [reason for reason in +tally if "README" in reason]


def test_duplicates_become_one_row_with_the_best_of_each(save):
    tally = Counter()
    sheet = save("pmid,title,mine\n22222222,A second title,x\n22222222,A second title,\n", "a.csv")
    documents = read(save(TYPED["nbib"]), sheet, tally=tally)
    assert essentials(documents) == ROWS
    assert documents["mine"].to_pylist() == [None, "x"]
    assert tally[DUPLICATES] == 2


def test_a_record_without_a_pmid_joins_its_twin_by_doi_and_title(save):
    sheet = (
        "pmid,title,doi\n7,One title.,10.1/A\n,One title,10.1/a\n,Another talk,10.1/a\n,A third talk,10.1/a\n"
    )
    assert read(save(sheet))["pmid"].to_pylist() == [7, None, None]


def test_two_labels_for_one_article_are_named(save):
    file, tally = save("pmid,title,label\n5,A,yes\n6,B,no\n5,A,no\n6,B,\n"), Counter()
    with pytest.raises(InputError, match="both relevant and irrelevant: PMID 5;"):
        read(file)
    assert len(read(file, tally=tally, labelled=False)) == 2
    assert tally["labelled both relevant and irrelevant: PMID 5"] == 1


def test_a_column_of_odd_labels_matters_only_when_labels_are_wanted(save):
    file = save("title,Decision\nA,ask again\n")
    assert read(file, labelled=False)["Decision"].to_pylist() == ["ask again"]
    with pytest.raises(InputError, match="row 2: 'ask again' is not a label"):
        read(file)


def test_our_own_verdicts_are_not_labels(save):
    assert "label" not in read(save("title,score,relevant\nA,0.9,true\n")).column_names
    assert read(save("title,relevant\nA,true\n"))["label"].to_pylist() == [1]


def test_nlm_files_revise_and_delete_one_another(save):
    update = pubmed(
        ARTICLE.format(pmid=11111111, title="Revised", abstract=""),
        "<DeleteCitation><PMID>22222222</PMID></DeleteCitation>",
    )
    tally = Counter()
    documents = read(save(WRITTEN["xml"], "1.xml"), save(update, "2.xml"), tally=tally)
    assert essentials(documents) == [{"pmid": 11111111, "title": "Revised", "abstract": None}]
    assert +tally == {REVISED: 2}


def test_records_without_a_pmid_keep_their_id_in_any_format(save):
    from_csv = read(save("Title,record_id\nOnly a title,1\n"))
    from_ris = read(save("TY  - JOUR\nTI  - Only a title.\nER  - \n"))
    assert from_csv["record_id"] == from_ris["record_id"]
    assert from_csv["record_id"][0].as_py() < 0
    assert from_csv["record_id_given"].to_pylist() == ["1"]


def test_missing_text_is_looked_up_and_what_is_not_found_is_listed(save):
    store = as_documents(pa.Table.from_pylist(ROWS))
    file, tally = save("pmid,title,mine\n22222222,,a\n3,Its own title,b\n4,,c\n"), Counter()
    documents = read(file, tally=tally, lookup=lambda pmids: store)
    assert essentials(documents) == [ROWS[1], {"pmid": 3, "title": "Its own title", "abstract": None}]
    assert documents["mine"].to_pylist() == ["a", "b"]
    assert +tally == {LOOKED_UP: 1, "not in the store: PMID 3, 4": 2, NO_TEXT: 1}


def test_without_a_store_the_user_is_told_of_missing_text(save):
    tally = Counter()
    assert len(read(save("pmid,title\n3,A title\n4,\n"), tally=tally)) == 1
    assert +tally == {TITLE_ONLY: 1, f"{NO_TEXT}: PMID 4": 1}
    with pytest.raises(InputError, match=r"--store.*fetch --pmids"):
        read(save("3\n4\n"))
    with pytest.raises(InputError, match="fetch --pmids"):
        list(stream_changes(save("3\n4\n"), tally))


@pytest.mark.parametrize(
    "content",
    [
        "11111111\n22222222\n11111111",
        "# my list\nPMID: 11111111\n\npmid 22222222.0  # a good one\n",
        "11111111, 22222222",
        "[11111111,\n 22222222]",
        "https://pubmed.ncbi.nlm.nih.gov/11111111/\nPMID:22222222",
        "PubMed ID\n11111111\n22222222\n",
        TYPED["ris"],
    ],
)
def test_pmids_come_from_any_list(save, content):
    assert read_pmids(save(content), Counter()).tolist() == [11111111, 22222222]


def test_a_labelled_list_gives_the_pmids_of_one_label(save):
    file = save("pmid,label\n5,yes\n6,no\n7,\n")
    assert [read_pmids(file, Counter(), label).tolist() for label in (1, 0, None)] == [[5], [6], [5, 6, 7]]


def test_json_lines_stream_in_batches_whose_types_may_differ(save, monkeypatch):
    monkeypatch.setattr(opening, "_BLOCK_BYTES", 64)
    values = [1, 2.5, "three", None, [4], {"five": {}}]
    file = save(
        "\n".join(json.dumps({"pmid": n + 1, "title": "x" * 60, "mine": v}) for n, v in enumerate(values))
    )
    assert max(map(len, stream_changes(file, Counter()))) == 1
    assert read(file)["mine"].to_pylist() == ["1", "2.5", "three", None, "4", '{"five":{}}']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("TP53\nMDM2\n", "no known format.*'TP53'"),
        ("<html><body>Too many requests</body></html>", "starts with <html>"),
        ('{"title": "A"}\n\n{"title": B}\n', "line 3: not JSON"),
        ('{"name": "A"}\n', "no title, abstract or PMID, only name"),
        ('{"title": "A", "x": ' + "[" * 5000 + "]" * 5000 + "}", "line 1: not JSON: depth"),
        (json.dumps({"title": "x" * (1 + 2**20)}), "line 1: the title is over the limit"),
        ("11111111\n2222x222\n", "line 2: '2222x222' is not a PMID"),
        ("11111111\t1\n22222222\t0\n", "line 1: .* add a header row"),
        (gzip.compress(TYPED["csv"].encode())[:-12], "cut off or damaged"),
        (
            "title\n蛋白質の相互作用、そして結合。\n".encode("shift_jis"),
            "is not text in .* --encoding",
        ),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "not a readable workbook"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_named_with_the_place_and_the_cause(save, content, message):
    with pytest.raises(InputError, match=f"export.txt.*{message}"):
        read(save(content))


def test_size_limits_count_unzipped_bytes(save, monkeypatch):
    monkeypatch.setattr(opening, "MAX_WHOLE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        read(save(gzip.compress(b"title\n" + b"a\n" * 2**20)))
    monkeypatch.setattr(reading, "MAX_HELD_BYTES", 100)
    with pytest.raises(InputError, match="into a store"):
        read(save(TYPED["csv"]))


REAL_EXPORTS = {
    "nbib": (227, [1, 4, 80, 92, 50]),
    "csv": (446, [10, 89, 26, 321]),
    "ris": (135, [102, 10, 10, 10, 100]),
    "pubtator": (169, [2, 9, 158]),
    "bioc": (25, [2, 9, 9, 2, 3]),
}


@pytest.mark.parametrize("folder", REAL_EXPORTS)
def test_real_exports_are_read_whole(data, folder):
    with_pmid, sizes = REAL_EXPORTS[folder]
    files = Location.parse(data / "medline" / "formats" / folder).list()
    tables = [table for file in files for table in stream_changes(file, Counter())]
    assert sorted(map(len, tables)) == sorted(sizes)
    assert sum(len(table["pmid"].drop_null()) for table in tables) == with_pmid
    assert all(title for table in tables for title in table["title"].to_pylist())


def test_real_pmid_lists_are_read_whole(data):
    files = Location.parse(data / "medline" / "formats" / "pmids").list()
    assert [len(read_pmids(file, Counter())) for file in files] == [21, 9, 289]


def test_the_nan_that_python_writes_for_an_empty_cell_is_missing(save):
    record = {"pmid": 5, "title": 'NaN, "NaN"', "abstract": float("nan")}
    assert essentials(read(save(json.dumps(record)))) == [record | {"abstract": None}]


@pytest.mark.parametrize("kind", ["ris", "nbib"])
def test_tags_that_a_word_processor_retyped_are_still_tags(save, kind):
    assert essentials(read(save(TYPED[kind].replace("AB  - ", "AB\xa0\xa0–\xa0")))) == ROWS


@pytest.mark.parametrize("separator", "\t,")
def test_biogrid_gives_only_its_physical_interactions_however_it_is_saved(save, separator):
    header = "Entrez Gene Interactor A|Entrez Gene Interactor B|Experimental System Type|Pubmed ID"
    file = save(f"{header}\n1|2|physical|5\n1|3|genetic|6\n".replace("|", separator))
    assert read_pmids(file, Counter(), label=1).tolist() == [5]


DEBRIS = [
    b"",
    b"\n",
    b"\t",
    b'"',
    b",",
    b"|",
    b"\0",
    b"\xff",
    b"-",
    b"{",
    b"]",
    b"<",
    b"null",
    b"9" * 30,
    b"ER  - ",
]


@pytest.mark.parametrize("kind", TYPED | WRITTEN)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(DEBRIS)), min_size=1, max_size=3)
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(save, kind, damage):
    content = bytearray((TYPED | WRITTEN)[kind].encode())
    for share, length, debris in damage:
        start = int(share * len(content))
        content[start : start + length] = debris
    with contextlib.suppress(InputError):
        documents = read(save(bytes(content)))
        documents.validate(full=True)
        assert documents["record_id"].null_count == 0


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_is_read_in_any_encoding_of_its_texts(tmp_path, encoding):
    encodings = {"title": encoding, "abstract": encoding}
    pq.write_table(
        pa.Table.from_pylist(ROWS), tmp_path / "a", use_dictionary=False, column_encoding=encodings
    )
    assert essentials(read(Location.parse(tmp_path / "a"))) == ROWS


def test_a_parquet_column_whose_name_is_not_text_is_damage(save, tmp_path):
    pq.write_table(pa.table({"title": ["A"], "mine": ["b"]}), tmp_path / "a", store_schema=False)
    with pytest.raises(InputError, match="damaged Parquet"):
        read(save((tmp_path / "a").read_bytes().replace(b"mine", b"m\xffne")))


@pytest.mark.parametrize(
    ("abstract", "is_real"),
    [
        *((text, False) for text in ("[No abstract available]", "No abstract available.", "Not available")),
        *((text, False) for text in ("NA", "N/A.", "n.a.", "-", "null", "nan", "None")),
        *((text, True) for text in ("No abstract concept is needed.", "Na+ binds.", "蛋白質の相互作用")),
    ],
)
def test_a_placeholder_is_no_abstract(save, abstract, is_real):
    expected = [abstract if is_real else None]
    for content in (
        f"title,abstract\nA,{abstract}\n",
        f"PMID- 1\nTI  - A\nAB  - {abstract}\n",
        f"TY  - JOUR\nTI  - A\nAB  - {abstract}\nER  - \n",
        f"1|t|A\n1|a|{abstract}\n",
        article_set(record(1, "A", abstract)),
    ):
        assert read(save(content))["abstract"].to_pylist() == expected
    assert documents_in([{"title": "A", "abstract": abstract}])["abstract"].to_pylist() == expected

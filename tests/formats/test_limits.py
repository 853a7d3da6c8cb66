"""Input past each stated limit is refused by a process that has little memory and time. It is all made up."""

import io
import json
import lzma
import os
import re
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from isal import igzip
from made_up import article_set, record

import ppi_spark

MB = 1 << 20
LONG = "Long text. " * (MB // 10)
PROGRAM = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from collections import Counter
from ppi_spark.errors import InputError
from ppi_spark.formats.reading import read_documents
from ppi_spark.storage import Location
for file in sys.argv[1:]:
    try:
        print(json.dumps(read_documents([Location.parse(file)], Counter())["title"].to_pylist()), flush=True)
    except InputError as error:
        print(json.dumps(str(error)), flush=True)
"""


def bomb(start, filling):
    """Four gigabytes, as gzip members end to end."""
    return igzip.compress(start) + igzip.compress(filling * 4 * MB, 3) * 1024


def workbook(change):
    content, changed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write_column(0, 0, ["title", "An article"])
    with zipfile.ZipFile(content) as parts, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(name, change(parts.read(name)))
    return changed.getvalue()


def one_text_in_many_cells(part):
    rows = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>1</v></c></row>' % (n, n) for n in range(3, 5000))
    return part.replace(b"An article", LONG.encode()).replace(b"</sheetData>", rows + b"</sheetData>")


def opendocument(*rows):
    """Each row is a text, and how often it is repeated down and across."""
    table = "".join(
        f'<table:table-row table:number-rows-repeated="{down}">'
        f'<table:table-cell table:number-columns-repeated="{across}"'
        + (f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>")
        + "</table:table-row>"
        for text, down, across in [("title", 1, 1), *rows]
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Hits">{table}</table:table>')
    return content.getvalue()


def parquet(**columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, store_schema=False)
    return content.getvalue()


def delta_parquet():
    content, row = io.BytesIO(), pa.table({"title": [LONG]})
    rows = pa.concat_tables([row] * 1200)
    pq.write_table(
        rows, content, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY", data_page_size=1 << 30
    )
    return content.getvalue()


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count), pa.array([text]))


def old_workbook(tabs, cells):
    content, book = io.BytesIO(), xlwt.Workbook()
    for tab in map(book.add_sheet, tabs):
        for cell in cells:
            tab.write(*cell)
    book.save(content)
    return content.getvalue()


def binary_workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/workbook.bin", "")
    return content.getvalue()


def bioc(text, prolog=""):
    document = f"<document><id>1</id><passage><text>{text}</text></passage></document>"
    return f"{prolog}<collection>{document}</collection>"


ENTITIES = '<!ENTITY e0 "boo">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(11))
TOO_LONG, EXPANDS = "is over the limit of 1 MB", "unzips to over the limit of 200 times"
CASES = {
    "xml abstract": (lambda: article_set(record(7, "A", LONG * 20)), f"PMID 7: the abstract {TOO_LONG}"),
    "xml record": (lambda: article_set(record(1, LONG * 64)), "line 3: a record is over the limit of 64 MB"),
    "xml nesting": (lambda: article_set(record(1, "<i>" * MB)), "nested more than 256 deep"),
    "xml root": (lambda: "<PubmedArticleSet/><" + "a" * 9 * MB, "text after the root"),
    "xml bomb": (lambda: bomb(b"<PubmedArticleSet>", b" "), EXPANDS),
    "xml entities": (
        lambda: f"<!DOCTYPE a [{ENTITIES}]><PubmedArticleSet>{record(1, '&e11;')}</PubmedArticleSet>",
        "an entity that XML itself does not define",
    ),
    "bioc title": (lambda: bioc(LONG), f"document 1: the title {TOO_LONG}"),
    "bioc nesting": (lambda: bioc("<i>" * MB), "broken XML: Excessive depth"),
    "bioc entities": (lambda: bioc("&e11;", f"<!DOCTYPE collection [{ENTITIES}]>"), "entit"),
    "jsonl title": (lambda: json.dumps({"title": LONG}), f"line 1: the title {TOO_LONG}"),
    "jsonl line": (lambda: '{"title": "A"}\n{"title": "' + LONG * 20, "line 2: is over the limit of 16 MB"),
    "jsonl nesting": (lambda: '{"title": "A", "x": ' + "[" * MB + "]" * MB + "}", "line 1: not JSON: depth"),
    "jsonl bomb": (lambda: bomb(b'{"title": "A"}\n', b" " * 3 + b"\n"), EXPANDS),
    "json nesting": (lambda: '[{"x": ' * MB, "not JSON: depth"),
    "csv line": (lambda: "title\n" + "," * 20 * MB, "row 2: is over the limit of 4 MB"),
    "csv lines": (lambda: "title\n" + "a\n" * 10 * MB, "over the limit of 10,000,000 lines"),
    "csv columns": (lambda: "title" + ",a" * 5000 + "\nA\n", "over the limit of 1,000 columns"),
    "csv bomb": (lambda: bomb(b"title\n", b"a"), EXPANDS),
    "ris title": (lambda: f"TY  - JOUR\nTI  - {LONG}\nER  - \n", f"record 1: the title {TOO_LONG}"),
    "nbib title": (lambda: f"PMID- 1\nTI  - {LONG}\n", f"record 1: the title {TOO_LONG}"),
    "wos title": (lambda: f"PT J\nTI {LONG}\nER\n", f"record 1: the title {TOO_LONG}"),
    "bibtex title": (lambda: f"@book{{a, title={{{LONG}}}}}", f"record 1: the title {TOO_LONG}"),
    "bibtex nesting": (lambda: "@book{a, title=" + "{" * MB, "line 1: a broken BibTeX entry"),
    "endnote nesting": (lambda: "<xml><records><record>" + "<style>" * MB, "broken XML: Excessive depth"),
    "endnote entities": (
        lambda: f"<!DOCTYPE xml [{ENTITIES}]><xml><records><record>&e11;</record></records></xml>",
        "entit",
    ),
    "xz bomb": (lambda: lzma.compress(b"title\n") + lzma.compress(b"a" * 4 * MB, preset=0) * 1024, EXPANDS),
    "pubtator title": (lambda: f"1|t|{LONG}\n", f"document 1: the title {TOO_LONG}"),
    "parquet title": (lambda: parquet(title=[LONG]), f"row 1: the title {TOO_LONG}"),
    "parquet repeats": (lambda: parquet(title=repeated(LONG, 2000)), f"row 1: the title {TOO_LONG}"),
    "parquet list": (
        lambda: parquet(title=["A"], mesh=pa.ListArray.from_arrays([0, 2000], repeated(LONG, 2000))),
        "row 1: may hold over the limit of 512 MB",
    ),
    "parquet late list": (
        lambda: parquet(
            title=["A"] * 100, mesh=pa.ListArray.from_arrays([0] * 100 + [60_000], repeated(LONG, 60_000))
        ),
        "row 1: may hold over the limit of 512 MB",
    ),
    "parquet deltas": (delta_parquet, f"row 1: the title {TOO_LONG}"),
    "xls far cells": (lambda: old_workbook("ABC", [(65_535, 255, "A")]), "row 65,536 and column 256"),
    "xls shared text": (
        lambda: old_workbook("A", [(row, 0, LONG[:32_000]) for row in range(40_000)]),
        "holds over the limit of 512 MB",
    ),
    "xlsb": (binary_workbook, "save it as .xlsx"),
    "xlsx bomb": (lambda: workbook(lambda part: part.replace(b"An article", b"a" * 40 * MB)), EXPANDS),
    "xlsx far cell": (
        lambda: workbook(lambda part: part.replace(b'<c r="A2"', b'<c r="XFD1000000"')),
        "reaches row 1,000,000 and column 16,384",
    ),
    "xlsx shared text": (lambda: workbook(one_text_in_many_cells), "holds over the limit of 512 MB"),
    "ods far cell": (lambda: opendocument(("", 999_998, 1), ("A", 1, 90)), "row 1,000,000 and column 90"),
    "ods repeats": (lambda: opendocument((LONG, 5000, 1)), "holds over the limit of 512 MB"),
}


def test_the_empty_cells_that_fill_up_a_sheet_do_not_count(tmp_path):
    (tmp_path / "hits.ods").write_bytes(opendocument(("An article", 1, 1), ("", 1_048_574, 1024)))
    assert ppi_spark.read(tmp_path / "hits.ods")["title"].to_pylist() == ["An article"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap on memory")
def test_every_refusal_is_clear_and_takes_little_memory_and_time(tmp_path):
    for name, (make, _) in CASES.items():
        content = make()
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    # Threads and Arrow's own allocator reserve memory that they never use.
    lean = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    files = [tmp_path / name for name in CASES]
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM, *files], capture_output=True, text=True, env=os.environ | lean
    )
    answers = dict(zip(CASES, run.stdout.splitlines(), strict=False))
    wrong = {
        name: answers.get(name, "no answer")[:300]
        for name, (_, expected) in CASES.items()
        if not re.search(f"{name}.*{expected}", answers.get(name, ""))
    }
    assert not wrong, run.stderr[-2000:]

"""Each reader of exports beside the usual library for its format, and the writers beside theirs.

The inputs are real exports, repeated. Our time includes finding PMIDs and taking markup out.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import bibtexparser
import orjson
import pyarrow as pa
import rispy
import wosfile
import xlsxwriter

import ppi_spark
from benchmarks.harness import Bench
from ppi_spark.formats.reading import stream_records
from ppi_spark.formats.tables.columns import as_text
from ppi_spark.storage import Location

MEGABYTES = 20


def _elements(path: Path) -> object:
    records = ElementTree.parse(path).iter("record")
    return [{field.tag: "".join(field.itertext()) for field in record} for record in records]


# Each format's sample, what stands above and below its records, and the peer.
READERS: dict[str, tuple[str, str, str, Callable[[Path], object]]] = {
    "RIS": ("scopus.ris", "$^", "rispy", partial(rispy.load, encoding="utf-8-sig")),
    "Web of Science": (
        "wosfile_wos_plaintext.txt",
        r"\AFN .*\nVR .*\n|EF\s*\Z",
        "wosfile",
        lambda path: list(wosfile.records_from(str(path))),
    ),
    "BibTeX": ("synthesisr_Scopus_bib_example.bib", "$^", "bibtexparser", bibtexparser.parse_file),
    "EndNote XML": ("RefLib_blue-light.xml", r"\A.*?<records>|</records>.*\s*\Z", "ElementTree", _elements),
}


def run(bench: Bench) -> None:
    for kind, (sample, frame, peer, read) in READERS.items():
        path = bench.scratch(sample)
        path.write_text(_repeated((bench.data / "exports" / sample).read_text("utf-8-sig"), frame), "utf-8")
        ours, theirs = (bench.seconds(partial(reader, path), 3) for reader in (_records, read))
        bench.report(f"read {MEGABYTES} MB of {kind}", ours, "s", peer, theirs)

    articles = pa.concat_tables(_records(bench.data / "exports" / "RefLib_blue-light.xml") * 100)
    for suffix, peer, write in (("jsonl", "orjson", _orjson), ("xlsx", "XlsxWriter", _xlsxwriter)):
        out = bench.scratch(f"out.{suffix}")
        ours = bench.seconds(partial(ppi_spark.write, articles.combine_chunks(), out, overwrite=True), 3)
        theirs = bench.seconds(partial(write, articles, out))
        bench.report(f"write {len(articles):,} articles as {suffix}", ours, "s", peer, theirs)


def _repeated(text: str, frame: str) -> str:
    above, below = re.findall(frame, text) or ("", "")
    records = re.sub(frame, "", text)
    copies = range((MEGABYTES << 20) // len(records))
    # BibTeX's keys must differ.
    return above + "".join(records.replace("@ARTICLE{", f"@ARTICLE{{{n}") for n in copies) + below


def _records(path: Path) -> list[pa.Table]:
    return list(stream_records(Location.parse(path), Counter()))


def _orjson(articles: pa.Table, out: Path) -> None:
    out.write_bytes(b"\n".join(map(orjson.dumps, articles.to_pylist())))


def _xlsxwriter(articles: pa.Table, out: Path) -> None:
    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(out, options) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(
            zip(*(as_text(one).to_pylist() for one in articles.columns), strict=True)
        ):
            sheet.write_row(number, 0, row)

"""JATS to passages and to pairs, beside `pubmed_parser`; and the memory of `extract` on many articles."""

import tarfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pubmed_parser

import ppi_spark
from benchmarks.harness import Bench
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import stream_articles
from ppi_spark.storage import Location

TIMED = 400
ROUNDS = 3
PEER = "pubmed_parser: metadata, paragraphs and captions"


def run(bench: Bench) -> None:
    genes = bench.data / "genes" / "Homo_sapiens.gene_info.gz"
    extractor = ppi_spark.load_extractor(genes=genes)
    for name in ("elife", "pmc2025"):
        every = unpacked(bench, name)
        files = every[:: -(-len(every) // TIMED)]
        locations = [Location.parse(file) for file in files]

        def read(locations: list[Location] = locations) -> None:
            deque(stream_articles(locations, Tally()), 0)

        def extract(locations: list[Location] = locations) -> None:
            for articles in stream_articles(locations, Tally()):
                extractor.keyed_pairs(articles, Tally())

        extract(locations[:10])
        works = (lambda files=files: deque(map(_peer, files), 0), read, extract)
        peer, *ours = len(files) / np.min(
            [[_cpu_seconds(work) for work in works] for _ in range(ROUNDS)], axis=0
        )
        for what, rate in zip(("passages", "pairs with ids"), ours, strict=True):
            bench.report(f"{name}, JATS to {what}", rate, "articles/s", PEER, peer)

    files = unpacked(bench, "elife")
    small, large = (
        bench.command(
            "extract", _copies(bench, files, count), "--genes", genes, "--out", bench.scratch("a.parquet")
        )
        for count in (bench.records // 200, bench.records // 20)
    )
    what = f"`extract` on {bench.records // 20:,} full texts, peak memory"
    bench.report(what, large.driver_mib, "MiB", "a tenth as many", small.driver_mib)


def unpacked(bench: Bench, name: str) -> list[Path]:
    folder = bench.work / f"full-text-{name}"
    if not folder.exists():
        with tarfile.open(bench.data / "full_text" / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return sorted(folder.rglob("*.*xml"))


def _peer(file: Path) -> None:
    # It fails on a few articles, which can only make it faster.
    with suppress(Exception):
        pubmed_parser.parse_pubmed_xml(str(file))
    pubmed_parser.parse_pubmed_paragraph(str(file), all_paragraph=True)
    with suppress(Exception):
        pubmed_parser.parse_pubmed_caption(str(file))


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _copies(bench: Bench, files: list[Path], count: int) -> Path:
    """One article set, in which each copy has a DOI of its own."""
    copies = bench.scratch("articles.xml")
    with copies.open("wb") as out:
        out.write(b"<pmc-articleset>")
        for number in range(count):
            content = files[number % len(files)].read_bytes()
            out.write(
                content[content.index(b"<article ") :].replace(b'"doi">10.', b'"doi">10.%d' % number, 1)
            )
        out.write(b"</pmc-articleset>")
    return copies

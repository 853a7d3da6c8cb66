"""Measures detection methods, pairs in paragraphs, and how many more curated pairs full texts give.

python -m benchmarks.full_text_accuracy
"""

import lzma
import os
import re
import runpy
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from lxml import etree

import ppi_spark
from benchmarks.harness import ROOT
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import stream_articles
from ppi_spark.methods import ontology
from ppi_spark.methods.evaluation import score_methods
from ppi_spark.storage import Location

DATA = Path(os.environ.get("PPI_SPARK_DATA", ROOT.parent / "shared" / "data"))
RESAMPLES = 2000
LARGEST_STUDY = 50
"""An article with more curated pairs is a screen, whose pairs are in its tables."""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for archive in ("methods_bioc", "mixed", "pmc2025"):
            with tarfile.open(DATA / "full_text" / f"{archive}.tar.xz") as tar:
                tar.extractall(folder, filter="data")
        articles = pa.concat_tables(stream_articles([Location.parse(folder)], Tally()))
        methods(articles, folder / "labelled")
    paragraphs()
    curated(articles.filter(articles["pmid"].is_valid()))


def interval(measure: Callable[[Sequence[int]], float], count: int) -> str:
    """The measure of all the documents, and its 95% interval from resampling them."""
    samples = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = np.quantile([measure(sample) for sample in samples], [0.025, 0.975])
    return f"{measure(range(count)):.3f} ({low:.2f} to {high:.2f})"


def methods(articles: pa.Table, labelled: Path) -> None:
    ours = defaultdict(set)
    for row in ppi_spark.find_methods(articles).to_pylist():
        ours[row["pmid"]].add(row["method"])
    lines = (ROOT / "corpora" / "methods" / "biocreative_v.tsv").read_text().splitlines()
    tuning = {int(pmid): ids for pmid, *ids in (line.split() for line in lines if line[0].isdigit())}
    test = {
        int(file.stem): etree.parse(file).xpath("//infon[@key='PSIMI']/text()") for file in labelled.iterdir()
    }
    assert not tuning.keys() & test.keys()
    for name, labels, found in (
        ("model-labelled articles", tuning, ours),
        ("test articles", test, ours),
        (
            "test articles, by the ontology's names alone",
            test,
            _names_in(articles.filter(np.isin(articles["pmid"], list(test)))),
        ),
    ):
        sets = [(found[pmid], {f"MI:{int(id_):04}" for id_ in ids}) for pmid, ids in sorted(labels.items())]
        for exact in (False, True):

            def scores(sample: Sequence[int], sets: list[Any] = sets, exact: bool = exact) -> Any:
                given, wanted = (dict(enumerate(sets[row][side] for row in sample)) for side in (0, 1))
                return score_methods(given, wanted, exact)

            precision, recall, _ = scores(range(len(sets)))
            f1 = interval(lambda sample, scores=scores: scores(sample).f1, len(sets))
            terms = "exact terms" if exact else "a parent or child counts"
            print(f"Methods, {len(sets)} {name}, {terms}: P {precision:.3f}, R {recall:.3f}, F1 {f1}")


def _names_in(articles: pa.Table) -> dict[int, set[str]]:
    def spaced(text: str) -> str:
        return f" {' '.join(re.findall('[a-z0-9]+', text.lower()))} "

    texts = {
        row["pmid"]: spaced(" ".join([row["abstract"], *(passage["text"] for passage in row["passages"])]))
        for row in articles.to_pylist()
    }
    return {
        pmid: {id_ for id_, term in ontology.terms().items() if spaced(term.name) in text}
        for pmid, text in texts.items()
    }


def paragraphs() -> None:
    tool = runpy.run_path(str(DATA.parent / "tools" / "score_pairs.py"))
    every = tool["with_offsets"](tool["read"](DATA / "pairs" / "regulatome_dev.jsonl.gz"))
    for kind, as_passages in (("abstract", False), ("paragraph", False), ("paragraph", True)):
        documents = [document for document in every if document["kind"] == kind]
        rows = [tool["as_article"](number, document) for number, document in enumerate(documents, 1)]
        if as_passages:
            texts = (f"{row['title']} {row['abstract']}" for row in rows)
            rows = [
                {"title": "Untitled", "passages": [{"section": "results", "text": text}]} for text in texts
            ]
        found = defaultdict(set)
        for row in ppi_spark.extract(rows).to_pylist():
            if not row["negated"] and (pair := tool["found_pair"](documents[row["document"]], row)):
                found[row["document"]].add(pair)
        gold = [tool["gold_pairs"](document) for document in documents]
        counts = np.array(
            [(2 * len(found[at] & own), len(found[at]) + len(own)) for at, own in enumerate(gold)]
        )
        f1 = interval(lambda sample, counts=counts: np.divide(*counts[sample].sum(axis=0)), len(gold))
        given = "passages" if as_passages else "abstracts"
        print(f"Pairs, {len(gold)} {kind}s with {sum(map(len, gold))} pairs, given as {given}: F1 {f1}")


def curated(articles: pa.Table) -> None:
    genes = ppi_spark.load_genes(DATA / "genes" / "hgnc.tsv.gz")
    listed = genes.dictionary.genes.select(["uniprot", "symbol"]).to_pydict()
    by_article = defaultdict(set)
    for pmid, *pair in _curated_rows(dict(zip(listed["uniprot"], listed["symbol"], strict=True))):
        if all(pair) and pair[0] != pair[1]:
            by_article[pmid].add(frozenset(pair))
    pmids = [pmid for pmid in articles["pmid"].to_pylist() if 0 < len(by_article[pmid]) <= LARGEST_STUDY]
    gold = {(pmid, pair) for pmid in pmids for pair in by_article[pmid]}
    rows = ppi_spark.extract(
        articles.filter(np.isin(articles["pmid"], pmids)), ppi_spark.load_extractor(genes=genes)
    )
    claims = [row for row in rows.to_pylist() if not row["negated"] and row["a_symbol"] and row["b_symbol"]]
    print(f"{len(pmids)} articles have {len(gold)} curated pairs of two human genes.")
    for name, wanted in {
        "titles and abstracts": lambda row: row["passage"] is None,
        "full texts": lambda row: True,
        "full texts, shown only": lambda row: not (row["cited"] or row["speculated"]),
        "full texts, with a method": lambda row: row["methods"] and not row["cited"],
    }.items():
        found = {
            (row["pmid"], frozenset((row["a_symbol"], row["b_symbol"]))) for row in filter(wanted, claims)
        }
        found = {claim for claim in found if len(claim[1]) == 2}
        print(f"  {name}: {len(found & gold)} of them, among {len(found)} pairs found")


def _curated_rows(symbol_of: dict[str, str]) -> Iterator[tuple[int, str | None, str | None]]:
    def rows(name: str) -> Iterator[list[str]]:
        with lzma.open(DATA / "curated" / name, "rt", encoding="utf-8") as lines:
            yield from (line.rstrip("\n").split("\t") for line in lines)

    for row in rows("hetio_dag_interactions.tsv.xz"):
        yield from ((int(pmid), row[1], row[3]) for pmid in re.findall(r"\d+", row[4]))
    for row in rows("goa_ipi_pairs.tsv.xz"):
        yield from ((int(pmid), *map(symbol_of.get, row[4:6])) for pmid in re.findall(r"\d+", row[8]))
    for row in (*rows("intact_clustered_a.mitab.xz"), *rows("intact_clustered_b.mitab.xz")):
        a, b = (symbol_of.get(cell.removeprefix("uniprotkb:")[:6]) for cell in row[:2])
        yield from ((int(pmid), a, b) for pmid in re.findall(r"pubmed:(\d+)", row[8]))


if __name__ == "__main__":
    main()

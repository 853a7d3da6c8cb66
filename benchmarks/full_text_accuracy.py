"""Measures detection methods, pairs in paragraphs, and how many more curated pairs full texts give.

python -m benchmarks.full_text_accuracy
"""

import json
import lzma
import re
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

import ppi_spark
from benchmarks import DATA, ROOT
from ppi_spark.evaluation.metrics import Confusion
from ppi_spark.formats.corpora.pair_documents import PairDocument, read_pair_documents
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.merging import with_column
from ppi_spark.formats.opening import read_text
from ppi_spark.formats.reading import stream_articles
from ppi_spark.methods import ontology
from ppi_spark.methods.evaluation import score_methods
from ppi_spark.pairs.comparison.found import Judgement
from ppi_spark.pairs.training.raw_text import as_articles
from ppi_spark.storage import Location

RESAMPLES = 2000
LARGEST_STUDY = 50
"""An article with more curated pairs is a screen, whose pairs are in its tables."""


def main() -> None:
    lines = (ROOT / "corpora" / "methods" / "articles.tsv").read_text().splitlines()
    tuning = {article: ids for article, *ids in (line.split() for line in lines if line[0].isdigit())}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for archive in ("methods_bioc", "mixed", "pmc2025"):
            with tarfile.open(DATA / "full_text" / f"{archive}.tar.xz") as tar:
                tar.extractall(folder, filter="data")
        with tarfile.open(DATA / "full_text" / "elife.tar.xz") as tar:
            labelled = (file for file in tar if f"10.7554/eLife.{Path(file.name).stem[-5:]}" in tuning)
            tar.extractall(folder, labelled, filter="data")
        articles = pa.concat_tables(stream_articles([Location.parse(folder)], Tally()))
        methods(articles, tuning, folder / "labelled")
    paragraphs()
    curated(articles.filter(articles["pmid"].is_valid()))


def interval(measure: Callable[[Sequence[int]], float], count: int) -> str:
    """The measure of all the documents, and its 95% interval from resampling them."""
    samples = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = np.quantile([measure(sample) for sample in samples], [0.025, 0.975])
    return f"{measure(range(count)):.3f} ({low:.2f} to {high:.2f})"


def methods(articles: pa.Table, tuning: dict[str, list[str]], labelled: Path) -> None:
    names = pc.coalesce(articles["pmid"].cast(pa.string()), articles["doi"]).to_pylist()
    ours = defaultdict(set)
    for row in ppi_spark.find_methods(articles).to_pylist():
        ours[names[row["document"]]].add(row["method"])
    test = {file.stem: etree.parse(file).xpath("//infon[@key='PSIMI']/text()") for file in labelled.iterdir()}
    assert not tuning.keys() & test.keys()
    for name, labels, found in (
        ("model-labelled articles", tuning, ours),
        ("test articles", test, ours),
        (
            "test articles, by the ontology's names alone",
            test,
            _names_in(articles.filter([name in test for name in names])),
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


def _names_in(articles: pa.Table) -> dict[str, set[str]]:
    def spaced(text: str) -> str:
        return f" {' '.join(re.findall('[a-z0-9]+', text.lower()))} "

    texts = {
        row["pmid"]: spaced(" ".join([row["abstract"], *(passage["text"] for passage in row["passages"])]))
        for row in articles.to_pylist()
    }
    return {
        str(pmid): {id_ for id_, term in ontology.terms().items() if spaced(term.name) in text}
        for pmid, text in texts.items()
    }


def paragraphs() -> None:
    corpus = Location.parse(DATA / "pairs" / "regulatome_dev.jsonl.gz")
    kinds = [json.loads(line)["kind"] for line in read_text(corpus).split("\n") if line]
    every = list(zip(read_pair_documents(corpus, Tally(), {}).documents, kinds, strict=True))
    for kind, given in (("abstract", "abstracts"), ("paragraph", "abstracts"), ("paragraph", "passages")):
        documents = [document for document, own in every if own == kind and document.has_offsets]
        passages = ([{"section": "results", "text": one.text.replace("\n", " ")}] for one in documents)
        as_full_texts = [{"title": "Untitled", "passages": own} for own in passages]
        found = ppi_spark.extract(as_full_texts if given == "passages" else as_articles(documents))
        counts = [_judged(one, found.filter(pc.field("document") == at)) for at, one in enumerate(documents)]

        def f1(sample: Sequence[int], counts: list[Confusion] = counts) -> float:
            return sum((counts[at] for at in sample), Confusion()).f1

        true, score = sum(one.tp + one.fn for one in counts), interval(f1, len(counts))
        print(f"Pairs, {len(counts)} {kind}s with {true} pairs, given as {given}: F1 {score}")


def _judged(document: PairDocument, pairs: pa.Table) -> Confusion:
    """As `evaluate pairs` counts, but for one document, so that documents can be resampled."""
    judgement = Judgement()
    judgement.add([document], with_column(pairs, "document", pa.array([0] * len(pairs), pa.int32())))
    return judgement.pairs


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

"""Fits the weights of an edge's score against curated pairs, and measures the ranking on other articles.

    python -m benchmarks.edges

No article and no pair of the test is used in the fit.
"""

import lzma
from collections import Counter

import duckdb
import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks import DATA
from ppi_spark.formats.batching import joined
from ppi_spark.formats.interactions import NETWORK
from ppi_spark.formats.reading import read_documents
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.organisms import HUMAN
from ppi_spark.logistic import fit_logistic
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.network import SCORE_TERMS, network_of
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS

CORPORA = Location.parse(DATA)
TEST = ["triage/bc3_act/test", "triage/bc6_pm/test"]
TRAINING = ["triage/bc3_act/train", "triage/bc3_act/dev", "triage/bc6_pm/train"]
TRAINING += ["medline/bulk/general_sample", "medline/bulk/sequencing_methods"]
BEST = 200
# Denials are too few to speak for themselves, so their weight leans on the belief that they count.
PRIOR_MEANS, PRIOR_SPREADS = np.array([0, 0, 0, 0, -2.0]), np.array([3, 1, 1, 1, 0.4])


def articles(names: list[str]) -> pa.Table:
    return read_documents([CORPORA / f"{name}.jsonl.gz" for name in names], Counter(), labelled=False)


def human_edges(documents: pa.Table, extractor: Extractor) -> pa.Table:
    pairs = extractor.keyed_pairs(documents, Counter(), STORED_INTERACTIONS)
    edges = joined(network_of([pairs], Counter()), NETWORK)
    human = f"a_taxon = {HUMAN} and b_taxon = {HUMAN} and a_gene_id != b_gene_id"
    return duckdb.from_arrow(edges).filter(human).to_arrow_table()


def symbols(table: pa.Table, *columns: str) -> list[frozenset[str]]:
    return [frozenset(row.values()) for row in table.select(columns or ("a_symbol", "b_symbol")).to_pylist()]


def main() -> None:
    with lzma.open(DATA / "curated/hetio_dag_interactions.tsv.xz") as stream:
        listed = csv.read_csv(stream, parse_options=csv.ParseOptions(delimiter="\t"))
    curated = set(symbols(listed, "source_symbol", "target_symbol"))
    extractor = Extractor.load(None, GeneIndex.load([CORPORA / "genes/Homo_sapiens.gene_info.gz"]))
    tested, training = articles(TEST), articles(TRAINING)
    test = human_edges(tested, extractor)
    edges = human_edges(training.filter(~np.isin(training["pmid"], tested["pmid"])), extractor)
    in_test = set(symbols(test))
    edges = edges.filter([pair not in in_test for pair in symbols(edges)])

    terms = duckdb.from_arrow(edges).select(", ".join(f"({term})::double" for term in SCORE_TERMS)).fetchall()
    labels = np.array([pair in curated for pair in symbols(edges)])
    weights = fit_logistic(np.array(terms), labels, np.ones(len(labels)), PRIOR_MEANS, PRIOR_SPREADS)
    print(f"Fitted to {len(labels):,} edges, of which {labels.sum():,} are curated:")
    for (term, shipped), weight in zip(SCORE_TERMS.items(), weights, strict=True):
        print(f"{weight:6.2f} (shipped {shipped:5.2f})  {term}")
    best = symbols(test.filter(~test["speculated"].to_numpy()))[:BEST]
    print(
        f"Of the best {len(best)} test edges, {np.mean([pair in curated for pair in best]):.1%} are curated"
    )


if __name__ == "__main__":
    main()

"""Gathers what the network page shows, from some articles or from a store."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Ids, distinct
from ppi_spark.pages.network import CITATION, NetworkPage
from ppi_spark.pairs.network import node_keys
from ppi_spark.pairs.question import GeneQuestion
from ppi_spark.pairs.quotes import Quoted
from ppi_spark.pipeline.network import Network
from ppi_spark.pipeline.pair_search import NOT_SEARCHED, PairSearch
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.snapshot import Snapshot

MOST_EDGES, MOST_SENTENCES = 5000, 50_000
_GENES_IN_A_TITLE = 5


def documents_page(network: Network, batches: Iterable[pa.Table]) -> NetworkPage:
    citations = []

    def pairs_in(articles: pa.Table) -> pa.Table:
        citations.append(articles.select(CITATION))
        return network.search.in_documents(articles)

    quoted = network.quoted(map(pairs_in, batches), MOST_EDGES, MOST_SENTENCES)
    return page_of(quoted, network.search, partial(_citations_among, pa.concat_tables(citations)))


def store_page(
    network: Network, snapshot: Snapshot, runner: Runner, most_sentences: int = MOST_SENTENCES
) -> NetworkPage:
    quoted = network.quoted(network.stored_pairs(snapshot, runner), MOST_EDGES, most_sentences)
    return page_of(quoted, network.search, partial(stored_citations, snapshot))


def page_of(quoted: Quoted, search: PairSearch, citations: Callable[[Ids], pa.Table]) -> NetworkPage:
    """Call it after the search has run, which counts the coverage."""
    question = search.question
    return NetworkPage(
        title=_title(question),
        network=quoted,
        articles=citations(distinct(quoted.sentences["record_id"])),
        asked=_asked_nodes(quoted.edges, question) if question else {},
        coverage=search.coverage(),
        not_searched=search.tally[NOT_SEARCHED],
        counts=+search.tally,
    )


def write_page(page: NetworkPage, out: Location) -> int:
    """Returns the number of edges on it."""
    out.write_bytes(page.html().encode())
    return len(page.network.edges)


def stored_citations(snapshot: Snapshot, record_ids: Ids) -> pa.Table:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return pa.concat_tables(pool.map(lambda part: part.lookup(record_ids, CITATION), snapshot.parts))


def _citations_among(documents: pa.Table, record_ids: Ids) -> pa.Table:
    return documents.filter(pc.is_in(documents["record_id"], pa.array(record_ids)))


def _asked_nodes(edges: pa.Table, question: GeneQuestion) -> dict[int, set[str]]:
    nodes: dict[int, set[str]] = {}
    for side in "ab":
        name = edges[f"{side}_name"]
        mentions = pa.table({"gene_id": edges[f"{side}_gene_id"], "name": name, "text": name})
        keys = node_keys(edges, side).tolist()
        for row, asked in question.asked_as(mentions):
            nodes.setdefault(keys[row], set()).add(asked)
    return nodes


def _title(question: GeneQuestion | None) -> str:
    if not question:
        return "Network of interactions"
    names = [gene.symbol or gene.asked for gene in question.asked]
    genes = ", ".join(names) if len(names) <= _GENES_IN_A_TITLE else f"{len(names):,} genes"
    return f"Pairs among {genes}" if question.both_partners else f"Partners of {genes}"

"""Made-up evidence, and the network page of it."""

import pyarrow as pa

from ppi_spark.formats.documents import as_documents
from ppi_spark.pages.network import CITATION
from ppi_spark.pipeline.models import Models
from ppi_spark.pipeline.network import Network
from ppi_spark.pipeline.network_page import MOST_EDGES, MOST_SENTENCES, page_of
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.store.schemas import STORED_INTERACTIONS


def claim(pmid, a, b, verb="binds", **more):
    """A row of interactions, for the sentence "a verb b."."""
    sentence = f"{a} {verb} {b}."
    row = {
        "sentence": sentence,
        "sentence_start": 100,
        "a_name": a,
        "a_start": 100,
        "a_end": 100 + len(a),
        "b_name": b,
        "b_start": 99 + len(sentence) - len(b),
        "b_end": 99 + len(sentence),
        "pmid": pmid,
        "record_id": pmid,
        "evidence_id": f"{pmid}_{a}_{verb}_{b}",
    }
    plain = {"score": 0.9, "type": "binding", "section": "abstract", "year": 2020, "interacts": True}
    return row | plain | dict.fromkeys(("negated", "speculated", "retracted"), False) | more


def hub(partners):
    """HUB1's partner Pn has fewer articles as n rises. SMALL1 has three partners, all weak."""
    rows = [
        claim(1000 * n + copy, "HUB1", f"P{n}", score=0.99 - 0.4 * n / partners)
        for n in range(1, partners + 1)
        for copy in range(1 + 60 // (n + 3))
    ]
    return rows + [claim(n, "SMALL1", f"Q{n}", score=0.5) for n in (1, 2, 3)]


def page(rows, asked=(), most_edges=MOST_EDGES, most_sentences=MOST_SENTENCES):
    search = PairSearch.of(Models(), [], asked)
    pairs = pa.Table.from_pylist(rows, STORED_INTERACTIONS)
    articles = {row["pmid"]: {"title": f"Article {row['pmid']}", **row} for row in rows}
    columns = {name: [row[name] for row in articles.values()] for name in ("pmid", "title", "year")}
    documents = as_documents(pa.table(columns, pa.schema({"pmid": "int64", "title": "str", "year": "int16"})))
    return page_of(
        Network(search, []).quoted([pairs], most_edges, most_sentences),
        search,
        lambda _: documents.select(CITATION),
    )

"""The network page: a drawing, a table and the evidence, in one file that works offline."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from ppi_spark.formats.interactions import PARTNER
from ppi_spark.methods.ontology import terms
from ppi_spark.pages.pairs import Row, about_asked, about_partner
from ppi_spark.pairs.network import node_keys
from ppi_spark.pairs.quotes import Quoted
from ppi_spark.rendering import render

CITATION = ["record_id", "pmid", "doi", "title", "authors", "journal", "year"]

_OF_EDGE = {
    *("score", "articles", "articles_hedged", "articles_against", "first_year", "last_year"),
    *("cited", "new", "news"),
}
_OF_SENTENCE = [
    *("edge", "sentences", "evidence_id", "record_id", "sentence", "sentence_start", "stance", "score"),
    *("a_start", "a_end", "b_start", "b_end", "type", "enzyme", "section", "figure", "methods"),
    *("pair_key", "verdict", "unreported"),
]


@dataclass(frozen=True)
class NetworkPage:
    """The edges may have `new`, and on a watch's page `news`."""

    title: str
    network: Quoted
    articles: pa.Table
    """The CITATION of each sentence's article."""
    asked: Mapping[int, Collection[str]] = field(default_factory=dict)
    """The node keys of the reader's own genes and their families, each with the names that were asked for."""
    coverage: pa.Table | None = None
    not_searched: int = 0
    counts: Mapping[str, int] = field(default_factory=dict)
    """What was read, and what was left out."""
    notices: Sequence[str] = ()
    if_empty: str = "No pair was found."

    def html(self, template: str = "network/page.html", **more: Any) -> str:
        """Another template may extend this one, and fill its blocks `head`, `bar` and `scripts`."""
        data = self.data()
        d3 = (resources.files("xstatic.pkg.d3") / "data" / "d3.js").read_text("utf-8")
        types = sorted({kind for edge in data["edges"] for kind in edge["types"]})
        return render(template, page=self, data=data, types=types, d3=d3, **more)

    def data(self) -> Row:
        """The NetworkData of `assets/network/types.js`."""
        edges, sentences, total = self.network
        genes, ends = self._genes()
        rows = edges.select([name for name in edges.column_names if name in _OF_EDGE]).to_pylist()
        for place, own in groupby(sentences.select(_OF_SENTENCE).to_pylist(), itemgetter("edge")):
            a, b = ends[place]
            rows[place] |= {"a": a, "b": b, **_evidence([*own], {"a": genes[a], "b": genes[b]})}
        cut = f"This page holds the best {len(edges):,} of {total:,} pairs. Write a table to get them all."
        return {
            "title": self.title,
            "genes": genes,
            "edges": rows,
            "articles": {str(row["record_id"]): _citation(row) for row in self.articles.to_pylist()},
            "coverage": [*map(_coverage, self.coverage.to_pylist() if self.coverage else [])],
            "notices": [*self.notices, *[cut] * (total > len(edges))],
        }

    def _genes(self) -> tuple[list[Row], list[tuple[int, int]]]:
        """The genes, and the places among them of each edge's two."""
        edges = self.network.edges
        genes: dict[int, Row] = {}
        keys = [node_keys(edges, side).tolist() for side in "ab"]
        for side, own in zip("ab", keys, strict=True):
            partners = pa.table({name: edges[f"{side}_{name}"] for name in PARTNER.names}).to_pylist()
            genes.update(zip(own, partners, strict=True))
        names = Counter(gene["name"] for gene in genes.values())
        for key, gene in genes.items():
            about, name = about_partner(gene), gene["name"]
            label = f"{name} ({about.partition(',')[0] or 'no id'})" if names[name] > 1 else name
            gene |= {"about": about, "label": label, "asked": key in self.asked}
            gene["asked_as"] = sorted(self.asked.get(key, ()))
        places = {key: place for place, key in enumerate(genes)}
        return [*genes.values()], [(places[a], places[b]) for a, b in zip(*keys, strict=True)]


def _evidence(sentences: list[Row], partners: Mapping[str, Row]) -> Row:
    claims = [(row["type"], row["enzyme"]) for row in sentences if row["type"] and row["stance"] != "denied"]
    counts = Counter(kind for kind, _ in claims)
    # A reaction says more than binding does, so it wins a tie.
    types = sorted(counts, key=lambda kind: (-counts[kind], kind == "binding", kind))
    enzymes = {kind: enzyme for (kind, enzyme), _ in reversed(Counter(claims).most_common()) if enzyme}
    return {
        "types": types,
        "enzymes": enzymes,
        "sentences": sentences[0]["sentences"],
        "evidence": [_sentence(row, partners) for row in sentences],
    }


def _sentence(row: Row, partners: Mapping[str, Row]) -> Row:
    start, enzyme = row["sentence_start"], partners.get(row["enzyme"])
    return {
        "id": row["evidence_id"],
        "record": str(row["record_id"]),  # An id that is not a PMID is too large for JavaScript's numbers.
        "text": row["sentence"],
        "spans": [[row[f"{side}_start"] - start, row[f"{side}_end"] - start] for side in "ab"],
        "stance": row["stance"],
        "score": round(row["score"], 3),
        "claim": (row["type"] or "") + (f" by {enzyme['name']}" if enzyme else ""),
        "place": row["figure"] or row["section"],
        "methods": [terms()[method].name for method in row["methods"] or []],
        "marks": [mark for mark in (row["unreported"] and "new evidence", row["verdict"]) if mark],
        "key": row["pair_key"],
    }


def _citation(row: Row) -> Row:
    authors = row["authors"] or []
    first = authors and authors[0] + (" et al." if len(authors) > 1 else "")
    source = ", ".join(part for part in (first, row["journal"]) if part)
    return {name: row[name] for name in ("pmid", "doi", "title", "year")} | {"source": source}


def _coverage(row: Row) -> Row:
    counts = {name: row[name] for name in ("asked", "articles", "articles_with_pairs")}
    return counts | {"about": about_asked(row)}

"""The digest: one page that holds its articles, styles and scripts, and so works offline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ppi_spark.arrays import Flags
from ppi_spark.curation.marks import MARKS, own_marks
from ppi_spark.curation.verdicts import Subject
from ppi_spark.pages.desk import correction_choices, desk_data, recorded, with_keys
from ppi_spark.pages.pairs import PageGenes, Row, pair_entry, pair_marks
from ppi_spark.rendering import render

PREVIEW_ARTICLES = 50

PROTEINS = pa.schema(
    [
        ("record_id", pa.int64()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("name", pa.string()),
        ("gene_id", pa.int64()),
        ("uniprot", pa.string()),
    ]
)
_ARTICLE_COLUMNS = [
    *("record_id", "pmid", "doi", "title", "abstract", "authors", "journal", "year"),
    *("score", "relevant", "reasons"),
]


@dataclass(frozen=True)
class Digest:
    """Articles in the order of reading. The other tables are joined to them on `record_id`."""

    title: str
    articles: pa.Table
    """DOCUMENTS columns, `score` and `relevant`, and perhaps `reasons` from `TriageModel.reasons`."""
    desk: str
    """Pages of one desk, such as a store, share the decisions that the browser keeps."""
    curator: str = ""
    total: int | None = None
    """The size of the whole result, if `articles` is only its best part."""
    notices: Sequence[str] = ()
    marks: Mapping[str, Flags] = field(default_factory=dict)
    """A value for each article, under the names in MARKS. `own_marks` and those of pairs are added."""
    proteins: pa.Table | None = None
    """PROTEINS."""
    synonyms: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """More names to find a gene by, under its id."""
    interactions: pa.Table | None = None
    decisions: pa.Table | None = None
    pair_decisions: Mapping[Subject, list[Row]] = field(default_factory=dict)
    of_pairs: bool = False
    """The pairs are the result, and every article has one."""
    second_look: bool = False
    """The recorded decisions are to be made again."""

    def html(self, template: str = "digest/page.html", served: Row | None = None, **more: Any) -> str:
        """Another template may extend this one. `served` is that of the PageData."""
        data: Row = self.data() | {"served": served}
        preview = data["articles"][:PREVIEW_ARTICLES]
        return render(
            template,
            page=self,
            extent=self._extent(),
            marks=data["marks"],
            preview=preview,
            data=data,
            choices=correction_choices(),
            **more,
        )

    def data(self) -> Row:
        """The PageData of `assets/digest/types.js`."""
        genes = PageGenes(self.synonyms)
        articles = self._articles(genes)
        used = {name for article in articles for name in article["marks"]}
        return desk_data(self.desk, self.curator) | {
            "articles": articles,
            "marks": {name: mark._asdict() for name, mark in MARKS.items() if name in used},
            "genes": genes.rows(),
            "secondLook": self.second_look,
            "ofPairs": self.of_pairs,
        }

    def _extent(self) -> str:
        shown = len(self.articles)
        if self.of_pairs:
            pairs = _counted(len(self.interactions or ()), "pair")
            return f"{pairs} in {_counted(shown, 'article')}, best first"
        if self.total and self.total > shown:
            return f"Only the best {shown:,} of {self.total:,} articles are on this page"
        return f"{_counted(shown, 'article')}, best first"

    def _articles(self, genes: PageGenes) -> list[Row]:
        keyed = self.interactions and with_keys(self.interactions)
        interactions, decisions, proteins = map(_by_record, (keyed, self.decisions, self.proteins))
        # A spot check is to be read whatever its score, so the filter on low scores must not hide it.
        below = ~(self.articles["relevant"].to_numpy() | self.marks.get("spot_check", False))
        marks = {**own_marks(self.articles), "below_threshold": below, **self.marks}
        columns = [name for name in _ARTICLE_COLUMNS if name in self.articles.column_names]
        articles = []
        for place, row in enumerate(self.articles.select(columns).to_pylist()):
            record_id = row["record_id"]
            pairs = [
                pair_entry(pair, genes) | {"recorded": self._on_pair(record_id, pair["pair_key"])}
                for pair in _in_order(interactions[record_id])
            ]
            names = {name for name, marked in marks.items() if marked[place]} | pair_marks(pairs)
            notes = {
                "marks": [name for name in MARKS if name in names],
                "reasons": [_reason(reason) for reason in row.get("reasons") or []],
                "proteins": _proteins(row, proteins[record_id], genes),
                "pairs": pairs,
                "recorded": [recorded(decision) for decision in decisions[record_id]],
            }
            articles.append(_citation(row) | notes)
        return articles

    def _on_pair(self, record_id: int, key: str) -> list[Row]:
        return [*map(recorded, self.pair_decisions.get((record_id, key), []))]


def _by_record(table: pa.Table | None) -> defaultdict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in table.to_pylist() if table else []:
        grouped[row["record_id"]].append(row)
    return grouped


def _in_order(interactions: list[Row]) -> list[Row]:
    """Best first, and shown before cited, with the sentences about the same two partners together."""
    groups = defaultdict(list)
    for row in sorted(interactions, key=lambda row: (row["negated"], bool(row.get("cited")), -row["score"])):
        groups[row["pair_key"]].append(row)
    return [row for group in groups.values() for row in group]


def _citation(row: Row) -> Row:
    return {name: row[name] for name in ("pmid", "doi", "relevant")} | {
        "id": str(row["record_id"]),
        "score": round(row["score"], 3),
        "title": row["title"] or "",
        "abstract": row["abstract"] or "",
        "authors": [author for author in row["authors"] or [] if author],
        "source": " ".join(str(part) for part in (row["journal"], row["year"]) if part),
    }


def _proteins(article: Row, mentions: list[Row], genes: PageGenes) -> list[list[int]]:
    text = f"{article['title'] or ''} {article['abstract'] or ''}"
    return [
        [
            row["start"],
            row["end"],
            genes.number(row["record_id"], row | {"text": text[row["start"] : row["end"]]}),
        ]
        for row in mentions
    ]


def _reason(reason: Row) -> Row:
    return {name: reason[name] for name in ("start", "end", "text")} | {"weight": round(reason["weight"], 3)}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

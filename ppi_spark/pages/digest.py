"""The digest: one page that holds its articles, styles and scripts, and so works offline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ppi_spark.arrays import Flags
from ppi_spark.curation.decisions import DECISIONS
from ppi_spark.curation.marks import MARKS, own_marks
from ppi_spark.pages import render

PREVIEW_ARTICLES = 50
AUTHORS_SHOWN = 3
Row = dict[str, Any]

_ARTICLE_COLUMNS = [
    "record_id",
    "pmid",
    "doi",
    "score",
    "title",
    "abstract",
    "authors",
    "journal",
    "year",
    "reasons",
]
PROTEINS = pa.schema([("record_id", pa.int64()), ("start", pa.int32()), ("end", pa.int32())])
PAIR_COLUMNS = ["record_id", "score", "negated", "speculated"]
PAIR_COLUMNS += [f"{side}_{name}" for side in "ab" for name in ("name", "start", "end")]


@dataclass(frozen=True)
class Digest:
    """Articles in the order of reading. The other tables are joined to them on `record_id`."""

    title: str
    articles: pa.Table
    """DOCUMENTS columns and `score`, with `reasons` as `TriageModel.reasons` gives them, if any."""
    desk: str
    """Pages of one desk share the decisions that the browser keeps."""
    curator: str = ""
    total: int | None = None
    """The size of the whole result, if `articles` is only its best part."""
    notices: Sequence[str] = ()
    marks: Mapping[str, Flags] = field(default_factory=dict)
    """A value for each article, under the names in MARKS. `own_marks` and those of pairs are added."""
    proteins: pa.Table | None = None
    """PROTEINS."""
    interactions: pa.Table | None = None
    """PAIR_COLUMNS, with `new` where pairs were checked against known ones (null: cannot tell)."""
    decisions: pa.Table | None = None

    def html(self) -> str:
        articles = self._articles()
        used = {name for article in articles for name in article["marks"]}
        marks = {name: mark._asdict() for name, mark in MARKS.items() if name in used}
        return render(
            "digest.html",
            page=self,
            extent=self._extent(),
            marks=marks,
            preview=articles[:PREVIEW_ARTICLES],
            data={"articles": articles, "marks": marks, "desk": self.desk, "curator": self.curator},
        )

    def _extent(self) -> str:
        shown = len(self.articles)
        if self.total and self.total > shown:
            return f"Only the best {shown:,} of {self.total:,} articles are on this page"
        return f"{shown:,} articles, best first" if shown != 1 else "1 article"

    def _articles(self) -> list[Row]:
        interactions = _by_record(self.interactions, [*PAIR_COLUMNS, "new"])
        decisions = _by_record(self.decisions, DECISIONS.names)
        proteins = _spans_by_record(self.proteins)
        marks = {**own_marks(self.articles), **self.marks}
        articles = []
        for place, row in enumerate(_rows(self.articles, _ARTICLE_COLUMNS)):
            record_id = row["record_id"]
            pairs = _pairs(interactions[record_id])
            names = {name for name, marked in marks.items() if marked[place]} | _pair_marks(pairs)
            notes = {
                "marks": [name for name in MARKS if name in names],
                "reasons": [_reason(reason) for reason in row.get("reasons") or []],
                "proteins": proteins[record_id],
                "pairs": pairs,
                "earlier": [_earlier(decision) for decision in decisions[record_id]],
            }
            articles.append(_citation(row) | notes)
        return articles


def _rows(table: pa.Table, columns: list[str]) -> list[Row]:
    """With those of the columns that the table has."""
    return table.select([name for name in columns if name in table.column_names]).to_pylist()


def _by_record(table: pa.Table | None, columns: list[str]) -> defaultdict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in _rows(table, columns) if table else []:
        grouped[row["record_id"]].append(row)
    return grouped


def _spans_by_record(table: pa.Table | None) -> defaultdict[int, list[list[int]]]:
    grouped = defaultdict(list)
    columns = [table[name].to_numpy().tolist() for name in PROTEINS.names] if table else []
    for record_id, *span in zip(*columns, strict=True):
        grouped[record_id].append(span)
    return grouped


def _citation(row: Row) -> Row:
    authors = [author for author in row["authors"] or [] if author]
    return {
        "id": str(row["record_id"]),
        "pmid": row["pmid"],
        "doi": row["doi"],
        "score": round(row["score"], 3),
        "title": row["title"],
        "abstract": row["abstract"] or "",
        "authors": ", ".join(authors[:AUTHORS_SHOWN]) + (" et al." if len(authors) > AUTHORS_SHOWN else ""),
        "source": " ".join(str(part) for part in (row["journal"], row["year"]) if part),
    }


def _reason(reason: Row) -> Row:
    return {name: reason[name] for name in ("start", "end", "text")} | {"weight": round(reason["weight"], 3)}


def _earlier(decision: Row) -> Row:
    said = {name: decision[name] for name in ("curator", "decision", "note")}
    return said | {"day": decision["decided_at"].date().isoformat()}


def _pairs(interactions: list[Row]) -> list[Row]:
    """One entry for each two names, with every place where they stand as a pair.

    A denial stays apart from a claim, and a plain claim outranks a speculation.
    """
    pairs: dict[tuple, Row] = {}
    for row in sorted(interactions, key=lambda row: (row["negated"], row["speculated"], -row["score"])):
        names = [row["a_name"], row["b_name"]]
        flags = {flag: row[flag] for flag in ("negated", "speculated")}
        flags |= {"known": row.get("new") is False, "new": row.get("new") is True and not row["negated"]}
        best = {
            "names": names,
            "score": round(row["score"], 3),
            "flags": [flag for flag in flags if flags[flag]],
        }
        pair = pairs.setdefault((frozenset(names), row["negated"]), best | {"spans": []})
        pair["spans"] += [(row["a_start"], row["a_end"]), (row["b_start"], row["b_end"])]
    return list(pairs.values())


def _pair_marks(pairs: list[Row]) -> set[str]:
    claims = [pair["flags"] for pair in pairs if "negated" not in pair["flags"]]
    novelty = {f"{flag}_pair" for flags in claims for flag in flags if flag in ("known", "new")}
    return novelty | {"pairs"} if claims else set()

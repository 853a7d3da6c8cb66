"""The export step: a store's current rows, to one file or to a folder of Parquet parts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.ranking import best_first
from ppi_spark.formats.writing import ARTICLE_SUFFIXES, output_suffix, write_tables
from ppi_spark.progress import track
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location, parquet_parts, passing_folder
from ppi_spark.store.files import read_parquet
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import ARTICLES, TABLES
from ppi_spark.store.snapshot import Night, Snapshot

TableName = Literal["documents", "articles", "interactions", "passages", "methods"]

WRITTEN = "rows written"


@dataclass(frozen=True)
class Selection:
    """Which rows to export. For interactions, `filters.min_score` and `top` go by the pair's score."""

    table: TableName
    filters: Filters
    top: int | None = None
    night: str | None = None

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise InputError(f"top must be 1 or more, and is {self.top}")

    @property
    def schema(self) -> pa.Schema:
        return TABLES[self.table]

    def for_store(self, snapshot: Snapshot) -> "Selection":
        """See `Filters.for_store`. Pairs and methods do not need it: each row names its own methods."""
        is_own = self.table in ("interactions", "methods")
        return self if is_own else replace(self, filters=self.filters.for_store(snapshot))

    def from_part(self, part: Part, tally: Tally) -> pa.Table:
        if self.table == "interactions":
            return self.filters.on_pairs(part.read("interactions"), part.lookup, tally)
        if self.table in ("passages", "methods"):
            return self._of_passing_articles(part.read(self.table), part, tally)
        if self.table == "documents" and not self.filters.min_score:
            return self.filters.apply(part.documents(), tally)
        articles = part.articles(min_score=self.filters.min_score or 0.0)
        reason = "left out: below the top" if self.top else "filtered out: score too low"
        tally[reason] += part.rows - len(articles)
        return self.filters.apply(articles, tally)

    def from_store(self, snapshot: Snapshot, tally: Tally) -> Iterator[pa.Table]:
        """Articles come best first, as do pairs when `top` is set. The rest is in the store's order."""
        selection = self.for_store(snapshot)
        if self.night:
            tables = iter([selection._from_night(snapshot.night(self.night), tally)])
        else:
            narrowed = selection._narrowed(snapshot)
            tables = (
                narrowed.from_part(part, tally) for part in track(snapshot.parts_of(self.table), "Exporting")
            )
        return best_first(tables, self.top) if self.top or self.table == "articles" else tables

    def _of_passing_articles(self, rows: pa.Table, part: Part, tally: Tally) -> pa.Table:
        filters = self.filters
        if self.table == "methods" and filters.methods:
            wanted = filters.by_method(rows)
            tally["filtered out: another method"] += len(rows) - len(wanted)
            rows, filters = wanted, replace(filters, methods=())
        return filters.by_article(rows, part.lookup, tally)

    def _from_night(self, night: Night, tally: Tally) -> pa.Table:
        articles = read_parquet(night.articles)
        if self.table == "interactions":
            return self.filters.on_pairs(read_parquet(night.interactions), lambda *_: articles, tally)
        return self.filters.apply(articles, tally)

    def _narrowed(self, snapshot: Snapshot) -> "Selection":
        """The scores alone tell which articles can reach the top, so the text of the rest is never read."""
        if not self.top or self.table != "articles" or self.filters.unscored:
            return self
        best = np.empty(0, np.float32)
        for part in snapshot.parts:
            best = np.sort(np.concatenate([best, part.articles(["score"])["score"]]))[-self.top :]
        lowest = max(float(best[0]) if len(best) else 0.0, self.filters.min_score or 0.0)
        return replace(self, filters=replace(self.filters, min_score=lowest))


def export(
    snapshot: Snapshot, selection: Selection, out: Location | None, runner: Runner, tally: Tally
) -> None:
    """One file is streamed by this process, with no JVM. A folder's parts are written in parallel."""
    if out and out.suffix == ".html" and selection.table not in ("passages", "methods"):
        _write_page(snapshot, selection, out, tally)
    elif out and (out.is_folder() or not out.suffix):
        _write_parts(snapshot, selection, out, runner, tally)
    else:
        output_suffix(out, (*ARTICLE_SUFFIXES, ".html"))
        tally[WRITTEN] += write_tables(selection.from_store(snapshot, tally), selection.schema, out)


def _write_parts(
    snapshot: Snapshot, selection: Selection, out: Location, runner: Runner, tally: Tally
) -> None:
    if selection.top or selection.night:
        raise InputError(f"{out}: --top and --night write one file; add an extension such as .parquet")
    # An earlier export stays whole until every new part is written.
    marker = out / "_SUCCESS"
    with passing_folder(out) as staging:
        task = partial(_write_part, selection.for_store(snapshot), staging)
        numbered = list(enumerate(snapshot.parts_of(selection.table)))
        for counts in runner.map(task, numbered, "Exporting", lambda item: item[1].segment.size):
            tally.update(counts)
        for file in [*([marker] if marker.exists() else []), *parquet_parts(out)]:
            file.delete()
        for file in parquet_parts(staging):
            file.move(out / file.name)
        marker.write_bytes(b"")


def _write_part(selection: Selection, out: Location, numbered: tuple[int, Part]) -> Tally:
    number, part = numbered
    tally = Tally()
    rows = selection.from_part(part, tally)
    tally[WRITTEN] += write_tables([rows], selection.schema, out / f"part-{number:05}.parquet")
    return tally


def _write_page(snapshot: Snapshot, selection: Selection, out: Location, tally: Tally) -> None:
    """A digest of the best articles, or of the articles with the best pairs."""
    from ppi_spark.pipeline.digest import DIGEST_LIMIT
    from ppi_spark.pipeline.store_pages import write_articles_page, write_best_pairs

    if selection.table == "documents":
        raise InputError(f"{out}: a digest needs scores; use `export articles`")
    title = f"{selection.table.capitalize()} of {snapshot.root.name}"
    if selection.table == "interactions":
        tally[WRITTEN] += write_best_pairs(snapshot, selection.from_store(snapshot, tally), out, title)
        return
    # One more than a page holds is enough to know that it shows only a part.
    limited = replace(selection, top=min(selection.top or DIGEST_LIMIT + 1, DIGEST_LIMIT + 1))
    found = joined(limited.from_store(snapshot, tally), ARTICLES)
    notices = (
        [f"This page holds only the best {DIGEST_LIMIT:,} articles."] if len(found) > DIGEST_LIMIT else []
    )
    tally[WRITTEN] += write_articles_page(snapshot, found[:DIGEST_LIMIT], out, title=title, notices=notices)

"""A store as of one commit."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.storage import Location
from ppi_spark.store.files import is_whole, read_parquet, write_parquet
from ppi_spark.store.manifest import Manifest, NightEntry, Scoring, Segment
from ppi_spark.store.part import ColumnNames, Part
from ppi_spark.store.schemas import (
    ANNOUNCED,
    ARTICLES,
    OF_FULL_TEXTS,
    PROMISING_SHARE,
    RESULTS,
    RETRACTED,
    STORED_INTERACTIONS,
)


@dataclass(frozen=True)
class Night:
    """The files of one published list."""

    number: int
    date: str
    digest: Location
    articles: Location
    interactions: Location
    withdrawn: Location

    @classmethod
    def at(cls, root: Location, entry: NightEntry) -> "Night":
        folder = root / entry.folder
        tables = (folder / f"{name}.parquet" for name in ("articles", "interactions", "withdrawn"))
        return cls(entry.number, entry.date, folder / "digest.html", *tables)

    @property
    def name(self) -> str:
        """Its last part tells apart the lists of two stores, or of a store that was built again."""
        return f"night-{self.number:05}-{self.date}-{self.digest.parent.name.rpartition('-')[2]}"

    @property
    def tables(self) -> list[Location]:
        return [self.articles, self.interactions, self.withdrawn]


@dataclass(frozen=True)
class Snapshot:
    """Its readers give current rows only, one table for each part, so memory stays level."""

    root: Location
    manifest: Manifest

    @property
    def number(self) -> int:
        return self.manifest.number

    @property
    def superseded(self) -> Location | None:
        return self.root / self.manifest.superseded if self.manifest.superseded else None

    @property
    def has_superseded_rows(self) -> bool:
        return any(0 < s.current < s.rows for s in self.manifest.segments + self.manifest.texts)

    @property
    def covered(self) -> Location | None:
        return self.root / self.manifest.covered if self.manifest.covered else None

    @cached_property
    def parts(self) -> list[Part]:
        """Those that hold the articles."""
        return [self.part(segment) for segment in self.manifest.article_segments]

    @cached_property
    def every_part(self) -> list[Part]:
        """With those of full texts, whose `articles` are copies for their own use."""
        texts = [segment for segment in self.manifest.texts if segment.current]
        return [self.part(segment) for segment in self.manifest.segments + texts]

    def parts_of(self, table: str) -> list[Part]:
        """Those that hold a table's rows. All of one article's rows are in one of them."""
        if table in OF_FULL_TEXTS:
            return [part for part in self.every_part if part.is_full_text]
        return self.every_part if table in RESULTS else self.parts

    def part(self, segment: Segment) -> Part:
        manifest, covered = self.manifest, None if "full_texts" in segment.files else self.covered
        models = manifest.scoring, manifest.extraction
        return Part(self.root, segment, self.superseded, *models, covered, manifest.retracted)

    def files(self, table: str) -> list[Location]:
        """The files that hold a table's current rows, and the superseded ones beside them."""
        return [part.file(table) for part in self.parts_of(table) if part.rows]

    def has(self, table: str) -> bool:
        return all(part.has(table) for part in self.parts_of(table))

    @property
    def scoring(self) -> Scoring:
        if not self.manifest.scoring:
            raise InputError(f"{self.root} has not been scored; run `ppi-spark score --store {self.root}`")
        return self.manifest.scoring

    @property
    def threshold(self) -> float:
        return self.scoring.threshold

    @property
    def promising_score(self) -> float:
        """The lowest `min_score` for which `articles` is quick."""
        return PROMISING_SHARE * self.threshold

    @property
    def triage_model(self) -> Location:
        """The store's own copy of the model that scored it."""
        return self.root / str(self.scoring and self.manifest.settings.model)

    def articles(self, columns: ColumnNames = None, min_score: float = 0.0) -> Iterator[pa.Table]:
        return (part.articles(columns, min_score) for part in self.parts)

    def lookup(self, record_ids: ArrayLike, columns: ColumnNames = None) -> pa.Table:
        """The current documents with these ids, in the store's order."""
        found = [part.lookup(record_ids, columns) for part in self.parts]
        return joined(found, ARTICLES).select(columns or DOCUMENTS.names)

    def interactions_of(self, record_ids: ArrayLike) -> pa.Table:
        return joined((part.interactions_of(record_ids) for part in self.every_part), STORED_INTERACTIONS)

    @property
    def nights(self) -> list[Night]:
        return [Night.at(self.root, entry) for entry in self.manifest.nights]

    def night(self, which: str) -> Night:
        """The night with that number, or the `latest`."""
        nights = self.nights
        found = (
            nights[-1:] if which == "latest" else [night for night in nights if str(night.number) == which]
        )
        if not found:
            known = (
                f"give latest, or 1 to {len(nights)}" if nights else "`ppi-spark nightly` has not run on it"
            )
            raise InputError(f"{self.root} has no night {which}: {known}")
        return found[0]

    def announced(self) -> pa.Table:
        """Every article that a night has listed. The table and the lists each stand in for the other."""
        if self.manifest.announced:
            with suppress(InputError):
                return read_parquet(self.root / self.manifest.announced)
        listed = []
        reasons: dict[int, str] = {}
        for night in self.nights:
            with suppress(InputError):
                listed.append(announced_rows(read_parquet(night.articles), night.number))
                reasons |= {
                    row["record_id"]: row["reason"] for row in read_parquet(night.withdrawn).to_pylist()
                }
        rows = joined(listed, ANNOUNCED).to_pylist()
        rows = [row | {"reason": reasons.get(row["record_id"], row["reason"])} for row in rows]
        return pa.Table.from_pylist(rows, ANNOUNCED)

    def with_announced(self, announced: pa.Table) -> Manifest:
        """Write the table of announced articles, and give the manifest that names it."""
        path = f"{self.manifest.data_folder}/announced/{uuid.uuid4().hex}.parquet"
        write_parquet([announced], ANNOUNCED, self.root / path)
        return replace(self.manifest, announced=path)

    def missing_files(self) -> set[str]:
        """The paths of the data files that are gone. It takes one listing, and opens nothing."""
        present = set((self.root / "data").list(recursive=True))
        return {path for path in self.manifest.data_paths if self.root / path not in present}

    def lost_lists(self, to_read: Iterable[Night] = ()) -> set[Location]:
        """The files of published nights that are gone, and those of the nights `to_read` that are damaged."""
        present = set((self.root / "nights").list(recursive=True))
        lost = {file for night in self.nights for file in (*night.tables, night.digest)} - present
        return lost | {file for night in to_read for file in night.tables if not is_whole(file)}


def announced_rows(articles: pa.Table, night: int) -> pa.Table:
    reasons = pc.if_else(articles["retracted"], RETRACTED, None)
    nights = np.full(len(articles), night, np.int32)
    return pa.table([articles["pmid"], reasons, nights, articles["record_id"]], schema=ANNOUNCED)

"""Publishes the night's list: the news, and the announced articles that were withdrawn since."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.merging import with_column
from ppi_spark.formats.ranking import in_order
from ppi_spark.formats.works import LINK_COLUMNS, Works, links_of
from ppi_spark.formats.writing import write_tables
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.digest import write_digest
from ppi_spark.pipeline.news import arrivals_of_night, relevant_arrivals
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet, write_parquet
from ppi_spark.store.manifest import Manifest, NightEntry
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import ANNOUNCED, ARTICLES, DELETED, RETRACTED
from ppi_spark.store.snapshot import Night, Snapshot, announced_rows
from ppi_spark.triage.model import TriageModel

LISTED = "articles on the night's list"
LISTED_PAIRS = "pairs on the night's list"
SEEN_BEFORE = "relevant revisions left off: already on a list or in the backlog"
SAME_WORK = "relevant articles left off: their preprint or paper is on a list"
MADE_AGAIN = "lost files of past lists made again, from their articles as they are now"

_LINKS = [*LINK_COLUMNS, "retracted"]


@dataclass(frozen=True)
class Lists:
    """Writes the files of a store's nights."""

    snapshot: Snapshot
    model: TriageModel
    extractor: Extractor
    known: KnownPairs | None
    tally: Tally

    def announce(self, runner: Runner) -> Manifest:
        """List what is new in the segments that no night has covered, whichever run ingested them."""
        snapshot, tally = self.snapshot, self.tally
        announced, number = snapshot.announced(), len(snapshot.nights) + 1
        arrivals, in_backlog = relevant_arrivals(snapshot, runner)
        fresh = arrivals.filter(~among(_ids(arrivals), distinct(_ids(announced), in_backlog)))
        now = _as_they_are_now(snapshot, _ids(announced), runner)
        articles = in_order(_new_works(fresh, announced, now))
        announced, withdrawn = _with_withdrawals(announced, now)

        # Two runs may race for one number. Each writes a folder of its own, and the commit picks one.
        folder = f"nights/{number:05}-{uuid.uuid4().hex[:8]}"
        entry = NightEntry(number, date.today().isoformat(), folder, len(articles), len(withdrawn))
        pairs = self._write(Night.at(snapshot.root, entry), articles, withdrawn, _notices(withdrawn, number))
        tally.update({LISTED: len(articles), LISTED_PAIRS: pairs, SEEN_BEFORE: len(arrivals) - len(fresh)})
        tally[SAME_WORK] += len(fresh) - len(articles)
        tally.update(f"announced articles since {reason}" for reason in withdrawn["reason"].to_pylist())

        manifest = snapshot.with_announced(pa.concat_tables([announced, announced_rows(articles, number)]))
        listed = [
            replace(segment, listed=segment.listed or number)
            for segment in manifest.segments + manifest.texts
        ]
        return replace(
            manifest.with_segments(listed), retired=[], behind=False, nights=[*manifest.nights, entry]
        )

    def make_again(self, lost: Collection[Location]) -> Manifest:
        """Write the lost files of past lists, from the record of what each night announced."""
        snapshot = self.snapshot
        announced = recorded = snapshot.announced()
        for night, entry in zip(snapshot.nights, snapshot.manifest.nights, strict=True):
            if not (gone := {*night.tables, night.digest}.intersection(lost)):
                continue
            own = _ids(announced)[announced["night"].to_numpy() == night.number]
            if entry.articles and not len(own):
                own = np.setdiff1d(arrivals_of_night(snapshot, night.number), _ids(announced))
                announced = pa.concat_tables([announced, announced_rows(snapshot.lookup(own), night.number)])
            notice = f"This list was lost, and made again from the store as it was on {date.today()}."
            articles = in_order(snapshot.lookup(own, ARTICLES.names))
            self._write(night, articles, ANNOUNCED.empty_table(), [notice], only=gone)
            self.tally[MADE_AGAIN] += len(gone)
        return snapshot.manifest if announced is recorded else snapshot.with_announced(announced)

    def _write(
        self,
        night: Night,
        articles: pa.Table,
        withdrawn: pa.Table,
        notices: Sequence[str],
        only: Collection[Location] = (),
    ) -> int:
        """Returns the number of pairs."""
        pairs = self.snapshot.interactions_of(_ids(articles))
        for table, file in zip((articles, pairs, withdrawn), night.tables, strict=True):
            if not only or file in only:
                write_parquet([table], table.schema, file)
        if not only or night.digest in only:
            write_digest(
                articles,
                night.digest,
                title=f"Night {night.number}, {night.date}",
                model=self.model,
                interactions=pairs,
                genes=self.extractor.genes,
                extractor=self.extractor,
                store=self.snapshot.root,
                notices=notices,
                known=self.known,
            )
        return len(pairs)


def undelivered(snapshot: Snapshot, folder: Location) -> list[Night]:
    present = set(folder.list())
    return [night for night in snapshot.nights if folder / f"{night.name}.html" not in present]


def deliver(snapshot: Snapshot, folder: Location) -> list[Location]:
    """Copy out each list that the folder lacks, and return the new digests.

    This makes up for a run that was killed after its commit. The digest comes last, and marks a whole list.
    """
    delivered = []
    for night in undelivered(snapshot, folder):
        digest = folder / f"{night.name}.html"
        for file in night.tables:
            table = read_parquet(file)
            write_tables(
                [table], table.schema, folder / f"{night.name}-{file.name.removesuffix('.parquet')}.csv"
            )
        digest.write_bytes(night.digest.read_bytes())
        delivered.append(digest)
    return delivered


def _as_they_are_now(snapshot: Snapshot, record_ids: Ids, runner: Runner) -> pa.Table:
    task = partial(_look_up, runner.share(record_ids)) if len(record_ids) else None
    found = runner.map(task, snapshot.parts, "Checking for withdrawals") if task else []
    return joined(found, ARTICLES).select(_LINKS)


def _look_up(record_ids: Shared[Ids], part: Part) -> pa.Table:
    return part.lookup(record_ids.value, _LINKS)


def _new_works(fresh: pa.Table, announced: pa.Table, announced_now: pa.Table) -> pa.Table:
    """One record of each work that no list has held."""
    works = Works(pa.concat_tables([links_of(fresh), links_of(announced_now)]))
    unlisted = fresh.filter(~works.among(_ids(fresh), _ids(announced)))
    return unlisted.take(works.one_of_each(_ids(unlisted)))


def _with_withdrawals(announced: pa.Table, now: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The announced articles with their present `reason`, and those whose withdrawal is news."""
    ids = _ids(announced)
    retracted = np.isin(ids, _ids(now.filter(now["retracted"])))
    reason = np.where(retracted, RETRACTED, np.where(among(ids, distinct(_ids(now))), "", DELETED))
    changed = (reason != "") & (reason != np.asarray(announced["reason"].fill_null("")))
    announced = with_column(announced, "reason", pa.array(reason, pa.string(), mask=reason == ""))
    return announced, announced.filter(changed)


def _notices(withdrawn: pa.Table, night: int) -> list[str]:
    if night == 1:
        return ["The first load went to the backlog. `ppi-spark queue --backlog` shows it."]
    return [
        f"PMID {row['pmid'] or row['record_id']}, listed on night {row['night']}, has been {row['reason']}."
        for row in withdrawn.to_pylist()
    ]


def _ids(table: pa.Table) -> Ids:
    return table["record_id"].to_numpy()

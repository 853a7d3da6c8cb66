"""The team's decisions: a log in the store that only grows, and what it says of each article."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ppi_spark.arrays import distinct
from ppi_spark.errors import ConflictError, InputError
from ppi_spark.formats.batching import joined
from ppi_spark.storage import Location

ACCEPT, REJECT, UNSURE = "accept", "reject", "unsure"
CURATED = "curated"
"""Imported from a database, whose name stands as the curator."""
CONFLICT = "conflict"
"""Not a decision but a verdict: one curator accepts the article and another rejects it."""

FORMAT_VERSION = b"1"
DECISIONS = pa.schema(
    [
        ("record_id", pa.int64()),
        ("decision", pa.string()),
        ("curator", pa.string()),
        ("decided_at", pa.timestamp("ms", "UTC")),
        ("note", pa.string()),
    ],
    {"format_version": FORMAT_VERSION},
)
# Every so many files, one repeats all that came before, so a reader never opens more than this.
CHECKPOINT_EVERY = 50

_OWNER = ["record_id", "curator"]
_TIME = DECISIONS.field("decided_at")


class Offer(NamedTuple):
    """The DECISIONS rows of one file."""

    rows: pa.Table
    saved_at: datetime
    """The time of the rows that have none."""


@dataclass(frozen=True)
class Decisions:
    """DECISIONS rows in the order in which they were recorded."""

    rows: pa.Table

    @classmethod
    def none(cls) -> "Decisions":
        return cls(DECISIONS.empty_table())

    def __add__(self, rows: pa.Table) -> "Decisions":
        return Decisions(pa.concat_tables([self.rows, rows]))

    def standing(self) -> pa.Table:
        """Each curator's latest word on each article."""
        by_time = self.rows.sort_by("decided_at")
        return by_time.take(_one_of_each(by_time, _OWNER, "max"))

    @property
    def revised(self) -> int:
        """How many rows no longer stand."""
        return len(self.rows) - len(self.standing())

    @cached_property
    def verdicts(self) -> pa.Table:
        """`record_id` and `verdict`. Being curated settles the matter, and any answer outweighs a doubt."""
        standing = self.standing()
        ids = distinct(standing["record_id"])
        curated, accepted, rejected = (
            np.isin(ids, standing.filter(pc.field("decision") == decision)["record_id"])
            for decision in (CURATED, ACCEPT, REJECT)
        )
        cases = {CURATED: curated, CONFLICT: accepted & rejected, ACCEPT: accepted, REJECT: rejected}
        verdict = np.select(list(cases.values()), list(cases), UNSURE)
        return pa.table({"record_id": ids, "verdict": pa.array(verdict, pa.string())})

    def with_verdict(self, *verdicts: str) -> NDArray[np.int64]:
        """Sorted record ids."""
        return self.verdicts.filter(pc.field("verdict").isin(verdicts))["record_id"].to_numpy()

    def about(self, record_ids: pa.ChunkedArray) -> "Decisions":
        return Decisions(self.rows.filter(pc.is_in(self.rows["record_id"], record_ids.combine_chunks())))

    def conflicts(self) -> pa.Table:
        """The standing decisions on each article that one rejects and another accepts or has curated."""
        standing = self.standing()
        wanted = standing.filter(pc.field("decision").isin([ACCEPT, CURATED]))["record_id"]
        rejected = standing.filter(pc.field("decision") == REJECT)["record_id"]
        return standing.filter(np.isin(standing["record_id"], np.intersect1d(wanted, rejected)))

    def exported(self, history: bool) -> pa.Table:
        """The standing rows or all of them, with `pmid` and the article's `verdict`. Times are ISO 8601."""
        rows, verdicts = self.rows if history else self.standing(), self.verdicts
        ids = rows["record_id"]
        return pa.table(
            {
                "pmid": pc.if_else(pc.greater(ids, 0), ids, None),
                "decision": rows["decision"],
                "curator": rows["curator"],
                "decided_at": pc.strftime(rows["decided_at"], "%Y-%m-%dT%H:%M:%SZ"),
                "note": rows["note"],
                "verdict": verdicts["verdict"].take(np.searchsorted(verdicts["record_id"], ids)),
                "record_id": ids,
            }
        )

    def news_in(self, offer: Offer) -> pa.Table:
        """The offered rows that were never recorded.

        Of the rows without a time, a curator's last on an article counts, and only if it does not say
        what already stands, as the old rows of a growing sheet do.
        """
        known, has_time = self.about(offer.rows["record_id"]), pc.field("decided_at").is_valid()
        dated, undated = offer.rows.filter(has_time), offer.rows.filter(~has_time)
        times = pa.repeat(pa.scalar(offer.saved_at, _TIME.type), len(undated))
        undated = Decisions(undated.set_column(DECISIONS.names.index(_TIME.name), _TIME, times)).standing()
        changes = _not_among(undated, (known + dated).standing(), [*_OWNER, "decision", "note"])
        offered = pa.concat_tables([dated, changes])
        # Each release of a database repeats the last one's articles under another file name.
        curated = pc.field("decision") == CURATED
        imported = _not_among(offered.filter(curated), known.rows, ["record_id", "decision"])
        return pa.concat_tables([_not_among(offered.filter(~curated), known.rows, DECISIONS.names), imported])


def _one_of_each(rows: pa.Table, columns: list[str], which: str) -> NDArray[np.int64]:
    """The "min" or "max" place among rows that agree in the columns. The case of a name does not count."""
    keys = {name: pc.utf8_lower(rows[name]) if name == "curator" else rows[name] for name in columns}
    places = pa.table(keys | {"place": np.arange(len(rows))}).group_by(columns).aggregate([("place", which)])
    return np.sort(places[f"place_{which}"])


def _not_among(rows: pa.Table, others: pa.Table, columns: list[str]) -> pa.Table:
    """The rows that differ, in these columns, from the others and from the rows before them."""
    firsts = _one_of_each(pa.concat_tables([others, rows]), columns, "min") - len(others)
    return rows.take(firsts[firsts >= 0])


class DecisionLog:
    """Numbered Parquet files in a store's `decisions` folder. None is ever changed or removed."""

    def __init__(self, store: Location) -> None:
        self._folder = store / "decisions"

    def read(self) -> Decisions:
        return self._read_to(self._last_number())

    def append(self, offers: Sequence[Offer]) -> tuple[Decisions, pa.Table]:
        """Record the rows that are new. Returns the log as it then is, and those rows."""
        while True:
            number = self._last_number() + 1
            before = after = self._read_to(number - 1)
            for offer in sorted(offers, key=lambda offer: offer.saved_at):
                after += after.news_in(offer)
            news = after.rows[len(before.rows) :]
            if not len(news):
                return after, news
            rows = news if number % CHECKPOINT_EVERY else after.rows
            try:
                with self._file(number).publish(replace=False) as partial:
                    pq.write_table(rows, partial, compression="zstd")
            except ConflictError:
                continue  # Another curator took this number: read theirs, and take the next.
            return after, news

    def _file(self, number: int) -> Location:
        return self._folder / f"{number:08}.parquet"

    def _last_number(self) -> int:
        stems = (file.name.removesuffix(".parquet") for file in self._folder.list())
        return max((int(stem) for stem in stems if stem.isdecimal()), default=0)

    def _read_to(self, last: int) -> Decisions:
        first = max(1, last - last % CHECKPOINT_EVERY)
        return Decisions(joined(map(_read_file, map(self._file, range(first, last + 1))), DECISIONS))


def _read_file(file: Location) -> pa.Table:
    try:
        rows = pq.ParquetFile(pa.BufferReader(file.read_bytes())).read()
    except pa.ArrowInvalid as error:
        raise InputError(f"{file} is damaged: {error}") from None
    if (rows.schema.metadata or {}).get(b"format_version") != FORMAT_VERSION:
        raise InputError(f"{file} is not in format {FORMAT_VERSION.decode()}, which this release reads")
    return rows

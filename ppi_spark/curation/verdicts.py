"""Which of the curators' decisions stand, and the team's verdict on each article and pair."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Ids, distinct
from ppi_spark.curation.pair_keys import PairCorrection

ACCEPT, REJECT, UNSURE = "accept", "reject", "unsure"
CURATED = "curated"
"""Imported from a database, whose name stands as the curator."""
CORRECT = "correct"
"""Of a pair only: it holds once its `correction` is applied."""
WITHDRAWN = "withdrawn"
"""The curator takes back their decision, and has none."""
CONFLICT = "conflict"
"""Not a decision but a verdict: one curator accepts the article and another rejects it."""

TIME = pa.timestamp("ms", "UTC")
DECISIONS = pa.schema(
    [
        ("record_id", pa.int64()),
        ("decision", pa.string()),
        ("curator", pa.string()),
        ("decided_at", TIME),
        ("note", pa.string()),
        ("pair_key", pa.string()),
        ("correction", pa.string()),
    ]
)
"""`pair_key` names one of the article's pairs, and is null in a decision on the article itself.
`correction` is a JSON object. `pair_keys` describes both."""

CLOCK_SLACK = timedelta(minutes=2)
"""How far ahead of ours a curator's clock may run."""


Row = dict[str, Any]
Subject = tuple[int, str]
"""What a decision is about: a record id and a pair's key, which is None for the article itself."""


class Verdict(NamedTuple):
    """The team's verdict on a pair: ACCEPT, CORRECT, REJECT, UNSURE or CONFLICT, and what to correct."""

    word: str
    correction: PairCorrection


@dataclass(frozen=True)
class Decisions:
    """A team's decisions. Each curator's latest one on a subject stands, unless it is a withdrawal."""

    history: pa.Table
    """DECISIONS rows, in the order in which they were recorded."""

    @classmethod
    def none(cls) -> "Decisions":
        return cls(DECISIONS.empty_table())

    @cached_property
    def latest(self) -> pa.Table:
        """Each curator's last decision or withdrawal on each article and pair."""
        # Release 0.1.0 took dates in the future. Such a row yields to the next that its curator records.
        rows = self.history
        kept = pc.less_equal(rows["decided_at"], pa.scalar(datetime.now(UTC) + CLOCK_SLACK, TIME)).to_numpy()
        if not kept.all():
            rows = rows.take(np.union1d(np.flatnonzero(kept), _last_of_each_curator(rows)))
        by_time = rows.sort_by("decided_at")
        return by_time.take(_last_of_each_curator(by_time))

    @cached_property
    def standing(self) -> pa.Table:
        return self.latest.filter(pc.field("decision") != WITHDRAWN)

    @cached_property
    def on_articles(self) -> pa.Table:
        """The standing decisions that are not on a pair."""
        return self.standing.filter(pc.field("pair_key").is_null())

    @cached_property
    def verdicts(self) -> pa.Table:
        """`record_id` and `verdict`. CURATED outweighs all else, and any answer outweighs UNSURE."""
        ids = distinct(self.on_articles["record_id"])
        curated, accepted, rejected = (np.isin(ids, self._ids(one)) for one in (CURATED, ACCEPT, REJECT))
        cases = {CURATED: curated, CONFLICT: accepted & rejected, ACCEPT: accepted, REJECT: rejected}
        verdict = np.select(list(cases.values()), list(cases), UNSURE)
        return pa.table({"record_id": ids, "verdict": pa.array(verdict, pa.string())})

    @cached_property
    def pair_verdicts(self) -> dict[Subject, str]:
        by_pair = defaultdict(list)
        for row in self.standing.filter(pc.field("pair_key").is_valid()).to_pylist():
            by_pair[subject_of(row)].append(row | {"correction": correction_in(row)})
        return {subject: verdict_of(rows).word for subject, rows in by_pair.items()}

    def unsettled(self) -> Ids:
        """The articles that are unsure or in conflict, or have such a pair."""
        doubts = UNSURE, CONFLICT
        of_pairs = [record_id for (record_id, _), word in self.pair_verdicts.items() if word in doubts]
        return distinct(self.with_verdict(*doubts), np.array(of_pairs, np.int64))

    def with_verdict(self, *verdicts: str) -> Ids:
        """Sorted record ids."""
        return self.verdicts.filter(pc.field("verdict").isin(verdicts))["record_id"].to_numpy()

    def about(self, record_ids: pa.ChunkedArray) -> "Decisions":
        return Decisions(self.history.filter(pc.is_in(self.history["record_id"], record_ids)))

    def conflicts(self) -> pa.Table:
        """All decisions on the articles and pairs in conflict, and on curated articles that one rejects."""
        disputed = np.intersect1d(self._ids(ACCEPT, CURATED), self._ids(REJECT))
        on_pairs = self.standing.filter(pc.equal(self._verdicts_on_pairs(self.standing), CONFLICT))
        on_articles = self.on_articles.filter(np.isin(self.on_articles["record_id"], disputed))
        return pa.concat_tables([on_articles, on_pairs])

    def exported(self, history: bool = False) -> pa.Table:
        """The standing rows or all of them, with `pmid` and the team's `verdict`. Times are ISO 8601."""
        rows, verdicts = self.history if history else self.standing, self.verdicts
        on_articles = verdicts["verdict"].take(pc.index_in(rows["record_id"], verdicts["record_id"]))
        # On Windows, strftime needs a time-zone database even for UTC.
        ids, times = rows["record_id"], rows["decided_at"].cast(pa.timestamp("ms")).cast(pa.string())
        return pa.table(
            {
                "pmid": pc.if_else(pc.greater(ids, 0), ids, None),
                "decision": rows["decision"],
                "curator": rows["curator"],
                "decided_at": pc.binary_join_element_wise(pc.replace_substring(times, " ", "T"), "Z", ""),
                "note": rows["note"],
                "verdict": pc.if_else(rows["pair_key"].is_null(), on_articles, self._verdicts_on_pairs(rows)),
                "record_id": ids,
                "pair_key": rows["pair_key"],
                "correction": rows["correction"],
            }
        )

    def _verdicts_on_pairs(self, rows: pa.Table) -> pa.Array:
        if not self.pair_verdicts:
            return pa.nulls(len(rows), pa.string())
        return pa.array([*map(self.pair_verdicts.get, subjects_of(rows))], pa.string())

    def _ids(self, *decisions: str) -> pa.ChunkedArray:
        return self.on_articles.filter(pc.field("decision").isin(decisions))["record_id"]


def subject_of(row: Row) -> Subject:
    return row["record_id"], row["pair_key"]


def subjects_of(rows: pa.Table) -> list[Subject]:
    return list(zip(rows["record_id"].to_pylist(), rows["pair_key"].to_pylist(), strict=True))


def correction_in(decision: Row) -> PairCorrection:
    return orjson.loads(decision["correction"]) if decision["decision"] == CORRECT else {}


def verdict_of(decisions: list[Row]) -> Verdict:
    """The verdict from several curators' decisions on one pair, each with its `correction` as a dict.

    Corrections of different fields are merged. Two values for one field are a conflict.
    """
    words = {row["decision"] for row in decisions}
    changes = {change for row in decisions for change in row["correction"].items()}
    correction = dict(sorted(changes, key=str))
    spelt_alike = {(field, str(value).lower()) for field, value in changes}
    if len(spelt_alike) > len(correction) or (REJECT in words and words & {ACCEPT, CORRECT}):
        return Verdict(CONFLICT, {})
    return Verdict(next(word for word in (CORRECT, ACCEPT, REJECT, UNSURE) if word in words), correction)


def _last_of_each_curator(rows: pa.Table) -> Ids:
    """The place of each curator's last row on each article and pair. The case of a name does not count."""
    keys = rows.select(["record_id", "pair_key"]).append_column("curator", pc.utf8_lower(rows["curator"]))
    places = keys.append_column("place", pa.array(np.arange(len(rows))))
    return np.sort(places.group_by(keys.column_names).aggregate([("place", "max")])["place_max"])

"""Matches the curators' decisions on pairs with the pairs that a model has drafted."""

from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.pair_keys import is_turned, pair_keys, turned
from ppi_spark.curation.verdicts import (
    WITHDRAWN,
    Decisions,
    Row,
    Subject,
    Verdict,
    correction_in,
    subject_of,
    subjects_of,
    verdict_of,
)


@dataclass(frozen=True)
class PairDecisions:
    rows: pa.Table
    """Each curator's last DECISIONS row on each key, oldest first."""

    @classmethod
    def of(cls, decisions: Decisions) -> "PairDecisions":
        return cls(Decisions(decisions.history.filter(pc.field("pair_key").is_valid())).latest)

    def on(self, pairs: pa.Table) -> dict[Subject, list[Row]]:
        """The decisions that stand on these interactions, with each `correction` as a dict.

        A key may also give the names as the article writes them. So a decision still holds when gene files
        have turned `p53` into `TP53`.
        """
        rows = self.rows.filter(pc.is_in(self.rows["record_id"], pairs["record_id"].combine_chunks()))
        if not len(rows):
            return {}
        spellings = _spellings(pairs.filter(pc.is_in(pairs["record_id"], rows["record_id"].combine_chunks())))
        last = {}
        for row in rows.to_pylist():
            if found := spellings.get(subject_of(row)):
                key, is_other_order = found
                correction = correction_in(row)
                row["correction"] = turned(correction) if is_other_order else correction
                last[row["record_id"], key, row["curator"].lower()] = row
        standing = defaultdict(list)
        for (record_id, key, _), row in last.items():
            if row["decision"] != WITHDRAWN:
                standing[record_id, key].append(row)
        return dict(standing)

    def verdicts(self, pairs: pa.Table) -> dict[Subject, Verdict]:
        return {subject: verdict_of(rows) for subject, rows in self.on(pairs).items()}

    def unmatched(self, pairs: pa.Table) -> set[Subject]:
        """The decided pairs that are not among these interactions."""
        rows = self.rows.filter(pc.field("decision") != WITHDRAWN)
        return set(subjects_of(rows)) - _spellings(pairs).keys()


def _spellings(pairs: pa.Table) -> dict[Subject, tuple[str, bool]]:
    """For each way to name a pair, its key, and whether that has the partners in the other order."""
    columns = (
        pairs["record_id"],
        pair_keys(pairs),
        pair_keys(pairs, "text"),
        pc.not_equal(is_turned(pairs), is_turned(pairs, "text")),
    )
    rows = list(zip(*(column.to_pylist() for column in columns), strict=True))
    as_written = {(record_id, written): (key, other_order) for record_id, key, written, other_order in rows}
    return as_written | {(record_id, key): (key, False) for record_id, key, *_ in rows}

"""Decides which articles are news: relevant, and not yet on a list or in the backlog."""

from datetime import date, timedelta
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.store.manifest import BASELINE, Segment
from ppi_spark.store.part import Part, Rows
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.snapshot import Snapshot

# A record can take some days from entering PubMed to an update file.
_UPDATE_LAG = timedelta(days=7)
_NO_IDS = np.empty(0, np.int64)


def relevant_arrivals(snapshot: Snapshot, runner: Runner) -> tuple[pa.Table, Ids]:
    """The relevant articles that came since the last list, and those of them that the backlog has held.

    The first load and every baseline go to the backlog, but for what the updates should have brought.
    """
    if not snapshot.nights:
        return ARTICLES.empty_table(), _NO_IDS
    threshold, owed = snapshot.threshold, _owed_by_new_baseline(snapshot, runner)
    arrivals = joined(
        (
            part.read("articles", rows=Rows(threshold, None if _is_unlisted_update(part.segment) else owed))
            for part in snapshot.parts
            if not part.segment.listed
        ),
        ARTICLES,
    )
    if not len(arrivals):
        return arrivals, _NO_IDS
    earlier = [part for part in snapshot.parts if not _is_unlisted_update(part.segment)]
    task = partial(_once_relevant, threshold, runner.share(distinct(arrivals["record_id"])))
    in_backlog = distinct(_NO_IDS, *runner.map(task, earlier, "Checking earlier lists"))
    return arrivals, in_backlog[~among(in_backlog, owed)]


def _is_unlisted_update(segment: Segment) -> bool:
    return not segment.listed and segment.source.folder != BASELINE


def _once_relevant(threshold: float, ids: Shared[Ids], part: Part) -> Ids:
    """Superseded records count too: they are how a mere revision is known."""
    rows = Rows(threshold, ids.value, superseded_too=True)
    return part.read("articles", ["record_id"], rows)["record_id"].to_numpy()


def _owed_by_new_baseline(snapshot: Snapshot, runner: Runner) -> Ids:
    """A new baseline's relevant articles that came, or would have come, in updates that no list covered."""
    manifest = snapshot.manifest
    if not manifest.retired:
        return _NO_IDS
    rows, columns = Rows(snapshot.threshold, superseded_too=True), ["record_id", "entered"]
    fresh = (
        part for part in snapshot.parts if not part.segment.listed and part.segment.source.folder == BASELINE
    )
    new = joined((part.read("articles", columns, rows) for part in fresh), ARTICLES)
    ids = new["record_id"].to_numpy()
    task = partial(_held_before, runner.share(distinct(ids)))
    found = runner.map(task, [*map(snapshot.part, manifest.retired)], "Comparing the baselines")
    held, in_update, in_backlog = (among(ids, distinct(*own)) for own in zip(*found, strict=True))

    since = date.fromisoformat(manifest.nights[-1].date) - _UPDATE_LAG
    unread = np.asarray(pc.greater_equal(new["entered"], since).fill_null(False))
    if manifest.behind:
        # A store that began in mid-year lacks old articles too, and those have lower PMIDs.
        listed = [segment for segment in manifest.retired if segment.listed and segment.rows]
        is_whole = any(segment.source.number == 1 for segment in manifest.retired)
        unread = unread | (ids > (0 if is_whole else max((s.id_quantiles[-1] for s in listed), default=0)))
    return distinct(ids[(in_update & ~in_backlog) | (unread & ~held)])


def _held_before(ids: Shared[Ids], part: Part) -> tuple[Ids, Ids, Ids]:
    """Which ids a retired segment holds: at all, as an unlisted update, and as relevant in the backlog."""
    is_update = _is_unlisted_update(part.segment)
    try:
        rows = part.read(
            "documents", ["record_id", "relevant"], Rows(record_ids=ids.value, superseded_too=True)
        )
    except InputError:
        # A lost file of an old baseline has no source. It may have held any id in its range.
        possible = part.segment.in_range(ids.value)
        return (_NO_IDS, possible, _NO_IDS) if is_update else (possible, _NO_IDS, possible)
    held = rows["record_id"].to_numpy()
    return (
        (held, held, _NO_IDS)
        if is_update
        else (held, _NO_IDS, held[np.asarray(rows["relevant"].fill_null(False))])
    )


def arrivals_of_night(snapshot: Snapshot, night: int) -> Ids:
    """The relevant articles of a past night's files, for when its list and its record are both lost."""
    rows = Rows(snapshot.threshold, superseded_too=True)
    own, earlier = [_NO_IDS], [_NO_IDS]
    for part in snapshot.parts:
        if 0 < part.segment.listed <= night:
            is_own = part.segment.listed == night and part.segment.source.folder != BASELINE
            (own if is_own else earlier).append(
                part.read("articles", ["record_id"], rows)["record_id"].to_numpy()
            )
    ids = distinct(*own)
    return ids[~among(ids, distinct(*earlier))]

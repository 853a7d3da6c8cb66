"""The ingest step: source files in, a manifest that shows their records out."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from operator import attrgetter

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.full_text.files import ingest_texts, split_offers
from ppi_spark.pipeline.full_text.records import follow_records
from ppi_spark.spark.runner import Runner, Shared, in_batches
from ppi_spark.storage import Location
from ppi_spark.store import sources, visibility
from ppi_spark.store.manifest import BASELINE, UPDATE, Manifest, Segment
from ppi_spark.store.segments import RECORDS, LoadedFile, SegmentScorer, load_files
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.sources import Offer, Plan

FILES = "files read"
REPLACED = "records replaced by a later record or version"
DROPPED = "articles dropped with their baseline or reissued file"
STAGED = "records held back until their baseline is complete"
RELEASED = "records released from a baseline that is now complete"
BEFORE, AFTER = "articles before", "articles now"

# One task reads small files up to this size, and scores them together.
BATCH_BYTES = 16 << 20


@dataclass(frozen=True)
class Ingested:
    """The files before a bad or missing one are kept, so there can be both a result and a failure."""

    manifest: Manifest
    failure: Exception | None


def ingest(
    root: Location,
    manifest: Manifest,
    plan: Plan,
    runner: Runner,
    tally: Tally,
    baseline_complete: bool = False,
    scores: SegmentScorer | None = None,
) -> Ingested:
    """Read the planned files in parallel, and apply them in order up to the first that fails."""
    draft, failure = manifest, plan.stop
    offers, full_texts = split_offers(Snapshot(root, manifest), plan.offers, tally)
    # Only beside other changes, so that a run with nothing new commits nothing.
    if offers:
        draft = replace(draft, segments=sources.restamped(draft.segments, plan.touched))
    counts: dict[str, Tally] = {}
    for outcome in load_sources(root, manifest, offers, runner, scores):
        if isinstance(outcome, InputError):
            failure = outcome
            break
        draft = _with_file(draft, outcome.segments)
        counts[outcome.segments[0].name] = outcome.tally
    if draft.staged and sources.is_complete(segment.source for segment in draft.staged):
        draft = _with_new_baseline(draft)
    elif draft.staged and baseline_complete and not failure:
        _require_unbroken(draft.staged)
        draft = _with_new_baseline(draft)
    if baseline_complete and not failure:
        draft = replace(draft, complete_year=draft.year)
    if failure and draft.nights:
        draft = replace(draft, behind=True)

    had = _names(manifest.all_segments)
    for segment in draft.all_segments:
        if segment.name in counts and segment.name not in had:
            tally.update({FILES: 1, **counts[segment.name]})
            draft = replace(draft, last_arrival=date.today().isoformat())
    draft, fault = ingest_texts(
        root, _with_current_rows(root, manifest, draft, runner, tally), full_texts, runner, tally
    )
    draft = follow_records(root, manifest, draft, runner, tally)
    tally[AFTER] = draft.count_current()
    return Ingested(draft, failure or fault)


def load_sources(
    root: Location,
    manifest: Manifest,
    offers: list[Offer],
    runner: Runner,
    scores: SegmentScorer | None = None,
) -> list[LoadedFile | InputError]:
    """For each file, its segments or what is wrong with it."""
    shared = runner.share(scores) if scores and offers else None
    task = partial(_try_load, root, manifest.data_folder, shared)
    batches = in_batches(offers, attrgetter("size"), BATCH_BYTES)
    loaded = runner.map(task, batches, "Reading files", lambda batch: sum(offer.size for offer in batch))
    return [outcome for batch in loaded for outcome in batch]


def _try_load(
    root: Location, folder: str, scores: Shared[SegmentScorer] | None, offers: list[Offer]
) -> list[LoadedFile | InputError]:
    """If one of the files is bad, each is read on its own."""
    try:
        return [*load_files(root, folder, offers, scores.value if scores else None)]
    except InputError as error:
        if len(offers) == 1:
            return [error]
    return [outcome for offer in offers for outcome in _try_load(root, folder, scores, [offer])]


def _with_file(manifest: Manifest, pieces: list[Segment]) -> Manifest:
    year = pieces[0].source.year
    if year and manifest.year and year > manifest.year:
        same_year = [segment for segment in manifest.staged if segment.source.year == year]
        return replace(manifest, staged=sources.place(same_year, pieces))
    return replace(manifest, segments=sources.place(manifest.segments, pieces))


def _with_new_baseline(manifest: Manifest) -> Manifest:
    """Drop the old baseline and its updates. Users' own files stay, and the new one overrides them."""
    own = [segment for segment in manifest.segments if not segment.source.year]
    fresh = [
        replace(segment, source=replace(segment.source, folder=BASELINE))
        if segment.source.folder != UPDATE
        else segment
        for segment in manifest.staged
    ]
    old = [segment for segment in manifest.segments if segment.source.year and manifest.nights]
    return replace(manifest, segments=own + fresh, staged=[], retired=manifest.retired + old)


def _require_unbroken(staged: list[Segment]) -> None:
    numbers = {segment.source.number or 0 for segment in staged}
    if missing := set(range(min(numbers), max(numbers))) - numbers:
        raise InputError(
            f"the {staged[0].source.year} baseline is not complete: file {min(missing):04} is missing"
        )


def _with_current_rows(
    root: Location, before: Manifest, draft: Manifest, runner: Runner, tally: Tally
) -> Manifest:
    """Mark which rows show now, and count how the number of articles came to change."""
    new = _names(draft.segments) - _names(before.segments)
    some_gone = bool(_names(before.segments) - _names(draft.segments))
    after = mark_superseded(root, draft, new, some_gone, runner, tally) if new or some_gone else draft
    were_staged = _names(before.staged)
    tally[STAGED] = sum(s.records for s in after.staged if s.name not in were_staged)
    tally[RELEASED] = sum(s.records for s in after.segments if s.name in were_staged)
    count_before, count_kept, count_after = (m.count_current() for m in (before, draft, after))
    entered = count_kept + tally[RECORDS] - tally[STAGED] + tally[RELEASED] + tally[visibility.RESTORED]
    tally[REPLACED] = entered - tally[visibility.DELETED] - count_after
    tally.update({DROPPED: count_before - count_kept, BEFORE: count_before})
    return after


def mark_superseded(
    root: Location, manifest: Manifest, new: frozenset[str], every_id: bool, runner: Runner, tally: Tally
) -> Manifest:
    """Settle which revision is current for the ids in the `new` segments, or for every id."""
    ranges = visibility.id_ranges(manifest.segments, new, every_id, runner.slots)
    task = partial(visibility.find_changes, root, Snapshot(root, manifest).superseded)
    changes = runner.map(task, ranges, "Applying revisions")
    for change in changes:
        tally.update(change.tally)
    return visibility.apply_changes(root, manifest, changes)


def _names(segments: list[Segment]) -> frozenset[str]:
    return frozenset(segment.name for segment in segments)

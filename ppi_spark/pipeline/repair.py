"""Finds the damaged and missing files of a store, and makes them again from their sources."""

from collections.abc import Callable
from dataclasses import replace

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.full_text.records import follow_records
from ppi_spark.pipeline.ingest import load_sources, mark_superseded
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import is_whole
from ppi_spark.store.manifest import Manifest, Segment
from ppi_spark.store.schemas import RESULTS
from ppi_spark.store.segments import LoadedFile
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.sources import Offer
from ppi_spark.store.texts import with_covered, with_texts

DAMAGED = "store files found damaged or missing"
RESTORED = "store files made again from their sources"
LOST_TEXTS = "full texts in those files, to be fetched or ingested again"

# A night reads this many old segments whole, and so gets round all of MEDLINE within a baseline's year.
CHECKED_EACH_NIGHT = 8


def due_for_check(manifest: Manifest) -> list[str]:
    """Each night takes the files of the next few segments, in turn."""
    segments, first = manifest.all_segments + manifest.texts, len(manifest.nights) * CHECKED_EACH_NIGHT
    due = (segments[(first + n) % len(segments)] for n in range(min(CHECKED_EACH_NIGHT, len(segments))))
    return [path for segment in due for path in segment.paths]


def damaged_files(root: Location, paths: list[str], runner: Runner) -> set[str]:
    """Those of the paths that cannot be read to the end."""
    whole = runner.map(is_whole, [root / path for path in paths], "Checking the store")
    return {path for path, is_fine in zip(paths, whole, strict=True) if not is_fine}


def repair(
    root: Location,
    manifest: Manifest,
    damaged: set[str],
    find_sources: Callable[[set[str]], list[Offer]],
    runner: Runner,
    tally: Tally,
) -> Manifest:
    """Read the sources of damaged segments again, and leave damaged results for their steps to redo.

    `find_sources` gives the files of those names that are at hand. No row changes, so nothing is announced.
    """
    if not damaged:
        return manifest
    tally[DAMAGED] += len(damaged)
    # A new epoch voids the markers of finished work, so that no step reuses a damaged file.
    draft = _without_lost_texts(replace(manifest, epoch=manifest.epoch + 1), damaged, tally)
    lost = _lost(manifest, damaged)
    at_hand = find_sources({segment.source.name for segment in lost}) if lost else []
    wanted = {segment.name.rpartition("-")[0]: segment.source for segment in lost}
    offers = [
        replace(offer, source=source, segment_name=name)
        for name, source in wanted.items()
        for offer in at_hand
        if offer.source.name == source.name
    ]
    loaded = load_sources(root, draft, offers, runner)
    copies = {
        copy.name: copy for outcome in loaded if isinstance(outcome, LoadedFile) for copy in outcome.segments
    }

    def mended(segment: Segment) -> Segment:
        """Without its damaged results, and with the new copy of its articles if they were damaged."""
        files = {
            kind: file
            for kind, file in segment.files.items()
            if kind == "articles" or file.path not in damaged
        }
        copy = copies.get(segment.name)
        if copy and files["articles"].path in damaged and _content(copy) == _content(segment):
            files |= copy.files
        return replace(segment, files=files)

    segments, staged, texts = ([*map(mended, own)] for own in (draft.segments, draft.staged, draft.texts))
    draft = replace(draft, segments=segments, staged=staged, texts=texts)
    tally[RESTORED] += len(lost) - len(_lost(draft, damaged))
    if draft.superseded in damaged and not _lost(draft, damaged):
        draft = _with_superseded_again(root, draft, runner)
    elif draft.covered in damaged or len(draft.texts) < len(manifest.texts):
        draft = with_covered(root, draft)
    if draft.announced in damaged:
        draft = Snapshot(root, draft).with_announced(Snapshot(root, draft).announced())
    return draft if draft.data_paths != manifest.data_paths else manifest


def _without_lost_texts(manifest: Manifest, damaged: set[str], tally: Tally) -> Manifest:
    """The next night asks PMC for them again. Users' own files are noted, for `status` to ask for."""
    lost = [
        segment
        for segment in manifest.texts
        if any(file.path in damaged for kind, file in segment.files.items() if kind not in RESULTS)
    ]
    if not lost:
        return manifest
    tally[LOST_TEXTS] += sum(segment.current for segment in lost)
    files = {segment.source.name for segment in lost if segment.source.name and "passages" in segment.files}
    return replace(
        manifest,
        segments=[replace(segment, asked=None) for segment in manifest.segments],
        texts=[segment for segment in manifest.texts if segment not in lost],
        lost_texts=sorted(files.union(manifest.lost_texts)),
    )


def _with_superseded_again(root: Location, manifest: Manifest, runner: Runner) -> Manifest:
    """Work out from the start which records are superseded, and which full texts belong to the others."""
    segments, texts = ([replace(s, current=0) for s in own] for own in (manifest.segments, manifest.texts))
    unknown = replace(manifest, segments=segments, texts=[], superseded=None, covered=None, retracted=[])
    draft = with_texts(root, mark_superseded(root, unknown, frozenset(), True, runner, Tally()), texts)
    return follow_records(root, None, draft, runner, Tally())


def unrepaired(root: Location, manifest: Manifest, damaged: set[str]) -> InputError | None:
    """What the user must supply, if the manifest still needs a damaged file."""
    if not (lost := _lost(manifest, damaged)):
        return None
    name = lost[0].source.name
    return InputError(
        f"{root / lost[0].files['articles'].path} is damaged or missing, and its source is not at hand. "
        f"With the {name} whose MD5 sum is {lost[0].source.md5}, run "
        f"`ppi-spark ingest {name} --store {root} --verify`"
    )


def _lost(manifest: Manifest, damaged: set[str]) -> list[Segment]:
    return [segment for segment in manifest.all_segments if segment.files["articles"].path in damaged]


def _content(segment: Segment) -> tuple[object, ...]:
    """If this is equal, a segment that was read again has the same rows, and so the same revision ids."""
    return segment.source.md5, segment.rows, *segment.id_quantiles

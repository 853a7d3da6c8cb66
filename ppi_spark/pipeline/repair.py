"""Finds the damaged and missing files of a store, and makes them again from their sources."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.ingest import Ingested, load_sources
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import is_whole
from ppi_spark.store.manifest import Manifest, Segment
from ppi_spark.store.segments import Loaded
from ppi_spark.store.sources import Offer

DAMAGED = "store files found damaged or missing"
RESTORED = "store files made again from their sources"

# A night reads this many old segments whole, and so gets round all of MEDLINE within a baseline's year.
CHECKED_EACH_NIGHT = 8


def due_for_check(manifest: Manifest) -> list[Segment]:
    """Each night takes the next few, in turn."""
    segments, first = manifest.all_segments, len(manifest.nights) * CHECKED_EACH_NIGHT
    return [segments[(first + n) % len(segments)] for n in range(min(CHECKED_EACH_NIGHT, len(segments)))]


def damaged_files(root: Location, segments: list[Segment], runner: Runner) -> set[str]:
    """Read every page of the segments and of their results."""
    paths = [path for segment in segments for path in segment.paths]
    whole = runner.map(is_whole, [root / path for path in paths], "Checking the store")
    return {path for path, is_fine in zip(paths, whole, strict=True) if not is_fine}


def repair(
    root: Location,
    manifest: Manifest,
    damaged: set[str],
    find_sources: Callable[[set[str]], list[Offer]],
    runner: Runner,
    tally: Tally,
) -> Ingested:
    """Read the sources of damaged segments again, and leave damaged results for their steps to redo.

    `find_sources` gives the files of those names that are at hand. No row changes, so nothing is announced.
    """
    if not damaged:
        return Ingested(manifest, None)
    tally[DAMAGED] += len(damaged)
    # In a new epoch, no marker of finished work can vouch for a damaged file.
    draft = replace(manifest, epoch=manifest.epoch + 1)
    names = {segment.source.name for segment in manifest.all_segments if segment.path in damaged}
    loaded = load_sources(root, draft, find_sources(names) if names else [], runner)
    copies = [copy for outcome in loaded if isinstance(outcome, Loaded) for copy in outcome.segments]
    mend = partial(_mended, damaged, {_content(copy): copy.path for copy in copies})
    draft = replace(draft, segments=[*map(mend, draft.segments)], staged=[*map(mend, draft.staged)])

    lost = [segment for segment in draft.all_segments if segment.path in damaged]
    tally[RESTORED] += sum(segment.path in damaged for segment in manifest.all_segments) - len(lost)
    changed = draft.all_segments != manifest.all_segments
    return Ingested(draft if changed else manifest, _cannot_restore(root, lost[0]) if lost else None)


def _content(segment: Segment) -> tuple[object, ...]:
    """Segments that agree in this are the same piece of the same file, so their bits and results agree."""
    return segment.source.md5, segment.name.rpartition("-")[2], segment.rows, *segment.id_quantiles


def _mended(damaged: set[str], copies: dict[tuple[object, ...], str], segment: Segment) -> Segment:
    if segment.path in damaged:
        segment = replace(segment, path=copies.get(_content(segment), segment.path))
    if damaged.intersection(segment.score_paths):
        segment = replace(segment, scores=None)
    if segment.pairs and segment.pairs.path in damaged:
        segment = replace(segment, pairs=None)
    return segment


def _cannot_restore(root: Location, segment: Segment) -> InputError:
    name = segment.source.name
    return InputError(
        f"{root / segment.path} is damaged or missing, and its source is not at hand. "
        f"With the {name} whose MD5 sum is {segment.source.md5}, run "
        f"`ppi-spark ingest {name} --store {root} --verify`"
    )

"""The night's step that fetches the full texts of a store's relevant articles, and PMC's changes to them."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark import engine
from ppi_spark.arrays import distinct
from ppi_spark.errors import DownloadError, InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.full_text.bucket import PMC, Bucket, Source, Version, pmc_id
from ppi_spark.pipeline.full_text.changes import Changes, find_changes
from ppi_spark.pipeline.full_text.records import Batch, find_records, follow_records
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.manifest import Manifest, Segment, segment_from_plain
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import ABSENT, HELD, REFUSED
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.texts import TEXTS, current_texts, with_texts

FETCHED = "full texts fetched"
REPLACED = "full texts replaced by a new or updated version"
REMOVED = "full texts removed, as PMC has removed them"
RETRACTED = "full texts that PMC marks as retracted"
NOT_OPEN = "relevant articles whose text PMC does not offer"
NO_PMCID = "relevant articles that have no PMC id yet"
RESUMED = "articles that an unfinished run had asked PMC for"
LEFT = "full texts left for the next run"

_KNOWN = ["record_id", "pmc", "state", "retracted", "source", "fetched", "stamp"]
_CANDIDATES = pa.schema([("record_id", pa.int64()), ("pmc", pa.string()), ("part", pa.int64())])

_WANTED = """
    with wanted as (
        select candidates.* from candidates left join known using (record_id)
        where known.state is null
            or fetched and (known.pmc != candidates.pmc or state != $held and source != $source)
        union all
        select * from changed
    )
    select distinct on (record_id) wanted.*, state = $held as was_held, retracted as was_retracted
    from wanted left join known using (record_id)
    order by part desc, record_id
"""
"""The newest come first, so that an outage in a long load spares tonight's articles."""


class _Done(NamedTuple):
    segments: list[Segment]
    tally: Tally
    failed: list[int]  # The rows of the batch
    trouble: str | None
    outage: bool


@dataclass(frozen=True)
class Fetching:
    source: Source
    committed: Manifest  # The store as the run found it

    def unasked(self, manifest: Manifest) -> list[int]:
        """The places of the segments whose relevant articles have yet to be sought."""
        return [at for at, segment in enumerate(manifest.segments) if segment.asked != self._mark(manifest)]

    def perform(
        self, root: Location, manifest: Manifest, runner: Runner, tally: Tally
    ) -> tuple[Manifest, str | None]:
        """The manifest with all that could be fetched, and what went wrong with the rest."""
        # The folder changes once a commit shows the segments that its markers name.
        markers = root / f"{manifest.data_folder}/full_texts/after-{len(self.committed.texts)}"
        resumed = with_texts(root, manifest, _finished_earlier(markers, tally))
        snapshot = Snapshot(root, follow_records(root, manifest, resumed, runner, tally))
        draft, unasked = snapshot.manifest, self.unasked(manifest)
        known, candidates = current_texts(snapshot, _KNOWN), _candidates(snapshot, unasked, runner, tally)
        changes, is_down = self._changes(
            known.filter(known["fetched"]), len(candidates) > 0, draft.inventory, tally
        )
        changed = changes.texts.select(["record_id", "pmc"])
        places = (
            find_records(snapshot, distinct(changed[0]), runner)
            if len(changed)
            else _CANDIDATES.empty_table()
        )
        changed = changed.join(places.select(["record_id", "part"]), "record_id", join_type="inner")
        values = {"held": HELD, "source": str(self.source)}
        wanted = engine.query(_WANTED, values, candidates=candidates, known=known, changed=changed)

        batches = Batch.of(snapshot, wanted)
        done = [] if is_down else self._fetch(batches, markers, runner)
        left = [b.rows.take(one.failed) for b, one in zip(batches, done, strict=False) if one.failed]
        left_in = joined(left + [batch.rows for batch in batches[len(done) :]], wanted.schema)["part"]
        tally.update(sum((one.tally for one in done), Tally({LEFT: len(left_in)})))
        finished = set(unasked).difference(left_in.to_pylist())
        draft = draft.with_segments([replace(draft.segments[at], asked=self._mark(draft)) for at in finished])
        draft = draft if len(left_in) else replace(draft, inventory=changes.inventory)
        mirror = None if self.source.address == PMC else str(self.source)
        draft = replace(draft, settings=replace(draft.settings, full_text=True, full_text_from=mirror))
        trouble = next(filter(None, [changes.trouble, *(one.trouble for one in done)]), None)
        return with_texts(root, draft, [segment for one in done for segment in one.segments]), trouble

    def _changes(
        self, fetched: pa.Table, has_new: bool, inventory: str | None, tally: Tally
    ) -> tuple[Changes, bool]:
        """With whether the source is down."""
        none, is_down = Changes(fetched.slice(0, 0), inventory, None), True
        if not (has_new or len(fetched)):
            return none, False
        try:
            with self.source.open() as bucket:
                bucket.require_reachable()
                is_down = False
                changes = find_changes(bucket, fetched, inventory, tally) if len(fetched) else none
                return changes, bool(bucket.outage)
        except DownloadError as error:
            return none._replace(trouble=str(error)), is_down

    def _fetch(self, batches: list[Batch], markers: Location, runner: Runner) -> list[_Done]:
        """In rounds of one batch for each core, which share the rate. An outage ends the last round."""
        done: list[_Done] = []
        while len(done) < len(batches) and not any(one.outage for one in done):
            some = batches[len(done) :][: runner.slots]
            task = partial(_fetch_batch, replace(self.source, rate=self.source.rate / len(some)), markers)
            done += runner.map(task, some, f"Fetching full texts, batch {len(done) + 1} of {len(batches)}")
        return done

    def _mark(self, manifest: Manifest) -> str:
        return hashlib.blake2b(f"{manifest.scoring} {self.source}".encode(), digest_size=6).hexdigest()


def _finished_earlier(markers: Location, tally: Tally) -> list[Segment]:
    """The segments of a run that never committed, even if other records have come since."""
    found = []
    for marker in markers.list():
        with suppress(ValueError):
            found += [*map(segment_from_plain, json.loads(marker.read_bytes()))]
    tally[RESUMED] += sum(segment.rows for segment in found)
    return found


def _candidates(snapshot: Snapshot, places: list[int], runner: Runner, tally: Tally) -> pa.Table:
    items = [(at, snapshot.parts[at]) for at in places]
    found = joined(
        runner.map(partial(_relevant, snapshot.threshold), items, "Choosing full texts"), _CANDIDATES
    )
    tally[NO_PMCID] += found["pmc"].null_count
    return found.drop_null()


def _relevant(threshold: float, item: tuple[int, Part]) -> pa.Table:
    articles = item[1].articles(["record_id", "pmc"], threshold)
    pmc = [*map(pmc_id, articles["pmc"].to_pylist())]
    return pa.table([articles["record_id"], pmc, np.full(len(articles), item[0])], schema=_CANDIDATES)


def _fetch_batch(source: Source, markers: Location, batch: Batch) -> _Done:
    tally, failures, records = Tally(), {}, batch.records()
    columns = {"record": records} | {name: records.field(name) for name in ("pmid", "doi")}
    rows = pa.table(dict(zip(batch.rows.column_names, batch.rows.columns, strict=True)) | columns).to_pylist()

    def texts(bucket: Bucket) -> Iterator[pa.Table]:
        for at, (row, text) in enumerate(zip(rows, bucket.each(partial(_text, bucket), rows), strict=True)):
            if isinstance(text, DownloadError):
                failures[at] = str(text)
                continue
            tally.update(_outcomes(row, text))
            yield pa.Table.from_pylist([row | text | {"source": str(source), "fetched": True}], TEXTS)

    with source.open() as bucket:
        segments = batch.write(texts(bucket))
    if segments:
        (markers / f"{segments[0].name}.json").write_bytes(json.dumps([*map(asdict, segments)]).encode())
    return _Done(segments, tally, [*failures], next(iter(failures.values()), None), bool(bucket.outage))


def _text(bucket: Bucket, row: dict[str, Any]) -> dict[str, Any]:
    """What the bucket has of an article, as some columns of TEXTS."""
    if not (version := bucket.latest(row["pmc"])):
        return {"state": ABSENT, "retracted": bool(row["was_retracted"])}
    facts = {
        "version": version.number,
        "stamp": version.stamp,
        "licence": version.licence,
        "retracted": False,
    }
    try:
        version.require_pmid(row["pmid"])
        facts["retracted"] = version.retracted
        return facts | _body(bucket, version)
    except InputError as error:
        return facts | {"state": REFUSED, "note": str(error)}


def _body(bucket: Bucket, version: Version) -> dict[str, Any]:
    article = version.article(bucket.xml(version)) if version.has_xml else {}
    if not article.get("passages"):
        return {"state": ABSENT, "note": "PMC has no body of it, perhaps only a scan"}
    # PMC's code says what the bucket's copy may be used for. The article may add the licence's version.
    stated = article.get("licence")
    is_fuller = not version.licence or str(stated).rstrip(" .0123456789") == version.licence
    return {
        "state": HELD,
        "passages": article["passages"],
        "licence": stated if is_fuller else version.licence,
    }


def _outcomes(row: dict[str, Any], text: dict[str, Any]) -> Iterator[str]:
    if text["retracted"] and not row["was_retracted"]:
        yield RETRACTED
    if text["state"] == REFUSED:
        yield f"full text refused: {text['note']}"
    elif text["state"] == HELD:
        yield REPLACED if row["was_held"] else FETCHED
    else:
        yield REMOVED if row["was_held"] else NOT_OPEN

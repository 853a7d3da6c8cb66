"""Joins a store's full texts to its records, and follows those as they are revised, deleted and restored.

A text whose record has changed is written again with a new copy of it, so its pairs never have old facts.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark import engine
from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import DOCUMENTS, Tally
from ppi_spark.formats.full_text.passages import with_passages
from ppi_spark.formats.merging import with_column
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.manifest import UNSCORED, Manifest, Segment
from ppi_spark.store.part import Part, Rows
from ppi_spark.store.schemas import ARTICLES, HELD, REVISION_ID, STORED
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.texts import (
    TEXTS,
    latest_texts,
    record_ids_of,
    record_sums,
    with_columns,
    with_texts,
    write_texts,
)

JOINED = "full texts joined to a record by PMID, PMCID or DOI"
FOLLOWED = "full texts whose record was revised"
HIDDEN = "full texts hidden with their deleted record"

BATCH_ARTICLES = 500

_KEYS = ["record_id", "pmid", "pmc", "doi"]
_FOUND = pa.schema([*map(DOCUMENTS.field, _KEYS), ("record_sum", pa.int64()), ("part", pa.int64())])

_MATCHES = """
    with candidates as (
        select place, records.*, 0 as way from texts join records using (record_id)
        union all
        select place, records.*, 1 from texts join records on texts.pmc = upper(records.pmc)
        where unjoined and (texts.pmid is null or records.pmid is null)
        union all
        select place, records.*, 2 from texts join records on lower(texts.doi) = lower(records.doi)
        where unjoined and (texts.pmid is null or records.pmid is null)
        qualify count(*) over (partition by place) = 1
    )
    select place, record_id, record_sum, part from candidates
    qualify row_number() over (partition by place order by way, record_id desc) = 1
    order by place
"""
"""Each text's record. A DOI that several records share, as a conference's abstracts do, joins none."""


@dataclass(frozen=True)
class Batch:
    """Some articles whose texts go into one segment, and the parts that hold their records."""

    rows: pa.Table  # With `record_id`
    holders: list[Part]
    folder: str
    after: int

    @classmethod
    def of(cls, snapshot: Snapshot, rows: pa.Table) -> list["Batch"]:
        """`part` is the place of each row's record among the store's segments."""
        manifest, batches = snapshot.manifest, []
        for start in range(0, len(rows), BATCH_ARTICLES):
            own = rows.take(
                np.arange(start, min(start + BATCH_ARTICLES, len(rows)))
            )  # A slice pickles whole.
            holders = [raw_part(snapshot, manifest.segments[at]) for at in distinct(own["part"])]
            batches.append(cls(own, holders, manifest.data_folder, len(manifest.texts)))
        return batches

    def records(self) -> pa.StructArray:
        """One for each row."""
        wanted = Rows(record_ids=distinct(self.rows["record_id"]))
        found = joined((part.read("documents", ARTICLES.names, wanted) for part in self.holders), ARTICLES)
        places = pc.index_in(self.rows["record_id"], found["record_id"].combine_chunks())
        return found.take(places).to_struct_array().combine_chunks()

    def write(self, texts: Iterator[pa.Table]) -> list[Segment]:
        """The copies keep their records' scores, if all of them have one."""
        first = self.holders[0]
        is_scored = first.scoring and all(part.is_scored for part in self.holders)
        scored_by = first.scoring.fingerprint if first.scoring and is_scored else UNSCORED
        return [*write_texts(first.root, self.folder, self.after, texts, scored_by)]


def raw_part(snapshot: Snapshot, segment: Segment) -> Part:
    """It reads records as their source has them."""
    return replace(snapshot.part(segment), retracted=())


def follow_records(
    root: Location, before: Manifest | None, draft: Manifest, runner: Runner, tally: Tally
) -> Manifest:
    """Bring the texts into line with the records, for what has come since `before`, or for every text."""
    if not draft.texts:
        return draft
    snapshot, had = (
        Snapshot(root, draft),
        {s.name for s in before.segments + before.texts} if before else set(),
    )
    new_texts = [segment for segment in draft.texts if segment.name not in had]
    new_records = [at for at, segment in enumerate(draft.segments) if segment.name not in had]
    some_gone = bool(had.difference(segment.name for segment in draft.segments + draft.texts))
    if not (new_texts or new_records or some_gone):
        return draft
    touched = record_ids_of(snapshot, draft.texts)
    if not some_gone:
        task = partial(_touched, runner.share(touched))
        revised = runner.map(task, [snapshot.parts[at] for at in new_records], "Checking full texts")
        touched = distinct(record_ids_of(snapshot, new_texts), *revised)
    texts = latest_texts(snapshot, touched)
    if not len(texts):
        return draft
    # An old text that joined no record can be joined only by a new one.
    keys = texts.filter(texts["unjoined"]).select(["pmc", "doi"])
    by_keys = range(len(draft.segments)) if new_texts else new_records
    records = find_records(snapshot, touched, runner, keys, by_keys)
    numbered = texts.append_column("place", pa.array(np.arange(len(texts))))
    return _with_matches(
        snapshot, texts, engine.query(_MATCHES, texts=numbered, records=records), runner, tally
    )


def find_records(
    snapshot: Snapshot,
    record_ids: Ids,
    runner: Runner,
    keys: pa.Table | None = None,
    by_keys: Collection[int] = (),
) -> pa.Table:
    """The current records with these ids and, in the segments `by_keys`, with a `pmc` or `doi` of `keys`."""
    by_keys = set(by_keys if keys is not None and len(keys) else ())
    segments = enumerate(snapshot.manifest.segments)
    items = [(at, raw_part(snapshot, segment), at in by_keys) for at, segment in segments if segment.current]
    task = partial(_find, runner.share((record_ids, keys)))
    return joined(runner.map(task, items, "Finding records"), _FOUND)


def _touched(record_ids: Shared[Ids], part: Part) -> Ids:
    rows = Rows(record_ids=record_ids.value, superseded_too=True)
    return part.read("documents", ["record_id"], rows)["record_id"].to_numpy()


def _find(sought: Shared[tuple[Ids, pa.Table]], item: tuple[int, Part, bool]) -> pa.Table:
    (ids, keys), (place, part, by_keys) = sought.value, item
    if by_keys:
        own = part.documents(["record_id", "pmc", "doi"])
        same_pmc, same_doi = (
            pc.is_in(pc.utf8_lower(own[key]), pc.utf8_lower(keys[key].drop_null())) for key in ("pmc", "doi")
        )
        ids = distinct(ids, own.filter(pc.or_(same_pmc, same_doi))["record_id"])
    records = part.lookup(ids)
    return with_columns(records, _FOUND, record_sum=record_sums(records), part=np.full(len(records), place))


def _with_matches(
    snapshot: Snapshot, texts: pa.Table, matches: pa.Table, runner: Runner, tally: Tally
) -> Manifest:
    place = matches["place"].to_numpy()
    has_record, same = among(np.arange(len(texts)), place), np.zeros(len(texts), bool)
    same[place] = texts["record_sum"].to_numpy()[place] == matches["record_sum"].to_numpy()
    shown, unjoined = texts["shown"].to_numpy(), texts["unjoined"].to_numpy()
    is_held = pc.equal(texts["state"], HELD).to_numpy()
    moves = is_held & has_record & (unjoined | ~shown | ~same)
    goes = shown & (has_record == unjoined)
    counted = {JOINED: moves & unjoined, FOLLOWED: moves & ~unjoined, HIDDEN: goes & is_held & ~unjoined}
    tally.update({reason: int(flags.sum()) for reason, flags in counted.items()})

    found, moving = matches.filter(moves[place]), texts.filter(moves)
    moving = moving.append_column("old_id", moving["record_id"]).append_column("part", found["part"])
    batches = Batch.of(snapshot, with_column(moving, "record_id", found["record_id"]))
    stored = [
        [snapshot.part(snapshot.manifest.texts[at]) for at in distinct(b.rows["segment"])] for b in batches
    ]
    written = runner.map(_move, [*zip(batches, stored, strict=True)], "Following revised records")
    new = [segment for segments in written for segment in segments]
    return with_texts(snapshot.root, snapshot.manifest, new, texts.filter(goes))


def _move(item: tuple[Batch, list[Part]]) -> list[Segment]:
    batch, parts = item
    records = batch.records()
    pmids = pc.coalesce(records.field("pmid"), batch.rows["pmid"])
    rows = with_column(batch.rows, "pmid", pmids).append_column("record", records)

    def texts() -> Iterator[pa.Table]:
        for place, part in zip(distinct(rows["segment"]), parts, strict=True):
            own = rows.filter(rows["segment"].to_numpy() == place)
            wanted = Rows(record_ids=distinct(own["old_id"]), superseded_too=True)
            passages = part.read("passages", STORED["passages"].names, wanted)
            # By revision, as one segment may hold two texts of an article.
            keyed = (with_column(table, "record_id", table[REVISION_ID]) for table in (own, passages))
            yield with_columns(own, TEXTS, passages=with_passages(*keyed)["passages"])

    return batch.write(texts())

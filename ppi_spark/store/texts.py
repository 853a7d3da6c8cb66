"""Writes segments of full texts, and settles which text of each article is current.

Such a segment has a row of `full_texts` for each article, its `passages`, and in `articles` a copy of its
record. With the copy, it is scored, searched and filtered just as any other segment is.
"""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark import engine
from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.formats.batching import gathered, joined
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.formats.full_text.passages import FULL_TEXTS, flat_passages
from ppi_spark.storage import Location
from ppi_spark.store.files import write_parquet
from ppi_spark.store.manifest import UNSCORED, DataFile, Manifest, Segment, SourceFile, first_revision
from ppi_spark.store.part import Rows
from ppi_spark.store.schemas import ARTICLES, COVERED, HELD, NO_BODY, REVISION_ID, STORED
from ppi_spark.store.segments import id_quantiles
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.superseded import rows_in_segment, with_flips

SEGMENT_BYTES = 32 << 20
# A night copies a few articles' passages out of many segments.
PASSAGE_GROUP_ROWS = 1024
NO_IDS = np.empty(0, np.int64)

ENTRIES = STORED["full_texts"]
TEXTS = pa.schema([*ENTRIES, FULL_TEXTS.field("passages"), ("record", pa.struct(list(ARTICLES)))])
"""What is written of each article. `record_sum` and `revision_id` are filled in then."""

_PLACED = pa.schema([*ENTRIES, ("segment", pa.int64()), ("shown", pa.bool_()), ("unjoined", pa.bool_())])
_NONE = ENTRIES.empty_table()
# NLM changes these two in most records every year.
_SUMMED = [name for name in DOCUMENTS.names if name not in ("revised", "version")]

_LATEST = f"""
    with ranked as (select *, (state != '{NO_BODY}', place) as rank from rows)
    select place from ranked
    window same_doi as (partition by lower(doi))
    qualify rank = max(rank) over (partition by record_id) and (
        not unjoined or (
            (pmid is null or rank = max(rank) over (partition by pmid))
            and (pmc is null or rank = max(rank) over (partition by pmc))
            and (
                doi is null or rank = max(rank) over same_doi
                or count(distinct pmid) over same_doi > 1 or count(distinct pmc) over same_doi > 1
            )
        )
    )
    order by place
"""
"""A text that has joined no record also gives way to a later one with any of its ids."""


def write_texts(
    root: Location, folder: str, after: int, texts: Iterable[pa.Table], scored_by: str = UNSCORED
) -> Iterator[Segment]:
    """Segments of some TEXTS, to follow the `after` that the store has."""
    for piece, table in enumerate(gathered(filter(len, texts), SEGMENT_BYTES)):
        records = pa.Table.from_struct_array(table["record"])
        table = with_columns(table, TEXTS, record_sum=record_sums(records))
        identity = repr((folder, after, piece, table.select(ENTRIES.names).to_pydict()))
        name = f"texts-{hashlib.blake2b(identity.encode(), digest_size=16).hexdigest()}"
        ids = pa.array(first_revision(name) + np.arange(len(table)))
        has_record = pc.is_in(table["state"], pa.array([HELD, NO_BODY]))
        copies = with_columns(
            records, STORED["articles"], deleted=pa.repeat(False, len(ids)), revision_id=ids
        )
        owners = pc.list_parent_indices(table["passages"].combine_chunks())
        keys = {"pmc": table["pmc"], "version": table["version"], REVISION_ID: ids}
        passages = with_columns(
            flat_passages(table), STORED["passages"], **{key: keys[key].take(owners) for key in keys}
        )
        groups = {
            "articles": [copies.filter(has_record)],
            "passages": [
                passages.slice(at, PASSAGE_GROUP_ROWS) for at in range(0, len(passages), PASSAGE_GROUP_ROWS)
            ],
            "full_texts": [with_columns(table, ENTRIES, revision_id=ids)],
        }
        made_by = dict.fromkeys(groups, "read") | {"articles": scored_by}
        files = {kind: DataFile(f"{folder}/{kind}/{by}/{name}.parquet", by) for kind, by in made_by.items()}
        for kind, file in files.items():
            write_parquet(groups[kind], STORED[kind], root / file.path)
        source = _common_source(table.filter(pc.invert(table["fetched"]))["source"].to_pylist())
        yield Segment(name, source, len(table), len(table), id_quantiles(table), table.nbytes, files=files)


def record_sums(records: pa.Table) -> pa.Array:
    """A number for each record that changes with it."""
    rows = records.select(_SUMMED).to_pylist()
    digests = (hashlib.blake2b(repr(row).encode(), digest_size=7).digest() for row in rows)
    return pa.array(map(int.from_bytes, digests), pa.int64())


def current_texts(snapshot: Snapshot, columns: list[str]) -> pa.Table:
    parts = snapshot.parts_of("full_texts")
    return joined((part.read("full_texts", columns) for part in parts), ENTRIES).select(columns)


def latest_texts(snapshot: Snapshot, record_ids: Ids) -> pa.Table:
    """The last row of each of these articles, shown or not, and the shown texts that joined no record."""
    return _latest(_revisions(snapshot, record_ids, ()))


def with_texts(root: Location, manifest: Manifest, new: list[Segment], gone: pa.Table = _NONE) -> Manifest:
    """Show the new segments' texts in place of older ones, and hide the rows that are `gone`."""
    if not (new or len(gone)):
        return manifest
    draft = replace(manifest, texts=manifest.texts + list({s.name: s for s in new}.values()))
    snapshot = Snapshot(root, draft)
    rows = _revisions(
        snapshot, distinct(gone["record_id"], record_ids_of(snapshot, new)), {s.name for s in new}
    )
    ids, places, shown = (rows[name].to_numpy() for name in (REVISION_ID, "segment", "shown"))
    stands = among(ids, distinct(_latest(rows)[REVISION_ID])) & ~among(ids, distinct(gone[REVISION_ID]))
    changed = shown != (stands & (shown | (places >= len(manifest.texts))))
    flips, in_segment = defaultdict(list), rows_in_segment(rows)
    for place in distinct(places[changed]):
        flips[draft.texts[place].name].append(
            np.packbits(np.bincount(in_segment[changed & (places == place)]) > 0)
        )
    return with_covered(root, _without_spent_files(root, with_flips(root, draft, flips)))


def with_covered(root: Location, manifest: Manifest) -> Manifest:
    """Note which articles have a current text, and which of them PMC calls retracted."""
    snapshot = Snapshot(root, replace(manifest, retracted=[]))
    rows = current_texts(snapshot, [*COVERED.names, "state", "retracted"]).sort_by("record_id")
    held = rows.filter(pc.equal(rows["state"], HELD)).select(COVERED.names)
    path = f"{manifest.data_folder}/covered/{uuid.uuid4().hex}.parquet"
    write_parquet([held], COVERED, root / path)
    return replace(manifest, covered=path, retracted=rows.filter(rows["retracted"])["record_id"].to_pylist())


def record_ids_of(snapshot: Snapshot, segments: Iterable[Segment]) -> Ids:
    """Of all the rows in some segments of texts."""
    parts, rows = map(snapshot.part, segments), Rows(superseded_too=True)
    return distinct(NO_IDS, *(part.read("full_texts", ["record_id"], rows)["record_id"] for part in parts))


def _revisions(snapshot: Snapshot, record_ids: Ids, new: Collection[str]) -> pa.Table:
    """In the order in which they apply. A text that joined no record counts only while it shows."""
    tables = []
    for place, part in enumerate(map(snapshot.part, snapshot.manifest.texts)):
        segment = part.segment
        if not part.has("passages"):
            continue
        wanted = Rows(record_ids=None if segment.unjoined else record_ids, superseded_too=True)
        if len(rows := part.read("full_texts", ENTRIES.names, wanted)):
            shown = part.current_rows()[rows_in_segment(rows)]
            facts = {"segment": np.full(len(rows), place), "unjoined": np.full(len(rows), segment.unjoined)}
            rows = with_columns(rows, _PLACED, shown=shown, **facts)
            tables.append(rows.filter(shown) if segment.unjoined and segment.name not in new else rows)
    return joined(tables, _PLACED)


def _latest(rows: pa.Table) -> pa.Table:
    numbered = rows.append_column("place", pa.array(np.arange(len(rows))))
    return rows.take(engine.query(_LATEST, rows=numbered)["place"]) if len(rows) else rows


def _without_spent_files(root: Location, manifest: Manifest) -> Manifest:
    """A segment whose texts are all replaced keeps only the file that says where they came from.

    The text of a deleted article is kept, as a later file may bring the article back.
    """
    snapshot = Snapshot(root, manifest)
    hidden = {at: s for at, s in enumerate(manifest.texts) if not s.current and "passages" in s.files}
    if not hidden:
        return manifest
    needed = set(latest_texts(snapshot, record_ids_of(snapshot, hidden.values()))["segment"].to_pylist())
    kept = {at: ("full_texts", "passages") if at in needed else ("full_texts",) for at in hidden}
    return manifest.with_segments(
        [replace(s, files={kind: s.files[kind] for kind in kept[at]}) for at, s in hidden.items()]
    )


def _common_source(files: list[str]) -> SourceFile:
    """The user's file, or the folder that holds all of them. It has no name if PMC gave every text."""
    levels = zip(*(file.split("/") for file in files), strict=False)
    shared = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    return SourceFile(shared or "/" * bool(files))


def with_columns(
    table: pa.Table, schema: pa.Schema, **columns: pa.Array | pa.ChunkedArray | np.ndarray
) -> pa.Table:
    """As `schema`. A column that is not given comes from the table."""
    return pa.table(
        [columns[name] if name in columns else table[name] for name in schema.names], schema=schema
    )

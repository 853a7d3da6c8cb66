"""Ingests users' files of full texts. Many small files share a segment."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import assume_encoding
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.full_text.passages import FULL_TEXTS
from ppi_spark.formats.reading import NO_TEXT, article_files, stream_records
from ppi_spark.formats.recognition import is_full_text
from ppi_spark.formats.tables.articles import has_text
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import once
from ppi_spark.store.manifest import Manifest, segment_from_plain
from ppi_spark.store.part import EVERY_REVISION
from ppi_spark.store.schemas import ARTICLES, HELD, NO_BODY
from ppi_spark.store.segments import checked_md5
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.sources import ALREADY_STORED, Offer
from ppi_spark.store.texts import TEXTS, with_columns, with_texts, write_texts

FILES = "files of full texts read"
BESIDE = "files passed over: they only go with articles"
READ = "full texts read"
WITHOUT_BODY = "articles in those files that have no body"

# Files up to the first size are read whole, so that a bad one leaves nothing in a shared segment.
SMALL_FILE_BYTES, BATCH_BYTES = 2 << 20, 64 << 20

_VERSION = re.compile(r"(?:PMC\d+\.|.*-v)(\d{1,4})\.", re.IGNORECASE)


def split_offers(snapshot: Snapshot, offers: list[Offer], tally: Tally) -> tuple[list[Offer], list[Offer]]:
    """The files of records, and those files of full texts that the store does not hold."""
    if all(offer.source.year for offer in offers):
        return offers, []
    manifest, usable = snapshot.manifest, set(article_files(offer.location for offer in offers))
    parts = [snapshot.part(segment) for segment in manifest.texts if segment.source.name]
    stamps = {
        s for part in parts for s in part.read("full_texts", ["stamp"], EVERY_REVISION)["stamp"].to_pylist()
    }
    records: list[Offer] = []
    texts: list[Offer] = []
    for offer in offers:
        if offer.from_folder and (offer.location not in usable or "/inventory-reports/" in offer.uri):
            tally[BESIDE] += 1
        elif offer.source.stamp in stamps and not offer.uri.startswith(tuple(manifest.lost_texts)):
            tally[ALREADY_STORED] += 1
        else:
            (texts if _holds_texts(offer) else records).append(offer)
    return records, texts


def _holds_texts(offer: Offer) -> bool:
    with suppress(InputError):  # The fault is reported when the file's turn comes.
        return not offer.source.year and is_full_text(offer.location)
    return False


def ingest_texts(
    root: Location, manifest: Manifest, offers: list[Offer], runner: Runner, tally: Tally
) -> tuple[Manifest, InputError | None]:
    """Add the texts, as yet joined to no record. A bad file stops no other; the first fault is returned."""
    task = partial(_load, root, manifest.data_folder, len(manifest.texts))
    loaded = runner.map(task, _batches(offers), "Reading full texts", lambda own: sum(o.size for o in own))
    new = [replace(segment_from_plain(plain), unjoined=True) for one in loaded for plain in one["segments"]]
    for one in loaded:
        tally.update(one["tally"])
    faults = [fault for one in loaded for fault in one["faults"]]
    tally.update(f"file refused: {fault}" for fault in faults[1:])
    lost = [path for path in manifest.lost_texts if not any(o.uri.startswith(path) for o in offers)]
    draft = with_texts(root, replace(manifest, lost_texts=lost), new)
    return draft, InputError(faults[0]) if faults else None


def _batches(offers: list[Offer]) -> list[list[Offer]]:
    batches: list[list[Offer]] = []
    room = -1
    for offer in offers:
        is_large = offer.size > SMALL_FILE_BYTES
        if is_large or offer.size > room:
            batches.append([])
            room = -1 if is_large else BATCH_BYTES
        batches[-1].append(offer)
        room -= offer.size
    return batches


def _load(root: Location, folder: str, after: int, offers: list[Offer]) -> dict[str, Any]:
    tally, faults = Tally(), []

    def whole_files() -> Iterator[pa.Table]:
        for offer in offers:
            try:
                yield from list(_texts(offer, own := Tally()))
                tally.update(own)
            except InputError as error:
                faults.append(str(error))

    def write() -> dict[str, Any]:
        texts = whole_files() if len(offers) > 1 else _texts(offers[0], tally)
        segments = [asdict(segment) for segment in write_texts(root, folder, after, texts)]
        return {"segments": segments, "tally": tally, "faults": faults}

    name = hashlib.blake2b(repr([offer.source for offer in offers]).encode(), digest_size=16).hexdigest()
    try:
        return once(root / f"{folder}/full_texts/files/{after}-{name}.json", write)
    except InputError as error:
        return {"segments": [], "tally": {}, "faults": [str(error)]}


def _texts(offer: Offer, tally: Tally) -> Iterator[pa.Table]:
    if offer.has_checksum:
        checked_md5(offer)
    tally[FILES] += 1
    with assume_encoding(offer.source.encoding, tally):
        for table in stream_records(offer.location, tally):
            absent = {
                f.name: pa.nulls(len(table), f.type) for f in FULL_TEXTS if f.name not in table.schema.names
            }
            articles = with_columns(table, FULL_TEXTS, **absent)
            articles = articles.filter(pc.or_(has_text(articles), _has_body(articles)))
            bodies = pc.sum(_has_body(articles)).as_py() or 0
            tally.update(
                {READ: bodies, WITHOUT_BODY: len(articles) - bodies, NO_TEXT: len(table) - len(articles)}
            )
            yield _as_texts(articles, offer)


def _has_body(articles: pa.Table) -> pa.ChunkedArray:
    return pc.greater(pc.list_value_length(articles["passages"]).fill_null(0), 0)


def _as_texts(articles: pa.Table, offer: Offer) -> pa.Table:
    def each(value: object, name: str, schema: pa.Schema = TEXTS) -> pa.Array:
        return pa.repeat(pa.scalar(value, schema.field(name).type), len(articles))

    version = _VERSION.match(offer.source.name)
    facts = {"version": version and int(version[1]), "source": offer.uri, "stamp": offer.source.stamp}
    facts |= {"retracted": False, "fetched": False, "note": None, "record_sum": None, "revision_id": None}
    record = with_columns(
        articles, ARTICLES, **{name: each(None, name, ARTICLES) for name in ("score", "relevant")}
    )
    columns = {name: each(value, name) for name, value in facts.items()}
    state = pc.if_else(_has_body(articles), HELD, NO_BODY)
    return with_columns(articles, TEXTS, state=state, record=record.to_struct_array(), **columns)

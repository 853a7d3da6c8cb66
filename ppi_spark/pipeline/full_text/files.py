"""Ingests users' files of full texts. Many small files share a segment."""

import hashlib
import re
from collections import deque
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
from ppi_spark.formats.full_text.passages import FULL_TEXTS, Article
from ppi_spark.formats.reading import NO_TEXT, article_files, as_tables, file_records
from ppi_spark.formats.recognition import is_full_text
from ppi_spark.formats.tables.articles import has_text
from ppi_spark.spark.runner import Runner, in_batches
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
    """A large file is read alone."""
    return in_batches(
        offers, lambda one: one.size if one.size <= SMALL_FILE_BYTES else BATCH_BYTES + 1, BATCH_BYTES
    )


def _load(root: Location, folder: str, after: int, offers: list[Offer]) -> dict[str, Any]:
    tally, faults = Tally(), []
    origins: deque[Offer] = deque()  # Of the articles that are not yet in a table

    def records() -> Iterator[pa.Table | Article]:
        for offer in offers:
            try:
                found = _records(offer, tally)
                for one in list(found) if len(offers) > 1 else found:
                    origins.extend([offer] * (1 if isinstance(one, dict) else len(one)))
                    yield one
            except InputError as error:
                if len(offers) == 1:
                    raise
                faults.append(str(error))

    def write() -> dict[str, Any]:
        tables = as_tables(records())
        texts = (_as_texts(table, [origins.popleft() for _ in range(len(table))], tally) for table in tables)
        with assume_encoding(offers[0].source.encoding, tally):
            segments = [asdict(segment) for segment in write_texts(root, folder, after, texts)]
        return {"segments": segments, "tally": tally, "faults": faults}

    name = hashlib.blake2b(repr([offer.source for offer in offers]).encode(), digest_size=16).hexdigest()
    try:
        return once(root / f"{folder}/full_texts/files/{after}-{name}.json", write)
    except InputError as error:
        return {"segments": [], "tally": {}, "faults": [str(error)]}


def _records(offer: Offer, tally: Tally) -> Iterator[pa.Table | Article]:
    if offer.has_checksum:
        checked_md5(offer)
    yield from file_records(offer.location, tally, labelled=False)
    tally[FILES] += 1


def _as_texts(articles: pa.Table, origins: list[Offer], tally: Tally) -> pa.Table:
    """TEXTS whose records are their own."""
    articles, entries = _widened(articles, FULL_TEXTS), pa.Table.from_pylist([*map(_entry, origins)], TEXTS)
    has_body = pc.greater(pc.list_value_length(articles["passages"]).fill_null(0), 0)
    own = {name: articles[name] for name in ("pmid", "pmc", "doi", "licence", "record_id", "passages")}
    record = _widened(articles, ARTICLES).to_struct_array()
    texts = with_columns(entries, TEXTS, state=pc.if_else(has_body, HELD, NO_BODY), record=record, **own)
    texts, bodies = texts.filter(pc.or_(has_text(articles), has_body)), pc.sum(has_body).as_py() or 0
    tally.update({READ: bodies, WITHOUT_BODY: len(texts) - bodies, NO_TEXT: len(articles) - len(texts)})
    return texts


def _entry(offer: Offer) -> dict[str, Any]:
    version = _VERSION.match(offer.source.name)
    origin = {"source": offer.uri, "stamp": offer.source.stamp, "fetched": False}
    return origin | {"version": version and int(version[1]), "retracted": False}


def _widened(table: pa.Table, schema: pa.Schema) -> pa.Table:
    absent = (field for field in schema if field.name not in table.column_names)
    return with_columns(table, schema, **{field.name: pa.nulls(len(table), field.type) for field in absent})

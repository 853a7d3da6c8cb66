"""Turns source files into segments."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Floats32
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.citations.medline import CHANGES
from ppi_spark.formats.decoding import assume_encoding
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import stream_changes
from ppi_spark.storage import Location
from ppi_spark.store.files import marker_name, once, write_each
from ppi_spark.store.manifest import (
    UNSCORED,
    DataFile,
    Segment,
    SourceFile,
    first_revision,
    segment_from_plain,
)
from ppi_spark.store.schemas import PROMISING_SHARE, REVISION_ID, STORED
from ppi_spark.store.sources import Offer

RECORDS = "records stored"
DELETIONS = "deletions listed"
UNCHECKED = "files without an .md5 to check"

# A whole segment must fit in a task's memory. NLM's files hold 30,000 records, and are never cut.
SEGMENT_ROWS = 60_000
SEGMENT_BYTES = 192 << 20
# Segments are scored when this much is held, so that small ones share a model's fixed cost for each call.
_HELD_BYTES = 32 << 20
_QUANTILES = np.linspace(0, 1, 9)
_NO_CHANGES = CHANGES.empty_table()


class SegmentScorer(Protocol):
    """Scores a segment's records before they are written, which spares writing their text twice."""

    @property
    def fingerprint(self) -> str: ...

    @property
    def threshold(self) -> float: ...

    def scores(self, revisions: pa.Table, tally: Tally) -> Floats32: ...


@dataclass(frozen=True)
class LoadedFile:
    segments: list[Segment]
    tally: Tally


@dataclass
class _Writer:
    """Holds segments until there are enough to score, and then writes them."""

    root: Location
    folder: str
    scorer: SegmentScorer | None
    tally: Tally = field(default_factory=Tally)
    held: list[tuple[Segment, pa.Table]] = field(default_factory=list)

    @property
    def fingerprint(self) -> str:
        return self.scorer.fingerprint if self.scorer else UNSCORED

    def path(self, name: str) -> str:
        return f"{self.folder}/articles/{self.fingerprint}/{name}"

    def add(self, changes: pa.Table, name: str, source: SourceFile) -> Segment:
        rows, files = len(changes), {"articles": DataFile(self.path(f"{name}.parquet"), self.fingerprint)}
        records = rows - int(np.count_nonzero(changes["deleted"]))
        segment = Segment(name, source, rows, records, id_quantiles(changes), changes.nbytes, files=files)
        self.held.append((segment, as_revisions(changes, name)))
        if sum(one.size for one, _ in self.held) >= _HELD_BYTES:
            self.flush()
        return segment

    def flush(self) -> None:
        files = (self.root / segment.files["articles"].path for segment, _ in self.held)
        write_each(zip(self._row_groups(), repeat(STORED["articles"]), files))
        self.held = []

    def _row_groups(self) -> Iterable[list[pa.Table]]:
        tables = [revisions for _, revisions in self.held]
        if not (self.scorer and tables):
            return ([table] for table in tables)
        threshold, scores = self.scorer.threshold, self.scorer.scores(pa.concat_tables(tables), self.tally)
        own = np.split(scores, np.cumsum([*map(len, tables)])[:-1])
        return (
            promising_first(with_scores(*one, threshold), threshold) for one in zip(tables, own, strict=True)
        )


def load_files(
    root: Location, folder: str, offers: list[Offer], scorer: SegmentScorer | None
) -> list[LoadedFile]:
    """Check some files and write their segments under `folder`, or reuse those that an earlier run wrote."""
    sources = [replace(offer.source, md5=checked_md5(offer)) for offer in offers]
    names, writer = [*map(_segment_name, offers, sources)], _Writer(root, folder, scorer)

    def write() -> dict[str, Any]:
        files = [_read(*one, writer) for one in zip(offers, sources, names, strict=True)]
        writer.flush()
        files[0]["tally"] |= writer.tally
        return {"files": files}

    loaded = []
    written = once(root / writer.path(marker_name(names)), write)["files"]
    for offer, source, file in zip(offers, sources, written, strict=True):
        segments = [replace(segment_from_plain(plain), source=source) for plain in file["segments"]]
        unchecked = Tally({UNCHECKED: int(bool(source.year) and not offer.has_checksum)})
        loaded.append(LoadedFile(segments, Tally(file["tally"]) + unchecked))
    return loaded


def _segment_name(offer: Offer, source: SourceFile) -> str:
    """Less the number of the piece."""
    if offer.segment_name and source.md5 == offer.source.md5:
        return offer.segment_name
    stem = re.sub(r"[^\w-]", "_", source.name.partition(".")[0], flags=re.ASCII)[:60]
    # A user's file may come back after another has overridden it, and then applies a second time.
    return "-".join(filter(None, (stem, source.md5, None if source.year else source.stamp, source.encoding)))


def _read(offer: Offer, source: SourceFile, name: str, writer: _Writer) -> dict[str, Any]:
    """Give a file's pieces to the writer. Returns its segments and its counts, as a marker holds them."""
    tally = Tally()
    with assume_encoding(source.encoding, tally):
        pieces = enumerate(_pieces(offer.location, tally))
        segments = [writer.add(changes, f"{name}-{number}", source) for number, changes in pieces]
    stored = {RECORDS: sum(s.records for s in segments), DELETIONS: sum(s.rows - s.records for s in segments)}
    return {"segments": segments, "tally": stored | tally}


def checked_md5(offer: Offer) -> str:
    with offer.location.open() as stream:
        md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if (published := offer.published_md5()) not in (None, md5):
        raise InputError(f"{offer.uri}: its MD5 sum is {md5}, and its .md5 file says {published}")
    return md5


def id_quantiles(rows: pa.Table) -> list[int]:
    ids = np.sort(rows["record_id"].to_numpy())
    return ids[np.rint(_QUANTILES * (len(ids) - 1)).astype(int)].tolist() if len(ids) else []


def as_revisions(changes: pa.Table, segment_name: str) -> pa.Table:
    """A segment's records and deletions as its stored articles, with no scores yet."""
    ids = first_revision(segment_name) + np.arange(len(changes))
    columns = {name: changes[name] for name in CHANGES.names} | {REVISION_ID: ids}
    schema = STORED["articles"]
    nothing = {one.name: pa.nulls(len(changes), one.type) for one in schema if one.name not in columns}
    return pa.table(nothing | columns, schema)


def with_scores(documents: pa.Table, scores: Floats32, threshold: float) -> pa.Table:
    """With these as `score` and `relevant`."""
    columns = dict(zip(documents.column_names, documents.columns, strict=True))
    return pa.table(columns | {"score": pa.array(scores, pa.float32()), "relevant": scores >= threshold})


def promising_first(articles: pa.Table, threshold: float) -> list[pa.Table]:
    """The two runs of row groups in which scored articles are written."""
    promising = articles["score"].to_numpy() >= PROMISING_SHARE * threshold
    return [articles.filter(promising), articles.filter(~promising)]


def _pieces(file: Location, tally: Tally) -> Iterator[pa.Table]:
    """A file's records and deletions, a segment's worth at a time. An empty file has one piece."""
    held, rows, size, is_first = [_NO_CHANGES], 0, 0, True
    for changes in stream_changes(file, tally):
        for batch in text_batches(changes):
            held.append(batch)
            rows, size = rows + len(batch), size + batch.nbytes
            if rows >= SEGMENT_ROWS or size >= SEGMENT_BYTES:
                yield pa.concat_tables(held)
                held, rows, size, is_first = [], 0, 0, False
    if rows or is_first:
        yield pa.concat_tables(held)

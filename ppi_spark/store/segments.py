"""Turns one source file into segments."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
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
from ppi_spark.store.files import once, write_parquet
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
# A smaller segment is left for the score step, which pays a model's fixed cost once for many of them.
LEAST_SCORED_ROWS = 5000
_QUANTILES = np.linspace(0, 1, 9)


class SegmentScorer(Protocol):
    """Scores a segment's records before they are written, which spares writing their text twice."""

    @property
    def fingerprint(self) -> str: ...

    def __call__(self, revisions: pa.Table, tally: Tally) -> list[pa.Table]: ...


@dataclass(frozen=True)
class LoadedFile:
    segments: list[Segment]
    tally: Tally


def load_source(root: Location, folder: str, offer: Offer, scores: SegmentScorer | None = None) -> LoadedFile:
    """Check a file and write its segments under `folder`, or reuse those that an earlier run wrote."""
    md5 = checked_md5(offer)
    source = replace(offer.source, md5=md5)
    stem = re.sub(r"[^\w-]", "_", source.name.partition(".")[0], flags=re.ASCII)[:60]
    # A user's file may come back after another has overridden it, and then applies a second time.
    name = "-".join(filter(None, (stem, md5, None if source.year else source.stamp, source.encoding)))
    if offer.segment_name and md5 == offer.source.md5:
        name = offer.segment_name

    def write() -> dict[str, Any]:
        tally = Tally()
        with assume_encoding(source.encoding, tally):
            segments = [
                _write_segment(changes, root, folder, f"{name}-{piece}", source, scores, tally)
                for piece, changes in enumerate(_pieces(offer.location, tally))
            ]
        stored = {
            RECORDS: sum(s.records for s in segments),
            DELETIONS: sum(s.rows - s.records for s in segments),
        }
        return {"segments": [asdict(segment) for segment in segments], "tally": stored | tally}

    written = once(
        root / f"{folder}/articles/{scores.fingerprint if scores else UNSCORED}/{name}.json", write
    )
    tally = Tally(written["tally"]) + Tally({UNCHECKED: int(bool(source.year) and not offer.has_checksum)})
    return LoadedFile(
        [replace(segment_from_plain(plain), source=source) for plain in written["segments"]], tally
    )


def checked_md5(offer: Offer) -> str:
    with offer.location.open() as stream:
        md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if (published := offer.published_md5()) not in (None, md5):
        raise InputError(f"{offer.uri}: its MD5 sum is {md5}, and its .md5 file says {published}")
    return md5


def id_quantiles(rows: pa.Table) -> list[int]:
    return (
        np.quantile(rows["record_id"].to_numpy(), _QUANTILES, method="nearest").tolist() if len(rows) else []
    )


def as_revisions(changes: pa.Table, segment_name: str) -> pa.Table:
    """A segment's records and deletions as its stored articles, with no scores yet."""
    ids = first_revision(segment_name) + np.arange(len(changes))
    columns = {name: changes[name] for name in CHANGES.names} | {REVISION_ID: ids}
    nothing = {field.name: pa.nulls(len(changes), field.type) for field in STORED["articles"]}
    return pa.table(nothing | columns, STORED["articles"])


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
    held, rows, size, is_first = [CHANGES.empty_table()], 0, 0, True
    for changes in stream_changes(file, tally):
        for batch in text_batches(changes):
            held.append(batch)
            rows, size = rows + len(batch), size + batch.nbytes
            if rows >= SEGMENT_ROWS or size >= SEGMENT_BYTES:
                yield pa.concat_tables(held)
                held, rows, size, is_first = [], 0, 0, False
    if rows or is_first:
        yield pa.concat_tables(held)


def _write_segment(
    changes: pa.Table,
    root: Location,
    folder: str,
    name: str,
    source: SourceFile,
    scores: SegmentScorer | None,
    tally: Tally,
) -> Segment:
    revisions, rows = as_revisions(changes, name), len(changes)
    tables, fingerprint = [revisions], UNSCORED
    if scores and rows >= LEAST_SCORED_ROWS:
        tables, fingerprint = scores(revisions, tally), scores.fingerprint
    file = DataFile(f"{folder}/articles/{fingerprint}/{name}.parquet", fingerprint)
    write_parquet(tables, STORED["articles"], root / file.path)
    records = rows - int(np.count_nonzero(changes["deleted"]))
    return Segment(
        name, source, rows, records, id_quantiles(changes), changes.nbytes, files={"articles": file}
    )

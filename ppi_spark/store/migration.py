"""Brings a store of format 1 to format 2.

New files are written beside the old ones, and one commit shows them, so a killed migration just runs again.
A file that is damaged is left out, for `nightly` to make again like any other.
"""

import base64
import errno
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.interactions import evidence_ids
from ppi_spark.progress import track
from ppi_spark.storage import Location
from ppi_spark.store.files import once, read_parquet, write_parquet
from ppi_spark.store.manifest import (
    SHIPPED,
    UNSCORED,
    DataFile,
    Extraction,
    Manifest,
    NightEntry,
    Scoring,
    Segment,
    Settings,
    SourceFile,
    first_revision,
)
from ppi_spark.store.schemas import ANNOUNCED, ARTICLES, REVISION_ID, STORED, STORED_INTERACTIONS
from ppi_spark.store.segments import as_revisions, promising_first, with_scores
from ppi_spark.store.superseded import with_flips

Plain = dict[str, Any]
_THREADS = 4


def from_format_1(root: Location, old: Plain) -> Manifest:
    """The manifest to commit after `old`."""
    try:
        return _migrated(root, old)
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.EACCES):
            raise
        raise InputError(
            f"{root} is in store format 1, and cannot be written to; "
            f"have someone who can write to it run `ppi-spark status --store {root}` once"
        ) from None


def _migrated(root: Location, old: Plain) -> Manifest:
    scoring = old["scoring"] and Scoring(old["scoring"]["fingerprint"], old["scoring"]["threshold"])
    draft = Manifest(old["number"], old["epoch"] + 1, settings=_settings(root, old), scoring=scoring)
    if pairs := old["extraction"]:
        min_score = scoring.threshold if pairs["scoring"] else 0.0
        draft = replace(draft, extraction=Extraction(pairs["extractor"], pairs["scoring"], min_score))
    plain = old["segments"] + old["staged"]
    with ThreadPoolExecutor(_THREADS) as pool:
        done = pool.map(partial(_segment, root, draft, old), plain)
        segments = list(track(done, "Moving the store to format 2", len(plain)))
    count = len(old["segments"])
    shown = {
        segment.name: [np.frombuffer(zlib.decompress(base64.b64decode(was["shown"])), np.uint8)]
        for segment, was in zip(segments, plain, strict=True)
        if was["shown"]
    }
    draft = with_flips(root, replace(draft, segments=segments[:count], staged=segments[count:]), shown)
    nights = [_night(root, night) for night in old["nights"]]
    announced = f"{draft.data_folder}/announced/from-{draft.number}.parquet" if nights else None
    if announced:
        _copy_table(root / f"{old['nights'][-1]['folder']}/ledger.parquet", ANNOUNCED, root / announced)
    return replace(
        draft, nights=nights, announced=announced, last_arrival=nights[-1].date if nights else None
    )


def _settings(root: Location, old: Plain) -> Settings:
    """Format 1 kept a copy of the triage model, and only the paths of the rest. The next run copies those."""
    settings = Settings()
    if scoring := old["scoring"]:
        model = f"inputs/{scoring['model'].rpartition('/')[2]}"
        for file in (root / scoring["model"]).list():
            (root / f"{model}/{file.name}").write_bytes(file.read_bytes())
        settings = Settings(model=model, encoder=SHIPPED if scoring["reranked"] else None)
    if pairs := old["extraction"]:
        given = {"pair_model": pairs["model"], "genes": pairs["genes"], "taxon": pairs["taxon"]}
        settings = replace(settings, **given, every_article=not pairs["scoring"])
    return settings


def _segment(root: Location, draft: Manifest, old: Plain, was: Plain) -> Segment:
    name = was["path"].rpartition("/")[2].removesuffix(".parquet")

    def write() -> dict[str, Any]:
        files = {"articles": _articles(root, draft, was, name)}
        used = old["extraction"]
        if (
            used
            and (was["pairs"] or {}).get("fingerprint") == f"{used['extractor']}-{used['scoring'] or 'all'}"
        ):
            with suppress(InputError):
                files["interactions"] = _interactions(root, draft, was, name)
        return files

    files = once(root / f"{draft.data_folder}/articles/from-{draft.number}/{name}.json", write)
    facts = {key: was[key] for key in ("rows", "records", "id_quantiles", "size", "listed")}
    data_files = {kind: DataFile(*file) for kind, file in files.items()}
    return Segment(name, SourceFile(**was["source"]), **facts, files=data_files)


def _articles(root: Location, draft: Manifest, was: Plain, name: str) -> tuple[str, str]:
    path, fingerprint = f"{draft.data_folder}/articles/from-{draft.number}/{name}.parquet", UNSCORED
    with suppress(InputError):
        tables = [as_revisions(read_parquet(root / was["path"]), name)]
        if (scoring := draft.scoring) and (was["scores"] or {}).get("fingerprint") == scoring.fingerprint:
            with suppress(InputError):
                scores = read_parquet(root / was["scores"]["path"])["score"].to_numpy()
                tables = promising_first(with_scores(tables[0], scores, scoring.threshold), scoring.threshold)
                fingerprint = scoring.fingerprint
        write_parquet(tables, STORED["articles"], root / path)
    return path, fingerprint


def _interactions(root: Location, draft: Manifest, was: Plain, name: str) -> tuple[str, str]:
    assert draft.extraction
    pairs, path = (
        read_parquet(root / was["pairs"]["path"]),
        f"{draft.data_folder}/interactions/from-{draft.number}/{name}.parquet",
    )
    ids = first_revision(name) + pairs["row"].to_numpy().astype(np.int64)
    pairs = _widened(pairs.append_column(REVISION_ID, pa.array(ids)), STORED["interactions"])
    write_parquet([pairs], pairs.schema, root / path)
    return path, draft.extraction.fingerprint


def _night(root: Location, was: Plain) -> NightEntry:
    """Lists move out of `data/`, which needs no backup."""
    folder = f"nights/{was['folder'].rpartition('/')[2]}"
    old, new = root / was["folder"], root / folder
    for name, schema in {
        "articles": ARTICLES,
        "interactions": STORED_INTERACTIONS,
        "withdrawn": ANNOUNCED,
    }.items():
        _copy_table(old / f"{name}.parquet", schema, new / f"{name}.parquet")
    with suppress(InputError):
        (new / "digest.html").write_bytes((old / "digest.html").read_bytes())
    return NightEntry(was["number"], was["date"], folder, was["articles"], was["withdrawn"])


def _copy_table(old: Location, schema: pa.Schema, new: Location) -> None:
    with suppress(InputError):
        write_parquet([_widened(read_parquet(old), schema)], schema, new)


def _widened(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Columns that format 1 did not have are null, but for the key."""
    columns = {field.name: pa.nulls(len(table), field.type) for field in schema}
    if "evidence_id" in columns:
        columns["evidence_id"] = evidence_ids(table)
    return pa.table(columns | {name: table[name] for name in table.column_names if name in columns}, schema)

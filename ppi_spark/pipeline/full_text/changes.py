"""Finds the articles that PMC has added, revised, retracted or removed since the store asked for them."""

import json
import math
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ppi_spark import engine
from ppi_spark.errors import DownloadError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.full_text.bucket import Bucket, md5_of
from ppi_spark.store.schemas import HELD

CHECKED = "full texts checked for changes"

# Asking for this many articles one by one is quicker than reading the inventory, which is 245 MB.
ASKED_OF_A_SERVER, ASKED_OF_A_DISK = 200, 50_000
DAYS_FOR_A_ROUND = 30
OLDEST_INVENTORY = timedelta(days=3)
# So many removals, and not one text still there, mean that the mirror is empty or has moved.
LEAST_SUSPICIOUS_REMOVALS = 3

_INVENTORIES = "inventory-reports/pmc-oa-opendata/metadata/"
_MOST_INVENTORY_BYTES = 400 << 20
_KEY = r"(?P<pmc>PMC\d+)\.(?P<version>\d{1,4})\.json$"
_LISTED = pa.schema([("pmc", pa.string()), ("version", pa.string()), ("stamp", pa.string())])
_DIFFERING = """
    select record_id from texts
    left join (select pmc, arg_max(trim(stamp, '"'), version::int) as stamp from listed group by pmc) as now
    using (pmc)
    where texts.stamp is distinct from now.stamp
"""


class Changes(NamedTuple):
    texts: pa.Table
    inventory: str | None  # The last one that was compared in full
    trouble: str | None


def find_changes(bucket: Bucket, texts: pa.Table, compared: str | None, tally: Tally) -> Changes:
    """Those of the texts whose metadata is no longer what it was.

    The inventory can be a day old, so it only names the articles to ask for. Without one, they take turns.
    """
    source = bucket.source
    most = ASKED_OF_A_DISK if not source.is_server and "://" not in str(source) else ASKED_OF_A_SERVER
    inventory = _latest_inventory(bucket) if len(texts) > most else None
    if not inventory:
        due = _in_turn(texts, most)
    elif inventory == compared:
        due = texts.slice(0, 0)
    else:
        listed = _listed(bucket, inventory, texts["pmc"].combine_chunks())
        due = texts.filter(
            np.isin(texts["record_id"], engine.query(_DIFFERING, texts=texts, listed=listed)[0])
        )
    answers = list(bucket.each(bucket.latest, due["pmc"].to_pylist()))
    failures = [str(answer) for answer in answers if isinstance(answer, DownloadError)]
    changed = [
        not isinstance(answer, DownloadError) and stamp != (answer and answer.stamp)
        for answer, stamp in zip(answers, due["stamp"].to_pylist(), strict=True)
    ]
    held = pc.equal(due["state"], HELD).to_pylist()
    if sum(was and not now for was, now in zip(held, answers, strict=True)) >= LEAST_SUSPICIOUS_REMOVALS:
        _require_some(bucket, texts)
    tally[CHECKED] += len(due) - len(failures)
    inventory = compared if failures or not inventory else inventory
    return Changes(due.filter(pa.array(changed, pa.bool_())), inventory, failures[0] if failures else None)


def _require_some(bucket: Bucket, texts: pa.Table) -> None:
    held = texts.filter(pc.equal(texts["state"], HELD))["pmc"]
    sample = held.take(np.random.default_rng(0).permutation(len(held))[:ASKED_OF_A_SERVER])
    if not any(map(bucket.latest, sample.to_pylist())):
        raise DownloadError(f"{bucket.source} has none of the texts that the store holds, so none is removed")


def _in_turn(texts: pa.Table, least: int) -> pa.Table:
    """Today's share. An article's day follows from its id, so it stays put as the store grows."""
    days = min(DAYS_FOR_A_ROUND, math.ceil(len(texts) / least))
    return texts.filter(texts["record_id"].to_numpy() % days == date.today().toordinal() % days)


def _latest_inventory(bucket: Bucket) -> str | None:
    """A folder such as `2026-01-18T01-00Z`, if a recent one is complete."""
    since = (date.today() - OLDEST_INVENTORY).isoformat()
    days = [name for name in bucket.folders(_INVENTORIES) if name[0].isdigit() and name >= since]
    return next((day for day in sorted(days)[::-1] if bucket.get(f"{_INVENTORIES}{day}/manifest.json")), None)


def _listed(bucket: Bucket, inventory: str, wanted: pa.Array) -> pa.Table:
    """The inventory's versions of some articles. An ETag is the MD5 sum of the version's metadata."""
    tables = []
    with suppress(ValueError, LookupError, TypeError, AttributeError, OSError):
        manifest = json.loads(bucket.get(f"{_INVENTORIES}{inventory}/manifest.json") or b"")
        names = csv.ReadOptions(
            column_names=manifest["fileSchema"].replace(" ", "").split(","), block_size=32 << 20
        )
        kept = csv.ConvertOptions(include_columns=["Key", "ETag"], column_types={"ETag": pa.string()})
        for file in manifest["files"]:
            content = bucket.get(file["key"], _MOST_INVENTORY_BYTES) or b""
            if not content or file.get("MD5checksum") not in (None, md5_of(content)):
                raise DownloadError(f"{bucket.source}/{file['key']} is missing, or has the wrong MD5 sum")
            stream = pa.input_stream(pa.py_buffer(content), compression="gzip")
            for rows in csv.open_csv(stream, names, convert_options=kept):
                pmc, version = pc.extract_regex(rows["Key"], _KEY).flatten()
                tables.append(
                    pa.table([pmc, version, rows["ETag"]], schema=_LISTED).filter(pc.is_in(pmc, wanted))
                )
        return joined(tables, _LISTED)
    raise DownloadError(f"the inventory {bucket.source}/{_INVENTORIES}{inventory} cannot be read")

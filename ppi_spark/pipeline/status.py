"""What an operator wants to know of a store."""

from typing import Any

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import TEXT_COLUMNS
from ppi_spark.store.runs import last_runs
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store
from ppi_spark.triage.model import TriageModel

DRIFT_SAMPLE = 2000
# In nats. Cross-sections of MEDLINE stay near 0.2 or below at any sample size, and narrow subjects pass 0.4.
DRIFT_LIMIT = 0.3


def store_status(store: Store, runs: int) -> dict[str, Any]:
    """Plain JSON values. It needs no JVM, and works on a store whose first run failed."""
    records = last_runs(store, runs)
    snapshot = Snapshot(store.location, store.manifest()) if records else store.snapshot()
    manifest = snapshot.manifest
    numbered = [segment.source.name for segment in manifest.segments if segment.source.year]
    try:
        drift, unreadable = _drift(snapshot), []
    except InputError as error:
        drift, unreadable = None, [str(error)]
    return {
        "store": store.location.uri,
        "commit": manifest.number,
        "articles": manifest.count_current(),
        "files": len({segment.source for segment in manifest.segments}),
        "last_nlm_file": numbered[-1] if numbered else None,
        "triage_model": manifest.scoring and manifest.scoring.fingerprint,
        "second_reader": manifest.scoring and ("yes" if manifest.scoring.reranked else "no"),
        "threshold": manifest.scoring and round(manifest.scoring.threshold, 4),
        "pair_model": manifest.extraction and manifest.extraction.extractor,
        "drift": drift,
        "nights": [
            {
                "night": entry.number,
                "date": entry.date,
                "articles": entry.articles,
                "digest": night.digest.uri,
            }
            for entry, night in list(zip(manifest.nights, snapshot.nights, strict=True))[-runs:]
        ],
        "runs": records,
        "warnings": _warnings(snapshot, records, drift) + unreadable,
    }


def _warnings(snapshot: Snapshot, records: list[dict[str, Any]], drift: float | None) -> list[str]:
    manifest, warnings = snapshot.manifest, []
    if records and records[-1]["outcome"] != "succeeded":
        warnings.append(f"the last run, {records[-1]['command']}, is on record as {records[-1]['outcome']}")
    if missing := snapshot.missing_files():
        warnings.append(f"{len(missing)} files are missing; `nightly` makes them again from their sources")
    if unscored := sum(not part.is_scored for part in snapshot.parts):
        warnings.append(f"{unscored} files are not scored; run `score --store` or `nightly`")
    if manifest.extraction and (behind := sum(not part.is_extracted for part in snapshot.parts)):
        warnings.append(
            f"{behind} files have no pairs from the current models; run `extract --store` or `nightly`"
        )
    if manifest.staged:
        warnings.append(f"the {manifest.staged[0].source.year} baseline is held back until it is complete")
    if drift and drift > DRIFT_LIMIT:
        warnings.append(
            "the newest articles have drifted from the model's training text; consider retraining"
        )
    return warnings


def _drift(snapshot: Snapshot) -> float | None:
    """How far a sample of the newest articles is from the text that the model was trained on."""
    if not snapshot.manifest.scoring:
        return None
    newest: list[pa.Table] = []
    for part in reversed(snapshot.parts):
        if sum(map(len, newest)) < DRIFT_SAMPLE:
            newest.append(part.documents(TEXT_COLUMNS))
    documents = pa.concat_tables(newest)
    sample = documents.take(np.random.default_rng(0).permutation(len(documents))[:DRIFT_SAMPLE])
    return round(TriageModel.load(snapshot.triage_model).drift(sample), 3)

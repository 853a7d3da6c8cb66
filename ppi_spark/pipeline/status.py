"""What an operator wants to know of a store."""

from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import TEXT_COLUMNS
from ppi_spark.pipeline.health import Health
from ppi_spark.store.runs import runs_backwards
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store
from ppi_spark.store.superseded import covered_ids
from ppi_spark.triage.model import TriageModel

DRIFT_SAMPLE = 2000
# In nats. Cross-sections of MEDLINE stay near 0.2 or below at any sample size, and narrow subjects pass 0.4.
DRIFT_LIMIT = 0.3


def store_status(store: Store, runs: int) -> dict[str, Any]:
    """Plain JSON values. It needs no JVM, and works on a store whose first run failed."""
    records = [*islice(runs_backwards(store), runs)][::-1]
    snapshot = Snapshot(store.location, store.manifest()) if records else store.snapshot()
    manifest = snapshot.manifest
    numbered = [segment.source.name for segment in manifest.segments if segment.source.year]
    try:
        texts = len(covered_ids(snapshot.covered)) if snapshot.covered else None
        drift, unreadable = _drift(snapshot), []
    except InputError as error:
        texts, drift, unreadable = None, None, [str(error)]
    health, settings = Health(snapshot), manifest.settings
    problems = health.problems() + unreadable
    return {
        "store": store.location.uri,
        "commit": manifest.number,
        "articles": manifest.count_current(),
        "full_texts": texts,
        "files": len({segment.source for segment in manifest.segments}),
        "last_nlm_file": numbered[-1] if numbered else None,
        "last_new_file": manifest.last_arrival,
        "triage_model": manifest.scoring and manifest.scoring.fingerprint,
        "second_reader": manifest.scoring and ("yes" if settings.encoder else "no"),
        "threshold": manifest.scoring and round(manifest.scoring.threshold, 4),
        "pair_model": manifest.extraction and manifest.extraction.extractor,
        "settings": asdict(settings),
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
        "last_nightly": health.last_night,
        "problems": problems,
        "warnings": problems + _remarks(snapshot, drift),
    }


def _remarks(snapshot: Snapshot, drift: float | None) -> list[str]:
    """What is worth knowing, and stops nothing."""
    manifest, remarks = snapshot.manifest, []
    if unscored := sum(not part.is_scored for part in snapshot.parts):
        remarks.append(f"{unscored} files are not scored; run `score --store` or `nightly`")
    if manifest.extraction and (behind := sum(not part.is_extracted for part in snapshot.every_part)):
        remarks.append(
            f"{behind} files have no pairs from the current models; run `extract --store` or `nightly`"
        )
    if manifest.staged:
        remarks.append(f"the {manifest.staged[0].source.year} baseline is held back until it is complete")
    if drift and drift > DRIFT_LIMIT:
        remarks.append("the newest articles have drifted from the model's training text; consider retraining")
    return remarks


def _drift(snapshot: Snapshot) -> float | None:
    """How far a sample of the newest articles is from the text that the model was trained on."""
    if not snapshot.manifest.scoring:
        return None
    newest: list[pa.Table] = []
    for part in reversed(snapshot.parts):
        if sum(map(len, newest)) < DRIFT_SAMPLE:
            newest.append(part.documents(TEXT_COLUMNS))
    documents = pa.concat_tables(newest)
    if not len(documents):
        return None
    sample = documents.take(np.random.default_rng(0).permutation(len(documents))[:DRIFT_SAMPLE])
    return round(TriageModel.load(snapshot.triage_model).drift(sample), 3)

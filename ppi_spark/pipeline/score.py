"""The score step, for a store and for files, through one function."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Singles
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import gathered, joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.output.results import with_results
from ppi_spark.model_folder import ModelFolder
from ppi_spark.pipeline.filters import Filters
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.bundles import Bundle, bundles
from ppi_spark.store.files import once, row_groups, write_parquet
from ppi_spark.store.manifest import Manifest, Result, Scoring
from ppi_spark.store.part import with_scores
from ppi_spark.store.schemas import ARTICLES, ROW, SCORES, SHORTLIST_SHARE, shortlist_path, with_row
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.model import FORMAT_VERSION, KIND
from ppi_spark.triage.scoring import BATCH_BYTES, Scorer, Triage, score_documents

RESCORED = "files scored again, because --model or --rerank is not that of the last run"


def rank_documents(
    documents: pa.Table,
    triage: Triage,
    tally: Tally,
    reasons: bool = False,
    min_score: float | None = None,
    top: int | None = None,
) -> pa.Table:
    """The documents with their own columns and their results, best first."""
    scores = score_documents(documents, triage.scorer, tally)
    order = np.lexsort((documents["record_id"].to_numpy(), -scores))
    order = order[Filters(min_score=min_score).mask(pa.table({"score": scores[order]}), tally)][:top]
    documents, scores = documents.take(order), scores[order]
    results = {"score": pa.array(scores), "relevant": pa.array(scores >= triage.scorer.threshold)}
    return with_results(documents, results | ({"reasons": triage.fast.reasons(documents)} if reasons else {}))


def score_store(root: Location, manifest: Manifest, triage: Triage, runner: Runner, tally: Tally) -> Manifest:
    """Score the segments that this model has not. A new model's scores show only once all are done."""
    scorer = triage.scorer
    if not _has_copy(root, manifest.scoring, scorer):
        copy = f"{manifest.data_folder}/models/{triage.fast.fingerprint}"
        triage.fast.save(root / copy)
        reranked = scorer is not triage.fast
        scoring = Scoring(scorer.fingerprint, float(scorer.threshold), copy, reranked)
        manifest = replace(manifest, scoring=scoring)
    pending = [part.segment for part in Snapshot(root, manifest).parts if not part.is_scored]
    if not pending:
        return manifest
    tally[RESCORED] += sum(segment.scores is not None for segment in pending)
    folder = f"{manifest.data_folder}/scores/{scorer.fingerprint}"
    task = partial(_score_bundle, root, folder, runner.share(scorer))
    for counts in runner.map(task, bundles(pending), "Scoring", attrgetter("size")):
        tally.update(counts)
    return manifest.with_segments(
        [replace(s, scores=Result(s.path_in(folder), scorer.fingerprint)) for s in pending]
    )


def _has_copy(root: Location, scoring: Scoring | None, scorer: Scorer) -> bool:
    """Whether this model is the store's, and the store's copy of it is whole."""
    if not scoring or scoring.fingerprint != scorer.fingerprint:
        return False
    try:
        return bool(ModelFolder.load(KIND, FORMAT_VERSION, root / scoring.model))
    except InputError:
        return False


def catch_up(root: Location, manifest: Manifest, runner: Runner, tally: Tally) -> Manifest:
    """Score what is new with the model that scored the rest, or with the shipped one if there is none."""
    scoring = manifest.scoring
    if all(part.is_scored for part in Snapshot(root, manifest).parts) and scoring:
        return manifest
    triage = Triage.load(root / scoring.model, scoring.reranked) if scoring else Triage.load(None)
    if scoring and scoring.fingerprint != triage.scorer.fingerprint:
        raise InputError(
            f"{root} has new files; run `ppi-spark score --store {root}` with your encoder first"
        )
    return score_store(root, manifest, triage, runner, tally)


def _score_bundle(root: Location, folder: str, scorer: Shared[Scorer], bundle: Bundle) -> dict[str, int]:
    """Superseded records are scored too, since one shows again when a later version is deleted."""

    def work() -> dict[str, Any]:
        tally = Tally()
        scores, shortlist = _scores_and_shortlist(root, bundle, scorer.value, tally)
        for (segment, listed), (start, end) in zip(
            bundle.split(shortlist), pairwise(bundle.starts), strict=True
        ):
            path = segment.path_in(folder)
            write_parquet([listed], listed.schema, root / shortlist_path(path))
            write_parquet([pa.table([scores[start:end]], schema=SCORES)], SCORES, root / path)
        return dict(tally)

    return once(root / f"{folder}/{bundle.name}.json", work)


def _scores_and_shortlist(
    root: Location, bundle: Bundle, scorer: Scorer, tally: Tally
) -> tuple[Singles, pa.Table]:
    """A score for each row, which is zero for a deletion, and the whole articles that score well."""
    scores, shortlist, first = np.zeros(bundle.starts[-1], np.float32), [], 0
    groups = (group for segment in bundle.segments for group in row_groups(root / segment.path))
    for batch in gathered(groups, BATCH_BYTES):
        is_record = ~batch["deleted"].to_numpy()
        rows = first + np.flatnonzero(is_record).astype(np.int32)
        records, first = batch if is_record.all() else batch.filter(is_record), first + len(batch)
        scores[rows] = score_documents(records, scorer, tally)
        scored = with_scores(records, scores[rows], scorer.threshold)
        scored = scored.select(ARTICLES.names).append_column(ROW, pa.array(rows))
        shortlist.append(scored.filter(scores[rows] >= SHORTLIST_SHARE * scorer.threshold))
    return scores, joined(shortlist, with_row(ARTICLES))

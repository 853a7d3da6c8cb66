"""The score step, for files and for a store."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Floats32
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.formats.output.results import with_results
from ppi_spark.pipeline.derive import Derivation, Results, derive
from ppi_spark.pipeline.models import Models
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.manifest import Manifest, Scoring
from ppi_spark.store.part import EVERY_REVISION, Part
from ppi_spark.store.schemas import STORED
from ppi_spark.store.segments import promising_first, with_scores
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.scoring import Scorer, Triage, score_documents

RESCORED = "files scored again, because --model or --rerank changed"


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


@dataclass(frozen=True)
class RevisionScorer:
    """Superseded records are scored too, since one shows again when a later version is deleted."""

    scorer: Scorer

    @property
    def fingerprint(self) -> str:
        return self.scorer.fingerprint

    @property
    def threshold(self) -> float:
        return self.scorer.threshold

    def scores(self, revisions: pa.Table, tally: Tally) -> Floats32:
        """A deletion scores 0."""
        is_record = ~revisions["deleted"].to_numpy()
        records = revisions if is_record.all() else revisions.select(TEXT_COLUMNS).filter(is_record)
        scores = np.zeros(len(revisions), np.float32)
        scores[is_record] = score_documents(records, self.scorer, tally)
        return scores

    def of_parts(self, parts: list[Part], tally: Tally) -> Results:
        tables = (part.read("documents", STORED["articles"].names, EVERY_REVISION) for part in parts)
        revisions = pa.concat_tables(tables)
        articles = with_scores(revisions, self.scores(revisions, tally), self.threshold)
        return {"articles": promising_first(articles, self.threshold)}


def score_store(root: Location, manifest: Manifest, models: Models, runner: Runner, tally: Tally) -> Manifest:
    """Score the segments that this model has not. A new model's scores show only once all are done."""
    scorer = models.triage.scorer
    scoring = Scoring(scorer.fingerprint, float(scorer.threshold))
    if manifest.scoring and manifest.scoring != scoring:
        tally[RESCORED] += sum(part.is_scored for part in Snapshot(root, manifest).parts)
    snapshot = Snapshot(root, replace(models.remember_triage(manifest), scoring=scoring))
    scores = Derivation("Scoring", ("articles",), scorer.fingerprint, RevisionScorer(scorer).of_parts)
    return derive(snapshot, scores, runner, tally)

"""Writes a queue as a digest."""

from datetime import datetime

import pyarrow as pa

from ppi_spark.curation.queue import TO_READ, Queue, Scope
from ppi_spark.formats.batching import joined
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.digest import DIGEST_LIMIT, not_searched, stored_pairs, write_digest
from ppi_spark.storage import Location
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.triage.model import TriageModel

PAGE_ARTICLES = 500


def write_queue_page(
    queue: Queue,
    checks: pa.Table,
    top: int | None,
    out: Location,
    model: TriageModel | None,
    known: KnownPairs | None,
) -> int:
    """Returns the number of articles on the page."""
    check_ids = checks["record_id"].to_numpy()
    ranked = queue.articles(max(0, min(top or PAGE_ARTICLES, DIGEST_LIMIT - len(checks))), check_ids)
    articles = joined([*ranked, checks], ARTICLES)
    ids, curator = articles["record_id"].to_numpy(), queue.share.curator or ""
    return write_digest(
        articles,
        out,
        title=" · ".join(filter(None, (queue.scope.value, curator, f"{datetime.now():%Y-%m-%d}"))),
        model=model or TriageModel.load(queue.snapshot.triage_model),
        interactions=stored_pairs(queue.snapshot, ids),
        store=queue.snapshot.root,
        total=queue.tally[TO_READ] + len(checks),
        known=known,
        curator=curator,
        second_look=queue.scope is Scope.UNSURE,
        marks={
            "spot_check": check_ids,
            "not_searched": not_searched(queue.snapshot, ids),
            "unknown_species": ids[queue.interest.filters.unknown_species(articles)],
        },
    )

"""Writes a store's articles, pairs or queue as a digest, with the store's own model, genes and pairs."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Ids
from ppi_spark.curation.queue import TO_READ, Queue, Scope
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.pages.digest import Digest
from ppi_spark.pipeline.digest import DIGEST_LIMIT, digest_of, publish, write_pairs_page
from ppi_spark.pipeline.models import Models
from ppi_spark.storage import Location
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.model import TriageModel

if TYPE_CHECKING:
    from ppi_spark.genes.index import GeneIndex

QUEUE_ARTICLES = 500


def write_articles_page(snapshot: Snapshot, articles: pa.Table, out: Location, **page: Any) -> int:
    """Returns the number of articles on the page."""
    return publish(articles_page(snapshot, articles, **page), out)


def articles_page(
    snapshot: Snapshot,
    articles: pa.Table,
    model: TriageModel | None = None,
    genes: "GeneIndex | None" = None,
    marks: Mapping[str, Ids] | None = None,
    **page: Any,
) -> Digest:
    """Where the store lacks pairs, the page finds its own."""
    ids, has_pairs = articles["record_id"].to_numpy(), snapshot.has("interactions")
    return digest_of(
        articles,
        model=model or TriageModel.load(snapshot.triage_model),
        interactions=snapshot.interactions_of(ids) if has_pairs else None,
        genes=genes or _genes(snapshot),
        store=snapshot.root,
        marks={**(marks or {}), "not_searched": _not_searched(snapshot, ids) if has_pairs else ids[:0]},
        **page,
    )


def write_best_pairs(
    snapshot: Snapshot, pairs: Iterable[pa.Table], out: Location, title: str, genes: "GeneIndex | None" = None
) -> int:
    """Returns the number of pairs on the page."""
    is_scored = snapshot.has("articles")
    return write_pairs_page(
        pairs,
        partial(snapshot.lookup, columns=(ARTICLES if is_scored else DOCUMENTS).names),
        out,
        title=title,
        model=TriageModel.load(snapshot.triage_model if is_scored else None),
        genes=genes or _genes(snapshot),
        store=snapshot.root,
    )


def queue_page(
    queue: Queue, checks: pa.Table, top: int | None, model: TriageModel | None = None, **page: Any
) -> Digest:
    """`model` is the store's own, if that is loaded already. `page` goes to `digest_of`."""
    check_ids = checks["record_id"].to_numpy()
    ranked = queue.articles(max(0, min(top or QUEUE_ARTICLES, DIGEST_LIMIT - len(checks))), check_ids)
    articles = joined([*ranked, checks], ARTICLES)
    ids, curator = articles["record_id"].to_numpy(), queue.share.curator or ""
    return articles_page(
        queue.snapshot,
        articles,
        queue.model or model,
        marks={
            "spot_check": check_ids,
            "unknown_species": ids[queue.interest.filters.unknown_species(articles)],
        },
        title=" · ".join(filter(None, (queue.scope.value, curator, f"{datetime.now():%Y-%m-%d}"))),
        total=queue.tally[TO_READ] + len(checks),
        curator=curator,
        second_look=queue.scope is Scope.UNSURE,
        **page,
    )


def _genes(snapshot: Snapshot) -> "GeneIndex | None":
    """A lost gene file costs the page its synonyms, and must not keep curators from their queue."""
    try:
        return Models(snapshot=snapshot).genes
    except InputError:
        return None


def _not_searched(snapshot: Snapshot, record_ids: Ids) -> Ids:
    """The articles that have no stored pairs because extraction read only the best ones."""
    extraction = snapshot.manifest.extraction
    if not (extraction and extraction.scoring):
        return record_ids[:0]
    stored = snapshot.lookup(record_ids, ["record_id", "score"])
    return stored["record_id"].to_numpy()[stored["score"].to_numpy() < np.float32(extraction.min_score)]

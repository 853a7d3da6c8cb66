"""Writes a digest: explains the articles' scores, finds their proteins, and adds what the team knows."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Ids
from ppi_spark.curation.decisions import ACCEPT, CONFLICT, CURATED, REJECT, UNSURE, DecisionLog, Decisions
from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.formats.documents import DOCUMENTS, Tally, as_documents
from ppi_spark.formats.interactions import KEYED_INTERACTIONS, with_article_columns
from ppi_spark.formats.ranking import best_first, in_order
from ppi_spark.formats.works import Works
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pages.digest import PAIR_COLUMNS, PROTEINS, Digest
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.storage import Location
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.triage.model import TriageModel

DIGEST_LIMIT = 5000
SPOT_CHECK_EVERY = 10
_FOR_KNOWN_PAIRS = ["a_gene_id", "a_taxon", "b_gene_id", "b_taxon"]


def write_digest(
    articles: pa.Table,
    out: Location,
    *,
    title: str,
    model: TriageModel | None = None,
    interactions: pa.Table | None = None,
    store: Location | None = None,
    total: int | None = None,
    notices: Sequence[str] = (),
    known: KnownPairs | None = None,
    curator: str = "",
    marks: Mapping[str, Ids] | None = None,
) -> None:
    """Publish a page of the best DIGEST_LIMIT articles. `total` counts the result that they were cut from.

    Scores and pairs that are not given come from the shipped models. `marks` names further articles to mark.
    """
    model, marks = model or TriageModel.load(), dict(marks or {})
    shown = _in_reading_order(_scored(articles, model), marks.get("spot_check", np.empty(0, np.int64)))
    ids = shown["record_id"].to_numpy()
    proteins, interactions = _proteins_and_pairs(shown, interactions)
    interactions = interactions.filter(
        np.isin(interactions["record_id"], ids) & interactions["interacts"].to_numpy()
    )
    if known:
        interactions = interactions.append_column("new", known.is_new(interactions))
    decisions = DecisionLog(store).read() if store else Decisions.none()
    page = Digest(
        title=title,
        articles=shown.append_column("reasons", model.reasons(shown)),
        desk=hashlib.sha256(f"{store or out} {curator.lower()}".encode()).hexdigest()[:12],
        curator=curator,
        total=total or len(articles),
        notices=notices,
        marks=_team_marks(shown, decisions, known) | {name: np.isin(ids, own) for name, own in marks.items()},
        proteins=proteins,
        interactions=interactions,
        decisions=decisions.about(shown["record_id"]).rows,
    )
    out.write_bytes(page.html().encode())


def write_best_pairs(snapshot: Snapshot, pairs: Iterable[pa.Table], out: Location, title: str) -> int:
    """A page of the articles that hold the best of any number of a store's pairs. It counts those shown."""
    best = joined(best_first(pairs, DIGEST_LIMIT + 1), KEYED_INTERACTIONS)
    notices = [f"This page holds only the best {DIGEST_LIMIT:,} pairs."] if len(best) > DIGEST_LIMIT else []
    best = best[:DIGEST_LIMIT]
    is_scored = all(part.is_scored for part in snapshot.parts) and bool(snapshot.manifest.scoring)
    articles = snapshot.lookup(best["record_id"], (ARTICLES if is_scored else DOCUMENTS).names)
    model = TriageModel.load(snapshot.triage_model if is_scored else None)
    write_digest(
        articles, out, title=title, model=model, interactions=best, store=snapshot.root, notices=notices
    )
    return len(best)


def stored_pairs(snapshot: Snapshot, record_ids: Ids) -> pa.Table | None:
    """None if the store has no pairs to give, so that the digest finds them itself."""
    if not all(part.is_extracted for part in snapshot.parts):
        return None
    parts = (part for part in snapshot.parts if len(part.lookup(record_ids, ["record_id"])))
    tables = (part.interactions([*PAIR_COLUMNS, "interacts", *_FOR_KNOWN_PAIRS]) for part in parts)
    return joined(
        (table.filter(np.isin(table["record_id"], record_ids)) for table in tables), KEYED_INTERACTIONS
    )


def _scored(articles: pa.Table, model: TriageModel) -> pa.Table:
    """DOCUMENTS and `score`. A user's own column of that name is of another type, and is not taken for it."""
    given = pa.field("score", pa.float32()) in articles.schema
    scores = articles["score"] if given else pa.array(model.score(articles))
    return as_documents(articles).select(DOCUMENTS.names).append_column("score", scores)


def _in_reading_order(articles: pa.Table, spot_checks: Ids) -> pa.Table:
    """Best first, with the spot checks spread near the top: nobody reaches the foot of a backlog."""
    ranked = in_order(articles)
    checked = np.isin(ranked["record_id"], spot_checks)
    checks, others = np.flatnonzero(checked), np.flatnonzero(~checked)
    places = np.minimum((SPOT_CHECK_EVERY - 1) * np.arange(1, len(checks) + 1), len(others))
    return ranked.take(np.insert(others, places, checks)[:DIGEST_LIMIT])


def _team_marks(articles: pa.Table, decisions: Decisions, known: KnownPairs | None) -> dict[str, Flags]:
    curated = decisions.with_verdict(CURATED)
    marked = {
        "curated": np.append(curated, known.pmids) if known else curated,
        "decided": decisions.with_verdict(ACCEPT, REJECT, UNSURE),
        "disputed": decisions.with_verdict(CONFLICT),
    }
    works = Works(articles)
    return {name: works.among(articles["record_id"].to_numpy(), own) for name, own in marked.items()}


def _proteins_and_pairs(articles: pa.Table, given: pa.Table | None) -> tuple[pa.Table, pa.Table]:
    """The names to highlight, and the given pairs, or else those that the same tagging leads to."""
    extractor = Extractor.load(None, GeneIndex.load()) if given is None else None
    tagger = extractor.tagger if extractor else Tagger.load()
    proteins, pairs = [], []
    for batch in text_batches(articles):
        tagged = tagger.tag_documents(batch)
        tokens, names = tagged.tokens, tagged.genes
        ids = batch["record_id"].take(tokens.text_of[names.first])
        proteins.append(
            pa.table([ids, tokens.start[names.first], tokens.end[names.stop - 1]], schema=PROTEINS)
        )
        if extractor:
            found = extractor.pairs_of(tagged, extractor.genes.mentions(tagged), Tally())
            pairs.append(with_article_columns(found, batch, KEYED_INTERACTIONS))
    return joined(proteins, PROTEINS), joined(pairs, KEYED_INTERACTIONS) if given is None else given

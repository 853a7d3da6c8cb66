"""Writes a digest: explains the articles' scores, finds their proteins, and adds what the team knows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Ids
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.pair_decisions import PairDecisions
from ppi_spark.curation.verdicts import ACCEPT, CONFLICT, CURATED, REJECT, UNSURE, Decisions
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.formats.documents import DOCUMENTS, Tally, as_documents
from ppi_spark.formats.interactions import KEYED_INTERACTIONS, with_article_columns
from ppi_spark.formats.ranking import best_first, in_order
from ppi_spark.formats.works import Works
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pages.digest import PROTEINS, Digest
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel

DIGEST_LIMIT = 5000
SPOT_CHECK_EVERY = 10


def write_digest(articles: pa.Table, out: Location, **page: Any) -> int:
    """Publish the `digest_of` some articles, and return how many it holds."""
    return publish(digest_of(articles, desk=str(out), **page), out)


def publish(page: Digest, out: Location) -> int:
    out.write_bytes(page.html().encode())
    return len(page.articles)


def digest_of(
    articles: pa.Table,
    *,
    title: str,
    desk: str = "",
    model: TriageModel | None = None,
    interactions: pa.Table | None = None,
    genes: GeneIndex | None = None,
    extractor: Extractor | None = None,
    store: Location | None = None,
    total: int | None = None,
    notices: Sequence[str] = (),
    known: KnownPairs | None = None,
    curator: str = "",
    marks: Mapping[str, Ids] | None = None,
    of_pairs: bool = False,
    second_look: bool = False,
    keep_order: bool = False,
) -> Digest:
    """A page of the best DIGEST_LIMIT articles, or of all in their order with `keep_order` or `of_pairs`.

    The browser keeps the page's decisions under the name of the `store`, or else under `desk`. Scores and
    pairs that are not given come from the shipped models. `genes` lets the page find a gene by any of its
    names. `total` counts the result that the articles were cut from, and `marks` gives the record ids that
    get each further mark.
    """
    model, marks, genes = model or TriageModel.load(), dict(marks or {}), genes or GeneIndex.load()
    shown = _scored(articles, model)
    if not (of_pairs or keep_order):
        shown = _in_reading_order(shown, marks.get("spot_check", np.empty(0, np.int64)))
    ids = shown["record_id"].to_numpy()
    proteins, interactions = _proteins_and_pairs(
        shown, interactions, extractor or Extractor.load(None, genes)
    )
    interactions = interactions.filter(np.isin(interactions["record_id"], ids))
    if known:
        interactions = interactions.append_column("new", known.is_new(interactions))
    decisions, warnings = _recorded(store)
    return Digest(
        title=title,
        articles=shown.append_column("reasons", model.reasons(shown)),
        desk=str(store or desk),
        curator=curator,
        total=total or len(articles),
        notices=[*notices, *warnings],
        marks=_team_marks(shown, decisions, known) | {name: np.isin(ids, own) for name, own in marks.items()},
        proteins=proteins,
        synonyms=_synonyms(genes, proteins["gene_id"]),
        interactions=interactions,
        decisions=decisions.about(shown["record_id"]).on_articles,
        pair_decisions=PairDecisions.of(decisions).on(interactions),
        of_pairs=of_pairs,
        second_look=second_look,
    )


def write_pairs_page(
    pairs: Iterable[pa.Table], articles_of: Callable[[Ids], pa.Table], out: Location, **page: Any
) -> int:
    """Publish the best DIGEST_LIMIT pairs with their articles, and return how many pairs the page holds.

    `articles_of` gives at least the articles with some ids, and `page` goes to `write_digest`.
    """
    best = joined(best_first(pairs, DIGEST_LIMIT + 1), KEYED_INTERACTIONS)
    notices = [f"This page holds only the best {DIGEST_LIMIT:,} pairs."] if len(best) > DIGEST_LIMIT else []
    best = best[:DIGEST_LIMIT]
    ids = best["record_id"].unique()
    articles = articles_of(ids.to_numpy())
    articles = articles.take(pc.index_in(ids, articles["record_id"]))
    write_digest(articles, out, interactions=best, notices=notices, of_pairs=True, **page)
    return len(best)


def _recorded(store: Location | None) -> tuple[Decisions, list[str]]:
    """The team's decisions, or else a notice: a damaged log must not hold back a night's list."""
    try:
        return DecisionLog(store).read() if store else Decisions.none(), []
    except InputError as error:
        return Decisions.none(), [f"Articles that are decided or curated are not marked here: {error}."]


def _scored(articles: pa.Table, model: TriageModel) -> pa.Table:
    """DOCUMENTS, `score` and `relevant`. A user's own `score` has another type, so it is not taken."""
    given = pa.field("score", pa.float32()) in articles.schema
    scores = articles["score"] if given else pa.array(model.score(articles))
    has_verdict = given and pa.field("relevant", pa.bool_()) in articles.schema
    relevant = articles["relevant"] if has_verdict else pc.greater_equal(scores, model.threshold)
    documents = as_documents(articles).select(DOCUMENTS.names)
    return documents.append_column("score", scores).append_column("relevant", relevant)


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


def _proteins_and_pairs(
    articles: pa.Table, given: pa.Table | None, extractor: Extractor
) -> tuple[pa.Table, pa.Table]:
    """The names to highlight, and the given pairs, or else those that the same tagging leads to."""
    proteins, pairs = [], []
    for batch in text_batches(articles):
        tagged, mentions = extractor.mentions(batch)
        places = {
            "record_id": batch["record_id"].take(mentions["document"]),
            "start": tagged.tokens.start[mentions["first_token"].to_numpy()],
            "end": tagged.tokens.end[mentions["end_token"].to_numpy() - 1],
        }
        proteins.append(pa.table(places | {name: mentions[name] for name in PROTEINS.names[3:]}, PROTEINS))
        if given is None:
            found = extractor.pairs_of(tagged, mentions, Tally())
            pairs.append(with_article_columns(found, batch, KEYED_INTERACTIONS))
    return joined(proteins, PROTEINS), joined(pairs, KEYED_INTERACTIONS) if given is None else given


def _synonyms(genes: GeneIndex, gene_ids: pa.ChunkedArray) -> dict[int, list[str]]:
    """Every name that the gene files give these genes."""
    dictionary = genes.dictionary
    owners = dictionary.genes["gene_id"].take(dictionary.name_gene)
    names = pa.table({"gene_id": owners, "name": dictionary.names}).filter(pc.is_in(owners, gene_ids))
    grouped = names.drop_null().group_by("gene_id").aggregate([("name", "distinct")]).to_pydict()
    return dict(zip(grouped["gene_id"], map(sorted, grouped["name_distinct"]), strict=True))

"""The evidence of a store's network, once the curators' decisions on pairs are applied to it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Ids, distinct
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.pair_decisions import PairDecisions
from ppi_spark.curation.reviewed_pairs import reviewed
from ppi_spark.curation.verdicts import ACCEPT, CORRECT
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.question import GeneCounts
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.store.snapshot import Snapshot

NOT_ACCEPTED = "sentences left out: no curator has accepted their pair"
NOT_DRAFTED = "accepted pairs left out: the store has no such pair in their article (see `export decisions`)"


def team_pairs(
    found: Iterable[pa.Table],
    search: PairSearch,
    snapshot: Snapshot,
    accepted: bool = False,
    pairs_of: Callable[[Ids], pa.Table] | None = None,
) -> Iterator[pa.Table]:
    """What a search `found`, `reviewed`. `pairs_of` is a quicker `snapshot.interactions_of`."""
    decisions = PairDecisions.of(DecisionLog(snapshot.root).read())
    question, tally, counts = search.question, search.tally, GeneCounts()
    pairs_of = pairs_of or snapshot.interactions_of
    # A correction can bring in a gene that the article's drafted pairs lack.
    if question and snapshot.has("interactions") and len(ids := _articles(decisions, CORRECT)):
        corrected = pairs_of(ids)
        others = (pairs.filter(~np.isin(pairs["record_id"], corrected["record_id"])) for pairs in found)
        found = chain(others, [search.filters.on_pairs(corrected, snapshot.lookup, Tally())])
    if accepted:
        tally[NOT_DRAFTED] += _not_drafted(decisions, pairs_of)
    for drafted in found:
        pairs = reviewed(drafted, decisions.verdicts(drafted), lambda: search.models.genes, tally)
        if question:
            pairs = question.matching(pairs, "record_id", Tally(), counts)
        if accepted:
            before, pairs = len(pairs), pairs.filter(pc.field("verdict").isin([ACCEPT, CORRECT]))
            tally[NOT_ACCEPTED] += before - len(pairs)
        yield pairs
    for place in range(len(question.asked) if question else 0):
        search.counts["articles_with_pairs", place] = counts["articles_with_pairs", place]


def _articles(decisions: PairDecisions, *words: str) -> Ids:
    return distinct(decisions.rows.filter(pc.field("decision").isin(words))["record_id"])


def _not_drafted(decisions: PairDecisions, pairs_of: Callable[[Ids], pa.Table]) -> int:
    accepts = PairDecisions(decisions.rows.filter(pc.field("decision").isin([ACCEPT, CORRECT])))
    return len(accepts.unmatched(pairs_of(_articles(accepts, ACCEPT, CORRECT))))

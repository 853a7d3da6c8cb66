"""The articles that a curator has yet to read. It starts no Spark."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from functools import cached_property
from itertools import chain, repeat

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ppi_spark import engine
from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.interest import Interest
from ppi_spark.curation.shares import Share
from ppi_spark.curation.verdicts import Decisions
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.ranking import best_first, in_order
from ppi_spark.formats.works import LINK_COLUMNS, Works, links_of
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.segments import with_scores
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.model import TriageModel

TO_READ = "articles to read"
SPOT_CHECKS = "spot checks from below the threshold"
IN_BACKLOG = "others are undecided in the backlog, before filters (--backlog)"
QUEUE = pa.schema([*ARTICLES, ("spot_check", pa.bool_()), ("unknown_species", pa.bool_())])
_KEYS = [*LINK_COLUMNS, "score"]

# Sorts the articles into those to read, and the others by the reason why they are left out.
_REASONS = f"""
    select list(record_id) as ids,
        case
            when not in_scope and (score < $threshold or work in (select work from decided)) then null
            when not in_scope then '{IN_BACKLOG}'
            when record_id in (select record_id from decided) then 'left out: decided or curated'
            when work in (select work from decided) then 'left out: its preprint or paper was decided'
            when not mine then 'left out: for another curator'
            else '{TO_READ}'
        end as reason
    from articles
    group by reason having reason is not null
    order by reason
"""


class Scope(Enum):
    NEW = "New articles"
    BACKLOG = "Backlog"
    UNSURE = "For a second look"


@dataclass(frozen=True)
class Queue:
    """A *work* is an article together with its preprints. It is read once, and by one curator."""

    snapshot: Snapshot
    scope: Scope
    interest: Interest
    share: Share
    model: TriageModel | None
    """Ranks the promising articles afresh, in place of the store's scores."""
    curated: Ids
    """PMIDs to leave out, beside those that the store knows to be decided."""
    tally: Tally

    def spot_checks(self, size: int) -> pa.Table:
        """This curator's part of the sample that waits to be read."""
        if not size or self.scope is Scope.UNSURE:
            return ARTICLES.empty_table()
        draw = self.interest.audit(self.snapshot).draw(size, self._decided, datetime.now(UTC).date())
        drawn = self.snapshot.lookup(_without(draw.to_read, self._decided), ARTICLES.names)
        works = Works(pa.concat_tables([links_of(self._keys), links_of(drawn)]))
        ids = drawn["record_id"].to_numpy()
        mine = drawn.filter(~works.among(ids, self._decided) & self.share.holds(works.of(ids)))
        self.tally[SPOT_CHECKS] += len(mine)
        return self._scored(mine)

    def articles(self, top: int | None, besides: Ids) -> Iterator[pa.Table]:
        """Best first, without those in `besides`. The tally is complete once the first table is given."""
        return best_first(self._counted(self._one_of_each_work(self._waiting(besides))), top)

    def rows(self, top: int | None, checks: pa.Table) -> Iterator[pa.Table]:
        """The QUEUE: best first, and then the spot checks."""
        ranked = zip(self.articles(top, checks["record_id"].to_numpy()), repeat(False))
        for table, spot_check in chain(ranked, [(in_order(checks), True)]):
            marks = np.full(len(table), spot_check), self.interest.filters.unknown_species(table)
            yield pa.table([*table.select(ARTICLES.names).columns, *marks], schema=QUEUE)

    @cached_property
    def decisions(self) -> Decisions:
        return DecisionLog(self.snapshot.root).read()

    @cached_property
    def _decided(self) -> Ids:
        return distinct(self.decisions.on_articles["record_id"], self.curated)

    @cached_property
    def _listed(self) -> Ids | None:
        """The announced or unsettled articles, whatever their score has become. None for the backlog."""
        if self.scope is Scope.UNSURE:
            return self.decisions.unsettled()
        return self.snapshot.announced()["record_id"].to_numpy() if self.scope is Scope.NEW else None

    @cached_property
    def _lowest_score(self) -> float:
        """The lowest stored score that the backlog looks at."""
        asked, floor = self.interest.filters.min_score, self.snapshot.promising_score
        if self.model:
            return floor
        return self.snapshot.threshold if asked is None else asked

    @cached_property
    def _keys(self) -> pa.Table:
        """The promising articles without their text, and any listed article that is no longer among them."""
        keys = joined(
            self.snapshot.articles(_KEYS, min(self._lowest_score, self.snapshot.promising_score)), ARTICLES
        )
        if self._listed is None:
            return keys
        open_ids = self._listed if self.scope is Scope.UNSURE else _without(self._listed, self._decided)
        dropped = _without(open_ids, keys["record_id"])
        found = self.snapshot.lookup(dropped, _KEYS)
        self.tally["left out: no longer in the store"] += len(dropped) - len(found)
        return pa.concat_tables([keys.select(_KEYS), found])

    @cached_property
    def _works(self) -> Works:
        return Works(self._keys)

    def _chosen(self, besides: Ids) -> Ids:
        """The ids that are in scope, undecided and this curator's."""
        ids, scores = self._keys["record_id"].to_numpy(), self._keys["score"].to_numpy()
        in_scope = (
            scores >= self._lowest_score if self._listed is None else among(ids, distinct(self._listed))
        )
        if self.scope is Scope.UNSURE:
            return distinct(ids[in_scope])
        works = self._works.of(ids)
        reasons = engine.query(
            _REASONS,
            {"threshold": self.snapshot.threshold},
            articles=pa.table(
                {
                    "record_id": ids,
                    "score": scores,
                    "work": works,
                    "in_scope": in_scope,
                    "mine": self.share.holds(works),
                }
            ),
            decided=pa.table({"record_id": self._decided, "work": self._works.of(self._decided)}),
        )
        groups = dict(zip(reasons["reason"].to_pylist(), (ids.values for ids in reasons["ids"]), strict=True))
        chosen = groups.pop(TO_READ, ids[:0])
        if self.scope is not Scope.NEW:
            groups.pop(IN_BACKLOG, None)
        self.tally.update({reason: len(ids) for reason, ids in groups.items()})
        return _without(chosen, besides)

    def _waiting(self, besides: Ids) -> Iterator[pa.Table]:
        """The chosen articles that pass the filters, one part of the store at a time."""
        chosen = self._chosen(besides)
        for part in self.snapshot.parts:
            articles = self._scored(part.lookup(chosen, ARTICLES.names))
            if self.model and self._listed is None and self.interest.filters.min_score is None:
                relevant = articles.filter(articles["relevant"])
                self.tally["left out: below the model's threshold"] += len(articles) - len(relevant)
                articles = relevant
            if len(articles):
                yield articles.filter(self.interest.mask(articles, self.tally))

    def _scored(self, articles: pa.Table) -> pa.Table:
        model = self.model
        if not (model and len(articles)):
            return articles
        if model.correction and model.info.get("corrects") == self.snapshot.triage_model.name:
            # The stored scores are this model's before its correction, which spares all the tagging.
            scores = model.correction.apply(articles, articles["score"].to_numpy())
        else:
            scores = model.score(articles)
        return with_scores(articles, scores, model.threshold)

    def _one_of_each_work(self, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        """A paper and its preprints are in different parts, so the few linked records wait for the end."""
        held = []
        for table in tables:
            linked = self._works.is_linked(table["record_id"].to_numpy())
            held.append(table.filter(linked))
            yield table.filter(~linked)
        table = joined(held, ARTICLES)
        kept = self._works.one_of_each(table["record_id"].to_numpy())
        self.tally["left out: a preprint whose paper is in the queue"] += len(table) - len(kept)
        yield table.take(kept)

    def _counted(self, tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        for table in tables:
            self.tally[TO_READ] += len(table)
            yield table


def _without(ids: ArrayLike, unwanted: ArrayLike) -> Ids:
    ordered = distinct(ids)
    return ordered[~among(ordered, distinct(unwanted))]

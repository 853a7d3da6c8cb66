"""The articles that a curator has yet to read. It reads the store's shortlists, and starts no Spark."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.curation.decisions import CONFLICT, UNSURE, DecisionLog, Decisions
from ppi_spark.curation.interest import Interest
from ppi_spark.curation.shares import Share
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import DOCUMENTS, Tally
from ppi_spark.formats.ranking import best_first, in_order
from ppi_spark.formats.works import LINK_COLUMNS, Works, links_of
from ppi_spark.formats.writing import write_tables
from ppi_spark.storage import Location
from ppi_spark.store.part import with_scores
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.model import TriageModel

TO_READ = "articles to read"
SPOT_CHECKS = "spot checks from below the threshold"
IN_BACKLOG = "others are undecided in the backlog, before filters (--backlog)"
QUEUE = pa.schema([*ARTICLES, ("spot_check", pa.bool_()), ("unknown_species", pa.bool_())])
_KEYS = [*LINK_COLUMNS, "score"]


class Scope(Enum):
    NEW = "New articles"
    BACKLOG = "Backlog"
    UNSURE = "For a second look"


@dataclass(frozen=True)
class Queue:
    snapshot: Snapshot
    scope: Scope
    interest: Interest
    share: Share
    model: TriageModel | None
    """Ranks the shortlisted articles afresh, in place of the store's scores."""
    curated: Ids
    """PMIDs to leave out, beside those that the store knows to be decided."""
    tally: Tally

    def spot_checks(self, size: int) -> pa.Table:
        """This curator's part of the sample that waits to be read."""
        if not size or self.scope is Scope.UNSURE:
            return ARTICLES.empty_table()
        draw = self.interest.audit(self.snapshot).draw(size, self._decided, datetime.now(UTC).date())
        drawn = self.snapshot.lookup(_without(draw.to_read, self._decided), ARTICLES.names)
        works = Works(pa.concat_tables([self._links, links_of(drawn)]))
        ids = drawn["record_id"].to_numpy()
        mine = drawn.filter(~works.among(ids, self._decided) & self.share.holds(works.of(ids)))
        self.tally[SPOT_CHECKS] += len(mine)
        return self._scored(mine)

    def articles(self, top: int | None, besides: Ids) -> Iterator[pa.Table]:
        """Best first. The tally is complete once the first table is given."""
        return best_first(self._counted(self._one_of_each_work(self._waiting(besides))), top)

    @cached_property
    def decisions(self) -> Decisions:
        return DecisionLog(self.snapshot.root).read()

    @cached_property
    def _decided(self) -> Ids:
        return distinct(self.decisions.rows["record_id"], self.curated)

    @cached_property
    def _listed(self) -> Ids | None:
        """The articles that stay in the queue whatever their score has become, if the scope names any."""
        if self.scope is Scope.UNSURE:
            return self.decisions.with_verdict(UNSURE, CONFLICT)
        return self.snapshot.ledger()["record_id"].to_numpy() if self.scope is Scope.NEW else None

    @cached_property
    def _least(self) -> float:
        """The lowest stored score that the backlog looks at."""
        asked, floor = self.interest.filters.min_score, self.snapshot.shortlist_floor
        if self.model:
            return floor
        return self.snapshot.threshold if asked is None else asked

    @cached_property
    def _keys(self) -> list[pa.Table]:
        """For each part, its shortlist without the text, and any listed article that has dropped off it."""
        floor = min(self._least, self.snapshot.shortlist_floor)
        keys = list(self.snapshot.articles(_KEYS, floor))
        if self._listed is None:
            return keys
        open_ids = self._listed if self.scope is Scope.UNSURE else _without(self._listed, self._decided)
        dropped = _without(open_ids, joined(keys, ARTICLES)["record_id"])
        found = [part.lookup(dropped, _KEYS) for part in self.snapshot.parts]
        self.tally["left out: no longer in the store"] += len(dropped) - sum(map(len, found))
        return [pa.concat_tables(pair) for pair in zip(keys, found, strict=True)]

    @cached_property
    def _links(self) -> pa.Table:
        return joined(map(links_of, self._keys), ARTICLES).select(LINK_COLUMNS)

    @cached_property
    def _works(self) -> Works:
        return Works(self._links)

    def _chosen(self, besides: Ids) -> Ids:
        """The ids that are in scope, undecided and this curator's."""
        keys = joined(self._keys, ARTICLES)
        ids, scores = keys["record_id"].to_numpy(), keys["score"].to_numpy()
        in_scope = scores >= self._least if self._listed is None else among(ids, distinct(self._listed))
        if self.scope is Scope.NEW:
            others = ids[~in_scope & (scores >= self.snapshot.threshold)]
            self.tally[IN_BACKLOG] += int(np.count_nonzero(~self._works.among(others, self._decided)))
        ids = ids[in_scope]
        if self.scope is Scope.UNSURE:
            return ids
        for reason, rule in {
            "left out: decided or curated": lambda ids: among(ids, self._decided),
            "left out: its preprint or paper was decided": lambda ids: self._works.among(ids, self._decided),
            "left out: for another curator": lambda ids: ~self.share.holds(self._works.of(ids)),
        }.items():
            out = rule(ids)
            self.tally[reason] += int(out.sum())
            ids = ids[~out]
        return _without(ids, besides)

    def _waiting(self, besides: Ids) -> Iterator[pa.Table]:
        chosen = distinct(self._chosen(besides))
        for part, keys in zip(self.snapshot.parts, self._keys, strict=True):
            own = keys.filter(among(keys["record_id"].to_numpy(), chosen))
            if not len(own):
                continue
            least = own["score"].to_numpy().min()
            if least >= self.snapshot.shortlist_floor:
                articles = part.articles(min_score=self.snapshot.shortlist_floor)
                articles = articles.filter(np.isin(articles["record_id"], own["record_id"]))
            else:
                articles = part.lookup(own["record_id"], ARTICLES.names)
            articles = self._scored(articles)
            if self.model and self._listed is None and self.interest.filters.min_score is None:
                relevant = articles.filter(articles["relevant"])
                self.tally["left out: below the model's threshold"] += len(articles) - len(relevant)
                articles = relevant
            yield articles.filter(self.interest.mask(articles, self.tally))

    def _scored(self, articles: pa.Table) -> pa.Table:
        model = self.model
        if not model:
            return articles
        if model.correction and model.info.get("corrects") == self.snapshot.triage_model.name:
            # The stored scores are this model's before its correction, which spares all the tagging.
            scores = model.correction.apply(articles, articles["score"].to_numpy())
        else:
            scores = model.score(articles)
        return with_scores(articles.select(DOCUMENTS.names), scores, model.threshold)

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


def write_queue_table(queue: Queue, checks: pa.Table, top: int | None, out: Location | None) -> int:
    """Best first, then the spot checks. Returns the number of rows."""

    def marked(tables: Iterable[pa.Table], spot_check: bool) -> Iterable[pa.Table]:
        for table in tables:
            marks = np.full(len(table), spot_check), queue.interest.filters.unknown_species(table)
            yield pa.table([*table.select(ARTICLES.names).columns, *marks], schema=QUEUE)

    ranked = queue.articles(top, checks["record_id"].to_numpy())
    return write_tables(chain(marked(ranked, False), marked([in_order(checks)], True)), QUEUE, out)

"""Opens the queue that a curator asks for, from the command or the API."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppi_spark.curation.interest import Interest
from ppi_spark.curation.queue import SPOT_CHECKS, TO_READ, Queue, Scope
from ppi_spark.curation.shares import Share
from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.models import ModelOptions, Models
from ppi_spark.storage import Location
from ppi_spark.store.snapshot import Snapshot


@dataclass(frozen=True)
class QueueRequest:
    """The options of `ppi-spark queue`."""

    filters: Filters
    backlog: bool = False
    unsure: bool = False
    curator: str | None = None
    curators: Sequence[str] = ()
    reviews: bool = False
    model: str | None = None
    known: Sequence[str] = ()
    genes: Sequence[str] | None = None

    def open(self, snapshot: Snapshot) -> tuple[Queue, KnownPairs | None]:
        """The queue, and the pairs of the `known` files. A store without nights has only its backlog."""
        if self.backlog and self.unsure:
            raise InputError("give --backlog or --unsure, not both")
        share, tally = Share(self.curator, self.curators), Tally({TO_READ: 0, SPOT_CHECKS: 0})
        ranker = Models(ModelOptions(model=self.model)).triage.fast if self.model else None
        if ranker and ranker.fingerprint == snapshot.triage_model.name:
            ranker = None  # The stored scores are this model's already.
        pairs = None
        if self.known:
            genes = Models(ModelOptions(genes=self.genes), snapshot).genes
            pairs = KnownPairs.load([*map(Location.parse, self.known)], genes, tally)
        curated = pairs.pmids if pairs else np.empty(0, np.int64)
        interest = Interest(self.filters.for_store(snapshot), self.reviews)
        return Queue(snapshot, self._scope(snapshot), interest, share, ranker, curated, tally), pairs

    def _scope(self, snapshot: Snapshot) -> Scope:
        if self.unsure:
            return Scope.UNSURE
        return Scope.NEW if snapshot.nights and not self.backlog else Scope.BACKLOG

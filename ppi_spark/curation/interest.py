"""What a team reads. The queue and the estimate of recall must agree on it."""

from dataclasses import dataclass, replace

import pyarrow as pa

from ppi_spark.arrays import Flags
from ppi_spark.curation.audit import Audit
from ppi_spark.curation.marks import REVIEW_TYPES, is_review
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.documents import Tally
from ppi_spark.store.snapshot import Snapshot


@dataclass(frozen=True)
class Interest:
    filters: Filters
    reviews: bool

    def __str__(self) -> str:
        return "; ".join(
            filter(None, (str(self.filters), "with reviews" if self._takes_reviews else "no reviews"))
        )

    @property
    def _takes_reviews(self) -> bool:
        return self.reviews or bool(set(map(str.lower, self.filters.publication_types)) & set(REVIEW_TYPES))

    def mask(self, articles: pa.Table, tally: Tally | None = None) -> Flags:
        passes = self.filters.mask(articles, tally)
        unwanted = passes & is_review(articles) & (not self._takes_reviews)
        if tally is not None:
            tally["filtered out: reviews (--reviews keeps them)"] += int(unwanted.sum())
        return passes & ~unwanted

    def audit(self, snapshot: Snapshot) -> Audit:
        # A paper that follows a preprint is no second article to miss.
        def passes(articles: pa.Table) -> Flags:
            return unscored.mask(articles) & articles["preprint_pmid"].is_null().to_numpy()

        unscored = replace(self, filters=self.filters.unscored)
        return Audit(snapshot, str(unscored), passes)

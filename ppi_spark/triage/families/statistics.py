"""What counts by class say about a term: chi-square, ML, IDF, and a template's score."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Indices
from ppi_spark.text.rows import SparseRows

# Imaginary documents that hold every term, shared out as the classes are. They pull a rare term's ML to 0.
PRIOR_DOCUMENTS = 8.0


class TermCounts(NamedTuple):
    """How many relevant and irrelevant documents hold each term, and how many there are in all.

    All are floats, as the products below overflow 64-bit integers at MEDLINE's size.
    """

    positive: Floats
    negative: Floats
    positives: float
    negatives: float

    @classmethod
    def of(cls, rows: SparseRows, labels: NDArray[Any], repeats: bool = False) -> "TermCounts":
        """Count documents, or with `repeats` occurrences. A label of 0.8 is 0.8 of a relevant document."""
        counts = rows if repeats else rows.presence()
        relevance = np.asarray(labels, np.float64)
        positive, negative = counts.column_sums(relevance), counts.column_sums(1 - relevance)
        return cls(positive, negative, float(np.sum(labels)), float(len(labels) - np.sum(labels)))

    @property
    def documents(self) -> Floats:
        return self.positive + self.negative

    @property
    def total(self) -> float:
        return self.positives + self.negatives

    def take(self, terms: NDArray[Any]) -> "TermCounts":
        return self._replace(positive=self.positive[terms], negative=self.negative[terms])

    def scaled(self, factor: float) -> "TermCounts":
        """With every count multiplied by `factor`."""
        return TermCounts._make(factor * np.asarray(count) for count in self)

    def chi_square(self) -> Floats:
        """The statistic of the 2x2 table of class by presence; 0 for a term in every document or in none."""
        holding = self.documents
        spread = holding * (self.total - holding) * (self.positives * self.negatives / self.total)
        difference = self.positive * self.negatives - self.negative * self.positives
        return np.divide(difference * difference, spread, out=np.zeros_like(spread), where=spread > 0)

    def ml(self) -> Floats:
        """ln P(term | relevant) - ln P(term | irrelevant)."""
        prior = PRIOR_DOCUMENTS / self.total
        return np.log((self.positive / self.positives + prior) / (self.negative / self.negatives + prior))

    def idf(self) -> Floats:
        return np.log((self.total + 1) / (self.documents + 1)) + 1

    def template_score(self) -> Floats:
        """KeyBT's balance of how one-sided and how common a template is."""
        beta = np.log2(self.negatives / self.positives)
        return (beta + np.log2((self.positive + 0.5) / (self.negative + 0.5))) * np.log(self.documents + 1)

    def select(self, keys: NDArray[Any], fewest_documents: int, most_terms: int) -> Indices:
        """The terms with the highest chi-square, commonest first. Of equals, the lower key wins."""
        common = np.flatnonzero(self.documents > fewest_documents - 0.5)
        chi_square = self.take(common).chi_square()
        if len(common) > most_terms:  # Sorting them all would take far longer.
            may_win = chi_square >= np.partition(chi_square, -most_terms)[-most_terms]
            common, chi_square = common[may_win], chi_square[may_win]
        best = common[np.lexsort((keys[common], -chi_square))[:most_terms]]
        return best[np.argsort(-self.take(best).documents, kind="stable")]


def divergence(counts: NDArray[Any], reference: NDArray[Any]) -> float:
    """KL divergence, in nats, of one distribution of terms from another, given counts of the same terms.

    The reference gains half a count a term. The other is smoothed towards it by as much in all,
    so that a small sample reads as little evidence and not as a large difference.
    """
    if not len(reference):
        return 0.0
    expected = np.add(reference, 0.5, dtype=np.float64)
    expected /= expected.sum()
    prior = len(reference) / 2
    observed = (counts + prior * expected) / (counts.sum() + prior)
    return max(0.0, float(observed @ np.log(observed / expected)))

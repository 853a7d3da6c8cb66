"""Fits a correction to a triage model from a team's decisions.

First, weights for strings are learned beside the model's score. Then their out-of-fold margin and
that score are mixed, so a team that agrees with the model keeps it, and one that differs overrules it.

Both steps can hold two comparisons: accepted against rejected, and known positives against the store.
The second has its own intercept, as the number of known positives says nothing of how common they are.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import brentq

from ppi_spark.arrays import Flags, Floats, Floats32, Indices
from ppi_spark.curation.verdicts import ACCEPT, CURATED, REJECT
from ppi_spark.errors import InputError
from ppi_spark.evaluation.folds import document_splits
from ppi_spark.formats.documents import document_text
from ppi_spark.logistic import fit_logistic, log_odds_terms, probability
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import Vocabulary
from ppi_spark.triage.correction import Correction
from ppi_spark.triage.families.family import Family, TextCounter
from ppi_spark.triage.families.statistics import TermCounts
from ppi_spark.triage.families.text_terms import TextTerms
from ppi_spark.triage.families.weighting import Weighting

BACKGROUND = "background"
FOLDS = 5
FEWEST_EXAMPLES = FOLDS
KEPT_SHARE = 0.95

MOST_TERMS = 60_000
REPEAT_WEIGHT = 0.25
LEAST_SCALE = 0.05
# Counting an article as this much of one smooths ML further, which suits so few of them.
ARTICLE_WORTH = 0.4
STRING_SPREAD = 2.2
# Priors for the text's margin, the model's doubt and belief, and the two comparisons' intercepts.
MEANS = np.array([1.0, 1.0, 0.25, 0.0, 0.0])
SPREADS = np.array([0.5, 0.35, 0.25, 3.0, 10.0])
# Decisions come from articles that are on the subject, so they can never show the doubt to be too strong.
LOWEST = np.array([0.0, 1.0, 0.1, -np.inf, -np.inf])


class TextModel(NamedTuple):
    family: Family
    weights: Floats
    centre: float
    margins: Floats
    """For every article of the lesson, less `centre`: their mean over those that it was fitted on."""


@dataclass(frozen=True)
class DecidedArticles:
    """Articles with the uncorrected model's scores and threshold."""

    documents: pa.Table
    kinds: NDArray[np.str_]
    """ACCEPT, REJECT, CURATED or BACKGROUND."""
    scores: Floats32
    represents: Floats
    """For how many of the store's articles each one of the background stands."""
    threshold: float

    def __post_init__(self) -> None:
        if (wanted := np.count_nonzero(self.wanted)) < FEWEST_EXAMPLES:
            raise InputError(
                f"learning needs at least {FEWEST_EXAMPLES} accepted or curated articles "
                f"that are in the store, and there are {wanted}"
            )
        if not self.has_both_answers and np.count_nonzero(self.kinds == BACKGROUND) < FEWEST_EXAMPLES:
            raise InputError(f"learning needs at least {FEWEST_EXAMPLES} rejected or undecided articles")

    @cached_property
    def wanted(self) -> Flags:
        return np.isin(self.kinds, (ACCEPT, CURATED))

    @cached_property
    def has_both_answers(self) -> bool:
        return all(np.count_nonzero(self.kinds == kind) >= FEWEST_EXAMPLES for kind in (ACCEPT, REJECT))

    def fit(self) -> Correction:
        rows = np.arange(len(self.kinds))
        text, (share, *slopes, bias) = self._text_model(rows), self._mix(rows)
        weights = (share * text.weights).astype(np.float32)
        return Correction(text.family, weights, np.array(slopes), float(bias - share * text.centre))

    def out_of_fold(self) -> Floats32:
        """Each article's corrected score, from strings and a mix that were fitted on the other folds."""
        scores = np.empty_like(self.scores)
        for fitting, held in self._splits:
            *slopes, bias = self._mix(fitting)
            scores[held] = probability(self._signals[held] @ slopes + bias)
        return scores

    def new_threshold(self, out_of_fold: Floats32) -> float:
        """The old threshold, lowered where it would lose wanted articles that the old model found."""
        found = self.wanted & (self.scores >= self.threshold)
        ranked = np.sort(out_of_fold[found if np.count_nonzero(found) >= FEWEST_EXAMPLES else self.wanted])
        return min(self.threshold, float(ranked[int((1 - KEPT_SHARE) * len(ranked))]))

    @cached_property
    def _splits(self) -> list[tuple[Indices, Indices]]:
        kinds = np.unique_inverse(self.kinds).inverse_indices
        return document_splits(np.arange(len(kinds)), FOLDS, 0, kinds)

    @cached_property
    def _intercepts(self) -> Flags:
        """Two columns: whether each article is in the first comparison, and whether in the second."""
        decided = np.isin(self.kinds, (ACCEPT, REJECT)) & self.has_both_answers
        return np.column_stack((decided, ~decided & self.wanted[~decided].any()))

    @cached_property
    def _influence(self) -> Floats:
        background = self.kinds == BACKGROUND
        return np.where(background, self.represents / self.represents[background].min(initial=np.inf), 1.0)

    @cached_property
    def _counted(self) -> tuple[NDArray[np.int64], SparseRows]:
        texts = document_text(self.documents)
        counter = TextCounter.of_common(TextTerms(), texts, 2)
        return counter.vocabulary.keys, counter.in_texts(texts)

    @cached_property
    def _signals(self) -> Floats:
        """The text's out-of-fold margin, and the model's doubt and belief."""
        margins = np.empty(len(self.kinds))
        for fitting, held in self._splits:
            margins[held] = self._text_model(fitting).margins[held]
        return np.column_stack((margins, log_odds_terms(self.scores)))

    def _compared(self, rows: Indices) -> Indices:
        return rows[self._intercepts[rows].any(axis=1)]

    def _text_model(self, rows: Indices) -> TextModel:
        rows, (keys, counts) = self._compared(rows), self._counted
        statistics = TermCounts.of(counts.take(rows), self.wanted[rows])
        kept = statistics.select(keys, 2, MOST_TERMS)
        statistics = statistics.take(kept)
        scales = np.abs(statistics.scaled(ARTICLE_WORTH).ml()) + LEAST_SCALE
        weighting = Weighting.padded(scales, statistics, REPEAT_WEIGHT)
        text = weighting.apply(counts.with_columns(kept)).to_scipy()
        given = np.column_stack((log_odds_terms(self.scores), self._intercepts))[rows]
        columns = sparse.hstack((sparse.csr_matrix(given), text[rows]), "csr")
        means = np.append(MEANS[1:], np.zeros(len(kept)))
        spreads = np.append(SPREADS[1:], np.full(len(kept), STRING_SPREAD))
        fitted = fit_logistic(columns, self.wanted[rows], self._influence[rows], means, spreads)
        weights = fitted[given.shape[1] :]
        margins = text @ weights
        centre = float(margins[rows].mean())
        family = Family(TextCounter(TextTerms(), Vocabulary(keys[kept])), weighting)
        return TextModel(family, weights, centre, margins - centre)

    def _mix(self, rows: Indices) -> Floats:
        """A slope for each of the signals, and the bias."""
        compared = self._compared(rows)
        columns = np.column_stack((self._signals, self._intercepts))[compared]
        labels, influence = self.wanted[compared], self._influence[compared]
        *slopes, bias, _ = fit_logistic(columns, labels, influence, MEANS, SPREADS, LOWEST)
        if not self.has_both_answers:
            # Positives alone cannot tell how common relevant articles are, so the model's word on that stays.
            background = rows[self.kinds[rows] == BACKGROUND]
            margins, shares = self._signals[background] @ slopes, self.represents[background]
            bias = brentq(
                lambda shift: shares @ (probability(margins + shift) - self.scores[background]), -200, 200
            )
        return np.array([*slopes, bias])

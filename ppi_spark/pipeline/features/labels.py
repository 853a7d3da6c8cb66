"""Labels for a whole store, which sort its articles into four groups by their ids alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Ids, Integers, among
from ppi_spark.errors import InputError
from ppi_spark.evaluation.draws import uniform_draws
from ppi_spark.triage.families.statistics import TermCounts

UNLABELLED = -1
GROUP_NAMES = ("fit_negative", "fit_positive", "validation_negative", "validation_positive")
"""A group's number is its label, plus 2 if it is set aside for validation."""
FITTING, VALIDATION = slice(0, 2), slice(2, 4)


@dataclass(frozen=True, eq=False)
class Labels:
    positives: Ids
    negatives: Ids | None = None
    """Both are sorted. Without negatives, every other article is one."""
    validation_share: float = 0.2
    seed: int = 0

    def __post_init__(self) -> None:
        if not len(self.positives):
            raise InputError("the list of positives is empty")
        if self.negatives is not None and len(both := self.positives[among(self.positives, self.negatives)]):
            raise InputError(
                f"{len(both):,} PMIDs are listed as both positive and negative, such as {both[0]}"
            )

    def groups(self, record_ids: Ids) -> NDArray[np.int8]:
        positive = among(record_ids, self.positives)
        set_aside = uniform_draws(record_ids, f"validation {self.seed}") < self.validation_share
        groups = (positive + 2 * set_aside).astype(np.int8)
        if self.negatives is not None:
            groups[~positive & ~among(record_ids, self.negatives)] = UNLABELLED
        return groups

    def sampled(self, record_ids: Ids, chances: Floats) -> Flags:
        """Draw each labelled article with the chance given for its group."""
        groups = self.groups(record_ids)
        return (groups != UNLABELLED) & (uniform_draws(record_ids, f"sample {self.seed}") < chances[groups])


def by_class(by_group: NDArray[Any]) -> NDArray[Any]:
    """The totals of the negatives and of the positives."""
    return by_group[FITTING] + by_group[VALIDATION]


def whole_counts(counts: Integers, sizes: NDArray[np.int64]) -> TermCounts:
    """From a row of counts for each group, and the groups' sizes."""
    return fitting_counts(by_class(counts), by_class(sizes))


def fitting_counts(counts: Integers, sizes: NDArray[np.int64]) -> TermCounts:
    """As `whole_counts`, without the articles set aside for validation."""
    negative, positive = counts[FITTING].astype(np.float64)
    return TermCounts(positive, negative, float(sizes[1]), float(sizes[0]))

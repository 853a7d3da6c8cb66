"""The pair model: the mean log-odds of a linear model over n-grams and of trees over measures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Singles
from ppi_spark.logistic import probability
from ppi_spark.model_folder import ModelFolder
from ppi_spark.pairs.features.grams import COLUMNS
from ppi_spark.pairs.features.measures import measures
from ppi_spark.pairs.features.views import views
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.storage import Location
from ppi_spark.trees import Trees

KIND, FORMAT_VERSION = "pairs", 1

AUXILIARY = "auxiliary"
"""The measure that marks training pairs from a corpus with another idea of what interacts."""


class Learners(NamedTuple):
    weights: Singles
    bias: float
    trees: Trees

    def scores(self, gram_sums: Floats, measured: Singles, aliases: Flags) -> Singles:
        """`measured` holds the trees' columns. Two names for one thing never interact."""
        margins = (gram_sums + self.bias + self.trees.margins(measured)) / 2
        return np.where(aliases, 0, probability(margins)).astype(np.float32)


@dataclass(frozen=True)
class PairModel:
    folder: ModelFolder

    @classmethod
    def build(cls, learners: Learners, info: Mapping[str, Any], articles: NDArray[np.str_]) -> "PairModel":
        """`info` has the `threshold`, and the names of the trees' `measures`."""
        columns = np.flatnonzero(learners.weights)
        arrays: dict[str, NDArray[Any]] = {
            "column_steps": np.diff(columns, prepend=0).astype(np.int32),
            "weights": learners.weights[columns].astype(np.float16),
            "articles": articles,
        }
        described = {**info, "bias": learners.bias}
        return cls(ModelFolder.build(KIND, FORMAT_VERSION, described, arrays | learners.trees.arrays))

    @classmethod
    def load(cls, location: Location | None = None) -> "PairModel":
        return cls(ModelFolder.load(KIND, FORMAT_VERSION, location))

    def save(self, location: Location) -> None:
        self.folder.save(location)

    def __reduce__(self) -> tuple[type["PairModel"], tuple[ModelFolder]]:
        """Workers get the packed bytes, and not the far larger `learners`."""
        return PairModel, (ModelFolder(self.folder.files),)

    @property
    def fingerprint(self) -> str:
        return self.folder.fingerprint

    @property
    def info(self) -> dict[str, Any]:
        return self.folder.info

    @property
    def threshold(self) -> float:
        return self.info["threshold"]

    @property
    def training_articles(self) -> list[str]:
        return self.folder.arrays["articles"].tolist()

    @cached_property
    def learners(self) -> Learners:
        arrays = self.folder.arrays
        weights = np.zeros(COLUMNS, np.float32)
        weights[np.cumsum(arrays["column_steps"])] = arrays["weights"]
        return Learners(weights, self.info["bias"], Trees.from_arrays(arrays))

    @property
    def tree_measures(self) -> list[str]:
        """The names of the measures that the trees read, in the order of their columns."""
        return [self.info["measures"][column] for column in self.learners.trees.columns]

    def score(self, analysis: Analysis) -> Singles:
        """The probability that each pair interacts."""
        learners, count = self.learners, len(analysis.outline.a)
        gram_sums = np.sum([view.dot(learners.weights) for view in views(analysis)], axis=0)
        found = dict(measures(analysis)) | {AUXILIARY: np.zeros(count)}
        measured = np.array([found[name] for name in self.tree_measures], np.float32)
        return learners.scores(gram_sums, measured.T, analysis.aliases)

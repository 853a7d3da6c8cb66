"""The pair model: a linear model over n-grams and trees over measures, calibrated to one probability."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Floats32, Integers
from ppi_spark.logistic import probability
from ppi_spark.model_folder import ModelFolder
from ppi_spark.pairs.features.every import Features
from ppi_spark.pairs.features.grams import COLUMNS
from ppi_spark.pairs.features.measures import Measured
from ppi_spark.pairs.features.views import surface_views
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.storage import Location
from ppi_spark.trees import Trees

KIND, FORMAT_VERSION = "pairs", 2

MEAN = {"grams": 0.5, "trees": 0.5}
"""The calibration of a model of format 1."""
_SCREEN, _REACTIONS = "screen.", "reactions."


class Screen(NamedTuple):
    """A linear model over the surface views, which rules most pairs out before their sentences are parsed."""

    weights: Floats32
    cut: float
    needs_contact: bool
    """Whether the model learned of hardly any pair in a sentence without a word of contact."""

    def passes(self, outline: Outline) -> Flags:
        sums = np.sum([view.dot(self.weights) for view in surface_views(outline)], axis=0)
        return (sums >= self.cut) | (outline.candidates.a == outline.candidates.b)


class Learners(NamedTuple):
    weights: Floats32
    bias: float
    trees: Trees
    names: list[str]
    """The measures that the trees were grown on."""

    def opinions(self, gram_sums: Floats, measured: Measured) -> dict[str, NDArray[Any]]:
        """What the calibration weighs. A homodimer is found by rule, so only the article counts for it."""
        opinions: Measured = {
            "grams": gram_sums + self.bias,
            "trees": tree_margins(self.trees, self.names, measured),
        }
        if "triage" not in measured:
            return opinions
        itself = measured["same_mention"] > 0
        # Among relevant articles, the more relevant ones have no truer pairs.
        doubt = np.minimum(measured["triage"], 0)
        opinions = {name: margins * ~itself for name, margins in opinions.items()}
        # Each of these is rare and nearly decides, which neither learner dares to let it do.
        rare = {name: measured[name] for name in ("genetic_keyword", "nucleic_partner")}
        rare["other_respective_place"] = measured["respective_places"] == 2
        return opinions | rare | {"triage": doubt, "homodimer": itself, "intercept": np.ones(len(itself))}


def tree_margins(trees: Trees, names: list[str], measured: Measured) -> Floats32:
    return trees.margins(np.array([measured[names[column]] for column in trees.columns], np.float32).T)


def calibrated(opinions: Mapping[str, NDArray[Any]], slopes: Mapping[str, float], aliases: Flags) -> Floats32:
    """Two names for one thing never interact."""
    margins = np.sum([slope * opinions[name] for name, slope in slopes.items()], axis=0)
    return np.where(aliases, 0, probability(margins)).astype(np.float32)


@dataclass(frozen=True)
class PairModel:
    folder: ModelFolder

    @classmethod
    def build(
        cls,
        learners: Learners,
        screen: Screen | None,
        reactions: Trees | None,
        info: Mapping[str, Any],
        articles: NDArray[np.str_],
    ) -> "PairModel":
        """`reactions` tell a reaction from mere binding. `info` has the `threshold` and the `calibration`."""
        arrays = {**_packed(learners.weights), "articles": articles, **learners.trees.arrays}
        described = {**info, "bias": learners.bias, "measures": learners.names}
        if screen:
            arrays |= {_SCREEN + name: array for name, array in _packed(screen.weights).items()}
            described |= {"screen_cut": screen.cut, "needs_contact": screen.needs_contact}
        if reactions:
            arrays |= {_REACTIONS + name: array for name, array in reactions.arrays.items()}
        return cls(ModelFolder.build(KIND, FORMAT_VERSION, described, arrays))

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
    def reads_context(self) -> bool:
        """Whether the model knows the features of `features.context`, homodimers and pronouns."""
        return self.info["format_version"] > 1

    @property
    def training_articles(self) -> list[str]:
        return self.folder.arrays["articles"].tolist()

    @cached_property
    def learners(self) -> Learners:
        arrays = self.folder.arrays
        return Learners(
            _unpacked(arrays), self.info["bias"], Trees.from_arrays(arrays), self.info["measures"]
        )

    @cached_property
    def screen(self) -> Screen | None:
        own = self._part(_SCREEN)
        return Screen(_unpacked(own), self.info["screen_cut"], self.info["needs_contact"]) if own else None

    def gram_sums(self, features: Features) -> Floats:
        return np.sum(
            [view.dot(self.learners.weights) for view in features.surface + features.parsed], axis=0
        )

    def score(self, gram_sums: Floats, measured: Measured) -> Floats32:
        """The probability that each pair's sentence says that it interacts, or denies just that."""
        opinions = self.learners.opinions(gram_sums, measured)
        return calibrated(opinions, self.info.get("calibration", MEAN), measured["aliases"] > 0)

    def are_reactions(self, measured: Measured, rows: Integers) -> Flags:
        """Whether one partner of each of some pairs modifies the other. Without trees, the verb decides."""
        if not self._reaction_trees:
            return measured["keyword_class"][rows] == Cue.MODIFY
        chosen = {name: values[rows] for name, values in measured.items()}
        margins = tree_margins(self._reaction_trees, self.learners.names, chosen)
        return (margins > 0) & (chosen["same_mention"] == 0)

    @cached_property
    def _reaction_trees(self) -> Trees | None:
        return Trees.from_arrays(own) if (own := self._part(_REACTIONS)) else None

    def _part(self, prefix: str) -> dict[str, NDArray[Any]]:
        arrays = self.folder.arrays
        return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _packed(weights: Floats32) -> dict[str, NDArray[Any]]:
    columns = np.flatnonzero(weights)
    steps = np.diff(columns, prepend=0).astype(np.int32)
    return {"column_steps": steps, "weights": weights[columns].astype(np.float16)}


def _unpacked(arrays: Mapping[str, NDArray[Any]]) -> Floats32:
    weights = np.zeros(COLUMNS, np.float32)
    weights[np.cumsum(arrays["column_steps"])] = arrays["weights"]
    return weights

"""Trains the pair model: its learners, and from folds of the same examples its calibration and threshold."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Indices
from ppi_spark.errors import InputError
from ppi_spark.evaluation.folds import document_splits
from ppi_spark.evaluation.metrics import measure, ranking
from ppi_spark.evaluation.thresholds import smooth_f1_threshold
from ppi_spark.logistic import fit_logistic
from ppi_spark.pairs.features.every import AUXILIARY
from ppi_spark.pairs.model import MEAN, PairModel, Screen, calibrated
from ppi_spark.pairs.training import learning
from ppi_spark.pairs.training.examples import Examples
from ppi_spark.trees import Trees

INNER_FOLDS = 4
# What the calibration believes of each slope before it sees any pair: a mean and a spread.
_PRIOR = {
    "grams": (0.5, 0.15),
    "trees": (0.5, 0.15),
    "genetic_keyword": (0, 2),
    "nucleic_partner": (0, 2),
    "other_respective_place": (0, 2),
    "triage": (0, 0.1),
    "homodimer": (0, 2),
    "intercept": (0, 1),
}
_MOST_LOST = 0.01
"""The share of the right pairs that the screen may rule out."""
_CONTACT_MEASURES = [
    f"{kind}_in_sentence"
    for kind in (
        "bind_cues",
        "modify_cues",
        "complex_cues",
        "partner_cues",
        "reaction_words",
        "contact_words",
    )
]
_LEAST_FOR_SCREEN = 1000
"""With fewer right pairs than this, what a screen loses cannot be told well enough."""


def fit(
    examples: Examples,
    precision: float = 0,
    origin: Mapping[str, Any] | None = None,
    grow: Callable[[Examples], Trees] = learning.grow_trees,
) -> PairModel:
    """`grow` makes the final trees, and `origin` says in model.json where the examples came from."""

    def learn_and_score(training: Indices, held_out: Indices) -> Floats:
        learners, tested = learning.learn(examples.take(training)), examples.take(held_out)
        opinions = learners.opinions(tested.grams @ learners.weights, tested.measured)
        return np.column_stack([opinions[name] for name in _PRIOR])

    own = ~examples.flagged(AUXILIARY)
    held_out = held_out_scores(examples.articles, examples.labels, learn_and_score)[own]
    main, opinions = examples.take(own), dict(zip(_PRIOR, held_out.T, strict=True))
    decision = _decision(main, opinions, precision)
    scores = calibrated(opinions, decision["calibration"], main.flagged("aliases"))
    info = {
        **(origin or {}),
        "pairs": len(examples),
        "true_pairs": int(examples.labels.sum()),
        **decision,
        "settings": {
            **learning.TREE_PARAMETERS,
            "rounds": learning.ROUNDS,
            "inverse_penalty": learning.INVERSE_PENALTY,
            "precision": precision,
        },
    }
    learners, reactions = learning.learn(examples, grow), learning.learn_reactions(examples)
    screen = _screen(main, scores >= decision["threshold"])
    return PairModel.build(learners, screen, reactions, info, np.unique(examples.articles))


def held_out_scores(
    articles: NDArray[np.str_], labels: Flags, learn_and_score: Callable[[Indices, Indices], NDArray[Any]]
) -> Floats:
    """Each pair's score, or row of scores, from a model that saw nothing of its article."""
    true, false = (len(np.unique(articles[rows])) for rows in (labels, ~labels))
    if min(true, false) < INNER_FOLDS:
        raise InputError(
            f"training needs at least {INNER_FOLDS} documents with a true pair and as many with a false one; "
            f"there are {true} and {false}"
        )
    splits = document_splits(articles, INNER_FOLDS, 0, labels)
    scores = np.concatenate([learn_and_score(*split) for split in splits])
    return scores[np.argsort(np.concatenate([held_out for _, held_out in splits]))]


def _decision(examples: Examples, opinions: Mapping[str, Floats], precision: float) -> dict[str, Any]:
    """The calibration and the threshold. A bag is judged by its best pair, as a reader would judge it."""
    aliases = examples.flagged("aliases")
    best = examples.best_of_bags(calibrated(opinions, MEAN, aliases))
    labels, fitted = examples.in_true_bag()[best], ~aliases[best]
    columns = np.column_stack(list(opinions.values()))[best]
    means, spreads = np.array(list(_PRIOR.values())).T
    slopes = fit_logistic(columns[fitted], labels[fitted], np.ones(fitted.sum()), means, spreads)
    calibration = dict(zip(_PRIOR, slopes.round(4).tolist(), strict=True))

    natural = ~examples.keys["taught"][best]
    best, labels = best[natural], labels[natural]
    scores = calibrated(opinions, calibration, aliases)[best].astype(np.float64)
    steps = ranking(labels, scores)
    precise = steps.scores[steps.precision >= precision]
    if not len(precise):
        raise InputError(f"no threshold gives a precision of {precision} on held-out documents")
    threshold = max(smooth_f1_threshold(labels, scores), round(float(precise.min()), 3))
    return {
        "calibration": calibration,
        "threshold": threshold,
        "held_out": {name: round(value, 4) for name, value in measure(labels, scores, threshold).items()},
    }


def _screen(examples: Examples, accepted: Flags) -> Screen | None:
    """Learns which pairs the whole model accepts. Its cut comes from folds, and spares what was taught."""
    right = accepted & examples.labels & ~examples.flagged("same_mention")
    if right.sum() < _LEAST_FOR_SCREEN:
        return None
    taught, surface = examples.keys["taught"], examples.surface
    pupil = examples.with_keys(label=accepted | examples.labels & taught, weight=np.ones(len(examples)))

    def learn_and_score(training: Indices, held_out: Indices) -> Floats:
        weights, bias = learning.linear(pupil.take(training), surface[training], 1)
        return surface[held_out] @ weights + bias

    margins = held_out_scores(examples.articles, pupil.labels, learn_and_score)
    best = examples.take(right).best_of_bags(margins[right])
    weights, bias = learning.linear(pupil, surface, 1)
    cut = round(float(np.quantile(margins[right][best], _MOST_LOST)) - bias, 3)
    return Screen(weights, cut, _needs_contact(examples.take(right)))


def _needs_contact(right: Examples) -> bool:
    """Whether nearly every right pair is stated with a word of contact. Those of other relations are not."""
    has_contact = np.any([right.flagged(name) for name in _CONTACT_MEASURES], axis=0)
    bag = right.keys["bag"]
    return bool(len(np.unique(bag[has_contact])) >= (1 - _MOST_LOST) * len(np.unique(bag)))

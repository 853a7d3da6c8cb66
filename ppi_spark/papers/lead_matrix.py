"""LpGBoost's six features: invariant patterns, the lead matrix, matching."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax

from ppi_spark.arrays import Flags, Floats, Integers
from ppi_spark.kernels import Bytes, Offsets, kernel
from ppi_spark.papers.frames import FEATURES, FRAME_TAGS

CLUSTER_TOLERANCE = 0.01
MATCH_TOLERANCE = 0.05
_SMOOTHING = 0.01


@dataclass(frozen=True)
class TagChain:
    """How likely each tag is, alone and after another, in the frames of the pre-training corpus."""

    alone: Floats
    after: Floats

    @classmethod
    def fit(cls, frames: Bytes) -> "TagChain":
        alone = np.bincount(frames.ravel(), minlength=len(FRAME_TAGS)) + _SMOOTHING
        after = np.full((len(FRAME_TAGS), len(FRAME_TAGS)), _SMOOTHING)
        np.add.at(after, (frames[..., :-1], frames[..., 1:]), 1)
        return cls(alone / alone.sum(), after / after.sum(axis=1, keepdims=True))

    def invariants(self, frames: Bytes) -> Floats:
        """Equation 3, for each frame."""
        steps = self.after[frames[..., :-1], frames[..., 1:]]
        p02 = self.alone[frames[..., 0]] * steps[..., :-1].prod(axis=-1)
        p20 = p02 * steps[..., -1]
        return p20**2 + (p20 * p02) ** 2 / 2 + p02**2


def clusters_of(invariants: Floats, tolerance: float = CLUSTER_TOLERANCE) -> Integers:
    """Number the scores so that each cluster's are within a relative tolerance of its lowest."""
    lowest: list[float] = []
    for score in np.unique(invariants).tolist():
        if not lowest or score > lowest[-1] * (1 + tolerance):
            lowest.append(score)
    return np.searchsorted(lowest, invariants, "right") - 1


def chain_probabilities(clusters: Integers) -> Floats:
    """For each row, the chance of its first cluster times that of each next one, among these rows."""
    before, after = clusters[:, :-1], clusters[:, 1:]
    steps = _frequencies((before << 32) + after) / _frequencies(before)
    return _frequencies(clusters[:, 0]) / len(clusters) * steps.prod(axis=1)


def _frequencies(values: Integers) -> Integers:
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[place].reshape(values.shape)


@dataclass(frozen=True)
class Leads:
    """The distinct patterns of one feature, with their scores."""

    frames: Bytes
    invariants: Floats
    scores: Floats

    def match(self, frames: Bytes, invariants: Floats) -> Floats:
        """The score of the best pattern for each row: by invariants (equation 7), else by tags (8)."""
        _, best = KDTree(np.log(self.invariants)).query(np.log(invariants), p=1)
        far = np.abs(1 - invariants / self.invariants[best]).mean(axis=1) >= MATCH_TOLERANCE
        best[far] = self._by_overlap(frames[far], invariants[far])
        return np.where(best < 0, np.nan, self.scores[best])

    def _by_overlap(self, frames: Bytes, invariants: Floats) -> Offsets:
        """An index from each frame to the patterns that have it in that position finds the candidates."""
        known, asked = _frame_keys(self.frames).ravel(), _frame_keys(frames)
        order = np.argsort(known, kind="stable")
        starts, stops = (np.searchsorted(known[order], asked, side) for side in ("left", "right"))
        width = frames.shape[1] * frames.shape[2]
        return _most_overlap(
            (self.frames.reshape(-1, width), np.log(self.invariants).sum(axis=1)),
            (frames.reshape(-1, width), np.log(invariants).sum(axis=1)),
            order // frames.shape[1],
            starts,
            stops,
        )


def _frame_keys(frames: Bytes) -> Offsets:
    digits = len(FRAME_TAGS) ** np.arange(frames.shape[2])
    return (frames @ digits) * frames.shape[1] + np.arange(frames.shape[1])


@dataclass(frozen=True)
class LeadMatrix:
    """It is made from labels, so it must never be fitted on the pairs that it is tested on."""

    chain: TagChain
    leads: list[Leads]

    @classmethod
    def fit(cls, frames: Bytes, labels: Flags) -> "LeadMatrix":
        chain = TagChain.fit(frames)
        invariants = chain.invariants(frames)
        clusters = clusters_of(invariants)
        patterns = [
            np.unique(clusters[:, part], axis=0, return_inverse=True)[1] for part in FEATURES.values()
        ]
        classes = [labels, ~labels]
        distinct = np.array([[len(np.unique(pattern[rows])) for pattern in patterns] for rows in classes])
        weights = softmax(distinct / distinct.sum(axis=0), axis=1)  # Equation 6.

        leads = []
        for part, pattern, class_weights in zip(FEATURES.values(), patterns, weights.T, strict=True):
            by_class = np.full((2, pattern.max() + 1), np.nan)
            for scores, rows, weight in zip(by_class, classes, class_weights, strict=True):
                scores[pattern[rows]] = weight * chain_probabilities(clusters[rows][:, part])  # Equation 5.
            _, examples = np.unique(frames[:, part], axis=0, return_index=True)
            scores = np.nanmean(by_class, axis=0)[pattern[examples]]  # Equation 9.
            leads.append(Leads(frames[examples][:, part], invariants[examples][:, part], scores))
        return cls(chain, leads)

    def features(self, frames: Bytes) -> Floats:
        """f1 to f6 for each pair; NaN where no pattern matches."""
        invariants = self.chain.invariants(frames)
        parts = zip(self.leads, FEATURES.values(), strict=True)
        return np.column_stack([leads.match(frames[:, part], invariants[:, part]) for leads, part in parts])


@kernel
def _most_overlap(
    known: tuple[Bytes, Floats],
    asked: tuple[Bytes, Floats],
    postings: Offsets,
    starts: Offsets,
    stops: Offsets,
) -> Offsets:
    """Of the patterns posted for a row, the one with most tags in common; of those, the closest in score."""
    (known_tags, known_scores), (tags, scores) = known, asked
    best = np.full(len(tags), -1)
    for row in range(len(tags)):
        most, closest = 0, np.inf
        for frame in range(starts.shape[1]):
            for place in range(starts[row, frame], stops[row, frame]):
                pattern = postings[place]
                overlap = 0
                for position in range(tags.shape[1]):
                    overlap += known_tags[pattern, position] == tags[row, position]
                distance = abs(known_scores[pattern] - scores[row])
                if overlap > most or (overlap == most and distance < closest):
                    best[row], most, closest = pattern, overlap, distance
    return best

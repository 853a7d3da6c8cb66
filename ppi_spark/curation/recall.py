"""Recall from a sample stratified by score, with a beta-binomial interval for each threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SIMULATIONS = 20_000
CONFIDENCE = 0.95
JEFFREYS = 0.5
"""Both parameters of the beta prior on a band's share of relevant articles."""


@dataclass(frozen=True)
class Band:
    """The articles scored from `least` up to the next band, and what became of those sampled.

    Sampled articles that are in none of the last four counts were outside the team's filters.
    """

    least: float
    articles: int
    sampled: int
    curated: int = 0
    accepted: int = 0
    rejected: int = 0
    waiting: int = 0

    @property
    def read(self) -> int:
        return self.accepted + self.rejected

    @property
    def relevant(self) -> float | None:
        """The estimate for the whole band, in which waiting articles count at the rate of those read.

        None if there is no such rate to go by.
        """
        if not self.articles:
            return 0
        if not self.sampled or (self.waiting and not self.read):
            return None
        among_waiting = self.waiting * self.accepted / max(self.read, 1)
        return (self.curated + self.accepted + among_waiting) * self.articles / self.sampled

    def simulate(self, random: np.random.Generator) -> NDArray[np.int64]:
        """Counts of the band's relevant articles, drawn from their posterior."""
        rate = random.beta(self.accepted + JEFFREYS, self.rejected + JEFFREYS, SIMULATIONS)
        in_sample = self.curated + self.accepted + random.binomial(self.waiting, rate)
        share = random.beta(in_sample + JEFFREYS, self.sampled - in_sample + JEFFREYS)
        return in_sample + random.binomial(self.articles - self.sampled, share)


@dataclass(frozen=True)
class Recall:
    """The share of all relevant articles that score `threshold` or more, with its interval."""

    threshold: float
    estimate: float | None
    """None while some band has not been read. The interval allows for that."""
    low: float
    high: float


def recall_by_threshold(bands: Sequence[Band], threshold: float) -> list[Recall]:
    """Recall at each edge between bands, lowest first.

    Empty until an article from below `threshold` has been read, and one from anywhere was relevant.
    """
    checked = any(band.read for band in bands if band.least < threshold)
    if not (checked and any(band.accepted or band.curated for band in bands)):
        return []
    random = np.random.default_rng(0)
    simulated = _from_each_band_up(np.array([band.simulate(random) for band in bands]))
    tail = (1 - CONFIDENCE) / 2
    lows, highs = np.quantile(simulated / np.maximum(simulated[0], 1), [tail, 1 - tail], axis=1)
    recalls = [
        Recall(band.least, None, low, high) for band, low, high in zip(bands, lows, highs, strict=True)
    ]
    counts = [band.relevant for band in bands]
    if None in counts:
        return recalls[1:]
    found = _from_each_band_up(np.array(counts))
    return [
        Recall(recall.threshold, estimate, min(recall.low, estimate), max(recall.high, estimate))
        for recall, estimate in zip(recalls[1:], found[1:] / found[0], strict=True)
    ]


def threshold_for(recalls: Sequence[Recall], wanted: float) -> Recall | None:
    """The highest threshold whose whole interval reaches the wanted recall, if there is one."""
    return next((recall for recall in reversed(recalls) if recall.low >= wanted), None)


def _from_each_band_up(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts[::-1], axis=0)[::-1]

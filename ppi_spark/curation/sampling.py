"""Random samples of a store, stratified by bands of score.

Each record has a fixed *turn*: a random number that depends on its id, divided by its band's sampling rate.
A sample is the records with the lowest turns. So it is the same on every run, and a larger one contains it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32, Ids, Indices
from ppi_spark.evaluation.draws import uniform_draws
from ppi_spark.store.snapshot import Snapshot


class Lineup(NamedTuple):
    """Records in the order of their turns. The first few, however many, are a fair sample of each band."""

    record_ids: Ids
    bands: Indices
    turns: Floats
    band_sizes: NDArray[np.int64]
    """How many records of the whole store each band has."""


def line_up(snapshot: Snapshot, edges: Floats, rates: Floats, count: int, purpose: str) -> Lineup:
    """The first `count` records. Band i starts at `edges[i]` and is drawn at `rates[i]`, if it has a rate."""
    ids, bands, turns = np.empty(0, np.int64), np.empty(0, np.intp), np.empty(0)
    sizes = np.zeros(len(rates), np.int64)
    for table in snapshot.articles(["record_id", "score"]):
        band = band_of(table["score"].to_numpy(), edges)
        inside = band < len(rates)
        own, band = table["record_id"].to_numpy()[inside], band[inside]
        sizes += np.bincount(band, minlength=len(rates))
        ids, bands = np.append(ids, own), np.append(bands, band)
        turns = np.append(turns, uniform_draws(own, purpose) / rates[band])
        first = np.argpartition(turns, count)[:count] if len(turns) > count else slice(None)
        ids, bands, turns = ids[first], bands[first], turns[first]
    order = np.argsort(turns)
    return Lineup(ids[order], bands[order], turns[order], sizes)


def band_of(scores: Floats32, edges: Floats) -> Indices:
    # In the scores' own precision, as the store compares them with its threshold.
    return np.searchsorted(edges.astype(np.float32), scores, "right") - 1

"""Random samples of a store by score, which stay the same from run to run and grow without a redraw."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32, Ids, Indices
from ppi_spark.evaluation.draws import uniform_draws
from ppi_spark.store.snapshot import Snapshot


class Lineup(NamedTuple):
    """Records in the order of drawing. Any number from the front holds a fair sample of each band."""

    record_ids: Ids
    bands: Indices
    turns: Floats
    """Ascending. A record's turn depends on its id and its band alone."""
    band_sizes: NDArray[np.int64]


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

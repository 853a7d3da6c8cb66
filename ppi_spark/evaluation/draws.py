"""Random draws that depend on a record's id alone, and so agree across tasks, runs and orders of rows."""

import hashlib

import numpy as np

from ppi_spark.arrays import GOLDEN_RATIO, Floats, Ids


def uniform_draws(record_ids: Ids, purpose: str) -> Floats:
    """A number from 0 to 1 for each record, as good as random but fixed for good (SplitMix64)."""
    seed = int.from_bytes(hashlib.blake2b(purpose.encode(), digest_size=8).digest())
    mixed = record_ids.astype(np.uint64) * GOLDEN_RATIO + np.uint64(seed)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return (mixed ^ mixed >> np.uint64(31)) / 2.0**64

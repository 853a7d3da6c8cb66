"""LpGBoost's frames: four runs of part-of-speech tags around the two targets."""

import numpy as np

from ppi_spark.arrays import offsets_of
from ppi_spark.kernels import Bytes
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.tagging.labels import POS_TAGS

FRAME_TAGS = (*POS_TAGS, "PROTEINT", "TRIGGERPRI", "PAD")
PROTEINT, TRIGGERPRI, PAD = range(len(POS_TAGS), len(FRAME_TAGS))

FEATURES = {
    "f1": [0, 1],
    "f2": [0, 1, 2],
    "f3": [0, 1, 2, 3],
    "f4": [2, 3],
    "f5": [1, 2, 3],
    "f6": [3, 2, 1, 0],
}
"""The frames of each of the six features, in the order in which they are scored."""


def frames_of(outline: Outline, width: int = 3, stride: int = 1) -> Bytes:
    """Places in FRAME_TAGS, indexed by pair, frame and position.

    The frames are the tags before `a`, those shifted by the stride, the tags before `b` shifted
    likewise, and the tags after `b`. In the frames of one target, the other is any protein.
    """
    kept = ~outline.tagged_as("( )")
    tags = np.where(outline.is_name, PROTEINT, outline.pos)[kept]
    place = offsets_of(kept)
    a, b = place[outline.a], place[outline.b]
    firsts = np.column_stack([a - width, a - width + stride, b - width + stride, b + 1])
    places = firsts[:, :, None] + np.arange(width)
    start, stop = (place[bound][:, None, None] for bound in (outline.start, outline.stop))
    frames = np.where((places < start) | (places >= stop), PAD, tags.take(places, mode="clip"))
    targets = np.column_stack([a, a, b, b])[:, :, None]
    return np.where(places == targets, TRIGGERPRI, frames).astype(np.uint8)

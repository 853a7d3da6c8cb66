"""The features, size and training schedule of each of the tagger's heads."""

from dataclasses import dataclass

import numpy as np

from ppi_spark.arrays import Flags
from ppi_spark.tagging.labels import ENTITY_TYPES, GENE_TYPES, PARTNER_TYPES, POS_TAGS, span_transitions
from ppi_spark.tagging.training.crf import Schedule


@dataclass(frozen=True)
class Head:
    templates: tuple[str, ...]
    legal: Flags
    """Which label may follow which."""
    size: int
    """How many features are kept."""
    schedule: Schedule
    bonus: float = 0.0
    """Added to the log odds of each span but OTHER ones after fitting, which trades precision for recall."""


def template_names(text: str) -> tuple[str, ...]:
    return tuple(template.strip() for template in text.split(","))


_SPELLING = """
    cased+0, lower+0, shape+0, brief+0, prefix1+0, prefix2+0, prefix3+0, prefix4+0,
    suffix1+0, suffix2+0, suffix3+0, suffix4+0, suffix5+0, broad+0, middle+0, narrow+0,
    lower-1, lower+1, middle-1, middle+1, suffix3-1, suffix3+1, brief-1, brief+1, lower-2, lower+2,
    broad-2, broad+2, glue+0 brief+0
"""
_POS = """
    broad-1, broad+1, glue+0 lower+0, lower-1 lower+0, lower+0 lower+1, broad-1 suffix2+0,
    suffix2+0 broad+1, suffix2+0 lower+1
"""
_MENTIONS = """
    stem+0, pattern+0, root+0, prefix5+0, listed+0 shape+0, listed+0 broad+0,
    stem-1, stem+1, narrow-1, narrow+1, shape-1, shape+1, listed-1 brief-1, listed+1 brief+1,
    middle-2, middle+2, brief-2, brief+2,
    defined+0, lower-1 lower+0, lower+0 lower+1, brief-1 brief+0 brief+1,
    brief+0 lower+1
"""
_PARTNERS = "stem+2, stem-2, suffix3+0 shape+0, narrow+0 shape+0"

HEADS = {
    "pos": Head(
        template_names(f"{_SPELLING}, {_POS}"),
        np.ones((len(POS_TAGS) + 1, len(POS_TAGS)), bool),
        size=30_000,
        schedule=Schedule(epochs=8, dropout=0.2),
    ),
    "entities": Head(
        template_names(f"{_SPELLING}, {_MENTIONS}"),
        span_transitions(len(ENTITY_TYPES)),
        size=60_000,
        schedule=Schedule(rate=0.05),
    ),
    "genes": Head(
        template_names(f"{_SPELLING}, {_MENTIONS}"),
        span_transitions(len(GENE_TYPES)),
        size=60_000,
        schedule=Schedule(rate=0.07, margin=2.5),
    ),
    "partners": Head(
        template_names(f"{_SPELLING}, {_MENTIONS}, {_PARTNERS}"),
        span_transitions(len(PARTNER_TYPES)),
        size=100_000,
        schedule=Schedule(epochs=10, rate=0.07, margin=2.5),
        # A pair is lost with either of its partners, while the pair model rejects most false names.
        bonus=1.75,
    ),
}

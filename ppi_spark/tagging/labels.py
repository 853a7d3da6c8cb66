"""What the tagger can say of a token, and spans of tokens as one label a token."""

from dataclasses import dataclass

import numpy as np

from ppi_spark.arrays import Flags, Integers
from ppi_spark.kernels import Bytes
from ppi_spark.text.tokens import Numbers

POS_TAGS = (
    *("SYM", "HYPH", ".", ",", ":", "(", ")", "``", "''", "CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR"),
    *("JJS", "LS", "MD", "NN", "NNS", "NNP", "NNPS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP"),
    *("TO", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP", "WP$", "WRB"),
)
ENTITY_TYPES = ("protein", "DNA", "RNA", "cell_line", "cell_type")
GENE_TYPES = ("gene",)
PARTNER_TYPES = ("protein", "family", "complex", "other")
"""The last is no partner: a chemical, a domain, a cell line, an organism or a disease."""
PROTEIN, FAMILY, COMPLEX, OTHER = range(len(PARTNER_TYPES))

# A token outside every span has label 0. One in a span of type t has 4 t + its place in the span.
OUTSIDE, BEGINS, INSIDE, ENDS, SINGLE = range(5)


@dataclass(frozen=True)
class Spans:
    """Runs of tokens, in order. They do not overlap, and none leaves its sentence."""

    first: Numbers
    stop: Numbers
    type: Bytes

    def __len__(self) -> int:
        return len(self.first)

    @classmethod
    def from_labels(cls, labels: Bytes) -> "Spans":
        marked = np.flatnonzero(labels != OUTSIDE).astype(np.int32)
        types = (labels[marked] - 1) // SINGLE
        opens = np.isin(labels[marked] - SINGLE * types, (BEGINS, SINGLE))
        return cls(marked[opens], marked[np.roll(opens, -1)] + 1, types[opens])

    def where(self, kept: Flags) -> "Spans":
        return Spans(self.first[kept], self.stop[kept], self.type[kept])


def labels_of_span(kind: int, length: int) -> Integers:
    places = [BEGINS, *[INSIDE] * (length - 2), ENDS] if length > 1 else [SINGLE]
    return SINGLE * kind + np.array(places)


def span_label_count(types: int) -> int:
    return 1 + SINGLE * types


def span_transitions(types: int) -> Flags:
    """Which label (column) may follow which (row). The last row is the start of a sentence."""
    labels = np.arange(span_label_count(types))
    kind, place = (labels - 1) // SINGLE, np.where(labels, (labels - 1) % SINGLE + 1, OUTSIDE)
    is_open, goes_on = np.isin(place, (BEGINS, INSIDE)), np.isin(place, (INSIDE, ENDS))
    legal = np.where(is_open[:, None], goes_on & (kind[:, None] == kind), ~goes_on)
    return np.vstack([legal, ~goes_on])

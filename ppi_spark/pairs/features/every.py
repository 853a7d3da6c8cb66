"""All the features of some pairs, for training and for scoring alike."""

from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import Integers
from ppi_spark.pairs.features.context import context_measures, context_views
from ppi_spark.pairs.features.grams import View
from ppi_spark.pairs.features.measures import Measured, measures, rival_measures
from ppi_spark.pairs.features.views import parsed_views, surface_views
from ppi_spark.pairs.syntax.analysis import Analysis

AUXILIARY = "auxiliary"
"""The measure that marks training pairs from a corpus with another idea of what interacts."""


class Features(NamedTuple):
    analysis: Analysis
    surface: list[View]
    """The views that need no parse, and that the screen reads too."""
    parsed: list[View]
    measured: Measured

    @classmethod
    def of(cls, analysis: Analysis, context: bool = True, pairs: Integers | None = None) -> "Features":
        """Without `context`, those of format 1. `pairs` picks some, and the others still count as rivals."""
        measured = dict(rival_measures(analysis))
        if pairs is not None:
            analysis, measured = (
                analysis.only(pairs),
                {name: of_all[pairs] for name, of_all in measured.items()},
            )
        parsed = [*parsed_views(analysis), *(context_views(analysis) if context else ())]
        measured |= dict(measures(analysis)) | dict(context_measures(analysis) if context else ())
        measured[AUXILIARY] = np.zeros(len(analysis.outline.a))
        return cls(analysis, [*surface_views(analysis.outline)], parsed, measured)

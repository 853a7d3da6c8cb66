"""All the features of some pairs, for training and for scoring alike."""

import numpy as np

from ppi_spark.pairs.features.context import context_measures, context_views
from ppi_spark.pairs.features.grams import View
from ppi_spark.pairs.features.measures import Measured, measures
from ppi_spark.pairs.features.views import views
from ppi_spark.pairs.syntax.analysis import Analysis

AUXILIARY = "auxiliary"
"""The measure that marks training pairs from a corpus with another idea of what interacts."""


def features_of(analysis: Analysis, context: bool = True) -> tuple[list[View], Measured]:
    """Without `context`, those that models of format 1 read."""
    sparse, dense = [*views(analysis)], dict(measures(analysis))
    if context:
        sparse += context_views(analysis)
        dense |= context_measures(analysis)
    return sparse, dense | {AUXILIARY: np.zeros(len(analysis.outline.a))}

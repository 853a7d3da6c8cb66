"""The labels that a digest puts on an article, such as `retracted` or `review`."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.filters.matching import any_item


class Mark(NamedTuple):
    label: str
    meaning: str


MARKS = {
    "retracted": Mark("retracted", "MEDLINE lists this article as retracted."),
    "below_threshold": Mark(
        "article scores low", "The article is below the threshold: the model calls it not relevant."
    ),
    "review": Mark("review", "A review or meta-analysis, by its publication type."),
    "preprint": Mark("preprint", "Not peer reviewed."),
    "title_only": Mark("title only", "There is no abstract, so the score is less sure."),
    "unknown_species": Mark("species unknown", "It names no species, so the species filter kept it."),
    "curated": Mark("already curated", "A database has curated this article, or its preprint or paper."),
    "decided": Mark("already decided", "The team has recorded a decision on this article."),
    "disputed": Mark("curators disagree", "One curator accepted it and another rejected it."),
    "pairs": Mark("protein pairs", "At least one interacting pair was found."),
    "not_searched": Mark(
        "not searched for pairs",
        "Its score is below a quarter of the threshold, so the store has no pairs for it.",
    ),
    "known_pair": Mark("known pair", "One of its pairs is in the file of known interactions."),
    "new_pair": Mark("new pair", "One of its pairs is not in the file of known interactions."),
    "spot_check": Mark("spot check", "Drawn at random to measure what the model misses. Decide it as usual."),
}
REVIEW_TYPES = ("review", "systematic review", "scoping review", "meta-analysis", "network meta-analysis")


def is_review(documents: pa.Table) -> Flags:
    return _has_type(documents, REVIEW_TYPES)


def own_marks(documents: pa.Table) -> dict[str, Flags]:
    """The marks that follow from the records alone."""
    return {
        "retracted": documents["retracted"].to_numpy(),
        "review": is_review(documents),
        "preprint": _has_type(documents, ("preprint",)),
        "title_only": documents["abstract"].is_null().to_numpy(),
    }


def _has_type(documents: pa.Table, wanted: tuple[str, ...]) -> Flags:
    types = documents["publication_types"]
    return any_item(types, pc.is_in(pc.utf8_lower(pc.list_flatten(types)), pa.array(wanted)))

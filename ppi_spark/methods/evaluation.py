"""Compares each article's methods with those that it was labelled with."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from ppi_spark.methods.ontology import terms


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def score_methods(found: Mapping[int, Set[str]], labelled: Mapping[int, Set[str]], exact: bool) -> Scores:
    """Over all the labelled articles. Unless `exact`, a term's parent or child counts as the term."""

    def share(these: Mapping[int, Set[str]], those: Mapping[int, Set[str]]) -> float:
        hits = [
            any(one == other or (not exact and _are_kin(one, other)) for other in those.get(article, ()))
            for article in labelled
            for one in these.get(article, ())
        ]
        return sum(hits) / max(len(hits), 1)

    precision, recall = share(found, labelled), share(labelled, found)
    return Scores(precision, recall, 2 * precision * recall / (precision + recall or 1))


def _are_kin(one: str, other: str) -> bool:
    return any(
        child in terms() and parent in terms()[child].parents
        for child, parent in ((one, other), (other, one))
    )

"""Judges the pairs that were extracted from raw text against the labels of whole documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ppi_spark.evaluation.metrics import Confusion
from ppi_spark.formats.corpora.pair_documents import PairDocument, Partners

SURE = 0.8
_UNNAMED = {"binding", "modification"}


@dataclass
class Judgement:
    """Counts over the distinct pairs of each document. Denials and homodimers are not judged."""

    pairs: Confusion = field(default_factory=Confusion)
    sure: Confusion = field(default_factory=Confusion)
    """Pairs with a score of SURE or more."""
    reactions: Confusion = field(default_factory=Confusion)
    """The named reactions of the right pairs."""
    enzymes: Confusion = field(default_factory=Confusion)
    """Of the right pairs for which both sides name an enzyme."""

    def add(self, documents: Sequence[PairDocument], interactions: pa.Table) -> None:
        found: list[dict[Partners, list[dict[str, Any]]]] = [{} for _ in documents]
        for row in interactions.filter(interactions["interacts"]).sort_by("score").to_pylist():
            document = documents[row["document"]]
            partner = {side: document.partner_at(row[f"{side}_start"], row[f"{side}_end"]) for side in "ab"}
            if None not in partner.values() and partner["a"] != partner["b"]:
                rows = found[row["document"]].setdefault(frozenset(map(str, partner.values())), [])
                rows.append(row | {"enzyme": partner.get(row["enzyme"])})
        for document, pairs in zip(documents, found, strict=True):
            self._add_document(document, pairs)

    def _add_document(self, document: PairDocument, found: dict[Partners, list[dict[str, Any]]]) -> None:
        true = {pair for pair, label in document.labels.items() if label.true and len(pair) == 2}
        judged = {pair for pair in found if document.label(pair).true is not None}
        self.pairs += _compared(judged, true)
        self.sure += _compared({pair for pair in judged if found[pair][-1]["score"] >= SURE}, true)
        for pair in judged & true:
            label, rows = document.labels[pair], found[pair]
            if label.types and "modification" not in label.types:
                self.reactions += _compared({row["type"] for row in rows} - _UNNAMED, label.types - _UNNAMED)
            if label.enzymes and (enzymes := [row["enzyme"] for row in rows if row["enzyme"]]):
                self.enzymes += _compared({enzymes[-1]}, label.enzymes)


def _compared(found: set[Any], true: set[Any] | frozenset[Any]) -> Confusion:
    return Confusion(len(found & true), len(found - true), len(true - found))

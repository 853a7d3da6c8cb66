"""A classifier over some families: linear weights for each, or trees over them all."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Floats32
from ppi_spark.text.rows import SparseRows, side_by_side
from ppi_spark.trees import Trees

FamilyRows = Mapping[str, SparseRows]
"""The weighted rows of the same documents in each family."""


class Classifier(NamedTuple):
    weights: Mapping[str, Floats32]
    bias: float = 0.0
    trees: Trees | None = None
    tree_families: tuple[str, ...] = ()
    """The trees number the columns of these families side by side."""

    def margins(self, rows: FamilyRows) -> Floats:
        parts = [rows[family].dot(weights) for family, weights in self.weights.items()]
        if self.trees is not None:
            joined = side_by_side([rows[family] for family in self.tree_families])
            read = joined.with_columns(self.trees.columns).to_dense()
            parts.append(self.trees.margins(read).astype(np.float64))
        return sum(parts[1:], parts[0]) + self.bias

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {"bias": np.array(self.bias), **self.weights}
        if self.trees is not None:
            arrays |= self.trees.arrays | {"tree_families": np.array(self.tree_families)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], widths: Mapping[str, int]) -> "Classifier":
        weights = {
            family: arrays[family].reshape(width) for family, width in widths.items() if family in arrays
        }
        if weights:
            return cls(weights, float(arrays["bias"]))
        tree_families = tuple(arrays["tree_families"].tolist())
        return cls({}, float(arrays["bias"]), Trees.from_arrays(arrays), tree_families)


def blend(members: Sequence[Classifier], shares: Sequence[float], bias: float = 0.0) -> Classifier:
    """One classifier whose margin is a weighted sum of theirs. One with trees must be the only member."""
    weights: dict[str, Floats32] = {}
    trees = None
    for member, share in zip(members, shares, strict=True):
        for family, own in member.weights.items():
            weights[family] = weights.get(family, 0) + np.float32(share) * own
        if member.trees is not None:
            trees = member.trees._replace(leaves=member.trees.leaves * np.float32(share))
        bias += share * member.bias
    return Classifier(weights, float(bias), trees, members[0].tree_families)

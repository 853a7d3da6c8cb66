"""XGBoost's trees as plain arrays, scored by a kernel so that scoring never imports XGBoost.

Zeros count as missing. A zero thus takes a split's default branch, as NaN does, so a sparse
row scores the same whether its zeros are stored or left out.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Floats32
from ppi_spark.errors import InputError
from ppi_spark.kernels import kernel

if TYPE_CHECKING:
    from xgboost import Booster


OBJECTIVE, MISSING = "binary:logistic", 0.0
PATIENCE = 30
"""Rounds without a lower validation loss before training stops."""
MAX_DEPTH = 12
_BLOCK_ROWS = 32


class Sample(NamedTuple):
    matrix: Any
    """NumPy's or SciPy's."""
    labels: NDArray[Any]
    weights: NDArray[Any]


class Trees(NamedTuple):
    """Every tree is padded to one depth, so node n has the children 2n and 2n + 1; the root is 1."""

    columns: NDArray[np.int32]
    """The columns of the training table that any split reads, in order."""
    tests: NDArray[np.uint32]
    """For each tree and node, twice its place in `columns`, plus 1 if missing values go right."""
    thresholds: Floats32
    leaves: Floats32

    @classmethod
    def grow(
        cls, fitting: Sample, parameters: Mapping[str, Any], rounds: int, validation: Sample | None = None
    ) -> "Trees":
        """Train in this process. With a validation sample, stop when its loss stops falling."""
        import xgboost

        def table(sample: Sample) -> xgboost.DMatrix:
            return xgboost.DMatrix(sample.matrix, sample.labels, weight=sample.weights, missing=MISSING)

        watch: dict[str, Any] = {"verbose_eval": False}
        if validation:
            watch |= {"evals": [(table(validation), "validation")], "early_stopping_rounds": PATIENCE}
        parameters = {**parameters, "objective": OBJECTIVE}
        return cls.from_booster(xgboost.train(parameters, table(fitting), rounds, **watch))

    @classmethod
    def from_booster(cls, booster: "Booster") -> "Trees":
        """The trees of a `binary:logistic` model. After early stopping, those up to the best round."""
        best = booster.attr("best_iteration")
        learner = json.loads((booster[: int(best) + 1] if best else booster).save_raw("json"))["learner"]
        trees = learner["gradient_booster"]["model"]["trees"]
        width = 2 ** max(_depth(tree, 0) for tree in trees)
        if width > 2**MAX_DEPTH:
            raise InputError(f"trees may be at most {MAX_DEPTH} deep")
        nodes = np.array([_padded(tree, width) for tree in trees])

        def field(name: str, part: slice) -> NDArray[Any]:
            return np.array([np.take(tree[name], row[part]) for tree, row in zip(trees, nodes, strict=True)])

        splits, ends = slice(width), slice(width, None)
        columns, places = np.unique(field("split_indices", splits), return_inverse=True)
        tests = 2 * places.reshape(len(trees), width) + 1 - field("default_left", splits)
        leaves = field("split_conditions", ends).astype(np.float32)
        # A probability, which XGBoost 3.1 and later write as a list of one.
        prior = float(learner["learner_model_param"]["base_score"].strip("[]"))
        leaves[0] += np.log(prior / (1 - prior))
        thresholds = field("split_conditions", splits).astype(np.float32)
        return cls(columns.astype(np.int32), tests.astype(np.uint32), thresholds, leaves)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Trees":
        trees = cls(*(arrays[f"tree_{name}"] for name in cls._fields))
        same_shape = trees.tests.shape == trees.thresholds.shape == trees.leaves.shape
        complete = trees.tests.shape[1].bit_count() == 1
        if not (
            same_shape and complete and 0 <= trees.tests.min() <= trees.tests.max() < 2 * len(trees.columns)
        ):
            raise InputError("the model's trees are damaged")
        return trees

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {f"tree_{name}": array for name, array in self._asdict().items()}

    def margins(self, matrix: Floats32) -> Floats32:
        """Log-odds for each row. The matrix holds just `columns`, as `table[:, trees.columns]` does."""
        if matrix.shape[1] != len(self.columns):
            raise ValueError(f"the trees read {len(self.columns)} columns, not {matrix.shape[1]}")
        return _margins(np.ascontiguousarray(matrix.T, np.float32), self.tests, self.thresholds, self.leaves)


def _depth(tree: dict[str, Any], node: int) -> int:
    left, right = tree["left_children"][node], tree["right_children"][node]
    return 0 if left < 0 else 1 + max(_depth(tree, left), _depth(tree, right))


def _padded(tree: dict[str, Any], width: int) -> list[int]:
    """XGBoost's node for each place of a complete tree. An early leaf is both of its own children."""
    nodes = [0, 0]
    for place in range(1, width):
        node = nodes[place]
        left, right = tree["left_children"][node], tree["right_children"][node]
        nodes += (node, node) if left < 0 else (left, right)
    return nodes


@kernel
def _margins(
    columns: Floats32, tests: NDArray[np.uint32], thresholds: Floats32, leaves: Floats32
) -> Floats32:
    # A block of rows descends a tree level by level: no branch to mispredict, and no waiting on one row.
    height, width = columns.shape[1], tests.shape[1]
    margins = np.zeros(height, np.float32)
    block = np.zeros((2 * len(columns), _BLOCK_ROWS), np.float32)
    nodes = np.empty(_BLOCK_ROWS, np.uint32)
    for first in range(0, height, _BLOCK_ROWS):
        count = min(_BLOCK_ROWS, height - first)
        for column in range(len(columns)):
            for row in range(count):
                value = columns[column, np.uint64(first + row)]
                # NaN goes left and infinity right at any threshold, even an infinite one.
                present = abs(value) > 0
                block[2 * column, row] = value if present else np.nan
                block[2 * column + 1, row] = value if present else np.inf
        for tree in range(len(tests)):
            for row in range(_BLOCK_ROWS):
                nodes[row] = 1
            while nodes[0] < width:
                for row in range(_BLOCK_ROWS):
                    node = nodes[row]
                    nodes[row] = 2 * node + (block[tests[tree, node], row] >= thresholds[tree, node])
            for row in range(count):
                margins[first + row] += leaves[tree, nodes[row] - width]
    return margins

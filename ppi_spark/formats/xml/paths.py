"""Says which elements of an XML file are wanted, in a form that a kernel can follow."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ppi_spark.kernels import Bytes, Offsets
from ppi_spark.vectors.byte_masks import WIDTH

_STEP = re.compile(r"(\w+)(?:\[@(\w+)(!?)=([\w-]+)\])?")


class WantedElements(NamedTuple):
    """A tree of the wanted elements. The children of node n are `first_child[n]` to `first_child[n + 1]`.

    Node 0 is the root element. A node with a `value` applies only where its `attribute` has that value or,
    if `negated`, another. Of several that apply, the last does. Its text goes to `field`, and its
    attribute's value to `attribute_field` (-1 where not wanted). `name`, `attribute` and `value` are
    positions in `words`, where each word ends in a zero. Position 0 is the empty word.
    """

    words: Bytes
    first_child: Offsets
    name: Offsets
    attribute: Offsets
    value: Offsets
    negated: Offsets
    field: Offsets
    attribute_field: Offsets


class Layout:
    """Maps paths below the root, like `A/B[@Type=doi]/C`, `A/B[@Type!=doi]` or `A/B/@Version`, to fields.

    A path whose field is "" makes an exception: `A/B[@Valid=N]` hides those from the paths through `A/B`.
    """

    def __init__(self, roots: Collection[str], paths: Mapping[str, str]) -> None:
        self.roots = roots
        self.fields = {name: n for n, name in enumerate(dict.fromkeys(filter(None, paths.values())))}
        captured = dict(path.split("/@") for path in paths if "/@" in path)
        elements = [tuple(path.partition("/@")[0].split("/")) for path in paths]
        ancestors = {steps[:depth] for steps in elements for depth in range(len(steps) + 1)}
        # Ordered by depth and then by path, each node's children are neighbours.
        nodes = {steps: n for n, steps in enumerate(sorted(ancestors, key=lambda steps: (len(steps), steps)))}
        parents, rows, words = [], [[0, 0, 0, 0, -1, -1]], {"": 0}
        for steps in list(nodes)[1:]:
            path = "/".join(steps)
            name, attribute, negation, value = _STEP.findall(steps[-1])[0]
            attribute = captured.get(path, attribute)
            spelled = [words.setdefault(word, len(words) * WIDTH) for word in (name, attribute, value)]
            fields = [self.fields.get(paths.get(key, ""), -1) for key in (path, f"{path}/@{attribute}")]
            parents.append(nodes[steps[:-1]])
            rows.append([*spelled, bool(negation), *fields])
        first_child = 1 + np.searchsorted(parents, np.arange(len(nodes) + 1))
        letters = np.array(list(words), f"S{WIDTH}").view(np.uint8)
        self.paths = WantedElements(letters, first_child, *np.array(rows).T.copy())

"""What articles mean by names, as `train genes` counts it. It lets a bare `gene_info` file be read well."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats32, Integers
from ppi_spark.genes.keys import Keys


class Counts(NamedTuple):
    """A number for each of some sorted keys, and 0 for any other."""

    keys: Keys
    counts: NDArray[np.int32]

    @classmethod
    def of(cls, keys: Integers, counts: Integers | None = None) -> "Counts":
        """The sum of each key's counts, or how often it is given."""
        distinct, place = np.unique(keys.astype(np.int64), return_inverse=True)
        return cls(distinct, np.bincount(place, counts, len(distinct)).astype(np.int32))

    def plus(self, other: "Counts") -> "Counts":
        return Counts.of(np.append(self.keys, other.keys), np.append(self.counts, other.counts))

    def find(self, keys: Integers) -> NDArray[np.int32]:
        # Keys in order are found several times as fast.
        place, order = np.empty(len(keys), np.intp), np.argsort(keys)
        place[order] = np.searchsorted(self.keys, keys[order])
        return np.where(np.append(self.keys, 0)[place] == keys, np.append(self.counts, 0)[place], 0)


class Usage(NamedTuple):
    articles_by_id: Counts
    """How many articles there are on a gene."""
    articles_by_symbol: Counts
    """The same by the key of its symbol, which its orthologues mostly share."""
    uses_of_name: Counts
    """By a name's key, the labelled articles that use it."""
    uses_for_gene: Counts
    """By the keys of a name and a symbol, those that mean that gene by it."""
    usual_names: NDArray[np.str_]
    """Names that nearly always mean one gene of a mammal: `p21`, `beta-catenin`."""
    usual_symbols: Keys
    family_keys: Keys
    """The `lookup_keys` of the names of families and complexes."""
    family_is_complex: Flags
    topic_words: Keys
    topic_weights: Floats32
    """What each word adds to the log odds that an article is on human genes, and on mouse genes.

    The last row is the bias.
    """

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Usage":
        return cls._make(
            Counts(arrays[f"{name}.keys"], arrays[name]) if f"{name}.keys" in arrays else arrays[name]
            for name in cls._fields
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {}
        for name, value in self._asdict().items():
            arrays |= (
                {f"{name}.keys": value.keys, name: value.counts}
                if isinstance(value, Counts)
                else {name: value}
            )
        return arrays

"""Who reads what: a split among curators that needs no record and is the same on every run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppi_spark.arrays import Flags, Ids
from ppi_spark.errors import InputError
from ppi_spark.evaluation.draws import uniform_draws


@dataclass(frozen=True)
class Share:
    """One curator's part of the work. Without a team or without a curator, it is all of it."""

    curator: str | None = None
    team: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.curator and self.team and self.curator.lower() not in map(str.lower, self.team):
            raise InputError(f"{self.curator} is not one of the curators: {', '.join(self.team)}")

    def holds(self, record_ids: Ids) -> Flags:
        """An article goes to the curator whose name hashes highest with it (rendezvous hashing).

        So the order of the names does not matter, and when someone joins or leaves, only their articles move.
        """
        if not (self.curator and self.team):
            return np.ones(len(record_ids), bool)
        names = [name.lower() for name in self.team]
        readers = np.argmax([uniform_draws(record_ids, f"curator {name}") for name in names], axis=0)
        return readers == names.index(self.curator.lower())

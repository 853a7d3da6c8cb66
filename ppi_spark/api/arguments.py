"""Paths, as programs give them, and the warning that a program gets in place of a summary."""

import os
import warnings
from collections.abc import Iterable
from typing import TypeAlias

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.storage import Location

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]


def listed(given: Paths) -> list[str]:
    """One name is a list of one, and not of its letters."""
    return [*map(str, [given] if isinstance(given, str | os.PathLike) else given)]


def gene_list(given: Paths | None) -> list[str]:
    """An empty list is refused, since no list at all asks for every pair."""
    if given is not None and not (names := listed(given)):
        raise InputError("the list of genes is empty")
    return [] if given is None else names


def location(given: Path | None) -> Location | None:
    return None if given is None else Location.parse(given)


def locations(given: Paths) -> list[Location]:
    return [*map(Location.parse, listed(given))]


def warn_of(tally: Tally, stacklevel: int) -> None:
    """One warning with every count that is not zero. `stacklevel` counts from the caller."""
    if counts := "; ".join(f"{count:,} {reason}" for reason, count in (+tally).items()):
        warnings.warn(counts, stacklevel=stacklevel + 1)

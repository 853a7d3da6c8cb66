"""Paths, as programs give them."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from ppi_spark.storage import Location

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]


def listed(given: Paths) -> list[str]:
    """One name is a list of one, and not of its letters."""
    return [*map(str, [given] if isinstance(given, str | os.PathLike) else given)]


def location(given: Path | None) -> Location | None:
    return None if given is None else Location.parse(given)


def locations(given: Paths) -> list[Location]:
    return [*map(Location.parse, listed(given))]

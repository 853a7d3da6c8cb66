"""PSI-MI's experimental methods of detecting an interaction: their names, and which is a kind of which.

`python -m ppi_spark.methods.ontology psi-mi.obo.gz > ppi_spark/methods/terms.tsv` rebuilds the table.
"""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

ROOT = "MI:0045"
_CREDIT = (
    "# From the PSI-MI vocabulary of HUPO's Proteomics Standards Initiative, CC BY 4.0: id, name, parents."
)


class Term(NamedTuple):
    name: str
    parents: list[str]


@cache
def terms() -> dict[str, Term]:
    lines = files(__package__).joinpath("terms.tsv").read_text("utf-8").splitlines()[1:]
    return {id_: Term(name, parents) for id_, name, *parents in (line.split("\t") for line in lines)}


def with_descendants(methods: Iterable[str], known: dict[str, Term] | None = None) -> set[str]:
    known, found = known or terms(), set(methods)
    while more := {id_ for id_, term in known.items() if found.intersection(term.parents)} - found:
        found |= more
    return found


@cache
def ancestors(method: str) -> frozenset[str]:
    parents = terms()[method].parents
    return frozenset(parents).union(*map(ancestors, parents))


def table_of(obo: str) -> str:
    """The text of terms.tsv."""
    stanzas = re.findall(r"(?m)^\[Term\]\nid: (.*)\nname: (.*)\n((?:.+\n)*)", obo)
    every = {id_: Term(name, re.findall(r"(?m)^is_a: (\S+)", rest)) for id_, name, rest in stanzas}
    kept = with_descendants([ROOT], every)
    rows = (
        [id_, every[id_].name, *(one for one in every[id_].parents if one in kept)] for id_ in sorted(kept)
    )
    return "".join(f"{line}\n" for line in (_CREDIT, *map("\t".join, rows)))


if __name__ == "__main__":
    from ppi_spark.formats.opening import read_text
    from ppi_spark.storage import Location

    sys.stdout.write(table_of(read_text(Location.parse(sys.argv[1]))))

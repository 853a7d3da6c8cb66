"""The names of protein families and complexes, and their members, as FamPlex gives them."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers
from ppi_spark.errors import InputError
from ppi_spark.formats.databases.famplex import FAMILY
from ppi_spark.genes.keys import Keys, cased_keys, name_keys
from ppi_spark.genes.usage import Usage
from ppi_spark.text.vocabulary import Vocabulary

MEMBERS = pa.schema([("famplex", pa.string()), ("kind", pa.string()), ("symbol", pa.string())])
_SPELLINGS = pa.schema([("text", pa.string()), ("famplex", pa.string())])

SHORT_NAME = 2
"""Up to this many characters, a name's case counts: `Gβ` is a family, and `gB` is not."""

# FamPlex takes `ERK1/2` for a family. Such a list names genes, each of which has its own id.
_LIST = re.compile(r"[/,]| and ")
_SHORTEST_OWN_NAME = 4
_GREEK = r"(?i)alpha|beta|gamma|delta|epsilon|kappa|zeta|[\x{370}-\x{3ff}]"


@dataclass(frozen=True)
class Families:
    """A row for each name. Without FamPlex's files a name is still known to be a family's."""

    keys: Vocabulary
    famplex: pa.Array
    """FamPlex's own name for it, or null."""
    is_complex: Flags
    is_latin: Flags
    """Whether FamPlex writes this name of a complex with no Greek letter: `eIF2B` is not `eIF2beta`."""
    spellings: pa.Table
    """text and famplex: the names in FamPlex's files, as they are written."""
    relations: pa.Table

    @classmethod
    def of(cls, groundings: pa.Table, relations: pa.Table, usage: Usage) -> "Families":
        if bool(len(groundings)) != bool(len(relations)):
            raise InputError(
                "FamPlex needs both grounding_map.csv and relations.csv; give --genes their folder"
            )
        complexes = _complexes(relations)
        spellings = _spellings(groundings, relations, complexes)
        keys, famplex = lookup_keys(spellings["text"].combine_chunks()), spellings["famplex"].to_pylist()
        is_complex = np.array([name in complexes for name in famplex], bool)
        greek = keys[np.asarray(pc.match_substring_regex(spellings["text"], _GREEK))]
        # Of rows with one key the first is kept, so FamPlex's files come before the model's keys.
        keys, rows = np.unique(np.append(keys, usage.family_keys), return_index=True)
        names = pa.array([*famplex, *[None] * len(usage.family_keys)], pa.string()).take(rows)
        is_complex = np.append(is_complex, usage.family_is_complex)[rows]
        is_latin = is_complex & (rows < len(famplex)) & ~np.isin(keys, greek)
        return cls(Vocabulary(keys), names, is_complex, is_latin, spellings, relations)

    def members(self) -> pa.Table:
        """MEMBERS: the human genes in each, directly or through a smaller family or complex."""
        parents, complexes = defaultdict(list), _complexes(self.relations)
        for row in self.relations.to_pylist():
            parents[row["database"], row["id"]].append(row["parent"])
        rows = []
        for symbol in [name for database, name in parents if database == "HGNC"]:
            reached = list(dict.fromkeys(parents["HGNC", symbol]))
            for family in reached:
                reached += [parent for parent in parents.get((FAMILY, family), []) if parent not in reached]
                kind = "complex" if family in complexes else "family"
                rows.append({"famplex": family, "kind": kind, "symbol": symbol.upper()})
        return pa.Table.from_pylist(rows, MEMBERS)

    def find(self, names: pa.Array, keys: Keys | None = None) -> Integers:
        """The row of each name, or -1. Giving their `name_keys` spares making them again."""
        rows = self.keys.find(lookup_keys(names, keys))
        asked = np.flatnonzero(rows >= 0)
        if len(asked := asked[self.is_latin[rows[asked]]]):
            rows[asked[pc.match_substring_regex(names.take(asked), _GREEK)]] = -1
        return rows


def lookup_keys(names: pa.Array, keys: Keys | None = None) -> Keys:
    keys = name_keys(names) if keys is None else keys.copy()
    is_short = pc.utf8_length(names).to_numpy() <= SHORT_NAME
    keys[is_short] = cased_keys(names.filter(is_short))
    return keys


def _complexes(relations: pa.Table) -> set[str]:
    return set(relations["parent"].filter(pc.equal(relations["relation"], "partof")).to_pylist())


def _spellings(groundings: pa.Table, relations: pa.Table, complexes: set[str]) -> pa.Table:
    """FamPlex's own name for a family is one of them, unless it also stands for something else."""
    is_family = pc.equal(groundings["database"], FAMILY)
    texts = groundings.filter(is_family)
    named = [
        (text, family)
        for text, family in zip(texts["text"].to_pylist(), texts["id"].to_pylist(), strict=True)
        if family in complexes or not _LIST.search(text)
    ]
    own = sorted(name for name in set(relations["parent"].to_pylist()) if len(name) >= _SHORTEST_OWN_NAME)
    others = name_keys(groundings["text"].filter(pc.invert(is_family)))
    is_free = ~np.isin(name_keys(pa.array(own, pa.string())), others)
    named += [
        (name, name)
        for name in np.array(own)[is_free].tolist()
        if name in complexes or not re.search(r"\d_\d", name)
    ]
    return pa.Table.from_pylist([{"text": text, "famplex": family} for text, family in named], _SPELLINGS)

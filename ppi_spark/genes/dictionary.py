"""Every name of every gene in the user's gene files."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers, offsets_of, ranges
from ppi_spark.genes.keys import cased_keys, name_keys
from ppi_spark.genes.organisms import ORGANISMS
from ppi_spark.genes.species import UNLISTED, organism_number
from ppi_spark.genes.usage import FAMILY_NAMES, USUAL_NAMES
from ppi_spark.text.vocabulary import Vocabulary

KINDS = "symbol", "usual name", "synonym", "full name", "other name"
SYMBOL, USUAL_NAME, SYNONYM, FULL_NAME, OTHER_NAME = range(len(KINDS))

# A name of more genes, such as "hypothetical protein", tells nothing and would swell every look-up.
_MOST_ENTRIES = 200


class Hits(NamedTuple):
    """One row for each name that was sought and each entry that it fits."""

    sought: Integers
    gene: Integers
    kind: NDArray[np.int8]
    same_case: Flags
    length: NDArray[np.int32]
    """Of the entry, in characters."""


@dataclass(frozen=True)
class GeneDictionary:
    genes: pa.Table
    """gene_id, taxon, symbol, coding, and `about`, which joins its full names. One row a gene, by id."""
    accessions: pa.Table
    """accession (UniProt) and gene_id."""
    names: pa.Array
    """All names as they are written. `name_gene` and `name_kind` go with them."""
    name_gene: NDArray[np.int32]
    name_kind: NDArray[np.int8]
    keys: Vocabulary
    key_bounds: NDArray[np.int32]
    """The names with the key in column k are `key_name[key_bounds[k] : key_bounds[k + 1]]`."""
    key_name: NDArray[np.int32]

    @classmethod
    def of(cls, listed: pa.Table) -> "GeneDictionary":
        """From a table of GENES, in which several files may each have a row for one gene."""
        listed = listed.combine_chunks()
        _, firsts, row_gene = np.unique(listed["gene_id"].to_numpy(), return_index=True, return_inverse=True)
        every = np.arange(len(listed))
        sources = {
            SYMBOL: (listed["symbol"], every),
            USUAL_NAME: _usual_names(listed),
            SYNONYM: _flattened(listed["synonyms"]),
            FULL_NAME: (listed["description"], every),
            OTHER_NAME: _flattened(listed["other_names"]),
        }
        names = pa.concat_arrays([names.combine_chunks() for names, _ in sources.values()])
        name_gene = row_gene[np.concatenate([rows for _, rows in sources.values()])].astype(np.int32)
        name_kind = np.repeat(np.array(list(sources), np.int8), [len(rows) for _, rows in sources.values()])
        keys = name_keys(names)
        vague = np.asarray(pc.is_in(keys, pa.array(name_keys(pa.array(["", *FAMILY_NAMES])))))
        is_protein_symbol = (name_kind == SYMBOL) & np.asarray(listed["coding"])[firsts][name_gene]
        usable = np.flatnonzero(~vague | is_protein_symbol)
        order = usable[np.argsort(keys[usable])].astype(np.int32)
        _, sizes = np.unique(keys[order], return_counts=True)
        order, sizes = order[np.repeat(sizes <= _MOST_ENTRIES, sizes)], sizes[sizes <= _MOST_ENTRIES]
        bounds = offsets_of(sizes).astype(np.int32)

        other_names = pc.binary_join(listed["other_names"], " ").fill_null("")
        about = pc.binary_join_element_wise(listed["description"], other_names, " ")
        genes = listed.select(["gene_id", "taxon", "symbol", "coding"]).append_column("about", about)
        accession, rows = _flattened(listed["accessions"])
        accessions = pa.table({"accession": accession, "gene_id": listed["gene_id"].take(rows)})
        vocabulary = Vocabulary(keys[order[bounds[:-1]]])
        return cls(genes.take(firsts), accessions, names, name_gene, name_kind, vocabulary, bounds, order)

    @cached_property
    def taxon(self) -> NDArray[np.int32]:
        return self.genes["taxon"].to_numpy()

    @cached_property
    def coding(self) -> Flags:
        return self.genes["coding"].to_numpy()

    @cached_property
    def organism(self) -> NDArray[np.int32]:
        taxa, of_gene = np.unique(self.taxon, return_inverse=True)
        return np.array([organism_number(taxon) for taxon in taxa], np.int32)[of_gene]

    @cached_property
    def has_organism(self) -> Flags:
        return np.bincount(self.organism, minlength=UNLISTED + 1) > 0

    def has(self, names: pa.Array) -> Flags:
        return self.keys.find(name_keys(names)) >= 0

    def find(self, names: pa.Array) -> Hits:
        column = self.keys.find(name_keys(names))
        # An unknown key is -1, which makes an empty run at 0.
        places, sought = ranges(self.key_bounds[column.clip(min=0)], self.key_bounds[column + 1])
        entry = self.key_name[places]
        listed = self.names.take(entry)
        same_case = cased_keys(listed) == cased_keys(names)[sought]
        return Hits(
            sought, self.name_gene[entry], self.name_kind[entry], same_case, pc.utf8_length(listed).to_numpy()
        )


def _usual_names(listed: pa.Table) -> tuple[pa.ChunkedArray, Integers]:
    mammals = [taxon for organism in ORGANISMS if organism.kind == "mammal" for taxon in organism.taxa]
    symbols, names = zip(*USUAL_NAMES, strict=True)
    upper = pc.ascii_upper(listed["symbol"])
    rows = np.flatnonzero(np.isin(listed["taxon"], mammals) & np.asarray(pc.is_in(upper, pa.array(symbols))))
    found, name = np.nonzero(upper.take(rows).to_numpy()[:, None] == np.array(symbols, object))
    return pa.chunked_array([names]).take(name), rows[found]


def _flattened(lists: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Integers]:
    return pc.list_flatten(lists), pc.list_parent_indices(lists).to_numpy()

"""Every name of every gene in the user's gene files."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Integers, offsets_of, ranges
from ppi_spark.formats.databases.gene_links import ACCESSIONS
from ppi_spark.genes.families import Families
from ppi_spark.genes.files import GeneData
from ppi_spark.genes.keys import Keys, cased_keys, name_keys, paired
from ppi_spark.genes.organism_words import UNLISTED
from ppi_spark.genes.organisms import MAMMALS, VERTEBRATES
from ppi_spark.genes.species import organism_number
from ppi_spark.genes.usage import Counts, Usage
from ppi_spark.text.vocabulary import Vocabulary

KINDS = "symbol", "usual name", "synonym", "full name", "other name"
SYMBOL, USUAL_NAME, SYNONYM, FULL_NAME, OTHER_NAME = range(len(KINDS))

# A name of more genes, such as "hypothetical protein", tells nothing and would swell every look-up.
_MOST_ENTRIES = 200
# Only human genes are counted, and a yeast gene is not obscure for that.
_USUAL_ARTICLES = 200
# Where no file says which entries are Swiss-Prot's, their first letter tells for 96% of human genes.
_REVIEWED_LETTERS = pa.array(["P", "O", "Q"])


class Hits(NamedTuple):
    """One row for each name that was sought and each entry that it fits."""

    sought: Integers
    gene: Integers
    kind: NDArray[np.int8]
    same_case: Flags
    length: NDArray[np.int32]
    """Of the entry, in characters."""
    borrowed: Flags
    """Whether the entry is that of the gene's namesake in another mammal."""


@dataclass(frozen=True)
class GeneDictionary:
    genes: pa.Table
    """One row a gene, by id: columns of GENES, its main accession `uniprot`, and its full names `about`."""
    accessions: pa.Table
    """accession (UniProt) and gene_id. Each gene's main one comes first."""
    names: pa.Array
    """All names as they are written. `name_gene` and `name_kind` go with them."""
    name_gene: NDArray[np.int32]
    name_kind: NDArray[np.int8]
    keys: Vocabulary
    key_bounds: NDArray[np.int32]
    """The names with the key in column k are `key_name[key_bounds[k] : key_bounds[k + 1]]`."""
    key_name: NDArray[np.int32]
    families: Families
    usage: Usage

    @classmethod
    def of(cls, data: GeneData, usage: Usage) -> "GeneDictionary":
        """Several files may each have a row for one gene."""
        listed = data.genes.combine_chunks()
        _, firsts, row_gene = np.unique(listed["gene_id"].to_numpy(), return_index=True, return_inverse=True)
        every = np.arange(len(listed))
        sources = {
            SYMBOL: (listed["symbol"], every),
            USUAL_NAME: _usual_names(listed, usage),
            SYNONYM: _flattened(listed["synonyms"]),
            FULL_NAME: (listed["description"], every),
            OTHER_NAME: _flattened(listed["other_names"]),
        }
        names = pa.concat_arrays([names.combine_chunks() for names, _ in sources.values()])
        name_gene = row_gene[np.concatenate([rows for _, rows in sources.values()])].astype(np.int32)
        name_kind = np.repeat(np.array(list(sources), np.int8), [len(rows) for _, rows in sources.values()])
        keys = name_keys(names)
        usable = np.flatnonzero(keys != name_keys(pa.array([""]))[0])
        order = usable[np.argsort(keys[usable])].astype(np.int32)
        _, sizes = np.unique(keys[order], return_counts=True)
        order, sizes = order[np.repeat(sizes <= _MOST_ENTRIES, sizes)], sizes[sizes <= _MOST_ENTRIES]
        bounds = offsets_of(sizes).astype(np.int32)

        other_names = pc.binary_join(listed["other_names"], " ").fill_null("")
        about = pc.binary_join_element_wise(listed["description"], other_names, " ")
        genes = listed.select(["gene_id", "taxon", "symbol", "description", "coding", "rna"])
        genes = genes.append_column("about", about).take(firsts)
        for name in ("former_symbols", "xrefs"):
            genes = genes.append_column(name, _merged(listed[name], row_gene, len(genes)))
        accessions = _ranked_accessions(listed, data.accessions)
        main = accessions["accession"].take(
            pc.index_in(genes["gene_id"], accessions["gene_id"].combine_chunks())
        )
        genes = genes.append_column("uniprot", main).combine_chunks()
        lookup = Vocabulary(keys[order[bounds[:-1]]]), bounds, order
        families = Families.of(data.groundings, data.relations, usage)
        return cls(genes, accessions, names, name_gene, name_kind, *lookup, families, usage)

    @cached_property
    def taxon(self) -> NDArray[np.int32]:
        return self.genes["taxon"].to_numpy()

    @cached_property
    def coding(self) -> Flags:
        return self.genes["coding"].to_numpy()

    @cached_property
    def organism(self) -> NDArray[np.int32]:
        taxa = pc.dictionary_encode(self.genes["taxon"].combine_chunks())
        return np.array([organism_number(taxon) for taxon in taxa.dictionary.to_pylist()], np.int32)[
            taxa.indices
        ]

    @cached_property
    def has_organism(self) -> Flags:
        return np.bincount(self.organism, minlength=UNLISTED + 1) > 0

    @cached_property
    def symbol_keys(self) -> Keys:
        return name_keys(self.genes["symbol"])

    @cached_property
    def name_counts(self) -> Integers:
        return np.bincount(self.name_gene, minlength=len(self.genes))

    @cached_property
    def _mammals_by_symbol(self) -> tuple[Keys, Integers]:
        rows = np.flatnonzero(np.isin(self.taxon, MAMMALS) & self.coding)
        rows = rows[np.argsort(self.symbol_keys[rows])]
        return self.symbol_keys[rows], rows

    @cached_property
    def stems(self) -> Counts:
        """By taxon and key, how many proteins' symbols are a name and one letter: RAD54B and RAD54L."""
        rows = np.flatnonzero(
            self.coding & np.asarray(pc.match_substring_regex(self.genes["symbol"], r"\d[A-Za-z]$"))
        )
        stems = pc.utf8_slice_codeunits(self.genes["symbol"].take(rows), 0, -1)
        return Counts.of(paired(self.taxon[rows], name_keys(stems)))

    def namesakes(self, gene: Integers) -> tuple[Integers, Integers]:
        """Other mammals' genes of the same symbols as some genes, each with the place of its namesake."""
        keys, rows = self._mammals_by_symbol
        found, place = ranges(
            *(np.searchsorted(keys, self.symbol_keys[gene], side) for side in ("left", "right"))
        )
        kept = (self.taxon[rows[found]] != self.taxon[gene[place]]) & np.isin(
            self.taxon[gene[place]], MAMMALS
        )
        return rows[found[kept]], place[kept]

    def articles(self, gene: Integers) -> Floats:
        """How much each gene is written about. A vertebrate's counts as the human gene of its symbol."""
        by_symbol = self.usage.articles_by_symbol.find(self.symbol_keys[gene])
        by_id = self.usage.articles_by_id.find(self.genes["gene_id"].to_numpy()[gene])
        # The id finds a gene that has been renamed.
        counts = np.where(by_symbol > 0, by_symbol, by_id)
        return np.log1p(np.where(np.isin(self.taxon[gene], VERTEBRATES), counts, _USUAL_ARTICLES))

    def has(self, names: pa.Array) -> Flags:
        """Whether each is a name of a gene, a family or a complex."""
        keys = name_keys(names)
        return (self.keys.find(keys) >= 0) | (self.families.find(names, keys) >= 0)

    def find(self, names: pa.Array) -> Hits:
        """A family's name fits only a protein whose symbol it is: the files list `PKC` for PRRT2."""
        keys = name_keys(names)
        column = self.keys.find(keys)
        # An unknown key is -1, which makes an empty run at 0.
        places, sought = ranges(self.key_bounds[column.clip(min=0)], self.key_bounds[column + 1])
        entry = self.key_name[places]
        is_own = (self.name_kind[entry] == SYMBOL) & self.coding[self.name_gene[entry]]
        kept = is_own | (self.families.find(names, keys)[sought] < 0)
        entry, sought = entry[kept], sought[kept]
        listed = self.names.take(entry)
        same_case = cased_keys(listed) == cased_keys(names)[sought]
        length, borrowed = pc.utf8_length(listed).to_numpy(), np.zeros(len(entry), bool)
        return Hits(sought, self.name_gene[entry], self.name_kind[entry], same_case, length, borrowed)


def _usual_names(listed: pa.Table, usage: Usage) -> tuple[pa.ChunkedArray, Integers]:
    rows = np.flatnonzero(np.isin(listed["taxon"], MAMMALS) & np.asarray(listed["coding"]))
    symbols = name_keys(listed["symbol"].take(rows))
    order = np.argsort(symbols)
    found, name = ranges(
        *(np.searchsorted(symbols[order], usage.usual_symbols, side) for side in ("left", "right"))
    )
    return pa.chunked_array([usage.usual_names[name].tolist()], pa.string()), rows[order[found]]


def _ranked_accessions(listed: pa.Table, mapped: pa.Table) -> pa.Table:
    """Swiss-Prot's come first. HGNC lists only those."""
    accession, rows = _flattened(listed["accessions"])
    own = pa.table([accession, listed["gene_id"].take(rows), pa.repeat(True, len(rows))], schema=ACCESSIONS)
    both = pa.concat_tables([own, mapped])
    ranks = {
        "status": pc.if_else(both["reviewed"], 0, 2).fill_null(1),
        "letter": pc.index_in(pc.utf8_slice_codeunits(both["accession"], 0, 1), _REVIEWED_LETTERS),
        "accession": both["accession"],
    }
    both = both.take(pc.sort_indices(pa.table(ranks), [(name, "ascending") for name in ranks]))
    return both.group_by(["accession", "gene_id"], use_threads=False).aggregate([])


def _merged(lists: pa.ChunkedArray, row_gene: Integers, genes: int) -> pa.Array:
    """For each gene, the items of all of its rows."""
    items, rows = _flattened(lists)
    offsets = offsets_of(np.bincount(row_gene[rows], minlength=genes)).astype(np.int32)
    return pa.ListArray.from_arrays(
        offsets, items.combine_chunks().take(np.argsort(row_gene[rows], kind="stable"))
    )


def _flattened(lists: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Integers]:
    return pc.list_flatten(lists), pc.list_parent_indices(lists).to_numpy()

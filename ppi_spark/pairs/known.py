"""The pairs that a database has curated already."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, among, distinct
from ppi_spark.formats.batching import gathered
from ppi_spark.formats.databases.curated import read_curated
from ppi_spark.formats.documents import Tally
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.keys import Keys, name_keys, paired, unordered
from ppi_spark.genes.organisms import main_taxa
from ppi_spark.storage import Location

# Each join indexes every gene afresh, so rows are mapped many at a time.
_MAPPED_BYTES = 4 << 20
_MAPPED = "curated rows mapped to gene ids"
_UNMAPPED = "curated rows that could not be mapped to gene ids (for UniProt ids, give HGNC to --genes)"
_UNKNOWN = 0
_NAMELESS = name_keys(pa.array([""]))[0]


class _Side(NamedTuple):
    """One partner of each of some pairs. An id or a taxon that is not known is 0."""

    gene_id: Keys
    taxon: Keys
    name: Keys

    @classmethod
    def of(cls, pairs: pa.Table, side: str) -> "_Side":
        gene_id = pairs[f"{side}_gene_id"].fill_null(_UNKNOWN).to_numpy()
        taxon = pairs[f"{side}_taxon"].fill_null(_UNKNOWN).to_numpy()
        return cls(gene_id, main_taxa(taxon), name_keys(pairs[f"{side}_name"]))

    @property
    def named_in_taxon(self) -> Keys:
        return paired(self.taxon, self.name)


class KnownPairs(NamedTuple):
    """Sorted keys of what some BioGRID or IntAct files hold."""

    pmids: Keys
    ids: Keys
    names: Keys
    """Pairs of names, with and without their taxa."""
    open_genes: Keys
    """A gene, and the taxon of a partner of it that could not be mapped."""
    open_taxa: Keys
    """The taxa of rows that the gene files can say nothing about."""

    @classmethod
    def load(cls, files: Sequence[Location], genes: GeneIndex, tally: Tally) -> "KnownPairs":
        mapper = _Mapper(genes.dictionary)
        tables = (rows for file in files for rows in read_curated(file, tally))
        found = [_keys_of(rows, mapper, tally) for rows in gathered(tables, _MAPPED_BYTES)]
        nothing = [np.empty(0, np.int64)] * len(cls._fields)
        return cls(*(distinct(*keys) for keys in zip(nothing, *found, strict=True)))

    def is_new(self, pairs: pa.Table) -> pa.Array:
        """For each row of pairs or of a network: false if it is curated, and null if it may be."""
        a, b = _Side.of(pairs, "a"), _Side.of(pairs, "b")
        identified = (a.gene_id != _UNKNOWN) & (b.gene_id != _UNKNOWN)
        # Names also catch a gene whose id was replaced between the releases of the two files.
        names = np.where(identified, unordered(a.named_in_taxon, b.named_in_taxon), unordered(a.name, b.name))
        curated = among(unordered(a.gene_id, b.gene_id), self.ids) | among(names, self.names)
        unsure = ~identified
        for one, other in ((a, b), (b, a)):
            for taxon in (other.taxon, np.full(len(pairs), _UNKNOWN)):
                unsure |= among(paired(one.gene_id, taxon), self.open_genes)
                unsure |= among(unordered(one.taxon, taxon), self.open_taxa)
        # A row without either taxon could be any pair at all.
        unsure |= among(unordered(*np.full((2, 1), _UNKNOWN)), self.open_taxa)
        return pa.array(~curated, mask=unsure & ~curated)


class _Mapper:
    """Gives a curated partner its gene id: by its UniProt accession, or by its symbol and taxon."""

    def __init__(self, dictionary: GeneDictionary) -> None:
        self._accessions = dictionary.accessions
        ids, taxa = dictionary.genes["gene_id"].to_numpy(), main_taxa(dictionary.taxon)
        self._by_symbol = pa.table(
            {"key": paired(taxa, name_keys(dictionary.genes["symbol"])), "gene_id": ids}
        )
        self._taxa = distinct(taxa)
        self._taxa_with_accessions = distinct(taxa[np.isin(ids, self._accessions["gene_id"])])

    def mapped(self, rows: pa.Table, side: str) -> pa.Table:
        """Rows with one side's ids filled in. A protein that several genes encode gets a row for each."""
        gene_id = f"{side}_gene_id"
        rows = rows.append_column("key", pa.array(_Side.of(rows, side).named_in_taxon))
        for key, table in ((f"{side}_accession", self._accessions), ("key", self._by_symbol)):
            sought = pc.if_else(rows[gene_id].is_null(), rows[key], None)
            if sought.null_count < len(sought):
                rows = rows.append_column("sought", sought).join(table, "sought", table.column_names[0])
                filled = pc.coalesce(rows[gene_id], rows["gene_id"])
                rows = rows.drop_columns([gene_id, "sought", "gene_id"]).append_column(gene_id, filled)
        return rows.drop_columns("key")

    def is_blind_to(self, side: _Side) -> Flags:
        """Whether the gene files had no way at all to map each partner."""
        by_symbol = np.isin(side.taxon, self._taxa) & (side.name != _NAMELESS)
        by_accession = np.isin(side.taxon, self._taxa_with_accessions)
        by_accession |= (side.taxon == _UNKNOWN) & bool(len(self._accessions))
        return (side.gene_id == _UNKNOWN) & ~by_symbol & ~by_accession


def _keys_of(rows: pa.Table, mapper: _Mapper, tally: Tally) -> KnownPairs:
    pmids = pc.list_flatten(rows["pmids"]).to_numpy()
    given, rows = len(rows), rows.filter(rows["proteins"]).drop_columns("pmids")
    tally["curated rows left out: a partner is not a protein"] += given - len(rows)
    rows = rows.append_column("row", pa.array(np.arange(len(rows))))
    rows = mapper.mapped(mapper.mapped(rows, "a"), "b")
    a, b = _Side.of(rows, "a"), _Side.of(rows, "b")
    has_a, has_b = a.gene_id != _UNKNOWN, b.gene_id != _UNKNOWN
    tally[_MAPPED] += len(distinct(rows["row"].filter(has_a & has_b)))
    tally[_UNMAPPED] += len(distinct(rows["row"].filter(~has_a | ~has_b)))
    named = (a.name != _NAMELESS) & (b.name != _NAMELESS)
    names = unordered(a.name, b.name)[named], unordered(a.named_in_taxon, b.named_in_taxon)[named]
    open_genes = paired(a.gene_id, b.taxon)[has_a & ~has_b], paired(b.gene_id, a.taxon)[has_b & ~has_a]
    blind = ~has_a & ~has_b & (mapper.is_blind_to(a) | mapper.is_blind_to(b))
    return KnownPairs(
        pmids=distinct(pmids),
        ids=distinct(unordered(a.gene_id, b.gene_id)[has_a & has_b]),
        names=distinct(*names),
        open_genes=distinct(*open_genes),
        open_taxa=distinct(unordered(a.taxon, b.taxon)[blind]),
    )

"""Reads NCBI's gene_info and HGNC's gene table."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.databases.releases import (
    ColumnLayout,
    by_titles,
    column_of,
    read_columns,
    text_of,
    whole_numbers,
)
from ppi_spark.formats.opening import UnrecognisedFileError
from ppi_spark.storage import Location

MAX_GENES = 2_000_000

_STRINGS = pa.list_(pa.string())
GENES = pa.schema(
    [
        ("gene_id", pa.int64()),
        ("taxon", pa.int32()),
        ("symbol", pa.string()),
        ("synonyms", _STRINGS),
        ("description", pa.string()),
        ("other_names", _STRINGS),
        ("accessions", _STRINGS),
        ("former_symbols", _STRINGS),
        ("xrefs", _STRINGS),
        ("coding", pa.bool_()),
        ("rna", pa.bool_()),
    ]
)
"""`coding` marks the genes of proteins, and `rna` those whose product is an RNA. `accessions` are UniProt's.

`former_symbols` are among the `synonyms` too. `xrefs` are other databases' ids, such as `ENSG00000141510`
and `HGNC:11998`. A list is never empty, but null.
"""

_GENE_INFO_COLUMNS = """
    tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene
    Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority Nomenclature_status
    Other_designations Modification_date Feature_type
"""
_GENE_INFO = {
    "gene_id": ("GeneID",),
    "taxon": ("tax_id",),
    "symbol": ("Symbol",),
    "official_symbol": ("Symbol_from_nomenclature_authority",),
    "synonyms": ("Synonyms",),
    "more_synonyms": ("LocusTag",),
    "description": ("description",),
    "official_name": ("Full_name_from_nomenclature_authority",),
    "other_names": ("Other_designations",),
    "type": ("type_of_gene",),
    "xrefs": ("dbXrefs",),
}
# The titles of the complete set, then those of HGNC's custom downloads, new and old.
_HGNC = {
    "hgnc_id": ("hgnc_id",),
    "gene_id": ("entrez_id", "NCBI Gene ID", "Entrez Gene ID", "NCBI Gene ID(supplied by NCBI)"),
    "supplied_gene_id": ("NCBI Gene ID(supplied by NCBI)", "Entrez Gene ID(supplied by NCBI)"),
    "symbol": ("symbol", "Approved symbol"),
    "synonyms": ("alias_symbol", "Alias symbols", "Synonyms"),
    "former_symbols": ("prev_symbol", "Previous symbols"),
    "xrefs": ("ensembl_gene_id", "Ensembl gene ID", "Ensembl ID(supplied by Ensembl)"),
    "description": ("name", "Approved name"),
    "other_names": ("alias_name", "Alias names", "Name Synonyms"),
    "more_other_names": ("prev_name", "Previous name", "Previous Names"),
    "accessions": ("uniprot_ids", "UniProt ID(supplied by UniProt)"),
    "type": ("locus_group",),
    "status": ("status",),
}
_HGNC_TAXON = "9606"
# gene_info names the database before each id. A bare number, as in `MIM:191170`, keeps it.
_DATABASE = r"[^|:]+:([A-Za-z][^|]*)"
# Files that were joined end to end repeat their header.
_NO_SYMBOLS = pa.array(["newentry", "symbol", "approved symbol", ""])


def read_genes(location: Location) -> pa.Table:
    """The GENES of a file, without placeholders, regions, and entries withdrawn or with no NCBI Gene id."""
    tables, count = [], 0
    try:
        for rows in read_columns(location, gene_layout, ["GeneID", "hgnc_id"]):
            tables.append(_genes(rows, location))
            if (count := count + len(tables[-1])) > MAX_GENES:
                raise InputError(
                    f"{location}: is over the limit of {MAX_GENES:,} genes; use one file for each species"
                )
    except UnrecognisedFileError:
        raise InputError(
            f"{location}: --genes takes an NCBI gene_info or HGNC file, or another that `ppi-spark "
            "download-genes` fetches. For a list of gene symbols, use --among or --partners-of"
        ) from None
    if not count:
        raise InputError(f"{location}: holds no gene with an NCBI Gene id")
    return joined(tables, GENES)


def gene_layout(cells: list[str]) -> ColumnLayout | None:
    # A species that has no file of its own is cut out of NCBI's whole file, and the header is lost.
    titles = _GENE_INFO_COLUMNS.split()
    is_row = len(cells) == len(titles) and cells[0].isdecimal() and cells[1].isdecimal()
    if gene_info := by_titles(titles if is_row else cells, _GENE_INFO, ["gene_id", "taxon", "symbol"]):
        return gene_info._replace(has_header=not is_row)
    # MGI's orthologues have HGNC's columns too, and their genes are not all human.
    if re.search("taxon|organism|species", "\t".join(cells), re.IGNORECASE):
        return None
    return by_titles(cells, _HGNC, ["hgnc_id", "gene_id", "symbol"])


def _genes(rows: pa.Table, location: Location) -> pa.Table:
    gene_id = pc.coalesce(rows["gene_id"], column_of(rows, "supplied_gene_id"))
    is_gene = np.asarray(gene_id.is_valid())
    is_gene = is_gene & ~np.asarray(pc.is_in(pc.ascii_lower(text_of(rows, "symbol")), _NO_SYMBOLS))
    is_gene &= ~np.asarray(pc.equal(text_of(rows, "type"), "biological-region"))
    is_gene &= ~np.asarray(pc.ends_with(text_of(rows, "status"), "Withdrawn"))
    rows = rows.filter(is_gene)
    column = partial(column_of, rows)

    # NCBI's own symbol for MT-CO2 is COX2, which in papers means another gene.
    symbol = pc.coalesce(column("official_symbol"), rows["symbol"])
    synonyms = (
        column("synonyms"),
        column("more_synonyms"),
        column("former_symbols"),
        _unless(rows["symbol"], symbol),
    )
    names = (
        column("other_names"),
        column("more_other_names"),
        _unless(column("official_name"), column("description")),
    )
    # HGNC's custom downloads put commas between symbols, and between names in quotes.
    comma, quoted_comma = (", ", '", "') if "hgnc_id" in rows.column_names else (None, None)
    columns = [
        whole_numbers(gene_id.filter(is_gene), location),
        whole_numbers(text_of(rows, "taxon", _HGNC_TAXON), location),
        symbol,
        _items(synonyms, comma),
        text_of(rows, "description"),
        _items(names, quoted_comma),
        _items([column("accessions")], comma),
        _items([column("former_symbols")], comma),
        _items([column("hgnc_id"), pc.replace_substring_regex(column("xrefs"), _DATABASE, r"\1")], None),
        pc.starts_with(text_of(rows, "type", "protein"), "protein"),
        pc.ends_with(text_of(rows, "type"), "RNA"),
    ]
    try:
        return pa.table(columns, names=GENES.names).cast(GENES)
    except pa.ArrowInvalid:
        raise InputError(f"{location}: {pc.max(columns[1])} is too large for a taxon id") from None


def _unless(text: pa.ChunkedArray, same: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.equal(text, same).fill_null(False), None, text)


def _items(cells: Sequence[pa.ChunkedArray], separator: str | None) -> pa.ChunkedArray:
    """For each row, all that some cells list between bars or the other separator, or null."""
    text = cells[0]
    for more in cells[1:]:
        text = pc.coalesce(pc.binary_join_element_wise(text, more, "|"), text, more)
    return pc.split_pattern(pc.replace_substring(text, separator, "|") if separator else text, "|")

"""Reads what other databases say of genes: UniProt's accessions, MGI's orthologues, and article counts."""

import re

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
from ppi_spark.storage import Location

ACCESSIONS = pa.schema([("accession", pa.string()), ("gene_id", pa.int64()), ("reviewed", pa.bool_())])
"""`reviewed` marks Swiss-Prot's entries. It is null where the file does not tell."""
ORTHOLOGUES = pa.schema(
    [("group", pa.int64()), ("taxon", pa.int32()), ("gene_id", pa.int64()), ("symbol", pa.string())]
)
ARTICLE_COUNTS = pa.schema([("gene_id", pa.int64()), ("articles", pa.int64())])

_GENE_ID = "GeneID", "entrez", "entrez_id", "EntrezGene ID", "Cross-reference (GeneID)"
_ACCESSIONS = {
    "accession": ("Entry", "uniprot", "UniProtKB-AC", "accession"),
    "gene_id": _GENE_ID,
    "reviewed": ("Reviewed", "Status"),
}
_ORTHOLOGUES = {
    "group": ("DB Class Key", "HomoloGene ID"),
    "taxon": ("NCBI Taxon ID",),
    "gene_id": _GENE_ID,
    "symbol": ("Symbol",),
}
_ARTICLE_COUNTS = {"gene_id": _GENE_ID, "articles": ("articles",)}
# UniProt's `idmapping_selected.tab` has no header. A row starts with the accession and the entry's name.
_SELECTED_START = re.compile(r"[A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{4})?\t[A-Z\d]+_[A-Z\d]+\t")
_SELECTED = ColumnLayout({"accession": 0, "entry_name": 1, "gene_id": 2}, has_header=False)


def accession_layout(cells: list[str]) -> ColumnLayout | None:
    if _SELECTED_START.match("\t".join(cells)):
        return _SELECTED
    return by_titles(cells, _ACCESSIONS, ["accession", "gene_id"])


def orthologue_layout(cells: list[str]) -> ColumnLayout | None:
    return by_titles(cells, _ORTHOLOGUES, _ORTHOLOGUES)


def read_accessions(location: Location) -> pa.Table:
    """The ACCESSIONS of a table from UniProt's site, of `idmapping_selected.tab`, or of two such columns."""
    tables = []
    for listed in read_columns(location, accession_layout, _ACCESSIONS["accession"]):
        rows = listed.filter(listed["accession"].is_valid())
        reviewed = pc.starts_with(column_of(rows, "reviewed"), "reviewed", ignore_case=True)
        if "entry_name" in rows.column_names:
            # An entry that is not reviewed is named after its accession.
            stem = pc.replace_substring_regex(text_of(rows, "entry_name"), "_.*", "")
            reviewed = pc.not_equal(stem, rows["accession"])
        ids = pc.split_pattern_regex(pc.utf8_trim(rows["gene_id"], "; "), "; *")
        row, gene_id = pc.list_parent_indices(ids), whole_numbers(pc.list_flatten(ids), location)
        tables.append(pa.table([rows["accession"].take(row), gene_id, reviewed.take(row)], schema=ACCESSIONS))
    return _filled(joined(tables, ACCESSIONS), location)


def read_orthologues(location: Location) -> pa.Table:
    """The ORTHOLOGUES of MGI's report. A gene may be in several groups."""
    rows = pa.concat_tables(read_columns(location, orthologue_layout, _ORTHOLOGUES["group"])).drop_null()
    numbers = [whole_numbers(rows[name], location) for name in ORTHOLOGUES.names[:-1]]
    return _filled(pa.table([*numbers, rows["symbol"]], schema=ORTHOLOGUES), location)


def read_article_counts(location: Location) -> pa.Table:
    """The ARTICLE_COUNTS of a table with the columns `entrez` and `articles`."""
    tables = read_columns(
        location, lambda cells: by_titles(cells, _ARTICLE_COUNTS, _ARTICLE_COUNTS), _GENE_ID
    )
    rows = pa.concat_tables(tables).drop_null()
    numbers = [whole_numbers(rows[name], location) for name in ARTICLE_COUNTS.names]
    return _filled(pa.table(numbers, schema=ARTICLE_COUNTS), location)


def _filled(table: pa.Table, location: Location) -> pa.Table:
    if not len(table):
        raise InputError(f"{location}: holds no row with an NCBI Gene id")
    return table

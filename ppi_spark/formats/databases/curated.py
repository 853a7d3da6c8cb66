"""Reads the physical interactions in BioGRID's tab2 and tab3 files, and in PSI-MITAB 2.5 to 2.8."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Ids, distinct
from ppi_spark.errors import InputError
from ppi_spark.formats.databases.evidence import OWN_IDS, PREDICTION, biogrid_objection, mitab_objection
from ppi_spark.formats.databases.releases import (
    ColumnLayout,
    by_titles,
    find_start,
    read_columns,
    text_of,
    whole_numbers,
)
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import for_both
from ppi_spark.formats.opening import UnrecognisedFileError
from ppi_spark.formats.tables.columns import column_key, extracted
from ppi_spark.storage import Location

_PARTNER = pa.schema(
    [("gene_id", pa.int64()), ("accession", pa.string()), ("name", pa.string()), ("taxon", pa.int64())]
)
CURATED = pa.schema([*for_both(_PARTNER), ("proteins", pa.bool_()), ("pmids", pa.list_(pa.int64()))])
"""`accession` is UniProt's, less any isoform. `proteins` is false if a partner is none, or is absent."""

_BIOGRID_PARTNER = {
    "gene_id": "Entrez Gene Interactor",
    "accession": "SWISS-PROT Accessions Interactor",
    "name": "Official Symbol Interactor",
    "taxon": "Organism ID Interactor",
}
_BIOGRID = {
    **{
        f"{side}_{name}": (f"{title} {side}", f"{title.replace(' ID', '')} {side}")
        for side in "ab"
        for name, title in _BIOGRID_PARTNER.items()
    },
    "method": ("Experimental System",),
    "type": ("Experimental System Type",),
    "publications": ("Publication Source", "Pubmed ID"),
}
_MITAB = {
    **{"a_ids": 0, "b_ids": 1, "a_other_ids": 2, "b_other_ids": 3, "a_aliases": 4, "b_aliases": 5},
    **{"method": 6, "publications": 8, "a_taxa": 9, "b_taxa": 10, "type": 11, "id": 13},
    **{"a_molecule": 20, "b_molecule": 21, "negative": 35},
}
_MITAB_COLUMNS = 15
_MITAB_TITLES = ("ID(s) interactor A", "ID Interactor A", "uidA", "Unique identifier for interactor A")
_MITAB_ROW = re.compile(r'[^:\t]+:[^\t]+(\t[^\t]*){8}(\t"?(taxid:[^\t]+|-"?)){2}\t')

_NOT_PROTEIN_ID = r"^(chebi|chembl|pubchem|drugbank|rnacentral|complex portal)|^$"
# A protein, a peptide, an unknown participant or an antibody. MITAB 2.5 has no such column.
_PROTEIN_MOLECULE = r"MI:032[679]|MI:2440|^$"


def is_curated(head: bytes) -> bool:
    return find_start(head, _layout) is not None


def physical_pmids(location: Location, tally: Tally) -> Ids:
    """The articles that the file cites for a physical interaction, sorted."""
    pmids = [np.empty(0, np.int64)]
    for rows in read_curated(location, tally):
        pmids.append(pc.unique(pc.list_flatten(rows["pmids"])).to_numpy())
        tally["curated rows with no PMID"] += int(np.sum(pc.list_value_length(rows["pmids"]).to_numpy() == 0))
    return distinct(*pmids)


def read_curated(location: Location, tally: Tally) -> Iterator[pa.Table]:
    """Tables of CURATED rows. Those that show no physical interaction are counted and left out."""
    count = 0
    try:
        for rows in read_columns(location, _layout, ["Entrez Gene Interactor A", *_MITAB_TITLES]):
            count += len(rows)
            yield _curated(_physical(rows, tally), location)
    except UnrecognisedFileError:
        raise InputError(f"{location}: is neither a BioGRID tab2 or tab3 file nor PSI-MITAB") from None
    if not count:
        raise InputError(f"{location}: has a header and no rows, which would make every pair look new")


def _physical(rows: pa.Table, tally: Tally) -> pa.Table:
    objection = mitab_objection if _is_mitab(rows) else biogrid_objection
    # A release has few distinct pairs of type and method, so each is judged once.
    terms = pc.binary_join_element_wise(text_of(rows, "type"), text_of(rows, "method"), "\t")
    kinds = pc.unique(terms)
    reasons = pa.array([objection(*kind.split("\t", 1)) for kind in kinds.to_pylist()], pa.string())
    negative = pc.if_else(_matches(text_of(rows, "negative"), "^true$"), "negative result", None)
    drafted = pc.if_else(pc.starts_with(text_of(rows, "id"), OWN_IDS), PREDICTION, None)
    reasons = pc.coalesce(reasons.take(pc.index_in(terms, kinds)), negative, drafted)
    for counted in pc.value_counts(reasons.drop_null()).to_pylist():
        tally[f"curated rows left out: {counted['values']}"] += counted["counts"]
    return rows.filter(reasons.is_null())


def _is_mitab(rows: pa.Table) -> bool:
    return "a_ids" in rows.column_names


def _layout(cells: list[str]) -> ColumnLayout | None:
    if len(cells) >= _MITAB_COLUMNS:
        has_header = column_key(cells[0]) in map(column_key, _MITAB_TITLES)
        if has_header or _MITAB_ROW.match("\t".join(cells)):
            return ColumnLayout({name: at for name, at in _MITAB.items() if at < len(cells)}, has_header)
    return by_titles(cells, _BIOGRID, ["a_gene_id", "b_gene_id", "type"])


def _curated(rows: pa.Table, location: Location) -> pa.Table:
    if _is_mitab(rows):
        partners = [*_mitab_partner(rows, "a"), *_mitab_partner(rows, "b")]
        proteins = _is_mitab_protein(rows, "a") & _is_mitab_protein(rows, "b")
    else:
        partners = [*_biogrid_partner(rows, "a", location), *_biogrid_partner(rows, "b", location)]
        # BioGRID counts "Protein-RNA" and "Affinity Capture-RNA" as physical, and names the RNA by its gene.
        proteins = ~_matches(text_of(rows, "method"), "-RNA$")
    return pa.table([*partners, proteins, _pmids(rows)], names=CURATED.names).cast(CURATED)


def _pmids(rows: pa.Table) -> pa.Array:
    cited = pc.split_pattern(_unquoted(rows, "publications"), "|").combine_chunks()
    pmids = _found(cited.values, r"^(?:pubmed:)?(?P<value>[1-9]\d{0,8})(?:\.0)?(?:\(|$)").cast(pa.int64())
    offsets = np.append(0, np.cumsum(pmids.is_valid()))[cited.offsets].astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pmids.drop_null())


def _is_mitab_protein(rows: pa.Table, side: str) -> Flags:
    by_type = _matches(text_of(rows, f"{side}_molecule"), _PROTEIN_MOLECULE)
    return by_type & ~_matches(text_of(rows, f"{side}_ids"), _NOT_PROTEIN_ID)


def _biogrid_partner(rows: pa.Table, side: str, location: Location) -> list[pa.ChunkedArray]:
    ids = (text_of(rows, f"{side}_{name}", "0") for name in ("gene_id", "taxon"))
    gene_id, taxon = (pc.if_else(pc.equal(text, "0"), None, whole_numbers(text, location)) for text in ids)
    accession = _found(text_of(rows, f"{side}_accession"), r"^(?P<value>\w+)")
    return [gene_id, accession, text_of(rows, f"{side}_name"), taxon]


def _mitab_partner(rows: pa.Table, side: str) -> list[pa.ChunkedArray]:
    ids = pc.binary_join_element_wise(
        _unquoted(rows, f"{side}_ids"), _unquoted(rows, f"{side}_other_ids"), "|"
    )
    # IntAct marks the symbol among its aliases. BioGRID gives it as the first other id.
    name = pc.coalesce(
        _found(_unquoted(rows, f"{side}_aliases"), r":(?P<value>[^|:]+)\(gene name\)"),
        _found(ids, r"locuslink:(?P<value>\d*[^\d|(][^|]*)"),
        _found(ids, r"^unknown:(?P<value>[^|]+)"),
    )
    return [
        _found(ids, r"(?:locuslink|entrez ?gene):(?P<value>\d{1,18})(?:[|(]|$)"),
        _found(ids, r"(?:uniprotkb|uniprot/swiss-prot):(?P<value>[A-Z]\d[A-Z\d]{4,8})\b"),
        name,
        _found(_unquoted(rows, f"{side}_taxa"), r"taxid:(?P<value>\d{1,9})"),
    ]


def _unquoted(rows: pa.Table, name: str) -> pa.ChunkedArray:
    """A MITAB field reads `database:value(description)`, and any of the three may stand in quotes."""
    return pc.replace_substring(text_of(rows, name), '"', "")


def _found(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return extracted(text, f"(?i){pattern}")


def _matches(text: pa.ChunkedArray, pattern: str) -> Flags:
    return pc.match_substring_regex(text, pattern, ignore_case=True).to_numpy(zero_copy_only=False)

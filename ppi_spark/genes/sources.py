"""The files that `download-genes` fetches for a species, and where it keeps them."""

from typing import Literal, NamedTuple

from ppi_spark.errors import InputError
from ppi_spark.storage import Location

SiteName = Literal["ncbi", "hgnc", "uniprot", "famplex", "mgi"]

URLS: dict[SiteName, str] = {
    "ncbi": "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO",
    "hgnc": "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt",
    "uniprot": "https://rest.uniprot.org/uniprotkb/stream",
    "famplex": "https://raw.githubusercontent.com/sorgerlab/famplex/master",
    "mgi": "https://www.informatics.jax.org/downloads/reports/HOM_AllOrganism.rpt",
}

# UniProt files E. coli under the strain K-12, and rice under japonica.
_UNIPROT_TAXA = {"e-coli": 83333, "rice": 39947}
_UNIPROT_QUERY = "?query=organism_id:{}&fields=accession,reviewed,xref_geneid&format=tsv&compressed=true"


class GeneSource(NamedTuple):
    name: str
    """Of the file that is kept."""
    kind: str
    """The table of GeneData that it holds."""
    site: SiteName
    path: str = ""
    """What follows the site's URL."""


_HGNC = GeneSource("hgnc_complete_set.txt", "genes", "hgnc")
_FOR_EVERY_SPECIES = (
    GeneSource("famplex_grounding_map.csv", "groundings", "famplex", "/grounding_map.csv"),
    GeneSource("famplex_relations.csv", "relations", "famplex", "/relations.csv"),
    GeneSource("HOM_AllOrganism.rpt", "orthologues", "mgi"),
)


def data_folder() -> Location:
    from platformdirs import user_data_path

    return Location.parse(user_data_path("ppi-spark", appauthor=False) / "genes")


def sources_of(species: str) -> list[GeneSource]:
    """The files of a species or of `hgnc`. The first is its table of genes, which the others add to."""
    from ppi_spark.genes.organisms import HUMAN, ORGANISMS, organism_of, parse_taxon

    if species.lower() == "hgnc":
        return [_HGNC, *_FOR_EVERY_SPECIES]
    organism = organism_of(parse_taxon(species))
    if not (organism and organism.gene_info):
        listed = ", ".join(one.name for one in ORGANISMS if one.gene_info)
        raise InputError(f"no file is known for {species}, only for {listed}; look in {URLS['ncbi']}")
    latin, taxon = organism.gene_info.rpartition("/")[2], organism.taxa[0]
    query = _UNIPROT_QUERY.format(_UNIPROT_TAXA.get(organism.name, taxon))
    return [
        GeneSource(f"{latin}.gene_info.gz", "genes", "ncbi", f"/{organism.gene_info}.gene_info.gz"),
        GeneSource(f"{latin}.uniprot.tsv.gz", "accessions", "uniprot", query),
        *([_HGNC] if taxon == HUMAN else []),
        *_FOR_EVERY_SPECIES,
    ]


def is_source_name(name: str) -> bool:
    try:
        return bool(sources_of(name))
    except InputError:
        return False


def downloaded_files(species: str, folder: Location) -> list[Location]:
    genes, *others = (folder / source.name for source in sources_of(species))
    if not genes.exists():
        raise InputError(f"--genes {species}: not downloaded yet; run `ppi-spark download-genes {species}`")
    return [genes, *(file for file in others if file.exists())]

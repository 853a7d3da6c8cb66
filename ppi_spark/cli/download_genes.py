"""`ppi-spark download-genes`."""

import shlex
from typing import Annotated, Any

from typer import Argument, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Overwrite
from ppi_spark.storage import Location


def _mirror(what: str) -> Any:
    return Option(metavar="URL", help=f"A mirror of {what}.")


def download_genes(
    species: Annotated[
        list[str] | None,
        Argument(metavar="SPECIES...", help="Such as human, mouse, yeast or 7227, or hgnc. Default: human."),
    ] = None,
    out: Annotated[
        str | None, Option(metavar="FOLDER", help="Default: your data folder, where `--genes human` looks.")
    ] = None,
    overwrite: Overwrite = False,
    ncbi_url: Annotated[
        str | None,
        _mirror("NCBI's GENE_INFO folder. With any mirror, a site with none gives only tables of genes"),
    ] = None,
    hgnc_url: Annotated[str | None, _mirror("HGNC's complete set")] = None,
    uniprot_url: Annotated[str | None, _mirror("UniProt's `uniprotkb/stream`")] = None,
    famplex_url: Annotated[str | None, _mirror("FamPlex's folder")] = None,
    mgi_url: Annotated[str | None, _mirror("MGI's HOM_AllOrganism.rpt")] = None,
    retries: Annotated[int, Option(min=0, help="Further tries of a request.")] = 5,
) -> None:
    """Download genes, accessions, families and orthologues for --genes. Files that are there are kept."""
    from ppi_spark.formats.documents import Tally
    from ppi_spark.genes.downloading import download_sources
    from ppi_spark.genes.sources import URLS, SiteName, data_folder, sources_of

    given: dict[SiteName, str | None] = {
        "ncbi": ncbi_url,
        "hgnc": hgnc_url,
        "uniprot": uniprot_url,
        "famplex": famplex_url,
        "mgi": mgi_url,
    }
    asked = [sources_of(name) for name in species or ["human", "hgnc"]]
    # A species' first source is its table of genes, without which its other files are of no use.
    tables = dict.fromkeys(sources[0] for sources in asked)
    wanted = dict.fromkeys([*tables, *(source for sources in asked for source in sources)])
    # Whoever needs a mirror of one site probably cannot reach the others either.
    sources = [
        source for source in wanted if source in tables or given[source.site] or not any(given.values())
    ]
    tally = Tally(f"files not fetched: give --{one.site}-url" for one in wanted if one not in sources)
    folder = Location.parse(out) if out else data_folder()
    urls = {site: url or URLS[site] for site, url in given.items()}
    download_sources(sources, urls, folder, overwrite, retries, tally)
    summary(f"Gene files are ready in {folder}. Give a command these options", tally)
    names = [str(folder / source.name) for source in sources] if out else species or ["human"]
    print(" ".join(f"--genes {shlex.quote(name)}" for name in names))

"""`ppi-spark download-genes`."""

import shlex
import tempfile
from typing import Annotated

from typer import Argument, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import OutFolder, Overwrite
from ppi_spark.errors import DownloadError, InputError
from ppi_spark.storage import Location

NCBI_URL = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO"
HGNC_URL = "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"


def download_genes(
    species: Annotated[
        list[str] | None,
        Argument(
            metavar="SPECIES...",
            help="Such as human, mouse, yeast or 7227, or hgnc. Default: human and hgnc.",
        ),
    ] = None,
    out: OutFolder = "genes",
    overwrite: Overwrite = False,
    ncbi_url: Annotated[str, Option(metavar="URL", help="NCBI's GENE_INFO folder, or a mirror.")] = NCBI_URL,
    hgnc_url: Annotated[str, Option(metavar="URL", help="HGNC's complete set, or a copy.")] = HGNC_URL,
    retries: Annotated[int, Option(min=0, help="Further tries of a request.")] = 5,
) -> None:
    """Download the gene files that --genes takes. Those that are there already are kept."""
    from ppi_spark.download import Downloader, public_url
    from ppi_spark.formats.databases.gene_files import read_genes

    urls = [
        hgnc_url if name.lower() == "hgnc" else _gene_info_url(name, ncbi_url)
        for name in species or ["human", "hgnc"]
    ]
    files = {url: Location.parse(out) / public_url(url).rpartition("/")[2] for url in urls}
    missing = {url: file for url, file in files.items() if overwrite or not file.exists()}
    counts = {"files that were there already; --overwrite renews them": len(files) - len(missing)}
    with Downloader(retries) as downloader, tempfile.TemporaryDirectory(prefix="ppi-spark-") as scratch:
        for url, file in missing.items():
            # Neither site gives a checksum, so a file is read through before it replaces anything.
            fetched = Location.parse(scratch) / file.name
            downloader.save(url, fetched)
            try:
                counts[f"genes in {file.name}"] = len(read_genes(fetched))
            except InputError:
                raise DownloadError(
                    f"{public_url(url)}: what the server sent is not a whole gene file"
                ) from None
            file.write_bytes(fetched.read_bytes())
    summary("Gene files are ready. Give a command these options", counts)
    print(" ".join(f"--genes {shlex.quote(str(file))}" for file in files.values()))


def _gene_info_url(species: str, folder: str) -> str:
    from ppi_spark.genes.organisms import ORGANISMS, organism_of, parse_taxon

    organism = organism_of(parse_taxon(species))
    if not (organism and organism.gene_info):
        listed = ", ".join(one.name for one in ORGANISMS if one.gene_info)
        raise InputError(f"no file is known for {species}, only for {listed}; look in {NCBI_URL}")
    return f"{folder.rstrip('/')}/{organism.gene_info}.gene_info.gz"

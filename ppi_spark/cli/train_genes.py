"""`ppi-spark train genes`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Genes, OutFolder, Overwrite, Taxon
from ppi_spark.cli.places import locations
from ppi_spark.storage import claim_output


def train_genes(
    corpora: Annotated[
        list[str],
        Argument(metavar="CORPUS...", help="PubTator or BioC files whose genes have NCBI Gene ids."),
    ],
    *,
    out: OutFolder,
    genes: Genes = None,
    taxon: Taxon = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="CORPUS", help="Leave out the articles of this test set. Repeat it for several."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the weights that pick a gene id for a name. To use them, add their folder to --genes."""
    from ppi_spark.formats.documents import Tally
    from ppi_spark.genes.from_files import build_gene_choice

    if not genes:
        raise BadParameter("give --genes")
    target, tally = claim_output(out, overwrite), Tally()
    build_gene_choice(locations(corpora), locations(exclude), locations(genes), taxon, tally).save(target)
    summary(f"Wrote the weights to {target}", tally)

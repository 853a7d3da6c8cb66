"""`ppi-spark train genes`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Genes, OutFolder, Overwrite, Taxon
from ppi_spark.cli.places import locations, optional_location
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
    article_counts: Annotated[
        str | None,
        Option(metavar="FILE", help="A table of `entrez` and `articles`. Default: the shipped counts."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the model that picks a gene id for a name. To use it, add its folder to --genes."""
    from ppi_spark.formats.documents import Tally
    from ppi_spark.genes.files import find_gene_files
    from ppi_spark.genes.training import GeneSources, train_gene_model

    if not genes:
        raise BadParameter("give --genes")
    target, tally = claim_output(out, overwrite), Tally()
    sources = GeneSources(
        locations(corpora), find_gene_files(genes), locations(exclude), optional_location(article_counts)
    )
    train_gene_model(sources, taxon, tally).save(target)
    summary(f"Wrote the model to {target}", tally)

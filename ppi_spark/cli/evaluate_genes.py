"""`ppi-spark evaluate genes`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.options import Genes, Overwrite, ReportFolder, Taxon
from ppi_spark.cli.places import locations, optional_location, optional_output


def evaluate_genes(
    corpora: Annotated[
        list[str],
        Argument(metavar="CORPUS...", help="PubTator or BioC files whose genes have NCBI Gene ids."),
    ],
    genes: Genes = None,
    taxon: Taxon = None,
    tagger: Annotated[
        str | None, Option(metavar="FOLDER", help="A tagger to use instead of the shipped one.")
    ] = None,
    include_seen: Annotated[
        bool, Option("--include-seen", help="Also count the articles that the models were trained on.")
    ] = False,
    out: ReportFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure the gene ids found in each article's raw text, for each species of the gene files."""
    from ppi_spark.formats.reading import read_annotated
    from ppi_spark.genes.evaluation import genes_report
    from ppi_spark.genes.files import find_gene_files
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.tagging.tagger import Tagger

    if not genes:
        raise BadParameter("give --genes")
    folder = optional_output(out, overwrite)
    models = GeneIndex.load(find_gene_files(genes), taxon), Tagger.load(optional_location(tagger))
    report = genes_report(
        [(file.name, read_annotated(file)) for file in locations(corpora)], *models, include_seen
    )
    report.show()
    if folder:
        report.write(folder)

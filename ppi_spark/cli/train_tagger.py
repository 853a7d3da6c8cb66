"""`ppi-spark train tagger`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Genes, OutFolder, Overwrite
from ppi_spark.cli.places import locations, optional_location
from ppi_spark.storage import claim_output

_FILES = "Repeat it for several."


def train_tagger(
    corpora: Annotated[
        list[str],
        Argument(
            metavar="CORPUS...",
            help="IOB, word-and-tag, CoNLL-U, JSONL, PubTator or BioC files; standoff folders.",
        ),
    ],
    *,
    out: OutFolder,
    auxiliary: Annotated[
        list[str] | None,
        Option(metavar="CORPUS", help=f"Learn from this too, but not its conventions. {_FILES}"),
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="CORPUS", help=f"Leave out the documents of this test set. {_FILES}")
    ] = None,
    base: Annotated[
        str | None,
        Option(
            metavar="FOLDER", help="The tagger that gives word classes and untrained heads. Default: shipped."
        ),
    ] = None,
    unlabelled: Annotated[
        list[str] | None,
        Option(metavar="FILE", help=f"Start from nothing, with word classes from these articles. {_FILES}"),
    ] = None,
    genes: Genes = None,
    seed: Annotated[int, Option(min=0, help="Seeds the order of sentences, and the clustering.")] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train parts of speech, the five entity types, gene names or partners: each that a corpus labels."""
    from ppi_spark.formats.documents import Tally
    from ppi_spark.genes.files import find_gene_files, gene_tables
    from ppi_spark.tagging.training.from_files import TaggerSources, build_tagger

    if unlabelled and base:
        raise BadParameter("--unlabelled starts from nothing, so it takes no --base")
    target, tally = claim_output(out, overwrite), Tally()
    files = (
        *map(locations, (corpora, auxiliary, exclude, unlabelled)),
        gene_tables(find_gene_files(genes or [])),
    )
    build_tagger(TaggerSources(*files), optional_location(base), tally, seed).save(target)
    summary(f"Wrote a tagger to {target}", tally)

"""`ppi-spark tag`."""

from typer import BadParameter

from ppi_spark.cli.console import wrote
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Files, Genes, Model, OptionalStore, Out, Overwrite, Taxon
from ppi_spark.cli.places import locations, optional_location, optional_output


def tag(
    files: Files = None,
    *,
    out: Out = None,
    store: OptionalStore = None,
    model: Model = None,
    genes: Genes = None,
    taxon: Taxon = None,
    overwrite: Overwrite = False,
    filters: FilterOptions,
) -> None:
    """Find proteins, DNA, RNA, cell lines and cell types, with their offsets.

    With --genes, find genes, families and complexes instead, with their ids.
    --store only supplies missing abstracts.
    """
    from ppi_spark.formats.documents import Tally
    from ppi_spark.formats.writing import ANNOTATION_SUFFIXES, output_suffix, write_annotations
    from ppi_spark.genes.files import find_gene_files
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pipeline.inputs import load_documents
    from ppi_spark.pipeline.tag import tag_documents
    from ppi_spark.tagging.tagger import Tagger

    tally, wanted = Tally(), filters.filters()
    if not files:
        raise BadParameter("give files of articles")
    if taxon and not genes:
        raise BadParameter("--taxon needs --genes")
    if wanted.min_score is not None:
        raise BadParameter(
            "mentions have no score, so min-score cannot apply, as a flag or from a settings file; "
            "run `score --min-score` first, and tag its output"
        )
    target = optional_output(out, overwrite)
    output_suffix(target, ANNOTATION_SUFFIXES)
    tagger = Tagger.load(optional_location(model))
    index = GeneIndex.load(find_gene_files(genes), taxon) if genes else None
    documents = load_documents(locations(files), tally, optional_location(store), wanted)
    mentions = tag_documents(documents, tagger, index)
    written = write_annotations([(documents, mentions)], mentions.schema, target)
    wrote(f"{written:,} mentions in {len(documents):,} articles", target, tally)

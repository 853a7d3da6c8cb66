"""`ppi-spark methods`."""

from typer import BadParameter

from ppi_spark.cli.console import wrote
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Files, OptionalStore, Out, Overwrite
from ppi_spark.cli.places import locations, optional_location, optional_output


def methods(
    files: Files = None,
    *,
    out: Out = None,
    store: OptionalStore = None,
    overwrite: Overwrite = False,
    filters: FilterOptions,
) -> None:
    """Find the methods with which each article detects interactions, as PSI-MI terms, each with its sentence.

    It reads abstracts, and full texts in JATS or BioC. --store only supplies missing abstracts.
    """
    from ppi_spark.formats.documents import Tally
    from ppi_spark.formats.interactions import METHODS
    from ppi_spark.formats.writing import TABLE_SUFFIXES, output_suffix, write_tables
    from ppi_spark.methods.detection import methods_of
    from ppi_spark.pipeline.inputs import load_articles

    tally, wanted = Tally(), filters.filters()
    if not files:
        raise BadParameter("give files of articles; `export methods` writes those of a store")
    if wanted.min_score is not None:
        raise BadParameter(
            "methods have no score, so min-score cannot apply, as a flag or from a settings file"
        )
    target = optional_output(out, overwrite)
    output_suffix(target, (*TABLE_SUFFIXES, ".json"))
    batches = load_articles(locations(files), tally, optional_location(store), wanted.of_articles)
    written = write_tables((methods_of(batch, wanted.methods, tally) for batch in batches), METHODS, target)
    wrote(f"{written:,} detection methods", target, tally)

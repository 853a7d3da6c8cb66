"""`ppi-spark export network`."""

from typing import Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import note_bare_names, wrote
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Engine, Files, Genes, Known, Model, OptionalStore, Out, Overwrite, Taxon
from ppi_spark.cli.places import locations, open_snapshot, optional_location, optional_output
from ppi_spark.cli.questions import QuestionOptions


def export_network(
    files: Files = None,
    *,
    out: Out = None,
    store: OptionalStore = None,
    genes: Genes = None,
    taxon: Taxon = None,
    model: Model = None,
    known: Known = None,
    min_articles: Annotated[int, Option(min=1, help="Leave out pairs that fewer articles report.")] = 1,
    orthologues: Annotated[
        bool, Option("--orthologues", help="Merge a pair's human, mouse and rat forms into one row.")
    ] = False,
    hedged: Annotated[
        bool, Option("--hedged", help="Keep the pairs that articles only ask about or suppose.")
    ] = False,
    accepted: Annotated[
        bool, Option("--accepted", help="Only the store's pairs that curators have accepted or corrected.")
    ] = False,
    overwrite: Overwrite = False,
    asked: QuestionOptions,
    filters: FilterOptions,
    engine: Engine,
) -> None:
    """Write one row for each pair of genes, best first: as a table, a page (.html), .mitab or .graphml.

    Files are read here with no Java. With --store alone, the store's pairs are merged. --min-score goes by
    each sentence's score. --known adds the column `new`. MITAB has a row for each article, pair and method.
    """
    from ppi_spark.pipeline.inputs import load_articles
    from ppi_spark.pipeline.models import ModelOptions, Models
    from ppi_spark.pipeline.network import Network, network_suffix
    from ppi_spark.pipeline.network_page import documents_page, store_page, write_page

    target, root = optional_output(out, overwrite), optional_location(store)
    page = target if network_suffix(target) == ".html" else None
    if not (files or root):
        raise BadParameter("give files of articles, or --store")
    if accepted and files:
        raise BadParameter("--accepted needs --store, and no files")
    snapshot = open_snapshot(root) if root and not files else None
    models = Models(ModelOptions(pair_model=model, genes=genes, taxon=taxon), snapshot)
    search = asked.search(models, filters.filters(), overwrite)
    network = Network(search, locations(known), min_articles, orthologues, hedged, accepted)
    if snapshot:
        with engine.runner_to_export(snapshot) as runner:
            if page:
                written = write_page(store_page(network, snapshot, runner), page)
            else:
                written = network.write(network.stored_pairs(snapshot, runner), target)
    else:
        articles = load_articles(locations(files), search.tally, root, search.filters.of_articles)
        if page:
            written = write_page(documents_page(network, articles), page)
        else:
            written = network.write(map(network.pairs_in, articles), target)
    wrote(f"{written:,} gene pairs", target, search.tally)
    asked.report(search)
    note_bare_names(models)

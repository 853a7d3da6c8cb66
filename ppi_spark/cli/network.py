"""`ppi-spark export network`."""

from functools import partial
from typing import Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import summary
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
    overwrite: Overwrite = False,
    asked: QuestionOptions,
    filters: FilterOptions,
    engine: Engine,
) -> None:
    """Write one row for each pair of genes, best first: as a table, as .mitab, or as .graphml for Cytoscape.

    Files are read here with no Java. With --store alone, the store's pairs are merged, on Spark if it
    is large, and a gene question reads every article of the store. --min-score goes by each sentence's
    score. --known adds the column `new`.
    """
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.known import KnownPairs
    from ppi_spark.pipeline import network as step
    from ppi_spark.pipeline.extract import PairSources
    from ppi_spark.pipeline.inputs import load_documents
    from ppi_spark.pipeline.questions import Account, PairFinder, store_sources

    target, root = optional_output(out, overwrite), optional_location(store)
    step.network_suffix(target)
    if not (files or root):
        raise BadParameter("give files of articles, or --store")
    account, wanted = Account(), filters.filters()
    given = PairSources(optional_location(model), locations(genes), taxon)
    snapshot = open_snapshot(root) if root and not files else None
    sources = store_sources(snapshot, given) if snapshot else given
    finder = None
    if files or asked:
        finder = PairFinder(sources.extractor, asked.question(sources.extractor.genes, overwrite))
    elif snapshot:
        step.check_extracted_with(snapshot, given, for_known=bool(known))
    curated = None
    if known:
        index = finder.extractor.genes if finder else GeneIndex.load(sources.genes, sources.taxon)
        curated = KnownPairs.load(locations(known), index, account.tally)

    write = partial(step.write_network, out=target, known=curated, min_articles=min_articles, account=account)
    if snapshot:
        with (
            engine.runner_to_export(snapshot) as runner,
            step.network_of_store(snapshot, finder, wanted, runner, account) as network,
        ):
            written = write(network)
    elif finder:
        documents = load_documents(locations(files), account.tally, root, wanted)
        written = write(step.network_of_documents(documents, finder, wanted.min_score, account))
    summary(f"Wrote {written:,} gene pairs to {target or 'standard output'}", account.tally)
    asked.report(finder.question if finder else None, account.counts)

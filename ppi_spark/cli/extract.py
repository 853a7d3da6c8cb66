"""`ppi-spark extract`."""

from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import (
    Engine,
    EveryArticle,
    Files,
    Genes,
    Model,
    OptionalStore,
    Out,
    Overwrite,
    Taxon,
)
from ppi_spark.cli.places import locations, open_snapshot, optional_location, optional_output
from ppi_spark.cli.questions import QuestionOptions
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.pipeline.extract import PairSources
    from ppi_spark.pipeline.filters import Filters


def extract(
    files: Files = None,
    *,
    out: Out = None,
    store: OptionalStore = None,
    model: Model = None,
    genes: Genes = None,
    taxon: Taxon = None,
    every_article: EveryArticle = False,
    candidates: Annotated[
        bool, Option("--candidates", help="With files: every pair in a sentence, whatever its score.")
    ] = False,
    overwrite: Overwrite = False,
    asked: QuestionOptions,
    filters: FilterOptions,
    engine: Engine,
) -> None:
    """Find the pairs of proteins that interact, each with its sentence.

    Files, or a pair corpus, are read here with no Java; --store then only supplies missing abstracts.
    With --store alone, the store's relevant articles are read on Spark, and --out also exports the pairs.
    A gene question reads every article of the store, writes its answer to --out, and changes nothing.
    """
    from ppi_spark.formats.writing import ANNOTATION_SUFFIXES, output_suffix
    from ppi_spark.pipeline import pair_output
    from ppi_spark.pipeline.extract import PairSources
    from ppi_spark.pipeline.questions import Account, PairFinder, store_sources

    if not (files or store):
        raise BadParameter("give files of articles, or --store")
    if candidates and (asked or not files):
        raise BadParameter("--candidates needs files, and no gene question")
    target, root = optional_output(out, overwrite), optional_location(store)
    output_suffix(target, (*ANNOTATION_SUFFIXES, ".html"))
    sources = PairSources(optional_location(model), locations(genes), taxon, every_article)
    snapshot = open_snapshot(root) if root and not files else None
    account, wanted = Account(), filters.filters()
    if snapshot and not asked:
        return _extract_store(snapshot.root, sources.with_genes_of(snapshot.manifest), wanted, target, engine)

    extractor = (store_sources(snapshot, sources) if snapshot else sources).extractor
    finder = PairFinder(extractor, asked.question(extractor.genes, overwrite))
    if snapshot:
        with engine.runner_to_export(snapshot) as runner:
            written = pair_output.from_store(snapshot, finder, wanted, target, runner, account)
    else:
        written = pair_output.from_files(locations(files), root, finder, candidates, wanted, target, account)
    summary(f"Wrote {written:,} pairs to {target or 'standard output'}", account.tally)
    asked.report(finder.question, account.counts)


def _extract_store(
    root: Location, sources: "PairSources", filters: "Filters", out: Location | None, engine: Engine
) -> None:
    from ppi_spark.pipeline.export import Selection, export
    from ppi_spark.pipeline.extract import extract_store
    from ppi_spark.pipeline.score import catch_up
    from ppi_spark.store.runs import Run
    from ppi_spark.store.snapshot import Snapshot
    from ppi_spark.store.store import Store

    with engine.runner() as runner:
        with Run(Store(root), "extract", sources.settings) as run:
            with run.step("score"):
                draft = run.before if sources.every_article else catch_up(root, run.before, runner, run.tally)
            with run.step("extract"):
                run.commit(extract_store(root, draft, sources, runner, run.tally))
        if out:
            export(Snapshot(root, run.after), Selection("interactions", filters), out, runner, run.tally)
    summary(f"Extracted the pairs of {root}" if run.changed else f"{root} has these pairs already", run.tally)

"""`ppi-spark extract`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import note_bare_names, summary, wrote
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
    from ppi_spark.filters.articles import Filters
    from ppi_spark.pipeline.models import Models


def extract(
    files: Files = None,
    *,
    out: Out = None,
    store: OptionalStore = None,
    model: Model = None,
    genes: Genes = None,
    taxon: Taxon = None,
    every_article: EveryArticle = None,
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
    With --store alone, the store's best articles are read on Spark, and --out also exports the pairs.
    The store remembers --model, --genes, --taxon and --all. A gene question looks up the store's pairs,
    writes its answer to --out, and changes nothing.
    """
    from ppi_spark.formats.writing import ANNOTATION_SUFFIXES, output_suffix
    from ppi_spark.pipeline import pair_output
    from ppi_spark.pipeline.models import ModelOptions, Models

    if not (files or store):
        raise BadParameter("give files of articles, or --store")
    if candidates and (asked or not files):
        raise BadParameter("--candidates needs files, and no gene question")
    target, root = optional_output(out, overwrite), optional_location(store)
    output_suffix(target, (*ANNOTATION_SUFFIXES, ".html"))
    snapshot = open_snapshot(root) if root and not files else None
    models = Models(
        ModelOptions(pair_model=model, genes=genes, taxon=taxon, every_article=every_article), snapshot
    )
    if snapshot and not asked:
        _extract_store(snapshot.root, models, filters.filters(), target, engine)
    else:
        search = asked.search(models, filters.filters(), overwrite)
        if snapshot:
            with engine.runner_to_export(snapshot) as runner:
                written = pair_output.from_store(snapshot, search, target, runner)
        else:
            written = pair_output.from_files(locations(files), root, search, candidates, target)
        wrote(f"{written:,} pairs", target, search.tally)
        asked.report(search)
    note_bare_names(models)


def _extract_store(
    root: Location, models: "Models", filters: "Filters", out: Location | None, engine: Engine
) -> None:
    from ppi_spark.formats.writing import TABLE_SUFFIXES, output_suffix
    from ppi_spark.pipeline.export import Selection, export
    from ppi_spark.pipeline.extract import extract_store
    from ppi_spark.pipeline.score import score_store
    from ppi_spark.store.runs import Run
    from ppi_spark.store.store import Store

    output_suffix(out, (*TABLE_SUFFIXES, ".json", ".html"))  # An export writes no PubTator or BioC.
    with engine.runner() as runner:
        with Run(Store(root), "extract", asdict(models.given)) as run:
            _ = models.extractor  # A bad model or gene file should fail before the scoring.
            draft = run.before
            if not models.every_article:
                with run.step("score"):
                    draft = score_store(root, draft, models, runner, run.tally)
            with run.step("extract"):
                run.commit(extract_store(root, draft, models, runner, run.tally))
        if out:
            export(run.snapshot, Selection("interactions", filters), out, runner, run.tally)
    summary(f"Extracted the pairs of {root}" if run.changed else f"{root} has these pairs already", run.tally)

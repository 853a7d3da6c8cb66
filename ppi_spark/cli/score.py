"""`ppi-spark score`."""

from dataclasses import asdict
from typing import Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import best_of, summary, wrote
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Engine, Files, OptionalStore, Out, Overwrite, Top, TriageOptions
from ppi_spark.cli.places import locations, optional_location, optional_output
from ppi_spark.storage import Location


def score(
    files: Files = None,
    *,
    out: Out = None,
    store: OptionalStore = None,
    models: TriageOptions,
    top: Top = None,
    reasons: Annotated[
        bool, Option("--reasons", help="With files: add the phrases that moved each score most, as offsets.")
    ] = False,
    overwrite: Overwrite = False,
    filters: FilterOptions,
    engine: Engine,
) -> None:
    """Rank articles by how likely they are to report a protein-protein interaction.

    Files are scored here, with no Java; --store then only supplies missing abstracts.
    With --store alone, the store is scored on Spark, and --out also exports the result.
    """
    from ppi_spark.formats.documents import DOCUMENTS, Tally
    from ppi_spark.formats.writing import ARTICLE_SUFFIXES, output_suffix, write_tables
    from ppi_spark.pipeline.inputs import load_documents
    from ppi_spark.pipeline.score import rank_documents

    target, root = optional_output(out, overwrite), optional_location(store)
    suffix = output_suffix(target, (*ARTICLE_SUFFIXES, ".html"))
    if not files:
        if not root:
            raise BadParameter("give files of articles, or --store")
        if reasons:
            raise BadParameter("--reasons needs files; a list of PMIDs takes its text from --store")
        return _score_store(root, models, target, top, filters, engine)

    tally, triage, wanted = Tally(), models.load(), filters.filters()
    documents = load_documents(locations(files), tally, root, wanted)
    if suffix == ".html":
        documents = documents.select(DOCUMENTS.names)
    articles = rank_documents(documents, triage, tally, reasons, wanted.min_score, top)
    if target and suffix == ".html":
        from ppi_spark.pipeline.digest import write_digest

        written = write_digest(articles, target, title="Ranked articles", model=triage.fast, store=root)
    else:
        written = write_tables([articles], articles.schema, target)
    wrote(f"{best_of(written, len(articles))} articles", target, tally)


def _score_store(
    root: Location,
    models: TriageOptions,
    out: Location | None,
    top: int | None,
    filters: FilterOptions,
    engine: Engine,
) -> None:
    from ppi_spark.pipeline.export import Selection, export
    from ppi_spark.pipeline.models import ModelOptions, Models
    from ppi_spark.pipeline.score import score_store
    from ppi_spark.store.runs import Run
    from ppi_spark.store.store import Store

    store, selection = Store(root), Selection("articles", filters.filters(), top)
    chosen = Models(ModelOptions(**asdict(models)), store.snapshot())
    with engine.runner() as runner:
        with Run(store, "score", asdict(models)) as run, run.step("score"):
            run.commit(score_store(root, run.before, chosen, runner, run.tally))
        if out or top:
            export(run.snapshot, selection, out, runner, run.tally)
    summary(f"Scored {root}" if run.changed else f"{root} was scored already", run.tally)

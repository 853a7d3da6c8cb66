"""`ppi-spark queue`."""

from typing import Annotated

from typer import Option

from ppi_spark.cli.console import best_of, note, summary
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Genes, Known, Out, Overwrite, Reviews, StoreOption
from ppi_spark.cli.places import open_snapshot, optional_output

Curators = Annotated[
    list[str] | None, Option(metavar="NAMES", help="The whole team, with commas between the names.")
]
Curator = Annotated[str | None, Option(metavar="NAME", help="Whose share of the team's work to give.")]
Backlog = Annotated[bool, Option("--backlog", help="Every undecided relevant article, not only the nights'.")]
Unsure = Annotated[
    bool, Option("--unsure", help="The articles left unsure or in conflict, for a second look.")
]
QueueTop = Annotated[
    int | None, Option(min=1, help="Only so many of the best. Default: 500 on a page, and all in a table.")
]
SpotChecks = Annotated[
    int,
    Option(min=0, max=1000, help="How many random articles from below the threshold the team gets a day."),
]
NewModel = Annotated[
    str | None, Option("--model", metavar="FOLDER", help="Rank by this model, without rescoring the store.")
]


def team_of(curators: list[str] | None) -> list[str]:
    return [name.strip() for names in curators or [] for name in names.split(",") if name.strip()]


def queue(
    store: StoreOption,
    filters: FilterOptions,
    out: Out = None,
    overwrite: Overwrite = False,
    backlog: Backlog = False,
    unsure: Unsure = False,
    curators: Curators = None,
    curator: Curator = None,
    top: QueueTop = None,
    spot_checks: SpotChecks = 10,
    model: NewModel = None,
    known: Known = None,
    genes: Genes = None,
    reviews: Reviews = False,
) -> None:
    """List the articles that wait for a decision, best first. With OUT.html, as a digest to decide in.

    --known leaves out the articles that a database cites, and marks its pairs.
    """
    from ppi_spark.curation.queue import QUEUE, TO_READ, Scope
    from ppi_spark.formats.writing import ARTICLE_SUFFIXES, output_suffix, write_tables
    from ppi_spark.pipeline.queues import QueueRequest

    target, snapshot = optional_output(out, overwrite), open_snapshot(store)
    is_page = output_suffix(target, (*ARTICLE_SUFFIXES, ".html")) == ".html"
    team = team_of(curators)
    request = QueueRequest(
        filters.filters(), backlog, unsure, curator, team, reviews, model, known or (), genes
    )
    waiting, pairs = request.open(snapshot)
    if waiting.scope is Scope.BACKLOG and not backlog:
        note("`ppi-spark nightly` has not run on this store, so this is the backlog.")
    checks = waiting.spot_checks(spot_checks)
    if target and is_page:
        from ppi_spark.pipeline.digest import publish
        from ppi_spark.pipeline.store_pages import queue_page

        written = publish(queue_page(waiting, checks, top, known=pairs), target)
    else:
        written = write_tables(waiting.rows(top, checks), QUEUE, target)
    part = best_of(written, waiting.tally[TO_READ] + len(checks))
    summary(f"{waiting.scope.value}: wrote {part} articles{f' to {target}' if target else ''}", waiting.tally)
    if curator and not team:
        note("This is the whole team's queue: give --curators to split it.")

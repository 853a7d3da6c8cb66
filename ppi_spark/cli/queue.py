"""`ppi-spark queue`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ppi_spark.cli.console import note, summary
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Genes, Known, Out, Overwrite, Reviews, StoreOption
from ppi_spark.cli.places import locations, open_snapshot, optional_output
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.curation.queue import Scope
    from ppi_spark.formats.documents import Tally
    from ppi_spark.pairs.known import KnownPairs
    from ppi_spark.store.snapshot import Snapshot

Curators = Annotated[
    list[str] | None, Option(metavar="NAMES", help="The whole team, with commas between the names.")
]
Curator = Annotated[str | None, Option(metavar="NAME", help="Whose share of the team's work to give.")]
Backlog = Annotated[bool, Option("--backlog", help="Every undecided relevant article, not only the nights'.")]
Unsure = Annotated[
    bool, Option("--unsure", help="The articles left unsure or in conflict, for a second look.")
]
Top = Annotated[
    int | None, Option(min=1, help="Only so many of the best. Default: 500 on a page, and all in a table.")
]
SpotChecks = Annotated[
    int,
    Option(min=0, max=1000, help="How many random articles from below the threshold the team gets a day."),
]
NewModel = Annotated[
    str | None, Option("--model", metavar="FOLDER", help="Rank by this model, without rescoring the store.")
]


def queue(
    store: StoreOption,
    filters: FilterOptions,
    out: Out = None,
    overwrite: Overwrite = False,
    backlog: Backlog = False,
    unsure: Unsure = False,
    curators: Curators = None,
    curator: Curator = None,
    top: Top = None,
    spot_checks: SpotChecks = 10,
    model: NewModel = None,
    known: Known = None,
    genes: Genes = None,
    reviews: Reviews = False,
) -> None:
    """List the articles that wait for a decision, best first. With OUT.html, as a digest to decide in.

    --known leaves out the articles that a database cites, and marks its pairs.
    """
    import numpy as np

    from ppi_spark.curation.interest import Interest
    from ppi_spark.curation.queue import SPOT_CHECKS, TO_READ, Queue, write_queue_table
    from ppi_spark.curation.shares import Share
    from ppi_spark.formats.documents import Tally
    from ppi_spark.formats.writing import ARTICLE_SUFFIXES, output_suffix
    from ppi_spark.triage.model import TriageModel

    target = optional_output(out, overwrite)
    is_page = output_suffix(target, (*ARTICLE_SUFFIXES, ".html")) == ".html"
    share = Share(
        curator, [name.strip() for names in curators or [] for name in names.split(",") if name.strip()]
    )
    snapshot, tally = open_snapshot(store), Tally({TO_READ: 0, SPOT_CHECKS: 0})
    scope, interest = _scope(snapshot, backlog, unsure), Interest(filters.filters(), reviews)
    ranker = TriageModel.load(Location.parse(model)) if model else None
    if ranker and ranker.fingerprint == snapshot.triage_model.name:
        ranker = None
    pairs = _known_pairs(snapshot, known, genes, tally) if known else None
    curated = pairs.pmids if pairs else np.empty(0, np.int64)
    waiting = Queue(snapshot, scope, interest, share, ranker, curated, tally)
    checks = waiting.spot_checks(spot_checks)
    if target and is_page:
        from ppi_spark.curation.queue_page import write_queue_page

        written = write_queue_page(waiting, checks, top, target, ranker, pairs)
    else:
        written = write_queue_table(waiting, checks, top, target)
    total = tally[TO_READ] + len(checks)
    part = f"the best {written:,} of {total:,}" if written < total else f"{written:,}"
    summary(f"{scope.value}: wrote {part} articles{f' to {target}' if target else ''}", tally)
    if curator and not share.team:
        note("This is the whole team's queue: give --curators to split it.")


def _scope(snapshot: "Snapshot", backlog: bool, unsure: bool) -> "Scope":
    from ppi_spark.curation.queue import Scope

    if backlog and unsure:
        raise InputError("give --backlog or --unsure, not both")
    if unsure:
        return Scope.UNSURE
    if not backlog and not snapshot.nights:
        note("`ppi-spark nightly` has not run on this store, so this is the backlog.")
        return Scope.BACKLOG
    return Scope.BACKLOG if backlog else Scope.NEW


def _known_pairs(
    snapshot: "Snapshot", known: list[str], genes: list[str] | None, tally: "Tally"
) -> "KnownPairs":
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.known import KnownPairs
    from ppi_spark.pipeline.extract import PairSources

    sources = PairSources(None, locations(genes), None).with_genes_of(snapshot.manifest)
    return KnownPairs.load(locations(known), GeneIndex.load(sources.genes, sources.taxon), tally)

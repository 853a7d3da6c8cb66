"""`ppi-spark features`."""

from typing import Annotated

from typer import Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.options import Engine, OutFolder, Overwrite, StoreOption
from ppi_spark.cli.places import locations, open_snapshot
from ppi_spark.cli.triage_options import TermOptions
from ppi_spark.storage import claim_output
from ppi_spark.triage.settings import FAMILIES


def features(
    store: StoreOption,
    positives: Annotated[
        list[str],
        Option(
            metavar="FILE",
            help="PMIDs of the relevant articles: a list, a table, or a BioGRID or MITAB file.",
        ),
    ],
    out: OutFolder,
    terms: TermOptions,
    engine: Engine,
    negatives: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="PMIDs of the irrelevant articles. Default: every other article."),
    ] = None,
    validation: Annotated[
        float,
        Option(min=0, max=0.9, help="Share of the articles that shape no feature, kept for calibration."),
    ] = 0.2,
    negative_rows: Annotated[
        int, Option(min=1, help="About how many irrelevant articles get a row. Every relevant one does.")
    ] = 20_000,
    all_rows: Annotated[bool, Option("--all-rows", help="Give every labelled article a row.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Count terms and templates across a store, and write feature tables. Default: all the families."""
    settings = terms.settings(FAMILIES)
    folder = claim_output(out, overwrite)

    from ppi_spark.arrays import Ids, distinct
    from ppi_spark.formats.documents import Tally
    from ppi_spark.formats.pmids import read_pmids
    from ppi_spark.pipeline.features.labels import Labels
    from ppi_spark.pipeline.features.step import make_features

    tally = Tally()
    snapshot = open_snapshot(store)

    def listed(files: list[str], label: int) -> Ids:
        return distinct(*(read_pmids(file, tally, label) for file in locations(files)))

    labels = Labels(
        listed(positives, 1), listed(negatives, 0) if negatives else None, validation, settings.seed
    )
    with engine.runner() as runner:
        make_features(snapshot, labels, settings, None if all_rows else negative_rows, folder, runner, tally)
    summary(f"Wrote feature tables to {folder}", tally)

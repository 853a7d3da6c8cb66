"""`ppi-spark recall`."""

import math
from typing import Annotated

from typer import Option

from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Reviews, StoreOption
from ppi_spark.cli.places import open_snapshot
from ppi_spark.errors import InputError, PpiSparkError


def recall(
    store: StoreOption,
    filters: FilterOptions,
    miss_at_most: Annotated[
        float | None,
        Option(metavar="SHARE", min=0, max=1, help="Ask for the threshold that misses at most, say, 0.05."),
    ] = None,
    reviews: Reviews = False,
) -> None:
    """Estimate from the queue's spot checks what share of the relevant articles the threshold catches."""
    from ppi_spark.curation.decisions import DecisionLog
    from ppi_spark.curation.interest import Interest
    from ppi_spark.curation.recall import recall_by_threshold, threshold_for
    from ppi_spark.curation.recall_report import recall_report

    snapshot = open_snapshot(store)
    audit = Interest(filters.filters(), reviews).audit(snapshot)
    draw = audit.latest()
    if not draw:
        raise InputError(
            f"no spot checks were drawn for the store's model with these filters ({audit.filters}); "
            "run `ppi-spark queue` with the same ones"
        )
    bands = audit.bands(draw, DecisionLog(snapshot.root).read())
    recalls = recall_by_threshold(bands, snapshot.threshold)
    recall_report(bands, recalls, snapshot.threshold, audit.filters).show()
    if miss_at_most is None:
        return
    found = threshold_for(recalls, 1 - miss_at_most)
    if not found:
        best = f"; the most that can be promised is {recalls[0].low:.1%}" if recalls else ""
        raise PpiSparkError(
            f"the decisions so far support no threshold with a recall of {1 - miss_at_most:.1%}{best}. "
            "Decide more spot checks"
        )
    # Rounding up would leave out articles that the promise counts on.
    least = math.floor(found.threshold * 10_000) / 10_000
    print(f"\nTo miss at most {miss_at_most:.1%}, use `ppi-spark queue --backlog --min-score {least}`.")

"""The articles that a command is given."""

from collections.abc import Sequence

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import read_documents
from ppi_spark.pipeline.filters import Filters
from ppi_spark.storage import Location
from ppi_spark.store.store import Store


def load_documents(
    files: Sequence[Location],
    tally: Tally,
    store: Location | None = None,
    filters: Filters | None = None,
    labelled: bool = False,
) -> pa.Table:
    """One row for each article of any files and folders, with missing text looked up in `store`.

    With `labelled`, labels are checked and given as `label`. Nothing has a score yet, so the caller
    applies `filters.min_score` to its results.
    """
    for folder in files:
        # Its files also hold the records that were revised or deleted since.
        if folder.is_folder() and Store(folder).manifest_files():
            raise InputError(
                f"{folder} is a store; give it as --store, or `ppi-spark export` its articles to a file"
            )
    lookup = Store(store).snapshot().lookup if store else None
    documents = read_documents(files, tally, labelled, lookup)
    return filters.unscored.apply(documents, tally) if filters else documents

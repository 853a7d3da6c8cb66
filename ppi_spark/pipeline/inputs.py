"""The articles that a command is given."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.full_text.passages import without_passages
from ppi_spark.formats.reading import Lookup, read_documents, stream_articles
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
    if filters and filters.methods:
        batches = load_articles(files, tally, store, filters, labelled)
        return pa.concat_tables(map(without_passages, batches))
    documents = read_documents(files, tally, labelled, _lookup(files, store))
    return filters.unscored.apply(documents, tally) if filters else documents


def load_articles(
    files: Sequence[Location],
    tally: Tally,
    store: Location | None = None,
    filters: Filters | None = None,
    labelled: bool = False,
) -> Iterator[pa.Table]:
    """The same in one table or more, with the column `passages` if any file is a full text."""
    for articles in stream_articles(files, tally, labelled, _lookup(files, store)):
        yield filters.unscored.apply(articles, tally) if filters else articles


def _lookup(files: Sequence[Location], store: Location | None) -> Lookup | None:
    for folder in files:
        # Its files also hold the records that were revised or deleted since.
        if folder.is_folder() and Store(folder).manifest_files():
            raise InputError(
                f"{folder} is a store; give it as --store, or `ppi-spark export` its articles to a file"
            )
    return Store(store).snapshot().lookup if store else None

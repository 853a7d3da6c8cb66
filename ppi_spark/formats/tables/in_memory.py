"""Makes Arrow tables of the articles that a program holds: texts, dicts, or a pandas or Arrow table."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.field_names import FIELDS, names_of
from ppi_spark.formats.tables.articles import HEADER_NAMES, table_documents
from ppi_spark.formats.tables.columns import PMID_NAMES, column_key, find_column
from ppi_spark.formats.tables.json_records import records_table, values_column

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pandas as pd

Articles: TypeAlias = "pa.Table | pd.DataFrame | Iterable[str] | Iterable[Mapping[str, Any]]"

_READ_BY_MODELS = {
    column_key(name) for field in FIELDS for name in (*names_of(field), "text", "record_id", "passages")
}


def as_table(articles: Articles) -> pa.Table:
    """Texts make the one column `text`."""
    import pandas as pd

    if isinstance(articles, pa.Table | pa.RecordBatch):
        return pa.table(articles)
    if isinstance(articles, pd.DataFrame):
        # An index with a name, such as the PMID, is data too.
        index = {name: articles.index.get_level_values(name) for name in articles.index.names if name}
        columns = index | dict(articles.items())
        return pa.table({str(name): values_column(column) for name, column in columns.items()})
    if isinstance(articles, str | Mapping) or not hasattr(articles, "__iter__"):
        raise InputError("give a list or a table of articles; `ppi_spark.read` makes one of a file")
    items: list[Any] = (
        articles.to_pylist() if isinstance(articles, pa.Array | pa.ChunkedArray) else list(articles)
    )
    if items and all(isinstance(item, Mapping) for item in items):
        return records_table(items, "the articles")
    try:
        return pa.table({"text": pa.array(items, pa.string(), from_pandas=True)})
    except pa.ArrowException:
        raise InputError("a list of articles must hold only texts, or only dicts") from None


def documents_in(articles: Articles) -> pa.Table:
    """DOCUMENTS for the models, one for each of the articles and in their order."""
    import pandas as pd

    if isinstance(articles, pd.DataFrame) and (wanted := articles.columns.map(_is_read_by_models)).any():
        articles = articles.loc[:, list(wanted)]
    table = as_table(articles)
    if not find_column(table.column_names, set(HEADER_NAMES) - set(PMID_NAMES)):
        raise InputError(f"the articles have no column title, abstract or text, only {table.column_names}")
    table = table.select([name for name in table.column_names if _is_read_by_models(name)])
    return table_documents(
        table, "the articles", lambda row: f"the article at position {row}", labelled=False
    )


def _is_read_by_models(name: object) -> bool:
    """Whether a column may hold text or an article's identity. No other needs to be converted."""
    key = column_key(str(name))
    return key in _READ_BY_MODELS or "title" in key or "abstract" in key

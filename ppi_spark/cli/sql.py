"""`ppi-spark sql`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import wrote
from ppi_spark.cli.options import Out, Overwrite, StoreOption
from ppi_spark.cli.places import open_snapshot, optional_output


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="One query in DuckDB's SQL.")],
    store: StoreOption,
    out: Out = None,
    param: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="The text for $NAME in the query. Repeat it for several."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Query the current rows of a store's tables, such as articles, interactions and decisions."""
    from ppi_spark import engine
    from ppi_spark.formats.writing import write_tables
    from ppi_spark.pipeline.sql import answer, for_files

    if not all("=" in one for one in param or []):
        raise BadParameter("--param takes NAME=VALUE")
    target, values = optional_output(out, overwrite), dict(one.split("=", 1) for one in param or [])
    with answer(open_snapshot(store), query, values) as result:
        rows = for_files(result)
        written = write_tables(engine.tables_of(rows), rows.limit(0).to_arrow_table().schema, target)
    wrote(f"{written:,} rows", target)

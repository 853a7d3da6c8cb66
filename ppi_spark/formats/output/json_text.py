"""Arrow rows and values as JSON text, which DuckDB writes."""

import functools
import re

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark import engine
from ppi_spark.formats.output.strings import TEXT, concatenated, text_bytes

_NOT_FINITE = re.compile(r'("(?:[^"\\]|\\.)*+"?)|NaN|-?Infinity')


def json_lines(batch: pa.RecordBatch) -> pa.Buffer:
    # The names are parameters: they are a user's, and SQL would not tell DOI from doi.
    members = ", ".join(f"?, c{at}" for at in range(batch.num_columns))
    rows = _select(f"json_object({members})", batch.columns, batch.schema.names)
    return text_bytes(concatenated(rows, "\n"))


def json_values(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return _select("to_json(c0)", [column], [])


def with_nulls_for_nan(text: str) -> str:
    """Python and DuckDB write NaN and Infinity, which are not JSON."""
    return _NOT_FINITE.sub(lambda match: match[1] or "null", text)


def _select(expression: str, columns: list[pa.Array], parameters: list[str]) -> pa.Array:
    # By way of text, a 32-bit 0.9 stays 0.9, and a time keeps its own zone.
    rows = pa.table(
        {
            f"c{at}": column.cast(_written(column.type, TEXT)).cast(_written(column.type, pa.float64()))
            for at, column in enumerate(columns)
        }
    )
    with _connection().cursor() as cursor:
        cursor.register("given", rows.__arrow_c_stream__())
        result = cursor.sql(f"select {expression} from given", params=parameters).to_arrow_table()
    texts = result.column(0).cast(TEXT).combine_chunks()
    odd = pc.match_substring_regex(texts, "NaN|Infinity").fill_null(False)
    mended = pa.array(map(with_nulls_for_nan, texts.filter(odd).to_pylist()), TEXT)
    return pc.replace_with_mask(texts, odd, mended) if odd.true_count else texts


def _written(kind: pa.DataType, short_floats: pa.DataType) -> pa.DataType:
    """The type with text for times and bytes, and `short_floats` for floats of under 64 bits."""
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _written(field.type, short_floats) for field in kind})
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_written(kind.value_type, short_floats))
    if kind in (pa.float16(), pa.float32()):
        return short_floats
    return TEXT if pa.types.is_temporal(kind) or pa.types.is_binary(kind) else kind


@functools.cache
def _connection() -> "engine.Connection":
    return engine.connect(threads=1)

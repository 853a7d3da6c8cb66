"""Reads JSON lines, and JSON arrays of the same objects, as tables."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import orjson
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import decode
from ppi_spark.formats.opening import UnrecognisedFileError, line_blocks, open_binary, read_text
from ppi_spark.formats.output.json_text import with_nulls_for_nan
from ppi_spark.formats.tables.sheets import Sheet, check_shape
from ppi_spark.storage import Location

MAX_NESTING = 8
"""A value that is nested more deeply is kept as its JSON text."""

_OBJECT_ON_ONE_LINE = re.compile(r"\s*\{.*\}[^\S\n]*$", re.MULTILINE)

Record = dict[str, Any]


def stream_json_lines(location: Location) -> Iterator[Sheet]:
    with open_binary(location) as stream:
        for first, block in line_blocks(stream, str(location)):
            numbered = enumerate(decode(block, location).split("\n"), first)
            if lines := {number: line for number, line in numbered if line and not line.isspace()}:
                records = [_record(line, location, number) for number, line in lines.items()]
                yield Sheet(records_table(records, str(location)), f"{location}, line", list(lines))


def _record(line: str, location: Location, number: int) -> Record:
    try:
        record = _loads(line)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{location}, line {number}: not JSON: {error.msg} (column {error.colno})") from None
    if not isinstance(record, dict):
        raise InputError(f"{location}, line {number}: not a JSON object")
    return record


def _loads(content: str) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        # Python's own `json` writes an empty cell of a data frame as NaN, which is not JSON.
        return orjson.loads(with_nulls_for_nan(content))


def read_json_values(location: Location) -> list[Record]:
    """The objects of a whole file: one object, an array of them, or one on each line."""
    text = read_text(location)
    if _OBJECT_ON_ONE_LINE.match(text):
        lines = enumerate(text.split("\n"), 1)
        return [_record(line, location, number) for number, line in lines if line.strip()]
    try:
        value = _loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{location}, line {error.lineno}: not JSON: {error.msg}") from None
    records = value if isinstance(value, list) else [value]
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{location}: each item of the array must be a JSON object")
    return records


def read_json(location: Location) -> Sheet:
    records = read_json_values(location)
    return Sheet(records_table(records, str(location)), f"{location}, record", range(1, len(records) + 1))


def records_table(records: Sequence[Record], source: str) -> pa.Table:
    """A column for each key. One whose values share no plain type holds them as text."""
    if len(records) == 1 and {type(value) for value in records[0].values()} in ({dict}, {list}):
        raise UnrecognisedFileError(
            f'{source}: is not one object for each article; from pandas, save it with orient="records"'
        )
    names = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, records)) for name in keys)
    check_shape(len(records), len(names), source)
    return pa.table({name: values_column([record.get(name) for record in records]) for name in names})


def values_column(values: Sequence[Any]) -> pa.Array:
    try:
        column = pa.array(values, from_pandas=True)
        if _is_plain(column.type, MAX_NESTING):
            return column
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array(map(_as_text, values), pa.string())


def _as_text(value: Any) -> str | None:
    if isinstance(value, dict | list):
        try:
            return orjson.dumps(value, default=str).decode()
        except orjson.JSONEncodeError as error:
            raise InputError(f"a value cannot be kept as JSON: {error}") from None
    return None if value is None or value != value else str(value)


def _is_plain(kind: pa.DataType, depth: int) -> bool:
    if not pa.types.is_nested(kind):
        return True
    fields = [kind.field(index) for index in range(kind.num_fields)]
    return depth > 0 and bool(fields) and all(_is_plain(field.type, depth - 1) for field in fields)

"""Reads FamPlex's `grounding_map.csv` and `relations.csv`, which have no headers."""

import csv
import io
import re
from collections.abc import Iterator

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.opening import read_text
from ppi_spark.storage import Location

FAMILY = "FPLX"
"""The database of a family or a complex. A gene's is `HGNC`, with its symbol, or `UP`, with its accession."""

GROUNDINGS = pa.schema(dict.fromkeys(("text", "database", "id"), pa.string()))
"""What a name in an article stands for. A name may have several rows."""
RELATIONS = pa.schema(dict.fromkeys(("database", "id", "relation", "parent"), pa.string()))
"""The `relation` is `isa` for a family's member, and `partof` for a complex's."""

RELATION_LINE = re.compile(r'^"?\w+"?,[^,\n]+,"?(?:isa|partof)"?,"?FPLX"?,', re.MULTILINE)
GROUNDING_LINE = re.compile(r'^(?:"[^\n]*"|[^,\n]+),"?FPLX"?,[^,\n]+(?:,[^,\n]*){4}$', re.MULTILINE)


def read_groundings(location: Location) -> pa.Table:
    rows = [
        {"text": text, "database": database, "id": name}
        for text, *meanings in _rows(location, 7)
        for database, name in zip(meanings[::2], meanings[1::2], strict=True)
        if name
    ]
    return pa.Table.from_pylist(rows, GROUNDINGS)


def read_relations(location: Location) -> pa.Table:
    rows = [dict(zip(RELATIONS.names, [*row[:3], row[4]], strict=True)) for row in _rows(location, 5)]
    return pa.Table.from_pylist(rows, RELATIONS)


def _rows(location: Location, width: int) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(read_text(location)))
    try:
        for row in filter(any, reader):
            if len(row) != width:
                raise InputError(f"{location}, row {reader.line_num}: has {len(row)} cells and not {width}")
            yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"{location}, row {reader.line_num}: {error}") from None

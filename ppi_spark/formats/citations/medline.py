"""Reads NLM's XML: baseline and update files, and what PubMed and E-utilities save."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import distinct
from ppi_spark.errors import InputError
from ppi_spark.formats.citations.conventions import citation_columns, numbers_or_null
from ppi_spark.formats.citations.medline_layout import LAYOUT
from ppi_spark.formats.documents import DOCUMENTS, Tally, check_text_sizes
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.xml.stream import stream_fields

CHANGES = DOCUMENTS.append(pa.field("deleted", pa.bool_()))
"""Records and deletions, in the order in which they apply."""

NO_PMID = "skipped: XML element without a PMID"


def stream_medline(stream: BinaryIO, name: str, tally: Tally) -> Iterator[pa.Table]:
    """Batches of CHANGES from an uncompressed stream. `name` is the file's, for messages."""
    return (_changes(fields, name, tally) for fields in stream_fields(stream, name, LAYOUT))


def _changes(fields: Fields, name: str, tally: Tally) -> pa.Table:
    """One row for each PMID. A list of deletions is one record with many PMIDs, and no other fields."""
    deletions, pmids = fields.find("deleted"), fields.find("pmid")
    if len(again := pmids[1:][np.diff(fields.record[pmids]) == 0]):
        raise InputError(f"{name}: PMID {fields.text[again[0]].as_py()[:40]} is the second of its record")
    keys = distinct(pmids, deletions)
    owner = fields.record[keys]
    tally[NO_PMID] += int(np.count_nonzero(~fields.any(keys)))
    columns = citation_columns(fields)
    if not np.array_equal(owner, np.arange(fields.count)):
        columns = {column: values.take(owner) for column, values in columns.items()}
    columns["pmid"] = columns["record_id"] = _key(fields.text.take(keys), 15, f"{name}: the PMID")
    columns["version"] = _key(fields.following(keys, "version").fill_null("1"), 4, f"{name}: the version")
    columns["deleted"] = pa.array(np.isin(keys, deletions))
    changes = pa.table([columns[column] for column in CHANGES.names], schema=CHANGES)
    check_text_sizes(changes, lambda row: f"{name}, PMID {changes['pmid'][row]}")
    return changes


def _key(texts: pa.Array, digits: int, what: str) -> pa.Array:
    numbers = numbers_or_null(texts, digits)
    if numbers.null_count:
        raise InputError(f"{what} {texts.filter(numbers.is_null())[0].as_py()[:40]!r} is not a number")
    return numbers

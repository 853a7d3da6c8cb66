"""The folder that `features` writes and `train triage --features` reads."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ppi_spark.arrays import Integers, offsets_of
from ppi_spark.errors import InputError
from ppi_spark.pipeline.features.labels import GROUP_NAMES, fitting_counts, whole_counts
from ppi_spark.storage import Location, parquet_parts
from ppi_spark.store.files import read_parquet
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.vocabulary import Vocabulary
from ppi_spark.triage.families.family import EntityCounter, FeatureCounter, TemplateCounter, TextCounter
from ppi_spark.triage.families.statistics import TermCounts
from ppi_spark.triage.families.templates import TemplateMatcher
from ppi_spark.triage.families.text_terms import TextTerms
from ppi_spark.triage.settings import FAMILIES, TEXT_FAMILIES

FORMAT_VERSION = 1
DESCRIPTION = "features.json"
SELECTED, ROWS, COUNTED, KEYWORDS, SCRATCH = "selected", "rows", "counted", "keywords", ".scratch"
CONTENTS = (DESCRIPTION, *FAMILIES, KEYWORDS, SELECTED, ROWS, COUNTED, SCRATCH)

SELECTED_TERMS = pa.schema(
    [
        ("family", pa.string()),
        ("column", pa.int32()),
        ("term", pa.string()),
        ("key", pa.int64()),
        ("fit_positive_docs", pa.int64()),
        ("fit_negative_docs", pa.int64()),
    ]
)


class Selected(NamedTuple):
    """The terms of a family that rows are made of, in the order of their columns."""

    terms: pa.Array
    keys: NDArray[np.int64] | None
    statistics: TermCounts
    """Among the fitting articles alone."""

    def counter(self, family: str, string_length: int) -> FeatureCounter:
        if family in TEXT_FAMILIES:
            return self.text_counter(family, string_length)
        if family == "entities":
            return EntityCounter()
        return TemplateCounter(TemplateMatcher(self.terms.to_pylist()))

    def text_counter(self, family: str, string_length: int) -> TextCounter:
        assert self.keys is not None
        return TextCounter(TextTerms(family, string_length), Vocabulary(self.keys))


@dataclass(frozen=True)
class Description:
    """Written last, so a folder that has one is whole."""

    families: list[str]
    string_length: int
    articles: dict[str, int]
    """How many are in each group."""
    rows: int
    settings: dict[str, Any]
    store_commit: int
    format_version: int = FORMAT_VERSION

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.array([self.articles[name] for name in GROUP_NAMES])

    def write(self, folder: Location) -> None:
        (folder / DESCRIPTION).write_bytes(json.dumps(asdict(self), indent=1).encode() + b"\n")

    @classmethod
    def read(cls, folder: Location) -> "Description":
        file = folder / DESCRIPTION
        if not file.exists():
            raise InputError(
                f"{folder} has no {DESCRIPTION}: `ppi-spark features` did not write it, or did not finish"
            )
        try:
            content = json.loads(file.read_bytes())
            if (found := content["format_version"]) != FORMAT_VERSION:
                raise InputError(f"{file} has format {found}; this release reads {FORMAT_VERSION}")
            return cls(**content)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file} is damaged: {error}") from None


def clear(folder: Location) -> None:
    """Remove an earlier run's tables, its description first. Any other file is the user's, and stays."""
    for name in CONTENTS:
        old = folder / name
        if old.is_folder() and name != SCRATCH:
            for file in parquet_parts(old):
                file.delete()
            if old.listing(recursive=True, hidden=True):
                continue
        if old.exists():
            old.delete()


def statistics_columns(counts: Integers, sizes: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """The columns that every table of terms has, from a row of document counts for each group."""
    whole = whole_counts(counts, sizes)
    return {
        "positive_docs": whole.positive.astype(np.int64),
        "negative_docs": whole.negative.astype(np.int64),
        "chi_square": whole.chi_square(),
        "ml": whole.ml(),
        "idf": whole.idf(),
        "fit_positive_docs": counts[1].astype(np.int64),
        "fit_negative_docs": counts[0].astype(np.int64),
    }


def part_file(folder: Location, number: int = 0) -> Location:
    return folder / f"part-{number:05}.parquet"


def write_part(tables: Iterable[pa.Table], folder: Location, number: int = 0) -> None:
    """One file of a table, unless there are no pieces. A task that runs twice writes the same file twice."""
    pieces = iter(tables)
    if (first := next(pieces, None)) is None:
        return
    options = {"use_dictionary": False, "write_statistics": False, "compression": "lz4"}
    with (
        part_file(folder, number).publish() as partial,
        pq.ParquetWriter(partial, first.schema, **options) as writer,
    ):
        writer.write_table(first)
        for table in pieces:
            writer.write_table(table)


def write_selected(selected: Mapping[str, Selected], folder: Location) -> None:
    def table(family: str, own: Selected) -> pa.Table:
        size = len(own.terms)
        documents = own.statistics.positive, own.statistics.negative
        keys = pa.nulls(size) if own.keys is None else own.keys
        columns = [pa.repeat(family, size), np.arange(size), own.terms, keys, *documents]
        return pa.table(columns, SELECTED_TERMS.names).cast(SELECTED_TERMS)

    write_part((table(family, own) for family, own in selected.items()), folder / SELECTED)


def read_selected(folder: Location, family: str, description: Description) -> Selected:
    table = read_parquet(part_file(folder / SELECTED))
    table = table.filter(pc.equal(table["family"], family))
    counts = np.array([table[f"fit_{name}_docs"].to_numpy() for name in ("negative", "positive")])
    statistics = fitting_counts(counts, description.sizes)
    keys = table["key"].to_numpy() if family in TEXT_FAMILIES else None
    return Selected(table["term"].combine_chunks(), keys, statistics)


def row_columns(name: str, counts: SparseRows) -> dict[str, pa.Array]:
    offsets = counts.offsets.astype(np.int32)
    return {
        f"{name}_columns": pa.ListArray.from_arrays(offsets, counts.columns),
        f"{name}_counts": pa.ListArray.from_arrays(offsets, counts.values.astype(np.int32)),
    }


def row_counts(table: pa.Table, name: str, width: int) -> SparseRows:
    """The inverse of `row_columns`."""
    indices, values = table[f"{name}_columns"], table[f"{name}_counts"]
    lengths = pc.list_value_length(indices).to_numpy()
    columns, counts = (pc.list_flatten(lists).to_numpy() for lists in (indices, values))
    if len(columns) != len(counts) or not ((columns >= 0) & (columns < width) & (counts >= 0)).all():
        raise InputError(f"the feature rows of {name} do not fit the table of selected terms")
    return SparseRows(offsets_of(lengths), columns.astype(np.int32), counts.astype(np.float32), width)

"""The Python API. It calls the same functions as the command, and starts no JVM.

A pandas table or a Spark DataFrame gives one of its own kind. A list or an Arrow table gives an Arrow table.
A model or genes may be given as loaded, or by their path.
"""

from __future__ import annotations

import functools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.tables.in_memory import as_table
from ppi_spark.formats.writing import write_tables
from ppi_spark.pipeline.export import Selection, Table
from ppi_spark.pipeline.filters import Filters
from ppi_spark.pipeline.inputs import load_documents
from ppi_spark.storage import Location, claim_output
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store

# Each model is imported where it is used, so that a program waits only for what it needs.
if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame as SparkFrame

    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.extractor import Extractor
    from ppi_spark.tagging.tagger import Tagger
    from ppi_spark.triage.model import TriageModel

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
Rows: TypeAlias = Sequence[str] | Sequence[Mapping[str, Any]]
Model = TypeVar("Model")
Genes: TypeAlias = "GeneIndex | Paths | None"
Names: TypeAlias = Sequence[str]
Frame = TypeVar("Frame", bound="pa.Table | pd.DataFrame | SparkFrame")


def load_triage(folder: Path | None = None) -> TriageModel:
    """The triage model in a folder, or the shipped one."""
    from ppi_spark.triage.model import TriageModel

    return TriageModel.load(_location(folder))


def load_tagger(folder: Path | None = None) -> Tagger:
    """The tagger in a folder, or the shipped one."""
    from ppi_spark.tagging.tagger import Tagger

    return Tagger.load(_location(folder))


def load_genes(files: Paths, taxon: int | None = None) -> GeneIndex:
    """NCBI gene_info or HGNC files. `taxon` is assumed where an article names no species."""
    from ppi_spark.genes.index import GeneIndex

    return GeneIndex.load(_locations(files), taxon)


def load_extractor(folder: Path | None = None, genes: Genes = None) -> Extractor:
    """The pair model in a folder, or the shipped one. With `genes`, partners get their gene ids."""
    from ppi_spark.pairs.extractor import Extractor

    return Extractor.load(_location(folder), _gene_index(genes or []))


def read(
    files: Paths, *, store: Path | None = None, filters: Filters | None = None, labelled: bool = False
) -> pa.Table:
    """The articles of any files and folders. A warning counts the records that were merged or left out."""
    if filters and filters.min_score:
        raise InputError("files have no scores to filter by until they are scored")
    tally = Tally()
    documents = load_documents(_locations(files), tally, _location(store), filters, labelled)
    if +tally:
        warnings.warn("; ".join(f"{count:,} {reason}" for reason, count in (+tally).items()), stacklevel=2)
    return documents


def write(table: pa.Table | pd.DataFrame, out: Path, *, overwrite: bool = False) -> None:
    """Write a table in the format that the extension names, with formulas kept as text."""
    rows = as_table(table)
    write_tables([rows], rows.schema, claim_output(Location.parse(out), overwrite))


@overload
def score(
    articles: Rows, model: TriageModel | Path | None = ..., *, reasons: bool = ..., rerank: bool | Path = ...
) -> pa.Table: ...
@overload
def score(
    articles: Frame, model: TriageModel | Path | None = ..., *, reasons: bool = ..., rerank: bool | Path = ...
) -> Frame: ...
def score(
    articles: Any,
    model: TriageModel | Path | None = None,
    *,
    reasons: bool = False,
    rerank: bool | Path = False,
) -> Any:
    """The articles, in their own order, with `score` and `relevant`. One with no text has no score.

    `rerank` has an encoder read the top candidates again: True for the shipped one, or a folder.
    """
    from ppi_spark.pipeline.user_tables import scored
    from ppi_spark.triage.scoring import Triage

    fast = _loaded(model, load_triage)
    encoder = None if isinstance(rerank, bool) else Location.parse(rerank)
    return scored(articles, Triage.reranked(fast, encoder) if rerank else Triage(fast, fast), reasons)


@overload
def tag(
    articles: Rows, model: Tagger | Path | None = ..., *, genes: Genes = ..., keep: Names = ...
) -> pa.Table: ...
@overload
def tag(
    articles: Frame, model: Tagger | Path | None = ..., *, genes: Genes = ..., keep: Names = ...
) -> Frame: ...
def tag(articles: Any, model: Tagger | Path | None = None, *, genes: Genes = None, keep: Names = ()) -> Any:
    """A row for each entity or, with `genes`, for each gene mention. `keep` names columns to copy to it."""
    from ppi_spark.pipeline.tag import tag_documents
    from ppi_spark.pipeline.user_tables import findings

    index = _gene_index(genes) if genes else None
    return findings(articles, partial(tag_documents, tagger=_loaded(model, load_tagger), genes=index), keep)


@overload
def extract(
    articles: Rows, model: Extractor | Path | None = ..., *, candidates: bool = ..., keep: Names = ...
) -> pa.Table: ...
@overload
def extract(
    articles: Frame, model: Extractor | Path | None = ..., *, candidates: bool = ..., keep: Names = ...
) -> Frame: ...
def extract(
    articles: Any, model: Extractor | Path | None = None, *, candidates: bool = False, keep: Names = ()
) -> Any:
    """A row for each interacting pair or, with `candidates`, for every pair that shares a sentence."""
    from ppi_spark.pipeline.extract import extract_pairs
    from ppi_spark.pipeline.user_tables import findings

    find = partial(
        extract_pairs, extractor=_loaded(model, load_extractor), tally=Tally(), candidates=candidates
    )
    return findings(articles, find, keep)


def open_store(store: Path) -> StoreReader:
    """A folder or an s3:// URI."""
    return StoreReader(Store(Location.parse(store)).snapshot())


@dataclass(frozen=True)
class StoreReader:
    """The rows that were current when the store was opened, whatever is committed later."""

    snapshot: Snapshot

    def documents(self, filters: Filters | None = None) -> pa.Table:
        return self._table("documents", filters, None)

    def articles(self, filters: Filters | None = None, top: int | None = None) -> pa.Table:
        """The documents with their scores, best first."""
        return self._table("articles", filters, top)

    def interactions(self, filters: Filters | None = None, top: int | None = None) -> pa.Table:
        return self._table("interactions", filters, top)

    def lookup(self, pmids: Iterable[int]) -> pa.Table:
        """The documents that the store has of these."""
        return self.snapshot.lookup(np.fromiter(pmids, np.int64))

    def batches(
        self, table: Table, filters: Filters | None = None, top: int | None = None
    ) -> Iterator[pa.Table]:
        """The same rows a part at a time, for a result that does not fit in memory."""
        selection = Selection(table, filters or Filters(), top)
        return (rows.select(selection.schema.names) for rows in selection.from_store(self.snapshot, Tally()))

    def _table(self, table: Table, filters: Filters | None, top: int | None) -> pa.Table:
        return joined(self.batches(table, filters, top), Selection(table, Filters()).schema)


def _loaded(model: Model | Path | None, load: Callable[..., Model]) -> Model:
    if model is None:
        return _shipped(load)
    return load(model) if isinstance(model, str | os.PathLike) else model


def _gene_index(genes: GeneIndex | Paths) -> GeneIndex:
    from ppi_spark.genes.index import GeneIndex

    return genes if isinstance(genes, GeneIndex) else load_genes(genes)


@functools.cache
def _shipped(load: Callable[[], Any]) -> Any:
    return load()


def _location(given: Path | None) -> Location | None:
    return None if given is None else Location.parse(given)


def _locations(given: Paths) -> list[Location]:
    return [Location.parse(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]

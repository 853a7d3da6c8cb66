"""The API's functions over a program's own articles.

A pandas table or a Spark DataFrame gives one of its own kind. A list or an Arrow table gives an Arrow table.
A model or genes may be given as loaded, or by their path.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

import pyarrow as pa

from ppi_spark.api.arguments import Path, Paths, gene_list, listed, location, locations, warn_of
from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.batching import joined
from ppi_spark.formats.decoding import assume_encoding
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.tables.articles import table_documents
from ppi_spark.formats.tables.in_memory import as_table
from ppi_spark.formats.writing import write_tables
from ppi_spark.pipeline.inputs import load_articles
from ppi_spark.storage import Location, claim_output

# Each model is imported where it is used, so that a program waits only for what it needs.
if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame as SparkFrame

    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.extractor import Extractor
    from ppi_spark.tagging.tagger import Tagger
    from ppi_spark.triage.model import TriageModel

Rows: TypeAlias = Sequence[str] | Sequence[Mapping[str, Any]]
Model = TypeVar("Model")
Genes: TypeAlias = "GeneIndex | Paths | None"
Names: TypeAlias = Sequence[str]
Frame = TypeVar("Frame", bound="pa.Table | pd.DataFrame | SparkFrame")


def load_triage(folder: Path | None = None) -> TriageModel:
    """The triage model in a folder, or the shipped one."""
    from ppi_spark.triage.model import TriageModel

    return TriageModel.load(location(folder))


def load_tagger(folder: Path | None = None) -> Tagger:
    """The tagger in a folder, or the shipped one."""
    from ppi_spark.tagging.tagger import Tagger

    return Tagger.load(location(folder))


def load_genes(files: Paths, taxon: int | None = None) -> GeneIndex:
    """Gene files, folders, or species that `download-genes` fetched. `taxon` is the species to assume."""
    from ppi_spark.genes.files import find_gene_files
    from ppi_spark.genes.index import GeneIndex

    return GeneIndex.load(find_gene_files(listed(files)), taxon)


def load_extractor(folder: Path | None = None, genes: Genes = None) -> Extractor:
    """The pair model in a folder, or the shipped one. With `genes`, partners get their gene ids."""
    from ppi_spark.pairs.extractor import Extractor

    return Extractor.load(location(folder), _gene_index(genes or []))


def read(
    files: Paths,
    *,
    store: Path | None = None,
    filters: Filters | None = None,
    labelled: bool = False,
    encoding: str | None = None,
) -> pa.Table:
    """The articles of any files and folders. A warning counts the records that were merged or left out.

    Full texts add the columns `licence` and `passages`.
    """
    if filters and filters.min_score:
        raise InputError("files have no scores to filter by until they are scored")
    tally = Tally()
    with assume_encoding(encoding, tally):
        documents = pa.concat_tables(
            load_articles(locations(files), tally, location(store), filters, labelled)
        )
    warn_of(tally, stacklevel=2)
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
    from ppi_spark.pipeline.user_tables import findings

    find = partial(_loaded(model, load_extractor).keyed_pairs, tally=Tally(), candidates=candidates)
    return findings(articles, find, keep)


@overload
def find_methods(articles: Rows, *, keep: Names = ...) -> pa.Table: ...
@overload
def find_methods(articles: Frame, *, keep: Names = ...) -> Frame: ...
def find_methods(articles: Any, *, keep: Names = ()) -> Any:
    """A row for each article and detection method that it uses, with the sentence that shows it."""
    from ppi_spark.methods import detection
    from ppi_spark.pipeline.user_tables import findings

    return findings(articles, detection.find_methods, keep)


def network(
    articles: Rows | pa.Table | pd.DataFrame,
    *,
    model: Path | None = None,
    genes: Paths = (),
    among: Paths | None = None,
    partners_of: Paths | None = None,
    known: Paths = (),
    min_articles: int = 1,
    orthologues: bool = False,
    hedged: bool = False,
) -> pa.Table:
    """One row for each pair of genes in some articles, best first, as `export network` gives."""
    from ppi_spark.pipeline.models import ModelOptions, Models
    from ppi_spark.pipeline.network import Network
    from ppi_spark.pipeline.pair_search import PairSearch

    models = Models(ModelOptions(pair_model=None if model is None else str(model), genes=listed(genes)))
    search = PairSearch.of(models, gene_list(among), gene_list(partners_of))
    edges = Network(search, locations(known), min_articles, orthologues, hedged)
    documents = table_documents(
        as_table(articles), "the articles", "the article at position {}".format, False
    )
    return joined(edges.of_documents(documents), edges.schema)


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

"""Writes the pairs of files, of pair corpora, or of a gene question on a store."""

from collections.abc import Iterable

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.filters.articles import Filters
from ppi_spark.formats.corpora.pair_corpus import read_pair_corpus
from ppi_spark.formats.corpora.pair_files import is_pair_corpus
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.full_text.passages import without_passages
from ppi_spark.formats.interactions import CORPUS_INTERACTIONS, KEYED_INTERACTIONS
from ppi_spark.formats.writing import (
    ANNOTATION_SUFFIXES,
    TABLE_SUFFIXES,
    output_suffix,
    write_annotations,
    write_tables,
)
from ppi_spark.pipeline.inputs import load_articles
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot

_TITLE = "Articles and their pairs"
_NO_PLACE = (
    "pairs of full texts left out: PubTator and BioC are written with abstracts only, so write a table"
)


def from_files(
    files: list[Location], store: Location | None, search: PairSearch, candidates: bool, out: Location | None
) -> int:
    """Return the number of pairs written. `store` supplies missing abstracts."""
    tally, extractor = search.tally, search.models.extractor
    if not search.question and all(map(is_pair_corpus, files)):
        if search.filters.methods:
            raise InputError("--method needs articles: the sentences of a pair corpus get no methods")
        by_score = Filters(min_score=search.filters.min_score)
        found = (extractor.extract_corpus(read_pair_corpus(file, tally), tally, candidates) for file in files)
        return write_tables((by_score.apply(pairs, tally) for pairs in found), CORPUS_INTERACTIONS, out)

    def pairs_in(articles: pa.Table) -> pa.Table:
        if candidates:
            every_pair = extractor.keyed_pairs(articles, tally, candidates=True)
            return search.filters.of_pairs.apply(every_pair, tally)
        return search.in_documents(articles, KEYED_INTERACTIONS)

    batches = load_articles(files, tally, store, search.filters.of_articles)
    results = ((without_passages(articles), pairs_in(articles)) for articles in batches)
    if out and out.suffix == ".html":
        from ppi_spark.pipeline.digest import write_pairs_page

        documents, pairs = zip(*results, strict=True)
        page = {"title": _TITLE, "genes": extractor.genes, "store": store}
        return write_pairs_page(pairs, lambda _: pa.concat_tables(documents), out, **page)
    return _write(results, KEYED_INTERACTIONS, out, tally)


def from_store(snapshot: Snapshot, search: PairSearch, out: Location | None, runner: Runner) -> int:
    """Answer a gene question, and return the number of pairs written."""
    found = search.in_store(snapshot, runner)
    if out and out.suffix == ".html":
        from ppi_spark.pipeline.store_pages import write_best_pairs

        return write_best_pairs(snapshot, found, out, _TITLE, search.models.genes)
    if output_suffix(out, ANNOTATION_SUFFIXES) in TABLE_SUFFIXES:
        return write_tables(found, STORED_INTERACTIONS, out)
    batches = ((snapshot.lookup(pairs["record_id"]), pairs) for pairs in found)
    return _write(batches, STORED_INTERACTIONS, out, search.tally)


def _write(
    batches: Iterable[tuple[pa.Table, pa.Table]], schema: pa.Schema, out: Location | None, tally: Tally
) -> int:
    """Each batch is some articles and their pairs."""

    def in_abstracts(pairs: pa.Table) -> pa.Table:
        tally[_NO_PLACE] += len(pairs) - pairs["passage"].null_count
        return pairs.filter(pairs["passage"].is_null())

    if output_suffix(out, ANNOTATION_SUFFIXES) not in TABLE_SUFFIXES:
        batches = ((articles, in_abstracts(pairs)) for articles, pairs in batches)
    return write_annotations(batches, schema, out)

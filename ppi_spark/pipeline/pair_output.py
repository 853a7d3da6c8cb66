"""Writes the pairs of files, of pair corpora, or of a gene question on a store."""

from ppi_spark.formats.corpora.pair_corpus import read_pair_corpus
from ppi_spark.formats.corpora.pair_files import is_pair_corpus
from ppi_spark.formats.interactions import CORPUS_INTERACTIONS, KEYED_INTERACTIONS
from ppi_spark.formats.writing import (
    ANNOTATION_SUFFIXES,
    TABLE_SUFFIXES,
    output_suffix,
    write_annotations,
    write_tables,
)
from ppi_spark.pipeline.filters import Filters
from ppi_spark.pipeline.inputs import load_documents
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot

_TITLE = "Articles and their pairs"


def from_files(
    files: list[Location], store: Location | None, search: PairSearch, candidates: bool, out: Location | None
) -> int:
    """Return the number of pairs written. `store` supplies missing abstracts."""
    tally, extractor = search.tally, search.models.extractor
    by_score = Filters(min_score=search.filters.min_score)
    if not search.question and all(map(is_pair_corpus, files)):
        found = (extractor.extract_corpus(read_pair_corpus(file, tally), tally, candidates) for file in files)
        return write_tables((by_score.apply(pairs, tally) for pairs in found), CORPUS_INTERACTIONS, out)
    documents = load_documents(files, tally, store, search.filters)
    if candidates:
        pairs = by_score.apply(extractor.keyed_pairs(documents, tally, candidates=True), tally)
    else:
        pairs = search.in_documents(documents, KEYED_INTERACTIONS)
    if out and out.suffix == ".html":
        from ppi_spark.pipeline.digest import write_pairs_page

        genes = extractor.genes
        return write_pairs_page([pairs], lambda _: documents, out, title=_TITLE, genes=genes, store=store)
    return write_annotations([(documents, pairs)], pairs.schema, out)


def from_store(snapshot: Snapshot, search: PairSearch, out: Location | None, runner: Runner) -> int:
    """Answer a gene question, and return the number of pairs written."""
    found = search.in_store(snapshot, runner)
    if out and out.suffix == ".html":
        from ppi_spark.pipeline.store_pages import write_best_pairs

        return write_best_pairs(snapshot, found, out, _TITLE, search.models.genes)
    if output_suffix(out, ANNOTATION_SUFFIXES) in TABLE_SUFFIXES:
        return write_tables(found, STORED_INTERACTIONS, out)
    batches = ((snapshot.lookup(pairs["record_id"]), pairs) for pairs in found)
    return write_annotations(batches, STORED_INTERACTIONS, out)

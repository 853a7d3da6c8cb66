"""Extracts on the fly and writes the pairs: of files, of pair corpora, or of a gene question on a store."""

from functools import partial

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
from ppi_spark.pipeline.extract import extract_pairs
from ppi_spark.pipeline.filters import Filters
from ppi_spark.pipeline.inputs import load_documents
from ppi_spark.pipeline.questions import Account, PairFinder
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet, write_parquet
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot

_TITLE = "Articles and their pairs"


def from_files(
    files: list[Location],
    store: Location | None,
    finder: PairFinder,
    candidates: bool,
    filters: Filters,
    out: Location | None,
    account: Account,
) -> int:
    """Return the number of pairs written. `store` supplies missing abstracts."""
    tally, by_score = account.tally, Filters(min_score=filters.min_score)
    if not finder.question and all(map(is_pair_corpus, files)):
        found = (
            finder.extractor.extract_corpus(read_pair_corpus(file, tally), tally, candidates)
            for file in files
        )
        return write_tables((by_score.apply(pairs, tally) for pairs in found), CORPUS_INTERACTIONS, out)
    documents = load_documents(files, tally, store, filters)
    if candidates:
        pairs = extract_pairs(documents, finder.extractor, tally, candidates=True)
    else:
        pairs = finder.in_documents(documents, account, KEYED_INTERACTIONS)
    pairs = by_score.apply(pairs, tally)
    if out and out.suffix == ".html":
        from ppi_spark.pipeline.digest import write_digest

        write_digest(documents, out, title=_TITLE, interactions=pairs, store=store)
        return len(pairs)
    return write_annotations([(documents, pairs)], pairs.schema, out)


def from_store(
    snapshot: Snapshot,
    finder: PairFinder,
    filters: Filters,
    out: Location | None,
    runner: Runner,
    account: Account,
) -> int:
    """Answer a gene question. The driver holds one part's answer at a time."""
    with runner.scratch_folder(snapshot.root) as scratch:
        task = partial(_answer_part, runner.share(finder), filters, scratch)
        account.add(*runner.map(task, snapshot.parts, "Reading articles", lambda part: part.rows))
        answers = (read_parquet(_answer_file(scratch, part)) for part in snapshot.parts)
        if out and out.suffix == ".html":
            from ppi_spark.pipeline.digest import write_best_pairs

            return write_best_pairs(snapshot, answers, out, _TITLE)
        if output_suffix(out, ANNOTATION_SUFFIXES) in TABLE_SUFFIXES:
            return write_tables(answers, STORED_INTERACTIONS, out)
        both = zip(snapshot.parts, answers, strict=True)
        batches = ((part.lookup(pairs["record_id"]), pairs) for part, pairs in both)
        return write_annotations(batches, STORED_INTERACTIONS, out)


def _answer_part(finder: Shared[PairFinder], filters: Filters, scratch: Location, part: Part) -> Account:
    account = Account()
    write_parquet(
        [finder.value.in_part(part, filters, account)], STORED_INTERACTIONS, _answer_file(scratch, part)
    )
    return account


def _answer_file(scratch: Location, part: Part) -> Location:
    return scratch / f"{part.segment.name}.parquet"

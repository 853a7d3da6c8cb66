"""Reads articles from any file that a user may have: one, several, or a folder."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.tagged import Dialect, read_tagged
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, documents_of
from ppi_spark.formats.corpora.bioc import read_bioc_json
from ppi_spark.formats.corpora.pubtator import read_pubtator
from ppi_spark.formats.databases.curated import physical_pmids
from ppi_spark.formats.documents import DOCUMENTS, TEXT_COLUMNS, Tally, as_documents, check_text_sizes
from ppi_spark.formats.full_text.joining import FROM_FULL_TEXT
from ppi_spark.formats.full_text.passages import Article, check_size, full_text_batches, has_passages
from ppi_spark.formats.full_text.spool import PLACE, Spool
from ppi_spark.formats.html_text import without_markup
from ppi_spark.formats.merging import listed, merge_duplicates, stacked, with_column
from ppi_spark.formats.opening import UnrecognisedFileError, open_binary
from ppi_spark.formats.recognition import Format, recognise
from ppi_spark.formats.revisions import current_rows
from ppi_spark.formats.tables.article_sheets import article_sheets
from ppi_spark.formats.tables.articles import HEADER_NAMES, has_text, table_documents
from ppi_spark.formats.tables.columns import find_column
from ppi_spark.formats.tables.json_records import read_json, stream_json_lines
from ppi_spark.formats.tables.parquet import stream_parquet
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

Lookup = Callable[[pa.Array], pa.Table]
"""Gives the DOCUMENTS that it has of some PMIDs."""

MAX_HELD_BYTES = 2000 << 20
"""About a million abstracts, and just under what one Arrow column of strings can hold."""

NO_TEXT = "skipped: no title and no abstract"
REVISED = "merged: an earlier or deleted record of an article"
LOOKED_UP = "looked up in the store"
TITLE_ONLY = "have only a title; --store looks abstracts up, and `fetch` downloads them"

_ONLY_PMIDS = "has no titles or abstracts;"
_FETCH = "download the articles with `ppi-spark fetch --pmids FILE --out articles.xml.gz`"
_CURATED_NAMES = ("Entrez Gene Interactor A", "ID(s) interactor A", "ID Interactor A")
_HEADER_NAMES = (*HEADER_NAMES, *_CURATED_NAMES)
_ANNOTATED = (Format.PUBTATOR, Format.BIOC_JSON, Format.BIOC_XML)
# Checksums, Spark's markers, and in a copy of PMC's bucket all that goes with an article's XML.
_BESIDE_ARTICLES = re.compile(
    r"(?i:\.md5$)|/_[^/]*$|/PMC\d+\.\d+\.(?:json|txt)$|/(PMC\d+\.\d+)/(?!\1\.xml)[^/]*$"
)
# Marks the rows of NLM's XML while files are joined. No table of a user's has such a column.
_DELETED = "\0deleted"


def read_documents(
    locations: Sequence[Location], tally: Tally, labelled: bool = True, lookup: Lookup | None = None
) -> pa.Table:
    """One row for each article: DOCUMENTS, then `label` if there is one, then the files' own columns.

    Unless `labelled`, a column of labels is just one of the files' own, and may hold anything.
    `lookup` supplies the text of records that have a PMID but no abstract.
    """
    return _merged(locations, tally, labelled, lookup, None)


def stream_articles(
    locations: Sequence[Location], tally: Tally, labelled: bool = False, lookup: Lookup | None = None
) -> Iterator[pa.Table]:
    """The same rows in one table or more, with the column `passages` if any file is a full text."""
    with closing(Spool()) as spool:
        documents = _merged(locations, tally, labelled, lookup, spool)
        yield from spool.restored(documents) if PLACE in documents.column_names else [documents]


def _merged(
    locations: Sequence[Location], tally: Tally, labelled: bool, lookup: Lookup | None, spool: Spool | None
) -> pa.Table:
    tables = as_tables(one for location in locations for one in _records(location, tally, labelled))
    records = stacked(list(_within_limit(_set_aside(table, spool) for table in tables)))
    if _DELETED in records.column_names:
        records = _current(records, tally)
    else:
        records = records.append_column(_DELETED, pa.nulls(len(records), pa.bool_()))
    usable = pc.or_(has_text(records), records["pmid"].is_valid())
    if empty := len(records) - (pc.sum(usable).as_py() or 0):
        tally[NO_TEXT] += empty
        records = records.filter(usable)
    documents = merge_duplicates(records, tally, labelled)
    marks = {_DELETED, FROM_FULL_TEXT} & set(documents.column_names)
    return _with_text(documents, tally, lookup).drop_columns(list(marks))


def _set_aside(records: pa.Table, spool: Spool | None) -> pa.Table:
    """Without their passages, which go to the spool if there is one."""
    if not has_passages(records):
        return records
    if spool:
        records = records.append_column(PLACE, spool.add(records["passages"]))
    return records.drop_columns("passages").append_column(FROM_FULL_TEXT, pa.repeat(True, len(records)))


def stream_changes(location: Location, tally: Tally) -> Iterator[pa.Table]:
    """Batches of DOCUMENTS and `deleted`, in the order in which they apply. Only NLM's XML deletes."""
    kept = total = 0
    for records in stream_records(location, tally):
        total += len(records)
        if _DELETED in records.column_names:
            deleted = records[_DELETED]
        else:
            records = records.filter(has_text(records))
            deleted = pa.repeat(False, len(records))
        kept += len(records)
        yield records.select(DOCUMENTS.names).append_column("deleted", deleted)
    tally[NO_TEXT] += total - kept
    if total and not kept:
        raise InputError(f"{location}: {_ONLY_PMIDS} {_FETCH}")


def read_annotated(location: Location) -> list[AnnotatedDocument]:
    """A PubTator or BioC file, with its mentions and relations."""
    kind = recognise(location)
    if kind is Format.BIOC_XML:
        from ppi_spark.formats.corpora.bioc_xml import read_bioc_xml

        return read_bioc_xml(location)
    if kind not in _ANNOTATED:
        raise InputError(f"{location}: is neither PubTator nor BioC")
    return read_pubtator(location) if kind is Format.PUBTATOR else read_bioc_json(location)


def stream_records(location: Location, tally: Tally, labelled: bool = False) -> Iterator[pa.Table]:
    """Every record of a file or a folder, even one that is only a PMID. Full texts have `passages`."""
    return as_tables(_records(location, tally, labelled))


def article_files(files: Iterable[Location]) -> list[Location]:
    """Those of a folder's files that may hold articles."""
    return [file for file in files if not _BESIDE_ARTICLES.search(file.uri)]


def as_tables(records: Iterable[pa.Table | Article]) -> Iterator[pa.Table]:
    """Full texts come one to a file, and a table for each would cost as much as reading it."""
    for are_articles, run in groupby(records, lambda one: isinstance(one, dict)):
        if are_articles:
            yield from full_text_batches(run)
        else:
            yield from run


def _records(location: Location, tally: Tally, labelled: bool) -> Iterator[pa.Table | Article]:
    if not location.is_folder():
        yield from file_records(location, tally, labelled)
        return
    files = article_files(location.list(recursive=True))
    passed_over = 0
    for file in files:
        try:
            yield from file_records(file, tally, labelled)
        except UnrecognisedFileError as error:
            tally[f"file passed over: {error}"] += 1
            passed_over += 1
    if passed_over == len(files):
        raise InputError(f"{location}: holds no file of articles")


def _within_limit(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    size = 0
    for table in tables:
        if (size := size + table.nbytes) > MAX_HELD_BYTES:
            raise InputError(
                f"the articles are over the limit of {MAX_HELD_BYTES >> 20:,} MB that is held in memory; "
                "give fewer files, or `ppi-spark ingest` them into a store"
            )
        yield table


def file_records(location: Location, tally: Tally, labelled: bool) -> Iterator[pa.Table | Article]:
    """One file's records, for `as_tables` to gather."""
    kind = recognise(location)
    if kind is Format.PUBMED_XML:
        from ppi_spark.formats.citations.medline import stream_medline

        with open_binary(location) as stream:
            for changes in stream_medline(stream, str(location), tally):
                yield changes.rename_columns({"deleted": _DELETED})
    elif kind in (Format.JATS, Format.TAR):
        from ppi_spark.formats.full_text.jats import stream_jats
        from ppi_spark.formats.full_text.packages import stream_package

        read = stream_jats if kind is Format.JATS else partial(stream_package, tally=tally)
        with open_binary(location) as stream:
            yield from read(stream, str(location))
    elif kind is Format.CURATED:
        yield _curated_records(location, tally, labelled)
    elif kind in _ANNOTATED:
        documents = documents_of(annotated := read_annotated(location))
        for row, document in enumerate(annotated, 1):
            check_size(document.full_text or {}, f"{location}, document {row}")
        check_text_sizes(documents, lambda row: f"{location}, document {row + 1}")
        for name in TEXT_COLUMNS:
            documents = with_column(documents, name, without_markup(documents[name]))
        yield documents
    else:
        for sheet in _sheets(location, kind):
            tally.update(f"skipped: {row}" for row in sheet.left_out)
            # Saved again from a spreadsheet, it would pass for a list of PMIDs, genetic ones included.
            if find_column(sheet.table.column_names, _CURATED_NAMES):
                yield _curated_records(location, tally, labelled)
            else:
                yield table_documents(sheet.table, str(location), sheet.place, labelled)


def _curated_records(location: Location, tally: Tally, labelled: bool) -> pa.Table:
    pmids = physical_pmids(location, tally)
    labels = {"label": pa.repeat(pa.scalar(1, pa.int8()), len(pmids))} if labelled else {}
    return as_documents(pa.table({"pmid": pmids} | labels))


def _sheets(location: Location, kind: Format | Dialect) -> Iterable[Sheet]:
    match kind:
        case Dialect():
            return [read_tagged(location, kind)]
        case Format.BIBTEX:
            from ppi_spark.formats.citations.bibtex import read_bibtex

            return [read_bibtex(location)]
        case Format.ENDNOTE_XML:
            from ppi_spark.formats.citations.endnote_xml import read_endnote_xml

            return [read_endnote_xml(location)]
        case Format.NBIB:
            from ppi_spark.formats.citations.nbib import read_nbib

            return [read_nbib(location)]
        case Format.JSON:
            return [read_json(location)]
        case Format.JSON_LINES:
            return stream_json_lines(location)
        case Format.PARQUET:
            return stream_parquet(location)
    return article_sheets(location, _HEADER_NAMES, is_workbook=kind is Format.WORKBOOK)


def _current(records: pa.Table, tally: Tally) -> pa.Table:
    """Apply NLM's rules for revisions and deletions among the rows that came from its XML."""
    from_xml = records[_DELETED].is_valid().to_numpy(zero_copy_only=False)
    keys = records.select(["record_id", "version", _DELETED]).filter(from_xml)
    keep = ~from_xml
    keep[from_xml] = current = current_rows(
        *(column.to_numpy(zero_copy_only=False) for column in keys.columns)
    )
    tally[REVISED] += int((~current).sum()) - (pc.sum(keys[_DELETED]).as_py() or 0)
    return records if keep.all() else records.filter(keep)


def _with_text(documents: pa.Table, tally: Tally, lookup: Lookup | None) -> pa.Table:
    """Look up what text is missing, and leave out the records that still have none."""
    # What NLM's own record lacks, nobody has.
    from_user = documents[_DELETED].is_null()
    lacking = pc.and_(pc.and_(from_user, documents["pmid"].is_valid()), documents["abstract"].is_null())
    if lookup and pc.any(lacking).as_py():
        documents = _looked_up(documents, lacking, tally, lookup)
    keep = pc.or_(has_text(documents), pc.invert(from_user))
    if not lookup:
        tally[TITLE_ONLY] += pc.sum(pc.and_(lacking, keep)).as_py() or 0
    empty = documents.filter(pc.invert(keep))
    if not len(empty):
        return documents
    if len(empty) == len(documents) and not lookup:
        raise InputError(f"the input {_ONLY_PMIDS} give --store to look the articles up, or {_FETCH}")
    tally[NO_TEXT if lookup else f"{NO_TEXT}: {listed(empty)}"] += len(empty)
    return documents.filter(keep)


def _looked_up(documents: pa.Table, lacking: pa.ChunkedArray, tally: Tally, lookup: Lookup) -> pa.Table:
    wanted = pc.if_else(lacking, documents["pmid"], None)
    found = lookup(wanted.drop_null().combine_chunks())
    rows = pc.index_in(wanted, found["record_id"].combine_chunks())
    missing = documents.filter(pc.and_(lacking, rows.is_null()))
    tally[LOOKED_UP] += len(rows) - rows.null_count
    if len(missing):
        tally[f"not in the store: {listed(missing)}"] += len(missing)
    for name in DOCUMENTS.names:
        documents = with_column(documents, name, pc.coalesce(found[name].take(rows), documents[name]))
    return documents

"""The fetch step: articles from PubMed to one file, in batches that a second run does not ask for again."""

import datetime
import hashlib
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import pyarrow as pa
from isal import igzip

from ppi_spark.errors import DownloadError
from ppi_spark.formats.citations.eutils import Eutils
from ppi_spark.formats.citations.medline import stream_medline
from ppi_spark.formats.documents import DOCUMENTS, Tally
from ppi_spark.formats.merging import listed
from ppi_spark.formats.writing import ARTICLE_SUFFIXES, output_suffix, write_pieces, write_tables
from ppi_spark.progress import track
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.pipeline.full_text.saving import Saving

SUFFIXES = (".xml", *ARTICLE_SUFFIXES)
BATCH_RECORDS = 200
RESUMED = "of them from an earlier run"
FETCHED = "articles fetched"

_OPENING, _CLOSING = b'<?xml version="1.0" encoding="UTF-8"?>\n<PubmedArticleSet>\n', b"</PubmedArticleSet>\n"


def search_term(
    query: str | None, names: Sequence[str], since: datetime.date | None, until: datetime.date | None
) -> str:
    """PubMed's syntax for articles that match the query, name any of the genes, and are of those dates."""
    parts = [query] if query else []
    if names:
        parts.append(" OR ".join('"{}"[tiab]'.format(name.replace('"', "")) for name in names))
    if since or until:
        first, last = (
            f"{day:%Y/%m/%d}" if day else open_end for day, open_end in ((since, "1700"), (until, "3000"))
        )
        parts.append(f'"{first}"[dp] : "{last}"[dp]')
    return parts[0] if len(parts) == 1 else " AND ".join(f"({part})" for part in parts)


def fetch_articles(
    eutils: Eutils, pmids: Sequence[int], out: Location, tally: Tally, full_texts: "Saving | None" = None
) -> None:
    """Write NLM's own XML, or a table. Until all is done, batches wait in a hidden folder beside `out`."""
    folder = out.parent / f".{out.name}.parts"
    batches = [pmids[start : start + BATCH_RECORDS] for start in range(0, len(pmids), BATCH_RECORDS)]
    tally[FETCHED] += 0
    unsent: list[int] = []
    files = [_download(eutils, batch, folder, unsent, tally) for batch in track(batches, "Fetching")]
    missing = set(pmids)

    def documents(records: bytes) -> Iterator[pa.Table]:
        """Also counts them, and strikes them off `missing`."""
        for table in _parsed(records, tally):
            missing.difference_update(table["pmid"].to_pylist())
            tally[FETCHED] += len(table)
            yield table

    contents = (igzip.decompress(file.read_bytes()) for file in files)
    if output_suffix(out, SUFFIXES) == ".xml":
        # The XML is written as it came. It is parsed only to be counted.
        with_articles = (records for records in contents if sum(map(len, documents(records))))
        write_pieces(chain([_OPENING], with_articles, [_CLOSING]), out)
    else:
        write_tables((table for records in contents for table in documents(records)), DOCUMENTS, out)
    if full_texts:
        _save_full_texts(full_texts, files, out)
    if unsent:
        raise DownloadError(
            f"{out} lacks {_listed(unsent)}, which PubMed lists but would not send; "
            "run it again with --overwrite, which asks only for the unfinished batches"
        )
    if missing:
        tally[f"not in PubMed: {_listed(missing)}"] += len(missing)
    folder.delete()


def _save_full_texts(saving: "Saving", batches: list[Location], out: Location) -> None:
    contents = (igzip.decompress(file.read_bytes()) for file in batches)
    try:
        saving.perform(table for records in contents for table in _parsed(records, Tally()))
    except DownloadError as error:
        raise DownloadError(
            f"{out} is written, but {saving.folder} lacks some full texts: {error}; "
            "run it again with --overwrite, which fetches only what is missing"
        ) from None


def _download(
    eutils: Eutils, pmids: Sequence[int], folder: Location, unsent: list[int], tally: Tally
) -> Location:
    """Save one batch, and add to `unsent` what PubMed lists but did not send.

    The file is named by its PMIDs, so it is never taken for a batch of another search.
    """
    name = hashlib.sha256(str(pmids).encode()).hexdigest()[:32]
    whole = folder / f"{name}.whole.gz"
    if whole.exists():
        tally[RESUMED] += len(pmids)
        return whole
    records = eutils.records(pmids)
    if records.unsent and not records.xml:
        raise DownloadError(f"PubMed lists {_listed(records.unsent)} but sends nothing; run it again later")
    unsent += records.unsent
    file = folder / f"{name}.short.gz" if records.unsent else whole
    file.write_bytes(igzip.compress(records.xml))
    return file


def _listed(pmids: Collection[int]) -> str:
    return listed(pa.table({"pmid": sorted(pmids), "title": [""] * len(pmids)}))


def _parsed(records: bytes, tally: Tally) -> Iterator[pa.Table]:
    return stream_medline(io.BytesIO(_OPENING + records + _CLOSING), "PubMed's answer", tally)

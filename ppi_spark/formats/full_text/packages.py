"""Reads a tar package of full texts, in JATS or in BioC's XML."""

import io
import re
import tarfile
from collections.abc import Iterator
from typing import IO

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.bioc_xml import parse_bioc_xml
from ppi_spark.formats.decoding import UnrecognisedFileError
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.full_text.jats import MAX_ARTICLE_BYTES, stream_jats
from ppi_spark.formats.full_text.passages import Article, check_size

_XML_NAME = re.compile(r"(?:^|/)[^./][^/]*\.n?xml$", re.IGNORECASE)
_BIOC_ROOT = re.compile(rb"[^<]*(?:<[?!][^<]*)*<collection[\s>]")


def stream_package(stream: IO[bytes], name: str, tally: Tally) -> Iterator[Article]:
    """Nobody can mend one of its members, so a bad one is named and left out."""
    count = 0
    try:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as package:
            while member := package.next():
                package.members.clear()  # type: ignore[attr-defined]
                if not member.isfile():
                    continue
                if not _XML_NAME.search(member.name):
                    tally["passed over in a package: a file that is not XML"] += 1
                    continue
                try:
                    for article in _articles(package.extractfile(member), member):  # type: ignore[arg-type]
                        count += 1
                        yield article
                except InputError as error:
                    if not str(error).startswith(member.name):
                        raise  # The package itself is damaged.
                    tally[f"article refused: {name}, {error}"] += 1
            # At a bad header the library just stops. A whole file ends in two empty blocks.
            if package.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("its end is missing")
    except tarfile.TarError as error:
        raise InputError(f"{name}: the tar data is cut off or damaged: {error}") from None
    if not count:
        raise UnrecognisedFileError(f"{name}: holds no JATS or BioC article that can be read")


def _articles(content: io.BufferedReader, member: tarfile.TarInfo) -> Iterator[Article]:
    if not _BIOC_ROOT.match(content.peek()):
        yield from stream_jats(content, member.name)
        return
    if member.size > MAX_ARTICLE_BYTES:
        raise InputError(f"{member.name}: is over the limit of {MAX_ARTICLE_BYTES >> 20} MB")
    for document in parse_bioc_xml(content.read(), member.name):
        record = {"pmid": document.pmid, "title": document.title, "abstract": document.abstract}
        article = record | (document.full_text or {})
        check_size(article, member.name)
        yield article

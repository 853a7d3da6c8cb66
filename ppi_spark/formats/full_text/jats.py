"""Reads JATS: one article, or a set of them. No DTD or entity is fetched or expanded."""

import html.entities
import io
import re
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
from lxml import etree
from lxml.etree import _Element as Element

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import UnrecognisedFileError, decode
from ppi_spark.formats.full_text.jats_front import front_matter
from ppi_spark.formats.full_text.jats_text import passages_of, prepare
from ppi_spark.formats.full_text.passages import Article, check_size, full_texts

MAX_ARTICLE_BYTES = 32 << 20
MAX_DEPTH = 256
"""The limit of libxml2."""

_BLOCK_BYTES = 1 << 20
_START = re.compile(rb"<article[\s>]")
_END = re.compile(rb"</article\s*>")
_FIRST_TAG = re.compile(rb"(?:<!--.*?-->|<[?!]|[^<]+)*+<([\w:.-]+)[^<>]*>", re.DOTALL)
_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*>")


def parse_jats(content: bytes, name: str) -> pa.Table:
    """The FULL_TEXTS of one file's content."""
    return full_texts(list(stream_jats(io.BytesIO(content), name)))


def stream_jats(stream: IO[bytes], name: str) -> Iterator[Article]:
    """Each article is cut out and parsed alone, so a set of any length takes the memory of one."""
    count = 0
    for count, (prolog, content, line) in enumerate(_cut_articles(stream, name), 1):
        place = name if count == 1 else f"{name}, article {count}"
        yield _article(_parse(prolog, content, place, line), place)
    if not count:
        raise UnrecognisedFileError(f"{name}: holds no JATS <article>")


def _cut_articles(stream: IO[bytes], name: str) -> Iterator[tuple[bytes, bytes, int]]:
    """What stands before the first article, then each article's bytes and the number of its first line."""
    pending, prolog, line = stream.read(_BLOCK_BYTES), None, 1
    if b"\0" in pending[:4]:  # UTF-16, in which no tag can be found.
        if len(pending := pending + stream.read(MAX_ARTICLE_BYTES)) > MAX_ARTICLE_BYTES:
            raise InputError(
                f"{name}: is over the limit of {MAX_ARTICLE_BYTES >> 20} MB for UTF-16; save it as UTF-8"
            )
        pending = _DECLARATION.sub(b"", decode(pending, name).encode())
    position = 0
    while True:
        start = _START.search(pending, position)
        end = start and _END.search(pending, start.end())
        if start and end:
            if prolog is None:
                prolog = pending[: start.start()]
            content = pending[start.start() : end.end()]
            line += pending.count(b"\n", position, start.start())
            yield prolog, content, line
            position, line = end.end(), line + content.count(b"\n")
        elif len(pending) - position > MAX_ARTICLE_BYTES:
            raise InputError(
                f"{name}, line {line}: an article is over the limit of {MAX_ARTICLE_BYTES >> 20} MB"
            )
        elif more := stream.read(_BLOCK_BYTES + (len(pending) - position) // 4):
            pending, position = pending[position:] + more, 0
        else:
            root = _FIRST_TAG.match(prolog or b"")
            if start or (root and b"</" + root[1] not in pending[position:]):
                raise InputError(f"{name}: the XML stops in the middle; the file is cut off")
            return


def _parse(prolog: bytes, content: bytes, place: str, line: int) -> Element:
    """A set's root stays around the article, as it may declare namespaces."""
    root = _FIRST_TAG.match(prolog)
    before, after = (root[0], b"</%s>" % root[1]) if root else (prolog, b"")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    before = before.lstrip()
    # What was cut may have been nested, or in a comment. The whole text also gives a fault's true line.
    for attempt in (_without_references(content), content):
        try:
            parsed = etree.fromstring(before + attempt + after, parser)
            return parsed[0] if root else parsed
        except etree.XMLSyntaxError as error:
            cause, at = re.sub(r",? line \d+.*", "", error.msg), error.lineno or 1
    if "depth" in cause:
        cause = f"elements are nested more than {MAX_DEPTH} deep"
    at += line - 1 - before.count(b"\n")
    raise InputError(f"{place}, line {max(at, 1)}: broken XML: {cause}")


def _without_references(content: bytes) -> bytes:
    """References and peer reviews hold most of an article's elements, and cost time to parse."""
    start = content.find(b"<ref-list")
    stop = content.find(b"</ref-list>", start)
    if start < 0 or stop < 0:
        return content
    reviews = content.find(b"<sub-article", stop)
    rest = (
        content[stop + len(b"</ref-list>") :]
        if reviews < 0
        else content[stop + len(b"</ref-list>") : reviews] + b"</article>"
    )
    return content[:start] + rest


def _article(article: Element, place: str) -> Article:
    # PMC's OAI service gives JATS a namespace.
    if namespace := etree.QName(article).namespace:
        for element in list(article.iter(f"{{{namespace}}}*")):
            element.tag = etree.QName(element).localname
    meta = article.find("front/article-meta")
    if meta is None:
        raise UnrecognisedFileError(
            f"{place}: its <article> has no <front> with <article-meta>, so it is not JATS"
        )
    for entity in list(article.iter(etree.Entity)):
        _spell(entity, place)
    prepare(article)
    columns, other_abstracts = front_matter(article, meta)
    # Without a body, a digest or a graphical abstract would pass for the full text.
    columns["passages"] = (
        (passages_of(article, other_abstracts) or None) if article.find("body") is not None else None
    )
    check_size(columns, place)
    return columns


def _spell(entity: Element, place: str) -> None:
    """The DTD's names for characters, such as `&alpha;`, are those of HTML."""
    name = entity.text or ""
    if (character := html.entities.html5.get(name[1:])) is None:
        raise InputError(f"{place}: {name[:40]} is not the name of a character, and no entity is expanded")
    spelt = etree.Element("x")
    spelt.text, spelt.tail = character, entity.tail
    entity.getparent().replace(entity, spelt)

"""Corpora for the tagger and the parser: IOB, word-and-tag columns, CoNLL-U and standoff JSON Lines.

PubTator, BioC and folders of standoff files are read too.
Every corpus becomes text with labelled character spans, so that
its own way of cutting words does not matter.
"""

import hashlib
import re
import zlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import orjson

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.standoff import read_standoff
from ppi_spark.formats.opening import read_text
from ppi_spark.formats.reading import read_annotated
from ppi_spark.storage import Location

UNTYPED = "name"
"""The label of a mention whose corpus lists a document's names, with no offsets or types."""

_CONLLU_COLUMNS = 10
_DOCUMENT_LINE = re.compile(
    r"###MEDLINE:\s*(?P<medline>\d+)|# newdoc id = (?P<pmid>\d+)$|# newdoc|-DOCSTART-"
)
_SPAN_TAG = re.compile(r"O|[BIES]-.+")
_NO_SPACE_BEFORE = re.compile(r"[-/,.;:?!%)\]]|'[sS]?")
_NO_SPACE_AFTER = frozenset("-/([")

NumberedLine = tuple[int, list[str]]


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Arc(NamedTuple):
    head: int
    """The head's place among the sentence's words, or -1 for the root."""
    relation: str


class TaggedPassage(NamedTuple):
    document: int
    """The PMID. Without one, a negative number made from the MEDLINE id or the text."""
    text: str
    spans: list[Span]
    title_length: int = 0
    arcs: tuple[Arc, ...] = ()
    """In a treebank, one for each span."""


@dataclass(frozen=True)
class TaggedText:
    name: str
    sha256: str
    passages: list[TaggedPassage]
    are_sentences: bool
    """Each passage is one sentence, and not a whole abstract."""
    are_words: bool
    """The spans are all the words with their parts of speech, and not mentions."""

    @property
    def is_treebank(self) -> bool:
        return any(passage.arcs for passage in self.passages)

    @property
    def documents(self) -> set[int]:
        return {passage.document for passage in self.passages}

    def without(self, documents: Container[int]) -> "TaggedText":
        return replace(self, passages=[one for one in self.passages if one.document not in documents])


def read_tagged_text(location: Location) -> TaggedText:
    """Read a corpus, whose format is told by its content."""
    if location.is_folder():
        return _standoff_folder(location)
    lines = read_text(location).split("\n")
    first = next((line.strip() for line in lines if line.strip()), "")
    are_sentences = are_words = False
    if first.startswith("{") and '"entities"' in first:
        passages = [
            _standoff(line, f"{location}, line {n}") for n, line in enumerate(lines, 1) if line.strip()
        ]
    elif re.match(r"[<{]|\[\s*($|\{)|[^\s|]+\|t\|", first):
        passages = [
            TaggedPassage(
                document.pmid or _number_of(document.text),
                document.text,
                [Span(mention.start, mention.end, mention.type) for mention in document.mentions],
                len(document.title),
            )
            for document in read_annotated(location)
        ]
    else:
        sentences = list(_sentences(lines, location))
        rows = [columns for _, sentence in sentences for _, columns in sentence]
        is_treebank = bool(rows) and len(rows[0]) == _CONLLU_COLUMNS
        are_sentences = True
        are_words = is_treebank or not any(_SPAN_TAG.fullmatch(row[-1]) for row in rows)
        read = _tree if is_treebank else _words if are_words else _mentions
        passages = [read(document, sentence, location) for document, sentence in sentences]
    if not passages:
        raise InputError(f"{location} holds no labelled text")
    checksum = hashlib.sha256(location.read_bytes()).hexdigest()
    return TaggedText(location.name, checksum, passages, are_sentences, are_words)


def _number_of(identity: str) -> int:
    return -1 - zlib.crc32(identity.encode())


def _standoff_folder(folder: Location) -> TaggedText:
    passages = [
        TaggedPassage(
            document.pmid or _number_of(document.text),
            document.text,
            [Span(start, end, label) for label, start, end in document.entities.values()],
            max(document.text.find("\n"), 0),
        )
        for document in read_standoff(folder)
    ]
    return TaggedText(
        folder.name, hashlib.sha256(repr(passages).encode()).hexdigest(), passages, False, False
    )


def _listed_spans(record: dict[str, Any]) -> list[Span]:
    if record["entities"] is None:
        found = (
            match.span()
            for name in record["entity_names"]
            for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", record["text"])
            if len(name) > 1
        )
        return [Span(start, end, UNTYPED) for start, end in found]
    rows = ([e["start"], e["end"], e["type"]] if isinstance(e, dict) else e for e in record["entities"])
    return [Span(int(start), int(end), str(label)) for start, end, label in rows]


def _standoff(line: str, place: str) -> TaggedPassage:
    """A line with `text`, `pmid`, and `entities` as [start, end, type] or as objects with those keys.

    Where `entities` is null, `entity_names` are sought in the text. A first line of text is the title.
    """
    try:
        record = orjson.loads(line)
        text = record["text"]
        spans = _listed_spans(record)
        passage = TaggedPassage(
            int(record.get("pmid") or _number_of(text)), text, spans, max(text.find("\n"), 0)
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f'{place}: expected {{"text": ..., "entities": [[start, end, type], ...]}}'
        ) from None
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            raise InputError(f"{place}: the entity at {span.start}-{span.end} is not within the text")
    return passage


def _sentences(lines: list[str], location: Location) -> Iterator[tuple[int | None, list[NumberedLine]]]:
    """Each run of rows, with its document's number if the file gives one."""
    document: int | None = None
    sentence: list[NumberedLine] = []
    for number, line in enumerate([*map(str.strip, lines), ""], 1):
        columns = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
        header = _DOCUMENT_LINE.match(line)
        if sentence and (header or not line):
            yield document, sentence
            sentence = []
        if header:
            medline, pmid = header["medline"], header["pmid"]
            document = int(pmid) if pmid else _number_of(medline) if medline else None
        elif line.startswith("#") and "\t" not in line and len(columns) != 2:
            continue
        elif len(columns) == 1:
            raise InputError(f"{location}, line {number}: expected a word, a tab and its tag")
        elif line:
            sentence.append((number, columns))


def _join(words: list[str]) -> tuple[str, list[int]]:
    """Text and the start of each word in it. The files keep no spacing, so the usual one is guessed."""
    text, starts = "", []
    for place, word in enumerate(words):
        in_number = place > 1 and words[place - 1] == "." and words[place - 2].isdigit() and word.isdigit()
        if place and not (
            _NO_SPACE_BEFORE.fullmatch(word) or words[place - 1] in _NO_SPACE_AFTER or in_number
        ):
            text += " "
        starts.append(len(text))
        text += word
    return text, starts


def _words(document: int | None, sentence: list[NumberedLine], location: Location) -> TaggedPassage:
    text, starts = _join([columns[0] for _, columns in sentence])
    rows = zip(starts, sentence, strict=True)
    spans = [Span(start, start + len(columns[0]), columns[-1]) for start, (_, columns) in rows]
    return TaggedPassage(document or _number_of(text), text, spans)


def _mentions(document: int | None, sentence: list[NumberedLine], location: Location) -> TaggedPassage:
    words = _words(document, sentence, location)
    spans: list[Span] = []
    open_label = None
    for (number, _), (start, end, tag) in zip(sentence, words.spans, strict=True):
        if not _SPAN_TAG.fullmatch(tag):
            raise InputError(f"{location}, line {number}: {tag!r} is no IOB tag, such as O or B-protein")
        place, _, label = tag.partition("-")
        if place in "IE" and label == open_label:
            spans[-1] = spans[-1]._replace(end=end)
        elif label:
            spans.append(Span(start, end, label))
        open_label = label if place in "BI" else None
    return words._replace(spans=spans)


def _tree(document: int | None, sentence: list[NumberedLine], location: Location) -> TaggedPassage:
    # Ids such as 1-2 and 1.1 belong to contractions and empty nodes, which are not words of the tree.
    rows = [(number, columns) for number, columns in sentence if columns[0].isdigit()]
    text, spans, arcs = "", [], []
    for number, columns in rows:
        if len(columns) != _CONLLU_COLUMNS or not columns[6].isdecimal() or int(columns[6]) > len(rows):
            raise InputError(
                f"{location}, line {number}: expected ten columns, with a word's head in the 7th"
            )
        _, word, _, _, tag, _, head, relation, _, notes = columns
        spans.append(Span(len(text), len(text) + len(word), tag))
        arcs.append(Arc(int(head) - 1, relation))
        text += word if "SpaceAfter=No" in notes else word + " "
    return TaggedPassage(document or _number_of(text), text, spans, arcs=tuple(arcs))

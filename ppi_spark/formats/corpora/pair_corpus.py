"""Sentences with entities and labelled pairs: both dialects of the PPI corpora, and DDI 2013.

One dialect labels every `pair`, and its offsets include the end. The other lists only the true
pairs, as `interaction`, and its offsets exclude the end. Parses and entity types are never read.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from lxml.etree import _Element as Element
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_files import corpus_files
from ppi_spark.formats.documents import Tally
from ppi_spark.storage import Location

CharacterRange = tuple[int, int]

MAX_PAIRS = 1_000_000
MAX_ENTITIES = 100
MAX_SENTENCE_CHARACTERS = 5000
_LONG_SENTENCE = 500
_OFFSETS = re.compile(r"\d{1,9}-\d{1,9}([,;]\s*\d{1,9}-\d{1,9})*")
_LABELS = {"true": True, "false": False, "1": True, "0": False, "": None}
# The one entity of DDI 2013 whose offsets miss its text.
_ERRATA = {("DDI-DrugBank.d216.s16.e2", "95-98;107-114"): "96-98;107-115"}


class Entity(NamedTuple):
    text: str
    parts: list[CharacterRange]
    """Characters of the sentence, end excluded. A discontinuous entity has several parts."""


class Pair(NamedTuple):
    id: str
    a: int
    b: int
    """Places in the sentence's entities."""
    label: bool | None


class Sentence(NamedTuple):
    id: str
    text: str
    entities: list[Entity]
    pairs: list[Pair]


class Document(NamedTuple):
    id: str
    pmid: int | None
    sentences: list[Sentence]
    held_out: bool = False
    """Whether the corpus keeps it in a folder named Test."""

    @property
    def article(self) -> str:
        """What a split must keep together: two documents of a corpus may be one article."""
        return str(self.pmid or self.id)


@dataclass(frozen=True)
class PairCorpus:
    name: str
    documents: Sequence[Document]

    @classmethod
    def joined(cls, corpora: Sequence["PairCorpus"]) -> "PairCorpus":
        documents = [document for corpus in corpora for document in corpus.documents]
        return cls(" + ".join(corpus.name for corpus in corpora), documents)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.documents for sentence in document.sentences]

    @property
    def every_article(self) -> set[str]:
        return {document.article for document in self.documents}

    def pairs(self) -> Iterator[tuple[Document, Sentence, Pair]]:
        for document in self.documents:
            yield from (
                (document, sentence, pair) for sentence in document.sentences for pair in sentence.pairs
            )

    def labels(self) -> Flags:
        """The label of every pair, in order."""
        for _, sentence, pair in self.pairs():
            if pair.label is None:
                raise InputError(f"{self.name}, sentence {sentence.id}: pair {pair.id} has no label")
        return np.array([pair.label for _, _, pair in self.pairs()], bool)

    def articles(self) -> NDArray[np.str_]:
        """The article of every pair, in order."""
        return np.array([document.article for document, _, _ in self.pairs()], str)

    def batches(self, pairs: int) -> Iterator["PairCorpus"]:
        """The sentences that have pairs, in order, in corpora that end once they hold so many."""
        documents, count = [], 0
        for document in self.documents:
            for sentence in filter(attrgetter("pairs"), document.sentences):
                documents.append(document._replace(sentences=[sentence]))
                # Its features grow with the sentence, so a pair of a long one counts as several.
                count += len(sentence.pairs) * (1 + len(sentence.text) // _LONG_SENTENCE)
                if count >= pairs:
                    yield PairCorpus(self.name, documents)
                    documents, count = [], 0
        if documents:
            yield PairCorpus(self.name, documents)

    def part(self, held_out: bool) -> "PairCorpus":
        return PairCorpus(self.name, [one for one in self.documents if one.held_out == held_out])

    def without(self, articles: Iterable[str]) -> "PairCorpus":
        unwanted = set(articles)
        return PairCorpus(self.name, [one for one in self.documents if one.article not in unwanted])


def read_pair_corpus(location: Location, tally: Tally) -> PairCorpus:
    documents, pairs = [], 0
    for file in corpus_files(location):
        if any("DrugNER" in folder for folder in file.folders):
            tally["files of DDI's DrugNER task left out, whose pairs were never labelled"] += 1
            continue
        root = file.parse()
        held_out = any(folder.lower() == "test" for folder in file.folders)
        reader = _XmlLayout(file.name, _includes_end(root), lists_pairs=root.find(".//pair") is not None)
        for element in root.iter("document"):
            sentences = []
            for sentence in map(reader.sentence, element.iter("sentence")):
                sentences.append(sentence)
                if (pairs := pairs + len(sentence.pairs)) > MAX_PAIRS:
                    raise InputError(f"{location} is over the limit of {MAX_PAIRS:,} pairs; split it")
            name = element.get("id") or f"{file.name}, line {element.sourceline}"
            documents.append(Document(name, _pmid(element), sentences, held_out))
    if not any(document.sentences for document in documents):
        raise InputError(f"{location} holds no sentences of a pair corpus")
    return PairCorpus(re.sub(r"(\.xml|\.gz|\.zip)+$", "", location.name), documents)


def _pmid(document: Element) -> int | None:
    # IEPA has an `origID` too, which is not a PMID.
    given = document.get("PMID") or document.get("origId", "")
    return int(given) if re.fullmatch(r"[0-9]{1,9}", given) else None


def _spans(entity: Element, includes_end: bool) -> list[CharacterRange]:
    given = entity.get("charOffset", "").strip()
    given = _ERRATA.get((entity.get("id"), given), given)
    ranges = re.findall(r"(\d+)-(\d+)", given) if _OFFSETS.fullmatch(given) else []
    return [(int(start), int(end) + includes_end) for start, end in ranges]


def _fits(entity: Element, spans: list[CharacterRange], text: str) -> bool:
    found = [text[start:end] for start, end in spans]
    if not spans or not all(start < end <= len(text) for start, end in spans) or not "".join(found).strip():
        return False
    if len(spans) == 1:
        return found[0] == entity.get("text", found[0])
    # The corpora disagree on whether a space joins the parts.
    return "".join(found).replace(" ", "") == entity.get("text", "".join(found)).replace(" ", "")


def _includes_end(root: Element) -> bool:
    """The convention that fits more of a file's entities, so that an error names the odd one out."""
    lead = 0
    for entity in root.iter("entity"):
        text = entity.getparent().get("text", "")
        lead += _fits(entity, _spans(entity, True), text) - _fits(entity, _spans(entity, False), text)
    return lead > 0 if lead else root.find(".//interaction") is None


@dataclass(frozen=True)
class _XmlLayout:
    file: str
    includes_end: bool
    lists_pairs: bool

    def sentence(self, element: Element) -> Sentence:
        name = element.get("id") or f"at line {element.sourceline}"
        try:
            text = element.attrib["text"]
            if len(text) > MAX_SENTENCE_CHARACTERS:
                raise ValueError(
                    f"it has {len(text):,} characters, and the limit is {MAX_SENTENCE_CHARACTERS:,}"
                )
            places, entities = self._entities(element, text)
            return Sentence(name, text, entities, self._pairs(element, name, places))
        except KeyError as error:
            raise InputError(
                f"{self.file}, sentence {name}: an element lacks the attribute {error}"
            ) from None
        except ValueError as error:
            raise InputError(f"{self.file}, sentence {name}: {error}") from None

    def _entities(self, sentence: Element, text: str) -> tuple[dict[str, int], list[Entity]]:
        places: dict[str, int] = {}
        entities: list[Entity] = []
        for element in sentence.findall("entity"):
            name, spans = element.attrib["id"], _spans(element, self.includes_end)
            found = " ".join(text[start:end] for start, end in spans)
            if not _fits(element, spans, text):
                raise ValueError(
                    f"entity {name} is {element.get('text')!r}, "
                    f"but its offsets {element.attrib['charOffset']} give {found!r}"
                )
            if name in places:
                raise ValueError(f"two entities have the id {name}")
            places[name] = len(entities)
            entities.append(Entity(element.get("text", found), sorted(spans)))
        if len(entities) > MAX_ENTITIES:
            raise ValueError(f"it has {len(entities)} entities, and the limit is {MAX_ENTITIES}")
        return places, entities

    def _pairs(self, sentence: Element, name: str, places: dict[str, int]) -> list[Pair]:
        if self.lists_pairs:
            return [
                Pair(pair.get("id") or f"{name}.p{number}", *_partners(pair, places), _label(pair))
                for number, pair in enumerate(sentence.findall("pair"))
            ]
        true = {frozenset(_partners(pair, places)) for pair in sentence.findall("interaction")}
        every = enumerate(combinations(range(len(places)), 2))
        return [Pair(f"{name}.p{number}", a, b, {a, b} in true) for number, (a, b) in every]


def _partners(pair: Element, places: dict[str, int]) -> tuple[int, int]:
    first, second = pair.attrib["e1"], pair.attrib["e2"]
    for entity in (first, second):
        if entity not in places:
            raise ValueError(f"pair {pair.get('id', '')} names the unknown entity {entity}")
    return places[first], places[second]


def _label(pair: Element) -> bool | None:
    given = pair.get("interaction", pair.get("ddi", ""))
    if given.strip().lower() not in _LABELS:
        raise ValueError(f"pair {pair.get('id', '')} has the label {given!r}, not True or False")
    return _LABELS[given.strip().lower()]

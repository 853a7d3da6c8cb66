"""Whole texts whose labels are pairs of names, as RegulaTome has them, in JSON lines.

A label holds for the text, and does not say which sentence states it.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import TYPES
from ppi_spark.formats.opening import read_text
from ppi_spark.formats.tables.columns import parse_pmid
from ppi_spark.storage import Location

Partners = frozenset[str]
"""Two partners, or one that binds itself."""

_OUT_OF_SCOPE, _NO_PROTEIN = "OOS", "Chemical"


class Coverage(StrEnum):
    """Which pairs are false, besides those that are listed as such."""

    ALL = "all"
    NAMES = "names"
    """Only pairs of the text's own names: other proteins were not labelled."""
    LISTED = "listed"


class Name(NamedTuple):
    start: int
    end: int
    partner: str | None
    """Equal for the names of one thing. None if pairs with this name have no label."""


class Label(NamedTuple):
    true: bool | None
    """None where the corpus leaves the pair open."""
    types: frozenset[str] = frozenset()
    """Among TYPES. Empty if the corpus does not say."""
    enzymes: frozenset[str] = frozenset()
    denied: bool = False

    def merged(self, other: "Label") -> "Label":
        types, enzymes = self.types | other.types, self.enzymes | other.enzymes
        true = max(self.true, other.true, key=[False, None, True].index)
        return Label(true, types, enzymes, self.denied or other.denied)


_OTHER_LISTS = {"false_pairs": Label(False), "denied_pairs": Label(False, denied=True)}


class PairDocument(NamedTuple):
    article: str
    """The PMID, if there is one. Splits keep the documents of an article together."""
    text: str
    """The first line is the title."""
    names: Sequence[Name]
    labels: Mapping[Partners, Label]
    coverage: Coverage = Coverage.ALL
    has_offsets: bool = True
    """If not, names were sought in the text, and some of them may be chemicals."""

    @property
    def lists_denials(self) -> bool:
        return any(label.denied for label in self.labels.values())

    def partner_at(self, start: int, end: int) -> str | None:
        """That of the name which a span overlaps most. A span that overlaps none is a partner of its own."""

        def overlap(name: Name) -> tuple[int, int]:
            return min(end, name.end) - max(start, name.start), name.start - name.end

        best = max(self.names, key=overlap, default=None)
        if best and overlap(best)[0] > 0:
            return best.partner
        return f"?{self.text[start:end].lower()}" if self.coverage == Coverage.ALL else None

    def label(self, partners: Partners) -> Label:
        """Corpora seldom label homodimers, so those are false only where they are listed as such."""
        is_open = self.coverage == Coverage.LISTED or len(partners) == 1
        return self.labels.get(partners, Label(None if is_open else False))


@dataclass(frozen=True)
class PairDocuments:
    name: str
    documents: Sequence[PairDocument]

    @property
    def every_article(self) -> set[str]:
        return {document.article for document in self.documents}

    def without(self, articles: Iterable[str]) -> "PairDocuments":
        unwanted = set(articles)
        return PairDocuments(self.name, [one for one in self.documents if one.article not in unwanted])


def merged_labels(labels: Iterable[tuple[Partners, Label]]) -> dict[Partners, Label]:
    merged: dict[Partners, Label] = {}
    for partners, label in labels:
        merged[partners] = label.merged(merged.get(partners, label))
    return merged


def type_named(name: str) -> str:
    """The one of TYPES that a corpus means by `Complex_formation`, `Catalysis_of_SUMOylation` and so on."""
    plain = name.lower().removeprefix("catalysis_of_").replace("complex_formation", "binding")
    return plain if plain in TYPES else "modification"


def read_pair_documents(location: Location, tally: Tally, texts: Mapping[str, str]) -> PairDocuments:
    """`texts` gives the text, by PMID, of a record that has none."""
    name, documents = re.sub(r"(\.jsonl|\.gz)+$", "", location.name), []
    for number, line in enumerate(read_text(location).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            pmid = parse_pmid(str(record.get("pmid") or ""))
            article = str(pmid or record.get("id") or f"{name}, line {number}")
            if text := _text(record) or texts.get(article):
                documents.append(_document(article, text, record, tally))
            else:
                tally["labelled documents left out: no text, and none in --texts"] += 1
        except KeyError as error:
            raise InputError(f"{location}, line {number}: lacks {error}") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(
                f"{location}, line {number}: is no JSON object with pairs of names: {error}"
            ) from None
    if not documents:
        raise InputError(f"{location} holds no text; if its records have only PMIDs, give --texts")
    return PairDocuments(name, documents)


def _text(record: dict[str, Any]) -> str:
    return (record.get("text") or f"{record.get('title') or ''}\n{record.get('abstract') or ''}").rstrip()


def _document(article: str, text: str, record: dict[str, Any], tally: Tally) -> PairDocument:
    lists = {"ppi" if "ppi" in record else "pairs": Label(True)}
    lists |= {name: label for name, label in _OTHER_LISTS.items() if name in record}
    listed = [(label, _pair(pair)) for name, label in lists.items() for pair in record[name]]
    entities = record.get("entities")
    if entities is None:
        known = {*record.get("entity_names", ()), *(pair[side] for _, pair in listed for side in "ab")}
        entities = _sought(known, text)
    partner = _partners(entities, record.get("equiv") or ())
    proteins = {
        one["text"].lower() for one in entities if one.get("type") not in (_OUT_OF_SCOPE, _NO_PROTEIN)
    }
    names = []
    for entity in entities:
        start, end, key = entity["start"], entity["end"], entity["text"].lower()
        if not 0 <= start < end <= len(text):
            raise ValueError(f"{entity['text']!r} has offsets outside the text")
        kinds = {_OUT_OF_SCOPE: None, _NO_PROTEIN: f"?{key}"}
        names.append(Name(start, end, kinds.get(entity.get("type", ""), partner[key])))

    labels = []
    for label, pair in listed:
        a, b = pair["a"].lower(), pair["b"].lower()
        if a in proteins and b in proteins:
            types = frozenset(map(type_named, pair.get("types", ())))
            enzymes = frozenset([partner[a]] if types - {"binding"} else ())
            labels.append((frozenset((partner[a], partner[b])), label._replace(types=types, enzymes=enzymes)))
        else:
            tally["labelled pairs left out: a name is no protein of their text"] += 1
    coverage = Coverage(record.get("coverage", Coverage.ALL))
    return PairDocument(article, text, names, merged_labels(labels), coverage, bool(record.get("entities")))


def _pair(given: dict[str, Any] | list[str]) -> dict[str, Any]:
    """`["A", "B"]` and `["A", "B", "cleavage"]` are short for an object with `a`, `b` and `types`."""
    if isinstance(given, dict):
        return given
    if not isinstance(given, list) or len(given) < 2:
        raise ValueError(f"{given!r} is not a list of two names")
    if unknown := [name for name in given[2:] if type_named(name) == "modification" != name.lower()]:
        raise ValueError(f"{unknown[0]!r} is not one of the types {', '.join(TYPES)}")
    return {"a": given[0], "b": given[1], "types": given[2:]}


def _sought(names: set[str], text: str) -> list[dict[str, Any]]:
    """Where the names stand as whole words, also inside longer names."""
    return [
        {"text": name, "start": found.start(), "end": found.end()}
        for name in sorted(filter(str.strip, names))
        for found in _as_whole_words(name).finditer(text)
    ]


def _as_whole_words(name: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, name.split()))
    return re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE)


def _partners(entities: Sequence[dict[str, Any]], equivalent: Iterable[Sequence[str]]) -> dict[str, str]:
    """For each name in lower case, the first of the names that are marked as equivalent to it."""
    groups = {entity["text"].lower(): {entity["text"].lower()} for entity in entities}
    name_of = {entity.get("id"): entity["text"].lower() for entity in entities}
    for ids in equivalent:
        group = set().union(*(groups[name_of[one]] for one in ids if one in name_of))
        groups |= dict.fromkeys(group, group)
    return {name: min(group) for name, group in groups.items()}

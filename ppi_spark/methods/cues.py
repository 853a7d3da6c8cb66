"""Finds where texts name a method, by the phrases of cues.toml and the ontology's own names."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Integers
from ppi_spark.errors import InputError
from ppi_spark.methods.ontology import terms, with_descendants
from ppi_spark.text.phrases import Phrases, expanded
from ppi_spark.text.tokens import Tokens, tokenise

CUES = files(__package__).joinpath("cues.toml")
METHOD_NUMBERS = 10_000
"""An id has four digits."""
FLUORESCENCE_MICROSCOPY, CONFOCAL = 416, 663


class Cues(NamedTuple):
    """Phrases that name a method, in the order of the text."""

    token: Integers
    sentence: Integers
    method: Integers
    """The number of its id: 18 for MI:0018."""
    is_name: Flags
    """Whether the phrase itself says that an interaction was tested."""
    in_context: Flags
    """Whether its sentence speaks of contact, or of whatever else the method needs."""
    needs_only_contact: Flags
    on_nucleic_acids: Flags


@dataclass(frozen=True)
class _Rules:
    methods: Phrases
    """A value is twice a method's number, plus one for a name. That of an ignored phrase is 0."""
    words: Phrases
    """A value is the bit of the word's class."""
    bit: dict[str, int]
    context: Integers
    """For each method's number, the bits of the classes of which its hints need one. At 0, contact."""
    unless: Integers


def method_id(number: int) -> str:
    return f"MI:{number:04}"


def find_cues(tokens: Tokens, searched: Flags | None = None) -> Cues:
    """`searched` says in which texts to look."""
    rules = _rules()
    found = rules.methods.find(tokens, searched)
    token, sentence, value = (column[found.value > 0] for column in found)
    method = value // 2
    # Few sentences name a method, so their context is read from a copy of them alone.
    sentences, place = np.unique(sentence, return_inverse=True)
    offsets = tokens.sentence_offsets
    copy = tokenise(tokens.span_text(offsets[sentences], offsets[sentences + 1]), split_sentences=False)
    words, classes = rules.words.find(copy), np.zeros(len(sentences), np.int64)
    np.bitwise_or.at(classes, copy.text_of[words.first], words.value)
    beside, context, is_name = classes[place], rules.context[method], value % 2 == 1
    in_context, needs_only_contact = beside & context > 0, context == rules.context[0]
    on_nucleic_acids = beside & rules.bit["nucleic"] > 0
    cues = Cues(token, sentence, method, is_name, in_context, needs_only_contact, on_nucleic_acids)
    # A pair may yet give a hint the contact that it lacks, and a colocalisation may need its microscope.
    may_count = in_context | needs_only_contact | (method == CONFOCAL)
    kept = is_name | (may_count & (beside & rules.unless[method] == 0))
    return Cues._make(column[kept] for column in cues)


def parse_method(given: str) -> str:
    """The id that a user means by `MI:0018`, `18`, `two hybrid` or `Y2H`."""
    if number := re.fullmatch(r"(?i)\s*(?:MI[:_ ]?)?([0-9]{1,4})\s*", given):
        found = {method_id(int(number[1]))} & set(terms())
    else:
        found = {id_ for id_, term in terms().items() if _letters(term.name) == _letters(given)}
        spellings = tokenise(pa.array([given, given.upper()]), split_sentences=False)
        found = found or {method_id(value // 2) for value in _rules().methods.find(spellings).value if value}
    if len(found) != 1:
        raise InputError(
            f"{given!r} is not {'one' if found else 'a'} method of detecting an interaction in PSI-MI; "
            "give an id such as MI:0018, or a name such as 'two hybrid'"
        )
    return found.pop()


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name).lower()


@cache
def _rules() -> _Rules:
    listed = tomllib.loads(CUES.read_text("utf-8"))
    entries = {int(id_[3:]): entry for id_, entry in listed.items() if id_ in terms()}
    unnamed = with_descendants(listed["excluded"]).union(listed["vague"], listed)
    patterns = [(term.name.lower(), 2 * int(id_[3:])) for id_, term in terms().items() if id_ not in unnamed]
    patterns += [(pattern, 0) for pattern in listed["ignored"]]
    for number, entry in entries.items():
        patterns += [(terms()[method_id(number)].name.lower(), 2 * number)]
        patterns += [(pattern, 2 * number) for pattern in entry.get("hints", ())]
        patterns += [(pattern, 2 * number + 1) for pattern in entry.get("names", ())]
    # The commonest word would start a search in every other sentence, and "vitro" or "situ" says as much.
    patterns = [(re.sub(r"^in[ -]", "", one), value) for some, value in patterns for one in expanded(some)]
    bit = {name: 1 << place for place, name in enumerate(listed["words"])}
    words = [(pattern, bit[name]) for name, own in listed["words"].items() for pattern in own]

    def classes(key: str, default: list[str]) -> Integers:
        bits = np.full(METHOD_NUMBERS, sum(map(bit.__getitem__, default)))
        for number, entry in entries.items():
            bits[number] = sum(bit[name] for name in entry.get(key, default))
        return bits

    context, unless = classes("context", listed["contact"]), classes("unless", [])
    return _Rules(Phrases.of(patterns), Phrases.of(words), bit, context, unless)

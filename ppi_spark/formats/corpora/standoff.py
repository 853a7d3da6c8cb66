"""Folders in the standoff format of brat and the BioNLP Shared Tasks: a `.txt` with its `.a1` and `.a2`."""

import re
from typing import NamedTuple

from ppi_spark.errors import InputError
from ppi_spark.storage import Location

_SPAN_LINE = re.compile(r"(T\d+)\t(\S+) (\d+) (?:\d+;\d+ )*(\d+)(?:\t.*)?")
_PMID = re.compile(r"(?:PMID-)?(\d{1,9})")


class StandoffEntity(NamedTuple):
    type: str
    start: int
    end: int


class StandoffDocument(NamedTuple):
    name: str
    pmid: int | None
    """Known where the file is named after it. Sections of full texts are named after a PMC id."""
    text: str
    entities: dict[str, StandoffEntity]
    """The spans of the `.a1` or `.ann` file, by their ids."""
    triggers: dict[str, StandoffEntity]
    """Those of the `.a2` file."""
    events: list[str]
    """All other lines."""


def read_standoff(folder: Location) -> list[StandoffDocument]:
    """Every annotated text under a folder, in order of name."""
    files = set(folder.list(recursive=True))
    documents = []
    for file in sorted(one for one in files if one.suffix == ".txt"):
        name = file.name.removesuffix(".txt")
        given, events = (
            [one for suffix in suffixes if (one := file.parent / f"{name}{suffix}") in files]
            for suffixes in ((".a1", ".ann"), (".a2",))
        )
        if given:
            text, pmid, lines = _decoded(file), _PMID.fullmatch(name), list[str]()
            spans = _spans(given, text, lines), _spans(events, text, lines)
            documents.append(StandoffDocument(name, int(pmid[1]) if pmid else None, text, *spans, lines))
    if not documents:
        raise InputError(f"{folder}: holds no .txt file with an .a1 or .ann file beside it")
    return documents


def _decoded(file: Location) -> str:
    """Offsets count every character, so line ends stay as they are."""
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file}: is not UTF-8, as standoff files must be") from None


def _spans(files: list[Location], text: str, other_lines: list[str]) -> dict[str, StandoffEntity]:
    spans = {}
    for file in files:
        for number, line in enumerate(_decoded(file).replace("\r", "").split("\n"), 1):
            if not line.startswith("T"):
                other_lines += [line] if line.strip() else []
            elif (span := _SPAN_LINE.fullmatch(line)) and int(span[3]) < int(span[4]) <= len(text):
                spans[span[1]] = StandoffEntity(span[2], int(span[3]), int(span[4]))
            else:
                raise InputError(f"{file}, line {number}: expected a type, and offsets within the text")
    return spans

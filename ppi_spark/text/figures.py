"""The figures that sentences refer to, and the sentences of a legend that describe each panel."""

import re
from typing import NamedTuple

from ppi_spark.formats.full_text.labels import FIGURE, figure_label

_LETTERS = r"[A-Za-z](?:(?:\s?[-–,]\s?|,? and | & )[A-Za-z])*"
_CITED_PANELS = re.compile(rf"(?:,? (?!a \w))?({_LETTERS})\b")
# A title of one word is taken for the start of the next sentence.
_OPENING = re.compile(rf"(?:\w+\. )?\(({_LETTERS})\)|({_LETTERS})[).,:]\s|([a-z](?:[-–,] ?[a-z])*) [A-Z]")


class Reference(NamedTuple):
    label: str
    panels: str
    """Their letters in capitals, such as `AB`, or none for the whole figure."""

    def __str__(self) -> str:
        return self.label + ",".join(self.panels)


def references(sentence: str) -> list[Reference]:
    found = []
    for figure in FIGURE.finditer(sentence):
        panels = _CITED_PANELS.match(sentence, figure.end())
        found.append(
            Reference(
                figure_label(figure), _letters(figure["leading_panel"] or (panels[1] if panels else ""))
            )
        )
    return found


def panels_of(sentences: list[str]) -> list[str]:
    """For each sentence of a legend, the letters of the panels that it is on: none for the title."""
    panels, current = [], ""
    for sentence in sentences:
        found = _OPENING.match(sentence)
        letters = _letters(found[found.lastindex or 0]) if found else ""
        # "E. coli" and "(P) pellet" open no panel, as panels come in the order of the alphabet.
        if letters and ord(letters[0]) <= ord(max(current, default="A")) + 2:
            current = letters
        panels.append(current)
    return panels


def _letters(written: str) -> str:
    spans = re.findall(r"([A-Z])(?:\s?[-–]\s?([A-Z]))?", written.replace(" and ", ",").upper())
    return "".join(chr(code) for first, last in spans for code in range(ord(first), ord(last or first) + 1))

"""One spelling for what publishers write in many ways: kinds of section, figures' labels, and licences."""

import re

_SECTIONS = {
    "results": r"(?:experimental |main )?results?|findings",
    "methods": (
        r"(?:(?:online|star|supplement\w+|supporting|extended|detailed|research|general)\W*)?"
        r"(?:\w+(?:, \w+)?,? ?(?:and|&|\|) ?)?method(?:s|ology)?(?! (?:for|to|of|in) )"
        r"|(?:supplement\w+ |extended )?experimental(?: (?:procedures?|section|details|methods|part)|$)"
        r"|materials?$|(?:study|research|experimental) design|key resources"
    ),
    "discussion": r"(?:general |summary and )?(?:discuss(?:ion)?|concl(?:u\w+)?)",
    "introduction": r"intro(?:duction)?|background",
}
_NUMBERING = r"[\W\d]*(?:[IVX]+\.\s*)?"
_HEADING = re.compile(
    rf"{_NUMBERING}(?:{'|'.join(f'(?P<{kind}>{words})' for kind, words in _SECTIONS.items())})\b",
    re.IGNORECASE,
)

_SUPPLEMENTARY = r"(?:(?P<supplementary>suppl\w*\.?|supp\.?|supporting|SI)|(?P<extended>extended data))"
_NUMBER = r"(?:S|EV|E|A)?\d{1,3}"
FIGURE = re.compile(
    rf"\b(?=[efst])(?:(?:{_SUPPLEMENTARY}\s)?(?:(?P<figure>fig(?:ure)?s?)|tables?)\.?\s?(?P<number>{_NUMBER})(?!\d)"
    r"(?:\s?[-–—]\s?figure supplements? (?P<supplement>\d+))?"
    rf"|(?P<leading>S\d+)(?P<leading_panel>[A-Z])? (?:(?P<trailing_figure>Fig)|Table)\b)",
    re.IGNORECASE,
)
"""A label, or a reference to one: `Fig. 2`, `Supplementary Table 1`, `S3 Fig`."""

_COMMONS_LINK = re.compile(
    r"creativecommons\.org/(?:licenses|publicdomain)/([a-z-]+)(?:/(\d\.\d))?", re.IGNORECASE
)
_COMMONS_WORDS = re.compile(
    r"creative\s+commons\s+attribution([^,;()]{0,80})|\bCC[ -]BY\b([-\w. ]{0,12})", re.IGNORECASE
)
# Some publishers name only "the Attribution License", and then say in words what it forbids.
_CONDITIONS = {
    "NC": r"non\W?commercial|\bNC\b|\bnot?\b[^.]{0,80}\bcommercial",
    "ND": r"no\W?deriv|\bND\b|\bnot?\b[^.]{0,80}\b(?:derivative|modifications|adapted)",
    "SA": r"share\W?alike|\bSA\b",
}
_PUBLIC_DOMAIN = {"ZERO": "CC0", "MARK": "public domain"}


def section_of(heading: str) -> str | None:
    """The kind of section that a heading opens, if it is one of the usual four."""
    found = _HEADING.match(heading)
    return found.lastgroup if found else None


def figure_label(found: re.Match[str]) -> str:
    """What a match of FIGURE stands for: `Figure 2`, `Table S1`."""
    number = (found["number"] or found["leading"]).upper()
    if found["supplementary"] and number.isdigit():
        number = f"S{number}"
    label = f"{'Figure' if found['figure'] or found['trailing_figure'] else 'Table'} {number}"
    if found["supplement"]:
        label += f"—figure supplement {found['supplement']}"
    return f"Extended Data {label}" if found["extended"] else label


def tidy_label(written: str) -> str | None:
    label = " ".join(written.split()).rstrip(" .:|")
    found = FIGURE.fullmatch(label)
    return figure_label(found) if found else label or None


def licence_of(statement: str) -> str | None:
    """`CC BY 4.0` and its like, or else the statement itself, with the links that it has."""
    if found := _COMMONS_LINK.search(statement):
        kind = found[1].upper()
        return _PUBLIC_DOMAIN.get(kind) or " ".join(filter(None, ("CC", kind, found[2])))
    if found := _COMMONS_WORDS.search(statement):
        terms = [code for code, words in _CONDITIONS.items() if re.search(words, statement, re.IGNORECASE)]
        return " ".join(
            ["CC", "-".join(["BY", *terms]), *re.findall(r"\d\.\d", found[1] or found[2] or "")[:1]]
        )
    return "CC0" if "CC0" in statement else " ".join(statement.split()) or None

"""BibTeX and BibLaTeX, as Scopus, Web of Science, Zotero and publishers write them."""

import functools
import re
from collections.abc import Iterator, Mapping

import bibtexparser
from bibtexparser.model import Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.references import reference_sheet
from ppi_spark.formats.field_names import names_of, tags_of
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.opening import read_text, tidy
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_TAGS = set(tags_of("bibtex"))
_LINKS = {*names_of("urls", "bibtex"), *names_of("doi", "bibtex")}
# Databases leave %, & and $ as they are, which LaTeX would misread, so it gets only the commands.
_LATEX = re.compile(
    r"\$(?=[^$]{0,80}[\\^_])[^$]{1,80}\$|\$[<>=+-]\$|\\(?:[\"'^`~=.]|[cvuHkr] )\s?\{?\\?[A-Za-z]\}?"
    r"|\\[cvuHkr]\{\\?[A-Za-z]\}|\\[A-Za-z]{1,30} ?|\\[^A-Za-z]"
)
_RENDERER = LatexNodes2Text()
# The renderer lacks these, or takes them for the start of something longer.
_COMMANDS = {"textless": "<", "textgreater": ">", "textbar": "|", "textbackslash": "\\", "par": " "}


def read_bibtex(location: Location) -> Sheet:
    library = bibtexparser.parse_string(read_text(location), parse_stack=[])
    strings = {string.key.lower(): string.value for string in library.strings}
    entries = []
    for block in library.blocks:
        # Scopus repeats fields, and gives two articles the same key. Neither does any harm.
        while isinstance(block, ParsingFailedBlock):
            if block.ignore_error_block is None:
                line = (block.start_line or 0) + 1
                raise InputError(f"{location}, line {line}: a broken BibTeX entry; check its braces")
            block = block.ignore_error_block
        if isinstance(block, Entry):
            entries.append(block)
    return reference_sheet(Fields.of(_texts(entry, strings) for entry in entries), "bibtex", location)


def _texts(entry: Entry, strings: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for field in entry.fields:
        if (tag := field.key.lower()) in _TAGS:
            value = strings.get(field.value.lower(), field.value)
            value = " ".join((value[1:-1] if value[:1] in '{"' else value).split())
            for item in value.split(" and ") if tag == "author" else [value]:
                yield tag, _plain_text(item, is_link=tag in _LINKS)


def _plain_text(value: str, is_link: bool) -> str:
    if "\\" in value or "$" in value:
        value = _LATEX.sub(lambda command: _rendered(command[0]), value)
    value = value.replace("{", "").replace("}", "")
    if not is_link:
        value = value.replace("---", "—").replace("--", "–").replace("``", "“").replace("''", "”")
    return tidy(value)


@functools.lru_cache(4096)
def _rendered(latex: str) -> str:
    if known := _COMMANDS.get(latex.strip("\\ ")):
        return known
    # An empty argument serves a command such as \textit, whose own argument stays in the text.
    text = _RENDERER.latex_to_text(latex + "{}{}")
    # PubMed writes Ca2+ and NaV1.5 with no mark for what is raised or lowered.
    return re.sub(r"[\^_]", "", text) if latex[0] == "$" else text

"""BibTeX and BibLaTeX, as Scopus, Web of Science, Zotero and publishers write them."""

import functools
import logging
import re
from collections.abc import Mapping
from dataclasses import replace

import bibtexparser
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bibtexparser.model import Entry, ImplicitComment, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.references import reference_sheet
from ppi_spark.formats.citations.tagged_lines import check_one_format
from ppi_spark.formats.field_names import names_of, tags_of
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.opening import read_text
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_TAGS = set(tags_of("bibtex"))
_LINKS = names_of("urls", "bibtex") + names_of("doi", "bibtex")
_FLAT_VALUE = re.compile(r"(= ?)(\{[^{}]*+(?<!\\)\})")
_STAND_IN = re.compile(r"\0\d+\n*\0")
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”"}
# Databases leave %, & and $ as they are, which LaTeX would misread, so it gets only the commands.
_LATEX = re.compile(
    r"\$(?=[^$]{0,80}[\\^_])[^$]{1,80}\$|\$[+-]\$|\$[A-Za-z]? ?[<>=][\d. ]*\$"
    r"|\\(?:[\"'^`~=.]|[cvuHkr] )\s?\{?\\?[A-Za-z]\}?"
    r"|\\[cvuHkr]\{\\?[A-Za-z]\}|\\[A-Za-z]{1,30} ?|\\[^A-Za-z]"
)
_RENDERER = LatexNodes2Text()
# The renderer lacks these, or takes them for the start of something longer.
_COMMANDS = {"textless": "<", "textgreater": ">", "textbar": "|", "textbackslash": "\\", "par": " "}

# It logs each broken entry, which we report ourselves.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read_bibtex(location: Location) -> Sheet:
    # The parser takes a step for each brace and comma, so it gets a name for each value, on as many lines.
    parts = _FLAT_VALUE.split(read_text(location).replace("\0", ""))
    strings = {f"\0{at}" + "\n" * value.count("\n") + "\0": value for at, value in enumerate(parts[2::3])}
    parts[2::3] = strings
    library = bibtexparser.parse_string("".join(parts), parse_stack=[])
    between = "\n".join(block.comment for block in library.blocks if isinstance(block, ImplicitComment))
    check_one_format(pa.array(between.split("\n")), location)
    strings |= {string.key: string.value for string in library.strings}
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
    fields = Fields.of(_values(entry, strings) for entry in entries)
    return reference_sheet(_without_latex(fields), "bibtex", location)


def _values(entry: Entry, strings: Mapping[str, str]) -> list[tuple[str, str]]:
    # A comment between two fields ends up in the second's name.
    named = ((field.key.rpartition("\n")[2].strip().lower(), field.value) for field in entry.fields)
    read = ((tag, strings.get(value, value)) for tag, value in named if tag in _TAGS)
    return [
        (tag, _STAND_IN.sub(lambda name: strings[name[0]], value) if "\0" in value else value)
        for tag, value in read
    ]


def _without_latex(fields: Fields) -> Fields:
    def among(tags: list[str]) -> pa.Array:
        return pa.array(np.isin(fields.field, [fields.numbers.get(tag, -1) for tag in tags]))

    texts = pc.binary_join(pc.ascii_split_whitespace(fields.text), " ")
    texts = pc.if_else(pc.starts_with(texts, '"'), pc.utf8_slice_codeunits(texts, 1, -1), texts)
    has_latex = pc.match_substring_regex(texts, r"[\\$]")
    rendered = [
        _LATEX.sub(lambda latex: _rendered(latex[0]), one) for one in texts.filter(has_latex).to_pylist()
    ]
    texts = pc.replace_with_mask(texts, has_latex, pa.array(rendered, pa.string()))
    texts = pc.if_else(among(["author"]), pc.replace_substring(texts, " and ", "\n"), texts)
    prose = texts = pc.replace_substring(pc.replace_substring(texts, "{", ""), "}", "")
    for typed, printed in _LIGATURES.items():
        prose = pc.replace_substring(prose, typed, printed)
    return replace(fields, text=pc.if_else(among(_LINKS), texts, prose)).split("\n")


@functools.lru_cache(4096)
def _rendered(latex: str) -> str:
    if known := _COMMANDS.get(latex.strip("\\ ")):
        return known
    # An empty argument serves a command such as \textit, whose own argument stays in the text.
    text = _RENDERER.latex_to_text(latex + "{}{}")
    # It knows \beta, but not \textbeta.
    text = text or _RENDERER.latex_to_text(re.sub(r"^\\(?:text|up)", r"\\", latex) + "{}{}")
    # PubMed writes Ca2+ and NaV1.5 with no mark for what is raised or lowered.
    return re.sub(r"[\^_]", "", text) if latex[0] == "$" else text

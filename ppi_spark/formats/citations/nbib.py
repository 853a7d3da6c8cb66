"""MEDLINE's tagged text, which PubMed saves as .nbib for citation managers and as .txt."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.formats.citations.conventions import citation_columns
from ppi_spark.formats.citations.tagged_lines import DASH, TaggedLines, check_one_format, tagged_lines
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.opening import read_text
from ppi_spark.formats.tables.columns import extracted
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_START = rf"([A-Z]{{4}}|[A-Z0-9]{{3}}\s|[A-Z0-9]{{2}}\s\s){DASH}(?!\S)(?<!TY  -)"
# The tags that are read, under the names that `citation_columns` knows from the XML.
_FIELDS = {
    "pmid": ["PMID"],
    "title": ["TI"],
    "vernacular_title": ["TT"],
    "book_title": ["BTI"],
    "abstract": ["AB"],
    "other_abstract": ["OAB"],
    "other_language": ["OABL"],
    "journal": ["TA"],
    "journal_title": ["JT"],
    "medline_date": ["DP"],
    "author": ["AU", "CN"],
    "pmc": ["PMC"],
    "language": ["LA"],
    "publication_type": ["PT"],
    "retraction": ["RIN", "RRI"],
    "heading": ["MH"],
    "identifier": ["AID", "LID"],
    "entry_time": ["EDAT"],
    "volume": ["VI"],
    "issue": ["IP"],
    "pages": ["PG"],
}


def read_nbib(location: Location) -> Sheet:
    lines = tagged_lines(read_text(location), _START, len("PMID-"))
    check_one_format(lines.text.filter(~lines.has_own_tag), location)
    fields = _without_translations(_fields(lines))
    headings, identifiers = fields.find("heading"), fields.joined("identifier")
    descriptors = pc.list_element(pc.split_pattern(fields.text.take(headings), "/", max_splits=1), 0)
    columns = citation_columns(fields) | {
        "mesh": fields.lists(headings, pc.utf8_ltrim(descriptors, "*")),
        "doi": extracted(identifiers, r"(?P<value>\S+) \[doi\]"),
        "entered": fields.first("entry_time"),
        **{name: fields.first(name) for name in ("pmid", "volume", "issue", "pages")},
    }
    return Sheet(pa.table(columns), f"{location}, record", range(1, fields.count + 1))


def _fields(lines: TaggedLines) -> Fields:
    """A field runs on until the next line that has a tag."""
    field = np.full(len(lines.tag), -1)
    for number, tags in enumerate(_FIELDS.values()):
        field[lines.tagged(*tags)] = number
    starts = np.flatnonzero(lines.has_own_tag)
    wanted = field[starts] >= 0
    runs = pa.ListArray.from_arrays(np.append(starts, len(field)).astype(np.int32), lines.text)
    text = pc.binary_join(runs.filter(wanted), " ")
    text = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, r"\s\s+|\t", " "))
    opens = _record_starts(lines)
    record = np.cumsum(opens)[starts[wanted]] - 1
    numbers = {name: number for number, name in enumerate(_FIELDS)}
    fields = Fields(numbers, int(opens.sum()), field[starts[wanted]], record, text)
    return fields.only(np.asarray(pc.not_equal(text, "")))


def _without_translations(fields: Fields) -> Fields:
    """An OAB line's language comes after it. Without one, it is in English."""
    others, keep = fields.find("other_abstract"), np.ones(len(fields.field), bool)
    keep[others] = pc.equal(fields.following(others, "other_language").fill_null("eng"), "eng")
    return fields.only(keep)


def _record_starts(lines: TaggedLines) -> Flags:
    """An edited file may have a stray blank line, or none between its records."""
    blank = np.asarray(pc.equal(lines.text, "")) & ~lines.has_own_tag
    after_blank = np.append(True, blank[:-1])
    tags = {number: tag for tag, number in lines.numbers.items()}
    # PubMed has the PMC line far down a record. PMC's own export starts with it, and may have no PMID.
    own = np.flatnonzero(lines.has_own_tag)
    before_pmid = np.zeros(len(blank), bool)
    before_pmid[own[:-1]] = lines.tagged("PMID")[own[1:]]
    pmc = lines.tagged("PMC")
    leading_pmc = pmc if pmc[:1].any() else pmc & before_pmid & after_blank & ~np.roll(blank, -1)
    opens = np.arange(len(blank)) == 0
    seen: set[str] = set()
    for line in np.flatnonzero(lines.tagged("PMID", "TI", "OWN") | leading_pmc).tolist():
        tag = tags[lines.tag[line]]
        is_first = after_blank[line] and (tag == "PMC" or (tag == "PMID" and seen != {"PMC"}))
        if is_first or (tag in seen and (tag != "OWN" or after_blank[line])):
            opens[line], seen = True, set()
        seen.add(tag)
    return opens

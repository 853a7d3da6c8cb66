"""Makes a table of a reference manager's records, whether they came as tagged lines, XML or BibTeX."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.field_names import names_of
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.own_pmids import own_pmids
from ppi_spark.formats.tables.columns import extracted
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_TEXTS = "title", "abstract"
_VALUES = "journal", "journal_title", "doi", "pmc", "reference_type", "volume", "issue", "issn"
_LISTS = "authors", "keywords", "urls", "notes", "mesh"
# In these, any long value runs on over lines. In RIS, a second line is more often a second value.
_WRAPPED = "wos", "ovid"
# RefWorks' tags have two letters, so half of its PMID tag is left in the text.
_PMID = r"^(?:ID )?(?P<value>[1-9]\d{0,8})\b"


def reference_sheet(fields: Fields, layout: str, location: Location) -> Sheet:
    """`layout` is the key of the fields' tags in `field_names`."""
    nothing = pa.nulls(fields.count, pa.string())

    def tags(name: str) -> list[str]:
        return [tag for tag in names_of(name, layout) if tag in fields.numbers]

    def text(name: str, between: str = " ") -> pa.Array:
        return pc.coalesce(*(fields.joined(tag, between) for tag in tags(name)), nothing)

    def value(name: str) -> pa.Array:
        return text(name) if layout in _WRAPPED else fields.first(*tags(name))

    def number(name: str, pattern: str) -> pa.Array:
        return pc.coalesce(*(extracted(fields.first(tag), pattern) for tag in tags(name)), nothing)

    columns = {name: text(name) for name in _TEXTS} | {name: value(name) for name in _VALUES}
    columns |= {name: pc.coalesce(*map(fields.every, tags(name))) for name in _LISTS if tags(name)}
    pmids = own_pmids(lambda name: [fields.joined(tag, "\n") for tag in tags(name)])
    first_page, last_page = value("pages"), value("last_page")
    columns |= {
        "pmid": pc.coalesce(number("pmid", _PMID).cast(pa.int64()), *pmids),
        "doi": number("doi", r"(?P<value>10\.\d+/\S+)"),
        "year": number("year", r"(?P<value>\d{4})"),
        "publication_types": text("publication_types", " " if layout == "wos" else "; "),
        "pages": pc.coalesce(pc.binary_join_element_wise(first_page, last_page, "-"), first_page, last_page),
    }
    if layout == "ovid":
        columns |= _without_ovids_details(columns, fields)
    filled = {name: one for name, one in columns.items() if name == "title" or one.null_count < len(one)}
    return Sheet(pa.table(filled), f"{location}, record", range(1, fields.count + 1))


def _without_ovids_details(columns: dict[str, pa.Array], fields: Fields) -> dict[str, pa.Array]:
    """A journal comes with its volume and pages, and a heading as "*Actins/me [Metabolism]"."""
    headings = np.concatenate([fields.find(tag) for tag in names_of("mesh", "ovid")])
    descriptors = pc.replace_substring_regex(fields.text.take(headings), r"^\*|/.*", "")
    journals = "journal", "journal_title"
    plain = {name: pc.replace_substring_regex(columns[name], r"\. +[\d(].*", "") for name in journals}
    return plain | {"mesh": fields.lists(headings, descriptors)}

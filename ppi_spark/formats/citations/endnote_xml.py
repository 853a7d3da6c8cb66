"""The XML that EndNote exports, and that Zotero and Mendeley write for it."""

import io
from dataclasses import replace

import pyarrow.compute as pc
from lxml import etree

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.references import reference_sheet
from ppi_spark.formats.field_names import tags_of
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.opening import read_whole
from ppi_spark.formats.tables.sheets import Sheet
from ppi_spark.storage import Location

_TAGS = tags_of("endnote")


def read_endnote_xml(location: Location) -> Sheet:
    content = io.BytesIO(read_whole(location).lstrip())
    events = etree.iterparse(content, tag="record", resolve_entities=False, no_network=True, load_dtd=False)
    try:
        fields = Fields.of(_texts(record) for _, record in events)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{location}: broken XML: {error.msg}") from None
    lines = replace(fields, text=pc.replace_substring(fields.text, "\r", "\n")).split("\n")
    return reference_sheet(lines, "endnote", location)


def _texts(record: etree._Element) -> list[tuple[str, str | None]]:
    # Editors and translators are `author` too.
    etree.strip_elements(
        record, *(f"{rank}-authors" for rank in ("secondary", "tertiary", "subsidiary", "translated"))
    )
    etree.strip_tags(record, "style")
    texts = [(one.tag, "".join(one.itertext()) if len(one) else one.text) for one in record.iter(*_TAGS)]
    record.clear()
    return texts

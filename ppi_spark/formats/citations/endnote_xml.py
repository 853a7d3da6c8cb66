"""The XML that EndNote exports, and that Zotero and Mendeley write for it."""

import io
from collections.abc import Iterator

from lxml import etree

from ppi_spark.errors import InputError
from ppi_spark.formats.citations.references import reference_sheet
from ppi_spark.formats.field_names import tags_of
from ppi_spark.formats.fields import Fields
from ppi_spark.formats.opening import read_whole, tidy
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
    return reference_sheet(fields, "endnote", location)


def _texts(record: etree._Element) -> Iterator[tuple[str, str]]:
    # Editors and translators are `author` too.
    for element in record.iter(*_TAGS):
        if element.tag != "author" or element.getparent().tag == "authors":
            text = etree.tostring(element, method="text", encoding=str, with_tail=False)
            yield from ((element.tag, tidy(line)) for line in text.splitlines())
    record.clear()

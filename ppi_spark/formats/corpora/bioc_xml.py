"""BioC XML, by way of the shape that `bioc` works on."""

import io
import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from lxml import etree

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.annotated import AnnotatedDocument
from ppi_spark.formats.corpora.bioc import SOURCE, Node, bioc_node, parse_documents
from ppi_spark.formats.opening import read_whole
from ppi_spark.storage import Location

_VALUES = ("id", "offset", "text")
_CHILDREN = ("passage", "sentence", "annotation", "relation", "location", "node")
# XML cannot hold these at all. One space for one character keeps the offsets, as does escaping a return.
_FORBIDDEN = re.compile("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")
_ESCAPES = {"\r": "&#13;"}


def read_bioc_xml(location: Location) -> list[AnnotatedDocument]:
    return parse_bioc_xml(read_whole(location), str(location))


def parse_bioc_xml(content: bytes, name: str) -> list[AnnotatedDocument]:
    stream = io.BytesIO(content.lstrip())
    events = etree.iterparse(stream, tag="document", resolve_entities=False, no_network=True, load_dtd=False)

    def nodes() -> Iterator[Node]:
        for _, element in events:
            yield {"passages": []} | _node(element)
            element.clear()

    try:
        return parse_documents(nodes(), name)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: broken XML: {error.msg}") from None


def _node(element: etree._Element) -> Node:
    node: Node = {"infons": {}, **element.attrib}
    for child in element:
        if child.tag == "infon":
            node["infons"][child.get("key", "")] = child.text or ""
        elif child.tag in _VALUES:
            node[child.tag] = "".join(child.itertext()) if len(child) else child.text or ""
        elif child.tag in _CHILDREN:
            node.setdefault(f"{child.tag}s", []).append(_node(child))
    return node


def bioc_xml_text(documents: Iterable[AnnotatedDocument]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    yield f"<collection><source>{SOURCE}</source><date/><key/>\n"
    for node in map(bioc_node, documents):
        parts = [*map(_passage, node["passages"]), *map(_relation, node["relations"])]
        yield f"<document><id>{_text(node['id'])}</id>\n{''.join(parts)}</document>\n"
    yield "</collection>\n"


def _passage(node: Node) -> str:
    content = f"{_infons(node)}<offset>{node['offset']}</offset><text>{_text(node['text'])}</text>"
    return f"<passage>{content}\n{''.join(map(_annotation, node['annotations']))}</passage>\n"


def _annotation(node: Node) -> str:
    spans = "".join(
        '<location offset="{offset}" length="{length}"/>'.format_map(at) for at in node["locations"]
    )
    content = f"{_infons(node)}{spans}<text>{_text(node['text'])}</text>"
    return f'<annotation id="{node["id"]}">{content}</annotation>\n'


def _relation(node: Node) -> str:
    ends = "".join('<node refid="{refid}" role="{role}"/>'.format_map(end) for end in node["nodes"])
    return f'<relation id="{node["id"]}">{_infons(node)}{ends}</relation>\n'


def _infons(node: Node) -> str:
    return "".join(f'<infon key="{key}">{_text(value)}</infon>' for key, value in node["infons"].items())


def _text(text: str) -> str:
    return escape(_FORBIDDEN.sub(" ", text), _ESCAPES)

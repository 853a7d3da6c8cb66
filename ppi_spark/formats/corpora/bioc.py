"""BioC documents in the shape that its JSON gives them. `bioc_xml` maps the XML onto the same shape."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, Mention, Relation, placed
from ppi_spark.formats.full_text.bioc_passages import full_text
from ppi_spark.formats.tables.columns import column_key
from ppi_spark.formats.tables.json_records import read_json_values
from ppi_spark.storage import Location

Node = dict[str, Any]

SOURCE = "ppi-spark"
_IDENTIFIER_KEYS = ("identifier", "ncbigene", "geneid", "mesh", "medic", "cui", "conceptid")
_PARTNER_KEYS = (("Gene1", "Gene2"), ("entity1", "entity2"), ("role1", "role2"), ("Chemical", "Disease"))


def read_bioc_json(location: Location) -> list[AnnotatedDocument]:
    """Read a collection, a list of collections or documents, or one document a line."""
    documents = (
        document
        for value in read_json_values(location)
        for document in value.get("documents", value.get("PubTator3", [value])) or []
    )
    return parse_documents(documents, str(location))


def parse_documents(nodes: Iterable[Node], name: str) -> list[AnnotatedDocument]:
    documents: list[AnnotatedDocument] = []
    try:
        documents.extend(map(_document, nodes))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{name}, document {len(documents) + 1}: not valid BioC: {cause}") from None
    return documents


def _document(node: Node) -> AnnotatedDocument:
    title_parts, abstract_parts, body = _parts(node["passages"])
    title, abstract = (
        " ".join(part["text"].strip() for part in parts) for parts in (title_parts, abstract_parts)
    )
    mentions: dict[str | None, list[Mention]] = {}
    text = f"{title} {abstract}"
    for start, parts in ((0, title_parts), (len(title) + 1, abstract_parts)):
        for part in parts:
            padding = len(part["text"]) - len(part["text"].lstrip())
            shift = start - padding - int(part.get("offset") or 0)
            for annotation in part.get("annotations") or []:
                if annotation.get("locations"):
                    mention = placed(_mention(annotation, shift), text)
                    mentions.setdefault(annotation.get("id"), []).append(mention)
            start += len(part["text"].strip()) + 1
    holders = node, *node["passages"]
    found = (
        _relation(relation, mentions) for holder in holders for relation in holder.get("relations") or []
    )
    in_order = sorted((mention for same_id in mentions.values() for mention in same_id), key=lambda m: m[:2])
    relations = [relation for relation in found if relation]
    texts = ((_infons(one), " ".join(part["text"] for part in _with_text([one]))) for one in body)
    whole = full_text(_infons(node) | _infons(node["passages"][0]), texts) if body else None
    return AnnotatedDocument(_id(node), title, abstract, in_order, relations, whole)


def _parts(passages: list[Node]) -> tuple[list[Node], list[Node], list[Node]]:
    """The passages or sentences that hold the title and the abstract, and the passages of the body."""
    kinds = [str(_infons(one).get("section_type") or _infons(one).get("type")).lower() for one in passages]
    titles = [one for one, kind in zip(passages, kinds, strict=True) if kind in ("title", "front")][:1]
    abstracts = [one for one, kind in zip(passages, kinds, strict=True) if kind.startswith("abstract")]
    if not titles and not abstracts:
        titles, abstracts = passages[:1], [one for one in passages[1:] if "section_type" not in _infons(one)]
    taken = set(map(id, titles + abstracts))
    return _with_text(titles), _with_text(abstracts), [one for one in passages if id(one) not in taken]


def _with_text(passages: list[Node]) -> list[Node]:
    parts = (part for one in passages for part in ([one] if one.get("text") else one.get("sentences") or []))
    return [part for part in parts if (part.get("text") or "").strip()]


def _infons(node: Node) -> Node:
    return node.get("infons") or {}


def _id(node: Node) -> str:
    # In files from PubMed Central, the id is a bare PMC number, which would pass for a PMID.
    front = _infons(node["passages"][0]) if node["passages"] else {}
    pmc = front.get("article-id_pmc") and f"PMC{front['article-id_pmc'].removeprefix('PMC')}"
    return str(node.get("pmid") or front.get("article-id_pmid") or pmc or node.get("id") or "").strip()


def _mention(annotation: Node, shift: int) -> Mention:
    infons = {column_key(key): value for key, value in _infons(annotation).items()}
    identifier = next((str(infons[key]) for key in _IDENTIFIER_KEYS if infons.get(key)), None)
    start = min(int(span["offset"]) for span in annotation["locations"])
    end = max(int(span["offset"]) + int(span["length"]) for span in annotation["locations"])
    return Mention(
        start + shift, end + shift, annotation.get("text") or "", infons.get("type", ""), identifier
    )


def _relation(relation: Node, mentions: dict[str | None, list[Mention]]) -> Relation | None:
    """None for a relation that does not join two things."""
    infons = _infons(relation)
    named = next(([infons[a], infons[b]] for a, b in _PARTNER_KEYS if a in infons and b in infons), [])
    partners = [partner["identifier"] if isinstance(partner, dict) else partner for partner in named]
    if not partners:
        linked = [
            mentions[end["refid"]][0] for end in relation.get("nodes") or [] if end["refid"] in mentions
        ]
        partners = [mention.identifier or mention.text for mention in linked]
    kind = infons.get("type") or infons.get("relation") or ""
    return Relation(kind, str(partners[0]), str(partners[1])) if len(partners) == 2 else None


def bioc_node(document: AnnotatedDocument) -> Node:
    """The inverse of reading."""
    ids = {mention: str(number) for number, mention in enumerate(document.mentions)}
    abstract_start = len(document.title) + 1
    passages = [
        {
            "infons": {"type": kind},
            "offset": offset,
            "text": text,
            "sentences": [],
            "annotations": [
                _annotation_node(mention, id_)
                for mention, id_ in ids.items()
                if (mention.start >= abstract_start) == (kind == "abstract")
            ],
            "relations": [],
        }
        for kind, offset, text in (
            ("title", 0, document.title),
            ("abstract", abstract_start, document.abstract),
        )
    ]
    relations = [_relation_node(relation, f"R{n}", ids) for n, relation in enumerate(document.relations)]
    return {"id": document.id, "infons": {}, "passages": passages, "annotations": [], "relations": relations}


def _annotation_node(mention: Mention, id_: str) -> Node:
    return {
        "id": id_,
        "infons": {"type": mention.type} | ({"identifier": mention.identifier} if mention.identifier else {}),
        "text": mention.text,
        "locations": [{"offset": mention.start, "length": mention.end - mention.start}],
    }


def _relation_node(relation: Relation, id_: str, ids: dict[Mention, str]) -> Node:
    infons = {"type": relation.type, "Gene1": relation.a, "Gene2": relation.b}
    if relation.score is not None:
        infons["score"] = f"{relation.score:.4f}"
    nodes = [{"refid": ids[mention], "role": f"Gene{n}"} for n, mention in enumerate(relation.mentions, 1)]
    return {"id": id_, "infons": infons, "nodes": nodes}


def bioc_json_text(documents: Iterable[AnnotatedDocument]) -> Iterator[str]:
    yield f'{{"source":"{SOURCE}","date":"","key":"","infons":{{}},"documents":['
    for number, document in enumerate(documents):
        yield (",\n" if number else "\n") + orjson.dumps(bioc_node(document)).decode()
    yield "\n]}\n"

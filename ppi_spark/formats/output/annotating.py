"""Puts the rows of `tag` and `extract` back into their articles, for PubTator and BioC."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from ppi_spark.formats.corpora.annotated import AnnotatedDocument, Mention, Relation
from ppi_spark.formats.corpora.bioc import bioc_json_text
from ppi_spark.formats.corpora.bioc_xml import bioc_xml_text
from ppi_spark.formats.corpora.pubtator import pubtator_text

GENE = "Gene"
# These formats have no place for a flag, and a denial must not read as an interaction.
INTERACTION, NEGATED, REJECTED = "PPI", "Negated_PPI", "No_PPI"

_WRITERS = {
    ".pubtator": pubtator_text,
    ".json": bioc_json_text,
    ".xml": bioc_xml_text,
    ".bioc": bioc_xml_text,
}


def annotated_text(batches: Iterable[tuple[pa.Table, pa.Table]], suffix: str) -> Iterator[str]:
    return _WRITERS[suffix](document for batch in batches for document in _annotated_documents(*batch))


def _annotated_documents(documents: pa.Table, rows: pa.Table) -> Iterator[AnnotatedDocument]:
    """Every document, with or without findings. One that has no PMID goes by its `record_id`."""
    found: dict[int, list[dict[str, Any]]] = {}
    for row in rows.to_pylist():
        found.setdefault(row["record_id"], []).append(row)
    are_pairs = "a_start" in rows.column_names
    columns = (documents[name].to_pylist() for name in ("record_id", "title", "abstract"))
    for record_id, title, abstract in zip(*columns, strict=True):
        own = found.get(record_id, [])
        relations = [_relation(row) for row in own] if are_pairs else []
        mentions = (
            {one for relation in relations for one in relation.mentions} if are_pairs else map(_mention, own)
        )
        in_order = sorted(
            mentions, key=lambda mention: (mention.start, mention.end, mention.identifier or "")
        )
        yield AnnotatedDocument(str(record_id), title, abstract or "", in_order, relations)


def _mention(row: dict[str, Any]) -> Mention:
    gene_id = row.get("gene_id")
    return Mention(row["start"], row["end"], row["text"], row["type"], str(gene_id) if gene_id else None)


def _relation(row: dict[str, Any]) -> Relation:
    """A partner that has no gene id goes by its name, so that the relation can still refer to it."""
    a, b = (str(row[f"{side}_gene_id"] or row[f"{side}_name"] or row[f"{side}_text"]) for side in "ab")
    mentions = tuple(
        Mention(row[f"{side}_start"], row[f"{side}_end"], row[f"{side}_text"], GENE, identifier)
        for side, identifier in (("a", a), ("b", b))
    )
    kind = INTERACTION if row["interacts"] else NEGATED if row["negated"] else REJECTED
    return Relation(kind, a, b, row["score"], mentions)

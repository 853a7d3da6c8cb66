"""Writes a network as PSI-MITAB 2.7, marked as text mining."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.batching import BATCH_ROWS
from ppi_spark.formats.interactions import NEW
from ppi_spark.formats.output.strings import TEXT, concatenated, replaced, text_bytes

_SCORE = pa.decimal128(5, 4)
_RESERVED = r'[|():"]'
_GENE = "entrez gene/locuslink:"
_KINDS = {
    "protein": 'psi-mi:"MI:0326"(protein)',
    "family": 'psi-mi:"MI:1304"(molecule set)',
    "complex": 'psi-mi:"MI:0314"(complex)',
}


def _for_both(*titles: str) -> list[str]:
    return [f"{title} {side}" for title in titles for side in "AB"]


COLUMNS = [
    *_for_both("ID(s) interactor", "Alt. ID(s) interactor", "Alias(es) interactor"),
    *("Interaction detection method(s)", "Publication 1st author(s)", "Publication Identifier(s)"),
    *_for_both("Taxid interactor"),
    *("Interaction type(s)", "Source database(s)", "Interaction identifier(s)", "Confidence value(s)"),
    "Expansion method(s)",
    *_for_both("Biological role(s) interactor", "Experimental role(s) interactor", "Type(s) interactor"),
    *_for_both("Xref(s) interactor"),
    "Interaction Xref(s)",
    *_for_both("Annotation(s) interactor"),
    *("Interaction annotation(s)", "Host organism(s)", "Interaction parameter(s)"),
    *("Creation date", "Update date"),
    *_for_both("Checksum(s) interactor"),
    *("Interaction Checksum(s)", "Negative"),
    *_for_both("Feature(s) interactor", "Stoichiometry(s) interactor", "Identification method participant"),
]

_ROLES = _for_both("Biological role(s) interactor", "Experimental role(s) interactor")
_FIXED = {
    **dict.fromkeys(COLUMNS, "-"),
    **dict.fromkeys(_ROLES, 'psi-mi:"MI:0499"(unspecified role)'),
    "Interaction detection method(s)": 'psi-mi:"MI:0110"(text mining)',
    # The weakest physical type: a sentence seldom shows that binding is direct.
    "Interaction type(s)": 'psi-mi:"MI:0914"(association)',
    "Negative": "false",
}


def mitab_bytes(networks: Iterable[pa.Table]) -> Iterator[bytes | pa.Buffer]:
    yield ("#" + "\t".join(COLUMNS) + "\n").encode()
    for edges in (batch for network in networks for batch in network.to_batches(BATCH_ROWS)):
        cells = _FIXED | _of_interaction(edges) | _of_partner(edges, "A") | _of_partner(edges, "B")
        tabbed = [piece for cell in cells.values() for piece in (cell, "\t")]
        yield text_bytes(concatenated(*tabbed[:-1], "\n"))


def _of_interaction(edges: pa.RecordBatch) -> dict[str, pa.Array]:
    pmids = pc.binary_join(edges["pmids"].cast(pa.list_(pa.string())), "|pubmed:").cast(TEXT)
    notes = ['text-mining|comment:"evidence: ', _escaped(edges["sentence"]), '"|comment:"source: ppi-spark"']
    notes += ['|comment:"articles: ', edges["articles"].cast(TEXT), '"']
    if NEW.name in edges.column_names:
        novelty = pc.if_else(edges[NEW.name], "new", "curated").fill_null("unknown")
        notes += ['|comment:"novelty: ', novelty.cast(TEXT), '"']
    return {
        "Publication Identifier(s)": pc.if_else(pc.equal(pmids, ""), "-", concatenated("pubmed:", pmids)),
        "Confidence value(s)": concatenated("author score:", edges["score"].cast(_SCORE).cast(TEXT)),
        "Interaction annotation(s)": concatenated(*notes),
    }


def _of_partner(edges: pa.RecordBatch, side: str) -> dict[str, pa.Array]:
    """The main id is UniProt's, or else NCBI Gene's, or else FamPlex's."""

    def column(name: str) -> pa.Array:
        return edges[f"{side.lower()}_{name}"].cast(TEXT)

    name = _value(column("name"))
    accession, gene = (
        concatenated("uniprotkb:", _value(column("uniprot"))),
        concatenated(_GENE, column("gene_id")),
    )
    family, unknown = concatenated("famplex:", _value(column("famplex"))), concatenated("unknown:", name)
    alias = pc.if_else(
        gene.is_valid(), concatenated(_GENE, name, "(gene name)"), concatenated(unknown, "(display_short)")
    )
    kind = pc.index_in(column("kind").fill_null("protein"), pa.array(list(_KINDS), TEXT))
    return {
        f"ID(s) interactor {side}": pc.coalesce(accession, gene, family, unknown),
        f"Alt. ID(s) interactor {side}": pc.if_else(accession.is_valid(), gene.fill_null("-"), "-"),
        f"Alias(es) interactor {side}": alias,
        f"Taxid interactor {side}": concatenated("taxid:", column("taxon").fill_null("-3(unknown)")),
        f"Type(s) interactor {side}": pa.array(_KINDS.values(), TEXT).take(kind),
    }


def _value(texts: pa.Array) -> pa.Array:
    texts = _escaped(texts)
    return pc.if_else(pc.match_substring_regex(texts, _RESERVED), concatenated('"', texts, '"'), texts)


def _escaped(texts: pa.Array) -> pa.Array:
    """Fit to stand between quotes. The format has no escape for a backslash or a line break."""
    texts = pc.replace_substring_regex(texts.cast(TEXT), r"[\x00-\x1f\x{85}\x{2028}\x{2029}]+", " ")
    return replaced(texts, {"\\": "/", '"': '\\"'})

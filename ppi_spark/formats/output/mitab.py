"""Writes the draft records as PSI-MITAB 2.7, marked as text mining."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.batching import BATCH_ROWS
from ppi_spark.formats.databases.evidence import OWN_IDS
from ppi_spark.formats.interactions import NEW, TYPES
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

_NO_ROLE = 'psi-mi:"MI:0499"(unspecified role)'
_ENZYME, _TARGET = 'psi-mi:"MI:0501"(enzyme)', 'psi-mi:"MI:0502"(enzyme target)'
_NO_METHOD = 'psi-mi:"MI:0110"(text mining)'
# The weakest physical type: a sentence seldom shows that binding is direct.
_TYPES = TYPES | {"binding": ("MI:0914", "association")}
_FIXED = {
    **dict.fromkeys(COLUMNS, "-"),
    **dict.fromkeys(_for_both("Experimental role(s) interactor"), _NO_ROLE),
    "Negative": "false",
}


def mitab_bytes(drafts: Iterable[pa.Table], with_novelty: bool) -> Iterator[bytes | pa.Buffer]:
    """The rows are those of `pairs.drafts.drafts_of`."""
    yield ("#" + "\t".join(COLUMNS) + "\n").encode()
    for rows in (batch for table in drafts for batch in table.to_batches(BATCH_ROWS)):
        cells = _FIXED | _of_interaction(rows) | _of_partner(rows, "A") | _of_partner(rows, "B")
        cells["Interaction annotation(s)"] = _annotations(rows, with_novelty)
        tabbed = [piece for cell in cells.values() for piece in (cell, "\t")]
        yield text_bytes(concatenated(*tabbed[:-1], "\n"))


def _of_interaction(rows: pa.RecordBatch) -> dict[str, pa.Array]:
    def text(name: str) -> pa.Array:
        return rows[name].cast(TEXT)

    types = pa.array([f'psi-mi:"{id_}"({name})' for id_, name in _TYPES.values()], TEXT)
    method = concatenated('psi-mi:"', text("method"), '"(', _value(text("method_name")), ")")
    publications = (
        concatenated("pubmed:", text("pmid")),
        concatenated("doi:", _value(text("doi"))),
        concatenated(OWN_IDS, text("record_id")),
    )
    return {
        "Interaction detection method(s)": method.fill_null(_NO_METHOD),
        "Publication Identifier(s)": pc.coalesce(*publications),
        "Interaction type(s)": types.take(
            pc.index_in(text("type").fill_null("binding"), pa.array(_TYPES, TEXT))
        ),
        "Interaction identifier(s)": concatenated(
            OWN_IDS,
            text("evidence_id"),
            concatenated("_", pc.utf8_slice_codeunits(text("method"), 3)).fill_null(""),
        ),
        "Confidence value(s)": concatenated("author score:", rows["score"].cast(_SCORE).cast(TEXT)),
    }


def _annotations(rows: pa.RecordBatch, with_novelty: bool) -> pa.Array:
    def note(topic: str, *words: pa.Array | str) -> pa.Array:
        """Empty where any of the words is null."""
        return concatenated(f'|{topic}:"', *words, '"').fill_null("")

    def only(flags: pa.Array, words: pa.Array | str) -> pa.Array:
        return pc.if_else(flags, words, None).cast(TEXT)

    def listed(name: str, fewest: int) -> pa.Array:
        return only(
            pc.greater_equal(pc.list_value_length(rows[name]), fewest),
            _escaped(pc.binary_join(rows[name], "; ")),
        )

    on_mutants = [
        " ".join(dict.fromkeys(one["sentence"] for one in mutants or ())) or None
        for mutants in rows["mutants"].to_pylist()
    ]
    novelty = pc.if_else(rows[NEW.name], "new", "curated").fill_null("unknown").cast(TEXT)
    return concatenated(
        "text-mining",
        note("comment", "evidence: ", _escaped(rows["sentence"])),
        '|comment:"source: ppi-spark"|caution:"found by text mining (MI:0110)"',
        note("comment", "articles: ", rows["articles"].cast(TEXT)),
        note("comment", "novelty: ", novelty) if with_novelty else "",
        note("comment", "section: ", rows["section"].cast(TEXT)),
        note("figure legend", listed("figures", 1)),
        note("comment", "types: ", listed("types", 2)),
        note("comment", "mutation: ", _escaped(pa.array(on_mutants, TEXT))),
        note("caution", only(rows["cited"], "cited: the article gives this to earlier work")),
        note("caution", only(rows["speculated"], "hedged: the article only asks or supposes this")),
        note("comment", only(rows["checked"], "checked by a curator")),
    )


def _features(mutants: list[dict[str, Any]] | None, side: str) -> str:
    return "|".join(dict.fromkeys(_feature(one) for one in mutants or () if one["side"] == side)) or "-"


def _feature(mutant: dict[str, Any]) -> str:
    """A plain word, such as `lacking`, is no name for a feature. The annotations quote its sentence."""
    ranges = ",".join(f"{position}-{position}" for position in mutant["positions"]) or "?-?"
    name = (
        "" if mutant["mutation"][1:].islower() and mutant["mutation"].isalpha() else f"({mutant['mutation']})"
    )
    return f"{mutant['effect']}:{ranges}{name}"


def _of_partner(rows: pa.RecordBatch, side: str) -> dict[str, pa.Array]:
    """The main id is UniProt's, or else NCBI Gene's, or else FamPlex's."""

    def column(name: str) -> pa.Array:
        return rows[f"{side.lower()}_{name}"].cast(TEXT)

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
    acts = pc.equal(rows["enzyme"], side.lower())
    features = [_features(mutants, side.lower()) for mutants in rows["mutants"].to_pylist()]
    return {
        f"ID(s) interactor {side}": pc.coalesce(accession, gene, family, unknown),
        f"Alt. ID(s) interactor {side}": pc.if_else(accession.is_valid(), gene.fill_null("-"), "-"),
        f"Alias(es) interactor {side}": alias,
        f"Taxid interactor {side}": concatenated("taxid:", column("taxon").fill_null("-3(unknown)")),
        f"Type(s) interactor {side}": pa.array(_KINDS.values(), TEXT).take(kind),
        f"Biological role(s) interactor {side}": pc.if_else(acts, _ENZYME, _TARGET)
        .fill_null(_NO_ROLE)
        .cast(TEXT),
        f"Feature(s) interactor {side}": pa.array(features, TEXT),
    }


def _value(texts: pa.Array) -> pa.Array:
    texts = _escaped(texts)
    return pc.if_else(pc.match_substring_regex(texts, _RESERVED), concatenated('"', texts, '"'), texts)


def _escaped(texts: pa.Array) -> pa.Array:
    """Fit to stand between quotes. The format has no escape for a backslash or a line break."""
    texts = pc.replace_substring_regex(texts.cast(TEXT), r"[\x00-\x1f\x{85}\x{2028}\x{2029}]+", " ")
    return replaced(texts, {"\\": "/", '"': '\\"'})

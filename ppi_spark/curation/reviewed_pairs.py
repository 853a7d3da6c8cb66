"""Applies the team's verdicts to rows of interactions."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.pair_keys import PairCorrection, is_turned, pair_keys, turned
from ppi_spark.curation.verdicts import ACCEPT, CORRECT, REJECT, Row, Subject, Verdict, subject_of
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import IDENTIFICATION
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.lists import resolve

REJECTED = "sentences left out: curators rejected their pair"


def reviewed(
    pairs: pa.Table, verdicts: Mapping[Subject, Verdict], genes: Callable[[], GeneIndex], tally: Tally
) -> pa.Table:
    """Drop the rejected pairs, apply the corrections, and add the columns `pair_key` and `verdict`."""
    pairs = pairs.append_column("pair_key", pair_keys(pairs))
    pairs = pairs.append_column("verdict", pa.nulls(len(pairs), pa.string()))
    if not verdicts:
        return pairs
    touched = pc.is_in(pairs["record_id"], pa.array({record_id for record_id, _ in verdicts}, pa.int64()))
    own = pairs.filter(touched)
    rows, kept = own.to_pylist(), []
    stated = {subject_of(row) for row in rows if not (row["speculated"] or row["negated"])}
    for row, other_order in zip(rows, is_turned(own).to_pylist(), strict=True):
        word, correction = verdicts.get(subject_of(row), (None, {}))
        if word == REJECT:
            tally[REJECTED] += 1
            continue
        if word in (ACCEPT, CORRECT) and subject_of(row) not in stated:
            row["speculated"] = False  # The curator vouches for what the text only supposes.
        changes = _changes(row, turned(correction) if other_order else correction, genes, tally)
        kept.append(row | changes | {"verdict": word})
    return pa.concat_tables([pairs.filter(pc.invert(touched)), pa.Table.from_pylist(kept, pairs.schema)])


def _identified(name: str, taxon: int | None, genes: GeneIndex) -> Row:
    """The IDENTIFICATION of a name or an id. A name is taken in this species, if that has such a gene."""
    found = resolve([name], replace(genes, taxon=taxon) if taxon and taxon != genes.taxon else genes)
    blank = dict.fromkeys(IDENTIFICATION.names) | {"name": name.strip(), "kind": "protein"}
    if len(found) != 1 or not (gene := found[0]).symbol:
        return blank
    if not gene.gene_id:
        kinds = genes.families.filter(pc.field("famplex") == gene.symbol)["kind"].to_pylist()
        return blank | {"name": gene.symbol, "famplex": gene.symbol, "kind": next(iter(kinds), "family")}
    known = genes.dictionary.genes.select(["gene_id", "symbol", "taxon", "uniprot"])
    (row,) = known.slice(pc.index(known["gene_id"], gene.gene_id).as_py(), 1).to_pylist()
    return blank | row | {"name": gene.symbol, "id_confidence": 1.0, "species_assumed": False}


def _changes(row: Row, correction: PairCorrection, genes: Callable[[], GeneIndex], tally: Tally) -> Row:
    changes: Row = {field: correction[field] for field in ("type", "enzyme") if field in correction}
    if changes.get("type") == "binding":
        changes["enzyme"] = None
    if "method" in correction:
        changes["methods"] = [correction["method"]]
    for side in "ab":
        if name := correction.get(side):
            partner = _identified(name, row[f"{side}_taxon"], genes())
            if not (partner["gene_id"] or partner["famplex"]):
                tally[f"sentences corrected to {name}, which names no one gene of the gene files"] += 1
            changes |= {f"{side}_{field}": value for field, value in partner.items()}
    return changes

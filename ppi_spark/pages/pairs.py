"""How a page words a pair, and the names under which it finds each gene."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ppi_spark.genes.organisms import organism_of
from ppi_spark.methods.ontology import terms

Row = dict[str, Any]

_IN_THE_RECORD = (None, "title", "abstract")


@dataclass
class PageGenes:
    """The genes of a page. A name without an id is a gene of its own article only."""

    synonyms: Mapping[int, Sequence[str]]
    """By gene id."""
    _genes: list[Row] = field(default_factory=list)
    _numbers: dict[object, int] = field(default_factory=dict)

    def number(self, record_id: int, mention: Row) -> int:
        """A mention has `name` and `text`, and may have `gene_id` and `uniprot`."""
        gene_id = mention.get("gene_id")
        number = self._numbers.setdefault(gene_id or (record_id, mention["name"]), len(self._genes))
        if number == len(self._genes):
            synonyms = self.synonyms.get(gene_id or 0, [])
            self._genes.append({"name": mention["name"], "ids": [], "names": [], "synonyms": synonyms})
        gene = self._genes[number]
        for key, value in (("ids", gene_id), ("ids", mention.get("uniprot")), ("names", mention["text"])):
            if value and str(value) not in (gene["name"], *gene[key]):
                gene[key].append(str(value))
        return number

    def rows(self) -> list[Row]:
        return self._genes


def pair_entry(row: Row, genes: PageGenes) -> Row:
    """A row of interactions, with `desk.with_keys`. It has `new` if it was checked against known pairs."""
    partners = [{name[2:]: row[name] for name in row if name.startswith(side)} for side in ("a_", "b_")]
    start, section, figure = row["sentence_start"], row.get("section"), row.get("figure")
    flags = {
        "negated": row["negated"],
        "speculated": row["speculated"],
        "below the threshold": not (row["interacts"] or row["negated"]),
        "known": row.get("new") is False,
        "new": row.get("new") and row["interacts"],
        f"mutation {row.get('mutation')}": row.get("mutation"),
        "cited": row.get("cited"),
        str(section): section not in _IN_THE_RECORD and not (figure and section in ("figure", "table")),
        str(figure): figure,
        **{terms()[method].name: True for method in row.get("methods") or ()},
    }
    enzyme = f" by {row[row['enzyme'] + '_name']}" if row.get("enzyme") else ""
    return {
        "partners": [
            {
                "name": partner["name"],
                "gene": genes.number(row["record_id"], partner),
                "about": about_partner(partner),
                "span": [partner["start"] - start, partner["end"] - start],
            }
            for partner in partners
        ],
        "key": row["pair_key"],
        "turned": row["turned"],
        "claim": (row.get("type") or "") + enzyme,
        "sentence": row["sentence"],
        "start": start if section in _IN_THE_RECORD else None,
        "score": round(row["score"], 3),
        "flags": [flag for flag, holds in flags.items() if holds],
    }


def pair_marks(pairs: Sequence[Row]) -> set[str]:
    claims = [pair["flags"] for pair in pairs if not {"negated", "below the threshold"} & set(pair["flags"])]
    novelty = {f"{flag}_pair" for flags in claims for flag in flags if flag in ("known", "new")}
    return novelty | {"pairs"} if claims else set()


def about_partner(partner: Row) -> str:
    """Such as "human, gene 7157, P04637"."""
    kind, taxon, gene_id = (partner.get(name) for name in ("kind", "taxon", "gene_id"))
    organism = taxon and organism_of(taxon)
    species = organism.name if organism else taxon and f"taxon {taxon}"
    if species and partner.get("species_assumed"):
        species += " (assumed)"
    parts = kind != "protein" and kind, species, gene_id and f"gene {gene_id}", partner.get("uniprot")
    return ", ".join(str(part) for part in parts if part)


def about_asked(gene: Row) -> str:
    """What an entry of a gene question was taken for, from its row of the coverage."""
    about = gene["note"] or f"{gene['symbol']}, {about_partner(gene)}"
    if by_family := gene["articles_by_family"]:
        about += f"; {by_family:,} name only a family or complex that it is in: {gene['families']}"
    return about

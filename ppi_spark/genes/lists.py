"""Which gene a user means by each entry of a list: a symbol, a name, an id, or a spreadsheet's date."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.databases.gene_lists import DATE, ENSEMBL_ID, check_list_size, looks_like_symbol
from ppi_spark.formats.documents import Tally
from ppi_spark.genes.dictionary import FULL_NAME, OTHER_NAME, SYMBOL, SYNONYM, USUAL_NAME
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.keys import name_keys
from ppi_spark.genes.organisms import main_taxa
from ppi_spark.storage import Location

_FORMER_SYMBOL = -1
_BEST_FIRST = SYMBOL, USUAL_NAME, _FORMER_SYMBOL, FULL_NAME, SYNONYM, OTHER_NAME
_NCBI_ID = re.compile(r"(?i)(?:(?:ncbi|entrez)? ?(?:gene)? ?(?:id)?: ?)?(\d{1,18})(?:\.0)?")
_ACCESSION = re.compile(r"([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d+)?")
# The stems of the symbols that a spreadsheet takes for each month, with those that replaced them.
_STEMS = {
    2: ["FEB"],
    3: ["MARCHF", "MTARC", "MARCH", "MARC"],
    4: ["APR"],
    9: ["SEPTIN", "SEPT", "SEP"],
    10: ["OCT"],
    11: ["NOV"],
    12: ["DELEC", "DEC"],
}
_MONTHS = {"feb": 2, "mar": 3, "mrz": 3, "mär": 3, "apr": 4, "sep": 9, "oct": 10, "okt": 10, "nov": 11}
_MONTHS |= {"dec": 12, "dez": 12, "déc": 12, "dic": 12}
_DATE_NOTE = "a date that a spreadsheet made of a symbol"
_SHORTEST_SYNONYM = 3


class AskedGene(NamedTuple):
    asked: str
    symbol: str | None = None
    gene_id: int | None = None
    taxon: int | None = None
    note: str | None = None
    """Why the entry has no gene. A family has its own name as `symbol`."""


def resolve(entries: Sequence[str], genes: GeneIndex) -> list[AskedGene]:
    """Each gene once, in the order of the list. An entry that is unknown or ambiguous stays, with a note."""
    resolver = _Resolver(genes)
    names = [name for entry in dict.fromkeys(entries) for name in resolver.split(entry)]
    check_list_size(names, "the gene list")
    distinct: dict[int, AskedGene] = {}
    for name, key in zip(names, name_keys(pa.array(names, pa.string())), strict=True):
        gene = resolver.identify(name)
        distinct.setdefault(gene.gene_id or key, gene)
    return list(distinct.values())


def search_names(entries: Sequence[str], gene_files: Sequence[Location], tally: Tally) -> list[str]:
    """The names to search PubMed for: those of the list, and what the gene files call the same genes."""
    index = GeneIndex.load(gene_files, None)
    known, genes = index.dictionary, resolve(entries, index)
    names = [gene.asked for gene in genes if not is_identifier(gene.asked)]
    if not gene_files and len(names) < len(genes):
        raise InputError("PubMed cannot be searched for a gene id; give --genes, so that its names are known")
    if gene_files:
        tally.update(f"{gene.asked}: {gene.note}" for gene in genes if gene.note)
        is_asked = np.isin(known.genes["gene_id"], [gene.gene_id or 0 for gene in genes])
        synonyms = known.names.filter(is_asked[known.name_gene] & (known.name_kind <= SYNONYM)).to_pylist()
        names += [gene.symbol for gene in genes if gene.symbol and gene.gene_id]
        names += [name for name in synonyms if len(name) >= _SHORTEST_SYNONYM]
    if not names:
        raise InputError("--genes has none of the genes of --gene-list")
    return list({name.lower(): name for name in names}.values())


def is_identifier(entry: str) -> bool:
    """Whether an entry stands for a gene without being a name that an article would use."""
    is_accession = _ACCESSION.fullmatch(entry) and entry[2:4].isdecimal()  # P2RY12 is a symbol.
    is_date = entry[:1].isdecimal() and _date_symbols(entry)
    return bool(_NCBI_ID.fullmatch(entry) or ENSEMBL_ID.fullmatch(entry) or is_accession or is_date)


@dataclass(frozen=True)
class _Resolver:
    index: GeneIndex

    def split(self, entry: str) -> Iterator[str]:
        """`Fas ligand` is one gene and `TP53 MDM2` is two. What the gene files know is never split."""
        if " " not in entry or self._rows(entry) or _date_symbols(entry) or self.index.family_named(entry):
            yield entry
            return
        items = [item for item in (item.strip(" \"'") for item in entry.split(",")) if item]
        if len(items) > 1 and self._are_several(items):
            yield from (name for item in items for name in self.split(item))
        elif (glossed := re.fullmatch(r"(\S+) \(.*\)", entry)) and self._is_gene(glossed[1]):
            yield glossed[1]
        else:
            words = entry.replace(",", " ").replace(" and ", " ").split()
            are_ids = all(map(str.isdecimal, words))
            are_symbols = all(self._is_gene(word) and not word.isdecimal() for word in words)
            yield from words if are_ids or are_symbols else [entry]

    def identify(self, name: str) -> AskedGene:
        genes = self.index.dictionary.genes
        found = genes.select(["symbol", "gene_id", "taxon"]).take(np.array(self._rows(name), int)).to_pylist()
        if len(found) == 1:
            return AskedGene(name, **found[0])
        if family := self.index.family_named(name):
            return AskedGene(name, family, note=f"the family or complex {family}")
        if found:
            cause = f"{_DATE_NOTE}, and ambiguous" if _date_symbols(name) else "ambiguous"
            return AskedGene(name, note=f"{cause}: could be {', '.join(one['symbol'] for one in found[:8])}")
        return AskedGene(name, note=_why_unknown(name, has_gene_files=len(genes) > 0))

    def _are_several(self, items: list[str]) -> bool:
        """Not so for an old name such as "tumor necrosis factor, alpha-induced protein 3"."""
        has_symbol = any(all(map(looks_like_symbol, item.split())) for item in items)
        known = sum(bool(self._rows(item)) for item in items)
        return has_symbol or known > 1 or not len(self.index.dictionary.genes)

    def _is_gene(self, word: str) -> bool:
        """A word of a name, such as `ligand` or `A`, may be some gene's synonym, so that is not enough."""
        has_symbols_shape = looks_like_symbol(word) or re.fullmatch(r"\d{3,}", word)
        kinds = self.index.dictionary.find(pa.array([word])).kind
        return bool(has_symbols_shape or (len(word) > 2 and np.isin(kinds, _BEST_FIRST[:4]).any()))

    def _rows(self, name: str) -> list[int]:
        """The genes that fit best, as rows of the dictionary."""
        known = self.index.dictionary
        if not len(known.genes):
            return []
        if number := _NCBI_ID.fullmatch(name):
            return np.flatnonzero(known.genes["gene_id"].to_numpy() == int(number[1])).tolist()
        if ensembl := ENSEMBL_ID.fullmatch(name):
            return self._identified.get(ensembl[1].upper(), [])
        # gene_info lists SEPT2 as a mere synonym of two genes.
        renamed = re.sub(r"(?i)^sept(?=\d+$)", "SEPTIN", name)
        accession = _ACCESSION.fullmatch(name)
        rows = self._named(_date_symbols(name) or [name, renamed])
        return rows or self._identified.get(accession[1] if accession else name.upper(), [])

    def _named(self, spellings: list[str]) -> list[int]:
        """The best kind of name wins and, within a kind, the default taxon and then a protein's gene."""
        known = self.index.dictionary
        hits = known.find(pa.array(spellings))
        former = known.genes["former_symbols"].take(hits.gene).to_pylist()
        ranks = [
            _BEST_FIRST.index(_FORMER_SYMBOL if kind == SYNONYM and _among(spellings[at], symbols) else kind)
            for kind, at, symbols in zip(hits.kind, hits.sought, former, strict=True)
        ]
        is_foreign = main_taxa(known.taxon[hits.gene]) != self.index.taxon
        rank = 4 * np.array(ranks, int) + 2 * is_foreign + ~known.coding[hits.gene]
        return np.unique(hits.gene[rank == rank.min(initial=4 * len(_BEST_FIRST))]).tolist()

    @cached_property
    def _identified(self) -> dict[str, list[int]]:
        """The genes of each accession, and of each id of Ensembl or a model organism's database."""
        known = self.index.dictionary
        xrefs, accessions = known.genes["xrefs"].combine_chunks(), known.accessions
        ids = pc.ascii_upper(xrefs.flatten()).to_pylist() + accessions["accession"].to_pylist()
        owners = pc.index_in(accessions["gene_id"], known.genes["gene_id"].combine_chunks())
        found: dict[str, list[int]] = {}
        rows = pc.list_parent_indices(xrefs).to_pylist() + owners.to_pylist()
        for id_, row in dict.fromkeys(zip(ids, rows, strict=True)):
            found.setdefault(id_, []).append(row)
        return found


def _among(name: str, symbols: Iterable[str] | None) -> bool:
    return name.upper() in map(str.upper, symbols or ())


def _date_symbols(entry: str) -> list[str]:
    """The symbols that a spreadsheet may have made this date of. None if it is no such date."""
    if not (date := DATE.fullmatch(entry)):
        return []
    numbers = [int(number) for number in re.findall(r"\d+", entry)]
    if month := date["month"] or date["first_month"]:
        readings = [(_MONTHS.get(month[:3].lower(), 0), numbers[0])]
    elif numbers[0] > 1000:
        year, month_number, day = numbers
        # Where months come first, SEPT2 becomes September 2002.
        readings = [(month_number, year % 100 if day == 1 and 2000 < year <= 2015 else day)]
    else:
        readings = [(numbers[0], numbers[1]), (numbers[1], numbers[0])]
    return [f"{stem}{number}" for month_number, number in readings for stem in _STEMS.get(month_number, [])]


def _why_unknown(name: str, has_gene_files: bool) -> str:
    if not is_identifier(name):
        return (
            "unknown symbol" if has_gene_files else "sought by this name alone: give --genes for its synonyms"
        )
    if _date_symbols(name):
        return f"{_DATE_NOTE}; type the symbol again" + ("" if has_gene_files else ", or give --genes")
    if not has_gene_files:
        return "an id, which no article uses: give --genes"
    if _ACCESSION.fullmatch(name):
        return "a UniProt accession that the gene files lack; HGNC's file has the human ones"
    return "not the id of a gene in the gene files"

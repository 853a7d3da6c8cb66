"""The flags that choose articles. A command takes them all as one parameter, `filters: FilterOptions`."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Annotated

from ppi_spark.cli.console import note
from ppi_spark.cli.options import panel_option
from ppi_spark.errors import InputError

if TYPE_CHECKING:
    from ppi_spark.filters.articles import Filters

_flag = partial(panel_option, "Filters")
Repeated = list[str] | None


@dataclass(frozen=True)
class FilterOptions:
    """Repeat a flag to allow any of several values."""

    word: Annotated[
        Repeated,
        _flag("--word", "TEXT", "A word or phrase of the title or abstract. End it with * for any ending."),
    ] = None
    without_word: Annotated[
        Repeated, _flag("--without-word", "TEXT", "A word or phrase that rules one out.")
    ] = None
    mesh: Annotated[Repeated, _flag("--mesh", "HEADING", "A MeSH heading. New records have none yet.")] = None
    journal: Annotated[Repeated, _flag("--journal", "NAME", "A journal's title or abbreviation.")] = None
    publication_type: Annotated[Repeated, _flag("--publication-type", "TYPE", "Such as Preprint.")] = None
    without_publication_type: Annotated[
        Repeated, _flag("--without-publication-type", "TYPE", "Such as Review.")
    ] = None
    species: Annotated[
        Repeated,
        _flag("--species", "NAME", "A species or NCBI taxon id. Articles that name none are kept too."),
    ] = None
    named_species_only: Annotated[
        bool, _flag("--named-species-only", None, "With --species, leave out articles that name none.")
    ] = False
    gene_list: Annotated[
        Repeated, _flag("--gene-list", "LIST", "Mentions any of TP53,MDM2,... or of a file of symbols.")
    ] = None
    gene_synonyms: Annotated[
        Repeated, _flag("--gene-synonyms", "FILE", "What --genes takes, for --gene-list's other names.")
    ] = None
    method: Annotated[
        Repeated,
        _flag("--method", "TERM", "A detection method and those below it: MI:0018, or 'two hybrid'."),
    ] = None
    since: Annotated[
        str | None, _flag("--since", "DATE", "Published in or after 2024, 2024-03 or 2024-03-15.")
    ] = None
    until: Annotated[
        str | None, _flag("--until", "DATE", "Published in or before that year, month or day.")
    ] = None
    min_score: Annotated[
        float | None, _flag("--min-score", "P", "The lowest score to keep.", min=0, max=1)
    ] = None

    def filters(self) -> "Filters":
        from ppi_spark.filters.articles import Filters
        from ppi_spark.formats.databases.gene_lists import read_gene_list

        since, until = parse_dates(self.since, self.until)
        filters = Filters(
            words=tuple(self.word or ()),
            without_words=tuple(self.without_word or ()),
            mesh=tuple(self.mesh or ()),
            journals=tuple(self.journal or ()),
            publication_types=tuple(self.publication_type or ()),
            without_publication_types=tuple(self.without_publication_type or ()),
            species=tuple(map(_taxon, self.species or ())),
            named_species_only=self.named_species_only,
            gene_list=tuple(name for given in self.gene_list or () for name in read_gene_list(given)),
            gene_synonyms=_gene_files(self.gene_synonyms) if self.gene_synonyms else (),
            since=since,
            until=until,
            min_score=self.min_score,
            methods=tuple(self.method or ()),
        )
        for remark in filters.gene_remarks():
            note(f"--gene-list {remark}")
        return filters


def parse_dates(since: str | None, until: str | None) -> tuple[date | None, date | None]:
    return _day(since, last=False) if since else None, _day(until, last=True) if until else None


def _day(text: str, last: bool) -> date:
    """The first or the `last` day of a year, a month or a day: 2024, 2024-03 or 2024/03/15."""
    try:
        if not re.fullmatch(r"\d{4}([-/]\d\d?){0,2}", text.strip()):
            raise ValueError("write the year first, as in 2024, 2024-03 or 2024-03-15")
        year, *rest = map(int, re.split("[-/]", text))
        month = rest[0] if rest else 12 if last else 1
        day = rest[1] if rest[1:] else calendar.monthrange(year, month)[1] if last else 1
        return date(year, month, day)
    except ValueError as error:
        raise InputError(f"{text!r} is not a date: {error}") from None


def _gene_files(given: list[str]) -> tuple[str, ...]:
    from ppi_spark.genes.files import find_gene_files

    return tuple(file.uri for file in find_gene_files(given))


def _taxon(name: str) -> int:
    from ppi_spark.genes.organisms import ORGANISMS, organism_of, parse_taxon

    taxon = parse_taxon(name)
    if not organism_of(taxon):
        known = ", ".join(organism.name for organism in ORGANISMS)
        raise InputError(f"--species {name}: no words are known for that taxon, only for {known}")
    return taxon

"""Which articles a user wants. The same object filters files, stores and the curators' queue."""

import datetime
import functools
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.filters import matching
from ppi_spark.formats.documents import Tally
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.pairs.question import GeneQuestion
    from ppi_spark.store.snapshot import Snapshot
    from ppi_spark.tagging.tagger import Tagger

ArticleLookup = Callable[[pa.ChunkedArray, list[str]], pa.Table]
"""Gives some columns of the articles with some record ids."""

UNKNOWN_TYPE = "kept: has no publication type, so it may be of an unwanted one"
UNKNOWN_SPECIES = "kept: no species is named, so it may be the one asked for"

_TEXT = ("title", "abstract")
_COLUMNS = {
    "words": _TEXT,
    "without_words": _TEXT,
    "mesh": ("mesh",),
    "journals": ("journal", "journal_title"),
    "publication_types": ("publication_types",),
    "without_publication_types": ("publication_types",),
    "species": (*_TEXT, "mesh"),
    "gene_list": (*_TEXT, "mesh"),
    "methods": (*_TEXT, "record_id"),
    "since": ("published", "year"),
    "until": ("published", "year"),
    "min_score": ("score",),
}
# A heading may carry a mark for a major topic, and qualifiers: "*Actins/metabolism", "-Actins (+metabolism)".
_QUALIFIERS = r"/.*$| \([+-].*$"


@dataclass(frozen=True)
class Filters:
    """An article must pass every filter that is set. Any one value of a filter is enough."""

    words: tuple[str, ...] = ()
    without_words: tuple[str, ...] = ()
    mesh: tuple[str, ...] = ()
    journals: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    without_publication_types: tuple[str, ...] = ()
    species: tuple[int, ...] = ()
    named_species_only: bool = False
    gene_list: tuple[str, ...] = ()
    gene_synonyms: tuple[str, ...] = ()
    """Gene files, through which a gene of `gene_list` is found under its other names too."""
    since: datetime.date | None = None
    until: datetime.date | None = None
    min_score: float | None = None
    methods: tuple[str, ...] = ()
    """Detection methods, by PSI-MI id or by name. Each stands for the terms below it too."""
    in_full_text: frozenset[int] = frozenset()
    """The records whose stored full text has one of `methods`. `for_store` fills it in."""

    def __post_init__(self) -> None:
        # A caller may well write words="kinase", which must not be read as six letters.
        for name in (field.name for field in fields(self) if field.default == ()):
            given = getattr(self, name)
            object.__setattr__(
                self, name, (given,) if isinstance(given, str | int | os.PathLike) else tuple(given)
            )
        if any(isinstance(value, str) for value in (*self.species, self.since, self.until)):
            raise InputError(
                "species are NCBI taxon ids such as 9606, and since and until are datetime.date values"
            )
        if self.methods:
            from ppi_spark.methods.cues import parse_method

            object.__setattr__(self, "methods", tuple(parse_method(str(one)) for one in self.methods))
        if self.since and self.until and self.since > self.until:
            raise InputError(f"--since {self.since} is after --until {self.until}")
        if self.named_species_only and not self.species:
            raise InputError("--named-species-only needs --species")
        if self.gene_synonyms and not self.gene_list:
            raise InputError("--gene-synonyms needs --gene-list")

    def __bool__(self) -> bool:
        return bool(self.columns)

    def __str__(self) -> str:
        """The filters that are set, in the same words on every run."""
        values = {field.name.replace("_", " "): getattr(self, field.name) for field in fields(self)}
        return "; ".join(
            f"{name}: {', '.join(map(str, value)) if isinstance(value, tuple) else value}"
            for name, value in values.items()
            if value and name != "in full text"
        )

    @property
    def columns(self) -> list[str]:
        """What a table must have for `mask`."""
        return list(
            {column: None for name, columns in _COLUMNS.items() if getattr(self, name) for column in columns}
        )

    @property
    def unscored(self) -> "Filters":
        """The filters that need no score."""
        return replace(self, min_score=None)

    @property
    def of_pairs(self) -> "Filters":
        """Where the results are pairs, the filters that go by each pair's own columns."""
        return Filters(min_score=self.min_score, methods=self.methods)

    @property
    def of_articles(self) -> "Filters":
        """The others, which go by the pair's article."""
        return replace(self, min_score=None, methods=())

    def for_store(self, snapshot: "Snapshot") -> "Filters":
        """The same filters, with `in_full_text` looked up: a store's articles carry no full text."""
        if not self.methods:
            return self
        tables = (part.read("methods", ["record_id", "method"]) for part in snapshot.parts_of("passages"))
        ids = (self.by_method(rows)["record_id"].to_pylist() for rows in tables)
        return replace(self, in_full_text=frozenset().union(*ids))

    def by_method(self, rows: pa.Table) -> pa.Table:
        """The rows of a table of detection methods that pass `methods`."""
        return rows.filter(matching.is_method(rows["method"], self.methods))

    def apply(self, articles: pa.Table, tally: Tally) -> pa.Table:
        return articles.filter(self.mask(articles, tally)) if self else articles

    def by_article(self, rows: pa.Table, lookup: ArticleLookup, tally: Tally) -> pa.Table:
        """The rows, such as pairs or passages, whose articles pass."""
        if not self:
            return rows
        articles = lookup(rows["record_id"], ["record_id", *self.columns])
        return rows.filter(np.isin(rows["record_id"], self.apply(articles, tally)["record_id"]))

    def on_pairs(self, pairs: pa.Table, lookup: ArticleLookup, tally: Tally) -> pa.Table:
        """The pairs that pass, and whose articles do."""
        return self.of_pairs.apply(self.of_articles.by_article(pairs, lookup, tally), tally)

    def mask(self, articles: pa.Table, tally: Tally | None = None) -> Flags:
        """True for the rows that pass. Each other row is counted under the first filter that it fails."""
        tally = Tally() if tally is None else tally
        keep = np.ones(len(articles), bool)

        def require(reason: str, passes: Flags) -> None:
            tally[f"filtered out: {reason}"] += int(np.count_nonzero(keep & ~passes))
            np.logical_and(keep, passes, out=keep)

        def left(name: str) -> pa.Table:
            return articles.select(_COLUMNS[name]).filter(keep)

        for reason, passes in self._checks_of_fields(articles):
            require(reason, passes)
        if self.without_publication_types:
            tally[UNKNOWN_TYPE] += int(np.sum(keep & ~matching.is_filled(articles["publication_types"])))
        # Reading the text costs far more, so only the rows that are left are read.
        for words, wanted in ((self.words, True), (self.without_words, False)):
            if words:
                found = _scattered(matching.has_words(left("words"), words), keep)
                require("lacks the words" if wanted else "has an unwanted word", found == wanted)
        if self.species:
            named = matching.names_species(left("species"), self.species)
            wanted_species, unknown = (_scattered(one, keep) for one in named)
            require("names only other species", wanted_species | unknown)
            if self.named_species_only:
                require("names no species", wanted_species)
            else:
                tally[UNKNOWN_SPECIES] += int(np.count_nonzero(unknown))
        if self.methods:
            found = matching.uses_methods(articles.filter(keep), self.methods)
            if self.in_full_text:
                found |= np.isin(articles["record_id"].filter(keep), list(self.in_full_text))
            require("has none of the detection methods", _scattered(found, keep))
        if self.gene_list:
            found = self._mention_genes(left("gene_list"), tally)
            require("mentions none of the genes", _scattered(found, keep))
        return keep

    def unknown_species(self, articles: pa.Table) -> Flags:
        """The rows that pass `species` only because they name none."""
        if not self.species:
            return np.zeros(len(articles), bool)
        return matching.names_species(articles, self.species)[1]

    def _checks_of_fields(self, articles: pa.Table) -> Iterator[tuple[str, Flags]]:
        if self.min_score:
            # In the scores' own precision, so that a score shown as 0.7 passes 0.7.
            least = pa.scalar(self.min_score, pa.float32())
            yield "score too low", matching.flags(pc.greater_equal(articles["score"], least))
        if self.since or self.until:
            since, until = self.since or datetime.date.min, self.until or datetime.date.max
            yield "has no date", matching.has_either(articles, *_COLUMNS["since"])
            yield "outside the dates", matching.in_dates(articles, since, until)
        if self.journals:
            short, full = (matching.is_among(articles[name], self.journals) for name in _COLUMNS["journals"])
            yield "has no journal", matching.has_either(articles, *_COLUMNS["journals"])
            yield "in another journal", short | full
        if self.mesh:
            yield "has no MeSH headings", matching.is_filled(articles["mesh"])
            yield "lacks the MeSH headings", matching.has_any(articles["mesh"], self.mesh, _QUALIFIERS)
        if wanted := self.publication_types:
            yield "has no publication type", matching.is_filled(articles["publication_types"])
            yield "of another publication type", matching.has_any(articles["publication_types"], wanted)
        if unwanted := self.without_publication_types:
            yield (
                "of an unwanted publication type",
                ~matching.has_any(articles["publication_types"], unwanted),
            )

    def _mention_genes(self, articles: pa.Table, tally: Tally) -> Flags:
        question, tagger = _gene_finder(self.gene_list, self.gene_synonyms)
        counts: Counter[tuple[str, int]] = Counter()
        found = question.mentioned_in(articles, tagger, counts)
        for gene in question.coverage(counts).to_pylist():
            tally[f"mention {gene['asked']}"] += gene["articles"]
        return found

    def gene_remarks(self) -> list[str]:
        """What is doubtful about the gene list: the symbols that the gene files lack or give to several."""
        asked = _gene_finder(self.gene_list, self.gene_synonyms)[0].asked if self.gene_synonyms else []
        return [f"{gene.asked}: {gene.note}" for gene in asked if gene.note]


@functools.lru_cache(1)
def _gene_finder(names: tuple[str, ...], files: tuple[str, ...]) -> "tuple[GeneQuestion, Tagger]":
    """Built once in each process, so that the filters themselves stay small enough to ship with a task."""
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.question import GeneQuestion
    from ppi_spark.tagging.tagger import Tagger

    return GeneQuestion.of(names, False, GeneIndex.load([*map(Location.parse, files)], None)), Tagger.load()


def _scattered(values: Flags, rows: Flags) -> Flags:
    """From a flag for each of the true `rows` to one for every row. The others are false."""
    spread = np.zeros(len(rows), bool)
    spread[rows] = values
    return spread

"""The gene watch: for each named list of genes, a page and a table of what some nights brought."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark import engine
from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.databases.gene_lists import read_gene_list
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.writing import write_tables
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pairs.network import is_one_gene_twice
from ppi_spark.pairs.question import GeneQuestion
from ppi_spark.pairs.quotes import Quoted
from ppi_spark.pipeline.models import Models
from ppi_spark.pipeline.network import Network
from ppi_spark.pipeline.network_page import page_of, stored_citations, write_page
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.pipeline.watch_log import BACKLOG, WatchLog
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.schemas import STORED_INTERACTIONS
from ppi_spark.store.snapshot import Snapshot

PARTNER, EVIDENCE = "new partner", "new evidence"

_NAME = re.compile(r"\w[\w .-]{0,59}")
# A denial or a guess waits until an article states its pair, since only then is there an edge to show.
_EVIDENCE = f"""
    with due as (
        select * replace (if(night = {BACKLOG}, night, greatest(night, first_night)) as night)
        from pairs where first_night <= $last
    )
    select *, night >= $first and not retracted as unreported
    from due where night <= $last
    qualify bool_or(unreported) over (partition by a_node, b_node)
"""
_TABLE = f"""
    select night, if(night = first_night, '{PARTNER}', '{EVIDENCE}') as news,
        columns('^[ab]_(name|gene_id|taxon|kind|uniprot)$'),
        stance, type, enzyme, sentence, score as sentence_score, pmid, year, title, section, figure, methods,
        edge_score as score, articles, articles_against, record_id, evidence_id
    from sentences join edges using (edge) left join titles using (record_id)
    where unreported
    order by night, news desc, edge, record_id, evidence_id
"""


class WatchReport(NamedTuple):
    """Its table lies beside its page."""

    name: str
    page: Location
    partners: int
    """The pairs that no earlier night had."""
    supported: int
    """The older pairs that have new evidence."""


def gene_lists(given: Sequence[str]) -> dict[str, list[str]]:
    """From entries such as `repair=BRCA1,BRCA2` or `kinases=kinases.txt`. Those of one name add up."""
    lists: dict[str, list[str]] = {}
    for entry in given:
        name, _, genes = (part.strip() for part in entry.partition("="))
        if not (genes and _NAME.fullmatch(name)):
            raise InputError(
                f"cannot watch {entry[:80]!r}: give NAME=GENES, such as repair=BRCA1,BRCA2, "
                "with a name of up to 60 letters, digits, spaces, dots and hyphens"
            )
        # Names that differ only in case would share their files on some disks.
        name = next((known for known in lists if known.casefold() == name.casefold()), name)
        lists.setdefault(name, []).extend(read_gene_list(genes))
    return lists


def night_range(given: str, snapshot: Snapshot) -> range:
    """`7`, `latest`, `3-7` or `3-latest`."""
    start, dash, end = (part.strip() for part in given.replace("–", "-").partition("-"))
    first, last = (snapshot.night(which).number for which in (start, end if dash else start))
    if first > last:
        raise InputError(f"the nights {given} run backwards; give {last}-{first}")
    return range(first, last + 1)


@dataclass(frozen=True)
class Watch:
    """It reads the store once for each list, however many nights are reported."""

    snapshot: Snapshot
    lists: Mapping[str, Sequence[str]]
    runner: Runner

    def catch_up(self, folder: Location) -> Iterator[WatchReport]:
        """Report each night that no run has reported yet, and then note in the store that this is done."""
        nights, done = self.snapshot.nights, self._log.night
        if not (due := nights[-1:] if done is None else nights[done:]):
            return
        for night in due:
            for name in self.lists:
                page = folder / f"{night.name}-watch-{name}.html"
                yield self.report(name, range(night.number, night.number + 1), page)
        self._log.write((pairs for _, pairs in self._found.values()), self.lists.values())

    def report(self, name: str, nights: range, page: Location) -> WatchReport:
        """Write a list's page, and its table beside it. It changes nothing in the store."""
        search, pairs = self._found[name]
        search = replace(search, tally=search.tally.copy())
        news = self._news(search, pairs, nights)
        partners = news.edges["news"].to_pylist().count(PARTNER)
        first, last = (self.snapshot.nights[number - 1] for number in (nights[0], nights[-1]))
        when = f"night {last.number}, {last.date}"
        if first != last:
            when = f"nights {first.number} to {last.number}, {first.date} to {last.date}"
        backlog = "The first load is not news. `ppi-spark export network --partners-of` shows its pairs."
        shown = replace(
            page_of(news, search, partial(stored_citations, self.snapshot)),
            title=f"News for {name}: {when}",
            notices=[backlog] if first.number == 1 else [],
            if_empty="Nothing new for these genes.",
        )
        table = _table(news, shown.articles)
        write_tables([table], table.schema, page.parent / f"{page.name.removesuffix('.html')}.csv")
        return WatchReport(name, page, partners, write_page(shown, page) - partners)

    def _news(self, search: PairSearch, pairs: pa.Table, nights: range) -> Quoted:
        """The edges that have news, with all their sentences up to the last of the nights."""
        so_far = engine.query(
            _EVIDENCE,
            {"first": nights[0], "last": nights[-1]},
            pairs=pairs.filter(~is_one_gene_twice(pairs)),
        )
        network = Network(search, self._models.known_files, known=self._known)
        edges, sentences, total = network.quoted([so_far], sys.maxsize, sys.maxsize)
        dates = so_far.select(["evidence_id", "night", "first_night"])
        rows = pc.index_in(sentences["evidence_id"], dates["evidence_id"].combine_chunks())
        for name in ("night", "first_night"):
            sentences = sentences.append_column(name, dates[name].take(rows))
        is_new = np.zeros(len(edges), bool)
        is_new[sentences["edge"].to_numpy()] = sentences["first_night"].to_numpy() >= nights[0]
        edges = edges.append_column("news", pa.array(np.where(is_new, PARTNER, EVIDENCE), pa.string()))
        return Quoted(edges, sentences, total)

    @cached_property
    def _found(self) -> dict[str, tuple[PairSearch, pa.Table]]:
        """For each list, its search, and all its pairs with their nights."""
        genes, found = self._models.genes, {}
        watched = [GeneQuestion.of(own, False, genes) for own in self._log.lists]
        for name, own in self.lists.items():
            search = PairSearch(self._models, GeneQuestion.of(own, False, genes))
            stored = [*Network(search, []).stored_pairs(self.snapshot, self.runner)]
            pairs = joined(stored, STORED_INTERACTIONS)
            found[name] = search, self._log.dated(pairs, _are_of(watched, pairs))
        return found

    @cached_property
    def _log(self) -> WatchLog:
        return WatchLog.read(self.snapshot)

    @cached_property
    def _models(self) -> Models:
        return Models(snapshot=self.snapshot)

    @cached_property
    def _known(self) -> KnownPairs | None:
        files = self._models.known_files
        return KnownPairs.load(files, self._models.genes, Tally()) if files else None


def _are_of(questions: Sequence[GeneQuestion], pairs: pa.Table) -> Flags:
    """Whether each pair has a gene that one of the questions asks about."""
    found = np.zeros(len(pairs), bool)
    for question, side in product(questions, "ab"):
        mentions = {name: pairs[f"{side}_{name}"] for name in ("gene_id", "name", "text")}
        found |= question.is_asked(pa.table(mentions))
    return found


def _table(news: Quoted, articles: pa.Table) -> pa.Table:
    """One row for each new sentence."""
    edges = news.edges.select(["score", "articles", "articles_against"]).rename_columns(
        {"score": "edge_score"}
    )
    return engine.query(
        _TABLE,
        sentences=news.sentences,
        edges=edges.append_column("edge", pa.array(np.arange(len(edges)))),
        titles=articles.select(["record_id", "title"]),
    )

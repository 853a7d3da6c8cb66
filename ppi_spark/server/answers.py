"""Answers the questions that the pages and the API share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.queue import Queue
from ppi_spark.curation.verdicts import CURATED
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import DOCUMENTS
from ppi_spark.pages.network import NetworkPage
from ppi_spark.pairs.question import GeneQuestion
from ppi_spark.pipeline.network import Network
from ppi_spark.pipeline.network_page import MOST_EDGES, MOST_SENTENCES, page_of, store_page
from ppi_spark.pipeline.pair_search import PairSearch
from ppi_spark.pipeline.queues import QueueRequest
from ppi_spark.pipeline.team_pairs import team_pairs
from ppi_spark.server.live import LiveStore
from ppi_spark.server.search import Meaning, meaning_of, with_id, with_words
from ppi_spark.spark.runner import LocalRunner
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.snapshot import Snapshot

# The text of a larger store takes seconds to read, so words are first sought in its promising articles.
SMALL_STORE = 100_000
# More would hold up a hub's page. The page of one pair has the rest.
SENTENCES_AT_ONCE = 4000

PageSize = Annotated[int, Field(ge=1, le=5000, description="The most articles to give.")]
Text = Annotated[str, Field(max_length=50_000)]


class NetworkQuery(BaseModel):
    partners_of: Text = Field(default="", description="Genes between commas: their pairs with any partner.")
    among: Text = Field(default="", description="Genes between commas: the pairs among them.")
    accepted: bool = Field(
        default=False, description="Only the pairs that curators have accepted or corrected."
    )
    sentences: int | None = Field(
        default=None, ge=1, le=MOST_SENTENCES, description="Past so many, edges lose their weakest."
    )


class ArticlesQuery(BaseModel):
    ids: Text = Field("", pattern=r"^(-?\d{1,18}(,-?\d{1,18})*)?$", description="PMIDs or record ids.")
    doi: Text = ""
    pmc: Text = Field("", description="A PMC id, such as PMC13901.")
    words: Text = Field("", description='Every word or "phrase" must be in the title, abstract or authors.')
    everywhere: bool = Field(
        False, description="Seek words in the low-scoring articles of a large store too."
    )
    night: Text = Field("", description="That night's list: a number, or latest.")
    decided_by: Text = Field("", description="This curator's last decisions, or with * the team's.")
    top: PageSize = 100


class QueueQuery(BaseModel):
    scope: Literal["new", "backlog", "unsure"] = "new"
    curator: Text = Field("", description="Whose share. Default: whoever is signed in, or else all of it.")
    top: PageSize = 100


class FoundArticles(NamedTuple):
    title: str
    articles: pa.Table
    total: int
    only_promising: bool = False


@dataclass(frozen=True)
class Answers:
    store: LiveStore
    team: QueueRequest
    spot_checks: int

    def meaning(self, query: str) -> Meaning:
        genes = self.store.current()[1].models.genes

        def is_mentioned(name: str) -> bool:
            index, question = self.store.index(), GeneQuestion.of([name], False, genes)
            return bool(index and len(question.asked) == 1 and index.mentions(question))

        return meaning_of(query, genes, is_mentioned)

    def network(self, query: NetworkQuery) -> NetworkPage:
        if query.among and query.partners_of:
            raise InputError("give among or partners_of, not both")
        snapshot, loaded = self.store.current()
        # Not `PairSearch.of`, which would take a name for a file of this machine.
        names = [name.strip() for name in (query.among or query.partners_of).split(",") if name.strip()]
        genes = loaded.models.genes
        question = GeneQuestion.of(names, False, genes) if names else None
        if question and query.among:
            question = replace(question, both_partners=True)
        search = PairSearch(loaded.models, question)
        network = Network(search, loaded.models.known_files, accepted=query.accepted, known=loaded.known)
        is_one_pair = query.among and len(names) <= 2
        most = query.sentences or (MOST_SENTENCES if is_one_pair else SENTENCES_AT_ONCE)
        if not (index := self.store.index()):
            return store_page(network, snapshot, LocalRunner(), most)
        pairs = team_pairs(index.found_by(search), search, index.snapshot, query.accepted, index.pairs_of)
        page = page_of(network.quoted(pairs, MOST_EDGES, most), search, index.citations)
        if index.snapshot.number < snapshot.number:
            return replace(
                page, notices=["The store's newest pairs are still being read. Reload in a moment."]
            )
        return page

    def accepted_mitab(self) -> bytes:
        snapshot, loaded = self.store.current()
        network = Network(
            PairSearch(loaded.models), loaded.models.known_files, accepted=True, known=loaded.known
        )
        with TemporaryDirectory() as folder:
            file = Location.parse(folder) / "accepted.mitab"
            network.write(network.stored_pairs(snapshot, LocalRunner()), file)
            return file.read_bytes()

    def articles(self, snapshot: Snapshot, query: ArticlesQuery) -> FoundArticles:
        if sum(map(bool, (query.ids, query.doi, query.pmc, query.words, query.night, query.decided_by))) != 1:
            raise InputError("give one of ids, doi, pmc, words, night and decided_by")
        if query.words:
            is_whole = query.everywhere or snapshot.manifest.count_current() <= SMALL_STORE
            least = 0.0 if is_whole or not snapshot.has("articles") else snapshot.promising_score
            best = with_words(snapshot, query.words, least, query.top)
            articles = _lookup(snapshot, best["record_id"].to_pylist())
            title = f"Articles with {query.words}"
            return FoundArticles(title, articles, max(best["total"].to_pylist(), default=0), bool(least))
        if query.night:
            night = snapshot.night(query.night)
            title, ids = (
                f"Night {night.number}, {night.date}",
                read_parquet(night.articles)["record_id"].to_pylist(),
            )
        elif query.decided_by:
            who = "the team" if query.decided_by == "*" else query.decided_by
            title, ids = f"Last decided by {who}", self._decided(query.decided_by)
        elif query.doi:
            title, ids = f"DOI {query.doi}", with_id(snapshot, "doi", query.doi)
        elif query.pmc:
            title, ids = query.pmc, with_id(snapshot, "pmc", query.pmc)
        else:
            ids = [*dict.fromkeys(map(int, query.ids.split(",")))]
            title = f"PMID {ids[0]}" if len(ids) == 1 and ids[0] > 0 else "Articles"
        articles = _lookup(snapshot, ids[: query.top])
        return FoundArticles(title, articles, len(articles) + len(ids[query.top :]))

    def queue(self, query: QueueQuery, signed_in: str | None) -> tuple[Queue, pa.Table]:
        """With its spot checks. Someone who is signed in but not of the team gets the whole of it."""
        snapshot, loaded = self.store.current()
        team = [name.lower() for name in self.team.curators]
        own = signed_in if signed_in and signed_in.lower() in team else None
        request = replace(
            self.team,
            curator=query.curator or own,
            backlog=query.scope == "backlog",
            unsure=query.scope == "unsure",
        )
        queue = request.open(snapshot)[0]
        queue = replace(queue, curated=loaded.known.pmids) if loaded.known else queue
        return queue, queue.spot_checks(self.spot_checks)

    def _decided(self, curator: str) -> list[int]:
        rows = DecisionLog(self.store.root).read().standing.filter(pc.field("decision") != CURATED)
        if curator != "*":
            rows = rows.filter(pc.equal(pc.utf8_lower(rows["curator"]), pc.utf8_lower(curator)))
        return [*dict.fromkeys(rows["record_id"].to_pylist()[::-1])]


def _lookup(snapshot: Snapshot, record_ids: Sequence[int]) -> pa.Table:
    """In the order of the ids."""
    found = snapshot.lookup(record_ids, (ARTICLES if snapshot.has("articles") else DOCUMENTS).names)
    return found.take(pc.index_in(pa.array(record_ids, pa.int64()), found["record_id"]).drop_null())

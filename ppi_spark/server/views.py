"""The pages: the same as those of files, with a bar above and decisions that go straight to the store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any
from urllib.parse import urlencode

import pyarrow as pa
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.pair_decisions import PairDecisions
from ppi_spark.pages.desk import correction_choices, desk_data, recorded
from ppi_spark.pages.digest import Digest
from ppi_spark.pages.network import NetworkPage
from ppi_spark.pipeline.status import store_status
from ppi_spark.pipeline.store_pages import articles_page, queue_page
from ppi_spark.rendering import render
from ppi_spark.server.answers import Answers, ArticlesQuery, NetworkQuery, QueueQuery
from ppi_spark.server.api import RUNS_SHOWN
from ppi_spark.server.live import Loaded
from ppi_spark.store.store import Store

Link = tuple[str, str]
"""A label and an address."""

_QUEUES = {"new": "Queue", "backlog": "Backlog", "unsure": "Second look"}
_EXAMPLES = [("A gene", "TP53"), ("A pair", "TP53 MDM2"), ("Words", '"two hybrid" kinase')]


@dataclass(frozen=True)
class Site:
    """What the bar above every page shows."""

    signed_in: str | None
    current: str = ""
    query: str = ""
    others: Sequence[Link] = ()
    """Other ways to answer the query."""
    share: str = ""
    """The curator whose queue is open."""
    is_home: bool = False

    @property
    def links(self) -> list[Link]:
        return [
            *(
                (label, address("/queue", scope=scope, curator=self.share))
                for scope, label in _QUEUES.items()
            ),
            ("Decided", address("/articles", decided_by=self.signed_in or self.share or "*")),
            ("Health", "/status"),
        ]


def page_routes(answers: Answers) -> APIRouter:
    routes, store = APIRouter(include_in_schema=False), answers.store

    def shares(site: Site, scope: str) -> list[Link]:
        """The queues among which someone must choose who is not signed in."""
        team = [] if site.signed_in else answers.team.curators
        return [(f"Queue of {name}", address("/queue", scope=scope, curator=name)) for name in team]

    @routes.get("/")
    def home(request: Request) -> HTMLResponse:
        snapshot, site = store.current()[0], Site(request.state.curator, is_home=True)
        queues = shares(site, "") or site.links[:3]
        facts = {
            "articles": snapshot.manifest.count_current(),
            "night": next(reversed(snapshot.nights), None),
        }
        page = render(
            "served/home.html", site=site, name=store.root.name, queues=queues, examples=_EXAMPLES, **facts
        )
        return HTMLResponse(page)

    @routes.get("/search")
    def search(q: Annotated[str, Query(max_length=2000)] = "") -> RedirectResponse:
        if not q.strip():
            return RedirectResponse("/", 303)
        kind, value = answers.meaning(q)
        return RedirectResponse(
            address("/network" if kind in ("partners_of", "among") else "/articles", **{kind: value}), 303
        )

    @routes.get("/network")
    def network(query: Annotated[NetworkQuery, Query()], request: Request) -> HTMLResponse:
        page, curator = answers.network(query), request.state.curator
        if query.accepted:
            page = replace(
                page, title=f"{page.title}, as accepted", if_empty="No pair has been accepted yet."
            )
        genes = query.among or query.partners_of
        others = [("Their other partners", address("/network", partners_of=genes))] if query.among else []
        others += [("Search as words", address("/articles", words=genes.replace(",", " ")))] if genes else []
        site = Site(curator, query=genes.replace(",", ", "), others=others)
        desk = {"served": {"signedIn": bool(curator)}, "recorded": _recorded_on(page, answers)}
        desk |= desk_data(str(store.root), curator or "")
        return HTMLResponse(
            page.html("served/network.html", site=site, desk=desk, choices=correction_choices())
        )

    @routes.get("/articles")
    def articles(query: Annotated[ArticlesQuery, Query()], request: Request) -> HTMLResponse:
        snapshot, loaded = store.current()
        found, share = answers.articles(snapshot, query), query.decided_by.strip("*")
        everywhere = "Search every article", address("/articles", words=query.words, everywhere="true")
        site = Site(
            request.state.curator,
            "Decided" if query.decided_by else "",
            query.words or query.doi or query.pmc or query.ids,
            [everywhere] * found.only_promising,
            share if share in answers.team.curators else "",
        )
        notices = ["Only the articles that may report an interaction were searched."] * found.only_promising
        if not len(found.articles):
            status = 404 if query.ids or query.doi or query.pmc else 200
            return message(
                site, found.title, " ".join(["No article was found.", *notices]), status, site.others
            )
        page = articles_page(
            snapshot,
            found.articles,
            title=found.title,
            total=found.total,
            notices=notices,
            keep_order=True,
            curator=site.share,
            **_models(loaded),
        )
        return _served(page, site, words=query.words)

    @routes.get("/queue")
    def queue(query: Annotated[QueueQuery, Query()], request: Request) -> HTMLResponse:
        site = Site(request.state.curator, _QUEUES[query.scope], share=query.curator)
        if query.scope != "unsure" and not query.curator and (links := shares(site, query.scope)):
            return message(site, "Who are you?", "Each curator has a share of the articles.", links=links)
        waiting, checks = answers.queue(query, site.signed_in)
        page = queue_page(waiting, checks, query.top, **_models(store.current()[1]))
        if not len(page.articles):
            return message(site, page.title, "Nothing waits here. Every article has been decided.")
        return _served(page, site, isQueue=True)

    @routes.get("/accepted.mitab")
    def accepted() -> Response:
        download = {"Content-Disposition": 'attachment; filename="accepted.mitab"'}
        return Response(answers.accepted_mitab(), headers=download, media_type="text/tab-separated-values")

    @routes.get("/status")
    def status(request: Request) -> HTMLResponse:
        report, site = store_status(Store(store.root), RUNS_SHOWN), Site(request.state.curator, "Health")
        return HTMLResponse(render("served/status.html", site=site, status=report))

    @routes.get("/sign-in")
    def sign_in(request: Request) -> HTMLResponse:
        return HTMLResponse(render("served/sign_in.html", curator=request.state.curator))

    return routes


def message(
    site: Site | None, heading: str, text: str, status: int = 200, links: Sequence[Link] = ()
) -> HTMLResponse:
    return HTMLResponse(
        render("served/message.html", site=site, heading=heading, message=text, links=links), status
    )


def address(path: str, **parameters: str) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, safe=",*")
    return f"{path}?{query}" if query else path


def _models(loaded: Loaded) -> dict[str, Any]:
    models = loaded.models
    return {
        "model": loaded.triage,
        "genes": models.genes,
        "extractor": models.extractor,
        "known": loaded.known,
    }


def _served(page: Digest, site: Site, **served: object) -> HTMLResponse:
    page = replace(page, curator=site.signed_in or page.curator)
    return HTMLResponse(
        page.html("served/digest.html", served | {"signedIn": bool(site.signed_in)}, site=site)
    )


def _recorded_on(page: NetworkPage, answers: Answers) -> dict[str, list[dict[str, Any]]]:
    """The decisions on the page's pairs, under a record id, a space and the pair's key."""
    sentences = page.network.sentences
    decided = sentences.filter(sentences["verdict"].is_valid())["record_id"].unique().to_numpy()
    if not len(decided):
        return {}
    index = answers.store.index()
    drafted: pa.Table = (index.pairs_of if index else answers.store.current()[0].interactions_of)(decided)
    standing = PairDecisions.of(DecisionLog(answers.store.root).read()).on(drafted)
    return {f"{record_id} {key}": [*map(recorded, rows)] for (record_id, key), rows in standing.items()}

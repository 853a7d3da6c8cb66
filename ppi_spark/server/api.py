"""The JSON API. docs/reference/server.md describes it, and /api/openapi.json does for programs."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import anyio
import orjson
import pyarrow as pa
from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from ppi_spark.curation.decision_files import tidy_name
from ppi_spark.curation.decisions import DecisionLog, Saver
from ppi_spark.curation.pair_keys import pair_keys, tidy_pair
from ppi_spark.curation.queue import QUEUE, TO_READ
from ppi_spark.curation.verdicts import CORRECT, DECISIONS
from ppi_spark.formats.batching import joined
from ppi_spark.pipeline.status import store_status
from ppi_spark.server.access import Access, cookie_name
from ppi_spark.server.answers import Answers, ArticlesQuery, NetworkQuery, QueueQuery
from ppi_spark.store.store import Store

SESSION_SECONDS = 30 * 24 * 3600
RUNS_SHOWN = 7
_MOST_DECISIONS, _MOST_SAVES_AT_ONCE = 1000, 100
_OF_A_SENTENCE = [
    *("edge", "record_id", "pmid", "year", "pair_key", "verdict", "stance", "sentence", "score"),
    *("type", "section", "figure", "methods", "evidence_id"),
]


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    record_id: int = Field(gt=-(10**15), lt=10**15, description="The PMID, where the article has one.")
    decision: Literal["accept", "reject", "unsure", "correct", "withdrawn"]
    curator: str | None = Field(None, max_length=200, description="Default: the owner of the secret.")
    decided_at: AwareDatetime | None = Field(None, description="Default: now. It makes a retry harmless.")
    note: str | None = Field(None, max_length=10_000)
    pair_key: str | None = Field(None, max_length=1000, description="One of the article's pairs: MDM2|TP53.")
    correction: dict[str, str | None] | None = Field(None, description="New a, b, type, enzyme or method.")

    def row(self, signed_in: str | None) -> dict[str, Any]:
        curator = tidy_name(self.curator or signed_in)
        if signed_in and (curator or "").lower() != (tidy_name(signed_in) or "").lower():
            raise HTTPException(403, f"the secret of {signed_in} cannot save a decision of {curator}")
        correction = orjson.dumps(self.correction).decode() if self.decision == CORRECT else None
        key, correction = tidy_pair(self.pair_key, correction)
        tidied = {"curator": curator, "note": self.note or None, "pair_key": key, "correction": correction}
        return self.model_dump() | tidied | {"decided_at": self.decided_at or datetime.now(UTC)}


def api_routes(answers: Answers, access: Access) -> APIRouter:
    routes, root = APIRouter(prefix="/api"), answers.store.root
    # Saves have threads of their own, so that they never wait behind pages.
    saver, savers = Saver(root), anyio.CapacityLimiter(_MOST_SAVES_AT_ONCE)

    @routes.get("/search")
    def search(q: Annotated[str, Query(min_length=1, max_length=2000)]) -> Response:
        """What the search box takes a query for: a parameter of /network or /articles, and its value."""
        return as_json(answers.meaning(q)._asdict())

    @routes.get("/network")
    def network(query: Annotated[NetworkQuery, Query()]) -> Response:
        """The team's network, best edge first, with its sentences and each asked gene's coverage."""
        page = answers.network(query)
        edges, sentences, total = page.network
        found = {"edges": edges, "total": total, "sentences": sentences.select(_OF_A_SENTENCE)}
        return as_json(found | {"coverage": page.coverage, "counts": page.counts, "notices": page.notices})

    @routes.get("/articles")
    def articles(query: Annotated[ArticlesQuery, Query()]) -> Response:
        """Some articles, and their drafted pairs."""
        snapshot = answers.store.current()[0]
        found = answers.articles(snapshot, query)
        pairs = None
        if snapshot.has("interactions"):
            pairs = snapshot.interactions_of(found.articles["record_id"].to_numpy())
            pairs = pairs.append_column("pair_key", pair_keys(pairs))
        return as_json(found._asdict() | {"pairs": pairs})

    @routes.get("/queue")
    def queue(query: Annotated[QueueQuery, Query()], request: Request) -> Response:
        """The articles that wait for a decision: best first, and then the spot checks."""
        waiting, checks = answers.queue(query, request.state.curator)
        rows = joined(waiting.rows(query.top, checks), QUEUE)
        total = waiting.tally[TO_READ] + len(checks)
        return as_json({"articles": rows, "total": total, "counts": +waiting.tally})

    @routes.get("/decisions")
    def decisions(
        record_id: Annotated[int | None, Query(gt=-(10**15), lt=10**15)] = None, history: bool = False
    ) -> Response:
        """The standing decisions, or with `history` all of them, on one article or on all."""
        log = DecisionLog(root).read()
        log = log if record_id is None else log.about(pa.chunked_array([[record_id]]))
        return as_json({"decisions": log.exported(history)})

    @routes.post("/decisions")
    async def save(
        decisions: Annotated[list[Decision], Body(max_length=_MOST_DECISIONS)], request: Request
    ) -> Response:
        """Save all of some decisions, or none. The answer comes once they are safe in the store."""
        rows = pa.Table.from_pylist([one.row(request.state.curator) for one in decisions], DECISIONS)
        await anyio.to_thread.run_sync(saver.save, rows, limiter=savers)
        return as_json({"saved": len(rows)})

    @routes.get("/status")
    def status() -> Response:
        """What `ppi-spark status --json` prints."""
        return as_json(store_status(Store(root), RUNS_SHOWN))

    @routes.post("/session")
    async def sign_in(secret: Annotated[str, Body(embed=True)], request: Request) -> Response:
        """Exchange a secret for a cookie. A program can send `Authorization: Bearer SECRET` instead."""
        if not (access.secrets and (curator := access.secrets.owner(secret))):
            raise HTTPException(401, "that is nobody's secret")
        response, session = as_json({"curator": curator}), access.secrets.session(curator)
        is_https = request.headers.get("origin", str(request.url)).startswith("https:")
        response.set_cookie(cookie_name(request), session, SESSION_SECONDS, secure=is_https, httponly=True)
        return response

    @routes.delete("/session")
    async def sign_out(request: Request) -> Response:
        """Have the browser forget its cookie."""
        response = as_json({"curator": None})
        response.delete_cookie(cookie_name(request))
        return response

    return routes


def as_json(content: dict[str, Any], status: int = 200) -> Response:
    """A table becomes a list of objects."""
    return Response(orjson.dumps(content, default=pa.Table.to_pylist), status, media_type="application/json")

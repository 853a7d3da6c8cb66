"""Joins the pages, the API and the checks on who asks, and runs them."""

import socket
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from starlette.exceptions import HTTPException

from ppi_spark import __version__
from ppi_spark.curation.log_files import BadFileError
from ppi_spark.errors import DamagedError, InputError, PpiSparkError, SetupError
from ppi_spark.rendering import render
from ppi_spark.server.access import HEADERS, Access
from ppi_spark.server.answers import Answers, NetworkQuery
from ppi_spark.server.api import api_routes, as_json
from ppi_spark.server.views import Site, message, page_routes

_LOOK_SECONDS = 10


def create_app(answers: Answers, access: Access) -> FastAPI:
    # FastAPI's own pages about the API load their scripts from the internet.
    app = FastAPI(
        title="ppi-spark", version=__version__, openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )
    app.include_router(api_routes(answers, access))
    app.include_router(page_routes(answers))
    for kind in (HTTPException, RequestValidationError, PpiSparkError, OSError):
        app.add_exception_handler(kind, _refusal)

    @app.middleware("http")
    async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            request.state.curator = None
            access.check_source(request)
            request.state.curator = access.curator(request)
            if access.secrets and not request.state.curator and request.scope["path"] != "/api/session":
                raise HTTPException(401, "sign in first, or send Authorization: Bearer SECRET")
            response = await respond(request)
        except HTTPException as error:
            response = _refusal(request, error)
        response.headers.update(HEADERS)
        return response

    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise SetupError(
            f"cannot listen on {host}, port {port}: {error.strerror}; see --host and --port"
        ) from None
    # Or else the body of a small answer waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def configured(
    answers: Answers, access: Access, certificate: str | None = None, key: str | None = None
) -> uvicorn.Server:
    app = create_app(answers, access)
    config = uvicorn.Config(
        app, log_level="warning", ws="none", proxy_headers=False, ssl_certfile=certificate, ssl_keyfile=key
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(f"{certificate}: not a PEM certificate with its key (see --key): {error}") from None
    return uvicorn.Server(config)


def run(server: uvicorn.Server, listening: socket.socket, answers: Answers) -> None:
    """Only for a process that is all ours."""
    # A save takes Python's lock back many times, and would wait 5 ms each time behind a page.
    sys.setswitchinterval(0.0002)
    Thread(target=_keep_ready, args=[answers], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([listening])


def _keep_ready(answers: Answers) -> None:
    """Load each new commit before anyone asks for it. A request that meets the same failure reports it."""
    seen = None
    while True:
        with suppress(PpiSparkError, OSError):
            loaded = answers.store.current()[1]
            if seen is not loaded and answers.store.index():
                answers.network(NetworkQuery(partners_of="TP53"))
                seen = loaded
        time.sleep(_LOOK_SECONDS)


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, cause = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, cause = 400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    else:
        is_askers = isinstance(error, InputError) and not isinstance(error, DamagedError | BadFileError)
        status, cause = 400 if is_askers else 503, str(error)
    if request.scope["path"].startswith("/api/"):
        return as_json({"error": cause}, status)
    if status == 401:
        return HTMLResponse(render("served/sign_in.html"), status)
    site = None if status in (403, 421) else Site(request.state.curator)
    return message(site, "This page cannot be shown", f"{cause[:1].upper()}{cause[1:]}.", status)

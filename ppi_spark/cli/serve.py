"""`ppi-spark serve`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from ppi_spark.cli.console import note
from ppi_spark.cli.filters import FilterOptions
from ppi_spark.cli.options import Known, Reviews, StoreOption
from ppi_spark.cli.queue import Curators, SpotChecks, team_of
from ppi_spark.errors import require_extra
from ppi_spark.storage import Location

_PANEL = "Who can reach it"


@dataclass(frozen=True)
class Listening:
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs --secrets.", rich_help_panel=_PANEL)
    ] = "127.0.0.1"
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.", rich_help_panel=_PANEL)] = (
        8765
    )
    secrets: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="A TOML file of a secret for each curator. Any of --curators who has none gets one there.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A host name by which browsers reach it.", rich_help_panel=_PANEL),
    ] = None
    certificate: Annotated[
        str | None, Option(metavar="FILE", help="Serve HTTPS with this PEM file.", rich_help_panel=_PANEL)
    ] = None
    key: Annotated[
        str | None, Option(metavar="FILE", help="Its key, if that is a file apart.", rich_help_panel=_PANEL)
    ] = None


def serve(
    store: StoreOption,
    listening: Listening,
    filters: FilterOptions,
    curators: Curators = None,
    spot_checks: SpotChecks = 10,
    known: Known = None,
    reviews: Reviews = False,
) -> None:
    """Serve a search box, the network, the queue and the store's health. Decisions go into the store.

    The filters apply to the queue.
    """
    require_extra("serve", "`ppi-spark serve`", "fastapi", "uvicorn")
    from ppi_spark.pipeline.models import ModelOptions
    from ppi_spark.pipeline.queues import QueueRequest
    from ppi_spark.server import app
    from ppi_spark.server.access import Access, is_loopback
    from ppi_spark.server.answers import Answers
    from ppi_spark.server.live import LiveStore
    from ppi_spark.server.secrets import Secrets

    if listening.key and not listening.certificate:
        raise BadParameter("--key needs --certificate")
    host, team = listening.host, team_of(curators)
    secrets = Secrets.load(Path(listening.secrets).expanduser(), team) if listening.secrets else None
    access = Access(host, listening.allow_host or (), secrets)
    live = LiveStore(Location.parse(store), ModelOptions(known=known))
    answers = Answers(live, QueueRequest(filters.filters(), curators=team, reviews=reviews), spot_checks)
    server = app.configured(answers, access, listening.certificate, listening.key)
    with app.listen(host, listening.port) as socket:
        scheme, name = "https" if listening.certificate else "http", f"[{host}]" if ":" in host else host
        note(f"Serving {live.root} at {scheme}://{name}:{socket.getsockname()[1]}/ until Ctrl-C")
        if secrets:
            note(f"Each curator signs in with their secret from {listening.secrets}.")
        if not (is_loopback(host) or listening.certificate):
            note("Without --certificate, secrets cross the network as plain text.")
        app.run(server, socket, answers)

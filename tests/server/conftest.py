"""A server on loopback, over a copy of a small made-up store."""

import shutil
from threading import Thread

import httpx
import made_up_team
import pytest

pytest.importorskip("fastapi")

from ppi_spark.filters.articles import Filters
from ppi_spark.pipeline.models import ModelOptions
from ppi_spark.pipeline.queues import QueueRequest
from ppi_spark.server import app
from ppi_spark.server.access import Access
from ppi_spark.server.answers import Answers
from ppi_spark.server.live import LiveStore
from ppi_spark.storage import Location


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return made_up_team.build(tmp_path_factory.mktemp("team")).parent


@pytest.fixture
def store(built, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return tmp_path / "store"


@pytest.fixture
def serve(store):
    """Start a server, and give a client of it. The client's `stop()` ends the server."""
    stops = []

    def start(access=None, port=0, team=(), root=store):
        access = access or Access()
        live = LiveStore(Location.parse(root), ModelOptions())
        server = app.configured(Answers(live, QueueRequest(Filters(), curators=team), 0), access)
        socket = app.listen(access.host, port)
        client = httpx.Client(
            base_url=f"http://{access.host}:{socket.getsockname()[1]}", timeout=120, trust_env=False
        )
        thread = Thread(target=server.run, args=[[socket]])
        thread.start()

        def stop():
            client.close()
            server.should_exit = True
            thread.join()

        client.stop = stop
        stops.append(stop)
        return client

    yield start
    for stop in stops:
        stop()

"""Fixtures that the whole suite shares."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from made_up import Mirror

from ppi_spark.cli.app import main

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The cluster takes longest by far, so it starts first while the other process runs the rest."""
    items.sort(key=lambda item: item.path.name != "test_cluster.py")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora, which are not part of the project."""
    folder = Path(os.environ.get("PPI_SPARK_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public corpora are missing; set PPI_SPARK_DATA")
    return folder


@pytest.fixture(scope="session")
def spark():
    """One session for the whole run. Commands run through `cli` use it too."""
    from ppi_spark.spark.tasks import SparkRunner

    session = SparkRunner("local[2,4]").spark
    session.conf.set("spark.sql.shuffle.partitions", "2")
    yield session
    session.stop()


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, request, monkeypatch):
    """Run `ppi-spark` in this process, and check its exit code."""
    if "spark" in request.fixturenames:
        monkeypatch.setattr("ppi_spark.cli.options.SMALL_STORE_ROWS", 0)

    def run(*arguments, code=0):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stopped.value.code, *capfd.readouterr())
        assert outcome.code == code, outcome.err
        return outcome

    return run


@pytest.fixture
def mirror(tmp_path):
    return Mirror(tmp_path / "mirror")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture(scope="session")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    program = os.environ.get("PPI_SPARK_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("there is no chromium on PATH; install it, or set PPI_SPARK_CHROMIUM")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def browse(chromium):
    """Open a file offline, in a profile of this test's own. A script error or a request fails the test."""
    profile = chromium.new_context(offline=True, viewport={"width": 1360, "height": 860}, has_touch=True)
    profile.set_default_timeout(20_000)
    faults = []
    profile.on("weberror", lambda event: faults.append(event.error))
    profile.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def open_page(path, before=None):
        page = profile.new_page()
        if before:
            page.add_init_script(before)
        page.goto(path.as_uri())
        return page

    yield open_page
    profile.close()
    assert not faults

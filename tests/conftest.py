"""Fixtures that the whole suite shares."""

import os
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

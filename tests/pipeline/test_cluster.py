"""Every job by real spark-submit, on a standalone cluster and on S3, against a run in this process."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from made_up import IRRELEVANT, RELEVANT, Mirror, deletion, exported, record, relevant
from services import SECRET, aws_settings, free_port, running, seaweedfs, wait_until

from ppi_spark.curation.decision_sheets import DecisionSheet
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.verdicts import DECISIONS
from ppi_spark.errors import ConflictError
from ppi_spark.spark.java import require_java
from ppi_spark.storage import Location
from ppi_spark.store.store import Store
from ppi_spark.triage.model import TriageModel

ROOT = Path(__file__).parents[2]
SPARK_HOME = Path(pyspark.__file__).parent


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def s3_port():
    return free_port()


@pytest.fixture(scope="module")
def bucket(work, s3_port):
    with seaweedfs(work, s3_port) as location:
        yield location


@pytest.fixture(scope="module")
def submit(work, s3_port):
    """Submits a job to a master with two workers, whose Python has no library and no home to write to."""
    require_java()
    venv.create(work / "bare")
    subprocess.run([sys.executable, ROOT / "conf" / "pack.py", work / "dist"], check=True)
    kept = {name: os.environ[name] for name in ("JAVA_HOME", "OMP_NUM_THREADS") if name in os.environ}
    bare = kept | aws_settings(f"http://127.0.0.1:{s3_port}")
    bare |= {"PATH": f"{work}/bare/bin:{os.environ['PATH']}", "HOME": "/dev/null"}
    bare |= {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1"}
    assert subprocess.run(
        ["python3", "-c", "import numba"], env=bare, cwd=work, capture_output=True
    ).returncode
    port = free_port()
    master = f"spark://127.0.0.1:{port}"

    def run(job, *arguments, spark=()):
        command = [
            SPARK_HOME / "bin" / "spark-submit",
            "--properties-file",
            ROOT / "conf" / "standalone.conf",
        ]
        command += ["--master", master, "--conf", f"spark.pyspark.driver.python={sys.executable}"]
        command += ["--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.ui.enabled=false", *spark]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK")}
        done = subprocess.run(
            [*command, ROOT / "jobs" / f"{job}.py", *map(str, arguments)],
            cwd=work,
            env=environment | {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1"},
            capture_output=True,
            text=True,
            timeout=400,
        )
        assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
        assert SECRET not in done.stdout + done.stderr

    def daemon(name, *arguments):
        command = [
            SPARK_HOME / "bin" / "spark-class",
            f"org.apache.spark.deploy.{name}",
            "--host",
            "127.0.0.1",
        ]
        return running([*command, "--webui-port", 0, *arguments], work / "spark.log", env=bare, cwd=work)

    with ExitStack() as daemons:
        daemons.enter_context(daemon("master.Master", "--port", port))
        wait_until(lambda: "ALIVE" in (work / "spark.log").read_text())
        for name in "ab":
            daemons.enter_context(
                daemon("worker.Worker", "--cores", 1, "--memory", "1g", "--work-dir", work / name, master)
            )
        wait_until(lambda: (work / "spark.log").read_text().count("Successfully registered") == 2)
        yield run
    for name in ("a", "b", "dist", "libraries"):
        shutil.rmtree(work / name, ignore_errors=True)


@pytest.fixture(scope="module")
def mirror(work):
    made = Mirror(work / "mirror")
    texts = [
        (f"{title} Case {n}.", abstract) for n in range(60) for title, abstract in (RELEVANT, IRRELEVANT)
    ]
    made.baseline(1, *(record(pmid, *text) for pmid, text in enumerate(texts, 1)))
    made.update(2, record(1), relevant(200), deletion(3))
    return made


def rows(cli, store):
    return [exported(cli, table, store) for table in ("articles", "interactions")]


@pytest.fixture
def expected(cli, mirror, tmp_path):
    cli("nightly", mirror, "--store", tmp_path / "here", "--no-spark")
    return rows(cli, tmp_path / "here")


@pytest.mark.slow
def test_each_step_runs_on_the_cluster_with_the_code_in_a_zip(submit, cli, mirror, expected, work):
    # The libraries alone stand for an installation on the workers.
    with tarfile.open(work / "dist" / "environment.tar") as archive:
        libraries = (member for member in archive if not member.name.startswith("ppi_spark/"))
        archive.extractall(work / "libraries", libraries, filter="data")
    options = ["--py-files", work / "dist" / "ppi_spark.zip", "--conf", "spark.archives="]
    submit = partial(submit, spark=[*options, "--conf", f"spark.executorEnv.PYTHONPATH={work}/libraries"])
    store = work / "store"
    submit("ingest", mirror, "--store", store)
    submit("score", "--store", store)
    submit("extract", "--store", store)
    assert rows(cli, store) == expected

    submit("export", "documents", "--store", store, "--out", work / "parts")
    assert len(pq.read_table(work / "parts")) == len(expected[0])

    (work / "positives.txt").write_text("".join(f"{row['pmid']}\n" for row in expected[0] if row["relevant"]))
    submit("features", "--store", store, "--positives", work / "positives.txt", "--out", work / "features")
    submit(
        "train",
        "triage",
        "--features",
        work / "features",
        "--distributed",
        "--workers",
        2,
        "--out",
        work / "model",
    )
    scored = [json.loads(line) for line in cli("score", mirror, "--model", work / "model").out.splitlines()]
    assert {row["pmid"] for row in scored if row["relevant"]} == {
        row["pmid"] for row in expected[0] if row["relevant"]
    }


def test_nightly_runs_on_s3_from_the_archive(submit, bucket, cli, mirror, expected, work):
    for file in Location.parse(str(mirror)).list(recursive=True):
        (bucket / f"mirror/{file.parent.name}/{file.name}").write_bytes(file.read_bytes())
    TriageModel.load().save(bucket / "model")
    options = "--store", bucket / "store", "--model", bucket / "model", "--out", bucket / "lists"
    submit("nightly", bucket / "mirror", *options)
    assert rows(cli, bucket / "store") == expected
    assert [file.suffix for file in (bucket / "lists").list()] == [".csv", ".csv", ".csv", ".html"]
    assert not any(SECRET.encode() in file.read_bytes() for file in (bucket / "store").list(recursive=True))

    cli("vacuum", "--store", bucket / "store", "--keep-hours", 0)
    cli("export", "articles", "--store", bucket / "store", "--out", bucket / "articles.parquet")
    assert pq.read_table((bucket / "articles.parquet").open()).num_rows == len(expected[0])


def test_of_two_commits_to_s3_only_one_succeeds(bucket):
    store = Store(bucket / "race")
    seen_by_both = store.manifest()
    store.commit(seen_by_both)
    with pytest.raises(ConflictError):
        store.commit(seen_by_both)


def test_decisions_recorded_on_s3_at_the_same_moment_are_all_kept(bucket):
    log = DecisionLog(bucket / "desk")

    def decide(pmid):
        rows = pa.Table.from_pylist([{"record_id": pmid, "decision": "accept", "curator": "A"}], DECISIONS)
        log.append([DecisionSheet(rows, datetime.now(UTC))])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(decide, range(1, 13)))
    assert sorted(log.read().on_articles["record_id"].to_pylist()) == list(range(1, 13))

"""The examples in conf/, and the wheel's dependencies on other platforms."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest
import yaml
from made_up import exported, relevant

from ppi_spark.spark.java import require_java

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
AIRFLOW = Path(sys.prefix, "airflow", "bin")


def run(*command, **environment):
    done = subprocess.run([*map(str, command)], env=os.environ | environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_package_uses_nothing_that_windows_lacks():
    modules = {"fcntl", "grp", "pty", "pwd", "resource", "termios"}
    names = {"fork", "getuid", "geteuid", "getloadavg", "killpg", "mkfifo", "pread", "sched_getaffinity"}
    names |= {
        "setsid",
        "statvfs",
        "sysconf",
        "uname",
        "O_DIRECTORY",
        "SIGALRM",
        "SIGHUP",
        "SIGKILL",
        "SIGPIPE",
    }
    found = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in (ROOT / "ppi_spark").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if (isinstance(node, ast.alias) and node.name in modules | names)
        or (isinstance(node, ast.ImportFrom) and node.module in modules)
        or (isinstance(node, ast.Attribute) and node.attr in names)
    ]
    assert not found


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("platform", ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"])
def test_every_dependency_has_a_wheel(platform, python):
    """Unlike `pip download --platform`, uv also evaluates the markers as that platform would."""
    options = "--python-platform", platform, "--python-version", python, "--only-binary", ":all:"
    command = BIN / "uv", "pip", "compile", ROOT / "pyproject.toml", "--extra", "cloud", *options
    code, output = run(*command, MACOSX_DEPLOYMENT_TARGET="14.0")
    assert code == 0, output


@pytest.mark.slow
def test_yarn_is_given_the_archive_once(tmp_path, monkeypatch):
    """The job starts no SparkContext, so no cluster is needed."""
    require_java()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dist").mkdir()
    for name in ("dist/environment.tar", "job.py"):
        (tmp_path / name).touch()
    options = (
        "--properties-file",
        ROOT / "conf/yarn.conf",
        "--conf",
        f"spark.pyspark.driver.python={BIN}/python",
    )
    home = Path(pyspark.__file__).parent
    environment = {"HADOOP_CONF_DIR": str(tmp_path), "SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    code, output = run(home / "bin/spark-submit", "--verbose", *options, "job.py", **environment)
    assert code == 0, output
    shipped = [
        line for line in output.partition("Spark config:")[2].splitlines() if "environment.tar" in line
    ]
    assert [line.partition(",")[0] for line in shipped] == ["(spark.yarn.dist.archives"]


@pytest.mark.slow
def test_the_kubernetes_job_ends_with_the_drivers_exit_code(tmp_path):
    """Its own command, with a local master in place of Kubernetes."""
    require_java()
    job = yaml.safe_load((ROOT / "conf/kubernetes.yaml").read_text())["spec"]["jobTemplate"]["spec"]
    *shell, script = job["template"]["spec"]["containers"][0]["args"]
    script = script.replace("/opt/ppi-spark", str(ROOT)).replace(
        "--properties", "--master local --properties"
    )
    places = {name: str(tmp_path / name) for name in ("SOURCE", "STORE", "LISTS")}
    pod = {"POD_IP": "127.0.0.1", "POD_NAME": "made-up", "POD_NAMESPACE": "made-up"}
    spark = {"SPARK_HOME": str(Path(pyspark.__file__).parent), "SPARK_LOCAL_IP": "127.0.0.1"}
    code, output = run(*shell, script, **places, **pod, **spark, PATH=f"{BIN}:{os.environ['PATH']}")
    assert code == 3 and "no such file or folder" in output


@pytest.mark.slow
def test_airflow_runs_a_night(tmp_path, mirror, cli):
    if not shutil.which("airflow", path=AIRFLOW):
        pytest.skip("Airflow is not installed; `make test-slow` installs it")
    require_java()
    mirror.baseline(1, relevant(1))
    mirror.update(2, relevant(2))
    (tmp_path / "dags").mkdir()
    shutil.copy(ROOT / "conf/airflow_dag.py", tmp_path / "dags")
    store = tmp_path / "Ann's store"
    params = {"home": ROOT, "spark_conf": "conf/local.conf", "source": mirror, "store": store}
    params = json.dumps(params | {"lists": tmp_path / "lists"}, default=str)
    settings = {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
    for arguments in (["db", "migrate"], ["dags", "test", "ppi_spark_nightly", "--conf", params]):
        code, output = run("timeout", 600, AIRFLOW / "airflow", *arguments, **settings)
        assert code == 0, output[-6000:]
    assert [row["pmid"] for row in exported(cli, "articles", store)] == [1, 2]
    assert any((tmp_path / "lists").iterdir())

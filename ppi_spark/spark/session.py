"""Starts Spark with its log out of sight, and words its failures."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ppi_spark import __version__, errors
from ppi_spark.errors import PpiSparkError, SetupError, require_extra
from ppi_spark.spark.java import require_java
from ppi_spark.start_up import MALLOC_SETTINGS

if TYPE_CHECKING:
    from pyspark import SparkContext

LOG_VARIABLE = "PPI_SPARK_LOG"

_DEFAULTS = {
    "spark.app.name": "ppi-spark",
    "spark.ui.showConsoleProgress": "false",
    # A task has one core, so libraries must not start a thread for each core of the machine.
    "spark.executorEnv.OMP_NUM_THREADS": "1",
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    **{f"spark.executorEnv.{name}": str(size) for name, (_, size) in MALLOC_SETTINGS.items()},
    # The same for Arrow's own allocator, in milliseconds.
    "spark.executorEnv.MIMALLOC_PURGE_DELAY": "5000",
    # XGBoost's workers must all run at once. Spark would wait ten minutes for slots that never come.
    "spark.scheduler.barrier.maxConcurrentTasksCheck.interval": "1s",
    "spark.scheduler.barrier.maxConcurrentTasksCheck.maxFailures": "60",
}
_LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    # The work is done in Python. The JVM only hands out tasks, so a quick start matters most.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def is_submitted() -> bool:
    """Whether spark-submit started this process, and a JVM with it."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def start_spark(master: str | None) -> "SparkContext":
    """Under spark-submit, its settings win. Otherwise the default is local mode on every core."""
    require_extra("spark", "Spark", "pyspark")
    from pyspark import SparkConf, SparkContext

    if is_submitted():
        # This connects to the JVM. Until then, SparkConf does not see spark-submit's settings.
        SparkContext.setSystemProperty("ppi_spark.version", __version__)
        conf, defaults = SparkConf(), _DEFAULTS | {"spark.log.level": "ERROR"}
    else:
        require_java()
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        # Four tries for each task, as on a cluster, so that a killed worker does not end the run.
        master = master or "local[*,4]"
        conf, defaults = SparkConf(), _DEFAULTS | (_LOCAL_DEFAULTS if master.startswith("local") else {})
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    if master:
        conf.setMaster(master)
    try:
        with _stderr_to_log():
            return SparkContext.getOrCreate(conf)
    except Exception as error:
        raise SetupError(f"Spark did not start: {_cause(error)}") from None


def explain_failure(error: Exception) -> Exception:
    """One line for a failed job, in place of a Python traceback inside a Java one."""
    cause = _cause(error)
    kind, _, message = cause.partition(": ")
    if kind.startswith(f"{errors.__name__}."):
        return getattr(errors, kind.rpartition(".")[2])(message)
    if kind in ("OSError", "PermissionError"):
        return OSError(message)
    return PpiSparkError(f"a Spark job failed: {cause} (set {LOG_VARIABLE} to a file to keep Spark's log)")


def _cause(error: Exception) -> str:
    """The last Python error in a failure's text, or else the first Java one."""
    try:
        text = str(error)
    except Exception:  # Describing a Java error calls the JVM, which may be gone.
        return "the JVM stopped"
    python_errors = re.findall(r"^(?!java\.|org\.)[\w.]+Error: .*", text, re.MULTILINE)
    java_errors = re.findall(r"^: (.*)", text, re.MULTILINE)
    return (python_errors[-1:] or java_errors or [text.partition("\n")[0]])[0]


@contextmanager
def _stderr_to_log() -> Iterator[None]:
    """A JVM started in this block, and its workers, keep the log as their standard error."""
    path = os.environ.get(LOG_VARIABLE)
    with Path(path).open("ab") if path else tempfile.TemporaryFile() as log:
        terminal = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)

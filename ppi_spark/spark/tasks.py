"""Runs a step's tasks on Spark."""

import gc
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ppi_spark.errors import PpiSparkError
from ppi_spark.progress import progress_bar
from ppi_spark.spark.runner import Item, LocalRunner, Result, Runner, Shared, Size
from ppi_spark.spark.session import explain_failure, is_submitted, start_spark

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext
    from pyspark.sql import SparkSession

# Enough tasks to even out their times, and few enough that their fixed cost stays small.
TASKS_PER_SLOT = 8
POLL_SECONDS = 0.25


@dataclass(frozen=True)
class _Failed:
    """An error that retrying cannot mend, carried to the driver as a result."""

    error: PpiSparkError


class SparkRunner(Runner):
    """Starts Spark when the first task needs it, so a run with nothing to do starts no JVM."""

    def __init__(self, master: str | None = None) -> None:
        self._master = master

    @cached_property
    def context(self) -> "SparkContext":
        return start_spark(self._master)

    @property
    def spark(self) -> "SparkSession":
        from pyspark.sql import SparkSession

        # Made only on request, because it takes longer to start than all the rest of Spark.
        return SparkSession.builder.config(conf=self.context.getConf()).getOrCreate()

    @property
    def slots(self) -> int:
        return max(
            1, self.context.defaultParallelism // int(self.context.getConf().get("spark.task.cpus", "1"))
        )

    @property
    def is_local(self) -> bool:
        return str(self.context.master).partition("[")[0] == "local"

    def for_small_job(self) -> Runner:
        return self if self._master or is_submitted() else LocalRunner()

    def share(self, value: Result) -> Shared[Result]:
        return self.context.broadcast(value)

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], description: str, size: Size = None
    ) -> list[Result]:
        if not items:
            return []
        shares = self.divide(items, size, TASKS_PER_SLOT, most_on_a_cluster=1)
        numbered = [[(number, items[number]) for number in share] for share in shares]
        pairs = self.context.parallelize(numbered, len(shares)).flatMap(iter)
        done = self._collect(pairs.mapValues(partial(_guarded, task)), description)
        return _unwrapped([result for _, result in sorted(done, key=itemgetter(0))])

    def __exit__(self, *exception: object) -> None:
        # A local Spark ends with this process. Stopping it first would only wait out a second's poll.
        if "context" in vars(self) and not self.is_local:
            self.context.stop()

    def _collect(self, results: "RDD[Any]", description: str) -> list[Any]:
        from py4j.protocol import Py4JError

        try:
            with self._progress(description, results.getNumPartitions()):
                return results.mapPartitions(_then_freeze).collect()
        except (Py4JError, ConnectionError) as error:
            raise explain_failure(error) from None

    @contextmanager
    def _progress(self, description: str, tasks: int) -> Iterator[None]:
        tracker = self.context.statusTracker()
        finished = threading.Event()

        def poll(report: Callable[[int], None]) -> None:
            while not finished.wait(POLL_SECONDS):
                for stage in filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())):
                    report(tasks * stage.numCompletedTasks // stage.numTasks)

        with progress_bar(description, tasks) as report:
            watcher = threading.Thread(target=poll, args=[report], daemon=True)
            watcher.start()
            try:
                yield
            finally:
                finished.set()
                watcher.join()


def _then_freeze(results: Iterable[Result]) -> Iterator[Result]:
    """A worker collects garbage after every task. This spares it a walk through all that Numba holds."""
    yield from results
    gc.collect()
    gc.freeze()


def _guarded(task: Callable[[Item], Result], item: Item) -> Result | _Failed:
    try:
        return task(item)
    except PpiSparkError as error:
        return _Failed(error)


def _unwrapped(results: list[Any]) -> list[Any]:
    for result in results:
        if isinstance(result, _Failed):
            raise result.error
    return results

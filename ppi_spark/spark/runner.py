"""What a step needs in order to run its tasks, and a way to run them without a JVM."""

import heapq
import math
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

from ppi_spark.errors import PpiSparkError
from ppi_spark.progress import track
from ppi_spark.storage import Location, passing_folder

if TYPE_CHECKING:
    from pyspark import SparkContext

Item = TypeVar("Item")
Result = TypeVar("Result")
Value = TypeVar("Value", covariant=True)
Size = Callable[[Any], int] | None
"""Gives an item's share of the work, in any unit. Without it, the items count as equal."""

MOST_ITEMS_PER_TASK = 64


class Shared(Protocol[Value]):
    """A value that each worker receives once."""

    @property
    def value(self) -> Value: ...


class Runner(ABC):
    """Runs tasks that each read and write their own files, and return only a little."""

    @abstractmethod
    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], description: str, size: Size = None
    ) -> list[Result]:
        """The task's result for each item, in order. A task may run twice, so it must be repeatable."""

    @abstractmethod
    def share(self, value: Result) -> Shared[Result]:
        """Send a model to each worker once, instead of with every task."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """How many tasks run at once."""

    @property
    @abstractmethod
    def is_local(self) -> bool:
        """Whether the tasks run on this machine."""

    @property
    @abstractmethod
    def context(self) -> "SparkContext":
        """For a step that cannot run without Spark."""

    def divide(
        self, items: Sequence[Item], size: Size, tasks_per_slot: int, most_on_a_cluster: int
    ) -> list[list[int]]:
        """The items' numbers for each task, in whole rounds of tasks so that no core idles in the last."""
        # A cluster's slots count only the executors that have joined so far, so they must not cap the tasks.
        most_items = MOST_ITEMS_PER_TASK if self.is_local else most_on_a_cluster
        rounds = max(tasks_per_slot, math.ceil(len(items) / most_items / self.slots))
        tasks = max(1, min(len(items), rounds * self.slots))
        return balance([size(item) if size else 1 for item in items], tasks)

    def scratch_folder(self, store: Location) -> AbstractContextManager[Location]:
        """For more rows than the driver should hold. A cluster is known to share only the store."""
        return passing_folder(Location.parse(tempfile.gettempdir()) if self.is_local else store)

    def for_small_job(self) -> "Runner":
        """The runner for work that takes less time than Spark does to start."""
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:  # noqa: B027 (most runners hold nothing)
        """Release whatever the runner started."""


def balance(sizes: Sequence[int], tasks: int) -> list[list[int]]:
    """The items' numbers for each task. The largest go first, each to the task that has least so far.

    Spark starts tasks in order, so a huge item starts at once and alone, while other cores take the rest.
    """
    shares: list[list[int]] = [[] for _ in range(tasks)]
    loads = [(0, task) for task in range(tasks)]
    for item in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        load, task = loads[0]
        shares[task].append(item)
        heapq.heapreplace(loads, (load + max(sizes[item], 1), task))
    return shares


def in_batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> list[list[Item]]:
    """Runs of items whose sizes add up to `most` at most, unless one alone is over it.

    They depend on the items alone, so a rerun on any cluster finds the ones that were finished.
    """
    batches: list[list[Item]] = []
    room = -1
    for item in items:
        if size(item) > room:
            batches.append([])
            room = most
        batches[-1].append(item)
        room -= size(item)
    return batches


@dataclass(frozen=True)
class _InProcess(Generic[Result]):
    value: Result


class LocalRunner(Runner):
    """Runs the tasks one after another in this process."""

    slots = 1
    is_local = True

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], description: str, size: Size = None
    ) -> list[Result]:
        return [task(item) for item in track(list(items), description)]

    def share(self, value: Result) -> Shared[Result]:
        return _InProcess(value)

    @property
    def context(self) -> "SparkContext":
        raise PpiSparkError("this step needs Spark; leave out --no-spark")

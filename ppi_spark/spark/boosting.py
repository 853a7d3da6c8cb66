"""XGBoost on Parquet files, in this process or on Spark's workers. Both give the same kind of trees.

Spark only starts the workers, all at once. Each reads its own rows, which never pass through the JVM,
and XGBoost's own collective joins them.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError, SetupError
from ppi_spark.spark.runner import Runner
from ppi_spark.spark.session import explain_failure
from ppi_spark.storage import Location
from ppi_spark.store.files import row_groups
from ppi_spark.text.rows import SparseRows
from ppi_spark.trees import Sample, Trees

if TYPE_CHECKING:
    from pyspark import BarrierTaskContext

_TOO_FEW_SLOTS = "SPARK-24819"
"""In the message with which Spark refuses a stage whose tasks cannot all run at once."""


class TrainingRows(NamedTuple):
    rows: SparseRows
    """A zero reads as missing, whether it is stored or left out."""
    labels: NDArray[Any]
    weights: NDArray[Any]
    validation: Flags


@dataclass(frozen=True)
class Boosting:
    """A table to learn from, and how. `prepare` gets one row group at a time, wherever that is read."""

    files: Sequence[Location]
    prepare: Callable[[pa.Table], TrainingRows]
    width: int
    parameters: Mapping[str, Any]
    """As `xgboost.train` takes them, `device` included."""
    rounds: int
    stop_early: bool = True
    """On the loss of the validation rows. Without it, there must be none."""

    def locally(self) -> Trees:
        fitting, validation = self._samples(self._share(0, 1))
        return Trees.grow(fitting, self.parameters, self.rounds, validation)

    def distributed(self, runner: Runner, workers: int | None = None) -> Trees:
        """Each worker reads its own share of the files, and only the trees come back. Default: one a slot."""
        from py4j.protocol import Py4JError

        settings, workers = runner.context.getConf(), workers or runner.slots
        if settings.get("spark.dynamicAllocation.enabled", "false").lower() == "true":
            raise SetupError("XGBoost needs fixed executors; set spark.dynamicAllocation.enabled to false")
        # A cluster's executors may have yet to join, so there Spark waits and then decides.
        if runner.is_local and workers > runner.slots:
            raise _too_many(workers)
        stage = runner.context.parallelize(range(workers), workers).barrier()
        try:
            [trees] = stage.mapPartitions(partial(self._work, workers)).collect()
        except (Py4JError, ConnectionError) as error:
            failure = explain_failure(error)
            raise (_too_many(workers) if _TOO_FEW_SLOTS in str(failure) else failure) from None
        return trees

    def _work(self, workers: int, numbers: Iterable[int]) -> list[Trees]:
        """One worker's part of the training. All end with the same trees, and the first gives them."""
        from pyspark import BarrierTaskContext

        [worker], task = numbers, BarrierTaskContext.get()
        parameters = {**self.parameters, "nthread": task.cpus()}
        if parameters.get("device") == "cuda" and "gpu" in task.resources():
            parameters["device"] = f"cuda:{task.resources()['gpu'].addresses[0]}"
        fitting, validation = self._samples(self._share(worker, workers))
        with _collective(task, workers):
            trees = Trees.grow(fitting, parameters, self.rounds, validation)
        return [] if worker else [trees]

    def _share(self, worker: int, workers: int) -> Iterator[pa.Table]:
        """Some of the files; or if they are too few, some of the rows of each."""
        enough_files = len(self.files) >= workers
        for file in self.files[worker::workers] if enough_files else self.files:
            for table in row_groups(file):
                yield table if enough_files else table.take(np.arange(worker, len(table), workers))

    def _samples(self, tables: Iterable[pa.Table]) -> tuple[Sample, Sample | None]:
        """The rows to fit on, and those to stop by. A worker's share may lack either kind."""
        no_rows = SparseRows(
            np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32), self.width
        )
        batches = [
            TrainingRows(no_rows, np.empty(0), np.empty(0), np.empty(0, bool)),
            *map(self.prepare, tables),
        ]
        rows = SparseRows.stack([batch.rows for batch in batches])
        labels, weights, is_validation = map(np.concatenate, list(zip(*batches, strict=True))[1:])
        fitting, validation = (
            Sample(rows.take(own).to_scipy(), labels[own], weights[own])
            for own in (np.flatnonzero(~is_validation), np.flatnonzero(is_validation))
        )
        return fitting, validation if self.stop_early else None


@contextmanager
def _collective(task: "BarrierTaskContext", workers: int) -> Iterator[None]:
    """Inside the block, XGBoost trains together with the stage's other tasks. The first hosts the tracker."""
    from xgboost import RabitTracker
    from xgboost.collective import CommunicatorContext

    tracker = None
    if task.partitionId() == 0:
        host = task.getTaskInfos()[0].address.rpartition(":")[0].strip("[]")
        tracker = RabitTracker(workers, host, sortby="task")
        tracker.start()
    address = "".join(task.allGather(json.dumps(tracker.worker_args()) if tracker else ""))
    with CommunicatorContext(**json.loads(address), dmlc_task_id=f"{task.partitionId():06}"):
        yield
    if tracker:
        tracker.wait_for()


def _too_many(workers: int) -> InputError:
    return InputError(
        f"Spark has too few task slots to run {workers} XGBoost workers at once; "
        "lower --workers, or give Spark more cores"
    )

"""XGBoost on Parquet files, in this process or on Spark's workers. Both give the same kind of trees."""

import logging
import time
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
from ppi_spark.trees import MISSING, OBJECTIVE, PATIENCE, Sample, Trees

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

EXECUTOR_WAIT_SECONDS = 10
ARROW_BATCH_ROWS = 2048


class Batch(NamedTuple):
    rows: SparseRows
    """A zero reads as missing, whether it is stored or left out."""
    labels: NDArray[Any]
    weights: NDArray[Any]
    validation: Flags


@dataclass(frozen=True)
class Boosting:
    """A table to learn from, and how. `prepare` gets one row group at a time, wherever that is read."""

    files: Sequence[Location]
    prepare: Callable[[pa.Table], Batch]
    width: int
    parameters: Mapping[str, Any]
    """By their names in XGBClassifier, `device` included."""
    rounds: int
    stop_early: bool = True
    """On the loss of the validation rows. Without it, there must be none."""

    def locally(self) -> Trees:
        batches = [self.prepare(table) for file in self.files for table in row_groups(file)]
        rows = SparseRows.stack([batch.rows for batch in batches])
        labels, weights, validation = map(np.concatenate, list(zip(*batches, strict=True))[1:])
        fitting, held = (
            Sample(rows.take(own).to_scipy(), labels[own], weights[own])
            for own in (np.flatnonzero(~validation), np.flatnonzero(validation))
        )
        return Trees.grow(fitting, self.parameters, self.rounds, held if self.stop_early else None)

    def distributed(self, runner: Runner, workers: int | None = None) -> Trees:
        """Each worker reads its own share of the files, and only the trees come back. Default: one a slot."""
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException
        from pyspark.ml.linalg import VectorUDT
        from pyspark.sql.types import StructType
        from xgboost.spark import SparkXGBRegressor

        logging.getLogger("XGBoost-PySpark").setLevel(logging.WARNING)
        spark = runner.spark
        workers = _check_workers(spark, workers)
        schema = StructType().add("features", VectorUDT()).add("label", "double")
        schema = schema.add("weight", "double").add("validation", "boolean")
        table = spark.range(0, workers, 1, workers).mapInArrow(
            partial(self._read_share, workers, ARROW_BATCH_ROWS), schema
        )
        watch: dict[str, Any] = {"validation_indicator_col": "validation", "early_stopping_rounds": PATIENCE}
        # The classifier would grow the same trees, but would first read the whole table to count classes.
        estimator = SparkXGBRegressor(
            **self.parameters,
            **(watch if self.stop_early else {}),
            objective=OBJECTIVE,
            n_estimators=self.rounds,
            num_workers=workers,
            weight_col="weight",
            enable_sparse_data_optim=True,
            missing=MISSING,
            verbose=False,
        )
        try:
            with _batches_by_rows(spark):
                return Trees.from_booster(estimator.fit(table).get_booster())
        except (Py4JError, PySparkException) as error:
            raise explain_failure(error) from None
        except ValueError as error:
            raise SetupError(f"XGBoost cannot train on this cluster: {error}") from None

    def _read_share(
        self, workers: int, batch_rows: int, numbers: Iterable[pa.RecordBatch]
    ) -> Iterator[pa.RecordBatch]:
        [worker] = [number for batch in numbers for number in batch["id"].to_pylist()]
        # xgboost.spark fails on an Arrow batch that lacks either training or validation rows.
        # So each starts with an empty row of each kind, which weighs nothing.
        empty = SparseRows(np.zeros(3, np.int64), np.empty(0, np.int32), np.empty(0, np.float32), self.width)
        both_kinds = _spark_rows(Batch(empty, np.array([0, 1]), np.zeros(2), np.array([False, True])))
        room, waiting = batch_rows - len(both_kinds), both_kinds[:0]
        for table in self._share(worker, workers):
            waiting = pa.concat_batches([waiting, _spark_rows(self.prepare(table))])
            while len(waiting) > room:
                yield from (both_kinds, waiting[:room])
                waiting = waiting[room:]
        yield from (both_kinds, waiting)

    def _share(self, worker: int, workers: int) -> Iterator[pa.Table]:
        """Some of the files; or if they are too few, some of the rows of each."""
        enough_files = len(self.files) >= workers
        for file in self.files[worker::workers] if enough_files else self.files:
            for table in row_groups(file):
                yield table if enough_files else table.take(np.arange(worker, len(table), workers))


def _spark_rows(batch: Batch) -> pa.RecordBatch:
    """The rows as Spark stores sparse vectors."""
    matrix, height = batch.rows.to_scipy(), batch.rows.height
    matrix.sort_indices()
    offsets = matrix.indptr.astype(np.int32)
    fields = {
        "type": np.zeros(height, np.int8),
        "size": np.full(height, batch.rows.width, np.int32),
        "indices": pa.ListArray.from_arrays(offsets, matrix.indices.astype(np.int32)),
        "values": pa.ListArray.from_arrays(offsets, matrix.data.astype(np.float64)),
    }
    vectors = pa.record_batch(fields).to_struct_array()
    columns = [vectors, batch.labels.astype(np.float64), batch.weights.astype(np.float64), batch.validation]
    return pa.record_batch(columns, ["features", "label", "weight", "validation"])


def _check_workers(spark: "SparkSession", workers: int | None) -> int:
    """XGBoost's workers must all run at once; Spark would wait for the missing slots for ever."""
    from xgboost.spark.utils import _get_max_num_concurrent_tasks

    context = spark.sparkContext
    if context.getConf().get("spark.dynamicAllocation.enabled", "false").lower() == "true":
        raise SetupError("XGBoost needs fixed executors; set spark.dynamicAllocation.enabled to false")
    wanted = workers or context.defaultParallelism
    deadline = time.monotonic() + (0 if str(context.master).startswith("local") else EXECUTOR_WAIT_SECONDS)
    while (slots := _get_max_num_concurrent_tasks(context)) < wanted and time.monotonic() < deadline:
        time.sleep(0.2)
    if slots < (workers or 1):
        raise InputError(
            f"{workers or 1} XGBoost workers are asked for, but Spark has only {slots} task slots; "
            "lower --workers, or give Spark more cores"
        )
    return workers or slots


@contextmanager
def _batches_by_rows(spark: "SparkSession") -> Iterator[None]:
    """Have Spark cut Arrow batches just where `_read_share` does."""
    settings = {
        "spark.sql.execution.arrow.maxRecordsPerBatch": str(ARROW_BATCH_ROWS),
        "spark.sql.execution.arrow.maxBytesPerBatch": str(2**31 - 1),
    }
    before = {key: str(spark.conf.get(key)) for key in settings}
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key, value in before.items():
            spark.conf.set(key, value)

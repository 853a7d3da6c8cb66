"""What the stages of `ppi_spark.ml` share: Spark ML's parameters, and saving with the files that they name.

A saved stage is Spark's usual `metadata`, and Parquet files that hold a zip of the stage's models and genes.
Spark reads and writes both, so a path means what it means to any other stage, under Spark Connect too.
"""

import io
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import pyarrow as pa

from ppi_spark.errors import InputError, require_extra
from ppi_spark.storage import Location

require_extra("spark", "ppi_spark.ml", "pyspark")

from pyspark.ml import Estimator, Model  # noqa: E402
from pyspark.ml.param import Param, Params  # noqa: E402
from pyspark.ml.util import (  # noqa: E402
    DefaultParamsReader,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)

# Well under the largest message of Spark Connect.
_PIECE_BYTES = 4 << 20


class Stage(Params, MLReadable[Any], MLWritable):
    """Each argument is a Spark ML parameter: `stage.set(stage.cost, 1.0)`, `stage.getOrDefault("cost")`."""

    PARAMETERS: ClassVar[dict[str, str]]
    """What each parameter is for."""
    PATHS: ClassVar[tuple[str, ...]] = ()
    """The parameters that may name files or folders."""

    def __init__(self, **values: Any) -> None:
        super().__init__()
        self.scratch: TemporaryDirectory[str] | None = None
        for name, value in values.items():
            setattr(self, name, Param(self, name, self.PARAMETERS[name], _as_json))
            self.set(self.getParam(name), value)

    def values(self) -> dict[str, Any]:
        return {name: self.getOrDefault(name) for name in self.PARAMETERS}

    def own_folder(self) -> Path:
        """For files that are deleted with the stage and its last copy."""
        self.scratch = self.scratch or TemporaryDirectory(prefix="ppi-spark-")
        return Path(self.scratch.name)

    def write(self) -> MLWriter:
        return _StageWriter(self)

    @classmethod
    def read(cls) -> MLReader[Self]:
        return _StageReader(cls)


class ModelStage(Stage, Model):
    """A subclass gives `_transform`, as Spark ML asks."""


class EstimatorStage(Stage, Estimator[Any]):
    """A subclass gives `_fit`, as Spark ML asks."""


class _StageWriter(MLWriter):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage = stage

    def save(self, path: str) -> None:
        """The inherited one overwrites through the JVM, which Spark Connect does not have."""
        path, spark, (values, zipped) = os.fspath(path), self.sparkSession, _zipped(self._stage)
        starts = range(0, len(zipped), _PIECE_BYTES)
        pieces = pa.table({"start": starts, "content": [zipped[at : at + _PIECE_BYTES] for at in starts]})
        spark.createDataFrame(pieces).write.parquet(
            path, mode="overwrite" if self.shouldOverwrite else "error"
        )
        DefaultParamsWriter.saveMetadata(self._stage, path, spark, paramMap=values)


class _StageReader(MLReader[Any]):
    def __init__(self, kind: type[Stage]) -> None:
        super().__init__()
        self._kind = kind

    def load(self, path: str) -> Stage:
        path, spark = os.fspath(path), self.sparkSession
        stage = DefaultParamsReader[Any](self._kind).session(spark).load(path)  # type: ignore[arg-type]
        if not isinstance(stage, self._kind):
            raise InputError(f"{path} holds a saved {type(stage).__name__}, not a {self._kind.__name__}")
        pieces = spark.read.parquet(f"{path}/*.parquet").toArrow().sort_by("start")
        folder = stage.own_folder()
        try:
            with zipfile.ZipFile(io.BytesIO(b"".join(pieces["content"].to_pylist()))) as archive:
                archive.extractall(folder)
        except zipfile.BadZipFile as error:
            raise InputError(f"the files of the stage in {path} are damaged: {error}") from None
        for name in stage.PATHS:
            stage.set(stage.getParam(name), _map_paths(folder.joinpath, stage.getOrDefault(name)))
        return stage


def _zipped(stage: Stage) -> tuple[dict[str, Any], bytes]:
    """The stage's values, with each path changed to its name in a zip of all that they hold."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:

        def add(path: str) -> str:
            given = Location.parse(path)
            name = f"{len(archive.namelist())}/{given.name}"
            for file in given.list(recursive=True) if given.is_folder() else [given]:
                archive.writestr(name + file.uri.removeprefix(given.uri), file.read_bytes())
            return name

        names = {name: _map_paths(add, stage.getOrDefault(name)) for name in stage.PATHS}
    return stage.values() | names, content.getvalue()


def _map_paths(change: Callable[[str], Any], value: Any) -> Any:
    """A value is a path, a list of paths, or neither, such as None for the shipped model."""
    if isinstance(value, list):
        return [change(path) for path in value]
    return change(value) if isinstance(value, str) else value


def _as_json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value

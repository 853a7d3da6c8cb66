"""What every task of the features step knows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Floats
from ppi_spark.formats.batching import BATCH_TEXT_BYTES, gathered
from ppi_spark.formats.documents import TEXT_COLUMNS
from ppi_spark.pipeline.features.labels import GROUP_NAMES, Labels
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.part import Part
from ppi_spark.triage.settings import TriageSettings

EVERY_ARTICLE = np.ones(len(GROUP_NAMES))

_MOST_PARTS_ON_A_CLUSTER = 8


class TaskParts(NamedTuple):
    """One task's parts, by their numbers in the store."""

    task: int
    parts: dict[int, Part]


@dataclass(frozen=True)
class Job:
    out: Location
    settings: TriageSettings
    labels: Shared[Labels]
    sizes: NDArray[np.int64]
    """How many articles each group has."""
    row_chances: Floats
    """For each group, the chance that an article gets a row."""

    def batches(
        self, parts: Iterable[Part], chances: Floats = EVERY_ARTICLE
    ) -> Iterator[tuple[pa.Table, NDArray[np.int8]]]:
        """The labelled articles with their groups, each drawn with the chance given for its group."""
        labels = self.labels.value

        def drawn(documents: pa.Table) -> pa.Table:
            kept = labels.sampled(documents["record_id"].to_numpy(), chances)
            return documents if kept.all() else documents.filter(kept)

        chosen = (drawn(own) for part in parts for own in part.document_groups(["record_id", *TEXT_COLUMNS]))
        for batch in filter(len, gathered(chosen, BATCH_TEXT_BYTES)):
            yield batch, labels.groups(batch["record_id"].to_numpy())


def part_size(part: Part) -> int:
    return part.segment.size


def shares_of(parts: list[Part], runner: Runner, tasks_per_slot: int) -> list[TaskParts]:
    """Several parts to a task, so that each sums much by itself and leaves few files."""
    shares = runner.divide(parts, part_size, tasks_per_slot, _MOST_PARTS_ON_A_CLUSTER)
    return [TaskParts(task, {number: parts[number] for number in own}) for task, own in enumerate(shares)]

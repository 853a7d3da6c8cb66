"""Labelled articles from files, and what a model records of those files."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Floats, Ids, Indices
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.formats.reading import TITLE_ONLY
from ppi_spark.model_folder import checksum
from ppi_spark.storage import Location
from ppi_spark.triage.training.examples import Role

_KEPT_COLUMNS = ["record_id", *TEXT_COLUMNS]


class DocumentReader(Protocol):
    """Gives one row for each article of some files. With `labelled`, their labels are in `label`."""

    def __call__(self, files: Sequence[Location], tally: Tally, *, labelled: bool = False) -> pa.Table: ...


class Labelled(NamedTuple):
    documents: pa.Table
    labels: Floats
    roles: NDArray[np.int8]

    @property
    def record_ids(self) -> Ids:
        return self.documents["record_id"].to_numpy()

    def take(self, rows: Indices) -> "Labelled":
        return Labelled(self.documents.take(rows), self.labels[rows], self.roles[rows])

    def with_background(self, documents: pa.Table, labels: NDArray[np.floating]) -> "Labelled":
        return Labelled(
            pa.concat_tables([self.documents, documents]),
            np.append(self.labels, labels),
            np.append(self.roles, np.full(len(documents), Role.BACKGROUND, np.int8)),
        )


def read_labelled(
    files: Sequence[Location], calibration: Sequence[Location], read: DocumentReader, tally: Tally
) -> Labelled:
    """The articles that have a label and some text."""
    everything = [*files, *calibration]
    documents = read(everything, tally, labelled=True)
    if "label" not in documents.column_names or documents["label"].null_count == len(documents):
        raise InputError(f"{', '.join(map(str, everything))}: no article has a label")
    tally["left out: no label"] += documents["label"].null_count
    documents = documents.filter(documents["label"].is_valid())
    roles = np.full(len(documents), Role.TYPICAL, np.int8)
    if calibration:
        typical = read(calibration, Tally())["record_id"].to_numpy()
        roles[~np.isin(documents["record_id"].to_numpy(), typical)] = Role.OTHER
    return Labelled(documents.select(_KEPT_COLUMNS), documents["label"].to_numpy().astype(np.float64), roles)


def read_unlabelled(
    files: Sequence[Location], labelled: Labelled, read: DocumentReader, tally: Tally
) -> pa.Table:
    """The articles of more files, less those that are labelled already."""
    own = Tally()
    documents = read(files, own).select(_KEPT_COLUMNS)
    # Bare titles are part of what a model will meet, so there is no need to go and find their abstracts.
    del own[TITLE_ONLY]
    tally.update(own)
    known = np.isin(documents["record_id"].to_numpy(), labelled.record_ids)
    tally["left out of the unlabelled: labelled"] += int(known.sum())
    return documents.filter(~known)


def describe_sources(files: Mapping[str, Sequence[Location]]) -> list[dict[str, Any]]:
    """Training files or folders by role, as a model records them: by name and checksum, with no path."""
    return [
        {"name": given.name, "role": role, "sha256": checksum(given)}
        for role in files
        for given in files[role]
    ]

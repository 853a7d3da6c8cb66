"""The features step: statistics of every term in a store, and rows of the best terms for a sample."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Floats
from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Tally, document_text, has_abstract
from ppi_spark.pipeline.features import tables
from ppi_spark.pipeline.features.job import Job, part_size
from ppi_spark.pipeline.features.labels import FITTING, GROUP_NAMES, UNLABELLED, VALIDATION, Labels, by_class
from ppi_spark.pipeline.features.tagged import TaggedRows, count_tagged
from ppi_spark.pipeline.features.text import count_text
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.part import Part
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.families.family import TextCounter
from ppi_spark.triage.settings import TriageSettings


def make_features(
    snapshot: Snapshot,
    labels: Labels,
    settings: TriageSettings,
    negative_rows: int | None,
    out: Location,
    runner: Runner,
    tally: Tally,
) -> None:
    """`negative_rows` is about how many irrelevant articles get a row; None is all of them."""
    parts, shared = snapshot.parts, runner.share(labels)
    sizes = _group_sizes(snapshot, shared, runner, tally)
    chance = 1.0 if negative_rows is None else min(1.0, negative_rows / by_class(sizes)[0])
    job = Job(out, settings, shared, sizes, np.array([chance, 1.0, chance, 1.0]))
    tables.clear(out)

    counted, tagged_rows = count_text(job, parts, runner), None
    counters = {name: own.text_counter(name, settings.string_length) for name, (own, _) in counted.items()}
    if len(counted) < len(settings.families):
        tagged, tagged_rows = count_tagged(job, parts, runner)
        counted |= tagged
    for family, (own, distinct) in counted.items():
        tally.update({f"{family} counted": distinct, f"{family} selected": len(own.terms)})
    tables.write_selected({family: own for family, (own, _) in counted.items()}, out)

    task = partial(_write_rows, job, runner.share(counters), tagged_rows)
    rows = sum(runner.map(task, list(enumerate(parts)), "Writing rows", lambda pair: part_size(pair[1])))
    tally["feature rows"] = rows
    (out / tables.SCRATCH).delete()

    recorded = {name: getattr(settings, name) for name in ("max_terms", "min_documents", "seed")}
    recorded |= {"validation_share": labels.validation_share, "negative_rows": negative_rows}
    articles = dict(zip(GROUP_NAMES, job.sizes.tolist(), strict=True))
    description = tables.Description(
        list(counted), settings.string_length, articles, rows, recorded, snapshot.number
    )
    description.write(out)


def _group_sizes(
    snapshot: Snapshot, shared: Shared[Labels], runner: Runner, tally: Tally
) -> NDArray[np.int64]:
    """How many articles each group has. Labels that nothing can be learned from are refused."""
    found = np.zeros(1 + len(GROUP_NAMES), np.int64)
    found += sum(runner.map(partial(_count_groups, shared), snapshot.parts, "Labelling"))
    unlabelled, sizes, labels = int(found[0]), found[1:], shared.value
    negatives, positives = by_class(sizes).tolist()
    if not positives:
        raise InputError(f"none of the {len(labels.positives):,} positive PMIDs is in {snapshot.root}")
    if not negatives:
        raise InputError(f"the labels are of one class: no article of {snapshot.root} is a negative")
    if not sizes[FITTING].all():
        raise InputError(
            f"with {positives:,} positives and {negatives:,} negatives, a whole class fell to validation; "
            "give more labels, or a lower --validation"
        )
    tally["relevant articles"], tally["irrelevant articles"] = positives, negatives
    tally["of them set aside for validation"] = int(sizes[VALIDATION].sum())
    tally["articles left out: in neither list"] = unlabelled
    tally["positive PMIDs not in the store"] = len(labels.positives) - positives
    if labels.negatives is not None:
        tally["negative PMIDs not in the store"] = len(labels.negatives) - negatives
    return sizes


def _count_groups(labels: Shared[Labels], part: Part) -> NDArray[np.int64]:
    """The unlabelled articles, then those of each group."""
    groups = labels.value.groups(_record_ids(part))
    return np.bincount(groups - UNLABELLED, minlength=1 + len(GROUP_NAMES))


def _record_ids(part: Part) -> NDArray[np.int64]:
    return part.documents(["record_id"])["record_id"].to_numpy()


def _write_rows(
    job: Job,
    counters: Shared[Mapping[str, TextCounter]],
    tagged_rows: TaggedRows | None,
    numbered: tuple[int, Part],
) -> int:
    """Write the part's rows, and its list of the articles counted. Gives the number of rows."""
    number, part = numbered
    ids, labels = _record_ids(part), job.labels.value
    groups = labels.groups(ids)
    counted = pa.table({"record_id": ids, **_label_columns(groups)}).filter(groups != UNLABELLED)
    tables.write_part([counted], job.out / tables.COUNTED, number)
    height = int(labels.sampled(ids, job.row_chances).sum())
    tagged, done = tagged_rows.of_part(number) if tagged_rows and height else {}, 0

    def rows() -> Iterator[pa.Table]:
        nonlocal done
        for batch, own in job.batches([part], job.row_chances):
            columns = _text_columns(batch, own, 1 / job.row_chances[own], counters.value)
            for family, counts in tagged.items():
                columns |= tables.row_columns(family, counts.take(done + np.arange(len(batch))))
            done += len(batch)
            yield pa.table(columns)

    tables.write_part(rows(), job.out / tables.ROWS, number)
    return height


def _label_columns(groups: NDArray[np.int8]) -> dict[str, NDArray[Any]]:
    return {"label": groups % 2, "validation": groups >= 2}


def _text_columns(
    batch: pa.Table, groups: NDArray[np.int8], weights: Floats, counters: Mapping[str, TextCounter]
) -> dict[str, Any]:
    ids = batch["record_id"].to_numpy()
    columns = {
        "pmid": pa.array(ids, mask=ids < 0),
        "record_id": ids,
        **_label_columns(groups),
        "weight": weights,
        "has_abstract": has_abstract(batch),
    }
    texts = document_text(batch)
    for family, counter in counters.items():
        columns |= tables.row_columns(family, counter.in_texts(texts))
        columns |= tables.row_columns(f"{family}_title", counter.in_texts(batch["title"]))
    return columns

"""What the spot checks say of recall, as tables."""

from collections.abc import Sequence

from ppi_spark.curation.recall import CONFIDENCE, Band, Recall
from ppi_spark.evaluation.report import Cell, Report, Table

WIDEST_USEFUL_INTERVAL = 0.4

_INTERVAL = f"{CONFIDENCE:.0%} interval"
_COUNTS = ["articles", "sampled", "curated", "accepted", "rejected", "waiting"]


def recall_report(bands: Sequence[Band], recalls: Sequence[Recall], threshold: float, filters: str) -> Report:
    title = f"Recall ({filters})"
    evidence = Table(
        "Evidence",
        ["Score from", *map(str.capitalize, _COUNTS), "Relevant, estimated"],
        [_evidence(band) for band in reversed(bands)],
        "Above the threshold, only articles that pass the filters are counted.",
    )
    if not recalls:
        note = "No estimate yet: it needs decided spot checks and an accepted article."
        return Report(title, tables=[evidence], notes=[note])
    by_threshold = Table(
        "Recall by threshold",
        ["Threshold", "Recall", f"{_INTERVAL} from", "to"],
        [[recall.threshold, recall.estimate, recall.low, recall.high] for recall in reversed(recalls)],
    )
    now = next(recall for recall in recalls if recall.threshold == threshold)
    notes = [f"At the store's threshold of {threshold:.3f}, {_verdict(now)}."]
    if unread := [f"{band.least:.3f}" for band in bands if band.relevant is None]:
        notes.append(f"There is no single figure until each band has been read. Unread: {', '.join(unread)}.")
    return Report(title, tables=[evidence, by_threshold], notes=notes)


def _evidence(band: Band) -> list[Cell]:
    relevant = "not read" if band.relevant is None else round(band.relevant)
    return [band.least, *(getattr(band, name) for name in _COUNTS), relevant]


def _verdict(recall: Recall) -> str:
    span = f"{recall.low:.0%} to {recall.high:.0%}"
    if recall.high - recall.low > WIDEST_USEFUL_INTERVAL:
        return f"recall could be anything from {span}: decide more spot checks to narrow it"
    if recall.estimate is None:
        return f"recall is {span} ({_INTERVAL})"
    return f"recall is about {recall.estimate:.0%} ({_INTERVAL} {span})"

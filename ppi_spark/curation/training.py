"""Learns from a store's decisions, and sets the new model beside the old."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from ppi_spark.arrays import Flags, Floats32, Ids
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.learning import BACKGROUND, FOLDS, DecidedArticles
from ppi_spark.curation.sampling import line_up
from ppi_spark.curation.verdicts import ACCEPT, CONFLICT, CURATED, REJECT, UNSURE
from ppi_spark.evaluation.draws import uniform_draws
from ppi_spark.evaluation.metrics import average_precision
from ppi_spark.evaluation.report import Cell, Report, System, Table
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.triage.model import TriageModel

BACKGROUND_ARTICLES = 3000
# Promising articles are the ones that are hard to tell from the team's, so they are drawn more often.
BACKGROUND_RATES = np.array([1.0, 8.0])
MOST_OF_A_KIND = {ACCEPT: 10_000, REJECT: 10_000, CURATED: 3000}
RESAMPLES = 400
# At 95%, a few hundred decisions often fail to show a large gain, which costs more than a needless switch.
CONFIDENCE = 0.8
_COLUMNS = ["record_id", *TEXT_COLUMNS]


class Learned(NamedTuple):
    model: TriageModel
    report: Report
    is_better: bool
    """Whether it ranks held-out decisions better than the old model does, by more than chance."""


def learn(snapshot: Snapshot, old: TriageModel, tally: Tally) -> Learned:
    """A model that adds every decision to `old`. A correction that `old` has is replaced, not built on."""
    base = old.uncorrected()
    articles = _articles(snapshot, tally)
    kinds, represents = np.array(articles["kind"].to_pylist(), np.str_), articles["represents"].to_numpy()
    lesson = DecidedArticles(articles, kinds, base.score(articles), represents, base.threshold)
    scores = lesson.out_of_fold()
    threshold = lesson.new_threshold(scores)
    old_scores = old.score(articles) if old.correction else lesson.scores
    systems = [("Old model", old_scores, old.threshold), ("New model", scores, threshold)]
    report = _comparison(lesson, systems, np.isin(articles["record_id"], old.training_ids))
    is_better, verdict = _verdict(report.systems)
    info = {name: value for name, value in old.info.items() if name != "held_out"} | {
        "corrects": old.info.get("corrects", old.fingerprint),
        "uncorrected_threshold": base.threshold,
        "decisions": {kind: int(np.count_nonzero(kinds == kind)) for kind in (*MOST_OF_A_KIND, BACKGROUND)},
        "held_out_decisions": {system.name: system.figures for system in report.systems},
    }
    new = replace(base, correction=lesson.fit(), threshold=threshold, info=info)
    new = new.also_trained_on(articles["record_id"].to_numpy()[kinds != BACKGROUND])
    return Learned(new, replace(report, notes=[*report.notes, verdict]), is_better)


def _articles(snapshot: Snapshot, tally: Tally) -> pa.Table:
    """The decided articles and a sample of the others, with `kind` and `represents`, in order of id."""
    decisions = DecisionLog(snapshot.root).read()
    decided = decisions.verdicts["record_id"].to_numpy()
    present = snapshot.lookup(decided, ["record_id"])["record_id"].to_numpy()
    tally["left out: not in the store"] = len(decided) - len(present)
    tally["left out: unsure or in conflict"] = len(
        np.intersect1d(decisions.with_verdict(UNSURE, CONFLICT), present)
    )
    chosen = []
    for kind, most in MOST_OF_A_KIND.items():
        ids = np.intersect1d(decisions.with_verdict(kind), present)
        tally[f"learned from: {kind}"] = min(len(ids), most)
        tally[f"left out at random: {kind}, past the limit of {most:,}"] = max(len(ids) - most, 0)
        chosen.append(_rows(ids[np.argsort(uniform_draws(ids, "learning"))[:most]], kind, 1.0))
    edges = np.array([0, snapshot.promising_score])
    lineup = line_up(snapshot, edges, BACKGROUND_RATES, BACKGROUND_ARTICLES, "background")
    represents = lineup.band_sizes[lineup.bands] / np.bincount(lineup.bands)[lineup.bands]
    undecided = ~np.isin(lineup.record_ids, decided)
    chosen.append(_rows(lineup.record_ids[undecided], BACKGROUND, represents[undecided]))
    tally["undecided articles drawn as background"] = len(chosen[-1])
    rows = pa.concat_tables(chosen)
    return snapshot.lookup(rows["record_id"], _COLUMNS).join(rows, "record_id").sort_by("record_id")


def _rows(ids: Ids, kind: str, represents: ArrayLike) -> pa.Table:
    return pa.table(
        {"record_id": ids, "kind": pa.repeat(kind, len(ids)), "represents": np.full(len(ids), represents)}
    )


def _comparison(lesson: DecidedArticles, systems: list[tuple[str, Floats32, float]], seen: Flags) -> Report:
    background = lesson.kinds == BACKGROUND
    if lesson.has_both_answers:
        title, compared = "Accepted against rejected articles", np.isin(lesson.kinds, (ACCEPT, REJECT))
    else:
        title, compared = "Wanted articles against the rest of the store", np.ones(len(seen), bool)
    notes = [f"The new model's figures are out of fold, over {FOLDS} folds."]
    if left_out := np.count_nonzero(compared & seen):
        notes.append(f"The figures leave out {left_out:,} articles that the old model was trained on.")
    if not lesson.has_both_answers:
        notes.append("Some of the rest are relevant too, so precision is understated for both models.")
    rows = compared & ~seen
    shares = lesson.represents[background]
    load: list[list[Cell]] = [
        [name, cut, round(shares @ (scores[background] >= cut))] for name, scores, cut in systems
    ]
    workload = Table("Workload", ["System", "Threshold", "Undecided articles flagged, estimated"], load)
    measured = [System(name, lesson.wanted[rows], scores[rows], cut) for name, scores, cut in systems]
    if len(np.unique(lesson.wanted[rows])) < 2:
        return Report(title, [], [workload], notes[1:])
    return Report(title, measured, [workload], notes)


def _verdict(systems: Sequence[System]) -> tuple[bool, str]:
    """Whether the new model ranks better, by a paired bootstrap of average precision, and that in words."""
    if not systems:
        return False, "Too few articles are left to compare the models on."
    old, new = systems
    labels, before, after, random = new.labels, old.scores, new.scores, np.random.default_rng(0)
    samples = (random.integers(len(labels), size=len(labels)) for _ in range(RESAMPLES))
    gains = [
        average_precision(labels[r], after[r]) - average_precision(labels[r], before[r]) for r in samples
    ]
    low, high = np.nanquantile(gains, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    if low > 0:
        advice = "The new model ranks better"
    else:
        advice = "The old model ranks better" if high < 0 else "The difference could be chance"
    gain = new.figures["average_precision"] - old.figures["average_precision"]
    interval = f"{CONFIDENCE:.0%} interval {low:+.3f} to {high:+.3f}"
    return bool(low > 0), f"{advice}: average precision changes by {gain:+.3f} ({interval})."

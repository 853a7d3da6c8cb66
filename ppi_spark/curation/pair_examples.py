"""A store's decisions on pairs, as texts to train or test a pair model on."""

from itertools import groupby
from operator import itemgetter

from ppi_spark.arrays import distinct
from ppi_spark.curation.decisions import DecisionLog
from ppi_spark.curation.pair_decisions import PairDecisions
from ppi_spark.curation.pair_keys import is_turned, pair_keys, turned
from ppi_spark.curation.verdicts import ACCEPT, CORRECT, REJECT, Row, Verdict, subject_of
from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_documents import (
    Coverage,
    Label,
    Name,
    PairDocument,
    PairDocuments,
    merged_labels,
)
from ppi_spark.formats.documents import Tally
from ppi_spark.store.snapshot import Snapshot


def decided_documents(snapshot: Snapshot, tally: Tally) -> PairDocuments:
    """The articles that have a decided pair. Their other pairs have no label."""
    decisions = PairDecisions.of(DecisionLog(snapshot.root).read())
    pairs = snapshot.interactions_of(distinct(decisions.rows["record_id"])).sort_by("record_id")
    verdicts = decisions.verdicts(pairs)
    rows, labelled = pairs.append_column("pair_key", pair_keys(pairs)).to_pylist(), set()
    for row, other_order in zip(rows, is_turned(pairs).to_pylist(), strict=True):
        subject = subject_of(row)
        row["label"] = subject in verdicts and _label(row, verdicts[subject], other_order)
        labelled.update([subject] if row["label"] else [])
    tally["decided pairs left out: unsure, in conflict, denied, or given another partner"] += len(
        verdicts.keys() - labelled
    )
    tally["decided pairs left out: no longer drafted"] += len(decisions.unmatched(pairs))
    if not labelled:
        raise InputError(f"{snapshot.root} has no accepted or rejected pairs to learn from")
    rows = [row for row in rows if row["label"]]
    texts = snapshot.lookup([row["record_id"] for row in rows], ["record_id", "title", "abstract"])
    text_of = {row["record_id"]: f"{row['title']}\n{row['abstract'] or ''}" for row in texts.to_pylist()}
    articles = groupby(rows, itemgetter("record_id"))
    documents = [_document(record_id, text_of[record_id], [*own]) for record_id, own in articles]
    return PairDocuments(f"decisions of {snapshot.root.name}", documents)


def _label(row: Row, verdict: Verdict, other_order: bool) -> Label | None:
    """A pair with a corrected partner has none: either its id alone was wrong, or the whole claim was."""
    correction = turned(verdict.correction) if other_order else verdict.correction
    if row["negated"] or correction.keys() & {"a", "b"} or verdict.word not in (ACCEPT, CORRECT, REJECT):
        return None
    if verdict.word == REJECT:
        return Label(False)
    kind, enzyme = (correction.get(field, row[field]) for field in ("type", "enzyme"))
    enzymes = [_partner(row, enzyme)] if enzyme and kind != "binding" else []
    return Label(True, frozenset([kind] if kind else []), frozenset(enzymes))


def _document(record_id: int, text: str, rows: list[Row]) -> PairDocument:
    """One article with its labelled pairs. Sentences of its full text are put after the abstract."""
    names = set()
    for row in rows:
        shift = 0
        if row["passage"] is not None:
            text += "" if row["sentence"] in text else f" {row['sentence']}"
            shift = text.index(row["sentence"]) - row["sentence_start"]
        for side in "ab":
            names.add(Name(row[f"{side}_start"] + shift, row[f"{side}_end"] + shift, _partner(row, side)))
    labels = ((frozenset(_partner(row, side) for side in "ab"), row["label"]) for row in rows)
    return PairDocument(str(record_id), text, sorted(names), merged_labels(labels), Coverage.LISTED)


def _partner(row: Row, side: str) -> str:
    return row[f"{side}_name"].lower()

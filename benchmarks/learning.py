"""What a few decisions add to the shipped model."""

import shutil

import numpy as np
import pyarrow as pa

from benchmarks.harness import Bench
from benchmarks.queues import decide
from ppi_spark.curation.training import learn
from ppi_spark.evaluation.metrics import average_precision
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.inputs import load_documents
from ppi_spark.storage import Location
from ppi_spark.store.store import Store
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.training import cascade

DRAWS_BY_SIZE = {50: 10, 200: 5, 1000: 3}
DECIDABLE = 2000
"""So many of the training articles may be decided. The rest are measured on."""


def run(bench: Bench) -> None:
    """Decisions are drawn at random, in a store that also holds a cross-section of MEDLINE."""
    store, shipped = bench.scratch("store"), TriageModel.load()
    sources = bench.data / "triage/bc6_pm/train.jsonl.gz", bench.data / "medline/bulk/general_sample.jsonl.gz"
    bench.command("ingest", *sources, "--store", store, "--no-spark")
    bench.command("score", "--store", store, "--no-spark")
    snapshot, train = Store(Location.parse(store)).snapshot(), _unseen(bench, "train", shipped)
    train = train.take(np.random.default_rng(9).permutation(len(train)))
    tests = {"other training": train[DECIDABLE:], "test": _unseen(bench, "test", shipped)}

    def precisions(model: TriageModel) -> list[float]:
        return [average_precision(test["label"].to_numpy(), model.score(test)) for test in tests.values()]

    old = precisions(shipped)
    for size, draws in DRAWS_BY_SIZE.items():
        figures, gains = [], []
        for draw in range(draws):
            decided = train.take(np.random.default_rng(draw).permutation(DECIDABLE)[:size])
            labels = decided["label"].to_numpy()
            shutil.rmtree(store / "decisions", ignore_errors=True)
            (store / "decisions.last").unlink(missing_ok=True)
            decide(store, decided["record_id"].to_numpy(), labels)
            learned = learn(snapshot, shipped, Tally())
            new, afresh = precisions(learned.model), precisions(cascade.fit(decided, labels))
            figures.append([new if learned.is_better else old, old, new, afresh])
            gains.append(learned.is_better)
        bench.report(f"Draws of {size:,} decisions that replace the old model", 100 * np.mean(gains), "%")
        peers = "the shipped model", "--force", "`train triage` on those decisions"
        for (name, test), (ours, *others) in zip(tests.items(), np.mean(figures, axis=0).T, strict=True):
            what = f"Average precision on {len(test):,} {name} articles of bc6_pm after {size:,} decisions"
            for peer, theirs in zip(peers, others, strict=True):
                bench.report(what, ours, "", peer, theirs)


def _unseen(bench: Bench, split: str, model: TriageModel) -> pa.Table:
    file = Location.parse(bench.data / f"triage/bc6_pm/{split}.jsonl.gz")
    articles = load_documents([file], Tally(), labelled=True)
    return articles.filter(~np.isin(articles["record_id"], model.training_ids))

"""What a few decisions add to the shipped model."""

import shutil

import numpy as np
import pyarrow as pa

from benchmarks.harness import Bench
from benchmarks.queues import decide
from ppi_spark.curation.decisions import ACCEPT, REJECT
from ppi_spark.curation.learning import DecidedArticles
from ppi_spark.curation.training import learn
from ppi_spark.evaluation.metrics import average_precision
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.inputs import load_documents
from ppi_spark.storage import Location
from ppi_spark.store.store import Store
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.training import cascade

DRAWS_BY_SIZE = {50: 10, 200: 5, 1000: 3}


def run(bench: Bench) -> None:
    train = _bc6(bench, "train")
    shuffled = train.take(np.random.default_rng(9).permutation(len(train)))
    learning_curve(bench, shuffled[:2000], shuffled[2000:], "held-out training articles")
    learning_curve(bench, train, _bc6(bench, "test"), "test articles")


def learning_curve(bench: Bench, pool: pa.Table, test: pa.Table, name: str) -> None:
    """Decisions are drawn at random from `pool`, in a store that also holds a cross-section of MEDLINE."""
    store, shipped = bench.scratch("store"), TriageModel.load()
    sources = bench.data / "triage/bc6_pm/train.jsonl.gz", bench.data / "medline/bulk/general_sample.jsonl.gz"
    bench.command("ingest", *sources, "--store", store, "--no-spark")
    bench.command("score", "--store", store, "--no-spark")
    snapshot, truth = Store(Location.parse(store)).snapshot(), test["label"].to_numpy()
    before = average_precision(truth, shipped.score(test))
    for size, draws in DRAWS_BY_SIZE.items():
        figures = []
        for draw in range(draws):
            decided = pool.take(np.random.default_rng(draw).permutation(len(pool))[:size])
            labels = decided["label"].to_numpy()
            shutil.rmtree(store / "decisions", ignore_errors=True)
            (store / "decisions.last").unlink(missing_ok=True)
            decide(store, decided["record_id"].to_numpy(), labels)
            rankings = (
                learn(snapshot, shipped, Tally())[0].score(test),
                cascade.fit(decided, labels).score(test),
                _correction_alone(decided, labels, test),
            )
            figures.append([average_precision(truth, scores) for scores in rankings])
        ours, trained, corrected = np.mean(figures, axis=0)
        what = f"Average precision on {len(test):,} {name} of bc6_pm after {size:,} decisions"
        bench.report(what, ours, "", "the shipped model", before)
        bench.report(what, ours, "", "`train triage` on those decisions", trained)
        bench.report(what, ours, "", "the same learner with no model under it", corrected)


def _bc6(bench: Bench, split: str) -> pa.Table:
    """Without the articles that are also in BioCreative III, on which the shipped model was trained."""

    def read(*names: str) -> pa.Table:
        files = [Location.parse(bench.data / f"triage/{name}.jsonl.gz") for name in names]
        return load_documents(files, Tally(), labelled=True)

    articles, shared = read(f"bc6_pm/{split}"), read("bc3_act/train", "bc3_act/dev")["record_id"]
    return articles.filter(
        ~np.isin(articles["record_id"], np.union1d(shared, TriageModel.load().training_ids))
    )


def _correction_alone(decided: pa.Table, labels: np.ndarray, test: pa.Table) -> np.ndarray:
    no_opinion = np.full(len(decided), 0.5, np.float32)
    lesson = DecidedArticles(
        decided, np.where(labels, ACCEPT, REJECT), no_opinion, np.ones(len(decided)), 0.5
    )
    return lesson.fit().apply(test, np.full(len(test), 0.5))

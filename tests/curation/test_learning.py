"""Learning from decisions, on made-up articles."""

import json

import numpy as np
import pyarrow as pa
import pytest
from made_up import IRRELEVANT, RELEVANT
from sklearn.linear_model import LogisticRegression

from ppi_spark.curation.learning import DecidedArticles
from ppi_spark.evaluation.metrics import roc_auc
from ppi_spark.formats.documents import as_documents
from ppi_spark.logistic import fit_logistic
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel

TOPICS = (
    "The complex forms in the chloroplast during photosynthesis.",
    "The complex forms at the synapse during neurotransmission.",
)
PLANTS, NERVES, CLINICAL = range(1, 61), range(61, 121), range(121, 400)


def made_up_articles():
    """Interaction papers on two topics, and clinical ones. Random words make each one differ."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("aeioulnrst"), 8)) for _ in range(300)]
    for pmid in (*PLANTS, *NERVES, *CLINICAL):
        title, abstract = IRRELEVANT if pmid in CLINICAL else RELEVANT
        topic = "" if pmid in CLINICAL else TOPICS[pmid in NERVES]
        yield {
            "pmid": pmid,
            "title": title,
            "abstract": " ".join([abstract, topic, *random.choice(words, 8)]),
        }


@pytest.fixture
def store(cli, tmp_path):
    (tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, made_up_articles())))
    cli("ingest", tmp_path / "articles.jsonl", "--store", tmp_path / "store", "--no-spark")
    cli("score", "--store", tmp_path / "store", "--no-spark")
    return tmp_path / "store"


def decide(cli, store, **decided):
    rows = [f"{pmid},{decision}" for decision, pmids in decided.items() for pmid in pmids]
    (store.parent / "decisions.csv").write_text("\n".join(["pmid,decision", *rows]))
    cli("decide", store.parent / "decisions.csv", "--store", store)


def queue(cli, store, *options):
    lines = cli("queue", "--store", store, "--spot-checks", 0, *options).out.splitlines()
    return [json.loads(line)["pmid"] for line in lines]


@pytest.mark.parametrize(
    "decided",
    [
        {"accept": NERVES[:15], "reject": PLANTS[:15]},
        {"curated": NERVES[:15]},
        {"accept": NERVES[:15], "reject": PLANTS[:2]},
        {"accept": NERVES[:5], "curated": NERVES[5:15], "reject": PLANTS[:5]},
    ],
    ids=["both answers", "positives alone", "hardly a rejection", "curated too"],
)
def test_the_queue_is_reranked_at_once_and_the_store_is_untouched(cli, store, tmp_path, decided):
    decide(cli, store, **decided)
    before = queue(cli, store)
    report = cli("train", "decisions", "--store", store, "--out", tmp_path / "model").out
    assert "Old model" in report
    assert "New model" in report
    after = queue(cli, store, "--model", tmp_path / "model")
    assert set(after[:40]) <= set(NERVES[15:])
    assert not set(before[:40]) <= set(NERVES)
    assert not set(after) & set(CLINICAL)
    assert queue(cli, store) == before


def test_the_new_model_explains_itself_and_retraining_counts_no_decision_twice(cli, store, tmp_path):
    decide(cli, store, accept=NERVES[:15], reject=PLANTS[:15])
    cli("train", "decisions", "--store", store, "--out", tmp_path / "first")
    options = "--store", store, "--base", tmp_path / "first", "--force"
    again = cli("train", "decisions", *options, "--out", tmp_path / "second")
    assert "leave out 30 articles that the old model was trained on" in again.out
    first, second = (TriageModel.load(Location.parse(tmp_path / name)) for name in ("first", "second"))
    articles = as_documents(pa.Table.from_pylist(list(made_up_articles())))
    assert (first.score(articles) == second.score(articles)).all()
    assert first.threshold == second.threshold
    [reasons] = first.reasons(articles.slice(PLANTS[-1] - 1, 1)).to_pylist()
    assert any(reason["weight"] < 0 and reason["text"] in TOPICS[0] for reason in reasons)


def test_reranking_gives_the_scores_that_a_switch_would(cli, store, tmp_path):
    decide(cli, store, accept=NERVES[:15], reject=PLANTS[:15])
    cli("train", "decisions", "--store", store, "--out", tmp_path / "model")
    options = "--store", store, "--spot-checks", 0
    at_once = cli("queue", *options, "--model", tmp_path / "model").out
    cli("score", "--store", store, "--model", tmp_path / "model", "--no-spark")
    assert at_once == cli("queue", *options).out != ""


def test_the_old_model_is_kept_unless_held_out_decisions_show_a_gain(cli, store, tmp_path):
    decide(cli, store, accept=range(1, 41, 2), reject=range(2, 41, 2))  # Nothing tells these apart.
    kept = cli("train", "decisions", "--store", store, "--out", tmp_path / "kept").err
    forced = cli("train", "decisions", "--store", store, "--out", tmp_path / "forced", "--force").err
    assert "Kept the old model" in kept
    assert "Wrote the new model" in forced
    assert TriageModel.load(Location.parse(tmp_path / "kept")).fingerprint == TriageModel.load().fingerprint
    assert TriageModel.load(Location.parse(tmp_path / "forced")).correction is not None


def test_too_few_decisions_are_refused(cli, store, tmp_path):
    decide(cli, store, accept=[1, 2, 9999], reject=range(3, 30))
    refusal = cli("train", "decisions", "--store", store, "--out", tmp_path / "model", code=3).err
    assert "at least 5 accepted or curated articles that are in the store, and there are 2" in refusal


@pytest.mark.parametrize("kinds", [("accept", "reject"), ("curated", "background")])
def test_out_of_fold_figures_find_nothing_in_random_labels(kinds):
    random = np.random.default_rng(2)
    words = ["".join(random.choice(list("abcdefghij"), 9)) for _ in range(3000)]
    documents = as_documents(pa.table({"title": [" ".join(random.choice(words, 30)) for _ in range(400)]}))
    scores = random.uniform(0.4, 0.6, 400).astype(np.float32)
    lesson = DecidedArticles(documents, random.choice(kinds, 400), scores, np.ones(400), 0.4)
    assert roc_auc(lesson.wanted, lesson.out_of_fold()) < 0.6


def test_fifty_decisions_that_agree_with_the_model_leave_its_order_alone():
    random = np.random.default_rng(3)
    words = ["".join(random.choice(list("abcdefghij"), 9)) for _ in range(300)]
    documents = as_documents(pa.table({"title": [" ".join(random.choice(words, 30)) for _ in range(1050)]}))
    scores = random.uniform(0.02, 0.98, 1050).astype(np.float32)
    labels = random.random(1050) < scores
    lesson = DecidedArticles(
        documents[:50], np.where(labels[:50], "accept", "reject"), scores[:50], np.ones(50), 0.4
    )
    after = lesson.fit().apply(documents[50:], scores[50:])
    assert roc_auc(labels[50:], after) > roc_auc(labels[50:], scores[50:]) - 0.02


def test_the_solver_agrees_with_scikit_learn():
    random = np.random.default_rng(4)
    columns, weights = random.normal(size=(200, 4)), random.uniform(1, 3, 200)
    labels = columns @ [1, -1, 0, 2] + random.normal(size=200) > 0
    reference = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(columns, labels, weights)
    prior = np.zeros(4), np.full(4, 2.0)
    assert fit_logistic(columns, labels, weights, *prior) == pytest.approx(reference.coef_[0], abs=0.01)
    assert fit_logistic(columns, labels, weights, *prior, lowest=np.full(4, -0.5))[1] == -0.5

"""The features step against plain counts, and training from its tables, on Spark and off it."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats
from triage_corpus import labelled, plain_document_counts, plain_terms, records, write

from ppi_spark.errors import InputError, SetupError
from ppi_spark.evaluation.metrics import roc_auc
from ppi_spark.pipeline.features import tables
from ppi_spark.pipeline.features import text as features_text
from ppi_spark.pipeline.features import training as triage_on_features
from ppi_spark.spark.boosting import Boosting, TrainingRows
from ppi_spark.spark.tasks import SparkRunner
from ppi_spark.storage import Location
from ppi_spark.text.rows import SparseRows
from ppi_spark.triage.families.family import ArticleBatch
from ppi_spark.triage.families.templates import TemplateMatcher
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.training import integration

ROWS = records(450)


def pmid_list(path, rows, label):
    path.write_text("".join(f"{row['pmid']}\n" for row in rows if row["label"] == label))
    return path


@pytest.fixture
def features(cli, tmp_path):
    """Runs the command on a store of ROWS, whose first file also holds texts that later ones replace."""
    stale = [row | {"title": "A superseded title"} for row in ROWS[-5:]]
    for number, rows in enumerate((ROWS[:200] + stale, ROWS[200:])):
        cli("ingest", write(tmp_path / f"{number}.jsonl", rows), "--store", tmp_path / "store", "--no-spark")

    def run(*options, out="features", rows=ROWS, code=0):
        positives = pmid_list(tmp_path / "positives.txt", rows, 1)
        given = "--store", tmp_path / "store", "--positives", positives, "--out", tmp_path / out
        outcome = cli("features", *given, *options, code=code)
        return outcome.err if code else tmp_path / out

    return run


def read(folder, key):
    return pq.read_table(folder).sort_by(key).to_pylist()


def counted(table, prefix=""):
    pairs = {1: f"{prefix}positive_docs", 0: f"{prefix}negative_docs"}
    return {label: {row["term"]: row[name] for row in table if row[name]} for label, name in pairs.items()}


def test_counts_are_exact_however_little_memory_a_task_has(features, monkeypatch):
    monkeypatch.setattr(features_text, "MOST_TERMS", dict.fromkeys(features_text.MOST_TERMS, 2000))
    monkeypatch.setattr(features_text, "ARTICLES_PER_BUCKET", 200)
    monkeypatch.setattr("ppi_spark.spark.runner.MOST_ITEMS_PER_TASK", 1)
    out = features("--no-spark", "--families", "strings,unigrams,bigrams")
    held = {row["pmid"] for row in read(out / "rows", "pmid") if row["validation"]}
    assert 60 < len(held) < 120
    for family in ("strings", "unigrams", "bigrams"):
        table = read(out / family, "term")
        assert len({row["term"] for row in table}) == len(table)
        assert counted(table) == plain_document_counts(ROWS, family)
        assert counted(table, "fit_") == plain_document_counts(
            [r for r in ROWS if r["pmid"] not in held], family
        )
    [row] = [row for row in table if row["term"] == "interacts with"]
    cells = np.array([row["positive_docs"], row["negative_docs"]])
    assert row["chi_square"] == pytest.approx(
        stats.chi2_contingency([cells, [150, 300] - cells], False).statistic
    )
    assert row["ml"] > 1


def test_spark_writes_the_same_tables(features, spark):
    local, distributed = features("--no-spark", out="local"), features(out="spark")
    keys = {"keywords": "keyword", "templates": "template", "rows": "pmid", "selected": "family"}
    for name in ("strings", "unigrams", "bigrams", "entities", *keys):
        assert (
            read(local / name, keys.get(name, "term"))
            == read(distributed / name, keys.get(name, "term"))
            != []
        )

    [serum] = [row for row in read(local / "keywords", "keyword") if row["keyword"] == "serum"]
    assert serum["negative_docs"] == plain_document_counts(ROWS, "unigrams")[0]["serum"]

    documents, labels = labelled(450)
    table = read(local / "templates", "template")
    matches = (
        TemplateMatcher([row["template"] for row in table])
        .count(ArticleBatch(documents).skeletons)
        .to_dense()
    )
    assert [row["positive_count"] for row in table] == matches[labels == 1].sum(axis=0).tolist()
    assert [row["negative_count"] for row in table] == matches[labels == 0].sum(axis=0).tolist()


def test_tagged_rows_are_what_the_selected_terms_count(features):
    out = features("--no-spark", "--families", "entities,templates", "--negative-rows", 100)
    rows, description = pq.read_table(out / "rows"), tables.Description.read(Location.parse(out))
    articles = ArticleBatch(labelled(450)[0].take(rows["pmid"].to_numpy() - 1))
    for family in description.families:
        selected = tables.read_selected(Location.parse(out), family, description)
        expected = selected.counter(family, 7)(articles).to_dense()
        assert expected.any()
        assert (tables.row_counts(rows, family, len(selected.terms)).to_dense() == expected).all()
    assert not (out / tables.SCRATCH).exists()


def test_rows_are_every_positive_and_a_weighted_sample(features):
    out = features("--no-spark", "--families", "strings", "--negative-rows", 100, "--max-terms", 40)
    rows, terms = read(out / "rows", "pmid"), [row["term"] for row in read(out / "selected", "column")]
    assert len(terms) == 40
    assert sum(row["label"] for row in rows) == 150 and 220 < len(rows) < 280
    assert {(row["label"], round(row["weight"], 6)) for row in rows} == {(1, 1), (0, 3)}
    for row in rows:
        given = ROWS[row["pmid"] - 1]
        found = plain_terms(f"{given['title']} {given['abstract'] or ''}", "strings")
        expected = {column: found.count(term) for column, term in enumerate(terms) if term in found}
        assert dict(zip(row["strings_columns"], row["strings_counts"], strict=True)) == expected


def test_validation_labels_shape_no_feature(features):
    first = features("--no-spark", out="first")
    held = {row["pmid"] for row in read(first / "rows", "pmid") if row["validation"]}
    flipped = [row | {"label": row["label"] ^ (row["pmid"] in held)} for row in ROWS]
    second = features("--no-spark", out="second", rows=flipped)
    assert read(first / "selected", "family") == read(second / "selected", "family")
    assert read(first / "strings", "term") != read(second / "strings", "term")


def test_with_negatives_other_articles_are_left_out(features, tmp_path):
    negatives = pmid_list(tmp_path / "negatives.txt", ROWS[:100], 0)
    features("--no-spark", "--families", "unigrams")
    (tmp_path / "features" / "templates").mkdir()
    (tmp_path / "features" / "templates" / "notes.txt").write_text("The user's own.")
    out = features(
        "--no-spark", "--families", "strings", "--string-length", 3, "--negatives", negatives, "--overwrite"
    )
    listed = [row for row in ROWS if row["label"] or row["pmid"] <= 100]
    assert counted(read(out / "strings", "term")) == plain_document_counts(listed, "strings", 3)
    assert not (out / "unigrams").exists()
    assert (out / "templates" / "notes.txt").exists()


def test_useless_labels_are_named(features, tmp_path):
    assert "empty" in features("--no-spark", rows=[], code=3)
    assert "none of the 1 positive" in features("--no-spark", rows=[{"pmid": 9999, "label": 1}], code=3)
    assert "one class" in features("--no-spark", rows=[row | {"label": 1} for row in ROWS], code=3)
    assert "both positive and negative" in features("--negatives", tmp_path / "positives.txt", code=3)


def test_models_from_tables_score_well_and_agree(cli, features, spark, tmp_path, monkeypatch):
    monkeypatch.setattr(integration, "TREE_ROUNDS", 40)
    monkeypatch.setattr(integration, "TREE_TERMS", 60)
    monkeypatch.setattr(triage_on_features, "ROWS_IN_MEMORY", 200)
    out, (documents, labels) = features("--no-spark"), labelled(600, seed=1, first_pmid=1000)
    areas = {}
    for name, *options in (["stack"], ["local", "--integration", "xgboost"], ["spark", "--distributed"]):
        cli("train", "triage", "--features", out, "--out", tmp_path / name, *options)
        model = TriageModel.load(Location.parse(tmp_path / name))
        scores = model.score(documents)
        areas[name] = roc_auc(labels, scores)
        assert (model.panel.trees is None) == (name == "stack")
        assert scores.mean() == pytest.approx(labels.mean(), abs=0.06)
    assert min(areas.values()) > 0.95
    assert areas["spark"] == pytest.approx(areas["local"], abs=0.005)
    assert json.loads((tmp_path / "spark" / "model.json").read_text())["sources"][0]["role"] == "features"


def test_an_article_that_was_counted_is_not_taken_for_unseen(cli, features, tmp_path):
    out = features("--no-spark", "--families", "strings", "--negative-rows", 60, "--max-terms", 300)
    cli("train", "triage", "--features", out, "--out", tmp_path / "model")
    model = TriageModel.load(Location.parse(tmp_path / "model"))
    counted, with_rows = (
        read(out / "counted", "record_id"),
        {row["pmid"] for row in read(out / "rows", "pmid")},
    )
    assert [(row["record_id"], row["label"]) for row in counted] == [(r["pmid"], r["label"]) for r in ROWS]
    fitting = {row["record_id"] for row in counted if not row["validation"]}
    assert set(model.training_ids) == fitting | with_rows > with_rows
    assert set(model.training_ids[~np.isnan(model.held_out_scores)]) == with_rows - fitting
    assert model.info["settings"]["max_terms"] == 300

    again = "train", "triage", "--features", out, "--out", tmp_path / "other"
    assert "made with --string-length 7" in cli(*again, "--string-length", 5, code=3).err
    assert "--integration xgboost" in cli(*again, "--device", "cuda", code=3).err
    assert "needs --distributed" in cli(*again, "--workers", 2, code=3).err


def test_a_folder_that_is_not_whole_or_lacks_a_family_is_named(cli, features, tmp_path):
    out, options = features("--no-spark", "--families", "entities"), ("--out", tmp_path / "model")
    assert "has no strings" in cli("train", "triage", "--features", out, *options, code=3).err
    assert "no features.json" in cli("train", "triage", "--features", out / "rows", *options, code=3).err


def test_boosting_survives_odd_shares_and_refuses_too_many_workers(spark, tmp_path):
    def prepare(table):
        values, height = table["x"].to_numpy().astype(np.float32), len(table)
        rows = SparseRows(np.arange(height + 1), np.zeros(height, np.int32), values, 1)
        return TrainingRows(rows, (values > 0).astype(int), np.ones(height), table["held"].to_numpy())

    def contrary(batch):
        return batch._replace(labels=batch.labels ^ batch.validation)

    shares = {"ones": [1, 1] * 40, "zeros": [0, 0] * 40, "mixed": [0, 1] * 40, "empty": []}
    for name, values in shares.items():
        held = pa.array([name == "mixed"] * len(values), pa.bool_())
        pq.write_table(pa.table({"x": pa.array(values, pa.int8()), "held": held}), tmp_path / name)
    files = [Location.parse(tmp_path / name) for name in ("ones", "empty", "zeros", "empty", "mixed")]
    boosting, runner = Boosting(files, prepare, 1, {"max_depth": 1}, rounds=5), SparkRunner()
    probe = np.float32([[0], [1]])
    expected = boosting.locally().margins(probe)
    assert expected[0] < 0 < expected[1]
    for order in (files, [files[0], files[2], files[4]]):
        assert replace(boosting, files=order).distributed(runner, 2).margins(probe) == pytest.approx(
            expected, abs=0.01
        )
    # Validation rows that contradict the others make the first round the best.
    boosting = replace(boosting, prepare=lambda table: contrary(prepare(table)), rounds=50)
    assert len(boosting.distributed(runner, 2).leaves) == len(boosting.locally().leaves) == 1
    with pytest.raises(InputError, match="too few task slots to run 5 XGBoost workers"):
        boosting.distributed(runner, 5)
    # One worker's bad file must not leave the other waiting for it.
    (tmp_path / "zeros").write_text("Not Parquet.")
    with pytest.raises(InputError, match="zeros cannot be read"):
        replace(boosting, files=[files[0], files[2]]).distributed(runner, 2)


def test_boosting_refuses_executors_that_come_and_go():
    context = SimpleNamespace(getConf=lambda: {"spark.dynamicAllocation.enabled": "True"})
    runner = SimpleNamespace(context=context, slots=2)
    with pytest.raises(SetupError, match="dynamicAllocation"):
        Boosting([], None, 1, {}, rounds=1).distributed(runner)

"""ML stages, the API on DataFrames and `to_spark`: in a classic session, and again under Spark Connect."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyspark
import pytest
from made_up import deletion, record, relevant
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.tuning import ParamGridBuilder, TrainValidationSplit
from pyspark.sql import SparkSession
from services import free_port, running, wait_until
from triage_corpus import labelled

import ppi_spark
from ppi_spark.ml import ArticleScorer, EntityTagger, PairExtractor, TriageEstimator
from ppi_spark.spark.java import require_java

ARTICLES, LABELS = labelled(150)
FEW = ARTICLES.slice(0, 12)
QUICK = {"families": ["strings"], "folds": 2}
# Made up, in the form of NCBI's gene_info.
GENES = (
    "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdescription\ttype_of_gene\n"
    "9606\t7157\tTP53\t-\tp53\ttumor protein p53\tprotein-coding\n"
    "9606\t4193\tMDM2\t-\t-\tMDM2 proto-oncogene\tprotein-coding\n"
)


@pytest.fixture(scope="module")
def session(request):
    if "SPARK_REMOTE" not in os.environ:
        return request.getfixturevalue("spark")
    remote = SparkSession.builder.getOrCreate()
    assert pyspark.sql.is_remote()
    return remote


def rows(table):
    table = table if isinstance(table, pa.Table) else table.toArrow()
    return sorted(map(repr, table.select([n for n in table.column_names if n != "document"]).to_pylist()))


def test_the_api_and_the_stages_give_the_rows_of_a_table(session):
    frame = session.createDataFrame(FEW[::-1]).coalesce(1)  # No result may depend on an article's position.
    assert rows(ppi_spark.score(frame)) == rows(ppi_spark.score(FEW))
    assert rows(ArticleScorer(reasons=True).transform(frame)) == rows(ppi_spark.score(FEW, reasons=True))
    for stage, function in (EntityTagger, ppi_spark.tag), (PairExtractor, ppi_spark.extract):
        assert rows(stage(keep=["label"]).transform(frame)) == rows(function(FEW, keep=["label"])) != []


@pytest.mark.parametrize("scheme", [None, pytest.param("no-connector", marks=pytest.mark.slow)])
def test_a_store_gives_its_current_rows(session, cli, mirror, store, monkeypatch, scheme):
    mirror.baseline(1, relevant(1), relevant(2), record(3))
    mirror.update(2, record(1), deletion(2), relevant(4))
    cli("nightly", mirror, "--store", store, "--no-spark")
    if scheme:
        monkeypatch.setattr("ppi_spark.spark.store_tables._hadoop_path", lambda file: f"{scheme}:{file}")
    opened = ppi_spark.open_store(store)
    assert rows(opened.to_spark(session, "articles")) == rows(opened.articles())
    assert (
        rows(opened.to_spark(session, "interactions"))
        == rows(opened.connect().table("interactions").to_arrow_table())
        != []
    )


@pytest.mark.slow
def test_a_fitted_stage_is_saved_whole(session, tmp_path):
    frame, path = session.createDataFrame(ARTICLES).coalesce(1), str(tmp_path / "stage")
    fitted = TriageEstimator(**QUICK).fit(frame)
    fitted.save_model(tmp_path / "model")
    Path(path).mkdir()
    fitted.write().overwrite().save(path)
    uid = fitted.uid
    del fitted
    loaded = ArticleScorer.load(path)
    assert loaded.uid == uid
    assert rows(loaded.transform(frame)) == rows(ppi_spark.score(ARTICLES, tmp_path / "model"))
    in_memory = ppi_spark.TriageClassifier(**QUICK).fit(ARTICLES, LABELS).model_
    assert ppi_spark.load_triage(tmp_path / "model").fingerprint == in_memory.fingerprint


@pytest.mark.slow
def test_a_pipeline_and_its_model_load_without_the_files_that_they_named(session, tmp_path):
    (genes := tmp_path / "given" / "gene_info").parent.mkdir()
    genes.write_text(GENES)
    stages = [
        VectorAssembler(inputCols=["pmid"], outputCol="vector"),
        TriageEstimator(cost=2.0, **QUICK),
        PairExtractor(genes=[genes], keep=["score", "vector"]),
    ]
    frame = session.createDataFrame(ARTICLES).coalesce(1)
    Pipeline(stages=stages).save(str(tmp_path / "pipeline"))
    expected = Pipeline(stages=stages).fit(frame).transform(frame)
    shutil.rmtree(genes.parent)

    pipeline = Pipeline.load(str(tmp_path / "pipeline"))
    assert pipeline.getStages()[1].getOrDefault("cost") == 2.0
    fitted = pipeline.fit(frame)
    for _ in range(2):
        fitted.write().overwrite().save(str(tmp_path / "model"))
    found = PipelineModel.load(str(tmp_path / "model")).transform(frame)
    assert rows(found) == rows(expected)
    assert 7157 in found.toArrow()["a_gene_id"].to_pylist()
    assert dict(found.dtypes)["vector"] == "vector"


@pytest.mark.slow
def test_saving_neither_replaces_a_stage_unasked_nor_takes_one_for_another(session, tmp_path):
    EntityTagger(keep=["pmid"]).save(str(tmp_path / "stage"))
    with pytest.raises(pyspark.errors.AnalysisException, match="already exists"):
        EntityTagger().save(str(tmp_path / "stage"))
    assert EntityTagger.load(str(tmp_path / "stage")).getOrDefault("keep") == ["pmid"]
    with pytest.raises(ppi_spark.PpiSparkError, match="saved EntityTagger, not a PairExtractor"):
        PairExtractor.load(str(tmp_path / "stage"))


@pytest.mark.slow
def test_a_large_frame_is_sampled_and_keeps_its_share_of_relevant_articles(session):
    table, labels = labelled(9000)
    table = table.filter((labels == 0) | (np.arange(len(table)) % 15 == 2))
    words = np.where(table["label"], "yes", "No").tolist()
    frame = session.createDataFrame(table.append_column("a.b", pa.array([None, *words[1:]])))
    with pytest.warns(UserWarning, match="1 left out: no label"):
        fitted = TriageEstimator(label_col="a.b", max_per_class=500, **QUICK).fit(frame)
    model = ppi_spark.load_triage(fitted.getOrDefault("model"))
    assert 900 < len(model.training_ids) < 1100
    assert np.mean(ppi_spark.score(table, model)["score"]) == pytest.approx(
        np.mean(table["label"]), abs=0.025
    )


@pytest.mark.slow
def test_spark_s_own_tuning_drives_the_estimator(session):
    estimator, frame = TriageEstimator(**QUICK), session.createDataFrame(labelled(400)[0]).coalesce(1)
    search = TrainValidationSplit(
        estimator=estimator,
        estimatorParamMaps=ParamGridBuilder().addGrid(estimator.max_terms, [1, 5000]).build(),
        evaluator=BinaryClassificationEvaluator(rawPredictionCol="score"),
        seed=0,
    )
    few_terms, many_terms = search.fit(frame).validationMetrics
    assert many_terms > max(few_terms, 0.95)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop("label"), "no column 'label'"),
        (lambda frame: frame.drop("title", "abstract"), "no column title"),
        (lambda frame: frame.withColumn("label", frame["pmid"] + 5), "is not a label"),
        (lambda frame: frame.where("label = 1"), "needs both classes"),
        (lambda frame: frame.limit(0), "needs both classes"),
    ],
)
def test_what_cannot_be_learned_from_is_named(session, change, message):
    with pytest.raises(ppi_spark.PpiSparkError, match=message):
        TriageEstimator().fit(change(session.createDataFrame(ARTICLES)))


@pytest.mark.slow
def test_the_manual_s_examples_run(session, cli, mirror, store, tmp_path, capfd):
    mirror.baseline(1, relevant(1), record(2))
    cli("nightly", mirror, "--store", store, "--no-spark")
    page = (Path(__file__).parents[1] / "docs" / "reference" / "spark.md").read_text()
    code = "".join(re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    frames = {"articles": session.createDataFrame(FEW), "labelled": session.createDataFrame(ARTICLES)}
    frames["spark"] = session
    exec(re.sub('"(pipeline|store)"', lambda name: repr(str(tmp_path / name[1])), code), frames)
    assert frames["pairs"].count() > 0
    assert capfd.readouterr().out.count("sentence|") == 2


@pytest.mark.parametrize("marks", ["not slow", pytest.param("slow", marks=pytest.mark.slow)])
def test_all_of_these_pass_on_a_connect_server(marks, tmp_path):
    """In another process, since PySpark keeps a process to one kind of session."""
    require_java()
    home, port, log = Path(pyspark.__file__).parent, free_port(), tmp_path / "server.log"
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.shuffle.partitions": 1,
        "spark.ui.enabled": "false",
    }
    server = [home / "bin" / "spark-submit", "--master", "local[1]"]
    server += [f"--conf={name}={value}" for name, value in settings.items()]
    server += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK")}
    environment |= {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with running(server, log, env=environment, cwd=tmp_path):
        wait_until(lambda: "Spark Connect server started" in log.read_text())
        client = [sys.executable, "-m", "pytest", "-q", __file__, "-m", marks, "-k", "not connect_server"]
        done = subprocess.run(
            [*client, "--basetemp", tmp_path / "client"],
            env=environment | {"SPARK_REMOTE": f"sc://127.0.0.1:{port}"},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout[-6000:]

"""`train pairs` and `evaluate pairs`, on a made-up relation."""

import json
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from made_up_genes import HUMAN, gene_info, saved
from made_up_pairs import GENES, corpus_of, random_corpus, sentence, write_corpus

import ppi_spark
from ppi_spark.curation.pair_examples import decided_documents
from ppi_spark.evaluation.metrics import Confusion
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.formats.corpora.pair_documents import Coverage
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs.comparison.found import Judgement
from ppi_spark.pairs.comparison.methods import trained_for
from ppi_spark.pairs.comparison.trials import Trial
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.training import learning
from ppi_spark.pairs.training.from_files import CorpusReader
from ppi_spark.pairs.training.raw_text import as_articles, as_running_text
from ppi_spark.pairs.training.recipe import Recipe
from ppi_spark.storage import Location
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagger


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    monkeypatch.setattr(learning, "ROUNDS", 20)


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "train.xml", random_corpus(range(1, 25)))


def verdicts(cli, tmp_path, model):
    unseen, out = random_corpus(range(100, 105)), model.with_suffix(".parquet")
    cli("extract", write_corpus(tmp_path / "unseen.xml", unseen), "--model", model, "--out", out)
    assert pq.read_table(out)["pair_id"].to_pylist() == [pair.id for *_, pair in unseen.pairs() if pair.label]
    return pq.read_table(out)


def test_a_new_relation_is_learnt_and_the_feature_table_gives_the_same_model(cli, tmp_path, corpus):
    cli("train", "pairs", corpus, "--own-mentions", "--features", tmp_path / "table", "--out", tmp_path / "a")
    cli("train", "pairs", "--features", tmp_path / "table", "--out", tmp_path / "b")
    assert verdicts(cli, tmp_path, tmp_path / "a") == verdicts(cli, tmp_path, tmp_path / "b")
    assert "--overwrite" in cli("train", "pairs", corpus, "--out", tmp_path / "a", code=5).err
    assert "trained on every pair" in cli("evaluate", "pairs", corpus, "--model", tmp_path / "a", code=3).err


def test_a_model_extracts_with_the_tagger_that_it_was_trained_with(cli, tmp_path, corpus):
    words = [f"The\tO\nzork{n}\tB-Gene\nheld\tO\nthe\tO\nglub{n}\tB-Gene\n.\tO\n" for n in "abcdefghij"]
    tagger, table, model = tmp_path / "tagger", tmp_path / "table", tmp_path / "model"
    cli("train", "tagger", saved(tmp_path, "genes.iob", "\n".join(words)), "--out", tagger)
    cli("train", "pairs", corpus, "--tagger", tagger, "--features", table, "--out", model)
    shutil.rmtree(tagger)

    article = saved(tmp_path, "article.jsonl", json.dumps({"pmid": 1, "title": "The zork held the glub."}))
    pair = json.loads(cli("extract", article, "--model", model, "--candidates").out)
    assert (pair["a_text"], pair["b_text"]) == ("zork", "glub")
    assert not cli("extract", article, "--candidates").out
    assert "another tagger" in cli("train", "pairs", "--features", table, "--out", tmp_path / "b", code=3).err


def test_distributed_training(cli, spark, tmp_path, corpus):
    cli("train", "pairs", corpus, "--distributed", "--workers", 2, "--out", tmp_path / "model")
    verdicts(cli, tmp_path, tmp_path / "model")
    assert not list(tmp_path.glob(".*"))


def test_too_little_to_learn_from(cli, tmp_path):
    small = write_corpus(tmp_path / "small.xml", random_corpus([1, 2]))
    assert "at least 4 documents" in cli("train", "pairs", small, "--out", tmp_path / "model", code=3).err


def test_training_and_extraction_see_the_same_features():
    corpus, extractor = random_corpus([1, 2]), Extractor.load(None, GeneIndex.load())
    examples, model = Recipe(extractor.tagger, extractor.parser).of_sentences(corpus), extractor.model
    found = model.score(examples.grams @ model.learners.weights, examples.measured)
    np.testing.assert_allclose(found, extractor.extract_corpus(corpus, Counter(), True)["score"], atol=1e-5)


def test_a_model_of_the_first_release_scores_as_it_did():
    extractor = Extractor.load(Location.parse(Path(__file__).parent / "model_of_0.1.0"), GeneIndex.load())
    found = extractor.extract_corpus(random_corpus([100]), Counter(), candidates=True)
    np.testing.assert_allclose(
        found["score"], [0.9569, 0.9736, 0.9699, 0.0251, 0.0319, 0.0085, 0.008, 0.0069], atol=1e-4
    )


def labelled_texts(path, pmids, verb="outshines"):
    """Each text names its pair twice, and only one of the two sentences says why it is one."""
    records = []
    for pmid in pmids:
        a, b, c, d = random.Random(pmid).sample(GENES, 4)
        text = f"A study.\n{a} and {b} were measured. {a} {verb} {b} in cells. {c} and {d} were measured."
        records.append({"pmid": pmid, "text": text, "pairs": [[a, b]]})
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def test_pairs_of_names_are_learnt_from_the_sentence_that_states_them(cli, tmp_path):
    training, test = (
        labelled_texts(tmp_path / "a.jsonl", range(1, 41)),
        labelled_texts(tmp_path / "b.jsonl", range(38, 50)),
    )
    cli("train", "pairs", training, "--exclude", test, "--out", tmp_path / "model")
    assert max(map(int, PairModel.load(Location.parse(tmp_path / "model")).training_articles)) == 37
    text = "CDK2 and AKT1 were measured. CDK2 outshines AKT1 in cells."
    article = saved(tmp_path, "article.jsonl", json.dumps({"pmid": 1, "title": "A study.", "abstract": text}))
    assert json.loads(cli("extract", article, "--model", tmp_path / "model").out)["sentence"] == text[29:]

    for options in ([test, "--model", tmp_path / "model"], [training, "--test", test], [test, "--folds", 2]):
        cli("evaluate", "pairs", *options, "--out", tmp_path / "report", "--overwrite")
        [table] = json.loads((tmp_path / "report" / "report.json").read_text())["tables"]
        assert table["rows"][0][:6] == ["b", 12, 12, 1, 1, 1]


@pytest.mark.parametrize(("verb", "needs_contact"), [("outshines", False), ("binds", True)])
def test_a_screen_is_learnt_and_keeps_the_pairs_of_its_relation(monkeypatch, tmp_path, verb, needs_contact):
    monkeypatch.setattr("ppi_spark.pairs.training.fitting._LEAST_FOR_SCREEN", 10)
    reader, recipe = (
        CorpusReader({}, set(), Counter(), decided_documents),
        Recipe(Tagger.load(), Parser.load()),
    )
    training = reader.read(Location.parse(labelled_texts(tmp_path / "a.jsonl", range(1, 41), verb)))
    test = reader.read(Location.parse(labelled_texts(tmp_path / "b.jsonl", [50], verb)))
    extractor = Extractor(
        trained_for(recipe, [training], test), GeneIndex.load(), recipe.tagger, recipe.parser
    )
    assert extractor.model.screen.needs_contact == needs_contact
    scores = extractor.extract(as_articles(test.documents), Counter(), candidates=True)["score"].to_pylist()
    assert scores[0] == scores[2] == 0 < extractor.threshold < scores[1]

    passage = {"section": "results", "text": f"CDK2 {verb} AKT1 in cells."}
    article = {"title": "A study.", "abstract": f"MDM2 {verb} TP53 in cells.", "passages": [passage]}
    assert ppi_spark.extract([article], extractor)["a_text"].to_pylist() == ["MDM2", "CDK2"]


def test_labels_by_pmid_take_their_text_from_articles(tmp_path):
    records = (
        {"pmid": 7, "pairs": [], "false_pairs": [["A1", "B2"]], "coverage": "listed"},
        {"pmid": 8, "pairs": []},
    )
    labels = saved(tmp_path, "labels.jsonl", "\n".join(map(json.dumps, records)))
    articles = saved(tmp_path, "articles.csv", "pmid,title,abstract\n7,A1 and B2.,They differ.\n")
    reader = CorpusReader.of([Location.parse(articles)], [], Counter(), decided_documents)
    [document] = reader.read(Location.parse(labels)).documents
    assert document.text == "A1 and B2.\nThey differ."
    assert [document.label(frozenset(pair)).true for pair in (("a1", "b2"), ("a1", "c3"))] == [False, None]
    assert reader.tally["labelled documents left out: no text, and none in --texts"] == 1


def test_the_report_has_every_method(cli, tmp_path, corpus):
    options = "--folds", 2, "--methods", "all", "--raw-text", "--out", tmp_path / "report"
    cli(
        "evaluate",
        "pairs",
        corpus,
        "--pretrain",
        write_corpus(tmp_path / "pre.xml", random_corpus([1, 50])),
        *options,
    )
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    f1 = {system["name"].removeprefix("train: "): system["f1"] for system in report["systems"]}
    assert f1.pop("default") == 1
    assert f1.pop("always-yes") == pytest.approx(2 * 3 / (3 + 8))
    assert len(f1) == 5
    assert min(f1.values()) > 0.6
    folds, raw, importance = report["tables"]
    assert len(folds["rows"]) == 7
    assert raw["rows"][0][1] == 72
    assert raw["rows"][0][-2] > 0.9
    assert {row[2] for row in importance["rows"]} >= {"all n-grams", "f1", "f6"}


def test_across_corpora(cli, tmp_path, corpus):
    other = write_corpus(tmp_path / "other.xml", random_corpus(range(23, 40)))
    cli("evaluate", "pairs", corpus, other, "--cross", "--methods", "default", "--out", tmp_path / "report")
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    assert {system["name"]: system["f1"] for system in report["systems"]} == {
        f"{trial}: default{rule}": 1
        for trial in ("train to other", "other to train")
        for rule in ("", ", same share")
    }
    assert "train to other: 2 articles of the test corpus were left out of training." in report["notes"]


def test_no_tested_article_is_learnt_from():
    corpus = PairCorpus.joined([random_corpus(range(1, 13)), random_corpus([3])])
    splits = Trial.within(corpus, 3).splits
    assert sum(len(split.test.documents) for split in splits) == 13
    recipe = Recipe(Tagger.load(), Parser.load(), also=[random_corpus(range(1, 16))])
    for split in (splits[0], *Trial.across(corpus, random_corpus([2, 3, 99])).splits):
        model = trained_for(recipe, [split.training], split.test)
        assert "15" in model.training_articles
        assert split.test.every_article.isdisjoint(model.training_articles)


def test_labels_carry_over_to_the_taggers_mentions():
    corpus = corpus_of(sentence("Cells grew."), sentence("[Human RAD51] binds [BRCA2] and MDM2.", [(0, 1)]))
    examples = Recipe(Tagger.load(), Parser.load()).examples([as_running_text(corpus)])
    assert examples.labels.tolist() == [True]

    row = {"document": 0, "a_start": 18, "a_end": 23, "interacts": True, "score": 0.9, "enzyme": None}
    rows = [row | {"b_start": start, "b_end": start + 4} for start in (30, 40)]
    for coverage, wrong in (Coverage.ALL, 1), (Coverage.LISTED, 0):
        judgement = Judgement()
        judgement.add(as_running_text(corpus, coverage).documents, pa.Table.from_pylist(rows))
        assert judgement.pairs == Confusion(tp=1, fp=wrong, fn=0)


def test_physical_keeps_only_the_other_corporas_binding_pairs():
    corpus = corpus_of(sentence("[A1] binds [B2].", [(0, 1)]), sentence("[A1] induces [B2].", [(0, 1)]))
    examples = Recipe(Tagger.load(), Parser.load(), [corpus], physical=True).examples([corpus])
    assert examples.labels.tolist() == [True, True, True, False]
    assert examples.weights.tolist() == [1, 1, 0.5, 0.5]


def test_recall_of_whole_articles_gene_pairs(cli, tmp_path):
    genes = saved(tmp_path, "human.gene_info", gene_info(HUMAN, 9606))
    lines = ["7|t|BRCA1 binds TP53.", "7|a|BRCA1 does not bind MDM2. BRCA1 binds TP53 in vitro."]
    lines += [f"7\tBind\t12\t{other}" for other in (1, 2, 999)]
    (tmp_path / "relations.pubtator").write_text("\n".join(lines) + "\n")
    cli("evaluate", "pairs", tmp_path / "relations.pubtator", "--genes", genes, "--out", tmp_path / "report")
    [table] = json.loads((tmp_path / "report" / "report.json").read_text())["tables"]
    assert table["rows"] == [["relations.pubtator", 1, 2, 0, 0.5, 1, 1]]


def test_the_shipped_model_has_no_restricted_data_and_fits_the_shipped_tagger():
    info = PairModel.load().info
    assert not [
        one for one in info["corpora"] if re.search("ddi|2011-ge|biorelex|regulatome_dev", one["name"])
    ]
    assert (info["tagger"], info["parser"]) == (Tagger.load().fingerprint, Parser.load().fingerprint)

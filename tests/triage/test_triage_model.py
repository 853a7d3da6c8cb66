"""Training, scoring, reasons and the model's folder."""

import dataclasses
import json
import math
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from triage_corpus import labelled, plain_terms, records, write

from ppi_spark.errors import InputError
from ppi_spark.evaluation.metrics import roc_auc
from ppi_spark.formats.documents import document_text
from ppi_spark.storage import Location
from ppi_spark.text.strings import spell_strings
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.settings import INTEGRATIONS, TriageSettings
from ppi_spark.triage.training.cascade import fit

TRAIN, TEST = labelled(150), labelled(90, seed=1, first_pmid=1000)
VARIANTS = [
    *({"integration": name} for name in INTEGRATIONS),
    {"families": ("bigrams", "unigrams"), "weighting": "idf"},
    {"families": ("templates", "entities"), "integration": "xgboost", "gate": 0},
    {"families": ("strings",), "string_length": 12},
]


@pytest.fixture(scope="module")
def shipped():
    return TriageModel.load()


def articles(*texts):
    return pa.table(
        [pa.array(column, pa.string()) for column in zip(*texts, strict=True)], ["title", "abstract"]
    )


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_every_variant_learns_and_scores_the_same_in_any_batch_or_copy(variant, tmp_path):
    documents, labels = TEST
    model = fit(*TRAIN, TriageSettings(folds=2, **variant))
    scores = model.score(documents)
    assert roc_auc(labels, scores) > 0.9
    assert np.mean((scores >= model.threshold) == labels) > 0.8
    assert [model.score(documents[row : row + 1])[0] for row in range(9)] == scores[:9].tolist()
    model.save(Location.parse(tmp_path))
    for copy in (TriageModel.load(Location.parse(tmp_path)), pickle.loads(pickle.dumps(model))):
        assert (copy.score(documents) == scores).all()
        assert copy.fingerprint == model.fingerprint
    assert all(model.reasons(documents).to_pylist())


def test_the_screen_is_the_written_formula(shipped):
    (counter, weighting), screen = shipped.families["strings"], shipped.screen
    columns = {term: at for at, term in enumerate(spell_strings(counter.vocabulary.keys, 7).to_pylist())}
    row = records(3)[2]
    terms = Counter(
        term for term in plain_terms(f"{row['title']} {row['abstract']}", "strings") if term in columns
    )
    values = {
        columns[term]: (1 + weighting.repeat_weight * math.log(count)) * weighting.scales[columns[term]]
        for term, count in terms.items()
    }
    length = math.sqrt(sum(value**2 for value in values.values()) + weighting.padding)
    margin = sum(value * screen.weights["strings"][at] for at, value in values.items()) / length + screen.bias
    score = dataclasses.replace(shipped, panel=None).score(pa.Table.from_pylist([row]))
    assert score == pytest.approx([1 / (1 + math.exp(-margin))], rel=1e-4)


def test_only_articles_past_the_gate_reach_the_panel(shipped):
    documents, _ = TEST
    screened = dataclasses.replace(shipped, panel=None).score(documents)
    passed = (screened >= shipped.gate) & documents["abstract"].is_valid().to_numpy()
    assert 0 < passed.sum() < len(passed)
    assert ((shipped.score(documents) != screened) == passed).all()


def test_spellings_and_blank_abstracts_make_no_difference(shipped):
    same = [
        ("NF-κB binds IκBα.", None),
        ("NF-kappaB binds IkappaBalpha", ""),
        ("nf-kappab binds ikappabalpha", " "),
    ]
    assert len(set(shipped.score(articles(*same)))) == 1


def test_shuffled_labels_give_no_held_out_quality():
    documents, labels = labelled(400)
    model = fit(documents, np.random.default_rng(0).permutation(labels), TriageSettings(folds=3))
    assert model.info["held_out"]["roc_auc"] < 0.6


def test_a_model_from_another_release_s_tagger_is_refused(shipped, tmp_path):
    dataclasses.replace(shipped, info={}).save(Location.parse(tmp_path))
    info = json.loads((tmp_path / "model.json").read_text())
    assert info["tagger"] == shipped.info["tagger"]
    (tmp_path / "model.json").write_text(json.dumps(info | {"tagger": "0123456789abcdef"}))
    with pytest.raises(InputError, match="another release's tagger"):
        TriageModel.load(Location.parse(tmp_path))


def test_training_is_repeatable():
    assert len({fit(*TRAIN, TriageSettings(folds=2)).fingerprint for _ in range(2)}) == 1


@pytest.mark.parametrize("integration", INTEGRATIONS)
def test_four_bare_titles_are_enough_to_train(integration):
    documents = articles(
        *[(title, None) for title in ("fungal enzymes", "fungal lipase", "knee pain", "knee surgery")]
    )
    scores = fit(documents, [1, 1, 0, 0], TriageSettings(integration=integration)).score(documents)
    assert ((scores > 0) & (scores < 1)).all()
    assert min(scores[:2]) >= max(scores[2:])


@pytest.mark.parametrize(
    ("titles", "labels", "message"),
    [
        (["some long title"] * 4, [1, 1, 1, 1], "4 are relevant and 0 irrelevant"),
        (["some long title"] * 4, [1, 2, 0, 0], "must be 0 or 1"),
        (["a", "b", "c", "d"], [1, 1, 0, 0], "too little text"),
    ],
)
def test_labels_that_teach_nothing_are_refused(titles, labels, message):
    with pytest.raises(InputError, match=message):
        fit(articles(*[(title, None) for title in titles]), labels)


def test_reasons_point_at_the_words_and_templates_that_matter(shipped):
    documents = articles(
        ("Über α-β: 😀 a study.", "We show that the p53 protein interacts with MDM2 in a two-hybrid assay."),
        ("Patients in a randomised trial", None),
        ("", None),
    )
    relevant, clinical, empty = shipped.reasons(documents, limit=6).to_pylist()
    assert any(reason["kind"] == "phrase" and "interacts" in reason["text"] for reason in relevant)
    assert any("interact" in (reason["template"] or "") and reason["weight"] > 0 for reason in relevant)
    sizes = [abs(reason["weight"]) for reason in relevant]
    assert sizes == sorted(sizes, reverse=True) and len(sizes) <= 6
    assert clinical[0]["weight"] < 0
    assert empty == []


def test_all_the_phrases_add_up_to_the_margin(shipped):
    documents = articles(("Calmodulin binds a kinase of yeast", None))
    score = float(shipped.score(documents)[0])
    total = sum(reason["weight"] for reason in shipped.reasons(documents, limit=99)[0].as_py())
    assert total + shipped.titles.bias == pytest.approx(math.log(score / (1 - score)), abs=1e-4)


def test_repeats_do_not_crowd_out_weaker_reasons(shipped):
    [reasons] = shipped.reasons(articles(("Interacts. a " * 40 + "yeast", None)), limit=2).to_pylist()
    assert len({reason["text"].lower() for reason in reasons}) == 2


_ODD_TEXT = st.lists(
    st.sampled_from(["p53", " interacts with ", "MDM2", "κ", "😀", " ", "(", ". ", "\0"])
).map("".join)


@given(st.lists(st.tuples(_ODD_TEXT, st.none() | _ODD_TEXT), min_size=1, max_size=3))
def test_any_text_gets_a_probability_and_reasons_that_lie_in_it(shipped, texts):
    documents = articles(*texts)
    assert all(0 < score < 1 for score in shipped.score(documents))
    for text, reasons in zip(
        document_text(documents).to_pylist(), shipped.reasons(documents).to_pylist(), strict=True
    ):
        assert all(0 <= reason["start"] < reason["end"] <= len(text) for reason in reasons)


def test_no_articles_give_no_scores(shipped):
    nothing = TEST[0][:0]
    assert len(shipped.score(nothing)) == len(shipped.reasons(nothing)) == 0
    assert shipped.drift(nothing) == pytest.approx(0)


def test_drift_rises_on_another_subject():
    model = fit(*TRAIN, TriageSettings(families=("strings",), folds=2))
    documents, labels = TEST
    assert model.drift(documents.filter(labels == 1)) > 3 * model.drift(documents)


def test_scoring_imports_no_training_library():
    script = (
        "import sys, pyarrow as pa; from ppi_spark.triage.model import TriageModel\n"
        "text = ['The p53 protein interacts with MDM2.']\n"
        "TriageModel.load().score(pa.table({'title': text, 'abstract': text}))\n"
        "print(*{'sklearn', 'scipy.sparse', 'xgboost', 'pyspark'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"\n"


def test_train_and_evaluate_commands_leave_training_articles_out(cli, tmp_path):
    rows = records(200)
    train, typical = write(tmp_path / "a.jsonl", rows[:60]), write(tmp_path / "b.jsonl", rows[60:140])
    others = [{"pmid": row["pmid"], "title": row["title"]} for row in records(30, first_pmid=500)]
    background, model = write(tmp_path / "c.jsonl", others), tmp_path / "model"
    more = "--calibrate-on", typical, "--background", background
    trained = cli("train", "triage", train, *more, "--out", model, "--folds", 2)
    assert " 20  have only a title" in trained.err  # Of the labelled articles, and none of the background.
    info = json.loads((model / "model.json").read_text())
    assert [source["name"] for source in info["sources"]] == ["a.jsonl", "b.jsonl", "c.jsonl"]
    assert info["held_out"]["articles"] == 80

    test = write(tmp_path / "test.jsonl", rows[100:])
    namesake = write(model / "test.jsonl", rows[150:])
    unlabelled = "--unlabelled", test, "--unlabelled", namesake
    shown = cli("evaluate", "triage", test, "--model", model, *unlabelled, "--out", tmp_path / "report")
    assert "40 of the 100 test articles were in the training set" in shown.out
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    assert report["systems"][0]["rows"] == 60
    assert [row[1] for row in report["tables"][0]["rows"]] == [60, 50]
    assert "none is left" in cli("evaluate", "triage", train, "--model", model, code=3).err


def test_variants_by_cross_validation_and_the_paper(cli, tmp_path):
    train, test = write(tmp_path / "a.jsonl", records(90)), write(tmp_path / "b.jsonl", records(45, 1, 500))
    options = "--folds", 2, "--families", "strings"
    shown = cli(
        "evaluate", "triage", train, "--cross-validate", "--variant", "weighting=idf cost=2", *options
    )
    assert shown.out.count("weighting=idf cost=2") == 2
    cli("evaluate", "triage", test, "--train", train, "--paper", "--folds", 2, "--out", tmp_path / "paper")
    report = json.loads((tmp_path / "paper" / "report.json").read_text())
    assert {"3-strings", "10-strings", "any protein", *INTEGRATIONS} <= {
        one["name"] for one in report["systems"]
    }
    assert len(report["tables"]) == 6 and all(table["rows"] for table in report["tables"])


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        (None, (), "no article has a label"),
        (0, (), "needs both classes"),
        (0, ("--families", "strings,trigrams"), "no family 'trigrams'"),
        (0, ("--string-length", 13), "1 to 12"),
        (0, ("--distributed",), "feature tables"),
    ],
)
def test_bad_requests_to_train_are_named(cli, tmp_path, label, options, message):
    file = write(tmp_path / "a.jsonl", [row | {"label": label} for row in records(9)])
    assert message in cli("train", "triage", file, "--out", tmp_path / "model", *options, code=3).err
    assert not (tmp_path / "model").exists()


def test_the_shipped_model_meets_its_published_figures(cli, data, tmp_path):
    test, clinical = data / "triage/bc3_act/test.jsonl.gz", data / "medline/bulk/drug_reviews.jsonl.gz"
    cli("evaluate", "triage", test, "--unlabelled", clinical, "--out", tmp_path / "report")
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    assert report["systems"][0]["auc_ipr"] >= 0.70
    assert report["systems"][0]["mcc"] >= 0.58
    assert max(report["tables"][0]["rows"][0][2:4]) <= 0.3

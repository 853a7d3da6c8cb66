"""The shipped second reader, on made-up articles. None of this needs PyTorch."""

import dataclasses
import json
import pickle
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import triage_corpus

import ppi_spark
from ppi_spark.encoder.reader import Encoder
from ppi_spark.errors import InputError
from ppi_spark.storage import Location
from ppi_spark.triage.correction import Correction
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.rerank.mixing import honest_fast_scores
from ppi_spark.triage.rerank.model import Reranker
from ppi_spark.triage.training.cascade import fit

BINDING = {
    "pmid": 1,
    "title": "ABC1 interacts with the NF-κB subunit XYZ2",
    "abstract": "A yeast two-hybrid screen identified ABC1 as a binding partner of XYZ2. The interaction was "
    "confirmed by co-immunoprecipitation and GST pull-down, and maps to the α domain of ABC1.",
}
CLINICAL = {
    "pmid": 2,
    "title": "Knee surgery in older adults",
    "abstract": "We followed 200 patients for two years after surgery. Pain and mobility improved in most.",
}
BARE = BINDING | {"pmid": 3, "abstract": None}
RECORDS = [BINDING, CLINICAL, BARE, *triage_corpus.records(12, first_pmid=4)]
DOCUMENTS = pa.Table.from_pylist(RECORDS)


@pytest.fixture(scope="module")
def reranker():
    """Fails if the shipped triage model was rebuilt without `train rerank --reuse`."""
    return Reranker.load(TriageModel.load())


def test_only_abstracts_above_the_cut_are_read(reranker):
    fast, mix = reranker.fast.score(DOCUMENTS[:3]), reranker.mix
    margin = Encoder.of(reranker.folder).margins(DOCUMENTS[:1])[0]
    odds = (fast[0] / (1 - fast[0])) ** mix.fast_weight * np.exp(mix.encoder_weight * margin + mix.bias)
    assert fast[1] < mix.cut <= min(fast[0], fast[2])
    assert reranker.score(DOCUMENTS[:3]).tolist() == pytest.approx([odds / (1 + odds), *fast[1:]], rel=1e-5)


def test_the_encoder_tells_binding_from_surgery(reranker):
    binding, clinical = Encoder.of(reranker.folder).margins(DOCUMENTS[:2])
    assert binding > 0 > clinical


def test_a_score_does_not_depend_on_the_batch(reranker):
    alone = [reranker.score(DOCUMENTS[row : row + 1])[0] for row in range(len(DOCUMENTS))]
    assert reranker.score(DOCUMENTS).tolist() == alone
    assert len(reranker.score(DOCUMENTS[:0])) == 0


def test_greek_letters_read_as_their_names(reranker):
    spelt = json.loads(json.dumps(BINDING, ensure_ascii=False).replace("κ", "kappa").replace("α", "alpha"))
    typed = ({"title": f"Smad2 binds TGF-{beta}", "abstract": None} for beta in ("ß", "beta"))
    margins = Encoder.of(reranker.folder).margins(pa.Table.from_pylist([BINDING, spelt, *typed]))
    assert (margins[::2] == margins[1::2]).all()


def test_a_huge_abstract_is_read_from_its_start(reranker):
    rows = [BINDING | {"abstract": f"{BINDING['abstract']} " * times} for times in (30, 30_000)]
    long, huge = Encoder.of(reranker.folder).margins(pa.Table.from_pylist(rows))
    assert long == huge


def test_it_can_be_broadcast_after_use(reranker):
    scores = reranker.score(DOCUMENTS[:1])
    assert pickle.loads(pickle.dumps(reranker)).score(DOCUMENTS[:1]) == scores


def test_a_correction_has_the_last_word(reranker):
    family = reranker.fast.families["strings"]
    correction = Correction(family, np.zeros(family.width, np.float32), np.ones(2), bias=-np.log(4))
    corrected = Reranker.load(dataclasses.replace(reranker.fast, correction=correction, threshold=0.123))
    before, after = reranker.score(DOCUMENTS[:3]), corrected.score(DOCUMENTS[:3])
    assert after / (1 - after) == pytest.approx(before / (1 - before) / 4, rel=1e-4)
    assert corrected.threshold == 0.123
    assert len({corrected.fingerprint, reranker.fingerprint, reranker.fast.fingerprint}) == 3


def test_another_fast_model_is_refused_until_it_is_mixed_in(cli, tmp_path):
    fast = fit(*triage_corpus.labelled(30))
    with pytest.raises(InputError, match="train rerank LABELLED --model MODEL --reuse shipped"):
        Reranker.load(fast)
    fast.save(Location.parse(tmp_path / "fast"))
    labelled = triage_corpus.write(tmp_path / "labelled.jsonl", triage_corpus.records(30))
    given = "--model", tmp_path / "fast", "--reuse", "shipped"
    printed = cli("train", "rerank", labelled, *given, "--out", tmp_path / "mixed").err
    assert "On 26 held-out articles" in printed
    assert "The encoder alone" not in printed  # That figure is of other labels.
    mixed = Reranker.load(fast, Location.parse(tmp_path / "mixed"))
    assert mixed.folder.info["held_out"]["articles"] == 26
    assert mixed.mix.cut < mixed.threshold


def test_the_mix_sees_no_score_made_with_hindsight():
    fast = fit(*triage_corpus.labelled(20, first_pmid=1))
    documents, labels = triage_corpus.labelled(27, first_pmid=1)
    scores = honest_fast_scores(fast, documents.append_column("record_id", documents["pmid"]), labels)
    expected = np.concatenate((fast.held_out_scores, fast.score(documents[20:])))
    expected[6::7] = np.nan  # These have no abstract.
    np.testing.assert_array_equal(scores, expected)


def test_a_store_on_spark_gets_the_same_scores(cli, spark, reranker, tmp_path):
    file, store = triage_corpus.write(tmp_path / "articles.jsonl", RECORDS), tmp_path / "store"
    cli("ingest", file, "--store", store, "--no-spark")
    cli("score", "--store", store, "--rerank")
    cli("export", "articles", "--store", store, "--out", tmp_path / "all.parquet")
    stored = pq.read_table(tmp_path / "all.parquet").sort_by("pmid")
    assert stored["score"].to_pylist() == reranker.score(DOCUMENTS).tolist()


def test_scoring_needs_no_pytorch_and_training_says_what_to_install(cli, monkeypatch, tmp_path):
    for name in ("torch", "transformers", "onnx"):
        monkeypatch.setitem(sys.modules, name, None)
    file = triage_corpus.write(tmp_path / "articles.jsonl", RECORDS)
    cli("score", file, "--rerank", "--out", tmp_path / "scores.csv")
    refusal = cli("train", "rerank", file, "--out", tmp_path / "model", code=4).err
    assert refusal.count("\n") == 1
    assert '".[rerank]"' in refusal


def test_the_api_gives_the_same_scores(reranker, tmp_path):
    reranker.save(Location.parse(tmp_path))
    for rerank in (True, tmp_path):
        scored = ppi_spark.score(RECORDS, rerank=rerank, reasons=True)
        assert scored["score"].to_pylist() == reranker.score(DOCUMENTS).tolist()


def test_the_summary_counts_the_articles_that_the_encoder_read(cli, tmp_path):
    file = triage_corpus.write(tmp_path / "articles.jsonl", [BINDING, CLINICAL, BARE])
    assert " 1  of them read again by the encoder" in cli("score", file, "--rerank").err
    assert "encoder" not in cli("score", file).err

"""`train rerank` on a tiny made-up encoder and made-up articles."""

import logging

import numpy as np
import pytest
import triage_corpus

from ppi_spark.cli.app import main
from ppi_spark.encoder.reader import Encoder, encoder_texts
from ppi_spark.errors import InputError
from ppi_spark.evaluation.metrics import roc_auc
from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel
from ppi_spark.triage.rerank.model import Reranker
from ppi_spark.triage.training.cascade import fit

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("onnx")

from ppi_spark.encoder import adaptation, export, lean, network  # noqa: E402

FRESH, FRESH_LABELS = triage_corpus.labelled(60, seed=9, first_pmid=1000)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A folder with a base encoder that knows only single characters, labels and a fast model."""
    folder = tmp_path_factory.mktemp("rerank")
    characters = "abcdefghijklmnopqrstuvwxyz0123456789.-"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{one}" for one in characters)]
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder / "base")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1}
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words), max_position_embeddings=64, initializer_range=0.1, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder / "base")
    triage_corpus.write(folder / "labelled.jsonl", triage_corpus.records(120))
    triage_corpus.write(folder / "more.jsonl", triage_corpus.records(30, seed=1, first_pmid=111))
    (folder / "test.txt").write_text("5\n140\n")
    fit(*triage_corpus.labelled(120)).save(Location.parse(folder / "fast"))
    return folder


@pytest.fixture(scope="module")
def trained(work):
    arguments = f"""train rerank {work}/labelled.jsonl --unlabelled {work}/more.jsonl
        --exclude {work}/test.txt --model {work}/fast --encoder {work}/base --vocabulary 200
        --adapt-epochs 1 --folds 2 --epochs 4 --learning-rate 0.01 --out {work}/rerank"""
    with pytest.raises(SystemExit, match="0"):
        main(arguments.split())
    return Reranker.load(TriageModel.load(Location.parse(work / "fast")), Location.parse(work / "rerank"))


def test_the_encoder_learns_the_labels(trained):
    assert roc_auc(FRESH_LABELS, Encoder.of(trained.folder).margins(FRESH)) > 0.8
    assert roc_auc(FRESH_LABELS, trained.score(FRESH)) > 0.9


def test_only_the_labels_asked_for_are_learned_and_each_is_held_out(trained):
    assert trained.folder.arrays["training_ids"].tolist() == [pmid for pmid in range(1, 121) if pmid != 5]
    assert np.isfinite(trained.folder.arrays["held_out_margins"]).all()


def test_the_folder_names_no_path(trained, work):
    assert not any(str(work).encode() in content for content in trained.folder.files.values())


def test_reuse_with_the_same_models_and_labels_changes_nothing(cli, trained, work, tmp_path):
    given = "--model", work / "fast", "--reuse", work / "rerank", "--exclude", work / "test.txt"
    cli("train", "rerank", work / "labelled.jsonl", *given, "--out", tmp_path)
    assert Reranker.load(trained.fast, Location.parse(tmp_path)).fingerprint == trained.fingerprint


def test_the_quantised_encoder_agrees_with_pytorch_on_padded_batches(work):
    body, tokenizer = network.load_base(str(work / "base"))
    body.embeddings.LayerNorm.bias.data[0] = 5  # A huge feature, as trained transformers have.
    tokenizer = adaptation.replace_vocabulary(body, tokenizer, encoder_texts(FRESH), 200)
    model, tokens = network.EncoderNetwork(body), network.PaddedTokens(encoder_texts(FRESH), tokenizer, 48)
    exact = network.predict(model.to(network.DEVICE), tokens, np.arange(len(FRESH)), batch_size=32)
    assert np.abs(export.export(model, tokens, 0).margins(FRESH) - exact).mean() < exact.std() / 4


def _three_layers(work, kind="bert"):
    """An untrained network, and the made-up articles as its tokens."""
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(work / "base")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), initializer_range=0.2, **sizes
    )
    model = network.EncoderNetwork(transformers.AutoModel.from_config(config))
    return model.eval(), network.PaddedTokens(encoder_texts(FRESH), tokenizer, 200)


def test_each_layer_reads_the_tokens_that_its_judge_ranks_highest(work):
    model, tokens = _three_layers(work)
    text, judges = tokens.ids[:1, :40].cpu(), torch.randn(2, 32)
    first, *others = model.body.encoder.layer
    features = first(model.body.embeddings(text))
    for layer, judge, kept in zip(others, judges, (30, 23), strict=True):
        features = layer(features[:, (features[0] @ judge).argsort()[-kept:]])
    torch.testing.assert_close(lean.LeanBert(model, judges, 25)(text), model.head(features.amax(1))[0])


@pytest.mark.parametrize("kind", ["bert", "electra"])
def test_the_exported_encoder_follows_the_whole_one_at_any_length(work, kind, capfd):
    model, tokens = _three_layers(work, kind)
    whole = network.predict(model.to(network.DEVICE), tokens, np.arange(len(FRESH)), batch_size=32)
    margins = export.export(model, tokens, 5).margins(FRESH)
    assert len(set(tokens.lengths)) > 5
    assert np.abs(margins - whole).mean() < whole.std() / 2
    assert "Shape mismatch" not in capfd.readouterr().err


def test_loading_and_exporting_leave_the_levels_of_logging_alone(work):
    transformers.logging.set_verbosity_warning()
    before = logging.root.level
    body, tokenizer = network.load_base(str(work / "base"))
    export.export(network.EncoderNetwork(body), network.PaddedTokens(["a b", "c"], tokenizer, 8), 0)
    assert (logging.root.level, transformers.logging.get_verbosity()) == (before, logging.WARNING)


def test_a_new_token_starts_from_its_old_pieces(work):
    body, old = network.load_base(str(work / "base"))
    before = body.get_input_embeddings().weight.detach().clone()
    new = adaptation.replace_vocabulary(body, old, ["mdm2 binds"] * 5, 100)
    after, centre = body.get_input_embeddings().weight, before.mean(0)
    pieces = before[old.convert_tokens_to_ids(["m", "##d", "##m", "##2"])]
    torch.testing.assert_close(after[new.vocab["mdm2"]], centre + (pieces - centre).sum(0) / 2)
    torch.testing.assert_close(after[new.vocab["[SEP]"]], before[old.vocab["[SEP]"]])


def test_a_missing_encoder_gets_one_line(cli, work, tmp_path):
    given = "--model", work / "fast", "--encoder", tmp_path / "missing"
    outcome = cli("train", "rerank", work / "labelled.jsonl", *given, "--out", tmp_path / "out", code=4)
    assert outcome.err.startswith("error: cannot load the encoder")
    assert outcome.err.count("\n") == 1


def test_a_quick_training_keeps_the_first_folds_encoder(cli, work, tmp_path):
    options = "--model", work / "fast", "--encoder", work / "base", "--learning-rate", 0.01, "--epochs", 6
    cli(
        "train",
        "rerank",
        work / "labelled.jsonl",
        *options,
        "--quick",
        "--folds",
        3,
        "--out",
        tmp_path / "quick",
    )
    quick = Reranker.load(TriageModel.load(Location.parse(work / "fast")), Location.parse(tmp_path / "quick"))
    assert np.count_nonzero(~np.isnan(quick.folder.arrays["held_out_margins"])) == 40
    assert roc_auc(FRESH_LABELS, Encoder.of(quick.folder).margins(FRESH)) > 0.7


def _fit_a_line(bad_steps):
    """Two hundred steps towards a weight of 1, of which some give a gradient of NaN."""
    weight = torch.nn.Parameter(torch.zeros(1))

    def backward(step):
        ((weight - 1) ** 2 * (np.nan if step in bad_steps else 1)).sum().backward()

    network.optimise([{"params": [weight], "lr": 0.05}], list(range(200)), backward, "Fitting")
    return weight.item()


def test_a_step_whose_gradient_is_not_finite_spoils_nothing():
    assert _fit_a_line(bad_steps={50, 120}) == pytest.approx(1, abs=0.01)


def test_a_training_that_diverges_says_so():
    with pytest.raises(InputError, match="diverged; try a lower --learning-rate"):
        _fit_a_line(bad_steps=range(50, 200))

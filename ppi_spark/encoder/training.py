"""Trains an encoder: one teacher for each fold, and then a student of them all."""

import copy
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import torch

from ppi_spark.arrays import Flags, Floats, Indices
from ppi_spark.encoder.adaptation import learn_masked_words, replace_vocabulary
from ppi_spark.encoder.export import export
from ppi_spark.encoder.network import (
    DEVICE,
    EncoderNetwork,
    PaddedTokens,
    load_base,
    mixed_precision,
    optimise,
    predict,
)
from ppi_spark.encoder.reader import Encoder, encoder_texts, margin_reader
from ppi_spark.encoder.settings import EncoderSettings
from ppi_spark.evaluation.folds import document_splits
from ppi_spark.logistic import probability

LAYER_DECAY = 0.8
"""Each layer learns this much as fast as the one above it."""
WORD_DROPOUT = 0.1
NUDGE = 0.75
"""The length of the adversarial step over all the word embeddings, as a share of one's usual length."""

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class Trained(NamedTuple):
    encoder: Encoder
    held_out: Floats
    """For each typical article, the margin from the quantised teacher that did not learn it; else NaN."""
    held_out_exact: Floats
    """The same in PyTorch, from all the tokens."""


def train(documents: pa.Table, labels: Floats, typical: Flags, settings: EncoderSettings) -> Trained:
    """A label of NaN marks an unlabelled article. Only typical ones are held out."""
    torch.manual_seed(settings.seed)
    texts = encoder_texts(documents)
    body, tokenizer = load_base(settings.encoder)
    if settings.vocabulary:
        tokenizer = replace_vocabulary(body, tokenizer, texts, settings.vocabulary)
    tokens = PaddedTokens(texts, tokenizer, min(settings.max_tokens, body.config.max_position_embeddings))
    if settings.adapt_epochs:
        learn_masked_words(body, tokens, settings)
    tuner = _Tuner(body, tokens, _prior_shifts(labels, typical), settings)

    record_ids, unlabelled = documents["record_id"].to_numpy(), np.flatnonzero(np.isnan(labels))
    splits = document_splits(record_ids, settings.folds, settings.seed, labels, typical)
    held_out, exact = np.full((2, len(labels)), np.nan)
    guesses = []
    for fold, (fitting, held) in enumerate(splits, 1):
        teacher = tuner.fit(np.setdiff1d(fitting, unlabelled), labels, f"Fold {fold} of {settings.folds}")
        encoder = export(teacher, tokens, settings.drop_tokens)
        exact[held] = predict(teacher, tokens, held, settings.batch_size)
        with ThreadPoolExecutor() as threads:
            read = margin_reader(encoder)
            held_out[held] = list(threads.map(read, [texts[row] for row in held]))
        if settings.quick:
            return Trained(encoder, held_out, exact)
        with mixed_precision():
            guesses.append(predict(teacher, tokens, unlabelled, settings.batch_size))

    targets = labels.copy()
    targets[unlabelled] = probability(np.mean(guesses, axis=0))
    student = tuner.fit(np.arange(len(labels)), targets, "All articles")
    return Trained(export(student, tokens, settings.drop_tokens), held_out, exact)


def _prior_shifts(labels: Floats, typical: Flags) -> Floats:
    """How much likelier to be relevant, in log-odds, an article is for being in the untypical part.

    Told that, the network need not learn to tell the parts apart by their journals' styles.
    """
    other = ~typical & ~np.isnan(labels)
    odds = [(labels[part].sum() + 1) / ((1 - labels[part]).sum() + 1) for part in (other, typical)]
    return other * np.log(odds[0] / odds[1])


@dataclass
class _Tuner:
    body: Any
    tokens: PaddedTokens
    shifts: Floats
    settings: EncoderSettings

    def fit(self, rows: Indices, targets: Floats, description: str) -> EncoderNetwork:
        """Fine-tune a copy of the body. Each batch is learned as it is, and again at its hardest nearby."""
        network = EncoderNetwork(copy.deepcopy(self.body)).to(DEVICE).train()
        embeddings = network.body.get_input_embeddings().weight
        if self.settings.quick:
            _lighten(network)
        step = NUDGE * embeddings.detach().norm(dim=1).mean()

        def backward(batch: Indices) -> None:
            inputs = self.tokens.batch(batch, WORD_DROPOUT)
            wanted = torch.from_numpy(targets[batch]).float().to(DEVICE)
            shifts = torch.from_numpy(self.shifts[batch]).float().to(DEVICE)

            def add_gradients() -> None:
                with mixed_precision():
                    margins = network(*inputs) + shifts
                torch.nn.functional.binary_cross_entropy_with_logits(margins, wanted).backward()

            add_gradients()
            if self.settings.quick:
                return
            nudge = (step * embeddings.grad / embeddings.grad.norm()).nan_to_num(0, 0, 0)
            embeddings.data += nudge
            add_gradients()
            embeddings.data -= nudge

        random, size = np.random.default_rng(self.settings.seed), self.settings.batch_size
        passes = (self.tokens.shuffled_batches(rows, size, random) for _ in range(self.settings.epochs))
        batches = [batch for one_pass in passes for batch in one_pass]
        optimise(_layer_groups(network, self.settings.learning_rate), batches, backward, description)
        return network


def _lighten(network: EncoderNetwork) -> None:
    """Freeze the embeddings and the lowest third of the layers, and spare the cost of dropout."""
    frozen = network.body.config.num_hidden_layers // 3
    for name, parameter in network.body.named_parameters():
        number = _LAYER_NUMBER.search(name)
        parameter.requires_grad = int(number[1]) >= frozen if number else "embed" not in name
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0


def _layer_groups(network: EncoderNetwork, top_rate: float) -> list[dict[str, Any]]:
    layers = network.body.config.num_hidden_layers
    by_depth: dict[int, list[torch.Tensor]] = {}
    for name, parameter in network.named_parameters():
        number = _LAYER_NUMBER.search(name)
        depth = layers - 1 - int(number[1]) if number else layers if "embed" in name else 0
        by_depth.setdefault(depth, []).append(parameter)
    return [{"params": own, "lr": top_rate * LAYER_DECAY**depth} for depth, own in by_depth.items()]

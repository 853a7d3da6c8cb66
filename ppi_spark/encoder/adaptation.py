"""Teaches a general encoder the field's language, from articles without their labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ppi_spark.encoder.network import DEVICE, PaddedTokens, mixed_precision, optimise
from ppi_spark.encoder.settings import EncoderSettings

MASKED_SHARE = 0.25
BODY_SPEED_UP = 2
"""Over the rate of fine-tuning."""
HEAD_RATE = 1e-3


@torch.no_grad()
def replace_vocabulary(body: Any, tokenizer: Any, texts: Sequence[str], size: int) -> Any:
    """Learn a tokenizer in which `phosphorylation` is one token, and give the body its embeddings.

    A new token starts from the pieces that it used to be. Articles get shorter, and the model smaller.
    """
    learned = tokenizer.train_new_from_iterator([texts], size, show_progress=False)
    known, split = tokenizer.get_vocab(), tokenizer.backend_tokenizer.model.tokenize
    old = body.get_input_embeddings().weight.clone()
    centre = old.mean(0)
    new = body.resize_token_embeddings(len(learned), mean_resizing=False).weight
    for token, row in learned.get_vocab().items():
        pieces = [known[token]] if token in known else [piece.id for piece in split(token)]
        # The root keeps a sum of unrelated directions at the usual length.
        new[row] = centre + (old[pieces] - centre).sum(0) / len(pieces) ** 0.5
    body.config.pad_token_id = body.get_input_embeddings().padding_idx = learned.pad_token_id
    return learned


def learn_masked_words(body: Any, tokens: PaddedTokens, settings: EncoderSettings) -> None:
    """BERT's pre-training task. It has a head of its own, because sentence encoders come without one."""
    body.to(DEVICE).train()
    embeddings = body.get_input_embeddings().weight
    words, width = embeddings.shape
    head = nn.Sequential(nn.Linear(body.config.hidden_size, width), nn.GELU(), nn.LayerNorm(width)).to(DEVICE)
    counts = torch.bincount(tokens.ids[tokens.present], minlength=words) + 1
    bias = nn.Parameter((counts / counts.sum()).log())

    def backward(batch: Tensor) -> None:
        ids = batch.to(DEVICE)
        places = torch.rand(ids.shape, device=DEVICE).argsort(1)[:, : 1 + int(MASKED_SHARE * ids.shape[1])]
        answers = ids.gather(1, places)
        shown = ids.scatter(1, places, _disguised(answers, tokens.mask_id, words))
        with mixed_precision():
            features = body(input_ids=shown).last_hidden_state.take_along_dim(places[..., None], 1)
            guesses = nn.functional.linear(head(features), embeddings, bias)
            loss = nn.functional.cross_entropy(guesses.flatten(0, 1), answers.flatten())
        loss.backward()

    random = np.random.default_rng(settings.seed)
    passes = (_packed(tokens, random) for _ in range(settings.adapt_epochs))
    batches = [batch for rows in passes for batch in rows.split(settings.batch_size)]
    groups = [
        {"params": list(body.parameters()), "lr": BODY_SPEED_UP * settings.learning_rate},
        {"params": [*head.parameters(), bias], "lr": HEAD_RATE},
    ]
    optimise(groups, batches, backward, "Adapting")


def _packed(tokens: PaddedTokens, random: np.random.Generator) -> Tensor:
    """The texts end to end in a new order, cut into full rows, so that no work goes on padding."""
    order = torch.from_numpy(random.permutation(len(tokens.ids)))
    stream, width = tokens.ids[order][tokens.present[order]].cpu(), tokens.ids.shape[1]
    return stream[: len(stream) // width * width].view(-1, width)


def _disguised(answers: Tensor, mask_id: int, words: int) -> Tensor:
    """As in BERT: eight in ten are masked, one is another word, and one stays."""
    draw = torch.rand(answers.shape, device=DEVICE)
    swapped = torch.where(draw < 0.9, torch.randint_like(answers, words), answers)
    return swapped.masked_fill(draw < 0.8, mask_id)

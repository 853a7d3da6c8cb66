"""The encoder in PyTorch, and the loop that trains it."""

from collections.abc import Callable, Sequence
from typing import Any

import httpx
import numpy as np
import torch
import transformers
from torch import Tensor, nn

from ppi_spark.arrays import Floats, Indices
from ppi_spark.errors import InputError, SetupError
from ppi_spark.progress import track

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WARM_UP = 0.1
"""The share of the steps over which the learning rate rises. It falls to zero over the rest."""
BATCHES_SORTED_TOGETHER = 16
MOST_BAD_STEPS = 10
"""A step with a gradient that is not finite is skipped. More than so many end the training."""

# cuDNN's attention is planned anew for each length of text, and nearly every batch has its own.
torch.backends.cuda.enable_cudnn_sdp(False)


def load_base(name: str) -> tuple[Any, Any]:
    """A Hugging Face encoder and its tokenizer."""
    try:
        body = transformers.AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        return body, transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, httpx.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(f"cannot load the encoder {name} from a folder or Hugging Face: {cause}") from None


class EncoderNetwork(nn.Module):
    """A transformer, the largest value of each of its features over the text, and one margin from those."""

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Linear(body.config.hidden_size, 1)
        nn.init.normal_(self.head.weight, std=0.02)

    def forward(self, tokens: Tensor, present: Tensor | None = None) -> Tensor:
        features = self.body(input_ids=tokens, attention_mask=present).last_hidden_state
        if present is not None:
            features = features.masked_fill(~present[..., None], -torch.inf)
        with torch.autocast(DEVICE, enabled=False):
            return self.head(features.amax(1).float())[:, 0]


class PaddedTokens:
    """Texts as rows of token ids, padded to one length."""

    def __init__(self, texts: Sequence[str], tokenizer: Any, max_tokens: int) -> None:
        self.tokenizer, self.max_tokens = tokenizer, min(max_tokens, tokenizer.model_max_length)
        encoded = tokenizer(
            texts, truncation=True, max_length=self.max_tokens, padding=True, return_tensors="np"
        )
        self.lengths = encoded["attention_mask"].sum(1)
        self.ids = torch.from_numpy(encoded["input_ids"]).to(DEVICE)
        self.present = torch.from_numpy(encoded["attention_mask"]).bool().to(DEVICE)
        self.special = torch.tensor(tokenizer.all_special_ids, device=DEVICE)
        self.mask_id = tokenizer.mask_token_id or tokenizer.unk_token_id

    def batch(self, rows: Indices, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """Ids, with a share of the words hidden, and which of them are not padding."""
        longest, chosen = self.lengths[rows].max(), torch.from_numpy(rows).to(DEVICE)
        ids = self.ids[chosen, :longest]
        hidden = (torch.rand(ids.shape, device=DEVICE) < dropout) & ~torch.isin(ids, self.special)
        return ids.masked_fill(hidden, self.mask_id), self.present[chosen, :longest]

    def shuffled_batches(self, rows: Indices, size: int, random: np.random.Generator) -> list[Indices]:
        """One pass over the rows. Texts in a batch are of like length, which spares padding."""
        batches = [
            batch
            for group in _pieces(random.permutation(rows), size * BATCHES_SORTED_TOGETHER)
            for batch in self.sorted_batches(group, size)
        ]
        return [batches[place] for place in random.permutation(len(batches))]

    def sorted_batches(self, rows: Indices, size: int) -> list[Indices]:
        return _pieces(rows[np.argsort(self.lengths[rows])], size)


def _pieces(rows: Indices, size: int) -> list[Indices]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def mixed_precision() -> torch.autocast:
    has_bfloat16 = DEVICE == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(DEVICE, torch.bfloat16, enabled=has_bfloat16)


def optimise(
    groups: list[dict[str, Any]], batches: list[Any], backward: Callable[[Any], None], description: str
) -> None:
    """One AdamW step for each batch, on the gradients that `backward` leaves."""
    steps = len(batches)
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, int(WARM_UP * steps), steps)
    parameters = [parameter for group in groups for parameter in group["params"]]
    bad_steps = 0
    for batch in track(batches, description):
        backward(batch)
        if nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
            optimiser.step()
            schedule.step()
        elif (bad_steps := bad_steps + 1) > MOST_BAD_STEPS:
            raise InputError(f"{description}: the training diverged; try a lower --learning-rate")
        optimiser.zero_grad()


@torch.no_grad()
def predict(network: EncoderNetwork, tokens: PaddedTokens, rows: Indices, batch_size: int) -> Floats:
    network.eval()
    margins = np.zeros(len(tokens.lengths))
    for batch in tokens.sorted_batches(rows, batch_size):
        margins[batch] = network(*tokens.batch(batch)).cpu().numpy()
    return margins[rows]

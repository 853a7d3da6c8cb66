"""A trained BERT, rearranged to read one text quickly on ONNX Runtime.

Each layer passes on only the tokens that are likeliest to matter, and attention is one operator.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import ridge_regression
from torch import Tensor, nn

from ppi_spark.encoder.network import EncoderNetwork

RIDGE = 10.0
"""The penalty on the judges' weights."""


class LeanBert(nn.Module):
    def __init__(self, network: EncoderNetwork, judges: Tensor, dropped_percent: int) -> None:
        """`judges` has a row for each layer but the last: the weights that rank the tokens after it."""
        super().__init__()
        self.embeddings, self.head = network.body.embeddings, network.head
        self.layers = nn.ModuleList(map(_Layer, network.body.encoder.layer))
        self.judges, self.dropped_percent = nn.Buffer(judges), dropped_percent

    def forward(self, tokens: Tensor) -> Tensor:
        features = self.layers[0](self.embeddings(input_ids=tokens))
        for judge, layer in zip(self.judges, self.layers[1:], strict=True):
            count = features.shape[1]
            best = (features[0] * judge).sum(1).topk(count - count * self.dropped_percent // 100).indices
            features = layer(features.index_select(1, best))
        return self.head(features.amax(1))[:, 0]


@torch.no_grad()
def make_lean(network: EncoderNetwork, texts: Sequence[Tensor], dropped_percent: int) -> LeanBert:
    """Learn from some texts, without labels, which tokens to drop. The network's own head is changed."""
    lean = LeanBert(network, _judges(network, texts), dropped_percent).eval()
    # The largest value among fewer tokens is smaller, so the margins are put back on their old scale.
    whole, short = (torch.cat([model(text) for text in texts]).numpy() for model in (network, lean))
    slope, shift = np.polyfit(short, whole, 1)
    lean.head.weight *= slope
    lean.head.bias.mul_(slope).add_(shift)
    return lean


@torch.enable_grad()
def _judges(network: EncoderNetwork, texts: Sequence[Tensor]) -> Tensor:
    """For each layer, a linear guess from a token's features of how much the margin depends on them."""
    network.requires_grad_()
    features, influence = [], []
    for text in texts:
        states = network.body(input_ids=text, output_hidden_states=True).hidden_states
        gradients = torch.autograd.grad(network.head(states[-1].amax(1)), states[:-1])
        sizes = torch.cat(gradients).norm(dim=2)
        features.append(torch.cat(states[:-1]).detach()[1:])
        influence.append((sizes / sizes.mean(1, keepdim=True)).sqrt()[1:])
    judges = torch.zeros(len(features[0]), network.head.in_features)
    for layer, (own, target) in enumerate(zip(torch.cat(features, 1), torch.cat(influence, 1), strict=True)):
        judges[layer] = torch.from_numpy(ridge_regression((own - own.mean(0)).numpy(), target.numpy(), RIDGE))
    return judges


class _Layer(nn.Module):
    """BERT's layer, with its three projections as one, so that their input is quantised once."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention = layer.attention.self
        parts = attention.query, attention.key, attention.value
        self.heads, self.width = attention.num_attention_heads, attention.query.out_features
        self.project = nn.Linear(self.width, len(parts) * self.width)
        self.project.weight.data = torch.cat([part.weight.data for part in parts])
        self.project.bias.data = torch.cat([part.bias.data for part in parts])
        self.join, self.widen, self.narrow = layer.attention.output, layer.intermediate, layer.output

    def forward(self, features: Tensor) -> Tensor:
        attended = _Attention.apply(*self.project(features).split(self.width, 2), self.heads)
        features = self.join(attended, features)
        return self.narrow(self.widen(features), features)


class _Attention(torch.autograd.Function):
    """Attention over one unpadded text, which is exported as ONNX Runtime's own operator."""

    @staticmethod
    def forward(context: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        by_head = [part.unflatten(2, (heads, -1)).transpose(1, 2) for part in (query, key, value)]
        return nn.functional.scaled_dot_product_attention(*by_head).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        attended = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads)
        return attended.setType(query.type())

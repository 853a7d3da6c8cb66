"""From a trained network to the two files that ONNX Runtime needs."""

import copy
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from ppi_spark.encoder.lean import make_lean
from ppi_spark.encoder.network import EncoderNetwork, PaddedTokens
from ppi_spark.encoder.reader import INPUT, Encoder

SAMPLE_TEXTS = 128
OUTLIER_TEXTS = 16


def export(network: EncoderNetwork, tokens: PaddedTokens, dropped_percent: int) -> Encoder:
    """A graph for one unpadded text, with its weights in a byte each. Only a BERT drops tokens."""
    network = copy.deepcopy(network).cpu().eval()
    rows = np.random.default_rng(0).permutation(len(tokens.ids))[:SAMPLE_TEXTS]
    texts = [tokens.batch(row)[0].cpu() for row in rows[:, None]]
    network.body.set_attn_implementation("eager")
    is_bert = network.body.config.model_type == "bert"
    model = make_lean(network, texts, dropped_percent) if is_bert else network
    _tame_outliers(model, texts[:OUTLIER_TEXTS])
    return Encoder(_quantised_graph(model, texts[0]), _standalone(tokens))


class _Scaled(nn.Module):
    """A linear layer that gives the same result from inputs that are divided by `scales`."""

    def __init__(self, linear: nn.Linear, scales: Tensor) -> None:
        super().__init__()
        linear.weight *= scales
        self.linear, self.factors = linear, nn.Buffer(1 / scales)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs * self.factors)


@torch.no_grad()
def _tame_outliers(network: nn.Module, texts: Sequence[Tensor]) -> None:
    """Move part of the size of the few huge features into the weights, as SmoothQuant does.

    A layer's inputs share one 8-bit range, in which those features would leave the rest a few steps.
    """
    names = {layer: name for name, layer in network.named_modules() if isinstance(layer, nn.Linear)}
    peaks: dict[Any, Tensor] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[layer] = torch.maximum(peak, peaks.get(layer, peak))

    hooks = [layer.register_forward_pre_hook(record) for layer in names]
    for text in texts:
        network(text)
    for hook in hooks:
        hook.remove()
    for layer, peak in peaks.items():
        scales = (peak / peak.median().clamp(min=1e-3)).clamp(min=1).sqrt()
        network.set_submodule(names[layer], _Scaled(layer, scales))


def _quantised_graph(network: nn.Module, example: Tensor) -> bytes:
    # Not at the top: `reader` must turn its telemetry off first.
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, rounded = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        lengths = {INPUT: {1: "length"}}
        torch.onnx.export(network, (example,), exact, input_names=[INPUT], dynamic_axes=lengths, dynamo=False)
        # Processors without VNNI overflow on 8-bit weights. With 7 bits, all of them sum exactly.
        quantize_dynamic(exact, rounded, per_channel=True, reduce_range=True)
        graph = onnx.load(rounded)
    # The exporter's notes on shapes make ONNX Runtime expect the same number of tokens in every layer.
    graph.graph.ClearField("value_info")
    return graph.SerializeToString()


def _standalone(tokens: PaddedTokens) -> bytes:
    """The tokenizer as a file that cuts a text where training did."""
    tokenizer = copy.deepcopy(tokens.tokenizer.backend_tokenizer)
    tokenizer.no_padding()
    tokenizer.enable_truncation(tokens.max_tokens)
    return tokenizer.to_str().encode()

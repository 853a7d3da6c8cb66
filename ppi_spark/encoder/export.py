"""From a trained network to the two files that ONNX Runtime needs."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ppi_spark.encoder.network import EncoderNetwork, PaddedTokens
from ppi_spark.encoder.reader import INPUT, Encoder

SAMPLE_TEXTS = 16


def export(network: EncoderNetwork, tokens: PaddedTokens) -> Encoder:
    """A graph for one unpadded text, with its weights in a byte each."""
    network = copy.deepcopy(network).eval()
    sample = np.linspace(0, len(tokens.ids) - 1, SAMPLE_TEXTS, dtype=np.intp)
    _tame_outliers(network, *tokens.batch(sample))
    example, _ = tokens.batch(sample[:1])
    return Encoder(_quantised_graph(network.cpu(), example.cpu()), _standalone(tokens))


class _Scaled(nn.Module):
    """A linear layer that gives the same result from inputs that are divided by `scales`."""

    def __init__(self, linear: nn.Linear, scales: Tensor) -> None:
        super().__init__()
        linear.weight *= scales
        self.linear, self.factors = linear, nn.Buffer(1 / scales)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs * self.factors)


@torch.no_grad()
def _tame_outliers(network: EncoderNetwork, ids: Tensor, present: Tensor) -> None:
    """Move part of the size of the few huge features into the weights, as SmoothQuant does.

    A layer's inputs share one 8-bit range, in which those features would leave the rest a few steps.
    """
    names = {layer: name for name, layer in network.body.named_modules() if isinstance(layer, nn.Linear)}
    peaks: dict[Any, Tensor] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        peaks[layer] = inputs[0].abs().flatten(0, -2).amax(0)

    hooks = [layer.register_forward_pre_hook(record) for layer in names]
    network(ids, present)
    for hook in hooks:
        hook.remove()
    for layer, peak in peaks.items():
        scales = (peak / peak.median().clamp(min=1e-3)).clamp(min=1).sqrt()
        network.body.set_submodule(names[layer], _Scaled(layer, scales))


def _quantised_graph(network: EncoderNetwork, example: Tensor) -> bytes:
    from onnxruntime.quantization import quantize_dynamic

    network.body.set_attn_implementation("eager")
    # Both libraries print advice that is for us, and that a user can do nothing with.
    logging.basicConfig(level=logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, rounded = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        lengths = {INPUT: {1: "length"}}
        torch.onnx.export(network, (example,), exact, input_names=[INPUT], dynamic_axes=lengths, dynamo=False)
        # Processors without VNNI overflow on 8-bit weights. With 7 bits, all of them sum exactly.
        quantize_dynamic(exact, rounded, per_channel=True, reduce_range=True)
        return rounded.read_bytes()


def _standalone(tokens: PaddedTokens) -> bytes:
    """The tokenizer as a file that cuts a text where training did."""
    tokenizer = copy.deepcopy(tokens.tokenizer.backend_tokenizer)
    tokenizer.no_padding()
    tokenizer.enable_truncation(tokens.max_tokens)
    return tokenizer.to_str().encode()

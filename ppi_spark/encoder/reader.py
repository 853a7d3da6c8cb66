"""Runs a quantised encoder with ONNX Runtime."""

import functools
import os
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Floats
from ppi_spark.formats.documents import document_text
from ppi_spark.model_folder import ModelFolder
from ppi_spark.text.normalise import fold

# ONNX Runtime reports its use to Microsoft, unless this is set before it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

INPUT = "tokens"
LONGEST_TEXT = 10_000
"""In characters, and far more than fit an encoder. It bounds what a huge record costs to tokenise."""

_FILES = ("encoder.onnx", "tokenizer.json")
# The labelled corpora write `NF-kappaB`, and today's MEDLINE writes `NF-κB`, or `TGF-ß` for beta.
_GREEK = {point: fold(chr(point)) for point in (ord("µ"), *range(ord("Α"), ord("ω") + 1))} | {
    ord("ß"): "beta"
}


class Encoder(NamedTuple):
    """The two files of an encoder. They are opened once in each process, on first use."""

    network: bytes
    tokenizer: bytes

    @classmethod
    def of(cls, folder: ModelFolder) -> "Encoder":
        return cls(*(folder.files[name] for name in _FILES))

    @property
    def files(self) -> dict[str, bytes]:
        return dict(zip(_FILES, self, strict=True))

    def margins(self, documents: pa.Table) -> Floats:
        """Each article's uncalibrated log-odds."""
        return np.fromiter(map(margin_reader(self), encoder_texts(documents)), np.float64)


def encoder_texts(documents: pa.Table) -> list[str]:
    texts = pc.utf8_slice_codeunits(document_text(documents), 0, LONGEST_TEXT)
    return [text.translate(_GREEK) for text in texts.to_pylist()]


@functools.lru_cache(maxsize=1)
def margin_reader(encoder: Encoder) -> Callable[[str], float]:
    """A function from a text to its margin, which runs on the thread that calls it.

    It takes one text at a time: activations are quantised by their range, which a batch would share.
    """
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The fused operator takes three times as long as the sum and the normalisation that it replaces.
    session = onnxruntime.InferenceSession(
        encoder.network, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    tokenizer = Tokenizer.from_buffer(encoder.tokenizer)

    def margin(text: str) -> float:
        tokens = np.array([tokenizer.encode(text).ids], np.int64)
        return session.run(None, {INPUT: tokens})[0].item()

    return margin

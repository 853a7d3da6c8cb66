"""Runs of one or more words of a normalised text, each keyed by a 63-bit hash of its bytes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.kernels import kernel
from ppi_spark.text.lexicon import hash_spans
from ppi_spark.text.normalise import SPACE, Normalised
from ppi_spark.text.rows import Terms


class ByteSpans(NamedTuple):
    """Stretches of `Normalised.data`; text i has those from `offsets[i]` to `offsets[i + 1]`."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    offsets: NDArray[np.int64]


def word_spans(texts: Normalised, words: int) -> ByteSpans:
    """Every run of so many words, in the order of the text."""
    return ByteSpans(*_word_spans(texts.data, texts.offsets, words))


def word_keys(texts: Normalised, words: int) -> Terms:
    """The key of each of `word_spans`. No key is negative."""
    return span_keys(texts, word_spans(texts, words))


def span_keys(texts: Normalised, spans: ByteSpans) -> Terms:
    hashes = hash_spans(texts.data, spans.starts, spans.ends)
    return Terms((hashes >> 1).view(np.int64), spans.offsets)


@kernel
def _word_spans(
    data: NDArray[np.uint8], text_offsets: NDArray[np.int64], words: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    most = (text_offsets[-1] - text_offsets[0]) // 2 + len(text_offsets)
    starts, ends, gaps = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    offsets = np.zeros(len(text_offsets), np.int64)
    size = 0
    for text in range(len(text_offsets) - 1):
        start, end = text_offsets[text], text_offsets[text + 1]
        gaps[0] = start - 1
        found = 1
        for at in range(start, end):
            gaps[found] = at
            found += data[at] == SPACE
        if start < end:
            gaps[found] = end
            for first in range(found - words + 1):
                starts[size], ends[size] = gaps[first] + 1, gaps[first + words]
                size += 1
        offsets[text + 1] = size
    return starts[:size], ends[:size], offsets

"""The families of features that need no tagger: fixed-length strings, unigrams and bigrams."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import offsets_of
from ppi_spark.text.lexicon import spell_spans
from ppi_spark.text.normalise import Normalised
from ppi_spark.text.rows import Terms
from ppi_spark.text.strings import spell_strings, string_keys
from ppi_spark.text.vocabulary import Vocabulary
from ppi_spark.text.words import ByteSpans, word_keys, word_spans

_WORDS = {"unigrams": 1, "bigrams": 2}


class TextTerms(NamedTuple):
    """One way of cutting text into terms."""

    family: str = "strings"
    string_length: int = 7

    @property
    def keys_spell(self) -> bool:
        """Whether a term can be spelt from its key alone, as a string can. A word's key is a hash."""
        return self.family not in _WORDS

    def of(self, texts: Normalised) -> Terms:
        if self.keys_spell:
            return string_keys(texts, self.string_length)
        return word_keys(texts, _WORDS[self.family])

    def spans(self, texts: Normalised) -> ByteSpans:
        """Where each of the terms lies."""
        if not self.keys_spell:
            return word_spans(texts, _WORDS[self.family])
        windows = np.maximum(np.diff(texts.offsets) - self.string_length + 1, 0)
        offsets = offsets_of(windows)
        starts = np.arange(offsets[-1]) + np.repeat((texts.offsets - offsets)[:-1], windows)
        return ByteSpans(starts, starts + self.string_length, offsets)

    def spell(self, keys: NDArray[np.int64], texts: Normalised) -> pa.Array:
        """The terms with these distinct keys, each of which occurs in the texts."""
        if self.keys_spell:
            return spell_strings(keys, self.string_length)
        columns = Vocabulary(keys).find(self.of(texts).keys)
        _, firsts = np.unique(columns, return_index=True)
        firsts, spans = firsts[columns[firsts] >= 0], self.spans(texts)
        return spell_spans(texts.data, spans.starts[firsts], spans.ends[firsts])

"""The tagger: parts of speech, the five entity types, gene names, and the partners of pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Integers, ranges
from ppi_spark.kernels import Bytes
from ppi_spark.tagging.annotator import Annotator
from ppi_spark.tagging.attributes import Attributes, token_attributes, word_attributes
from ppi_spark.tagging.chain import Chain
from ppi_spark.tagging.labels import Spans
from ppi_spark.tagging.templates import Line
from ppi_spark.tagging.weights import WordTable
from ppi_spark.tagging.word_classes import WordClasses
from ppi_spark.text.tokens import Tokens, tokenise_documents


class Tagger(Annotator):
    """Heads, each a linear chain, over the same attributes of words."""

    KIND, FORMAT_VERSION = "tagger", 1
    FEATURE_HEADS = ("pos", "entities", "genes")
    """Those from which other models make their features. The `partners` head only says what to score."""

    @property
    def fingerprint(self) -> str:
        """That of the FEATURE_HEADS, so that a new partners head leaves models that read them valid."""
        return self.folder.info.get("extends", self.folder.fingerprint)

    @property
    def mentions_head(self) -> str:
        """The head that finds partners. Without one of its own, every gene name is a protein."""
        return "partners" if "partners" in self.folder.info["heads"] else "genes"

    @cached_property
    def classes(self) -> WordClasses:
        return WordClasses(*(WordTable.from_arrays(self.folder.arrays, name) for name in ("usage", "listed")))

    @cached_property
    def heads(self) -> Mapping[str, Chain]:
        return {
            name: Chain.from_arrays(self.folder.arrays, name, head["templates"])
            for name, head in self.folder.info["heads"].items()
        }

    def training_documents(self, head: str) -> NDArray[np.int64]:
        """The numbers of the documents whose labels shaped a head."""
        return self.folder.arrays[f"{head}.documents"]

    def tag(self, tokens: Tokens) -> "Tagged":
        return Tagged(tokens, self)

    def tag_documents(self, documents: pa.Table) -> "Tagged":
        return self.tag(tokenise_documents(documents))


@dataclass(frozen=True)
class Tagged:
    """A batch with its tags. Each head runs when it is first asked for, and only once."""

    tokens: Tokens
    tagger: Tagger

    @cached_property
    def pos(self) -> Bytes:
        """Each token's place in POS_TAGS."""
        return self._decode("pos")

    def pos_in(self, sentences: Integers) -> Bytes:
        """As `pos` for the tokens of some sentences, and 0 for the rest."""
        return self._decode_in("pos", sentences)

    @cached_property
    def entities(self) -> Spans:
        """Mentions of the ENTITY_TYPES, with spans as JNLPBA draws them: `IL-2 gene` is a DNA."""
        spans = Spans.from_labels(self._decode("entities"))
        # A chain cannot count, so now and then it ends a span inside brackets.
        words = self.tokens.words
        inside, span = ranges(spans.first, spans.stop)
        steps = np.subtract(words.among("("), words.among(")"), dtype=np.int8)[self.tokens.word[inside]]
        return spans.where(np.bincount(span, steps, len(spans)) == 0)

    @cached_property
    def genes(self) -> Spans:
        """The bare names of genes, proteins and their families: `IL-2` in `IL-2 gene`."""
        return Spans.from_labels(self._decode("genes"))

    def genes_in(self, sentences: Integers) -> Spans:
        """Those of the `genes` that lie in some sentences."""
        return Spans.from_labels(self._decode_in("genes", sentences))

    @cached_property
    def partners(self) -> Spans:
        """Bare names, each of one of the PARTNER_TYPES."""
        return Spans.from_labels(self._decode(self.tagger.mentions_head))

    @cached_property
    def _attributes(self) -> tuple[Attributes, Attributes]:
        return word_attributes(self.tokens.words, self.tagger.classes), token_attributes(self.tokens)

    @cached_property
    def _line(self) -> Line:
        return Line.of(self.tokens)

    def _decode(self, head: str) -> Bytes:
        return self.tagger.heads[head].decode(*self._attributes, self._line)

    def _decode_in(self, head: str, sentences: Integers) -> Bytes:
        line, (of_words, of_tokens) = Line.of(self.tokens, sentences), self._attributes
        # Much of the work is done once for each word, so the words of other sentences are left out.
        used = np.zeros(of_words.shape[1], bool)
        used[line.word] = True
        line = line._replace(word=(np.cumsum(used) - 1).take(line.word))
        return self.tagger.heads[head].decode(of_words.compress(used, axis=1), of_tokens, line)

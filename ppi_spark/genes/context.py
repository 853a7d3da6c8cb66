"""What the words of a whole text say: which species it is on, and which of some genes it describes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Floats, Integers, owners
from ppi_spark.genes.keys import Keys
from ppi_spark.genes.usage import Usage
from ppi_spark.kernels import Offsets, kernel
from ppi_spark.text.lexicon import Lexicon
from ppi_spark.text.rows import SparseRows
from ppi_spark.text.tokens import Numbers, Tokens, tokenise
from ppi_spark.text.vocabulary import Vocabulary, count_columns

_STEM_LETTERS = 6
_SHORTEST_WORD = 4
# In the names of thousands of genes, and in most abstracts.
_VAGUE = """
    protein proteins family member domain containing like homolog binding associated factor subunit type
    gene cell cells related with that alpha beta isoform putative probable
"""
_GRAFTS = """
    xenograft xenografts nude scid athymic implanted orthotopic subcutaneous lines invasion antitumor
    cancer cancers carcinoma glioma glioblastoma
"""
_MUTANTS = "knockout knockouts ko deficient null transgenic cre conditional lacking littermates embryos wt"


def word_keys(words: Lexicon) -> Keys:
    return (words.lower_hash >> np.uint64(2)).astype(np.int64)


def word_rows(tokens: Tokens, vocabulary: Keys, left_out: Flags | None = None) -> SparseRows:
    """For each text, how often it holds each word of a vocabulary."""
    columns = Vocabulary(vocabulary).find(word_keys(tokens.words))[tokens.word]
    if left_out is not None:
        columns[left_out] = -1
    return count_columns(columns, tokens.text_firsts, len(vocabulary))


class Signs(NamedTuple):
    """For each text, what its words say of its species without naming one."""

    human: Floats
    """The log odds that a gene in it is human."""
    mouse: Floats
    grafts: Floats
    """How much it speaks of tumours, which its mice may merely carry."""
    mutants: Floats
    """How much it speaks of changed genes, which would be the mice's own."""

    @classmethod
    def of(cls, tokens: Tokens, usage: Usage, in_body: Flags) -> "Signs":
        """The weights are those of abstracts, so the body of an article is not read."""
        rows = word_rows(tokens, usage.topic_words, in_body)
        text, strength = owners(rows.offsets), np.log1p(rows.values)
        topics = [
            np.bincount(text, weights[rows.columns] * strength, rows.height) + weights[-1]
            for weights in usage.topic_weights.T
        ]
        places = (tokens.where(tokens.words.among(words)) for words in (_GRAFTS, _MUTANTS))
        counts = [np.bincount(tokens.text_of[some], ~in_body[some], rows.height) for some in places]
        return cls(*topics, *np.log1p(counts))


def shared_words(tokens: Tokens, text: Integers, about: pa.ChunkedArray, gene: Integers) -> Integers:
    """How many words of each gene's full names its text holds. The rows are in the order of the texts."""
    genes, row = np.unique(gene, return_inverse=True)
    names = tokenise(about.take(genes), split_sentences=False)
    stems = pa.array(tokens.words.stem_start_hash(_STEM_LETTERS)).dictionary_encode()
    of_word = pc.index_in(names.words.stem_start_hash(_STEM_LETTERS), stems.dictionary)
    is_telling = ~names.words.among(_VAGUE) & (
        np.diff(names.words.offsets) + names.words.has_capital >= _SHORTEST_WORD
    )
    of_word = np.where(is_telling, of_word.fill_null(-1), -1).astype(np.int32)
    return _count_shared(
        stems.indices.to_numpy()[tokens.word],
        tokens.text_firsts,
        of_word[names.word],
        names.text_firsts,
        text.astype(np.int64),
        row,
        len(stems.dictionary),
    )


@kernel
def _count_shared(
    stem: Numbers,
    firsts: Offsets,
    name_stem: Numbers,
    name_firsts: Offsets,
    text: Offsets,
    gene: Offsets,
    stems: int,
) -> Numbers:
    last_text, last_row = np.full(stems, -1, np.int32), np.full(stems, -1, np.int32)
    counts = np.zeros(len(text), np.int32)
    for row in range(len(text)):
        if row == 0 or text[row] != text[row - 1]:
            for token in range(firsts[text[row]], firsts[text[row] + 1]):
                last_text[stem[token]] = text[row]
        for token in range(name_firsts[gene[row]], name_firsts[gene[row] + 1]):
            word = name_stem[token]
            if word >= 0 and last_text[word] == text[row] and last_row[word] != row:
                last_row[word] = row
                counts[row] += 1
    return counts

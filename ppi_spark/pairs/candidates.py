"""Pairs of mentions that share a sentence, from running text or from a pair corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, offsets_of, owners, ranges
from ppi_spark.formats.corpora.pair_corpus import CharacterRange, Entity, PairCorpus, Sentence
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.references import pronouns, self_binding
from ppi_spark.tagging.tagger import Tagged, Tagger
from ppi_spark.text.lexicon import Lexicon
from ppi_spark.text.tokens import Tokens, tokenise

MAX_SENTENCE_MENTIONS = 40
BATCH_PAIRS = 50_000
KINDS = ["protein", "family", "complex"]


class Mentions(NamedTuple):
    first: Integers
    stop: Integers
    """Tokens of the batch, end excluded."""
    entity: Integers
    """Equal for the mentions of one gene in one text."""
    kind: Integers
    """A place in KINDS."""
    row: Integers
    """The mention's row among the gene mentions. A pronoun has that of the name which it stands for."""
    is_pronoun: Flags

    @classmethod
    def of_spans(cls, first: Integers, stop: Integers, entity: Integers) -> "Mentions":
        return cls(
            first, stop, entity, np.zeros(len(first), int), np.arange(len(first)), np.zeros(len(first), bool)
        )

    @classmethod
    def of_genes(cls, genes: pa.Table) -> "Mentions":
        """From the table that `GeneIndex.mentions` gives."""
        spans = cls.of_spans(*(genes[name].to_numpy() for name in ("first_token", "end_token", "entity")))
        return spans._replace(kind=pc.index_in(genes["kind"], pa.array(KINDS)).to_numpy())

    def with_pronouns(self, tokens: Tokens) -> "Mentions":
        first, stop, meant = pronouns(tokens, self.first, self.stop, self.entity)
        more = Mentions(first, stop, self.entity[meant], self.kind[meant], meant, np.ones(len(meant), bool))
        places = np.searchsorted(self.first, first)
        return Mentions(*(np.insert(own, places, added) for own, added in zip(self, more, strict=True)))


@dataclass(frozen=True)
class Candidates:
    """Pairs in the order of their sentences. Mention `a` starts no later than mention `b`."""

    tagged: Tagged
    mentions: Mentions
    a: Integers
    b: Integers

    def __len__(self) -> int:
        return len(self.a)

    def only(self, pairs: Integers | Flags) -> "Candidates":
        return replace(self, a=self.a[pairs], b=self.b[pairs])


def text_candidates(
    tagged: Tagged, mentions: Mentions, tally: Tally, implied: bool = True, sentences: Flags | None = None
) -> Iterator[Candidates]:
    """Every two mentions of different genes in a sentence, in batches of whole sentences.

    The mentions are in the order of the text. `implied` adds homodimers, and pairs with a pronoun.
    `sentences` says which are worth reading, besides those with a homodimer.
    """
    tokens = tagged.tokens
    if implied:
        mentions = mentions.with_pronouns(tokens)
    binds_itself = np.zeros(len(mentions.first), bool)
    if implied:
        binds_itself[self_binding(tokens, mentions.first, mentions.stop)] = True
    sizes = np.bincount(tokens.sentence_of[mentions.first], minlength=len(tokens.sentence_offsets) - 1)
    firsts = offsets_of(sizes)
    crowded = sizes > MAX_SENTENCE_MENTIONS
    tally[f"sentences skipped for having over {MAX_SENTENCE_MENTIONS} gene mentions"] += int(crowded.sum())
    readable = (sizes > 1) if sentences is None else (sizes > 1) & sentences
    kept = np.flatnonzero(~crowded & (readable | tokens.sentences_with(mentions.first[binds_itself])))
    batch_of = np.cumsum(sizes[kept] * (sizes[kept] - 1) // 2) // BATCH_PAIRS
    for batch in np.split(kept, np.flatnonzero(np.diff(batch_of)) + 1):
        a, b = _combinations(firsts[batch], sizes[batch])
        paired = np.where(a == b, binds_itself[a], mentions.entity[a] != mentions.entity[b])
        if paired.any():
            yield Candidates(tagged, mentions, a[paired], b[paired])


def numbered(high: Integers, low: Integers) -> Integers:
    """Small numbers for the distinct combinations of two arrays."""
    return np.unique((high.astype(np.int64) << 32) + low, return_inverse=True)[1]


def numbered_unordered(one: Integers, other: Integers) -> Integers:
    """The same, whichever of the two comes first."""
    return numbered(np.minimum(one, other), np.maximum(one, other))


def _combinations(firsts: Integers, sizes: Integers) -> tuple[Integers, Integers]:
    members, sentence = ranges(firsts, firsts + sizes)
    b, member = ranges(members, (firsts + sizes)[sentence])
    return members[member], b


def corpus_candidates(corpus: PairCorpus, tagger: Tagger) -> Candidates:
    """Every pair of a corpus, in its order. Each sentence is one text, and each entity one mention."""
    sentences = corpus.sentences
    tokens = tokenise(pa.array([sentence.text for sentence in sentences], pa.string()), split_sentences=False)
    entities = [(entity, sentence) for sentence in sentences for entity in sentence.entities]
    entity_offsets = offsets_of(np.array([len(sentence.entities) for sentence in sentences]))
    text = owners(entity_offsets)
    start, end = np.array([_own_part(*one) for one in entities], np.int64).reshape(-1, 2).T
    first, stop = tokens.covering(text, start, end)

    names = Lexicon.of("".join(filter(str.isalnum, entity.text)) for entity, _ in entities).lower_hash
    mentions = Mentions.of_spans(first, stop, numbered(text, np.unique(names, return_inverse=True)[1]))

    pairs = [
        (base + pair.a, base + pair.b)
        for base, sentence in zip(entity_offsets, sentences, strict=False)
        for pair in sentence.pairs
    ]
    one, other = np.array(pairs, np.int64).reshape(-1, 2).T
    place = (start << 32) + end
    swap = place[one] > place[other]
    return Candidates(tagger.tag(tokens), mentions, np.where(swap, other, one), np.where(swap, one, other))


def _own_part(entity: Entity, sentence: Sentence) -> CharacterRange:
    """The part that stands for an entity: `muscle` in "muscle and brain actin", which share `actin`."""

    def sharers(part: CharacterRange) -> int:
        return sum(
            start < part[1] and part[0] < end for other in sentence.entities for start, end in other.parts
        )

    written = [part for part in entity.parts if sentence.text[slice(*part)].strip()]
    return written[0] if len(written) == 1 else min(reversed(written), key=sharers)

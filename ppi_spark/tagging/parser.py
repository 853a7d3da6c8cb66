"""A greedy dependency parser: one pass finds each word's head, and a second names the relations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppi_spark.arrays import Flags, Integers, ranges
from ppi_spark.kernels import Bytes, Offsets, lean_kernel
from ppi_spark.tagging.annotator import Annotator
from ppi_spark.tagging.labels import POS_TAGS
from ppi_spark.tagging.moves import GAPS, PLACES, find_heads
from ppi_spark.tagging.node_templates import AFTER_PHRASE, PHRASE_WORD, TAG, WORD, Hashes32, NodeTemplates
from ppi_spark.tagging.weights import WordTable, weight_of
from ppi_spark.text.tokens import Numbers, Tokens
from ppi_spark.vectors.instructions import lowest_bit
from ppi_spark.vectors.lanes import FixedWidthMatrix, above, add, as_rows, highest, load

RELATIONS = (
    *("dep", "part", "root", "punct", "nsubj", "nsubjpass", "csubj", "dobj", "attr", "acomp", "oprd", "expl"),
    *("prep", "agent", "pobj", "pcomp", "prt", "ccomp", "xcomp", "advcl", "acl", "relcl", "mark"),
    *("aux", "auxpass", "neg", "advmod", "npadvmod", "conj", "cc", "preconj", "appos", "parataxis", "meta"),
    *("det", "poss", "amod", "compound", "nmod", "nummod"),
)
"""Stanford-style relations as CRAFT has them, and `part` for a piece of a mention or a word."""

ARC_PLACES = ("node", "head", "grand", "left", "right", "before", "after", "before_head", "head_left")
"""A node, its head, the head's head, its outermost children, and their neighbours."""
ARC_NUMBERS = ("gap", "side")

# So many sentences' features stay in the core's cache.
_SENTENCES_AT_A_TIME = 64
# Where the scores of a node with a head start, and those of a root: a root is `root`, and nothing else is.
_ONLY_ROOT = as_rows(np.outer([-1, 1], np.array(RELATIONS) == "root").astype(np.int16) << 14)
_MENTION_WORD = 1
_NOUN = POS_TAGS.index("NN")
_IN_PHRASE = np.isin(POS_TAGS, ("DT", "PRP$", "JJ", "JJR", "JJS", "CD", "HYPH", "NN", "NNS", "NNP", "FW"))


@dataclass(frozen=True)
class Parse:
    """An entry for each token of the batch. A mention's tokens hang from its last one, as `part`."""

    head: Numbers
    """A token number. It is -1 at a root, and in sentences that were not parsed."""
    relation: Bytes
    """A place in RELATIONS."""


@dataclass(frozen=True)
class Nodes:
    """Some sentences, with each mention as one noun."""

    token: Offsets
    """Each node's token: for a mention, its last."""
    parts: Offsets
    """The other tokens of mentions."""
    offsets: Offsets
    columns: Hashes32
    """A row for each node, and a last row of zeros."""

    @classmethod
    def of(cls, tokens: Tokens, pos: Bytes, sentences: Integers, first: Integers, stop: Integers) -> "Nodes":
        wanted = np.zeros(len(tokens.sentence_offsets) - 1, bool)
        wanted[sentences] = True
        starts, stops = tokens.sentence_offsets[:-1][wanted], tokens.sentence_offsets[1:][wanted]
        in_mention, goes_on = np.zeros((2, len(tokens)), bool)
        in_mention[ranges(first, stop)[0]] = True
        goes_on[ranges(first, np.maximum(stop - 1, first))[0]] = True
        goes_on[stops - 1] = False
        every = ranges(starts, stops)[0]
        token = every[~goes_on[every]]
        offsets = np.append(np.searchsorted(token, starts), len(token))

        columns = np.zeros((len(token) + 1, 4), np.uint32)
        columns[:-1, WORD] = np.where(
            in_mention[token], _MENTION_WORD, tokens.words.stem_hash[tokens.word[token]]
        )
        columns[:-1, TAG] = 1 + np.where(in_mention[token], _NOUN, pos[token])
        _mark_phrases(columns, offsets, _IN_PHRASE)
        return cls(token, every[goes_on[every]], offsets, columns)


class Parser(Annotator):
    KIND, FORMAT_VERSION = "parser", 1

    @property
    def training_documents(self) -> Offsets:
        return self.folder.arrays["documents"]

    def parse(
        self, tokens: Tokens, pos: Bytes, sentences: Integers, first: Integers, stop: Integers
    ) -> Parse:
        """Parse some sentences, reading the tokens from each `first` to its `stop` as one noun.

        Mentions may come in any order. Those that overlap become one.
        """
        nodes = Nodes.of(tokens, pos, sentences, first, stop)
        heads = find_heads(nodes.columns, nodes.offsets, self._move_templates, self.folder.arrays["moves"])
        head, relation = np.full(len(tokens), -1, np.int32), np.zeros(len(tokens), np.uint8)
        head[nodes.token] = np.where(heads < 0, -1, nodes.token[heads])
        relation[nodes.token] = self._name_relations(nodes, heads)
        head[nodes.parts] = nodes.token[np.searchsorted(nodes.token, nodes.parts)]
        relation[nodes.parts] = RELATIONS.index("part")
        return Parse(head, relation)

    def _name_relations(self, nodes: Nodes, heads: Numbers) -> np.ndarray:
        relations, weights = np.empty(len(heads), np.uint8), as_rows(self._relations.rows)
        for part, keys in arc_keys(nodes, heads, self._arc_templates):
            features = self._relations.find(keys.astype(np.int64))
            _best_relations(features, weights, _ONLY_ROOT, heads[part], relations[part])
        return relations

    @cached_property
    def _move_templates(self) -> NodeTemplates:
        return NodeTemplates.parse(self.folder.info["move_templates"], PLACES, GAPS)

    @cached_property
    def _arc_templates(self) -> NodeTemplates:
        return NodeTemplates.parse(self.folder.info["arc_templates"], ARC_PLACES, ARC_NUMBERS)

    @cached_property
    def _relations(self) -> WordTable:
        return WordTable.from_arrays(self.folder.arrays, "relations")


@lean_kernel
def _best_relations(
    features: Numbers, weights: FixedWidthMatrix, priors: FixedWidthMatrix, heads: Numbers, relations: Bytes
) -> None:
    for node in range(len(heads)):
        total = load(priors, heads[node] < 0)
        for template in range(len(features)):
            total = add(total, weight_of(weights, features[template, node]))
        relations[node] = lowest_bit(above(total, highest(total) - 1))


@lean_kernel
def _mark_phrases(nodes: Hashes32, offsets: Offsets, in_phrase: Flags) -> None:
    """Looking past a noun phrase stands in for the search that a greedy parser lacks."""
    for sentence in range(len(offsets) - 1):
        following = np.uint32(0)
        for node in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            if following and in_phrase[nodes[node, TAG] - 1] and in_phrase[following - 1]:
                nodes[node, PHRASE_WORD] = nodes[node + 1, PHRASE_WORD]
                nodes[node, AFTER_PHRASE] = nodes[node + 1, AFTER_PHRASE]
            else:
                nodes[node, PHRASE_WORD], nodes[node, AFTER_PHRASE] = nodes[node, WORD], following
            following = nodes[node, TAG]


def arc_keys(nodes: Nodes, heads: Numbers, templates: NodeTemplates) -> Iterator[tuple[slice, Hashes32]]:
    """Some nodes at a time, with the features of their arcs: a row a template, a column a node."""
    for start in range(0, len(nodes.offsets) - 1, _SENTENCES_AT_A_TIME):
        offsets = nodes.offsets[start : start + _SENTENCES_AT_A_TIME + 1]
        part = slice(offsets[0], offsets[-1])
        places = np.full((len(ARC_PLACES), len(heads[part])), -1, np.int32)
        numbers = np.empty((len(ARC_NUMBERS), len(heads[part])), np.uint32)
        _locate_arcs(offsets, heads, places, numbers)
        yield part, templates.keys(nodes.columns, places, numbers)


@lean_kernel
def _locate_arcs(offsets: Offsets, heads: Numbers, places: Numbers, numbers: Hashes32) -> None:
    """Fill in a column of ARC_PLACES and of ARC_NUMBERS for each node of some sentences."""
    start = offsets[0]
    own, head_of, grand, left, right = places[0], places[1], places[2], places[3], places[4]
    before, after, before_head, head_left = places[5], places[6], places[7], places[8]
    for node in range(start, offsets[-1]):
        if heads[node] > node and left[heads[node] - start] < 0:
            left[heads[node] - start] = node
        elif 0 <= heads[node] < node:
            right[heads[node] - start] = node
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        for node in range(first, stop):
            at, head = node - start, heads[node]
            own[at], head_of[at] = node, head
            before[at] = node - 1 if node > first else -1
            after[at] = node + 1 if node + 1 < stop else -1
            numbers[0, at], numbers[1, at] = 4, head > node
            if head >= 0:
                grand[at], head_left[at] = heads[head], left[head - start]
                before_head[at] = head - 1 if head > first else -1
                numbers[0, at] = 4 + max(-4, min(node - head, 4))

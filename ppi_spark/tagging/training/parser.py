"""Train the parser on a treebank, with our own tokens, predicted tags and gene mentions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.tagged_text import TaggedText
from ppi_spark.formats.documents import Tally
from ppi_spark.kernels import Bytes, kernel
from ppi_spark.model_folder import ModelFolder
from ppi_spark.progress import track
from ppi_spark.tagging.moves import (
    CHECK,
    DEPTH,
    FRONT,
    GAPS,
    LEFT_ARC,
    PLACES,
    RIGHT_ARC,
    SHIFT,
    Forest,
    States,
    is_legal,
    likeliest_moves,
    unfinished_states,
)
from ppi_spark.tagging.node_templates import Hashes32, NodeTemplates
from ppi_spark.tagging.parser import ARC_NUMBERS, ARC_PLACES, RELATIONS, Nodes, Parser, arc_keys
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.training.crf import LabelSets, Schedule
from ppi_spark.tagging.training.fitting import fit_classifier
from ppi_spark.tagging.training.heads import template_names
from ppi_spark.tagging.training.projection import Projection
from ppi_spark.tagging.weights import WordTable
from ppi_spark.text.tokens import Numbers

MAX_TREE_TOKENS = 2000
"""The oracle's work grows with the square of a sentence's length."""

_MOVE_TEMPLATES = """
    s0.w, s1.w, b0.w, b1.w, s0.w s0.t, s1.w s1.t, b0.w b0.t, b1.w b1.t, s0.t b0.t, s1.t s0.t,
    s0.w b0.w, s1.w s0.w, s0.w s0.t b0.t, s0.t b0.w b0.t, s1.w s1.t s0.t, s1.t s0.w s0.t, b0.w b1.w,
    s1.t s0.t b0.t, s0.t b0.t b1.t, b0.t b1.t b2.t, s2.t s1.t s0.t, s1.t s0.t b0.w, s1.t s0.w b0.t,
    s1.w s0.t b0.t, s1.w s0.t b0.w, s2.w s0.t b0.w, s0.t b0.w b1.t, s0.w b0.t b1.t, s0.t b0.t b1.w,
    s2.t s1.t s0.t b0.t, s1.t s0.t b0.t b1.t, s0.t b0.t b1.t b2.t, s3.t s2.t s1.t s0.t,
    s0.t s0l.t b0.t, s0.t s0r.t b0.t, s0.t b0.t b0l.t, s0.t s0l.t s0l2.t, s0.t s0r.t s0r2.t b0.t,
    s0.t b0.t b0l.t b0l2.t, s1.t s1r.t s0.t, s1.t s1l.t s0.t, s1.t s0.t s0l.t, s1.t s0.t s0r.t,
    s1.t s1r.t s0.t b0.t, s0.t s0l.w b0.t, s0.t s0r.w b0.w, s0.t b0.t b0l.w, s0.w s0r.w, s1.t s1r.w s0.w,
    s0.t b0.t gap, s0.w gap, s0.t b0.w gap, s1.t s0.t stack_gap, s1.t s0.t b0.t stack_gap,
    s0.t b0.t b0.after, s1.t s0.t b0.t b0.after, s0.t b0.w b1.t b1.after, s1.t s0.t b0.t b1.after,
    s0.w b0.phrase, s0.w b0.w b1.phrase, s0.t b0.w b1.phrase, s0.t s0l.t b0.w b1.t
"""
_ARC_TEMPLATES = """
    node.w side, node.t head.t gap, node.w head.t side, node.t head.w side, node.t head.t grand.t side,
    node.t left.w side, node.t left.t right.t side, node.t before.w side, node.t after.w side,
    node.t head.t before.t after.t, node.t head.t before_head.w side, node.t head.t head_left.t side,
    node.t head.t left.t side, node.w node.t head.w
"""
_TABLE_ROWS = 1 << 18
_MOVE_FEATURES = 150_000
_ARC_FEATURES = 12_000
_ROUNDS = 2
_SCHEDULE = Schedule(epochs=6, dropout=0.2)


@dataclass(frozen=True)
class Treebank:
    """A corpus's trees on the parser's nodes."""

    nodes: Nodes
    heads: Numbers
    relations: Bytes

    @classmethod
    def of(cls, projection: Projection, pos: Bytes, first: Numbers, stop: Numbers) -> "Treebank":
        """Where a node holds several of the corpus's words, it takes the arc of the highest."""
        tokens, passages = projection.tokens, projection.corpus.passages
        nodes = Nodes.of(tokens, pos, np.arange(len(tokens.sentence_offsets) - 1), first, stop)
        arcs = [arc for passage in passages for arc in passage.arcs]
        local = np.array([arc.head for arc in arcs])
        word_head = np.where(local < 0, -1, np.searchsorted(projection.text, projection.text) + local)
        numbers = {name: number for number, name in enumerate(RELATIONS)}
        word_relation = np.array([numbers.get(arc.relation.lower(), 0) for arc in arcs])
        word_node = np.searchsorted(nodes.token, projection.main_tokens)

        # A node with no word of its own is a piece of the word that it lies in.
        lies_in = np.searchsorted(projection.covered[1], nodes.token, "right")
        heads = word_node.take(lies_in, mode="clip").astype(np.int32)
        relations = np.full(len(heads), RELATIONS.index("part"), np.uint8)
        deepest_first = np.argsort(-_depths(word_head), kind="stable")
        heads[word_node[deepest_first]] = np.where(word_head < 0, -1, word_node[word_head])[deepest_first]
        relations[word_node[deepest_first]] = word_relation[deepest_first]
        return cls(nodes, heads, relations)


def _depths(heads: np.ndarray) -> np.ndarray:
    depths, above = (heads >= 0).astype(np.int64), heads
    for _ in range(len(heads).bit_length()):
        depths, above = depths + np.where(above < 0, 0, depths[above]), np.where(above < 0, -1, above[above])
    return depths


def train_parser(treebanks: Sequence[TaggedText], tagger: Tagger, tally: Tally, seed: int = 0) -> Parser:
    """Learn the best moves from the states of a perfect parse, then from those of our own too."""
    move_names, arc_names = template_names(_MOVE_TEMPLATES), template_names(_ARC_TEMPLATES)
    move_templates = NodeTemplates.parse(move_names, PLACES, GAPS)
    arc_templates = NodeTemplates.parse(arc_names, ARC_PLACES, ARC_NUMBERS)
    banks = []
    for corpus in treebanks:
        if not corpus.is_treebank:
            raise InputError(f"{corpus.name} is not a treebank in CoNLL-U format")
        relations = [arc.relation.lower() for passage in corpus.passages for arc in passage.arcs]
        tally["arcs learned from"] += len(relations)
        tally["arcs whose relation is learned as `dep`"] += sum(name not in RELATIONS for name in relations)
        projection = Projection.of(corpus)
        if np.diff(projection.tokens.sentence_offsets).max() > MAX_TREE_TOKENS:
            raise InputError(
                f"{corpus.name}: has a sentence that is over the limit of {MAX_TREE_TOKENS:,} tokens"
            )
        tagged = tagger.tag(projection.tokens)
        banks.append(Treebank.of(projection, tagged.pos, tagged.genes.first, tagged.genes.stop))

    table, states = np.zeros((_TABLE_ROWS, CHECK + 1), np.int8), []
    for round_ in track(list(range(_ROUNDS)), "Training"):
        states += [_visited_states(trees, move_templates, table if round_ else None) for trees in banks]
        keys, allowed = map(np.concatenate, zip(*states, strict=True))
        table = _as_table(fit_classifier(keys, allowed, CHECK, _MOVE_FEATURES, _SCHEDULE, seed))

    keys = np.concatenate([part.T for t in banks for _, part in arc_keys(t.nodes, t.heads, arc_templates)])
    allowed = 1 << np.concatenate([trees.relations for trees in banks]).astype(np.int64)
    namer = fit_classifier(keys, allowed, len(RELATIONS), _ARC_FEATURES, _SCHEDULE, seed)
    info = {
        "corpora": [{"name": corpus.name, "sha256": corpus.sha256} for corpus in treebanks],
        "tagger": tagger.fingerprint,
        "seed": seed,
        "move_templates": move_names,
        "arc_templates": arc_names,
    }
    documents = np.unique([document for corpus in treebanks for document in corpus.documents])
    arrays = {"moves": table, "documents": documents, **namer.to_arrays("relations")}
    return Parser(ModelFolder.build(Parser.KIND, Parser.FORMAT_VERSION, info, arrays))


def _as_table(weights: WordTable) -> NDArray[np.int8]:
    """One row a feature, found with no probing. Of two that want a row, the commoner gets it."""
    keys, rows = weights.keys[::-1], weights.rows[-2::-1]
    table = np.zeros((_TABLE_ROWS, CHECK + 1), np.int8)
    table[keys >> 8 & _TABLE_ROWS - 1] = np.column_stack([rows, keys.astype(np.int8)])
    return table


def _visited_states(
    trees: Treebank, templates: NodeTemplates, table: NDArray[np.int8] | None
) -> tuple[Hashes32, LabelSets]:
    """Parse by a table's moves, or else by the best ones, and list each state's features and best moves."""
    forest = Forest.over(trees.nodes.columns)
    keys = np.empty((2 * len(trees.heads), len(templates.parts)), np.uint32)
    allowed = np.empty(len(keys), np.int64)
    for states in unfinished_states(trees.nodes.offsets):
        # Each node behind the front has been shifted, and each that is no longer on the stack attached.
        step = 2 * states[:, FRONT] - states[:, DEPTH]
        features, best = forest.features(states, templates), best_moves(states, forest.stack, trees.heads)
        keys[step], allowed[step] = features.T, np.where(states[:, DEPTH] > 0, best, 0)
        if table is None:
            arcs = [LEFT_ARC, RIGHT_ARC]
            moves = np.select([best >> arc & 1 > 0 for arc in arcs], arcs, SHIFT).astype(np.uint8)
        else:
            moves = likeliest_moves(states, features, table)
        forest.advance(states, moves)
    # With an empty stack there is no choice to learn.
    return keys[allowed > 0], allowed[allowed > 0]


@kernel
def best_moves(states: States, stack: Numbers, heads: Numbers) -> LabelSets:
    """The dynamic oracle: for each state, a bit for each legal move that loses the fewest true arcs."""
    best = np.zeros(len(states), np.int64)
    for state in range(len(states)):
        first, stop, depth, front = states[state]
        held = stack[first : first + depth]
        lost_by_shift = lost_by_left = lost_by_right = 0
        if depth:
            waiting_children = 0
            for node in range(front, stop):
                waiting_children += heads[node] == held[-1]
            for place in range(depth if front < stop else 0):
                lost_by_shift += heads[held[place]] == front
                lost_by_shift += place < depth - 1 and heads[front] == held[place]
            head = stop if heads[held[-1]] < 0 else heads[held[-1]]
            lost_by_left = waiting_children + (head > front or (depth > 1 and head == held[-2]))
            lost_by_right = waiting_children + (head >= front)
        fewest = stop - first + 2
        for move, lost in enumerate((lost_by_shift, lost_by_left, lost_by_right)):
            if is_legal(move, depth, stop - front) and lost <= fewest:
                best[state], fewest = (best[state] if lost == fewest else 0) | 1 << move, lost
    return best

"""The CRF's gradient and the decoder, against sums and searches over every path."""

import itertools

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppi_spark.errors import InputError
from ppi_spark.tagging.attributes import token_attributes, word_attributes
from ppi_spark.tagging.labels import Spans, span_transitions
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.templates import Line
from ppi_spark.tagging.training.crf import chain_gradient
from ppi_spark.tagging.training.tagger import feature_columns
from ppi_spark.tagging.weights import WordTable
from ppi_spark.text.tokens import tokenise

MADE_UP = [
    "Abc1 binds the Xyz-2 promoter in human T cells (Fig. 2).",
    "The qrs receptor (QR) and QR mRNA were not seen. Why?",
    "Alone",
]


def expected_counts(scores, transitions, paths):
    """How often each label and move occurs, on average over the paths by their odds."""
    start, places = scores.shape[1], np.arange(len(scores))
    labels, moves, total = np.zeros(scores.shape), np.zeros(transitions.shape), 0
    for path in paths:
        steps = (start, *path[:-1]), path
        odds = np.exp(scores[places, path].sum() + transitions[steps].sum())
        labels[places, path] += odds
        np.add.at(moves, steps, odds)
        total += odds
    return labels / total, moves / total


@given(st.integers(0, 1000), st.lists(st.integers(1, 7), min_size=1, max_size=4), st.sampled_from([0.0, 1.0]))
def test_gradient_matches_a_sum_over_all_paths(seed, allowed, margin):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(len(allowed), 3)).astype(np.float32)
    transitions = random.normal(size=(4, 3)).astype(np.float32)
    is_allowed = np.array(allowed)[:, None] >> np.arange(3) & 1
    right = expected_counts(scores, transitions, itertools.product(*map(np.flatnonzero, is_allowed)))
    boosted = scores + margin * (1 - is_allowed)
    every = expected_counts(boosted, transitions, itertools.product(range(3), repeat=len(allowed)))

    found = chain_gradient(scores, np.exp(transitions), np.array(allowed), margin)
    for gradient, of_right, of_every in zip(found, right, every, strict=True):
        np.testing.assert_allclose(gradient, of_right - of_every, atol=1e-4)


def plain_viterbi(scores, transitions):
    best, paths = transitions[-1] + scores[0], [[label] for label in range(scores.shape[1])]
    for row in scores[1:]:
        totals = best[:, None] + transitions[:-1]
        best, paths = totals.max(0) + row, [[*paths[at], label] for label, at in enumerate(totals.argmax(0))]
    return paths[best.argmax()]


@pytest.mark.parametrize("head", ["pos", "entities", "genes"])
def test_decoder_matches_plain_viterbi_over_the_training_features(head):
    tagger, tokens = Tagger.load(), tokenise(pa.array(MADE_UP * 200))
    chain, offsets = tagger.heads[head], tokens.sentence_offsets
    columns = feature_columns(chain.templates, tokens, tagger.classes)
    scores = sum(chain.weights[keys.astype(np.int64)].astype(np.int64) for keys in columns)
    sentences = np.split(scores, offsets[1:-1])
    expected = np.concatenate(
        [plain_viterbi(sentence, chain.transitions) for sentence in sentences[:4]] * 200
    )

    attributes = word_attributes(tokens.words, tagger.classes), token_attributes(tokens)
    assert chain.decode(*attributes, Line.of(tokens)).tolist() == expected.tolist()


def test_span_labels():
    legal = span_transitions(2)
    labels = np.array([4, 0, 5, 6, 7, 1, 3, 1, 2, 8], np.uint8)
    assert legal[labels[:8], labels[1:9]].all()
    assert not (legal[0, 2] or legal[1, 0] or legal[1, 7] or legal[-1, 3])
    spans = Spans.from_labels(labels)
    found = np.column_stack([spans.first, spans.stop, spans.type])
    assert found.tolist() == [[0, 1, 0], [2, 5, 1], [5, 7, 0], [7, 9, 0], [9, 10, 1]]


@pytest.mark.parametrize("size", [0, 1, 3, 6500])
def test_a_word_table_finds_what_a_dict_does(size):
    keys = np.random.default_rng(size).choice(1 << 32, 2 * size, replace=False)
    table, rows = (
        WordTable.build(keys[:size], np.ones(size)),
        {key: row for row, key in enumerate(keys[:size])},
    )
    sought = np.append(keys, 0)
    assert table.find(sought).tolist() == [rows.get(key, -1) for key in sought]


def test_a_word_table_with_a_key_twice_is_damaged():
    with pytest.raises(InputError, match="damaged"):
        WordTable.build(np.array([5, 5]), np.ones(2)).find(np.array([5]))

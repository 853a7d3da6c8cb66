"""LpGBoost against the paper's example, and against its equations worked slowly."""

from dataclasses import replace

import numpy as np
import pytest
from made_up_pairs import corpus_of, sentence

from ppi_spark.pairs.candidates import corpus_candidates
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.papers.frames import FEATURES, FRAME_TAGS, frames_of
from ppi_spark.papers.lead_matrix import (
    LeadMatrix,
    Leads,
    TagChain,
    chain_probabilities,
    clusters_of,
)
from ppi_spark.tagging.labels import POS_TAGS
from ppi_spark.tagging.tagger import Tagger

EXAMPLE = (
    "Activation of lacZ upon interaction of [p85] with [IR beta] ([delta C-43]) "
    "was 4-fold less as compared to [IR beta]"
)
EXAMPLE_TAGS = "NN IN NN IN NN IN NN IN NN ( NN ) VBD RB RB RB JJR IN VBN TO NN"
TABLE_6 = {
    "f1": "IN NN IN > NN IN TRIGGERPRI",
    "f2": "IN NN IN > NN IN TRIGGERPRI > PROTEINT IN TRIGGERPRI",
    "f3": "IN NN IN > NN IN TRIGGERPRI > PROTEINT IN TRIGGERPRI > PROTEINT VBD RB",
    "f4": "PROTEINT IN TRIGGERPRI > PROTEINT VBD RB",
    "f5": "NN IN TRIGGERPRI > PROTEINT IN TRIGGERPRI > PROTEINT VBD RB",
    "f6": "IN NN IN > NN IN TRIGGERPRI > PROTEINT IN TRIGGERPRI > PROTEINT VBD RB",
}


def outline_of(marked, tags):
    outline = Outline.of(corpus_candidates(corpus_of(sentence(marked)), Tagger.load()))
    assert len(outline) == len(tags.split())
    return replace(outline, pos=np.array([POS_TAGS.index(tag) for tag in tags.split()], np.uint8))


def spelt(frames):
    return " > ".join(" ".join(FRAME_TAGS[tag] for tag in frame) for frame in frames)


def test_the_papers_table_6():
    frames = frames_of(outline_of(EXAMPLE, EXAMPLE_TAGS))[0]
    assert {name: spelt(frames[sorted(part)]) for name, part in FEATURES.items()} == TABLE_6
    assert FEATURES["f6"] == FEATURES["f3"][::-1]


def test_width_stride_and_padding():
    frames = frames_of(outline_of("[Abc1] binds [Def2] .", "NN VBZ NN ."), width=4, stride=3)[0]
    assert spelt(frames).split(" > ") == [
        "PAD PAD PAD PAD",
        "PAD TRIGGERPRI VBZ PROTEINT",
        "VBZ TRIGGERPRI . PAD",
        ". PAD PAD PAD",
    ]


def test_the_invariant_is_equation_3():
    after = np.array([[0.1, 0.9], [0.6, 0.4]])
    p02 = 0.25 * 0.9
    p20 = p02 * 0.4
    found = TagChain(np.array([0.25, 0.75]), after).invariants(np.array([0, 1, 1]))
    assert found == pytest.approx(p20**2 + (p20 * p02) ** 2 / 2 + p02**2)


def test_a_cluster_does_not_creep_past_its_tolerance():
    assert clusters_of(np.array([1.016, 1.0, 5.0, 1.008]), 0.01).tolist() == [1, 0, 2, 0]


def test_chain_probabilities():
    rows = np.array([[1, 2], [1, 2], [1, 3], [4, 2]])
    assert chain_probabilities(rows) == pytest.approx([3 / 4 * 2 / 3, 3 / 4 * 2 / 3, 3 / 4 * 1 / 3, 1 / 4])


def test_a_pattern_of_both_classes_gets_their_mean():
    common, rare = np.full((4, 3), 1, np.uint8), np.full((4, 3), 2, np.uint8)
    frames = np.array([common, common, common, common, rare])
    matrix = LeadMatrix.fit(frames, np.array([True, False, False, False, False]))
    # Every width has the same share of each class's patterns, so each weighs a sixth.
    expected = np.array([(1 + 3 / 4) / 2, 1 / 4]) / 6
    np.testing.assert_allclose(matrix.features(np.array([common, rare])), np.tile(expected, (6, 1)).T)


@pytest.mark.parametrize("seed", range(3))
def test_the_indexes_match_as_a_scan_would(seed):
    random = np.random.default_rng(seed)
    known, asked = (random.integers(0, 4, (count, 2, 3)).astype(np.uint8) for count in (30, 200))
    invariants, asked_invariants = (random.uniform(1, 3, (len(frames), 2)) for frames in (known, asked))

    def scan(frames, own):
        nearest = np.abs(np.log(invariants / own)).sum(axis=1).argmin()
        if np.abs(1 - own / invariants[nearest]).mean() < 0.05:
            return nearest
        sharing = [row for row, other in enumerate(known) if (other == frames).all(axis=1).any()]
        apart = np.abs(np.log(invariants / own).sum(axis=1))
        return min(sharing, key=lambda row: ((known[row] != frames).sum(), apart[row]), default=np.nan)

    found = Leads(known, invariants, np.arange(30.0)).match(asked, asked_invariants)
    np.testing.assert_array_equal(found, list(map(scan, asked, asked_invariants)))
    assert 0 < np.isnan(found).sum() < len(found)

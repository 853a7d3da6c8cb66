"""Skeletons, template matching and KeyBT."""

import itertools
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from triage_corpus import labelled

from ppi_spark.arrays import offsets_of
from ppi_spark.tagging.labels import POS_TAGS, Spans
from ppi_spark.text.tokens import tokenise
from ppi_spark.triage.families.family import ArticleBatch
from ppi_spark.triage.families.keybt import propose_templates, strong_templates
from ppi_spark.triage.families.skeletons import ENTITY_NAMES, Skeletons, skeletons_of
from ppi_spark.triage.families.statistics import TermCounts
from ppi_spark.triage.families.templates import MOST_SKIPPED, TemplateMatcher
from ppi_spark.triage.training.examples import Corpus

WORDS = [*ENTITY_NAMES, "|", "bind", "to", "cell"]


def read(skeletons):
    return " ".join(skeletons.words.take(skeletons.elements).to_pylist())


def from_words(documents):
    ended = [[*document, "|"] for document in documents]
    elements = np.array([WORDS.index(word) for document in ended for word in document], np.int32)
    return Skeletons(elements, offsets_of(np.array(list(map(len, ended)), int)), pa.array(WORDS))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("P1 , P2 and P3 or P4 bind the P5", "PROTEIN bind PROTEIN |"),
        ("P1 ( a ( new ) P2 ) strongly binds P3 and cells", "PROTEIN bind PROTEIN and cell |"),
        ("P1 does not bind ( P2", "PROTEIN do | bind PROTEIN |"),
        ("and P1 ) | binds", "and PROTEIN bind |"),
    ],
)
def test_skeletons_with_their_tags_given(sentence, expected):
    words = sentence.split()
    tags = [{"the": "DT", "strongly": "RB", "not": "RB"}.get(word, "NN") for word in words]
    first = np.flatnonzero([word.startswith("P") for word in words]).astype(np.int32)
    spans = Spans(first, first + 1, np.zeros(len(first), np.uint8))
    tokens = tokenise(pa.array([sentence]), split_sentences=False)
    tagged = SimpleNamespace(
        tokens=tokens, pos_in=lambda _: np.uint8(list(map(POS_TAGS.index, tags))), entities=spans, genes=spans
    )
    assert read(skeletons_of(tagged)[0]) == expected


def test_the_method_s_example_from_raw_text():
    title = "We found that human RAD51 directly interacts with BRCA2 and p53 (Fig. 2)"
    skeletons = ArticleBatch(pa.table({"title": [title], "abstract": pa.nulls(1, pa.string())})).skeletons
    assert read(skeletons) == "we find that PROTEIN interact with PROTEIN |"


@given(st.lists(st.text("aP1 ()[].,-é\n", max_size=60), min_size=1, max_size=4))
def test_any_text_gives_skeletons_that_end_in_barriers(texts):
    skeletons = ArticleBatch(pa.table({"title": texts, "abstract": texts})).skeletons
    for document in range(len(texts)):
        assert read(skeletons.take(np.array([document])))[-1:] in ("", "|")


def plain_count(template, document):
    """At how many places a match ends."""
    ends = set()
    for places in itertools.combinations(range(len(document)), len(template)):
        close = all(after - before <= MOST_SKIPPED + 1 for before, after in itertools.pairwise(places))
        if (
            close
            and [document[at] for at in places] == template
            and "|" not in document[places[0] : places[-1]]
        ):
            ends.add(places[-1])
    return len(ends)


@given(
    st.lists(
        st.lists(st.sampled_from(["PROTEIN", "bind", "to"]), min_size=1, max_size=4),
        unique_by=tuple,
        max_size=25,
    ),
    st.lists(
        st.lists(st.sampled_from(["PROTEIN", "bind", "to"] * 2 + ["cell", "|"]), max_size=12), max_size=3
    ),
)
def test_one_pass_finds_what_trying_each_template_does(templates, documents):
    counts = TemplateMatcher([" ".join(template) for template in templates]).count(from_words(documents))
    assert counts.to_dense().tolist() == [[plain_count(one, own) for one in templates] for own in documents]


def test_stacked_skeletons_read_as_one_batch():
    documents, _ = labelled(12)
    parts = [ArticleBatch(part).skeletons for part in (documents[:5], documents[5:])]
    assert read(Skeletons.stack(parts)) == read(ArticleBatch(documents).skeletons)


def test_sentences_without_an_entity_are_not_needed_for_matching():
    documents, labels = labelled(300)
    articles = ArticleBatch(documents)
    templates = TemplateMatcher(propose_templates(articles.all_skeletons, labels).candidates)
    assert len(articles.skeletons.elements) < 0.8 * len(articles.all_skeletons.elements)
    counts, expected = (
        templates.count(own).to_dense() for own in (articles.skeletons, articles.all_skeletons)
    )
    assert expected.any() and (counts == expected).all()


def test_keybt_grows_templates_of_both_classes_from_keywords():
    documents, labels = labelled(300)
    keywords, candidates = propose_templates(Corpus(documents).tagged.skeletons, labels)
    assert {"interact", "serum"} <= set(keywords)
    assert {"PROTEIN interact with PROTEIN", "PROTEIN be measure"} <= set(candidates)
    for words in map(str.split, candidates):
        assert 2 <= len(words) <= 7
        assert set(words) & set(keywords) and set(words) & set(ENTITY_NAMES)


def test_growth_stops_when_the_score_stops_rising():
    candidates = ["PROTEIN bind", "DNA of", "RNA in", "PROTEIN bind to", "DNA of cell", "DNA of cell in"]
    matches = TermCounts(np.array([40.0, 2, 5, 30, 2, 0]), np.array([20.0, 50, 5, 1, 10, 9]), 100, 100)
    kept = [candidates[place] for place in strong_templates(candidates, matches)]
    assert kept == ["PROTEIN bind to", "PROTEIN bind", "DNA of"]

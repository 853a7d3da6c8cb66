"""The tokeniser, the sentence splitter and the lexicon. All sentences are made up."""

import itertools
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ppi_spark.text.lexicon import Lexicon, hash_words, stem_hashes
from ppi_spark.text.sentences import MAX_SENTENCE_CHARACTERS, MAX_SENTENCE_TOKENS
from ppi_spark.text.tokens import tokenise, tokenise_documents

REFERENCE = re.compile(
    r"[A-Za-z0-9](?:[A-Za-z0-9]|(?<=\d)\.(?=\d)|(?<=[A-Za-z])-(?=\d++(?!-\d)))*|\S",
)


def words_of(tokens):
    every = np.arange(len(tokens))
    return tokens.span_text(every, every + 1).to_pylist()


def sentences_of(tokens):
    return tokens.span_text(tokens.sentence_offsets[:-1], tokens.sentence_offsets[1:]).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p53 and IL-2 (P<0.05)", "p53 and IL-2 ( P < 0.05 )"),
        ("Bax/Bcl-2-dependent", "Bax / Bcl-2 - dependent"),
        ("NF-κB, Smad2/3 or Raf-14-3-3", "NF - κB , Smad2 / 3 or Raf - 14 - 3 - 3"),
        ("IL‐1β\u00a0and\u2009Kv1.3.", "IL‐1β and Kv1.3 ."),
    ],
)
def test_tokens_suit_biomedical_text(text, expected):
    assert words_of(tokenise(pa.array([text]))) == expected.split()


@pytest.mark.parametrize(
    "sentences",
    [
        ["It grew in E. coli (Fig. 2).", "p53 did not."],
        ["As Example et al. (2001) say, e.g. BRCA1 binds protein kinase C.", "Ras does not."],
        ["See Fig. 2 for A vs. B.", "Why?", "We asked (and failed. Twice) again."],
        ["It was given i.p. for days.", "c-Myc rose.", "1. Mice were fed."],
        ['They call it "done."', "Nobody agrees."],
    ],
)
def test_sentences(sentences):
    assert sentences_of(tokenise(pa.array([" ".join(sentences)]))) == sentences


def test_no_sentence_crosses_the_end_of_a_title():
    documents = pa.table({"title": ["On β cells", "", "Bare"], "abstract": ["they grow", "Only", None]})
    tokens = tokenise_documents(documents)
    assert sentences_of(tokens) == ["On β cells", "they grow", "Only", "Bare"]
    assert tokens.text_offsets.tolist() == [0, 2, 3, 4]


def test_texts_that_are_sentences_stay_whole():
    long = "a " * 1000
    tokens = tokenise(pa.array(["", "One here. Two here.", None, long, " "]), split_sentences=False)
    assert sentences_of(tokens) == ["One here. Two here.", long.strip()]
    assert tokens.text_offsets.tolist() == [0, 0, 1, 1, 2, 2]


def test_an_endless_sentence_is_cut():
    tokens = tokenise(pa.array(["( a " * MAX_SENTENCE_TOKENS]))
    assert np.diff(tokens.sentence_offsets).tolist() == [MAX_SENTENCE_TOKENS] * 2


def test_a_huge_word_or_gap_is_kept_out_of_the_sentences_around_it():
    word, gap = "x" * MAX_SENTENCE_CHARACTERS, " " * MAX_SENTENCE_CHARACTERS
    assert sentences_of(tokenise(pa.array([f"a b {word} c d{gap}e"]))) == ["a b", word, "c d", "e"]


@given(
    st.lists(st.lists(st.sampled_from(["?", ".", "a", "Fig", "cells", "The", " ", "(", ")"])).map("".join))
)
@example(["Fig", "? Cells grew"])
def test_sentences_do_not_depend_on_the_texts_around(texts):
    apart = [sentence for text in texts for sentence in sentences_of(tokenise(pa.array([text])))]
    assert sentences_of(tokenise(pa.array(texts, pa.string()))) == apart


def test_a_sharp_s_is_beta_unless_it_is_german():
    tokens = tokenise(pa.array(["in vitro", "ß-catenin GSK3ß Straße"]))
    assert tokens.words.cased.to_pylist()[2:] == ["beta", "-", "catenin", "GSK3beta", "Strasse"]


def test_greek_letters_equal_their_names():
    greek, spelt = (
        tokenise(pa.array([text])) for text in ("NF–κB IL-1β ΔN Müller", "NF-kappaB IL-1beta DeltaN Muller")
    )
    assert greek.words.cased.to_pylist() == spelt.words.cased.to_pylist()
    lower = hash_words(["nf", "-", "kappab", "il-1beta", "deltan", "muller"])
    assert greek.words.lower_hash.tolist() == lower.tolist()


@pytest.mark.parametrize(
    "forms",
    [
        "interact Interacts interacted interacting",
        "associate associates associated associating",
        "bind binds binding bound",
        "induce induces induced",
        "modify modifies modified modifying",
        "inhibit inhibits inhibited",
        "express expresses expressed",
        "complex complexes complexed",
        "require required",
        "map mapped",
        "be is were",
        "analysis",
        "p21s",
        "ras",
        "red",
    ],
)
def test_inflections_share_a_readable_stem(forms):
    words = forms.split()
    assert set(Lexicon.of(words).stems.to_pylist()) == {words[0]}
    assert set(stem_hashes(words)) == set(hash_words(words[:1]))


def test_character_spans_project_onto_tokens():
    tokens = tokenise(pa.array(["α b", "anti-p53 Abs bind"]))
    first, stop = tokens.covering(np.array([1, 1, 0]), np.array([5, 6, 1]), np.array([8, 11, 2]))
    assert tokens.span_text(first[:2], stop[:2]).to_pylist() == ["p53", "p53 Abs"]
    assert first[2] == stop[2]


@given(st.lists(st.text("aB12-.( )", max_size=30), max_size=4))
def test_tokens_match_a_regular_expression(texts):
    tokens = tokenise(pa.array(texts, pa.string()))
    assert words_of(tokens) == [word for text in texts for word in REFERENCE.findall(text)]


@given(st.lists(st.none() | st.text(max_size=40) | st.text('aZ.?( )"κ𝛽-1', max_size=40), max_size=5))
def test_offsets_are_exact_in_any_text(texts):
    tokens = tokenise(pa.array(["sliced off", *texts], pa.string())[1:])
    words = words_of(tokens)
    spans = zip(tokens.text_of, tokens.start, tokens.end, strict=True)
    assert [texts[text][start:end] for text, start, end in spans] == words
    assert tokens.words.stem_hash[tokens.word].tolist() == stem_hashes(words).tolist()
    for first, stop in itertools.pairwise(tokens.sentence_offsets):
        assert len(set(tokens.text_of[first:stop])) == 1


@pytest.mark.parametrize(
    ("text", "count"),
    [("We purified MDM2.BRCA1 binds it.", 2), ("We saw p.Arg72 and H2A.Bbd at www.NCBI.gov today.", 1)],
)
def test_a_stop_with_no_space_after_it_may_end_a_sentence(text, count):
    assert len(tokenise(pa.array([text])).sentence_offsets) - 1 == count


def test_a_text_in_which_no_word_comes_twice():
    words = [f"w{number}" for number in range(3000)]
    tokens = tokenise(pa.array([" ".join([*words, "w7"])]))
    assert tokens.words.cased.take(tokens.word).to_pylist() == [*words, "w7"]
    assert len(tokens.words) == len(words)


def test_every_span_is_covered_by_the_tokens_that_it_touches():
    tokens = tokenise(pa.array(["ab", "", "cd", "a bc, d  ef (g)", "h"]))
    spans = [(text, *ends) for text in range(5) for ends in itertools.combinations(range(17), 2)]
    for (text, start, end), first, stop in zip(spans, *tokens.covering(*np.array(spans).T), strict=True):
        touched = (tokens.text_of == text) & (tokens.end > start) & (tokens.start < end)
        assert list(range(first, stop)) == np.flatnonzero(touched).tolist()

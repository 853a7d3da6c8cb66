"""Normalising, strings, words, vocabularies and counting, each against a plain reference."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from triage_corpus import plain_normal, plain_terms

from ppi_spark.arrays import offsets_of
from ppi_spark.text.counting import GROUPS, DocumentCounter
from ppi_spark.text.lexicon import spell_spans
from ppi_spark.text.normalise import normalise, normalise_with_origins, normalised_chunks
from ppi_spark.text.rows import SparseRows, Terms, side_by_side
from ppi_spark.text.strings import spell_strings, string_keys
from ppi_spark.text.vocabulary import Vocabulary
from ppi_spark.text.words import word_keys, word_spans

TEXTS = st.lists(st.text("abZ09 .-\n\0εκΔµéß½ﬁ\u0301\u00ad中😀𝛽", max_size=40), max_size=6)
KEYS = st.integers(0, 40) | st.integers(0, 2**63 - 1)
DOCUMENTS = st.lists(st.lists(KEYS, max_size=30), max_size=8)


def arrow(texts):
    return pa.array(texts, pa.string())


def terms_of(documents):
    keys = np.array([key for document in documents for key in document], np.int64)
    return Terms(keys, offsets_of(np.array([len(document) for document in documents], np.int64)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NF-κB", "nf kappab"),
        ("NF-kappaB", "nf kappab"),
        ("  Ca²⁺/CaM (Müller's)!", "ca2 cam muller s"),
        ("Mu\u0308ller, Łódź", "muller lodz"),
        ("5 µM TGF-𝛽 ∆F508", "5 mum tgf beta deltaf508"),
        ("inter\u00adaction™ ﬁbre", "interaction fibre"),
        ("ß-catenin, TGF-ß, GSK3ß and Aß42", "beta catenin tgf beta gsk3beta and abeta42"),
        ("Größe, Straße", "grosse strasse"),
        ("中文", ""),
        (None, ""),
    ],
)
def test_normal_forms(text, expected):
    assert normalise(arrow([text])).to_arrow().to_pylist() == [expected]


@given(TEXTS)
def test_a_slice_normalises_as_each_character_folds(texts):
    normalised, origins = normalise_with_origins(arrow(["before", *texts])[1:])
    assert normalised.to_arrow().to_pylist() == [plain_normal(text) for text in texts]
    for text, start, end in zip(texts, normalised.offsets, normalised.offsets[1:], strict=False):
        for byte, origin in zip(normalised.data[start:end], origins[start:end], strict=True):
            assert chr(byte) in f" {plain_normal(text[origin])}{plain_normal('a' + text[origin])[1:]}"


def test_the_tables_hold_the_whole_spelling_of_every_latin_and_greek_letter():
    texts = [f"a{chr(point)}b" for point in (*range(0x530), *range(0x1D00, 0x2210))]
    assert normalise(arrow(texts)).to_arrow().to_pylist() == list(map(plain_normal, texts))


@given(st.lists(st.text(max_size=30), max_size=4))
def test_any_text_gives_only_the_alphabet(texts):
    for normal in normalise(arrow(texts)).to_arrow().to_pylist():
        assert normal == " ".join(normal.split())
        assert set(normal) <= set("abcdefghijklmnopqrstuvwxyz0123456789 ")


def test_chunks_cover_every_text_once():
    texts = arrow(["", "ε" * 100_000, None, *["a b"] * 50_000, ""])
    chunks = [chunk.to_arrow() for chunk in normalised_chunks(texts)]
    assert len(chunks) > 2
    assert pa.concat_arrays(chunks) == normalise(texts).to_arrow()


@given(TEXTS, st.integers(1, 12))
def test_strings_spell_back_and_sort_as_text(texts, length):
    texts = [*texts, "z" * 13]
    keys, offsets = string_keys(normalise(arrow(texts)), length)
    expected = [plain_terms(text, "strings", length) for text in texts]
    assert pa.LargeListArray.from_arrays(offsets, spell_strings(keys, length)).to_pylist() == expected
    assert spell_strings(np.sort(keys), length).to_pylist() == sorted(
        term for own in expected for term in own
    )


@given(TEXTS, st.sampled_from([(1, "unigrams"), (2, "bigrams")]))
def test_equal_words_and_no_others_share_a_key(texts, kind):
    normalised = normalise(arrow(texts))
    starts, ends, offsets = word_spans(normalised, kind[0])
    spelt = spell_spans(normalised.data, starts, ends)
    assert pa.LargeListArray.from_arrays(offsets, spelt).to_pylist() == [
        plain_terms(t, kind[1]) for t in texts
    ]
    keys, words = word_keys(normalised, kind[0]).keys.tolist(), spelt.to_pylist()
    assert len(set(keys)) == len(set(words)) == len(set(zip(keys, words, strict=True)))


@given(st.lists(KEYS, unique=True, max_size=60), DOCUMENTS)
def test_a_vocabulary_counts_its_own_terms(known, documents):
    documents = [*documents, known]
    counts = Vocabulary(np.array(known, np.int64)).count(terms_of(documents))
    assert counts.to_dense().tolist() == [[document.count(key) for key in known] for document in documents]


def test_a_term_repeated_past_the_counter_width_stays_one_column():
    counts = Vocabulary(np.array([5])).count(terms_of([[5] * 70_000 + [6] * 70_000]))
    assert (counts.columns.tolist(), counts.values.tolist()) == ([0], [65_535])


@given(DOCUMENTS, DOCUMENTS)
def test_the_counter_counts_documents_by_group(first, second):
    counter = DocumentCounter(500)
    for batches in ((first, second), (second,)):
        expected, arrived = Counter(), []
        for documents in batches:
            groups, terms = np.arange(len(documents), dtype=np.int8) % GROUPS, terms_of(documents)
            arrived += terms.keys[counter.add(terms, groups)].tolist()
            expected.update(
                (key, group) for own, group in zip(documents, groups, strict=True) for key in set(own)
            )
        [(keys, arrivals, counts)] = counter.drain()
        assert {(keys[term], group): counts[group, term] for group, term in np.argwhere(counts)} == expected
        assert [arrived[place] for place in arrivals] == keys.tolist()

        total = DocumentCounter(1000)
        assert [len(total.merge(keys, counts.copy())) for _ in range(2)] == [len(keys), 0]
        [merged] = total.drain()
        assert (merged.keys == keys[merged.arrivals]).all()
        assert (merged.counts == 2 * counts[:, merged.arrivals]).all()


def test_a_full_counter_refuses_more():
    with pytest.raises(ValueError, match="free slots"):
        DocumentCounter(3).add(terms_of([range(9)]), np.zeros(1, np.int8))


def test_sparse_rows_behave_as_matrices():
    rng = np.random.default_rng(0)
    left, right = (
        Vocabulary(np.arange(width)).count(terms_of([rng.integers(9, size=size) for size in (4, 0, 7)]))
        for width in (5, 8)
    )
    joined, dense = side_by_side([left, right]), np.hstack([left.to_dense(), right.to_dense()])
    weights = rng.random(13, np.float32)
    assert (joined.to_scipy().toarray() == dense).all()
    assert (joined.take([2, 1, 2]).with_columns([9, 0, 4]).to_dense() == dense[[2, 1, 2]][:, [9, 0, 4]]).all()
    assert (SparseRows.stack([joined, joined]).to_dense() == np.vstack([dense, dense])).all()
    assert joined.dot(weights) == pytest.approx(dense @ weights)
    assert joined.column_sums(np.array([0.5, 2, 0])) == pytest.approx([0.5, 2, 0] @ dense)

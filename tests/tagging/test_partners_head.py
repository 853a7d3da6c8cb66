"""The partners head: its corpora, its partial labels, and that other models do not depend on it."""

import hashlib
import json

import numpy as np
import pyarrow as pa
import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.tagged_text import Span, TaggedPassage, TaggedText, read_tagged_text
from ppi_spark.storage import Location
from ppi_spark.tagging.labels import COMPLEX, FAMILY, OTHER, OUTSIDE, PROTEIN, SINGLE
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.training.partners import allowed_partners, with_swapped_names
from ppi_spark.tagging.training.projection import Projection
from ppi_spark.text.tokens import tokenise


def corpus_of(text, *spans):
    return TaggedText("made up", "", [TaggedPassage(1, text, [Span(*span) for span in spans])], False, False)


def kinds_allowed(corpus):
    """For each token, the kinds that it may be in, with None for none."""
    return [
        {None if label == OUTSIDE else (label - 1) // SINGLE for label in range(17) if bits >> label & 1}
        for bits in allowed_partners(Projection.of(corpus), {PROTEIN, FAMILY, COMPLEX, OTHER})
    ]


def test_a_corpus_says_nothing_of_the_kinds_that_it_does_not_mark():
    assert kinds_allowed(corpus_of("Abc1 binds", (0, 4, "Protein"))) == [
        {PROTEIN},
        {None, FAMILY, COMPLEX, OTHER},
    ]
    nested = corpus_of(
        "Abc1-Xyz2 Ras", (0, 9, "Complex"), (0, 4, "Protein"), (5, 9, "Protein"), (10, 13, "Family")
    )
    assert kinds_allowed(nested) == [{PROTEIN}, {None, OTHER}, {PROTEIN}, {FAMILY}]


def test_a_swapped_name_keeps_the_other_spans_on_their_words():
    corpus = corpus_of("It is so. Here Abc1 binds Ras.", (15, 19, "Protein"), (26, 29, "Family"))
    passage = with_swapped_names(corpus, ["Frizzled"], 0).passages[0]
    assert passage.text == "Here Frizzled binds Ras."
    assert [passage.text[span.start : span.end] for span in passage.spans] == ["Frizzled", "Ras"]


def test_standoff_folders_and_lists_of_names_are_read(tmp_path):
    (tmp_path / "PMID-7.txt").write_text("Abc1 binds.")
    (tmp_path / "PMID-7.a1").write_text("T1\tProtein 0 4\tAbc1\r\n")
    assert read_tagged_text(Location.parse(tmp_path)).passages == [
        TaggedPassage(7, "Abc1 binds.", [Span(0, 4, "Protein")])
    ]
    (tmp_path / "a.jsonl").write_text(
        json.dumps({"text": "Ab Abc Ab", "entities": None, "entity_names": ["Ab"]})
    )
    assert [
        span.start for span in read_tagged_text(Location.parse(tmp_path / "a.jsonl")).passages[0].spans
    ] == [0, 7]
    (tmp_path / "PMID-7.a1").write_text("T1\tProtein 0 40\tAbc1\n")
    with pytest.raises(InputError, match=r"PMID-7\.a1, line 1"):
        read_tagged_text(Location.parse(tmp_path))


def test_the_heads_that_other_models_read_are_those_of_0_1_0():
    tagger = Tagger.load()
    arrays = [
        array for name, array in sorted(tagger.folder.arrays.items()) if not name.startswith("partners.")
    ]
    assert hashlib.sha256(b"".join(map(np.ndarray.tobytes, arrays))).hexdigest()[:16] == "c4c9d039033378a0"
    assert tagger.fingerprint == "4bd8a5f5c235e2f5"


@pytest.mark.parametrize(
    ("label", "kind", "keeps_fingerprint"), [("Complex", COMPLEX, True), ("Gene", PROTEIN, False)]
)
def test_a_users_own_names_become_the_partners(cli, tmp_path, label, kind, keeps_fingerprint):
    """With gene names alone the tagger has no partners head, just as those trained by 0.1.0."""
    records = [
        {"pmid": n, "text": f"We saw the thing w{n}q there.", "entities": [[17, 21, label]]}
        for n in range(10, 90)
    ]
    (tmp_path / "corpus").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "held").write_text("10\n11\n")
    shown = cli(
        "train", "tagger", tmp_path / "corpus", "--exclude", tmp_path / "held", "--out", tmp_path / "model"
    ).err
    assert "78  documents of corpus learned from" in shown
    tagger = Tagger.load(Location.parse(tmp_path / "model"))
    spans = tagger.tag(tokenise(pa.array(["We saw the thing w95q there."]))).partners
    assert (spans.first.tolist(), spans.type.tolist()) == ([4], [kind])
    assert (tagger.fingerprint == Tagger.load().fingerprint) == keeps_fingerprint

"""The shipped pair model and the rules around it. The sentences are made up."""

import pickle
import re
from collections import Counter
from itertools import accumulate, combinations

import networkx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_pairs import corpus_of, sentence

from ppi_spark.formats.corpora.pair_corpus import Entity, Pair, Sentence
from ppi_spark.formats.documents import as_documents, document_text
from ppi_spark.formats.interactions import CORPUS_INTERACTIONS, INTERACTIONS
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs import candidates
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.features.grams import View
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.pairs.syntax.scopes import negation_scope

NAMES = ("RAD51", "BRCA2", "p53", "Smad2/3", "NF-κB")
WORDS = [
    *NAMES,
    "binds",
    "not",
    "but",
    "and",
    "with",
    "was",
    "detected",
    "may",
    "called",
    "It",
    "dimer",
    *"(),./-;",
]


@pytest.fixture(scope="module")
def extractor():
    return Extractor.load(None, GeneIndex.load())


def articles(*texts):
    return as_documents(pa.table({"title": ["β-Sheets."] * len(texts), "abstract": texts}))


def scored(extractor, marked):
    rows = extractor.extract_corpus(corpus_of(sentence(marked)), Counter(), candidates=True).to_pylist()
    return {f"{row['a_text']}-{row['b_text']}": row for row in rows}


def test_pairs_come_with_their_evidence(extractor):
    documents = articles("Nothing here.", "Cells grew. RAD51 interacts with BRCA2 and p53.", None)
    found = extractor.extract(documents, Counter())
    assert found.schema == INTERACTIONS
    assert found.select(
        ["document", "a_name", "b_name", "interaction_word", "sentence_start"]
    ).to_pylist() == [
        {"document": 1, "a_name": "RAD51", "b_name": b, "interaction_word": "interacts", "sentence_start": 22}
        for b in ("BRCA2", "p53")
    ]
    assert extractor.extract(documents, Counter(), True)["interacts"].to_pylist() == [True, True, False]
    assert pickle.loads(pickle.dumps(extractor)).extract(documents, Counter()) == found


@pytest.mark.parametrize(
    ("marked", "interacting"),
    [
        ("The [Cdc37]-[Hsp90] complex is stable.", {"Cdc37-Hsp90"}),
        ("[CDK2] phosphorylates [RB1] in vitro.", {"CDK2-RB1"}),
        ("Serum levels of [IL-6], [TNF] and [leptin] were measured.", set()),
        ("[IL-6] increased the expression of [SOCS3].", set()),
        ("Serum [IL-6] levels were associated with [CRP] in patients.", set()),
        ("[MDM2] (also called [HDM2]) binds to [p53].", {"MDM2-p53", "HDM2-p53"}),
        ("The interaction of [Akt], also known as [PKB], was weak.", set()),
        ("A complex with [estrogen receptor] ([ER]) formed.", set()),
    ],
)
def test_what_interacts(extractor, marked, interacting):
    assert {name for name, row in scored(extractor, marked).items() if row["interacts"]} == interacting


@pytest.mark.parametrize(
    ("marked", "negated", "speculated"),
    [
        ("[A1] does not interact with [B2].", "A1-B2", ""),
        ("[A1] lacks the ability to bind [B2].", "A1-B2", ""),
        ("[A1] failed to bind [B2].", "A1-B2", ""),
        ("[A1] binds [B2] but not [C3].", "A1-C3 B2-C3", ""),
        ("[A1], but not [B2], binds [C3].", "A1-B2 B2-C3", ""),
        ("Neither [A1] nor [B2] bound to [C3].", "A1-B2 A1-C3 B2-C3", ""),
        ("No detectable interaction between [A1] and [B2] was found.", "A1-B2", ""),
        ("Binding of [A1] to [B2] was not observed.", "A1-B2", ""),
        ("[A1] was not found to bind [B2].", "A1-B2", ""),
        ("We could not detect binding of [A1] to [B2].", "A1-B2", ""),
        ("[A1] binds not only [B2] but also DNA.", "", ""),
        ("Heat did not affect the interaction of [A1] with [B2].", "", ""),
        ("Although it has no kinase domain, [A1] binds [B2].", "", ""),
        ("[A1] (but not a mutant) binds [B2].", "", ""),
        ("A mutant of [A1] that cannot bind [B2] is stable.", "", ""),
        ("It is not yet fully understood how [A1] binds [B2].", "", ""),
        ("Salt does not significantly perturb the binding of [A1] to [B2].", "", ""),
        ("[A1] does not bind [B2] in the absence of zinc.", "", ""),
        ("Heat was not detected by the [A1]-[B2] complex.", "", ""),
        ("[A1] loses its ability to bind [B2] in mitosis.", "", ""),
        ("No [A1]-[B2] interaction was seen.", "A1-B2", ""),
        ("Neither zinc nor the tail of [A1] was required for binding to [B2].", "", ""),
        ("[A1] binds neither [B2] nor zinc, which is required for growth.", "A1-B2", ""),
        ("[A1] may interact with [B2].", "", "A1-B2"),
        ("We asked whether [A1] binds [B2].", "", "A1-B2"),
        ("The binding of [A1] to [B2] remains unclear.", "", "A1-B2"),
        ("[A1] binds [B2], which may slow growth.", "", ""),
    ],
)
def test_negation_and_speculation(extractor, marked, negated, speculated):
    rows = scored(extractor, marked)
    assert [name for name, row in rows.items() if row["negated"]] == negated.split()
    assert [name for name, row in rows.items() if row["speculated"]] == speculated.split()


def claims(extractor, text):
    return extractor.keyed_pairs(articles(text), Counter()).to_pylist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Plasma FGF23 was associated with IL-18 in patients on dialysis.", ""),
        ("FOXP3 binds to the IL2RA promoter.", ""),
        ("IL-4 activates STAT6.", ""),
        ("EGF induces phosphorylation of ERK2.", ""),
        ("RAD27 interacts genetically with EXO1.", ""),
        ("PEX5 colocalized with PEX14.", ""),
        ("We asked whether SUFU binds GLI1.", ""),
        ("BIM and BID bind BCL2 and BAX, respectively.", "BIM-BCL2 BID-BAX"),
        ("SUFU binds GLI1, and KEAP1 binds CUL3.", "SUFU-GLI1 KEAP1-CUL3"),
        ("A two-hybrid screen using SUFU as bait identified GLI1.", "SUFU-GLI1"),
        ("The RAB5-binding protein EEA1 is abundant.", "RAB5-EEA1"),
        ("ELOB, ELOC and CUL2 form a complex.", "ELOB-ELOC ELOB-CUL2 ELOC-CUL2"),
        ("Unlike SUFU, KIF7 does not bind GLI1.", "SUFU-GLI1"),
        ("CDK6 does not phosphorylate RBL1 in the absence of cyclin D3.", "CDK6-RBL1"),
        ("Neither SUFU nor KIF7 was required for the interaction with GLI1.", ""),
        ("BRAF forms stable homodimers.", "BRAF-BRAF"),
        ("Self-association of BRAF is weak.", "BRAF-BRAF"),
        ("BRAF forms dimers with RAF1.", "BRAF-RAF1"),
        ("The BRAF dimerization domain is short.", ""),
        ("We cloned SUFU. It interacts with GLI1.", "SUFU-GLI1"),
        ("We cloned SUFU. It is known that KEAP1 binds CUL3.", "KEAP1-CUL3"),
    ],
)
def test_what_running_text_claims(extractor, text, expected):
    rows = [row for row in claims(extractor, text) if row["interacts"]]
    assert [f"{row['a_text']}-{row['b_text']}" for row in rows] == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SUFU binds GLI1.", {"type": "binding", "enzyme": None, "mutation": None, "section": "abstract"}),
        ("PKA phosphorylates GLI1.", {"type": "phosphorylation", "enzyme": "a"}),
        ("GLI1 is deubiquitinated by USP7.", {"type": "deubiquitination", "enzyme": "b"}),
        ("NOTCH1 is cleaved by ADAM10.", {"type": "cleavage", "enzyme": "b"}),
        ("USP7 removes ubiquitin from MDM4.", {"type": "deubiquitination", "enzyme": "a"}),
        ("PLK1 binds GLI1 and phosphorylates it.", {"type": "phosphorylation", "enzyme": "a"}),
        ("PLK1 binds GLI1 and never phosphorylates it.", {"type": "binding"}),
        ("The R123C/L130A mutant of SUFU does not bind GLI1.", {"mutation": "R123C/L130A"}),
        ("SUFU does not bind GLI1.", {"negated": True, "interacts": False}),
        ("BRAF does not form homodimers.", {"negated": True, "interaction_word": "homodimers"}),
        ("The R123C mutant of SUFU does not bind GLI1.", {"interacts": True, "mutation": "R123C"}),
        ("SUFU binds GLI1, and mutations in it cause cancer.", {"mutation": None}),
        ("SUFU is small. It binds GLI1.", {"sentence": "SUFU is small. It binds GLI1.", "a_start": 10}),
    ],
)
def test_what_is_said_of_a_pair(extractor, text, expected):
    (row,) = claims(extractor, text)
    assert {name: row[name] for name in expected} == expected


def test_a_title_is_a_section_and_evidence_ids_differ(extractor):
    documents = as_documents(pa.table({"title": ["SUFU binds GLI1."], "abstract": ["SUFU binds GLI1."]}))
    found = extractor.keyed_pairs(documents, Counter())
    assert found["section"].to_pylist() == ["title", "abstract"]
    assert len(found["evidence_id"].unique()) == 2


def test_reading_only_some_sentences_changes_no_score(extractor):
    text = "KEAP1 binds CUL3. SUFU and GLI1 are old. SUFU is small. It binds GLI1. GLI1 binds SUFU and KIF7."
    tagged, mentions = extractor.mentions(articles(text))
    every = extractor.pairs_of(tagged, mentions, Counter(), candidates=True)
    favoured = np.array([name == "SUFU" for name in mentions["name"].to_pylist()])
    some = extractor.pairs_of(tagged, mentions, Counter(), favoured=favoured)
    assert some.to_pylist() == every.filter(every["interacts"]).to_pylist()[1:]


def test_the_interaction_word_is_that_of_the_pair(extractor):
    rows = scored(extractor, "[AKT1] co-precipitates with [TSC2] and phosphorylates [FOXO3].")
    assert rows["AKT1-TSC2"]["interaction_word"] == "co-precipitates"
    assert rows["AKT1-FOXO3"]["interaction_word"] == "phosphorylates"
    assert scored(extractor, "[AKT1] and [TSC2] are old.")["AKT1-TSC2"]["interaction_word"] is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("WRKY38 interacts with histone deacetylase 19 (HDA19).", ["WRKY38 HDA19"]),
        ("CCL5 (RANTES) binds to CCR5.", ["CCL5 CCR5"]),
        ("MDM2 (also called HDM2) binds to p53.", ["MDM2 p53"]),
        ("CDK2 binds NRP1, and NRP1 is phosphorylated by CDK2.", ["CDK2 NRP1"]),
        ("RAD51 binds BRCA2. RAD51 binds BRCA2.", ["RAD51 BRCA2"] * 2),
        ("RAD51 binds BRCA2; RAD51 cannot bind BRCA2 in mitosis.", ["RAD51 BRCA2"] * 2),
        ("SCF(Skp2) binds to CDT1.", ["SCF CDT1", "Skp2 CDT1"]),
    ],
)
def test_a_sentence_gives_each_claim_once(extractor, text, expected):
    tally = Counter()
    found = extractor.extract(articles(text), tally).to_pylist()
    assert [" ".join(sorted([row["a_name"], row["b_name"]], key=text.index)) for row in found] == expected
    every = extractor.extract(articles(text), Counter(), candidates=True)
    assert len(found) + tally["pairs left out: said again in their sentence"] == np.sum(
        every["score"].to_numpy() >= extractor.threshold
    )


def test_a_long_list_of_genes_is_skipped_and_counted(extractor):
    tally, genes = Counter(), ", ".join(f"CDK{number}" for number in range(1, 201))
    found = extractor.extract(articles(f"We cloned {genes}. RAD51 binds BRCA2."), tally, candidates=True)
    assert ("RAD51", "BRCA2") in zip(found["a_text"].to_pylist(), found["b_text"].to_pylist(), strict=True)
    assert len(found) < 10
    assert tally["sentences skipped for having over 40 gene mentions"] >= 1


def test_a_corpus_scores_the_same_in_any_batches(extractor, monkeypatch):
    marked = "[A1] binds [B2] and [C3].", "[D4] alone.", "[E5] cleaves [F6].", "[G7] and [H8] grew."
    corpus = corpus_of(*map(sentence, marked))
    together = extractor.extract_corpus(corpus, Counter(), candidates=True)
    monkeypatch.setattr("ppi_spark.pairs.extractor.BATCH_PAIRS", 2)
    assert extractor.extract_corpus(corpus, Counter(), candidates=True) == together
    assert len(together) == 5


def test_no_pairs_give_empty_tables(extractor):
    assert extractor.extract(articles("RAD51 and RAD51."), Counter(), True) == INTERACTIONS.empty_table()
    assert (
        extractor.extract_corpus(corpus_of(sentence("[A1].")), Counter()) == CORPUS_INTERACTIONS.empty_table()
    )


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join), min_size=1, max_size=4))
def test_offsets_hold_and_a_score_does_not_depend_on_the_batch(extractor, texts):
    documents = articles(*texts)
    together = extractor.extract(documents, Counter(), True)
    for row in together.to_pylist():
        text = document_text(documents)[row["document"]].as_py()
        for part, column in (("sentence", "sentence"), ("a", "a_text"), ("b", "b_text")):
            assert text[row[f"{part}_start"] : row[f"{part}_end"]] == row[column]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates, "BATCH_PAIRS", 1)
        apart = pa.concat_tables(extractor.extract(articles(text), Counter(), True) for text in texts)
    assert apart.drop_columns("document").equals(together.drop_columns("document"))


@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=20).map("".join), st.data())
def test_entities_may_overlap_and_paths_are_the_shortest(extractor, text, data):
    span = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
    parts = data.draw(st.lists(st.lists(span, min_size=1, max_size=2).map(sorted), min_size=2, max_size=5))
    pairs = [Pair(f"{a}-{b}", a, b, None) for a, b in combinations(range(len(parts)), 2)]
    corpus = corpus_of(Sentence("s0", text, [Entity("name", some) for some in parts], pairs))
    found = extractor.extract_corpus(corpus, Counter(), candidates=True)
    assert found["pair_id"].to_pylist() == [pair.id for pair in pairs]
    assert np.isfinite(found["score"]).all()

    paths = Analysis.of(candidates.corpus_candidates(corpus, extractor.tagger), extractor.parser).paths
    tree = networkx.Graph(enumerate(paths.head.tolist()))
    for path in np.split(paths.units, paths.offsets[1:-1]):
        assert path.tolist() == networkx.shortest_path(tree, path[0], path[-1])


@given(st.lists(st.lists(st.sampled_from(["[A1]", "(", ")", "not", "cells"]), max_size=12), max_size=3))
def test_brackets_and_denials_end_with_their_sentence(extractor, sentences):
    sentences = [["[B2]", "[C3]", *words] for words in sentences] + [["[B2]", "[C3]"]]
    corpus = corpus_of(*(sentence(" ".join(words)) for words in sentences))
    outline = Outline.of(candidates.corpus_candidates(corpus, extractor.tagger))
    depths, asides = [], []
    for words in sentences:
        depths += accumulate(
            words[1:], lambda depth, word: max(depth + (word == "(") - (word == ")"), 0), initial=0
        )
        letters = "".join(word[0] for word in words)
        asides += [
            letter == "*" for letter in re.sub(r"\([nc]*\)", lambda found: "*" * len(found[0]), letters)
        ]
    assert [values.tolist() for values in outline.brackets] == [depths, asides]
    assert not negation_scope(outline)[outline.opens_sentence].any()


@given(st.lists(st.lists(st.sampled_from([10, 20, 30]), max_size=6), min_size=1, max_size=5), st.booleans())
def test_columns_are_equal_just_where_the_ngrams_are(runs, whole):
    offsets, nowhere = np.cumsum([0, *map(len, runs)]), np.full(len(runs), -1)
    symbols = np.array([symbol for run in runs for symbol in run], np.uint64)
    view = View("any", symbols, offsets[:-1], offsets[1:], nowhere, nowhere, 2, whole)
    rows = view.rows()
    grams = [
        tuple(run[first : first + size])
        for run in runs
        for size in sorted({1, 2, len(run) if whole and run else 1})
        for first in range(len(run) - size + 1)
    ]
    assert len(set(zip(grams, rows.columns, strict=True))) == len(set(grams)) == len(set(rows.columns))
    weights = np.arange(rows.width, dtype=np.float32)
    assert view.dot(weights) == pytest.approx(rows.to_scipy() @ weights, rel=1e-5)

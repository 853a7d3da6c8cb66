"""The shipped tagger, projection, training and the commands. All sentences are made up."""

import json
import pickle

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppi_spark.formats.corpora.tagged_text import Span, TaggedPassage, TaggedText
from ppi_spark.storage import Location
from ppi_spark.tagging.labels import GENE_TYPES, POS_TAGS, Spans
from ppi_spark.tagging.tagger import Tagged, Tagger
from ppi_spark.tagging.training.clustering import cluster_words, index_names
from ppi_spark.tagging.training.projection import (
    GENE_LABELS,
    Projection,
    allowed_entities_by_genes,
    allowed_spans,
    allowed_tags,
)
from ppi_spark.tagging.training.scoring import exact_matches, overlap_rates
from ppi_spark.tagging.word_classes import listed_keys, usage_keys
from ppi_spark.text.lexicon import Lexicon
from ppi_spark.text.tokens import tokenise

TAGGER = Tagger.load()
ARTICLE = {
    "pmid": 1,
    "title": "NF-κB binds the IL-2 promoter in human T lymphocytes",
    "abstract": "YTHDF2 interacts with METTL3. In patients with COPD, MRI showed no change (Fig. 2).",
}


def projection_of(text, *spans):
    spans = [Span(text.index(words), text.index(words) + len(words), label) for words, label in spans]
    return Projection.of(TaggedText("made up", "", [TaggedPassage(1, text, spans)], True, False))


def labels_in(allowed):
    return [[label for label in range(63) if labels >> label & 1] for labels in allowed]


def report_rows(folder):
    tables = json.loads((folder / "report.json").read_text())["tables"]
    return {(table["title"], row[0]): row[-1] for table in tables for row in table["rows"]}


def test_tag_finds_the_types_and_todays_genes_at_exact_offsets(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps(ARTICLE))
    rows = [json.loads(line) for line in cli("tag", tmp_path / "in.jsonl").out.splitlines()]
    assert [(row["text"], row["type"]) for row in rows] == [
        ("NF-κB", "protein"),
        ("IL-2 promoter", "DNA"),
        ("human T lymphocytes", "cell_type"),
        ("YTHDF2", "protein"),
        ("METTL3", "protein"),
    ]
    text = f"{ARTICLE['title']} {ARTICLE['abstract']}"
    assert all(text[row["start"] : row["end"]] == row["text"] and row["pmid"] == 1 for row in rows)


def test_tag_with_genes_gives_bare_names_and_ids(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps(ARTICLE))
    (tmp_path / "made_up.gene_info").write_text("#tax_id\tGeneID\tSymbol\n9606\t11\tMETTL3\n9606\t12\tIL2\n")
    out = cli("tag", tmp_path / "in.jsonl", "--genes", tmp_path / "made_up.gene_info").out
    found = [(row["text"], row["gene_id"]) for row in map(json.loads, out.splitlines())]
    assert found == [("NF-κB", None), ("IL-2", 12), ("YTHDF2", None), ("METTL3", 11)]


def test_an_entity_never_ends_inside_brackets(monkeypatch):
    tagged = TAGGER.tag(tokenise(pa.array(["a ( b ) c ( d )"])))
    monkeypatch.setattr(Tagged, "_decode", lambda *_: np.array([1, 2, 2, 3, 1, 2, 3, 0], np.uint8))
    assert (tagged.entities.first.tolist(), tagged.entities.stop.tolist()) == ([0], [4])


def test_parts_of_speech_of_all_or_some_sentences():
    tagged = pickle.loads(pickle.dumps(TAGGER)).tag(
        tokenise(pa.array(["It binds. The kinases were active."]))
    )
    assert [POS_TAGS[tag] for tag in tagged.pos] == ["PRP", "VBZ", ".", "DT", "NNS", "VBD", "JJ", "."]
    assert tagged.pos_in(np.array([1])).tolist() == [0, 0, 0, *tagged.pos[3:]]


@given(
    st.lists(st.text(max_size=20) | st.sampled_from(ARTICLE["abstract"].split()), max_size=12),
    st.integers(0, 12),
)
def test_tags_do_not_depend_on_the_rest_of_the_batch(words, cut):
    texts = [" ".join(words[:cut]), "METTL3 disease (YTHDF2) (MRI)", " ".join(words[cut:])]

    def tags(texts):
        tagged = TAGGER.tag(tokenise(pa.array(texts)))
        found = (
            tagged.tokens.span_text(spans.first, spans.stop) for spans in (tagged.entities, tagged.genes)
        )
        return tagged.pos.tolist(), *(text.to_pylist() for text in found)

    apart = zip(*(tags([text]) for text in texts), strict=True)
    assert tags(texts) == tuple([tag for part in parts for tag in part] for parts in apart)


def test_a_words_tag_goes_to_its_main_token():
    allowed = allowed_tags(
        projection_of("IL-2-induced Abc-1", ("IL-2-induced", "JJ|VBN"), ("Abc", "NN"), ("1", "CD"))
    )
    tags = [[POS_TAGS[label] for label in labels] for labels in labels_in(allowed)]
    assert tags[1:] == [["HYPH"], ["JJ", "VBN"], ["NN"]]
    assert {"NN", "JJ"} < set(tags[0])


def test_the_longest_of_overlapping_mentions_wins():
    corpus = projection_of(
        "Abc kinase 1 binds Xyz", ("Abc", "Gene"), ("Abc kinase 1", "Gene"), ("Xyz", "Drug")
    )
    assert labels_in(allowed_spans(corpus, GENE_LABELS)) == [[1], [2], [3], [0], [0]]


def test_gene_labels_correct_guessed_entities():
    corpus = projection_of("Abc gene Xyz MRI cytokines cells", ("Abc", "Gene"), ("Xyz", "Gene"))
    guesses = np.array([5, 7, 0, 4, 4, 20], np.uint8)
    assert labels_in(allowed_entities_by_genes(corpus, guesses)) == [[5], [7], [4], [0], [0, 4], [20]]


def test_scores_count_exact_and_overlapping_mentions():
    corpus = projection_of(
        "Abc binds Xyz kinase and Qrs now", ("Abc", "Gene"), ("Xyz kinase", "Gene"), ("Qrs", "Gene")
    )
    found = Spans.from_labels(np.array([4, 4, 4, 0, 0, 0, 4], np.uint8))
    counts = exact_matches(corpus, found, GENE_LABELS, GENE_TYPES)["gene"]
    assert (counts.tp, counts.fp, counts.fn) == (1, 3, 2)
    assert overlap_rates(corpus, found, GENE_LABELS) == pytest.approx((2 / 4, 2 / 3, 4 / 7))


def test_words_used_alike_share_a_class():
    random = np.random.default_rng(0)
    kinds, members = random.integers(8, size=30_000), random.integers(450, size=30_000)
    titles = [
        f"before{kind} kind{kind}x{member} after{kind}" for kind, member in zip(kinds, members, strict=True)
    ]
    classes = cluster_words(pa.table({"title": titles, "abstract": [""] * len(titles)}))
    broad = [
        set(classes[usage_keys(Lexicon.of(f"kind{k}x{m}" for m in range(450)))][:, 0]) - {0} for k in (0, 1)
    ]
    assert all(broad) and not broad[0] & broad[1]

    listed = index_names([pa.array(["IL2", "two words"]), pa.array(["Il-2", "Abc"])])
    assert listed[listed_keys(Lexicon.of(["il-2", "ABC", "two"]))].tolist() == [3, 2, 0]


def write_standoff(path, pmids):
    """Any word after `the marker` is a cell line, which the shipped tagger cannot know."""
    with path.open("w") as file:
        for pmid in pmids:
            name = f"w{pmid}q"
            record = {"pmid": pmid, "text": f"We saw the marker {name} and not {name}x."}
            print(json.dumps(record | {"entities": [[18, 18 + len(name), "cell_line"]]}), file=file)
    return path


def test_training_learns_one_head_keeps_the_others_and_never_tests_on_its_documents(cli, tmp_path):
    train, test = write_standoff(tmp_path / "a", range(1, 80)), write_standoff(tmp_path / "b", range(70, 99))
    held_out = write_standoff(tmp_path / "c", range(75, 99))
    trained = cli("train", "tagger", train, "--exclude", held_out, "--out", tmp_path / "model")
    assert "5  documents of a left out by --exclude" in trained.err
    shown = cli("evaluate", "tagger", test, "--model", tmp_path / "model", "--out", tmp_path / "report").out
    assert "24 documents. Left out, as they were trained on: 5." in shown
    assert report_rows(tmp_path / "report")["b", "all"] == 1

    tokens = tokenise(pa.array([ARTICLE["abstract"]]))
    assert (
        Tagger.load(Location.parse(tmp_path / "model")).tag(tokens).pos.tolist()
        == TAGGER.tag(tokens).pos.tolist()
    )
    refused = cli(
        "evaluate", "tagger", write_standoff(tmp_path / "d", [1]), "--model", tmp_path / "model", code=3
    )
    assert "trained on all of its documents" in refused.err


def test_a_parser_learns_its_treebanks_conventions(cli, tmp_path):
    def write(name, numbers):
        rows = [("Cells", 2, "attr"), ("{}", 3, "meta"), ("grew", 4, "neg"), ("slowly", 0, "root")]
        lines = [
            f"{n}\t{word}\t_\t_\tNN\t_\t{head}\t{rel}\t_\t_\n" for n, (word, head, rel) in enumerate(rows, 1)
        ]
        (tmp_path / name).write_text("\n".join("".join(lines).format(number) for number in numbers))
        return tmp_path / name

    cli("train", "parser", write("train", range(60)), "--out", tmp_path / "model")
    cli(
        "evaluate",
        "tagger",
        write("test", range(60, 70)),
        "--parser",
        tmp_path / "model",
        "--out",
        tmp_path / "report",
    )
    assert report_rows(tmp_path / "report")["test", "head and relation (LAS)"] == 1


@pytest.mark.parametrize(
    ("word", "message"), [(" ", "has no text"), ("a " * 2001, "limit of 2,000 tokens")], ids=["blank", "long"]
)
def test_a_treebank_of_blank_or_endless_sentences_is_refused(cli, tmp_path, word, message):
    (tmp_path / "bank").write_text(f"1\t{word}\t_\t_\tNN\t_\t0\troot\t_\t_\n")
    assert message in cli("train", "parser", tmp_path / "bank", "--out", tmp_path / "model", code=3).err


def test_a_corpus_of_other_labels_is_refused(cli, tmp_path):
    (tmp_path / "drugs.iob").write_text("Aspirin\tB-Drug\nworks\tO\n")
    refused = cli("train", "tagger", tmp_path / "drugs.iob", "--out", tmp_path / "model", code=3)
    assert "drugs.iob: its labels (Drug) are not" in refused.err


def test_the_shipped_models_keep_their_accuracy(cli, data, tmp_path):
    floors = {
        ("ner/jnlpba_test_standoff.jsonl.gz", "all"): 0.705,
        ("pos/genia_test.tsv.gz", "part of speech"): 0.98,
        ("end_to_end/nlm_gene_test.pubtator.gz", "gene names, exact span"): 0.8,
        ("pos/craft_dev.conllu.gz", "head and relation (LAS)"): 0.8,
    }
    cli("evaluate", "tagger", *(data / file for file, _ in floors), "--out", tmp_path / "report")
    figures = report_rows(tmp_path / "report")
    for (file, row), floor in floors.items():
        assert figures[file.partition("/")[2], row] >= floor

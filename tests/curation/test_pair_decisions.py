"""Decisions on pairs, from a sheet to the network, MITAB and a model. All articles are made up."""

import csv
import json
import shutil

import pytest
from made_up import Mirror, exported
from made_up_team import binding, build, gene_options, night

from ppi_spark.curation.pair_examples import decided_documents
from ppi_spark.curation.verdicts import verdict_of
from ppi_spark.formats.corpora.pair_documents import Label
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.training.from_files import CorpusReader
from ppi_spark.storage import Location


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("team")).parent


@pytest.fixture
def store(built, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return tmp_path / "store"


@pytest.fixture
def decide(cli, store, tmp_path):
    """Each row is a PMID, a key, a decision or a correction, and perhaps a curator."""

    def decide(*rows, root=store, code=0):
        with (tmp_path / "pairs.csv").open("w", newline="") as file:
            sheet = csv.writer(file)
            sheet.writerow(["pmid", "pair_key", "decision", "correction", "curator"])
            for pmid, key, said, *who in rows:
                answer = ["correct", json.dumps(said)] if isinstance(said, dict) else [said, ""]
                sheet.writerow([pmid, key, *answer, *(who or ["Ann"])])
        return cli("decide", tmp_path / "pairs.csv", "--store", root, code=code)

    return decide


def edges(cli, store, *options):
    return {
        f"{row['a_name']} {row['b_name']}": sorted(row["pmids"])
        for row in exported(cli, "network", store, *options)
    }


def test_rejected_evidence_leaves_the_network_until_it_is_withdrawn(cli, store, decide):
    before = edges(cli, store)
    assert before["TP53 MDM2"] == [1, 2]
    decide((1, "tp53 | MDM2", "reject"), (3, "BRCA1|TP53", "no"))
    assert (
        edges(cli, store, "--partners-of=TP53")
        == edges(cli, store, "--partners-of=TP53", "--scan", "--no-spark")
        == {"TP53 MDM2": [2]}
    )
    assert "curators rejected their pair" in cli("export", "network", "--store", store).err
    assert {row["pmid"] for row in exported(cli, "interactions", store)} == {1, 2, 3, 4, 5}
    assert (
        len(exported(cli, "decisions", store)) == 2
        and len(cli("queue", "--store", store, "--spot-checks=0").out.splitlines()) == 5
    )
    decide((1, "p53|MDM2", "withdrawn"), (3, "BRCA1|TP53", "withdrawn"))
    assert edges(cli, store) == before


def test_a_conflict_is_printed_stays_in_the_network_and_gets_a_second_look(cli, store, decide):
    printed = decide(
        (3, "BRCA1|TP53", "reject"), (3, "BRCA1|TP53", "accept", "Bo"), (4, "BRCA1|BARD1", "unsure")
    ).out
    assert printed == "conflict on 3, brca1|tp53: reject (Ann), accept (Bo)\n"
    assert (edges(cli, store)["TP53 BRCA1"], edges(cli, store, "--accepted")) == ([3], {})
    assert [row["verdict"] for row in exported(cli, "decisions", store)] == ["conflict", "conflict", "unsure"]
    second_look = cli("queue", "--store", store, "--unsure").out.splitlines()
    assert sorted(json.loads(line)["pmid"] for line in second_look) == [3, 4]


@pytest.mark.parametrize(
    ("said", "word", "correction"),
    [
        (["accept", "unsure"], "accept", {}),
        (["reject", "unsure"], "reject", {}),
        (["accept", {"a": "X"}, {"type": "cleavage", "a": "x"}], "correct", {"a": "x", "type": "cleavage"}),
        ([{"a": "X"}, {"a": "Y"}], "conflict", {}),
        ([{"a": "X"}, "reject"], "conflict", {}),
    ],
)
def test_the_teams_verdict(said, word, correction):
    rows = [
        {"decision": "correct", "correction": one}
        if isinstance(one, dict)
        else {"decision": one, "correction": {}}
        for one in said
    ]
    assert verdict_of(rows) == (word, correction)


def test_a_corrected_pair_is_found_under_its_new_partner_only(cli, store, decide):
    decide((5, "SMAD4|SMAD2", {"a": "P00004"}), (3, "TP53|BRCA1", {"a": "101", "b": "NOVEL1"}))
    assert edges(cli, store, "--partners-of=SMAD3") == {"SMAD2 SMAD3": [5]}
    assert edges(cli, store, "--partners-of=SMAD4") == {}
    assert edges(cli, store, "--accepted") == {"SMAD2 SMAD3": [5], "Trp53 NOVEL1": [3]}
    assert "corrected to NOVEL1, which names no" in cli("export", "network", "--store", store).err


def test_accepted_pairs_export_as_mitab(cli, store, decide, tmp_path):
    correction = {"type": "ubiquitination", "enzyme": "b", "method": "MI:0096"}
    decide(
        (1, "p53|MDM2", correction),
        (4, "BRCA1|BARD1", "accept"),
        (5, "SMAD2|SMAD4", "reject"),
        (4, "A|B", "accept"),
    )
    summary = cli("export", "network", "--store", store, "--accepted", "--out", tmp_path / "a.mitab").err
    assert "1  accepted pairs left out" in summary
    rows = list(
        csv.DictReader(
            (tmp_path / "a.mitab").read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
        )
    )
    assert {row["Publication Identifier(s)"] for row in rows} == {"pubmed:1", "pubmed:4"}
    assert all("checked by a curator" in row["Interaction annotation(s)"] for row in rows)
    (first,) = (row for row in rows if row["Publication Identifier(s)"] == "pubmed:1")
    assert "MI:0220" in first["Interaction type(s)"] and "MI:0096" in first["Interaction detection method(s)"]
    assert (first["ID(s) interactor B"], first["Biological role(s) interactor B"]) == (
        "uniprotkb:P00002",
        'psi-mi:"MI:0501"(enzyme)',
    )


def test_a_decision_outlasts_new_gene_files_and_a_revision(cli, decide, tmp_path):
    folder = tmp_path / "bare"
    root = build(folder, with_genes=False)
    decide((1, "mdm2|p53", "reject"), root=root)
    Mirror(folder / "mirror").update(3, binding(1, "MDM2", "p53"))
    night(folder, *gene_options(folder))
    assert edges(cli, root)["TP53 MDM2"] == [2]


def test_a_bad_key_or_correction_is_named_with_its_row(decide):
    assert "row 2: the pair_key 'TP53' is not two names" in decide((1, "TP53", "accept"), code=3).err
    assert "unknown method 'gel'" in decide((1, "A|B", {"method": "gel"}), code=3).err


def test_training_learns_only_the_decided_pairs(cli, store, decide, tmp_path):
    assert (
        "no accepted or rejected pairs" in cli("train", "pairs", store, "--out", tmp_path / "m", code=3).err
    )
    phosphorylates = {"type": "phosphorylation", "enzyme": "a"}
    decide((1, "p53|MDM2", "reject"), (3, "TP53|BRCA1", phosphorylates), (4, "BRCA1|BARD1", {"a": "CAT"}))
    corpus = CorpusReader({}, set(), Tally(), decided_documents).read(Location.parse(store))
    assert {one.article: one.labels for one in corpus.documents} == {
        "1": {frozenset(["mdm2", "tp53"]): Label(False)},
        "3": {frozenset(["brca1", "tp53"]): Label(True, frozenset(["phosphorylation"]), frozenset(["tp53"]))},
    }
    first = corpus.documents[0]
    assert {(first.text[start:end], partner) for start, end, partner in first.names} == {
        ("p53", "tp53"),
        ("MDM2", "mdm2"),
    }
    assert first.label(frozenset(["tp53", "gst"])).true is None
    Mirror(tmp_path / "mirror").update(3, *(binding(pmid, "CRY1", "COP1") for pmid in range(6, 14)))
    night(tmp_path)
    decide(*((pmid, "CRY1|COP1", ["accept", "reject"][pmid % 2]) for pmid in range(6, 14)))
    assert "Wrote a model" in cli("train", "pairs", store, "--out", tmp_path / "m").err

"""A store remembers how it is run, and only an option changes that."""

import json
import shutil
from dataclasses import replace

import pytest
from made_up import exported, record, relevant
from made_up_genes import biogrid, saved

from ppi_spark.storage import Location
from ppi_spark.triage.model import TriageModel


@pytest.fixture
def night(cli, mirror, store):
    def run(*options, code=0):
        return cli("nightly", mirror, "--store", store, "--no-spark", *options, code=code).err

    return run


@pytest.fixture
def listed(cli, store):
    return lambda: sorted(row["pmid"] for row in exported(cli, "articles", store, "--night", "latest"))


def lenient(folder, threshold=1e-9):
    replace(TriageModel.load(), threshold=threshold).save(Location.parse(folder))
    return folder


def test_a_night_without_options_keeps_no_article_off_the_lists(mirror, night, listed, cli, store, tmp_path):
    mirror.baseline(1, record(1))
    night("--model", lenient(tmp_path / "first"))
    shutil.rmtree(tmp_path / "first")
    mirror.update(2, record(2), relevant(3), record(1))
    assert "scored again" not in night()
    assert listed() == [2, 3]
    assert "scored already" in cli("score", "--store", store, "--no-spark").err
    mirror.update(3, record(4))
    assert "2  files scored again" in night("--model", lenient(tmp_path / "second", 2e-9))
    assert listed() == [4]
    mirror.update(4, record(5), relevant(6))
    night("--model", "shipped")
    assert listed() == [6]


def test_gene_files_are_copied_and_all_and_known_are_remembered(mirror, night, cli, store, tmp_path):
    header = "#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene\n"
    genes = saved(tmp_path, "made-up.gene_info", header + "9606\t1\tRAD51\t-\t-\tprotein-coding\n")
    known = saved(tmp_path, "known.txt", biogrid((1, 2, "RAD51", "BRCA2", "physical", 2)))
    mirror.baseline(1, relevant(1))
    night("--genes", genes, "--known", known, "--all")
    (tmp_path / "made-up.gene_info").unlink()
    mirror.update(2, relevant(2), record(3))
    summary = night()
    assert "2  records searched for pairs" in summary
    assert "curated rows mapped" in summary
    assert {row["pmid"] for row in exported(cli, "interactions", store) if row["a_gene_id"] == 1} == {1, 2}
    (tmp_path / "known.txt").unlink()
    assert "the store remembers it as --known" in night(code=3)
    night("--known", "none", "--genes", "none", "--no-all")
    assert {row["a_gene_id"] for row in exported(cli, "interactions", store)} == {None}
    settings = json.loads(cli("status", "--store", store, "--json").out)["settings"]
    assert (settings["genes"], settings["known"], settings["every_article"]) == ([], [], False)


def test_reranking_goes_on_until_it_is_turned_off(mirror, night):
    mirror.baseline(1, relevant(1))
    night("--rerank")
    mirror.update(2, relevant(2))
    assert "1  of them read again" in night()
    assert "2  files scored again" in night("--no-rerank")


def test_a_lost_copy_of_a_model_is_never_replaced_by_another(mirror, night, store, tmp_path):
    mirror.baseline(1, record(1))
    night("--model", lenient(tmp_path / "own"))
    shutil.rmtree(store / "inputs")
    assert "is gone; restore it, or give --model" in night(code=3)
    assert "scored again" not in night("--model", tmp_path / "own")
    night()

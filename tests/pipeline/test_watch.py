"""The gene watch reports each new partner and each new piece of evidence once. The articles are made up."""

import csv
import json
import re
import shutil
from unittest.mock import Mock

import pytest
from made_up import deletion, record
from made_up_genes import HUMAN, biogrid, gene_info
from made_up_pmc import Pmc, claim, with_ids

from ppi_spark.pipeline.watch_log import WatchLog

METHODS = "Co-immunoprecipitation, yeast two-hybrid and GST pull-down assays mapped the binding domain."
PARTNER, EVIDENCE = "new partner", "new evidence"


def says(pmid, *sentences, **more):
    return record(pmid, "A new protein-protein interaction.", " ".join([*sentences, METHODS]), **more)


def binds(pmid, partner, gene="BRCA1", **more):
    return says(pmid, f"Here we show that {gene} interacts with {partner}.", **more)


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return [*csv.DictReader(lines)]


def news_in(file):
    """(news, partner, PMID) for each row."""
    return sorted(
        (row["news"], *sorted({row["a_name"], row["b_name"]} - {"BRCA1"}), int(row["pmid"]))
        for row in rows_of(file)
    )


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text("utf-8"))[1])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "lists"


@pytest.fixture
def night(cli, mirror, store, out):
    """Run a night, and return the news in the watch's tables that it wrote."""

    def run(*options, watch=("--watch", "repair=BRCA1"), code=0):
        before = {*out.glob("*watch*.csv")}
        cli("nightly", mirror, "--store", store, "--no-spark", "--out", out, *watch, *options, code=code)
        return [news_in(file) for file in sorted({*out.glob("*watch*.csv")} - before)]

    return run


@pytest.fixture
def over(cli, store, tmp_path):
    def run(nights, genes="BRCA1"):
        options = "--watch", f"mine={genes}", "--nights", nights, "--out", tmp_path / "range", "--overwrite"
        page = cli("watch", "--store", store, *options).err.strip().rpartition(": ")[2]
        return tmp_path / page

    return run


def test_news_comes_once_and_a_range_is_its_nights_together(mirror, night, over):
    mirror.baseline(1, binds(1, "BARD1"), binds(2, "MDM2", "TP53"))
    assert night() == [[]]
    mirror.update(2, binds(3, "BARD1"), binds(4, "CDK2"), binds(5, "SMAD4", "TP53"))
    second = [(EVIDENCE, "BARD1", 3), (PARTNER, "CDK2", 4)]
    assert night() == [second]
    assert night() == []
    reworded = says(4, "We found that CDK2 binds BRCA1.", "BRCA1 also interacts with SMAD3.")
    mirror.update(3, binds(1, "BARD1"), deletion(3), reworded, says(6, "BRCA1 did not bind BARD1."))
    third = [(EVIDENCE, "BARD1", 6), (PARTNER, "SMAD3", 4)]
    assert night() == [third]
    mirror.update(4, binds(3, "BARD1"), deletion(4))
    assert night() == [[]]
    mirror.update(5, binds(7, "CDK2"), reworded)
    assert night() == [[(EVIDENCE, "CDK2", 7)]]

    assert news_in(over("2").with_suffix(".csv")) == second
    page = over("2-3")
    assert news_in(page.with_suffix(".csv")) == sorted(second + third)
    data = data_of(page)
    (bard1,) = (edge for edge in data["edges"] if edge["news"] == EVIDENCE)
    marks = {sentence["record"]: sentence["marks"] for sentence in bard1["evidence"]}
    assert (len(data["edges"]), marks) == (3, {"1": [], "3": [EVIDENCE], "6": [EVIDENCE]})
    # A list that no night has watched goes by the nights that brought its articles.
    assert news_in(over("1-latest", "TP53").with_suffix(".csv")) == [(PARTNER, "SMAD4", "TP53", 5)]


def test_a_pair_is_a_new_partner_when_it_is_first_stated(mirror, night):
    mirror.baseline(1, record(1))
    night()
    mirror.update(2, says(2, "BRCA1 did not bind CDK2."), binds(3, "SMAD3", types=["Retracted Publication"]))
    assert night() == [[]]
    mirror.update(3, binds(4, "CDK2"), binds(5, "SMAD3", types=["Preprint"]))
    assert night() == [[(PARTNER, "CDK2", 2), (PARTNER, "CDK2", 4), (PARTNER, "SMAD3", 5)]]
    both = "BRCA1 binds SMAD3 directly.", "BRCA1 also interacts with BARD1."
    mirror.update(4, says(6, *both, links=[("UpdateOf", "bioRxiv. 2026", 5)]))
    assert night() == [[(PARTNER, "BARD1", 6)]]


def test_new_gene_files_and_a_new_baseline_repeat_nothing_and_hide_nothing(
    mirror, night, over, tmp_path, out
):
    mirror.baseline(1, binds(1, "BARD1"), binds(2, "p53"))
    night()
    mirror.update(2, binds(3, "CDK2"))
    assert night() == [[(PARTNER, "CDK2", 3)]]
    (tmp_path / "human.gene_info").write_text(gene_info(HUMAN, 9606))
    (tmp_path / "known.txt").write_text(biogrid((12, 1, "BRCA1", "TP53", "physical", 9)))
    mirror.update(3, binds(3, "CDK2"), binds(4, "TP53"))
    options = "--genes", tmp_path / "human.gene_info", "--known", tmp_path / "known.txt"
    assert night(*options) == [[(EVIDENCE, "TP53", 4)]]
    assert [edge["new"] for edge in data_of(max(out.glob("*watch*.html")))["edges"]] == [False]

    shutil.rmtree(mirror.root)
    old = binds(1, "BARD1"), says(2, "BRCA1 binds TP53."), binds(3, "CDK2"), binds(4, "TP53")
    mirror.baseline(1, *old, binds(5, "SMAD2"), year=27)
    mirror.update(2, binds(3, "CDK2"), year=27)
    assert night() == [[(PARTNER, "SMAD2", 5)]]
    assert news_in(over("2").with_suffix(".csv")) == [(PARTNER, "CDK2", 3)]


def test_a_full_text_that_comes_later_adds_only_what_its_abstract_lacked(mirror, night, tmp_path, out):
    pmc = Pmc(tmp_path / "pmc")
    full_text = "--full-text", "--full-text-from", pmc.root
    mirror.baseline(1, record(1))
    night()
    mirror.update(2, with_ids(binds(2, "BARD1"), pmc=2))
    assert night() == [[(PARTNER, "BARD1", 2)]]
    pmc.put(2, text=f"{claim('BRCA1', 'BARD1')} {claim('BRCA1', 'CDK2')}")
    mirror.update(3, record(3))
    assert night(*full_text) == [[(PARTNER, "CDK2", 2)]]
    (row,) = rows_of(max(out.glob("*watch*.csv")))
    assert (row["section"], row["figure"], row["stance"]) == ("results", "Figure 1", "shown")


def test_failed_nights_and_killed_watches_are_made_up_for(mirror, night, monkeypatch):
    mirror.baseline(1, binds(1, "BARD1"))
    night()
    mirror.update(2, binds(2, "CDK2"))
    mirror.update(4, binds(4, "SMAD4"))
    assert night(code=3) == []
    mirror.update(3, binds(3, "SMAD3"))
    with monkeypatch.context() as patch:
        patch.setattr(WatchLog, "write", Mock(side_effect=OSError("the disk is full")))
        assert night(code=7) == [[(PARTNER, "CDK2", 2), (PARTNER, "SMAD3", 3), (PARTNER, "SMAD4", 4)]]
    mirror.update(5, binds(5, "CDK2"))
    assert night(watch=("--watch", "repair=gone.txt"), code=3) == []
    mirror.update(6, binds(6, "SMAD2"), binds(2, "CDK2"))
    assert night() == [[(EVIDENCE, "CDK2", 5)], [(PARTNER, "SMAD2", 6)]]


def test_lists_come_from_the_settings_and_an_added_gene_brings_no_old_news(mirror, night, tmp_path):
    settings, genes = tmp_path / "settings.toml", tmp_path / "genes.txt"
    genes.write_text("SMAD4\n")
    settings.write_text(f'[watch.lists]\n"DNA repair" = ["BRCA1", "RAD51"]\nothers = "{genes}"\n')
    mirror.baseline(1, binds(1, "BARD1"), binds(2, "MDM2", "TP53"))
    assert night(watch=("--settings", settings)) == [[], []]
    genes.write_text("SMAD4\nTP53\n")
    mirror.update(2, binds(3, "TP53"), binds(2, "MDM2", "TP53"))
    assert night(watch=("--settings", settings)) == [[(PARTNER, "TP53", 3)]] * 2


def test_bad_lists_nights_and_logs_are_named(cli, mirror, night, store, tmp_path):
    mirror.baseline(1, binds(1, "BARD1"))
    night()
    mirror.update(2, record(2))
    night()

    def refusal(*options, code=3):
        return cli("watch", "--store", store, "--out", tmp_path / "out", *options, code=code).err

    assert "[watch.lists]" in refusal(code=2)
    for entry in ("BRCA1", "../up=BRCA1", "empty="):
        assert "NAME=GENES" in refusal("--watch", entry)
    assert "1 to 2" in refusal("--watch", "a=BRCA1", "--nights", "1-9")
    assert "give 1-2" in refusal("--watch", "a=BRCA1", "--nights", "2-1")
    (store / "watch" / "seen.parquet").write_bytes(b"cut short")
    assert "seen.parquet cannot be read" in refusal("--watch", "a=BRCA1")
    assert not (tmp_path / "out").exists()

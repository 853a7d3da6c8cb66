"""`fetch`, against a server on loopback. Its records are made up, but for one test."""

import datetime
import gzip
import itertools
from collections import Counter
from types import SimpleNamespace

import made_up
import pytest
from eutils_server import PubMed, serving
from lxml import etree

from ppi_spark.formats.reading import read_documents
from ppi_spark.pipeline import fetch as step
from ppi_spark.storage import Location

PMIDS = list(range(101, 126))


@pytest.fixture
def clock(monkeypatch):
    """Time passes only by sleeping, and at once."""
    now = [0.0]
    # Only these modules get it: Spark's threads sleep too, and would race for the clock.
    fake = SimpleNamespace(sleep=lambda seconds: now.append(now[-1] + seconds), monotonic=lambda: now[-1])
    for module in ("formats.citations.eutils", "download"):
        monkeypatch.setattr(f"ppi_spark.{module}.time", fake)
    return now


@pytest.fixture
def pubmed(monkeypatch, clock):
    monkeypatch.delenv("NCBI_API_KEY", raising=False)
    monkeypatch.setattr(step, "BATCH_RECORDS", 10)
    # The first twelve were entered on one day.
    entered = {pmid: datetime.date(1990 + max(pmid - 112, 0), 1, 1) for pmid in PMIDS}
    with serving(PubMed({pmid: made_up.record(pmid) for pmid in PMIDS}, entered)) as server:
        yield server


@pytest.fixture
def fetch(cli, pubmed, tmp_path):
    def run(*arguments, out="out.xml.gz", code=0):
        return cli("fetch", *arguments, "--eutils-url", pubmed.url, "--out", tmp_path / out, code=code)

    return run


def read(*files):
    return read_documents([Location.parse(file) for file in files], Counter())


@pytest.mark.parametrize("out", ["out.xml.gz", "out.csv", "out.ris"])
def test_a_search_is_fetched_whole(fetch, pubmed, tmp_path, out):
    fetch("walking", "--email", "someone@example.org", out=out)
    assert read(tmp_path / out)["pmid"].to_pylist() == PMIDS
    assert [file.name for file in tmp_path.iterdir()] == [out]
    assert {(one["tool"], one["email"], one["db"]) for one in pubmed.requests} == {
        ("ppi-spark", "someone@example.org", "pubmed")
    }


def test_results_past_the_cap_come_by_days_and_then_by_pmids(fetch, pubmed, tmp_path):
    pubmed.cap = 5
    fetch("walking")
    assert read(tmp_path / "out.xml.gz")["pmid"].to_pylist() == PMIDS


def test_a_result_that_cannot_be_listed_whole_is_an_error(fetch, pubmed):
    pubmed.cap, pubmed.entered[101] = 20, datetime.date(9000, 1, 1)
    assert "counted 25 articles but listed 24" in fetch("walking", code=6).err
    assert "matches 25 articles" in fetch("walking", "--max-articles", 24, code=3).err


@pytest.mark.parametrize(("key", "allowed"), [("", 3), ("made-up-key", 10)])
def test_the_rate_holds_through_retries(fetch, pubmed, clock, monkeypatch, key, allowed):
    monkeypatch.setenv("NCBI_API_KEY", key)
    times, answer = [], pubmed.answer
    pubmed.answer = lambda *request: times.append(clock[-1]) or answer(*request)
    pubmed.faults = {1: (429, ""), 2: (200, "<PubmedArticleSet><Pub"), 3: (200, "<e><ERROR>Busy</ERROR></e>")}
    assert "25  articles fetched" in fetch("walking").err
    assert 1 / allowed < min(b - a for a, b in itertools.pairwise(times)) < 1.5 / allowed
    assert {one.get("api_key", "") for one in pubmed.requests} == {key}


def test_a_second_run_asks_only_for_what_the_first_did_not_get(fetch, pubmed, tmp_path):
    pubmed.faults = dict.fromkeys(range(3, 9), (503, ""))
    fetch("walking", code=6)
    assert not (tmp_path / "out.xml.gz").exists()
    assert "20  of them from an earlier run" in fetch("walking").err
    assert [one.get("id") for one in pubmed.requests[9:]] == [None, "121,122,123,124,125"]
    assert read(tmp_path / "out.xml.gz")["pmid"].to_pylist() == PMIDS


def test_an_error_is_not_taken_for_no_hits_and_never_shows_the_key(fetch, pubmed, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    pubmed.faults = dict.fromkeys(range(6), (200, '{"esearchresult": {"ERROR": "Failed\nfor made-up-key"}}'))
    assert fetch("walking", code=6).err.endswith("Failed for ... (tried 6 times)\n")
    assert not any("made-up-key" in one["path"] for one in pubmed.requests)


def test_a_key_that_ncbi_refuses_is_named_as_the_cause_and_not_shown(fetch, pubmed, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    pubmed.faults = {0: (400, '{"error": "API key invalid", "api-key": "made-up-key", "type": "invalid"}')}
    message = fetch("walking", code=6).err
    assert "is the key in NCBI_API_KEY right?" in message
    assert "made-up-key" not in message


TIMEOUT = "<eFetchResult><ERROR>Error: Empty Response. Bytes read: 0 Status: Timeout</ERROR></eFetchResult>"


@pytest.mark.parametrize("first", [0, 1], ids=["search", "records"])
@pytest.mark.parametrize(
    "fault",
    [(400, TIMEOUT), (400, ""), (200, TIMEOUT), (200, ""), (200, "[]"), (200, "<html>Back soon</html>")],
)
def test_passing_faults_are_waited_out(fetch, pubmed, clock, monkeypatch, first, fault):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    pubmed.faults = dict.fromkeys(range(first, first + 4), fault)
    assert "25  articles fetched" in fetch("walking").err
    assert clock[-1] >= 1 + 2 + 4 + 8


def test_a_lasting_400_is_reported_in_ncbis_words(fetch, pubmed):
    pubmed.faults = dict.fromkeys(range(1, 7), (400, TIMEOUT))
    assert "Status: Timeout (tried 6 times)" in fetch("walking", code=6).err


@pytest.mark.parametrize("left_out", [{103: 1, 125: 1}, {101: 4}, dict.fromkeys(PMIDS, 2)])
def test_what_a_reply_leaves_out_is_asked_for_again(fetch, pubmed, tmp_path, left_out):
    pubmed.left_out = Counter(left_out)
    (tmp_path / "list.txt").write_text("\n".join(map(str, PMIDS)))
    assert "not in PubMed" not in fetch("--pmids", tmp_path / "list.txt").err
    assert read(tmp_path / "out.xml.gz")["pmid"].to_pylist() == PMIDS


def test_a_record_that_never_comes_is_an_error_and_the_next_run_gets_it(fetch, pubmed, tmp_path):
    pubmed.left_out[112] = 99
    assert "lacks PMID 112" in fetch("walking", code=6).err
    assert len(read(tmp_path / "out.xml.gz")) == 24
    pubmed.left_out.clear()
    assert "15  of them from an earlier run" in fetch("walking", "--overwrite").err
    assert read(tmp_path / "out.xml.gz")["pmid"].to_pylist() == PMIDS


def test_a_server_that_sends_no_record_is_given_up_on(fetch, pubmed, tmp_path):
    pubmed.left_out = Counter(dict.fromkeys(PMIDS, 99))
    assert "sends nothing" in fetch("walking", code=6).err
    assert not (tmp_path / "out.xml.gz").exists()


def test_pmids_that_pubmed_lacks_are_listed(fetch, tmp_path):
    (tmp_path / "list.txt").write_text("PMID: 102\n7\n101\n")
    assert "not in PubMed: PMID 7\n" in fetch("--pmids", tmp_path / "list.txt").err
    assert read(tmp_path / "out.xml.gz")["pmid"].to_pylist() == [101, 102]


def test_genes_and_dates_become_part_of_the_search(fetch, pubmed):
    outcome = fetch("binding OR complex", "--gene-list", "ABC1,Unheard2", "--until", "2020-02")
    assert pubmed.requests[0]["term"] == (
        '(binding OR complex) AND ("ABC1"[tiab] OR "Unheard2"[tiab]) AND ("1700"[dp] : "2020/02/29"[dp])'
    )
    assert 'left out of the search: "Unheard2"' in outcome.err


def test_a_gene_file_adds_synonyms(fetch, pubmed, tmp_path):
    (tmp_path / "genes.tsv").write_text(
        "#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene\n"
        "9606\t1\tABC1\tp99|AB\tmade-up one\tprotein-coding\n"
        "9606\t2\tDEF2\tp98\tmade-up two\tprotein-coding\n"
    )
    assert "XYZ9: unknown symbol" in fetch("--gene-list", "1,XYZ9", "--genes", tmp_path / "genes.tsv").err
    assert pubmed.requests[0]["term"] == '"XYZ9"[tiab] OR "ABC1"[tiab] OR "p99"[tiab]'


def test_real_records_arrive_unchanged(fetch, pubmed, data, tmp_path):
    folder = data / "medline" / "efetch"
    files = folder / "small" / "books_and_articles.xml", folder / "pubmed_client_merged_2025.xml.gz"
    contents = (
        gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files
    )
    records = (
        record for content in contents for record in etree.fromstring(content).iterchildren(etree.Element)
    )
    pubmed.records = {int(one.findtext("*/PMID")): etree.tostring(one, encoding="unicode") for one in records}
    fetch("anything")
    assert read(tmp_path / "out.xml.gz") == read(*files).sort_by("pmid")

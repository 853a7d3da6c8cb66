"""`ingest` of made-up full texts, and `fetch --full-text` from servers on loopback."""

import io
import shutil
import tarfile

import eutils_server
import pytest
from made_up import deletion, exported, record, relevant
from made_up_pmc import Pmc, claim, in_pmc, jats, serving, with_ids

import ppi_spark
from ppi_spark.pipeline.full_text import bucket


@pytest.fixture
def ingest(cli, store):
    return lambda *sources, code=0: cli("ingest", *sources, "--store", store, "--no-spark", code=code).err


@pytest.fixture
def texts(tmp_path):
    def write(**files):
        (tmp_path / "texts").mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / "texts" / f"{name}.xml").write_bytes(content)
        return tmp_path / "texts"

    return write


def articles(store):
    """Each article's PMID and journal, and the first name in its results."""
    rows = ppi_spark.open_store(store).sql(
        """select d.pmid, journal_title is not null as in_medline, split(text, ' ')[4] as name
        from documents as d left join (from passages where text like 'We %') using (record_id) order by all"""
    )
    return [tuple(row.values()) for row in rows.to_pylist()]


@pytest.mark.parametrize("texts_first", [False, True])
def test_a_text_joins_its_record_by_any_id_in_either_order(ingest, texts, mirror, cli, store, texts_first):
    shared = (with_ids(record(pmid), doi="10.1/supplement") for pmid in (4, 5))
    mirror.baseline(1, relevant(1), in_pmc(2), with_ids(relevant(3), doi="10.1/ABC"), *shared)
    folder = texts(
        a=jats(claim("AKT1"), pmid=1),
        b=jats(claim("BRAF"), pmc=2),
        c=jats(claim("CDK2"), doi="10.1/abc"),
        d=jats(claim("DDB1"), doi="10.1/supplement"),
        e=jats(claim("EGFR"), pmid=9, pmc=9),
    )
    for source in (folder, mirror) if texts_first else (mirror, folder):
        ingest(source)
    joined = [(1, True, "AKT1"), (2, True, "BRAF"), (3, True, "CDK2"), (4, True, None), (5, True, None)]
    assert articles(store) == [*joined, (9, False, "EGFR"), (None, False, "DDB1")]
    assert "Nothing was added" in ingest(mirror, folder)
    cli("extract", "--store", store, "--no-spark")
    pairs = {
        (row["pmid"], row["a_text"])
        for row in exported(cli, "interactions", store)
        if row["section"] == "results"
    }
    assert pairs == {(pmid, name) for pmid, _, name in articles(store) if name}
    assert {row["licence"] for row in exported(cli, "passages", store)} == {"CC BY 4.0"}
    assert len(exported(cli, "articles", store)) == 7
    mirror.update(2, deletion(3), relevant(9))
    ingest(mirror)
    assert articles(store) == [*joined[:2], *joined[3:], (9, True, "EGFR"), (None, False, "DDB1")]


def test_a_later_text_replaces_an_earlier_one_unless_it_has_no_body(ingest, texts, mirror, store):
    mirror.baseline(1, relevant(1), relevant(2))
    first = jats(doi="10.1/x", title="An early title")
    ingest(mirror, texts(a=jats(pmid=1), b=jats(claim("ATM"), pmid=1), c=first, d=jats("", pmid=2)))
    folder = texts(e=jats("", pmid=1), f=jats(claim("ATR"), doi="10.1/x"), g=jats("", pmid=7))
    ingest(folder)
    assert "Nothing was added" in ingest(folder)
    assert articles(store) == [(1, True, "ATM"), (2, True, None), (7, False, None), (None, False, "ATR")]


def test_a_copy_of_the_bucket_and_a_package_are_read(ingest, tmp_path, store):
    pmc = Pmc(tmp_path / "pmc")
    pmc.put(1)
    pmc.put(1, claim("ATM"), version=2)
    pmc.take_inventory()
    with tarfile.open(tmp_path / "package.tar.gz", "w:gz") as package:
        for number, content in {2: jats(pmid=2), 3: jats(pmid=3)[:-20]}.items():
            member = tarfile.TarInfo(f"PMC000xxxxxx/PMC{number}.xml")
            member.size = len(content)
            package.addfile(member, io.BytesIO(content))
    assert "PMC3.xml" in ingest(pmc.root, tmp_path / "package.tar.gz")
    assert articles(store) == [(1, False, "ATM"), (2, False, "MDM2")]
    assert ppi_spark.open_store(store).passages()["version"].unique().to_pylist() == [2, None]


def test_a_bad_file_is_named_and_the_others_are_kept(ingest, texts, store):
    assert "a.xml" in ingest(texts(a=jats(pmid=1)[:-20], b=jats(pmid=2)), code=3).splitlines()[-1]
    assert articles(store) == [(2, False, "MDM2")]
    ingest(texts(a=jats(pmid=1)))
    assert len(articles(store)) == 2


def test_a_lost_text_of_the_users_is_asked_for_until_it_is_ingested_again(ingest, texts, mirror, cli, store):
    mirror.baseline(1, relevant(1))
    ingest(folder := texts(a=jats(pmid=1), b=jats(pmid=2)))
    cli("nightly", mirror, "--store", store, "--no-spark")
    before = articles(store)
    shutil.rmtree(store / "data" / "0" / "passages")
    cli("nightly", mirror, "--store", store, "--no-spark")
    assert str(folder) in cli("status", "--store", store, "--check", code=1).err
    ingest(folder)
    cli("status", "--store", store, "--check")
    assert articles(store) == before


def test_fetch_saves_texts_beside_the_records_and_resumes(cli, tmp_path, monkeypatch):
    records = {pmid: in_pmc(pmid) for pmid in (1, 2, 3, 4)} | {5: with_ids(record(5), pmc=5)}
    (tmp_path / "pmids.txt").write_text("1\n2\n3\n4\n5\n")
    out, folder = tmp_path / "hits.xml.gz", tmp_path / "hits-full-text"
    monkeypatch.setattr(bucket, "MOST_RETRIES", 0)
    with (
        eutils_server.serving(eutils_server.PubMed(records)) as pubmed,
        serving(Pmc(tmp_path / "pmc")) as pmc,
    ):
        monkeypatch.setattr(bucket, "PMC", pmc.url)

        def fetch(*asked, code=0):
            options = "--full-text", "--eutils-url", pubmed.url, "--out", out, "--overwrite"
            cli("fetch", *asked, *options, code=code)
            return sorted(file.stem for file in folder.iterdir())

        for number in (1, 2, 5):
            pmc.put(number)
        pmc.put(3, is_retracted=True)
        pmc.faults = {"/PMC2.1/": 503}
        assert fetch("binding", code=6) == pmc.downloads() == ["PMC1.1"]
        pmc.faults = {}
        assert fetch("binding") == ["PMC1.1", "PMC2.1"]
        assert pmc.downloads() == ["PMC2.1"]
        pmc.put(1, claim("ATM"), version=2)
        pmc.remove(2)
        assert fetch("--pmids", tmp_path / "pmids.txt") == pmc.downloads() == ["PMC1.2", "PMC5.1"]
    assert len(cli("score", out, folder).out.splitlines()) == 5

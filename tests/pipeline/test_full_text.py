"""`nightly --full-text`, against a made-up bucket on loopback and in a folder."""

import json
import shutil
from datetime import date

import pytest
from made_up import deletion, exported, record, relevant
from made_up_pmc import Pmc, claim, in_pmc, jats, serving, with_ids

import ppi_spark
from ppi_spark.pipeline.full_text import bucket, changes, fetching, records
from ppi_spark.store.schemas import TABLES


@pytest.fixture
def pmc(tmp_path, monkeypatch):
    with serving(Pmc(tmp_path / "pmc")) as server:
        monkeypatch.setattr(bucket, "PMC", f"{server.url}/never")  # No test may reach the real one.
        yield server


@pytest.fixture
def night(cli, mirror, store, pmc):
    def run(*options, source=pmc.url, code=0):
        given = ["--full-text-from", source] if source else []
        quick = "--no-spark", "--retries", 0, "--full-text-rate", 10_000
        return cli("nightly", mirror, "--store", store, *quick, *given, *options, code=code).err

    return run


@pytest.fixture
def loaded(night, mirror, pmc):
    """Articles 1 and 2 have a full text, 3 is not open, and 4 is not relevant."""
    mirror.baseline(1, in_pmc(1), in_pmc(2), in_pmc(3), with_ids(record(4), pmc=4), relevant(5))
    for number in (1, 2, 4):
        pmc.put(number)
    night()
    assert pmc.downloads() == ["PMC1.1", "PMC2.1"]


def query(store, sql):
    return [tuple(row.values()) for row in ppi_spark.open_store(store).sql(sql).to_pylist()]


def results(store):
    return dict(
        query(store, "select pmid, text from passages where section = 'results' and text like 'We %'")
    )


def body_pairs(store):
    return query(
        store, "select distinct pmid, a_text, b_text from interactions where passage >= 0 order by all"
    )


def every_table(store):
    opened = ppi_spark.open_store(store)
    tables = {name: sorted(map(repr, opened.sql(f"from {name}").to_pylist())) for name in TABLES}
    for name in ("articles", "interactions", "passages", "methods"):
        assert sorted(map(repr, getattr(opened, name)().to_pylist())) == tables[name]
    return tables


def test_relevant_articles_get_their_text_and_count_once(loaded, cli, store):
    assert results(store) == {1: claim(), 2: claim()}
    assert query(store, "select pmid, state, version, licence from full_texts order by 1") == [
        (1, "stored", 1, "CC BY 4.0"),
        (2, "stored", 1, "CC BY 4.0"),
        (3, "absent", None, None),
    ]
    assert body_pairs(store) == [(1, "MDM2", "TP53"), (2, "MDM2", "TP53")]
    assert sorted(row["pmid"] for row in exported(cli, "articles", store)) == [1, 2, 3, 4, 5]
    in_abstracts = dict(
        query(store, "select pmid, count(*) from interactions where passage is null group by 1")
    )
    assert in_abstracts[1] == in_abstracts[5] > 0
    methods = [(row["pmid"], row["method"]) for row in exported(cli, "methods", store)]
    assert len(set(methods)) == len(methods)
    assert {(1, "MI:0107"), (1, "MI:0018"), (5, "MI:0018")} <= set(methods) and (5, "MI:0107") not in methods
    assert {row["licence"] for row in exported(cli, "passages", store)} == {"CC BY 4.0"}
    assert not exported(cli, "passages", store, "--until", 2000)
    assert json.loads(cli("status", "--store", store, "--json", "--check").out)["full_texts"] == 2


def test_the_method_filter_knows_the_full_texts(loaded, cli, store):
    for table in ("articles", "passages", "methods"):
        assert {row["pmid"] for row in exported(cli, table, store, "--method", "MI:0107")} == {1, 2}
    assert {row["method"] for row in exported(cli, "methods", store, "--method", "MI:0013")} == {"MI:0107"}
    queue = ppi_spark.open_store(store).queue(
        ppi_spark.Filters(methods="MI:0107"), backlog=True, spot_checks=0
    )
    assert sorted(queue["pmid"].to_pylist()) == [1, 2]


@pytest.mark.parametrize("scan", [False, True])
def test_a_gene_question_reads_passages_and_counts_an_article_once(loaded, store, scan):
    opened = ppi_spark.open_store(store)
    coverage = opened.coverage(["MDM2", "RAD51"], scan=scan)
    assert coverage["articles"].to_pylist() == coverage["articles_with_pairs"].to_pylist() == [2, 4]
    assert coverage["articles_not_searched"][0].as_py() == (0 if scan else 1)
    (edge,) = opened.network(partners_of="MDM2", scan=scan).to_pylist()
    assert sorted(edge["pmids"]) == [1, 2]


def test_the_store_remembers_the_setting_and_the_list_has_the_pairs(loaded, night, mirror, pmc, cli, store):
    before = ppi_spark.open_store(store).snapshot.number
    assert "No new list" in night(source=None)
    assert ppi_spark.open_store(store).snapshot.number == before
    mirror.update(2, in_pmc(6))
    pmc.put(6, claim("CDK2", "CCNA2"))
    night(source=None)
    assert pmc.downloads() == ["PMC6.1"]
    assert [row["pmid"] for row in exported(cli, "articles", store, "--night", "latest")] == [6]
    assert "CDK2" in {row["a_text"] for row in exported(cli, "interactions", store, "--night", "latest")}
    mirror.update(3, in_pmc(7))
    night("--no-full-text", source=None)
    night(source=None)
    assert not pmc.requests
    assert set(results(store)) == {1, 2, 6}


@pytest.mark.parametrize("kind", ["bucket", "web server", "folder"])
def test_versions_removals_and_late_arrivals_apply(night, mirror, pmc, store, kind):
    pmc.lists, source = kind == "bucket", pmc.root if kind == "folder" else pmc.url
    mirror.baseline(1, *map(in_pmc, range(1, 6)), relevant(6))
    for number in (1, 2, 3, 4, 6):
        pmc.put(number)
    pmc.put(4, claim("AKT1"), version=2)
    night(source=source)
    assert results(store) == {1: claim(), 2: claim(), 3: claim(), 4: claim("AKT1")}
    pmc.put(1, claim("CDK2"), version=2)
    pmc.put(2, claim("ATM"))
    pmc.remove(3)
    pmc.remove(4, version=2)
    pmc.put(5)  # Its embargo has ended.
    mirror.update(2, in_pmc(6))
    night(source=source)
    assert results(store) == {1: claim("CDK2"), 2: claim("ATM"), 4: claim(), 5: claim(), 6: claim()}
    assert [pair[:2] for pair in body_pairs(store)] == [
        (1, "CDK2"),
        (2, "ATM"),
        *((n, "MDM2") for n in (4, 5, 6)),
    ]
    assert query(store, "select count(distinct pmid) from interactions") == [(6,)]
    assert not query(store, "from methods where pmid = 3 and passage is not null")


def test_a_retraction_that_only_pmc_knows_is_flagged_everywhere(loaded, night, mirror, pmc, cli, store):
    mirror.update(2, in_pmc(6))
    pmc.put(6)
    night()
    pmc.put(6, is_retracted=True)
    mirror.update(3)
    assert "announced articles since retracted" in night()
    for table in ("articles", "interactions", "full_texts"):
        assert query(store, f"select distinct pmid from {table} where retracted") == [(6,)]
    assert not query(store, "from interactions where pmid = 6 and not retracted")
    assert every_table(store)
    assert all(6 not in edge["pmids"] for edge in ppi_spark.open_store(store).network().to_pylist())


def test_passages_follow_their_record_without_asking_pmc(loaded, night, mirror, pmc, store):
    def update(number, *changes):
        mirror.update(number, *changes)
        night("--no-full-text", source=None)

    update(2, in_pmc(1, types=["Retracted Publication"]), deletion(2))
    assert results(store) == {1: claim()}
    assert query(store, "select distinct pmid, retracted from interactions where pmid < 3") == [(1, True)]
    update(3, record(1), in_pmc(2))
    assert results(store) == {1: claim(), 2: claim()}
    assert query(store, "select distinct pmid from interactions where pmid < 3") == [(2,)]
    assert not pmc.requests


def test_a_new_baseline_rewrites_no_text_whose_record_is_the_same(loaded, night, mirror, pmc, store):
    before = ppi_spark.open_store(store).snapshot.files("passages")
    mirror.baseline(1, in_pmc(1), relevant(5), year=27)
    mirror.update(2, year=27)
    night()
    assert body_pairs(store) == [(1, "MDM2", "TP53")]
    assert ppi_spark.open_store(store).snapshot.files("passages") == before
    assert not pmc.downloads()


def test_an_outage_does_not_hold_up_the_list(loaded, night, mirror, pmc, cli, store):
    pmc.faults = {"/": 503}
    pmc.put(6)
    mirror.update(2, in_pmc(6))
    assert "must wait for the next run" in night()
    assert len(pmc.requests) == 1
    assert [row["pmid"] for row in exported(cli, "articles", store, "--night", "latest")] == [6]
    night()
    cli("status", "--store", store, "--check")
    night()
    assert "503" in cli("status", "--store", store, "--check", code=1).err
    pmc.faults = {}
    night()
    cli("status", "--store", store, "--check")
    assert set(results(store)) == {1, 2, 6}


def test_an_outage_in_the_middle_ends_the_asking(night, mirror, pmc, store, monkeypatch):
    monkeypatch.setattr(records, "BATCH_ARTICLES", 20)
    mirror.baseline(1, *map(in_pmc, [1, *range(200, 260)]))
    pmc.put(1)
    pmc.faults = {"/?list-type=2&prefix=PMC2": 500}
    assert "60  full texts left" in night()
    assert len(pmc.requests) < 30  # Asking for all would take over 60.
    assert set(results(store)) == {1}


def test_a_mirror_that_has_emptied_removes_nothing(night, mirror, pmc, store):
    mirror.baseline(1, *map(in_pmc, (1, 2, 3)))
    for number in (1, 2, 3):
        pmc.put(number)
    night(source=pmc.root)
    shutil.rmtree(pmc.root)
    assert "no such folder" in night(source=None)
    pmc.root.mkdir()
    assert "none is removed" in night(source=None)
    assert len(results(store)) == 3


def test_bad_articles_stop_no_other(night, mirror, pmc, store, monkeypatch):
    monkeypatch.setattr(bucket, "MAX_ARTICLE_BYTES", 1 << 20)
    mirror.baseline(1, *map(in_pmc, range(1, 9)))
    pmc.put(1, "word " * 300_000)
    pmc.put(2, "<i>" * 300 + "</i>" * 300)
    pmc.put(3, xml=jats()[:-30])
    pmc.put(4, pmid=99)
    pmc.put(5, "")
    pmc.put(6)
    pmc.write("PMC6.1/PMC6.1.xml", jats("Not what the sum is of."))
    pmc.put(7, license_code="TDM", xml_url="s3://elsewhere/other.xml")
    pmc.put(8)
    pmc.write("PMC8.1/PMC8.1.json", b"<html>Sign in</html>")
    report = night()
    notes = dict(query(store, "select pmid, note from full_texts where state = 'refused'"))
    for pmid, cause in {1: "over the limit", 2: "deep", 3: "cut off", 4: "PMID 99"}.items():
        assert f"PMC{pmid}.1" in notes[pmid] and cause in notes[pmid] and notes[pmid] in report
    assert "MD5" in report
    assert query(store, "select distinct pmid, licence from passages") == [(7, "TDM")]
    pmc.downloads()
    pmc.put(6)
    pmc.put(8)
    night()
    assert pmc.downloads() == ["PMC6.1", "PMC8.1"]


def test_a_killed_run_resumes_even_after_new_records(night, mirror, pmc, store, monkeypatch):
    monkeypatch.setattr(records, "BATCH_ARTICLES", 2)
    mirror.baseline(1, *map(in_pmc, range(1, 6)))
    for number in range(1, 6):
        pmc.put(number)
    fetch_batch, calls = fetching._fetch_batch, iter(range(2))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(fetching, "_fetch_batch", lambda *given: (next(calls), fetch_batch(*given))[1])
        night()
    assert len(pmc.downloads()) == 4
    mirror.update(2, deletion(1), in_pmc(2, types=["Retracted Publication"]))
    night()
    assert pmc.downloads() == ["PMC5.1"]
    assert set(results(store)) == {2, 3, 4, 5}
    assert query(store, "select distinct pmid from interactions where retracted") == [(2,)]


def test_a_large_store_asks_only_for_what_the_inventory_says_has_changed(
    loaded, night, pmc, store, monkeypatch
):
    monkeypatch.setattr(changes, "ASKED_OF_A_SERVER", 1)
    pmc.put(2, claim("ATM"), version=2)
    pmc.put(3)
    pmc.take_inventory()
    night()
    assert not [path for path in pmc.requests if "PMC1" in path]
    assert results(store) == {1: claim(), 2: claim("ATM"), 3: claim()}
    pmc.requests.clear()
    night()
    assert not [path for path in pmc.requests if path.endswith(".gz")]
    pmc.remove(1)
    pmc.take_inventory(hour=2)
    night()
    assert set(results(store)) == {2, 3}


def test_without_an_inventory_every_article_has_its_turn(loaded, night, pmc, store, monkeypatch):
    monkeypatch.setattr(changes, "ASKED_OF_A_SERVER", 1)
    for number in (1, 2, 3):
        pmc.put(number, claim("ATM"))
    for day in (1, 2, 3):
        today = type("Day", (date,), {"today": staticmethod(lambda day=day: date(2026, 1, day))})
        monkeypatch.setattr(changes, "date", today)
        night()
        assert len(pmc.downloads()) == 1
    assert set(results(store).values()) == {claim("ATM")}


def test_requests_keep_to_the_rate(night, mirror, pmc, monkeypatch):
    waits = []
    monkeypatch.setattr(
        "ppi_spark.download.time", type("Clock", (), {"sleep": waits.append, "monotonic": float})
    )
    mirror.baseline(1, *map(in_pmc, range(1, 6)))
    night("--full-text-rate", 4)
    assert waits == [0.25] * (len(pmc.requests) - 2)  # The driver's first request, and the task's.


def test_a_mirrors_password_is_not_kept(night, mirror, pmc, store):
    mirror.baseline(1, in_pmc(1))
    pmc.put(1)
    report = night(source=pmc.url.replace("//", "//user:made-up-word@"))
    assert results(store) and "made-up-word" not in report
    assert not [file for file in store.rglob("*.json") if "made-up-word" in file.read_text()]
    assert query(store, "select source from full_texts") == [(pmc.url,)]


@pytest.mark.parametrize(
    "folder", ["passages", "full_texts", "methods", "articles", "covered", "superseded", ""]
)
def test_lost_files_come_back(loaded, night, mirror, pmc, cli, store, folder):
    pmc.put(1, claim("ATM"), version=2, is_retracted=True)
    mirror.update(2, deletion(2))
    night()
    before = every_table(store)
    shutil.rmtree(store / "data" / "0" / folder)
    cli("status", "--store", store, "--check", code=1)
    night(source=None)
    cli("vacuum", "--store", store, "--keep-hours", 0)
    assert every_table(store) == before
    cli("status", "--store", store, "--check")


def test_a_damaged_file_of_passages_is_fetched_again(loaded, night, mirror, store):
    (file,) = (store / "data" / "0" / "passages").rglob("*.parquet")
    file.write_bytes(file.read_bytes().replace(b"PAR1", b"PAR0"))
    mirror.update(2, in_pmc(1, types=["Review"]))
    night()
    assert results(store) == {1: claim(), 2: claim()}


def test_vacuum_reclaims_replaced_texts(loaded, night, pmc, cli, store):
    for number in (1, 2, 3):
        pmc.put(number, claim("ATM"))
    night()
    cli("vacuum", "--store", store, "--keep-hours", 0)
    assert len([*(store / "data").glob("*/passages/**/*.parquet")]) == 1


@pytest.mark.slow
def test_spark_loads_and_reads_the_same_rows(loaded, night, mirror, pmc, cli, store, spark, monkeypatch):
    monkeypatch.setattr(records, "BATCH_ARTICLES", 1)
    pmc.put(1, claim("ATM"), version=2, is_retracted=True)
    mirror.update(2, deletion(2), in_pmc(6))
    pmc.put(6)
    night()
    other = store.with_name("other")
    cli("nightly", mirror, "--store", other, "--full-text-from", pmc.url)
    expected, opened = every_table(store), ppi_spark.open_store(store)
    assert every_table(other) == expected
    for table in ("articles", "interactions", "passages"):
        assert sorted(map(repr, opened.to_spark(spark, table).toArrow().to_pylist())) == expected[table]

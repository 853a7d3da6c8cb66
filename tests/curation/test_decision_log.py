"""The log of decisions: verdicts, racing writers, damage, backups, and logs of format 1."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppi_spark.curation import log_files
from ppi_spark.curation.decision_sheets import DecisionSheet
from ppi_spark.curation.decisions import DecisionLog, Saver
from ppi_spark.curation.recording import record
from ppi_spark.curation.verdicts import DECISIONS, Decisions
from ppi_spark.errors import InputError
from ppi_spark.storage import Location

NOW = datetime(2026, 3, 2, tzinfo=UTC)
OLD_LOG = Path(__file__).parent / "log_of_0_1_0"


def rows(*decided):
    fields = [(*first, NOW + timedelta(minutes=minute), None) for *first, minute in decided]
    return pa.Table.from_pylist([dict(zip(DECISIONS.names, row, strict=False)) for row in fields], DECISIONS)


def plain_verdicts(decided):
    latest = {}
    for record_id, decision, curator, _ in sorted(decided, key=lambda row: row[3]):
        latest.setdefault(record_id, {})[curator.lower()] = decision
    verdicts = {}
    for record_id, by_curator in latest.items():
        said = set(by_curator.values()) - {"withdrawn"}
        if not said:
            continue
        said -= {"unsure"}
        verdicts[record_id] = (
            "curated" if "curated" in said else "conflict" if len(said) > 1 else max(said or {"unsure"})
        )
    return verdicts


@given(
    st.lists(
        st.tuples(
            st.integers(-2, 2),
            st.sampled_from(["accept", "reject", "unsure", "curated", "withdrawn"]),
            st.sampled_from("AaB"),
            st.integers(0, 3),
        )
    )
)
def test_verdicts_match_a_plain_reading(decided):
    verdicts = Decisions(rows(*decided)).verdicts.to_pydict()
    assert dict(zip(*verdicts.values(), strict=True)) == plain_verdicts(decided)


def log_at(folder):
    return DecisionLog(Location.parse(folder))


def save_each(folder, record_ids):
    log = log_at(folder)
    for record_id in record_ids:
        log.append([DecisionSheet(rows((record_id, "accept", "A", 0)), NOW)])
    return log


def ids(folder):
    return sorted(log_at(folder).read().history["record_id"].to_pylist())


def file_of(folder, number):
    return folder / "decisions" / f"{number:08}.parquet"


def verdicts(folder):
    return dict(zip(*log_at(folder).read().verdicts.to_pydict().values(), strict=True))


def test_racing_writers_lose_nothing_and_the_newest_file_is_noted(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: save_each(tmp_path, [number, 0]), range(1, 23)))
    assert ids(tmp_path) == list(range(23))
    file_of(tmp_path, 23).unlink()
    assert "00000023.parquet is lost" in log_at(tmp_path).problems()[0]


def test_a_saver_returns_only_once_the_decision_can_be_read(tmp_path):
    saver = Saver(Location.parse(tmp_path))

    def save(number):
        for _ in range(2):
            saver.save(rows((number, "accept", f"Curator {number}", 0)))
        return number in ids(tmp_path)

    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(save, range(40)))
    assert ids(tmp_path) == list(range(40))
    with pytest.raises(InputError, match="in the future"):
        saver.save(rows((1, "reject", "A", 10**8)))


def test_a_reader_opens_few_files_and_lists_none(tmp_path, monkeypatch):
    save_each(tmp_path, range(112))
    for number in set(range(1, 113)) - {100, 110, 111, 112}:
        file_of(tmp_path, number).unlink()
    monkeypatch.delattr(log_files.LogFiles, "listed")
    assert ids(tmp_path) == list(range(112))


def test_a_flipped_bit_anywhere_is_named(tmp_path):
    log, file = save_each(tmp_path, [1]), file_of(tmp_path, 1)
    content, files = file.read_bytes(), log_files.LogFiles(Location.parse(tmp_path))
    for place in range(0, len(content), 13):
        flipped = content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :]
        file.write_bytes(flipped)
        with pytest.raises(InputError, match=r"00000001\.parquet is damaged"):
            files.read(1)
    assert len(log.problems()) == 1


@pytest.mark.parametrize("number", [1, 2, 3])
@pytest.mark.parametrize("harm", ["delete", "cut", "empty", "swap"])
def test_a_bad_file_stops_reading_and_writing_until_it_is_restored(tmp_path, number, harm):
    save_each(tmp_path, [1, 2, 3])
    file, log = file_of(tmp_path, number), log_at(tmp_path)
    content, other = file.read_bytes(), file_of(tmp_path, number % 3 + 1).read_bytes()
    file.unlink()
    if harm != "delete":
        file.write_bytes({"cut": content[:-9], "empty": b"", "swap": other}[harm])
    for use in (log.read, lambda: save_each(tmp_path, [4])):
        with pytest.raises(InputError, match=file.name):
            use()
    assert [file.name in problem and "--repair" in problem for problem in log.problems()] == [True]
    file.write_bytes(content)
    assert (log.problems(every_file=True), ids(tmp_path)) == ([], [1, 2, 3])


def test_the_loss_of_the_whole_folder_is_noticed(tmp_path):
    log = save_each(tmp_path, [1, 2])
    shutil.rmtree(tmp_path / "decisions")
    assert len(log.problems()) == 2


def test_a_later_format_is_refused_and_never_repaired(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(log_files, "FORMAT_VERSION", 3)
        save_each(tmp_path, [1])
    assert "has format 3" in log_at(tmp_path).problems()[0]
    with pytest.raises(InputError, match="has format 3"):
        log_at(tmp_path).repair()


def test_a_repair_loses_only_what_no_other_file_holds(tmp_path):
    log = save_each(tmp_path, range(1, 23))
    for number in (3, 22):
        file_of(tmp_path, number).unlink()
    file_of(tmp_path, 20).write_bytes(b"rubble")
    assert (len(log.problems()), len(log.problems(every_file=True))) == (2, 3)
    assert list(log.repair().values()) == [True, False, False]
    assert (tmp_path / "decisions" / "00000020.parquet.damaged").read_bytes() == b"rubble"
    assert (log.problems(every_file=True), ids(tmp_path)) == ([], [*range(1, 20), 21])


@pytest.mark.parametrize("note", [None, "old", "damaged"])
def test_a_backup_of_the_folder_alone_is_read_without_writing_and_then_grows(tmp_path, note):
    live, restored = tmp_path / "live", tmp_path / "restored"
    save_each(live, [1])
    old = (live / "decisions.last").read_bytes()
    save_each(live, range(2, 25))
    shutil.copytree(live / "decisions", restored / "decisions")
    if note:
        (restored / "decisions.last").write_bytes(old if note == "old" else b"9" + old)
    before = {file: file.stat().st_mtime_ns for file in restored.rglob("*")}
    assert (ids(restored), log_at(restored).problems(every_file=True)) == (list(range(1, 25)), [])
    assert {file: file.stat().st_mtime_ns for file in restored.rglob("*")} == before
    save_each(restored, [25])
    assert ids(restored) == list(range(1, 26))


def test_decisions_on_pairs_stand_apart_from_those_on_their_article(tmp_path):
    table = {
        "pmid": [1, 1, 1, 2],
        "decision": ["accept", "reject", "correct", "accept"],
        "pair_key": [None, "1|2", "1|3", "1|2"],
        "correction": [None, None, '{"type": "cleavage"}', None],
    }
    record(Location.parse(tmp_path), [pa.table(table)], "A")
    assert verdicts(tmp_path) == {1: "accept"}
    exported = log_at(tmp_path).read().exported()
    assert exported.select(list(table)).to_pydict() == table
    assert not record(Location.parse(tmp_path), [exported]).rows


def test_a_log_of_0_1_0_opens_whole_and_gains_checksums(tmp_path):
    store = shutil.copytree(OLD_LOG, tmp_path / "store")
    written = pq.read_table(store / "decisions").to_pylist()
    expected = {-77: "unsure", 5: "curated", 7: "reject", 943: "accept", 944: "accept"}
    for _ in range(2):
        assert log_at(store).read().history.select(range(5)).to_pylist() == written
        assert verdicts(store) == expected
        log_at(store).upgrade()
    save_each(store, range(1000, 1008))
    for number in (1, 2, 3):
        file_of(store, number).write_bytes(b"")
    assert verdicts(store) == expected | dict.fromkeys(range(1000, 1008), "accept")


def test_a_checkpoint_of_0_1_0_counts_once(tmp_path):
    whole = pq.read_table(OLD_LOG / "decisions")
    (tmp_path / "decisions").mkdir()
    for number, part in ((49, whole[4:5]), (50, whole[:5]), (51, whole[5:])):
        pq.write_table(part, file_of(tmp_path, number))
    save_each(tmp_path, range(1000, 1010))
    assert ids(tmp_path) == sorted([*whole["record_id"].to_pylist(), *range(1000, 1010)])


def test_an_old_sheet_reverses_nothing_in_a_log_of_0_1_0_and_its_future_date_yields(tmp_path):
    store = shutil.copytree(OLD_LOG, tmp_path / "store")
    sheet = {"pmid": [943, 7], "decision": ["reject", "accept"], "curator": ["Example A", "Example B"]}
    record(Location.parse(store), [pa.table(sheet)])
    assert (verdicts(store)[943], verdicts(store)[7]) == ("accept", "accept")

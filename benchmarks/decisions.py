"""Twenty curators saving at once, and reading, on a long decision log: `python -m benchmarks.decisions`."""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from ppi_spark.curation.decisions import DecisionLog, Saver
from ppi_spark.curation.log_files import DATED, LogFile, LogFiles, as_logged
from ppi_spark.curation.verdicts import DECISIONS
from ppi_spark.storage import Location

CURATORS, ROUNDS = 20, 15


def decisions(record_ids: range) -> pa.Table:
    same = {"decision": "accept", "decided_at": datetime.now(UTC)}
    rows = [{"record_id": one, "curator": f"Curator {one % CURATORS}", **same} for one in record_ids]
    return pa.Table.from_pylist(rows, DECISIONS)


def fill(store: Location, saves: int) -> None:
    """Write those files of so many single saves that a reader opens. The others are never touched."""
    files, first = LogFiles(store), 1
    for power, digit in reversed(list(enumerate(reversed(str(saves))))):
        for _ in range(int(digit)):
            own = range(first, first + 10**power)
            rows = decisions(own).append_column("save", pa.array(own, pa.int64()))
            files.write(LogFile(first, own[-1], as_logged(rows, {"origin": DATED, "sheet": ""})))
            first = own.stop
    files.note(saves)


def main(store: Location, saves: int) -> None:
    fill(store, saves)
    DecisionLog(store).read().with_verdict("accept")
    wall, cpu = time.perf_counter(), time.process_time()
    DecisionLog(store).read().with_verdict("accept")
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"Verdicts after {saves:,} saves: {1000 * wall:.0f} ms, {1000 * cpu:.0f} ms of CPU")
    saver = Saver(store)

    def save(record_id: int) -> float:
        rows, start = decisions(range(record_id, record_id + 1)), time.perf_counter()
        saver.save(rows)
        return time.perf_counter() - start

    save(saves + 1)
    cpu = time.process_time()
    with ThreadPoolExecutor(CURATORS) as pool:
        waits = 1000 * np.array([*pool.map(save, range(saves + 2, saves + 2 + CURATORS * ROUNDS))])
    cpu = 1000 * (time.process_time() - cpu) / ROUNDS
    print(f"{CURATORS} at once: median {np.median(waits):.0f} ms, most {waits.max():.0f} ms a save")
    print(f"CPU for {CURATORS} saves: {cpu:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", help="An empty folder or S3 prefix. Default: a temporary folder.")
    parser.add_argument("--saves", type=int, default=99_989, help="The default has nearly the most files.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(Location.parse(given.store or folder), given.saves)

"""Times the server on any store: `python -m benchmarks.serving STORE`. It works on a copy of hard links."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import ppi_spark
from benchmarks.decisions import CURATORS, ROUNDS, fill
from ppi_spark.storage import Location

_BY_PARTNERS = """
    select name from (select unnest([a_name, b_name]) as name from interactions)
    group by name order by count(*) desc, name
"""
_PAINTED = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"
)


@contextmanager
def server(store: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "ppi_spark", "serve", "--store", store, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+(?=/ )", process.stderr.readline())[0], psutil.Process(process.pid)
        finally:
            process.kill()


def seconds_of(act: Callable[[], httpx.Response]) -> float:
    start = time.perf_counter()
    act().raise_for_status()
    return time.perf_counter() - start


def main(store: Path) -> None:
    opened = ppi_spark.open_store(store)
    genes = opened.sql(_BY_PARTNERS)["name"].to_pylist()
    pmids = opened.sql("select distinct record_id from interactions limit 5")["record_id"].to_pylist()
    print(f"{opened.snapshot.manifest.count_current():,} articles; load average {os.getloadavg()[0]:.1f}\n")
    print("| What | Median, ms | Most, ms | The server's CPU, ms each |\n|---|---|---|---|")
    with server(store) as (address, process), sync_playwright() as driver:
        client, record_ids = httpx.Client(base_url=address, timeout=600, trust_env=False), count(10**9)

        def report(what: str, timings: Iterable[float]) -> None:
            before = sum(process.cpu_times()[:2])
            waits = 1000 * np.array([*timings])
            cpu = 1000 * (sum(process.cpu_times()[:2]) - before) / len(waits)
            print(f"| {what} | {np.median(waits):,.0f} | {waits.max():,.0f} | {cpu:,.0f} |", flush=True)

        def fetch(path: str, **query: object) -> float:
            return seconds_of(lambda: client.get(path, params=query, follow_redirects=True))

        def on_screen(query: str) -> float:
            tab.goto(str(httpx.URL(f"{address}/search", params={"q": query})))
            return tab.evaluate(_PAINTED)

        def save(_: object = None) -> float:
            decision = {"record_id": next(record_ids), "decision": "accept", "curator": "A"}
            return seconds_of(lambda: client.post("/api/decisions", json=[decision]))

        report("The first gene's page after the start", (fetch("/search", q=gene) for gene in genes[-1:]))
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        on_screen(genes[-1]), save()
        report("Search to painted page: the 5 largest hubs", map(on_screen, genes[:5]))
        report("The same: 10 genes of ranks 10 to 1,000", map(on_screen, genes[10:1000:99]))
        report("An article by its PMID", (fetch("/search", q=pmid) for pmid in pmids))
        report("Words", (fetch("/articles", words=words) for words in ("kinase domain", '"two hybrid"')))
        report("The queue", (fetch("/queue") for _ in range(2)))
        report("The backlog", (fetch("/queue", scope="backlog") for _ in range(2)))
        report("A save", map(save, range(50)))
        with ThreadPoolExecutor(CURATORS) as pool:
            report(
                f"A save, {CURATORS} at once",
                (wait for _ in range(1) for wait in pool.map(save, range(CURATORS * ROUNDS))),
            )
            pages = [pool.submit(fetch, "/search", q=gene) for gene in genes[:3]]
            report(
                "A save, while three hubs' pages are made",
                iter(lambda: None if all(page.done() for page in pages) else save(), None),
            )
        print(f"\nThe server's memory: {process.memory_info().rss / 1e6:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--saves", type=int, default=99_989, help="The length of the made-up decision log.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=given.store.resolve().parent) as folder:
        copy = Path(folder, "store")
        shutil.copytree(given.store, copy, copy_function=os.link, ignore=shutil.ignore_patterns("decisions*"))
        fill(Location.parse(copy), given.saves)
        main(copy)

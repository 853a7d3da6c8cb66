"""Twenty curators decide during a night's run, and the server is killed under them."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Event

import httpx
import pytest
from made_up import Mirror, exported
from made_up_team import binding

CURATORS, SAVES_BETWEEN_KILLS = 20, 300


def start(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "ppi_spark", *map(str, arguments)], stderr=subprocess.PIPE, text=True
    )


@pytest.mark.slow
def test_no_decision_that_was_shown_as_saved_is_lost(cli, store):
    Mirror(store.parent / "mirror").update(3, *(binding(pmid, "CRY1", "COP1") for pmid in range(100, 3000)))
    server = start("serve", "--store", store, "--port", 0)
    port = re.search(r":(\d+)/", server.stderr.readline())[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
    confirmed, is_over = set(), Event()

    def logged():
        return [(row["record_id"], row["curator"]) for row in exported(cli, "decisions", store, "--history")]

    def curate(curator):
        """As a page does, it sends each decision until the server confirms it."""
        record_id = 0
        while not is_over.is_set():
            record_id += 1
            decision = {"record_id": record_id, "decision": "accept", "curator": curator}
            decision["decided_at"] = datetime.now(UTC).isoformat()
            while (record_id, curator) not in confirmed and not is_over.is_set():
                try:
                    assert client.post("/api/decisions", json=[decision]).json() == {"saved": 1}
                    confirmed.add((record_id, curator))
                except httpx.TransportError:
                    time.sleep(0.2)

    def let_them_save():
        enough = len(confirmed) + SAVES_BETWEEN_KILLS
        while len(confirmed) < enough and not any(one.done() for one in team):
            time.sleep(0.01)

    with ThreadPoolExecutor(CURATORS) as pool:
        team = [pool.submit(curate, f"Curator {number}") for number in range(CURATORS)]
        night, kills = None, 0
        try:
            let_them_save()
            night = start("nightly", store.parent / "mirror", "--store", store, "--no-spark")
            while kills < 3 or night.poll() is None:
                let_them_save()
                server.kill()
                server.communicate()
                kills += 1
                assert confirmed.copy() <= set(logged())
                server = start("serve", "--store", store, "--port", port)
            let_them_save()
            assert client.get("/api/network?partners_of=CRY1").json()["edges"][0]["articles"] == 2900
        finally:
            is_over.set()
            for process in filter(None, (server, night)):
                process.kill()
                process.communicate()
    assert (night.returncode, [one.exception() for one in team]) == (0, [None] * CURATORS)
    rows = logged()
    assert confirmed <= set(rows) and len(rows) == len(set(rows))
    print(f"{len(confirmed):,} decisions were confirmed across {kills} kills")

"""`prepare` compiles what first runs need, and a command that has to compile says so."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_it_leaves_the_users_store_and_folder_alone(cli, tmp_path, monkeypatch):
    settings = tmp_path / "settings.toml"
    settings.write_text('store = "store"\nmodel = "missing"\n')
    monkeypatch.setenv("PPI_SPARK_SETTINGS", str(settings))
    monkeypatch.chdir(tmp_path)
    outcome = cli("prepare")
    assert outcome.out == "" and len(outcome.err.splitlines()) == 1
    assert list(tmp_path.iterdir()) == [settings] and Path.cwd() == tmp_path


@pytest.mark.slow
def test_nothing_is_left_to_compile(tmp_path):
    def on_a_terminal(*arguments):
        screen, terminal = pty.openpty()
        command = [sys.executable, "-m", "ppi_spark", *arguments]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment) as run:
            shown = b""
            while b" s)" not in shown and b"error" not in shown:
                shown += os.read(screen, 4096)
        assert run.returncode == 0
        return shown

    articles, genes = EXAMPLES / "mirror" / "baseline", ("--genes", EXAMPLES / "genes.gene_info")
    assert on_a_terminal("score", articles).count(b"Compiling the inner loops") == 1
    on_a_terminal("prepare")
    compiled = set(tmp_path.rglob("*.nbc"))
    assert b"Compiling" not in on_a_terminal("extract", articles, *genes)
    on_a_terminal("tag", articles)
    on_a_terminal("nightly", EXAMPLES / "mirror", "--store", tmp_path / "store", *genes)
    assert set(tmp_path.rglob("*.nbc")) == compiled

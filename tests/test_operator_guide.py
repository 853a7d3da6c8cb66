"""Runs the operator's guide as it is written, on real Spark."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from ppi_spark.spark.java import require_java

ROOT = Path(__file__).parent.parent


def test_the_guide_runs_as_written(tmp_path):
    require_java()
    for name in ("examples", "conf", "jobs"):
        (tmp_path / name).symlink_to(ROOT / name)
    guide = (ROOT / "docs" / "operator-guide.md").read_text()
    script = "".join(re.findall(r"^```sh\n(.*?)^```", guide, re.DOTALL | re.MULTILINE))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Published night 1" in done.stderr
    assert "TaskSetManager" not in done.stdout + done.stderr
    assert len(list((tmp_path / "lists").iterdir())) == 4
    assert 990000013 in pq.read_table(tmp_path / "relevant.parquet")["pmid"].to_pylist()

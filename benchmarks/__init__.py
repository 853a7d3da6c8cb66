"""Timings beside the peers, and figures that take too long for a test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PPI_SPARK_DATA", ROOT.parent / "shared" / "data")).resolve()
"""The folder of public corpora."""

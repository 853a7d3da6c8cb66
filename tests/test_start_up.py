"""The command sets up its own process, and the library leaves its user's as it was."""

import os
import subprocess
import sys

PROGRAM = """
import gc, logging, sys

def state():
    return gc.get_threshold(), logging.root.level, [*logging.root.handlers]

class Watched(list):
    def insert(self, at, finder):
        assert not type(finder).__module__.startswith("ppi_spark")
        super().insert(at, finder)

sys.meta_path = Watched(sys.meta_path)
before = state()

import pandas as pd
import ppi_spark

ppi_spark.score(pd.DataFrame({"title": ["ABC1 binds DEF2"], "abstract": ["Made up."]}))
assert state() == before
"""


def test_scoring_hides_no_module_and_changes_no_setting():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)


def test_the_command_prints_greek_whatever_the_code_page():
    program = "from ppi_spark.start_up import hasten_command; hasten_command(); print('NF-\\u03baB')"
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([sys.executable, "-c", program], env=windows).decode() == "NF-κB\n"


def test_a_long_query_draws_no_bar_among_the_results():
    program = """from ppi_spark import engine
print(engine.connect().sql("select current_setting('enable_progress_bar')").fetchall()[0][0])"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"

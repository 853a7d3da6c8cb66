"""`python -m benchmarks [TOPIC...]` prints Markdown tables. Run it on an idle Linux machine."""

import argparse
import importlib
import random
import shutil
import tempfile
from pathlib import Path

from benchmarks import DATA, interfaces
from benchmarks.catalogue import GROUPS
from benchmarks.harness import Bench, print_row

# Each is a module with a `run`, about one question.
STUDIES = ["tagging", "templates", "formats", "exports", "full_text", "rerank"]
LONG_STUDIES = ["lookups", "queues", "learning", "nights", "full_text_nights", "awkward", "scale", "kills"]


def main() -> None:
    usual = [*GROUPS, *STUDIES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "topics", nargs="*", help=f"default: {' '.join(usual)}; also {' '.join(LONG_STUDIES)}"
    )
    parser.add_argument("--records", type=int, default=300_000, help="size of the large inputs")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="default: a fresh one")
    parser.add_argument("--repeats", type=int, default=1, help="of each feature and peer; the best counts")
    parser.add_argument(
        "--only", default="", help="a pattern for the rows to time, such as 'ingest.*command'"
    )
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "ppi-spark-benchmarks"))
    given = parser.parse_args()
    topics = given.topics or usual
    if unknown := set(topics) - {*usual, *LONG_STUDIES}:
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")
    if not DATA.is_dir():
        parser.error("the inputs are made from the public corpora; set PPI_SPARK_DATA")

    bench = Bench(given.work.resolve(), DATA, given.records, given.seed, given.repeats)
    print(f"{bench.records:,} records, seed {bench.seed}")
    groups = [topic for topic in topics if topic in GROUPS]
    try:
        if groups:
            print()
            interfaces.run(bench, groups, given.only)
        for study in (topic for topic in topics if topic not in GROUPS):
            shutil.rmtree(bench.work / "scratch", ignore_errors=True)
            print()
            print_row([study.capitalize(), "Ours", "Beside", "Theirs", "Ratio"], header=True)
            importlib.import_module(f"benchmarks.{study}").run(bench)
    finally:
        shutil.rmtree(bench.work / "scratch", ignore_errors=True)


main()

"""Makes store.tar.xz. Run it with release 0.1.0 and tests/ on the path, and give it an empty folder.

Every article and gene in it is made up. The archive holds a store, its mirror, and its exports.
"""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from made_up import IRRELEVANT, RELEVANT, Mirror, deletion, record, relevant

EXPORTS = {
    "documents": ["export", "documents"],
    "articles": ["export", "articles"],
    "interactions": ["export", "interactions"],
    "decisions": ["export", "decisions", "--history"],
    "night-2": ["export", "articles", "--night", "2"],
    "queue": ["queue", "--spot-checks", "2"],
}


def run(*arguments):
    command = [sys.executable, "-m", "ppi_spark", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main():
    archive = Path(__file__).resolve().with_name("store.tar.xz")
    os.chdir(sys.argv[1])
    texts = [(RELEVANT, 1), (IRRELEVANT, 0)] * 20
    rows = [
        {"pmid": n, "title": t, "abstract": f"{a} Trial {n}.", "label": y}
        for n, ((t, a), y) in enumerate(texts, 900)
    ]
    Path("labelled.json").write_text(json.dumps(rows))
    run("train", "triage", "labelled.json", "--families", "strings", "--out", "model")
    header = "#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene\n"
    Path("genes.tsv").write_text(header + "9606\t1\tRAD51\t-\t-\tprotein-coding\n")
    mirror = Mirror("mirror")

    def night():
        run("nightly", mirror, "--store", "store", "--no-spark", "--model", "model", "--genes", "genes.tsv")

    mirror.baseline(1, relevant(1), record(2), relevant(3), record(3, version=2), *map(record, range(20, 26)))
    night()
    mirror.update(2, relevant(4), relevant(5), relevant(6), relevant(2), record(7))
    night()
    mirror.update(3, relevant(5, types=["Retracted Publication"]), deletion(6), relevant(8), record(1))
    night()
    Path("decisions.csv").write_text("pmid,decision,curator,decided_at\n4,accept,A,2026-01-05T10:00:00Z\n")
    run("decide", "decisions.csv", "--store", "store")
    for name, command in EXPORTS.items():
        Path(f"{name}.jsonl").write_text(run(*command, "--store", "store"))
    with tarfile.open(archive, "w:xz") as packed:
        for name in ("store", "mirror", "genes.tsv", *(f"{name}.jsonl" for name in EXPORTS)):
            packed.add(name)


if __name__ == "__main__":
    main()

"""Runs every command and snippet of the researcher's guide, with no Java, on made-up articles."""

import csv
import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import made_up
import numpy as np
import pandas as pd
from eutils_server import PubMed, serving

import ppi_spark

DOCS = Path(__file__).parent.parent / "docs"
GENE_INFO = (
    "#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene\n"
    "9606\t5888\tRAD51\t-\tRAD51 recombinase\tprotein-coding\n"
    "9606\t675\tBRCA2\t-\tBRCA2 DNA repair associated\tprotein-coding\n"
)


def blocks(language, page="researcher-guide.md"):
    return "".join(
        re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    )


def write_inputs(folder):
    """The files that the guide asks its reader to bring."""
    texts = made_up.IRRELEVANT, made_up.RELEVANT
    records = (
        f"PMID- {pmid}\nTI  - {title}\nAB  - {abstract}\n\n"
        for pmid, (title, abstract) in enumerate(texts, 1)
    )
    (folder / "search.nbib").write_text("".join(records))
    (folder / "pmids.txt").write_text("1\n2\n")
    (folder / "symbols.txt").write_text("RAD51\nBRCA2\nNOSUCH1\n")
    (folder / "mine.toml").write_text(blocks("toml"))
    random = np.random.default_rng(0)
    rows = [
        {"title": title, "abstract": " ".join(random.choice(abstract.split(), 30)), "label": label}
        for label, (title, abstract) in [*zip(("no", "yes"), texts, strict=True)] * 20
    ]
    ppi_spark.write(pd.DataFrame([*rows, {"title": "Not read yet"}]), folder / "labelled.xlsx")


def environment_without_java(folder, url):
    """The command is all that is on the path, pyspark cannot be imported, and NCBI is on loopback."""
    (folder / "bin").mkdir()
    (folder / "bin" / "ppi-spark").symlink_to(Path(sys.executable).with_name("ppi-spark"))
    (folder / "bin" / "pyspark.py").write_text("raise ImportError('the guide must not need Spark')")
    (folder / "servers.toml").write_text(f'eutils-url = "{url}"\nncbi-url = "{url}"\n')
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("JAVA", "NCBI"))}
    own = {
        "PATH": folder / "bin",
        "PYTHONPATH": folder / "bin",
        "XDG_DATA_HOME": folder / "data",
        "PPI_SPARK_SETTINGS": folder / "servers.toml",
    }
    return kept | {name: str(path) for name, path in own.items()} | {"NCBI_API_KEY": "made-up-key"}


def column(file, name):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return [row[name] for row in csv.DictReader(lines)]


def test_the_guide_runs_as_written(tmp_path):
    write_inputs(tmp_path)
    files = {"/Mammalia/Homo_sapiens.gene_info.gz": gzip.compress(GENE_INFO.encode())}
    with serving(PubMed({1: made_up.record(1), 2: made_up.relevant(2)}, files=files)) as pubmed:
        environment = environment_without_java(tmp_path, pubmed.url)
        snippets = blocks("python") + blocks("python", "reference/api.md")
        for program in ([shutil.which("bash"), "-exc", blocks("sh")], [sys.executable, "-c", snippets]):
            done = subprocess.run(program, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

    assert all((tmp_path / name).exists() for name in re.findall(r"--out (\S+)", blocks("sh")))
    assert column(tmp_path / "together.csv", "pmid") == column(tmp_path / "mine.csv", "pmid") == ["2", "1"]
    assert column(tmp_path / "methods.csv", "pmid") == ["2"]
    assert column(tmp_path / "coverage.csv", "articles") == ["1", "1", "0"]
    assert "RAD51" in (tmp_path / "partners.graphml").read_text()
    assert "Partners of RAD51, BRCA2, NOSUCH1" in (tmp_path / "partners.html").read_text("utf-8")
    assert "BRCA2" in done.stdout

"""A small store with pairs for a team to decide on. All articles are made up."""

from pathlib import Path

from made_up import RELEVANT, Mirror, record
from made_up_genes import HUMAN, MOUSE, gene_info, hgnc

from ppi_spark.cli.app import main

PAIRS = {
    1: ("p53", "MDM2"),
    2: ("MDM2", "TP53"),
    3: ("TP53", "BRCA1"),
    4: ("BRCA1", "BARD1"),
    5: ("SMAD2", "SMAD4"),
}


def binding(pmid, a, b):
    """An article that says several times that two human proteins bind."""
    title, abstract = (text.replace("RAD51", a).replace("BRCA2", b) for text in RELEVANT)
    return record(pmid, title, f"{abstract} We used human cells and saw β-catenin at site {pmid}.")


def night(folder, *options):
    arguments = ["nightly", folder / "mirror", "--store", folder / "store", "--no-spark", *options]
    try:
        main([*map(str, arguments)])
    except SystemExit as stopped:
        assert not stopped.code


def gene_options(folder):
    (folder / "genes.gene_info").write_text(gene_info(HUMAN, 9606))
    (folder / "mouse.gene_info").write_text(gene_info(MOUSE, 10090))
    (folder / "hgnc.txt").write_text(hgnc(HUMAN))
    return [f"--genes={folder / name}" for name in ("genes.gene_info", "mouse.gene_info", "hgnc.txt")]


def build(folder: Path, with_genes=True):
    """Articles 1 to 5 report PAIRS, and came in the second night. 20 to 29 are about something else."""
    mirror = Mirror(folder / "mirror")
    mirror.baseline(1, *map(record, range(20, 30)))
    night(folder, *gene_options(folder) if with_genes else [])
    mirror.update(2, *(binding(pmid, *pair) for pmid, pair in PAIRS.items()))
    night(folder)
    return folder / "store"

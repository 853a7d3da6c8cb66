"""`train genes` and `evaluate genes`, on made-up articles."""

import json

from made_up_genes import gene_info, saved

from ppi_spark.genes.index import GeneIndex


def corpus(folder, name, numbers):
    """Its labels say that a name means the gene whose synonym it is, and not the one whose symbol it is."""
    records = [
        f"{n}|t|ZORK{n} protein\n{n}|a|\n{n}\t0\t{len(str(n)) + 4}\tZORK{n}\tGene\t{1000 + n}\n"
        for n in numbers
    ]
    return saved(folder, name, "\n".join(records))


def test_trained_weights_replace_the_shipped_ones_and_are_not_tested_on_their_articles(cli, tmp_path):
    genes = [(n, f"ZORK{n}", "-", "-") for n in range(1, 60)] + [
        (1000 + n, f"GLUB{n}", f"ZORK{n}", "-") for n in range(1, 60)
    ]
    file, weights = saved(tmp_path, "genes", gene_info(genes, 9606)), tmp_path / "weights"
    train, test = corpus(tmp_path, "train", range(1, 45)), corpus(tmp_path, "test", range(38, 60))
    options = "--genes", file, "--exclude", corpus(tmp_path, "held", range(40, 60)), "--out", weights
    assert "5  articles left out" in cli("train", "genes", train, *options).err

    for more, f1, left_out in (((), 0, 0), (("--genes", weights), 1, 2)):
        shown = cli("evaluate", "genes", test, "--genes", file, *more, "--out", tmp_path / f"report{f1}").out
        assert f"{left_out} that the models were trained on are left out" in " ".join(shown.split())
        assert (
            json.loads((tmp_path / f"report{f1}/report.json").read_text())["tables"][0]["rows"][0][-1] == f1
        )
    assert GeneIndex.load([file]).fingerprint != GeneIndex.load([file, file.parent / "weights"]).fingerprint

    few = corpus(tmp_path, "few", [1, 2])
    assert (
        "needs 20 of each"
        in cli("train", "genes", few, "--genes", file, "--out", tmp_path / "no", code=3).err
    )

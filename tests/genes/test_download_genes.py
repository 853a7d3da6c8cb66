"""`download-genes`, against a made-up site on loopback that stands for all five."""

import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from made_up_genes import FAMPLEX, HUMAN, ORTHOLOGUES, UNIPROT, gene_info, hgnc, saved


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    folder = tmp_path / "site"
    (folder / "Mammalia").mkdir(parents=True)
    files = {
        "Mammalia/Homo_sapiens.gene_info.gz": gzip.compress(gene_info(HUMAN, 9606).encode()),
        "Mammalia/Mus_musculus.gene_info.gz": "<html>Down for maintenance</html>",
        "hgnc": hgnc(HUMAN),
        "uniprot": gzip.compress(UNIPROT.encode()),
        "mgi": ORTHOLOGUES,
        **FAMPLEX,
    }
    for name, content in files.items():
        saved(folder, name, content)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        paths = {"ncbi": "", "hgnc": "hgnc", "uniprot": "uniprot", "famplex": "", "mgi": "mgi"}
        yield [f"--{site}-url={url}/{path}" for site, path in paths.items()]
        server.shutdown()


def test_one_download_gives_ids_by_the_species_name(cli, site, tmp_path):
    articles = saved(tmp_path, "a.csv", "pmid,title\n1,MDM2 binds Smad proteins.\n")
    assert "run `ppi-spark download-genes human`" in cli("tag", articles, "--genes", "human", code=3).err
    assert cli("download-genes", "human", *site).out == "--genes human\n"
    assert len(list((tmp_path / "data" / "genes").iterdir())) == 6
    for genes in ("human", "Homo sapiens", tmp_path / "data" / "genes"):
        shown = cli("tag", articles, "--genes", genes).out
        assert "P00002" in shown
        assert "SMAD" in shown
    assert "6  files that were there already" in cli("download-genes", *site).err


def test_only_whole_files_are_kept_and_one_failure_stops_no_other(cli, site, tmp_path):
    options = *site, "--out", tmp_path / "genes"
    assert "not a whole gene file" in cli("download-genes", "mouse", *options, code=6).err
    assert "404" in cli("download-genes", "rat", *options, code=6).err
    assert "no file is known for sheep" in cli("download-genes", "sheep", *options, code=3).err
    kept = [file.name for file in (tmp_path / "genes").iterdir()]
    assert "famplex_relations.csv" in kept
    assert not any("gene_info" in name for name in kept)


def test_with_a_mirror_of_ncbi_no_site_is_reached_unasked(cli, site, tmp_path):
    done = cli("download-genes", "human", site[0], "--out", tmp_path / "genes")
    assert done.out.split() == ["--genes", str(tmp_path / "genes" / "Homo_sapiens.gene_info.gz")]
    assert "files not fetched: give --uniprot-url" in done.err

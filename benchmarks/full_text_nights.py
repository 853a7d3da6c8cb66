"""`nightly --full-text` from a folder of real articles, at one size and at ten times that."""

import gzip
import hashlib
import json
import tarfile
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import escape

import ppi_spark
from benchmarks.harness import Bench
from ppi_spark.formats.full_text.jats import parse_jats

ARTICLES, NIGHT = 500, 100
# Triage would otherwise pass over most of the articles.
RELEVANT = (
    "Using a yeast two-hybrid screen, we identified BRCA2 as a binding partner of RAD51. "
    "Co-immunoprecipitation and GST pull-down assays showed that RAD51 binds BRCA2 in vitro and in vivo."
)


def run(bench: Bench) -> None:
    with tarfile.open(bench.data / "full_text" / "elife.tar.xz", "r|xz") as package:
        members = islice((member for member in package if member.isfile()), ARTICLES)
        texts = [package.extractfile(member).read() for member in members]  # type: ignore[union-attr]
    first, night = {}, {}
    for size in (ARTICLES, 10 * ARTICLES):
        mirror, pmc, store = (bench.scratch(name) for name in ("mirror", "pmc", "store"))
        command = "nightly", mirror, "--store", store, "--full-text-from", pmc
        _publish(texts, range(1, size + 1), mirror / "baseline" / "pubmed26n0001.xml.gz", pmc)
        first[size] = bench.command(*command, cores=0)
        update = mirror / "updatefiles" / "pubmed26n0002.xml.gz"
        _publish(texts, range(size + 1, size + NIGHT + 1), update, pmc)
        night[size] = bench.command(*command)
        (stored,) = (
            ppi_spark.open_store(store).sql("select count(distinct pmid) from passages")[0].to_pylist()
        )
    small, large = first.values()
    bench.report(f"First load of {stored - NIGHT:,} full texts", large.seconds, "s", "a tenth", small.seconds)
    for role in ("worker_mib", "driver_mib"):
        bench.report(
            f"Its {role[:-4]}'s memory", getattr(large, role), "MiB", "a tenth", getattr(small, role)
        )
    small, large = night.values()
    bench.report(f"A night of {NIGHT} full texts on that store", large.seconds, "s", "a tenth", small.seconds)
    size = sum(file.stat().st_size for file in (store / "data").rglob("*.parquet"))
    bench.report("Disk", size / stored / 1000, "kB an article")


def _publish(texts: list[bytes], pmids: range, file: Path, pmc: Path) -> None:
    """A MEDLINE file of these PMIDs, and their texts as PMC's bucket has them."""
    titles, records = [parse_jats(text, "")["title"][0].as_py() for text in texts], []
    for pmid, (text, title) in zip(pmids, cycle(zip(texts, titles, strict=True))):
        (folder := pmc / f"PMC{pmid}.1").mkdir(parents=True)
        (folder / f"{folder.name}.xml").write_bytes(text)
        (folder / f"{folder.name}.json").write_text(
            json.dumps({"xml_url": f"?md5={hashlib.md5(text).hexdigest()}"})
        )
        records.append(
            f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>{escape(title)}"
            f"</ArticleTitle><Abstract><AbstractText>{RELEVANT}</AbstractText></Abstract></Article>"
            f'</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="pmc">PMC{pmid}</ArticleId>'
            "</ArticleIdList></PubmedData></PubmedArticle>"
        )
    file.parent.mkdir(parents=True)
    file.write_bytes(gzip.compress(f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>".encode()))

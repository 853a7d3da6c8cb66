"""The inputs of one size, each made when a feature first asks for it."""

import gzip
import os
import re
import shutil
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import ppi_spark
from benchmarks import ROOT
from benchmarks.harness import Bench

SMALL = 200
"""Records in a small input: the fewest that are sure to hold some relevant ones."""


@dataclass
class Inputs:
    """A store is a new copy each time that it is asked for, since a feature may change it."""

    bench: Bench
    records: int
    servers: ExitStack = field(default_factory=ExitStack)

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)

    @property
    def out(self) -> Path:
        return self.bench.scratch("out")

    @cached_property
    def mirror(self) -> Path:
        return self.bench.mirror_of(self.records)

    @property
    def positives(self) -> Path:
        return self.mirror / "positives.txt"

    @property
    def genes(self) -> Path:
        return self.bench.data / "genes" / "Homo_sapiens.gene_info.gz"

    @cached_property
    def articles(self) -> Path:
        return self._parquet(self._documents)

    @cached_property
    def labelled(self) -> Path:
        is_positive = np.isin(self._documents["pmid"], np.loadtxt(self.positives, np.int64))
        return self._parquet(self._documents.append_column("label", pa.array(is_positive)))

    @cached_property
    def relevant(self) -> Path:
        """Real abstracts that report interactions. Past some 5,000 they repeat, which is quicker to tag."""
        files = (
            file for name in ("bc3_act", "bc6_pm") for file in self.bench.data.glob(f"triage/{name}/*.gz")
        )
        labelled = (
            ppi_spark.read(file, labelled=True).filter(pc.field("label") == 1) for file in sorted(files)
        )
        texts = pa.concat_tables(one.select(["title", "abstract"]) for one in labelled)
        order = np.random.default_rng(self.bench.seed).permutation(len(texts))
        rows = texts.take(np.resize(order, self.records))
        return self._parquet(rows.append_column("pmid", pa.array(np.arange(1, self.records + 1))))

    @property
    def ingested(self) -> Path:
        return self._copy(self._ingested)

    @property
    def scored(self) -> Path:
        return self._after("score", self.ingested)

    @property
    def store(self) -> Path:
        return self._copy(self._complete)

    @cached_property
    def decisions(self) -> Path:
        """On the best 1% of the articles, and on 20 at least."""
        best = ppi_spark.open_store(self._complete).articles(top=max(20, self.records // 100))["pmid"]
        file = self.bench.scratch("decisions.csv")
        rows = (f"{pmid},{'accept' if rank % 3 else 'reject'}\n" for rank, pmid in enumerate(best))
        file.write_text("pmid,decision\n" + "".join(rows))
        return file

    @cached_property
    def decided(self) -> Path:
        with_spot_checks = self._after("queue", self.store)
        return self._after("decide", with_spot_checks, self.decisions, "--curator", "A")

    @cached_property
    def features(self) -> Path:
        folder = self.out
        self._after("features", self.ingested, "--positives", self.positives, "--out", folder, "--no-spark")
        return folder

    @property
    def eutils_url(self) -> str:
        """Of a stand-in for PubMed that holds the mirror's records."""
        xml = "".join(gzip.decompress(file.read_bytes()).decode() for file in self.mirror.glob("*/*.gz"))
        records = re.findall("<PubmedArticle>.*?</PubmedArticle>", xml, re.DOTALL)
        return self._serve(dict(enumerate(records, 1)))

    @property
    def hgnc_url(self) -> str:
        table = gzip.decompress((self.bench.data / "genes" / "hgnc.tsv.gz").read_bytes())
        return self._serve({}, files={"/hgnc": table}) + "/hgnc"

    @property
    def entity_corpus(self) -> Path:
        return self._corpus("ner/bc2gm_dev.iob.gz", "ner/jnlpba_train_standoff.jsonl.gz")

    @property
    def entity_test(self) -> Path:
        return self._corpus("end_to_end/biored_dev.pubtator.gz", "pos/craft_dev.conllu.gz")

    @property
    def treebank(self) -> Path:
        return self._corpus("pos/craft_dev.conllu.gz", "pos/craft_train.conllu.gz")

    @property
    def pair_corpus(self) -> Path:
        return self._corpus("pairs/lll.xml.gz", "pairs/aimed.xml.gz")

    @property
    def gene_corpus(self) -> Path:
        return self._corpus("end_to_end/biored_dev.pubtator.gz", "end_to_end/nlm_gene_train.pubtator.gz")

    @property
    def dev_set(self) -> Path:
        return self.bench.data / "triage" / "bc3_act" / "dev.jsonl.gz"

    @cached_property
    def _documents(self) -> pa.Table:
        return ppi_spark.read(self.mirror / "baseline")

    @cached_property
    def _ingested(self) -> Path:
        return self._after("ingest", self.out, self.mirror)

    @cached_property
    def _complete(self) -> Path:
        return self._after("nightly", self.out, self.mirror, "--genes", self.genes)

    def _after(self, command: str, store: Path, *arguments: object) -> Path:
        self.bench.command(command, "--store", store, *arguments, cores=0)
        return store

    def _serve(self, records: dict[int, str], **more: object) -> str:
        """The address of the tests' server on loopback, which runs until the benchmarks end."""
        sys.path.append(str(ROOT / "tests"))
        from eutils_server import PubMed, serving

        return self.servers.enter_context(serving(PubMed(records, **more))).url

    def _copy(self, store: Path) -> Path:
        # A store never changes a file, so links are as good as copies.
        return shutil.copytree(store, self.out, copy_function=os.link)

    def _corpus(self, small: str, large: str) -> Path:
        return self.bench.data / (small if self.records == SMALL else large)

    def _parquet(self, table: pa.Table) -> Path:
        file = self.bench.scratch("articles.parquet")
        pq.write_table(table, file)
        return file

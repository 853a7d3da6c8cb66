"""The usual tools and the floors, each as records a second on one core, with no start-up.

A slow peer reads a sample. That flatters CountVectorizer, which slows as its vocabulary grows.
"""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pubmed_parser
import pyarrow.parquet as pq
from isal import igzip
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks import crfsuite
from benchmarks.inputs import Inputs
from ppi_spark.formats.documents import document_text
from ppi_spark.text.normalise import normalise

NAMES = {
    "pubmed_parser": "pubmed_parser, parsing only",
    "mllib": "MLlib on words",
    "vectorizer": "CountVectorizer",
    "crfsuite": "python-crfsuite",
    "sklearn_training": "scikit-learn, strings alone",
    "gunzip": "gunzip",
    "parquet": "reading Parquet",
}


@dataclass
class Peers:
    inputs: Inputs
    """Of one source file."""

    @cached_property
    def pubmed_parser(self) -> float:
        file = str(self._source)
        return self._rate(lambda: deque(pubmed_parser.parse_medline_xml(file), 0))

    @cached_property
    def mllib(self) -> float:
        inputs, out = self.inputs, self.inputs.out
        inputs.bench.process([sys.executable, "-m", "benchmarks.mllib", inputs.labelled, out])
        return float((out / "rate").read_text())

    @cached_property
    def vectorizer(self) -> float:
        texts = self._normalised(10_000)
        counter = CountVectorizer(analyzer="char", ngram_range=(7, 7), binary=True, lowercase=False)
        return self._rate(lambda: counter.fit_transform(texts), len(texts))

    @cached_property
    def sklearn_training(self) -> float:
        """Like ours, it fits five folds to calibrate, and then all the articles."""
        texts = self._normalised(2_000)
        labels = np.asarray(pq.read_table(self.inputs.labelled)["label"][: len(texts)])
        strings = TfidfVectorizer(analyzer="char", ngram_range=(7, 7), lowercase=False, sublinear_tf=True)
        model = CalibratedClassifierCV(make_pipeline(strings, LinearSVC()), cv=5, ensemble=False)
        return self._rate(lambda: model.fit(texts, labels), len(texts))

    @cached_property
    def crfsuite(self) -> float:
        tagger = crfsuite.trained(self.inputs.bench)
        texts = document_text(pq.read_table(self.inputs.articles)[:2_000]).to_pylist()
        return self._rate(lambda: [crfsuite.tags(tagger, text) for text in texts], len(texts))

    @cached_property
    def gunzip(self) -> float:
        file = self._source

        def read() -> None:
            with igzip.open(file) as stream:
                while stream.read(1 << 20):
                    pass

        return max(self._rate(read) for _ in range(2))

    @cached_property
    def parquet(self) -> float:
        """Every column of a store's own files."""
        files = list(self.inputs.ingested.glob("data/*/articles/*/*.parquet"))
        return max(self._rate(lambda: deque(map(pq.read_table, files), 0)) for _ in range(3))

    @property
    def _source(self) -> Path:
        """Ask for it before the clock starts, since the mirror is made on first use."""
        return next(self.inputs.mirror.glob("baseline/*.gz"))

    def _normalised(self, count: int) -> list[str]:
        return normalise(document_text(pq.read_table(self.inputs.articles)[:count])).to_arrow().to_pylist()

    def _rate(self, work: Callable[[], object], records: int = 0) -> float:
        return (records or self.inputs.records) / self.inputs.bench.seconds(work)

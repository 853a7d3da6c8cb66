"""LpGBoost as published, and that paper's baselines, as methods for `evaluate pairs`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from ppi_spark.arrays import Indices
from ppi_spark.evaluation.thresholds import best_f1_threshold
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.pairs.candidates import corpus_candidates
from ppi_spark.pairs.comparison.methods import PairMethod, PairScores, Verdicts, importance
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.pairs.training.fitting import held_out_scores
from ppi_spark.papers.frames import FEATURES, frames_of
from ppi_spark.papers.lead_matrix import LeadMatrix
from ppi_spark.tagging.tagger import Tagger

HASHED_COLUMNS = 1 << 10
WORD_BINS = 8
_PAPERS_XGBOOST = partial(XGBClassifier, learning_rate=0.1, max_depth=6, n_estimators=100)


@dataclass(frozen=True)
class PaperMethods:
    tagger: Tagger
    pretraining: PairCorpus | None = None
    """For LpGBoost's lead matrix. Without one, that is fitted on the training pairs."""
    width: int = 3
    stride: int = 1
    _lead_matrices: dict[frozenset[str], LeadMatrix] = field(default_factory=dict)

    @property
    def by_name(self) -> dict[str, PairMethod]:
        hashed = partial(HashingVectorizer, n_features=HASHED_COLUMNS, alternate_sign=False)
        trees = partial(_PAPERS_XGBOOST, max_bin=WORD_BINS)
        return {
            "lpgboost": self._lpgboost,
            "naive-bayes": partial(self._on_words, CountVectorizer, MultinomialNB),
            "words": partial(self._on_words, CountVectorizer, trees),
            "tf-idf": partial(self._on_words, TfidfVectorizer, trees),
            "hashed": partial(self._on_words, hashed, trees),
            "always-yes": lambda _, test: Verdicts(np.ones(len(test.labels())), 0.5, {}),
        }

    def _lpgboost(self, training: PairCorpus, test: PairCorpus) -> Verdicts:
        labels, pretrained = training.labels(), self._pretrained(test)
        frames = np.concatenate([self._frames(training), self._frames(test)])
        fixed = pretrained.features(frames) if pretrained else None

        def learn(rows: Indices) -> tuple[NDArray[Any], Callable[[NDArray[Any]], PairScores]]:
            table = LeadMatrix.fit(frames[rows], labels[rows]).features(frames) if fixed is None else fixed
            trees = _PAPERS_XGBOOST().fit(table[rows], labels[rows])
            return table, lambda asked: trees.predict_proba(asked)[:, 1]

        def learn_and_score(rows: Indices, held_out: Indices) -> PairScores:
            table, score = learn(rows)
            return score(table[held_out])

        threshold = best_f1_threshold(labels, held_out_scores(training.articles(), labels, learn_and_score))
        table, score = learn(np.arange(len(labels)))
        tested = table[len(labels) :]
        return Verdicts(score(tested), threshold, importance(score, tested, list(FEATURES), test.labels()))

    def _pretrained(self, test: PairCorpus) -> LeadMatrix | None:
        if not self.pretraining:
            return None
        shared = frozenset(self.pretraining.every_article & test.every_article)
        if shared not in self._lead_matrices:
            corpus = self.pretraining.without(shared)
            self._lead_matrices[shared] = LeadMatrix.fit(self._frames(corpus), corpus.labels())
        return self._lead_matrices[shared]

    def _on_words(
        self,
        vectoriser: Callable[..., Any],
        classifier: Callable[[], Any],
        training: PairCorpus,
        test: PairCorpus,
    ) -> Verdicts:
        words, labels = np.append(self._words(training), self._words(test)), training.labels()

        def learn_and_score(rows: Indices, asked: Indices) -> PairScores:
            pipeline = make_pipeline(vectoriser(analyzer=str.split), classifier())
            return pipeline.fit(words[rows], labels[rows]).predict_proba(words[asked])[:, 1]

        threshold = best_f1_threshold(labels, held_out_scores(training.articles(), labels, learn_and_score))
        scores = learn_and_score(np.arange(len(labels)), np.arange(len(labels), len(words)))
        return Verdicts(scores, threshold, {})

    def _outline(self, corpus: PairCorpus) -> Outline:
        return Outline.of(corpus_candidates(corpus, self.tagger))

    def _frames(self, corpus: PairCorpus) -> NDArray[np.uint8]:
        return frames_of(self._outline(corpus), self.width, self.stride)

    def _words(self, corpus: PairCorpus) -> NDArray[np.object_]:
        """For each pair, the words from a frame's width before it to as far after it, without the names."""
        outline = self._outline(corpus)
        tokens = outline.candidates.tagged.tokens
        lower = tokens.words.lower.take(tokens.word[outline.token]).to_numpy(zero_copy_only=False)
        words = np.where(outline.is_name, "PROTEINT", lower)
        starts = np.maximum(outline.a - self.width, outline.start)
        stops = np.minimum(outline.b + 1 + self.width, outline.stop)
        return np.array([" ".join(words[window]) for window in map(slice, starts, stops)], object)

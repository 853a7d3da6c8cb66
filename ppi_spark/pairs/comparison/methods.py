"""The methods that `evaluate pairs` compares: our model, LpGBoost as published, and the paper's baselines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from ppi_spark.arrays import Flags, Indices
from ppi_spark.evaluation.metrics import average_precision
from ppi_spark.evaluation.thresholds import best_f1_threshold
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.pairs.candidates import corpus_candidates
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.pairs.training.examples import Examples
from ppi_spark.pairs.training.fitting import Recipe, fit, held_out_scores
from ppi_spark.papers.frames import FEATURES, frames_of
from ppi_spark.papers.lead_matrix import LeadMatrix

Scores = NDArray[np.floating]

HASHED_COLUMNS = 1 << 10
WORD_BINS = 8
_PAPERS_XGBOOST = partial(XGBClassifier, learning_rate=0.1, max_depth=6, n_estimators=100)


class Verdicts(NamedTuple):
    scores: Scores
    threshold: float
    importance: dict[str, float]
    """For each feature, the average precision that is lost when its values are shuffled."""
    model: PairModel | None = None


@dataclass(frozen=True)
class Methods:
    """Each learns from one corpus, where it also chooses its threshold, and scores another."""

    recipe: Recipe
    pretraining: PairCorpus | None = None
    """For LpGBoost's lead matrix. Without one, that is fitted on the training pairs."""
    width: int = 3
    stride: int = 1
    _lead_matrices: dict[frozenset[str], LeadMatrix] = field(default_factory=dict)

    @property
    def by_name(self) -> dict[str, Callable[[PairCorpus, PairCorpus], Verdicts]]:
        hashed = partial(HashingVectorizer, n_features=HASHED_COLUMNS, alternate_sign=False)
        trees = partial(_PAPERS_XGBOOST, max_bin=WORD_BINS)
        return {
            "default": self._default,
            "lpgboost": self._lpgboost,
            "naive-bayes": partial(self._on_words, CountVectorizer, MultinomialNB),
            "words": partial(self._on_words, CountVectorizer, trees),
            "tf-idf": partial(self._on_words, TfidfVectorizer, trees),
            "hashed": partial(self._on_words, hashed, trees),
            "always-yes": lambda _, test: Verdicts(np.ones(len(test.labels())), 0.5, {}),
        }

    def apply(self, model: PairModel, test: PairCorpus) -> Verdicts:
        examples = Examples.of(test, self.recipe.tagger, self.recipe.parser)
        learners, aliases = model.learners, examples.flagged("aliases")

        def score(table: NDArray[Any]) -> Scores:
            return learners.scores(table[:, 0], table[:, 1:], aliases)

        names = model.tree_measures
        measured = examples.measures[:, [examples.names.index(name) for name in names]]
        table = np.column_stack([examples.grams @ learners.weights, measured])
        importance = _importance(score, table, ["all n-grams", *names], examples.labels)
        return Verdicts(score(table), model.threshold, importance, model)

    def _default(self, training: PairCorpus, test: PairCorpus) -> Verdicts:
        also = [corpus.without(test.every_article) for corpus in self.recipe.also]
        return self.apply(fit(replace(self.recipe, also=also).examples(training)), test)

    def _lpgboost(self, training: PairCorpus, test: PairCorpus) -> Verdicts:
        labels, pretrained = training.labels(), self._pretrained(test)
        frames = np.concatenate([self._frames(training), self._frames(test)])
        fixed = pretrained.features(frames) if pretrained else None

        def learn(rows: Indices) -> tuple[NDArray[Any], Callable[[NDArray[Any]], Scores]]:
            table = LeadMatrix.fit(frames[rows], labels[rows]).features(frames) if fixed is None else fixed
            trees = _PAPERS_XGBOOST().fit(table[rows], labels[rows])
            return table, lambda asked: trees.predict_proba(asked)[:, 1]

        def learn_and_score(rows: Indices, held_out: Indices) -> Scores:
            table, score = learn(rows)
            return score(table[held_out])

        threshold = best_f1_threshold(labels, held_out_scores(training.articles(), labels, learn_and_score))
        table, score = learn(np.arange(len(labels)))
        tested = table[len(labels) :]
        return Verdicts(score(tested), threshold, _importance(score, tested, list(FEATURES), test.labels()))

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

        def learn_and_score(rows: Indices, asked: Indices) -> Scores:
            pipeline = make_pipeline(vectoriser(analyzer=str.split), classifier())
            return pipeline.fit(words[rows], labels[rows]).predict_proba(words[asked])[:, 1]

        threshold = best_f1_threshold(labels, held_out_scores(training.articles(), labels, learn_and_score))
        scores = learn_and_score(np.arange(len(labels)), np.arange(len(labels), len(words)))
        return Verdicts(scores, threshold, {})

    def _outline(self, corpus: PairCorpus) -> Outline:
        return Outline.of(corpus_candidates(corpus, self.recipe.tagger))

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


def _importance(
    score: Callable[[NDArray[Any]], Scores],
    table: NDArray[Any],
    names: Sequence[str],
    labels: Flags,
) -> dict[str, float]:
    if not labels.any():
        return {}
    whole, order = average_precision(labels, score(table)), np.random.default_rng(0).permutation(len(table))
    lost = {}
    for column, name in enumerate(names):
        shuffled = table.copy()
        shuffled[:, column] = table[order, column]
        lost[name] = whole - average_precision(labels, score(shuffled))
    return lost

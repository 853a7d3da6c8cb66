"""The evaluate step for pairs: runs methods through trials, and makes the report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import mean, stdev

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.evaluation.folds import document_folds
from ppi_spark.evaluation.metrics import confusion
from ppi_spark.evaluation.report import Cell, Report, System, Table
from ppi_spark.evaluation.significance import paired_t_test
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.corpora.annotated import documents_of
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.formats.corpora.pair_documents import Coverage, PairDocuments
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import KEYED_INTERACTIONS
from ppi_spark.formats.reading import read_annotated
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs.comparison.found import SURE, Judgement
from ppi_spark.pairs.comparison.methods import PairMethod, Verdicts, trained_for, verdicts_of
from ppi_spark.pairs.comparison.trials import Trial
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.training.raw_text import as_articles, as_running_text
from ppi_spark.pairs.training.recipe import AnyPairCorpus, Recipe
from ppi_spark.progress import track
from ppi_spark.storage import Location

TOP_FEATURES = 10

_TABLES = {
    "folds": (
        "F1 over folds",
        ["Corpus", "Method", "Mean", "Deviation", "Behind the first", "t", "p"],
        "Results above pool the folds. The t-test against the first method is paired and two-sided.",
    ),
    "raw": (
        "From raw text, with our own tagger's mentions",
        ["Corpus", "True pairs", "Extracted", "Precision", "Recall", "F1", f"Precision from {SURE}"],
        "A mention stands for the name that it overlaps most. A document's pair counts once.",
    ),
    "types": (
        "Reactions, among the right pairs",
        ["Corpus", "Labelled reactions", "F1 of their kind", "Enzymes named", "Share right"],
        "Pairs whose reaction the corpus gives no PSI-MI name are left out of the F1.",
    ),
    "relations": (
        "Gene pairs of whole articles, from raw text",
        [
            "Corpus",
            "Articles",
            "Labelled pairs",
            "Of one gene",
            "Recall",
            "Pairs an article",
            "With names only too",
        ],
        "Only genes of the gene files count, and negated evidence does not. "
        "Pairs an article are distinct, and have two gene ids.",
    ),
    "importance": (
        "Feature importance",
        ["Corpus", "Method", "Feature", "Average precision lost"],
        "On the test pairs, when the feature's values are shuffled.",
    ),
}


@dataclass
class Evaluation:
    recipe: Recipe
    others: Mapping[str, PairMethod] = field(default_factory=dict)
    """The methods besides our own, which is called `default`."""
    raw_text: bool = False
    tally: Tally = field(default_factory=Tally)
    systems: list[System] = field(default_factory=list)
    rows: dict[str, list[list[Cell]]] = field(default_factory=lambda: {name: [] for name in _TABLES})
    notes: list[str] = field(default_factory=list)

    def run(self, trial: Trial, names: Sequence[str]) -> None:
        tests = [split.test for split in trial.splits]
        f1 = {}
        for name in names:
            method = self._default if name == "default" else self.others[name]
            verdicts = [method(*split) for split in track(list(trial.splits), f"{trial.name}: {name}")]
            f1[name] = self._record(trial.name, name, tests, verdicts)
            if trial.crosses_corpora and (model := verdicts[0].model):
                self._record_by_share(trial, model, verdicts[0])
        if len(tests) > 1:
            for name, figures in f1.items():
                test = [None] * 3 if name == names[0] else paired_t_test(f1[names[0]], figures)
                self.rows["folds"].append([trial.name, name, mean(figures), stdev(figures), *test])
        if trial.note:
            self.notes.append(trial.note)

    def run_documents(
        self, training: Sequence[AnyPairCorpus], test: PairDocuments, folds: int, seed: int
    ) -> None:
        """Our model on raw text: trained on other corpora, or else on folds of this one."""
        articles, judgement = np.array(sorted(test.every_article)), Judgement()
        fold = np.zeros(len(articles)) if training else document_folds(articles, folds, seed)
        for number in track(np.unique(fold).tolist(), test.name):
            tested = test.without(articles[fold != number])
            self._judge(trained_for(self.recipe, training or [test], tested), tested, judgement)
        self._record_raw(test.name, judgement)

    def run_model(self, model: PairModel, corpus: AnyPairCorpus) -> None:
        """A trained model, on the articles that it has not seen."""
        unseen = corpus.without(model.training_articles)
        if not (any(unseen.pairs()) if isinstance(unseen, PairCorpus) else unseen.documents):
            raise InputError(
                f"the model was trained on every pair of {corpus.name}; evaluate without --model"
            )
        self._note_seen(corpus.name, len(corpus.documents) - len(unseen.documents))
        if isinstance(unseen, PairCorpus):
            self._record(corpus.name, "model", [unseen], [verdicts_of(model, self.recipe, unseen)])
        else:
            self._judge(model, unseen, judgement := Judgement())
            self._record_raw(corpus.name, judgement)

    def run_relations(self, extractor: Extractor, file: Location) -> None:
        """Articles whose relations are pairs of gene ids. Not all are listed, so there is no precision."""
        whole, seen = read_annotated(file), set(extractor.model.training_articles)
        articles = [article for article in whole if str(article.pmid) not in seen]
        known = set(map(str, extractor.genes.dictionary.genes["gene_id"].to_pylist()))
        labelled = {
            (number, frozenset((relation.a, relation.b)))
            for number, article in enumerate(articles)
            for relation in article.relations
            if relation.a in known and relation.b in known
        }
        if not labelled:
            raise InputError(
                f"{file} is no pair corpus, and has no relation between genes of the --genes files"
            )
        documents = documents_of(articles).append_column("number", pa.array(range(len(articles))))
        documents = documents.take(sorted({number for number, _ in labelled}))
        schema = KEYED_INTERACTIONS.append(documents.field("number"))
        found = {
            (pair["number"], frozenset(str(pair[f"{side}_gene_id"] or pair[f"{side}_name"]) for side in "ab"))
            for pair in extractor.keyed_pairs(documents, self.tally, schema).to_pylist()
            if not pair["negated"]
        }
        counts = [len(documents), len(labelled), sum(len(genes) == 1 for _, genes in labelled)]
        rates = [sum(genes <= known for _, genes in found) / len(documents), len(found) / len(documents)]
        self.rows["relations"].append([file.name, *counts, len(labelled & found) / len(labelled), *rates])
        self._note_seen(file.name, len(whole) - len(articles))

    def report(self) -> Report:
        tables = [
            Table(title, columns, self.rows[key], note) for key, (title, columns, note) in _TABLES.items()
        ]
        return Report("Pair extraction", self.systems, [table for table in tables if table.rows], self.notes)

    def _record(
        self, corpus: str, method: str, tests: list[PairCorpus], verdicts: list[Verdicts]
    ) -> list[float]:
        """Add a method's results to the report, and give its F1 on each test corpus."""
        labels = [test.labels() for test in tests]
        thresholds = np.concatenate([np.full(len(one.scores), one.threshold) for one in verdicts])
        scores = np.concatenate([one.scores for one in verdicts])
        self.systems.append(System(f"{corpus}: {method}", np.concatenate(labels), scores, thresholds))

        lost: Counter[str] = Counter()
        for one in verdicts:
            lost.update(one.importance)
        top = lost.most_common(TOP_FEATURES)
        self.rows["importance"] += [[corpus, method, name, total / len(tests)] for name, total in top]
        models = [one.model for one in verdicts if one.model]
        if self.raw_text and models:
            judgement = Judgement()
            for model, test in zip(models, tests, strict=True):
                self._judge(model, as_running_text(test, Coverage.ALL), judgement, repeats=True)
            self._record_raw(corpus, judgement)
        return [
            confusion(truth, one.scores >= one.threshold).f1
            for truth, one in zip(labels, verdicts, strict=True)
        ]

    def _record_by_share(self, trial: Trial, model: PairModel, verdicts: Verdicts) -> None:
        """Corpora differ in what counts as interacting, so a ranking carries over better than a cut."""
        [split], quality = trial.splits, model.info["held_out"]
        share = min(split.training.labels().mean() * quality["recall"] / (quality["precision"] or 1), 1)
        cut = float(np.quantile(verdicts.scores, 1 - share))
        self.systems.append(
            System(f"{trial.name}: default, same share", split.test.labels(), verdicts.scores, cut)
        )
        self.notes.append(
            f'{trial.name}: "same share" accepts the best {share:.1%} of the pairs, as the threshold does in '
            "training. It looks at the test corpus's scores, though not at its labels."
        )

    def _default(self, training: PairCorpus, test: PairCorpus) -> Verdicts:
        return verdicts_of(trained_for(self.recipe, [training], test), self.recipe, test)

    def _judge(
        self, model: PairModel, test: PairDocuments, judgement: Judgement, repeats: bool = False
    ) -> None:
        """With `repeats`, a pair that a sentence repeats counts each time, as sentence corpora have it."""
        extractor = Extractor(model, GeneIndex.load(), self.recipe.tagger, self.recipe.parser)
        # Names without offsets have no types either, so chemicals would count as missed proteins.
        documents = [one for one in test.documents if one.has_offsets] or test.documents
        self.tally["documents not judged: others of their corpus have offsets"] += len(test.documents) - len(
            documents
        )
        for batch in text_batches(as_articles(documents)):
            judgement.add(documents[: len(batch)], extractor.extract(batch, self.tally, repeats))
            documents = documents[len(batch) :]

    def _record_raw(self, corpus: str, judgement: Judgement) -> None:
        pairs, reactions, enzymes = judgement.pairs, judgement.reactions, judgement.enzymes
        figures = [pairs.precision, pairs.recall, pairs.f1, judgement.sure.precision]
        self.rows["raw"].append([corpus, pairs.tp + pairs.fn, pairs.tp + pairs.fp, *figures])
        if labelled := reactions.tp + reactions.fn:
            self.rows["types"].append(
                [corpus, labelled, reactions.f1, enzymes.tp + enzymes.fp, enzymes.precision]
            )

    def _note_seen(self, name: str, count: int) -> None:
        if count:
            self.notes.append(f"{name}: {count:,} articles that the model was trained on are left out.")

"""The evaluate step for pairs: runs methods through trials, and makes the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean, stdev

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.evaluation.metrics import Confusion, confusion
from ppi_spark.evaluation.report import Cell, Report, System, Table
from ppi_spark.evaluation.significance import paired_t_test
from ppi_spark.formats.corpora.annotated import documents_of
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import KEYED_INTERACTIONS
from ppi_spark.formats.reading import read_annotated
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs.comparison.methods import Methods, Verdicts
from ppi_spark.pairs.comparison.trials import Trial
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.training.raw_text import as_articles, count_found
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
        ["Corpus", "True pairs", "Extracted", "Precision", "Recall", "F1"],
        "A mention stands for the entity that it overlaps most. A pair with an unlabelled mention is wrong.",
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
        "Only genes of the gene files count, and negated evidence does not. A pair of one gene "
        "is never extracted, and counts as missed. Pairs an article are distinct, and have two gene ids.",
    ),
    "importance": (
        "Feature importance",
        ["Corpus", "Method", "Feature", "Average precision lost"],
        "On the test pairs, when the feature's values are shuffled.",
    ),
}


@dataclass
class Evaluation:
    methods: Methods
    raw_text: bool = False
    tally: Tally = field(default_factory=Tally)
    systems: list[System] = field(default_factory=list)
    rows: dict[str, list[list[Cell]]] = field(default_factory=lambda: {name: [] for name in _TABLES})
    notes: list[str] = field(default_factory=list)

    def run(self, trial: Trial, names: Sequence[str]) -> None:
        tests = [split.test for split in trial.splits]
        f1 = {}
        for name in names:
            method = self.methods.by_name[name]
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

    def run_model(self, model: PairModel, corpus: PairCorpus) -> None:
        """A trained model, on the articles that it has not seen."""
        unseen = corpus.without(model.training_articles)
        if not any(unseen.pairs()):
            raise InputError(
                f"the model was trained on every pair of {corpus.name}; evaluate without --model"
            )
        self._note_seen(corpus.name, len(corpus.documents) - len(unseen.documents))
        self._record(corpus.name, "model", [unseen], [self.methods.apply(model, unseen)])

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
            found = sum(map(self._from_raw_text, models, tests), Confusion())
            counts = [found.tp + found.fn, found.tp + found.fp]
            self.rows["raw"].append([corpus, *counts, found.precision, found.recall, found.f1])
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

    def _from_raw_text(self, model: PairModel, test: PairCorpus) -> Confusion:
        recipe = self.methods.recipe
        extractor = Extractor(model, GeneIndex.load(), recipe.tagger, recipe.parser)
        # The corpora label every two mentions, so a pair that a sentence repeats counts each time.
        pairs = extractor.extract(as_articles(test), self.tally, candidates=True)
        return count_found(test, pairs.filter(pairs["interacts"]))

    def _note_seen(self, name: str, count: int) -> None:
        if count:
            self.notes.append(f"{name}: {count:,} articles that the model was trained on are left out.")

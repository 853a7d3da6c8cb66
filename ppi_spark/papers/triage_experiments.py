"""The experiments of Wang et al. (2008), on any labelled articles."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import distinct
from ppi_spark.evaluation.report import Cell, Report, System, Table
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import document_text
from ppi_spark.tagging.labels import ENTITY_TYPES
from ppi_spark.text.normalise import normalise
from ppi_spark.triage.evaluation import TrainTestSplit, sign_tests, try_variants
from ppi_spark.triage.families.family import ArticleBatch, EntityCounter, TemplateCounter, TextCounter
from ppi_spark.triage.families.statistics import TermCounts, divergence
from ppi_spark.triage.families.text_terms import TextTerms
from ppi_spark.triage.settings import INTEGRATIONS, TriageSettings
from ppi_spark.triage.training.examples import Corpus
from ppi_spark.triage.training.labelled import Labelled

TOP_TERMS = 10
ANY_PROTEIN = "any protein"

_TERMS = {
    "unigrams": TextTerms("unigrams"),
    "bigrams": TextTerms("bigrams"),
    **{f"{length}-strings": TextTerms("strings", length) for length in range(3, 11)},
}
_FAMILIES = ("7-strings", "entities", "templates")
_CLAIMS = (
    ("unigrams", "unigrams, TF*IDF"),
    ("7-strings", "7-strings, TF*IDF"),
    ("7-strings", "unigrams"),
    ("7-strings", "bigrams"),
    ("templates", "entities"),
    *((integration, "7-strings") for integration in INTEGRATIONS),
    ("adaboost", "stack"),
)


def paper_report(splits: Sequence[TrainTestSplit], settings: TriageSettings, notes: list[str]) -> Report:
    systems = try_variants(splits, _variants(settings))
    tested = pa.concat_tables(test.documents for _, test in splits)
    systems[ANY_PROTEIN] = System(ANY_PROTEIN, systems["entities"].labels, _names_a_protein(tested))
    tables = [
        sign_tests([(systems[first], systems[second]) for first, second in _CLAIMS]),
        _divergences(splits[0]),
        _error_overlap(systems),
        *_top_features(splits[0].train, settings),
    ]
    notes = [
        *notes,
        "Weights are TF*ML unless named. Integrations join 7-strings, entities and templates, ungated.",
    ]
    return Report("The triage paper's experiments", list(systems.values()), tables, notes)


def _variants(given: TriageSettings) -> dict[str, TriageSettings]:
    base = replace(given, gate=0.0, weighting="ml", integration="stack", string_length=7)
    variants = {}
    for name, terms in _TERMS.items():
        variants[name] = replace(base, families=(terms.family,), string_length=terms.string_length)
        if name in ("unigrams", "7-strings"):
            variants[f"{name}, TF*IDF"] = replace(variants[name], weighting="idf")
    variants |= {name: replace(base, families=(name,)) for name in _FAMILIES[1:]}
    return variants | {
        name: replace(base, families=("strings", *_FAMILIES[1:]), integration=name) for name in INTEGRATIONS
    }


def _names_a_protein(documents: pa.Table) -> np.ndarray:
    counts = [EntityCounter()(ArticleBatch(batch)).to_dense() for batch in text_batches(documents)]
    return (np.concatenate(counts)[:, ENTITY_TYPES.index("protein")] > 0).astype(np.float64)


def _divergences(split: TrainTestSplit) -> Table:
    texts = [normalise(document_text(part.documents)) for part in split]
    rows: list[list[Cell]] = []
    for name, terms in _TERMS.items():
        train, test = (np.unique_counts(terms.of(own).keys) for own in texts)
        keys = distinct(train.values, test.values)
        counts = np.zeros((2, len(keys)))
        for row, own in zip(counts, (test, train), strict=True):
            row[np.searchsorted(keys, own.values)] = own.counts
        rows.append([name, len(keys), divergence(*counts)])
    return Table("Divergence of the test set from the training set", ["Terms", "Distinct", "KL (nats)"], rows)


def _error_overlap(systems: Mapping[str, System]) -> Table:
    wrong = {name: systems[name].decisions != systems[name].labels for name in _FAMILIES}
    rows: list[list[Cell]] = [
        [" and ".join(names), int(np.all([wrong[name] for name in names], axis=0).sum())]
        for size in range(1, len(_FAMILIES) + 1)
        for names in itertools.combinations(_FAMILIES, size)
    ]
    return Table("Overlap of errors", ["Wrong by", "Articles"], rows)


def _top_features(train: Labelled, settings: TriageSettings) -> list[Table]:
    corpus, everything = Corpus(train.documents), np.arange(len(train.labels))
    tables = []
    for family in ("unigrams", "strings", "templates"):
        fitted = corpus.fitter(family, train.labels, replace(settings, string_length=7))(everything)
        counter, counts = fitted.family.counter, fitted.statistics
        if isinstance(counter, TemplateCounter):
            counts = TermCounts.of(
                counter.templates.count(corpus.tagged.skeletons), train.labels, repeats=True
            )
            scores, names = counts.template_score(), counter.templates.texts
            columns = ["Template", "Relevant matches", "Irrelevant matches", "Score"]
        else:
            assert isinstance(counter, TextCounter)
            spelt = counter.terms.spell(counter.vocabulary.keys, normalise(document_text(train.documents)))
            scores, names = counts.chi_square(), [name.replace(" ", "_") for name in spelt.to_pylist()]
            columns = ["Term", "Relevant articles", "Irrelevant articles", "Chi-square"]
        rows: list[list[Cell]] = [
            [names[term], int(counts.positive[term]), int(counts.negative[term]), float(scores[term])]
            for term in np.argsort(-np.abs(scores), kind="stable")[:TOP_TERMS]
        ]
        tables.append(Table(f"Top {family}", columns, rows))
    return tables

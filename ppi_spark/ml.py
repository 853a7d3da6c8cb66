"""Stages for a Spark ML Pipeline. They give the rows of `ppi_spark.score`, `tag` and `extract`.

A model or genes are given by their paths, and a saved stage holds a copy of them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from ppi_spark.api import functions as api
from ppi_spark.api.arguments import Path, warn_of
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.user_tables import labelled_sample
from ppi_spark.spark.stages import EstimatorStage, ModelStage
from ppi_spark.storage import Location, claim_output
from ppi_spark.triage.settings import TriageSettings

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

__all__ = ["ArticleScorer", "EntityTagger", "PairExtractor", "TriageEstimator"]

_DEFAULTS = TriageSettings()
_MODEL = {"model": "A model's folder, or None for the shipped one."}
_FINDINGS = _MODEL | {
    "genes": "NCBI gene_info or HGNC files, which give genes their ids.",
    "taxon": "The NCBI taxon to assume where an article names no species.",
    "keep": "Columns of an article to copy to each of its rows.",
}


class ArticleScorer(ModelStage):
    """Adds `score` and `relevant` to each article. `score` is a double, as Spark's evaluators need."""

    PARAMETERS: ClassVar = _MODEL | {
        "reasons": "Whether to add `reasons`, the phrases that moved each score most.",
        "rerank": "True to rerank the top candidates with the shipped encoder, or an encoder's folder.",
    }
    PATHS = ("model", "rerank")

    def __init__(
        self, *, model: Path | None = None, reasons: bool = False, rerank: bool | Path = False
    ) -> None:
        super().__init__(model=model, reasons=reasons, rerank=rerank)

    def save_model(self, folder: Path, overwrite: bool = False) -> None:
        """Write the triage model alone, for `--model` and `ppi_spark.load_triage`."""
        api.load_triage(self.getOrDefault("model")).save(claim_output(Location.parse(folder), overwrite))

    def _transform(self, dataset: "DataFrame") -> "DataFrame":
        scored = api.score(dataset, **self.values())
        return scored.withColumn("score", scored["score"].cast("double"))


class EntityTagger(ModelStage):
    """Gives a row for each entity or, with `genes`, for each gene mention."""

    PARAMETERS: ClassVar = _FINDINGS
    PATHS = ("model", "genes")

    def __init__(
        self,
        *,
        model: Path | None = None,
        genes: Path | Sequence[Path] = (),
        taxon: int | None = None,
        keep: Sequence[str] = (),
    ) -> None:
        super().__init__(model=model, genes=genes, taxon=taxon, keep=keep)

    def _transform(self, dataset: "DataFrame") -> "DataFrame":
        values = self.values()
        files, taxon = values.pop("genes"), values.pop("taxon")
        return api.tag(dataset, genes=api.load_genes(files, taxon) if files else None, **values)


class PairExtractor(ModelStage):
    """Gives a row for each interacting pair."""

    PARAMETERS: ClassVar = _FINDINGS | {"candidates": "Whether to give every pair that shares a sentence."}
    PATHS = ("model", "genes")

    def __init__(
        self,
        *,
        model: Path | None = None,
        genes: Path | Sequence[Path] = (),
        taxon: int | None = None,
        keep: Sequence[str] = (),
        candidates: bool = False,
    ) -> None:
        super().__init__(model=model, genes=genes, taxon=taxon, keep=keep, candidates=candidates)

    def _transform(self, dataset: "DataFrame") -> "DataFrame":
        values = self.values()
        genes = api.load_genes(values.pop("genes") or [], values.pop("taxon"))
        return api.extract(dataset, api.load_extractor(values.pop("model"), genes), **values)


class TriageEstimator(EstimatorStage):
    """Trains a triage model on labelled articles, and gives an ArticleScorer.

    Spark counts the classes and samples each, and the driver fits on the sample. Probabilities and the
    threshold follow the classes' shares of the whole DataFrame.
    """

    PARAMETERS: ClassVar = {
        "label_col": "The column of labels: 1 or 0, true or false, yes or no. Null rows are left out.",
        "max_per_class": "About how many articles of each class to fit on, at most.",
        "families": "What to count: strings, unigrams, bigrams, entities or templates.",
        "integration": "How families are combined: stack, concatenate, adaboost or xgboost.",
        "weighting": "ml for TF*ML, or idf for TF*IDF.",
        "string_length": "Characters in a string, 1 to 12.",
        "max_terms": "Terms of each text family to keep, by chi-square.",
        "min_documents": "Rarer terms are dropped. Lowered for small sets.",
        "cost": "The SVM's C.",
        "folds": "Folds of the cross-validation that calibrates the scores.",
        "seed": "Seed of every random choice.",
    }

    def __init__(
        self,
        *,
        label_col: str = "label",
        max_per_class: int = 20_000,
        families: Sequence[str] = _DEFAULTS.families,
        integration: str = _DEFAULTS.integration,
        weighting: str = _DEFAULTS.weighting,
        string_length: int = _DEFAULTS.string_length,
        max_terms: int = _DEFAULTS.max_terms,
        min_documents: int = _DEFAULTS.min_documents,
        cost: float = _DEFAULTS.cost,
        folds: int = _DEFAULTS.folds,
        seed: int = _DEFAULTS.seed,
    ) -> None:
        super().__init__(
            label_col=label_col,
            max_per_class=max_per_class,
            families=families,
            integration=integration,
            weighting=weighting,
            string_length=string_length,
            max_terms=max_terms,
            min_documents=min_documents,
            cost=cost,
            folds=folds,
            seed=seed,
        )

    def _fit(self, dataset: "DataFrame") -> ArticleScorer:
        from ppi_spark.triage.training.cascade import fit

        values, tally = self.values(), Tally()
        label_col, most = values.pop("label_col"), values.pop("max_per_class")
        settings = TriageSettings(families=tuple(values.pop("families")), **values)
        documents, labels, weights = labelled_sample(dataset, label_col, most, settings.seed, tally)
        warn_of(tally, stacklevel=3)
        scorer = ArticleScorer()
        folder = scorer.own_folder() / "model"
        fit(documents, labels, settings, calibration_weights=weights).save(Location.parse(folder))
        scorer.set(scorer.getParam("model"), folder)
        return scorer

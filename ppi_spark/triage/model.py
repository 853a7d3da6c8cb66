"""The triage model: a cheap screen for every article, and a panel of families for the promising ones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Floats32, Ids, distinct
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally, has_abstract
from ppi_spark.logistic import probability
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.text.rows import SparseRows
from ppi_spark.triage.classifier import Classifier
from ppi_spark.triage.correction import Correction
from ppi_spark.triage.families.family import ArticleBatch, Family
from ppi_spark.triage.families.statistics import divergence
from ppi_spark.triage.reasons import REASONS, LinearFamily, strongest_reasons
from ppi_spark.triage.settings import TEXT_FAMILIES

TITLE_ONLY = "of them scored on the title alone"

KIND = "triage"
FORMAT_VERSION = 1
_STAGES = ("screen", "titles", "panel")
_ARRAYS = ("term_documents", "training_ids", "held_out_scores")


@dataclass(frozen=True, eq=False)
class TriageModel:
    """An article's score depends on its own title and abstract alone, never on its batch."""

    families: Mapping[str, Family]
    """The first is the one that the screen reads."""
    screen: Classifier
    titles: Classifier | None
    """Scores the articles that have no abstract, in place of the screen and the panel."""
    panel: Classifier | None
    gate: float
    """The panel scores the articles to which the screen gives at least this probability."""
    threshold: float
    term_documents: Floats32
    """How many training documents hold each of the screen's terms."""
    training_ids: Ids
    held_out_scores: Floats32
    """For each of `training_ids`, its score from a model that had not seen it; NaN if there was none."""
    info: Mapping[str, Any]
    """Settings, training sources and measured quality."""
    correction: Correction | None = None

    def score(self, documents: pa.Table, tally: Tally | None = None) -> Floats32:
        """The probability that each article is relevant."""
        if tally is not None:
            tally[TITLE_ONLY] += documents["abstract"].null_count
        margins, _, passed = self._screened(documents)
        if self.panel is not None and passed.any():
            batches = map(ArticleBatch, text_batches(documents.select(TEXT_COLUMNS).filter(passed)))
            margins[passed] = np.concatenate([self.panel.margins(self._rows(batch)) for batch in batches])
        scores = probability(margins).astype(np.float32)
        return self.correction.apply(documents, scores) if self.correction else scores

    def reasons(self, documents: pa.Table, limit: int = 5) -> pa.Array:
        """For each article, the phrases and template matches that moved its score most, strongest first."""
        parts = [self._reasons(batch, limit) for batch in text_batches(documents.select(TEXT_COLUMNS))]
        return pa.concat_arrays(parts or [pa.array([], REASONS)])

    def drift(self, documents: pa.Table) -> float:
        """How far these articles' terms are from the training set's: a smoothed KL divergence, in nats."""
        holding = np.zeros(len(self.term_documents))
        for rows in self.families[self.screen_family].stream(documents):
            np.add.at(holding, rows.columns, 1.0)
        return divergence(holding, self.term_documents)

    def uncorrected(self) -> "TriageModel":
        """The model as it was before it learned from a team's decisions."""
        return replace(
            self, correction=None, threshold=self.info.get("uncorrected_threshold", self.threshold)
        )

    def also_trained_on(self, record_ids: Ids) -> "TriageModel":
        """With more articles for a later evaluation to leave out."""
        ids = distinct(self.training_ids, record_ids)
        held_out_scores = np.full(len(ids), np.nan, np.float32)
        held_out_scores[np.searchsorted(ids, self.training_ids)] = self.held_out_scores
        return replace(self, training_ids=ids, held_out_scores=held_out_scores)

    @property
    def screen_family(self) -> str:
        return next(iter(self.families))

    def _screened(self, documents: pa.Table) -> tuple[Floats, Flags, Flags]:
        """For each article: its margin, whether `titles` gave it, and whether it passes the gate."""
        bare = ~has_abstract(documents) & (self.titles is not None)
        margins, done = np.empty(len(documents)), 0
        for own in self.families[self.screen_family].stream(documents):
            rows, chunk = {self.screen_family: own}, slice(done, done + own.height)
            margins[chunk] = self.screen.margins(rows)
            if self.titles is not None and bare[chunk].any():
                np.copyto(margins[chunk], self.titles.margins(rows), where=bare[chunk])
            done = chunk.stop
        return margins, bare, ~bare & (probability(margins) >= self.gate)

    def _rows(self, articles: ArticleBatch) -> dict[str, SparseRows]:
        return {name: family.rows(articles) for name, family in self.families.items()}

    def _reasons(self, documents: pa.Table, limit: int) -> pa.Array:
        _, bare, passed = self._screened(documents)
        # Trees give a term no weight of its own, so the screen's weights explain their scores.
        panel = self.panel if self.panel and self.panel.weights else self.screen
        reasons, rows = [], []
        for stage, decided in (self.screen, ~bare & ~passed), (self.titles, bare), (panel, passed):
            if stage and decided.any():
                reasons.append(
                    strongest_reasons(documents.filter(decided), self._linear_families(stage), limit)
                )
                rows.append(np.flatnonzero(decided))
        return pa.concat_arrays(reasons).take(np.argsort(np.concatenate(rows)))

    def _linear_families(self, classifier: Classifier) -> list[LinearFamily]:
        """The weights that explain a score. A correction rescales the classifier's, and adds its own."""
        scale = np.float32(self.correction.slopes.mean() if self.correction else 1)
        own = [
            LinearFamily(self.families[name], scale * weights) for name, weights in classifier.weights.items()
        ]
        return (
            [*own, LinearFamily(self.correction.family, self.correction.weights)] if self.correction else own
        )

    @cached_property
    def folder(self) -> ModelFolder:
        parts = {**self.families, **{stage: getattr(self, stage) for stage in (*_STAGES, "correction")}}
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for prefix, part in parts.items():
            if part is not None:
                arrays |= {f"{prefix}.{name}": array for name, array in part.to_arrays().items()}
        own = {"threshold": self.threshold, "gate": self.gate, "families": list(self.families)}
        if not set(self.families) <= set(TEXT_FAMILIES):
            own[Tagger.KIND] = Tagger.load().fingerprint
        return ModelFolder.build(KIND, FORMAT_VERSION, {**self.info, **own}, arrays)

    @property
    def fingerprint(self) -> str:
        return self.folder.fingerprint

    def save(self, location: Location) -> None:
        self.folder.save(location)

    @classmethod
    def load(cls, location: Location | None = None) -> "TriageModel":
        """The model in a folder, or the shipped one."""
        folder = ModelFolder.load(KIND, FORMAT_VERSION, location)
        if Tagger.KIND in folder.info:
            Tagger.used_by(folder)  # Refuses a model whose features came from another tagger.
        try:
            model = cls._from_folder(folder)
        except (KeyError, ValueError, TypeError) as error:
            raise InputError(f"{location} is not a whole triage model: {error!r}") from None
        # Keeping the bytes that were read spares packing them again for the fingerprint.
        model.__dict__["folder"] = folder
        return model

    @classmethod
    def _from_folder(cls, folder: ModelFolder) -> "TriageModel":
        parts: dict[str, dict[str, NDArray[Any]]] = {}
        for key, array in folder.arrays.items():
            prefix, _, name = key.rpartition(".")
            parts.setdefault(prefix, {})[name] = array
        families = {name: Family.from_arrays(name, parts[name]) for name in folder.info["families"]}
        widths = {name: family.width for name, family in families.items()}
        stages = {stage: Classifier.from_arrays(parts[stage], widths) for stage in _STAGES if stage in parts}
        return cls(
            families,
            stages["screen"],
            stages.get("titles"),
            stages.get("panel"),
            float(folder.info["gate"]),
            float(folder.info["threshold"]),
            **{name: folder.arrays[name] for name in _ARRAYS},
            info=folder.info,
            correction=Correction.from_arrays(parts["correction"]) if "correction" in parts else None,
        )

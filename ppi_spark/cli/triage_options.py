"""Options that `features`, `train triage` and `evaluate triage` share."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option

from ppi_spark.triage.settings import FAMILIES, INTEGRATIONS, TriageSettings

_DEFAULT = TriageSettings()
_PANEL = "Method"

Calibration = Annotated[
    list[str] | None,
    Option(
        "--calibrate-on",
        metavar="FILE",
        help="More labelled articles, and the only ones that are like those to be scored: "
        "probabilities and the threshold are set on these alone.",
    ),
]


@dataclass(frozen=True)
class TermOptions:
    families: Annotated[
        str | None, Option(metavar="A,B", help=f"Some of {', '.join(FAMILIES)}.", rich_help_panel=_PANEL)
    ] = None
    string_length: Annotated[int, Option(help="Characters in a string, 1 to 12.", rich_help_panel=_PANEL)] = (
        _DEFAULT.string_length
    )
    max_terms: Annotated[
        int, Option(help="Terms of each text family to keep, by chi-square.", rich_help_panel=_PANEL)
    ] = _DEFAULT.max_terms
    min_documents: Annotated[
        int, Option(help="Drop rarer terms. Lowered for small sets.", rich_help_panel=_PANEL)
    ] = _DEFAULT.min_documents
    seed: Annotated[int, Option(help="Seed of every random choice.", rich_help_panel=_PANEL)] = _DEFAULT.seed

    def settings(self, default_families: tuple[str, ...] = _DEFAULT.families) -> TriageSettings:
        named = (
            tuple(name.strip() for name in self.families.split(",")) if self.families else default_families
        )
        given: dict[str, Any] = asdict(self) | {"families": named}
        return TriageSettings(**given)


@dataclass(frozen=True)
class MethodOptions(TermOptions):
    integration: Annotated[
        str, Option(help=f"How families are combined: {', '.join(INTEGRATIONS)}.", rich_help_panel=_PANEL)
    ] = _DEFAULT.integration
    weighting: Annotated[str, Option(help="ml for TF*ML, or idf for TF*IDF.", rich_help_panel=_PANEL)] = (
        _DEFAULT.weighting
    )
    repeat_weight: Annotated[float, Option(help="TF is 1 + this * ln(count).", rich_help_panel=_PANEL)] = (
        _DEFAULT.repeat_weight
    )
    cost: Annotated[float, Option(help="The SVM's C.", rich_help_panel=_PANEL)] = _DEFAULT.cost
    gate: Annotated[
        float,
        Option(
            help="The panel scores the articles that reach this share of the screen's threshold.",
            rich_help_panel=_PANEL,
        ),
    ] = _DEFAULT.gate
    folds: Annotated[int, Option(help="Folds of cross-validation.", rich_help_panel=_PANEL)] = _DEFAULT.folds

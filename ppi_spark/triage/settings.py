"""How a triage model is trained. The defaults were chosen on BioCreative III's development set."""

from dataclasses import dataclass

from ppi_spark.errors import InputError

TEXT_FAMILIES = ("strings", "unigrams", "bigrams")
FAMILIES = (*TEXT_FAMILIES, "entities", "templates")
INTEGRATIONS = ("stack", "concatenate", "adaboost", "xgboost")
WEIGHTINGS = ("ml", "idf")
LONGEST_STRING = 12
"""37 ** 12 is the last power that fits in a signed 64-bit key."""


@dataclass(frozen=True)
class TriageSettings:
    families: tuple[str, ...] = ("strings", "entities", "templates")
    """The first family of plain text among them also screens every article."""
    integration: str = "stack"
    weighting: str = "ml"
    string_length: int = 7
    max_terms: int = 50_000
    """Of each family, by chi-square."""
    min_documents: int = 8
    """Terms in fewer are dropped. Small training sets lower it by themselves."""
    repeat_weight: float = 0.25
    """TF is 1 + this * ln(count): 0 reads presence alone, and 1 is the usual log TF."""
    cost: float = 0.45
    """The SVM's C."""
    gate: float = 0.25
    """The panel scores only articles whose screen score reaches this share of the screen's threshold."""
    folds: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        for family in self.families:
            _check_choice("family", family, FAMILIES)
        _check_choice("integration", self.integration, INTEGRATIONS)
        _check_choice("weighting", self.weighting, WEIGHTINGS)
        rules = {
            "name each family once": 0 < len(self.families) == len(set(self.families)),
            f"strings are 1 to {LONGEST_STRING} characters long": 1 <= self.string_length <= LONGEST_STRING,
            "max-terms and min-documents must be 1 or more": min(self.max_terms, self.min_documents) >= 1,
            "cost must be above 0": self.cost > 0,
            "repeat-weight and seed must not be negative": min(self.repeat_weight, self.seed) >= 0,
            "gate must be between 0 and 1": 0 <= self.gate <= 1,
            "folds must be 2 or more": self.folds >= 2,
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise InputError("; ".join(broken))

    @property
    def screen_family(self) -> str:
        return next((family for family in self.families if family in TEXT_FAMILIES), "strings")

    @property
    def needed_families(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.screen_family, *self.families)))

    @property
    def has_panel(self) -> bool:
        """Whether a second stage follows the screen."""
        return tuple(self.families) != (self.screen_family,) or self.integration == "xgboost"

    def fewest_documents(self, documents: int) -> int:
        """In how many documents a term must occur, in a training set of this size."""
        return min(self.min_documents, 1 + documents // 300)


def _check_choice(name: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise InputError(f"there is no {name} {given!r}; choose from {', '.join(choices)}")

"""Tells from its PSI-MI terms whether a curated row is evidence that two molecules are in contact."""

import re

GENETIC = "genetic interaction"
COLOCALISATION = "colocalisation"
PREDICTION = "prediction"
INDIRECT = "indirect effect"

OWN_IDS = "ppi-spark:"
"""Starts the interaction ids of our own drafts, which name an experiment but are text mining all the same."""

_BRANCHES = {
    GENETIC: (
        *(208, *range(794, 798), 932, 933, 935, *range(1271, 1296), *range(2366, 2403)),  # Phenotype result
        *(254, 439, 441, 2224),  # Genetic interference
        *(219, *range(261, 272), 273, 274, 275, 600, *range(798, 803), 930, 931, 934),  # Obsolete
    ),
    COLOCALISATION: (403, 2364, 21, 22, 23),  # The last three are obsolete.
    PREDICTION: (
        1110,  # Predicted interaction
        *(24, 26, 35, 36, 37, 46, 57, 58, 63, 64, 85, 87, 100, 101, 105, 110, 1176, 1177, 1178, 2231),
    ),
    INDIRECT: (2286,),  # Functional association, such as an effect on transcription
}
"""Whole branches of the ontology, with the obsolete terms that old files still use."""
_REASONS = {number: reason for reason, numbers in _BRANCHES.items() for number in numbers}
_TERM = re.compile(r"\bMI:(\d{4})\b", re.IGNORECASE)
# BioGRID's own tables have words and no ids. Its MITAB files give these two the type MI:0403.
_BIOGRID_COLOCALISATION = ("co-localization", "co-fractionation")


def mitab_objection(types: str, methods: str) -> str | None:
    """Why a MITAB row shows no contact, or None. A row that merges experiments needs only one that does."""
    for terms in (types, methods):
        reasons = [_REASONS.get(int(number)) for number in _TERM.findall(terms)]
        if reasons and all(reasons):
            return reasons[0]
    return None


def biogrid_objection(kind: str, system: str) -> str | None:
    """The same for a row's `Experimental System Type` and `Experimental System`."""
    if not kind.lower().startswith("physical"):
        return GENETIC if kind.lower().startswith("genetic") else "neither physical nor genetic"
    return COLOCALISATION if system.lower() in _BIOGRID_COLOCALISATION else None

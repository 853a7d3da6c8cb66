"""The protein pairs of standoff files: BioNLP's events, and brat's relations."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.pair_documents import (
    Coverage,
    Label,
    Name,
    PairDocument,
    PairDocuments,
    Partners,
    merged_labels,
    type_named,
)
from ppi_spark.formats.corpora.standoff import StandoffDocument, read_standoff
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import TYPES
from ppi_spark.storage import Location

_PROTEINS = {"Protein", "Gene_or_gene_product", "Family", "Complex"}
_BINDING = {"Binding", "Complex_formation"}
# These say that something makes a reaction happen, and not that it is the enzyme.
_INDIRECT = {"Positive_regulation", "Regulation"}

Event = tuple[str, list[tuple[str, str]]]
"""Its type, and the role and id of each argument."""


def read_pair_events(folder: Location, tally: Tally) -> PairDocuments:
    """A text with only an `.a1` file is of a shared task's test part, whose events were withheld."""
    labelled = {
        file.name.rpartition(".")[0] for file in folder.list(recursive=True) if file.suffix in (".a2", ".ann")
    }
    given = read_standoff(folder)
    documents = [_document(one) for one in given if one.name in labelled]
    tally["standoff texts left out: no .a2 or .ann file"] += len(given) - len(documents)
    if not documents:
        raise InputError(f"{folder} holds no .a2 or .ann file, so its texts have no labels")
    return PairDocuments(folder.name, documents)


def _document(given: StandoffDocument) -> PairDocument:
    proteins = {key: entity for key, entity in given.entities.items() if entity.type in _PROTEINS}
    partner = {key: given.text[entity.start : entity.end].lower() for key, entity in proteins.items()}
    events: dict[str, Event] = {}
    negated = set()
    for key, kind, *arguments in (line.split() for line in given.events if len(line.split()) > 2):
        if kind == "Equiv":
            same = {partner[one] for one in arguments if one in partner}
            partner = {one: min(same) if name in same else name for one, name in partner.items()}
        elif kind == "Negation":
            negated.add(arguments[0])
        elif key[0] in "ER":
            roles = [
                (role.rstrip("0123456789"), one) for role, _, one in (a.partition(":") for a in arguments)
            ]
            events[key] = kind.partition(":")[0], roles
    labels = merged_labels(
        (pair, Label(False, denied=True) if key in negated else label)
        for key, event in events.items()
        for pair, label in _pairs(event, events, partner)
    )
    names = [Name(entity.start, entity.end, partner[key]) for key, entity in proteins.items()]
    # The sections of a full text, such as PMC-1310901-01-INTRODUCTION, are one article.
    article = str(given.pmid or re.sub(r"^(PMC-?\d+)-.*", r"\1", given.name))
    return PairDocument(article, given.text.rstrip(), names, labels, Coverage.NAMES)


def _pairs(
    event: Event, events: dict[str, Event], partner: dict[str, str]
) -> Iterator[tuple[Partners, Label]]:
    def named(arguments: list[tuple[str, str]], *roles: str) -> list[str]:
        return [partner[one] for role, one in arguments if role in roles and one in partner]

    kind, arguments = event
    if kind in _BINDING or kind == "Dissociation":
        # A site may be a promoter, and what falls apart is seldom said to bind.
        is_open = kind == "Dissociation" or any(role == "Site" for role, _ in arguments)
        for pair in combinations(named(arguments, "Theme", "Arg", "Product"), 2):
            yield frozenset(pair), Label(None) if is_open else Label(True, frozenset(["binding"]))
        return
    enzymes, substrates = named(arguments, "Cause"), named(arguments, "Theme")
    if kind.startswith("Catalysis_of_"):
        enzymes, substrates = named(arguments[:1], "Arg"), named(arguments[1:], "Arg")
    reaction = kind
    if inner := next((events[one] for role, one in arguments if role == "Theme" and one in events), None):
        reaction, substrates = inner[0], named(inner[1], "Theme")
    is_reaction = reaction.lower() in TYPES.keys() - {"binding"} or reaction.startswith("Catalysis_of_")
    if is_reaction and kind in (reaction, "Catalysis", *_INDIRECT):
        for enzyme, substrate in product(enzymes, substrates):
            label = Label(True, frozenset([type_named(reaction)]), frozenset([enzyme]))
            yield frozenset((enzyme, substrate)), Label(None) if kind in _INDIRECT else label

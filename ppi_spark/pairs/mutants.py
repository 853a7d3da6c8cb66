"""What a sentence says that a pair's mutation does to the binding, and in which partner it is."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_CLAUSE_BREAK = re.compile(r";|\b(?:whereas|while|although)\b|\bbut\b(?! not)")
_ENDS = "abolish|abrogat|disrupt|eliminat|prevent|block|destroy|ablat"
_WEAKENS = "reduc|weaken|impair|diminish|decreas|attenuat|compromis|inhibit|lower|interfer"
_BINDS = r"bind|interact|associat|co-?(?:immuno)?precipit|form|recruit|pull|(?:homo|hetero)?dimeri"
# The first that fits a clause is its effect. The names are PSI-MI's.
_EFFECTS = {
    None: rf"\b(?:not|nor|without|neither|fail\w* to) (?:\w+ )?(?:{_ENDS}|{_WEAKENS}|affect|alter)"
    r"|\b(?:no effect|still|retain|rescu|restor)",
    "mutation disrupting interaction": rf"\b(?:{_ENDS}|los[est]|fail|unable|incapable)"
    rf"|(?:not|no longer|\bno) (?:\w+ )?(?:{_BINDS})",
    "mutation decreasing interaction": rf"\b(?:{_WEAKENS}|defect|weak|less\b)",
}
_POINT = re.compile(r"\b[A-Za-z]{1,3}-?(\d+)[A-Za-z]{1,3}\b")
_REACH = 12
"""Characters between a mutation and its protein, enough for "A's R93E mutant"."""
_OF = re.compile(r"(?: \w+){0,2} (?:of|in|within)(?: \w+){0,2} ")


class Mutant(NamedTuple):
    side: str | None
    """None unless the mutation stands beside a partner's name."""
    effect: str
    positions: list[int]
    """Of the residues that are changed, if the mutation names them."""


def mutant_of(pair: Mapping[str, Any]) -> Mutant | None:
    """None unless the sentence says that the pair's `mutation` ends or weakens the interaction."""
    sentence, shift = pair["sentence"], pair["sentence_start"]
    spans = {side: (pair[f"{side}_start"] - shift, pair[f"{side}_end"] - shift) for side in "ab"}

    def distance(found: re.Match[str], side: str) -> int:
        start, end = spans[side]
        return (
            0
            if _OF.fullmatch(sentence, found.end(), start)
            else 1 + max(start - found.end(), found.start() - end, 0)
        )

    places = ((found, side) for found in re.finditer(re.escape(pair["mutation"]), sentence) for side in "ab")
    if not (nearest := min(places, key=lambda place: distance(*place), default=None)):
        return None
    found, side = nearest
    before, after = (
        _CLAUSE_BREAK.split(sentence[: found.start()])[-1],
        _CLAUSE_BREAK.split(sentence[found.end() :])[0],
    )
    effect = next((name for name, words in _EFFECTS.items() if re.search(words, f"{before} {after}")), None)
    # "R93E, but not K94A, abolished it" and "A, but not the K94A mutant, bound B" turn the verb round.
    if re.search(r"but not(?: \S+){0,3}\W?$", before):
        effect = None if effect else "mutation disrupting interaction"
    positions = [int(number) for number in _POINT.findall(pair["mutation"])]
    owner = side if distance(found, side) <= _REACH else None
    return Mutant(owner, effect, positions) if effect else None

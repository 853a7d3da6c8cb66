"""How a decision names a pair of an article, and what a correction of one may say."""

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.interactions import TYPES
from ppi_spark.methods.ontology import terms

PairCorrection = dict[str, str | None]
"""New values: a name or id for partner `a` or `b` (in the key's order), `type`, `enzyme` or `method`."""

_BETWEEN = "|"
_LONGEST_NAME = 200


def pair_keys(pairs: pa.Table, column: str = "name") -> pa.ChunkedArray:
    """Such as `mdm2|tp53`. A name outlasts a change of model or species better than an id or an offset."""
    a, b = (_plain(pairs[f"{side}_{column}"]) for side in "ab")
    return pc.binary_join_element_wise(pc.min_element_wise(a, b), pc.max_element_wise(a, b), _BETWEEN)


def is_turned(pairs: pa.Table, column: str = "name") -> pa.ChunkedArray:
    """Whether each row has its partners in the other order than its key."""
    return pc.greater(*(_plain(pairs[f"{side}_{column}"]) for side in "ab"))


def turned(correction: PairCorrection) -> PairCorrection:
    """The same correction, for the partners in the other order."""
    other: dict = {"a": "b", "b": "a"}
    return {
        other.get(field, field): other.get(value) if field == "enzyme" else value
        for field, value in correction.items()
    }


def tidy_pair(key: str | None, correction: str | None) -> tuple[str | None, str | None]:
    """A key as a person may type it, in any case and order, and its correction, as the log holds them."""
    if not key or key.count(_BETWEEN) != 1:
        return key or None, correction
    names = pa.table([[name] for name in key.split(_BETWEEN)], ["a_name", "b_name"])
    if correction and not correction_fault(correction) and is_turned(names)[0].as_py():
        correction = orjson.dumps(turned(orjson.loads(correction))).decode()
    return pair_keys(names)[0].as_py(), correction


def key_fault(key: str) -> str | None:
    names = key.split(_BETWEEN)
    return (
        None if len(names) == 2 and all(names) else f"the pair_key {key!r} is not two names, as in MDM2|TP53"
    )


def correction_fault(text: str | None) -> str | None:
    try:
        correction = orjson.loads(text or "")
    except orjson.JSONDecodeError:
        correction = None
    if not (isinstance(correction, dict) and correction):
        return 'needs its correction as a JSON object, such as {"type": "cleavage"}'
    menus: dict[str, list] = {"type": [*TYPES], "enzyme": ["a", "b", None], "method": [*terms()]}
    for field, value in correction.items():
        choices = menus.get(field)
        if field in ("a", "b"):
            if not (isinstance(value, str) and 0 < len(value.strip()) <= _LONGEST_NAME):
                return f"its correction needs a gene's name or id, as text, for {field}"
        elif not choices:
            return f"its correction has {field!r}; it can change a, b, type, enzyme and method"
        elif value not in choices:
            return f"its correction has the unknown {field} {value!r}"
    return None


def _plain(names: pa.ChunkedArray) -> pa.ChunkedArray:
    """`Sos-1` and `SOS1` are one name."""
    return pc.replace_substring_regex(pc.utf8_lower(names), r"[|\s\pZ\p{Pd}]", "")

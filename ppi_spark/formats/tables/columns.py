"""Column names, PMIDs and labels, however people spell them."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.documents import Place
from ppi_spark.formats.field_names import names_of
from ppi_spark.formats.output.json_text import json_values
from ppi_spark.formats.tables.dates import parse_days

Column: TypeAlias = pa.Array | pa.ChunkedArray

PMID_NAMES = tuple(names_of("pmid"))
LABEL_NAMES = (
    *(
        "label",
        "labels",
        "label included",
        "final included",
        "asreview label",
        "included",
        "include",
        "decision",
    ),
    *("relevant", "is relevant", "relevance", "curatable", "class"),
)
MAX_PMID = 999_999_999

PMID_LINK = (
    r"(?i)(?:pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/|europepmc\.org/(?:abstract|article)/med/|list_uids="
    # Ovid's link to a record of one of its MEDLINE databases.
    r"|[?&]D=(?:me[ds]|prem|pmnm|ppez)\w*&(?:\S*&)?AN="
    r'|\b(?:pmid|pubmed(?: ?id)?)"?\s*(?:[:=]|%3A)\s*"?(?:NLM)?|\bpmid[ /-]\s*|(?m:^)(?:pubmed[ -]|medline:))'
    r"(?P<value>[1-9][0-9]{0,8})\b"
)

# Also in EBSCO's Jun2023 and 20230601.
_YEAR = r"(?:^|\D)(?P<value>(?:1[6-9]|20)\d\d)(?:\D|$|[01]\d[0-3]\d$)"
_MISSING = {"", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "<na>"}
_PLAIN_PMID = re.compile(r"(?:pmid|pubmed)?[\s:#]*([0-9]{1,9})(?:[.,]0{1,2})?")
_GROUPED_PMID = re.compile(r"[0-9]{1,3}([,. '])[0-9]{3}\1[0-9]{3}")
_EXPONENT = re.compile(r"[1-9][.,]([0-9]+)e\+?0?([0-8])")

_RELEVANT = "1 1.0 +1 y yes t true relevant include included accept accepted positive pos keep curatable"
_IRRELEVANT = "0 0.0 -1 -1.0 n no f false irrelevant exclude excluded reject rejected negative neg"
_UNDECIDED = "maybe unsure unclear undecided unlabelled unlabeled pending"
_LABELS: dict[str, int | None] = {
    **dict.fromkeys(_RELEVANT.split(), 1),
    **dict.fromkeys([*_IRRELEVANT.split(), "notrelevant", "nonrelevant", "notcuratable"], 0),
    **dict.fromkeys([*_UNDECIDED.split(), *_MISSING]),
}


@functools.lru_cache(4096)
def column_key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).lower()


def find_column(names: Iterable[str], aliases: Iterable[str]) -> str | None:
    """The name that spells the earliest of the aliases."""
    by_key = {column_key(name): name for name in reversed(list(names))}
    return next((by_key[key] for key in map(column_key, aliases) if key in by_key), None)


def label_column(names: list[str]) -> str | None:
    # Beside `score`, `relevant` is a model's answer, which must not be learned from.
    return find_column([name for name in names if name != "relevant" or "score" not in names], LABEL_NAMES)


def as_text(column: Column, between: str = "; ") -> Column:
    """Any column as strings. A list's items are joined, and a structure becomes JSON."""
    if not pa.types.is_nested(column.type):
        return column.cast(pa.string())
    if pa.types.is_struct(column.type) or pa.types.is_nested(column.type.field(0).type):
        return pc.if_else(column.is_null(), None, json_values(column).cast(pa.string()))
    return pc.binary_join(column.cast(pa.list_(pa.string())), between)


def extracted(texts: Column, pattern: str) -> Column:
    """What the pattern's one group, `value`, first matches in each text; else null."""
    return pc.struct_field(pc.extract_regex(texts, pattern), "value")


def parse_pmid(text: str) -> int | None:
    """The PMID that a text spells, or None if it says that there is none. Raises ValueError."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if text in _MISSING:
        return None
    if match := _PLAIN_PMID.fullmatch(text):
        return int(match[1]) or None
    if _GROUPED_PMID.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    if match := _EXPONENT.fullmatch(text):
        if len(match[1]) < int(match[2]):
            raise ValueError(
                "may have lost digits to a spreadsheet; save the column as text or whole numbers"
            )
        return int(Decimal(text.replace(",", ".")))
    if len(linked := set(re.findall(PMID_LINK, text))) == 1:
        return int(linked.pop())
    raise ValueError("is not a PMID")


def parse_pmids(column: Column, place: Place) -> Column:
    """As int64, null where there is none."""
    try:
        numbers = column.cast(pa.int64())
        least, most = pc.min_max(numbers).as_py().values()
        if least is None or 0 < least <= most <= MAX_PMID:
            return numbers
    except pa.ArrowException:
        pass
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column.cast(pa.float64()))
    return _parsed(as_text(column), parse_pmid, pa.int64(), place)


def parse_labels(column: Column, place: Place) -> Column:
    """As int8: 1, 0, or null for a row that has no label."""
    texts = as_text(column)
    spellings = {text.strip().removesuffix(".0") for text in pc.unique(texts).drop_null().to_pylist()}

    def label(text: str) -> int | None:
        key = re.sub(r"[\s_]|(?<=[a-z])-", "", text.lower())
        if key not in _LABELS:
            raise ValueError("is not a label; write 1 or 0, yes or no, accept or reject, or leave it empty")
        if key.startswith("-1") and "0" in spellings:
            raise ValueError("beside 0 could mean irrelevant or unlabelled; write 0, or leave it empty")
        return _LABELS[key]

    return _parsed(texts, label, pa.int8(), place)


def _parsed(texts: Column, parse: Callable[[str], int | None], kind: pa.DataType, place: Place) -> Column:
    """Parse each distinct text once."""
    distinct = pc.unique(texts).drop_null()
    values = []
    for text in distinct.to_pylist():
        try:
            values.append(parse(text))
        except ValueError as error:
            raise InputError(f"{place(pc.index(texts, text).as_py())}: {text[:60]!r} {error}") from None
    return pa.array(values, kind).take(pc.index_in(texts, distinct))


def converted(column: Column, field: pa.Field) -> Column:
    """The column in the field's type, with null for what does not fit."""
    if field.name == "doi":
        return extracted(as_text(column), r"(?P<value>10\.\d+/\S+)")
    if column.type == field.type:
        return column
    if pa.types.is_struct(column.type) and field.name != "year":
        return pa.nulls(len(column), field.type)
    if pa.types.is_list(field.type) and pa.types.is_nested(column.type):
        try:
            return column.cast(field.type)
        except pa.ArrowException:
            return pa.nulls(len(column), field.type)
    texts = as_text(column)
    if pa.types.is_list(field.type):
        return pc.split_pattern_regex(texts, r"\s*[;|]\s*")
    if pa.types.is_integer(field.type):
        digits = 4 if field.type == pa.int16() else 9
        pattern = _YEAR if field.name == "year" else rf"^(?P<value>\d{{1,{digits}}})$"
        ungrouped = pc.replace_substring_regex(texts, r"^([12])[,. ](\d{3})$", r"\1\2")
        return extracted(ungrouped, pattern).cast(field.type)
    if pa.types.is_date(field.type):
        return parse_days(texts)
    if pa.types.is_boolean(field.type):
        answers = pc.index_in(pc.utf8_lower(texts), pa.array(["false", "0", "no", "true", "1", "yes"]))
        return pc.greater_equal(answers, 3)
    return texts

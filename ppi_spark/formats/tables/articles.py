"""Makes DOCUMENTS of any table of articles, whatever its columns are called, and keeps its own columns."""

import functools
import re

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.documents import DOCUMENTS, Place, as_documents, check_text_sizes
from ppi_spark.formats.field_names import FIELDS, TABLE_MARKS, names_of
from ppi_spark.formats.full_text.passages import as_passages
from ppi_spark.formats.html_text import without_markup
from ppi_spark.formats.opening import UnrecognisedFileError
from ppi_spark.formats.own_pmids import own_pmids
from ppi_spark.formats.tables.columns import (
    PMID_NAMES,
    Column,
    as_text,
    column_key,
    converted,
    extracted,
    find_column,
    label_column,
    parse_labels,
    parse_pmids,
)

HEADER_NAMES = tuple(
    dict.fromkeys(("title", "abstract", *PMID_NAMES, *names_of("title"), *names_of("abstract"), "text"))
)
"""A table of articles has at least one of these columns."""

WHAT_TO_EXPORT = (
    'In PubMed, choose "Send to" and then "Citation manager". '
    "Anywhere else, export RIS with abstracts, or a CSV with the columns title and abstract"
)

_FIELDS = dict.fromkeys([*DOCUMENTS.names, *FIELDS])
# A title of one of these, or a fact about the article's.
_NOT_THE_TEXT = re.compile(
    "source|journal|publication|periodical|book|series|short|secondary|tertiary|conference|original|sub|job"
    "|count|length|words|has|with|url|link|index|screen|score|decision|available|language"
)


def table_documents(table: pa.Table, source: str, place: Place, labelled: bool = True) -> pa.Table:
    """DOCUMENTS, then `label` if `labelled` and there is one, then the table's own columns."""
    names = tuple(table.column_names)
    if not find_column(names, HEADER_NAMES):
        raise UnrecognisedFileError(
            f"{source}: has no title, abstract or PMID, only {', '.join(names)[:200]}. {WHAT_TO_EXPORT}"
        )
    own = {name: _decoded(table[name]) for name in names}
    given = {field: [own[name] for name in found] for field in _FIELDS if (found := _names(names, field))}
    columns = _texts(own, place)
    if pmids := _pmids(own, given, place):
        columns["pmid"] = pc.coalesce(*pmids)
    if "record_id" in own and _are_record_ids(own["record_id"], columns.get("pmid")):
        columns["record_id"] = own.pop("record_id").cast(pa.int64())
    columns |= _details(own, given)
    if not label_column(list(own)) and (decisions := _screening_decisions(given)):
        own["label"] = decisions
    if labelled and (name := label_column(list(own))):
        columns["label"] = parse_labels(own[name], place)
        own.pop("label", None)
    if "passages" in own:
        own["passages"] = as_passages(own["passages"], place)
    for name, column in own.items():
        columns[free_name(name, [*DOCUMENTS.names, *columns])] = column
    return as_documents(
        pa.table(columns), [as_text(given[name][0]) for name in ("volume", "pages") if name in given]
    )


def has_text(documents: pa.Table) -> pa.ChunkedArray:
    return pc.or_(pc.not_equal(documents["title"], ""), documents["abstract"].is_valid())


def free_name(name: str, taken: list[str]) -> str:
    """What to call a user's column when one of ours has its name."""
    while name in taken:
        name += "_given"
    return name


@functools.lru_cache(256)
def _names(names: tuple[str, ...], field: str) -> list[str]:
    """The columns that hold a field, the best first."""
    by_key = {column_key(name): name for name in reversed(names)}
    layout = next((layout for mark, layout in TABLE_MARKS.items() if mark in by_key), "")
    keys = dict.fromkeys(map(column_key, (field, *names_of(field), *names_of(field, layout))))
    found = list(dict.fromkeys([field] * (field in names) + [by_key[key] for key in keys if key in by_key]))
    # The Excel export of Web of Science has "J" as its "Publication Type".
    is_wos_excel = field == "publication_types" and field not in names and "documenttype" in by_key
    return found[::-1] if is_wos_excel else found


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _texts(own: dict[str, Column], place: Place) -> dict[str, Column]:
    """Take the title and the abstract out of `own`."""
    found = {part: _text_column(own, part) for part in ("title", "abstract")}
    whole = None if found["abstract"] else find_column(own, ["text"])
    found["abstract"] = found["abstract"] or whole
    texts = {part: as_text(own.pop(name)) for part, name in found.items() if name}
    check_text_sizes(pa.table(texts), place)
    texts = {part: without_markup(text) for part, text in texts.items()}
    return _split_title(texts["abstract"]) if whole and "title" not in texts else texts


def _text_column(own: dict[str, Column], part: str) -> str | None:
    """By a known name or else by one such as "Title of paper". A column that is empty gives way."""
    keys = {name: column_key(name) for name in own}
    alike = [name for name, key in keys.items() if part in key and not _NOT_THE_TEXT.search(key)]
    found = _names(tuple(own), part) or [name for name in alike[:1] if own[name].type == pa.string()]
    return min(found, key=lambda name: own[name].null_count == len(own[name]), default=None)


def _split_title(texts: Column) -> dict[str, Column]:
    """Take each text's first sentence for its title, so that offsets still count in the text as given."""
    parts = pc.extract_regex(texts, r"(?s)^(?P<title>.{20,}?[a-z0-9)\]][.?!])[ \n](?P<abstract>[^a-z].*)$")
    return {
        "title": pc.coalesce(pc.struct_field(parts, "title"), texts),
        "abstract": pc.struct_field(parts, "abstract"),
    }


def _pmids(own: dict[str, Column], given: dict[str, list[Column]], place: Place) -> list[Column]:
    """The PMID column, taken out of `own`, and then the PMIDs of other numbers, links and notes."""
    name = find_column(own, PMID_NAMES)
    found = [parse_pmids(own.pop(name), place)] if name else []
    if not found or found[0].null_count:
        found += own_pmids(lambda field: [as_text(column, "\n") for column in given.get(field, [])])
    return found


def _details(own: dict[str, Column], given: dict[str, list[Column]]) -> dict[str, Column]:
    """The other columns of DOCUMENTS. One of the very same name leaves `own`, if all of its values fit."""
    columns = {}
    for field in DOCUMENTS:
        sources = given.get(field.name, []) + given.get("journal_title", []) * (field.name == "journal")
        if sources and field.name not in ("pmid", "title", "abstract", "record_id"):
            column = converted(sources[0], field)
            if field.name in own and column.null_count == own[field.name].null_count:
                del own[field.name]
            for other in sources[1:]:
                column = pc.coalesce(column, converted(other, field)) if column.null_count else column
            columns[field.name] = column
    if "publication_types" in columns:
        # Most exports have no column for it, but a publication type.
        types = as_text(columns["publication_types"])
        typed = pc.match_substring_regex(types, r"(?i)(?:^|; )retracted(?: publication| article)?(?:;|$)")
        columns["retracted"] = pc.or_kleene(typed, columns.get("retracted", False))
    return columns


def _screening_decisions(given: dict[str, list[Column]]) -> Column | None:
    """The labels that ASReview and Rayyan leave in notes. Rayyan's reviewers must agree."""
    found = []
    for notes in map(as_text, given.get("notes", []) + given.get("keywords", [])):
        votes = extracted(notes, r"RAYYAN-INCLUSION: \{(?P<value>[^}]*)")
        yes, no, maybe = (
            pc.match_substring_regex(votes, f'=> ?"?(?:{words})')
            for words in ("Included|true", "Excluded|false", "Maybe")
        )
        agreed = pc.if_else(
            pc.and_not(pc.xor(yes, no), maybe), pc.if_else(yes, "relevant", "irrelevant"), None
        )
        found += [extracted(notes, "ASReview_(?P<value>(?:ir)?relevant)"), agreed]
    labels = pc.coalesce(*found) if found else None
    return labels if labels is not None and labels.null_count < len(labels) else None


def _are_record_ids(column: Column, pmids: Column | None) -> bool:
    """Whether these are the keys that we gave. Other programs number their rows under the same name."""
    try:
        ids = column.cast(pa.int64())
    except pa.ArrowException:
        return False
    ours = pc.less(ids, 0) if pmids is None else pc.or_kleene(pc.less(ids, 0), pc.equal(ids, pmids))
    return pc.all(pc.or_kleene(ids.is_null(), ours).fill_null(False), min_count=0).as_py()

"""NLM's conventions for the title, dates, authors and links of a record, whether from XML or from nbib."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.formats.citations.dates import date_columns
from ppi_spark.formats.documents import without_placeholders
from ppi_spark.formats.fields import Fields

_NO_TITLE = r"^\[?not available\.?\]?\.?$"
# "Update of" also links the editions of a review, so the source must be a preprint server.
_PREPRINT_SERVER = r"rxiv|^res sq|^research square|^ssrn|preprint|^authorea"


def citation_columns(fields: Fields) -> dict[str, pa.Array]:
    """The DOCUMENTS columns other than the keys. `medline_layout` names the fields."""
    title = fields.first("title")
    untitled = pc.match_substring_regex(title, _NO_TITLE, ignore_case=True)
    abstracts = fields.joined("abstract"), fields.joined("other_abstract")
    types = fields.find("publication_type")

    def is_a(publication_type: str) -> Flags:
        return fields.any(types[np.asarray(pc.equal(fields.text.take(types), publication_type))])

    return {
        "title": pc.coalesce(
            pc.if_else(untitled, None, title), fields.first("vernacular_title", "title", "book_title"), ""
        ),
        # Where the authors wrote none, an indexer or the publisher may have written one in English.
        "abstract": pc.coalesce(*map(without_placeholders, abstracts)),
        "journal": fields.first("journal", "iso_journal", "journal_title", "book_title"),
        "journal_title": fields.first("journal_title", "book_title"),
        **date_columns(fields),
        "authors": _authors(fields),
        "doi": fields.first("doi", "location_doi"),
        "pmc": fields.first("pmc"),
        "languages": fields.lists(fields.find("language")),
        "publication_types": fields.lists(types),
        "mesh": fields.lists(fields.find("mesh")),
        "retracted": pa.array(is_a("Retracted Publication") | fields.any(fields.find("retraction"))),
        "preprint_pmid": _preprints(fields),
        "paper_pmid": pc.if_else(is_a("Preprint"), numbers_or_null(fields.first("update_in")), None),
    }


def _authors(fields: Fields) -> pa.ListArray:
    names = fields.find("author")
    initials = fields.following(names, "initials")
    return fields.lists(
        names, pc.binary_join_element_wise(fields.text.take(names), initials, " ", null_handling="skip")
    )


def _preprints(fields: Fields) -> pa.Array:
    sources = fields.find("update_of_source")
    is_preprint = pc.match_substring_regex(fields.text.take(sources), _PREPRINT_SERVER, ignore_case=True)
    sources = sources[np.asarray(is_preprint)][::-1]
    pmids = np.zeros(fields.count, np.int64)
    pmids[fields.record[sources]] = numbers_or_null(fields.following(sources, "update_of")).fill_null(0)
    return pa.array(pmids, mask=pmids == 0)


def numbers_or_null(texts: pa.Array, digits: int = 15) -> pa.Array:
    """Null for any text that is not a number of at most that many digits."""
    fits = pc.and_(pc.ascii_is_decimal(texts), pc.less_equal(pc.binary_length(texts), digits))
    return pc.if_else(fits, texts, None).cast(pa.int64())

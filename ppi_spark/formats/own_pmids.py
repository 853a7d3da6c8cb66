"""Finds a record's own PMID among its numbers, links and notes, and never that of an article it cites."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.tables.columns import PMID_LINK, Column, extracted

Texts = Callable[[str], list[Column]]
"""For a field of `field_names`, the text under each of its names that the file has, a value to a line."""

# Other databases number their own records. Embase and Scopus come first, as they also name MEDLINE as a
# source of theirs. MED is Europe PMC's name for it, and the last three are EBSCO's.
_BARE_NUMBERS = {
    "pmid_in_embase": r"\bembase\b",
    "pmid_in_scopus": r"\bscopus\b",
    "accession": r"\b(?:nlm|pubmed|medline)\b|^(?:med|cmedm|mdc|mnh)$",
    "pmid_in_ovid_medline": r"\bovid medline\b",
}
_CITATIONS = (
    r"(?is)\b(?:references?|bibliography|(?:comment|erratum|update|retraction|cited) (?:in|on|of|for))\s*:"
    r"\s*\D.*"
)
_CITING_LINE = (
    r"(?im)^(?:.*[ (])?(?:of|on|to|in|for|with|by|as|than|like|see|also|cf|cit\w+)[^\w\n]+(?:pmid|https?:).*$"
)


def own_pmids(texts: Texts) -> list[Column]:
    """Columns of PMIDs, the surest first."""
    found = [_bare_numbers(texts)] if texts("database") or texts("urls") else []
    fields = "accession", "urls", "identifiers", "notes"
    found += [linked_pmids(column) for field in fields for column in texts(field)]
    lone = (extracted(column, r"(?im)^pmid:? ?(?P<value>[1-9]\d{0,8})$") for column in texts("miscellany"))
    return found + [column.cast(pa.int64()) for column in lone]


def _bare_numbers(texts: Texts) -> Column:
    hosts = [extracted(urls, r"www\.(?P<value>embase|scopus)\.com") for urls in texts("urls")]
    sources = pc.binary_join_element_wise(*texts("database"), *hosts, "\n", null_handling="replace")
    pmids, is_taken = pa.nulls(len(sources), pa.string()), pa.repeat(False, len(sources))
    for field, database in _BARE_NUMBERS.items():
        is_from = pc.and_not(pc.match_substring_regex(sources, f"(?im){database}"), is_taken)
        for column in texts(field):
            number = extracted(column, r"^(?P<value>[1-9]\d{0,8})(?:\.0)?$")
            pmids = pc.coalesce(pmids, pc.if_else(is_from, number, None))
        if field != "accession":
            is_taken = pc.or_(is_taken, is_from)
    return pmids.cast(pa.int64())


def linked_pmids(texts: Column) -> Column:
    """The PMID in each link or note, null where it has none, several, or that of another article."""
    # Few texts get past this, and the patterns below are slow.
    texts = pc.if_else(
        pc.match_substring_regex(texts, r"(?i)pmid|pubmed|med[:/l]|list_uids|&AN="), texts, None
    )
    texts = pc.replace_substring_regex(texts, r"(?i)\b(\d+) \[PMID\]", r"PMID: \1")
    for cited in (_CITATIONS, _CITING_LINE):
        texts = pc.replace_substring_regex(texts, cited, "")
    first, last = (extracted(texts, prefix + PMID_LINK) for prefix in ("", "(?s).*"))
    return pc.if_else(pc.equal(first, last), first, None).cast(pa.int64())

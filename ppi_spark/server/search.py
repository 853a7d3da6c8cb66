"""What the search box takes a query for, and the search for words."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal, NamedTuple

import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.lists import resolve
from ppi_spark.store import sql
from ppi_spark.store.snapshot import Snapshot

MOST_TERMS = 20

_PMIDS = re.compile(r"(?i)(?:(?:pmids?\W*|\S*pubmed\.ncbi\.nlm\.nih\.gov/)?\d{1,15}\b/?[\s,;]*+)++")
_DOI = re.compile(r"(?i)(?:https?://(?:dx\.)?doi\.org/|doi:?\s*)?(10\.\d{4,}/\S+)")
_PMC_ID = re.compile(r"(?i)(?:pmcid\W*|\S*/articles/)?PMC ?(\d{4,12})/?")
# From the surest separator to those that also stand inside names.
_BETWEEN_GENES = r"\s*[,;|+&]\s*|\s+(?:and|with|binds|[-–—])\s+", r"[\s,;]+", r"[-–—/:]"
_GREEK = {unicodedata.name(letter).split()[-1].lower(): letter for letter in "αβγδεζηθκμσω"}


class Meaning(NamedTuple):
    kind: Literal["partners_of", "among", "ids", "doi", "pmc", "words"]
    """The parameter of /network or /articles that takes `value`."""
    value: str


def meaning_of(query: str, genes: GeneIndex, is_mentioned: Callable[[str], bool]) -> Meaning:
    """`is_mentioned` says whether the store's articles use a name, which the gene files may lack."""
    query = " ".join(unicodedata.normalize("NFKC", query).split())
    if _PMIDS.fullmatch(query):
        return Meaning("ids", ",".join(re.findall(r"\d+", query)))
    if doi := _DOI.fullmatch(query):
        return Meaning("doi", doi[1])
    if pmc := _PMC_ID.fullmatch(query):
        return Meaning("pmc", f"PMC{pmc[1]}")

    def is_known(name: str) -> bool:
        found = resolve([name], genes)
        return len(found) == 1 and bool(found[0].symbol or "ambiguous" in (found[0].note or ""))

    if re.search(r"\w", query) and not re.search(r'["“”*]', query):
        readings = [[query], *([name for name in re.split(gap, query) if name] for gap in _BETWEEN_GENES)]
        for is_gene in (is_known, lambda name: is_known(name) or is_mentioned(name)):
            if names := next((names for names in readings if names and all(map(is_gene, names))), None):
                return Meaning("among" if len(names) > 1 else "partners_of", ",".join(names))
    return Meaning("words", query)


def with_id(snapshot: Snapshot, column: Literal["doi", "pmc"], value: str) -> list[int]:
    with sql.connect(snapshot, ["documents"]) as connection:
        found = connection.execute(
            f"select record_id from documents where lower({column}) = lower(?)", [value]
        )
        return [record_id for (record_id,) in found.fetchall()]


def with_words(snapshot: Snapshot, words: str, min_score: float, top: int) -> pa.Table:
    """The `record_id` of the best articles that have every word or "phrase", and the `total` of those."""
    terms = re.findall(r'"[^"]+"|[^\s"]+', re.sub("[“”„]", '"', words))
    patterns = [pattern for term in terms if (pattern := _pattern(term))]
    if not 0 < len(patterns) <= MOST_TERMS:
        raise InputError(f"search for 1 to {MOST_TERMS} words or phrases")
    table, score = ("articles", "score") if snapshot.has("articles") else ("documents", "1")
    text = "concat_ws(' || ', title, abstract, array_to_string(authors, ' || '))"
    query = f"""
        select record_id, count(*) over () as total from {table}
        where {score} >= ?::float and {" and ".join([f"regexp_matches({text}, ?)"] * len(patterns))}
        order by {score}::float desc, record_id desc limit {top:d}
    """
    with sql.connect(snapshot, [table]) as connection:
        return connection.sql(query, params=[min_score, *patterns]).to_arrow_table()


def _pattern(term: str) -> str | None:
    """A whole word or its plural, or with * its start. Hyphens and Greek letters may be written any way."""
    term = re.sub(r"kB\b", "κB", term).lower()
    for name, letter in _GREEK.items():
        term = re.sub(rf"{letter}|(?<![a-z]){name}(?![a-z]{{2}})", f" {name} ", term)
    pieces = [
        f"(?:{piece}|{_GREEK[piece]}{'|k' * (piece == 'kappa')})" if piece in _GREEK else piece
        for piece in re.findall(r"[^\W\d_]+|\d+", term)
    ]
    gap = r"[^\pL\pN]"
    ending = "" if term.rstrip().endswith("*") else f"s?(?:{gap}|$)"
    return f"(?i)(?:^|{gap}){f'{gap}{{0,3}}'.join(pieces)}{ending}" if pieces else None

"""Searches PubMed and downloads its records through NCBI's E-utilities, within NCBI's rules."""

import datetime
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import httpx
from lxml import etree

from ppi_spark.download import Downloader, RetryError, checked, public_url
from ppi_spark.errors import DownloadError, InputError

Answer = TypeVar("Answer")

TOOL = "ppi-spark"
KEY_VARIABLE = "NCBI_API_KEY"
SEARCH_CAP = 9999
"""PubMed lists no more than this of any one search, whatever `retstart` says."""

# NCBI allows 3 requests a second, or 10 with a key. The margin is for delays on the way.
RATE, RATE_WITH_KEY = 2.7, 9
SHORT_REPLY_PAUSES = (1, 2, 4, 8)
"""Seconds to wait after each reply that has none of the records that are still to come."""

_FIRST_DAY = datetime.date(1700, 1, 1)
_LAST_PMID = 99_999_999
_WRONG_KEY = re.compile(r"api.key invalid|invalid api.key", re.IGNORECASE)
_RECORDS = ("PubmedArticle", "PubmedBookArticle")


class SearchResult(NamedTuple):
    total: int
    pmids: list[int]
    warnings: list[str]


class Records(NamedTuple):
    xml: bytes
    """The records' elements, end to end."""
    unsent: list[int]
    """The PMIDs that PubMed has, and kept leaving out."""


class Eutils:
    """Every request is a POST, so long lists fit and the key is in no address.

    The downloader must keep to RATE, or to RATE_WITH_KEY.
    """

    def __init__(self, downloader: Downloader, url: str, email: str | None, key: str | None) -> None:
        self._downloader, self._url, self._key = downloader, url.rstrip("/"), key
        identity = {"db": "pubmed", "tool": TOOL, "email": email, "api_key": key}
        self._identity = {name: value for name, value in identity.items() if value}

    def search(self, term: str, most: int) -> SearchResult:
        """Every PMID that matches, in order. More than `most` is an error, never a cut."""
        hits = self._hits(term)
        if hits.total > most:
            raise InputError(
                f"the search matches {hits.total:,} articles, and --max-articles is {most:,}; narrow the "
                "search, raise the limit, or use `ppi-spark nightly` for all of MEDLINE"
            )
        pmids = set(hits.pmids)
        if hits.total > len(pmids):
            last_day = datetime.date.today() + datetime.timedelta(days=731)
            pmids.update(self._by_days(term, _FIRST_DAY, last_day))
        if len(pmids) < hits.total:
            raise DownloadError(
                f"PubMed counted {hits.total:,} articles but listed {len(pmids):,}; run it again"
            )
        return hits._replace(pmids=sorted(pmids))

    def records(self, pmids: Sequence[int]) -> Records:
        """The articles that PubMed has. A busy server leaves some out, so those are asked for again."""
        found: dict[int, bytes] = {}
        wanted, pauses = list(pmids), list(SHORT_REPLY_PAUSES)
        while wanted:
            reply = self._ask("efetch", {"id": ",".join(map(str, wanted)), "retmode": "xml"}, _records)
            found |= reply
            if reply.keys() & wanted:
                wanted = [pmid for pmid in wanted if pmid not in reply]
                continue
            # Only a search tells a record that was left out from one that does not exist.
            existing = self._hits(" OR ".join(f"{pmid}[uid]" for pmid in wanted)).pmids
            wanted = [pmid for pmid in wanted if pmid in existing]
            if not (wanted and pauses):
                break
            time.sleep(pauses.pop(0))
        return Records(b"".join(found[pmid] for pmid in sorted(found)), wanted)

    def _by_days(self, term: str, first: datetime.date, last: datetime.date) -> Iterator[int]:
        """Halve the days until each part fits. A record has one day of entry, unlike of publication."""
        days = {"datetype": "edat", "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
        hits = self._hits(term, **days)
        if hits.total <= len(hits.pmids):
            yield from hits.pmids
        elif first == last:
            yield from self._by_pmids(term, days, 1, _LAST_PMID)
        else:
            middle = first + (last - first) // 2
            yield from self._by_days(term, first, middle)
            yield from self._by_days(term, middle + datetime.timedelta(days=1), last)

    def _by_pmids(self, term: str, days: dict[str, str], first: int, last: int) -> Iterator[int]:
        """Old records were entered in bulk, so even one day can be over the cap."""
        hits = self._hits(f"({term}) AND {first}:{last}[uid]", **days)
        if hits.total <= len(hits.pmids):
            yield from hits.pmids
        elif hits.total > last - first + 1 or first == last:
            raise DownloadError(f"PubMed will not split the {hits.total:,} articles of {days['mindate']}")
        else:
            middle = (first + last) // 2
            yield from self._by_pmids(term, days, first, middle)
            yield from self._by_pmids(term, days, middle + 1, last)

    def _hits(self, term: str, **days: str) -> SearchResult:
        return self._ask(
            "esearch", {"term": term, "retmax": str(SEARCH_CAP), "retmode": "json", **days}, _hits
        )

    def _ask(self, tool: str, request: dict[str, str], parse: Callable[[bytes], Answer]) -> Answer:
        """When its back end fails, NCBI answers 400, or 200 with an error or with half a document."""
        url = f"{self._url}/{tool}.fcgi"

        def read(response: httpx.Response) -> Answer:
            if response.status_code == httpx.codes.BAD_REQUEST:
                if _WRONG_KEY.search(response.text):
                    raise DownloadError(f"{public_url(url)}: refused; is the key in {KEY_VARIABLE} right?")
                raise RetryError(self._shown(f"the server answered 400 Bad Request {response.text}"))
            try:
                return parse(checked(response).content)
            except (ValueError, KeyError, TypeError, AttributeError, etree.XMLSyntaxError) as error:
                raise RetryError(self._shown(f"the answer cannot be used: {error}")) from None

        return self._downloader.post(url, self._identity | request, read)

    def _shown(self, cause: str) -> str:
        """One short line, without markup and without the key."""
        cause = cause.replace(self._key, "...") if self._key else cause
        return " ".join(re.sub(r"<[^>]*>", " ", cause).split())[:300]


def _hits(body: bytes) -> SearchResult:
    # Its error texts hold raw line breaks, which strict JSON forbids.
    answer = json.loads(body, strict=False)
    result = answer.get("esearchresult", {})
    if error := answer.get("error") or result.get("ERROR"):
        raise ValueError(error)
    # PubMed drops a term that it does not know, and searches for the rest.
    remarks = result.get("errorlist", {}) | result.get("warninglist", {})
    dropped = [term for kind, terms in remarks.items() if kind != "outputmessages" for term in terms]
    return SearchResult(int(result["count"]), [int(pmid) for pmid in result["idlist"]], dropped)


def _records(body: bytes) -> dict[int, bytes]:
    root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False))
    if root.tag != "PubmedArticleSet" or root.find("ERROR") is not None:
        raise ValueError(root.findtext("ERROR") or "".join(root.itertext()))
    records: dict[int, bytes] = defaultdict(bytes)  # One PMID may have several versions.
    for record in root.iterchildren(*_RECORDS):
        xml = etree.tostring(record, encoding="utf-8", with_tail=False)
        records[int(record.findtext("*/PMID"))] += xml + b"\n"
    return records

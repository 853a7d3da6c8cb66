"""PMC's bucket of open-access articles, or a folder or server that mirrors it."""

import hashlib
import io
import json
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

from ppi_spark.download import Downloader, NotFoundError, RefusedError, TooLargeError, is_url, public_url
from ppi_spark.errors import DownloadError, InputError, MissingFileError, StorageError
from ppi_spark.formats.full_text.jats import MAX_ARTICLE_BYTES, stream_jats
from ppi_spark.formats.full_text.passages import Article
from ppi_spark.storage import Location

Item = TypeVar("Item")
Result = TypeVar("Result")

PMC = "https://pmc-oa-opendata.s3.amazonaws.com"
CONNECTIONS = 4
# What fails is asked for again on the next run, so little time is spent on it.
MOST_RETRIES, LONGEST_TIMEOUT, MOST_FAILURES_IN_A_ROW = 2, 20.0, 8
# A mirror that cannot list its folders is asked for one version after another.
MOST_MISSING_VERSIONS = 3

_SMALL_BYTES = 4 << 20
_PMCID = re.compile(r"(?:PMCID:)?\s*(?:PMC)?\s*0*([1-9]\d{0,11})(?:\.\d+)?", re.IGNORECASE | re.ASCII)
_MD5 = re.compile(r"[?&]md5=([0-9a-f]{32})", re.IGNORECASE)


class WrongSumError(DownloadError):
    """A file is not the one that its metadata describes, as happens while a mirror is being updated."""


class Version(NamedTuple):
    """What PMC's metadata says of a version of an article. `stamp` is the metadata's own MD5 sum."""

    name: str
    number: int
    stamp: str
    xml_md5: str | None
    has_xml: bool
    pmid: int | None
    licence: str | None
    retracted: bool

    def article(self, xml: bytes) -> Article:
        return next(stream_jats(io.BytesIO(xml), f"{self.name}.xml"))

    def require_pmid(self, pmid: int | None) -> None:
        """A record's PMC id is now and then that of another article."""
        if pmid and self.pmid not in (None, pmid):
            raise InputError(f"{self.name}: is the article with PMID {self.pmid}, and not {pmid}")


def pmc_id(written: str | None) -> str | None:
    """As the bucket spells it."""
    found = _PMCID.fullmatch((written or "").strip())
    return f"PMC{found[1]}" if found else None


def md5_of(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Source:
    """Where full texts come from. `rate` is the most requests a second that a server gets."""

    address: str
    rate: float
    retries: int
    timeout: float

    @classmethod
    def at(cls, given: str | None, rate: float, retries: int, timeout: float) -> "Source":
        """A folder's path is made absolute, since tasks run elsewhere."""
        address = PMC if given in (None, "pmc") else str(given)
        source = cls(address, rate, min(retries, MOST_RETRIES), min(timeout, LONGEST_TIMEOUT))
        return source if source.is_server else replace(source, address=Location.parse(address).uri)

    @property
    def is_server(self) -> bool:
        return is_url(self.address)

    def __str__(self) -> str:
        return public_url(self.address).rstrip("/") if self.is_server else self.address

    @contextmanager
    def open(self) -> Iterator["Bucket"]:
        with Downloader(self.retries, timeout=self.timeout, rate=self.rate) as downloader:
            yield Bucket(self, downloader)


class Bucket:
    """A DownloadError is a failure that may pass. An InputError refuses the article."""

    def __init__(self, source: Source, downloader: Downloader) -> None:
        self.source, self._downloader = source, downloader
        self._failures, self._lock = 0, threading.Lock()
        self.outage: str | None = None
        """Why it has stopped asking."""

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result | DownloadError]:
        """The result for each item in order, a few at once. In an outage the rest fail without a request."""

        def attempt(item: Item) -> Result | DownloadError:
            if self.outage:
                return DownloadError(self.outage)
            try:
                result = work(item)
            except DownloadError as error:
                with self._lock:
                    self._failures += not isinstance(error, WrongSumError)
                    self.outage = str(error) if self._failures >= MOST_FAILURES_IN_A_ROW else self.outage
                return error
            self._failures = 0
            return result

        items = iter(items)
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            # The pool would otherwise hold every answer at once.
            while some := list(islice(items, 4 * CONNECTIONS)):
                yield from pool.map(attempt, some)

    def require_reachable(self) -> None:
        if self.source.is_server:
            _ = self._can_list
            return
        with _as_download_error():
            if not Location(self.source.address).is_folder():
                raise DownloadError(f"{self.source}: no such folder")

    def latest(self, pmc: str) -> Version | None:
        """The article's highest version, if the bucket has any."""
        if self._can_list:
            numbers = sorted(
                {int(n) for name in self.folders(f"{pmc}.") for n in re.findall(r"\.(\d{1,4})$", name)}
            )
            return next(filter(None, (self._version(pmc, number) for number in reversed(numbers))), None)
        found = None
        for number in count(1):
            if number > (found.number if found else 0) + MOST_MISSING_VERSIONS:
                break
            found = self._version(pmc, number) or found
        return found

    def xml(self, version: Version) -> bytes:
        """It is fetched from this source, whatever address the metadata gives."""
        key = f"{version.name}/{version.name}.xml"
        try:
            content = self.get(key, MAX_ARTICLE_BYTES)
        except TooLargeError:
            raise InputError(
                f"{version.name}.xml: is over the limit of {MAX_ARTICLE_BYTES >> 20} MB"
            ) from None
        if content is None or version.xml_md5 not in (None, md5_of(content)):
            fault = "is missing" if content is None else "does not have the MD5 sum that its metadata gives"
            raise WrongSumError(f"{self.source}/{key} {fault}")
        return content

    def folders(self, prefix: str) -> list[str]:
        """The names of the folders whose keys start so. Empty for a server that is a plain web server."""
        if not self.source.is_server:
            with _as_download_error():
                folder = Location(self.source.address) / prefix
                return sorted({file.parent.name for file in folder.list(recursive=True)})
        page = self._listing(prefix) if self._can_list else ""
        if page is None:
            raise DownloadError(f"{self.source} gave a page that is no list of files")
        return re.findall(r"<Prefix>(?:[^<]*/)?([^</]+)/</Prefix>", page.partition("<CommonPrefixes>")[2])

    def get(self, key: str, most_bytes: int = _SMALL_BYTES) -> bytes | None:
        """None if there is no such file."""
        with suppress(NotFoundError), _as_download_error(), suppress(MissingFileError, NotADirectoryError):
            if self.source.is_server:
                return self._downloader.get(f"{self.source.address.rstrip('/')}/{key}", most_bytes)
            file = Location(self.source.address) / key
            if file.info().size > most_bytes:
                raise TooLargeError(f"{file}: is over the limit of {most_bytes >> 20} MB")
            return file.read_bytes()
        return None

    @cached_property
    def _can_list(self) -> bool:
        with suppress(RefusedError, TooLargeError):
            return self.source.is_server and self._listing("PMC0.") is not None
        return False

    def _listing(self, prefix: str) -> str | None:
        query = urlencode({"list-type": 2, "prefix": prefix, "delimiter": "/"})
        page = self._downloader.get(f"{self.source.address.rstrip('/')}/?{query}", _SMALL_BYTES)
        return page.decode(errors="replace") if b"<ListBucketResult" in page else None

    def _version(self, pmc: str, number: int) -> Version | None:
        name = f"{pmc}.{number}"
        if (content := self.get(f"{name}/{name}.json")) is None:
            return None
        try:
            facts = json.loads(content)
            url, pmid, licence = (
                facts.get(key) and str(facts[key]) for key in ("xml_url", "pmid", "license_code")
            )
            md5 = _MD5.search(url or "")
            retracted = str(facts.get("is_retracted")).lower() in ("true", "yes", "1")
            pmid = int(pmid) if pmid else None
        except (ValueError, AttributeError, RecursionError):
            raise DownloadError(f"{self.source}/{name}/{name}.json is not PMC's metadata") from None
        return Version(
            name, number, md5_of(content), md5 and md5[1].lower(), bool(url), pmid, licence or None, retracted
        )


@contextmanager
def _as_download_error() -> Iterator[None]:
    """A mirror on a disk or in a cloud can be out of reach too."""
    try:
        yield
    except (OSError, StorageError) as error:
        raise DownloadError(str(error)) from None

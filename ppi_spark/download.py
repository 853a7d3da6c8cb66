"""HTTP downloads that outlast cut-off transfers and busy servers."""

import hashlib
import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Self, TypeVar

import httpx

from ppi_spark import __version__
from ppi_spark.errors import DownloadError
from ppi_spark.storage import Location

Result = TypeVar("Result")

LONGEST_PAUSE = 120.0
_WORTH_RETRYING = {408, 429}
_NOT_A_URL = "the address is not a valid http:// or https:// URL"


class RefusedError(DownloadError):
    """The server's answer is final, and is not the file."""


class NotFoundError(RefusedError):
    """The server does not have the file."""


class TooLargeError(DownloadError):
    """The file is larger than the caller takes."""


class RetryError(Exception):
    """An answer that may be better next time. `pause` is how many seconds the server asks for."""

    def __init__(self, reason: str, pause: float = 0.0) -> None:
        super().__init__(reason)
        self.pause = pause


def is_url(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def public_url(url: str) -> str:
    """The address without the password or the query, which may hold a key."""
    try:
        return str(httpx.URL(url).copy_with(userinfo=b"", query=None))
    except httpx.InvalidURL:
        raise DownloadError(_NOT_A_URL) from None


class Downloader:
    """Tries again `retries` times. The pause doubles each time, or is what the server asks for.

    All of its threads together make at most `rate` requests a second.
    """

    def __init__(
        self, retries: int = 5, pause: float = 1.0, timeout: float = 60.0, rate: float = math.inf
    ) -> None:
        self._retries, self._pause, self._interval = retries, pause, 1 / rate
        self._last_request, self._turn = -math.inf, threading.Lock()
        headers = {"User-Agent": f"ppi-spark/{__version__}"}
        self._client = httpx.Client(timeout=timeout, follow_redirects=True, headers=headers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def get(self, url: str, most_bytes: float = math.inf) -> bytes:
        def attempt() -> bytes:
            content = bytearray()
            with self._client.stream("GET", url) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > most_bytes:
                        raise TooLargeError(f"{public_url(url)}: is over the limit of {most_bytes:,} bytes")
                checked(response)  # Only now, as a connection is used again only once its answer is read.
            return bytes(content)

        return self._retrying(url, attempt)

    def post(self, url: str, form: Mapping[str, str], read: Callable[[httpx.Response], Result]) -> Result:
        """What `read` makes of an answer of any status. It raises RetryError to have another."""
        return self._retrying(url, lambda: read(self._client.post(url, data=form)))

    def save(self, url: str, location: Location, md5: str | None = None) -> None:
        """Stream to a file, which appears only when it is whole and has the right sum."""

        def attempt() -> None:
            digest = hashlib.md5(usedforsecurity=False)
            with (
                self._client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response,
                location.publish() as partial,
                partial.open("wb") as file,
            ):
                # Raw, because some servers call a .gz file's own compression a content encoding.
                for chunk in checked(response).iter_raw():
                    digest.update(chunk)
                    file.write(chunk)
                if md5 not in (None, digest.hexdigest()):
                    raise RetryError(f"its MD5 sum is {digest.hexdigest()}, and its .md5 file says {md5}")

        self._retrying(url, attempt)

    def _wait_for_turn(self) -> None:
        with self._turn:
            if (wait := self._last_request + self._interval - time.monotonic()) > 0:
                time.sleep(wait)
            self._last_request = time.monotonic()

    def _retrying(self, url: str, attempt: Callable[[], Result]) -> Result:
        tries = 0
        while True:
            if self._interval:
                self._wait_for_turn()
            try:
                return attempt()
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise DownloadError(_NOT_A_URL) from None
            except (httpx.RequestError, RetryError) as error:
                tries += 1
                if tries > self._retries:
                    reason = str(error) or type(error).__name__
                    raise DownloadError(f"{public_url(url)}: {reason} (tried {tries} times)") from None
                asked = error.pause if isinstance(error, RetryError) else 0.0
                time.sleep(min(max(asked, self._pause * 2 ** (tries - 1)), LONGEST_PAUSE))


def checked(response: httpx.Response) -> httpx.Response:
    """The response, if its status is one of success."""
    answer = f"the server answered {response.status_code} {response.reason_phrase}"
    if response.is_server_error or response.status_code in _WORTH_RETRYING:
        asked = response.headers.get("Retry-After", "")
        raise RetryError(answer, float(asked) if asked.isdecimal() else 0.0)
    if not response.is_success:
        kind = NotFoundError if response.status_code == httpx.codes.NOT_FOUND else RefusedError
        raise kind(f"{public_url(str(response.url))}: {answer}")
    return response

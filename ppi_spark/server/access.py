"""Who may reach the server: which host names, which web pages, and which curators."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ppi_spark.errors import InputError
from ppi_spark.server.secrets import Secrets

MOST_BODY_BYTES = 2_000_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data: blob:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    """The address that the server listens on."""
    names: Sequence[str] = ()
    """More host names under which browsers reach it, as through a proxy."""
    secrets: Secrets | None = None

    def __post_init__(self) -> None:
        outside = [name for name in (self.host, *self.names) if not is_loopback(name)]
        if outside and not self.secrets:
            raise InputError(
                f"others could reach the server at {outside[0] or 'any address'}, so each curator needs a "
                "secret; give --secrets FILE, with --curators to make them"
            )

    def check_source(self, request: Request) -> None:
        """Refuse what another web site could have a curator's browser send."""
        headers, host = request.headers, request.headers.get("host", "").lower()
        # A site can point its own name at this machine, and would then be of the same origin.
        if _name_in(host) not in self._host_names(request):
            raise HTTPException(421, "this server does not go by that host name; see --allow-host")
        origin = headers.get("origin")
        is_link = (request.method, headers.get("sec-fetch-dest")) == ("GET", "document")
        is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if origin not in (None, f"http://{host}", f"https://{host}") or not (is_own or is_link):
            raise HTTPException(403, "requests from other web sites are refused")
        if request.method == "POST":
            # No form can send this type, and another site's script would first have to ask for leave.
            if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                raise HTTPException(415, "send JSON, with Content-Type: application/json")
            length = headers.get("content-length", "")
            if not length.isdecimal() or int(length) > MOST_BODY_BYTES or "transfer-encoding" in headers:
                raise HTTPException(413, f"send at most {MOST_BODY_BYTES:,} bytes, with their Content-Length")

    def curator(self, request: Request) -> str | None:
        """Whose secret or session the request carries."""
        if not self.secrets:
            return None
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.secrets.owner(secret.strip())
        return self.secrets.owner_of_session(request.cookies.get(cookie_name(request), ""))

    def _host_names(self, request: Request) -> set[str]:
        reached = request.scope["server"][0].removeprefix("::ffff:")
        own = ["localhost"] if is_loopback(reached) else []
        own += [socket.gethostname()] if self.secrets else []
        return {name.lower() for name in (reached, self.host, *self.names, *own)} - {""}


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, so two servers on one machine need two names."""
    return f"ppi-spark-{request.scope['server'][1]}"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def _name_in(host: str) -> str | None:
    with suppress(ValueError):
        return None if "@" in host else urlsplit(f"//{host}").hostname
    return None

"""The file that gives each curator a secret."""

import hmac
import json
import os
import secrets
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ppi_spark.errors import InputError
from ppi_spark.formats.opening import read_text
from ppi_spark.storage import Location

SHORTEST = 16


@dataclass(frozen=True)
class Secrets:
    by_curator: Mapping[str, str]

    @classmethod
    def load(cls, file: Path, team: Sequence[str] = ()) -> "Secrets":
        """Whoever of the team has no secret gets a new one, in a file that only its owner can read."""
        text = read_text(Location.parse(file)) if file.exists() or not team else ""
        try:
            found = tomllib.loads(text)
        except ValueError as error:
            raise InputError(f'{file}: {error}; write a line such as "Ann Example" = "her secret"') from None
        known = {name.lower() for name in found}
        new = {name: secrets.token_urlsafe(18) for name in team if name.lower() not in known}
        _check(found | new, file)
        if new:
            lines = "".join(f'{json.dumps(name, ensure_ascii=False)} = "{new[name]}"\n' for name in new)
            with open(file, "a", encoding="utf-8", opener=_for_owner) as stream:
                stream.write(lines if text[-1:] in "\n" else f"\n{lines}")
        return cls(found | new)

    def owner(self, secret: str) -> str | None:
        return _owner(secret, self.by_curator)

    def session(self, curator: str) -> str:
        """What a browser keeps in place of the secret. It lasts until the secret is changed."""
        return hmac.new(self.by_curator[curator].encode(), b"ppi-spark session", "sha256").hexdigest()

    def owner_of_session(self, session: str) -> str | None:
        return _owner(session, {curator: self.session(curator) for curator in self.by_curator})


def _owner(given: str, expected: Mapping[str, str]) -> str | None:
    attempt = given.encode(errors="replace")
    return next((name for name, own in expected.items() if hmac.compare_digest(attempt, own.encode())), None)


def _check(by_curator: Mapping[str, object], file: Path) -> None:
    if not by_curator:
        raise InputError(f"{file} names no curator; give --curators, and each will get a secret")
    for name, secret in by_curator.items():
        if not (isinstance(secret, str) and len(secret) >= SHORTEST and secret == secret.strip()):
            raise InputError(f"{file}: the secret of {name} must be text of {SHORTEST} characters or more")
    if len(set(by_curator.values())) < len(by_curator):
        raise InputError(f"{file}: two curators have the same secret")


def _for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)

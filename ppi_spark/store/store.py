"""Opens a store, and commits to it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ppi_spark.errors import ConflictError, InputError
from ppi_spark.storage import Location
from ppi_spark.store.manifest import FORMAT_VERSION, Manifest, checksum
from ppi_spark.store.snapshot import Snapshot

_MANIFEST_NAME = re.compile(r"\d{8}\.json")
# The last commit is kept twice. Without it, a night's list would be published again.
_MAIN, _SPARE = "manifests", "spare"


@dataclass(frozen=True)
class Store:
    """A folder of immutable Parquet files. The last numbered manifest says which count."""

    location: Location

    def snapshot(self) -> Snapshot:
        """The store as it was last committed. Later commits do not change it."""
        manifest = self.manifest()
        if not manifest.number:
            raise InputError(f"{self.location} is not a store; make one with `ppi-spark ingest`")
        return Snapshot(self.location, manifest)

    def manifest(self) -> Manifest:
        """The last manifest, or an empty one for a store that is yet to be made."""
        if not (plain := self._last_commit()):
            return Manifest()
        if plain["format_version"] == FORMAT_VERSION:
            return Manifest.from_plain(plain)
        from ppi_spark.store.migration import from_format_1

        with suppress(ConflictError):  # Another process has done the same.
            self.commit(from_format_1(self.location, plain))
        return self.manifest()

    def manifest_files(self) -> list[Location]:
        return self._files(_MAIN)

    def commit(self, draft: Manifest) -> Manifest:
        """Publish a changed manifest, unless another run has committed since it was read."""
        committed = replace(draft, number=draft.number + 1)
        content = committed.to_json()
        try:
            self._file(_MAIN, committed).write_bytes(content, replace=False)
        except ConflictError:
            raise ConflictError(
                f"another run committed to {self.location} first, so this one changed nothing; run it again"
            ) from None
        with suppress(OSError):  # The commit stands, and the next run makes up for its spare.
            self._keep_spare(committed, content)
        return committed

    def restore_copies(self, last: Manifest) -> None:
        """Write either copy of the last manifest again, if it is lost or damaged."""
        for file in (self._file(folder, last) for folder in (_MAIN, _SPARE) if last.number):
            try:
                _read(file)
            except InputError:
                file.write_bytes(last.to_json())

    def _keep_spare(self, manifest: Manifest, content: bytes) -> None:
        spare = self._file(_SPARE, manifest)
        spare.write_bytes(content)
        for file in self._files(_SPARE):
            if file < spare:
                file.delete()

    def _last_commit(self) -> dict[str, Any] | None:
        last = [file for folder in (_MAIN, _SPARE) for file in self._files(folder)[-1:]]
        if not last:
            return None
        first, *others = (file for file in last if file.name == max(file.name for file in last))
        try:
            return _read(first)
        except InputError:
            if not others:
                raise
            return _read(others[0])

    def _files(self, folder: str) -> list[Location]:
        return [file for file in (self.location / folder).list() if _MANIFEST_NAME.fullmatch(file.name)]

    def _file(self, folder: str, manifest: Manifest) -> Location:
        return self.location / f"{folder}/{manifest.number:08}.json"


def _read(file: Location) -> dict[str, Any]:
    with suppress(ValueError, KeyError, TypeError):
        plain = json.loads(file.read_bytes())
        if (version := plain["format_version"]) > FORMAT_VERSION:
            raise InputError(f"{file} has store format {version}; this release reads up to {FORMAT_VERSION}")
        if plain.pop("crc32") == checksum(plain):
            return plain
    raise InputError(f"{file} is damaged; restore it from a backup")

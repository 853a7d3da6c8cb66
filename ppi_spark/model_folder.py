"""A model on disk: `model.json`, arrays and other plain files. Loading one runs no code."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from typing import Any

import numpy as np

from ppi_spark.errors import ConflictError, InputError
from ppi_spark.storage import Location

INFO_FILE = "model.json"
ARRAYS_FILE = "arrays.npz"


@dataclass(frozen=True)
class ModelFolder:
    """The bytes of a model. `model.json` lists the other files with their checksums."""

    files: Mapping[str, bytes]

    @classmethod
    def build(
        cls,
        kind: str,
        version: int,
        info: Mapping[str, Any],
        arrays: Mapping[str, np.ndarray] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> "ModelFolder":
        """`info` holds the settings, training sources and measured quality, as JSON values."""
        contents = {**(files or {}), **({ARRAYS_FILE: _pack(arrays)} if arrays else {})}
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        header = {"kind": kind, "format_version": version}
        described = {**header, **info, **header, "files": checksums}
        return cls({**contents, INFO_FILE: json.dumps(described, indent=1).encode() + b"\n"})

    @classmethod
    def load(cls, kind: str, version: int, location: Location | None = None) -> "ModelFolder":
        """Read and check a folder. Without a location, the shipped model of that kind."""
        folder = location or resources.files("ppi_spark") / "models" / kind
        if location and not (location / INFO_FILE).exists():
            raise InputError(f"{location} is not a model folder: it has no {INFO_FILE}")
        files = {INFO_FILE: (folder / INFO_FILE).read_bytes()}
        try:
            info = json.loads(files[INFO_FILE])
            found_kind, found_version, checksums = info["kind"], info["format_version"], dict(info["files"])
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder / INFO_FILE} is damaged: {error!r}") from None
        if found_kind != kind:
            raise InputError(f"{folder} holds a {found_kind} model, and a {kind} model is needed")
        if found_version not in range(1, version + 1):
            raise InputError(f"{folder} has model format {found_version}; this release reads {version}")
        for name, checksum in checksums.items():
            files[name] = (folder / name).read_bytes()
            if hashlib.sha256(files[name]).hexdigest() != checksum:
                raise InputError(f"{folder / name} is damaged: its checksum is not the one in {INFO_FILE}")
        return cls(files)

    def save(self, location: Location) -> None:
        if location.exists() and not location.is_folder():
            raise ConflictError(f"{location} is a file, and a model is a folder")
        for name in sorted(self.files, key=lambda name: name == INFO_FILE):
            (location / name).write_bytes(self.files[name])

    @cached_property
    def info(self) -> dict[str, Any]:
        return json.loads(self.files[INFO_FILE])

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        try:
            return dict(np.load(io.BytesIO(self.files[ARRAYS_FILE]), allow_pickle=False))
        except (ValueError, zipfile.BadZipFile) as error:
            raise InputError(f"the model's {ARRAYS_FILE} does not hold plain arrays: {error}") from None

    @property
    def fingerprint(self) -> str:
        """Changes whenever any byte of the model does."""
        return fingerprint_of(self.files[INFO_FILE])


def fingerprint_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def checksum(given: Location) -> str:
    """The SHA-256 of a training file or folder, as a model records it."""
    digest = hashlib.sha256()
    for file in given.list(recursive=True) if given.is_folder() else [given]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _pack(arrays: Mapping[str, np.ndarray]) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **arrays)
    return packed.getvalue()

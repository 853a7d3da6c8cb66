"""Failures that a user can mend. The command prints them as one line and exits with their code."""

from importlib.util import find_spec


class PpiSparkError(Exception):
    """A request that cannot be met."""

    exit_code = 1


class InputError(PpiSparkError):
    """A file, label or setting is missing or wrong. The message names the file and the place."""

    exit_code = 3


class MissingFileError(InputError):
    """There is no such file."""


class DamagedError(InputError):
    """A file of a store cannot be read, and is of a kind that can be made again from its source."""


class SetupError(PpiSparkError):
    """The machine lacks something, such as Java or an optional library."""

    exit_code = 4


class ConflictError(PpiSparkError):
    """The output exists already, or another run committed first."""

    exit_code = 5


class DownloadError(PpiSparkError):
    """A server kept failing after every retry."""

    exit_code = 6


class StorageError(PpiSparkError):
    """A bucket is out of reach, or refuses a request. That says nothing about the files in it."""

    exit_code = 7


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say which extra to install, if any of its modules is missing."""
    if not all(map(find_spec, modules)):
        raise SetupError(f"{purpose} needs the {extra} extra: pip install '.[{extra}]'")

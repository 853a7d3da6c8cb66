"""Lets a command take a group of options as one dataclass, and gives every command its common ones."""

import dataclasses
import functools
import inspect
from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

from typer import Option

from ppi_spark.cli.console import note_counts
from ppi_spark.cli.settings import SettingsOption
from ppi_spark.formats.decoding import assume_encoding

Command = Callable[..., None]
EncodingOption = Annotated[
    str | None,
    Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of text files that are not Unicode, such as windows-1253. Default: windows-1252.",
    ),
]
# These read no text file of the user's, so they have no --encoding.
_WITHOUT_ENCODING = {"download_genes", "export_decisions", "prepare", "sql", "status", "vacuum"}


def with_flat_options(command: Command) -> Command:
    """The command as Typer wants it: one parameter for each field of each dataclass parameter."""
    hints = get_type_hints(command, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if dataclasses.is_dataclass(hint)}
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        parameters += (
            _group_parameters(hints[name]) if name in groups else [(name, parameter.default, hints[name])]
        )
    if command.__name__ not in _WITHOUT_ENCODING:
        parameters.append(("encoding", None, EncodingOption))
    parameters.append(("settings", None, SettingsOption))

    @functools.wraps(command)
    def flat(encoding: str | None = None, **values: Any) -> None:
        del values["settings"]  # Its callback has made the file's values the defaults already.
        for name in groups:
            fields = {field.name: values.pop(field.name) for field in dataclasses.fields(hints[name])}
            values[name] = hints[name](**fields)
        guesses: Counter[str] = Counter()
        try:
            with assume_encoding(encoding, guesses):
                command(**values)
        finally:
            note_counts(guesses)

    flat.__annotations__ = {name: hint for name, _, hint in parameters}
    flat.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
            for name, default, hint in parameters
        ]
    )
    return flat


def _group_parameters(group: type) -> list[tuple[str, Any, Any]]:
    hints = get_type_hints(group, include_extras=True)
    return [(name, field.default, hints[name]) for name, field in inspect.signature(group).parameters.items()]

"""Defaults from a TOML file. Its keys are the commands' long options."""

import difflib
import tomllib
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Context, Option

from ppi_spark.errors import InputError
from ppi_spark.formats.decoding import decode
from ppi_spark.storage import Location

FILTERS = "filters"
GENE_LISTS = "watch", "lists"


def _apply(context: Context, given: str | None) -> str | None:
    """Make the file's values the defaults of the running command, so that flags still win."""
    if not given:
        return None
    location = Location.parse(given)
    options = context.obj()  # Those of every command, since the file may have keys for the others
    running = context.command_path.partition(" ")[2]
    defaults = {}
    for section, key, value in sorted(_entries(location), key=lambda entry: _depth(entry[0])):
        scope = {name: known for name, known in options.items() if _covers(section, name)}
        valid = {flag for known in scope.values() for flag in known}
        if key not in valid:
            close = difflib.get_close_matches(key, valid, 1)
            where = f" in [{section.replace(' ', '.')}]" if section else ""
            hint = f"; did you mean {close[0]}?" if close else ""
            raise InputError(f"{location}: unknown setting {key}{where}{hint}")
        if option := scope.get(running, {}).get(key):
            defaults[option.name] = _as_typed(value, option.multiple)
    context.default_map = defaults
    return given


def _entries(location: Location) -> Iterator[tuple[str, str, Any]]:
    """The section, key and value of each setting. A section is named as its command is: `export articles`."""
    try:
        tables = [("", tomllib.loads(decode(location.read_bytes(), location)))]
    except ValueError as error:
        raise InputError(f"{location}: {error}") from None
    for section, table in tables:
        for key, value in table.items():
            if (section, key) == GENE_LISTS and isinstance(value, dict):
                # They are the values of --watch, for every command that has it.
                lists = [f"{name}={genes}" for name in value for genes in _as_typed(value[name] or "", True)]
                yield "", "watch", lists
            elif isinstance(value, dict):
                tables.append((f"{section} {key}".strip(), value))
            else:
                yield section, key.replace("_", "-"), value


def _covers(section: str, command: str) -> bool:
    return section in ("", FILTERS) or f"{command} ".startswith(f"{section} ")


def _depth(section: str) -> int:
    """A narrower section overrides a wider one."""
    return 0 if section in ("", FILTERS) else len(section.split())


def _as_typed(value: Any, multiple: bool) -> Any:
    """The value as it would be typed, so that it is parsed and checked exactly as a flag is."""
    if multiple:
        return [str(item) for item in (value if isinstance(value, list) else [value])]
    return value if isinstance(value, bool | list) else str(value)


SettingsOption = Annotated[
    str | None,
    Option(
        "--settings",
        metavar="FILE",
        envvar="PPI_SPARK_SETTINGS",
        is_eager=True,
        callback=_apply,
        help="A TOML file of defaults for these options.",
    ),
]

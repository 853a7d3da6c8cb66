"""The `ppi-spark` command: finds the subcommand, runs it, and turns a failure into one line."""

import importlib
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from ppi_spark import __version__
from ppi_spark.cli.console import note
from ppi_spark.cli.signatures import with_flat_options
from ppi_spark.errors import PpiSparkError
from ppi_spark.start_up import hasten_command

STORAGE_FAILURE = 7

# Each command's module in this package. Its function is the command's name with underscores.
COMMANDS = {
    "score": "score",
    "tag": "tag",
    "extract": "extract",
    "methods": "methods",
    "fetch": "fetch",
    "download-genes": "download_genes",
    "prepare": "prepare",
    "ingest": "ingest",
    "nightly": "nightly",
    "watch": "watch",
    "status": "status",
    "vacuum": "vacuum",
    "sql": "sql",
    "features": "features",
    "queue": "queue",
    "decide": "decide",
    "serve": "serve",
    "recall": "recall",
    "export documents": "export",
    "export articles": "export",
    "export interactions": "export",
    "export passages": "export",
    "export methods": "export",
    "export network": "network",
    "export decisions": "decide",
    "train triage": "train_triage",
    "train decisions": "train_decisions",
    "train rerank": "train_rerank",
    "train tagger": "train_tagger",
    "train parser": "train_parser",
    "train genes": "train_genes",
    "train pairs": "train_pairs",
    "evaluate triage": "evaluate_triage",
    "evaluate tagger": "evaluate_tagger",
    "evaluate pairs": "evaluate_pairs",
    "evaluate genes": "evaluate_genes",
}
GROUPS = {
    "export": "Write a store's current rows to a file.",
    "train": "Train a model on your own labels.",
    "evaluate": "Measure a model or a method on labelled data.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its code."""
    is_whole_process = arguments is None
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    asked = _asked(arguments)
    if is_whole_process and asked and "--help" not in arguments:
        hasten_command()
    try:
        _build(asked or COMMANDS)(
            None if is_whole_process else arguments, prog_name="ppi-spark", obj=command_options
        )
    except PpiSparkError as error:
        note(f"error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        note(f"error: {error}")
        sys.exit(STORAGE_FAILURE)


def run_command(arguments: list[str]) -> None:
    """Run one command as part of another. A failure is raised, and does not end the process."""
    _build(_asked(arguments))(arguments, obj=command_options, standalone_mode=False)


def command_options() -> dict[str, dict[str, Any]]:
    """For each command, its options by their long names."""
    root = typer.main.get_command(_build(COMMANDS))
    found = {}
    for name in COMMANDS:
        command: Any = root
        for word in name.split():
            command = command.commands[word]
        options = [option for option in command.params if option.opts[0].startswith("--")]
        found[name] = {option.opts[0].removeprefix("--"): option for option in options}
    return found


def _asked(arguments: list[str]) -> list[str]:
    """The command that the arguments name, if any. Importing only that one keeps start-up short."""
    return [name for name in COMMANDS if name.split() == arguments[: len(name.split())]]


def _build(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    groups = {"": app}
    for name in names:
        group, _, word = name.rpartition(" ")
        if group not in groups:
            groups[group] = typer.Typer(no_args_is_help=True, help=GROUPS[group])
            app.add_typer(groups[group], name=group)
        module = importlib.import_module(f"ppi_spark.cli.{COMMANDS[name]}")
        function = getattr(module, name.replace(" ", "_").replace("-", "_"))
        groups[group].command(word)(with_flat_options(function))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"ppi-spark {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Rank the articles that report protein-protein interactions, and extract the pairs."""

"""`ppi-spark status`."""

import json
from typing import Annotated, Any

from typer import Option

from ppi_spark.cli.options import StoreOption
from ppi_spark.storage import Location

_MOST_INPUTS_SHOWN = 4


def status(
    store: StoreOption,
    runs: Annotated[
        int, Option(min=1, metavar="N", help="How many of the last runs and nights to show.")
    ] = 3,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the whole of each run record.")] = False,
) -> None:
    """Show what a store holds, its last runs and nights, and anything that needs attention."""
    from ppi_spark.pipeline.status import store_status
    from ppi_spark.store.store import Store

    report = store_status(Store(Location.parse(store)), runs)
    if as_json:
        print(json.dumps(report, indent=1))
        return
    for name, value in report.items():
        if not isinstance(value, list) and value is not None:
            print(f"{name.replace('_', ' '):<15}{format(value, '' if isinstance(value, str) else ',.10g')}")
    for night in report["nights"]:
        print(f"night {night['night']:<9}{night['date']}, {night['articles']:,} articles, {night['digest']}")
    for run in report["runs"]:
        _print_run(run)
    for warning in report["warnings"]:
        print(f"\nwarning: {warning}")


def _print_run(run: dict[str, Any]) -> None:
    print(f"\n{run['started']}  {run['command']}  {run['outcome']}")
    inputs = list(run["inputs"])
    if len(inputs) > _MOST_INPUTS_SHOWN:
        inputs = [inputs[0], "...", inputs[-1]]
    lines = {
        "inputs": inputs,
        "settings": [f"{name}={value}" for name, value in run["settings"].items() if value],
        "seconds": [f"{step} {seconds}" for step, seconds in run["seconds"].items()],
    }
    for name, parts in lines.items():
        if parts:
            print(f"{name:>12}  {', '.join(parts)}")
    for reason, count in run["counts"].items():
        print(f"{count:>12,}  {reason}")

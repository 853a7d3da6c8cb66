"""`ppi-spark status`."""

import json
from typing import Annotated, Any

from typer import Option

from ppi_spark.cli.options import StoreOption
from ppi_spark.errors import PpiSparkError
from ppi_spark.storage import Location

_MOST_INPUTS_SHOWN = 4


def status(
    store: StoreOption,
    runs: Annotated[
        int, Option(min=1, metavar="N", help="How many of the last runs and nights to show.")
    ] = 3,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the whole of each run record.")] = False,
    prometheus: Annotated[
        bool, Option("--prometheus", help="Print Prometheus's text format, for alerts.")
    ] = False,
    check: Annotated[bool, Option("--check", help="Exit with 1 if anything needs a person.")] = False,
) -> None:
    """Show what a store holds, its last runs and nights, and anything that needs attention."""
    from ppi_spark.pipeline.prometheus import prometheus_text
    from ppi_spark.pipeline.status import store_status
    from ppi_spark.store.store import Store

    try:
        report = store_status(Store(Location.parse(store)), runs)
    except PpiSparkError as error:
        # For a monitor, --check has one exit code for every trouble.
        raise PpiSparkError(str(error)) if check else error from None
    if prometheus:
        print(prometheus_text(report), end="")
    elif as_json:
        print(json.dumps(report, indent=1))
    else:
        _print_report(report)
    if check and report["problems"]:
        raise PpiSparkError(f"{report['store']} needs attention: {'; '.join(report['problems'])}")


def _print_report(report: dict[str, Any]) -> None:
    for name, value in report.items():
        if not isinstance(value, list | dict) and value is not None:
            print(f"{name.replace('_', ' '):<15}{format(value, '' if isinstance(value, str) else ',.10g')}")
    remembered = [f"{name}={value}" for name, value in report["settings"].items() if value]
    if remembered:
        print(f"{'remembers':<15}{', '.join(remembered)}")
    for night in report["nights"]:
        print(f"night {night['night']:<9}{night['date']}, {night['articles']:,} articles, {night['digest']}")
    for run in report["runs"]:
        _print_run(run)
    for warning in report["warnings"]:
        print(f"\n{'needs attention' if warning in report['problems'] else 'warning'}: {warning}")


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

"""One report for every evaluation: printed tables, JSON, and a self-contained page."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import orjson
import rich.box
import rich.console
import rich.table
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats
from ppi_spark.evaluation.glossary import FEATURES, MEASURES, SYSTEMS, meaning
from ppi_spark.evaluation.metrics import calibration, measure, ranking
from ppi_spark.rendering import render
from ppi_spark.storage import Location

Cell = str | int | float | None
Curve = list[tuple[float, float]]
"""Points of a plot, in the unit square."""

METRIC_TITLES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "mcc": "MCC",
    "roc_auc": "ROC AUC",
    "average_precision": "Avg. precision",
    "auc_ipr": "AUC iP/R",
}
RECALL_STEPS = 200
PIPED_WIDTH = 200


@dataclass(frozen=True)
class System:
    """What one system said of labelled rows. The threshold is one number, or one for each row."""

    name: str
    labels: NDArray[Any]
    scores: NDArray[np.floating]
    threshold: float | Floats = 0.5

    @property
    def decisions(self) -> Flags:
        return self.scores >= np.asarray(self.threshold)

    @cached_property
    def figures(self) -> dict[str, float]:
        counts = {"rows": len(self.labels), "positives": int(np.count_nonzero(self.labels))}
        return counts | measure(self.labels, self.scores, self.threshold)

    @cached_property
    def precision_by_recall(self) -> Curve:
        """At even steps of recall, so that a page's size does not grow with the rows."""
        steps, recall = ranking(self.labels, self.scores), np.linspace(0, 1, RECALL_STEPS + 1)
        if not steps.positives:
            return []
        first_to_reach = np.searchsorted(steps.tp, np.maximum(recall * steps.positives, 1))
        return list(zip(recall, steps.precision[first_to_reach], strict=True))

    @cached_property
    def calibration(self) -> Curve:
        """Observed against claimed probability. Margins and bare decisions have none."""
        if np.isin(self.scores, (0, 1)).all() or self.scores.min() < 0 or self.scores.max() > 1:
            return []
        return list(zip(*calibration(self.labels, self.scores), strict=True))


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def is_numeric(self) -> list[bool]:
        """For each column, whether it holds no text and so lines up on the right."""
        places = range(len(self.columns))
        return [not any(isinstance(row[place], str) for row in self.rows) for place in places]

    @property
    def glossaries(self) -> list[dict[str, str]]:
        """The meanings of its measures, of its systems and of its features."""
        cells = {name: [str(row[at]) for row in self.rows] for at, name in enumerate(self.columns)}
        # A system of a pair report is named "corpus: method".
        systems = [name.rpartition(": ")[2] for name in cells.get("System", [])]
        terms = (
            ([self.title, *self.columns], MEASURES),
            (systems, SYSTEMS),
            (cells.get("Feature", []), FEATURES),
        )
        return [{name: text for name in names if (text := meaning(name, known))} for names, known in terms]


@dataclass(frozen=True)
class Report:
    title: str
    systems: Sequence[System] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    tested_on: Sequence[str] = ()
    """The names of the test files, where the tables do not give them."""

    def show(self) -> None:
        """Print the tables and notes to standard output."""
        console = rich.console.Console(markup=False, emoji=False, highlight=False)
        if not console.is_terminal:
            console.width = PIPED_WIDTH
        console.print(self.title, style="bold")
        for table in self._all_tables():
            console.print(f"\n{table.title}", style="bold")
            console.print(_printable(table))
            if table.note:
                console.print(table.note, style="dim")
        for note in self.notes:
            console.print(f"\n{note}")

    def write(self, out: Location) -> None:
        """Write one .html or .json file, or else a folder of report.json and report.html."""
        for suffix, text in ((".json", self.json), (".html", self.html)):
            if out.suffix == suffix:
                out.write_bytes(text().encode())
            elif out.suffix not in (".json", ".html"):
                (out / f"report{suffix}").write_bytes(text().encode())

    def json(self) -> str:
        """The figures unrounded, with null for those that are undefined."""
        content = {
            "title": self.title,
            "systems": [{"name": system.name, **system.figures} for system in self.systems],
            "tables": list(self.tables),
            "notes": list(self.notes),
        }
        options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps(content, option=options).decode()

    def html(self) -> str:
        groups = [
            sorted(group, key=lambda one: -one.figures["average_precision"]) for group in self._groups()
        ]
        content = {"title": self.title, "notes": self.notes, "tables": self._all_tables(), "groups": groups}
        return render("evaluation.html", **content, results=self.results(), cell=_cell_text)

    def results(self) -> list[str]:
        """What was tested, and the main result on each test set, in words."""
        tested = [f"Tested on {', '.join(self.tested_on)}."] if self.tested_on else []
        if self.systems:
            return tested + [_result(group) for group in self._groups()]
        return tested + [sentence for table in self.tables if (sentence := _table_result(table))]

    def _groups(self) -> list[list[System]]:
        """The systems that were tested on the same rows."""
        groups = defaultdict(list)
        for system in self.systems:
            groups[np.asarray(system.labels, bool).tobytes()].append(system)
        return list(groups.values())

    def _all_tables(self) -> list[Table]:
        if not self.systems:
            return list(self.tables)
        titles = {"rows": "Rows", "positives": "Positives"} | METRIC_TITLES
        rows: list[list[Cell]] = [
            [system.name, *(system.figures[key] for key in titles)] for system in self.systems
        ]
        return [Table("Results", ["System", *titles.values()], rows), *self.tables]


def _result(group: list[System]) -> str:
    """A sentence on the first of some systems that were tested on the same rows, and one on the best."""
    first, best = group[0], max(group, key=lambda system: system.figures["f1"])
    figures = first.figures
    result = (
        f"Of {figures['rows']:,} labelled rows, {figures['positives']:,} are positive. “{first.name}” finds "
        f"{figures['recall']:.0%} of those, and {figures['precision']:.0%} of what it flags is right "
        f"(F1 {figures['f1']:.3f})."
    )
    if best is not first:
        return f"{result} “{best.name}” has the best F1, {best.figures['f1']:.3f}."
    return f"{result} No other system here has a better F1." if len(group) > 1 else result


def _table_result(table: Table) -> str | None:
    """A sentence on the table's row named `all`, or else on its first row."""
    if not table.rows:
        return None
    row = next((row for row in table.rows if "all" in row), table.rows[0])
    cells = dict(zip(table.columns, row, strict=True))
    subject = ", ".join([table.title, *(cell for cell in row if isinstance(cell, str))])
    words = {"Recall": "of what is labelled is found", "Precision": "of what is found is right"}
    words["Accuracy"] = "of the words are right"
    rates = [f"{cells[name]:.0%} {text}" for name, text in words.items() if cells.get(name) is not None]
    return f"{subject}: {', and '.join(rates)}." if rates else None


def _printable(table: Table) -> rich.table.Table:
    printed = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for column, is_numeric in zip(table.columns, table.is_numeric, strict=True):
        printed.add_column(column, justify="right" if is_numeric else "left", overflow="fold")
    for row in table.rows:
        printed.add_row(*map(_cell_text, row))
    return printed


def _cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or math.isnan(cell):
        return "-"
    if isinstance(cell, int | np.integer):
        return f"{cell:,}"
    return f"{cell:.1e}" if 0 < abs(cell) < 0.001 else f"{cell:,.3f}"

"""The team's decisions, as a log in the store that only grows.

Each save creates the next numbered file. File 10 also repeats saves 1 to 9, file 20 saves 11 to 19, file
100 saves 1 to 99, and so on up to 10,000. After 100,000 saves, a reader opens at most 45 files.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from queue import SimpleQueue

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.curation.decision_sheets import DecisionSheet, check_rows
from ppi_spark.curation.log_files import LOGGED, REPEAT, BadFileError, LogFile, LogFiles, as_logged
from ppi_spark.curation.new_decisions import new_rows
from ppi_spark.curation.verdicts import DECISIONS, Decisions
from ppi_spark.errors import ConflictError, InputError
from ppi_spark.storage import Location

_MOST_BAD_FILES_NAMED = 20
# How many saves a file can hold. A larger one would keep the save that writes it waiting.
_SPANS = 1, 10, 100, 1000, 10_000


class DecisionLog:
    def __init__(self, store: Location) -> None:
        self._files = LogFiles(store)
        self._known: dict[int, LogFile] = {}

    def read(self) -> Decisions:
        """Raises InputError if a file that it needs is lost or damaged."""
        return decisions_in(_rows(self._needed({})))

    def append(self, sheets: Sequence[DecisionSheet]) -> tuple[pa.Table, pa.Table]:
        """Record the rows that are new. Returns the LOGGED rows that were there before, and those added."""
        while True:
            files = self._needed(self._known)
            self._known = {file.number: file for file in files}
            number = files[-1].number + 1 if files else 1
            log, added = _rows(files), LOGGED.empty_table()
            for sheet in sorted(sheets, key=lambda sheet: sheet.saved_at):
                found = as_logged(new_rows(sheet, pa.concat_tables([log, added])), {"save": number})
                added = pa.concat_tables([added, found])
            if len(added) or any(file.version == 1 for file in files):
                try:
                    self._files.write(_next_file(files, number, added))
                except ConflictError:
                    continue  # Another curator took this number: read theirs, and take the next.
                self._files.note(number)
            elif self._files.noted() < number - 1:
                self._files.note(number - 1)
            return log, added

    def upgrade(self) -> None:
        """Protect a log of format 1, or one restored from a backup, as the next save would."""
        with suppress(BadFileError):  # `problems` reports it.
            self.append([])

    def problems(self, every_file: bool = False) -> list[str]:
        """Each lost or damaged file, with the remedy. `every_file` adds those that a later one repeats."""
        try:
            return [str(error) for _, error in sorted(self._survey(every_file)[1].items())]
        except InputError as error:
            return [str(error)]

    def verify(self) -> None:
        """Read every file, and raise InputError if any is lost or damaged."""
        if problems := self.problems(every_file=True):
            raise InputError("; ".join(problems))

    def repair(self) -> dict[Location, bool]:
        """Write each bad file again from the others. Returns whether each one's own save was recovered."""
        files, bad = self._survey(every_file=True)
        rows, recovered = _rows(files), {}
        for number in sorted(bad):
            location, first = self._files.location(number), number - _span(number) + 1
            if location.exists():
                (location.parent / f"{location.name}.damaged").write_bytes(location.read_bytes())
            own = rows.filter((pc.field("save") >= first) & (pc.field("save") <= number))
            self._files.write(LogFile(first, number, own), replace=True)
            recovered[location] = any(file.first <= number <= file.number for file in files)
        if recovered:
            self._files.note(max(*bad, self._files.last(), *self._files.listed()))
        self._known = {}
        return recovered

    def _needed(self, known: dict[int, LogFile]) -> list[LogFile]:
        """The files that hold each save once, oldest first. Those in `known` are not read again."""
        files, number = [], self._files.last()
        while number:
            files.append(known.get(number) or self._files.read(number))
            number = files[-1].first - 1
        return files[::-1]

    def _survey(self, every_file: bool) -> tuple[list[LogFile], dict[int, BadFileError]]:
        """The needed files and the bad ones. In place of a bad file come those that it repeated."""
        last = max([self._files.last(), *(self._files.listed() if every_file else [])])
        files, needed = [], last
        bad: dict[int, BadFileError] = {}
        for number in range(last, 0, -1):
            if not every_file and (number > needed or len(bad) == _MOST_BAD_FILES_NAMED):
                continue
            try:
                file = self._files.read(number)
            except BadFileError as error:
                bad[number] = error
                continue
            if number <= needed:
                files.append(file)
                needed = file.first - 1
        return files[::-1], bad


class Saver:
    """Saves for many threads at once. All that arrive during one write go together into the next."""

    def __init__(self, store: Location) -> None:
        self._log, self._writer = DecisionLog(store), ThreadPoolExecutor(1)
        self._waiting: SimpleQueue[tuple[pa.Table, Future[None]]] = SimpleQueue()

    def save(self, rows: pa.Table) -> None:
        """Return once these DECISIONS rows, each with its curator and time, are safe. A retry is harmless."""
        if rows["curator"].null_count or rows["decided_at"].null_count:
            raise InputError("a decision needs its curator and its time")
        check_rows(rows, lambda row: f"decision {row + 1}")
        saved: Future[None] = Future()
        self._waiting.put((rows.cast(DECISIONS), saved))
        self._writer.submit(self._write_waiting)
        saved.result()

    def _write_waiting(self) -> None:
        if not (waiting := [self._waiting.get() for _ in range(self._waiting.qsize())]):
            return
        try:
            together = pa.concat_tables(rows for rows, _ in waiting)
            self._log.append([DecisionSheet(together, datetime.now(UTC))])
        except Exception as error:
            for _, saved in waiting:
                saved.set_exception(error)
        else:
            for _, saved in waiting:
                saved.set_result(None)


def decisions_in(logged: pa.Table) -> Decisions:
    return Decisions(logged.select(DECISIONS.names).filter(pc.not_equal(logged["origin"], REPEAT)))


def _span(number: int) -> int:
    """How many saves a file holds: 1 for file 123, 10 for file 120, and 100 for file 100."""
    return max(span for span in _SPANS if number % span == 0)


def _next_file(files: list[LogFile], number: int, added: pa.Table) -> LogFile:
    """Files of format 1 have no checksum, so the first file after them repeats everything."""
    reach = 0 if any(file.version == 1 for file in files) else number - _span(number)
    repeated = [file for file in files if file.number > reach]
    first = repeated[0].first if repeated else number
    return LogFile(first, number, pa.concat_tables([_rows(repeated), added]))


def _rows(files: list[LogFile]) -> pa.Table:
    return pa.concat_tables([LOGGED.empty_table(), *(file.rows for file in files)])

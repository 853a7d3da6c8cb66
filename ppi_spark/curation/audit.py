"""Spot checks: a recorded random sample from below the threshold, from which recall is estimated."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from datetime import date

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Ids, Indices
from ppi_spark.curation.recall import Band
from ppi_spark.curation.sampling import Lineup, band_of, line_up
from ppi_spark.curation.verdicts import ACCEPT, CURATED, REJECT, Decisions
from ppi_spark.errors import ConflictError, InputError, StorageError
from ppi_spark.storage import Location
from ppi_spark.store.schemas import ARTICLES
from ppi_spark.store.snapshot import Snapshot

FORMAT_VERSION = 1
# The edges of the bands below the threshold, as shares of it; then of those above, as shares of the way to 1.
EDGES_BELOW = np.array([0, 1 / 16, 1 / 4, 1 / 2, 1])
EDGES_ABOVE = np.array([0, 1 / 4, 1 / 2, 3 / 4])
# Neyman allocation: a band's rate follows the deviation of its labels, about the square root of its score.
RATES = np.sqrt(EDGES_BELOW[1:])
# Filters that few articles pass must not send one draw through the whole store.
MOST_NEW_RECORDS = 200


@dataclass(frozen=True)
class Draw:
    """The whole sample as of one day. Each draw holds the one before, less the records that have gone."""

    model: str
    filters: str
    last_turn: float
    """Of the last record drawn. `sampling` explains turns."""
    band_sizes: list[int]
    record_ids: list[int]
    bands: list[int]
    wanted: list[bool]
    """Whether each passes the filters. The others are never offered, and count as not relevant."""

    @property
    def to_read(self) -> NDArray[np.int64]:
        return np.array(self.record_ids, np.int64)[np.array(self.wanted, bool)]


@dataclass(frozen=True)
class Audit:
    """The spot checks for the store's model under one set of filters. `filters` is their description."""

    snapshot: Snapshot
    filters: str
    passes: Callable[[pa.Table], Flags]

    def draw(self, size: int, decided: Ids, today: date) -> Draw:
        """Today's sample, in which `size` articles wait to be read. The first to ask records it for all."""
        file = self._folder / f"{today}-{self.snapshot.number:08}-{size:04}.json"
        if not file.exists():
            draw = self._extended(size, decided)
            try:
                file.write_bytes(
                    json.dumps({"format_version": FORMAT_VERSION, **asdict(draw)}).encode(), False
                )
            except ConflictError:
                pass
            except (OSError, StorageError):
                # The store is read-only or full. The order is fixed, so a later draw holds this one.
                return draw
        return _read_draw(file)

    def latest(self) -> Draw | None:
        files = self._folder.list()
        return _read_draw(files[-1]) if files else None

    def bands(self, draw: Draw, decisions: Decisions) -> list[Band]:
        """The sample's bands, then those above the threshold, where every article is counted."""
        threshold = self.snapshot.threshold
        verdicts = [decisions.with_verdict(verdict) for verdict in (CURATED, ACCEPT, REJECT)]

        def outcomes(record_ids: Ids) -> list[int]:
            answered = [int(np.isin(record_ids, own).sum()) for own in verdicts]
            return [*answered, len(record_ids) - sum(answered)]

        below = []
        for band, articles in enumerate(draw.band_sizes):
            sampled = np.array(draw.record_ids, np.int64)[np.array(draw.bands, int) == band]
            counts = outcomes(np.intersect1d(sampled, draw.to_read))
            below.append(Band(threshold * EDGES_BELOW[band], articles, len(sampled), *counts))
        edges = threshold + (1 - threshold) * EDGES_ABOVE
        totals = np.zeros((len(edges), 4), int)
        for record_ids, bands in self._above_threshold(edges):
            totals += [outcomes(record_ids[bands == band]) for band in range(len(edges))]
        above = zip(edges, totals.tolist(), strict=True)
        return below + [Band(edge, sum(counts), sum(counts), *counts) for edge, counts in above]

    @property
    def _folder(self) -> Location:
        filters = hashlib.sha256(self.filters.encode()).hexdigest()[:12]
        return self.snapshot.root / f"audit/{self.snapshot.scoring.fingerprint}-{filters}"

    def _above_threshold(self, edges: Floats) -> Iterator[tuple[NDArray[np.int64], Indices]]:
        for articles in self.snapshot.articles(min_score=self.snapshot.threshold):
            kept = articles.select(["record_id", "score"]).filter(self.passes(articles))
            yield kept["record_id"].to_numpy(), band_of(kept["score"].to_numpy(), edges)

    def _extended(self, size: int, decided: Ids) -> Draw:
        """The latest draw, with enough new records that `size` of them wait to be read."""
        before = self.latest()
        wanted = dict(zip(before.record_ids, before.wanted, strict=True)) if before else {}
        edges = self.snapshot.threshold * EDGES_BELOW
        lineup = line_up(self.snapshot, edges, RATES, len(wanted) + size + MOST_NEW_RECORDS, "spot checks")
        kept = int(np.searchsorted(lineup.turns, before.last_turn, "right")) if before else 0
        taken = self._how_many(lineup, kept, size, wanted, set(decided.tolist()))
        ids = lineup.record_ids[:taken].tolist()
        return Draw(
            self.snapshot.scoring.fingerprint,
            self.filters,
            float(lineup.turns[:taken].max(initial=0)),
            lineup.band_sizes.tolist(),
            ids,
            lineup.bands[:taken].tolist(),
            [wanted[record_id] for record_id in ids],
        )

    def _how_many(
        self, lineup: Lineup, kept: int, size: int, wanted: dict[int, bool], decided: set[int]
    ) -> int:
        """Take the first `kept` records, and more until `size` are undecided and pass the filters.

        Whether a record passes is looked up a few at a time, and added to `wanted`.
        """
        ids = lineup.record_ids.tolist()
        waiting = 0
        for place, record_id in enumerate(ids):
            if place >= kept and waiting >= size:
                return place
            if record_id not in wanted:
                ahead = [other for other in ids[place : max(place, kept) + 2 * size] if other not in wanted]
                articles = self.snapshot.lookup(ahead, ARTICLES.names)
                passing = self.passes(articles).tolist()
                wanted.update(zip(articles["record_id"].to_pylist(), passing, strict=True))
            waiting += wanted[record_id] and record_id not in decided
        return len(ids)


def _read_draw(file: Location) -> Draw:
    try:
        content = json.loads(file.read_bytes())
        if content.pop("format_version") != FORMAT_VERSION:
            raise InputError(f"{file} is not in format {FORMAT_VERSION}, which this release reads")
        return Draw(**content)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged: {error!r}") from None

"""Makes the night's list: relevant articles that no list or backlog has held, and those withdrawn since."""

import uuid
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Ids, among, distinct
from ppi_spark.formats.batching import joined
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.merging import with_column
from ppi_spark.formats.ranking import in_order
from ppi_spark.formats.works import LINK_COLUMNS, Works, links_of
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.digest import write_digest
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.files import write_parquet
from ppi_spark.store.manifest import BASELINE, Manifest, NightEntry
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import ARTICLES, DELETED, RETRACTED, STORED_INTERACTIONS, ledger_entries
from ppi_spark.store.snapshot import Night, Snapshot
from ppi_spark.triage.scoring import Triage

ANNOUNCED = "articles on the night's list"
ANNOUNCED_PAIRS = "pairs on the night's list"
SEEN_BEFORE = "relevant revisions left off: already on a list or in the backlog"
SAME_WORK = "relevant articles left off: their preprint or paper is on a list"

_LINKS = [*LINK_COLUMNS, "retracted"]


@dataclass(frozen=True)
class _History:
    """What one part knows of tonight's candidates, and of the articles announced before."""

    once_relevant: Ids
    announced_now: pa.Table


def announce(
    root: Location,
    manifest: Manifest,
    triage: Triage,
    known: KnownPairs | None,
    runner: Runner,
    tally: Tally,
) -> Manifest:
    """List what is new in the segments that no night has covered, whichever run ingested them."""
    own_model = None if triage.is_default else triage.scorer.fingerprint
    manifest = _reopened(manifest, own_model)
    snapshot = Snapshot(root, manifest)
    ledger = snapshot.ledger()
    news = [part for part in snapshot.parts if _is_news(part, manifest)]
    candidates = joined((part.articles(min_score=snapshot.threshold) for part in news), ARTICLES)

    history = _look_back(snapshot, candidates, ledger, runner)
    seen = among(_ids(candidates), distinct(_ids(ledger), history.once_relevant))
    fresh = candidates.filter(~seen)
    articles = in_order(_new_works(fresh, ledger, history.announced_now))
    pairs = joined((_of_articles(part.interactions(), articles) for part in news), STORED_INTERACTIONS)
    number = len(manifest.nights) + 1
    ledger, withdrawn = _updated_ledger(ledger, history.announced_now, articles, number)

    # Two runs may race for one number. Each writes a folder of its own, and the commit picks one.
    folder = f"{manifest.data_folder}/nights/{number:05}-{uuid.uuid4().hex[:8]}"
    entry = NightEntry(number, date.today().isoformat(), folder, len(articles), len(withdrawn), own_model)
    night = Night.at(root, entry)
    files = night.articles, night.interactions, night.withdrawn, night.ledger
    for table, file in zip((articles, pairs, withdrawn, ledger), files, strict=True):
        write_parquet([table], table.schema, file)
    write_digest(
        articles,
        night.digest,
        title=f"Night {number}, {night.date}",
        model=triage.fast,
        interactions=pairs,
        store=root,
        notices=_notices(withdrawn, number),
        known=known,
    )

    tally.update({ANNOUNCED: len(articles), ANNOUNCED_PAIRS: len(pairs), SEEN_BEFORE: int(seen.sum())})
    tally[SAME_WORK] += len(fresh) - len(articles)
    tally.update(f"announced articles since {reason}" for reason in withdrawn["reason"].to_pylist())
    segments = [replace(segment, listed=segment.listed or number) for segment in manifest.segments]
    return replace(manifest, segments=segments, nights=[*manifest.nights, entry])


def _reopened(manifest: Manifest, own_model: str | None) -> Manifest:
    """Nights that fell back to the default model, between two with the user's own, count as missed.

    Otherwise a forgotten `--model` would keep those nights' articles off every list.
    """
    last = next((night for night in reversed(manifest.nights) if night.own_model), None)
    if not last or last.own_model != own_model:
        return manifest
    return manifest.with_segments([replace(s, listed=0) for s in manifest.segments if s.listed > last.number])


def _is_news(part: Part, manifest: Manifest) -> bool:
    """The first load and every baseline go to the backlog."""
    return bool(manifest.nights) and not part.segment.listed and part.segment.source.folder != BASELINE


def _look_back(snapshot: Snapshot, candidates: pa.Table, ledger: pa.Table, runner: Runner) -> _History:
    histories = []
    if len(candidates) or len(ledger):
        task = partial(_history, snapshot.threshold, runner.share((distinct(_ids(candidates)), _ids(ledger))))
        items = [(part, _is_news(part, snapshot.manifest)) for part in snapshot.parts]
        histories = runner.map(task, items, "Checking earlier lists")
    return _History(
        np.concatenate([np.empty(0, np.int64), *(history.once_relevant for history in histories)]),
        joined((history.announced_now for history in histories), ARTICLES).select(_LINKS),
    )


def _history(threshold: float, ids: Shared[tuple[Ids, Ids]], item: tuple[Part, bool]) -> _History:
    (part, is_news), (candidates, announced) = item, ids.value
    # Superseded records count too: they are how a mere revision is known.
    relevant = candidates[:0] if is_news else _ids(part.shortlist(["record_id"], threshold))
    return _History(relevant[among(relevant, candidates)], part.lookup(announced, _LINKS))


def _new_works(fresh: pa.Table, ledger: pa.Table, announced_now: pa.Table) -> pa.Table:
    """One record of each work that no list has held."""
    works = Works(pa.concat_tables([links_of(fresh), links_of(announced_now)]))
    unlisted = fresh.filter(~works.among(_ids(fresh), _ids(ledger)))
    return unlisted.take(works.one_of_each(_ids(unlisted)))


def _updated_ledger(
    ledger: pa.Table, now: pa.Table, articles: pa.Table, night: int
) -> tuple[pa.Table, pa.Table]:
    """The ledger with tonight's articles and states, and the rows whose withdrawal is news."""
    ids = _ids(ledger)
    retracted = np.isin(ids, _ids(now.filter(now["retracted"])))
    reason = np.where(retracted, RETRACTED, np.where(among(ids, distinct(_ids(now))), "", DELETED))
    changed = (reason != "") & (reason != np.asarray(ledger["reason"].fill_null("")))
    ledger = with_column(ledger, "reason", pa.array(reason, pa.string(), mask=reason == ""))
    return pa.concat_tables([ledger, ledger_entries(articles, night)]), ledger.filter(changed)


def _notices(withdrawn: pa.Table, night: int) -> list[str]:
    if night == 1:
        return ["The first load went to the backlog. `ppi-spark queue` shows it."]
    return [
        f"PMID {row['pmid'] or row['record_id']}, listed on night {row['night']}, has been {row['reason']}."
        for row in withdrawn.to_pylist()
    ]


def _ids(table: pa.Table) -> Ids:
    return table["record_id"].to_numpy()


def _of_articles(table: pa.Table, articles: pa.Table) -> pa.Table:
    return table.filter(np.isin(_ids(table), _ids(articles)))

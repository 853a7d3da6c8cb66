"""Gives each claim about a watched gene one night, which never changes, so that it is reported once.

A claim is one work's stance on one pair. The log goes by what it has seen, and not by the files that arrived,
so a revision, a new model, a new baseline or a failed night can neither repeat a claim nor hide one.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ppi_spark import engine
from ppi_spark.arrays import Flags, Ids, distinct
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.works import LINK_COLUMNS, Works, links_of
from ppi_spark.pairs.network import in_node_order
from ppi_spark.storage import Location
from ppi_spark.store.files import open_parquet, write_parquet
from ppi_spark.store.manifest import BASELINE
from ppi_spark.store.part import Rows
from ppi_spark.store.snapshot import Snapshot

FOLDER = "watch"
BACKLOG = 0
"""In place of a night, for what came with the first load or with a baseline."""

SEEN = pa.schema(
    [
        ("evidence_id", pa.string()),
        *((name, pa.int64()) for name in (*LINK_COLUMNS, "a_node", "b_node")),
        ("negated", pa.bool_()),
        ("speculated", pa.bool_()),
        ("night", pa.int32()),
    ]
)

_ARRIVALS = pa.schema([("record_id", pa.int64()), ("night", pa.int32())])
_CLAIM = "work, a_node, b_node, negated, speculated"

# New gene files change a claim's nodes, and a revision changes its sentence. Either one that stays finds it.
_NIGHTS = f"""
    with by_claim as (select {_CLAIM}, min(night) as night from seen group by all),
    by_sentence as (select evidence_id, min(night) as night from seen group by all),
    dated as (
        select pairs.*, coalesce(
            min(least(by_claim.night, by_sentence.night)) over claim,
            min(greatest(arrivals.night, earliest)) over claim
        ) as night
        from pairs
        left join by_claim using ({_CLAIM})
        left join by_sentence using (evidence_id)
        left join arrivals using (record_id)
        window claim as (partition by {_CLAIM})
    ), edges as (
        select a_node, b_node, min(night) as first_night
        from (from seen union all by name from dated where not retracted)
        where not (negated or speculated)
        group by all
    )
    select night, first_night from dated left join edges using (a_node, b_node) order by place
"""


@dataclass(frozen=True)
class WatchLog:
    """What the nights up to `night` have seen of the genes in the watched `lists`."""

    snapshot: Snapshot
    night: int | None = None
    lists: Sequence[Sequence[str]] = ()
    seen: pa.Table = field(default_factory=SEEN.empty_table)

    @classmethod
    def read(cls, snapshot: Snapshot) -> "WatchLog":
        if not (file := cls(snapshot)._file).exists():
            return cls(snapshot)
        try:
            with open_parquet(file) as parquet:
                return cls(
                    snapshot, **json.loads(parquet.schema_arrow.metadata[b"watch"]), seen=parquet.read()
                )
        except InputError as error:
            raise InputError(f"{error}, or delete it to start the watch afresh") from None

    def dated(self, pairs: pa.Table, watched: Flags) -> pa.Table:
        """The pairs in node order, with their claim's `night` and the `first_night` that stated their edge.

        An unseen claim belongs to the night that brought its article. But if its gene was `watched`, no night
        in the log had it, so it belongs to a later one.
        """
        pairs, seen = in_node_order(pairs), self.seen
        works = Works(pa.concat_tables([links_of(pairs), links_of(seen)]))
        keys = pairs.select([*SEEN.names[:-1], "retracted"])
        more = {
            "work": works.of(pairs["record_id"].to_numpy()),
            "earliest": np.where(watched, (self.night or 0) + 1, BACKLOG).astype(np.int32),
            "place": np.arange(len(pairs)),
        }
        unseen = keys.join(seen.select(["evidence_id"]), "evidence_id", join_type="left anti")
        nights = engine.query(
            _NIGHTS,
            pairs=pa.table(dict(zip(keys.column_names, keys.columns, strict=True)) | more),
            seen=seen.append_column("work", pa.array(works.of(seen["record_id"].to_numpy()))),
            arrivals=self._arrivals(distinct(unseen["record_id"])),
        )
        return pairs.append_column("night", nights["night"]).append_column(
            "first_night", nights["first_night"]
        )

    def write(self, dated: Iterable[pa.Table], lists: Iterable[Sequence[str]]) -> None:
        """Bring the log up to the store's last night, with the `dated` pairs of these lists."""
        night = len(self.snapshot.nights)
        standing = (
            pairs.filter((pairs["night"].to_numpy() <= night) & ~pairs["retracted"].to_numpy())
            for pairs in dated
        )
        rows = pa.concat_tables([self.seen, *(pairs.select(SEEN.names).cast(SEEN) for pairs in standing)])
        schema = SEEN.with_metadata({"watch": json.dumps({"night": night, "lists": [*lists]})})
        write_parquet(
            [engine.query("select distinct * from rows order by all", rows=rows)], schema, self._file
        )

    @property
    def _file(self) -> Location:
        return self.snapshot.root / FOLDER / "seen.parquet"

    def _arrivals(self, record_ids: Ids) -> pa.Table:
        """The night whose list held each article, or else that which brought its first revision."""
        snapshot, found = self.snapshot, []
        for segment in snapshot.manifest.segments:
            is_backlog = segment.listed == 1 or (segment.listed and segment.source.folder == BASELINE)
            night = BACKLOG if is_backlog else segment.listed or len(snapshot.nights) + 1
            rows = Rows(record_ids=record_ids, superseded_too=True)
            ids = snapshot.part(segment).read("documents", ["record_id"], rows)["record_id"]
            found.append(pa.table([ids, np.full(len(ids), night, np.int32)], _ARRIVALS))
        return engine.query(
            "select record_id, coalesce(min(announced.night), min(found.night)) as night "
            "from found left join announced using (record_id) group by all",
            found=joined(found, _ARRIVALS),
            announced=snapshot.announced(),
        )

"""The manifest: everything that one commit of a store holds. Paths in it are relative to the store."""

import hashlib
import json
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from ppi_spark.arrays import Ids

FORMAT_VERSION = 2

BASELINE, UPDATE = "baseline", "updatefiles"
UNSCORED = "unscored"
SHIPPED = "shipped"
"""In place of a model's folder: the model that comes with this release."""
ROW_BITS = 17
"""The low bits of a revision id, which hold its row in the segment."""


@dataclass(frozen=True)
class SourceFile:
    """A file that was ingested. `year` and `number` are those in the name of one of NLM's."""

    name: str
    year: int | None = None
    number: int | None = None
    folder: str | None = None  # BASELINE or UPDATE, if it came from a folder of that name
    stamp: str = ""  # Changes with its size or its time of last change, which spares a second reading
    md5: str = ""
    encoding: str | None = None  # If the user named one


@dataclass(frozen=True)
class DataFile:
    """A Parquet file, and the fingerprint of the models that computed it."""

    path: str
    fingerprint: str


@dataclass(frozen=True)
class Segment:
    """The records and deletions of one source file or of a piece of a huge one, or some full texts."""

    name: str
    source: SourceFile
    rows: int
    records: int  # The rows that are not deletions
    id_quantiles: list[int]  # From the lowest record id to the highest
    size: int = 0  # The bytes that its rows take in memory
    current: int = 0  # The rows that are not superseded
    files: dict[str, DataFile] = field(default_factory=dict)  # By kind
    listed: int = 0  # The night whose list, or backlog, covered it, if one has
    asked: str | None = None  # Stands for the model whose relevant articles were sought, and PMC's mirror
    unjoined: bool = False  # Its full texts have no other record in the store, so their own serve

    @property
    def first_revision(self) -> int:
        return first_revision(self.name)

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files.values()]

    def has(self, kind: str, fingerprint: str) -> bool:
        return kind in self.files and self.files[kind].fingerprint == fingerprint

    def in_range(self, record_ids: Ids) -> Ids:
        """Those of the ids that it may hold."""
        if not self.rows:
            return record_ids[:0]
        return record_ids[(self.id_quantiles[0] <= record_ids) & (record_ids <= self.id_quantiles[-1])]

    def may_hold(self, lowest: int, highest: int) -> bool:
        return self.rows > 0 and self.id_quantiles[0] <= highest and lowest <= self.id_quantiles[-1]


def first_revision(segment_name: str) -> int:
    """It follows from the name alone, so tasks need no counter, and every run gives the same ids."""
    digest = hashlib.blake2b(segment_name.encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> (ROW_BITS + 1) << ROW_BITS


@dataclass(frozen=True)
class Settings:
    """How a store is run. Models and gene files are the store's own copies, under `inputs/`."""

    model: str | None = None
    encoder: str | None = None  # Set if articles are reranked
    pair_model: str | None = None
    genes: list[str] = field(default_factory=list)
    taxon: int | None = None
    every_article: bool = False
    known: list[str] = field(default_factory=list)  # Not copied: a database's newer release should count
    full_text: bool = False
    full_text_from: str | None = None  # A mirror of PMC's bucket


@dataclass(frozen=True)
class Scoring:
    """The model that the store's scores come from."""

    fingerprint: str
    threshold: float


@dataclass(frozen=True)
class Extraction:
    """What the store's pairs come from. `scoring` chose the articles, or is None where all were searched."""

    extractor: str
    scoring: str | None
    min_score: float  # Of the articles that were searched

    @property
    def fingerprint(self) -> str:
        return f"{self.extractor}-{self.scoring}-{self.min_score:.4f}" if self.scoring else self.extractor


@dataclass(frozen=True)
class NightEntry:
    """One published list."""

    number: int
    date: str
    folder: str
    articles: int
    withdrawn: int


@dataclass(frozen=True)
class Manifest:
    """Steps take one and return a changed copy; nothing shows until it is committed."""

    number: int = 0
    epoch: int = 0  # Raised by a vacuum or a repair. Files of an earlier epoch are never written or reused.
    segments: list[Segment] = field(default_factory=list)  # In the order in which they apply
    staged: list[Segment] = field(default_factory=list)  # A new baseline that is not yet complete
    retired: list[Segment] = field(default_factory=list)  # The old baseline, until a night has compared them
    texts: list[Segment] = field(default_factory=list)  # Full texts, in the order in which they apply
    superseded: str | None = None
    covered: str | None = None
    retracted: list[int] = field(default_factory=list)  # According to PMC, which may know before MEDLINE
    inventory: str | None = None  # The last of PMC's inventories that the full texts were compared with
    lost_texts: list[str] = field(default_factory=list)  # Users' files that must be ingested again
    settings: Settings = field(default_factory=Settings)
    scoring: Scoring | None = None
    extraction: Extraction | None = None
    nights: list[NightEntry] = field(default_factory=list)
    announced: str | None = None
    behind: bool = False  # Since the last list, a run had to leave some of its source's files unread
    last_arrival: str | None = None  # The date of the last new file
    complete_year: int | None = None  # The baseline of which the user said that it is complete

    @property
    def all_segments(self) -> list[Segment]:
        """Those that come from source files of articles."""
        return self.segments + self.staged

    @property
    def article_segments(self) -> list[Segment]:
        """Those that make up the table of articles."""
        return self.segments + [segment for segment in self.texts if segment.unjoined and segment.current]

    @property
    def data_folder(self) -> str:
        return f"data/{self.epoch}"

    @property
    def data_paths(self) -> list[str]:
        """The files under `data/` that readers need."""
        paths = [path for segment in self.all_segments + self.texts for path in segment.paths]
        return paths + [path for path in (self.superseded, self.covered, self.announced) if path]

    @property
    def year(self) -> int | None:
        """The year of the baseline that the store shows."""
        return next((segment.source.year for segment in self.segments if segment.source.year), None)

    @property
    def has_updates(self) -> bool:
        return any(segment.source.folder == UPDATE for segment in self.segments)

    def count_current(self) -> int:
        return sum(segment.current for segment in self.article_segments)

    def with_segments(self, changed: list[Segment]) -> "Manifest":
        """Swap in new states of some segments."""
        by_name = {segment.name: segment for segment in changed}
        segments, texts = ([by_name.get(s.name, s) for s in own] for own in (self.segments, self.texts))
        return replace(self, segments=segments, texts=texts)

    def to_json(self) -> bytes:
        plain = {"format_version": FORMAT_VERSION, **vars(self)}
        return json.dumps(plain | {"crc32": checksum(plain)}, default=vars).encode()

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Manifest":
        segments: dict[str, Any] = {
            name: [*map(segment_from_plain, plain[name])]
            for name in ("segments", "staged", "retired", "texts")
        }
        parts: dict[str, Any] = {
            "settings": Settings(**plain["settings"]),
            "scoring": plain["scoring"] and Scoring(**plain["scoring"]),
            "extraction": plain["extraction"] and Extraction(**plain["extraction"]),
            "nights": [NightEntry(**night) for night in plain["nights"]],
        }
        values = plain | parts | segments
        return cls(**{name: values[name] for name in values if name != "format_version"})


def checksum(plain: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(plain, default=vars).encode())


def segment_from_plain(plain: dict[str, Any]) -> Segment:
    files = {kind: DataFile(**file) for kind, file in plain["files"].items()}
    return Segment(**{**plain, "files": files, "source": SourceFile(**plain["source"])})

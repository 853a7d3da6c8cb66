"""Follows a store from commit to commit, and keeps loaded what its pages need."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.models import ModelOptions, Models
from ppi_spark.server.pair_index import PairIndex
from ppi_spark.storage import Location
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.store import Store
from ppi_spark.triage.model import TriageModel

# How long a gene question waits for a new commit's pairs, before it takes those of the last.
PATIENCE_SECONDS = 0.5


@dataclass(frozen=True)
class Loaded:
    """The store's models, each loaded on its first use. Commits that leave them alone share one."""

    models: Models

    @cached_property
    def triage(self) -> TriageModel:
        snapshot = self.models.snapshot
        return TriageModel.load(snapshot.triage_model if snapshot and snapshot.manifest.scoring else None)

    @cached_property
    def known(self) -> KnownPairs | None:
        files = self.models.known_files
        return KnownPairs.load(files, self.models.genes, Tally()) if files else None


class LiveStore:
    def __init__(self, root: Location, options: ModelOptions) -> None:
        self.root, self._options = root, options
        self._lock, self._builder = Lock(), ThreadPoolExecutor(1)
        self._last_file: list[Location] | None = None
        self._loaded_for: object = None
        self._ready: PairIndex | None = None
        self._building: Future[None] = Future()
        self.current()

    def current(self) -> tuple[Snapshot, Loaded]:
        """The last commit. A new one also starts the building of its index."""
        store = Store(self.root)
        with self._lock:
            if (last := store.manifest_files()[-1:]) != self._last_file:
                self._snapshot = store.snapshot()
                self._last_file = last
                self._building = self._builder.submit(self._build, self._snapshot)
            models = Models(self._options, self._snapshot)
            # A database's new release takes the place of the old under the same name.
            state = self._snapshot.manifest.settings, [file.info() for file in models.known_files]
            if state != self._loaded_for:
                self._loaded, self._loaded_for = Loaded(models), state
            return self._snapshot, self._loaded

    def index(self) -> PairIndex | None:
        """That of the last commit or, while that is being built, of the one before.

        None if the store's pairs are incomplete or cannot be read. Questions then go to its files.
        """
        wait([self._building], PATIENCE_SECONDS if self._ready else None)
        return self._ready

    def _build(self, snapshot: Snapshot) -> None:
        if snapshot is not self._snapshot:
            return
        index = None
        try:
            if snapshot.has("mention_counts") and snapshot.has("interactions"):
                index = PairIndex(snapshot)
        finally:
            self._ready = index

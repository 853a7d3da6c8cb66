"""The nightly run: download, repair, ingest, score, extract and list, under one commit."""

from dataclasses import dataclass, replace
from functools import partial

from ppi_spark.errors import DamagedError
from ppi_spark.formats.writing import write_tables
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.announce import announce
from ppi_spark.pipeline.extract import PairSources, extract_store
from ppi_spark.pipeline.ingest import Ingested, ingest
from ppi_spark.pipeline.mirror import Mirror, clear_downloads
from ppi_spark.pipeline.repair import damaged_files, due_for_check, repair
from ppi_spark.pipeline.score import score_store
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.files import read_parquet
from ppi_spark.store.manifest import Manifest
from ppi_spark.store.runs import Run
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.sources import Plan
from ppi_spark.triage.scoring import Triage

# One process gets through this many of NLM's files before Spark has made up for its start.
FEW_FILES = 4


@dataclass(frozen=True)
class Nightly:
    """What a night is to do. With `verify`, it reads every file of the store and not just a few."""

    mirror: Mirror
    triage: Triage
    pairs: PairSources
    known_files: list[Location]
    baseline_complete: bool = False
    verify: bool = False

    def perform(self, run: Run, runner: Runner) -> Exception | None:
        """Commit all that can be done, and return what stopped the rest.

        A night whose new files fail publishes no list. What it stored is on the next list.
        """
        try:
            return self._perform_from(run.before, run, runner)
        except DamagedError:
            # The file may be one that a killed run left and no commit names, so nothing may be reused.
            run.tally.clear()
            afresh = replace(run.before, epoch=run.before.epoch + 1)
            return replace(self, verify=True)._perform_from(afresh, run, runner)

    def _perform_from(self, manifest: Manifest, run: Run, runner: Runner) -> Exception | None:
        root, tally = run.store.location, run.tally
        with run.step("find and download"):
            plan = self.mirror.new_files(root, manifest, tally)
        if self._is_ordinary(root, manifest, plan):
            runner = runner.for_small_job()
        with run.step("check"):
            repaired = self._repair(manifest, plan, run, runner)
        with run.step("ingest"):
            ingested = ingest(root, repaired.manifest, plan, runner, tally, self.baseline_complete)
        draft = ingested.manifest
        if not draft.segments:
            return ingested.failure
        with run.step("score"):
            draft = score_store(root, draft, self.triage, runner, tally)
        with run.step("extract"):
            draft = extract_store(root, draft, self.pairs, runner, tally)
        if not ingested.failure and not all(segment.listed for segment in draft.segments):
            with run.step("list"):
                files, genes = self.known_files, self.pairs.extractor.genes
                known = KnownPairs.load(files, genes, tally) if files else None
                draft = announce(root, draft, self.triage, known, runner, tally)
        run.commit(draft)
        clear_downloads(root, draft)
        return ingested.failure or repaired.failure

    def _is_ordinary(self, root: Location, manifest: Manifest, plan: Plan) -> bool:
        """Whether the night is just a few files for the fast models, on a disk, with no old work to redo."""
        if not (root.is_local and manifest.scoring) or manifest.staged or self.verify:
            return False
        fingerprint = self.triage.fast.fingerprint
        if not manifest.scoring.fingerprint == self.triage.scorer.fingerprint == fingerprint:
            return False
        tonight = Snapshot(root, replace(manifest, extraction=self.pairs.extraction(fingerprint)))
        behind = sum(not (part.is_scored and part.is_extracted) for part in tonight.parts)
        return behind + len(plan.offers) <= FEW_FILES

    def _repair(self, manifest: Manifest, plan: Plan, run: Run, runner: Runner) -> Ingested:
        root = run.store.location
        snapshot = Snapshot(root, manifest)
        due = manifest.all_segments if self.verify else due_for_check(manifest) if plan.offers else []
        damaged = snapshot.missing_files() | damaged_files(root, due, runner)
        lost = snapshot.lost_lists() if self.verify else []
        run.tally.update(f"past list lost; only a backup can restore it: {file}" for file in lost)
        return repair(root, manifest, damaged, partial(self.mirror.files_named, root), runner, run.tally)


def deliver(snapshot: Snapshot, folder: Location) -> list[Location]:
    """Copy out each list that the folder lacks, and return the new digests.

    This makes up for a run that was killed after its commit. The digest comes last, and marks a whole list.
    """
    present, delivered = set(folder.list()), []
    for night in reversed(snapshot.nights):  # So a lost old list does not hold back the new one.
        # The tag tells apart the lists of two stores, or of a store that was built again.
        tag = night.digest.parent.name.rpartition("-")[2]
        stem = f"night-{night.number:05}-{night.date}-{tag}"
        digest = folder / f"{stem}.html"
        if digest in present:
            continue
        for file in (night.articles, night.interactions, night.withdrawn):
            table = read_parquet(file)
            write_tables([table], table.schema, folder / f"{stem}-{file.name.removesuffix('.parquet')}.csv")
        digest.write_bytes(night.digest.read_bytes())
        delivered.append(digest)
    return delivered[::-1]

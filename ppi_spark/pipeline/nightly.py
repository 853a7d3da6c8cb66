"""The nightly run: download, repair, ingest, score, fetch full texts, extract and list, under one commit."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ppi_spark.errors import DamagedError
from ppi_spark.formats.documents import Tally
from ppi_spark.pairs.known import KnownPairs
from ppi_spark.pipeline.announce import Lists, undelivered
from ppi_spark.pipeline.extract import extract_store, extraction_for
from ppi_spark.pipeline.health import full_text_notes, source_notes
from ppi_spark.pipeline.ingest import ingest
from ppi_spark.pipeline.mirror import Mirror, clear_downloads
from ppi_spark.pipeline.models import Models
from ppi_spark.pipeline.repair import damaged_files, due_for_check, repair, unrepaired
from ppi_spark.pipeline.score import RevisionScorer, score_store
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.manifest import Manifest
from ppi_spark.store.runs import Run
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.store.sources import Plan

if TYPE_CHECKING:
    from ppi_spark.pipeline.full_text.fetching import Fetching

# One process gets through this many of NLM's files before Spark has made up for its start.
FEW_FILES = 4


@dataclass(frozen=True)
class Nightly:
    """What a night is to do. With `verify`, it reads every file of the store and not just a few."""

    mirror: Mirror
    models: Models
    baseline_complete: bool = False
    verify: bool = False
    lists: Location | None = None  # The folder that the lists will be copied to
    fetching: "Fetching | None" = None  # Of full texts

    def perform(self, run: Run, runner: Runner) -> Exception | None:
        """Commit all that can be done, and return what stopped the rest.

        A night whose new files fail publishes no list. What it stored is on the next list.
        """
        with run.step("load models"):  # A wrong path should stop the run before the long work.
            _ = self.models.known_files, self.models.triage, self.models.extractor
        try:
            return self._perform_from(run.before, run, runner)
        except DamagedError:
            # The file may be one that a killed run left and no commit names, so nothing may be reused.
            run.tally.clear()
            afresh = replace(run.before, epoch=run.before.epoch + 1)
            return replace(self, verify=True)._perform_from(afresh, run, runner)

    def _perform_from(self, draft: Manifest, run: Run, runner: Runner) -> Exception | None:
        root, tally, models = run.store.location, run.tally, self.models
        with run.step("find and download"):
            plan = self.mirror.new_files(root, draft, tally)
            run.notes |= source_notes(run.store, plan)
        if self._is_ordinary(Snapshot(root, draft), plan):
            runner = runner.for_small_job()
        with run.step("check"):
            due = draft.data_paths if self.verify else due_for_check(draft) if plan.offers else []
            damaged = Snapshot(root, draft).missing_files() | damaged_files(root, due, runner)
            draft = repair(root, draft, damaged, partial(self.mirror.files_named, root), runner, tally)
        with run.step("ingest"):
            scores = RevisionScorer(models.triage.scorer)
            ingested = ingest(root, draft, plan, runner, tally, self.baseline_complete, scores)
        draft, failure = ingested.manifest, ingested.failure
        if not draft.article_segments:
            return failure
        try:
            with run.step("score"):
                draft = score_store(root, models.remember_known(draft), models, runner, tally)
            draft = self._with_full_texts(draft, run, runner)
            with run.step("extract"):
                draft = extract_store(root, draft, models, runner, tally)
            with run.step("list"):
                draft = self._list(Snapshot(root, draft), not failure, runner, tally)
        except DamagedError as error:
            raise (self.verify and unrepaired(root, draft, damaged)) or error from None
        run.commit(replace(draft, behind=True) if plan.waiting or plan.trouble else draft)
        clear_downloads(root, draft)
        return failure or unrepaired(root, draft, damaged)

    def _with_full_texts(self, draft: Manifest, run: Run, runner: Runner) -> Manifest:
        """Trouble with PMC is noted, and stops nothing."""
        if not self.fetching:
            return replace(draft, settings=replace(draft.settings, full_text=False))
        with run.step("full text"):
            draft, trouble = self.fetching.perform(run.store.location, draft, runner, run.tally)
            run.notes |= full_text_notes(run.store, trouble)
            # An unfinished run may have left texts that another model had scored.
            return score_store(run.store.location, draft, self.models, runner, run.tally)

    def _list(self, snapshot: Snapshot, may_announce: bool, runner: Runner, tally: Tally) -> Manifest:
        to_deliver = undelivered(snapshot, self.lists) if self.lists else []
        lost = snapshot.lost_lists(snapshot.nights if self.verify else to_deliver)
        is_due = may_announce and not all(segment.listed for segment in snapshot.manifest.article_segments)
        if not (lost or is_due):
            return snapshot.manifest
        files = self.models.known_files
        known = KnownPairs.load(files, self.models.genes, tally) if files else None
        lists = Lists(snapshot, self.models.triage.fast, self.models.extractor, known, tally)
        if lost:
            lists = replace(lists, snapshot=Snapshot(snapshot.root, lists.make_again(lost)))
        return lists.announce(runner) if is_due else lists.snapshot.manifest

    def _is_ordinary(self, snapshot: Snapshot, plan: Plan) -> bool:
        """Whether the night is just a few files for the fast models, on a disk, with no old work to redo."""
        manifest, triage = snapshot.manifest, self.models.triage
        if not (snapshot.root.is_local and manifest.scoring) or manifest.staged or self.verify:
            return False
        if not manifest.scoring.fingerprint == triage.scorer.fingerprint == triage.fast.fingerprint:
            return False
        tonight = Snapshot(snapshot.root, replace(manifest, extraction=extraction_for(snapshot, self.models)))
        behind = sum(not (part.is_scored and part.is_extracted) for part in tonight.every_part)
        unasked = len(self.fetching.unasked(manifest)) if self.fetching else 0
        return max(behind, unasked) + len(plan.offers) <= FEW_FILES

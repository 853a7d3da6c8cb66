"""Saves the open-access text of fetched articles in a folder, as PMC's own JATS files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ppi_spark.errors import DownloadError, InputError
from ppi_spark.formats.documents import Tally
from ppi_spark.pipeline.full_text.bucket import Bucket, Source, Version, md5_of, pmc_id
from ppi_spark.progress import track
from ppi_spark.storage import Location

if TYPE_CHECKING:
    from ppi_spark.triage.model import TriageModel

SAVED = "full texts saved"
KEPT = "full texts that the folder had already"
NO_PMCID = "articles with no PMC id"
NOT_OPEN = "articles whose text PMC does not offer"
NOT_RELEVANT = "full texts not sought: triage ranks the article low (--all takes them too)"
RETRACTED = "full texts not saved: PMC marks them as retracted"


def folder_beside(out: Location) -> Location:
    """`hits.xml.gz` gives `hits-full-text`."""
    return out.parent / f"{out.name.removesuffix('.gz').rpartition('.')[0]}-full-text"


@dataclass(frozen=True)
class Saving:
    """With a `model`, only the articles that it finds relevant."""

    source: Source
    folder: Location
    model: "TriageModel | None"
    tally: Tally

    def perform(self, documents: Iterable[pa.Table]) -> None:
        """A file that is there with the right sum is not fetched again. An outdated one is deleted."""
        wanted, failures, earlier = list(self._wanted(documents)), [], defaultdict(list)
        for file in self.folder.list():
            if file.suffix == ".xml":
                earlier[file.name.partition(".")[0]].append(file)
        with self.source.open() as bucket:
            if wanted:
                bucket.require_reachable()
            outcomes = bucket.each(partial(self._save, bucket, earlier), wanted)
            for outcome in track(outcomes, "Fetching full texts", len(wanted)):
                if isinstance(outcome, DownloadError):
                    failures.append(outcome)
                else:
                    self.tally[outcome] += 1
        if failures:
            raise DownloadError(f"{len(failures):,} failed, the first because {failures[0]}")

    def _wanted(self, documents: Iterable[pa.Table]) -> Iterator[dict[str, Any]]:
        for table in documents:
            rows = [
                row | {"pmc": pmc_id(row["pmc"])}
                for row in table.select(["pmid", "pmc", "retracted"]).to_pylist()
            ]
            scores = self.model.score(table) if self.model and rows else None
            for at, row in enumerate(rows):
                if self.model and scores is not None and scores[at] < self.model.threshold:
                    self.tally[NOT_RELEVANT] += 1
                elif row["pmc"]:
                    yield row
                else:
                    self.tally[NO_PMCID] += 1

    def _save(self, bucket: Bucket, earlier: dict[str, list[Location]], article: dict[str, Any]) -> str:
        version, files = bucket.latest(article["pmc"]), earlier.get(article["pmc"], [])
        try:
            outcome = self._outcome(bucket, version, article, files)
        except InputError as error:
            outcome = f"full text refused: {error}"
        for file in files:
            if not (version and outcome in (SAVED, KEPT) and file.name == f"{version.name}.xml"):
                file.delete()
        return outcome

    def _outcome(
        self, bucket: Bucket, version: Version | None, article: dict[str, Any], files: list[Location]
    ) -> str:
        if not (version and version.has_xml):
            return NOT_OPEN
        version.require_pmid(article["pmid"])
        # The JATS does not say so, and its pairs would pass for sound ones.
        if version.retracted and not article["retracted"]:
            return RETRACTED
        file = self.folder / f"{version.name}.xml"
        if file in files and md5_of(file.read_bytes()) == version.xml_md5:
            return KEPT
        content = bucket.xml(version)
        version.article(content)  # One file that cannot be read would stop a command on the folder.
        file.write_bytes(content)
        return SAVED

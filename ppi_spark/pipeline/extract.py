"""The extract step, for a store and for files, through one function."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.formats.interactions import KEYED_INTERACTIONS, with_article_columns
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs.extractor import Extractor
from ppi_spark.spark.runner import Runner, Shared
from ppi_spark.storage import Location
from ppi_spark.store.bundles import Bundle, bundles, shifted
from ppi_spark.store.files import once, read_parquet, write_parquet
from ppi_spark.store.manifest import Extraction, Manifest, Result, Scoring
from ppi_spark.store.part import Part
from ppi_spark.store.schemas import ARTICLE_FACTS, ROW, STORED_INTERACTIONS, with_row
from ppi_spark.store.snapshot import Snapshot

SEARCHED = "records searched for pairs"
PAIRS = "pairs found"
EXTRACTED_AGAIN = "files searched again, because the models or genes are not those of the last run"


@dataclass(frozen=True)
class PairSources:
    """The files from which an extractor is made, and whether it reads irrelevant articles too."""

    model: Location | None
    genes: list[Location]
    taxon: int | None
    every_article: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """For the run record."""
        return {"pair_model": self.model, "genes": self.genes, "taxon": self.taxon, "all": self.every_article}

    def with_genes_of(self, manifest: Manifest) -> "PairSources":
        """A store keeps its gene files until others are named, so a forgotten option strips no ids."""
        if self.genes or not (used := manifest.extraction):
            return self
        genes = [Location(file) for file in used.genes]
        if missing := [file for file in genes if not file.exists()]:
            raise InputError(f"the store's gene file {missing[0]} is gone; name its new place with --genes")
        return replace(self, genes=genes, taxon=self.taxon or used.taxon)

    def extraction(self, scoring: str | None) -> Extraction:
        """What a manifest says of these sources, in a store whose scores have that fingerprint."""
        return Extraction(
            extractor=self.extractor.fingerprint,
            scoring=None if self.every_article else scoring,
            model=self.model.uri if self.model else None,
            genes=[file.uri for file in self.genes],
            taxon=self.taxon,
        )

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor.load(self.model, GeneIndex.load(self.genes, self.taxon))


def extract_pairs(
    documents: pa.Table,
    extractor: Extractor,
    tally: Tally,
    schema: pa.Schema = KEYED_INTERACTIONS,
    candidates: bool = False,
) -> pa.Table:
    """The documents' pairs. Columns of `schema` that a pair lacks come from its document."""
    tables = []
    for batch in text_batches(documents):
        pairs = extractor.extract(batch, tally, candidates)
        tables.append(with_article_columns(pairs, batch, schema))
        tally.update({SEARCHED: len(batch), "candidate pairs" if candidates else PAIRS: len(pairs)})
    return joined(tables, schema)


def extract_store(
    root: Location, manifest: Manifest, sources: PairSources, runner: Runner, tally: Tally
) -> Manifest:
    """Extract from the segments that these models have not. Old and new results never show together."""
    scoring = None if sources.every_article else Snapshot(root, manifest).scoring
    extraction = sources.extraction(scoring.fingerprint if scoring else None)
    manifest = replace(manifest, extraction=extraction)
    pending = [part.segment for part in Snapshot(root, manifest).parts if not part.is_extracted]
    if not pending:
        return manifest
    tally[EXTRACTED_AGAIN] += sum(segment.pairs is not None for segment in pending)
    folder = f"{manifest.data_folder}/pairs/{extraction.fingerprint}"
    task = partial(_extract_bundle, root, folder, scoring, runner.share(sources.extractor))
    for counts in runner.map(task, bundles(pending), "Extracting pairs", attrgetter("size")):
        tally.update(counts)
    return manifest.with_segments(
        [replace(s, pairs=Result(s.path_in(folder), extraction.fingerprint)) for s in pending]
    )


def _extract_bundle(
    root: Location, folder: str, scoring: Scoring | None, extractor: Shared[Extractor], bundle: Bundle
) -> dict[str, int]:
    def work() -> dict[str, Any]:
        tally, schema = Tally(), with_row(STORED_INTERACTIONS)
        documents = pa.concat_tables(
            shifted(_records_to_search(Part(root, segment, scoring, None)), start)
            for segment, start in zip(bundle.segments, bundle.starts, strict=False)
        )
        for segment, pairs in bundle.split(extract_pairs(documents, extractor.value, tally, schema)):
            write_parquet([pairs], schema, root / segment.path_in(folder))
        return dict(tally)

    return once(root / f"{folder}/{bundle.name}.json", work)


def _records_to_search(part: Part) -> pa.Table:
    """The relevant records, or all of them if no scores are to choose."""
    columns = [*TEXT_COLUMNS, "mesh", "pmid", "record_id", *ARTICLE_FACTS]
    if part.scoring:
        return part.shortlist([*columns, ROW], part.scoring.threshold)
    table = read_parquet(part.file, [*columns, "deleted"])
    table = table.append_column(ROW, pa.array(np.arange(len(table), dtype=np.int32)))
    return table.filter(~table["deleted"].to_numpy())

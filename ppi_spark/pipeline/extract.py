"""The extract step for a store: the pairs of its promising articles, and counts of their gene mentions."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import with_article_columns
from ppi_spark.genes.keys import cased_keys, paired
from ppi_spark.pairs.extractor import PAIRS, SEARCHED, Extractor
from ppi_spark.pairs.question import with_text
from ppi_spark.pipeline.derive import Derivation, Results, derive
from ppi_spark.pipeline.models import Models
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.manifest import Extraction, Manifest
from ppi_spark.store.part import Part, Rows
from ppi_spark.store.schemas import REVISION_ID, STORED, TEXT_AND_FACTS
from ppi_spark.store.snapshot import Snapshot
from ppi_spark.tagging.tagger import Tagged

EXTRACTED_AGAIN = "files searched again, because the models, genes or --all changed"


def extraction_for(snapshot: Snapshot, models: Models) -> Extraction:
    if models.every_article:
        return Extraction(models.extractor.fingerprint, None, 0.0)
    return Extraction(models.extractor.fingerprint, snapshot.scoring.fingerprint, snapshot.promising_score)


def extract_store(
    root: Location, manifest: Manifest, models: Models, runner: Runner, tally: Tally
) -> Manifest:
    """Extract from the segments that these models have not. Old and new results never show together."""
    extraction = extraction_for(Snapshot(root, manifest), models)
    snapshot = Snapshot(root, replace(models.remember_extraction(manifest), extraction=extraction))
    search = partial(_search, models.extractor, extraction.min_score)
    pairs = Derivation("Extracting pairs", ("interactions", "mention_counts"), extraction.fingerprint, search)
    if manifest.extraction != extraction:
        tally[EXTRACTED_AGAIN] += sum(
            "interactions" in part.segment.files for part in pairs.pending(snapshot)
        )
    return derive(snapshot, pairs, runner, tally)


def _search(extractor: Extractor, min_score: float, parts: list[Part], tally: Tally) -> Results:
    columns, rows = [*TEXT_AND_FACTS, REVISION_ID, "deleted"], Rows(min_score, superseded_too=True)
    records = pa.concat_tables(part.read("documents", columns, rows) for part in parts)
    pairs, counts = [STORED["interactions"].empty_table()], [STORED["mention_counts"].empty_table()]
    for batch in text_batches(records.filter(~records["deleted"].to_numpy())):
        tagged, mentions = extractor.mentions(batch)
        found = extractor.pairs_of(tagged, mentions, tally)
        pairs.append(with_article_columns(found, batch, STORED["interactions"]))
        counts.append(_mention_counts(tagged, mentions, batch))
        tally.update({SEARCHED: len(batch), PAIRS: len(found)})
    return {"interactions": [pa.concat_tables(pairs)], "mention_counts": [pa.concat_tables(counts)]}


def _mention_counts(tagged: Tagged, mentions: pa.Table, documents: pa.Table) -> pa.Table:
    """One row for each way in which an article writes each gene, and an empty one if it names none."""
    mentions = with_text(mentions, tagged)
    gene = paired(mentions["entity"].to_numpy(), mentions["gene_id"].fill_null(0).to_numpy())
    _, firsts, counts = np.unique(
        paired(gene, cased_keys(mentions["text"])), return_index=True, return_counts=True
    )
    named = mentions.select(["document", "text", "name", "gene_id"]).take(firsts)
    named = named.append_column("count", pa.array(counts))
    silent = np.setdiff1d(np.arange(len(documents), dtype=np.int32), named["document"])
    empty = pa.table({"document": silent, "count": np.zeros(len(silent), np.int64)})
    rows = pa.concat_tables([named, empty], promote_options="default").sort_by("document")
    for key in ("record_id", REVISION_ID):
        rows = rows.append_column(key, documents[key].take(rows["document"]))
    return rows.select(STORED["mention_counts"].names).cast(STORED["mention_counts"])

"""The extract step for a store: the pairs, methods and gene mentions of its promising articles."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from ppi_spark.formats.batching import GENE_BATCH_BYTES, joined, text_batches
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import with_article_columns
from ppi_spark.formats.merging import with_column
from ppi_spark.genes.keys import cased_keys, paired
from ppi_spark.methods.detection import find_methods
from ppi_spark.pairs.extractor import PAIRS, SEARCHED, Extractor
from ppi_spark.pairs.full_text import article_pairs
from ppi_spark.pairs.question import with_text
from ppi_spark.pipeline.derive import Derivation, Results, derive
from ppi_spark.pipeline.models import Models
from ppi_spark.spark.runner import Runner
from ppi_spark.storage import Location
from ppi_spark.store.manifest import Extraction, Manifest
from ppi_spark.store.part import Part, Rows
from ppi_spark.store.schemas import RESULTS, REVISION_ID, STORED, TEXT_AND_FACTS
from ppi_spark.store.snapshot import Snapshot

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
    pairs = Derivation("Extracting pairs", RESULTS, extraction.fingerprint, search)
    if manifest.extraction != extraction:
        tally[EXTRACTED_AGAIN] += sum(
            "interactions" in part.segment.files for part in pairs.pending(snapshot)
        )
    return derive(snapshot, pairs, runner, tally)


def _search(extractor: Extractor, min_score: float, parts: list[Part], tally: Tally) -> Results:
    """A superseded record may show again, and is searched too. A superseded full text never does."""
    columns, tables = [*TEXT_AND_FACTS, REVISION_ID, "deleted"], []
    for part in parts:
        records = part.read("documents", columns, Rows(min_score, superseded_too=not part.is_full_text))
        tables.append(part.with_passages(records.filter(~records["deleted"].to_numpy())))
    batches = text_batches(pa.concat_tables(tables, promote_options="default"), GENE_BATCH_BYTES)
    found = [_results(extractor, batch, tally) for batch in batches]
    return {kind: [joined((one[kind] for one in found), STORED[kind])] for kind in RESULTS}


def _results(extractor: Extractor, articles: pa.Table, tally: Tally) -> dict[str, pa.Table]:
    written: list[pa.Table] = []
    pairs = article_pairs(
        extractor, articles, tally, seen=lambda tagged, found: written.append(with_text(found, tagged))
    )
    tally.update({SEARCHED: len(articles), PAIRS: len(pairs)})
    # Several revisions of a record may be among the articles, so each goes by its row.
    methods = find_methods(with_column(articles, "record_id", pa.array(np.arange(len(articles)))))
    return {
        "interactions": with_article_columns(pairs, articles, STORED["interactions"]),
        "mention_counts": _stored(
            _mention_counts(pa.concat_tables(written), len(articles)), articles, "mention_counts"
        ),
        "methods": _stored(methods.rename_columns({"record_id": "document"}), articles, "methods"),
    }


def _mention_counts(mentions: pa.Table, articles: int) -> pa.Table:
    """One row for each way in which an article writes each gene, and an empty one if it names none."""
    gene = paired(mentions["document"].to_numpy(), mentions["gene_id"].fill_null(0).to_numpy())
    _, firsts, counts = np.unique(
        paired(gene, cased_keys(mentions["text"])), return_index=True, return_counts=True
    )
    named = mentions.select(["document", "text", "name", "gene_id"]).take(firsts)
    named = named.append_column("count", pa.array(counts))
    silent = np.setdiff1d(np.arange(articles, dtype=np.int32), named["document"])
    empty = pa.table({"document": silent, "count": np.zeros(len(silent), np.int64)})
    return pa.concat_tables([named, empty], promote_options="default").sort_by("document")


def _stored(rows: pa.Table, articles: pa.Table, kind: str) -> pa.Table:
    """With the keys of each row's `document`."""
    for key in ("record_id", REVISION_ID):
        rows = rows.append_column(key, articles[key].take(rows["document"]))
    return rows.select(STORED[kind].names).cast(STORED[kind])

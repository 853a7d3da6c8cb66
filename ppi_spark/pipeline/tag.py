"""The mentions in articles, as a table."""

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.formats.batching import GENE_BATCH_BYTES, joined, text_batches
from ppi_spark.formats.interactions import IDENTIFICATION
from ppi_spark.genes.index import RNA, GeneIndex
from ppi_spark.progress import track
from ppi_spark.tagging.labels import ENTITY_TYPES
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.text.tokens import tokenise_documents

_GENE_FIELDS = [field for field in IDENTIFICATION if field.name != "name"]
MENTIONS = pa.schema(
    [
        ("pmid", pa.int64()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("type", pa.string()),
        *_GENE_FIELDS,
        ("record_id", pa.int64()),
    ]
)


def tag_documents(documents: pa.Table, tagger: Tagger, genes: GeneIndex | None = None) -> pa.Table:
    """Mentions of the five entity types. With `genes`, of proteins, families, complexes and RNA genes."""
    batches = track(list(text_batches(documents, GENE_BATCH_BYTES)), "Tagging")
    return joined((_mentions(batch, tagger, genes) for batch in batches), MENTIONS)


def _mentions(documents: pa.Table, tagger: Tagger, genes: GeneIndex | None) -> pa.Table:
    tokens = tokenise_documents(documents)
    tagged = tagger.tag(tokens)
    if genes:
        found = genes.mentions(tagged, documents["mesh"], rna=True)
        first, stop = found["first_token"].to_numpy(), found["end_token"].to_numpy()
        types = pc.if_else(pc.equal(found["kind"], RNA), RNA, "protein")
        identities = [found[field.name] for field in _GENE_FIELDS]
    else:
        first, stop = tagged.entities.first, tagged.entities.stop
        types = pa.array(ENTITY_TYPES).take(tagged.entities.type)
        identities = [pa.nulls(len(first))] * len(_GENE_FIELDS)
    pmid, record_id = documents.select(["pmid", "record_id"]).take(tokens.text_of[first]).columns
    place = tokens.start[first], tokens.end[stop - 1], tokens.span_text(first, stop)
    columns = [pmid, *place, types, *identities, record_id]
    return pa.table(columns, names=MENTIONS.names).cast(MENTIONS)

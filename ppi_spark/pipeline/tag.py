"""The mentions in articles, as a table."""

import numpy as np
import pyarrow as pa

from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.genes.index import GeneIndex
from ppi_spark.progress import track
from ppi_spark.tagging.labels import ENTITY_TYPES
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.text.tokens import tokenise_documents

MENTIONS = pa.schema(
    [
        ("pmid", pa.int64()),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("type", pa.string()),
        ("gene_id", pa.int64()),
        ("symbol", pa.string()),
        ("taxon", pa.int32()),
        ("record_id", pa.int64()),
    ]
)
_GENE_COLUMNS = ("gene_id", "symbol", "taxon")


def tag_documents(documents: pa.Table, tagger: Tagger, genes: GeneIndex | None = None) -> pa.Table:
    """The five entity types or, with `genes`, the gene mentions that pairs are made of."""
    batches = track(list(text_batches(documents)), "Tagging")
    return joined((_mentions(batch, tagger, genes) for batch in batches), MENTIONS)


def _mentions(documents: pa.Table, tagger: Tagger, genes: GeneIndex | None) -> pa.Table:
    tokens = tokenise_documents(documents)
    tagged = tagger.tag(tokens)
    if genes:
        found = genes.mentions(tagged, documents["mesh"])
        first, stop = found["first_token"].to_numpy(), found["end_token"].to_numpy()
        types, identities = np.zeros(len(found), np.uint8), [found[name] for name in _GENE_COLUMNS]
    else:
        first, stop, types = tagged.entities.first, tagged.entities.stop, tagged.entities.type
        identities = [pa.nulls(len(first))] * len(_GENE_COLUMNS)
    pmid, record_id = documents.select(["pmid", "record_id"]).take(tokens.text_of[first]).columns
    place = tokens.start[first], tokens.end[stop - 1], tokens.span_text(first, stop)
    columns = [pmid, *place, pa.array(ENTITY_TYPES).take(types), *identities, record_id]
    return pa.table(columns, names=MENTIONS.names).cast(MENTIONS)

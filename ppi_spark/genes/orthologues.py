"""From the genes of other species to human ones, and so to the families that FamPlex lists for humans."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.organisms import HUMAN, VERTEBRATES

ORTHOLOGUES = pa.schema(
    [
        ("gene_id", pa.int64()),
        ("human_gene_id", pa.int64()),
        ("human_symbol", pa.string()),
        ("human_uniprot", pa.string()),
    ]
)


def human_orthologues(listed: pa.Table, dictionary: GeneDictionary) -> pa.Table:
    """ORTHOLOGUES, from MGI's groups. Of several human genes, one of the same symbol is taken, or none."""
    if not len(listed):
        return ORTHOLOGUES.empty_table()
    is_human = pc.field("taxon") == HUMAN
    humans = (
        listed.filter(is_human)
        .drop_columns("taxon")
        .rename_columns(["group", "human_gene_id", "listed_symbol"])
    )
    pairs = listed.filter(~is_human).join(humans, "group", join_type="inner")
    pairs = pairs.group_by(["gene_id", "symbol", "human_gene_id", "listed_symbol"]).aggregate([])
    _, gene, counts = np.unique(pairs["gene_id"], return_inverse=True, return_counts=True)
    same_symbol = np.asarray(
        pc.equal(pc.ascii_upper(pairs["symbol"]), pc.ascii_upper(pairs["listed_symbol"]))
    )
    pairs = pairs.filter((counts[gene] == 1) | same_symbol).sort_by("gene_id")
    loaded = dictionary.genes.select(["symbol", "uniprot"])
    loaded = loaded.take(pc.index_in(pairs["human_gene_id"], dictionary.genes["gene_id"].combine_chunks()))
    symbol = pc.coalesce(loaded["symbol"], pairs["listed_symbol"])
    return pa.table([pairs["gene_id"], pairs["human_gene_id"], symbol, loaded["uniprot"]], schema=ORTHOLOGUES)


def family_members(dictionary: GeneDictionary, orthologues: pa.Table) -> pa.Table:
    """famplex, kind and gene_id. A vertebrate's gene with no listed orthologue goes by its own symbol."""
    genes = dictionary.genes.filter(np.isin(dictionary.taxon, VERTEBRATES))
    human = orthologues["human_symbol"].take(
        pc.index_in(genes["gene_id"], orthologues["gene_id"].combine_chunks())
    )
    named = pa.table(
        {"gene_id": genes["gene_id"], "symbol": pc.ascii_upper(pc.coalesce(human, genes["symbol"]))}
    )
    members = dictionary.families.members().join(named, "symbol", join_type="inner").drop_columns("symbol")
    return members.sort_by([("famplex", "ascending"), ("gene_id", "ascending")])

"""Measures the set of gene ids of each article, from raw text."""

from collections.abc import Sequence

import numpy as np

from ppi_spark.errors import InputError
from ppi_spark.evaluation.metrics import Confusion
from ppi_spark.evaluation.report import Cell, Report, Table
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, documents_of
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.organisms import main_taxa
from ppi_spark.tagging.tagger import Tagger

ArticleGenes = set[tuple[int, int]]
"""An article's place in its corpus, and a gene id."""

# The corpora give some families an id too, but a family is not a gene.
GENE_TYPES = {"gene", "geneorgeneproduct", "generif", "stargene"}
_COLUMNS = ["Corpus", "Taxon", "Labels", "Precision", "Recall", "F1"]


def genes_report(
    corpora: Sequence[tuple[str, Sequence[AnnotatedDocument]]],
    genes: GeneIndex,
    tagger: Tagger,
    include_seen: bool,
) -> Report:
    """A row for each species of each named corpus."""
    seen = {
        *tagger.training_documents(tagger.mentions_head).tolist(),
        *genes.choice.arrays["documents"].tolist(),
    }
    rows: list[list[Cell]] = []
    notes = []
    for name, whole in corpora:
        if not labelled_genes(whole):
            raise InputError(f"{name}: has no gene mention with an NCBI Gene id")
        corpus = [document for document in whole if include_seen or document.pmid not in seen]
        labelled = labelled_genes(corpus)
        counts = by_taxon(labelled, found_genes(corpus, genes, tagger), genes)
        rows += [[name, str(taxon), c.tp + c.fn, c.precision, c.recall, c.f1] for taxon, c in counts.items()]
        trained_on = sum(document.pmid in seen for document in whole)
        lacking = len(labelled) - sum(c.tp + c.fn for c in counts.values())
        notes.append(
            f"{name}: {len(corpus):,} articles; {trained_on:,} that the models were trained on are "
            f"{'included' if include_seen else 'left out'}; "
            f"{lacking:,} labels are of genes that the gene files lack."
        )
    return Report(
        "Gene identifiers", tables=[Table("Gene ids for each article", _COLUMNS, rows)], notes=notes
    )


def labelled_genes(corpus: Sequence[AnnotatedDocument]) -> ArticleGenes:
    return {
        (place, gene_id)
        for place, document in enumerate(corpus)
        for mention in document.mentions
        if mention.type.lower() in GENE_TYPES
        for gene_id in mention.gene_ids
    }


def found_genes(corpus: Sequence[AnnotatedDocument], genes: GeneIndex, tagger: Tagger) -> ArticleGenes:
    found: ArticleGenes = set()
    done = 0
    for batch in text_batches(documents_of(corpus)):
        mentions = genes.mentions(tagger.tag_documents(batch), rna=True)
        found.update(
            (done + row["document"], row["gene_id"]) for row in mentions.to_pylist() if row["gene_id"]
        )
        done += len(batch)
    return found


def by_taxon(labelled: ArticleGenes, found: ArticleGenes, genes: GeneIndex) -> dict[int, Confusion]:
    """Counts for each taxon. A label that the gene files lack has no taxon, so it counts for none."""
    known = genes.dictionary
    ids, taxa = known.genes["gene_id"].to_numpy(), main_taxa(known.taxon)
    taxon_of = dict(zip(ids.tolist(), taxa.tolist(), strict=True))
    outcomes = [
        np.array([taxon_of.get(gene_id, 0) for _, gene_id in pairs])
        for pairs in (labelled & found, found - labelled, labelled - found)
    ]
    seen = sorted(set(np.concatenate(outcomes).astype(int).tolist()) - {0})
    return {taxon: Confusion(*(int(np.sum(one == taxon)) for one in outcomes)) for taxon in seen}

"""Measures the gene ids that are found in raw text."""

from collections.abc import Sequence

from ppi_spark.errors import InputError
from ppi_spark.evaluation.report import Cell, Report, Table
from ppi_spark.formats.corpora.annotated import AnnotatedDocument
from ppi_spark.genes.evaluation import by_taxon, found_genes, labelled_genes
from ppi_spark.genes.index import GeneIndex
from ppi_spark.tagging.tagger import Tagger

_COLUMNS = ["Corpus", "Taxon", "Labels", "Precision", "Recall", "F1"]


def genes_report(
    corpora: Sequence[tuple[str, Sequence[AnnotatedDocument]]],
    genes: GeneIndex,
    tagger: Tagger,
    include_seen: bool,
) -> Report:
    """A row for each species of each named corpus."""
    seen = {*tagger.training_documents("genes").tolist(), *genes.choice.arrays["documents"].tolist()}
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

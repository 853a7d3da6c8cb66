"""From files to the weights that pick gene ids."""

from collections.abc import Sequence

from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import read_annotated
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.training import fit_choice
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.triage.training.labelled import checksum


def build_gene_choice(
    corpora: Sequence[Location],
    exclude: Sequence[Location],
    genes: Sequence[Location],
    taxon: int | None,
    tally: Tally,
) -> ModelFolder:
    excluded = {document.pmid for file in exclude for document in read_annotated(file) if document.pmid}
    whole = [document for file in corpora for document in read_annotated(file)]
    corpus = [document for document in whole if document.pmid not in excluded]
    tally.update(
        {"articles learned from": len(corpus), "articles left out by --exclude": len(whole) - len(corpus)}
    )
    origin = {
        "corpora": [{"name": file.name, "sha256": checksum(file)} for file in corpora],
        "gene_files": [file.name for file in genes],
    }
    return fit_choice(corpus, GeneIndex.load(genes, taxon), Tagger.load(), origin)

"""Trains the model that picks a gene: counts of how names are used, and boosted trees on the evidence."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ppi_spark.arrays import Flags
from ppi_spark.errors import InputError
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, documents_of
from ppi_spark.formats.databases.gene_links import read_article_counts
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import read_annotated
from ppi_spark.genes.candidates import Evidence
from ppi_spark.genes.choice import FORMAT_VERSION, KIND
from ppi_spark.genes.counting import from_famplex, with_article_counts, with_corpus
from ppi_spark.genes.evaluation import labelled_genes
from ppi_spark.genes.files import GeneData, is_model
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.organisms import main_taxa
from ppi_spark.genes.usage import Usage
from ppi_spark.model_folder import ModelFolder
from ppi_spark.storage import Location
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.training.from_files import documents_in
from ppi_spark.trees import Sample, Trees
from ppi_spark.triage.training.labelled import checksum

THRESHOLD = 0.5
_FOLDS = 5
_FEWEST_OF_EACH = 20
_ROUNDS = 120
_PARAMETERS = {
    "max_depth": 4,
    "eta": 0.12,
    "min_child_weight": 2,
    "colsample_bynode": 0.4,
    "lambda": 10,
    "nthread": 1,
}


class GeneSources(NamedTuple):
    corpora: Sequence[Location]
    genes: Sequence[Location]
    exclude: Sequence[Location] = ()
    article_counts: Location | None = None


def train_gene_model(sources: GeneSources, taxon: int | None, tally: Tally) -> ModelFolder:
    """What the sources do not give (article counts, FamPlex's names) comes from the shipped model."""
    excluded = {document for file in sources.exclude for document in documents_in(file)}
    whole = [document for file in sources.corpora for document in read_annotated(file)]
    wanted = [document for document in whole if document.pmid not in excluded]
    corpus = list({document.pmid or document.text: document for document in wanted}.values())
    tally["articles learned from"] += len(corpus)
    tally["articles left out by --exclude"] += len(whole) - len(wanted)
    tally["articles left out: also in a later corpus"] += len(wanted) - len(corpus)

    data = GeneData.read(file for file in sources.genes if not is_model(file))
    shipped = ModelFolder.load(KIND, FORMAT_VERSION)
    base = Usage.from_arrays(shipped.arrays)
    index = GeneIndex.of(data, base, shipped, taxon)
    seen = [document.pmid for document in corpus if document.pmid]
    if sources.article_counts:
        base = with_article_counts(base, read_article_counts(sources.article_counts), index.dictionary)
    if len(data.groundings):
        base = from_famplex(base, data, index.dictionary)
    else:
        seen += shipped.arrays["documents"].tolist()

    evidence, right = zip(*held_out_examples(corpus, data, base, index), strict=True)
    trees, info = fit_trees(evidence, np.concatenate(right))
    info["corpora"] = [{"name": file.name, "sha256": checksum(file)} for file in sources.corpora]
    info["gene_files"] = [file.name for file in sources.genes]
    arrays = with_corpus(base, corpus, index.dictionary).to_arrays() | trees.arrays
    return ModelFolder.build(
        KIND, FORMAT_VERSION, info, arrays | {"documents": np.unique(np.array(seen, np.int64))}
    )


def held_out_examples(
    corpus: Sequence[AnnotatedDocument], data: GeneData, base: Usage, index: GeneIndex
) -> Iterator[tuple[Evidence, Flags]]:
    """Each article's options, with counts from the other folds, as new articles will have.

    A gene counts as right if it is among its article's labels. Each article is read with all the gene
    files, and again with only the default species', as users do both.
    """
    tagger = Tagger.load()
    is_default = main_taxa(data.genes["taxon"].to_numpy()) == index.taxon
    file_sets = [data] if is_default.all() else [data, data._replace(genes=data.genes.filter(is_default))]
    for fold in range(min(_FOLDS, len(corpus))):
        held = corpus[fold::_FOLDS]
        usage = with_corpus(
            base, [one for place, one in enumerate(corpus) if place % _FOLDS != fold], index.dictionary
        )
        labelled, batches = (
            labelled_genes(held),
            list(map(tagger.tag_documents, text_batches(documents_of(held)))),
        )
        for files in file_sets:
            genes, done = GeneIndex.of(files, usage, index.choice, index.taxon), 0
            for tagged in batches:
                options = genes.options(genes.find(tagged))
                ids = genes.dictionary.genes["gene_id"].to_numpy()[options.gene]
                yield (
                    options.evidence,
                    np.array([one in labelled for one in zip(done + options.text, ids, strict=True)], bool),
                )
                done += len(tagged.tokens.texts)


def fit_trees(evidence: Sequence[Evidence], right: Flags) -> tuple[Trees, dict[str, Any]]:
    hits, misses = int(right.sum()), int((~right).sum())
    if min(hits, misses) < _FEWEST_OF_EACH:
        raise InputError(
            f"the corpora's names fit {hits} right and {misses} wrong genes of the gene files, "
            f"and training needs {_FEWEST_OF_EACH} of each"
        )
    names = list(evidence[0])
    rows = np.column_stack([np.concatenate([part[name] for part in evidence]) for name in names])
    trees = Trees.grow(Sample(rows.astype(np.float32), right, np.ones(len(right))), _PARAMETERS, _ROUNDS)
    return trees, {"right": hits, "wrong": misses, "threshold": THRESHOLD, "evidence": names}

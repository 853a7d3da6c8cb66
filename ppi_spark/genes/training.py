"""Fits the weights by which `choice` picks a gene: a logistic regression on articles with gene ids."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, documents_of
from ppi_spark.genes.choice import BIAS, FORMAT_VERSION, KIND
from ppi_spark.genes.evaluation import labelled_genes
from ppi_spark.genes.index import GeneIndex
from ppi_spark.model_folder import ModelFolder
from ppi_spark.tagging.tagger import Tagger

_INVERSE_PENALTY = 3.0
_FEWEST_OF_EACH = 20


def fit_choice(
    corpus: Sequence[AnnotatedDocument], genes: GeneIndex, tagger: Tagger, origin: Mapping[str, Any]
) -> ModelFolder:
    """A gene that a name may stand for counts as right if it is among its article's labels."""
    labelled, ids = labelled_genes(corpus), genes.dictionary.genes["gene_id"].to_numpy()
    evidence, right, done = [], [], 0
    for batch in text_batches(documents_of(corpus)):
        options = genes.options(tagger.tag_documents(batch))
        evidence.append(options.evidence)
        right += [one in labelled for one in zip(done + options.text, ids[options.gene], strict=True)]
        done += len(batch)
    hits, misses = sum(right), len(right) - sum(right)
    if min(hits, misses) < _FEWEST_OF_EACH:
        raise InputError(
            f"the corpora's names fit {hits} right and {misses} wrong genes of the gene files, "
            f"and training needs {_FEWEST_OF_EACH} of each"
        )

    names = list(evidence[0])
    rows = np.column_stack([np.concatenate([part[name] for part in evidence]) for name in names])
    fitted = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky").fit(rows, right)
    values = np.append(fitted.coef_, fitted.intercept_).round(2).tolist()
    info = {
        **origin,
        "right": hits,
        "wrong": misses,
        "weights": dict(zip([*names, BIAS], values, strict=True)),
    }
    documents = np.unique(np.array([document.pmid for document in corpus if document.pmid], np.int64))
    return ModelFolder.build(KIND, FORMAT_VERSION, info, {"documents": documents})

"""Trains the model that picks a gene: counts of how names are used, and two stages of boosted trees.

One stage tells whether a name means a gene, given the species. The other tells whether the species is right.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ppi_spark.arrays import Flags, Floats
from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.annotated import AnnotatedDocument, documents_of
from ppi_spark.formats.databases.gene_links import read_article_counts
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.reading import read_annotated
from ppi_spark.genes.candidates import Evidence
from ppi_spark.genes.choice import FORMAT_VERSION, KIND, Options, stage_trees, tree_rows
from ppi_spark.genes.counting import from_famplex, with_article_counts, with_corpus
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.evaluation import labelled_genes
from ppi_spark.genes.files import GeneData, is_model
from ppi_spark.genes.found import FoundNames
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.keys import paired
from ppi_spark.genes.organisms import main_taxa
from ppi_spark.genes.spellings import best_of
from ppi_spark.genes.usage import Usage
from ppi_spark.model_folder import ModelFolder, checksum
from ppi_spark.storage import Location
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.training.from_files import documents_in
from ppi_spark.trees import Sample, Trees

THRESHOLD = 0.45
_FOLDS = 5
_FEWEST_OF_EACH = 20
_AGAINST = re.compile(
    "another gene|defined as (another|no) gene|used otherwise|fewer|other (species|mammals)|topic of another"
    "|tagged as a (family|complex)|a family's name"
)
_EITHER_WAY = "synonym", "other name", "names listed", "lead in names listed", "defined as it"
_OF_SPECIES = re.compile("species|mammals|mice")
_FOR_BOTH = "same case", "symbol", "usual name", "listed for its species"
# The depth of each stage's trees, and their number.
_SIZES = {"name": (4, 50), "species": (4, 40)}
_PARAMETERS = {"eta": 0.25, "min_child_weight": 3, "colsample_bynode": 0.4, "lambda": 10, "nthread": 1}
_BATCH_ARTICLES = 1000


class GeneExamples(NamedTuple):
    evidence: Evidence
    right: Flags
    weights: dict[str, Floats]
    """How much each option counts for each stage."""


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

    examples = list(held_out_examples(corpus, data, base, index))
    if not (by_name := fit_stage("name", examples)):
        raise InputError(
            f"the corpora's names fit too few right and wrong genes; training needs {_FEWEST_OF_EACH} of each"
        )
    # A corpus on one species cannot teach how species are told apart.
    by_species = fit_stage("species", examples) or (
        shipped.info["stages"]["species"],
        stage_trees(shipped, "species"),
    )
    stages = {"name": by_name, "species": by_species}
    info: dict[str, Any] = {
        "threshold": THRESHOLD,
        "stages": {stage: names for stage, (names, _) in stages.items()},
    }
    info["corpora"] = [{"name": file.name, "sha256": checksum(file)} for file in sources.corpora]
    info["gene_files"] = [file.name for file in sources.genes]
    arrays = with_corpus(base, corpus, index.dictionary).to_arrays()
    for stage, (_, trees) in stages.items():
        arrays |= {f"{stage}.{name}": array for name, array in trees.arrays.items()}
    return ModelFolder.build(
        KIND, FORMAT_VERSION, info, arrays | {"documents": np.unique(np.array(seen, np.int64))}
    )


def held_out_examples(
    corpus: Sequence[AnnotatedDocument], data: GeneData, base: Usage, index: GeneIndex
) -> Iterator[GeneExamples]:
    """Each article's options, with counts from the other folds, as a new article's will be.

    Each article is read with all the gene files, and again with only the default species', as users do both.
    """
    tagger = Tagger.load()
    is_default = main_taxa(data.genes["taxon"].to_numpy()) == index.taxon
    file_sets = [data] if is_default.all() else [data, data._replace(genes=data.genes.filter(is_default))]
    for fold in range(min(_FOLDS, len(corpus))):
        others = [one for place, one in enumerate(corpus) if place % _FOLDS != fold]
        usage, held = with_corpus(base, others, index.dictionary), corpus[fold::_FOLDS]
        indexes = [GeneIndex.of(files, usage, index.choice, index.taxon) for files in file_sets]
        for start in range(0, len(held), _BATCH_ARTICLES):
            batch = held[start : start + _BATCH_ARTICLES]
            tagged = tagger.tag_documents(documents_of(batch))
            for genes in indexes:
                found = FoundNames.of(tagged.tokens, tagged.partners, genes.dictionary)
                yield _examples(genes.options(found), batch, genes.dictionary)


def _examples(
    options: Options, articles: Sequence[AnnotatedDocument], dictionary: GeneDictionary
) -> GeneExamples:
    """A gene counts as right if it is among its article's labels."""
    ids = dictionary.genes["gene_id"].to_numpy()
    text, label = np.array(sorted(labelled_genes(articles)), np.int64).reshape(-1, 2).T
    is_listed = np.isin(label, ids)
    right = np.isin(paired(options.text, ids[options.gene]), paired(text, label))
    label_organism = dictionary.organism[np.searchsorted(ids, label[is_listed])]
    is_its_species = np.isin(paired(options.text, options.organism), paired(text[is_listed], label_organism))
    has_other_species = np.isin(options.text, text[~is_listed])

    rivals = np.unique(paired(options.question, options.organism), return_inverse=True)[1]
    is_answered, by_a_rival = best_of(right, options.question) > 0, best_of(right, rivals) > 0
    # Each stage learns only from the options whose being right or wrong is its own doing.
    for_name = by_a_rival | (~is_answered & ~has_other_species & is_its_species)
    for_species = np.where(is_answered, ~by_a_rival, has_other_species) / np.bincount(rivals)[rivals] + right
    return GeneExamples(
        options.evidence, right, {"name": for_name.astype(np.float64), "species": for_species}
    )


def fit_stage(stage: str, examples: Sequence[GeneExamples]) -> tuple[list[str], Trees] | None:
    """The evidence that a stage reads, and its trees. None if there are too few examples of either kind."""
    weights = np.concatenate([part.weights[stage] for part in examples])
    right = np.concatenate([part.right for part in examples])[weights > 0]
    if min(right.sum(), (~right).sum()) < _FEWEST_OF_EACH:
        return None
    names = [
        name
        for name in examples[0].evidence
        if name in _FOR_BOTH or bool(_OF_SPECIES.search(name)) == (stage == "species")
    ]
    rows = np.vstack([tree_rows(part.evidence, names) for part in examples])[weights > 0]
    depth, rounds = _SIZES[stage]
    parameters = _PARAMETERS | {"max_depth": depth, "monotone_constraints": tuple(map(_direction, names))}
    return names, Trees.grow(Sample(rows, right, weights[weights > 0]), parameters, rounds)


def _direction(name: str) -> int:
    """Whether some evidence may only raise the odds (1) or only lower them (-1).

    Few texts in the corpora are as short or as plain as a user's may be, and this keeps trees sane on those.
    """
    return -1 if _AGAINST.match(name) else 0 if name in _EITHER_WAY else 1

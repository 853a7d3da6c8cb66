"""From files to a trained tagger."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import joined
from ppi_spark.formats.corpora.pair_corpus import read_pair_corpus
from ppi_spark.formats.corpora.pair_files import is_pair_corpus
from ppi_spark.formats.corpora.tagged_text import TaggedText, read_tagged_text
from ppi_spark.formats.databases.gene_files import GENES, read_genes
from ppi_spark.formats.documents import TEXT_COLUMNS, Tally
from ppi_spark.formats.reading import stream_records
from ppi_spark.storage import Location
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.training.partners import marks_families, with_swapped_names
from ppi_spark.tagging.training.tagger import train_tagger
from ppi_spark.tagging.word_classes import WordClasses


class TaggerSources(NamedTuple):
    corpora: Sequence[Location]
    auxiliary: Sequence[Location] = ()
    exclude: Sequence[Location] = ()
    """Corpora whose documents are left out of everything else."""
    unlabelled: Sequence[Location] = ()
    genes: Sequence[Location] = ()


def build_tagger(sources: TaggerSources, base: Location | None, tally: Tally, seed: int = 0) -> Tagger:
    """Without unlabelled text, the base tagger (or the shipped one) gives the word classes."""
    excluded = {document for file in sources.exclude for document in documents_in(file)}
    corpora, auxiliary = (
        [_read_without(file, excluded, tally) for file in files]
        for files in (sources.corpora, sources.auxiliary)
    )
    if not sources.unlabelled:
        if sources.genes:
            typed = next(filter(marks_families, corpora), None)
            if not typed:
                raise InputError("--genes needs --unlabelled, or a corpus that marks families or complexes")
            corpora.append(with_swapped_names(typed, word_names(sources.genes), seed))
        return train_tagger(corpora, auxiliary, Tagger.load(base), tally, seed)
    classes = _word_classes(sources, [*corpora, *auxiliary], excluded, seed)
    return train_tagger(corpora, auxiliary, classes, tally, seed)


def documents_in(file: Location) -> set[int]:
    """The documents of a labelled corpus, or the PMIDs of any file of articles or list of PMIDs."""
    if not file.is_folder() and is_pair_corpus(file):
        return {document.pmid for document in read_pair_corpus(file, Tally()).documents if document.pmid}
    try:
        return read_tagged_text(file).documents
    except InputError:
        return {
            pmid for records in stream_records(file, Tally()) for pmid in records["pmid"].to_pylist() if pmid
        }


def _read_without(file: Location, excluded: set[int], tally: Tally) -> TaggedText:
    whole = read_tagged_text(file)
    corpus = whole.without(excluded)
    tally[f"documents of {file.name} left out by --exclude"] += len(whole.documents - corpus.documents)
    tally[f"documents of {file.name} learned from"] += len(corpus.documents)
    if not corpus.passages:
        raise InputError(f"{file}: --exclude leaves none of its documents")
    return corpus


def word_names(files: Sequence[Location]) -> list[str]:
    """The proteins' names that look least like symbols: `Frizzled`, and `PD-L2` with its hyphen."""
    genes = joined(map(read_genes, files), GENES)
    genes = genes.filter(genes["coding"])
    full, short = genes["description"], pc.list_flatten(genes["synonyms"])
    words = pc.ascii_capitalize(full.filter(pc.match_substring_regex(full, r"^[A-Za-z][a-z]{3,}$")))
    hyphenated = short.filter(pc.match_substring_regex(short, r"^[A-Z]{2,3}-[A-Z]\d$"))
    if not len(words):
        raise InputError("--genes: no protein in the files has a full name of one word")
    return sorted({*words.to_pylist(), *hyphenated.to_pylist()})


def _word_classes(
    sources: TaggerSources, corpora: Sequence[TaggedText], excluded: set[int], seed: int
) -> WordClasses:
    from ppi_spark.tagging.training.clustering import cluster_words, index_names

    labelled = pa.array([passage.text for corpus in corpora for passage in corpus.passages])
    tables = [pa.table([labelled, pa.nulls(len(labelled), pa.string())], names=TEXT_COLUMNS)]
    left_out = pa.array(excluded, pa.int64())
    for file in sources.unlabelled:
        for records in stream_records(file, Tally()):
            tables.append(records.filter(pc.invert(pc.is_in(records["pmid"], left_out))).select(TEXT_COLUMNS))

    genes = joined(map(read_genes, sources.genes), GENES)
    genes = genes.filter(genes["coding"])
    long_names = pa.chunked_array(
        [*genes["description"].chunks, *pc.list_flatten(genes["other_names"]).chunks], pa.string()
    )
    names = [genes["symbol"], pc.list_flatten(genes["synonyms"]), long_names]
    return WordClasses(cluster_words(pa.concat_tables(tables), seed), index_names(names))

"""Labelled texts as `extract` sees them: articles, with the mentions that our own tagger finds."""

from collections.abc import Sequence

import pyarrow as pa

from ppi_spark.formats.corpora.pair_corpus import Document, PairCorpus
from ppi_spark.formats.corpora.pair_documents import Coverage, Label, Name, PairDocument, PairDocuments
from ppi_spark.formats.documents import as_documents


def as_articles(documents: Sequence[PairDocument]) -> pa.Table:
    """DOCUMENTS with the same offsets."""
    parts = [document.text.partition("\n") for document in documents]
    columns = {
        "title": [part[0] for part in parts],
        "abstract": [part[2].replace("\n", " ") for part in parts],
    }
    return as_documents(pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))))


def as_running_text(corpus: PairCorpus, coverage: Coverage = Coverage.LISTED) -> PairDocuments:
    """Each document's sentences joined up, with the first as the title. Each entity is one partner."""
    return PairDocuments(corpus.name, [_joined(document, coverage) for document in corpus.documents])


def _joined(document: Document, coverage: Coverage) -> PairDocument:
    text, names, labels = "", list[Name](), {}
    for sentence in document.sentences:
        first = len(names)
        for entity in sentence.entities:
            start, end = entity.parts[0][0], entity.parts[-1][1]
            names.append(Name(len(text) + start, len(text) + end, str(len(names))))
        for pair in sentence.pairs:
            labels[frozenset((str(first + pair.a), str(first + pair.b)))] = Label(pair.label)
        text += sentence.text + (" " if text else "\n")
    return PairDocument(document.article, text, names, labels, coverage)

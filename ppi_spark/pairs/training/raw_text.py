"""A pair corpus as running text: its labels carried over to the mentions that our own tagger finds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, combinations

import pyarrow as pa

from ppi_spark.evaluation.metrics import Confusion
from ppi_spark.formats.corpora.pair_corpus import Document, Entity, Pair, PairCorpus, Sentence, Span
from ppi_spark.formats.documents import as_documents
from ppi_spark.genes.index import GeneIndex
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.text.tokens import tokenise_documents


def as_articles(corpus: PairCorpus) -> pa.Table:
    """DOCUMENTS whose text is the sentences joined by spaces, with the first as the title."""
    texts = [[sentence.text for sentence in document.sentences] or [""] for document in corpus.documents]
    columns = {"title": [text[0] for text in texts], "abstract": [" ".join(text[1:]) for text in texts]}
    return as_documents(pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))))


def with_own_mentions(corpus: PairCorpus, tagger: Tagger) -> PairCorpus:
    """The same sentences with the tagger's mentions. Pairs that the corpus has no label for are left out."""
    tokens = tokenise_documents(as_articles(corpus))
    genes = GeneIndex.load().mentions(tagger.tag(tokens))
    starts, ends = tokens.start[genes["first_token"]], tokens.end[genes["end_token"].to_numpy() - 1]
    found = defaultdict(list)
    columns = genes["document"].to_pylist(), genes["name"].to_pylist(), starts.tolist(), ends.tolist()
    for number, name, start, end in zip(*columns, strict=True):
        found[number].append((name, start, end))

    documents = []
    for number, document in enumerate(corpus.documents):
        sentences = []
        for sentence, base in _placed(document):
            inside = (one for one in found[number] if base <= one[1] and one[2] <= base + len(sentence.text))
            entities = [Entity(name, [(start - base, end - base)]) for name, start, end in inside]
            sentences.append(_relabelled(sentence, entities))
        documents.append(document._replace(sentences=sentences))
    return PairCorpus(corpus.name, documents)


def count_found(corpus: PairCorpus, interactions: pa.Table) -> Confusion:
    """Compare the pairs extracted from `as_articles(corpus)` with its true pairs.

    A mention stands for the entity that it overlaps most. A true pair counts once, and every
    other extracted pair is wrong.
    """
    hits = set()
    for row in interactions.to_pylist():
        for sentence, base in _placed(corpus.documents[row["document"]]):
            spans = ((row[f"{side}_start"] - base, row[f"{side}_end"] - base) for side in "ab")
            ends = {_closest(sentence, span) for span in spans}
            true = (pair for pair in sentence.pairs if pair.label and {pair.a, pair.b} == ends)
            hits |= {(row["document"], base, pair) for pair in true}
    return Confusion(len(hits), len(interactions) - len(hits), int(corpus.labels().sum()) - len(hits))


def _placed(document: Document) -> Iterator[tuple[Sentence, int]]:
    """Each sentence with its offset in the joined text."""
    lengths = (len(sentence.text) + 1 for sentence in document.sentences)
    return zip(document.sentences, accumulate(lengths, initial=0), strict=False)


def _relabelled(sentence: Sentence, entities: list[Entity]) -> Sentence:
    labelled = {frozenset((pair.a, pair.b)): pair for pair in sentence.pairs}
    closest = [_closest(sentence, entity.parts[0]) for entity in entities]
    pairs = [
        Pair(pair.id, a, b, pair.label)
        for a, b in combinations(range(len(entities)), 2)
        if entities[a].text != entities[b].text
        and (pair := labelled.get(frozenset((closest[a], closest[b]))))
    ]
    return Sentence(sentence.id, sentence.text, entities, pairs)


def _closest(sentence: Sentence, span: Span) -> int:
    """The entity that shares the largest part of their union with a span, or -1."""

    def overlap(entity: Entity) -> float:
        shared = sum(max(min(end, span[1]) - max(start, span[0]), 0) for start, end in entity.parts)
        return shared / (sum(end - start for start, end in (*entity.parts, span)) - shared)

    overlaps = [overlap(entity) for entity in sentence.entities]
    return overlaps.index(max(overlaps)) if any(overlaps) else -1

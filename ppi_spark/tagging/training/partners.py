"""Labels for the partners head, from corpora that each mark other kinds of name.

A corpus says nothing of the kinds that it does not mark. So an unmarked token may be in a name of such a
kind, and the likelihood sums over both readings.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ppi_spark.formats.corpora.tagged_text import UNTYPED, Span, TaggedPassage, TaggedText
from ppi_spark.tagging.labels import (
    BEGINS,
    COMPLEX,
    ENDS,
    FAMILY,
    INSIDE,
    OTHER,
    OUTSIDE,
    PROTEIN,
    SINGLE,
    labels_of_span,
)
from ppi_spark.tagging.training.crf import LabelSets
from ppi_spark.tagging.training.projection import ANY_LABEL, Projection

_DISEASE = "diseaseorphenotypicfeature"
_NOT_PROTEINS = "chemical simple_chemical chemicalentity cellline domainmotif organismtaxon sequencevariant"

KINDS_OF_LABEL = {
    **dict.fromkeys(("protein", "gene"), (PROTEIN,)),
    "gene_or_gene_product": (PROTEIN, FAMILY),
    "geneorgeneproduct": (PROTEIN, FAMILY, COMPLEX),
    "family": (FAMILY,),
    "familyname": (FAMILY, COMPLEX),
    "complex": (COMPLEX,),
    UNTYPED: (PROTEIN, FAMILY, COMPLEX, OTHER),
    **dict.fromkeys([*_NOT_PROTEINS.split(), _DISEASE], (OTHER,)),
}
"""What a corpus's type may be, in lower case. The corpus marks every name of the first kind."""

# RegulaTome's "out of scope" holds classes ("ubiquitin ligase"), and names inside those of pathways.
_OUT_OF_SCOPE = "oos"
_SENTENCES_PER_NAME = 2


def marks_families(corpus: TaggedText) -> bool:
    return any(span.label.lower() in ("family", "complex") for one in corpus.passages for span in one.spans)


def marked_kinds(corpus: TaggedText) -> set[int]:
    """Those of which it marks every name. Only a corpus that goes as far as diseases marks all OTHER ones."""
    labels = {span.label.lower() for passage in corpus.passages for span in passage.spans}
    kinds = {KINDS_OF_LABEL[label][0] for label in labels & KINDS_OF_LABEL.keys()}
    return kinds if _DISEASE in labels else kinds - {OTHER}


def allowed_partners(projection: Projection, taught: set[int]) -> LabelSets:
    """`taught` are the kinds that any corpus marks.

    Of mentions that overlap, the longest wins, but `cyclin E-Cdk2` is two proteins and not one complex.
    """
    tokens, labels = projection.tokens, [label.lower() for label in projection.labels]
    unmarked = taught - marked_kinds(projection.corpus)
    allowed = np.full(len(tokens), 1 << OUTSIDE | _anywhere_in(*unmarked), np.int64)

    firsts, stops = projection.covered
    starts_before = np.append(0, np.cumsum(np.bincount(firsts, minlength=len(tokens))))
    is_symbol = tokens.words.has_capital[tokens.word]
    taken = np.zeros(len(tokens), bool)
    for span in np.argsort(firsts - stops, kind="stable"):
        first, stop, label = firsts[span], stops[span], labels[span]
        if first >= stop or taken[first:stop].any() or label not in (*KINDS_OF_LABEL, _OUT_OF_SCOPE):
            continue
        if label == "complex" and stop - first > 2 and starts_before[stop] - starts_before[first] > 2:
            continue
        is_plain = not is_symbol[first:stop].any()
        if label == _OUT_OF_SCOPE:
            allowed[first:stop] = 1 << OUTSIDE | _anywhere_in(OTHER) if is_plain else ANY_LABEL
            continue
        taken[first:stop] = True
        if tokens.sentence_of[first] != tokens.sentence_of[stop - 1]:
            allowed[first:stop] = ANY_LABEL
        elif label == "familyname" and is_plain:
            # These corpora count classes such as "transcription factor" as families.
            allowed[first:stop] = 1 << OUTSIDE | _anywhere_in(FAMILY, COMPLEX)
        else:
            allowed[first:stop] = sum(
                1 << labels_of_span(kind, stop - first) for kind in KINDS_OF_LABEL[label]
            )
    return allowed


def _anywhere_in(*kinds: int) -> int:
    return sum(1 << SINGLE * kind + place for kind in kinds for place in (BEGINS, INSIDE, ENDS, SINGLE))


def with_swapped_names(corpus: TaggedText, names: Sequence[str], seed: int) -> TaggedText:
    """Sentences of a corpus in which one protein is renamed, so that each of some names is seen a few times.

    Corpora hold few names that are plain words, as the fly's are: `Dachsous`, `Frizzled`.
    """
    projection = Projection.of(corpus)
    tokens, (firsts, stops) = projection.tokens, projection.covered
    is_protein = np.char.lower(projection.labels) == "protein"
    spans = np.flatnonzero(is_protein & (stops - firsts == 1))
    # A capital tells nothing at the start of a sentence.
    spans = spans[~np.isin(firsts[spans], tokens.sentence_offsets)]
    passages = []
    picked = np.random.default_rng(seed).choice(spans, _SENTENCES_PER_NAME * len(names))
    for span, name in zip(picked, itertools.cycle(names)):
        source, sentence = corpus.passages[projection.text[span]], tokens.sentence_of[firsts[span]]
        start, end = (
            tokens.start[tokens.sentence_offsets[sentence]],
            tokens.end[tokens.sentence_offsets[sentence + 1] - 1],
        )
        at, until = int(tokens.start[firsts[span]]), int(tokens.end[firsts[span]])
        growth = len(name) - (until - at)
        moved = [
            Span(
                one.start - start + growth * (one.start >= until),
                one.end - start + growth * (one.end >= until),
                one.label,
            )
            for one in source.spans
            if start <= one.start and one.end <= end
        ]
        passages.append(
            TaggedPassage(source.document, source.text[start:at] + name + source.text[until:end], moved)
        )
    return replace(
        corpus, name=f"{corpus.name}, with names swapped in", passages=passages, are_sentences=True
    )

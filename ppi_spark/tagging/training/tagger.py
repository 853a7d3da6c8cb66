"""Train the tagger's heads on whichever corpora suit each."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ppi_spark.arrays import offsets_of
from ppi_spark.errors import InputError
from ppi_spark.formats.corpora.tagged_text import TaggedText
from ppi_spark.formats.documents import Tally
from ppi_spark.model_folder import ModelFolder
from ppi_spark.progress import track
from ppi_spark.tagging.attributes import token_attributes, word_attributes
from ppi_spark.tagging.chain import ILLEGAL, Chain
from ppi_spark.tagging.labels import BEGINS, OTHER, SINGLE
from ppi_spark.tagging.tagger import Tagger
from ppi_spark.tagging.templates import REACH, Line, Templates
from ppi_spark.tagging.training.crf import LabelSets
from ppi_spark.tagging.training.fitting import fit_weights
from ppi_spark.tagging.training.heads import HEADS, Head
from ppi_spark.tagging.training.partners import allowed_partners, marked_kinds, marks_families
from ppi_spark.tagging.training.projection import (
    ENTITY_LABELS,
    GENE_LABELS,
    Projection,
    allowed_entities_by_genes,
    allowed_spans,
    allowed_tags,
    head_of,
)
from ppi_spark.tagging.weights import WEIGHT_STEPS, WordTable
from ppi_spark.tagging.word_classes import WordClasses
from ppi_spark.text.tokens import Tokens
from ppi_spark.vectors.lanes import BLOCK


class Lesson(NamedTuple):
    """What one corpus teaches one head."""

    projection: Projection
    allowed: LabelSets
    auxiliary: bool


def train_tagger(
    corpora: Sequence[TaggedText],
    auxiliary: Sequence[TaggedText],
    base: Tagger | WordClasses,
    tally: Tally,
    seed: int = 0,
) -> Tagger:
    """Train each head that has a corpus. A base tagger gives its word classes and the other heads.

    Once a corpus marks families or complexes, all corpora of mentions train the partners head alone.
    Auxiliary corpora follow other conventions: they teach, but `corpora` decide where they differ.
    """
    lessons = _lessons(corpora, auxiliary, tally)
    if isinstance(base, Tagger):
        classes, arrays, heads = base.classes, dict(base.folder.arrays), dict(base.folder.info["heads"])
    elif missing := [name for name in Tagger.FEATURE_HEADS if name not in lessons]:
        raise InputError(f"new word classes need a corpus for every head, and {missing[0]!r} has none")
    else:
        classes, arrays, heads = base, base.usage.to_arrays("usage") | base.listed.to_arrays("listed"), {}
    if "genes" in lessons:
        # The new gene names are to be the mentions, and a partners head would take their place.
        heads.pop("partners", None)
        arrays = {name: array for name, array in arrays.items() if not name.startswith("partners.")}

    if "entities" in lessons and "genes" in lessons:
        teacher = fit_head(HEADS["entities"], lessons["entities"], classes, seed)
        lessons["entities"] += entity_lessons_from_genes(teacher, lessons["genes"], classes)
    for name in track(list(lessons), "Training"):
        arrays |= fit_head(HEADS[name], lessons[name], classes, seed).to_arrays(name)
        sources = [(lesson.projection.corpus, lesson.auxiliary) for lesson in lessons[name]]
        arrays[f"{name}.documents"] = np.unique([one for corpus, _ in sources for one in corpus.documents])
        heads[name] = {
            "corpora": [{"name": c.name, "sha256": c.sha256, "auxiliary": aside} for c, aside in sources],
            "schedule": dataclasses.asdict(HEADS[name].schedule) | {"seed": seed, "bonus": HEADS[name].bonus},
            "templates": HEADS[name].templates,
        }
    info: dict[str, object] = {"heads": heads}
    if isinstance(base, Tagger) and lessons.keys().isdisjoint(Tagger.FEATURE_HEADS):
        info["extends"] = base.fingerprint
    return Tagger(ModelFolder.build(Tagger.KIND, Tagger.FORMAT_VERSION, info, arrays))


def _lessons(
    corpora: Sequence[TaggedText], auxiliary: Sequence[TaggedText], tally: Tally
) -> dict[str, list[Lesson]]:
    lessons: dict[str, list[Lesson]] = {}
    are_partners = any(map(marks_families, corpora))
    taught = {kind for corpus in (*corpora, *auxiliary) for kind in marked_kinds(corpus)}
    for place, corpus in enumerate([*corpora, *auxiliary]):
        projection = Projection.of(corpus)
        name = "partners" if are_partners and not corpus.are_words else head_of(corpus)
        if name == "partners":
            allowed = allowed_partners(projection, taught)
        elif name == "pos":
            allowed = allowed_tags(projection)
        else:
            known = GENE_LABELS if name == "genes" else ENTITY_LABELS
            allowed = allowed_spans(projection, known)
            tally["mentions of other types, not learned"] += int((projection.types(known) < 0).sum())
        if place >= len(corpora) and name not in lessons:
            raise InputError(f"{corpus.name} is auxiliary, and no main corpus has labels of its kind")
        lessons.setdefault(name, []).append(Lesson(projection, allowed, place >= len(corpora)))
    return lessons


def entity_lessons_from_genes(
    teacher: Chain, lessons: Sequence[Lesson], classes: WordClasses
) -> list[Lesson]:
    """JNLPBA is about blood cells before 2002. Gene corpora show what is a name elsewhere, and today."""
    derived = []
    for projection, _, _ in lessons:
        tokens = projection.tokens
        attributes = word_attributes(tokens.words, classes), token_attributes(tokens)
        guesses = teacher.decode(*attributes, Line.of(tokens))
        derived.append(Lesson(projection, allowed_entities_by_genes(projection, guesses), False))
    return derived


def fit_head(head: Head, lessons: Sequence[Lesson], classes: WordClasses, seed: int) -> Chain:
    templates = Templates.parse(head.templates)
    columns = (feature_columns(templates, lesson.projection.tokens, classes) for lesson in lessons)
    keys = np.concatenate([np.stack(list(own), axis=1) for own in columns])
    sizes = [np.diff(lesson.projection.tokens.sentence_offsets) for lesson in lessons]
    allowed = np.concatenate([lesson.allowed for lesson in lessons])
    offsets = offsets_of(np.concatenate(sizes))
    auxiliary = np.repeat([lesson.auxiliary for lesson in lessons], list(map(len, sizes)))
    weights, transitions = fit_weights(
        keys, allowed, offsets, auxiliary, head.legal, head.size, head.schedule, seed
    )

    if head.bonus:
        opening = [SINGLE * kind + place for kind in range(OTHER) for place in (BEGINS, SINGLE)]
        transitions[:, opening] += round(head.bonus * WEIGHT_STEPS)

    labels = head.legal.shape[1]
    padding = -labels % BLOCK
    padded = np.full((labels + padding + 1, labels + padding), ILLEGAL, np.int32)
    padded[[*range(labels), -1], :labels] = transitions.clip(ILLEGAL)
    return Chain(templates, WordTable(weights.keys, np.pad(weights.rows, ((0, 0), (0, padding)))), padded)


def feature_columns(templates: Templates, tokens: Tokens, classes: WordClasses) -> Iterator[np.ndarray]:
    """For each template, its key at each token."""
    words, line = word_attributes(tokens.words, classes), Line.of(tokens)
    places = np.flatnonzero(line.token >= 0)
    word_keys = templates.word_keys(words, 0, words.shape[1]).astype(np.uint32)
    for offset, keys in zip(templates.word_offsets, word_keys, strict=True):
        yield keys[line.word[places + offset]]
    for keys in templates.context_keys(words, token_attributes(tokens), line):
        yield keys[places - REACH].astype(np.uint32)

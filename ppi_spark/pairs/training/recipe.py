"""Turns labelled corpora of either kind into examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ppi_spark.errors import InputError
from ppi_spark.formats.batching import text_batches
from ppi_spark.formats.corpora.pair_corpus import PairCorpus
from ppi_spark.formats.corpora.pair_documents import Label, PairDocument, PairDocuments, Partners
from ppi_spark.formats.documents import Tally
from ppi_spark.genes.index import GeneIndex
from ppi_spark.pairs.candidates import Mentions, corpus_candidates, text_candidates
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.reaction_words import TYPE_NAMES
from ppi_spark.pairs.training.examples import UNKNOWN, Examples
from ppi_spark.pairs.training.learning import with_bags_resolved
from ppi_spark.pairs.training.raw_text import as_articles, as_running_text
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagged, Tagger

AnyPairCorpus = PairCorpus | PairDocuments

AUXILIARY_WEIGHT = 0.5


@dataclass(frozen=True)
class Recipe:
    """What goes into a model besides the corpora that define its task."""

    tagger: Tagger
    parser: Parser
    also: Sequence[AnyPairCorpus] = ()
    teach: Sequence[AnyPairCorpus] = ()
    own_mentions: bool = False
    """Whether to learn from labelled sentences a second time, with the mentions that our tagger finds."""
    physical: bool = False
    """Whether the `also` sentences' pairs of regulation, likeness and so on count as false."""
    spare_taggers: Sequence[Tagger] = ()
    """They read the texts that `tagger` was trained on, where it would make too few of its usual errors."""
    precision: float = 0
    """The least that the threshold must give."""

    def without(self, articles: set[str]) -> "Recipe":
        also, teach = ([corpus.without(articles) for corpus in some] for some in (self.also, self.teach))
        return replace(self, also=also, teach=teach)

    def examples(self, corpora: Sequence[AnyPairCorpus]) -> Examples:
        parts = [part for corpus in corpora for part in self._parts(corpus)]
        if not parts:
            raise InputError(f"{' + '.join(corpus.name for corpus in corpora)} has no pairs")
        for corpus in self.teach:
            parts += [part.with_keys(taught=np.ones(len(part), bool)) for part in self._parts(corpus)]
        for corpus in self.also:
            physical = self.physical and isinstance(corpus, PairCorpus)
            parts += [
                (_physical_only(part) if physical else part).as_auxiliary(AUXILIARY_WEIGHT)
                for part in self._parts(corpus)
            ]
        return with_bags_resolved(Examples.joined(parts))

    def of_sentences(self, corpus: PairCorpus) -> Examples:
        """Every pair of the corpus, in order."""
        analysis, labels = Analysis.of(corpus_candidates(corpus, self.tagger), self.parser), corpus.labels()
        return Examples.of(analysis, corpus.articles(), labels, np.arange(len(labels)))

    def _parts(self, corpus: AnyPairCorpus) -> Iterator[Examples]:
        if isinstance(corpus, PairCorpus):
            if any(corpus.pairs()):
                yield self.of_sentences(corpus)
            if not self.own_mentions:
                return
            corpus = as_running_text(corpus)
        for tagger, documents in self._by_tagger(corpus.documents).items():
            for batch in text_batches(as_articles(documents)):
                yield from self._of_texts(documents[: len(batch)], tagger.tag_documents(batch))
                documents = documents[len(batch) :]

    def _by_tagger(self, documents: Sequence[PairDocument]) -> dict[Tagger, list[PairDocument]]:
        """Each text goes to the first tagger that was not trained on it."""
        taggers = self.tagger, *self.spare_taggers
        seen = [set(map(str, one.training_documents(one.mentions_head).tolist())) for one in taggers]
        shares = defaultdict(list)
        for document in documents:
            fresh = (one for one, known in zip(taggers, seen, strict=True) if document.article not in known)
            shares[next(fresh, self.tagger)].append(document)
        return shares

    def _of_texts(self, documents: Sequence[PairDocument], tagged: Tagged) -> Iterator[Examples]:
        tokens, mentions = tagged.tokens, Mentions.of_genes(GeneIndex.load().mentions(tagged))
        texts = [documents[text] for text in tokens.text_of[mentions.first]]
        spans = tokens.start[mentions.first].tolist(), tokens.end[mentions.stop - 1].tolist()
        partner = list(map(PairDocument.partner_at, texts, *spans))
        for batch in text_candidates(tagged, mentions, Tally()):
            analysis, bags, rows = Analysis.of(batch, self.parser), dict[tuple[int, Partners], int](), []
            for pair, (a, b) in enumerate(zip(*batch.mentions.row[[batch.a, batch.b]].tolist(), strict=True)):
                partners = frozenset(one for one in (partner[a], partner[b]) if one is not None)
                # Two names of one partner are no homodimer.
                label = texts[a].label(partners) if len(partners) == 1 + (a != b) else Label(None)
                bag = bags.setdefault((id(texts[a]), partners), len(bags))
                rows.append((texts[a].article, bag, *_targets(texts[a], label, analysis, pair)))
            articles, bag_numbers, labels, reactions = zip(*rows, strict=True)
            known = np.array(labels) != UNKNOWN
            if known.any():
                yield Examples.of(analysis, articles, labels, bag_numbers, reactions).take(known)


def _targets(document: PairDocument, label: Label, analysis: Analysis, pair: int) -> tuple[int, int]:
    """Whether a pair is to score high, and whether it is a reaction. Either can be UNKNOWN."""
    modifies = analysis.keyword_cue[pair] == Cue.MODIFY
    # A denial scores as the claim that it denies. Most corpora label neither denials nor cleavage.
    if analysis.denied[pair]:
        return int(label.denied) if document.lists_denials else UNKNOWN, UNKNOWN
    cleaves = modifies and TYPE_NAMES[analysis.outline.reaction[analysis.keyword[pair]]] == "cleavage"
    if label.true is None or (cleaves and document.has_offsets and not label.true):
        return UNKNOWN, UNKNOWN
    reacts = bool(label.types - {"binding"}) and (modifies or "binding" not in label.types)
    return label.true, reacts if label.types else UNKNOWN


def _physical_only(examples: Examples) -> Examples:
    """A pair stays true only if its interaction word is one of binding, modifying or partnership."""
    word = examples.measured["keyword_class"]
    return examples.with_keys(label=examples.labels & (word > 0) & (word <= Cue.PARTNER))

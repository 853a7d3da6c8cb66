"""From articles, or from a pair corpus, to scored pairs with their evidence."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ppi_spark.arrays import Flags, Floats32, Integers
from ppi_spark.formats.batching import GENE_BATCH_BYTES, joined, text_batches
from ppi_spark.formats.corpora.pair_corpus import Document, Pair, PairCorpus, Sentence
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import (
    CORPUS_INTERACTIONS,
    IDENTIFICATION,
    INTERACTIONS,
    KEYED_INTERACTIONS,
    SOURCE,
    with_article_columns,
)
from ppi_spark.genes.index import GeneIndex
from ppi_spark.methods.detection import VERSION
from ppi_spark.model_folder import fingerprint_of
from ppi_spark.pairs.candidates import BATCH_PAIRS, Candidates, Mentions, corpus_candidates, text_candidates
from ppi_spark.pairs.features.article import contact_sentences, triage_screen
from ppi_spark.pairs.features.every import Features
from ppi_spark.pairs.features.measures import Measured
from ppi_spark.pairs.full_text import article_pairs
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.repeats import without_repeats
from ppi_spark.pairs.sources import with_sources
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.syntax.mutations import spelt_out
from ppi_spark.pairs.syntax.outline import Outline
from ppi_spark.pairs.syntax.reaction_words import BINDING, TYPE_NAMES
from ppi_spark.pairs.syntax.reactions import nearest_reactions, second_reactions
from ppi_spark.storage import Location
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagged, Tagger
from ppi_spark.text.articles import ArticleTexts
from ppi_spark.text.tokens import Tokens

SEARCHED, PAIRS = "records searched for pairs", "pairs found"

Columns = dict[str, pa.Array | np.ndarray]


class _Scored(NamedTuple):
    analysis: Analysis
    measured: Measured
    scores: Floats32


@dataclass(frozen=True)
class Extractor:
    model: PairModel
    genes: GeneIndex
    tagger: Tagger
    parser: Parser

    @classmethod
    def load(cls, model: Location | None, genes: GeneIndex) -> "Extractor":
        """The model in a folder, or the shipped one, with the tagger and parser that it was trained with."""
        pairs = PairModel.load(model)
        return cls(pairs, genes, Tagger.used_by(pairs.folder), Parser.used_by(pairs.folder))

    @property
    def threshold(self) -> float:
        return self.model.threshold

    @property
    def fingerprint(self) -> str:
        """Changes whenever any model that it reads does."""
        parts = self.model, self.genes, self.tagger.folder, self.parser, triage_screen()
        return fingerprint_of(" ".join([VERSION, *(part.fingerprint for part in parts)]).encode())

    def keyed_pairs(
        self,
        documents: pa.Table,
        tally: Tally,
        schema: pa.Schema = KEYED_INTERACTIONS,
        candidates: bool = False,
    ) -> pa.Table:
        """The pairs of any number of documents, with those of their columns that `schema` has."""
        tables = []
        for batch in text_batches(documents, GENE_BATCH_BYTES):
            pairs = article_pairs(self, batch, tally, candidates)
            tables.append(with_article_columns(pairs, batch, schema))
            tally.update({SEARCHED: len(batch), "candidate pairs" if candidates else PAIRS: len(pairs)})
        return joined(tables, schema)

    def extract(self, documents: pa.Table, tally: Tally, candidates: bool = False) -> pa.Table:
        """The pairs that interact, or with `candidates` every two mentions, as INTERACTIONS."""
        return self.pairs_of(*self.mentions(documents), tally, candidates)

    def mentions(self, documents: pa.Table) -> tuple[Tagged, pa.Table]:
        """A batch of documents with its tags, and its gene mentions."""
        tagged = self.tagger.tag_documents(documents)
        mesh = documents["mesh"] if "mesh" in documents.column_names else None
        return tagged, self.genes.mentions(tagged, mesh)

    def pairs_of(
        self,
        tagged: Tagged,
        genes: pa.Table,
        tally: Tally,
        candidates: bool = False,
        favoured: Flags | None = None,
        texts: ArticleTexts | None = None,
    ) -> pa.Table:
        """The same from all the gene mentions of a batch.

        Given `favoured` mentions, only their sentences are read, and they are shown where a pair is repeated.
        `texts` says what the tagged texts are, unless they are abstracts.
        """
        tokens, mentions, tables = tagged.tokens, Mentions.of_genes(genes), []
        wanted = self.worth_reading(tokens, candidates)
        if favoured is not None:
            named = tokens.sentences_with(mentions.first[favoured])
            # The next sentence may refer back to it.
            wanted &= named | np.append(False, named)[:-1]
        favoured = np.zeros(len(genes), bool) if favoured is None else favoured
        for batch in text_candidates(tagged, mentions, tally, self.model.reads_context, wanted):
            if not (scored := self._screened(batch, candidates)):
                continue
            rows: Integers = np.flatnonzero((scored.scores >= self.threshold) | candidates)
            if not candidates:
                distinct = without_repeats(scored.analysis, rows, scored.scores, genes, favoured)
                tally["pairs left out: said again in their sentence"] += len(rows) - len(distinct)
                rows = distinct
            evidence = _evidence(scored.analysis.outline.candidates, genes, rows)
            tables.append(pa.table(evidence | self._verdicts(scored, rows), INTERACTIONS))
        named = genes.select(["document", "name"]).append_column("start", [tokens.start[mentions.first]])
        return with_sources(joined(tables, INTERACTIONS), texts or ArticleTexts.of_abstracts(tokens), named)

    def worth_reading(self, tokens: Tokens, candidates: bool = False) -> Flags:
        """Whether each sentence may give a row, to judge by its words alone."""
        if self.model.screen and self.model.screen.needs_contact and not candidates:
            return contact_sentences(tokens)
        return np.ones(len(tokens.sentence_offsets) - 1, bool)

    def extract_corpus(self, corpus: PairCorpus, tally: Tally, candidates: bool = False) -> pa.Table:
        """The same for a corpus's own pairs, as CORPUS_INTERACTIONS. Its labels are not looked at."""
        tables = []
        for batch in corpus.batches(BATCH_PAIRS):
            pairs = list(batch.pairs())
            tally["pairs of the corpus scored"] += len(pairs)
            scored = self._scored(Analysis.of(corpus_candidates(batch, self.tagger), self.parser))
            rows = np.flatnonzero((scored.scores >= self.threshold) | candidates)
            table = pa.Table.from_pylist([_corpus_evidence(*pairs[row]) for row in rows], CORPUS_INTERACTIONS)
            columns = dict(zip(table.column_names, table.columns, strict=True))
            tables.append(pa.table(columns | self._verdicts(scored, rows), CORPUS_INTERACTIONS))
        return joined(tables, CORPUS_INTERACTIONS)

    def _screened(self, candidates: Candidates, every: bool) -> _Scored | None:
        """The pairs that pass the screen. With `every` the others too, with a score of 0."""
        outline = Outline.of(candidates)
        passes = self.model.screen.passes(outline) if self.model.screen else np.ones(len(candidates), bool)
        if every:
            tokens = candidates.tagged.tokens
            passes &= self.worth_reading(tokens)[tokens.sentence_of[outline.token[outline.a]]]
            scored = self._scored(Analysis.parsed(outline, self.parser))
            return scored._replace(scores=scored.scores * passes)
        if not passes.any():
            return None
        sentence = outline.sentence[outline.a]
        kept = np.bincount(sentence, passes) > 0
        # The other pairs of those sentences stay, as rivals.
        analysis = Analysis.parsed(outline.of_sentences(kept), self.parser)
        return self._scored(analysis, np.flatnonzero(passes[kept[sentence]]))

    def _scored(self, analysis: Analysis, pairs: Integers | None = None) -> _Scored:
        features = Features.of(analysis, self.model.reads_context, pairs)
        scores = self.model.score(self.model.gram_sums(features), features.measured)
        return _Scored(features.analysis, features.measured, scores * ~features.analysis.with_bystander)

    def _verdicts(self, scored: _Scored, rows: Integers) -> Columns:
        """What the model and the rules say of some pairs."""
        analysis, scores = scored.analysis, scored.scores[rows]
        outline, mutation = analysis.outline, analysis.mutation[rows]
        second = second_reactions(outline)
        keywords = np.where(second >= 0, second, analysis.keyword)
        keyword, by_second_verb = keywords[rows], second[rows] >= 0
        reacts = self.model.are_reactions(scored.measured, rows) | by_second_verb
        types = np.full(len(rows), BINDING)
        types[reacts] = nearest_reactions(outline, keywords, rows[reacts])
        b_acts = analysis.b_acts[rows] & ~by_second_verb
        return {
            "score": scores,
            "interacts": (scores >= self.threshold) & ~analysis.denied[rows],
            "type": pa.array(TYPE_NAMES).take(types),
            "enzyme": pa.array(["a", "b"]).take(pa.array(b_acts.astype(int), mask=~reacts)),
            "interaction_word": _spread(outline.spelling(keyword[keyword >= 0]), keyword >= 0),
            "negated": analysis.denied[rows],
            "speculated": analysis.speculated[rows],
            "mutation": _spread(
                spelt_out(outline.candidates.tagged.tokens, mutation[mutation >= 0]), mutation >= 0
            ),
        }


def _spread(values: pa.Array, present: Flags) -> pa.Array:
    """The values at the flagged places, and null at the others."""
    return values.take(pa.array(np.cumsum(present) - 1, mask=~present))


def _evidence(candidates: Candidates, genes: pa.Table, rows: Integers) -> Columns:
    """The document, the sentence and the two partners of some pairs.

    For a pronoun the partner is the name that it stands for, and the sentence before is evidence too.
    """
    tokens, mentions = candidates.tagged.tokens, candidates.mentions
    first, stop = genes["first_token"].to_numpy(), genes["end_token"].to_numpy()

    def span(text_column: str, prefix: str, first: Integers, stop: Integers) -> Columns:
        offsets = {f"{prefix}_start": tokens.start[first], f"{prefix}_end": tokens.end[stop - 1]}
        return {text_column: tokens.span_text(first, stop), **offsets}

    a, b = mentions.row[candidates.a[rows]], mentions.row[candidates.b[rows]]
    opening, closing = tokens.sentence_of[first[a]], tokens.sentence_of[mentions.first[candidates.b[rows]]]
    columns: Columns = {"document": genes["document"].take(a)}
    columns |= span(
        "sentence", "sentence", tokens.sentence_offsets[opening], tokens.sentence_offsets[closing + 1]
    )
    for side, row in (("a", a), ("b", b)):
        columns |= span(f"{side}_text", side, first[row], stop[row])
        columns |= {f"{side}_{name}": genes[name].take(row) for name in IDENTIFICATION.names}
    return columns | {field.name: pa.nulls(len(rows), field.type) for field in SOURCE}


def _corpus_evidence(document: Document, sentence: Sentence, pair: Pair) -> dict[str, Any]:
    text = sentence.text
    record: dict[str, Any] = {"pair_id": pair.id, "pmid": document.pmid}
    record |= {"sentence": text, "sentence_start": 0, "sentence_end": len(text)}
    partners = sorted((sentence.entities[pair.a], sentence.entities[pair.b]), key=lambda one: one.parts)
    for side, entity in zip("ab", partners, strict=True):
        start, end = entity.parts[0][0], entity.parts[-1][1]
        partner = {"text": text[start:end], "start": start, "end": end, "name": entity.text}
        record |= {f"{side}_{name}": value for name, value in partner.items()}
    return record

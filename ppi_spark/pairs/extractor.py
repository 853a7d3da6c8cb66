"""From articles, or from a pair corpus, to scored pairs with their evidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers, Singles
from ppi_spark.formats.batching import joined, text_batches
from ppi_spark.formats.corpora.pair_corpus import Document, Pair, PairCorpus, Sentence
from ppi_spark.formats.documents import Tally
from ppi_spark.formats.interactions import (
    CORPUS_INTERACTIONS,
    IDENTIFICATION,
    INTERACTIONS,
    KEYED_INTERACTIONS,
    with_article_columns,
)
from ppi_spark.genes.index import GeneIndex
from ppi_spark.model_folder import fingerprint_of
from ppi_spark.pairs.candidates import BATCH_PAIRS, Candidates, Mentions, corpus_candidates, text_candidates
from ppi_spark.pairs.model import PairModel
from ppi_spark.pairs.repeats import without_repeats
from ppi_spark.pairs.syntax.analysis import Analysis
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.reactions import BINDING, TYPE_NAMES
from ppi_spark.storage import Location
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagged, Tagger

SEARCHED, PAIRS = "records searched for pairs", "pairs found"

Columns = dict[str, pa.Array | np.ndarray]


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
        return cls(pairs, genes, Tagger.behind(pairs.folder), Parser.behind(pairs.folder))

    @property
    def threshold(self) -> float:
        return self.model.threshold

    @property
    def fingerprint(self) -> str:
        """Changes whenever any of the four parts does."""
        parts = self.model, self.genes, self.tagger.folder, self.parser
        return fingerprint_of(" ".join(part.fingerprint for part in parts).encode())

    def keyed_pairs(
        self,
        documents: pa.Table,
        tally: Tally,
        schema: pa.Schema = KEYED_INTERACTIONS,
        candidates: bool = False,
    ) -> pa.Table:
        """The pairs of any number of documents, with those of their columns that `schema` has."""
        tables = []
        for batch in text_batches(documents):
            pairs = self.extract(batch, tally, candidates)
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
    ) -> pa.Table:
        """The same from gene mentions. Where a sentence repeats a pair, `favoured` ones are shown."""
        favoured = np.zeros(len(genes), bool) if favoured is None else favoured
        tables = []
        for batch in text_candidates(tagged, Mentions.of_genes(genes), tally):
            analysis = Analysis.of(batch, self.parser)
            scores, rows = self._scored(analysis, candidates)
            if not candidates:
                distinct = without_repeats(analysis, rows, scores, genes, favoured)
                tally["pairs left out: said again in their sentence"] += len(rows) - len(distinct)
                rows = distinct
            columns = _evidence(batch, genes, rows) | self._verdicts(analysis, scores, rows)
            tables.append(pa.table(columns, INTERACTIONS))
        return joined(tables, INTERACTIONS)

    def extract_corpus(self, corpus: PairCorpus, tally: Tally, candidates: bool = False) -> pa.Table:
        """The same for a corpus's own pairs, as CORPUS_INTERACTIONS. Its labels are not looked at."""
        tables = []
        for batch in corpus.batches(BATCH_PAIRS):
            pairs = list(batch.pairs())
            tally["pairs of the corpus scored"] += len(pairs)
            analysis = Analysis.of(corpus_candidates(batch, self.tagger), self.parser)
            scores, rows = self._scored(analysis, candidates)
            table = pa.Table.from_pylist([_corpus_evidence(*pairs[row]) for row in rows], CORPUS_INTERACTIONS)
            columns = dict(zip(table.column_names, table.columns, strict=True))
            tables.append(pa.table(columns | self._verdicts(analysis, scores, rows), CORPUS_INTERACTIONS))
        return joined(tables, CORPUS_INTERACTIONS)

    def _scored(self, analysis: Analysis, candidates: bool) -> tuple[Singles, Integers]:
        """Every pair's score, and the pairs to show."""
        scores = self.model.score(analysis)
        return scores, np.flatnonzero((scores >= self.threshold) | candidates)

    def _verdicts(self, analysis: Analysis, scores: Singles, rows: Integers) -> Columns:
        """What the model and the rules say of some pairs."""
        keyword = analysis.keyword[rows]
        words = analysis.outline.spelling(keyword[keyword >= 0])
        modifies, mutation = analysis.keyword_cue[rows] == Cue.MODIFY, analysis.mutation[rows]
        mutations = analysis.outline.candidates.tagged.tokens.span_text(
            mutation.clip(0), mutation.clip(0) + 1
        )
        return {
            "score": scores[rows],
            "interacts": (scores[rows] >= self.threshold) & ~analysis.denied[rows],
            "type": pa.array(TYPE_NAMES).take(np.where(modifies, analysis.reaction[rows], BINDING)),
            "enzyme": pa.array(["a", "b"]).take(pa.array(analysis.b_acts[rows].astype(int), mask=~modifies)),
            "mutation": pc.if_else(mutation >= 0, mutations, None),
            "interaction_word": words.take(pa.array(np.cumsum(keyword >= 0) - 1, mask=keyword < 0)),
            "negated": analysis.denied[rows],
            "speculated": analysis.speculated[rows],
        }


def _evidence(candidates: Candidates, genes: pa.Table, rows: Integers) -> Columns:
    """The document, the sentence and the two partners of some pairs."""
    tokens, mentions = candidates.tagged.tokens, candidates.mentions

    def span(text_column: str, prefix: str, first: Integers, stop: Integers) -> Columns:
        offsets = {f"{prefix}_start": tokens.start[first], f"{prefix}_end": tokens.end[stop - 1]}
        return {text_column: tokens.span_text(first, stop), **offsets}

    a, b = candidates.a[rows], candidates.b[rows]
    sentence, bounds = tokens.sentence_of[mentions.first[a]], tokens.sentence_offsets
    columns: Columns = {"document": genes["document"].take(a)}
    columns |= span("sentence", "sentence", bounds[sentence], bounds[sentence + 1])
    for side, mention in (("a", a), ("b", b)):
        columns |= span(f"{side}_text", side, mentions.first[mention], mentions.stop[mention])
        columns |= {
            f"{side}_{f.name}": genes[f.name].take(mention)
            if f.name in genes.column_names
            else pa.nulls(len(mention), f.type)
            for f in IDENTIFICATION
        }
    return columns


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

"""Measures the tagger and the parser on whatever each corpus labels."""

from collections.abc import Sequence

import numpy as np

from ppi_spark.errors import InputError
from ppi_spark.evaluation.metrics import Confusion
from ppi_spark.evaluation.report import Cell, Report, Table
from ppi_spark.formats.corpora.tagged_text import UNTYPED, TaggedText
from ppi_spark.tagging.labels import ENTITY_TYPES, GENE_TYPES, OTHER, PARTNER_TYPES, Spans
from ppi_spark.tagging.parser import Parser
from ppi_spark.tagging.tagger import Tagged, Tagger
from ppi_spark.tagging.training.partners import marks_families
from ppi_spark.tagging.training.projection import ENTITY_LABELS, GENE_LABELS, Projection, head_of
from ppi_spark.tagging.training.scoring import attachment_scores, exact_matches, overlap_rates, tag_accuracy

_MOLECULES = [ENTITY_TYPES.index(name) for name in ("protein", "DNA", "RNA")]
_RATES = ["Precision", "Recall", "F1"]


def tagger_report(corpora: Sequence[TaggedText], tagger: Tagger, parser: Parser) -> Report:
    """A table for each corpus. Documents that a model was trained on are left out, and counted."""
    tables = []
    for whole in corpora:
        head = "partners" if marks_families(whole) else head_of(whole)
        seen = tagger.training_documents(tagger.mentions_head if head == "partners" else head).tolist()
        if head == "genes":
            seen += tagger.training_documents(tagger.mentions_head).tolist()
        if whole.is_treebank:
            seen += parser.training_documents.tolist()
        # A document that only lists its names has no spans to measure by.
        untyped = {one.document for one in whole.passages if any(span.label == UNTYPED for span in one.spans)}
        typed = whole.without(untyped)
        corpus = typed.without(set(seen))
        if not corpus.passages:
            raise InputError(f"{whole.name}: the model was trained on all of its documents")
        projection = Projection.of(corpus)
        tagged = tagger.tag(projection.tokens)
        if head == "pos":
            columns, rows = _word_rows(projection, tagged, parser)
        else:
            columns, rows = _SPAN_ROWS[head](projection, tagged)
        left_out = len(typed.documents - corpus.documents)
        note = f"{len(corpus.documents):,} documents. Left out, as they were trained on: {left_out:,}."
        tables.append(Table(corpus.name, columns, rows, note))
    return Report("Tagger", tables=tables)


def _word_rows(projection: Projection, tagged: Tagged, parser: Parser) -> tuple[list[str], list[list[Cell]]]:
    rows: list[list[Cell]] = [["part of speech", tag_accuracy(projection, tagged.pos)]]
    if projection.corpus.is_treebank:
        unlabelled, labelled = attachment_scores(projection, tagged.pos, parser)
        rows += [["head (UAS)", unlabelled], ["head and relation (LAS)", labelled]]
    return ["Of each word", "Accuracy"], rows


def _entity_rows(projection: Projection, tagged: Tagged) -> tuple[list[str], list[list[Cell]]]:
    counts = exact_matches(projection, tagged.entities, ENTITY_LABELS, ENTITY_TYPES)
    counts["all"] = sum(counts.values(), Confusion())
    rows: list[list[Cell]] = [[name, c.tp + c.fn, c.precision, c.recall, c.f1] for name, c in counts.items()]
    return ["Exact spans", "Mentions", *_RATES], rows


def _gene_rows(projection: Projection, tagged: Tagged) -> tuple[list[str], list[list[Cell]]]:
    (exact,) = exact_matches(projection, tagged.genes, GENE_LABELS, GENE_TYPES).values()
    molecules = tagged.entities.where(np.isin(tagged.entities.type, _MOLECULES))
    rows: list[list[Cell]] = [
        ["gene names, exact span", exact.precision, exact.recall, exact.f1],
        ["gene names, overlapping", *overlap_rates(projection, tagged.genes, GENE_LABELS)],
        ["partners, overlapping", *overlap_rates(projection, _partners(tagged), GENE_LABELS)],
        ["protein, DNA or RNA, overlapping", *overlap_rates(projection, molecules, GENE_LABELS)],
    ]
    return ["Found", *_RATES], rows


def _partner_rows(projection: Projection, tagged: Tagged) -> tuple[list[str], list[list[Cell]]]:
    kinds = {name: number for number, name in enumerate(PARTNER_TYPES[:OTHER])}
    counts = exact_matches(projection, tagged.partners, kinds, list(kinds))
    rows: list[list[Cell]] = [
        [f"{name}, exact span", c.precision, c.recall, c.f1] for name, c in counts.items()
    ]
    rows.append(["partners, overlapping", *overlap_rates(projection, _partners(tagged), kinds)])
    return ["Found", *_RATES], rows


def _partners(tagged: Tagged) -> Spans:
    return tagged.partners.where(tagged.partners.type != OTHER)


_SPAN_ROWS = {"entities": _entity_rows, "genes": _gene_rows, "partners": _partner_rows}

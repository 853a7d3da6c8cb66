"""The grounds for each pair: its figure, whether the article shows it or cites it, and by which methods."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags
from ppi_spark.formats.interactions import SOURCE
from ppi_spark.formats.merging import with_column
from ppi_spark.methods.cues import find_cues, method_id
from ppi_spark.methods.ontology import ancestors
from ppi_spark.text.articles import ArticleTexts
from ppi_spark.text.attribution import Attribution
from ppi_spark.text.figures import Reference, panels_of, references

_ENZYMATIC_STUDY = "MI:0415"


def with_sources(pairs: pa.Table, texts: ArticleTexts) -> pa.Table:
    """INTERACTIONS with the SOURCE columns filled in. Their `document` is one of the texts."""
    if not len(pairs):
        return pairs
    tokens, text = texts.tokens, pairs["document"].to_numpy()
    second = tokens.covering(text, *[pairs["b_start"].to_numpy()] * 2)[0]
    sentence = tokens.sentence_of[second]
    searched = texts.in_sections("figure", "table")
    searched[text] = True
    attribution = Attribution.of(texts, searched)
    cited = attribution.is_cited(sentence, second)
    grounds = _Grounds(texts, searched, attribution)
    binds = pc.equal(pairs["type"], "binding").to_numpy()
    # Most abstracts name no method and no figure, and their claims all share the first row.
    keys = np.where(
        (grounds.with_figures | grounds.with_methods)[text],
        4 * sentence.astype(np.int64) + 2 * cited + binds,
        -1,
    )
    claims, row = np.unique(np.append(-1, keys), return_inverse=True)
    found = [(None, []), *(grounds.of(key >> 2, bool(key & 2), bool(key & 1)) for key in claims[1:].tolist())]
    columns = {"passage": texts.texts["passage"].take(text), "cited": pa.array(cited)}
    for name, values in zip(("figure", "methods"), zip(*found, strict=True), strict=True):
        columns[name] = pa.array(values, SOURCE.field(name).type).take(row[1:])
    for name, column in columns.items():
        pairs = with_column(pairs, name, column)
    return pairs


class _Grounds:
    """Sentences go by their numbers in the batch."""

    def __init__(self, texts: ArticleTexts, searched: Flags, attribution: Attribution) -> None:
        self.texts, self.labels = texts, texts.texts["label"].to_pylist()
        # The paragraphs of an introduction or a discussion range over many experiments.
        self.on_one_experiment = ~texts.in_sections("introduction", "discussion", "figure", "table")
        self.referring = set(texts.tokens.sentence_of[attribution.figures].tolist())
        cues = find_cues(texts.tokens, searched)
        # The pair itself is a context of contact.
        usable = cues.is_name | cues.in_context | cues.needs_only_contact
        usable &= ~attribution.is_cited(cues.sentence, cues.token)
        self.named, self.used = defaultdict[int, set[str]](set), defaultdict[int, set[str]](set)
        for sentence, number, is_used in zip(
            cues.sentence.tolist(), cues.method.tolist(), usable, strict=True
        ):
            self.named[sentence].add(method_id(number))
            if is_used:
                self.used[sentence].add(method_id(number))
        self.with_methods = np.bincount(texts.text_of_sentence[cues.sentence], minlength=len(searched)) > 0
        self.with_figures = texts.texts["label"].is_valid().to_numpy()
        self.with_figures[texts.tokens.text_of[attribution.figures]] = True
        self._panels: dict[int, dict[int, str]] = {}

    def of(self, sentence: int, cited: bool, binds: bool) -> tuple[str | None, list[str]]:
        """A claim's figure and methods. The paragraph counts only if sentence and panel name none."""
        text = int(self.texts.text_of_sentence[sentence])
        if cited:
            return None, _most_exact(frozenset(self.named.get(sentence, ())))
        figures = self._figures(text, sentence) if self.with_figures[text] else []
        shown = self._methods(one for figure in figures for one in self._legend(text, figure))
        own = self.used.get(sentence, set())
        if not (own or shown) and self.on_one_experiment[text] and self.with_methods[text]:
            shown = self._methods(self._sentences(text))
        fitting = {one for one in shown if binds != (_ENZYMATIC_STUDY in ancestors(one))}
        return str(figures[0]) if figures else None, _most_exact(frozenset(own | fitting))

    def _figures(self, text: int, sentence: int) -> list[Reference]:
        """A legend's own, or those that the sentence refers to, or else its paragraph's only one."""
        if label := self.labels[text]:
            return [Reference(label, self._panels_in(text)[sentence])]
        if sentence in self.referring and (own := self._references([sentence])):
            return own
        if not self.on_one_experiment[text]:
            return []
        around = self._references([one for one in self._sentences(text) if one in self.referring])
        if len({figure.label for figure in around}) != 1:
            return []
        panels = {letter for figure in around for letter in figure.panels or "*"}
        return [Reference(around[0].label, "" if "*" in panels else "".join(sorted(panels)))]

    def _legend(self, text: int, figure: Reference) -> list[int]:
        """The sentences on a figure's panels. Those above the first panel are on all of them."""
        legend = self._legends.get((self.texts.document[text], figure.label))
        if legend is None or not self.with_methods[legend]:
            return []
        panels = self._panels_in(legend).items()
        return [one for one, own in panels if not (own and figure.panels) or set(own) & set(figure.panels)]

    @cached_property
    def _legends(self) -> dict[tuple[int, str], int]:
        return {(self.texts.document[text], label): text for text, label in enumerate(self.labels) if label}

    def _panels_in(self, legend: int) -> dict[int, str]:
        if legend not in self._panels:
            sentences = self._sentences(legend)
            self._panels[legend] = dict(zip(sentences, panels_of(self._written(sentences)), strict=True))
        return self._panels[legend]

    def _references(self, sentences: list[int]) -> list[Reference]:
        return [figure for sentence in self._written(sentences) for figure in references(sentence)]

    def _methods(self, sentences: Iterable[int]) -> set[str]:
        return {method for sentence in sentences for method in self.used.get(sentence, ())}

    def _sentences(self, text: int) -> range:
        return range(*self.texts.tokens.text_offsets[text : text + 2].tolist())

    def _written(self, sentences: Iterable[int]) -> list[str]:
        tokens = self.texts.tokens
        spans = (tokens.sentence_offsets[one : one + 2] for one in sentences)
        return [
            tokens.data[tokens.byte_start[first] : tokens.byte_end[stop - 1]].tobytes().decode()
            for first, stop in spans
        ]


@lru_cache(4096)
def _most_exact(methods: frozenset[str]) -> list[str]:
    return sorted(methods.difference(*map(ancestors, methods)))

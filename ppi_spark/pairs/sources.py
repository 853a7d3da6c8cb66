"""The grounds for each pair: its figure, whether the article shows it or cites it, and by which methods."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Integers
from ppi_spark.formats.interactions import SOURCE
from ppi_spark.formats.merging import with_column
from ppi_spark.genes.keys import name_keys
from ppi_spark.methods.cues import find_cues, method_id
from ppi_spark.methods.ontology import ancestors
from ppi_spark.text.articles import ArticleTexts
from ppi_spark.text.attribution import Attribution
from ppi_spark.text.figures import Reference, panels_of, references

_ENZYMATIC_STUDY = "MI:0415"
_NOT_SHOWN = re.compile(r"not (?:shown|depicted|illustrated)|unpublished")


class _Claim(NamedTuple):
    sentence: int
    cited: bool
    hedged: bool
    binds: bool


def with_sources(pairs: pa.Table, texts: ArticleTexts, mentions: pa.Table) -> pa.Table:
    """INTERACTIONS with the SOURCE columns filled in. Their `document` is one of the texts.

    `mentions` has the `document`, `start` and `name` of every partner that the texts name.
    """
    if not len(pairs):
        return pairs
    tokens, text = texts.tokens, pairs["document"].to_numpy()
    places = np.append(text, mentions["document"]), np.append(pairs["b_start"], mentions["start"])
    second, named = np.split(tokens.covering(*places, places[1])[0], [len(pairs)])
    sentence = tokens.sentence_of[second]
    searched = texts.in_sections("figure", "table")
    searched[text] = True
    attribution = Attribution.of(texts, searched)
    cited = attribution.is_cited(sentence, second)
    grounds = _Grounds(texts, searched, attribution, tokens.sentence_of[named], mentions["name"])
    # Most abstracts name no method and no figure, and their claims all share the first row.
    asked = (grounds.with_figures | grounds.with_methods)[text]
    facts = sentence, cited, pairs["speculated"].to_numpy(), pc.equal(pairs["type"], "binding").to_numpy()
    claims = map(_Claim, *(column[asked].tolist() for column in facts))
    partners = zip(*(name_keys(pairs[f"{side}_name"].filter(asked)).tolist() for side in "ab"), strict=True)
    found = [(None, []), *map(grounds.of, claims, partners)]
    columns = {"passage": texts.texts["passage"].take(text), "cited": pa.array(cited)}
    for name, values in zip(("figure", "methods"), zip(*found, strict=True), strict=True):
        columns[name] = pa.array(values, SOURCE.field(name).type).take(np.cumsum(asked) * asked)
    for name, column in columns.items():
        pairs = with_column(pairs, name, column)
    return pairs


class _Grounds:
    """Sentences go by their numbers in the batch."""

    def __init__(
        self,
        texts: ArticleTexts,
        searched: Flags,
        attribution: Attribution,
        naming: Integers,
        names: pa.ChunkedArray,
    ) -> None:
        """`naming` has the sentence of each of the `names`."""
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
        self.partners = defaultdict[int, set[int]](set)
        rows = np.flatnonzero(np.isin(naming, cues.sentence))
        for sentence, key in zip(naming[rows].tolist(), name_keys(names.take(rows)).tolist(), strict=True):
            self.partners[sentence].add(key)
        self._panels: dict[int, dict[int, str]] = {}
        self._claims: dict[_Claim, tuple[str | None, list[int], list[int]]] = {}

    def of(self, claim: _Claim, partners: tuple[int, int]) -> tuple[str | None, list[str]]:
        """A claim's figure and methods."""
        if claim.cited:
            return None, _most_exact(frozenset(self.named.get(claim.sentence, ())))
        if claim not in self._claims:
            self._claims[claim] = self._around(claim)
        figure, legend, paragraph = self._claims[claim]
        shown = self._methods(legend + [one for one in paragraph if self._may_be_about(one, partners)])
        fitting = {one for one in shown if claim.binds != (_ENZYMATIC_STUDY in ancestors(one))}
        return figure, _most_exact(frozenset(fitting.union(self.used.get(claim.sentence, ()))))

    def _around(self, claim: _Claim) -> tuple[str | None, list[int], list[int]]:
        """Its figure, and the sentences that name a method in that figure's panel and in its paragraph.

        The paragraph counts only if sentence and panel name none, and neither does for a hedged claim.
        """
        text = int(self.texts.text_of_sentence[claim.sentence])
        figures = self._figures(text, claim.sentence) if self.with_figures[text] else []
        figure = str(figures[0]) if figures else None
        if claim.hedged:
            return figure, [], []
        legend = [one for each in figures for one in self._legend(text, each) if one in self.used]
        if legend or claim.sentence in self.used or not self.on_one_experiment[text]:
            return figure, legend, []
        return figure, [], [one for one in self._sentences(text) if one in self.used]

    def _may_be_about(self, sentence: int, partners: tuple[int, int]) -> bool:
        """Whether a sentence names both partners, or no other protein."""
        named = self.partners[sentence]
        return named.issuperset(partners) or named.issubset(partners)

    def _figures(self, text: int, sentence: int) -> list[Reference]:
        """A legend's own, or those that the sentence refers to, or else its paragraph's only one."""
        if label := self.labels[text]:
            return [Reference(label, self._panels_in(text)[sentence])]
        if sentence in self.referring and (own := self._references([sentence])):
            return own
        if not self.on_one_experiment[text] or _NOT_SHOWN.search(self._written([sentence])[0]):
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

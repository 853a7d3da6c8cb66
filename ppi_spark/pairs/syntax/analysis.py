"""What the sentences of a batch say about each candidate pair, for the features and for the output."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppi_spark.arrays import Flags, Integers, ranges
from ppi_spark.pairs.candidates import Candidates
from ppi_spark.pairs.references import self_words
from ppi_spark.pairs.syntax import reactions, scopes
from ppi_spark.pairs.syntax.cues import Cue
from ppi_spark.pairs.syntax.mutations import mutations_of
from ppi_spark.pairs.syntax.outline import FINITE_VERBS, Outline
from ppi_spark.pairs.syntax.paths import Paths
from ppi_spark.tagging.parser import Parser
from ppi_spark.text.flags import count_between, running_count

KEYWORD_REACH = 5
# What counts against a keyword as the interaction word, beside its place in Cue.
_OFF_PATH, _OUTSIDE_PAIR, _SUPERSEDED = 4, 2, 8


@dataclass(frozen=True)
class Analysis:
    outline: Outline
    paths: Paths

    @classmethod
    def of(cls, candidates: Candidates, parser: Parser) -> "Analysis":
        return cls.parsed(Outline.of(candidates), parser)

    @classmethod
    def parsed(cls, outline: Outline, parser: Parser) -> "Analysis":
        return cls(outline, Paths.of(outline, parser))

    def only(self, pairs: Integers) -> "Analysis":
        outline = self.outline.only(pairs)
        return Analysis(outline, Paths.between(outline, self.paths.head, self.paths.relation))

    @cached_property
    def keyword(self) -> Integers:
        """The unit of each pair's interaction word, or -1."""
        outline, paths = self.outline, self.paths
        first, last = outline.lists
        starts = np.maximum(first[outline.a] - KEYWORD_REACH, outline.start)
        stops = np.minimum(last[outline.b] + 1 + KEYWORD_REACH, outline.stop)
        rank = running_count(outline.is_keyword)
        places, near_pair = ranges(rank[starts], rank[stops])
        near = np.flatnonzero(outline.is_keyword)[places]
        on_path = outline.is_keyword[paths.units] & paths.in_core
        units, pair = np.append(near, paths.units[on_path]), np.append(near_pair, paths.pair[on_path])

        a, b = outline.a[pair], outline.b[pair]
        cost = outline.cue[units] + _OUTSIDE_PAIR * ((units < a) | (units > b))
        cost[: len(near)] += _OFF_PATH
        cost += _SUPERSEDED * (count_between(_second_verbs(outline), units, b) > 0)
        distance = np.minimum(np.abs(b - units), 0xFFFF)
        # Cost, distance and unit share one number, so that one minimum finds each pair's best.
        best = np.full(len(outline.a), np.iinfo(np.int64).max)
        np.minimum.at(best, pair, (cost << 48) + (distance << 32) + units)
        keyword = best.astype(np.int32)  # The low half: the unit, or all ones where there was none.
        itself = np.flatnonzero(outline.candidates.a == outline.candidates.b)
        if len(itself):
            keyword[itself] = _nearest_self_word(outline, itself)
        return keyword

    @cached_property
    def keyword_cue(self) -> Integers:
        return self.outline.near(self.outline.cue, self.keyword)

    @cached_property
    def under_negation(self) -> Flags:
        return self._touched_by(scopes.negation_scope(self.outline))

    @cached_property
    def denied(self) -> Flags:
        """That a mutant fails to bind is no denial: it is evidence that the protein does."""
        outline = self.outline
        stated = self._touched_by(scopes.denial_scope(outline))
        # "C does not bind the A-B complex" takes that complex for granted.
        denied_whole = outline.near(outline.reads("no"), outline.a - 1)
        stated &= ~outline.written_as_one | denied_whole | (outline.candidates.a == outline.candidates.b)
        return stated & (self.mutation < 0) & ~scopes.is_conditional(outline) & ~scopes.is_contrasted(outline)

    @cached_property
    def mutation(self) -> Integers:
        """The token that names each pair's mutation, or -1."""
        return mutations_of(self.outline, self.keyword)

    @cached_property
    def b_acts(self) -> Flags:
        return reactions.b_acts(self.outline, self.keyword)

    @cached_property
    def speculated(self) -> Flags:
        return self._touched_by(scopes.speculation_scope(self.outline))

    @cached_property
    def with_bystander(self) -> Flags:
        return scopes.has_bystander(self.outline)

    @cached_property
    def aliases(self) -> Flags:
        return scopes.are_aliases(self.outline)

    @cached_property
    def same_entity(self) -> Flags:
        candidates = self.outline.candidates
        return candidates.mentions.entity[candidates.a] == candidates.mentions.entity[candidates.b]

    def _touched_by(self, scope: Flags) -> Flags:
        return scope[self.outline.a] | scope[self.outline.b] | self.outline.near(scope, self.keyword)


def _nearest_self_word(outline: Outline, pairs: Integers) -> Integers:
    tokens = outline.candidates.tagged.tokens
    units, pair = ranges(outline.start[pairs], outline.stop[pairs])
    is_telling = self_words(tokens.words)[tokens.word[outline.token[units]]]
    order = np.lexsort((np.abs(units - outline.a[pairs][pair]), ~is_telling, pair))
    return units[order[np.unique(pair[order], return_index=True)[1]]]


def _second_verbs(outline: Outline) -> Flags:
    """Such as `cleaves` in "A binds C and cleaves B", where the first verb is not about B."""
    after_name_and = outline.after(outline.after(outline.is_name) & outline.tagged_as("CC"))
    modifies_name = outline.before(outline.is_name) & (outline.cue == Cue.MODIFY)
    return after_name_and & outline.is_keyword & (outline.tagged_as(FINITE_VERBS) | modifies_name)

"""Which organisms a text is about, and so whose genes its names may stand for."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Floats, Indices, Integers, offsets_of
from ppi_spark.formats.documents import document_text
from ppi_spark.genes.keys import paired
from ppi_spark.genes.organism_words import NONE, NUMBERS, UNLISTED, organisms_in_mesh, organisms_of_tokens
from ppi_spark.genes.organisms import GROUPS, ORGANISMS
from ppi_spark.genes.spans import Names
from ppi_spark.text.tokens import Numbers, Tokens, tokenise

_KINDS = np.array([*(organism.kind for organism in ORGANISMS), ""])
HUMANS, MICE = NUMBERS["human"], NUMBERS["mouse"]
MAMMAL_NUMBERS = np.flatnonzero(_KINDS == "mammal")
YEAST, _VIRUS, _ANY_PLANT = NUMBERS["yeast"], NUMBERS["viruses"], NUMBERS["plants"]
# Many of these are also names of their hosts' genes.
_VIRAL_PROTEIN = (
    r"(?i)^(tat|rev|nef|gag|pol|env|tax|rex|core|gp(41|120|160)|np|ha|na|pa|pb[12]|[elm]\d[ab]?"
    r"|(nsp?|vp|lmp|ie|ul|orf)-?\d+[a-c]?)\b"
)
_BACTERIAL_PROTEIN = r"^[A-Za-z][a-z]{2}[A-Z]$"
# Papers on any species grow proteins in these, or infect cells with them.
_HOSTS = (_KINDS == "virus") | np.isin(np.arange(UNLISTED + 1), [YEAST, NUMBERS["e-coli"]])
_DEFAULT_VOTE = 0.5
_NAMED_DEFAULT_VOTE = 1.0
_TITLE_VOTES = 2
_SENTENCE_VOTES = 4
_BODY_VOTES = 4
# An organism of no mammal is the subject of an article only if the body names it this often.
_FEWEST_IN_BODY = 8
# The share of a name's mentions in a whole article by which a species beside it holds for them all.
_OFTEN_BESIDE = 0.2
_TOOLS = _VIRUS, NUMBERS["e-coli"]
_LIKENESS = """
    homolog homologs homologue homologues homologous homology ortholog orthologs orthologue orthologues
    orthologous counterpart counterparts conserved conservation
"""


class SpeciesEvidence(NamedTuple):
    """What is known of the species of each mention."""

    text: Numbers
    named: Numbers
    """The organism that the mention's own words give, or NONE."""
    place: Indices
    """Its row of `shares`, which holds where it names no organism."""
    shares: Floats
    in_sentence: Numbers
    """The one mammal that its sentence names, or NONE."""
    is_open: Flags
    """Whether it could be human or mouse though not said to be, as the text names no third species."""
    votes: Floats
    """For each text and organism, how often it is named. Viruses are left out."""

    @property
    def mammal_votes(self) -> Floats:
        return self.votes[:, MAMMAL_NUMBERS].sum(axis=1)

    def share(self, mention: Integers, organism: Integers) -> Floats:
        """How well each organism fits a mention, from 0 to 1."""
        named = self.named[mention]
        return np.where(named == NONE, self.shares[self.place[mention], organism], named == organism)


@dataclass(frozen=True)
class Species:
    """The organisms of a batch of texts, by their numbers in ORGANISMS."""

    tokens: Tokens
    of_token: Numbers
    votes: Floats
    """For each text and organism, how often it is named."""
    is_on_yeast: Flags
    """For each text, whether yeast is its subject, and not perhaps just the host of an assay."""
    in_body: Flags
    """For each token, whether it is past the abstract of a whole article."""

    @classmethod
    def of(
        cls,
        tokens: Tokens,
        mesh: pa.ChunkedArray | None = None,
        ignored: Integers | None = None,
        in_body: Flags | None = None,
    ) -> "Species":
        """`mesh` has a list of headings for each text. They count only where the text names no organism.

        The `ignored` tokens are part of a protein's name, as in "mouse double minute 2".
        """
        of_token = organisms_of_tokens(tokens)
        if ignored is not None:
            of_token[ignored] = NONE
        in_body = np.zeros(len(tokens), bool) if in_body is None else in_body
        named = np.flatnonzero(of_token != NONE)
        named = named[~in_body[named] & ~_are_compared(tokens, named)]
        text = tokens.text_of[named]
        in_title = tokens.sentence_of[named] == tokens.text_offsets[text]
        votes = np.zeros((len(tokens.texts), UNLISTED + 1))
        np.add.at(votes, (text, of_token[named]), np.where(in_title, _TITLE_VOTES, 1))
        # Beside the name of another fungus, "yeast" means that one.
        fungi = votes[:, _KINDS == "fungus"].sum(axis=1) > votes[:, YEAST]
        precise = tokens.words.among("cerevisiae saccharomyces")[tokens.word[named]]
        is_budding = tokens.words.among("budding")[tokens.word[named - 1]]
        is_on_yeast = np.zeros(len(votes), bool)
        is_on_yeast[text[(of_token[named] == YEAST) & (in_title | is_budding)]] = True
        fungi[text[precise]] = False
        votes[fungi, YEAST] = 0
        if mesh is not None:
            votes += organisms_in_mesh(mesh) & ~votes[:, ~_HOSTS & (_KINDS != "microbe")].any(
                axis=1, keepdims=True
            )
        return cls(tokens, of_token, votes, is_on_yeast, in_body)

    def with_bodies(self, loaded: Flags) -> "Species":
        """A body names cell lines, antibodies and homologues, so only the organism that it names most counts.

        Against another that the abstract names, it counts once. A mammal without a gene file does not count,
        as its genes go by the names of the others'.
        """
        if not self.in_body.any():
            return self
        tokens, named = self.tokens, np.flatnonzero((self.of_token != NONE) & self.in_body)
        compares = tokens.sentences_with(tokens.where(tokens.words.among(_LIKENESS)))
        named = named[~compares[tokens.sentence_of[named]] & ~np.isin(self.of_token[named], _TOOLS)]
        counts = np.zeros_like(self.votes)
        np.add.at(counts, (tokens.text_of[named], self.of_token[named]), 1)
        leads = counts > counts.sum(axis=1, keepdims=True) / 2
        leads &= np.where(_KINDS == "mammal", loaded, counts >= _FEWEST_IN_BODY) & (counts > 1)
        # The text's names tell whether yeast is its subject or a host.
        leads[:, YEAST] |= counts[:, YEAST] >= counts.max(axis=1).clip(2)
        is_contested = (np.where(leads, 0, self.votes)[:, ~_HOSTS] > 0).any(axis=1, keepdims=True)
        return replace(self, votes=self.votes + np.where(is_contested, 1, _BODY_VOTES) * leads)

    def in_whole_article(self, names: Names) -> Flags:
        """Whether each mention's text has a body. There a name has one meaning, whatever its sentence."""
        return self.in_body[self.tokens.text_firsts[self.tokens.text_of[names.first] + 1] - 1]

    def settings(
        self,
        names: Names,
        group: Integers,
        prefixed: Numbers,
        default: int,
        loaded: Flags,
    ) -> SpeciesEvidence:
        """Mentions of one thing share a `group`. `prefixed` is the organism that a prefix gives each."""
        text = self.tokens.text_of[names.first]
        is_whole, sentence = self.in_whole_article(names), self.tokens.sentence_of[names.first]
        in_sentence, nearby = (np.where(is_whole, NONE, one[sentence]) for one in self._in_sentences())
        _, firsts, place = np.unique(paired(text, nearby), return_index=True, return_inverse=True)
        shares = self._shares(text[firsts], nearby[firsts], default, loaded)

        beside = self._beside(names)
        # "Human CRY1" once in a paper on plants does not make every CRY1 in it human.
        is_often = np.bincount(group, beside != NONE)[group] >= _OFTEN_BESIDE * np.bincount(group)[group]
        telling = np.where(is_often | ~self.in_body[names.first], beside, NONE)
        elsewhere = _agreed(group, telling, len(group))[group]
        elsewhere[loaded[elsewhere] & (shares[place, elsewhere] == 0)] = NONE
        # Nor does "yeast IQGAP1" hold for the IQGAP1 of a sentence on human cells.
        elsewhere[(in_sentence != NONE) & (elsewhere != in_sentence) & (elsewhere != _VIRUS)] = NONE
        # Nor is mGluA2 there a mouse's: it is a mutant.
        on_plants = self.votes[:, _KINDS == "plant"].sum(axis=1)[text] > 0
        doubtful = on_plants & (prefixed != NONE) & (_KINDS[prefixed] != "plant")
        doubtful &= shares[place, prefixed] == 0
        cases = [beside != NONE, elsewhere != NONE, doubtful]
        named = np.select(cases, [beside, elsewhere, _ANY_PLANT], prefixed)
        votes = np.where(_KINDS == "virus", 0, self.votes)
        votes[:, NUMBERS["e-coli"]] = votes[:, NUMBERS["e-coli"]].clip(max=1)
        return SpeciesEvidence(
            text,
            named,
            place,
            shares,
            in_sentence,
            (named == NONE) & (np.delete(votes, [HUMANS, MICE], axis=1).sum(axis=1)[text] == 0),
            votes,
        )

    def _in_sentences(self) -> tuple[Numbers, Numbers]:
        """For each sentence, the one mammal that it names and the one last named, or NONE."""
        tokens, named = self.tokens, np.flatnonzero(self.of_token != NONE)
        named = named[_KINDS[self.of_token[named]] == "mammal"]
        sentences = np.arange(len(tokens.sentence_offsets) - 1)
        own = _agreed(tokens.sentence_of[named], self.of_token[named], len(sentences))
        starts_anew = np.isin(sentences, np.append(tokens.sentence_of[named], tokens.text_offsets))
        return own, own[np.maximum.accumulate(sentences * starts_anew)]

    def _shares(self, text: Numbers, nearby: Numbers, default: int, loaded: Flags) -> Floats:
        """For some places in texts, each organism's votes over the winner's, or 0 if it is ruled out.

        An organism with no gene file could own any name, so it rules out those that it outvotes.
        A plant rules out every other kind that is not named twice as often.
        """
        votes = np.where(_KINDS == "virus", 0, self.votes[text])
        is_plant = _KINDS == "plant"
        votes[~is_plant & (votes < 2 * votes[:, is_plant].sum(axis=1, keepdims=True))] = 0
        # Words such as "seedling" fit every plant.
        telling = ~_HOSTS & ((np.arange(len(_HOSTS)) != _ANY_PLANT) | ~is_plant[default])
        silent = ~self.votes[text][:, telling].any(axis=1)
        silent &= ~self.is_on_yeast[text]
        votes[:, _ANY_PLANT] = 0
        votes[:, default] += np.where(votes[:, default] > 0, _NAMED_DEFAULT_VOTE, _DEFAULT_VOTE * silent)
        rows = np.flatnonzero((nearby != NONE) & (votes[np.arange(len(text)), nearby] > 0))
        votes[rows, nearby[rows]] += _SENTENCE_VOTES
        unloaded = np.where(loaded, 0, votes)
        unloaded[:, NUMBERS["e-coli"]] /= 2
        # A pathogen does not rule out the host that the article names too.
        unloaded[np.ix_(self.votes[text][:, MAMMAL_NUMBERS].any(axis=1), _KINDS == "microbe")] = 0
        winner = votes.max(axis=1, keepdims=True).clip(min=_DEFAULT_VOTE)
        return np.where(votes >= unloaded.max(axis=1, keepdims=True), votes / winner, 0)

    def _beside(self, names: Names) -> Numbers:
        """The organism that is named at the start of each mention, or just before it in its sentence."""
        tokens, first = self.tokens, names.first
        previous = np.maximum(first - 1, tokens.sentence_offsets[tokens.sentence_of[first]])
        named = np.where(self.of_token[first] != NONE, self.of_token[first], self.of_token[previous])
        unsure = np.flatnonzero((named == NONE) & (self.votes[tokens.text_of[first], _VIRUS] > 0))
        named[unsure[pc.match_substring_regex(names.text.take(unsure), _VIRAL_PROTEIN)]] = _VIRUS
        unsure = np.flatnonzero(
            (named == NONE) & (self.votes[:, _KINDS == "microbe"].sum(axis=1)[tokens.text_of[first]] > 0)
        )
        is_bacterial = pc.match_substring_regex(names.text.take(unsure), _BACTERIAL_PROTEIN)
        microbes = np.where(_KINDS == "microbe", self.votes[tokens.text_of[first[unsure[is_bacterial]]]], 0)
        named[unsure[is_bacterial]] = microbes.argmax(axis=1)
        return named


def _are_compared(tokens: Tokens, named: Integers) -> Flags:
    """Whether each organism is named as in "a homologue of the Drosophila gene"."""
    before = named - 1 - tokens.words.among("the a")[tokens.word[named - 1]]
    is_linked = tokens.words.among("of to with")[tokens.word.take(before, mode="clip")]
    return is_linked & tokens.words.among(_LIKENESS)[tokens.word.take(before - 1, mode="clip")]


def _agreed(group: Integers, named: Numbers, groups: int) -> Numbers:
    """For each of some groups, the one organism that its members name, or NONE."""
    told = named != NONE
    agreed = np.full(groups, NONE, np.int32)
    agreed[group[told]] = named[told]
    agreed[group[told & (named != agreed[group])]] = NONE
    return agreed


def cased_as(names: Names) -> Numbers:
    """HUMANS for a symbol in capitals, MICE for one with only its first letter so, and else NONE."""
    shapes = [names.matching(r"^[A-Z][A-Z\d-]+$"), names.matching(r"^[A-Z][a-z][a-z\d-]+$")]
    return np.select(shapes, [HUMANS, MICE], NONE)


def organism_number(taxon: int) -> int:
    return next((number for number, organism in enumerate(ORGANISMS) if taxon in organism.taxa), UNLISTED)


def named_taxa(documents: pa.Table) -> pa.Array:
    """For each article, the taxa that its text or MeSH terms name, and their GROUPS. Empty means unknown."""
    named = Species.of(tokenise(document_text(documents), split_sentences=False)).votes > 0
    if "mesh" in documents.column_names:
        named |= organisms_in_mesh(documents["mesh"])
    for group, kinds in GROUPS.items():
        named[:, NUMBERS[group]] = named[:, np.isin(_KINDS, kinds)].any(axis=1)
    taxa = np.array([organism.taxa[0] for organism in ORGANISMS], np.int32)
    offsets = offsets_of(named.sum(axis=1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, taxa[np.nonzero(named)[1]])

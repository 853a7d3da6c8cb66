"""The sentences that hold candidates, with each name as one unit, and what is known of every unit."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers, offsets_of, owners, ranges
from ppi_spark.kernels import Bytes
from ppi_spark.pairs.candidates import Candidates
from ppi_spark.pairs.syntax.brackets import Brackets
from ppi_spark.pairs.syntax.cues import Cue, cues_of, is_among
from ppi_spark.pairs.syntax.reaction_words import reaction_words
from ppi_spark.tagging.labels import POS_TAGS
from ppi_spark.text.flags import count_between, looked_up, running_count
from ppi_spark.text.lexicon import Hashes, Lexicon
from ppi_spark.text.tokens import Numbers

NAME = np.uint64(1)
"""The symbol of a unit that is a name."""
ROOT_LETTERS = 6
LIST_GAP = 7
AMOUNT_REACH = 4

FINITE_VERBS = "VB VBD VBP VBZ MD"
PRONOUNS = "WDT WP WP$ WRB PRP PRP$"
_FORMS = ("NN NNS NNP NNPS FW", "VB VBD VBP VBZ", "VBG", "VBN", "JJ JJR JJS", "RB RBR RBS", "CD LS", "DT PDT")
_FORM_OF = np.array(
    [next((n for n, form in enumerate(_FORMS, 1) if tag in form.split()), 0) for tag in POS_TAGS]
)
_OF_PAIRS = {"start", "stop", "listed", "written_as_one"}


class NameLists(NamedTuple):
    """For each unit, the first and last unit of its list of names. A unit in no list is both itself."""

    first: Integers
    last: Integers


@dataclass(frozen=True)
class Outline:
    """Names that overlap make one unit, and every other token is a unit by itself."""

    candidates: Candidates
    first_token: Integers
    token: Integers
    """A unit's last token."""
    is_name: Flags
    pos: Numbers
    sentence: Integers
    """A unit's sentence, counting only those in the outline."""
    sentence_offsets: Integers
    a: Integers
    b: Integers
    """The units of each pair."""

    @classmethod
    def of(cls, candidates: Candidates) -> "Outline":
        tokens, mentions = candidates.tagged.tokens, candidates.mentions
        sentences = np.flatnonzero(tokens.sentences_with(mentions.first[candidates.a]))
        every, sentence = tokens.of_sentences(sentences)
        named, goes_on = np.zeros((2, len(tokens)), bool)
        named[ranges(mentions.first, mentions.stop)[0]] = True
        goes_on[ranges(mentions.first, mentions.stop - 1)[0]] = True
        ends = np.flatnonzero(~goes_on[every])
        token, first_token = every[ends], every[np.append(0, ends[:-1] + 1)]
        unit_of = np.searchsorted(token, mentions.first)
        pos = candidates.tagged.pos_in(sentences)
        return cls(
            candidates,
            first_token,
            token,
            named[token],
            np.where(named[token], POS_TAGS.index("NN"), pos[token].astype(np.int32)),
            sentence[ends],
            offsets_of(np.bincount(sentence[ends])),
            unit_of[candidates.a],
            unit_of[candidates.b],
        )

    def __len__(self) -> int:
        return len(self.token)

    def of_sentences(self, kept: Flags) -> "Outline":
        """Some of the sentences, with all of their pairs."""
        units = np.flatnonzero(kept[self.sentence])
        pairs, sizes = kept[self.sentence[self.a]], np.diff(self.sentence_offsets)[kept]
        offsets = offsets_of(sizes)
        a, b = (np.searchsorted(units, side[pairs]) for side in (self.a, self.b))
        candidates = self.candidates.only(pairs)
        first_token, token, is_name = self.first_token[units], self.token[units], self.is_name[units]
        return Outline(
            candidates, first_token, token, is_name, self.pos[units], owners(offsets), offsets, a, b
        )

    def only(self, pairs: Integers) -> "Outline":
        """The same units with fewer pairs. What is known of the units is not worked out again."""
        fewer = replace(self, candidates=self.candidates.only(pairs), a=self.a[pairs], b=self.b[pairs])
        vars(fewer).update(
            {name: vars(self)[name] for name in vars(self).keys() - vars(fewer).keys() - _OF_PAIRS}
        )
        return fewer

    @cached_property
    def start(self) -> Integers:
        """The first unit of each pair's sentence."""
        return self.sentence_offsets[self.sentence[self.a]]

    @cached_property
    def stop(self) -> Integers:
        return self.sentence_offsets[self.sentence[self.a] + 1]

    @cached_property
    def opens_sentence(self) -> Flags:
        return np.diff(self.sentence, prepend=-1) > 0

    @cached_property
    def listed(self) -> Flags:
        """Whether the two names of each pair are in one list."""
        return self.lists.first[self.a] == self.lists.first[self.b]

    @cached_property
    def written_as_one(self) -> Flags:
        """Whether only hyphens, slashes and other names stand between the names of each pair."""
        joint = self.reads("- / : .") & self.candidates.tagged.tokens.glued[self.token]
        return count_between(~(self.is_name | joint), self.a, self.b) == 0

    @cached_property
    def lists_before(self) -> Integers:
        """For each unit, and for the end, how many lists and lone names start before it."""
        return running_count(self.is_name & (self.lists.first == np.arange(len(self))))

    def near(self, values: NDArray[Any], units: Integers) -> NDArray[Any]:
        """The value at one unit for each pair, or 0 where that is outside the pair's sentence."""
        return values.take(units, mode="clip") * ((units >= self.start) & (units < self.stop))

    def before(self, flags: Flags) -> Flags:
        """Whether each unit stands just before a flagged one of its sentence."""
        return np.append((flags & ~self.opens_sentence)[1:], False)

    def after(self, flags: Flags) -> Flags:
        return np.append(False, flags[:-1]) & ~self.opens_sentence

    def spelling(self, units: Integers) -> pa.Array:
        """Words as they are written, with a prefix such as that of `co-immunoprecipitates`."""
        tokens, token = self.candidates.tagged.tokens, self.token[units]
        hyphens = self.after(self.reads("co cross de down up hetero poly mono trans")) & self.reads("-")
        prefixed = self.after(hyphens)[units] & tokens.glued[token] & tokens.glued[token - 1]
        return tokens.span_text(token - 2 * prefixed, token + 1)

    def reads(self, words: str) -> Flags:
        """Whether each unit is a form of one of the words."""
        return looked_up(is_among(self._stems, words), self._stem) & ~self.is_name

    def tagged_as(self, tags: str) -> Flags:
        return looked_up(labels_among(POS_TAGS, tags), self.pos)

    @cached_property
    def cue(self) -> Bytes:
        cue = looked_up(cues_of(self._stems), self._stem) * ~self.is_name
        # In "levels of A were associated with B", the word is one of statistics.
        statistical = self.after(self.reads("positively negatively inversely independently significantly"))
        amount = self.reads("level expression concentration polymorphism genotype")
        for _ in range(AMOUNT_REACH):
            amount |= self.after(amount)
        cue[(statistical | amount) & self.reads("associate")] = Cue.COMPARE
        return cue

    @cached_property
    def reaction(self) -> Integers:
        """The reaction that each unit names, or whose enzyme it ends in, as a place in TYPE_NAMES."""
        return reaction_words(self._words)[0][self._word]

    @cached_property
    def is_keyword(self) -> Flags:
        """Whether a unit can name an interaction."""
        return (self.cue > 0) & (self.cue <= Cue.REGULATE)

    @cached_property
    def form(self) -> Integers:
        """A coarse part of speech, or 0 for a mark or a word of a closed class."""
        return _FORM_OF[self.pos] * ~self.reads("be have do")

    @cached_property
    def word_roots(self) -> Hashes:
        """For each distinct word, a hash that `interacts` shares with `interaction`."""
        return self._words.stem_start_hash(ROOT_LETTERS)

    @cached_property
    def roots(self) -> Hashes:
        """The finest of three views of a unit: its word."""
        return np.where(self.is_name, NAME, self.word_roots[self._word])

    @cached_property
    def kinds(self) -> Hashes:
        """The middle view: a cue's class and form, a function word itself, and else the form."""
        return self._abstract(self.cue)

    @cached_property
    def shapes(self) -> Hashes:
        """The coarsest view, in which all keywords are one class and other cues have none."""
        return self._abstract(self.is_keyword + (self.cue == Cue.NEGATE) * Cue.NEGATE)

    @cached_property
    def brackets(self) -> Brackets:
        return Brackets.of(self.tagged_as("("), self.tagged_as(")"), self.is_name, self.opens_sentence)

    @cached_property
    def lists(self) -> NameLists:
        """Lists such as "A, B (C) and the D kinase"."""
        links = self.tagged_as(f"{FINITE_VERBS} VBG IN TO : {PRONOUNS}") & ~self.reads("as include :")
        links |= self.is_keyword | (self.cue == Cue.NEGATE) | (self.cue == Cue.CONTRAST)
        return self._runs_of_names(links)

    @cached_property
    def bare_lists(self) -> NameLists:
        """As `lists`, but with nothing between the names except marks and conjunctions."""
        return self._runs_of_names(~(self.is_name | self.reads(", and or / ( ) [ ]")))

    def _runs_of_names(self, links: Flags) -> NameLists:
        """Names are in one run if they are close, and no link, such as a verb, stands between them."""
        counts = ~self.brackets.is_aside
        names = np.flatnonzero(self.is_name)
        joined = np.diff(running_count(links & counts)[names + 1]) == 0
        joined &= np.diff(running_count(counts)[names + 1]) <= LIST_GAP
        joined &= np.diff(self.sentence[names]) == 0
        # In "A binds B, and C binds D" the comma ends a clause.
        clause = self.after(self.after(self.after(self.is_name) & self.tagged_as(",")) & self.tagged_as("CC"))
        clause &= self.before(self.tagged_as(FINITE_VERBS))
        joined &= ~clause[names[1:]] | np.append(False, joined[:-1])
        firsts, lasts = names[np.append(True, ~joined)], names[np.append(~joined, True)]
        units, owner = ranges(firsts, lasts + 1)
        first, last = np.arange(len(self)), np.arange(len(self))
        first[units], last[units] = firsts[owner], lasts[owner]
        return NameLists(first, last)

    def _abstract(self, classes: Integers) -> Hashes:
        """A number for each class and form, of which there are under 16. A unit with neither is its word."""
        symbols = (16 * classes.astype(np.int64) + self.form + 16).astype(np.uint64)
        return np.where(self.is_name | (self.form + classes == 0), self.roots, symbols)

    @cached_property
    def _used_words(self) -> Flags:
        return np.bincount(self._word, minlength=len(self._words)) > 0

    @cached_property
    def _stems(self) -> Hashes:
        """Of the words that these sentences use, which may be few of the batch's."""
        return self._words.stem_hash[self._used_words]

    @cached_property
    def _stem(self) -> Numbers:
        return running_count(self._used_words).astype(np.int32)[self._word]

    @property
    def _words(self) -> Lexicon:
        return self.candidates.tagged.tokens.words

    @cached_property
    def _word(self) -> Integers:
        return self.candidates.tagged.tokens.word[self.token].astype(np.int64)


@cache
def labels_among(labels: tuple[str, ...], wanted: str) -> Flags:
    """Whether each label is one of those that `wanted` has between spaces."""
    return np.isin(labels, wanted.split())

"""Tells what an article shows from what it cites: "X bound Y (Figure 2)" from "X binds Y [12]"."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ppi_spark.arrays import Flags, Integers
from ppi_spark.text.articles import ArticleTexts
from ppi_spark.text.phrases import Phrases
from ppi_spark.text.tokens import Tokens

_OWN, _FIGURE, _KNOWN, _CITATION, _DESCRIBED, _NEITHER = range(6)
_SHOWN = "{show,report,demonstrate,find,identify,describe,establish,propose,suggest,observe,characterize}"
_BEFORE = "{previously,recently,earlier}"
_PATTERNS = {
    _OWN: [
        "{we,here,herein}",
        "{this,the present,the current} {study,work,report,paper,article}",
        "{our,these} {result,data,finding,experiment,analysis,analyses,observation,screen,structure}",
    ],
    _FIGURE: ["{fig,figs,figure,table,lane,panel}", "not shown"],
    _KNOWN: [
        "{known,thought,believed,reported,shown} to",
        "{reportedly,well known,well established,widely accepted,known that}",
        f"have {{also,long,now,further,}} been {_SHOWN}",
        f"{{we,we have,we also,we and others have,}} {_BEFORE} {_SHOWN} {{that,to,as,a}}",
        f"{{we and others,others}} {{have,}} {_SHOWN}",
        f"{{we,we have,}} {_SHOWN} {_BEFORE} {{that,to}}",
        "{previously,recently} {,we}",
        "{our,} {previous,prior,earlier,recent,past,other,several} {study,work,report,evidence,research}",
    ],
    # In the authors' own statement, this only describes a name: "we found that the recently cloned A binds".
    _DESCRIBED: [f"{{the,a,an}} {_BEFORE}"],
    # These compare the article's own result with an earlier one, or only say how it was done.
    _NEITHER: [
        "{consistent,agreement,line,keeping,accordance,contrast,contrary} {with,to} {a,the,our,} "
        "{previous,prior,earlier,recent} {study,work,report}",
        f"as {{previously,recently}} {_SHOWN}",
        f"as {_SHOWN} {{previously,recently}}",
        "{the,a,} previously {unknown,uncharacterized,unrecognized,undescribed,unidentified,unreported}",
    ],
    _CITATION: ["et al", "{review,reviewed} {in,by}", "{ref,refs} ."],
}


@dataclass(frozen=True)
class Attribution:
    """The tokens at which some texts claim a result as their own, or give it to earlier work."""

    texts: ArticleTexts
    own: Integers
    figures: Integers
    known: Integers
    citations: Integers

    @classmethod
    def of(cls, texts: ArticleTexts, searched: Flags | None = None) -> "Attribution":
        found = _phrases().find(texts.tokens, searched)
        own, figures, known, named, described = (found.first[found.value == kind] for kind in range(_NEITHER))
        opening = texts.tokens.sentence_offsets[texts.tokens.sentence_of[described]]
        known = np.sort(np.append(known, described[_last(own, described) < opening]))
        marks = _citation_marks(texts.tokens, ~texts.in_sections("abstract"))
        return cls(texts, own, figures, known, np.sort(np.append(named, marks)))

    def is_cited(self, sentence: Integers, claim: Integers | None = None) -> Flags:
        """Whether what each sentence says is earlier work. `claim` is a token of the clause that is meant."""
        texts, offsets = self.texts, self.texts.tokens.sentence_offsets
        start, stop, text = offsets[sentence], offsets[sentence + 1], texts.text_of_sentence[sentence]
        claim = stop if claim is None else claim
        own, known = _last(self.own, claim), _last(self.known, claim)
        citation, figure = _next(self.citations, claim), _next(self.figures, claim)
        # In "X binds Y [12], so we asked", the citation closes the claim before the authors speak.
        closed = citation < np.minimum(stop, np.minimum(figure, _next(self.own, claim)))
        # In "we found that X, which is known to move [12], binds Y", the citation ends what is known.
        is_aside = (own >= start) & (_next(self.citations, known) < claim) & ~closed
        by_words = {
            "said to be known": (known >= start) & (known > own) & ~is_aside,
            "said to be theirs": own >= start,
            "followed by its citation": closed & (figure >= stop),
            "in a figure": _last(self.figures, stop) >= start,
            "beside a citation": _last(self.citations, stop) >= start,
        }
        # An introduction is background until the authors turn to their own work, and so is a discussion's
        # sentence that goes on from a cited one.
        opening = texts.tokens.text_firsts[text]
        last_own = np.maximum(_last(self.own, start), _last(self.figures, start))
        last_cited = np.maximum(_last(self.known, start), _last(self.citations, start))
        goes_on = last_cited >= np.maximum.reduce([last_own, opening, offsets[sentence - 1]])
        unmarked = np.where(
            texts.in_sections("introduction")[text],
            last_own < opening,
            texts.in_sections("discussion", "other")[text] & goes_on,
        )
        return np.select(list(by_words.values()), [True, False, True, False, True], unmarked)


def are_authors(tokens: Tokens, token: Integers) -> Flags:
    """Whether each token is a cited author's name, as in `Li et al.`, `Li and Wu, 2004` or `Li (2004)`."""
    words, is_year = tokens.words, _years(tokens)
    one, two, three, four = (tokens.word[np.minimum(token + step, len(tokens) - 1)] for step in range(1, 5))
    mark, with_another = words.among(", ("), words.among("and &")[one]
    is_dated = mark[one] & is_year[two] | with_another & mark[three] & is_year[four]
    # A protein may stand before a residue's number: "BRCA2 (2001-2050)".
    is_dated &= words.matching(r"^[A-Z][a-z]+$", cased=True)[tokens.word[token]]
    return words.among("et")[one] | is_dated | with_another & words.among("colleagues coworkers")[two]


def _years(tokens: Tokens) -> Flags:
    return tokens.words.matching(r"^(19[4-9]|20[0-4])\d[a-d]?$")


@cache
def _phrases() -> Phrases:
    return Phrases.of((pattern, kind) for kind, patterns in _PATTERNS.items() for pattern in patterns)


def _citation_marks(tokens: Tokens, in_passage: Flags) -> Integers:
    """The ends of `[12]`, of `(12, 13).` and of `(Li and Wu, 2004)`."""
    words, word = tokens.words, tokens.word
    if not in_passage.any():
        return np.empty(0, np.intp)
    closing = tokens.where(words.among(") ] ;"))
    closing = closing[(closing >= 3) & in_passage[tokens.text_of[closing]]]
    is_year = _years(tokens)
    is_number = words.matching(r"^\d{1,3}$")
    named = words.has_capital | words.among(", .")
    by_year = closing[is_year[word[closing - 1]] & named[word[closing - 2]]]
    closing = closing[is_number[word[closing - 1]]]
    others = tokens.where(~(is_number | words.among(", -")))
    opening = others[np.searchsorted(others, closing) - 1]
    square = words.among("[")[word[opening]]
    # Round brackets also number the items of a list, and give a fragment's residues: "Abc (1-200)".
    ends_clause = words.among(". , ;")[word[np.minimum(closing + 1, len(word) - 1)]]
    is_range = words.among("-")[word[closing - 2]] & (tokens.end[closing - 1] - tokens.start[closing - 1] > 2)
    rounded = words.among("(")[word[opening]] & ends_clause & ~is_range
    return np.append(by_year, closing[(square | rounded) & ~tokens.glued[opening]])


def _last(places: Integers, before: Integers) -> Integers:
    return np.append(places, -1)[np.searchsorted(places, before) - 1]


def _next(places: Integers, after: Integers) -> Integers:
    return np.append(places, np.iinfo(np.int32).max)[np.searchsorted(places, after)]

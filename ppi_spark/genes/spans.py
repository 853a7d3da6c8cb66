"""Cuts a span that lists several genes into one span each: `Bax/Bcl-2`, `Smad2/3`, `IL-2, -4 and -6`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, among, ranges
from ppi_spark.genes.abbreviations import Definitions
from ppi_spark.genes.keys import Keys, name_keys
from ppi_spark.kernels import kernel
from ppi_spark.tagging.labels import OTHER, Spans
from ppi_spark.text.flags import looked_up
from ppi_spark.text.lexicon import first_fit
from ppi_spark.text.tokens import Numbers, Tokens

_GREEK = "alpha|beta|gamma|delta|epsilon|zeta"
# Unicode's own classes of letters take longer to compile than to match.
_GREEK_LETTERS = r"ß\x{370}-\x{3ff}"
_LETTERS = rf"A-Za-z{_GREEK_LETTERS}"
_NUMBER = rf"\d{{1,2}}(?:[A-Za-z]|{_GREEK})?"
_ORDINAL = f"{_GREEK}|[A-Z]|I[IV]|III"
_STEM_AND_NUMBER = rf"([{_LETTERS}]{{2}}[^{_LETTERS}]?)\d+(?:{_GREEK}|[{_LETTERS}])?$"
_STEM_AND_ORDINAL = rf"([{_LETTERS}]{{2}}.*?)(?:{_ORDINAL}|[{_GREEK_LETTERS}])$"

# What a word can be in a list. The first pattern that fits decides.
_OTHER, _SLASH, _DASH, _COMMA, _AND, _ENDING, _NUMBERED, _SYMBOL = range(8)
_SHAPES = {
    _SLASH: "/",
    _DASH: "-",
    _COMMA: ",",
    _AND: "and|or",
    _ENDING: f"{_NUMBER}|{_ORDINAL}",
    _NUMBERED: r"[A-Za-z]{2,}-?\d\w*|[a-z]\d{2,}",
    _SYMBOL: r"[a-z]*[A-Z]\w{2,}|[a-z]+[A-Z]\w*",
}


@dataclass(frozen=True)
class Names:
    """Runs of tokens, in order, and the name that each stands for."""

    first: Numbers
    stop: Numbers
    text: pa.Array
    kind: NDArray[np.int8]
    """The tagger's type, or -1 for a name that it missed."""

    @cached_property
    def _distinct(self) -> pa.DictionaryArray:
        """Most names come many times, and so are looked at only once."""
        return self.text.dictionary_encode()

    @cached_property
    def keys(self) -> Keys:
        return name_keys(self._distinct.dictionary)[self._distinct.indices]

    def matching(self, pattern: str) -> Flags:
        return np.asarray(pc.match_substring_regex(self._distinct.dictionary, pattern))[
            self._distinct.indices
        ]

    def where(self, kept: Flags) -> "Names":
        return Names(self.first[kept], self.stop[kept], self.text.filter(kept), self.kind[kept])


def listed_names(
    tokens: Tokens,
    shapes: NDArray[np.int8],
    first: Numbers,
    stop: Numbers,
    whole: Flags,
    kinds: NDArray[np.int8],
) -> Names:
    """The names in some spans. Those marked `whole` are known to be one name, and `kinds` is by token."""
    limits = span_limits(tokens, first)
    first, stop, head = _cut(first, stop, limits, whole, shapes, tokens.glued)
    text = tokens.span_text(first, stop)
    is_ending = head != np.arange(len(head))
    endings, heads = text.filter(is_ending), text.take(head[is_ending])
    stems = pc.if_else(
        pc.match_substring_regex(endings, r"^\d"),
        pc.replace_substring_regex(heads, _STEM_AND_NUMBER, r"\1"),
        pc.replace_substring_regex(heads, _STEM_AND_ORDINAL, r"\1"),
    )
    # An ending counts only after a name that ends in the same way: `NF-kappaB/65` lists nothing.
    keep = ~is_ending
    keep[is_ending] = pc.not_equal(stems, heads).to_numpy(zero_copy_only=False)
    text = pc.replace_with_mask(text, is_ending, pc.binary_join_element_wise(stems, endings, ""))
    # A span that has grown has the kind of the end that was tagged.
    kind = np.where(np.isin(kinds[first], range(OTHER)), kinds[first], kinds[stop - 1])
    return Names(first, stop, text, kind).where(keep)


def join_endings(tokens: Tokens, shapes: NDArray[np.int8], spans: Spans) -> Spans:
    """Makes one span of a list whose endings were tagged apart: `MEK1` `/` `2`. Drops lone numbers."""
    after = np.minimum(spans.first + 1, spans.stop - 1)
    is_alone = spans.stop - spans.first == 1
    is_ending = shapes[spans.first] == _ENDING
    previous = np.roll(spans.stop, 1)
    joins = is_alone & is_ending & (previous < spans.first)
    between, span = ranges(previous[joins], spans.first[joins])
    joins[np.flatnonzero(joins)[span[(shapes[between] < _SLASH) | (shapes[between] > _AND)]]] = False
    # The ending of one name may also have been taken for the start of the next: `dynamin` `I-syndapin I`.
    joins |= (previous == spans.first) & (shapes[after] == _DASH) & (shapes[spans.stop - 1] == _ENDING)
    joins &= is_ending
    joins &= tokens.sentence_of[spans.first] == tokens.sentence_of[previous - 1]
    joined = Spans(spans.first[~joins], spans.stop[~np.roll(joins, -1)], spans.type[~joins])
    return joined.where(
        ~np.asarray(pc.match_substring_regex(tokens.span_text(joined.first, joined.stop), r"^[\d\W_]*$"))
    )


def with_late_endings(tokens: Tokens, names: Names, definitions: Definitions) -> Names:
    """Makes one name, `PKC delta`, of `protein kinase C (PKC) delta`."""
    short = np.flatnonzero(among(names.first, definitions.short_first) & (names.stop + 2 < len(tokens)))
    short = short[tokens.words.among(")")[tokens.word[names.stop[short]]]]
    is_dash = tokens.words.among("-")
    ending = names.stop[short] + 1 + is_dash[tokens.word[names.stop[short] + 1]]
    words = tokens.span_text(ending, ending + 1)
    fits = np.asarray(pc.match_substring_regex(words, rf"^(?:{_GREEK}|[{_GREEK_LETTERS}])\d?$"))
    # Not so the start of another name: "(APC) beta-catenin".
    fits = fits & ~is_dash[tokens.word.take(ending + 1, mode="clip")]
    fits &= names.stop[np.searchsorted(names.first, ending, "right") - 1] <= ending + 1
    fits &= tokens.sentence_of[ending] == tokens.sentence_of[names.first[short]]
    if not fits.any():
        return names
    short, ending = short[fits], ending[fits]
    first, stop, is_short = names.first.copy(), names.stop.copy(), np.isin(np.arange(len(names.first)), short)
    long = short[names.stop[short - 1] + 1 == first[short]] - 1
    first[long + 1], stop[short] = first[long], ending + 1
    whole = pc.binary_join_element_wise(names.text.take(short), words.filter(fits), " ")
    kept = ~np.isin(names.first, ending)
    kept[long] = False
    return Names(first, stop, pc.replace_with_mask(names.text, is_short, whole), names.kind).where(kept)


def span_limits(tokens: Tokens, first: Numbers) -> NDArray[np.int64]:
    """How far each span could grow: to the next one, or to the end of its sentence."""
    return np.minimum(
        tokens.sentence_offsets[tokens.sentence_of[first] + 1], np.append(first[1:], len(tokens))
    )


def token_shapes(tokens: Tokens) -> NDArray[np.int8]:
    """What each token can be in a list."""
    fit = first_fit(tokens.words.cased, list(_SHAPES.values()))
    return looked_up(np.array([*_SHAPES, _OTHER], np.int8)[fit], tokens.word)


@kernel
def _are_two_names(left: int, right: int, hyphen_only: bool, tokens_before: int, ends_alike: bool) -> bool:
    """`Cdc42-PAK1`, `cyclin E/Cdk2` and `dynamin I-syndapin I` are, but `HLA-DRB1` and `C/EBP` are not."""
    if left == _ENDING and tokens_before > 1 and (right == _NUMBERED or ends_alike):
        return True
    if hyphen_only:
        return left == right == _NUMBERED
    return right >= _NUMBERED and (left >= _NUMBERED or (left == _ENDING and tokens_before > 1))


@kernel
def _cut(
    firsts: Numbers,
    stops: Numbers,
    limits: NDArray[np.int64],
    whole: Flags,
    shape: NDArray[np.int8],
    glued: Flags,
) -> tuple[Numbers, Numbers, Numbers]:
    """Pieces, and for each the piece whose stem it borrows, which is itself for a full name."""
    out = np.empty((3, len(shape)), np.int32)
    count = 0
    for span in range(len(firsts)):
        start, stop, limit = firsts[span], stops[span], limits[span]
        at, head = (stop if whole[span] else start + 1), count
        out[0, count], out[1, count], out[2, count] = start, stop, head
        count += 1
        while at < limit:
            item = at
            while item < limit and _SLASH <= shape[item] <= _AND and item < at + 3:
                item += 1
            if item in (at, limit):
                if at >= stop:
                    break
                at += 1
                continue
            inside, hyphen_only = item < stop, item == at + 1 and shape[at] == _DASH
            alone = item + 1 >= stop or not glued[item + 1] or _SLASH <= shape[item + 1] <= _COMMA
            # Past the tagger's span, only a slash or a dash shows that a number is part of a list.
            marked = shape[item - 1] == _DASH or (shape[at] == _SLASH and glued[item])
            ends_alike = (
                item == at + 1
                and glued[item]
                and item + 2 == stop
                and shape[item + 1] == _ENDING
                and not glued[item + 1]
            )
            if shape[item] == _ENDING and not hyphen_only and alone and (inside or marked):
                out[1, count - 1] = min(out[1, count - 1], at)
                out[0, count], out[1, count], out[2, count] = item, item + 1, head
                count += 1
            elif not inside:
                break
            elif _are_two_names(shape[at - 1], shape[item], hyphen_only, at - start, ends_alike):
                out[1, count - 1], head = min(out[1, count - 1], at), count
                out[0, count], out[1, count], out[2, count] = item, stop, head
                count += 1
            at = item + 1
    return out[0, :count].copy(), out[1, :count].copy(), out[2, :count].copy()

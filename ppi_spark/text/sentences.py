"""Find where sentences end, without stopping at `E. coli`, `Fig. 2` or `et al.`."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.kernels import Bytes, Offsets, kernel, lean_kernel
from ppi_spark.text.lexicon import Lexicon

MAX_SENTENCE_TOKENS = 400
MAX_SENTENCE_CHARACTERS = 5000
"""A sentence is cut before the token that would take it past either limit."""

_BRACKET_REACH = 60
_STOP, _EXCLAIMS, _OPENS, _CLOSES, _QUOTE, _DASH, _ABBREVIATION, _STARTER, _CAPITALISED = range(1, 10)
_ROLES = {
    _STOP: ".",
    _EXCLAIMS: "! ?",
    _OPENS: "( [",
    _CLOSES: ") ]",
    _QUOTE: "\" '",
    _DASH: "-",
    _ABBREVIATION: """
        al approx ca cf cv Co Corp Dr Drs eg eq Eq Eqs fig figs Fig Figs FIG ie Inc Jr Ltd mol Mr Mrs no No
        nos Nos nov pp Prof pv ref Ref refs Refs resp sp spp ssp St str subsp Suppl var viz vol Vol vs wt
    """,
    _STARTER: """
        After Although An Here However In It Moreover Our The These This Thus To Using We When Furthermore
    """,
}


def find_sentences(
    words: Lexicon,
    word: NDArray[np.int32],
    glued: Flags,
    start: NDArray[np.int32],
    end: NDArray[np.int32],
    passages: Offsets,
) -> Offsets:
    """The first token of each sentence, then the number of tokens.

    `passages` holds token offsets that no sentence crosses. The other arrays are those of `Tokens`.
    """
    listed, listed_roles = _listed_words()
    spelt = words.cased
    roles = listed_roles[pc.index_in(spelt, listed).fill_null(-1)]
    plain = np.asarray(pc.and_(pc.ascii_is_alpha(spelt), pc.ascii_is_lower(spelt)))
    lengths = np.diff(words.offsets)
    initials = words.data[words.offsets[:-1]]
    roles[(roles == 0) & (initials >= ord("A")) & (initials <= ord("Z")) & (lengths > 2)] = _CAPITALISED
    return _split(word, glued, start, end, passages, roles, plain, lengths)


@functools.cache
def _listed_words() -> tuple[pa.Array, Bytes]:
    """The words that have a role, and their roles followed by that of any other word."""
    roles = {word: role for role, words in _ROLES.items() for word in words.split()}
    return pa.array(roles), np.array([*roles.values(), 0], np.uint8)


@kernel
def _split(
    word: NDArray[np.int32],
    glued: Flags,
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    passages: Offsets,
    roles: Bytes,
    plain: Flags,
    lengths: Offsets,
) -> Offsets:
    firsts = np.empty(len(word) + 1, np.int64)
    count = 0
    for passage in range(len(passages) - 1):
        end = passages[passage + 1]
        upcoming = first = bracketed_until = passages[passage]
        for token in range(passages[passage], end):
            is_long = ends[token] - starts[first] > MAX_SENTENCE_CHARACTERS
            if token == upcoming or is_long or token - first == MAX_SENTENCE_TOKENS:
                first = firsts[count] = token
                count += 1
            role = roles[word[token]]
            if role == _OPENS and token >= bracketed_until:
                depth = 0
                for ahead in range(token, min(token + _BRACKET_REACH, end)):
                    depth += (roles[word[ahead]] == _OPENS) - (roles[word[ahead]] == _CLOSES)
                    if depth == 0:
                        bracketed_until = ahead
                        break
            # A stop after a sentence's first token follows a list number or an initial.
            may_end = token - first > 1 if role == _STOP else role == _EXCLAIMS and token > passages[passage]
            if may_end and token + 1 >= bracketed_until:
                after = token + 1
                while after < end and glued[after] and _CLOSES <= roles[word[after]] <= _QUOTE:
                    after += 1
                if after + 1 < end and _ends_sentence(token, after, word, glued, roles, plain, lengths):
                    upcoming = after
    firsts[count] = len(word)
    return firsts[: count + 1]


@lean_kernel
def _ends_sentence(
    stop: int,
    after: int,
    word: NDArray[np.int32],
    glued: Flags,
    roles: Bytes,
    plain: Flags,
    lengths: Offsets,
) -> bool:
    last, following = word[stop - 1], word[after]
    if roles[following] == _STARTER:
        return True
    if roles[last] == _ABBREVIATION or roles[following] == _STOP:
        return False
    if glued[after]:
        # The space is missing in `MDM2.BRCA1 binds`, but not in `p.Arg72` or `www.NCBI.gov`.
        is_dotted = roles[word[stop - 2]] == _STOP or roles[word[after + 1]] == _STOP
        return roles[following] == _CAPITALISED and lengths[last] > 3 and not is_dotted
    in_initials = (glued[stop - 1] and roles[word[stop - 2]] == _STOP) or roles[word[after + 1]] == _STOP
    if lengths[last] == 1 and roles[last] != _CLOSES and in_initials:
        return False
    if plain[following]:
        # Names such as `ras` and `c-Myc` do open sentences, but a short word before may be a clipped one.
        hyphenated = roles[word[after + 1]] == _DASH
        return lengths[last] >= (3 if hyphenated else 5)
    return True

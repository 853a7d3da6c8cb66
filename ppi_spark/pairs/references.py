"""Partners that a sentence does not name twice over: a protein that binds itself, and "it".

Both are found by patterns over a sentence that is written with one letter for each word or name.
"""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from ppi_spark.arrays import Flags, Integers, ranges
from ppi_spark.text.lexicon import Lexicon, first_fit
from ppi_spark.text.tokens import Tokens

_MANY = "(?:di|tri|tetra|penta|hexa|oligo|multi)mer"
_SELF_WORDS = {
    "H": rf"homo{_MANY}\w*|homophilic\w*",
    "D": rf"{_MANY}(?:s|ic|i[sz]\w+)?",
    "S": "self|homo",
    "I": "itself",
}
_OTHER_WORDS = {
    "B": r"(?:associat|interact|assembl|bind)\w*|bound",
    "F": "forms?|formed|forming|exists?|existed|is|was|undergo|undergoes|functions|acts|crystalli[sz]e[sd]",
    "m": r"\w+ly|can|could|may|also|not|does|did|do|cannot|fails|failed|itself|able|both|protein|kinase",
    "t": r"an?|the|as|into|stable|\w+(?:al|ic|ive|ent)|human",
    "o": "of",
    "w": "with|to",
    "j": "and|or|/|:",
    "-": "-",
    "x": "domains?|motifs?|partners?|sites?",
}
# Each has the protein as its first group. A bare "dimer" is no homodimer if another name goes with it.
_OWN = "(?:H|S-?[BD])"
_HOMODIMER = re.compile(
    rf"(?=(N)m*(?:w?[FB][mt]*)?{_OWN}(?!x|t*N))"
    rf"|(?<!N[j-])(?=(N)m*(?:w?[FB][mt]*)?D(?![xwj]|t*N|ot*N))"
    rf"|(?=(N)m*Bm*w?I)"
    rf"|(?:{_OWN}o?t*(N)|Do?t*(N)(?![wj-]))".encode()
)
_PRONOUN_WORDS = {
    "I": "it",
    "P": "its",
    "T": "this",
    "K": "protein|kinase|enzyme|receptor|ligase|phosphatase|protease|factor|adaptor",
    "E": "is|was|has|had|remains?|remained|appears|seems|would|will|may|might|should",
    "t": "that|whether|how|if|unclear|unknown|possible|likely|important|necessary",
}
# "It is known that" refers to nothing.
_PRONOUN = re.compile(rb"(?<=\|)[^N|]*?(I(?!E[^N|]{0,4}t)|P|TK)(?=[^|]*N)")


def self_binding(tokens: Tokens, first: Integers, stop: Integers) -> Integers:
    """The mentions that are said to form a homodimer or a larger assembly of themselves."""
    telling = tokens.sentences_with(tokens.where(self_words(tokens.words)))
    spans = _matches(_HOMODIMER, _SELF_WORDS | _OTHER_WORDS, tokens, first, stop, telling)
    return np.unique(np.searchsorted(stop, [token for token, _ in spans], "right"))


def pronouns(tokens: Tokens, first: Integers, stop: Integers, entity: Integers) -> tuple[Integers, ...]:
    """Where "it" or "this kinase" stands before any name of its sentence, and the mention that it means.

    That is the first in the sentence before, unless the text names another there more often.
    """
    sentence = tokens.sentence_of[first]
    follows_name = np.zeros(len(tokens.sentence_offsets), bool)
    follows_name[sentence + 1] = True
    follows_name[tokens.text_offsets] = False
    telling = referring_sentences(tokens) & follows_name[:-1]
    spans = np.array([*_matches(_PRONOUN, _PRONOUN_WORDS, tokens, first, stop, telling)], int).reshape(-1, 2)
    before = tokens.sentence_of[spans[:, 0]] - 1
    mention, pronoun = ranges(np.searchsorted(sentence, before), np.searchsorted(sentence, before + 1))
    order = np.lexsort((mention, -np.bincount(entity)[entity[mention]], pronoun))
    return spans[:, 0], spans[:, 1], mention[order[np.unique(pronoun[order], return_index=True)[1]]]


def referring_sentences(tokens: Tokens) -> Flags:
    """Whether each sentence has a word that may stand for a name in the one before."""
    return tokens.sentences_with(tokens.where(tokens.words.among("it its this")))


def self_words(words: Lexicon) -> Flags:
    """Whether each word is one such as `homodimer` or `itself`."""
    return words.matching(f"^(?:{'|'.join(_SELF_WORDS.values())})$")


def _matches(
    pattern: re.Pattern[bytes],
    letters: Mapping[str, str],
    tokens: Tokens,
    first: Integers,
    stop: Integers,
    telling: Flags,
) -> Iterator[tuple[int, int]]:
    """The first and end token of each match's group, in the `telling` sentences that have a name."""
    sentences = np.flatnonzero(telling & tokens.sentences_with(first))
    token, sentence = tokens.of_sentences(sentences)
    word, of_word = tokens.word[token], np.full(len(tokens.words), ord("."), np.uint8)
    used = np.flatnonzero(np.bincount(word))
    fit = first_fit(tokens.words.lower.take(used), list(letters.values()))
    of_word[used] = np.frombuffer("".join([*letters, "."]).encode(), np.uint8)[fit]
    name = np.searchsorted(first, token, "right") - 1
    named = (name >= 0) & (token < stop[name])
    kept = ~named | (token == first[name])
    opens = np.flatnonzero(np.diff(sentence[kept], prepend=-1))
    line = np.insert(np.where(named, ord("N"), of_word[word])[kept].astype(np.uint8), opens, ord("|"))
    token = np.insert(token[kept], opens, -1)
    for found in pattern.finditer(line.tobytes()):
        start, end = found.span(found.lastindex or 0)
        yield token[start], token[end - 1] + 1

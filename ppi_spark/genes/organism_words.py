"""Finds the words that name organisms, in text and in MeSH headings. Each gets its number in ORGANISMS."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.genes.organisms import ORGANISMS, PHRASES
from ppi_spark.text.lexicon import are_listed, hash_words
from ppi_spark.text.tokens import Numbers, Tokens, tokenise

NONE = -1
UNLISTED = len(ORGANISMS)
"""The number of a default taxon that ORGANISMS lacks. No word names it."""
NUMBERS = {organism.name: number for number, organism in enumerate(ORGANISMS)} | {"": NONE}
PREFIXES = {prefix: number for number, one in enumerate(ORGANISMS) for prefix in one.prefixes.split()}

_PLANT_PREFIXES = [prefix for prefix, number in PREFIXES.items() if ORGANISMS[number].kind == "plant"]
_PLANT_GENE = rf"^(?:{'|'.join(_PLANT_PREFIXES)})[A-Z]{{2,}}\d"
_NOT_AN_ORGANISM = r"^Plant (Extracts|Oils|Lectins|Preparations)|^Plants$"


def organisms_in_mesh(mesh: pa.ChunkedArray) -> Flags:
    """For each list of headings and each organism, whether one names it: `Mice, Knockout`, `Oryza`."""
    headings = pc.list_flatten(mesh).combine_chunks().dictionary_encode()
    main = pc.struct_field(pc.extract_regex(headings.dictionary, r"^(?P<main>[^,/(]*)"), "main")
    main = pc.ascii_rtrim(main, " ")
    tokens = tokenise(
        pc.if_else(pc.match_substring_regex(main, _NOT_AN_ORGANISM), "", main), split_sentences=False
    )
    of_heading = np.full(len(main), NONE, np.int32)
    np.maximum.at(of_heading, tokens.text_of, organisms_of_tokens(tokens))
    organism = np.append(of_heading, NONE)[headings.indices.fill_null(NONE)]
    indexed = np.zeros((len(mesh), UNLISTED + 1), np.bool_)
    indexed[pc.list_parent_indices(mesh).to_numpy()[organism != NONE], organism[organism != NONE]] = True
    return indexed


def organisms_of_tokens(tokens: Tokens) -> Numbers:
    words, owners, phrases = _cues()
    found = pc.index_in(tokens.words.lower_hash, words).fill_null(NONE).to_numpy()
    of_word = owners[found]
    # A name such as AtCOP1 shows that the plain names around it are a plant's too.
    prefixed = np.flatnonzero(tokens.words.matching(_PLANT_GENE, cased=True))
    prefixes = pc.utf8_slice_codeunits(tokens.words.cased.take(prefixed), 0, 2).to_pylist()
    of_word[prefixed] = [PREFIXES[prefix] for prefix in prefixes]
    named, of_token = tokens.where(of_word != NONE), np.full(len(tokens), NONE, np.int32)
    of_token[named] = of_word[tokens.word[named]]
    # The other word of a phrase comes before or after, and a hyphen may lie between.
    lower, last = tokens.words.lower_hash, len(tokens) - 1
    after = np.minimum(named + 1, last)
    after = np.minimum(after + tokens.words.among("-")[tokens.word[after]], last)
    for left, right in ((np.maximum(named - 1, 0), named), (named, after)):
        pairs = lower[tokens.word[left]] * np.uint64(3) + lower[tokens.word[right]]
        together = tokens.sentence_of[left] == tokens.sentence_of[right]
        for organism, keys in phrases:
            of_token[named[are_listed(pairs, keys) & together]] = organism
    return of_token


@functools.cache
def _cues() -> tuple[pa.Array, Numbers, list[tuple[int, NDArray[np.uint64]]]]:
    """The hashes of the organisms' words, the organism of each followed by NONE, and the phrases."""
    owners = {word: number for number, organism in enumerate(ORGANISMS) for word in organism.words.split()}
    phrases = []
    for name, listed in PHRASES.items():
        hashes = hash_words(listed.replace(",", " ").split())
        phrases.append((NUMBERS[name], hashes[::2] * np.uint64(3) + hashes[1::2]))
    return pa.array(hash_words(owners)), np.array([*owners.values(), NONE], np.int32), phrases

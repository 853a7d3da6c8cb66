"""The genes that each group of mentions may stand for, and the evidence for each."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Integers, ranges
from ppi_spark.genes.aliases import Groups
from ppi_spark.genes.dictionary import FULL_NAME, KINDS, GeneDictionary
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.species import NONE
from ppi_spark.genes.variants import match_names
from ppi_spark.kernels import Bytes, Offsets, kernel
from ppi_spark.text.normalise import SPACE, normalise

Evidence = dict[str, Flags | Floats]

_STRONG_KINDS = "symbol", "usual name", "full name"
_STEM_LETTERS = 5
# A long form that is no gene name rules out a gene whose names lack this share of its words.
_CONTRARY = 0.6


class Candidates(NamedTuple):
    """One row for each group and each gene that one of its names fits, ordered by group."""

    group: Integers
    gene: Integers
    evidence: Evidence
    prefixed: NDArray[np.int32]
    """For each mention that names a group, the organism that a prefix gives it, or NONE."""


def find_candidates(
    dictionary: GeneDictionary, names: pa.Array, text: Integers, groups: Groups
) -> Candidates:
    """`names` and `text` have a row for each mention."""
    spelt = pa.concat_arrays([names.take(groups.spellings), groups.long_forms]).dictionary_encode()
    spelling_group = np.concatenate([groups.of_mention[groups.spellings], groups.long_form_group])
    form, forms = spelt.indices.to_numpy(), spelt.dictionary
    hits, rewritten, organism = match_names(dictionary, forms)
    by_form = np.argsort(hits.sought, kind="stable")
    bounds = np.searchsorted(hits.sought[by_form], np.arange(len(forms) + 1))
    hit, spelling = ranges(bounds[form], bounds[form + 1])
    hit = by_form[hit]
    pairs, row = np.unique(spelling_group[spelling] << 32 | hits.gene[hit], return_inverse=True)
    group, gene = pairs >> 32, pairs & 0xFFFFFFFF

    def any_hit(marked: Flags) -> Flags:
        return np.bincount(row[marked], minlength=len(pairs)) > 0

    kind, is_long = hits.kind[hit], spelling >= len(groups.spellings)
    form_of_hit = form[spelling]
    coined = np.asarray(pc.match_substring_regex(forms, r"^.+[A-Z\d]"))
    crowd = np.unique(paired(group, dictionary.taxon[gene]), return_inverse=True)[1]
    spelt_out = any_hit(is_long & (kind >= FULL_NAME))
    missing, tagged = _long_form_misfit(dictionary, groups, group, gene, ~spelt_out)
    kinds = {name: any_hit(kind == number) for number, name in enumerate(KINDS)}
    evidence: Evidence = {
        **kinds,
        **{
            f"another gene's {name}": np.bincount(crowd, kinds[name])[crowd] > kinds[name]
            for name in _STRONG_KINDS
        },
        "same case": any_hit(hits.same_case[hit]),
        "as written": any_hit(~rewritten[form_of_hit]),
        "three letters": any_hit(hits.length[hit] >= 3),
        "four letters": any_hit(hits.length[hit] >= 4),
        "not a plain word": any_hit(coined[form_of_hit]),
        "defined as another gene": missing * tagged,
        "defined as no gene": missing * ~tagged,
        "second name": _second_name(text[group], gene, row, name_keys(forms)[form_of_hit]),
        "only gene": np.bincount(crowd)[crowd] == 1,
        "protein": dictionary.coding[gene],
    }
    prefixed = np.full(len(names), NONE, np.int32)
    np.maximum.at(prefixed, spelling_group, organism[form])
    kept = tagged | (missing < _CONTRARY)
    return Candidates(
        group[kept], gene[kept], {name: values[kept] for name, values in evidence.items()}, prefixed
    )


def _second_name(text: Integers, gene: Integers, row: Integers, keys: Integers) -> Flags:
    """Whether the text has two names for each candidate's gene. `row` and `keys` describe the hits."""
    _, in_text = np.unique(paired(text, gene), return_inverse=True)
    some_key = np.zeros(len(gene), np.int64)
    some_key[in_text[row]] = keys
    return np.bincount(in_text[row], keys != some_key[in_text[row]], len(gene))[in_text] > 0


def _long_form_misfit(
    dictionary: GeneDictionary, groups: Groups, group: Integers, gene: Integers, asked: Flags
) -> tuple[Floats, Flags]:
    """The share of each long form's words that the gene's names lack, and whether it was tagged."""
    long_form = np.full(len(groups.of_mention), -1)
    long_form[groups.long_form_group] = np.arange(len(groups.long_forms))
    rows = np.flatnonzero(asked & (long_form[group] >= 0))
    shares = np.zeros(len(group))
    long_forms = normalise(groups.long_forms.take(long_form[group[rows]]))
    shares[rows] = _missing_words(*long_forms, *normalise(dictionary.genes["about"].take(gene[rows])))
    return shares, np.append(groups.long_form_tagged, False)[long_form[group]]


@kernel
def _missing_words(data: Bytes, offsets: Offsets, among: Bytes, among_offsets: Offsets) -> Floats:
    shares = np.zeros(len(offsets) - 1)
    for row in range(len(shares)):
        start, words, missing = offsets[row], 0, 0
        for end in range(start, offsets[row + 1] + 1):
            if end < offsets[row + 1] and data[end] != SPACE:
                continue
            size = min(end - start, _STEM_LETTERS)
            if size > 3:
                same = 0
                for at in range(among_offsets[row], among_offsets[row + 1] - size + 1):
                    same = 0
                    while same < size and among[at + same] == data[start + same]:
                        same += 1
                    if same == size:
                        break
                words += 1
                missing += same < size
            start = end + 1
        shares[row] = missing / max(words, 1)
    return shares

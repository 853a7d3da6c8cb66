"""The distinct names of each group of mentions, and the entries of the dictionary that they fit."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Integers, offsets_of, ranges
from ppi_spark.genes.aliases import Groups
from ppi_spark.genes.dictionary import FULL_NAME, SYMBOL, SYNONYM, USUAL_NAME, GeneDictionary, Hits
from ppi_spark.genes.families import SHORT_NAME
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.organism_words import NONE
from ppi_spark.genes.organisms import HUMAN
from ppi_spark.genes.spans import Names
from ppi_spark.genes.variants import Matches, match_names

# Not so `p21-activated kinase`, which is a family.
_NUMBERED = r"\d$|^[^\sp]\S*\d\S*$"


class Spellings(NamedTuple):
    """The distinct names of each group of mentions, then the long forms that the texts give them."""

    group: Integers
    is_long: Flags
    form: Integers
    """Its row in `forms`, which holds each string of the batch once."""
    forms: pa.Array
    matches: Matches

    @classmethod
    def of(cls, dictionary: GeneDictionary, names: Names, groups: Groups) -> "Spellings":
        spelt = pa.concat_arrays([names.text.take(groups.spellings), groups.long_forms]).dictionary_encode()
        group = np.concatenate([groups.of_mention[groups.spellings], groups.long_form_group])
        is_long = np.arange(len(group)) >= len(groups.spellings)
        return cls(
            group,
            is_long,
            spelt.indices.to_numpy(),
            spelt.dictionary,
            match_names(dictionary, spelt.dictionary),
        )

    def families(self) -> Integers:
        """Each one's row of the families, or -1. `Caspase` does not speak for a group that has `CARMA1`."""
        rows = self.matches.family[self.form]
        asked = np.flatnonzero(np.isin(self.group, self.group[rows >= 0]))
        forms = self.forms.take(self.form[asked])
        has_digit, numbered = (np.asarray(pc.match_substring_regex(forms, one)) for one in (r"\d", _NUMBERED))
        rows[asked[(best_of(numbered & ~self.is_long[asked], self.group[asked]) > 0) & ~has_digit]] = -1
        return rows

    def prefixed(self, mentions: int) -> NDArray[np.int32]:
        """For each group, the organism that a prefix gives it, or NONE."""
        organism = np.full(mentions, NONE, np.int32)
        np.maximum.at(organism, self.group, self.matches.organism[self.form])
        return organism


def agreeing_hits(dictionary: GeneDictionary, spellings: Spellings, keys: Integers) -> tuple[Hits, Integers]:
    """Each spelling's hits. A gene that two of a group's names fit rules out those that only one does."""
    hits = spellings.matches.hits
    by_form = np.argsort(hits.sought, kind="stable")
    bounds = offsets_of(np.bincount(hits.sought, minlength=len(spellings.forms)))
    hit, spelling = ranges(bounds[spellings.form], bounds[spellings.form + 1])
    hit, group = by_form[hit], spellings.group[spelling]
    gene = hits.gene[hit]
    agreed = has_second_name(group, gene, np.arange(len(hit)), keys[hits.sought[hit]])
    # Each species by itself, as the text may rule out the one whose gene both names fit.
    in_species = np.unique(paired(group, dictionary.taxon[gene]), return_inverse=True)[1]
    kept = agreed | (best_of(agreed, in_species) == 0)
    # Two letters fit too many synonyms once case and Greek are ignored: `gB` is not `G-beta`.
    is_long_enough = pc.utf8_length(spellings.forms).to_numpy()[hits.sought[hit]] > SHORT_NAME
    kept &= is_long_enough | agreed | hits.same_case[hit] | (hits.kind[hit] == SYMBOL)
    # A pseudogene or a mapped trait yields to a protein: the locus ST2 to IL1RL1.
    has_product = dictionary.coding[gene] | np.asarray(dictionary.genes["rna"])[gene]
    kept &= has_product | (best_of(kept & has_product, in_species) == 0)
    # The H of `Hdm2` or `HRAD1` says human, so such a name is not lent to another mammal's gene.
    rows = np.flatnonzero(
        (hits.borrowed[hit] | (hits.kind[hit] == USUAL_NAME)) & (dictionary.taxon[gene] != HUMAN)
    )
    rows = rows[np.asarray(pc.starts_with(pc.ascii_lower(spellings.forms), "h"))[hits.sought[hit[rows]]]]
    kept[rows] &= np.asarray(pc.starts_with(dictionary.genes["symbol"].take(gene[rows]), "H"))
    # "Protein kinase B (Akt)" is a family, though the files list its long form for one member.
    is_family = best_of(spellings.families() >= 0, spellings.group)[spelling] > 0
    kept &= ~is_family | agreed | np.isin(hits.kind[hit], (SYMBOL, USUAL_NAME, FULL_NAME))
    # The stem of several symbols means those genes, and not another that has it as a synonym.
    stem_of = dictionary.stems.find(paired(dictionary.taxon[gene], keys[hits.sought[hit]]))
    rows = np.flatnonzero((stem_of > 1) & (hits.kind[hit] >= SYNONYM) & ~agreed)
    own_stems = pc.utf8_slice_codeunits(dictionary.genes["symbol"].take(gene[rows]), 0, -1)
    kept[rows] &= name_keys(own_stems) == keys[hits.sought[hit[rows]]]
    return Hits._make(column[hit[kept]] for column in hits), spelling[kept]


def has_second_name(text: Integers, gene: Integers, row: Integers, keys: Integers) -> Flags:
    """Whether the text has two names for each candidate's gene. `row` and `keys` describe the hits."""
    _, in_text = np.unique(paired(text, gene), return_inverse=True)
    some_key = np.zeros(len(gene), np.int64)
    some_key[in_text[row]] = keys
    return np.bincount(in_text[row], keys != some_key[in_text[row]], len(gene))[in_text] > 0


def best_of(values: np.ndarray, owner: Integers) -> Floats:
    """For each row, the highest value among the rows of its owner. No value is negative."""
    best = np.zeros(owner.max(initial=0) + 1)
    np.maximum.at(best, owner, values.astype(np.float64))
    return best[owner]

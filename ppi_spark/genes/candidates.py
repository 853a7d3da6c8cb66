"""The genes that each group of mentions may stand for, and the evidence for each."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ppi_spark.arrays import Flags, Floats, Integers, distinct
from ppi_spark.genes.aliases import Groups
from ppi_spark.genes.context import shared_words
from ppi_spark.genes.dictionary import FULL_NAME, KINDS, SYMBOL, GeneDictionary
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.spans import Names
from ppi_spark.genes.spellings import Spellings, agreeing_hits, best_of, has_second_name
from ppi_spark.kernels import Bytes, Offsets, kernel
from ppi_spark.tagging.labels import COMPLEX, FAMILY, PROTEIN
from ppi_spark.text.normalise import SPACE, normalise
from ppi_spark.text.tokens import Tokens

Evidence = dict[str, np.ndarray]

_STRONG_KINDS = "symbol", "usual name", "full name"
_CLEAR_LEAD = np.log(2)
_STEM_LETTERS = 5
# A long form that is no gene name rules out a gene whose names lack this share of its words.
_CONTRARY = 0.6


class CandidateGenes(NamedTuple):
    """One row for each group and each gene that one of its names fits, ordered by group."""

    group: Integers
    gene: Integers
    is_literal: Flags
    """Whether one of the names is the gene's symbol, to the letter."""
    evidence: Evidence


def find_candidates(
    dictionary: GeneDictionary, tokens: Tokens, names: Names, groups: Groups, spellings: Spellings
) -> CandidateGenes:
    keys = name_keys(spellings.forms)
    hits, spelling = agreeing_hits(dictionary, spellings, keys)
    pairs, row = np.unique(spellings.group[spelling] << 32 | hits.gene, return_inverse=True)
    group, gene = pairs >> 32, pairs & 0xFFFFFFFF
    text, form, is_long = tokens.text_of[names.first][group], hits.sought, spellings.is_long[spelling]

    def any_hit(marked: Flags) -> Flags:
        return np.bincount(row[marked], minlength=len(pairs)) > 0

    # Rivals are the genes of one species for one group.
    rivals = np.unique(paired(group, dictionary.taxon[gene]), return_inverse=True)[1]
    missing, tagged = _long_form_misfit(
        dictionary, groups, group, gene, ~any_hit(is_long & (hits.kind >= FULL_NAME))
    )
    uses = dictionary.usage.uses_for_gene.find(paired(keys[form], dictionary.symbol_keys[hits.gene]))
    other_uses = (dictionary.usage.uses_of_name.find(keys)[form] - uses).clip(0)
    own: Evidence = {name: any_hit(hits.kind == number) for number, name in enumerate(KINDS)}
    is_literal = hits.same_case & (hits.kind == SYMBOL)
    is_literal[is_literal] = pc.equal(
        spellings.forms.take(form[is_literal]), dictionary.genes["symbol"].take(hits.gene[is_literal])
    )
    evidence: Evidence = {
        **{
            f"another gene's {name}": np.bincount(rivals, own[name])[rivals] > own[name]
            for name in _STRONG_KINDS
        },
        **own,
        "same case": any_hit(hits.same_case),
        "listed for its species": any_hit(~hits.borrowed),
        "as written": any_hit(~spellings.matches.rewritten[form]),
        "three letters": any_hit(hits.length >= 3),
        "four letters": any_hit(hits.length >= 4),
        "not a plain word": any_hit(
            np.asarray(pc.match_substring_regex(spellings.forms, r"^.+[A-Z\d]"))[form]
        ),
        "has a digit": any_hit(np.asarray(pc.match_substring_regex(spellings.forms, r"\d"))[form]),
        "a family's name": any_hit(spellings.matches.family[form] >= 0),
        "defined as another gene": missing * tagged,
        "defined as no gene": missing * ~tagged,
        "second name": has_second_name(text, gene, row, keys[form]),
        "only gene": np.bincount(rivals)[rivals] == 1,
        "protein": dictionary.coding[gene],
        "used otherwise": np.log1p(np.bincount(row, other_uses, len(pairs))),
        **{name: values[group] for name, values in _of_groups(names, groups).items()},
    }
    # The tagger may take any name for a family's, and what articles mean by this one is known.
    evidence["tagged as a family"] *= ~own["usual name"] | evidence["a family's name"]
    compared = {
        "defined as it": any_hit(is_long) * 1.0,
        "used for it": np.log1p(np.bincount(row, uses, len(pairs))),
        "times listed": np.log(np.bincount(row, minlength=len(pairs))),
        "kin in the text": _has_kin(dictionary, text, group, gene, own["symbol"] | evidence["only gene"])
        * 1.0,
        "its words in the text": np.log1p(shared_words(tokens, text, dictionary.genes["about"], gene)),
    }
    for name, values in compared.items():
        evidence |= {name: values, f"lead in {name}": values - _best_other(values, rivals)}
    priors = {
        "articles on it": dictionary.articles(gene),
        "names listed": np.log(dictionary.name_counts[gene]),
    }
    for name, values in priors.items():
        # Being a little better known must not settle an ambiguous name.
        lead = values - _best_other(values, rivals)
        is_clear = np.abs(lead) > _CLEAR_LEAD
        evidence |= {
            name: np.where(is_clear, values, best_of(values, rivals)),
            f"lead in {name}": lead * is_clear,
        }
    evidence |= _species_fit(
        text,
        dictionary.taxon[gene],
        rivals,
        evidence["same case"],
        tokens.text_of[names.first][distinct(groups.of_mention)],
    )
    kept = tagged | (missing < _CONTRARY)
    return CandidateGenes(
        group[kept],
        gene[kept],
        any_hit(is_literal)[kept],
        {name: values[kept] for name, values in evidence.items()},
    )


def _best_other(values: np.ndarray, owner: Integers) -> Floats:
    """As `best_of`, without the row itself. A row that stands alone gets its own value."""
    best = best_of(values, owner)
    is_best = values == best
    leads = is_best & (np.bincount(owner, is_best)[owner] == 1) & (np.bincount(owner)[owner] > 1)
    return np.where(leads, best_of(values * ~is_best, owner), best)


def _of_groups(names: Names, groups: Groups) -> Evidence:
    """What the tagger says of each group's mentions."""
    group = groups.of_mention
    sizes = np.bincount(group, minlength=len(group))
    kinds = {"protein": PROTEIN, "family": FAMILY, "complex": COMPLEX}
    shares = {
        f"tagged as a {name}": np.bincount(group, names.kind == kind, len(group)) / sizes.clip(1)
        for name, kind in kinds.items()
    }
    return {**shares, "mentions": np.log1p(sizes)}


def _has_kin(
    dictionary: GeneDictionary, text: Integers, group: Integers, gene: Integers, is_sure: Flags
) -> Flags:
    """Whether another name in the text surely means a gene whose symbol starts alike: IL33 for IL1RL1."""
    genes, row = np.unique(gene, return_inverse=True)
    roots = name_keys(pc.replace_substring_regex(dictionary.genes["symbol"].take(genes), r"\d.*", ""))[row]
    kin = np.unique(paired(text, roots), return_inverse=True)[1]
    in_group = np.unique(paired(group, kin), return_inverse=True)[1]
    return np.bincount(kin, is_sure)[kin] > np.bincount(in_group, is_sure)[in_group]


def _species_fit(
    text: Integers, taxon: Integers, rivals: Integers, same_case: Flags, group_text: Integers
) -> Evidence:
    """The share of a text's groups that have a gene in each candidate's species: yeast has no p53."""
    in_species = np.unique(paired(text, taxon), return_inverse=True)[1]
    weight = 1 / np.bincount(rivals)[rivals] / np.bincount(group_text)[text]
    return {
        "names of its species": np.bincount(in_species, weight)[in_species],
        "names cased as its species'": np.bincount(in_species, weight * best_of(same_case, rivals))[
            in_species
        ],
    }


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

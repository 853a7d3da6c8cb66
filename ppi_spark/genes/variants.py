"""Looks a name up as it is written, and failing that without what authors add to it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers, among
from ppi_spark.genes.dictionary import USUAL_NAME, GeneDictionary, Hits
from ppi_spark.genes.keys import paired
from ppi_spark.genes.organism_words import NONE, PREFIXES

_PREFIX = rf"^(?P<prefix>{'|'.join(PREFIXES)})-?(?P<initial>[A-Z])"
_PREFIX_OWNERS = np.array([*PREFIXES.values(), NONE], np.int32)
_LEADING = r"human|mouse|murine|rat|yeast|mammalian|recombinant|phospho|anti|gst|gfp|flag|hsa|mmu|p|c|pro"
_TRAILING = (
    r"genes?|proteins?|gene product|mrna|cdna|promoter|antigen|oncogene|chain|[35]p|family|complex(?:es)?"
)
_CLASS = r"kinase|transcription factor|ligase|phosphatase|GTPase|MAPK"
_SPECIFIER = r"alpha|beta|gamma|delta|ß|\p{Greek}"
_SYMBOL = r"[A-Za-z]+-?[A-Z\d][\w-]*"

# Some gene may be listed by such a name, and yet another be meant: a fly's gene is listed as `Sec23p`.
_YEAST_PROTEIN = r"^[A-Z][a-z]{2}\d+p$"
_PLURAL = r"([A-Z\d]|[a-z]{3})s($|[ -]\d)"

# Patterns and what replaces them. Each works on the result of those before it, until one finds a gene.
_REWRITES = (
    (rf"(?i)^(?:(?:{_LEADING})[ -])+|[ -](?:{_TRAILING})$| ?\(?[-+]/[-+]\)?$| ?\([^()]{{2,}}\)", ""),
    (r"(?i)(tumo)u(r)|(homolog)ue|^pro(caspase)", r"\1\2\3\4"),
    (_PLURAL, r"\1\2"),
    (r"\b(?:type )?IV\b", "4"),
    (r"\b(?:type )?III\b", "3"),
    (r"\b(?:type )?II\b", "2"),
    (r"\b(?:type )?I\b", "1"),
    (r"\btype (\d)", r"\1"),
    (_PREFIX, r"\2"),
    (r"^(?:p|sh|si|s|pro|t|rh)([A-Z]..+)$|^(?:wt|WT)-?(...+)$|^(...+\d)p$", r"\1\2\3"),
    (r"^(...+?)-?(?:[A-Z]\d{2,}[A-Z]|(?:Delta|Δ)[A-Z\d]\w*|G[DT]P|KO)$|^([a-z]{3}\d+)(?:Delta|Δ)$", r"\1\2"),
    (rf"^((?:(?:{_SPECIFIER})[ -]?)?\d*)[ -](.{{4,}})$", r"\2 \1"),
    (rf"^({_SYMBOL}) receptor\b", r"\1R"),
    (
        rf"^(\w+\d)R$|^(\w+\d\w?|[A-Z][a-z][a-z]) (?:{_CLASS})$",
        r"\1\2",
    ),
    (r"^(?:[a-z-]{4,} ){1,3}([A-Za-z]{3,}-?\d+|[A-Z]{4,})$", r"\1"),
    (r"^(\w+\d\d)(?:alpha|beta|α|β)$|^([A-Z][a-z]{2})(?:EL|L|S)$", r"\1\2"),
)


class Matches(NamedTuple):
    hits: Hits
    rewritten: Flags
    """For each name, whether it was not found as written."""
    organism: NDArray[np.int32]
    """For each name, the organism that its prefix gives, or NONE."""
    family: Integers
    """For each name, its row of the dictionary's families, or -1."""


def _with_namesakes(dictionary: GeneDictionary, hits: Hits) -> Hits:
    """A mammal's gene goes by its orthologues' names too, though its own file may not list them."""
    gene, source = dictionary.namesakes(hits.gene)
    is_new = ~among(paired(hits.sought[source], gene), np.sort(paired(hits.sought, hits.gene)))
    gene, source = gene[is_new], source[is_new]
    yes = np.ones(len(gene), bool)
    borrowed = Hits._make(column[source] for column in hits)._replace(gene=gene, same_case=~yes, borrowed=yes)
    return Hits._make(np.append(getattr(hits, name), getattr(borrowed, name)) for name in Hits._fields)


def match_names(dictionary: GeneDictionary, names: pa.Array) -> Matches:
    rewritten = ~dictionary.has(names)
    organism, is_plural = np.full(len(names), NONE, np.int32), np.zeros(len(names), bool)
    left = np.flatnonzero(rewritten | np.asarray(pc.match_substring_regex(names, _YEAST_PROTEIN)))
    forms = names.take(left)
    rows, found_forms = [np.flatnonzero(~rewritten)], [names.filter(~rewritten)]
    for pattern, replacement in _REWRITES:
        if pattern == _PREFIX:
            prefixes = pc.struct_field(pc.extract_regex(forms, _PREFIX), "prefix")
            organism[left] = _PREFIX_OWNERS[pc.index_in(prefixes, pa.array(PREFIXES)).fill_null(NONE)]
        # Few names fit any one pattern, and testing is far quicker than replacing.
        fits = pc.match_substring_regex(forms, pattern)
        changed = pc.replace_substring_regex(forms.filter(fits), pattern, replacement)
        forms, found = pc.replace_with_mask(forms, fits, changed), np.array(fits)
        found[found] = dictionary.has(changed)
        if pattern == _PLURAL:
            is_plural[left[np.asarray(fits)]] = pc.match_substring_regex(
                names.take(left).filter(fits), r"^\D*s$"
            )
        rows.append(left[found])
        found_forms.append(forms.filter(found))
        left, forms = left[~found], forms.filter(~found)
    forms, row = pa.concat_arrays(found_forms), np.concatenate(rows)
    hits, family = dictionary.find(forms), np.full(len(names), -1)
    # `Arrestins` are not the one gene that is listed as `arrestin`.
    hits = Hits._make(column[~is_plural[row[hits.sought]] | (hits.kind <= USUAL_NAME)] for column in hits)
    hits = _with_namesakes(dictionary, hits)
    # The name as it is written comes first, and so wins.
    family[row[::-1]] = dictionary.families.find(forms)[::-1]
    return Matches(hits._replace(sought=row[hits.sought]), rewritten, organism, family)

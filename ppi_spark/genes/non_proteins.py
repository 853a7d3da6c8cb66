"""Names that the tagger marks, and that the text around them shows to be no partner.

Corpora label tags and classes as proteins, and the tagger sees only two words to each side. So these
few cases are told by their place in the text.
"""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Integers, among
from ppi_spark.genes.abbreviations import Definitions
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.organisms import ORGANISMS
from ppi_spark.genes.spans import Names
from ppi_spark.tagging.labels import FAMILY, OTHER, PROTEIN
from ppi_spark.text.tokens import Tokens

UNTAGGED = -1

_ALWAYS_TAGS = (
    r"(?i)^(?:GST|[em]?[GYCR]FP|FLAG|mCherry|His-?6|6x?His|(?:firefly |renilla )?luciferase|lacZ"
    r"|glutathione[ -]S[ -]transferase|(?:enhanced )?(?:green|yellow|cyan|red) fluorescent protein)$"
)
# Each is also the name of a protein.
_MAYBE_TAGS = "myc ha mbp his v5 tap cat gal4 lexa luc"
_AFTER_A_TAG = "tag tags tagged epitope reporter reporters fusion fusions"
_AFTER_TWO_PARTNERS = "complex complexes heterodimer heterodimers dimer dimers interaction interactions"
_CLASS = (
    r"(?i)^(?:(?:E[123]|ubiquitin|SUMO|protein|receptor|tyrosine|serine|threonine|small|transcription)[ /-])*"
    r"(?:ligase|kinase|phosphatase|[AG]TPase|protease|factor)s?$"
)
_PART_OF_A_PROTEIN = "domain domains motif motifs repeat repeats finger fingers"
_PROTEIN_NOUN = (
    r"^(?:protein|gene|oncogene|complex|receptor|factor|enzyme|transporter|channel"
    r"|.{2,}[^e]ase|(?:prot|nucl|perm)ease|.*toxin)s?$"
)
_VIRUSES = next(organism.words for organism in ORGANISMS if organism.kind == "virus")
_RNA = r"(?i)^(?:(?:hsa|mmu|rno|pre|pri)-)?(?:mir-?\d|mirna|micro-?rna|let-7|lnc|linc-?\d{3}|circ-?rna)"


def are_partners(
    tokens: Tokens,
    names: Names,
    kinds: NDArray[np.int8],
    definitions: Definitions,
    dictionary: GeneDictionary,
) -> Flags:
    """`kinds` has the tagger's type for each token, or UNTAGGED."""
    in_text = paired(tokens.text_of[names.first], name_keys(names.text))
    _, spelling = np.unique(in_text, return_inverse=True)

    def share(marked: Flags) -> np.ndarray:
        """Of the mentions in the text that are spelt alike."""
        return (np.bincount(spelling, marked) / np.bincount(spelling))[spelling]

    def is_followed_by(words: str, place: Integers = names.stop) -> Flags:
        last = len(tokens) - 1
        after = np.minimum(place + tokens.words.among("-")[tokens.word[np.minimum(place, last)]], last)
        return tokens.words.among(words)[tokens.word[after]] & (
            tokens.sentence_of[after] == tokens.sentence_of[place - 1]
        )

    one_word = names.stop - names.first == 1
    # The last mention is its own next one, and so is followed by none.
    following = np.arange(1, len(spelling) + 1).clip(max=len(spelling) - 1)
    next_first, next_stop = names.first[following], names.stop[following]
    is_fused = (next_first == names.stop + 1) & tokens.glued[next_first]
    is_fused &= tokens.words.among("-")[tokens.word[next_first - 1]]
    # `Myc-TAB2` is a tagged protein, unless the text also speaks of Myc itself or of a `Myc-Max complex`.
    used_as_tag = is_followed_by(_AFTER_A_TAG)
    is_tag = used_as_tag | (
        share(used_as_tag | is_fused & ~is_followed_by(_AFTER_TWO_PARTNERS, next_stop)) == 1
    )
    is_tag &= one_word & tokens.words.among(_MAYBE_TAGS)[tokens.word[names.first]]
    is_tag |= np.asarray(pc.match_substring_regex(names.text, _ALWAYS_TAGS))

    is_domain = share(is_followed_by(_PART_OF_A_PROTEIN)) > 0.5
    is_domain &= np.asarray(pc.match_substring_regex(names.text, r"^[A-Z]{2,4}\d?$|^WD40$"))
    is_virus = one_word & tokens.words.among(_VIRUSES)[tokens.word[names.first]]

    # "A guanine nucleotide exchange factor" and "the tyrosine kinase Src" say what kind a protein is.
    after_article = tokens.words.among("a an")[tokens.word[names.first - 1]] & (names.first > 0)
    is_class = (kinds[names.stop - 1] == FAMILY) & ~one_word & (after_article | (next_first == names.stop))
    is_class &= np.asarray(pc.match_substring_regex(tokens.words.lower, _PROTEIN_NOUN))[
        tokens.word[names.stop - 1]
    ]
    is_class |= np.asarray(pc.match_substring_regex(names.text, _CLASS))

    is_other = among(in_text, _defined_as_other(tokens, kinds, definitions, dictionary))
    # "Von Hippel-Lindau (VHL)" is a disease, and "the VHL gene" is not.
    is_other &= share(is_followed_by("gene protein")) == 0
    is_other |= share(kinds[names.first] == OTHER) > 0.5
    return ~(is_tag | is_domain | is_virus | is_class | is_other)


def are_rna_names(tokens: Tokens, names: Names) -> Flags:
    after_rna = tokens.words.among("lncrna lincrna circrna microrna mirna")[tokens.word[names.first - 1]]
    return np.asarray(pc.match_substring_regex(names.text, _RNA)) | after_rna & (names.first > 0)


def _defined_as_other(
    tokens: Tokens, kinds: NDArray[np.int8], definitions: Definitions, dictionary: GeneDictionary
) -> Integers:
    """Keys of a text and a short form whose long form has no sign of a protein: `allergic rhinitis (AR)`."""
    is_sign = (kinds >= PROTEIN) & (kinds < OTHER)
    is_sign |= np.asarray(pc.match_substring_regex(tokens.words.lower, _PROTEIN_NOUN))[tokens.word]
    signs = np.append(0, np.cumsum(is_sign))
    rows = np.flatnonzero(signs[definitions.long_stop] == signs[definitions.long_first])
    first, stop = definitions.long_first[rows], definitions.long_stop[rows]
    short = tokens.span_text(stop + 1, definitions.short_stop[rows])
    # Genes are named after diseases and mutants too, but their symbols mostly have digits or small letters.
    is_other = np.asarray(pc.match_substring_regex(short, r"^[A-Z][A-Z-]+s?$"))
    hits = dictionary.find(tokens.span_text(first, stop))
    is_other = is_other & ~np.isin(np.arange(len(rows)), hits.sought[dictionary.coding[hits.gene]])
    return np.sort(paired(tokens.text_of[first], name_keys(short))[is_other])

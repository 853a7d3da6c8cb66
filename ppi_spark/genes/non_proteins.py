"""Names that the tagger marks, and that the text around them shows to be no partner.

Corpora label tags and classes as proteins, and the tagger sees only two words to each side. So these
few cases are told by their place in the text.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Flags, Floats, Integers, among, ranges
from ppi_spark.genes.abbreviations import Definitions
from ppi_spark.genes.dictionary import GeneDictionary
from ppi_spark.genes.keys import name_keys, paired
from ppi_spark.genes.organisms import ORGANISMS
from ppi_spark.genes.spans import Names
from ppi_spark.tagging.labels import FAMILY, OTHER, PROTEIN
from ppi_spark.text.tokens import Numbers, Tokens

UNTAGGED = -1

_SYMBOLS_OF_TAGS = "gst gfp egfp yfp eyfp cfp ecfp rfp mrfp mcherry flag his6 6xhis lacz"
_ALWAYS_TAGS = (
    rf"(?i)^(?:\d+[x×]?(?:ha|myc|flag)|{_SYMBOLS_OF_TAGS.replace(' ', '|')}|(?:firefly |renilla )?luciferase"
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
_NO_NAME = "|".join(
    f"^(?:{kind})$"
    for kind in (
        # What is left of a name without its stem
        r"-?(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|\p{Greek})|II|III|IV",
        r"(?:[Tt]ype|[Cc]lass)[ -](?:I{1,3}|IV|\d)",
        # An ion, a residue, a database's id, and immunoprecipitation
        r"[A-Z][a-z] ?\((?:I{1,3}|IV|\d?\+)\)?|(?:pSer|pThr|pTyr|serine|threonine|tyrosine|lysine)-?\d*",
        r"[A-Z]+-\d{6,}|(?:[Cc]o-?)?IPs?",
    )
)
_PART_OF_A_PROTEIN = "domain domains motif motifs repeat repeats finger fingers"
_PROTEIN_NOUN = (
    r"(?i)\b(?:protein|gene|oncogene|complex|receptor|factor|enzyme|transporter|channel"
    r"|\w{2,}[^e ]ase|(?:prot|nucl|perm)ease|\w*toxin)s?"
)
_VIRUSES = next(organism.words for organism in ORGANISMS if organism.kind == "virus")
_RNA = (
    r"(?i)^(?:(?:hsa|mmu|rno|pre|pri)-)?(?:mir-?\d|mirna|micro-?rna|let-7|lnc|linc-?\d{3}|circ-?rna)"
    r"|\b(?:r|t|sno?)?rnas?$"
)


def are_partners(
    tokens: Tokens,
    names: Names,
    kinds: NDArray[np.int8],
    definitions: Definitions,
    dictionary: GeneDictionary,
) -> Flags:
    """`kinds` has the tagger's type for each token, or UNTAGGED."""
    in_text = paired(tokens.text_of[names.first], names.keys)
    spelling = pa.array(in_text).dictionary_encode().indices.to_numpy()
    is_domain = _share(_precedes(tokens, names.stop, _PART_OF_A_PROTEIN), spelling) > 0.5
    is_domain &= names.matching(r"^[A-Z]{2,4}\d?$|^WD40$")
    is_domain |= _are_end_domains(tokens, names)

    is_other = among(in_text, _defined_as_other(tokens, kinds, definitions, dictionary))
    # "Von Hippel-Lindau (VHL)" is a disease, and "the VHL gene" is not.
    is_other &= _share(_precedes(tokens, names.stop, "gene protein"), spelling) == 0
    is_other |= (_share(names.kind == OTHER, spelling) > 0.5) | _is_one_of(tokens, names, _VIRUSES)
    is_other |= _follows(tokens, names.first, "we") & names.matching("^[a-z]+$")  # "We ran" has no Ran.
    return ~(is_other | is_domain | _are_tags(tokens, names, spelling) | _are_classes(tokens, names))


def without_tags(tokens: Tokens, first: Numbers, stop: Numbers) -> tuple[Numbers, Numbers]:
    """The spans, less a tag that the tagger took for part of the name: `FLAG-TRAF6`, `Rab7-GFP`."""
    is_tag, is_hyphen, word = tokens.words.among(_SYMBOLS_OF_TAGS), tokens.words.among("-"), tokens.word
    first, stop, spans = first.copy(), stop.copy(), np.flatnonzero(stop - first > 2)
    leads = is_tag[word[first[spans]]] & is_hyphen[word[first[spans] + 1]]
    first[spans[leads & tokens.words.has_capital[word[first[spans] + 2]]]] += 2
    spans = spans[stop[spans] - first[spans] > 2]
    stop[spans[is_tag[word[stop[spans] - 1]] & is_hyphen[word[stop[spans] - 2]]]] -= 2
    return first, stop


def are_rna_names(tokens: Tokens, names: Names) -> Flags:
    return names.matching(_RNA) | _follows(tokens, names.first, "lncrna lincrna circrna microrna mirna")


def _are_tags(tokens: Tokens, names: Names, spelling: Integers) -> Flags:
    """`Myc-TAB2` is a tagged protein, unless the text also speaks of Myc itself or of a `Myc-Max complex`."""
    next_first, next_stop = np.roll(names.first, -1), np.roll(names.stop, -1)
    is_fused = (next_first == names.stop + 1) & tokens.glued[next_first] & _follows(tokens, next_first, "-")
    is_fused &= ~_precedes(tokens, next_stop, _AFTER_TWO_PARTNERS)
    is_called_one = _precedes(tokens, names.stop, _AFTER_A_TAG)
    is_used_so = is_called_one | (_share(is_called_one | is_fused, spelling) == 1)
    return names.matching(_ALWAYS_TAGS) | is_used_so & _is_one_of(tokens, names, _MAYBE_TAGS)


def _are_end_domains(tokens: Tokens, names: Names) -> Flags:
    """`C-SH2` is the C-terminal one, in a text that mostly speaks of `SH2 domains`."""
    found = names.matching(r"^[NC]-[A-Z]{2,4}\d?$")
    if found.any():
        last = names.stop[found] - 1
        uses = tokens.where(np.bincount(tokens.word[last], minlength=len(tokens.words)) > 0)
        says_domain = _precedes(tokens, uses + 1, _PART_OF_A_PROTEIN)
        in_text = np.unique(paired(tokens.text_of[uses], tokens.word[uses]), return_inverse=True)[1]
        lead = np.bincount(in_text, np.where(_follows(tokens, uses, "-"), 0, 2 * says_domain - 1))
        found[found] = lead[in_text[np.searchsorted(uses, last)]] > 0
    return found


def _are_classes(tokens: Tokens, names: Names) -> Flags:
    """What kind a protein is: "a guanine nucleotide exchange factor", "the tyrosine kinase Src"."""
    describes = _follows(tokens, names.first, "a an") | (np.roll(names.first, -1) == names.stop)
    describes &= (names.kind == FAMILY) & (names.stop - names.first > 1)
    return names.matching(f"{_NO_NAME}|{_CLASS}") | describes & names.matching(f"{_PROTEIN_NOUN}$")


def _defined_as_other(
    tokens: Tokens, kinds: NDArray[np.int8], definitions: Definitions, dictionary: GeneDictionary
) -> Integers:
    """Keys of a text and a short form whose long form has no sign of a protein: `allergic rhinitis (AR)`."""
    inside, row = ranges(definitions.long_first, definitions.long_stop)
    is_tagged = np.bincount(
        row, (kinds[inside] >= PROTEIN) & (kinds[inside] < OTHER), len(definitions.long_first)
    )
    first, stop, short_stop = (column[is_tagged == 0] for column in definitions)
    long, short = tokens.span_text(first, stop), tokens.span_text(stop + 1, short_stop)
    # Genes are named after diseases and mutants too, but their symbols mostly have digits or small letters.
    is_other = np.asarray(pc.match_substring_regex(short, r"^[A-Z][A-Z-]+s?$"))
    is_other = is_other & ~np.asarray(pc.match_substring_regex(long, rf"{_PROTEIN_NOUN}\b"))
    hits = dictionary.find(long)
    is_other[hits.sought[dictionary.coding[hits.gene]]] = False
    return np.sort(paired(tokens.text_of[first], name_keys(short))[is_other])


def _share(marked: Flags, spelling: Integers) -> Floats:
    """For each mention, the share that are marked of those in its text that are spelt alike."""
    return (np.bincount(spelling, marked) / np.bincount(spelling))[spelling]


def _is_one_of(tokens: Tokens, names: Names, words: str) -> Flags:
    return (names.stop - names.first == 1) & tokens.words.among(words)[tokens.word[names.first]]


def _follows(tokens: Tokens, first: Integers, words: str) -> Flags:
    """Whether each span comes just after one of some words, in its sentence."""
    is_inside = tokens.sentence_offsets[tokens.sentence_of[first]] < first
    return is_inside & tokens.words.among(words)[tokens.word[first - 1]]


def _precedes(tokens: Tokens, stop: Integers, words: str) -> Flags:
    """Whether each span comes just before one of some words, in its sentence. A hyphen may lie between."""
    after = stop + tokens.words.among("-")[tokens.word.take(stop, mode="clip")]
    is_inside = after < tokens.sentence_offsets[tokens.sentence_of[stop - 1] + 1]
    return is_inside & tokens.words.among(words)[tokens.word.take(after, mode="clip")]

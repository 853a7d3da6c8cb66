"""Classes of words that say how two names relate. They let a model carry over to words it never saw."""

from enum import IntEnum, auto
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Flags
from ppi_spark.text.lexicon import Hashes, are_listed, stem_hashes


class Cue(IntEnum):
    """Those up to REGULATE can name an interaction, and are in the order in which they are preferred."""

    BIND = auto()
    MODIFY = auto()
    COMPLEX = auto()
    PARTNER = auto()
    RAISE = auto()
    LOWER = auto()
    REGULATE = auto()
    PART = auto()
    LOCATE = auto()
    EXPRESS = auto()
    DOMAIN = auto()
    COMPARE = auto()
    ALIAS = auto()
    MUTANT = auto()
    OBSERVE = auto()
    STUDY = auto()
    NEGATE = auto()
    HEDGE = auto()
    UNKNOWN = auto()
    CONTRAST = auto()


_WORDS = {
    Cue.BIND: """bind binding binder interact interaction interactor associate association coassociate
        immunoprecipitate coimmunoprecipitate coimmunoprecipitation precipitate coprecipitate coprecipitation
        copurify copurification cosediment dimerize dimerise dimerization dimerisation heterodimerize
        heterodimerise heterodimerization heterodimerisation oligomerize oligomerization attach attachment
        dock contact crosslink recruit recruitment recognize recognise recognition ligate ligation engage
        engagement tether anchor affinity conjugate conjugation couple link linkage sequester bridge
        connect pull capture dissociate dissociation fuse""",
    Cue.MODIFY: """phosphorylate phosphorylation dephosphorylate dephosphorylation transphosphorylate
        hyperphosphorylate acetylate acetylation deacetylate deacetylation methylate methylation demethylate
        demethylation ubiquitinate ubiquitination ubiquitylate ubiquitylation polyubiquitinate
        polyubiquitination monoubiquitinate deubiquitinate deubiquitination deubiquitylate sumoylate
        sumoylation neddylate palmitoylate glycosylate hydroxylate hydroxylation cleave cleavage hydrolyze
        hydrolyse hydrolysis degrade degradation modify modification catalyze catalyse sever
        depolymerize polymerize""",
    Cue.COMPLEX: """complex subcomplex heterocomplex dimer dimeric heterodimer heterodimeric heteromer
        heteromeric heterotrimer heterotrimeric heterotetramer trimer tetramer oligomer ternary assemble
        assembly coassemble holoenzyme""",
    Cue.PARTNER: """receptor coreceptor counterreceptor ligand substrate partner adaptor adapter cofactor
        effector target coactivator corepressor chaperone""",
    Cue.RAISE: """activate activation activator transactivate transactivation induce induction inducer
        inducible stimulate stimulation stimulatory enhance enhancement increase elevate elevation augment
        promote potentiate potentiation upregulate upregulation trigger elicit evoke accelerate facilitate
        stabilize stabilise stabilization drive initiate restore rise raise agonist amplify""",
    Cue.LOWER: """inhibit inhibition inhibitor inhibitory suppress suppression suppressor repress repression
        repressor block blockade decrease reduce reduction diminish attenuate abolish abrogate prevent
        downregulate downregulation inactivate inactivation antagonize antagonise antagonist impair disrupt
        interfere compete displace destabilize neutralize counteract lower""",
    Cue.REGULATE: """regulate regulation regulator regulon modulate modulation modulator mediate mediator
        control affect effect influence depend dependent dependence require respond response responsive
        responsible cause alter act action govern transcribe cooperate synergize necessary essential
        upstream downstream""",
    Cue.PART: "subunit component member contain consist compose comprise include constituent family encode",
    Cue.LOCATE: """colocalize colocalise colocalization colocalisation localize localise localization
        localisation translocate translocation codistribute""",
    Cue.EXPRESS: """express expression coexpress overexpress overexpression transcription level production
        produce secrete secretion release synthesis concentration promoter gene mrna transcript""",
    Cue.DOMAIN: "domain region site motif terminus terminal residue tail sequence fragment repeat peptide",
    Cue.COMPARE: """homolog homologue homologous homology ortholog orthologue paralog paralogue similar
        similarity identical identity relate resemble compare comparison like than distinct differ different
        share analogous correlate correlation versus""",
    Cue.ALIAS: "call term name designate know alias aka refer rename dub formerly abbreviate",
    Cue.MUTANT: "mutant mutation mutate deletion deficient knockout knockdown null absence lack depletion",
    Cue.OBSERVE: "detect detectable observe see find show demonstrate reveal identify confirm occur evident",
    Cue.STUDY: """investigate examine test study assess evaluate measure analyze analyse explore determine
        assay""",
    Cue.NEGATE: "not no nor neither never none cannot unable fail failure inability incapable unlikely",
    Cue.HEDGE: """may might could whether if possible possibly possibility potential potentially putative
        probable probably likely perhaps presumably suggest propose hypothesize hypothesise hypothesis
        speculate postulate predict appear seem""",
    Cue.UNKNOWN: "unknown unclear uncertain controversial elusive",
    Cue.CONTRAST: "but whereas while although though however unlike except yet despite",
}


def cues_of(stems: Hashes) -> NDArray[np.uint8]:
    """The class of each stem, or 0."""
    known, classes = _table()
    cues, listed = np.zeros(len(stems), np.uint8), are_listed(stems, known)
    cues[listed] = classes[np.searchsorted(known, stems[listed])]
    return cues


def is_among(stems: Hashes, words: str) -> Flags:
    """Whether each stem is that of one of the words, which are separated by spaces."""
    return are_listed(stems, _stems(words))


@cache
def _stems(words: str) -> Hashes:
    return stem_hashes(words.split())


@cache
def _table() -> tuple[Hashes, NDArray[np.uint8]]:
    stems = [_stems(words) for words in _WORDS.values()]
    classes = np.repeat(np.array(list(_WORDS), np.uint8), [len(some) for some in stems])
    known, first = np.unique(np.concatenate(stems), return_index=True)
    return known, classes[first]

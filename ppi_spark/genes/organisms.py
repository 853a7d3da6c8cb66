"""The organisms that articles name, the words that give each away, and where NCBI lists their genes."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ppi_spark.arrays import Integers
from ppi_spark.errors import InputError

HUMAN, MOUSE = 9606, 10090


class Organism(NamedTuple):
    name: str
    taxa: tuple[int, ...]
    """NCBI Taxonomy ids. The first is the one that NCBI Gene files most genes under."""
    kind: Literal["mammal", "animal", "fungus", "plant", "microbe", "virus"]
    words: str
    prefixes: str = ""
    """What authors put before a symbol: the `h` of `hMSH2`."""
    gene_info: str = ""


ORGANISMS = (
    Organism(
        "human",
        (HUMAN,),
        "mammal",
        "human humans sapiens patient patients women men woman children child boy girl boys girls"
        " volunteers infants proband probands hela hek293 hek293t hek-293 293t jurkat mcf-7 mcf7 hepg2 a549"
        " k562 u2os hct116 hct-116 lncap huvec huvecs thp-1 u937 hl-60 caco-2 sh-sy5y hacat ht-29 huh7 huh-7"
        " xenograft xenografts xenografted pc-3 du145 du-145 mb-231 mb-468 t47d skbr3 mcf10a panc-1"
        " miapaca-2 bxpc-3 u87 u87mg u251 h1299 h460 sw480 sw620 dld-1 skov3 skov-3 a431 a375 saos-2 ht1080"
        " hep3b imr-90 arpe-19 beas-2b hesc hescs",
        "h hs Hs hu",
        "Mammalia/Homo_sapiens",
    ),
    Organism(
        "mouse",
        (MOUSE,),
        "mammal",
        "mouse mice murine musculus c57bl balb nih3t3 3t3 c2c12 raw264.7 mef mefs mc3t3 littermates"
        " 4t1 b16 b16f10 ct26 neuro2a n2a min6 l929 j774 ht22 bv2 bv-2 p19cl6 mesc mescs",
        "m Mm",
        "Mammalia/Mus_musculus",
    ),
    Organism(
        "rat",
        (10116,),
        "mammal",
        "rat rats rattus wistar sprague pc12 h9c2 ins-1 iec-6 nrk-52e rbl-2h3",
        "r",
        "Mammalia/Rattus_norvegicus",
    ),
    Organism("cow", (9913,), "mammal", "bovine cow cows cattle calves taurus", "", "Mammalia/Bos_taurus"),
    Organism("pig", (9823,), "mammal", "porcine pig pigs swine piglets scrofa", "", "Mammalia/Sus_scrofa"),
    Organism("dog", (9615,), "mammal", "canine dog dogs", "", "Mammalia/Canis_familiaris"),
    Organism("rabbit", (9986,), "mammal", "rabbit rabbits"),
    Organism("sheep", (9940,), "mammal", "sheep ovine ewes lambs"),
    Organism("goat", (9925,), "mammal", "goat goats caprine"),
    Organism("horse", (9796,), "mammal", "horse horses equine"),
    Organism("cat", (9685,), "mammal", "feline"),
    Organism("macaque", (9544,), "mammal", "macaque macaques macaca"),
    Organism("mammals", (40674,), "mammal", ""),
    Organism(
        "chicken",
        (9031,),
        "animal",
        "chicken chickens chick chicks gallus broiler broilers dt40",
        "ch",
        "Non-mammalian_vertebrates/Gallus_gallus",
    ),
    Organism(
        "frog",
        (8355, 8364),
        "animal",
        "xenopus frog frogs",
        "x Xl",
        "Non-mammalian_vertebrates/Xenopus_laevis",
    ),
    Organism(
        "zebrafish",
        (7955,),
        "animal",
        "zebrafish danio rerio",
        "z zf",
        "Non-mammalian_vertebrates/Danio_rerio",
    ),
    Organism(
        "fly",
        (7227,),
        "animal",
        "drosophila melanogaster fly flies imaginal",
        "d Dm",
        "Invertebrates/Drosophila_melanogaster",
    ),
    Organism(
        "worm",
        (6239,),
        "animal",
        "caenorhabditis elegans worm worms nematode dauer",
        "Ce",
        "Invertebrates/Caenorhabditis_elegans",
    ),
    Organism("medaka", (8090,), "animal", "medaka oryzias"),
    Organism("silkworm", (7091,), "animal", "silkworm bombyx", "Bm"),
    Organism(
        "animals",
        (33208,),
        "animal",
        "trout salmon carp tilapia teleost shrimp oyster urchin mosquito anopheles"
        " aedes tribolium honeybee aplysia ciona planarian schistosoma duck quail",
    ),
    Organism(
        "yeast",
        (559292, 4932),
        "fungus",
        "yeast saccharomyces cerevisiae",
        "y Sc",
        "Fungi/Saccharomyces_cerevisiae",
    ),
    Organism("pombe", (4896, 284812), "fungus", "pombe schizosaccharomyces", "Sp"),
    Organism("candida", (237561, 5476), "fungus", "candida albicans"),
    Organism(
        "fungi",
        (4751,),
        "fungus",
        "aspergillus neurospora cryptococcus fusarium magnaporthe ustilago kluyveromyces",
    ),
    Organism("arabidopsis", (3702,), "plant", "arabidopsis thaliana", "At", "Plants/Arabidopsis_thaliana"),
    Organism("rice", (4530, 39947), "plant", "rice oryza", "Os", "Plants/Oryza_sativa"),
    Organism("maize", (4577,), "plant", "maize zea", "Zm", "Plants/Zea_mays"),
    Organism("wheat", (4565,), "plant", "wheat triticum", "Ta"),
    Organism("barley", (112509, 4513), "plant", "barley hordeum", "Hv"),
    Organism("tomato", (4081,), "plant", "tomato lycopersicum", "Sl"),
    Organism("potato", (4113,), "plant", "potato tuberosum"),
    Organism("soybean", (3847,), "plant", "soybean", "Gm"),
    Organism("grapevine", (29760,), "plant", "grapevine vitis", "Vv"),
    Organism(
        "plants",
        (33090,),
        "plant",
        "plant plants planta seedling seedlings chloroplast chloroplasts plastid plastids thylakoid"
        " stomatal auxin abscisic jasmonate jasmonic gibberellin brassinosteroid cytokinin phytochrome"
        " meristem hypocotyl flowering photomorphogenesis photosystem photosynthesis photosynthetic leaf"
        " xylem phloem cotyledon cotyledons endosperm trichome trichomes etiolated cultivar cultivars"
        " inflorescence vernalization angiosperms chloroplastic plastidial stomata tonoplast plasmodesmata"
        " phytohormone phytohormones gibberellins brassinosteroids strigolactone phototropin rubisco floral"
        " anther anthers silique siliques shoot shoots nodulation solanaceae solanum brassicaceae camv"
        # Genes that only plants have.
        " hy5 phya phyb pif3 pif4 bri1 bzr1 coi1 fls2 ein3 abi5 constans wuschel agamous wrky",
    ),
    Organism(
        "other-plants",
        (3193,),
        "plant",
        "nicotiana benthamiana medicago brassica populus poplar gossypium malus pea pisum spinach sorghum"
        " petunia cucumber capsicum cassava sugarcane physcomitrella marchantia prunus picea",
        "Nt Nb Md Gh Bn Mt",
    ),
    Organism(
        "e-coli",
        (511145, 562, 83333),
        "microbe",
        "coli escherichia",
        "Ec",
        "Archaea_Bacteria/Escherichia_coli_str._K-12_substr._MG1655",
    ),
    Organism("subtilis", (224308, 1423), "microbe", "subtilis"),
    Organism("plasmodium", (36329, 5833), "microbe", "plasmodium falciparum", "Pf"),
    Organism("dictyostelium", (352472, 44689), "microbe", "dictyostelium discoideum"),
    Organism("chlamydomonas", (3055,), "microbe", "chlamydomonas reinhardtii"),
    Organism(
        "microbes",
        (131567,),
        "microbe",
        "bacillus salmonella pseudomonas mycobacterium streptomyces staphylococcus streptococcus vibrio"
        " caulobacter helicobacter yersinia synechocystis thermus sulfolobus archaeal trypanosoma"
        " leishmania toxoplasma tetrahymena",
        "Tb Tg",
    ),
    Organism(
        "viruses",
        (10239,),
        "virus",
        "virus viral hiv hiv-1 htlv-1 hcv hbv hpv hpv16 hpv-16 ebv hsv hsv-1 hcmv kshv sv40 cov cov-2"
        " adenovirus adenoviral papillomavirus herpesvirus cytomegalovirus influenza phage bacteriophage",
    ),
)

MAMMALS = [taxon for organism in ORGANISMS if organism.kind == "mammal" for taxon in organism.taxa]
VERTEBRATES = [
    taxon
    for organism in ORGANISMS
    if organism.kind == "mammal" or organism.gene_info.startswith("Non-mammalian_vertebrates")
    for taxon in organism.taxa
]
"""Their genes are named after their human orthologues."""

GROUPS = {
    "mammals": ("mammal",),
    "animals": ("mammal", "animal"),
    "fungi": ("fungus",),
    "plants": ("plant",),
    "microbes": ("microbe",),
}
"""The kinds that some of the ORGANISMS take in. Their own words are those of species with no row."""

# Two words in a row, in which an organism's word means something else, or another organism.
PHRASES = {
    "": (
        "yeast two, yeast 2, yeast one, yeast three, yeast extract, yeast artificial, bovine serum, fetal"
        " bovine, rabbit reticulocyte, rabbit polyclonal, rabbit anti, mouse monoclonal, mouse anti, goat"
        " anti, nude mice, nude mouse, scid mice, athymic mice, wheat germ, rice bran, guinea pig, guinea"
        " pigs, polyposis coli, medicinal plant, medicinal plants, plant extract, plant extracts, human"
        " immunodeficiency, human health, human papillomavirus, human disease, human diseases, salmon sperm,"
        " xenopus oocytes, the fly, mouse xenograft, mouse xenografts, murine xenograft, xenograft mouse,"
        " xenograft mice, bearing mice, immunodeficient mice, nsg mice, plant homeodomain, plant homeo,"
        " canine kidney, yeast assay, yeast assays, yeast system, yeast screen, yeast interaction, yeast"
        " reporter"
    ),
    "pombe": "fission yeast",
    "subtilis": "bacillus subtilis",
    "other-plants": "sweet potato",
}


def organism_of(taxon: int) -> Organism | None:
    return next((organism for organism in ORGANISMS if taxon in organism.taxa), None)


def main_taxa(taxa: Integers) -> NDArray[np.int64]:
    """One id for a species and its strains: IntAct's yeast is often 4932, and NCBI Gene's is 559292."""
    distinct, places = np.unique(taxa, return_inverse=True)
    return np.array([parse_taxon(taxon) for taxon in distinct], np.int64)[places]


def parse_taxon(given: str | int) -> int:
    """The taxon meant by a number, or by a name such as `mouse` or `Mus musculus`."""
    text = str(given).strip().lower()
    if text.isdecimal():
        organism = organism_of(int(text))
        return organism.taxa[0] if organism else int(text)
    for organism in ORGANISMS:
        genus, _, species = organism.gene_info.rpartition("/")[2].lower().partition("_")
        latin = (f"{genus} {species}", f"{genus[:1]}. {species}", genus) if species else ()
        if text == organism.name or text in latin:
            return organism.taxa[0]
    names = ", ".join(organism.name for organism in ORGANISMS)
    raise InputError(f"unknown species {given!r}; give an NCBI taxon id or one of {names}")

"""What papers mean by some common names, where the gene files mislead."""

# In mammals. The files lack these names, or give them to several genes.
_USUAL = """
    ABCB1: MDR1; ACTA2: alpha-SMA; ACTB: beta-actin; ACTR2: Arp2; ACTR3: Arp3; AGER: RAGE;
    AKT1: Akt, PKB, protein kinase B; ANGPT1: Ang-1; ANGPT2: Ang-2; AURKA: Aurora A; AURKB: Aurora B;
    BBC3: Puma; BCAR1: p130Cas; BCL2L1: Bcl-xL; BCL2L11: Bim; BID: tBid; BIRC5: survivin; CASP1: ICE;
    CCL2: MCP-1; CCL4: MIP-1-beta; CD274: PD-L1; CDH1: E-cadherin; CDH2: N-cadherin; CDK1: cdc2, p34cdc2;
    CDKN1A: p21, p21WAF1, p21Cip1; CDKN1B: p27, p27Kip1; CDKN1C: p57Kip2;
    CDKN2A: p16, p16INK4a, p14ARF, p19ARF; CDKN2B: p15INK4b; CHUK: IKK-alpha; CREB1: CREB; CREBBP: CBP;
    CSF2: GM-CSF; CTNNB1: beta-catenin; CYCS: cytochrome c; DICER1: Dicer; DLG4: PSD-95; EIF2S1: eIF2-alpha;
    EP300: p300; ESPL1: separase; ESR1: ER-alpha; F2R: PAR-1; FASLG: FasL, Fas ligand; FKBP1A: FKBP12;
    FMR1: FMRP; FN1: fibronectin; GRIA2: GluR2; GRIN1: NR1; GRK2: beta-ARK; H2AX: gamma-H2AX; HSPA5: BiP;
    HSPA8: Hsc70; IKBKG: NEMO; IL17A: IL-17; IL1RN: IL-1Ra; IL2RA: CD25; IL6ST: gp130; KEAP1: Keap1;
    KMT2A: MLL; MAD2L1: Mad2; MAP3K5: ASK1; MAP3K7: TAK1; MAPK1: ERK2;
    MAPK14: p38, p38 MAPK, p38 MAP kinase, p38-alpha; MAPK3: ERK1; MAPK8: JNK1; MAPT: tau; MDM2: Hdm2;
    MDM4: MdmX, HdmX; MKI67: Ki-67; MMP14: MT1-MMP; MS4A1: CD20; MYC: Myc, c-Myc; MYOD1: MyoD; NBN: Nbs1;
    NCOA1: SRC-1; NFE2L2: Nrf2; NOS2: iNOS; NR1I2: PXR; NR3C1: GR; PDCD1: PD-1; POU5F1: Oct4; PRKN: Parkin;
    PRNP: PrP; PTGS1: COX-1; PTGS2: COX-2; PTK2: FAK, focal adhesion kinase; PTPN11: SHP-2; PTPN6: SHP-1;
    PYCARD: ASC; RB1: Rb, pRb, retinoblastoma protein; RELA: p65, NF-kB p65; RIPK1: RIP1; RIPK3: RIP3;
    SHC1: Shc; SMARCA4: Brg1; SNAI1: Snail; SNCA: alpha-synuclein; SP1: Sp1; SQSTM1: p62; SRC: c-Src kinase;
    STING1: STING; TEK: Tie2; TERF2: TRF2; TICAM1: TRIF; TNF: TNF-alpha; TNFRSF11B: OPG; TNFRSF1A: TNFR1;
    TP53: p53; TP63: p63; TP73: p73; TRP53: p53; TRP63: p63; TRP73: p73; TWIST1: Twist; VCP: p97;
    VEGFA: VEGF, vascular endothelial growth factor; XRCC5: Ku80; YAP1: YAP
"""

# The files list each as a synonym of one member, or of an unrelated gene: PKC for PRRT2.
_FAMILIES = """
    14-3-3, ABC transporter, actin, ADH, AKAP, alpha7, AMPK, AP-1, AP-2, apo, ATP, ATPase,
    basic helix-loop-helix transcription factor, BET, beta protein, BTG, C/EBP, cadherin,
    calcium-binding protein, CaMKII, caspase, CDK, cell surface receptor, CK2, CKI, CKII, collagen, cullin,
    cyclin, cyclin-dependent kinase inhibitor, cysteine protease, cytochrome P450, DDR, DEAD-box protein,
    DNA, DNA repair protein, eIF3, Eph, ErbB, ERK, Fab, FGF, FRB, FSH, G beta, GAL4, GAP, GEF, GFP, gp120,
    gp41, GPCR, GST, GTP-binding protein, GTPase, H2A, H2B, HAT, HDAC, HDL, helicase, histone deacetylase,
    histone methyltransferase, HLA, HMT, homeobox, Hsp40, Hsp70, IAP, IFN, IFN-alpha/beta, IgA, IgE, IGF,
    IgG, IgM, IKK, integrin, intermediate filament protein, IRF, JAK, JNK, lamin, LDL, MAP kinase, MAPK,
    MEK, MHC, mitogen-activated protein kinase kinase kinase, MMP, mucin, myosin, nAChR, NADH, NADPH,
    NF-kappaB, NOS, orphan nuclear receptor, P450, PAK, PAR, PDZ, PHD, phospholipase D, PI-3 kinase, PI3K,
    PKA, PKC, PLA2, PLC, PLD, PP1, PP2A, PPAR, protein kinase A, protein kinase C, PTK, PTP, Rab,
    Rab GTPase, Rac, Raf, Rap, Ras, Ras-related, Rho, RNA, RTK, SAPK, SCF, Sec1, SH2, SH3, Shank, Smad, Smc,
    SNARE, STAT, SWI, TAR, TCF, TCR, TFIID, thioredoxin reductase, THP-1, TLR, Toll, TORC1, TORC2, TRP,
    tubulin, ubiquitin, ubiquitin protein ligase, VLP, Wnt
"""

CLASS_NAME = (
    r"(?i)^(?:(?:E[123]|ubiquitin|SUMO|protein|receptor|tyrosine|serine|threonine|small|transcription)[ /-])*"
    r"(?:ligase|kinase|phosphatase|GTPase|protease|factor|SWI|SNF)s?$"
)
"""Says what kind a protein is, as in "the ubiquitin ligase MDM2", or is half of a complex's name."""

FAMILY_NAMES = [name.strip() for name in _FAMILIES.split(",")]
"""Families, complexes and other things that get an id only where one is a gene's official symbol."""

USUAL_NAMES = [
    (symbol.strip(), name.strip())
    for symbol, names in (entry.split(":") for entry in _USUAL.split(";"))
    for name in names.split(",")
]
"""An official symbol, in any case, and a name for that gene."""

<?xml version="1.0" encoding="utf-8"?>
<!-- Made up for the demo: none of these articles or PMIDs is real, and nor are some of the proteins. -->
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000001</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>KIF9L binds the scaffold protein NDRA1 to position the mitotic spindle.</ArticleTitle>
        <Abstract>
          <AbstractText>Using a yeast two-hybrid screen we identified NDRA1 as a binding partner of KIF9L. Co-immunoprecipitation and GST pull-down assays showed that KIF9L interacts with NDRA1 in human cells. The coiled-coil domain of NDRA1 is required for the interaction, and mutants that cannot bind fail to localize to the spindle poles.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000002</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The E3 ubiquitin ligase RNF999 interacts with TP53 and promotes its degradation.</ArticleTitle>
        <Abstract>
          <AbstractText>RNF999 is a RING finger protein of unknown function. Here we show that RNF999 binds TP53 through its C-terminal domain, in vitro and in vivo. RNF999 also associates with MDM2, and the three proteins form a complex in the nucleus. Knockdown of RNF999 stabilized TP53 and reduced its ubiquitination.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000003</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Crystal structure of the Vps91-Atg77 complex from budding yeast.</ArticleTitle>
        <Abstract>
          <AbstractText>We report the crystal structure of Vps91 bound to the N-terminal domain of Atg77 at 2.1 Å resolution. A conserved hydrophobic groove of Vps91 binds an amphipathic helix of Atg77. Mutations at the interface disrupt the interaction and block autophagy in Saccharomyces cerevisiae.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000004</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>TRAF6 recruits the adaptor ZAPL2 to activate NF-κB.</ArticleTitle>
        <Abstract>
          <AbstractText>Affinity purification and mass spectrometry identified ZAPL2 as a TRAF6-interacting protein. Endogenous ZAPL2 co-immunoprecipitated with TRAF6 after stimulation with IL-1β, whereas ZAPL2 did not bind TRAF2. Binding required a proline-rich motif, and its deletion abolished NF-κB activation.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000005</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Phosphorylation of BRCA1 by CDK2 controls its binding to BARD1.</ArticleTitle>
        <Abstract>
          <AbstractText>CDK2 phosphorylates BRCA1 on a serine near the RING domain. In pull-down assays with purified proteins, phosphorylated BRCA1 bound BARD1 more tightly. Our results suggest that the BRCA1-BARD1 complex is regulated during the cell cycle.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000006</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Expression of <i>Sox2</i> and <i>Pax6</i> in the developing mouse retina.</ArticleTitle>
        <Abstract>
          <AbstractText>We mapped Sox2 and Pax6 transcripts by in situ hybridization from embryonic day 10 to birth. Both genes were expressed in retinal progenitors, and their levels fell as neurons differentiated.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000007</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>A small-molecule inhibitor of EGFR slows tumour growth in mice.</ArticleTitle>
        <Abstract>
          <AbstractText>We synthesized twelve quinazoline derivatives. The best inhibited EGFR kinase activity at 4 nM and reduced the growth of xenografts by half, with no loss of body weight.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000008</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>MicroRNA-21 represses PTEN in hepatic stellate cells.</ArticleTitle>
        <Abstract>
          <AbstractText>Reporter assays showed that miR-21 targets the 3' untranslated region of PTEN mRNA. Inhibiting miR-21 raised PTEN expression and reduced collagen deposition in a rat model of liver fibrosis.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000009</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Walking speed after hip replacement: a cohort study.</ArticleTitle>
        <Abstract>
          <AbstractText>We followed 412 patients for two years after surgery. Age and smoking predicted a slower recovery, and supervised exercise a faster one.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000010</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Interaction between warfarin and cranberry juice: a randomised trial.</ArticleTitle>
        <Abstract>
          <AbstractText>Sixty patients on stable warfarin drank cranberry juice or placebo for two weeks. We found no clinically relevant interaction.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000011</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Soil bacteria of an alpine meadow after ten years of warming.</ArticleTitle>
        <Abstract>
          <AbstractText>Amplicon sequencing of 96 soil cores showed that warming lowered bacterial diversity in the top five centimetres.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000012</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Nurse staffing and falls in rural hospitals.</ArticleTitle>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000020</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2014</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>MDM2 binds the transactivation domain of p53.</ArticleTitle>
        <Abstract>
          <AbstractText>We purified both proteins and found that MDM2 binds p53 with nanomolar affinity. Co-immunoprecipitation from human cells confirmed the interaction. MDM2 ubiquitinates p53 in vitro, and a mutant that lacks the RING domain does not.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000021</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2017</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>A stapled peptide disrupts the interaction between p53 and MDM2.</ArticleTitle>
        <Abstract>
          <AbstractText>MDM2 ubiquitinates p53 and keeps its level low. In pull-down assays, MDM4 also bound p53 through its N-terminal pocket. Our peptide displaced both from the complex in human cells.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000022</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2019</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The RING domains of MDM2 and MDM4 form a heterodimer.</ArticleTitle>
        <Abstract>
          <AbstractText>Using a yeast two-hybrid assay and co-immunoprecipitation, we show that MDM4 interacts with MDM2. In the purified complex, MDM2 ubiquitinates p53 on six lysines. MDM2 also forms homodimers.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000023</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2015</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>ATM phosphorylates p53 after ionizing radiation.</ArticleTitle>
        <Abstract>
          <AbstractText>In kinase assays with purified human proteins, ATM phosphorylated p53 on serine 15. ATM also phosphorylates CHEK2, which co-immunoprecipitated with the kinase. The modification weakened the binding of MDM2 to p53.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000024</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2018</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>CHEK2 binds and phosphorylates two tumour suppressors.</ArticleTitle>
        <Abstract>
          <AbstractText>CHEK2 phosphorylates p53 in vitro and in human cells. Co-immunoprecipitation and GST pull-down assays showed that the FHA domain is required for substrate binding. CHEK2 phosphorylates BRCA1 on serine 988.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000025</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>USP7 interacts with p53 and with its ligase.</ArticleTitle>
        <Abstract>
          <AbstractText>By affinity purification and mass spectrometry we identified USP7 as a binding partner of p53. USP7 deubiquitinates p53 in vitro. Co-immunoprecipitation showed that USP7 also binds MDM2 through its TRAF domain.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000026</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2016</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>EP300 acetylates p53 in a complex on chromatin.</ArticleTitle>
        <Abstract>
          <AbstractText>GST pull-down assays showed that the TAZ2 domain binds the substrate directly. EP300 acetylates p53 at its C-terminal lysines, and SIRT1 deacetylates p53 at the same sites. Both interactions were confirmed by co-immunoprecipitation.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000027</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The BRCT repeats of TP53BP1 bind p53.</ArticleTitle>
        <Abstract>
          <AbstractText>We report the crystal structure of TP53BP1 bound to p53. Mutations at the interface abolished binding in a two-hybrid assay. ATM phosphorylates TP53BP1 near its N-terminal end.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000028</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2013</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>BRCA1 and BARD1 form a stable heterodimer.</ArticleTitle>
        <Abstract>
          <AbstractText>A yeast two-hybrid screen identified BARD1 as a binding partner of BRCA1. The two RING domains were sufficient for the interaction in pull-down assays.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000029</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2022</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>Structure of BARD1 bound to BRCA1 on a nucleosome.</ArticleTitle>
        <Abstract>
          <AbstractText>Cryo-electron microscopy shows how BARD1 binds BRCA1 in the active ligase. Co-immunoprecipitation from human cells showed that BARD1 also interacts with RAD51.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000030</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2018</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>PALB2 links two repair proteins in one complex.</ArticleTitle>
        <Abstract>
          <AbstractText>By tandem affinity purification we found that PALB2 binds BRCA1 through its coiled-coil domain. PALB2 interacts with BRCA2 through its WD40 repeats. Mutants that disrupt either interaction fail to form nuclear foci.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000031</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>BRCA2 binds RAD51 through its BRC repeats.</ArticleTitle>
        <Abstract>
          <AbstractText>Pull-down assays with purified proteins showed that BRCA2 interacts with RAD51. PALB2 co-immunoprecipitated with BRCA2 from the same extracts.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000032</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2019</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The BRCT domain of BRCA1 binds phosphorylated partners.</ArticleTitle>
        <Abstract>
          <AbstractText>Peptide pull-down and co-immunoprecipitation assays showed that BRCA1 binds BRIP1 in S phase. BRCA1 also interacts with RBBP8 through the same pocket. ATM phosphorylates BRCA1 after damage.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000033</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2023</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>BRCA1 interacts with p53 in the nucleus.</ArticleTitle>
        <Abstract>
          <AbstractText>Co-immunoprecipitation and GST pull-down assays showed that BRCA1 binds p53 through its central region. ATR phosphorylates BRCA1 when replication stalls.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000034</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2025</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The binding partners of the ligase RNF999, revisited.</ArticleTitle>
        <Abstract>
          <AbstractText>We tested the reported partners by co-immunoprecipitation and with purified proteins. RNF999 did not bind p53 in either assay. RNF999 interacts with MDM2 through its RING domain, which may explain the earlier result.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000035</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2024</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The ribosomal protein RPL11 binds MDM2 under nucleolar stress.</ArticleTitle>
        <Abstract>
          <AbstractText>Co-immunoprecipitation showed that RPL11 interacts with the zinc finger of MDM2. The interaction inhibited the ligase in human cells.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000036</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2025</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The phosphatase PPM1D binds p53 and ends the damage response.</ArticleTitle>
        <Abstract>
          <AbstractText>In pull-down assays the catalytic domain bound its substrates directly. PPM1D dephosphorylates p53 on serine 15. PPM1D dephosphorylates CHEK2 as well.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000037</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2024</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>The chaperone Hsp90 binds the core domain of p53.</ArticleTitle>
        <Abstract>
          <AbstractText>Fluorescence polarization and co-immunoprecipitation showed that Hsp90 binds p53 directly. The interaction kept the protein folded at high temperature.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">990000038</PMID>
      <Article>
        <Journal><JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue><Title>Made-up Letters</Title></Journal>
        <ArticleTitle>NDRA1 is a new binding partner of BRCA1 at the spindle poles.</ArticleTitle>
        <Abstract>
          <AbstractText>A yeast two-hybrid screen and co-immunoprecipitation showed that NDRA1 interacts with BRCA1. We asked whether NDRA1 binds BARD1 too.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
</PubmedArticleSet>

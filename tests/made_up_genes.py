"""Small gene tables and interaction files. The rows are made up, though most symbols are real ones."""

import re
from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from ppi_spark.storage import Location
from ppi_spark.tagging.labels import Spans
from ppi_spark.text.tokens import tokenise

GENE_INFO_HEADER = "#tax_id GeneID Symbol LocusTag Synonyms description type_of_gene Other_designations"
HUMAN = [
    (1, "TP53", "P53|LFS1", "tumor protein p53"),
    (2, "MDM2", "HDMX", "MDM2 proto-oncogene"),
    (3, "SMAD2", "-", "SMAD family member 2"),
    (4, "SMAD3", "-", "SMAD family member 3"),
    (5, "SMAD4", "DPC4", "SMAD family member 4"),
    (6, "TNF", "TNFA", "tumor necrosis factor"),
    (7, "CAT", "-", "catalase"),
    (8, "CRY1", "-", "cryptochrome circadian regulator 1"),
    (9, "COP1", "RFWD2", "COP1 E3 ubiquitin ligase"),
    (10, "SORBS1", "CAP|ZORP9", "sorbin and SH3 domain containing 1"),
    (11, "CAP1", "CAP|ZORP9", "cyclase associated protein"),
    (12, "BRCA1", "-", "BRCA1 DNA repair associated"),
    (13, "BARD1", "-", "BRCA1 associated RING domain 1"),
    (14, "FAS", "CD95", "Fas cell surface death receptor"),
    (15, "FASLG", "CD95L", "Fas ligand"),
    (16, "PRRT2", "PKC", "proline rich transmembrane protein 2"),
    (17, "TAT", "-", "tyrosine aminotransferase"),
    (18, "CDK12", "-", "cyclin dependent kinase 12"),
    (19, "CDK1", "-", "cyclin dependent kinase 1"),
    (20, "CDK2", "-", "cyclin dependent kinase 2"),
    (21, "ITGB1", "-", "integrin subunit beta 1"),
    (22, "IGF2", "-", "insulin like growth factor 2"),
]
MOUSE = [(101, "Trp53", "p53", "transformation related protein 53"), (102, "Mdm2", "-", "Mdm2 protein")]
YEAST = [(201, "CDC28", "CDK1", "protein kinase CDC28"), (202, "CLN2", "-", "cyclin CLN2")]


def tabbed(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def gene_info(genes, taxon):
    rows = [(taxon, id_, symbol, "-", more, name, "protein-coding", "-") for id_, symbol, more, name in genes]
    return tabbed([GENE_INFO_HEADER.split(), *rows])


def hgnc(genes):
    """Gene n has the UniProt accession P0000n."""
    header = ["hgnc_id", "symbol", "name", "locus_group", "alias_symbol", "entrez_id", "uniprot_ids"]
    rows = [
        (f"HGNC:{id_}", symbol, name, "protein-coding gene", f'"{more.strip("-")}"', id_, f"P{id_:05}")
        for id_, symbol, more, name in genes
    ]
    return tabbed([header, *rows])


def biogrid(*rows):
    """Each row is a's id, b's id, a's symbol, b's symbol, physical or genetic, and a PMID."""
    titles = "Entrez Gene Interactor", "Official Symbol Interactor"
    header = [f"{title} {side}" for title in titles for side in "AB"]
    header += ["Experimental System Type", "Publication Source"]
    header += ["Organism ID Interactor A", "Organism ID Interactor B"]
    body = [(number, *row[:5], f"PUBMED:{row[5]}", 9606, 9606) for number, row in enumerate(rows)]
    return tabbed([["#BioGRID Interaction ID", *header], *body])


def mitab_row(a, b, names=("", ""), kind="0915", pmid=7, taxa=(9606, 9606), negative="false"):
    aliases = [f"uniprotkb:{name}(gene name)" if name else "-" for name in names]
    cells = [
        a,
        b,
        "-",
        "-",
        *aliases,
        'psi-mi:"MI:0018"(two hybrid)',
        "Example A",
        f"imex:IM-1|pubmed:{pmid}",
    ]
    cells += [*(f"taxid:{taxon}(made up)" for taxon in taxa), f'psi-mi:"MI:{kind}"(made up)']
    return tabbed([[*cells, *["-"] * 23, negative, *["-"] * 6]])


def saved(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Location.parse(folder / name)


def gene_files(folder):
    species = {"human": (HUMAN, 9606), "mouse": (MOUSE, 10090), "yeast": (YEAST, 559292)}
    return [saved(folder, f"{name}.gene_info", gene_info(*genes)) for name, genes in species.items()]


def tagged(*marked):
    """Texts with spans given by hand: {a protein}, [a family] and <something else>."""
    spans = [
        (row, match.start() - 2 * place, match.end() - 2 * place - 2, "{[ <".index(match[0][0]))
        for row, text in enumerate(marked)
        for place, match in enumerate(re.finditer(r"\{.*?\}|\[.*?\]|<.*?>", text))
    ]
    texts = pa.array([re.sub(r"[{}\[\]<>]", "", text) for text in marked], pa.string())
    tokens = tokenise(texts, split_sentences=False)
    *places, kinds = np.array(spans, np.int64).reshape(-1, 4).T
    return SimpleNamespace(tokens=tokens, partners=Spans(*tokens.covering(*places), kinds.astype(np.uint8)))


FAMPLEX = {
    "grounding_map.csv": "Smad,FPLX,SMAD,,,,\r\nSmad2/3,FPLX,RSMAD,,,,\r\nzorp complex,FPLX,ZORPC,,,,\r\n"
    '"ZC, the",FPLX,ZORPC,,,,\r\np53,UP,P00001,,,,\r\n',
    "relations.csv": "HGNC,SMAD2,isa,FPLX,RSMAD\nHGNC,SMAD3,isa,FPLX,RSMAD\nFPLX,RSMAD,isa,FPLX,SMAD\n"
    "HGNC,SMAD4,isa,FPLX,SMAD\nHGNC,TP53,partof,FPLX,ZORPC\nHGNC,MDM2,partof,FPLX,ZORPC\n",
}
ORTHOLOGUES = tabbed(
    [
        ["DB Class Key", "Common Organism Name", "NCBI Taxon ID", "Symbol", "EntrezGene ID", "HGNC ID"],
        [1, "mouse, laboratory", 10090, "Trp53", 101, ""],
        [1, "human", 9606, "TP53", 1, "HGNC:1"],
        [1, "rat", 10116, "Tp53", 301, ""],
        [2, "mouse, laboratory", 10090, "Zorp", 103, ""],
        [2, "human", 9606, "CDK1", 19, "HGNC:19"],
        [2, "human", 9606, "CDK2", 20, "HGNC:20"],
    ]
)
UNIPROT = tabbed(
    [
        ["Entry", "Reviewed", "GeneID"],
        ["P99991", "unreviewed", "1;"],
        ["Q00001", "reviewed", "1;"],
        ["Q00101", "reviewed", "101;102;"],
        ["Q00999", "reviewed", ""],
    ]
)

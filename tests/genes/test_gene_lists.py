"""Gene lists as people type and save them. The gene files are made up, though most symbols are real."""

import datetime

import openpyxl
import pytest

from ppi_spark.errors import InputError
from ppi_spark.formats.databases.gene_lists import read_gene_list
from ppi_spark.genes.index import GeneIndex
from ppi_spark.genes.lists import resolve
from ppi_spark.storage import Location

HGNC = """hgnc_id|symbol|name|alias_symbol|prev_symbol|entrez_id|uniprot_ids|ensembl_gene_id
HGNC:1|TP53|tumor protein p53|LFS1||7157|P04637|ENSG00000141510
HGNC:2|MDM2|MDM2 proto-oncogene, E3 ligase|||4193|Q00987|ENSG00000135679
HGNC:3|FAS|Fas cell surface death receptor|||355||
HGNC:4|FASLG|Fas ligand|||356||
HGNC:5|XK|X-linked Kx blood group|NA||7504||
HGNC:6|ID1|inhibitor of DNA binding 1|ID||3397||
HGNC:7|SEPTIN2|septin 2||SEPT2|4735||
HGNC:8|SEPTIN6|septin 6|SEPT2||23157||
HGNC:9|MARCHF1|membrane associated ring 1||MARCH1|55016||
HGNC:10|MTARC1|amidoxime reducing component 1||MARC1|64757||
HGNC:11|NEW1|a renamed gene||OLD1|11||
HGNC:12|OTHER1|another gene|OLD1||12||
"""


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    file = tmp_path_factory.mktemp("genes") / "hgnc.tsv"
    file.write_text(HGNC.replace("|", "\t"))
    return GeneIndex.load([Location.parse(file)])


def meant(given, genes):
    return [gene.symbol or gene.note for gene in resolve(read_gene_list(str(given)), genes)]


@pytest.mark.parametrize(
    "text",
    [
        *("TP53\nMDM2\n", "# Mine\n TP53, MDM2", "- TP53\n- MDM2", "1. TP53\n2. MDM2", "tp53 mdm2"),
        *("['TP53', 'MDM2']", "TP53\tMDM2", "7157, 4193", "7157\n4193", "ID\nTP53\nMDM2"),
        "My hits\n\nrank;Gene symbol\n1;TP53\n2;MDM2",
        "symbol,padj\nTP53,0.01\nNA,0.02\n#N/A,0.3\nMDM2,NA",
        "tumor protein p53\nMDM2 proto-oncogene, E3 ligase",
        "TP53 (tumor protein p53)\nMDM2 (an E3 ligase)",
        "ENTREZID,GENENAME\n7157,tumor protein p53\n4193,NA",
        "ENSG00000141510\nENSG00000135679.25",
        "sp|P04637|P53_HUMAN\nQ00987-2",
        "HGNC:1\nGeneID:4193",
        "gene,gene_name,padj\nENSG00000000001,TP53,0.1\nENSG00000135679,NA,0.2",
        '"","baseMean","padj"\n"TP53",100.5,0.01\n"MDM2",7,0.02',
        '"","x"\n"1","TP53"\n"2","MDM2"',
        "baseMean\tpadj\tgeneName\nENSG00000141510\t100.5\t0.01\tTP53\nENSG00000135679\t1\t0.1\tMDM2",
        '"logFC" "adj.P.Val"\n"TP53" 1.5 0.01\n"MDM2" -2 0.02',
        "Locus;Fold change;Direction\nTP53;2,5;Up\nMDM2;-1,5;Down",
        "Candidate,Direction\nTP53,up\nMDM2,down",
        "Locus,Kind,Fold\nTP53,protein,2.5\nMDM2,protein,1.5\nTotal,,4",
        "TP53\t2.5\nMDM2\t-1",
    ],
)
def test_a_list_means_what_the_user_meant(tmp_path, genes, text):
    (tmp_path / "list.txt").write_text(text)
    assert meant(tmp_path / "list.txt", genes) == ["TP53", "MDM2"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Fas ligand", ["FASLG"]),
        ("FAS LIGAND, TP53 MDM2", ["FASLG", "TP53", "MDM2"]),
        ("Fas associated factor 1", ["unknown symbol"]),
        ("OLD1,SEPT2", ["NEW1", "SEPTIN2"]),
        *((date, ["SEPTIN2"]) for date in ("2-Sep", "02. Sep", "Sep-02", "2024-09-02", "2002-09-01")),
        ("1-Mar", ["a date that a spreadsheet made of a symbol, and ambiguous: could be MARCHF1, MTARC1"]),
        ("P99999", ["a UniProt accession that the gene files lack; HGNC's file has the human ones"]),
    ],
)
def test_names_former_symbols_and_dates(genes, typed, expected):
    assert meant(typed, genes) == expected


def test_without_gene_files_a_full_name_is_still_one_entry():
    asked = resolve(read_gene_list("Fas ligand, TP53 MDM2"), GeneIndex.load())
    assert [gene.asked for gene in asked] == ["Fas ligand", "TP53", "MDM2"]


def test_a_date_in_a_workbook(tmp_path, genes):
    workbook = openpyxl.Workbook()
    for row in (["Gene", "logFC"], ["TP53", 1.5], [datetime.date(2024, 9, 2), 2]):
        workbook.active.append(row)
    workbook.save(tmp_path / "list.xlsx")
    assert meant(tmp_path / "list.xlsx", genes) == ["TP53", "SEPTIN2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bait,prey\nTP53,MDM2\nFAS,FASLG", "several columns"),
        ('"","logFC"\n"7157",1.5\n"12",2', "mixes names and numbers"),
        ("0.01\n0.02", "mixes names and numbers"),
        ("TP53,2", "mixes names and numbers"),
        ("ID,logFC\n1,2.5\n2,0.5", "mixes names and numbers"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, text, cause):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        read_gene_list(str(tmp_path / "list.txt"))


def test_a_missing_file_is_no_symbol():
    with pytest.raises(InputError, match="no such file"):
        read_gene_list("mistyped.txt")

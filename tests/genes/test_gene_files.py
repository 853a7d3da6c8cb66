import gzip
import io
import zipfile
from collections import Counter

import pytest
from made_up_genes import HUMAN, MOUSE, biogrid, gene_info, hgnc, mitab_row, saved, tabbed

from ppi_spark.errors import InputError
from ppi_spark.formats.databases.curated import physical_pmids
from ppi_spark.formats.databases.gene_files import read_genes
from ppi_spark.genes.files import GeneData, find_gene_files
from ppi_spark.storage import Location

BIOGRID = biogrid((1, 2, "TP53", "MDM2", "physical", 11), (3, 4, "SMAD2", "SMAD3", "genetic", 12))


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


SAVINGS = {
    "gzipped": lambda text: gzip.compress(text.encode()),
    "zipped": lambda text: zipped(README="Made up.", table=text),
    "a remark on top": lambda text: f"# Made up\n{text.removeprefix('#')}\n",
    "from Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "semicolons": lambda text: text.replace("\t", ";"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_files_read_the_same_however_they_were_saved(tmp_path, saving):
    for text in (gene_info(HUMAN, 9606), hgnc(HUMAN)):
        genes = read_genes(saved(tmp_path, "genes", SAVINGS[saving](text))).to_pylist()
        assert [gene["gene_id"] for gene in genes] == [gene[0] for gene in HUMAN]
        assert (genes[0]["taxon"], genes[0]["symbol"], genes[0]["synonyms"]) == (
            9606,
            "TP53",
            ["P53", "LFS1"],
        )
    assert physical_pmids(saved(tmp_path, "known", SAVINGS[saving](BIOGRID)), Counter()).tolist() == [11]


def test_the_official_symbol_comes_before_ncbis_own_with_or_without_a_header(tmp_path):
    titles = (
        "#tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene"
    )
    titles += " Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority Nomenclature_status"
    titles += " Other_designations Modification_date Feature_type"
    row = [
        "9606",
        "7",
        "COX2",
        "-",
        "COII",
        "-",
        "MT",
        "-",
        "oxidase II",
        "protein-coding",
        "MT-CO2",
        "encoded oxidase II",
        "O",
        "-",
        "20210101",
        "-",
    ]
    for rows in ([titles.split(), row], [row]):
        (gene,) = read_genes(saved(tmp_path, "genes", tabbed(rows))).to_pylist()
        assert (gene["symbol"], gene["synonyms"]) == ("MT-CO2", ["COII", "COX2"])
        assert (gene["description"], gene["other_names"]) == ("oxidase II", ["encoded oxidase II"])


def test_a_custom_download_of_hgnc(tmp_path):
    titles = ["HGNC ID", "Approved symbol", "Status", "Alias symbols", "Previous name", "NCBI Gene ID"]
    rows = [
        [*titles, "NCBI Gene ID(supplied by NCBI)"],
        ["HGNC:1", "ABC1", "Approved", "X1, X2", '"kinase, type 1", "old kinase"', "", 11],
        ["HGNC:2", "ABC2", "Entry Withdrawn", "", "", 12, 12],
    ]
    (gene,) = read_genes(saved(tmp_path, "custom", tabbed(rows))).to_pylist()
    assert (gene["gene_id"], gene["synonyms"]) == (11, ["X1", "X2"])
    assert gene["other_names"] == ["kinase, type 1", "old kinase"]


def test_placeholders_are_not_genes(tmp_path):
    text = gene_info([*MOUSE, (9, "NEWENTRY", "-", "-")], 10090)
    assert read_genes(saved(tmp_path, "genes", text))["symbol"].to_pylist() == ["Trp53", "Mdm2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("TP53\nMDM2\n", "use --among or --partners-of"),
        ("symbol\nTP53\n", "use --among or --partners-of"),
        (gene_info(HUMAN, 2**40), "too large for a taxon id"),
        (gene_info([], 9606), "holds no gene"),
        (gene_info([("x1", "TP53", "-", "-")], 9606), "'x1' stands where a numeric id should"),
        (gene_info(HUMAN, 9606)[:-30], "row 23: has 6 cells and not 8"),
        (gzip.compress(gene_info(HUMAN, 9606).encode())[:-20], "cut off"),
        (zipped(table=gene_info(HUMAN, 9606))[:-30], "cut off"),
    ],
)
def test_a_wrong_gene_file_is_named_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"wrong.*{message}"):
        read_genes(saved(tmp_path, "wrong", content))


def test_only_physical_positive_rows_give_pmids(tmp_path):
    pair = "uniprotkb:P00001", "uniprotkb:P00002"
    rows = [mitab_row(*pair, pmid=5), mitab_row(*pair, kind="2373"), mitab_row(*pair, pmid="unassigned1")]
    tally = Counter()
    file = saved(tmp_path, "intact.zip", zipped(a="".join(rows), b=mitab_row(*pair, negative="true")))
    assert physical_pmids(file, tally).tolist() == [5]
    assert +tally == {
        "curated rows left out: genetic interaction": 1,
        "curated rows left out: negative result": 1,
        "curated rows with no PMID": 1,
    }


def test_real_releases(data):
    tally = Counter()
    physical_pmids(Location.parse(data / "genes/biogrid_sample.tab3.txt"), tally)
    assert tally["curated rows left out: genetic interaction"] == 26
    intact = Location.parse(data / "genes/intact_10075675.mitab.txt")
    assert physical_pmids(intact, tally).tolist() == [10075675]
    assert len(read_genes(Location.parse(data / "genes/hgnc.tsv.gz"))) == 43_813


def test_each_real_gene_file_is_taken_for_what_it_is(data):
    found = GeneData.read(find_gene_files([data / "genes"]))
    assert all(map(len, found))
    species = found.genes.group_by("gene_id").aggregate([("taxon", "count_distinct")])
    assert species["taxon_count_distinct"].unique().to_pylist() == [1]


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_table_of_accessions_as_a_spreadsheet_saves_it(tmp_path, separator):
    rows = "Entry Reviewed GeneID\nP99991 Unreviewed 1\nQ00001 Reviewed 1\n".replace(" ", separator)
    (tmp_path / "uniprot.csv").write_text(rows)
    assert GeneData.read(find_gene_files([tmp_path])).accessions["reviewed"].to_pylist() == [False, True]

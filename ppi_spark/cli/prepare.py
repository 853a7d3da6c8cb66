"""`ppi-spark prepare`.

Numba compiles a kernel for the types that it is called with, so this runs the real commands on a tiny mirror.
"""

import io
import tempfile
from contextlib import chdir, redirect_stderr
from pathlib import Path

from ppi_spark.cli.app import run_command
from ppi_spark.cli.console import summary
from ppi_spark.progress import track

_COMMANDS = [
    "ingest mirror --store ingested --no-spark",
    "score mirror/baseline --out scores.csv",
    "score mirror/baseline --out scores.html",
    "tag mirror/baseline --out entities.csv",
    "tag mirror/baseline --genes genes.gene_info --out genes.csv",
    "methods mirror/baseline --out methods.csv",
    "extract mirror/baseline --out names.csv",
    "extract mirror/baseline --genes genes.gene_info --out pairs.csv",
    "nightly mirror --store store --genes genes.gene_info --no-spark",
    "export network --store store --partners-of TP53 --out network.html",
]
_ARTICLE = """<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
<ArticleTitle>The ubiquitin ligase MDM2 interacts with <i>p53</i> in human cells.</ArticleTitle>
<Abstract><AbstractText>Using a yeast two-hybrid screen we identified mouse double minute 2 (MDM2) as a
binding partner of p53. Co-immunoprecipitation and GST pull-down assays showed that MDM2 binds p53 and
TGF-β1, but not SMAD2/3. The R175H mutant of p53 did not interact with MDM2.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle>"""
_GENES = """#tax_id\tGeneID\tSymbol\tSynonyms\tdescription\ttype_of_gene
9606\t4087\tSMAD2\t-\tSMAD family member 2\tprotein-coding
9606\t4193\tMDM2\t-\tMDM2 proto-oncogene\tprotein-coding
9606\t7040\tTGFB1\tTGF-beta1\ttransforming growth factor beta 1\tprotein-coding
9606\t7157\tTP53\tp53\ttumor protein p53\tprotein-coding
"""


def prepare() -> None:
    """Compile the inner loops now, so that no first run waits for that. Once is enough for each release."""
    with tempfile.TemporaryDirectory(prefix="ppi-spark-") as folder, chdir(folder):
        _write_inputs()
        for command in track(_COMMANDS, "Compiling"):
            # The empty settings keep the user's own store and models out of it.
            with redirect_stderr(io.StringIO()):
                run_command([*command.split(), "--settings", "empty.toml"])
    summary("The inner loops are compiled")


def _write_inputs() -> None:
    articles = "".join(_ARTICLE.format(pmid=pmid) for pmid in (1, 2, 3))
    files = {
        "mirror/baseline/pubmed26n0001.xml": f"<PubmedArticleSet>{articles}</PubmedArticleSet>",
        "genes.gene_info": _GENES,
        "empty.toml": "",
    }
    Path("mirror/baseline").mkdir(parents=True)
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")

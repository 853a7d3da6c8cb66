"""`ppi-spark fetch`."""

import os
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ppi_spark.cli.console import summary
from ppi_spark.cli.filters import parse_dates
from ppi_spark.cli.full_text import FULL_TEXT, PmcOptions
from ppi_spark.cli.options import Genes, Overwrite
from ppi_spark.cli.places import locations
from ppi_spark.storage import Location, claim_output

if TYPE_CHECKING:
    from ppi_spark.pipeline.full_text.saving import Saving

NCBI = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"


def fetch(
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="A search, as typed into PubMed.")] = None,
    *,
    out: Annotated[
        str, Option("--out", metavar="OUT", help="The file to write: .xml.gz, .csv, .xlsx, .ris, ...")
    ],
    pmids: Annotated[
        list[str] | None, Option("--pmids", metavar="FILE", help="Fetch the PMIDs of any list or export.")
    ] = None,
    gene_list: Annotated[
        list[str] | None,
        Option(
            "--gene-list",
            metavar="LIST",
            help="Articles that name any of TP53,MDM2,... or of a file of symbols.",
        ),
    ] = None,
    genes: Genes = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Published in or after 2024, 2024-03, ...")
    ] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Published in or before that date.")] = None,
    max_articles: Annotated[int, Option(min=1, help="Refuse a search that matches more.")] = 100_000,
    email: Annotated[
        str | None,
        Option(envvar="NCBI_EMAIL", help="Your address, so that NCBI can warn you before a block."),
    ] = None,
    eutils_url: Annotated[str, Option(metavar="URL", envvar="NCBI_EUTILS_URL", help="The server.")] = NCBI,
    full_text: Annotated[
        bool,
        Option(
            "--full-text",
            help="Also save open-access texts, in a folder beside OUT.",
            rich_help_panel=FULL_TEXT,
        ),
    ] = False,
    every_article: Annotated[
        bool | None,
        Option(
            "--all/--no-all",
            help="The text of every article, or of the relevant ones. Default: --all only with --pmids.",
            rich_help_panel=FULL_TEXT,
        ),
    ] = None,
    pmc: PmcOptions,
    overwrite: Overwrite = False,
) -> None:
    """Download articles from PubMed by search, by gene or by PMID. Run it again to resume.

    With a key in NCBI_API_KEY it may ask 10 times a second instead of 3. --genes adds the genes' synonyms.
    """
    from ppi_spark.download import Downloader
    from ppi_spark.formats.citations.eutils import KEY_VARIABLE, RATE, RATE_WITH_KEY, Eutils
    from ppi_spark.formats.documents import Tally
    from ppi_spark.formats.pmids import read_pmids
    from ppi_spark.formats.writing import output_suffix
    from ppi_spark.pipeline.fetch import SUFFIXES, fetch_articles, search_term

    if bool(pmids) == bool(query or gene_list):
        raise BadParameter("give a query, --gene-list or both; or else --pmids")
    if pmids and (since or until):
        raise BadParameter("--since and --until narrow a search, not --pmids")
    target, tally = claim_output(out, overwrite), Tally()
    output_suffix(target, SUFFIXES)
    saving = None
    if full_text or pmc.full_text_from:
        saving = _saving(pmc, target, bool(pmids) if every_article is None else every_article, tally)
    key = os.environ.get(KEY_VARIABLE, "").strip()
    with Downloader(rate=RATE_WITH_KEY if key else RATE) as downloader:
        eutils = Eutils(downloader, eutils_url, email, key)
        if pmids:
            wanted = sorted({pmid for file in locations(pmids) for pmid in read_pmids(file, tally).tolist()})
        else:
            names = _gene_names(gene_list, genes, tally) if gene_list else []
            _, wanted, dropped = eutils.search(
                search_term(query, names, *parse_dates(since, until)), max_articles
            )
            tally.update(f"not known to PubMed, so left out of the search: {term}" for term in dropped)
        fetch_articles(eutils, wanted, target, tally, saving)
    summary(f"Wrote {target} and {saving.folder}" if saving else f"Wrote {target}", tally)


def _saving(pmc: PmcOptions, out: Location, every_article: bool, tally: Counter[str]) -> "Saving":
    from ppi_spark.pipeline.full_text.saving import Saving, folder_beside
    from ppi_spark.triage.model import TriageModel

    return Saving(pmc.source(), folder_beside(out), None if every_article else TriageModel.load(), tally)


def _gene_names(lists: list[str], gene_files: list[str] | None, tally: Counter[str]) -> list[str]:
    from ppi_spark.formats.databases.gene_lists import read_gene_list
    from ppi_spark.genes.files import find_gene_files
    from ppi_spark.genes.lists import search_names

    asked = [name for given in lists for name in read_gene_list(given)]
    return search_names(asked, find_gene_files(gene_files or []), tally)

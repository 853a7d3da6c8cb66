"""The flags of a gene question. A command takes them all as one parameter, `asked: QuestionOptions`."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from ppi_spark.cli.console import note
from ppi_spark.cli.options import panel_option
from ppi_spark.errors import InputError
from ppi_spark.storage import Location, claim_output

if TYPE_CHECKING:
    from ppi_spark.filters.articles import Filters
    from ppi_spark.pipeline.models import Models
    from ppi_spark.pipeline.pair_search import PairSearch

_flag = partial(panel_option, "Gene question")
_NO_FAMILIES = (
    "Articles that name only a gene's family, as calmodulin for CALM1, are not found without FamPlex. "
    "`ppi-spark download-genes` gets it."
)


@dataclass(frozen=True)
class QuestionOptions:
    among: Annotated[
        list[str] | None,
        _flag("--among", "LIST", "Only pairs of these genes: TP53,MDM2,... or a file of symbols."),
    ] = None
    partners_of: Annotated[
        list[str] | None, _flag("--partners-of", "LIST", "Only pairs with at least one of these genes.")
    ] = None
    coverage: Annotated[
        str | None,
        _flag("--coverage", "FILE", "Also write the number of articles for each gene to this table."),
    ] = None
    scan: Annotated[
        bool,
        _flag("--scan", None, "On a store: read every article afresh, whatever triage made of it. Slow."),
    ] = False

    def __post_init__(self) -> None:
        if (self.coverage or self.scan) and not self:
            raise InputError("--coverage and --scan need --among or --partners-of")

    def __bool__(self) -> bool:
        return bool(self.among or self.partners_of)

    def search(self, models: "Models", filters: "Filters", overwrite: bool) -> "PairSearch":
        """A search for the pairs that answer the question, or for all if nothing is asked."""
        from ppi_spark.formats.writing import TABLE_SUFFIXES, output_suffix
        from ppi_spark.pipeline.pair_search import PairSearch

        if self.coverage:
            output_suffix(claim_output(self.coverage, overwrite), TABLE_SUFFIXES)
        return PairSearch.of(models, self.among or [], self.partners_of or [], filters, self.scan)

    def report(self, search: "PairSearch") -> None:
        """Show the coverage of each gene. Call it after the summary."""
        from ppi_spark.formats.writing import write_tables
        from ppi_spark.pages.pairs import about_asked

        if (coverage := search.coverage()) is None:
            return
        if self.coverage:
            write_tables([coverage], coverage.schema, Location.parse(self.coverage))
        note("Coverage. A missing pair is not evidence that two proteins do not interact.")
        note(f"{'articles':>12}  {'with pairs':>10}  gene")
        for gene in coverage.to_pylist():
            counts = f"{gene['articles']:>12,}  {gene['articles_with_pairs']:>10,}"
            note(f"{counts}  {gene['asked']} ({about_asked(gene)})")
        if search.models.has_genes and not len(search.models.genes.dictionary.families.relations):
            note(_NO_FAMILIES)

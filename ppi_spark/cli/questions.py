"""The flags of a gene question. A command takes them all as one parameter, `asked: QuestionOptions`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ppi_spark.cli.console import note
from ppi_spark.errors import InputError
from ppi_spark.storage import Location, claim_output

if TYPE_CHECKING:
    from ppi_spark.genes.index import GeneIndex
    from ppi_spark.pairs.question import Counts, GeneQuestion


def _flag(name: str, metavar: str, meaning: str) -> Any:
    return Option(name, metavar=metavar, help=meaning, rich_help_panel="Gene question")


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

    def __post_init__(self) -> None:
        if self.among and self.partners_of:
            raise InputError("give --among or --partners-of, not both")
        if self.coverage and not self:
            raise InputError("--coverage needs --among or --partners-of")

    def __bool__(self) -> bool:
        return bool(self.among or self.partners_of)

    def question(self, genes: "GeneIndex", overwrite: bool) -> "GeneQuestion | None":
        """None if nothing is asked."""
        if not self:
            return None
        from ppi_spark.formats.databases.gene_lists import read_gene_list
        from ppi_spark.formats.writing import TABLE_SUFFIXES, output_suffix
        from ppi_spark.pairs.question import GeneQuestion

        if self.coverage:
            output_suffix(claim_output(self.coverage, overwrite), TABLE_SUFFIXES)
        names = [name for given in self.among or self.partners_of or [] for name in read_gene_list(given)]
        return GeneQuestion.of(names, bool(self.among), genes)

    def report(self, question: "GeneQuestion | None", counts: "Counts") -> None:
        """Show the coverage of each gene. Call it after the summary."""
        if not question:
            return
        from ppi_spark.formats.writing import write_tables

        coverage = question.coverage(counts)
        if self.coverage:
            write_tables([coverage], coverage.schema, Location.parse(self.coverage))
        note("Coverage. A missing pair is not evidence that two proteins do not interact.")
        note(f"{'articles':>12}  {'with pairs':>10}  gene")
        for gene in coverage.to_pylist():
            about = gene["note"] or f"{gene['symbol']}, gene {gene['gene_id']}, taxon {gene['taxon']}"
            note(f"{gene['articles']:>12,}  {gene['articles_with_pairs']:>10,}  {gene['asked']} ({about})")

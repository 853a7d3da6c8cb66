"""Options that several commands share."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from ppi_spark.spark.runner import Runner
    from ppi_spark.store.snapshot import Snapshot
    from ppi_spark.triage.scoring import Triage

# One process exports this many records in less time than Spark takes to start.
SMALL_STORE_ROWS = 250_000
# A full text costs about as much as this many records.
ROWS_IN_A_FULL_TEXT = 25


def panel_option(panel: str, name: str, metavar: str | None, meaning: str, **limits: Any) -> Any:
    """An option that `--help` shows under the heading `panel`."""
    return Option(name, metavar=metavar, help=meaning, rich_help_panel=panel, **limits)


def _taxon(given: str) -> int:
    from ppi_spark.genes.organisms import parse_taxon

    return parse_taxon(given)


_STORE = Option("--store", metavar="STORE", help="The store: a folder, or an s3://, gs:// or abfss:// URI.")

Files = Annotated[list[str] | None, Argument(metavar="FILE...", help="Files or folders of articles.")]
StoreOption = Annotated[str, _STORE]
OptionalStore = Annotated[str | None, _STORE]
Out = Annotated[
    str | None,
    Option(
        "--out",
        metavar="OUT",
        help="The file to write; its extension picks the format. Default: JSON lines on standard output.",
    ),
]
OutFolder = Annotated[str, Option("--out", metavar="FOLDER", help="The folder to write.")]
ReportFolder = Annotated[
    str | None,
    Option(
        "--out", metavar="OUT", help="Also write the report: an .html or .json file, or a folder of both."
    ),
]
Workers = Annotated[int | None, Option(min=1, help="XGBoost workers. Default: one a task slot.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Model = Annotated[
    str | None,
    Option("--model", metavar="FOLDER", help="A model's folder, or `shipped`. A store remembers it."),
]
Genes = Annotated[
    list[str] | None,
    Option(
        "--genes",
        metavar="GENES",
        help="A species that `download-genes` fetched, a folder, or a gene file. Repeat it for several.",
    ),
]
Known = Annotated[
    list[str] | None,
    Option(
        "--known",
        metavar="FILE",
        help="A BioGRID or IntAct file, zipped or not, of what is curated already. Repeat it for several.",
    ),
]
Taxon = Annotated[
    int | None,
    Option(
        "--taxon",
        parser=_taxon,
        metavar="SPECIES",
        help="The species or NCBI taxon to assume where an article names no species. "
        "Default: 9606 (human), or the only species in the gene files.",
    ),
]
BaselineComplete = Annotated[
    bool,
    Option("--baseline-complete", help="Switch to a new year's baseline now, without its first update file."),
]
Verify = Annotated[
    bool,
    Option("--verify", help="Read every file of the store, and make the damaged ones again from SOURCE."),
]
Top = Annotated[int | None, Option(min=1, metavar="N", help="Keep only the N best.")]
Reviews = Annotated[
    bool, Option("--reviews", help="Keep reviews and meta-analyses.", rich_help_panel="Filters")
]
EveryArticle = Annotated[
    bool | None,
    Option("--all/--no-all", help="Search every article of the store for pairs, and not only the best."),
]


@dataclass(frozen=True)
class TriageOptions:
    """Which models give the scores."""

    model: Model = None
    rerank: Annotated[
        bool | None, Option(help="Have an encoder read the top candidates again: slower, and more accurate.")
    ] = None
    rerank_model: Annotated[
        str | None,
        Option(metavar="FOLDER", help="An encoder from `train rerank`, instead of the shipped one."),
    ] = None

    def load(self) -> "Triage":
        from ppi_spark.pipeline.models import ModelOptions, Models

        return Models(ModelOptions(**asdict(self))).triage


@dataclass(frozen=True)
class Engine:
    """Where the tasks of a step run."""

    spark: Annotated[
        bool, Option(help="Run on Spark, or in this process with no Java.", rich_help_panel="Spark")
    ] = True
    master: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="Spark master. Default: that of spark-submit, or all local cores.",
            rich_help_panel="Spark",
        ),
    ] = None

    def runner(self) -> "Runner":
        """Use it in a `with` block. Spark starts only when the first task needs it."""
        from ppi_spark.spark.runner import LocalRunner
        from ppi_spark.spark.tasks import SparkRunner

        return SparkRunner(self.master) if self.spark else LocalRunner()

    def runner_to_export(self, snapshot: "Snapshot") -> "Runner":
        """A small store on a disk is read in this process, unless the user names a Spark."""
        rows = sum(segment.rows for segment in snapshot.manifest.segments)
        rows += ROWS_IN_A_FULL_TEXT * sum(segment.current for segment in snapshot.manifest.texts)
        is_small = snapshot.root.is_local and rows <= SMALL_STORE_ROWS
        return self.runner().for_small_job() if is_small else self.runner()
